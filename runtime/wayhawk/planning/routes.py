"""The cheapest way from the aircraft to every cell, in one search."""

import math

import numpy as np
from numpy.typing import NDArray

from wayhawk.jit import inlined, kernel
from wayhawk.mapping.kernels import CELL, Indices
from wayhawk.planning.terrain import COMFORT, Field, Terrain
from wayhawk.settings import Settings
from wayhawk.wire.messages import Floats, Pose

SLACK = 0.05
"""Paths keep this much more than the safety filter does, so that it lets them pass."""
UNKNOWN_TOLL = 0.6
CRAMPED_TOLL = 2.0
STEEPEST = 0.38
TURN_COSTS = np.array([0.0, 0.25, 1.0, 1.8, 2.4, 1.8, 1.0, 0.25])
"""Metres charged for each eighth of a turn. They also keep successive plans from changing their mind."""

BUCKET, BUCKETS = 0.99 * CELL, 256
"""Together they span more than the dearest move."""
CLOSED, TINY = -1.0, np.float32(1e-30)

LONGEST_MOVE = 3
_BEARINGS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
MOVES = np.array(
    [(x, y, 0, octant) for octant, (x, y) in enumerate(_BEARINGS)]
    + [
        (x * run, y * run, rise, octant)
        for octant, (x, y) in enumerate(_BEARINGS)
        for run in [2 if x and y else LONGEST_MOVE]
        for rise in (1, -1)
    ]
)
"""x, y, z and bearing. None is steeper than 20 degrees, so the camera sees where each one leads."""


class Routes:
    def __init__(self, terrain: Terrain, settings: Settings, pose: Pose) -> None:
        self._terrain = terrain
        self._position = pose.position
        self._reach = settings.reach
        self.least_clearance = settings.reach + SLACK
        cramped = np.clip((settings.reach + COMFORT - terrain.clearance) / COMFORT, 0, 2)
        tolls = 1 + CRAMPED_TOLL * cramped**2 + UNKNOWN_TOLL * terrain.unknown.astype(np.float32)
        shortfall = np.maximum(self.least_clearance - terrain.clearance, 0)

        beside = np.array([CELL, CELL, 0.0]) / 2
        starts = terrain.cells_within(np.array([pose.position - beside, pose.position + beside]))
        start_costs = np.linalg.norm(terrain.centre(starts) - pose.position, axis=1)
        start_costs += 10 * shortfall[tuple(starts.T)]
        octant = round(pose.yaw / (math.pi / 4)) % 8
        self.costs, self.arrivals = _search(
            tolls.astype(np.float32),
            shortfall.astype(np.float32),
            terrain.trespass,
            np.ascontiguousarray(starts),
            start_costs,
            octant,
        )
        self.costs[(shortfall > 0) | (terrain.trespass > 0)] = np.inf
        """Roughly metres, for each cell that the aircraft can reach and stop in."""

    def path_to(self, cell: Indices, end: Floats | None = None) -> Floats:
        """Straightened, from the aircraft to the cell's centre or to `end` within it."""
        cells = [cell]
        while (move := self.arrivals[tuple(cells[-1])]) >= 0:
            cells.append(cells[-1] - MOVES[move, :3])
        terrain = self._terrain
        points = np.vstack([self._position, terrain.centre(np.array(cells[-2::-1] or cells))])
        if end is not None:
            points[-1] = end
        kept = _straighten(points - terrain.origin, terrain.clearance, terrain.trespass, self._reach + 0.3)
        return points[kept]


@inlined
def _permitted(shortfall: Field, trespass: Field, start: np.int64, end: np.uint64) -> bool:
    """From a place that breaks a rule, a move may still be made if it breaks it less."""
    return bool(
        (shortfall[end] == 0 or shortfall[end] < shortfall[start])
        and (trespass[end] == 0 or trespass[end] < trespass[start])
    )


@kernel("f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1], i8[:, ::1], f8[::1], i8")
def _search(
    tolls: Field, shortfall: Field, trespass: Field, starts: Indices, start_costs: Floats, octant: int
) -> tuple[Field, NDArray[np.int8]]:
    """Dijkstra's search with buckets for a heap: no move is shorter than one, so their order is enough."""
    size_x, size_y, size_z = tolls.shape
    toll, short, beyond = tolls.ravel(), shortfall.ravel(), trespass.ravel()
    firsts = (starts[:, 0] * size_y + starts[:, 1]) * size_z + starts[:, 2]
    worst_short, worst_beyond = max(short[firsts].max(), TINY), max(beyond[firsts].max(), TINY)
    # A cost that nothing beats closes a cell. Closing the rim spares every move a check of the bounds.
    field = np.full(tolls.shape, CLOSED, np.float32)
    for i in range(LONGEST_MOVE, size_x - LONGEST_MOVE):
        for j in range(LONGEST_MOVE, size_y - LONGEST_MOVE):
            for k in range(1, size_z - 1):
                if shortfall[i, j, k] < worst_short and trespass[i, j, k] < worst_beyond:
                    field[i, j, k] = np.inf
    costs, arrivals, done = field.ravel(), np.full(toll.size, -1, np.int8), np.zeros(toll.size, np.bool_)
    strides = (MOVES[:, 0] * size_y + MOVES[:, 1]) * size_z + MOVES[:, 2]
    lengths = (CELL * np.sqrt(MOVES[:, 0] ** 2 + MOVES[:, 1] ** 2 + 4.0 * MOVES[:, 2] ** 2)).astype(
        np.float32
    )
    turns = np.empty((8, len(MOVES)), np.float32)
    for facing in range(8):
        turns[facing] = TURN_COSTS[(MOVES[:, 3] - facing) & 7]

    # Each bucket is a list threaded through `queued` and `earlier`, and the buckets form a ring.
    newest = np.full(BUCKETS, -1, np.int32)
    queued, earlier = np.empty(4 * toll.size, np.int32), np.empty(4 * toll.size, np.int32)
    count = taken = current = 0
    for index, start in enumerate(starts):
        inset = min(start[0], start[1], size_x - 1 - start[0], size_y - 1 - start[1])
        costs[firsts[index]], bucket = start_costs[index], int(start_costs[index] / BUCKET) % BUCKETS
        if inset >= LONGEST_MOVE and 0 < start[2] < size_z - 1:
            queued[count], earlier[count], newest[bucket] = firsts[index], newest[bucket], count
            count += 1
    while taken < count:
        entry = newest[current]
        if entry < 0:
            current = (current + 1) % BUCKETS
            continue
        newest[current], cell = earlier[entry], np.int64(queued[entry])
        taken += 1
        if done[cell]:
            continue
        done[cell] = True
        so_far, own_toll = costs[cell], toll[cell]
        turned_from = octant if arrivals[cell] < 0 else MOVES[arrivals[cell], 3]
        for move in range(len(MOVES)):
            end, turned = np.uint64(cell + strides[move]), so_far + turns[turned_from, move]
            if turned + lengths[move] * own_toll >= costs[end]:
                continue
            total = turned + lengths[move] * max(own_toll, toll[end])
            if total >= costs[end] or count == len(queued) or not _permitted(short, beyond, cell, end):
                continue
            level = strides[MOVES[move, 3]]
            if move >= 8 and max(short[cell + level], short[cell + strides[move] - level]) > short[cell]:
                continue
            costs[end], arrivals[end], bucket = total, move, int(total / BUCKET) % BUCKETS
            queued[count], earlier[count], newest[bucket] = end, newest[bucket], count
            count += 1
    for index in range(len(costs)):
        if costs[index] == CLOSED:
            costs[index] = np.inf
    return field, arrivals.reshape(tolls.shape)


@kernel("f4[:, :, ::1], f8, f8, f8")
def _sample(field: Field, x: float, y: float, z: float) -> float:
    x = min(max(x / CELL - 0.5, 0.0), field.shape[0] - 1.001)
    y = min(max(y / CELL - 0.5, 0.0), field.shape[1] - 1.001)
    z = min(max(z / CELL - 0.5, 0.0), field.shape[2] - 1.001)
    value = 0.0
    for i in (int(x), int(x) + 1):
        for j in (int(y), int(y) + 1):
            for k in (int(z), int(z) + 1):
                value += (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k)) * field[i, j, k]
    return value


@kernel("f8[:, ::1], f4[:, :, ::1], f4[:, :, ::1], f8")
def _straighten(points: Floats, clearance: Field, trespass: Field, ample: float) -> Indices:
    """The corners to keep. A short cut may be no tighter than the stretch that it replaces."""
    kept = [0]
    while kept[-1] < len(points) - 1:
        start = points[kept[-1]]
        tightest = min(ample, _sample(clearance, start[0], start[1], start[2]))
        deepest = _sample(trespass, start[0], start[1], start[2])
        farthest = kept[-1] + 1
        for index in range(kept[-1] + 1, min(len(points), kept[-1] + 40)):
            end = points[index]
            tightest = min(tightest, _sample(clearance, end[0], end[1], end[2]))
            x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
            clear = abs(z) <= STEEPEST * math.hypot(x, y)
            steps = int(math.hypot(x, y) / (CELL / 2)) + 1
            for step in range(1, steps):
                if not clear:
                    break
                at = start[0] + x * step / steps, start[1] + y * step / steps, start[2] + z * step / steps
                clear = (
                    _sample(clearance, *at) >= tightest - 0.02 and _sample(trespass, *at) <= deepest + 0.05
                )
            if clear:
                farthest = index
        kept.append(farthest)
    return np.array(kept)
