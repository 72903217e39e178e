"""What perception tells the other loops. Nothing here changes once made, so threads may share it."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from wayhawk import boxes
from wayhawk.mission import COLORS
from wayhawk.perception.looks import PERSON, Look
from wayhawk.status import KnownObject
from wayhawk.wire.messages import Floats

CERTAIN = 0.88
ACCEPTED = 0.5
SUSPECTED = 0.2
POSSIBLE_PERSON_SCORE, SURE_PERSON_SCORE = 0.12, 0.35
"""The first counts until the selector has been asked, and the second whatever it says."""
LEAST_COLOR_SHARE = 0.08
CONFIDENT_SCORE = 0.1
MAYBE_PERSON = 0.35


def close_range(box: Floats) -> float:
    """From within this, a thing of that size fills enough pixels to be judged for certain."""
    return float(np.clip(4.6 * boxes.size(box), 2.6, 5.0))


@dataclass(frozen=True, eq=False)
class Remembered:
    id: int
    box: Floats
    colors: Floats
    """The share of its pixels that each of COLORS has."""
    scores: dict[str, float] = field(default_factory=dict)
    """The detector's best score for each noun."""
    fits: dict[Look, float] = field(default_factory=dict)
    """From 0 to 1; empty until the selector has been asked."""
    examined: bool = False
    """Judged whole, from close range."""
    waiting: bool = False
    """A better view awaits the selector."""
    seen_at: float = -np.inf
    velocity: Floats | None = None
    """Of a person: None until a second sighting shows whether they are walking."""
    height: float | None = None
    """None until it has been within depth range."""
    placed: bool = False
    """Ranged twice in the same place."""

    def fit(self, look: Look) -> float:
        return self.fits.get(look, 0.0)

    @property
    def best_fit(self) -> float:
        return max(self.fits.values(), default=0.0)

    @property
    def strength(self) -> float:
        """How sure both models are. The detector scores a whole object well above a part of one."""
        return max((fit * self.scores.get(look.noun, 0.05) for look, fit in self.fits.items()), default=0.0)

    @property
    def walking(self) -> bool:
        return self.may_be_person and self.velocity is not None and bool(self.velocity.any())

    @property
    def may_be_person(self) -> bool:
        enough = SURE_PERSON_SCORE if self.fits else POSSIBLE_PERSON_SCORE
        return self.scores.get(PERSON.noun, 0.0) >= enough or self.fit(PERSON) >= MAYBE_PERSON

    def urgency(self, look: Look) -> float:
        """How much the selector's verdict matters; zero for what is plainly not the thing."""
        score = self.scores.get(look.noun, 0.0)
        if look.color is not None and self.colors[COLORS.index(look.color)] < LEAST_COLOR_SHARE:
            # Depth may have picked out the wrong pixels, so a confident box is still judged, last.
            return 0.01 * score * (score >= CONFIDENT_SCORE)
        return 0.2 * score if look.scenery else score + (self.fit(look) >= SUSPECTED)


@dataclass(frozen=True, eq=False)
class Knowledge:
    objects: tuple[Remembered, ...] = ()
    looked_at: float = -np.inf
    """When the newest detection's frame was captured."""
    summary: tuple[KnownObject, ...] = ()
    """For displays: the objects that may be something sought."""
    floor: float = 0.0
    """Its height as last seen, which drifts with the pose."""

    @classmethod
    def of(cls, objects: tuple[Remembered, ...], looked_at: float, floor: float = 0.0) -> "Knowledge":
        summary = []
        for known in objects:
            if likely := [look for look, fit in known.fits.items() if fit >= SUSPECTED]:
                look = max(likely, key=lambda look: (known.fit(look) >= ACCEPTED, len(look.phrase)))
                summary.append(KnownObject(known.id, look.phrase, known.fit(look), known.box))
        return cls(objects, looked_at, tuple(summary), floor)

    def next_to_judge(self, looks: Collection[Look]) -> Remembered | None:
        urgencies = {known: max(map(known.urgency, looks)) for known in self.objects if known.waiting}
        return max(
            (known for known in urgencies if urgencies[known]), key=urgencies.__getitem__, default=None
        )
