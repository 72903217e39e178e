"""Through the real SDK, playing back what its software device recorded."""

import time

import numpy as np
import pytest

from tests.runtime.cameras.waiting import until
from wayhawk.cameras.frames import develop
from wayhawk.wire.messages import Camera

rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)
realsense = pytest.importorskip("wayhawk.cameras.realsense")
WIDTH, HEIGHT = realsense.SIZE


def intrinsics(focal, model, coefficients):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.ppx, lens.ppy = WIDTH, HEIGHT, 423.5, 239.5
    lens.fx, lens.fy, lens.model, lens.coeffs = focal, focal, model, coefficients
    return lens


def add_stream(sensor, kind, uid, fmt, bpp, focal):
    stream = rs.video_stream()
    stream.type, stream.uid, stream.fmt, stream.bpp = kind, uid, fmt, bpp
    stream.width, stream.height, stream.fps = WIDTH, HEIGHT, realsense.RATE
    stream.intrinsics = intrinsics(focal, rs.distortion.brown_conrady, [0.0] * 5)
    return sensor.add_video_stream(stream).as_video_stream_profile()


def send(sensor, profile, pixels, number, stamp):
    frame = rs.software_video_frame()
    frame.bpp, frame.stride = pixels[0, 0].nbytes, pixels[0].nbytes
    frame.pixels, frame.profile, frame.frame_number, frame.depth_units = pixels, profile, number, 0.0005
    frame.timestamp, frame.domain = stamp * 1000, rs.timestamp_domain.global_time
    sensor.on_video_frame(frame)


def between_sensors():
    between, sin, cos = rs.extrinsics(), np.sin(0.03), np.cos(0.03)
    between.rotation, between.translation = [cos, 0, sin, 0, 1, 0, -sin, 0, cos], [0.06, 0, 0]
    return between


def record(path, depth, color, stamp):
    device = rs.software_device()
    device.register_info(rs.camera_info.serial_number, "42")
    stereo, rgb = device.add_sensor("Stereo Module"), device.add_sensor("RGB Camera")
    depth_profile = add_stream(stereo, rs.stream.depth, 0, rs.format.z16, 2, focal=420)
    color_profile = add_stream(rgb, rs.stream.color, 1, rs.format.rgb8, 3, focal=600)
    stereo.add_read_only_option(rs.option.depth_units, 0.0005)
    depth_profile.register_extrinsics_to(color_profile, between_sensors())
    recorder = rs.recorder(str(path), device)
    streams = ((stereo, depth_profile, depth), (rgb, color_profile, color))
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(lambda frame: None)
    for number in range(1, 5):
        for stream in streams:
            send(*stream, number, stamp + number * 1e-3)
        time.sleep(1 / realsense.RATE)
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    del recorder


def test_colour_is_warped_into_the_view_of_depth_which_is_scaled_and_stamped(tmp_path):
    depth = np.full((HEIGHT, WIDTH), 12000, np.uint16)
    depth[230:250, 554:574], depth[:200] = 4000, 0
    color = np.full((HEIGHT, WIDTH, 3), (200, 0, 0), np.uint8)
    point = rs.rs2_transform_point_to_point(between_sensors(), [2 * 140 / 420, 0, 2])
    u = round(rs.rs2_project_point_to_pixel(intrinsics(600, rs.distortion.none, [0.0] * 5), point)[0])
    color[230:250, u - 10 : u + 11] = 255
    wall, monotonic = time.time() - 1, time.monotonic() - 1
    record(tmp_path / "camera.db3", depth, color, wall)
    context = rs.context({"dds": False})
    playback = context.load_device(str(tmp_path / "camera.db3"))
    playback.set_real_time(False)

    with realsense.connect("42", context) as shoot:
        frame = develop(until(shoot, 20), Camera(max_depth=3), None)

    assert frame.time == pytest.approx(monotonic, abs=0.1)
    assert frame.camera.fx == 420 and frame.color[[0, 200], [0, 400]].tolist() == [[0, 0, 0], [200, 0, 0]]
    for marker in (frame.depth == 2, frame.color[..., 2] > 127):
        assert np.argwhere(marker).mean(axis=0) == pytest.approx((239.5, 563.5), abs=1)
    assert np.isnan(frame.depth[10, 10]) and frame.depth[400, 10] == np.inf


def test_the_colour_model_projects_as_opencv_does():
    import cv2

    sdk = intrinsics(420, rs.distortion.inverse_brown_conrady, [-0.055, 0.065, 0.0004, 0.0007, -0.02])
    lens, point = realsense.to_lens(sdk), [0.9, 0.5, 1.0]
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    ours = cv2.projectPoints(np.array([point]), np.zeros(3), np.zeros(3), matrix, np.array(lens.distortion))[
        0
    ]
    assert ours.ravel() == pytest.approx(rs.rs2_project_point_to_pixel(sdk, point), abs=0.1)
