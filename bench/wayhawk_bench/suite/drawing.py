"""Draws tasks. Each has a random stream of its own, so it is the same whichever others are drawn."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats, Vehicle
from wayhawk.wire.simulator import Episode
from wayhawk_bench.ground import Ground, StoredSurvey
from wayhawk_bench.policies.pilot import bearing
from wayhawk_bench.routes import length_of, oracle_route, shortest_length
from wayhawk_bench.suite import extras, relations
from wayhawk_bench.suite.goals import FORMS, TIERS, Asker, Goal, Unfit
from wayhawk_bench.suite.kinds import Stock
from wayhawk_bench.suite.published import SETS
from wayhawk_bench.suite.relations import Item
from wayhawk_bench.suite.wordings import Speaker
from wayhawk_bench.tasks import GENERATED, Task
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.warehouse import generate_warehouse

PUBLISHED_LAYOUTS = 9000
"""The first warehouse seed of the published suite. A drawn suite uses only those below it."""
LAYOUTS = 6
HEIGHT = 1.5
START_CLEARANCE = 1.1
POINT_CLEARANCE = 0.8
PERSON_DISTANCE = 2.0
DISTANCES = (5.0, 14.5)
"""From the start to the target. With the few tasks that end at the start, hovering scores about 9.5 m."""
DISTANCE_SLACKS = (0.4, 1.5, 4.0)
VISIBLE_PIXELS = 200
TIME_SHARE = 0.25
"""Of the time limit: the most that the oracle's route may take at full speed."""
ATTEMPTS = 1000
GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Slot:
    id: str
    tier: int
    number: int
    """Its place in its tier, from zero."""
    index: int

    @property
    def distance(self) -> float:
        """Evenly spread, in any sample of first slots."""
        return DISTANCES[0] + (DISTANCES[1] - DISTANCES[0]) * ((self.index + 0.5) * GOLDEN % 1)

    @property
    def visible(self) -> bool:
        return self.tier != 4 and (self.number + self.tier) % 5 == 2


def slots_of(set_name: str, count: int) -> list[Slot]:
    if set_name == "main":
        return [Slot(f"t{n % 5 + 1}-{n // 5 + 1:02}", n % 5 + 1, n // 5, n) for n in range(count)]
    tiers = (1, 2) if set_name == "absent" else (1, 1)
    return [
        Slot(f"{set_name[:2]}-{n + 1:02}", tiers[(n + n // LAYOUTS) % 2], n // 2, n) for n in range(count)
    ]


def draw(set_name: str, seed: int | None, slots: Sequence[Slot], held_out: bool) -> list[Task]:
    """With no seed, the published suite."""
    by_layout = defaultdict(list)
    for slot in slots:
        by_layout[_layout_seed(set_name, seed, slot)].append(slot)
    tasks = {}
    with closing(MujocoSimulator()) as simulator:
        for layout_seed, members in by_layout.items():
            layout = Layout(simulator, layout_seed, held_out)
            for slot in members:
                tasks[slot] = layout.draw(set_name, slot, Random(f"{set_name} {seed} {slot.id}"))
    return [tasks[slot] for slot in slots]


def _layout_seed(set_name: str, seed: int | None, slot: Slot) -> int:
    seeds: Sequence[int] = range(PUBLISHED_LAYOUTS, PUBLISHED_LAYOUTS + 50)
    if seed is not None:
        # A sweep moves on to new warehouses after each suite's worth of tasks.
        seeds = Random(f"layouts {seed} {slot.index // SETS['main']}").sample(range(PUBLISHED_LAYOUTS), 50)
    if set_name == "operational":
        return next(n for n in seeds if any(b.kind == extras.LANDMARK for b in generate_warehouse(n).bodies))
    # The second term keeps a tier's forms from always meeting the same warehouses.
    return seeds[(slot.index + slot.index // 30) % LAYOUTS]


class Layout:
    def __init__(self, simulator: MujocoSimulator, seed: int, held_out: bool) -> None:
        self._simulator, self._held_out = simulator, held_out
        self._name, scene = f"{GENERATED}{seed}", generate_warehouse(seed)
        self._half = np.array(scene.hall[:2]) / 2
        self._stock = Stock(scene, held_out)
        simulator.reset(Episode(self._name, (0.0, 0.0, scene.hall[2] + 5), 0.0))
        self._ground = Ground(StoredSurvey.of(simulator.survey()))
        # A task must be possible for a drone that keeps its distance from people.
        ground = self._ground
        columns = (
            ground.origin[:2]
            + (np.moveaxis(np.indices(ground.occupied.shape[:2]), 0, -1) + 0.5) * ground.cell
        )
        for person in self._stock.people:
            ground.occupied[np.linalg.norm(columns - person.position[:2], axis=-1) < PERSON_DISTANCE] = True

    def draw(self, set_name: str, slot: Slot, random: Random) -> Task:
        """A layout may have nothing that fits the slot's own form; then another takes its place."""
        if set_name == "main":
            forms = TIERS[slot.tier]
            forms = [forms[slot.number % len(forms)], *random.sample(forms, len(forms))]
            ways = [partial(self._main, form, slack) for slack in DISTANCE_SLACKS for form in forms]
        elif set_name == "absent":
            ways = [partial(self._absent, by_color) for by_color in (slot.tier == 2, True)]
        else:
            ways = [partial(self._operational, extras.LANDMARK_DISTANCE + more) for more in (0.0, 1.0)]
        for way, _ in itertools.product(ways, range(ATTEMPTS)):
            with suppress(Unfit):
                return way(slot, random)
        raise Refused(f"{self._name} has no place for task {slot.id}: try another --seed.")

    def _main(self, form: str, slack: float, slot: Slot, random: Random) -> Task:
        body = self._stock.any(random)
        faces = slot.visible or slot.tier == 4 or form in relations.SIDES
        asker = self._asker(body, slot.distance + random.uniform(-slack, slack), 25 if faces else 180, random)
        goal = FORMS[form](asker, body)
        sought = next(leg for leg in reversed(goal.legs) if isinstance(leg, list))
        if min(math.dist(each.centre, asker.start) for each in sought) < slot.distance - slack:
            raise Unfit
        task = self._task(slot, asker, goal)
        seen = self._seen(task)
        pixels = max(seen.get(each.name, 0) for leg in goal.legs if isinstance(leg, list) for each in leg)
        if (seen.get(body.name, 0) < VISIBLE_PIXELS) if slot.visible else pixels:
            raise Unfit
        if goal.ranked is not None:
            self._require_rank(task, body, goal.ranked)
        return self._reachable(task)

    def _operational(self, distance: float, slot: Slot, random: Random) -> Task:
        body = random.choice(self._stock.kinds[extras.LANDMARK])
        named = slot.index >= extras.MOVES
        asker = self._asker(body, distance, 10 if named else 180, random)
        task = self._task(slot, asker, extras.operational(slot.index, body, asker))
        if named and self._seen(task).get(body.name, 0) < extras.LANDMARK_PIXELS:
            raise Unfit
        return self._reachable(task)

    def _absent(self, by_color: bool, slot: Slot, random: Random) -> Task:
        body = self._stock.any(random)
        asker = self._asker(body, random.uniform(4, 8), 180, random)
        return self._task(slot, asker, extras.absent(body, asker, by_color))

    def _asker(self, body: Item, distance: float, degrees: float, random: Random) -> Asker:
        """From a free place that far from the body, facing it to within that many degrees."""
        target, heading = body.centre, random.uniform(0, math.tau)
        level = math.sqrt(max(distance**2 - (HEIGHT - target[2]) ** 2, 0))
        start = np.array(
            [*np.round(target[:2] + level * np.array([math.cos(heading), math.sin(heading)]), 2), HEIGHT]
        )
        self._require_room(start[None], START_CLEARANCE)
        yaw = (
            round(math.degrees(bearing(target - start)) + random.uniform(-degrees, degrees) + 180) % 360 - 180
        )
        return Asker(self._stock, Speaker(random, self._held_out), start, math.radians(yaw))

    def _require_room(self, points: Floats, clearance: float) -> None:
        if (np.abs(points[:, :2]) > self._half).any() or not self._ground.clear(points, clearance):
            raise Unfit

    def _task(self, slot: Slot, asker: Asker, goal: Goal) -> Task:
        for leg in goal.legs:
            if not isinstance(leg, list):
                self._require_room(np.array([asker.start, leg]), POINT_CLEARANCE)
        x, y, z = asker.start.tolist()
        return Task(
            id=slot.id,
            tier=slot.tier,
            goal=asker.speaker.typed(goal.text),
            start=(x, y, z, round(math.degrees(asker.yaw))),
            targets=tuple(
                tuple([each.name for each in leg] if isinstance(leg, list) else leg.round(2).tolist())
                for leg in goal.legs
            ),
            scene=self._name,
            held_out=tuple(sorted(asker.speaker.used)),
        )

    def _seen(self, task: Task) -> dict[str, int]:
        self._simulator.reset(Episode(self._name, task.start[:3], task.yaw))
        return self._simulator.visible_pixels()

    def _require_rank(self, task: Task, body: Item, place: int) -> None:
        def flown(other: Item) -> float:
            length = shortest_length(self._ground, task.model_copy(update={"targets": ((other.name,),)}))
            return math.inf if length is None else length

        if sorted(self._stock.kinds[body.kind], key=flown)[place] is not body:
            raise Unfit

    def _reachable(self, task: Task) -> Task:
        route = oracle_route(self._ground, task)
        if route is None or sum(map(length_of, route)) > TIME_SHARE * task.time_limit * Vehicle().max_speed:
            raise Unfit
        if not all(
            self._ground.at(leg, way[-1:], spare=0.1)[0] for leg, way in zip(task.targets, route, strict=True)
        ):
            raise Unfit
        return task
