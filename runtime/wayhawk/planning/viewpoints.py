"""Where to look next: the view that, with the way to it, shows the most for the time that it takes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from wayhawk.jit import kernel
from wayhawk.mapping.kernels import BODY, CELL, Indices, Mask, chance_of_finding
from wayhawk.planning.hiding import Spots
from wayhawk.planning.routes import MOVES, Routes
from wayhawk.planning.terrain import Terrain, clear_line
from wayhawk.wire.messages import Floats, Pose, Vehicle

SECTORS = 24
SECTORS_IN_VIEW = 5
HEADINGS = np.arange(SECTORS) * math.tau / SECTORS
HEIGHTS = (1.7, 2.9)
"""One to see under and between things, one to see over them."""
SPACING = 3
NEGLIGIBLE = 0.025
LATER_VIEWS_SHARE = 0.25
ON_THE_WAY = 0.5
OVERHEAD_SECONDS = 2.5
TURNING_SHARE = 0.6
"""Turning takes time but no distance, and it sweeps the camera over the place."""
LOYALTY = 1.6
"""Another view must be this much better to displace the one being flown to."""
GLANCE_EVERY = 4
"""Moves along a route."""


@dataclass(frozen=True, eq=False)
class Viewpoint:
    position: Floats
    heading: float


@dataclass(frozen=True)
class Sight:
    """What the camera can search from one place."""

    reach: float
    steepest: float
    """The slope of the lowest line of sight."""


def choose_viewpoint(
    terrain: Terrain,
    routes: Routes,
    pose: Pose,
    vehicle: Vehicle,
    sight: Sight,
    spots: Spots,
    greed: float,
    least_gain: float,
    current: Viewpoint | None,
    spent: list[Viewpoint],
    venturing: bool,
) -> Viewpoint | None:
    """None once no view shows `least_gain` square metres. `greed` is the power of a gain in a view's value.

    `venturing` admits places that have not been seen themselves, such as the far side of a rack.
    """
    kept = [pose.position] if current is None else [pose.position, current.position]
    positions = np.vstack([*kept, terrain.centre(_candidates(terrain, routes, venturing))])
    cells = terrain.cell(positions)
    costs = routes.costs[tuple(cells.T)]
    costs[0] = 0.0

    eyes, points = positions - terrain.origin, spots.points - terrain.origin
    # A little short of what a detection marks as inspected, so that a view does use up its gain.
    shown = _shown(terrain.solid, eyes, points, spots.worth, spots.found, sight.reach - CELL, sight.steepest)
    on_the_way, sectors = _gains(*shown, len(points), cells, routes.arrivals, _nearest_eyes(terrain, cells))
    for view in spent:
        near = np.linalg.norm(positions - view.position, axis=1) < 1.0
        sectors[np.ix_(near, _angle_between(HEADINGS, view.heading) < 0.6)] = 0
    gains = uniform_filter1d(sectors, SECTORS_IN_VIEW, mode="wrap") * SECTORS_IN_VIEW

    offsets = positions - pose.position
    here = np.linalg.norm(offsets, axis=1) < 0.5
    bearings = np.where(here, pose.yaw, np.arctan2(offsets[:, 1], offsets[:, 0]))[:, None]
    turning = 0.6 * _angle_between(bearings, pose.yaw) + _angle_between(HEADINGS, bearings)
    seconds = OVERHEAD_SECONDS + costs[:, None] / (0.8 * vehicle.max_speed)
    seconds = seconds + TURNING_SHARE * turning / vehicle.max_yaw_rate
    seen = gains + LATER_VIEWS_SHARE * (sectors.sum(axis=1, keepdims=True) - gains)
    seen += ON_THE_WAY * on_the_way[:, None]
    value = np.where(gains < least_gain, 0.0, np.abs(seen) ** greed / seconds)
    if current is not None:
        value[1, _angle_between(HEADINGS, current.heading) < 0.8] *= LOYALTY

    place, sector = np.unravel_index(value.argmax(), value.shape)
    return Viewpoint(positions[place], float(HEADINGS[sector])) if value[place, sector] > 0 else None


def _angle_between(first: Floats, second: Floats | float) -> Floats:
    return np.abs((first - second + math.pi) % math.tau - math.pi)


def _candidates(terrain: Terrain, routes: Routes, venturing: bool) -> Indices:
    usable = (
        np.isfinite(routes.costs)
        & (venturing | ~terrain.unknown)
        & (terrain.clearance > routes.least_clearance + 0.1)
    )
    cells = np.argwhere(usable & terrain.lattice(SPACING)[..., None])
    if len(cells) == 0:
        return np.asarray(cells)
    centres = terrain.centre(cells)
    squares = np.floor(centres[:, :2] / (SPACING * CELL)).astype(np.int64).sum(axis=1)
    liked = terrain.ground + np.take(HEIGHTS, squares % len(HEIGHTS))
    by_liking = cells[np.argsort(np.abs(centres[:, 2] - liked), kind="stable")]
    _, first_in_column = np.unique(by_liking[:, 0] * usable.shape[1] + by_liking[:, 1], return_index=True)
    return np.asarray(by_liking[first_in_column])


def _nearest_eyes(terrain: Terrain, cells: Indices) -> Indices:
    """For each column, the viewpoint that stands for it, or -1."""
    nearest = np.full(np.add(terrain.solid.shape[:2], SPACING), -1)
    for across, along in np.ndindex(SPACING, SPACING):
        nearest[cells[:, 0] + across, cells[:, 1] + along] = np.arange(len(cells))
    return np.ascontiguousarray(nearest[SPACING // 2 :, SPACING // 2 :])


@kernel("b1[:, :, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], f8, f8")
def _shown(
    solid: Mask, eyes: Floats, points: Floats, worth: Floats, found: Floats, reach: float, steepest: float
) -> tuple[Indices, Indices, Indices, Floats]:
    """Where each eye's entries begin, and their spots, sectors and gains. Unknown space is see-through."""
    firsts = np.zeros(len(eyes) + 1, np.int64)
    spots, sectors, gains = [0][:0], [0][:0], [0.0][:0]
    for index, eye in enumerate(eyes):
        for spot in range(len(points)):
            east, north = points[spot, 0] - eye[0], points[spot, 1] - eye[1]
            if east * east + north * north > reach * reach:
                continue
            level = math.sqrt(east * east + north * north)
            gain = worth[spot] * (chance_of_finding(level + CELL, found[spot]) - found[spot]) / 100
            in_view = abs(points[spot, 2] - BODY - eye[2]) < steepest * level
            if gain > NEGLIGIBLE and in_view and clear_line(solid, eye, points[spot], CELL):
                spots.append(spot)
                sectors.append(round(math.atan2(north, east) / math.tau * SECTORS) % SECTORS)
                gains.append(gain)
        firsts[index + 1] = len(spots)
    return firsts, np.array(spots), np.array(sectors), np.array(gains)


@kernel("i8[::1], i8[::1], i8[::1], f8[::1], i8, i8[:, ::1], i1[:, :, ::1], i8[:, ::1]")
def _gains(
    firsts: Indices,
    spots: Indices,
    sectors: Indices,
    gains: Floats,
    count: int,
    cells: Indices,
    arrivals: NDArray[np.int8],
    nearest_eyes: Indices,
) -> tuple[Floats, Floats]:
    """For each eye, what the way there shows, and what each direction from it then adds."""
    on_the_way, added = np.zeros(len(cells)), np.zeros((len(cells), SECTORS))
    taken = np.zeros(count)
    for index in range(len(cells)):
        taken[:] = 0
        i, j, k = cells[index, 0], cells[index, 1], cells[index, 2]
        moves = 0
        while index and arrivals[i, j, k] >= 0:
            move = arrivals[i, j, k]
            i, j, k, moves = i - MOVES[move, 0], j - MOVES[move, 1], k - MOVES[move, 2], moves + 1
            eye = nearest_eyes[i, j]
            if moves % GLANCE_EVERY or eye < 0:
                continue
            leftmost = MOVES[move, 3] * SECTORS // 8 + SECTORS_IN_VIEW // 2 + SECTORS
            for entry in range(firsts[eye], firsts[eye + 1]):
                if (leftmost - sectors[entry]) % SECTORS < SECTORS_IN_VIEW:
                    on_the_way[index] += max(gains[entry] - taken[spots[entry]], 0.0)
                    taken[spots[entry]] = max(gains[entry], taken[spots[entry]])
        for entry in range(firsts[index], firsts[index + 1]):
            added[index, sectors[entry]] += max(gains[entry] - taken[spots[entry]], 0.0)
    return on_the_way, added
