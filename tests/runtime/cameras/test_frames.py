import cv2
import numpy as np
import pytest

from wayhawk.cameras.depth import to_metres
from wayhawk.cameras.frames import FreezeDetector, Shot, develop
from wayhawk.cameras.lens import Lens
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera

CAMERA = Camera(min_depth=0.3, max_depth=3.0, pitch=0.1, offset=(0.1, 0.0, 0.0))
INF, NAN = np.inf, np.nan


def test_only_a_far_measurement_counts_as_beyond_range():
    counts = np.array([[0, 100, 1500, 3500, 65535]], np.uint16)
    np.testing.assert_array_equal(to_metres(counts, 0.001, CAMERA), [[NAN, -INF, 1.5, INF, NAN]])
    floats = np.array([[0, -1, NAN, -INF, 0.1, 2, 4, INF]], np.float32)
    np.testing.assert_array_equal(to_metres(floats, 1, CAMERA), [[NAN, NAN, NAN, -INF, -INF, 2, INF, INF]])
    assert floats[0, 0] == 0


@pytest.mark.parametrize(
    "lens",
    [
        Lens(640, 480, 460, 455, 325, 235, (-0.28, 0.07, 0.002, -0.001, 0.0)),
        Lens(640, 480, 300, 300, 325, 235, (0.05, -0.01, 0.0, 0.0), fisheye=True),
    ],
)
@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_a_point_lands_where_the_pinhole_puts_it(lens, scale):
    point = np.array([[[0.9, -0.6, 2.0]]])
    real = lens.resized(int(640 * scale), int(480 * scale))
    matrix = np.array([[real.fx, 0, real.cx], [0, real.fy, real.cy], [0, 0, 1.0]])
    project = cv2.fisheye.projectPoints if lens.fisheye else cv2.projectPoints
    u, v = project(point, np.zeros(3), np.zeros(3), matrix, np.array(lens.distortion))[0].ravel().round()
    color = np.zeros((real.height, real.width, 3), np.uint8)
    depth = np.full(color.shape[:2], 2900, np.uint16)
    patch = np.s_[int(v) - 3 : int(v) + 4, int(u) - 3 : int(u) + 4]
    color[patch], depth[patch] = 255, 2000

    frame = develop(Shot(1.0, None, color, depth), CAMERA, lens)

    camera = frame.camera
    expected = (camera.cy - 0.3 * camera.fy, camera.cx + 0.45 * camera.fx)
    assert np.argwhere(frame.color[..., 0] > 127).mean(axis=0) == pytest.approx(expected, abs=1.2)
    assert np.argwhere(frame.depth < 2.5).mean(axis=0) == pytest.approx(expected, abs=1.2)
    assert np.unique(frame.depth[np.isfinite(frame.depth)]).tolist() == pytest.approx([2.0, 2.9])
    assert (camera.pitch, camera.offset, camera.width) == (0.1, (0.1, 0.0, 0.0), min(640, real.width))


def test_what_undistortion_cannot_see_is_a_hole():
    lens = Lens(64, 48, 40, 40, 31.5, 23.5, (0.4, 0, 0, 0))
    shot = Shot(0, lens, np.zeros((48, 64, 3), np.uint8), np.full((48, 64), 2000, np.uint16))
    depth = develop(shot, CAMERA, None).depth
    assert np.isnan(depth[0, 0]) and depth[24, 32] == 2


def test_depth_of_another_shape_is_refused():
    shot = Shot(
        0, Lens(64, 48, 40, 40, 32, 24), np.zeros((48, 64, 3), np.uint8), np.ones((48, 84), np.uint16)
    )
    with pytest.raises(Refused, match="align depth"):
        develop(shot, CAMERA, None)


def test_either_half_repeating_is_a_freeze_unless_nothing_is_in_range():
    colors = [np.full((8, 8, 3), value, np.uint8) for value in range(5)]
    near, nearer, sky = (np.full((8, 8), value, np.float32) for value in (2, 1, INF))
    pairs = [(0, near), (0, nearer), (1, nearer), (2, near), (3, sky), (4, sky)]
    freeze = FreezeDetector()
    repeats = [freeze.repeats(Shot(0, None, colors[index], depth)) for index, depth in pairs]
    assert repeats == [False, True, True, False, False, False]
