"""Follows a path, facing where it flies."""

import math
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from wayhawk.control.safety import SafetyFilter
from wayhawk.plan import Plan
from wayhawk.wire.messages import Floats, Pose, Vehicle, wrap_angle

ARRIVED = 0.2
FACING = math.radians(6)
FULL_SPEED_WITHIN = math.radians(26)
STOP_BEYOND = math.radians(42)
POSITION_GAIN = 1.6
GENTLE_BRAKING = 1.2
WIDE_BERTH = 0.22
"""Beyond the margin. A corner is cut only with this much room: cameras miss the edges of things."""
TIGHT_SPEED = 1.2
TIGHT_LOOKAHEADS = (0.6, 0.3, 1.0)
"""Shares of the full lookahead, tried in turn where there is no wide berth."""
SIDESTEPS = ((0.0, 0.0), (0.3, 0.0), (-0.3, 0.0), (0.0, 0.25), (0.0, -0.25), (0.6, 0.0), (-0.6, 0.0))
"""Changes of bearing and slope tried when the way to the path is pinched."""
PINCHED = 0.15
TURN_EARLY = 1.5
"""The last metres were seen a moment ago, so the turn to the final heading begins while braking."""


@dataclass(frozen=True, eq=False)
class Steering:
    velocity: Floats
    turn: float
    """The angle still to turn through."""
    settled: bool = False


class Follower:
    def __init__(self, plan: Plan, vehicle: Vehicle) -> None:
        self._plan = plan
        self._vehicle = vehicle
        self._corners: list[list[float]] = plan.path.tolist()
        self._distances = list(accumulate(map(math.dist, self._corners, self._corners[1:]), initial=0.0))
        self._progress = 0.0

    def steer(self, pose: Pose, safety: SafetyFilter) -> Steering:
        path, heading = self._plan.path, self._plan.heading
        if len(path) == 0:
            return Steering(np.zeros(3), 0.0, settled=True)
        self._advance(pose.position)
        to_end = path[-1] - pose.position
        remaining = max(self._distances[-1] - self._progress, math.hypot(*to_end))
        if remaining < ARRIVED or (remaining < 2 * ARRIVED and math.hypot(*to_end[:2]) < ARRIVED):
            turn = 0.0 if heading is None else wrap_angle(heading - pose.yaw)
            return Steering(POSITION_GAIN * to_end, turn, settled=abs(turn) < FACING)

        direction, room, wide = self._choose_direction(pose, safety)
        turn = wrap_angle(math.atan2(direction[1], direction[0]) - pose.yaw)
        facing = min(max((STOP_BEYOND - abs(turn)) / (STOP_BEYOND - FULL_SPEED_WITHIN), 0.0), 1.0)
        fastest = self._vehicle.max_speed if wide else min(self._vehicle.max_speed, TIGHT_SPEED)
        speed = min(fastest, math.sqrt(2 * GENTLE_BRAKING * remaining), POSITION_GAIN * remaining)
        coasting = remaining < TURN_EARLY and pose.velocity @ direction > 0.6 * speed and room > remaining
        if coasting and heading is not None:
            return Steering(direction * speed, wrap_angle(heading - pose.yaw))
        if room < PINCHED and (blocker := safety.unseen_blocker(direction)) is not None:
            turn = wrap_angle(math.atan2(blocker[1], blocker[0]) - pose.yaw)
        return Steering(direction * speed * facing, turn)

    def _advance(self, position: Floats) -> None:
        """Searches only a little way ahead, so that progress cannot leap where the path doubles back."""
        at, ahead = position.tolist(), (self._progress + 0.05 * step for step in range(17))
        nearest = min(ahead, key=lambda along: math.dist(self._point(along), at))
        self._progress = min(nearest, self._distances[-1])

    def _point(self, along: float) -> list[float]:
        end = bisect(self._distances, along)
        if end == len(self._corners):
            return self._corners[-1]
        share = (along - self._distances[end - 1]) / (self._distances[end] - self._distances[end - 1])
        return [a + share * (b - a) for a, b in zip(self._corners[end - 1], self._corners[end], strict=True)]

    def _aim(self, position: Floats, lookahead: float) -> tuple[Floats, float]:
        offset = np.subtract(self._point(self._progress + lookahead), position)
        distance = max(math.hypot(*offset), 1e-6)
        return offset / distance, distance

    def _choose_direction(self, pose: Pose, safety: SafetyFilter) -> tuple[Floats, float, bool]:
        """The way, the room along it, and whether it gives everything a wide berth."""
        lookahead = 0.8 + 0.45 * math.hypot(*pose.velocity)
        for share in (1.0, 0.6):
            direction, distance = self._aim(pose.position, share * lookahead)
            roomy = safety.is_roomy(direction, distance, WIDE_BERTH)
            if roomy and (room := safety.room(direction, seen_lately=False)) >= distance:
                return direction, max(room, PINCHED), True
        tried = []
        for share in TIGHT_LOOKAHEADS:
            direction, distance = self._aim(pose.position, share * lookahead)
            room = safety.room(direction, seen_lately=False)
            if room >= min(distance, safety.stopping_distance(self._vehicle.max_speed)):
                return direction, max(room, PINCHED), False
            tried.append((direction, room))
        best, best_room = max(tried, key=lambda pair: pair[1])
        if best_room < PINCHED:
            for swerve, slope in SIDESTEPS:
                bearing = math.atan2(best[1], best[0]) + swerve
                direction = np.array([math.cos(bearing), math.sin(bearing), slope]) / math.hypot(1, slope)
                if (room := safety.room(direction, seen_lately=False)) > 2 * PINCHED:
                    return direction, room, False
        return best, best_room, False
