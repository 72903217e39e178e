"""The planner's copy of the map: coarse cells, with the clearance at each one's centre."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from wayhawk.airspace import Airspace, Limits
from wayhawk.jit import inlined, kernel
from wayhawk.mapping.kernels import CELL, UNKNOWN, VOXEL, Chances, Indices, Mask, States
from wayhawk.mapping.occupancy import Grid, slices
from wayhawk.planning.clearance import clearances
from wayhawk.settings import Settings
from wayhawk.wire.messages import Floats

Field = NDArray[np.float32]

COMFORT = 0.45
"""Clearance beyond the margin that a path likes to have, and beyond which it is not measured."""
BORDER = 2.1
ACROSS = 48.0
"""The most that is surveyed at once, however much has been mapped."""
BLIND_RANGE = 2.6
DOUBT_RANGE = 1.3


@dataclass(frozen=True, eq=False)
class Terrain:
    origin: Floats
    solid: Mask
    unknown: Mask
    inspected: Chances
    clearance: Field
    """Distance to the nearest obstacle, with heights stretched as in the safety filter."""
    trespass: Field
    """How far each cell lies beyond the fence or inside a keep-out zone."""
    ground: float = 0.0

    def cell(self, point: Floats) -> Indices:
        cell = np.floor((point - self.origin) / CELL).astype(np.int64)
        return np.asarray(np.clip(cell, 0, np.array(self.solid.shape) - 1))

    def centre(self, cells: Indices) -> Floats:
        return np.asarray(self.origin + (cells + 0.5) * CELL)

    def cells_within(self, box: Floats) -> Indices:
        low, high = self.cell(box[0]), self.cell(box[1]) + 1
        return np.asarray(np.indices(tuple(high - low)).reshape(3, -1).T + low)

    def lattice(self, spacing: int) -> Mask:
        """Every so many columns, fixed in the world, so that choices do not shift as the map grows."""
        first = np.round(self.origin[:2] / CELL + 0.1).astype(np.int64)
        x, y = ((first[axis] + np.arange(self.solid.shape[axis])) % spacing == 0 for axis in (0, 1))
        return np.outer(x, y)

    def in_sight(self, eyes: Floats, target: Floats, short_by: float) -> Mask:
        """For each eye, whether nothing known stands between it and `short_by` before the target."""
        local = np.ascontiguousarray(eyes - self.origin)
        return _in_sight(self.solid, local, target - self.origin, short_by)


def survey_terrain(
    grid: Grid,
    settings: Settings,
    airspace: Airspace,
    keep_out: Floats,
    position: Floats,
    steepest_view: float,
    doubted: list[Floats],
    across: float = ACROSS,
) -> Terrain:
    """Unknown space stays open to planning, as the aircraft faces where it flies and sees it in time.

    It is closed where that fails: above and below the view from here, and around `doubted` places.
    """
    box = grid.origin + grid.touched * VOXEL + np.array([[-BORDER], [BORDER]])
    box[0] = np.maximum(box[0], np.minimum(position - across / 2, box[1] - across))
    box[1] = np.minimum(box[1], box[0] + across)
    floor, ceiling = airspace.ground + settings.fence.floor, airspace.ground + settings.fence.ceiling
    box[:, 2] = min(floor - 0.6, position[2] - 0.9), max(ceiling, position[2]) + 0.9
    span = grid.span(box)
    states = grid.states[slices(span)].copy()
    solid, unknown = _coarsen(states)

    blocked = states > 0
    # A cell's centre may lie half a cell above or below the level at which the aircraft will really fly.
    blind = (position, BLIND_RANGE, steepest_view, 0.7 * CELL)
    for centre, reach, slope, allowance in [blind, *((place, DOUBT_RANGE, 0.0, 0.0) for place in doubted)]:
        near = np.clip(grid.span(np.array([centre - reach, centre + reach])), span[0], span[1])
        x, y, z = (axis - at for axis, at in zip(grid.centres(near), centre, strict=True))
        level = np.hypot(x, y)
        hidden = (level < reach) & (np.abs(z) >= slope * level + allowance)
        part = slices(near - span[0])
        blocked[part] |= hidden & (states[part] == UNKNOWN)
    clearance = clearances(blocked, settings.squash, settings.reach + COMFORT)

    x, y, z = (axis + VOXEL / 2 for axis in grid.centres(span))
    x, y, z = x[::2], y[:, ::2], z[:, :, ::2]
    beyond = np.hypot(x - airspace.centre[0], y - airspace.centre[1]) - settings.fence.radius + CELL
    add_zones(beyond[..., 0], x.ravel(), y.ravel(), keep_out)
    if airspace.limits is not None:
        beyond = np.maximum(beyond, _beyond(airspace.limits, x, y))
    upright = np.maximum(floor - z, z - ceiling)
    trespass = np.maximum(beyond, 0).astype(np.float32) + np.maximum(upright, 0).astype(np.float32)

    inspected = grid.inspected[slices(span // 2)].copy()
    origin = grid.origin + span[0] * VOXEL
    return Terrain(origin, solid, unknown, inspected, clearance, trespass, airspace.ground)


def _beyond(limits: Limits, x: Floats, y: Floats) -> Floats:
    outside = ~shapely.contains_xy(limits.plannable, x, y)
    return np.asarray(distance_transform_edt(outside, CELL) if outside.any() else np.zeros(outside.shape))


@kernel("f8[:, :], f8[::1], f8[::1], f8[:, :]")
def add_zones(beyond: Floats, x: Floats, y: Floats, zones: Floats) -> None:
    """Raises each value to how deep its place lies in a zone."""
    for centre_x, centre_y, radius in zones:
        reach = radius + CELL / 2
        for i in range(np.searchsorted(x, centre_x - reach), np.searchsorted(x, centre_x + reach)):
            for j in range(np.searchsorted(y, centre_y - reach), np.searchsorted(y, centre_y + reach)):
                beyond[i, j] = max(beyond[i, j], reach - math.hypot(x[i] - centre_x, y[j] - centre_y))


@kernel("i1[:, :, ::1]")
def _coarsen(states: States) -> tuple[Mask, Mask]:
    shape = (states.shape[0] // 2, states.shape[1] // 2, states.shape[2] // 2)
    solid, unknown = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    for i in range(states.shape[0]):
        for j in range(states.shape[1]):
            for k in range(shape[2]):
                lower, upper = states[i, j, 2 * k], states[i, j, 2 * k + 1]
                solid[i >> 1, j >> 1, k] |= (lower > 0) | (upper > 0)
                unknown[i >> 1, j >> 1, k] |= (lower == UNKNOWN) | (upper == UNKNOWN)
    return solid, unknown


@inlined
def clear_line(solid: Mask, eye: Floats, target: Floats, short_by: float) -> bool:
    """Both ends are measured from the terrain's origin."""
    x, y, z = (target[0] - eye[0]) / CELL, (target[1] - eye[1]) / CELL, (target[2] - eye[2]) / CELL
    steps = math.sqrt(x * x + y * y + z * z) * CELL / VOXEL
    # What hides a thing is mostly near to it.
    for step in range(int(steps - short_by / VOXEL) - 1, -1, -1):
        share = step / steps
        i, j, k = eye[0] / CELL + share * x, eye[1] / CELL + share * y, eye[2] / CELL + share * z
        inside = 0 <= i < solid.shape[0] and 0 <= j < solid.shape[1] and 0 <= k < solid.shape[2]
        if inside and solid[np.uint32(i), np.uint32(j), np.uint32(k)]:
            return False
    return True


@kernel("b1[:, :, ::1], f8[:, ::1], f8[::1], f8")
def _in_sight(solid: Mask, eyes: Floats, target: Floats, short_by: float) -> Mask:
    seen = np.empty(len(eyes), np.bool_)
    for index, eye in enumerate(eyes):
        seen[index] = clear_line(solid, eye, target, short_by)
    return seen
