"""Compiled queries of an occupancy grid. Lengths are in cells, from the grid's low corner."""

import heapq
import math
from typing import cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from wayhawk.jit import Function
from wayhawk.wire.messages import Floats

Cells = NDArray[np.bool_]
Indices = NDArray[np.int64]


def compiled(function: Function) -> Function:
    """On first use, so that scoring a file never compiles the search."""
    return cast(Function, njit(cache=True)(function))


@compiled
def touches(occupied: Cells, x: float, y: float, z: float, radius: float, slack: float) -> bool:
    """Whether a sphere meets an occupied cell (slack -0.5), its centre (0) or the whole of one (0.5)."""
    nx, ny, nz = occupied.shape
    for i in range(max(math.floor(x - radius), 0), min(math.floor(x + radius) + 1, nx)):
        left = radius**2 - max(abs(i + 0.5 - x) + slack, 0.0) ** 2
        for j in range(max(math.floor(y - radius), 0), min(math.floor(y + radius) + 1, ny)):
            rest = left - max(abs(j + 0.5 - y) + slack, 0.0) ** 2
            if rest > 0:
                for k in range(max(math.floor(z - radius), 0), min(math.floor(z + radius) + 1, nz)):
                    if occupied[i, j, k] and max(abs(k + 0.5 - z) + slack, 0.0) ** 2 < rest:
                        return True
    return False


@compiled
def sweep_touches(occupied: Cells, points: Floats, radius: float, slack: float) -> bool:
    """`touches`, anywhere along the lines from each point to the next."""
    for n in range(len(points)):
        x, y, z = points[n]
        u, v, w = points[min(n + 1, len(points) - 1)]
        steps = int(2 * math.sqrt((u - x) ** 2 + (v - y) ** 2 + (w - z) ** 2)) + 1
        for step in range(steps):
            t = step / steps
            if touches(occupied, x + t * (u - x), y + t * (v - y), z + t * (w - z), radius, slack):
                return True
    return False


@compiled
def lines_clear(occupied: Cells, starts: Floats, ends: Floats, own: Floats) -> Cells:
    """For each line, whether it arrives in the box `own` (whole cells) without crossing an occupied cell."""
    nx, ny, nz = occupied.shape
    clear = np.ones(len(starts), np.bool_)
    for n in range(len(starts)):
        x, y, z = starts[n]
        u, v, w = ends[n]
        steps = int(4 * math.sqrt((u - x) ** 2 + (v - y) ** 2 + (w - z) ** 2)) + 1
        for step in range(steps):
            t = step / steps
            i, j, k = math.floor(x + t * (u - x)), math.floor(y + t * (v - y)), math.floor(z + t * (w - z))
            if own[0, 0] <= i <= own[1, 0] and own[0, 1] <= j <= own[1, 1] and own[0, 2] <= k <= own[1, 2]:
                break
            if 0 <= i < nx and 0 <= j < ny and 0 <= k < nz and occupied[i, j, k]:
                clear[n] = False
                break
    return clear


@compiled
def _lattice_length(x: float, y: float, z: float) -> float:
    least, most = min(x, y, z), max(x, y, z)
    middle = x + y + z - least - most
    return most - middle + math.sqrt(2) * (middle - least) + math.sqrt(3) * least


@compiled
def clear_points(occupied: Cells, points: Floats, radius: float) -> Cells:
    return np.array([not touches(occupied, x, y, z, radius, 0.0) for x, y, z in points], np.bool_)


@compiled
def search(
    occupied: Cells,
    corner: Floats,
    spacing: float,
    radius: float,
    start: Indices,
    regions: Cells,
    bounds: Floats,
    beyond: Floats,
    greed: float,
) -> Indices:
    """A* on a lattice, through one region for each leg. Returns rows of leg, i, j, k, or no rows.

    `regions[leg, i, j, k]` is where a leg may end. For the estimate, `bounds` has rows of leg, low corner
    and high corner around the regions, and `beyond[leg]` is a floor on the length after that leg, both in
    lattice steps. The route is at most `greed` times as long as the shortest.
    """
    legs, nx, ny, nz = regions.shape
    size = nx * ny * nz
    cost = np.full((legs + 1) * size, np.inf, np.float32)
    parent = np.full((legs + 1) * size, -1, np.int32)
    closed = np.zeros((legs + 1) * size, np.bool_)
    blocked = np.full(size, -1, np.int8)
    first = (start[0] * ny + start[1]) * nz + start[2]
    cost[first] = 0.0
    heap = [(0.0, first)]
    while heap:
        state = heapq.heappop(heap)[1]
        if closed[state]:
            continue
        closed[state] = True
        leg, i, j, k = state // size, state % size // (ny * nz), state // nz % ny, state % nz
        if leg == legs:
            count, at = 0, state
            while at >= 0:
                count, at = count + 1, parent[at]
            route = np.empty((count, 4), np.int64)
            for row in range(count - 1, -1, -1):
                route[row, 0], route[row, 1] = state // size, state % size // (ny * nz)
                route[row, 2], route[row, 3] = state // nz % ny, state % nz
                state = parent[state]
            return route
        for move in range(27):
            a, b, c = i + move // 9 - 1, j + move // 3 % 3 - 1, k + move % 3 - 1
            if not (0 <= a < nx and 0 <= b < ny and 0 <= c < nz):
                continue
            # The move that stays put is the one that ends a leg.
            stays = move == 13
            node, next_leg = (a * ny + b) * nz + c, leg + 1 if stays else leg
            if stays and not regions[leg, i, j, k]:
                continue
            step = math.sqrt(abs(a - i) + abs(b - j) + abs(c - k))
            following, total = next_leg * size + node, cost[state] + step
            if closed[following] or total >= cost[following]:
                continue
            if blocked[node] < 0:
                x, y, z = corner[0] + a * spacing, corner[1] + b * spacing, corner[2] + c * spacing
                blocked[node] = touches(occupied, x, y, z, radius, 0.0)
            if blocked[node] and not stays:
                continue
            estimate = 0.0 if next_leg == legs else np.inf
            for box in bounds:
                if box[0] == next_leg:
                    x, y = max(box[1] - a, 0.0, a - box[4]), max(box[2] - b, 0.0, b - box[5])
                    z = max(box[3] - c, 0.0, c - box[6])
                    estimate = min(estimate, _lattice_length(x, y, z) + beyond[next_leg])
            cost[following], parent[following] = total, state
            heapq.heappush(heap, (total + greed * estimate, following))
    return np.empty((0, 4), np.int64)
