"""OAK-D cameras through DepthAI 3. Zero depth is a hole; a reading past the trusted range is beyond range."""

import contextlib
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

import depthai as dai

from wayhawk.cameras.frames import Shot
from wayhawk.cameras.lens import Lens

SIZE = (640, 400)
RATE = 15


@contextlib.contextmanager
def connect(identifier: str) -> Iterator[Callable[[], Shot | None]]:
    with (
        dai.Device(dai.DeviceInfo(identifier)) if identifier else dai.Device() as device,
        dai.Pipeline(device) as pipeline,
    ):
        queue = _build(pipeline)
        pipeline.start()
        yield lambda: to_shot(queue.get(timedelta(seconds=1)))


def _build(pipeline: Any) -> Any:
    def stream(socket: Any, **options: Any) -> Any:
        return pipeline.create(dai.node.Camera).build(socket).requestOutput(SIZE, fps=RATE, **options)

    color = stream(dai.CameraBoardSocket.CAM_A, enableUndistortion=True)
    stereo = pipeline.create(dai.node.StereoDepth)
    stereo.setDefaultProfilePreset(dai.node.StereoDepth.PresetMode.FAST_ACCURACY)
    # The preset fills holes from their neighbours, which would pass guesses off as measurements.
    stereo.initialConfig.postProcessing.holeFilling.enable = False
    stream(dai.CameraBoardSocket.CAM_B).link(stereo.left)
    stream(dai.CameraBoardSocket.CAM_C).link(stereo.right)

    align = pipeline.create(dai.node.ImageAlign)
    stereo.depth.link(align.input)
    color.link(align.inputAlignTo)

    sync = pipeline.create(dai.node.Sync)
    sync.setSyncThreshold(timedelta(seconds=0.5 / RATE))
    color.link(sync.inputs["color"])
    align.outputAligned.link(sync.inputs["depth"])
    return sync.out.createOutputQueue(maxSize=1, blocking=False)


def to_shot(group: Any) -> Shot | None:
    if group is None:
        return None
    color, depth = group["color"], group["depth"]
    captured = time.monotonic() - (dai.Clock.now() - depth.getTimestamp()).total_seconds()
    (fx, _, cx), (_, fy, cy), _ = color.getTransformation().getIntrinsicMatrix()
    lens = Lens(color.getWidth(), color.getHeight(), fx, fy, cx, cy)
    return Shot(captured, lens, color.getCvFrame()[..., ::-1], depth.getFrame())
