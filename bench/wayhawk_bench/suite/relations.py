"""Which objects a description picks out, where every reasonable reading of it agrees.

Each function returns the right ones among objects of one kind. It returns none when a reader could doubt
about any of them, or when all are right and the description adds nothing.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wayhawk import boxes
from wayhawk.wire.messages import Floats, wrap_angle
from wayhawk_sim.scenes.model import Body

ALIKE_COLORS = [
    {"red", "orange"},
    {"red", "pink"},
    {"red", "brown"},
    {"orange", "yellow"},
    {"orange", "brown"},
    {"blue", "purple"},
    {"grey", "white"},
    {"grey", "black"},
]
SIDES = {"behind": 0.0, "left of": math.pi / 2, "in front of": math.pi, "right of": -math.pi / 2}
"""Anticlockwise from the way that the drone looks."""
SIZE_RATIO = 1.35
NEXT_TO = 1.5
APART = 3.0
"""How much farther a wrong object must be than a right one, in a relation to an anchor."""
RANK_METRES = 2.0
RANK_RATIO = 1.25


@dataclass(frozen=True, eq=False)
class Item:
    """What a task can say about a body."""

    name: str
    kind: str
    color: str | None
    size: str
    material: str | None
    box: Floats
    centre: Floats
    log_sizes: Floats
    """Of its length and of the cube root of its bulk."""

    @classmethod
    def of(cls, body: Body) -> "Item":
        box, unturned = body.box, body.at(0, 0).box
        assert box is not None and unturned is not None
        sides = unturned[1] - unturned[0]
        sizes = np.log([sides.max(), np.cbrt(sides.prod())])
        return cls(body.name, body.kind, body.color, body.size, body.material, box, box.mean(axis=0), sizes)


Items = Sequence[Item]


def gap(first: Item, second: Item) -> float:
    a, b = first.box, second.box
    return float(np.linalg.norm(np.maximum(np.maximum(a[0] - b[1], b[0] - a[1]), 0)))


def apart(first: Item, second: Item) -> float:
    return float(np.linalg.norm(first.centre - second.centre))


def unlike(color: str | None, other: str) -> bool:
    return color is not None and color != other and {color, other} not in ALIKE_COLORS


def _split(bodies: Items, right: Callable[[Item], bool], wrong: Callable[[Item], bool]) -> list[Item]:
    chosen = [body for body in bodies if right(body)]
    others = [body for body in bodies if not right(body)]
    return chosen if others and all(map(wrong, others)) else []


def colored(bodies: Items, color: str) -> list[Item]:
    return _split(bodies, lambda body: body.color == color, lambda body: unlike(body.color, color))


def sized(bodies: Items, large: bool) -> list[Item]:
    """Those of the extreme size, if they stand out in both length and bulk."""
    sign = 1 if large else -1
    sizes = {body.name: sign * body.log_sizes for body in bodies}
    extreme = np.max(list(sizes.values()), axis=0)
    return _split(
        bodies,
        lambda body: bool((extreme - sizes[body.name] < math.log(1.08)).all()),
        lambda body: bool((extreme - sizes[body.name] > math.log(SIZE_RATIO)).all()),
    )


def next_to(bodies: Items, anchor: Item) -> list[Item]:
    return _split(
        bodies, lambda body: gap(body, anchor) <= NEXT_TO, lambda body: gap(body, anchor) >= NEXT_TO + APART
    )


def beside(bodies: Items, anchor: Item, side: str, start: Floats, yaw: float) -> list[Item]:
    """It must hold both along the drone's heading and along its line of sight to the anchor."""
    x, y, _ = anchor.centre - start
    sight = math.atan2(y, x)
    if abs(wrap_angle(sight - yaw)) > math.radians(45) or math.hypot(x, y) < 3:
        return []

    def angles(body: Item) -> list[float]:
        east, north, _ = body.centre - anchor.centre
        return [abs(wrap_angle(math.atan2(north, east) - view - SIDES[side])) for view in (yaw, sight)]

    def right(body: Item) -> bool:
        return gap(body, anchor) <= APART and max(angles(body)) <= math.radians(35)

    reach = max((gap(body, anchor) for body in bodies if right(body)), default=0.0)
    return _split(
        bodies,
        right,
        lambda body: min(angles(body)) >= math.radians(100) or gap(body, anchor) >= reach + 2 * APART,
    )


def on(bodies: Items, anchor: Item) -> list[Item]:
    def rests(body: Item) -> bool:
        return gap(body, anchor) < 0.05 and body.box[0, 2] > 0.5 * anchor.box[1, 2]

    return _split(bodies, rests, lambda body: gap(body, anchor) >= NEXT_TO)


def between(bodies: Items, first: Item, second: Item) -> list[Item]:
    origin, line = first.centre[:2], (second.centre - first.centre)[:2]
    if not 1.2 <= np.linalg.norm(line) <= 9:
        return []

    def off(body: Item, inset: float) -> float:
        offset = body.centre[:2] - origin
        return float(np.linalg.norm(offset - line * np.clip(offset @ line / (line @ line), inset, 1 - inset)))

    return _split(bodies, lambda body: off(body, 0.2) <= 0.5, lambda body: off(body, 0.0) >= APART)


def ranked(bodies: Items, place: int, *measures: Callable[[Item], float]) -> list[Item]:
    """The one at this index by least distance, if every measure sets it well apart from its neighbours."""
    if len(bodies) < (3 if place == 1 else 2):
        return []
    winners = []
    for measure in measures:
        distances, order = zip(*sorted((measure(body), n) for n, body in enumerate(bodies)), strict=True)
        at = place % len(bodies)
        for n in {max(at - 1, 0), min(at, len(bodies) - 2)}:
            if distances[n + 1] < max(distances[n] + RANK_METRES, distances[n] * RANK_RATIO):
                return []
        winners.append(order[at])
    return [bodies[winners[0]]] if len(set(winners)) == 1 else []


def hidden_by(body: Item, screens: Floats, start: Floats) -> bool:
    """Whether the level line of sight passes through one of the boxes just short of the body."""
    target = body.centre
    distance = float(np.linalg.norm(target - start))
    short = np.linspace(0.5, 3.0, 12)[:, None]
    points = target + (start - target) * np.minimum(short / distance, 1)
    points[:, 2] = start[2]
    return any((boxes.distance(screen, points) == 0).any() for screen in screens)
