"""ROS messages into arrays, lenses and poses, with no cv_bridge and no ROS import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayhawk.cameras.lens import Lens, is_fisheye
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Color, Pose, rotation_matrix

COLOR_ENCODINGS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
"""Channels in a pixel, and which are red, green and blue."""
DEPTH_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""A pixel's type, and its unit in metres (REP 118)."""


def stamp_seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def decode_color(image: Any) -> Color:
    if image.encoding not in COLOR_ENCODINGS:
        raise Refused(f"the image's encoding is {image.encoding!r}, not one of {', '.join(COLOR_ENCODINGS)}")
    channels, order = COLOR_ENCODINGS[image.encoding]
    pixels = _pixels(image, "u1", channels)
    return pixels if image.encoding == "rgb8" else np.stack([pixels[..., index] for index in order], axis=-1)


def decode_depth(image: Any) -> tuple[NDArray[Any], float]:
    """The values as sent, and their unit in metres."""
    if image.encoding not in DEPTH_ENCODINGS:
        raise Refused(f"depth's encoding is {image.encoding!r}, not one of {', '.join(DEPTH_ENCODINGS)}")
    kind, unit = DEPTH_ENCODINGS[image.encoding]
    return _pixels(image, kind, 1)[..., 0].astype(kind, copy=False), unit


def _pixels(image: Any, kind: str, channels: int) -> NDArray[Any]:
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel = dtype.itemsize * channels
    if not 0 < image.width * pixel <= image.step or not 0 < image.step * image.height <= len(image.data):
        raise Refused(
            f"a {image.width}x{image.height} {image.encoding} image with a step of {image.step} "
            f"does not fit its {len(image.data)} bytes"
        )
    shape, strides = (image.height, image.width, channels), (image.step, pixel, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, strides=strides)


def decode_lens(info: Any, rectified: bool) -> Lens:
    """The lens of the region of interest. Binning is a resize, which the image's own size tells."""
    if rectified:
        fx, _, cx, _, _, fy, cy = map(float, info.p[:7])
        distortion, fisheye = tuple[float, ...](), False
    else:
        fx, _, cx, _, fy, cy = map(float, info.k[:6])
        distortion, fisheye = tuple(info.d), is_fisheye(info.distortion_model)
    roi = info.roi
    width, height = roi.width or info.width, roi.height or info.height
    return Lens(width, height, fx, fy, cx - roi.x_offset, cy - roi.y_offset, distortion, fisheye)


def decode_pose(odometry: Any, time: float) -> Pose:
    point, turn, linear = (
        odometry.pose.pose.position,
        odometry.pose.pose.orientation,
        odometry.twist.twist.linear,
    )
    position = np.array([point.x, point.y, point.z])
    orientation = np.array([turn.w, turn.x, turn.y, turn.z])
    body_velocity = np.array([linear.x, linear.y, linear.z])
    if not (np.isfinite([*position, *body_velocity]).all() and 0.9 < np.linalg.norm(orientation) < 1.1):
        raise Refused("the odometry is not finite, or its orientation is not a unit quaternion")
    if odometry.child_frame_id.endswith(("_optical_frame", "_frd")) or odometry.header.frame_id.endswith(
        "_ned"
    ):
        raise Refused(
            f"the odometry is of {odometry.child_frame_id!r} in {odometry.header.frame_id!r}: "
            "it must be of the body (forward, left, up) in a frame whose z is up"
        )
    return Pose(time, position, orientation, rotation_matrix(orientation) @ body_velocity)
