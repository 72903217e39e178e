"""DepthAI builds no pipeline without a device, so only its messages are real here."""

import os
import time
from datetime import timedelta

import numpy as np
import pytest

os.environ["DEPTHAI_TELEMETRY"] = "0"
dai = pytest.importorskip("depthai", exc_type=ImportError)
oak = pytest.importorskip("wayhawk.cameras.oak")


def test_a_group_becomes_an_rgb_shot_stamped_at_capture():
    color, depth, group = dai.ImgFrame(), dai.ImgFrame(), dai.MessageGroup()
    color.setCvFrame(np.full((400, 640, 3), (255, 0, 0), np.uint8), dai.ImgFrame.Type.NV12)
    color.setTransformation(dai.ImgTransformation(640, 400, [[500, 0, 321], [0, 501, 199], [0, 0, 1]]))
    depth.setCvFrame(np.full((400, 640), 1500, np.uint16), dai.ImgFrame.Type.RAW16)
    depth.setTimestamp(dai.Clock.now() - timedelta(seconds=0.5))
    captured = time.monotonic() - 0.5
    group["color"], group["depth"] = color, depth

    shot = oak.to_shot(group)

    assert shot.time == pytest.approx(captured, abs=0.2)
    assert (shot.lens.fx, shot.lens.fy, shot.lens.cx, shot.lens.cy) == (500, 501, 321, 199)
    assert shot.color[0, 0].tolist() == pytest.approx([0, 0, 255], abs=3)
    assert shot.depth[0, 0] * shot.depth_unit == 1.5
