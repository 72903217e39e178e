"""Sensor depth into the runtime's convention: metres, +inf beyond range, -inf too close, NaN a hole."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Camera, Depth


def to_metres(raw: NDArray[Any], unit: float, camera: Camera) -> Depth:
    """Only a measurement past the trusted range, or the sensor's own +inf, counts as beyond range.

    A stereo camera reports zero alike for glass, a blank wall, the sky and a thing at its nose, so zero is a
    hole. So is 65535, at which 16-bit depth saturates.
    """
    if raw.dtype.kind == "u":
        return _table(unit, camera.min_depth, camera.max_depth).take(raw)
    return _classified(np.multiply(raw, unit, dtype=np.float32), camera.min_depth, camera.max_depth)


@lru_cache(maxsize=4)
def _table(unit: float, nearest: float, farthest: float) -> Depth:
    metres = (np.arange(1 << 16) * unit).astype(np.float32)
    metres[-1] = np.nan
    return _classified(metres, nearest, farthest)


def _classified(metres: Depth, nearest: float, farthest: float) -> Depth:
    metres[(metres <= 0) & (metres != -np.inf)] = np.nan
    metres[metres < nearest] = -np.inf
    metres[metres > farthest] = np.inf
    return metres
