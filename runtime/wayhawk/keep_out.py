"""The upright cylinders that the aircraft stays out of: people, and what the goal says to avoid."""

import numpy as np

from wayhawk import boxes
from wayhawk.mission import KeepAway
from wayhawk.perception.knowledge import SUSPECTED, Knowledge
from wayhawk.perception.looks import Look
from wayhawk.settings import Settings
from wayhawk.wire.messages import Floats

HALF_A_PERSON = 0.2


def keep_out_zones(knowledge: Knowledge, rules: tuple[KeepAway, ...], settings: Settings) -> Floats:
    """Rows of x, y and radius. A rule covers everything that looks like its thing, wherever that stands."""
    zones = []
    for known in knowledge.objects:
        distances = [
            rule.distance + boxes.width(known.box) / 2
            for rule in rules
            if known.fit(Look.of(rule.thing)) >= SUSPECTED
        ]
        if known.may_be_person:
            distances.append(settings.person_distance + HALF_A_PERSON)
        if distances:
            zones.append([*boxes.centre(known.box)[:2], max(distances) + settings.vehicle.radius])
    return np.array(zones).reshape(-1, 3)
