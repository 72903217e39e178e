"""What a description, and the things seen so far, say about where to look."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from wayhawk import boxes
from wayhawk.behaviour import choosing
from wayhawk.behaviour.situation import Situation
from wayhawk.mission import Thing
from wayhawk.perception.knowledge import ACCEPTED, CERTAIN, Remembered
from wayhawk.perception.looks import Look, anchors_of
from wayhawk.planning.hiding import Interest
from wayhawk.wire.messages import Floats, Pose

BY_A_LANDMARK, LAST_LOOK, STRIKING_LEAD, LEAD, WORTH_GOING_BACK = 0.07, 0.11, 0.18, 0.27, 0.4
"""The fit from which a closer look is worth its detour, in each case."""
STRIKING_SCORE = 0.2
GLIMPSE_WEIGHT = 1000.0
SHORT_DETOUR = 10.0
HINT_RADIUS, HINT_WEIGHT = 4.0, 5.0
SIDES = ("left_of", "right_of", "behind", "in_front_of")
AHEAD, AHEAD_WEIGHT = 9.0, 1.7
NEARBY, NEARBY_WEIGHT = ((15.0, 0.5), (9.0, 1.0)), 4.0
"""Radii around what a distance is measured from, each with a power of the weight."""


def leads(
    thing: Thing, here: Situation, chosen: int | None, last_look: bool
) -> Iterator[tuple[Remembered, Look]]:
    """Whatever a closer look could turn into the target, or into the landmark beside one."""
    look, objects = Look.of(thing), here.knowledge.objects
    found = choosing.distinct(look, objects)
    required = _looks([anchor for rule in thing.relations if not rule.negated for anchor in rule.anchors])
    landmarks = [each for anchor in required for each in choosing.distinct(anchor, objects)]

    def least_fit(candidate: Remembered) -> float:
        score = candidate.scores.get(thing.noun, 0.0)
        if score >= STRIKING_SCORE / 2 and beside(candidate, landmarks, choosing.NEAR):
            return BY_A_LANDMARK
        if last_look:
            return LAST_LOOK
        if required and not beside(candidate, landmarks, HINT_RADIUS):
            return math.inf
        far = candidate.placed and here.distance_to(boxes.centre(candidate.box)) > SHORT_DETOUR
        if far and candidate.id != chosen:
            return WORTH_GOING_BACK
        return STRIKING_LEAD if score >= STRIKING_SCORE else LEAD

    for candidate in _unsettled(look, objects):
        fit = candidate.fit(look)
        if candidate in found:
            if thing.rank and not (candidate.placed and fit >= CERTAIN):
                yield candidate, look
        elif fit >= BY_A_LANDMARK and fit >= least_fit(candidate) and not beside(candidate, found, 0.2):
            yield candidate, look
    for anchor in anchors_of(thing):
        anywhere = thing.rank is not None and anchor is thing.rank.anchor
        least = LEAD if (anywhere or Look.of(anchor).scenery) and not last_look else LAST_LOOK
        for candidate in _unsettled(Look.of(anchor), objects):
            in_doubt = least <= candidate.fit(Look.of(anchor)) < choosing.least_fit(anchor)
            if in_doubt and (anywhere or beside(candidate, found, HINT_RADIUS)):
                yield candidate, Look.of(anchor)


def _unsettled(look: Look, objects: Sequence[Remembered]) -> Iterator[Remembered]:
    """A close view in passing may be a poor one, so it does not rule out what both models half believe in."""
    for known in objects:
        half_believed = STRIKING_LEAD <= known.fit(look) < ACCEPTED and not look.scenery
        if not known.examined or (
            half_believed and known.scores.get(look.noun, 0.0) >= STRIKING_SCORE * 0.75
        ):
            yield known


def hints(thing: Thing, here: Situation, origin: Pose) -> Interest:
    """Each half of a relation points to the other, and a rank to near or far."""
    objects, anchors = here.knowledge.objects, _looks(anchors_of(thing))
    landmarks = [found for look in anchors for found in choosing.distinct(look, objects)]
    others = choosing.distinct(Look.of(thing), objects) if anchors else []
    circles = []
    if thing.rank and thing.rank.measure == "distance":
        weight = 1 / NEARBY_WEIGHT if thing.rank.greatest else NEARBY_WEIGHT
        points = choosing.reference_points(thing.rank, objects, origin)
        circles += [(point, radius, weight**power) for radius, power in NEARBY for point in points]
    elif not landmarks:
        # People point a drone at what they mean, and give the sides of what lies ahead of them.
        sided = any(rule.kind in SIDES and rule.anchors for rule in thing.relations)
        ahead = origin.position + AHEAD * np.array([math.cos(origin.yaw), math.sin(origin.yaw), 0])
        circles.append((ahead, AHEAD, HINT_WEIGHT if sided else AHEAD_WEIGHT))
    circles += [(boxes.centre(found.box), HINT_RADIUS, HINT_WEIGHT) for found in landmarks + others]
    return Interest(circles)


def glimpses(thing: Thing, here: Situation) -> list[tuple[Floats, float]]:
    """Half of the right things that are seen poorly, from afar or in part, look wrong to the selector."""
    looks = _looks([thing, *anchors_of(thing)])
    found = []
    for known in here.knowledge.objects:
        if known.fits and not known.examined and known.best_fit < ACCEPTED:
            promise = (
                (known.fit(look) + 0.02) * min(known.scores.get(look.noun, 0.0), STRIKING_SCORE)
                for look in looks
            )
            found.append((boxes.centre(known.box), 1 + GLIMPSE_WEIGHT * max(promise, default=0.0)))
    return found


def beside(candidate: Remembered, others: list[Remembered], within: float) -> bool:
    return any(boxes.gap(candidate.box, other.box) < within for other in others)


def _looks(anchors: list[Thing]) -> list[Look]:
    """Scenery is everywhere, so it points nowhere."""
    return [look for look in map(Look.of, anchors) if not look.scenery]
