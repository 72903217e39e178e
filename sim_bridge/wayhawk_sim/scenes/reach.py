"""Checks that a floor plan can be flown at one height, without squeezing or climbing over anything."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wayhawk_sim.scenes.floor_plan import Rect
from wayhawk_sim.scenes.model import Body

PASSAGE = 1.7
ROOMY = 1.9
NEAR = 1.0
_FLIGHT_BAND = (0.9, 2.3)
_CELL = 0.1


def all_within_reach(hall: Rect, bodies: Sequence[Body]) -> bool:
    """Whether passages join every roomy place, and come near every nameable object."""
    x, y = np.arange(hall.west, hall.east, _CELL), np.arange(hall.south, hall.north, _CELL)

    def cells(area: Rect) -> tuple[slice, slice]:
        return slice(*x.searchsorted(area[::2])), slice(*y.searchsorted(area[1::2]))

    def footprints(body: Body, low: float, high: float) -> list[Rect]:
        return [Rect(*a[:2], *b[:2]) for a, b in body.collider_boxes.tolist() if b[2] > low and a[2] < high]

    obstacles = [area for body in bodies for area in footprints(body, *_FLIGHT_BAND)]
    passable, roomy = np.zeros((2, len(x), len(y)), bool)
    for grid, width in ((passable, PASSAGE), (roomy, ROOMY)):
        grid[cells(hall.grown(-width / 2))] = True
        for area in obstacles:
            grid[cells(area.grown(width / 2))] = False
    reached = _flood(passable, int(roomy.argmax()))
    return not (roomy & ~reached).any() and all(
        any(reached[cells(area.grown(NEAR))].any() for area in footprints(body, 0, np.inf))
        for body in bodies
        if body.nameable
    )


def _flood(free: NDArray[np.bool_], start: int) -> NDArray[np.bool_]:
    """Spreads along whole rows and columns in turn. SciPy would do, but Isaac Sim's Python may lack it."""
    runs = [np.cumsum(~free).reshape(free.shape), np.cumsum(~free.T).reshape(free.T.shape).T]
    reached, count = np.zeros_like(free), 0
    reached.flat[start] = True
    while count < (count := int(reached.sum())):
        for run in runs:
            reached = free & (np.bincount(run[reached], minlength=free.size + 1) > 0)[run]
    return reached
