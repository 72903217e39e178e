"""Tasks for a scene that we did not generate, from nothing but its objects' labels and boxes."""

import re
from collections.abc import Mapping
from random import Random

import numpy as np

from wayhawk import boxes
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats
from wayhawk.wire.simulator import Survey
from wayhawk_bench.ground import Ground, StoredSurvey
from wayhawk_bench.routes import oracle_route
from wayhawk_bench.tasks import Task

STRUCTURE = {"floor", "ground", "wall", "ceiling", "roof", "beam", "decal", "background", "unlabelled"}
SMALLEST, LARGEST = 0.25, 6.0
"""The longest side of a thing worth flying to."""
MOST_OF_A_KIND = 1000
START_HEIGHT = 1.5
START_CLEARANCE = 0.8
START_DISTANCE = (3.0, 15.0)
CLEARLY_NEARER = 1.0
TIERS = (1, 3, 5)
TRIES = 30


def labelled_tasks(survey: Survey, labels: Mapping[str, str], count: int, seed: int) -> list[Task]:
    """Any of a kind, the nearest of a kind, and two kinds in turn. The oracle has a route for each."""
    ground, random = Ground(StoredSurvey.of(survey)), Random(seed)
    kinds = _kinds(ground, labels)
    if not kinds:
        raise Refused(
            f"the scene has no object with a class label that is {SMALLEST} to {LARGEST:g} m long: "
            "label some with Isaac Sim's Semantics Schema Editor"
        )
    tasks: list[Task] = []
    for index in range(count):
        # A scene with one kind, or one of each, has only tasks of the first tier.
        tiers = [TIERS[index % len(TIERS)]] * TRIES + [TIERS[0]] * TRIES
        drawn = (_draw(ground, kinds, random, tier, f"stage{index + 1:03}") for tier in tiers)
        if (task := next((task for task in drawn if task and oracle_route(ground, task)), None)) is None:
            raise Refused(
                f"found no start for task {index + 1}: it must be clear, {START_HEIGHT} m above a floor at "
                f"z = 0, and {START_DISTANCE[0]:g} m or more from a target that can be reached"
            )
        tasks.append(task)
    return tasks


def _kinds(ground: Ground, labels: Mapping[str, str]) -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {}
    for name, label in sorted(labels.items()):
        words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())
        if words and not (STRUCTURE & {words[0], words[-1]}) and name in ground.boxes:
            kinds.setdefault(" ".join(words), []).append(name)
    return {
        kind: names
        for kind, names in kinds.items()
        if len(names) <= MOST_OF_A_KIND
        and SMALLEST <= np.median([np.ptp(ground.boxes[name], axis=0).max() for name in names]) <= LARGEST
    }


def _draw(ground: Ground, kinds: dict[str, list[str]], random: Random, tier: int, name: str) -> Task | None:
    kind = random.choice(list(kinds))
    start = _start(ground, kinds[kind], random)
    if start is None:
        return None
    goal, targets = f"Go to the {kind}", [kinds[kind]]
    if tier == 3:
        ranked = sorted((float(boxes.distance(ground.boxes[body], start)), body) for body in kinds[kind])
        if len(ranked) < 2 or ranked[1][0] - ranked[0][0] < CLEARLY_NEARER:
            return None
        goal, targets = f"Go to the nearest {kind}", [[ranked[0][1]]]
    if tier == 5:
        if (second := random.choice(list(kinds))) == kind:
            return None
        goal, targets = f"{goal}, then to the {second}", [*targets, kinds[second]]
    x, y, z = start.tolist()
    legs = tuple(map(tuple, targets))
    return Task(id=name, tier=tier, goal=goal, start=(x, y, z, random.randrange(-180, 180, 15)), targets=legs)


def _start(ground: Ground, bodies: list[str], random: Random) -> Floats | None:
    kind_boxes = np.array([ground.boxes[body] for body in bodies]).transpose(1, 0, 2)
    nearest, farthest = START_DISTANCE
    for _ in range(50):
        x, y, _ = ground.boxes[random.choice(bodies)].mean(axis=0)
        start = np.round(
            [x + random.uniform(-farthest, farthest), y + random.uniform(-farthest, farthest), START_HEIGHT],
            2,
        )
        cell = ground.in_cells(start).astype(int)
        inside = ((start >= ground.origin) & (cell < ground.occupied.shape)).all()
        if (
            inside
            and ground.occupied[cell[0], cell[1], : cell[2]].any()
            and nearest <= boxes.distance(kind_boxes, start).min() <= farthest
            and ground.clear(np.array([start, start]), START_CLEARANCE)
        ):
            return start
    return None
