"""Routes through a task's success regions, found from the truth about its scene."""

import itertools
import math

import numpy as np

from wayhawk.settings import Settings
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats
from wayhawk_bench import grid
from wayhawk_bench.ground import POINT_REACH, Ground
from wayhawk_bench.tasks import Leg, Task, is_point

SPACING = 0.2
MAX_NODES = 100_000_000
SPARE = 0.25
"""How far inside a success region the oracle stops, where it can."""
ERROR_SLACKS = (0.05, 0.5, math.inf)
"""How much more than the least error the oracle accepts. The closest place may be walled in."""
ORACLE_GREED = 1.3


def length_of(points: Floats) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def shortest_length(ground: Ground, task: Task) -> float | None:
    """None if the target is absent or cannot be reached."""
    lattice = _Lattice(ground, task, ground.vehicle.radius)
    legs = lattice.route() if task.targets else None
    if legs is None:
        return None
    # The last node lies up to a step inside its region and off the best line, so that stretch is redone.
    leg, (corner, end) = task.targets[-1], legs[-1][-2:]
    boxes = [] if is_point(leg) else [ground.boxes[str(name)] for name in leg]
    stretch = best = length_of(legs[-1][-2:])
    for aim in (end, *ground.centres(leg), *(np.clip(corner, *box) for box in boxes)):
        along = np.linspace(corner, aim, int(100 * np.linalg.norm(aim - corner)) + 2)
        inside = ground.at(leg, along)
        way_in = along[[0, int(inside.argmax())]]
        if inside.any() and lattice.free(way_in):
            best = min(best, length_of(way_in))
    return sum(map(length_of, legs)) - (stretch - best)


def oracle_route(ground: Ground, task: Task, margin: float = Settings.margin) -> list[Floats] | None:
    """For each leg, the corners of a way that keeps Wayhawk's clearance and ends with the least error."""
    lattice = _Lattice(ground, task, max(ground.vehicle.radius, ground.vehicle.half_height) + margin)
    return next((route for slack in ERROR_SLACKS if (route := lattice.route(slack))), None)


class _Lattice:
    """Nodes all over the scene and the task, one of them at the start."""

    def __init__(self, ground: Ground, task: Task, clearance: float) -> None:
        self.ground, self.task, self.clearance = ground, task, clearance
        scene = [ground.origin, ground.origin + np.multiply(ground.occupied.shape, ground.cell)]
        covered = np.vstack([*scene, task.position, *map(ground.centres, task.targets)])
        low, high = covered.min(axis=0) - 1.5, covered.max(axis=0) + 1.5
        low[2] = min(clearance, task.position[2])
        self.start = np.floor((task.position - low) / SPACING).astype(np.int64)
        self.corner = task.position - self.start * SPACING
        self.shape = ((high - self.corner) / SPACING).astype(np.int64) + 1
        if math.prod(self.shape.tolist()) * (len(task.targets) + 1) > MAX_NODES:
            raise Refused(f"Task {task.id} spans too much space to score: use a smaller scene or fewer legs.")

    def route(self, error_slack: float | None = None) -> list[Floats] | None:
        """The shortest route or, given a slack, the oracle's."""
        oracle = error_slack is not None
        ground, targets = self.ground, self.task.targets
        regions = np.zeros((len(targets), *self.shape), np.bool_)
        bounds: list[Floats] = []
        for number, leg in enumerate(targets):
            for centre, nodes in zip(ground.centres(leg), self._around(leg), strict=True):
                nodes = nodes[ground.at(leg, self.corner + nodes * SPACING)]
                if error_slack is not None:
                    nodes = self._best_stops(number, centre, nodes, error_slack)
                if not len(nodes):
                    continue
                regions[(number, *nodes.T)] = True
                bounds.append(np.array([number, *nodes.min(axis=0), *nodes.max(axis=0)], np.float64))
        if len({box[0] for box in bounds}) < len(targets):
            return None
        boxes = np.array(bounds)
        found = grid.search(
            ground.occupied,
            ground.in_cells(self.corner),
            SPACING / ground.cell,
            self.clearance / ground.cell,
            self.start,
            regions,
            boxes,
            _least_lengths_after(boxes, len(targets)),
            # Even a little greed breaks the lattice's many ties.
            ORACLE_GREED if oracle else 1.001,
        )
        if not len(found):
            return None
        legs = []
        for number, leg in enumerate(targets):
            points = self.corner + found[found[:, 0] == number, 1:] * SPACING
            if oracle and is_point(leg) and self.free(np.vstack([points[-1], ground.centres(leg)])):
                points = np.vstack([points, ground.centres(leg)])
            legs.append(self._pulled_tight(points))
        return legs

    def _around(self, leg: Leg) -> list[grid.Indices]:
        """For each right target, the nodes of a block that holds its success region."""
        if is_point(leg):
            reaches = [(self.ground.centres(leg)[[0, 0]], POINT_REACH)]
        else:
            reaches = [(self.ground.boxes[name], self.ground.reach_of(name)[1]) for name in map(str, leg)]
        blocks = []
        for box, reach in reaches:
            low = np.maximum(np.ceil((box[0] - reach - self.corner) / SPACING), 0).astype(np.int64)
            high = np.minimum((box[1] + reach - self.corner) // SPACING + 1, self.shape).astype(np.int64)
            blocks.append(np.indices(np.maximum(high - low, 0).tolist()).reshape(3, -1).T + low)
        return blocks

    def _best_stops(self, number: int, centre: Floats, nodes: grid.Indices, slack: float) -> grid.Indices:
        ground, leg = self.ground, self.task.targets[number]
        points = self.corner + nodes * SPACING
        good = grid.clear_points(ground.occupied, ground.in_cells(points), self.clearance / ground.cell)
        if slack < math.inf:
            good &= ground.at(leg, points, spare=SPARE)
        if is_point(leg) or number == len(self.task.targets) - 1:
            errors = np.linalg.norm(points - centre, axis=1)
            good &= errors <= errors[good].min(initial=np.inf) + slack
        return nodes[good]

    def free(self, points: Floats) -> bool:
        ground = self.ground
        return not grid.sweep_touches(
            ground.occupied, ground.in_cells(points), self.clearance / ground.cell, 0.0
        )

    def _pulled_tight(self, points: Floats) -> Floats:
        kept = [0]
        while kept[-1] < len(points) - 1:
            here = kept[-1]
            farthest_first = range(len(points) - 1, here + 1, -1)
            kept.append(next((to for to in farthest_first if self.free(points[[here, to]])), here + 1))
        return points[kept if len(kept) > 1 else [0, 0]]


def _least_lengths_after(bounds: Floats, legs: int) -> Floats:
    gaps = [0.0] * legs
    for before, after in itertools.pairwise(range(legs)):
        these, those = bounds[bounds[:, 0] == before, None], bounds[bounds[:, 0] == after]
        apart = np.maximum(np.maximum(those[:, 1:4] - these[..., 4:], these[..., 1:4] - those[:, 4:]), 0)
        gaps[before] = np.linalg.norm(apart, axis=-1).min()
    return np.ascontiguousarray(np.cumsum(gaps[::-1])[::-1])
