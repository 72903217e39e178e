"""Follows a path, facing where it flies."""

import math
from dataclasses import dataclass

import numpy as np

from wayhawk.control.safety import SafetyFilter
from wayhawk.plan import Plan
from wayhawk.wire.messages import Floats, Pose, Vehicle, wrap_angle

ARRIVED = 0.2
FACING = math.radians(6)
FULL_SPEED_WITHIN = math.radians(12)
STOP_BEYOND = math.radians(40)
POSITION_GAIN = 1.6
GENTLE_BRAKING = 1.2
LOOKAHEADS = (1.0, 0.6, 0.3)
"""Shares of the full lookahead, tried in turn so that a corner is cut only where there is room."""
SIDESTEPS = ((0.0, 0.0), (0.3, 0.0), (-0.3, 0.0), (0.0, 0.25), (0.0, -0.25), (0.6, 0.0), (-0.6, 0.0))
"""Changes of bearing and slope tried when the way to the path is pinched."""
PINCHED = 0.15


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
        self._distances = np.concatenate([[0.0], np.linalg.norm(np.diff(plan.path, axis=0), axis=1).cumsum()])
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

        direction, room = self._choose_direction(pose, safety)
        turn = wrap_angle(math.atan2(direction[1], direction[0]) - pose.yaw)
        facing = np.interp(abs(turn), [FULL_SPEED_WITHIN, STOP_BEYOND], [1.0, 0.0])
        speed = min(
            self._vehicle.max_speed, math.sqrt(2 * GENTLE_BRAKING * remaining), POSITION_GAIN * remaining
        )
        if room < PINCHED and (blocker := safety.unseen_blocker(direction)) is not None:
            turn = wrap_angle(math.atan2(blocker[1], blocker[0]) - pose.yaw)
        return Steering(direction * speed * facing, turn)

    def _advance(self, position: Floats) -> None:
        """Searches only a little way ahead, so that progress cannot leap where the path doubles back."""
        ahead = self._progress + np.linspace(0.0, 0.8, 17)
        nearest = np.linalg.norm(self._points(ahead) - position, axis=1).argmin()
        self._progress = min(float(ahead[nearest]), float(self._distances[-1]))

    def _points(self, distances: Floats) -> Floats:
        return np.array([np.interp(distances, self._distances, axis) for axis in self._plan.path.T]).T

    def _choose_direction(self, pose: Pose, safety: SafetyFilter) -> tuple[Floats, float]:
        lookahead = 0.8 + 0.45 * math.hypot(*pose.velocity)
        tried = []
        for point in self._points(self._progress + lookahead * np.array(LOOKAHEADS)):
            offset = point - pose.position
            distance = max(math.hypot(*offset), 1e-6)
            direction = np.ascontiguousarray(offset / distance)
            room = safety.room(direction, seen_lately=False)
            if room >= min(distance, safety.stopping_distance(self._vehicle.max_speed)):
                return direction, math.inf
            tried.append((direction, room))
        best, best_room = max(tried, key=lambda pair: pair[1])
        if best_room < PINCHED:
            for swerve, slope in SIDESTEPS:
                bearing = math.atan2(best[1], best[0]) + swerve
                direction = np.array([math.cos(bearing), math.sin(bearing), slope]) / math.hypot(1, slope)
                if (room := safety.room(direction, seen_lately=False)) > 2 * PINCHED:
                    return direction, room
        return best, best_room
