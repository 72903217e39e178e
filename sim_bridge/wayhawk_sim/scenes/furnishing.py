"""Seeded choosing and placing of the objects that tasks name."""

import math
from dataclasses import replace

import numpy as np

from wayhawk.wire.messages import Floats
from wayhawk_sim.scenes.floor_plan import AISLE, FACINGS, FloorPlan, Rect
from wayhawk_sim.scenes.layout import pick
from wayhawk_sim.scenes.model import Body, SizeClass
from wayhawk_sim.scenes.objects import KINDS, LOOK_ALIKES, make_object

PERSONAL_SPACE = 2.6
"""No other object stands this near a person, because a drone keeps its distance from people."""
_GROUP_GAP = 1.0
_ALWAYS = ("crate", "barrel")
_OFFICE = ("desk", "office chair", "filing cabinet", "sofa", "potted plant", "suitcase")
_DESK_TOP = 0.75

Stand = list[Body]
"""An object, with whatever is on or under it."""


def choose_objects(random: np.random.Generator) -> list[Body]:
    absent = {
        pick(random, [kind for kind in LOOK_ALIKES[pair] if kind not in _ALWAYS])
        for pair in random.permutation(len(LOOK_ALIKES))[:4]
    }
    counts = {kind: 3 if kind in _ALWAYS else 1 for kind in KINDS if kind not in absent}
    total = min(int(random.integers(33, 39)), sum(KINDS[kind].most for kind in counts))
    while sum(counts.values()) < total:
        counts[pick(random, [kind for kind, count in counts.items() if count < KINDS[kind].most])] += 1
    return [body for kind, count in counts.items() for body in _instances(kind, count, random)]


def _instances(kind: str, count: int, random: np.random.Generator) -> list[Body]:
    """No two share both colour and size. Where sizes differ, exactly one is the odd one out."""
    entry = KINDS[kind]
    colors = [str(color) for color in random.permutation(entry.colors)]
    if kind in ("crate", "traffic cone"):
        colors.sort(key=lambda color: color != entry.colors[0])
    sizes: list[SizeClass] = ["medium"] * count
    if entry.sized and count > 1 and (count > len(colors) or random.random() < 0.55):
        extremes: list[SizeClass] = ["small", "large"]
        odd = int(random.random() < 0.65)
        sizes = [extremes[1 - odd]] * (count - 1) + [extremes[odd]]
        if count > len(colors) or (random.random() < 0.4 and (kind, count) != ("crate", 2)):
            colors.insert(count - 1, colors[count - 2])
    numbers = random.permutation(count) + 1
    return [
        make_object(kind, f"{kind.replace(' ', '_')}_{number}", color, size)
        for number, color, size in zip(numbers, colors, sizes, strict=False)
    ]


def furnish(plan: FloorPlan, objects: list[Body], random: np.random.Generator) -> list[Body] | None:
    """None if the floor runs out."""
    placed: list[Body] = []
    for group in _groups(_stands(objects, random), random):
        bodies = _place(plan, group, random)
        if bodies is None:
            return None
        placed += bodies
    return placed


def _stands(objects: list[Body], random: np.random.Generator) -> list[Stand]:
    stands = {body.name: [body] for body in objects}
    hosts = [body for body in objects if body.kind in ("desk", "crate") and body.color != "red"]
    hosts.sort(key=lambda body: body.kind != "desk")
    for toolbox, host in zip((body for body in objects if body.kind == "toolbox"), hosts, strict=False):
        if host.kind == "desk":
            spot = (0.05, -0.38, _DESK_TOP) if random.random() < 0.75 else (0.2, -0.2, 0.0)
        else:
            spot = (0.0, 0.0, float(_box([host])[1, 2]))
        stands[host.name].append(toolbox.at(*spot))
        del stands[toolbox.name]
    return list(stands.values())


def _groups(stands: list[Stand], random: np.random.Generator) -> list[list[Stand]]:
    """Rows of one to three different kinds, the hardest to place first."""
    waiting = [stands[index] for index in random.permutation(len(stands))]
    groups = []
    while waiting:
        group = [waiting.pop()]
        first = group[0][0].kind
        wanted = 1 if first == "person" else pick(random, (1, 2, 2, 3, 3))
        for stand in sorted(waiting, key=lambda stand: {first, stand[0].kind} != {"desk", "office chair"}):
            kind = stand[0].kind
            fits = (kind in _OFFICE) == (first in _OFFICE) and kind not in ("person", "forklift")
            if len(group) < wanted and fits and all(kind != member[0].kind for member in group):
                group.append(stand)
                waiting = [other for other in waiting if other is not stand]
        groups.append([group[index] for index in random.permutation(len(group))])
    # Rounded, or a tie would be broken by the last bit of a sum, which Python 3.12 computes differently.
    return sorted(groups, key=lambda group: (group[0][0].kind != "person", -round(sum(map(_area, group)), 6)))


def _box(bodies: list[Body]) -> Floats:
    boxes = np.concatenate([body.collider_boxes for body in bodies])
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _area(stand: Stand) -> float:
    low, high = _box(stand)
    return float(np.prod((high - low)[:2]))


def _moved(bodies: list[Body], x: float, y: float, turn: float = 0.0) -> list[Body]:
    """Turned about the origin, then shifted."""
    sin, cos = math.sin(turn), math.cos(turn)
    return [
        replace(body, position=(x + cos * bx - sin * by, y + sin * bx + cos * by, bz), yaw=body.yaw + turn)
        for body in bodies
        for bx, by, bz in [body.position]
    ]


def _row(group: list[Stand], random: np.random.Generator) -> tuple[list[Body], float, float]:
    """Side by side along y with their backs at x = 0; and the row's width and depth."""
    bodies: list[Body] = []
    width = depth = 0.0
    for stand in group:
        parked = KINDS[stand[0].kind].parked
        slack = 0.12 if parked or _area(stand) > 1 else 0.5
        turned = _moved(
            stand, 0, 0, random.uniform(-slack, slack) + parked * pick(random, (-1, 1)) * math.pi / 2
        )
        low, high = _box(turned).tolist()
        width += random.uniform(0.35, 0.7) if bodies else 0.0
        bodies += _moved(turned, -low[0], width - low[1])
        width, depth = width + high[1] - low[1], max(depth, high[0] - low[0])
    return _moved(bodies, 0, -width / 2), width, depth


def _place(plan: FloorPlan, group: list[Stand], random: np.random.Generator) -> list[Body] | None:
    bodies, width, depth = _row(group, random)
    kind = bodies[0].kind
    too_small = [plan.room] if plan.room and any(body.kind == "forklift" for body in bodies) else []
    in_open = kind not in _OFFICE and random.random() < 0.3
    for attempt in range(600):
        indoors = plan.room if kind in _OFFICE and attempt < 60 else None
        free_standing = indoors is None and (in_open if attempt < 100 else attempt % 3 == 0)
        (x, y), facing = _spot(plan, indoors, free_standing, width, random)
        area = Rect.before((x, y), facing, width, depth)
        approach = Rect.before((x, y), facing, max(width, 1.2), depth + AISLE)
        surroundings = area.grown(PERSONAL_SPACE)
        if (
            plan.hall.holds(approach)
            and not approach.grown(0.05).meets([*plan.structures, *plan.objects])
            and not area.grown(_GROUP_GAP).meets(plan.objects)
            and not area.meets([*plan.keep_clear, *too_small])
            and not (free_standing and area.grown(AISLE).meets(plan.structures))
            and not (kind == "person" and _blocks_a_way(plan, surroundings, facing, (x, y)))
        ):
            plan.objects.append(area)
            plan.keep_clear.append(surroundings if kind == "person" else approach)
            return _moved(bodies, x, y, math.atan2(facing[1], facing[0]))
    # Apart, they may fit where the row did not.
    singles = [_place(plan, [stand], random) for stand in group] if len(group) > 1 else [None]
    return None if None in singles else [body for single in singles for body in single or ()]


def _blocks_a_way(
    plan: FloorPlan, surroundings: Rect, facing: tuple[int, int], point: tuple[float, float]
) -> bool:
    """Whether a drone that keeps its distance from a person there would lose a doorway or an aisle."""
    ahead = Rect.before(point, facing, 2 * PERSONAL_SPACE, PERSONAL_SPACE + 1.5)
    return surroundings.meets([plan.room] if plan.room else []) or ahead.meets(plan.structures)


def _spot(
    plan: FloorPlan, within: Rect | None, in_open: bool, width: float, random: np.random.Generator
) -> tuple[tuple[float, float], tuple[int, int]]:
    """Where a row's back goes, and the way it faces."""
    facing = pick(random, FACINGS)
    # A row never sticks out past the ends of what it stands against, where it would narrow an aisle.
    backs = [area.grown(0.2) for area in plan.structures if area.size[abs(facing[0])] + 0.3 >= width]
    if backs and within is None and not in_open and random.random() < 0.55:
        area, (dx, dy), inset = pick(random, backs), facing, width / 2
    else:
        area, (dx, dy), inset = (within or plan.hall).grown(-0.3), (-facing[0], -facing[1]), 0.0
    x, y = (area.centre + random.uniform(-1, 1, 2) * (np.array(area.size) / 2 - inset)).tolist()
    if not in_open:
        x, y = (x, area.east, area.west)[dx], (y, area.north, area.south)[dy]
    return (x, y), facing
