"""Where a thing could still be: in unseen space, or among what was mapped in passing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from wayhawk.mapping.kernels import BEST_CHANCE, CELL, Mask
from wayhawk.planning.terrain import Terrain
from wayhawk.wire.messages import Floats

STRIDE = 2
LOW, TALL = 0.45, 2.1
"""Above the floor: where nearly every thing has some part, and where walls and racks go on but things end."""
A_THING = 12.0
"""Square metres of unseen floor that are as likely to hold the target as one thing seen standing."""
THING_CELLS = 5
GLIMPSED_WITHIN = 0.9


@dataclass(frozen=True, eq=False)
class Interest:
    """How much the goal's hints make each place worth."""

    circles: list[tuple[Floats, float, float]]
    """A centre, a radius and the weight within. Later ones lie on top."""
    outside: float = 1.0
    glimpses: Sequence[tuple[Floats, float]] = ()
    """Things that were too unlike the goal for a detour of their own, each with a factor on the weight."""


@dataclass(frozen=True, eq=False)
class Spots:
    points: Floats
    worth: Floats
    """In square metres of unseen floor."""
    found: Floats
    """The chance, in hundredths, that a thing there would have been found by now."""


def hiding_spots(terrain: Terrain, floor: float, interest: Interest) -> Spots:
    """Space that depth has shown to be empty hides nothing."""
    low, tall = (terrain.cell(np.array([0, 0, floor + height]))[2] for height in (LOW, TALL))
    unseen = terrain.unknown[:, :, low] & ~terrain.solid[:, :, low] & terrain.lattice(STRIDE)
    open_floor = np.column_stack([np.argwhere(unseen), np.full(unseen.sum(), low)])

    body = terrain.solid[:, :, low : tall + 1]
    standing = body.any(axis=2) & ~terrain.solid[:, :, tall : tall + 3].any(axis=2)
    tops = tall - body[standing][:, ::-1].argmax(axis=1)
    crowd = uniform_filter(standing.astype(np.float32), THING_CELLS)[standing] * THING_CELLS**2

    cells = np.vstack([open_floor, np.column_stack([np.argwhere(standing), tops])])
    worth = np.concatenate([np.full(len(open_floor), (STRIDE * CELL) ** 2), A_THING / (crowd + 3)])
    points, found = terrain.centre(cells), terrain.inspected[tuple(cells.T)].astype(np.float64)
    weights = np.full(len(points), interest.outside)
    for centre, radius, weight in interest.circles:
        weights[_within(points, centre, radius)] = weight
    factors = np.ones(len(points))
    for centre, factor in interest.glimpses:
        factors = np.maximum(factors, factor * _within(points, centre, GLIMPSED_WITHIN))
    worth *= weights * factors
    left = (worth > 0) & (found < BEST_CHANCE)
    return Spots(points[left], worth[left], found[left])


def _within(points: Floats, centre: Floats, radius: float) -> Mask:
    return np.asarray(np.hypot(points[:, 0] - centre[0], points[:, 1] - centre[1]) < radius)
