import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wayhawk.cameras.calibration import read_calibration
from wayhawk.cameras.lens import Lens
from wayhawk.wire.errors import Refused

LENS = Lens(640, 480, 460.5, 461.0, 322.0, 238.5, (-0.28, 0.07, 1e-05, -0.0002, 0.0))
ROS = """\
image_width: 640
image_height: 480
camera_name: front
camera_matrix:
  rows: 3
  cols: 3
  data: [460.5, 0, 322, 0, 461, 238.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.28, 0.07, 1e-05, -0.0002, 0]
projection_matrix:
  rows: 3
  cols: 4
  data: [400, 0, 320, 0, 0, 400, 240, 0, 0, 0, 1, 0]
"""
KALIBR = """\
cam0:
  cam_overlaps: []
  camera_model: pinhole
  distortion_coeffs: [-0.28, 0.07, 1.0e-05, -0.0002]
  distortion_model: radtan
  intrinsics: [460.5, 461.0, 322.0, 238.5]
  resolution: [640, 480]
  rostopic: /cam0/image_raw
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "lens.yaml").write_bytes(text.encode(encoding))
        return read_calibration(tmp_path / "lens.yaml")

    return read_text


def test_ros_file_gives_the_raw_matrix_however_it_was_saved(read):
    assert read(ROS) == LENS
    assert read(ROS.replace("\n", "\r\n"), "utf-8-sig") == LENS
    assert read("%YAML:1.0\n---\n" + ROS.replace("camera_matrix:", "camera_matrix: !!opencv-matrix")) == LENS


def test_file_written_by_opencv(tmp_path):
    storage = cv2.FileStorage(str(tmp_path / "lens.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("camera_matrix", np.array([[460.5, 0, 322], [0, 461, 238.5], [0, 0, 1]]))
    storage.write("distortion_coefficients", np.array(LENS.distortion)[:, None])
    storage.release()
    assert read_calibration(tmp_path / "lens.yml") == LENS


def test_kalibr_models(read):
    assert read(KALIBR) == Lens(640, 480, 460.5, 461.0, 322.0, 238.5, LENS.distortion[:4])
    assert read(KALIBR.replace("radtan", "equidistant")).fisheye


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a ROS, OpenCV or Kalibr"),
        ("<?xml version='1.0'?><opencv_storage/>", "XML"),
        (ROS.replace("image_width: 640\n", ""), "image_width"),
        (ROS + "image_width: 320\n", "duplicate"),
        (ROS.replace("460.5, 0, 322", "0, 0, 322"), "uncalibrated"),
        (ROS.replace("460.5, 0, 322", "nan, 0, 322"), "not finite"),
        (ROS.replace("0, 322, 0, 461, 238.5, 0, 0", "0, 0, 0, 461, 0, 322, 238.5"), "transposed"),
        (ROS.replace("460.5", "460,5"), "camera_matrix"),
        (ROS.replace("-0.28", "-0,28"), "6 distortion coefficients"),
        (ROS.replace("distortion_model: plumb_bob\n", "").replace("-0.0002, 0]", "0]"), "two models"),
        (KALIBR.replace("pinhole", "omni"), "omni"),
        (KALIBR.replace("radtan", "fov"), "fov"),
        (KALIBR + KALIBR.replace("cam0:", "cam1:"), "cam0, cam1"),
        ("a: " + "[" * 600, "nested"),
        ("#" * (2 << 20), "MiB"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_files_name_the_cause(read, text, cause):
    with pytest.raises(Refused, match=cause):
        read(text)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from([ROS, KALIBR]), st.integers(0, 300), st.text(":-[]{},&*!%\n\t 0e.", max_size=4))
def test_a_mangled_file_is_read_or_refused(tmp_path_factory, text, at, noise):
    path = tmp_path_factory.getbasetemp() / "mangled.yaml"
    path.write_text(text[:at] + noise + text[at + 2 :])
    try:
        assert read_calibration(path).fx > 0
    except Refused as error:
        assert str(path) in str(error)


def test_resizing_keeps_each_ray_and_refuses_another_shape():
    half = LENS.resized(320, 240)
    assert (-0.5 - half.cx) / half.fx == pytest.approx((-0.5 - LENS.cx) / LENS.fx)
    assert (239.5 - half.cy) / half.fy == pytest.approx((479.5 - LENS.cy) / LENS.fy)
    with pytest.raises(Refused, match="640x480 and the images are 1280x720"):
        LENS.resized(1280, 720)
