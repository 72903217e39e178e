"""The planner's copy of the map: coarse cells, with the clearance at each one's centre."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wayhawk.jit import kernel
from wayhawk.mapping.kernels import CELL, UNKNOWN, VOXEL, Indices, Mask, States
from wayhawk.mapping.occupancy import Grid, slices
from wayhawk.settings import Settings
from wayhawk.wire.messages import Floats

Field = NDArray[np.float32]

COMFORT = 0.45
"""Clearance beyond the margin that a path likes to have, and beyond which it is not measured."""
BORDER = 2.1
BLIND_RANGE = 2.6
DOUBT_RANGE = 1.3


@dataclass(frozen=True, eq=False)
class Terrain:
    origin: Floats
    solid: Mask
    unknown: Mask
    inspected: Mask
    clearance: Field
    """Distance to the nearest obstacle, with heights stretched as in the safety filter."""
    trespass: Field
    """How far each cell lies beyond the fence or inside a keep-out zone."""

    def cell(self, point: Floats) -> Indices:
        cell = np.floor((point - self.origin) / CELL).astype(np.int64)
        return np.asarray(np.clip(cell, 0, np.array(self.solid.shape) - 1))

    def centre(self, cells: Indices) -> Floats:
        return np.asarray(self.origin + (cells + 0.5) * CELL)

    def cells_within(self, box: Floats) -> Indices:
        low, high = self.cell(box[0]), self.cell(box[1]) + 1
        return np.asarray(np.indices(tuple(high - low)).reshape(3, -1).T + low)

    def in_sight(self, eyes: Floats, target: Floats, short_by: float) -> Mask:
        """For each eye, whether nothing known stands between it and `short_by` before the target."""
        local = np.ascontiguousarray(eyes - self.origin)
        return _in_sight(self.solid, local, target - self.origin, short_by)


def survey_terrain(
    grid: Grid,
    settings: Settings,
    home: Floats,
    keep_out: Floats,
    position: Floats,
    steepest_view: float,
    doubted: list[Floats],
) -> Terrain:
    """Unknown space stays open to planning, as the aircraft faces where it flies and sees it in time.

    It is closed where that fails: above and below the view from here, and around `doubted` places.
    """
    box = grid.origin + grid.touched * VOXEL + np.array([[-BORDER], [BORDER]])
    box[:, 2] = (
        min(settings.fence.floor - 0.6, position[2] - 0.9),
        max(settings.fence.ceiling, position[2]) + 0.9,
    )
    span = grid.span(box)
    states = grid.states[slices(span)].copy()
    solid, unknown = _coarsen(states)

    squared = np.where(states > 0, np.float32(0), np.float32(np.inf))
    # A cell's centre may lie half a cell above or below the level at which the aircraft will really fly.
    blind = (position, BLIND_RANGE, steepest_view, 0.7 * CELL)
    for centre, reach, slope, allowance in [blind, *((place, DOUBT_RANGE, 0.0, 0.0) for place in doubted)]:
        near = np.clip(grid.span(np.array([centre - reach, centre + reach])), span[0], span[1])
        x, y, z = (axis - at for axis, at in zip(grid.centres(near), centre, strict=True))
        level = np.hypot(x, y)
        hidden = (level < reach) & (np.abs(z) >= slope * level + allowance)
        part = slices(near - span[0])
        squared[part][hidden & (states[part] == UNKNOWN)] = 0

    limit = settings.reach + COMFORT
    for axis, stretch in enumerate((1.0, 1.0, settings.squash)):
        shape = squared.shape
        rows = squared.reshape(math.prod(shape[:axis]), shape[axis], -1)
        squared = _spread(rows, VOXEL * stretch, limit).reshape(*shape[:axis], -1, *shape[axis + 1 :])

    x, y, z = (axis + VOXEL / 2 for axis in grid.centres(span))
    x, y, z = x[::2], y[:, ::2], z[:, :, ::2]
    across = np.hypot(x - home[0], y - home[1]) - settings.fence.radius + CELL
    for centre_x, centre_y, radius in keep_out:
        across = np.maximum(across, radius + CELL / 2 - np.hypot(x - centre_x, y - centre_y))
    upright = np.maximum(settings.fence.floor - z, z - settings.fence.ceiling)
    trespass = np.maximum(across, 0).astype(np.float32) + np.maximum(upright, 0).astype(np.float32)

    inspected = grid.inspected[slices(span // 2)].copy()
    return Terrain(grid.origin + span[0] * VOXEL, solid, unknown, inspected, np.sqrt(squared), trespass)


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


@kernel("f4[:, :, ::1], f8, f8")
def _spread(squared: Field, pitch: float, limit: float) -> Field:
    """One axis of a truncated distance transform, from voxels to the centres of cells."""
    outer, count, inner = squared.shape
    spread = np.full((outer, count // 2, inner), limit * limit, np.float32)
    window = int(limit / pitch + 0.5)
    for a in range(outer):
        for cell in range(count // 2):
            for voxel in range(max(0, 2 * cell + 1 - window), min(count, 2 * cell + 1 + window)):
                gap = np.float32(((voxel - 2 * cell - 0.5) * pitch) ** 2)
                for b in range(inner):
                    old, new = spread[a, cell, b], squared[a, voxel, b] + gap
                    spread[a, cell, b] = new if new < old else old
    return spread


@kernel("b1[:, :, ::1], f8[:, ::1], f8[::1], f8")
def _in_sight(solid: Mask, eyes: Floats, target: Floats, short_by: float) -> Mask:
    seen = np.ones(len(eyes), np.bool_)
    for index in range(len(eyes)):
        eye = eyes[index]
        x, y, z = target[0] - eye[0], target[1] - eye[1], target[2] - eye[2]
        length = math.sqrt(x * x + y * y + z * z)
        for step in range(int((length - short_by) / VOXEL)):
            share = step * VOXEL / length
            i, j, k = (eye[0] + share * x) // CELL, (eye[1] + share * y) // CELL, (eye[2] + share * z) // CELL
            inside = 0 <= i < solid.shape[0] and 0 <= j < solid.shape[1] and 0 <= k < solid.shape[2]
            if inside and solid[int(i), int(j), int(k)]:
                seen[index] = False
                break
    return seen
