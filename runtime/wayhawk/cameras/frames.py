"""Turns what a device delivers into the runtime's frames."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from wayhawk.cameras.depth import to_metres
from wayhawk.cameras.lens import Lens
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Color, Frame

MAX_WIDTH = 960
"""Wider images are shrunk by a whole factor: neither the models nor the map use the detail."""


@dataclass(frozen=True, eq=False)
class Shot:
    """One exposure, as the device gave it."""

    time: float
    lens: Lens | None
    """None where the device does not know its own."""
    color: Color
    depth: NDArray[Any] | None = None
    """Aligned to the colour image, though it may have another resolution."""
    depth_unit: float = 0.001


class FreezeDetector:
    """A live sensor's noise never repeats, so a repeated image is an old one, whatever its stamp says."""

    def __init__(self) -> None:
        self._color = self._depth = b""

    def repeats(self, shot: Shot) -> bool:
        color, depth = shot.color[::4, ::4].tobytes(), b""
        if shot.depth is not None:
            sample = shot.depth[::4, ::4]
            if (np.isfinite(sample) & (sample > 0)).any():  # With nothing in range there is no noise either.
                depth = sample.tobytes()
        repeated = color == self._color or (depth != b"" and depth == self._depth)
        self._color, self._depth = color, depth
        return repeated


def develop(shot: Shot, camera: Camera, calibration: Lens | None) -> Frame:
    """An undistorted frame that owns its pixels. A calibration file outranks the device's own intrinsics."""
    lens = calibration or shot.lens
    if lens is None:
        raise Refused(
            "this camera does not know its intrinsics: name a calibration file in the configuration"
        )
    height, width = shot.color.shape[:2]
    factor = math.ceil(width / MAX_WIDTH)
    lens = lens.resized(width, height).resized(width // factor, height // factor)
    color = _undistorted(_resized(shot.color, lens, cv2.INTER_AREA), lens, cv2.INTER_LINEAR, 0)
    depth = None
    if shot.depth is not None:
        rows, columns = shot.depth.shape
        if abs(columns * height / (rows * width) - 1) > 0.01:
            raise Refused(f"depth is {columns}x{rows} and colour {width}x{height}: align depth to colour")
        # Interpolating depth would invent surfaces between an edge and what is behind it.
        metres = to_metres(_resized(shot.depth, lens, cv2.INTER_NEAREST_EXACT), shot.depth_unit, camera)
        depth = _undistorted(metres, lens, cv2.INTER_NEAREST, math.nan)
    pinhole = replace(
        camera, width=lens.width, height=lens.height, fx=lens.fx, fy=lens.fy, cx=lens.cx, cy=lens.cy
    )
    return Frame(shot.time, pinhole, color.copy() if color is shot.color else color, depth)


def _resized(image: NDArray[Any], lens: Lens, interpolation: int) -> NDArray[Any]:
    if image.shape[:2] == (lens.height, lens.width):
        return image
    return cv2.resize(image, (lens.width, lens.height), interpolation=interpolation)


def _undistorted(image: NDArray[Any], lens: Lens, interpolation: int, outside: float) -> NDArray[Any]:
    if not lens.distorts:
        return image
    return cv2.remap(image, *_maps(lens), interpolation, borderValue=(outside,))


@lru_cache(maxsize=2)
def _maps(lens: Lens) -> tuple[NDArray[Any], NDArray[Any]]:
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]], dtype=np.float64)
    build = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
    return build(
        matrix, np.array(lens.distortion), np.eye(3), matrix, (lens.width, lens.height), cv2.CV_32FC1
    )
