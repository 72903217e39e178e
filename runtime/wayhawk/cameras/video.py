"""CSI and USB cameras through OpenCV. They give colour alone."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import cv2

from wayhawk.cameras.frames import Shot
from wayhawk.cameras.lens import Lens
from wayhawk.wire.errors import Refused

ASSUMED_LATENCY = 0.1
"""From exposure to arrival: OpenCV's back ends share no capture clock."""


@contextlib.contextmanager
def connect(kind: str, index: int, lens: Lens) -> Iterator[Callable[[], Shot | None]]:
    """Asks for the calibrated size, as other sensor modes may crop differently."""
    video = _open_csi(index, lens) if kind == "csi" else _open_usb(index, lens)

    def shoot() -> Shot:
        arrived, image = video.read()
        if not arrived:
            raise Refused("it stopped sending images")
        return Shot(time.monotonic() - ASSUMED_LATENCY, None, image[..., ::-1])

    try:
        if not video.isOpened():
            raise Refused("it does not open: check the cable, and that no other program holds it")
        yield shoot
    finally:
        video.release()


def _open_csi(sensor: int, lens: Lens) -> Any:
    elements = (
        f"nvarguscamerasrc sensor-id={sensor}",
        f"video/x-raw(memory:NVMM),width={lens.width},height={lens.height}",
        "nvvidconv",
        "video/x-raw,format=BGRx",
        "videoconvert",
        "video/x-raw,format=BGR",
        "appsink drop=true max-buffers=1 sync=false",
    )
    return cv2.VideoCapture(" ! ".join(elements), cv2.CAP_GSTREAMER)


def _open_usb(index: int, lens: Lens) -> Any:
    video = cv2.VideoCapture(index, cv2.CAP_V4L2)
    video.set(cv2.CAP_PROP_FRAME_WIDTH, lens.width)
    video.set(cv2.CAP_PROP_FRAME_HEIGHT, lens.height)
    video.set(cv2.CAP_PROP_BUFFERSIZE, 1)
    return video
