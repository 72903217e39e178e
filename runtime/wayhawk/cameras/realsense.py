"""RealSense D400 cameras. Zero depth is a hole; only a reading past the trusted range is beyond range."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyrealsense2 as rs

from wayhawk.cameras.frames import DepthSensor, Shot
from wayhawk.cameras.lens import Lens
from wayhawk.wire.errors import Refused

SIZE = (848, 480)
"""The D435's best depth resolution. Colour of the same shape uses its sensor's whole width."""
RATE = 15
ASSUMED_LATENCY = 0.07


@contextlib.contextmanager
def connect(serial: str, context: Any = None) -> Iterator[Callable[[], Shot | None]]:
    context = context or rs.context()
    if len(context.query_devices()) == 0:
        raise Refused("no RealSense is connected: check the cable, and that its udev rules are installed")
    config, pipeline = rs.config(), rs.pipeline(context)
    if serial:
        config.enable_device(serial)
    config.enable_stream(rs.stream.depth, *SIZE, rs.format.z16, RATE)
    config.enable_stream(rs.stream.color, *SIZE, rs.format.rgb8, RATE)
    if not config.can_resolve(pipeline):
        raise Refused(
            f"no such RealSense gives {SIZE[0]}x{SIZE[1]} at {RATE} Hz: check the serial number, "
            "and use a USB 3 port and cable"
        )

    def shoot() -> Shot | None:
        arrived, frames = pipeline.try_wait_for_frames(1000)
        if not (arrived and frames.get_depth_frame() and frames.get_color_frame()):
            return None
        color, depth = frames.get_color_frame(), frames.get_depth_frame()
        images = np.asarray(color.get_data()), np.asarray(depth.get_data())
        return Shot(_capture_time(depth), lens, *images, unit, sensor)

    profile = pipeline.start(config)
    try:
        unit = profile.get_device().first_depth_sensor().get_depth_scale()
        stereo, rgb = (
            profile.get_stream(kind).as_video_stream_profile() for kind in (rs.stream.depth, rs.stream.color)
        )
        lens, between = to_lens(rgb.intrinsics), stereo.get_extrinsics_to(rgb)
        rotation = np.reshape(between.rotation, (3, 3), order="F")
        sensor = DepthSensor(to_lens(stereo.intrinsics), tuple(rotation.flat), tuple(between.translation))
        yield shoot
    finally:
        pipeline.stop()


def to_lens(intrinsics: Any) -> Lens:
    if intrinsics.model in (rs.distortion.ftheta, rs.distortion.kannala_brandt4):
        raise Refused(f"it has the unsupported {intrinsics.model.name} distortion")
    # Despite its name, the SDK projects with "inverse" Brown-Conrady coefficients as OpenCV does.
    distortion = () if intrinsics.model == rs.distortion.none else tuple(intrinsics.coeffs)
    size, focal = (intrinsics.width, intrinsics.height), (intrinsics.fx, intrinsics.fy)
    return Lens(*size, *focal, intrinsics.ppx, intrinsics.ppy, distortion)


def _capture_time(frame: Any) -> float:
    """Global and system stamps are the host's wall clock, in milliseconds; the hardware's tell no age."""
    age: float = time.time() - frame.get_timestamp() / 1000
    if frame.get_frame_timestamp_domain() == rs.timestamp_domain.hardware_clock or age < 0:
        age = ASSUMED_LATENCY
    return time.monotonic() - age
