"""Going to a thing: search, take a close look at what is promising, and approach what is confirmed."""

import math
from dataclasses import replace

import numpy as np

from wayhawk import boxes
from wayhawk.behaviour import choosing, places
from wayhawk.behaviour.leads import HINT_WEIGHT, STRIKING_SCORE, beside, glimpses, hints, leads
from wayhawk.behaviour.situation import Behaviour, Flight, GaveUp, bearing
from wayhawk.control.follower import FACING
from wayhawk.language.describe import describe_thing
from wayhawk.mission import Thing
from wayhawk.perception.knowledge import ACCEPTED, CERTAIN, Remembered, close_range
from wayhawk.perception.looks import Look, anchors_of, looks_in
from wayhawk.perception.perceiver import useful_range
from wayhawk.plan import Plan
from wayhawk.planning.hiding import Interest, hiding_spots
from wayhawk.planning.viewpoints import Sight, Viewpoint, choose_viewpoint
from wayhawk.wire.messages import Floats, wrap_angle

GIVE_UP_PLACE_AFTER = 7.0
GREED = ((10.0, 40.0), (0.55, 1.0))
"""Over the seconds of a search: near pockets are cleared first, and later whatever shows the most."""
LEAST_GAIN = ((45.0, 150.0), (1.5, 12.0))
"""Over the seconds of a search, the square metres that a view must show: a long one leaves the dregs."""
CLOSE_CALL = 0.8
"""Nobody tells two things apart by a smaller difference in distance."""
CONVINCING, SECONDED, LAST_RESORT = 0.72, 0.62, 0.55
"""The fit that a close look must leave; the same where the detector agrees; and once no better turns up."""
UNCLEAR = 0.35
"""The fit of colour or material that does for a last resort, as light and shade blur them."""
SECOND_LOOK = 0.3
"""From this fit until it convinces, a thing is worth a look from one more side."""
PRESSING = 0.15
"""The aircraft waits for a verdict this urgent. The rest are made on the way."""
FULL_PACE, HEADWAY = 2.0, 0.9
"""The top speed that the search's seconds are meant for, and how fast a thing is then closed on."""
WORTH_A_DOUBT = 5.0
"""The square metres that a view must show, when the search is only for something better."""
STALE = 35.0
"""Seconds after which the pose may have drifted too far to arrive by memory alone."""


class Finder:
    def __init__(self, flight: Flight, thing: Thing) -> None:
        self._flight = flight
        self._thing = thing
        self._look = Look.of(thing)
        self._name = describe_thing(thing)
        self._origin = flight.here.pose
        self._viewpoint: Viewpoint | None = None
        self._spent: list[Viewpoint] = []
        self._place: Floats | None = None
        self._posed_since = math.inf
        self._chosen: int | None = None
        self._lookouts: dict[int, list[Floats]] = {}
        self._looked_at: set[int] = set()
        self._unreachable: dict[int, float] = {}
        self._venturing = self._searched = self._out_of_patience = self._arrived = False

    def run(self) -> Behaviour:
        while not self._arrived:
            yield self._decide()

    @property
    def _elapsed(self) -> float:
        """The search's clock runs slower in a slower aircraft, so that it searches as thoroughly."""
        here = self._flight.here
        return (here.now - self._origin.time) * min(here.settings.vehicle.max_speed / FULL_PACE, 1.0)

    def _decide(self) -> Plan:
        here, candidates = self._flight.here, self._candidates()
        best = self._best(candidates)
        if best is not None and (plan := self._be_sure_of(best, candidates) or self._go_to(best)):
            return plan
        if (
            plan := self._follow_lead()
            or self._explore(hints(self._thing, here, self._origin))
            or self._follow_lead(last_look=True)
        ):
            return plan
        if best is not None or self._unjudged() or here.knowledge.looked_at < self._origin.time:
            return Plan(f"looking for {self._name}")
        if not self._venturing and self._elapsed < here.settings.patience:
            # So short a search may have been shut in, as by someone who stands in the mouth of an aisle.
            self._venturing = True
            return self._decide()
        if not self._searched:
            self._searched = True
            return self._decide()
        if self._unreachable:
            raise GaveUp("aborted", f"found {self._name}, but no safe way to it")
        if self._is_shut_in():
            raise GaveUp("aborted", "cannot search farther without passing too near what it must keep from")
        raise GaveUp("not_found", f"searched everywhere in reach without finding {self._name}")

    def _is_shut_in(self) -> bool:
        """Whether keep-out zones bar the way to much of the place, so that "not found" would mislead."""
        here = self._flight.here
        if len(here.keep_out) == 0:
            return False
        reached, unbarred = np.isfinite(here.routes.costs), replace(here, keep_out=here.keep_out[:0])
        barred = np.isfinite(unbarred.routes.costs) & ~reached & (here.terrain.trespass == 0)
        return bool(barred.sum() > reached.sum() / 2)

    def _candidates(self) -> list[Remembered]:
        # A look-alike often just passes, so what is still in doubt from close is kept as a last resort.
        allowed = self._allowed(ACCEPTED)
        likely = [each for each in allowed if each.id not in self._looked_at or self._convinces(each)]
        if likely or not (self._searched or self._elapsed > self._flight.here.settings.patience / 2):
            return likely
        return [each for each in self._allowed(UNCLEAR) if each.fit(Look(self._look.noun)) >= LAST_RESORT]

    def _allowed(self, least: float) -> list[Remembered]:
        flight, here = self._flight, self._flight.here
        objects, origin = here.knowledge.objects, self._origin
        barred = [o.box for thing in flight.mission.never for o in choosing.suspects(thing, objects, origin)]
        if self._thing.other:
            barred += flight.history.visited
        fitting = choosing.matches(self._thing, objects, origin, least) or self._hidden_by_scenery(least)
        return [each for each in fitting if not any(choosing.same_place(each.box, box) for box in barred)]

    def _hidden_by_scenery(self, least: float) -> list[Remembered]:
        """Scenery is known only in patches, so the map says what is "behind the shelves"."""
        here, rules, origin = self._flight.here, self._thing.relations, self._origin
        if len(rules) != 1 or rules[0].kind != "behind" or rules[0].negated or not rules[0].anchors:
            return []
        objects, anchor = here.knowledge.objects, rules[0].anchors[0]
        if not Look.of(anchor).scenery or not (patches := choosing.picks(anchor, objects, origin)):
            return []
        return [
            each
            for each in choosing.matches(replace(self._thing, relations=()), objects, origin, least)
            if beside(each, patches, choosing.NEAR)
            and not here.terrain.in_sight(
                origin.position[None], boxes.centre(each.box), boxes.size(each.box)
            )[0]
        ]

    def _convinces(self, candidate: Remembered) -> bool:
        noun = self._look.noun
        enough = SECONDED if candidate.scores.get(noun, 0.0) >= STRIKING_SCORE else CONVINCING
        return candidate.placed and (self._look.scenery or candidate.fit(Look(noun)) >= enough)

    def _best(self, candidates: list[Remembered]) -> Remembered | None:
        here = self._flight.here
        picked = choosing.ranked(candidates, self._thing.rank, here.knowledge.objects, self._origin)
        picked = [
            candidate for candidate in picked if self._unreachable.get(candidate.id, -math.inf) < here.now
        ]
        if self._thing.relations:
            return next(iter(picked), None)
        return min(picked, key=lambda candidate: self._effort(candidate, self._look), default=None)

    def _effort(self, candidate: Remembered, look: Look) -> float:
        distance = self._flight.here.distance_to(boxes.centre(candidate.box))
        return (distance + 3) / candidate.fit(look) * (0.6 if candidate.id == self._chosen else 1.0)

    def _be_sure_of(self, best: Remembered, candidates: list[Remembered]) -> Plan | None:
        """The search goes on wherever something could outrank the best, or rule it out."""
        here, thing, rank = self._flight.here, self._thing, self._thing.rank
        denied = any(rule.negated for rule in thing.relations) or any(map(anchors_of, thing.excluding))
        if not (rank or denied) or self._out_of_patience:
            return None
        way_there = here.distance_to(boxes.centre(best.box)) / HEADWAY
        self._out_of_patience = self._elapsed + way_there > here.settings.patience
        interest = Interest([])
        if rank is None:
            if self._has_ruled_out_another():
                return None
            interest = Interest([(boxes.centre(best.box), choosing.NEAR, HINT_WEIGHT)], 0.0)
        elif choosing.stands_out(best, candidates, rank, here.knowledge.objects):
            return None
        elif rank.measure == "distance":
            points = choosing.reference_points(rank, here.knowledge.objects, self._origin)
            distance = min(math.dist(point[:2], boxes.centre(best.box)[:2]) for point in points)
            radius = distance + (CLOSE_CALL if rank.greatest else -CLOSE_CALL)
            circles = [(point, radius, float(not rank.greatest)) for point in points]
            interest = Interest(circles, float(rank.greatest))
        return self._follow_lead() or self._explore(interest, WORTH_A_DOUBT)

    def _has_ruled_out_another(self) -> bool:
        """A phrase like "not the one by the desk" speaks of one, and it has been found."""
        objects = self._flight.here.knowledge.objects
        return bool(self._thing.excluding) and all(
            choosing.matches(rule, objects, self._origin) for rule in self._thing.excluding
        )

    def _go_to(self, target: Remembered) -> Plan | None:
        sure = self._convinces(target) and (target.examined or target.fit(self._look) >= CERTAIN)
        fresh = self._flight.here.now - target.seen_at < STALE
        if not (sure and fresh) and target.id not in self._looked_at:
            # Once the looks are over, the next round says whether it is still the best.
            return self._examine(target) or Plan(f"checking a possible {self._look.phrase}")
        here, middle = self._flight.here, boxes.centre(target.box)
        self._choose(target)
        if target.may_be_person:
            self._place = places.lookout(
                here, middle, boxes.size(target.box), places.PERSON_RING, self._place
            )
        else:
            others = (o for o in here.knowledge.objects if o.fit(Look(self._look.noun)) >= ACCEPTED)
            neighbours = [o.box for o in others if not choosing.same_place(o.box, target.box)]
            self._place = places.berth(here, target.box, neighbours, self._place)
        if self._place is None or self._flight.stuck_for > GIVE_UP_PLACE_AFTER:
            self._unreachable[target.id] = here.now + GIVE_UP_PLACE_AFTER
            self._flight.stuck_for = 0.0
            return None
        if here.is_at(self._place) and not self._unjudged(PRESSING, near=target):
            self._arrived = True
            self._flight.history.visited.append(target.box)
        return Plan(f"going to {self._name}", here.path_to(self._place), bearing(self._place, middle), middle)

    def _follow_lead(self, last_look: bool = False) -> Plan | None:
        found = leads(self._thing, self._flight.here, self._chosen, last_look)
        by_effort = sorted(found, key=lambda lead: self._effort(*lead))
        return next(filter(None, (self._examine(candidate) for candidate, _ in by_effort)), None)

    def _examine(self, target: Remembered) -> Plan | None:
        if target.id in self._looked_at:
            return None
        here, middle = self._flight.here, boxes.centre(target.box)
        self._choose(target)
        farthest = 0.85 * min(close_range(target.box), useful_range(here.camera))
        ring = (0.55 * farthest, farthest)
        tried = self._lookouts.setdefault(target.id, [])
        self._place = places.lookout(here, middle, boxes.size(target.box), ring, self._place, tried)
        if self._place is None:
            self._looked_at.add(target.id)
            return None
        if self._done_with(view := Viewpoint(self._place, bearing(self._place, middle))):
            tried.append(self._place)
            if len(tried) > 1 or self._convinces(target) or target.fit(self._look) < SECOND_LOOK:
                self._looked_at.add(target.id)
            return self._examine(target)
        return Plan(
            f"checking a possible {self._look.phrase}", here.path_to(view.position), view.heading, middle
        )

    def _explore(self, interest: Interest, least_gain: float = 0.0) -> Plan | None:
        here = self._flight.here
        if self._viewpoint is not None and self._done_with(self._viewpoint):
            self._spent.append(self._viewpoint)
            self._viewpoint = None
        interest = replace(interest, glimpses=glimpses(self._thing, here))
        self._viewpoint = view = choose_viewpoint(
            here.terrain,
            here.routes,
            here.pose,
            here.settings.vehicle,
            Sight(useful_range(here.camera), math.tan(here.half_view - 0.04 + here.camera.pitch)),
            hiding_spots(here.terrain, max(here.knowledge.floor, here.terrain.ground), interest),
            1.0 if self._thing.rank else float(np.interp(self._elapsed, *GREED)),
            max(least_gain, float(np.interp(self._elapsed, *LEAST_GAIN))),
            self._viewpoint,
            self._spent,
            self._venturing and self._elapsed < here.settings.patience,
        )
        if view is None:
            return None
        self._chosen = None
        return Plan(f"searching for {self._name}", here.path_to(view.position), view.heading)

    def _choose(self, target: Remembered) -> None:
        if target.id != self._chosen:
            self._chosen, self._place, self._viewpoint = target.id, None, None

    def _done_with(self, view: Viewpoint) -> bool:
        """Whether the view has been taken and judged, or has proved out of reach."""
        here = self._flight.here
        if self._flight.stuck_for > GIVE_UP_PLACE_AFTER:
            self._flight.stuck_for = 0.0
            return True
        posed = (
            here.is_at(view.position, 0.45) and np.abs(wrap_angle(view.heading - here.pose.yaw)) < 2 * FACING
        )
        self._posed_since = min(self._posed_since, here.now) if posed else math.inf
        if here.knowledge.looked_at < self._posed_since or self._unjudged(PRESSING):
            return False
        self._posed_since = math.inf
        return True

    def _unjudged(self, least_urgency: float = 0.0, near: Remembered | None = None) -> bool:
        looks = list(looks_in([self._thing]))
        return any(
            known.waiting
            and max(map(known.urgency, looks)) > least_urgency
            and (near is None or beside(known, [near], choosing.NEAR))
            for known in self._flight.here.knowledge.objects
        )
