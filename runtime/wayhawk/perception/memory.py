"""Gathers sightings into objects, and keeps the best view of each for the selector."""

import itertools
import math
from dataclasses import dataclass, field, replace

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
FORGETTING = 0.6
"""Old placements fade, because the pose drifts."""


@dataclass(frozen=True, eq=False)
class Sighting:
    pixels: Floats
    scores: dict[str, float]
    placement: Placement
    eye: Floats
    cut_off: bool
    """The image's edge hides part of it."""

    @property
    def detail(self) -> float:
        return min(float((self.pixels[2:] - self.pixels[:2]).max()), FULL_DETAIL) * (
            0.6 if self.cut_off else 1
        )

    @property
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
        size, seen_size = boxes.size(self.known.box), boxes.size(sighting.placement.box)
        if not sighting.cut_off and max(size, seen_size) > 2 * min(size, seen_size) + 0.2:
            return math.inf
        gate = 0.2 + 0.4 * max(size, seen_size) + min(math.hypot(self.error, sighting.placement.error), 0.5)
        if self.known.may_be_person and PERSON.noun in sighting.scores:
            gate += FASTEST_WALK * min(now - self.known.seen_at, 1.2)
        return math.dist(self.middle, sighting.middle) / gate

    def see(self, sighting: Sighting, image: Color, now: float) -> None:
        placement = sighting.placement
        weight = (0.1 if sighting.cut_off else 1.0) / (0.05 + placement.error) ** 2
        self.weight = weight + (0.0 if self.known.may_be_person else FORGETTING * self.weight)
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
        if self._wants(sighting.detail, close):
            self.crop = Crop(*_cut_out(image, sighting.pixels), sighting.detail, close)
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
        best_fit = max(self.known.fits.values())
        if close and not self.known.examined and best_fit >= SUSPECTED / 2:
            return True
        return detail > max(detail for _, detail in self.views) * (
            BETTER if best_fit > HOPELESS else BETTER**2
        )


class ObjectMemory:
    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}
        self._ids = itertools.count(1)

    def add(self, sightings: list[Sighting], image: Color, now: float) -> list[Track]:
        """The track of each sighting. One frame cannot show the same object twice."""
        pairs = sorted(
            (mismatch, index, track.known.id)
            for index, sighting in enumerate(sightings)
            for track in self._near(sighting.middle)
            if (mismatch := track.mismatch(sighting, now)) < 1
        )
        matched: dict[int, Track] = {}
        for _, index, track_id in pairs:
            if index not in matched and self.tracks[track_id] not in matched.values():
                matched[index] = self.tracks[track_id]
        tracks = [
            matched.get(index) or self._begin(sighting, now) for index, sighting in enumerate(sightings)
        ]
        for track, sighting in zip(tracks, sightings, strict=True):
            track.see(sighting, image, now)
        while len(self.tracks) > MOST_OBJECTS:
            self.forget(min(self.tracks.values(), key=_worth_keeping))
        return tracks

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


def _worth_keeping(track: Track) -> tuple[bool, float]:
    return max(track.known.fits.values(), default=0.0) >= SUSPECTED, track.known.seen_at


def _cut_out(image: Color, pixels: Floats) -> tuple[Color, Array]:
    """Enough of the image for a square crop with context, so that whole frames are not kept."""
    middle, reach = (pixels[:2] + pixels[2:]) / 2, 0.75 * (pixels[2:] - pixels[:2]).max() + 8
    left, top = np.maximum(middle - reach, 0).astype(int)
    right, bottom = (middle + reach).astype(int)
    return image[top:bottom, left:right].copy(), (pixels - (left, top, left, top)).astype(np.float32)
