"""The objects of one warehouse that a task may name."""

from collections import defaultdict
from random import Random

import numpy as np

from wayhawk_bench.suite import relations
from wayhawk_bench.suite.relations import Item
from wayhawk_sim.scenes.model import Scene

HELD_OUT = frozenset({"bicycle", "filing cabinet", "gas cylinder", "hand truck", "suitcase"})
"""No tuning suite names these, as a target or as an anchor."""


class Stock:
    def __init__(self, scene: Scene, held_out: bool) -> None:
        self.present = {body.kind for body in scene.bodies}
        self.people = [body for body in scene.bodies if body.kind == "person"]
        self.racks = np.array([body.box for body in scene.bodies if body.kind == "rack"])
        kinds = defaultdict(list)
        for body in scene.bodies:
            if body.nameable and body.kind != "person" and (held_out or body.kind not in HELD_OUT):
                kinds[body.kind].append(Item.of(body))
        self.kinds: dict[str, list[Item]] = dict(kinds)
        bodies = [body for alike in kinds.values() for body in alike]
        anchors = [(body, name) for body in bodies if (name := self.unique_name(body))]
        self._anchors = {
            body.name: [(relations.gap(body, each[0]), each) for each in anchors if each[0].kind != body.kind]
            for body in bodies
        }

    def any(self, random: Random) -> Item:
        """Each kind is as likely as the next."""
        return random.choice(random.choice(list(self.kinds.values())))

    def unique_name(self, body: Item) -> str | None:
        alike = self.kinds[body.kind]
        if len(alike) == 1:
            return f"the {body.kind}"
        if body.color and len(relations.colored(alike, body.color)) == 1:
            return f"the {body.color} {body.kind}"
        return None

    def anchors_of(self, body: Item) -> list[tuple[float, tuple[Item, str]]]:
        """The gap to each object of another kind that has a name of its own."""
        return self._anchors[body.name]
