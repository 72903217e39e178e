"""The perception loop's jobs: detect, ground and remember; or judge one object."""

import cv2
import numpy as np

from wayhawk.mapping.depth_view import DepthView, trusted_range
from wayhawk.mapping.occupancy import OccupancyMap
from wayhawk.perception.grounding import depths_within, floor_height, ground, project
from wayhawk.perception.judge import Judge
from wayhawk.perception.knowledge import SUSPECTED, Knowledge, close_range
from wayhawk.perception.looks import PERSON, Look
from wayhawk.perception.memory import ObjectMemory
from wayhawk.perception.proposals import Proposer
from wayhawk.perception.sighting import Sighting
from wayhawk.perception.track import Crop, Track
from wayhawk.status import Detected, Detection
from wayhawk.wire.messages import Camera, Floats, Frame, Pose
from wayhawk_models.vision import Array, Referee, Vision

DETECTOR_RANGE = 10.0
RIVALS_OFFERED = 3
EDGE_PIXELS = 3
WALKER_MEMORY = 5.0


def useful_range(camera: Camera) -> float:
    """How far away a view counts as having searched a place."""
    return min(DETECTOR_RANGE, camera.max_depth, 1.35 * trusted_range(camera))


class Perceiver:
    def __init__(self, vision: Vision) -> None:
        self._vision = vision
        self._memory = ObjectMemory()
        self._world: OccupancyMap | None = None
        self._looked_at = -np.inf
        self._floor = 0.0
        self.look_for((PERSON,))

    def look_for(self, looks: tuple[Look, ...]) -> Knowledge:
        self._proposer = Proposer(self._vision.detector, looks)
        with_bare_nouns = dict.fromkeys([*looks, *(Look(look.noun) for look in looks)])
        self._judge = Judge(self._vision.selector, tuple(with_bare_nouns))
        self._judge.learn_clutter(track.views[0] for track in self._memory.tracks.values() if track.views)
        self._reconsider()
        return self._knowledge()

    def detect(self, frame: Frame, pose: Pose, world: OccupancyMap) -> tuple[Knowledge, Detected]:
        assert frame.color is not None and frame.depth is not None
        if world is not self._world:
            # A new map means a new frame of reference, in which the old objects have no place.
            self._world, self._memory, self._floor = world, ObjectMemory(), 0.0
        proposals = self._proposer.propose(frame.color)
        self._floor = floor_height(frame, pose, self._floor)
        sightings = [s for p in proposals if (s := self._sight(frame, pose, p.pixels, p.scores)) is not None]
        self._memory.leave_behind(pose.position)
        seen = self._memory.add(sightings, frame.color, frame.time)
        for track in list(self._memory.tracks.values()):
            if track.known.seen_at < frame.time:
                self._check_on(track, frame, pose)
        view = DepthView.of(frame.depth, frame.camera, pose)
        # Black is darkness, or the border of a colour image narrower than the depth: nothing was seen there.
        view.clear[
            ~cv2.resize(frame.color, view.clear.shape[::-1], interpolation=cv2.INTER_NEAREST).any(axis=2)
        ] = 0
        world.inspect(view, useful_range(frame.camera))
        self._looked_at = frame.time
        detections = tuple(
            Detection(
                *max(sighting.scores.items(), key=lambda item: item[1]), sighting.pixels, track.known.id
            )
            for sighting, track in seen
        )
        return self._knowledge(), Detected(frame, pose, detections)

    def select(self, object_id: int) -> Knowledge:
        track = self._memory.tracks[object_id]
        crop = track.crop
        assert crop is not None
        embedding = self._vision.selector.embed(crop.image, crop.pixels)
        if self._judge.learn_clutter([track.judged(embedding, self._judge)]):
            self._reconsider()
        if self._vision.referee is not None and crop.close and not crop.sighting.cut_off:
            self._consult(self._vision.referee, track, crop, embedding)
        return self._knowledge()

    def _reconsider(self) -> None:
        for track in self._memory.tracks.values():
            track.reconsider(self._judge)

    def _consult(self, referee: Referee, track: Track, crop: Crop, embedding: Array) -> None:
        """A referee is slow, so it hears one noun for each object. It never rules a person out."""
        fits = {look.noun: track.known.fit(Look(look.noun)) for look in track.known.fits}
        fits.pop(PERSON.noun, None)
        noun = max(fits, key=fits.__getitem__, default=None)
        if noun is None or fits[noun] < SUSPECTED or noun in track.rulings:
            return
        candidates = [noun, *self._judge.likeliest_rivals(embedding, noun, RIVALS_OFFERED)]
        if (beliefs := referee.choose(crop.image, crop.pixels, candidates)) is not None:
            track.rulings[noun] = float(beliefs[0] / (beliefs[0] + beliefs[1:].max()))
            track.reconsider(self._judge)

    def _check_on(self, track: Track, frame: Frame, pose: Pose) -> None:
        """For an object that the detector missed: forget it if it has gone, and judge it if it is close."""
        assert frame.color is not None and frame.depth is not None
        known, camera = track.known, frame.camera
        if known.walking:
            # The place where a walker was last seen is empty at once, but they are still somewhere near.
            if frame.time - known.seen_at > WALKER_MEMORY:
                self._memory.forget(track)
            return
        if known.best_fit < SUSPECTED / 2 and not known.may_be_person:
            return
        if (projected := project(known.box, camera, pose)) is None:
            return
        pixels, (near, far) = projected
        depths = depths_within(frame.depth, pixels)
        if far > trusted_range(camera) or len(depths) < 50:
            return
        slack = 0.3 + min(track.error, 0.5)
        if (depths < near - slack).mean() > 0.5:
            return
        if (depths < far + slack).mean() < 0.08 or not track.fixes:
            self._memory.forget(track)
        elif not known.examined and far < close_range(known.box):
            sighting = self._sight(frame, pose, pixels, {})
            if sighting is not None and track.mismatch(sighting, frame.time) < 1:
                track.see(sighting, frame.color, frame.time)

    def _knowledge(self) -> Knowledge:
        objects = tuple(track.known for track in self._memory.tracks.values())
        return Knowledge.of(objects, self._looked_at, self._floor)

    def _sight(self, frame: Frame, pose: Pose, pixels: Floats, scores: dict[str, float]) -> Sighting | None:
        camera = frame.camera
        if (placement := ground(frame, pose, pixels, self._floor)) is None:
            return None
        to_edges = np.concatenate([pixels[:2], (camera.width, camera.height) - pixels[2:]])
        return Sighting(pixels, scores, placement, pose.position, bool(to_edges.min() < EDGE_PIXELS))
