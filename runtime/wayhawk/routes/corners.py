"""Where a route turns, however densely or shakily it was drawn."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wayhawk.routes.route import Points, distances_along

WOBBLE = 1.5
"""Metres that a line may stray from straight without bending."""
LEAST_TURN = math.radians(29.5)
SHARP = math.radians(60)
CURVE_GAP = 10.0
"""Gentle bends to the same side, this near to each other, are one rounded corner."""
_BLOCK = 512
"""Douglas-Peucker is quadratic on a zigzag, so it takes this many points at a time."""


@dataclass(frozen=True)
class Turn:
    index: int
    """Of the route's point at which it turns."""
    distance: float
    """Along the route, from its first point."""
    angle: float
    """Anticlockwise."""

    @property
    def direction(self) -> Literal["left", "right"]:
        return "left" if self.angle > 0 else "right"


def find_turns(points: Points) -> list[Turn]:
    along = distances_along(points)
    if along[-1] == 0:
        return []
    # A route across a room has corners smaller than a street's wobble.
    kept = _simplify(points[:, 0] + 1j * points[:, 1], min(WOBBLE, float(along[-1]) / 30))
    legs = np.diff(points[kept], axis=0) @ [1, 1j]
    curves: list[list[Turn]] = []
    swept = 0.0
    for index, angle in zip(kept[1:-1], np.angle(legs[1:] * legs[:-1].conj()).tolist(), strict=True):
        # Going straight back has no side, and rounding must not choose one.
        bend = Turn(index, float(along[index]), math.pi if abs(angle) > math.radians(179.5) else angle)
        if curves and _continues(curves[-1][-1], bend) and abs(swept + angle) <= math.pi:
            curves[-1].append(bend)
            swept += angle
        else:
            curves.append([bend])
            swept = angle
    return [turn for turn in map(_merge, curves) if abs(turn.angle) >= LEAST_TURN]


def _continues(last: Turn, bend: Turn) -> bool:
    lesser, greater = sorted([abs(last.angle), abs(bend.angle)])
    # A bend too slight to be a turn is where a wide curve begins or ends.
    reach = 2 * CURVE_GAP if lesser < LEAST_TURN else CURVE_GAP if greater < SHARP else 0
    return last.direction == bend.direction and bend.distance - last.distance < reach


def _merge(curve: list[Turn]) -> Turn:
    swept = np.cumsum([bend.angle for bend in curve])
    middle = curve[int(np.argmax(np.abs(swept) >= abs(swept[-1]) / 2))]
    return Turn(middle.index, middle.distance, float(swept[-1]))


def _simplify(points: NDArray[np.complex128], tolerance: float) -> list[int]:
    """The indices of the points that give the line its shape."""
    last = len(points) - 1
    spans = [(start, min(start + _BLOCK, last)) for start in range(0, last, _BLOCK)][::-1]
    kept = [0]
    while spans:
        start, end = spans.pop()
        farthest, distance = _farthest(points[start : end + 1])
        if distance > tolerance:
            spans += [(start + farthest, end), (start, start + farthest)]
            continue
        # Splitting also leaves points in the middle of straights.
        if len(kept) > 1 and _farthest(points[[kept[-2], kept[-1], end]])[1] <= tolerance:
            kept.pop()
        kept.append(end)
        # Or it leaves one on each side of a corner, where the corner itself would do for both.
        if len(kept) > 3 and 3 < end - kept[-4] < 4 * _BLOCK:
            stretch = points[kept[-4] : end + 1]
            corner = _farthest(stretch)[0]
            if max(_farthest(stretch[: corner + 1])[1], _farthest(stretch[corner:])[1]) <= tolerance:
                kept[-3:-1] = [kept[-4] + corner]
    return kept


def _farthest(points: NDArray[np.complex128]) -> tuple[int, float]:
    """The point that strays most from the chord, sideways or by doubling back along it, and how far."""
    if len(points) < 3:
        return 0, 0.0
    chord = points[-1] - points[0]
    offsets = (points - points[0]) * np.exp(-1j * np.angle(chord))
    aside = np.abs(offsets - offsets.real.clip(0, abs(chord)))[1:-1]
    # Out, back and out again never leaves the chord. Ground lost counts half, as wobble goes both ways.
    lost = (np.maximum.accumulate(offsets.real) - offsets.real)[1:-1] / 2
    strays = np.maximum(aside, lost)
    return int(strays.argmax()) + 1, float(strays.max())
