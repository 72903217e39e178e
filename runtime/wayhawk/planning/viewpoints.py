"""Where to look next: the view that shows the most uninspected space for the time that it takes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from wayhawk.jit import kernel
from wayhawk.mapping.kernels import CELL, Indices, Mask
from wayhawk.planning.routes import Routes
from wayhawk.planning.terrain import Field, Terrain
from wayhawk.wire.messages import Floats, Pose, Vehicle

SECTORS = 24
SECTORS_IN_VIEW = 5
HEADINGS = np.arange(SECTORS) * math.tau / SECTORS
DIPS = np.radians([2.0, 9.0, 16.0, 23.0])
HEIGHTS = (1.5, 2.4)
"""One to see under and between things, one to see over them."""
SPACING = 3
WHERE_THINGS_ARE = (0.15, 1.6)
LEAST_GAIN = 1.8
"""Cubic metres. When no view shows this much, the place counts as searched."""
LATER_VIEWS_SHARE = 0.25
OVERHEAD_SECONDS = 2.5
LOYALTY = 1.6
"""Another view must be this much better to displace the one being flown to."""


@dataclass(frozen=True, eq=False)
class Viewpoint:
    position: Floats
    heading: float


@dataclass(frozen=True, eq=False)
class Interest:
    """How much the goal's hints make each place worth: `inside` within the circles, `outside` elsewhere."""

    circles: list[tuple[Floats, float]]
    inside: float = 1.0
    outside: float = 1.0


def choose_viewpoint(
    terrain: Terrain,
    routes: Routes,
    pose: Pose,
    vehicle: Vehicle,
    useful_range: float,
    interest: Interest,
    current: Viewpoint | None,
    spent: list[Viewpoint],
) -> Viewpoint | None:
    """None once there is nothing left worth looking at."""
    kept = [pose.position] if current is None else [pose.position, current.position]
    positions = np.vstack([*kept, terrain.centre(_candidates(terrain, routes))])
    costs = routes.costs[tuple(terrain.cell(positions).T)]
    costs[0] = 0.0

    local = np.ascontiguousarray(positions - terrain.origin)
    # A little short of what a detection marks as inspected, so that a view does use up its gain.
    sectors = _sector_gains(terrain.solid, _worth(terrain, interest), local, useful_range - 2 * CELL)
    for view in spent:
        near = np.linalg.norm(positions - view.position, axis=1) < 1.0
        sectors[np.ix_(near, _angle_between(HEADINGS, view.heading) < 0.6)] = 0
    gains = uniform_filter1d(sectors, SECTORS_IN_VIEW, mode="wrap") * SECTORS_IN_VIEW

    offsets = positions - pose.position
    here = np.linalg.norm(offsets, axis=1) < 0.5
    bearings = np.where(here, pose.yaw, np.arctan2(offsets[:, 1], offsets[:, 0]))[:, None]
    turning = 0.6 * _angle_between(bearings, pose.yaw) + _angle_between(HEADINGS, bearings)
    seconds = OVERHEAD_SECONDS + costs[:, None] / (0.8 * vehicle.max_speed) + turning / vehicle.max_yaw_rate
    value = (gains + LATER_VIEWS_SHARE * (sectors.sum(axis=1, keepdims=True) - gains)) / seconds
    value[gains < LEAST_GAIN] = 0
    if current is not None:
        value[1, _angle_between(HEADINGS, current.heading) < 0.8] *= LOYALTY

    place, sector = np.unravel_index(value.argmax(), value.shape)
    return Viewpoint(positions[place], float(HEADINGS[sector])) if value[place, sector] > 0 else None


def _angle_between(first: Floats, second: Floats | float) -> Floats:
    return np.abs((first - second + math.pi) % math.tau - math.pi)


def _candidates(terrain: Terrain, routes: Routes) -> Indices:
    """A lattice fixed in the world, so that the choice does not shift as the map grows."""
    usable = np.isfinite(routes.costs) & ~terrain.unknown & (terrain.clearance > routes.least_clearance + 0.1)
    cells = np.argwhere(usable)
    world = cells[:, :2] + np.round(terrain.origin[:2] / CELL + 0.1).astype(np.int64)
    cells, world = (array[(world % SPACING == 0).all(axis=1)] for array in (cells, world))
    if len(cells) == 0:
        return np.asarray(cells)
    liked = np.take(HEIGHTS, world.sum(axis=1) // SPACING % len(HEIGHTS))
    by_liking = cells[np.argsort(np.abs(terrain.centre(cells)[:, 2] - liked), kind="stable")]
    _, first_in_column = np.unique(by_liking[:, 0] * usable.shape[1] + by_liking[:, 1], return_index=True)
    return np.asarray(by_liking[first_in_column])


def _worth(terrain: Terrain, interest: Interest) -> Field:
    axes = zip(terrain.origin, terrain.solid.shape, strict=True)
    x, y, z = np.ix_(*(low + (np.arange(count) + 0.5) * CELL for low, count in axes))
    weight = np.full((x.size, y.size, 1), interest.outside, np.float32)
    for centre, radius in interest.circles:
        weight[np.hypot(x - centre[0], y - centre[1]) < radius] = interest.inside
    return np.asarray(weight * (~terrain.inspected & (z > WHERE_THINGS_ARE[0]) & (z < WHERE_THINGS_ARE[1])))


@kernel("b1[:, :, ::1], f4[:, :, ::1], f8[:, ::1], f8")
def _sector_gains(solid: Mask, worth: Field, eyes: Floats, reach: float) -> Floats:
    """The volume worth seeing in each direction from each eye, taking unknown space to be see-through."""
    gains = np.zeros((len(eyes), SECTORS))
    wedge = (math.tau / SECTORS) * (DIPS[1] - DIPS[0]) * CELL**3
    for sector in range(SECTORS):
        for dip in DIPS:
            east, north = (
                math.cos(HEADINGS[sector]) * math.cos(dip),
                math.sin(HEADINGS[sector]) * math.cos(dip),
            )
            up = -math.sin(dip)
            for index in range(len(eyes)):
                x, y, z = eyes[index, 0] / CELL, eyes[index, 1] / CELL, eyes[index, 2] / CELL
                for step in range(1, int(reach / CELL)):
                    x, y, z = x + east, y + north, z + up
                    if not (0 <= x < solid.shape[0] and 0 <= y < solid.shape[1] and 0 <= z < solid.shape[2]):
                        break
                    if solid[int(x), int(y), int(z)]:
                        break
                    gains[index, sector] += worth[int(x), int(y), int(z)] * wedge * step * step
    return gains
