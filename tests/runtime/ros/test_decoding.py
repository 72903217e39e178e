from types import SimpleNamespace as Message

import numpy as np
import pytest

from wayhawk.cameras.lens import Lens
from wayhawk.ros.decoding import decode_color, decode_depth, decode_lens, decode_pose
from wayhawk.wire.errors import Refused


def padded(pixels, encoding, padding=3):
    data = b"".join(row.tobytes() + b"\xff" * padding for row in pixels)
    height, width = pixels.shape[:2]
    big = pixels.dtype.byteorder == ">"
    return Message(
        height=height, width=width, encoding=encoding, step=len(data) // height, is_bigendian=big, data=data
    )


@pytest.mark.parametrize(
    ("encoding", "order"), [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("bgra8", [2, 1, 0, 0])]
)
def test_padded_colour_becomes_rgb(encoding, order):
    rgb = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
    np.testing.assert_array_equal(decode_color(padded(rgb[..., order], encoding)), rgb)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("encoding", "kind", "unit"), [("16UC1", "u2", 0.001), ("32FC1", "f4", 1.0)])
def test_padded_depth_in_either_byte_order(order, encoding, kind, unit):
    values = (np.arange(20).reshape(4, 5) * 300).astype(order + kind)
    decoded, found = decode_depth(padded(values, encoding))
    assert decoded.tolist() == values.tolist() and decoded.dtype.isnative and found == unit


@pytest.mark.parametrize("change", [{"encoding": "yuv422"}, {"height": 5}, {"step": 14}, {"width": 0}])
def test_an_image_that_does_not_add_up_is_refused(change):
    with pytest.raises(Refused):
        decode_color(Message(**vars(padded(np.zeros((4, 5, 3), np.uint8), "rgb8")) | change))


def test_camera_info_honours_rectification_region_and_binning():
    info = Message(width=1280, height=720, distortion_model="plumb_bob", d=[0.1, 0, 0, 0, 0])
    info.k, info.p = [900, 0, 640, 0, 901, 360, 0, 0, 1], [800, 0, 630, 0, 0, 801, 350, 0, 0, 0, 1, 0]
    info.roi = Message(x_offset=0, y_offset=0, width=0, height=0)
    assert decode_lens(info, rectified=False) == Lens(1280, 720, 900, 901, 640, 360, (0.1, 0, 0, 0, 0))
    info.roi = Message(x_offset=320, y_offset=120, width=640, height=480)
    assert decode_lens(info, rectified=True).resized(320, 240) == Lens(320, 240, 400, 400.5, 154.75, 114.75)
    info.k = [0] * 9
    with pytest.raises(Refused, match="uncalibrated"):
        decode_lens(info, rectified=False)


def odometry(x=1.0, w=0.5**0.5, child="base_link"):
    pose = Message(position=Message(x=x, y=2, z=3), orientation=Message(w=w, x=0, y=0, z=w))
    twist = Message(twist=Message(linear=Message(x=0.5, y=0, z=0)))
    return Message(header=Message(frame_id="map"), child_frame_id=child, pose=Message(pose=pose), twist=twist)


def test_odometry_velocity_turns_from_the_body_to_the_world():
    assert decode_pose(odometry(), 0).velocity == pytest.approx([0, 0.5, 0])
    for bad in (odometry(x=np.nan), odometry(w=0), odometry(child="camera_color_optical_frame")):
        with pytest.raises(Refused, match="odometry"):
            decode_pose(bad, 0)
