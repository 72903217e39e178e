"""Gathers sightings into objects, and keeps the best view of each for the selector."""

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from wayhawk import boxes
from wayhawk.perception.grounding import Placement
from wayhawk.perception.judge import Judge
from wayhawk.perception.knowledge import SUSPECTED, Remembered, close_range
from wayhawk.perception.looks import PERSON
from wayhawk.wire.messages import Color, Floats
from wayhawk_models.vision import Array

MOST_OBJECTS = 300
MOST_VIEWS = 6
BETTER = 1.4
"""How much larger a view must be for the selector to be asked again."""
HOPELESS = 0.01
FULL_DETAIL = 220.0
FASTEST_WALK = 1.8
FADING = 12.0
"""Seconds over which old placements fade, because the pose drifts."""
SHARED_COLOR = 0.35
DOUBTFUL = (0.28, 0.65)
"""An object that fits this well is judged again at every close view."""
AS_A_PART = 0.9
"""The mismatch of a part with its whole: enough to join them, unless something else fits better."""


@dataclass(frozen=True, eq=False)
class Sighting:
    pixels: Floats
    scores: dict[str, float]
    placement: Placement
    eye: Floats
    cut_off: bool
    """The image's edge hides part of it."""

    @property
    def score(self) -> float:
        return max(self.scores.values(), default=0.0)

    @property
    def detail(self) -> float:
        return min(float((self.pixels[2:] - self.pixels[:2]).max()), FULL_DETAIL) * (
            0.6 if self.cut_off else 1
        )

    @cached_property
    def middle(self) -> Floats:
        """A guess at the centre of the whole object, which looks the same from every side."""
        box = self.placement.box
        outward = (boxes.centre(box) - self.eye) * (1, 1, 0)
        return boxes.centre(box) + outward / max(math.hypot(*outward), 1e-6) * 0.2 * boxes.width(box)


@dataclass(frozen=True, eq=False)
class Crop:
    image: Color
    pixels: Array
    detail: float
    close: bool


@dataclass(eq=False)
class Track:
    known: Remembered
    middle: Floats
    error: float
    ranged: bool
    mark: tuple[float, Floats]
    """An earlier time and middle, against which a person's velocity is measured."""
    weight: float = 0.0
    sightings: int = 0
    crop: Crop | None = None
    views: list[tuple[Array, float]] = field(default_factory=list)
    """Embeddings and their detail, kept so that a later goal needs no second look."""

    def mismatch(self, sighting: Sighting, now: float) -> float:
        """Under 1 where the sighting may be of this object."""
        as_a_part = AS_A_PART if self.overlaps(sighting) else math.inf
        smaller, larger = sorted((boxes.size(self.known.box), boxes.size(sighting.placement.box)))
        if larger > 2 * smaller + 0.2 or not self._colored_like(sighting):
            return as_a_part
        gate = 0.2 + 0.4 * smaller + min(math.hypot(self.error, sighting.placement.error), 0.5)
        if self.known.may_be_person and PERSON.noun in sighting.scores:
            gate += FASTEST_WALK * min(now - self.known.seen_at, 1.2)
        return min(as_a_part, math.dist(self.middle, sighting.middle) / gate)

    def overlaps(self, sighting: Sighting) -> bool:
        """Whether one lies within the other and goes by the same noun, as a chair's back and the chair do."""
        box = sighting.placement.box
        if sighting.scores and _likeliest(sighting.scores) != _likeliest(self.known.scores):
            return False
        apart = min(
            float(boxes.distance(self.known.box, boxes.centre(box))), float(boxes.distance(box, self.middle))
        )
        return apart < 0.1 + min(sighting.placement.error, 0.2) and self._colored_like(sighting)

    def _colored_like(self, sighting: Sighting) -> bool:
        return float(np.minimum(self.known.colors, sighting.placement.colors).sum()) >= SHARED_COLOR

    def see(self, sighting: Sighting, image: Color, now: float) -> None:
        placement = sighting.placement
        # The detector scores a whole object well above a part of one.
        weight = (0.15 if sighting.cut_off else 1.0) * (
            (0.03 + sighting.score) / (0.1 + placement.error)
        ) ** 2
        kept = 0.0 if self.known.may_be_person else math.exp((self.known.seen_at - now) / FADING)
        self.weight = weight + kept * self.weight
        share = weight / self.weight
        self.middle = self.middle + share * (sighting.middle - self.middle)
        self.error += share * (placement.error - self.error)
        self.ranged |= placement.ranged
        self.sightings += 1
        known = self.known
        scores = known.scores | {
            noun: max(score, known.scores.get(noun, 0)) for noun, score in sighting.scores.items()
        }
        box = known.box + share * (placement.box - known.box)
        self.known = replace(
            known,
            box=box,
            colors=known.colors + share * (placement.colors - known.colors),
            scores=scores,
            seen_at=now,
            velocity=self._velocity(sighting, now),
        )

        # One sighting may have been placed on whatever stood in front of the object.
        close = self.sightings > 1 and placement.ranged and placement.range <= close_range(self.known.box)
        wholeness = math.sqrt(sighting.score / max(scores.values())) if sighting.scores else 0.8
        if self._wants(detail := sighting.detail * wholeness, close):
            self.crop = Crop(*_cut_out(image, sighting.pixels), detail, close)
            self.known = replace(self.known, waiting=True)

    def judged(self, embedding: Array, judge: Judge) -> None:
        assert self.crop is not None
        self.views = [*self.views, (embedding, self.crop.detail)][-MOST_VIEWS:]
        self.known = replace(self.known, examined=self.known.examined or self.crop.close, waiting=False)
        self.crop = None
        self.reconsider(judge)

    def reconsider(self, judge: Judge) -> None:
        if self.views:
            views = [(judge.evidence(embedding), detail**2) for embedding, detail in self.views]
            self.known = replace(self.known, fits=judge.fits(views, self.known.scores, self.known.colors))

    def _velocity(self, sighting: Sighting, now: float) -> Floats | None:
        then, middle = self.mark
        moved = (sighting.middle - middle) * (1, 1, 0)
        walking = math.hypot(*moved) > 0.25 + 1.5 * sighting.placement.error
        if now - then < (0.15 if walking else 0.7):
            return self.known.velocity
        self.mark = now, sighting.middle
        return moved * walking / max(now - then, math.hypot(*moved) / FASTEST_WALK)

    def _wants(self, detail: float, close: bool) -> bool:
        if self.crop is not None:
            return (close, detail) > (self.crop.close, self.crop.detail)
        if not self.views:
            return True
        fits = self.known.fits.values()
        best_fit = max(fits)
        doubtful = len(self.views) < MOST_VIEWS and any(DOUBTFUL[0] < fit < DOUBTFUL[1] for fit in fits)
        if close and (doubtful or (not self.known.examined and best_fit >= SUSPECTED / 2)):
            return True
        return detail > max(detail for _, detail in self.views) * (
            BETTER if best_fit > HOPELESS else BETTER**2
        )


class ObjectMemory:
    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}
        self._ids = itertools.count(1)

    def add(self, sightings: list[Sighting], image: Color, now: float) -> list[tuple[Sighting, Track]]:
        """Pairs sightings with tracks. Of several that show one object, only the strongest counts."""
        pairs = sorted(
            (mismatch - sighting.score, index, track.known.id)
            for index, sighting in enumerate(sightings)
            for track in self._near(sighting.middle)
            if (mismatch := track.mismatch(sighting, now)) < 1
        )
        matched: dict[int, Track] = {}
        for _, index, track_id in pairs:
            if index not in matched and self.tracks[track_id] not in matched.values():
                matched[index] = self.tracks[track_id]
        seen = [(sightings[index], track) for index, track in matched.items()]
        for sighting, track in seen:
            track.see(sighting, image, now)
        unmatched = (sighting for index, sighting in enumerate(sightings) if index not in matched)
        for sighting in sorted(unmatched, key=lambda sighting: -sighting.score):
            if not any(track.overlaps(sighting) for _, track in seen):
                track = self._begin(sighting, now)
                track.see(sighting, image, now)
                seen.append((sighting, track))
        while len(self.tracks) > MOST_OBJECTS:
            self.forget(min(self.tracks.values(), key=_worth_keeping))
        return seen

    def forget(self, track: Track) -> None:
        del self.tracks[track.known.id]

    def _near(self, point: Floats) -> list[Track]:
        tracks = list(self.tracks.values())
        middles = np.array([track.middle for track in tracks]).reshape(-1, 3)
        return [tracks[index] for index in np.flatnonzero(np.linalg.norm(middles - point, axis=1) < 4.0)]

    def _begin(self, sighting: Sighting, now: float) -> Track:
        placement = sighting.placement
        known = Remembered(next(self._ids), placement.box, placement.colors)
        self.tracks[known.id] = Track(
            known, sighting.middle, placement.error, placement.ranged, (now, sighting.middle)
        )
        return self.tracks[known.id]


def _likeliest(scores: dict[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


def _worth_keeping(track: Track) -> tuple[bool, float]:
    return max(track.known.fits.values(), default=0.0) >= SUSPECTED, track.known.seen_at


def _cut_out(image: Color, pixels: Floats) -> tuple[Color, Array]:
    """Enough of the image for a square crop with context, so that whole frames are not kept."""
    middle, reach = (pixels[:2] + pixels[2:]) / 2, 0.75 * (pixels[2:] - pixels[:2]).max() + 8
    left, top = np.maximum(middle - reach, 0).astype(int)
    right, bottom = (middle + reach).astype(int)
    return image[top:bottom, left:right].copy(), (pixels - (left, top, left, top)).astype(np.float32)
