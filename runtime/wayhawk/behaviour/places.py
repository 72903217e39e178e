"""Where to hover in order to look at, stand by or land on something."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter

from wayhawk import boxes
from wayhawk.behaviour.situation import Situation
from wayhawk.mapping.kernels import CELL
from wayhawk.wire.messages import Floats

NEAREST_BESIDE, BESIDE = 0.35, 0.55
FARTHEST_BESIDE = 0.85
"""From the hull to a thing's box. Going to it promises 1 m, and the box is only an estimate."""
CENTRED = 3.5
"""Metres that are worth flying to end a metre nearer to the middle of a thing."""
PERSON_RING = (2.35, 2.95)
LOYALTY = 0.8
"""Metres of cost by which another place must beat the one being flown to."""
GROUND = 0.3
ANOTHER_SIDE = 1.8
CUT_OFF = 1.5
"""Metres that are worth flying to see all of a thing."""
SLIT, THROUGH_A_SLIT = 0.35, 10.0
"""A view through a narrow gap, such as a rack, is poor, and ends on the wrong side of it."""


def lookout(
    here: Situation,
    target: Floats,
    size: float,
    ring: tuple[float, float],
    kept: Floats | None,
    tried: Sequence[Floats] = (),
) -> Floats | None:
    """A place from which the target is in view, at a distance within the ring and apart from those tried."""
    points, costs = _reachable(here, np.array([target - ring[1], target + ring[1]]))
    offsets = target - points
    distances = np.linalg.norm(offsets, axis=1)
    elevation = np.arcsin(offsets[:, 2] / np.maximum(distances, 1e-6)) + here.camera.pitch
    fit = (distances >= ring[0]) & (distances <= ring[1]) & (np.abs(elevation) < 0.72 * here.half_view)
    costs = costs + CUT_OFF * (np.abs(elevation) + 0.5 * size / np.maximum(distances, 1e-6) > here.half_view)
    for place in tried:
        fit &= np.linalg.norm(points - place, axis=1) > ANOTHER_SIDE
    points, costs = points[fit], costs[fit]
    terrain = here.terrain
    seen = terrain.in_sight(points, target, size / 2 + 1.5 * CELL)
    swollen = replace(terrain, solid=terrain.clearance < SLIT)
    costs = costs + THROUGH_A_SLIT * ~swollen.in_sight(points, target, size / 2 + 3 * CELL)
    return _cheapest(points[seen], costs[seen], kept)


def berth(here: Situation, box: Floats, neighbours: list[Floats], kept: Floats | None) -> Floats | None:
    """A place beside or above a box, where no neighbour could be taken for the one meant."""
    radius = here.settings.vehicle.radius
    reach = radius + FARTHEST_BESIDE
    points, costs = _reachable(here, box + np.array([[-reach], [reach]]))
    gaps = boxes.distance(box, points) - radius
    points, costs, gaps = (array[gaps <= FARTHEST_BESIDE] for array in (points, costs, gaps))
    costs = costs + 12 * np.abs(gaps - np.clip(gaps, NEAREST_BESIDE, BESIDE))
    costs += CENTRED * np.linalg.norm(points - boxes.centre(box), axis=1)
    for neighbour in neighbours:
        costs += 10 * np.clip(gaps + radius + 0.35 - boxes.distance(neighbour, points), 0, 1)
    half_diagonal = float(np.linalg.norm(box[1] - box[0])) / 2
    seen = here.terrain.in_sight(points, boxes.centre(box), half_diagonal + CELL)
    return _cheapest(points[seen], costs[seen], kept)


def landing_place(here: Situation, near: Floats, within: float) -> Floats | None:
    """The nearest place above a column known to be free right down to the ground."""
    terrain = here.terrain
    heights = terrain.origin[2] + (np.arange(terrain.solid.shape[2]) + 0.5) * CELL
    unsafe = (terrain.solid | terrain.unknown) & (heights > terrain.ground + GROUND)
    across = 2 * round(here.settings.reach / CELL) + 1
    unsafe_below = np.logical_or.accumulate(maximum_filter(unsafe, size=(across, across, 1)), axis=2)
    points, _ = _reachable(here, np.array([near - within, near + within]))
    points = points[~unsafe_below[tuple(terrain.cell(points).T)]]
    return _cheapest(points, np.linalg.norm((points - near) * (1, 1, 0.3), axis=1), None)


def nearest_to(here: Situation, point: Floats, within: float, kept: Floats | None) -> Floats | None:
    """The reachable place that gets nearest to a point for the least detour."""
    nearest_mapped = here.terrain.centre(here.terrain.cell(point))
    points, costs = _reachable(here, np.array([nearest_mapped - within, nearest_mapped + within]))
    return _cheapest(points, costs + 4 * np.linalg.norm(points - point, axis=1), kept)


def _reachable(here: Situation, box: Floats) -> tuple[Floats, Floats]:
    cells = here.terrain.cells_within(box)
    where = tuple(cells.T)
    costs = here.routes.costs[where].astype(np.float64) + 2.0 * here.terrain.unknown[where]
    return here.terrain.centre(cells[np.isfinite(costs)]), costs[np.isfinite(costs)]


def _cheapest(points: Floats, costs: Floats, kept: Floats | None) -> Floats | None:
    if len(points) == 0:
        return None
    if kept is not None:
        costs = costs - LOYALTY * (np.linalg.norm(points - kept, axis=1) < CELL / 2)
    return np.asarray(points[costs.argmin()])
