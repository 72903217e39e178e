"""The two small sets: operational commands, and targets that are absent."""

import math

import numpy as np

from wayhawk_bench.suite import relations
from wayhawk_bench.suite.goals import Asker, Goal, Unfit
from wayhawk_bench.suite.kinds import HELD_OUT
from wayhawk_bench.suite.relations import Item
from wayhawk_sim.scenes.objects import KINDS, LOOK_ALIKES

MOVES = 2
"""The first commands name no object."""
LANDMARK = "forklift"
LANDMARK_DISTANCE = 4.0
LANDMARK_PIXELS = 15_000


def operational(number: int, forklift: Item, asker: Asker) -> Goal:
    ahead = asker.start + 3 * np.array([math.cos(asker.yaw), math.sin(asker.yaw), 0])
    return (
        Goal("hover in place", [asker.start]),
        Goal("fly 3 meters forward", [ahead]),
        Goal("go to the forklift", [[forklift]]),
        Goal(f"fly to the {forklift.color} forklift", [[forklift]]),
        Goal("approach the forklift in front of you", [[forklift]]),
    )[number]


def absent(look_alike: Item, asker: Asker, by_color: bool) -> Goal:
    """Asks for the look-alike's kind in a colour that none has, or for a kind like it that is not there."""
    speaker, kind = asker.speaker, look_alike.kind
    if by_color:
        there = [body.color for body in asker.stock.kinds[kind]]
        missing = [color for color in KINDS[kind].colors if all(relations.unlike(c, color) for c in there)]
        phrases = [f"{color} {kind}" for color in missing]
    else:
        kind = next((one for pair in LOOK_ALIKES if kind in pair for one in pair if one != kind), kind)
        phrases = [] if kind in asker.stock.present else [kind]
    if not phrases or (kind in HELD_OUT and not speaker.everything):
        raise Unfit
    if kind in HELD_OUT:
        speaker.used.add("kind")
    return Goal(speaker.say("search", f"the {speaker.random.choice(phrases)}"), [])
