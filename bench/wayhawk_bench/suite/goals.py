"""The forms of goal in each tier. Each tries to describe a given object as seen from a given start."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from wayhawk import boxes
from wayhawk.wire.messages import Floats
from wayhawk_bench.suite import relations
from wayhawk_bench.suite.kinds import HELD_OUT, Stock
from wayhawk_bench.suite.relations import Item, gap
from wayhawk_bench.suite.wordings import NUMBERS, Speaker

LEGS_APART = 4.0

Named = tuple[str, list[Item]]
"""A noun phrase, and the objects that it means."""


class Unfit(Exception):
    """This form cannot describe this object beyond doubt."""


@dataclass(frozen=True)
class Goal:
    text: str
    legs: list[list[Item] | Floats]
    ranked: int | None = None
    """The target's index among its kind by distance, which must hold for the distance flown too."""


@dataclass(frozen=True)
class Asker:
    stock: Stock
    speaker: Speaker
    start: Floats
    yaw: float

    def plain(self, body: Item) -> Named:
        alike = self._alike(body)
        return f"{self.speaker.random.choice(['the', 'a']) if len(alike) > 1 else 'the'} {body.kind}", alike

    def color(self, body: Item) -> Named:
        right = _including(body, relations.colored(self._alike(body), body.color) if body.color else [])
        return self.speaker.say("color", body.kind, body.color), right

    def material(self, body: Item) -> Named:
        """All of a kind are of one material, so the colour still decides."""
        if not body.material:
            raise Unfit
        return f"the {body.color} {body.material} {body.kind}", self.color(body)[1]

    def size_and_color(self, body: Item) -> Named:
        """Where the colour alone would not do."""
        same_color = self.color(body)[1]
        right = relations.sized(same_color, body.size == "large") if body.size != "medium" else []
        _including(body, right)
        return self.speaker.say(body.size, f"{body.color} {body.kind}"), right

    def size(self, body: Item) -> Named:
        large = body.size == "large"
        right = _including(body, relations.sized(self._alike(body), large) if body.size != "medium" else [])
        superlative = len(right) == 1 and self.speaker.random.random() < 0.5
        form = ("largest" if large else "smallest") if superlative else body.size
        return self.speaker.say(form, body.kind), right

    def next_to(self, body: Item) -> Named:
        anchor, name = self._anchor(body, relations.NEXT_TO)
        right = _including(body, relations.next_to(self._alike(body), anchor))
        return self.speaker.say("next to", body.kind, name), right

    def beside(self, body: Item, side: str) -> Named:
        anchor, name = self._anchor(body, relations.APART)
        right = _including(body, relations.beside(self._alike(body), anchor, side, self.start, self.yaw))
        return self.speaker.say(side, body.kind, name), right

    def on(self, body: Item) -> Named:
        anchor, name = self._anchor(body, 0.05)
        return self.speaker.say("on", body.kind, name), _including(
            body, relations.on(self._alike(body), anchor)
        )

    def between(self, body: Item) -> Named:
        (first, name), (second, other_name) = self._anchor(body, 5.0), self._anchor(body, 5.0)
        right = _including(body, relations.between(self._alike(body), first, second))
        return self.speaker.say("between", body.kind, name, other_name), right

    def closest_to(self, body: Item) -> Named:
        anchor, name = self._anchor(body, 6.0)
        measures = partial(gap, anchor), partial(relations.apart, anchor)
        right = _including(body, relations.ranked(self._alike(body), 0, *measures))
        return self.speaker.say("closest to", body.kind, name), right

    def hidden(self, body: Item) -> Named:
        """Racks hide many things, so the hint helps and the colour decides."""
        if not body.color or not relations.hidden_by(body, self.stock.racks, self.start):
            raise Unfit
        right = _including(body, relations.colored(self._alike(body), body.color), alone=True)
        return self.speaker.say("hidden", f"the {body.color} {body.kind}"), right

    def not_color(self, body: Item) -> Named:
        alike = self._alike(body)
        color = self.speaker.random.choice(alike).color
        wrong = relations.colored(alike, color) if color else []
        if len(wrong) != 1 or body in wrong:
            raise Unfit
        return self.speaker.say("not", body.kind, color), [each for each in alike if each not in wrong]

    def not_next_to(self, body: Item) -> Named:
        alike = self._alike(body)
        anchor, name = self._anchor(self.speaker.random.choice(alike), relations.NEXT_TO)
        wrong = relations.next_to(alike, anchor)
        if len(wrong) != 1 or body in wrong:
            raise Unfit
        return self.speaker.say("not next to", body.kind, name), [each for each in alike if each not in wrong]

    def single(self, body: Item, describe: Callable[["Asker", Item], Named], verb: str = "go") -> Goal:
        phrase, right = describe(self, body)
        if describe is not Asker.plain:
            self._require_decoy(right)
        # After "go to a crate, but not the red one" there can be no "and fly to it".
        return Goal(self.speaker.say("plain go" if "," in phrase else verb, phrase), [right])

    def by_distance(self, body: Item, form: str, place: int) -> Goal:
        measures = (
            lambda each: float(boxes.distance(each.box, self.start)),
            lambda each: math.dist(each.centre, self.start),
        )
        right = _including(body, relations.ranked(self._alike(body), place, *measures))
        return Goal(self.speaker.say("go", self.speaker.say(form, body.kind)), [right], place)

    def dont(self, body: Item) -> Goal:
        phrase, right = self._from_anywhere(body)
        self._require_decoy(right)
        decoy = min(self._alike(body), key=self._distance)
        name = self.stock.unique_name(decoy)
        if name is None:
            raise Unfit
        return Goal(self.speaker.say("don't", self.speaker.say("plain go", phrase), name), [right])

    def in_turn(self, body: Item, count: int) -> Goal:
        named = [self._from_anywhere(self.stock.any(self.speaker.random)) for _ in range(count - 1)]
        named.append(self._from_anywhere(body))
        legs = [right for _, right in named]
        for number, leg in enumerate(legs):
            earlier = [each for before in legs[:number] for each in before]
            if any(gap(one, other) < LEGS_APART for one in leg for other in earlier):
                raise Unfit
        self._require_decoy(legs[0])
        clauses = [self.speaker.say("plain go", phrase) for phrase, _ in named]
        return Goal(self.speaker.say("then" if count == 2 else "three", *clauses), [*legs])

    def and_back(self, body: Item) -> Goal:
        phrase, right = self._from_anywhere(body)
        self._require_decoy(right)
        return Goal(self.speaker.say("and back", self.speaker.say("plain go", phrase)), [right, self.start])

    def after_move(self, body: Item) -> Goal:
        phrase, right = self._from_anywhere(body)
        self._require_decoy(right)
        metres = self.speaker.random.randint(2, 5)
        point = self.start + metres * np.array([math.cos(self.yaw), math.sin(self.yaw), 0])
        clauses = self.speaker.say("forward", metres, NUMBERS[metres]), self.speaker.say("plain go", phrase)
        return Goal(self.speaker.say("then", *clauses), [point, right])

    def _from_anywhere(self, body: Item) -> Named:
        """A description that means the same wherever the leg before it ends."""
        forms = [Asker.color, Asker.color, Asker.size, Asker.next_to]
        return self.speaker.random.choice(forms)(self, body)

    def _alike(self, body: Item) -> list[Item]:
        self._note(body)
        return self.stock.kinds[body.kind]

    def _note(self, body: Item) -> None:
        if body.kind in HELD_OUT:
            self.speaker.used.add("kind")

    def _anchor(self, body: Item, reach: float) -> tuple[Item, str]:
        anchors = [pair for distance, pair in self.stock.anchors_of(body) if distance <= reach]
        if not anchors:
            raise Unfit
        anchor, name = self.speaker.random.choice(anchors)
        self._note(anchor)
        return anchor, name

    def _distance(self, body: Item) -> float:
        return math.dist(body.centre, self.start)

    def _require_decoy(self, right: list[Item]) -> None:
        """The nearest of its kind is a wrong one, so that ignoring a word fails."""
        if min(self.stock.kinds[right[0].kind], key=self._distance) in right:
            raise Unfit


def _including(body: Item, right: list[Item], alone: bool = False) -> list[Item]:
    if body not in right or (alone and len(right) > 1):
        raise Unfit
    return right


Form = Callable[[Asker, Item], Goal]


def _single(describe: Callable[[Asker, Item], Named], verb: str = "go") -> Form:
    return partial(Asker.single, describe=describe, verb=verb)


FORMS: dict[str, Form] = {
    "plain": _single(Asker.plain),
    "color": _single(Asker.color),
    "size": _single(Asker.size),
    "material": _single(Asker.material),
    "size and color": _single(Asker.size_and_color),
    "next to": _single(Asker.next_to),
    "on": _single(Asker.on),
    **{side: _single(partial(Asker.beside, side=side)) for side in relations.SIDES},
    "between": _single(Asker.between),
    "closest to": _single(Asker.closest_to),
    "nearest": partial(Asker.by_distance, form="nearest", place=0),
    "second nearest": partial(Asker.by_distance, form="second nearest", place=1),
    "farthest": partial(Asker.by_distance, form="farthest", place=-1),
    "hidden": _single(Asker.hidden, "search"),
    "search by color": _single(Asker.color, "search"),
    "search by size": _single(Asker.size, "search"),
    "search by neighbour": _single(Asker.next_to, "search"),
    "two legs": partial(Asker.in_turn, count=2),
    "three legs": partial(Asker.in_turn, count=3),
    "and back": Asker.and_back,
    "after a move": Asker.after_move,
    "not": _single(Asker.not_color),
    "not next to": _single(Asker.not_next_to),
    "don't": Asker.dont,
}
# fmt: off
TIERS = {
    1: ["plain"],
    2: ["color", "size", "color", "material", "size", "color", "size and color"],
    3: [
        "next to", "left of", "farthest", "behind", "closest to", "right of", "nearest", "between",
        "in front of", "on", "second nearest",
    ],
    4: ["hidden", "search by color", "hidden", "search by neighbour", "hidden", "search by size"],
    5: [
        "two legs", "not", "after a move", "don't", "two legs", "not next to", "three legs",
        "and back", "not",
    ],
}
# fmt: on
"""The forms that each tier's tasks take in turn."""
