"""Projective map updates: each voxel looks itself up in the depth image, so no ray is traced."""

import math

import numpy as np
from numpy.typing import NDArray

from wayhawk.jit import inlined, kernel
from wayhawk.wire.messages import Depth, Floats

VOXEL = 0.15
CELL = 2 * VOXEL
"""The planner's and the search's coarser unit."""

UNKNOWN, FREE = 0, -1
FIRST_HIT, MOST_HITS = 2, 4
"""Occupied voxels are positive: the number of frames that must see through one to clear it."""

States = NDArray[np.int8]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Chances = NDArray[np.uint8]
"""In hundredths."""
BODY = 0.3
"""This much below a cell must be in view too, as the mere top of a thing is not recognised."""
BEST_CHANCE = 97.0
ONE_LOOK = 0.7
"""However near, a thing may be cut off or half hidden in any one frame."""


@inlined
def _project(x: float, y: float, z: float, rotation: Floats, lens: Floats) -> tuple[float, float, float]:
    """Column and row, counted from the image's edges, and depth."""
    ahead = rotation[0, 2] * x + rotation[1, 2] * y + rotation[2, 2] * z
    if ahead < 0.05:
        return -1.0, -1.0, ahead
    right = rotation[0, 0] * x + rotation[1, 0] * y + rotation[2, 0] * z
    down = rotation[0, 1] * x + rotation[1, 1] * y + rotation[2, 1] * z
    return lens[0] * right / ahead + lens[2] + 0.5, lens[1] * down / ahead + lens[3] + 0.5, ahead


@inlined
def _wholly_seen_through(clear: Depth, u: float, v: float, half_width: float, beyond: float) -> bool:
    if min(u, v) < half_width or u + half_width >= clear.shape[1] or v + half_width >= clear.shape[0]:
        return False
    for row in range(int(v - half_width), int(v + half_width) + 1):
        for column in range(int(u - half_width), int(u + half_width) + 1):
            if clear[row, column] < beyond:
                return False
    return True


@kernel("i1[:, :, ::1], f4[:, :, ::1], f8, i8[:, ::1], f4[:, ::1], f8[::1], f8[::1], f8[:, ::1], f8, f8")
def clear_seen_space(
    states: States,
    seen_at: Depth,
    now: float,
    span: Indices,
    clear: Depth,
    lens: Floats,
    eye: Floats,
    rotation: Floats,
    reach: float,
    noise: float,
) -> None:
    rows, columns = clear.shape
    for i in range(span[0, 0], span[1, 0]):
        x = (i + 0.5) * VOXEL - eye[0]
        for j in range(span[0, 1], span[1, 1]):
            y = (j + 0.5) * VOXEL - eye[1]
            for k in range(span[0, 2], span[1, 2]):
                u, v, ahead = _project(x, y, (k + 0.5) * VOXEL - eye[2], rotation, lens)
                if not (0 <= u < columns and 0 <= v < rows and ahead < reach):
                    continue
                beyond = ahead + 0.75 * VOXEL + 1.5 * noise * ahead * ahead
                if clear[int(v), int(u)] < beyond:
                    continue
                if states[i, j, k] > 0:
                    # A pole may fill only a corner of its voxel, or hide in a hole.
                    if not _wholly_seen_through(clear, u, v, 0.6 * VOXEL * lens[0] / ahead, beyond):
                        continue
                    if states[i, j, k] > 1:
                        states[i, j, k] -= 1
                        continue
                states[i, j, k] = FREE
                seen_at[i, j, k] = now


@kernel("i1[:, :, ::1], f4[:, :, ::1], f8, f4[:, ::1], f8[::1], f8[::1], f8[:, ::1], f8")
def mark_surfaces(
    states: States,
    seen_at: Depth,
    now: float,
    nearest: Depth,
    lens: Floats,
    eye: Floats,
    rotation: Floats,
    reach: float,
) -> None:
    stamp = np.float32(now)
    for v in range(nearest.shape[0]):
        down = (v - lens[3]) / lens[1]
        for u in range(nearest.shape[1]):
            ahead = nearest[v, u]
            if ahead > reach:
                continue
            right = (u - lens[2]) / lens[0]
            x = eye[0] + ahead * (rotation[0, 0] * right + rotation[0, 1] * down + rotation[0, 2])
            y = eye[1] + ahead * (rotation[1, 0] * right + rotation[1, 1] * down + rotation[1, 2])
            z = eye[2] + ahead * (rotation[2, 0] * right + rotation[2, 1] * down + rotation[2, 2])
            i, j, k = math.floor(x / VOXEL), math.floor(y / VOXEL), math.floor(z / VOXEL)
            if not (0 <= i < states.shape[0] and 0 <= j < states.shape[1] and 0 <= k < states.shape[2]):
                continue
            if states[i, j, k] <= 0 or seen_at[i, j, k] != stamp:
                states[i, j, k] = min(max(states[i, j, k] + 1, FIRST_HIT), MOST_HITS)
                seen_at[i, j, k] = stamp


@inlined
def chance_of_finding(distance: float, before: float) -> float:
    """In hundredths, that a thing of middling size has been found after one more look from this far."""
    return max(before, min(BEST_CHANCE, 122.0 - 5.0 * distance, before + ONE_LOOK * (100 - before)))


@kernel("u1[:, :, ::1], i8[:, ::1], f4[:, ::1], f8[::1], f8[::1], f8[:, ::1], f8")
def mark_inspected(
    inspected: Chances, span: Indices, clear: Depth, lens: Floats, eye: Floats, rotation: Floats, reach: float
) -> None:
    rows, columns = clear.shape
    for i in range(span[0, 0], span[1, 0]):
        x = (i + 0.5) * CELL - eye[0]
        for j in range(span[0, 1], span[1, 1]):
            y = (j + 0.5) * CELL - eye[1]
            for k in range(span[0, 2], span[1, 2]):
                u, v, ahead = _project(x, y, (k + 0.5) * CELL - eye[2], rotation, lens)
                in_view = 0 <= u < columns and 0 <= v < rows - BODY * lens[1] / max(ahead, CELL)
                if in_view and ahead < min(reach, clear[int(v), int(u)] + CELL):
                    inspected[i, j, k] = math.ceil(chance_of_finding(ahead, inspected[i, j, k]))
