"""What the aircraft believes about its pose: odometry that is noisy and drifts."""

import math

import numpy as np

from wayhawk.wire.messages import Point, Pose
from wayhawk_sim.core.engine import BodyState

POSITION_NOISE = 0.02
VELOCITY_NOISE = 0.02
NOISE_MEMORY = 0.5
"""Seconds. A filter's error wanders, so it cannot be averaged away over a few samples."""
POSITION_DRIFT = 0.005
YAW_DRIFT = math.radians(0.5) / 60


class Estimator:
    """Starts in the world's frame. With no generator it stays there, and is exact."""

    def __init__(self, start: Point, random: np.random.Generator | None) -> None:
        self._random = random
        self._last = self._position = start
        self._drift: Point = (0.0, 0.0, 0.0)
        self._yaw_error = self._yaw_drift = self._noise_time = 0.0
        self._noise = np.zeros(6)
        if random is not None:
            direction = random.normal(size=3)
            self._drift = tuple((POSITION_DRIFT * direction / np.linalg.norm(direction)).tolist())
            self._yaw_drift = YAW_DRIFT if random.random() < 0.5 else -YAW_DRIFT
            self._noise = random.normal(size=6)

    def follow(self, position: Point, time: float) -> None:
        last, believed = self._last, self._position
        x, y, z = self._as_seen((position[0] - last[0], position[1] - last[1], position[2] - last[2]))
        self._last, self._position = position, (believed[0] + x, believed[1] + y, believed[2] + z)
        self._yaw_error = self._yaw_drift * time

    def true_velocity(self, seen: Point) -> Point:
        """The velocity at which the aircraft believes that it flies at `seen`."""
        speed, drift = math.hypot(*seen), self._drift
        x, y, z = seen[0] - speed * drift[0], seen[1] - speed * drift[1], seen[2] - speed * drift[2]
        sin, cos = math.sin(self._yaw_error), math.cos(self._yaw_error)
        return cos * x + sin * y, cos * y - sin * x, z

    def estimate(self, body: BodyState, time: float) -> Pose:
        if self._random is not None:
            kept = math.exp((self._noise_time - time) / NOISE_MEMORY)
            self._noise = kept * self._noise + math.sqrt(1 - kept**2) * self._random.normal(size=6)
            self._noise_time = time
        w, x, y, z = body.orientation
        sin, cos = math.sin(self._yaw_error / 2), math.cos(self._yaw_error / 2)
        return Pose(
            time,
            POSITION_NOISE * self._noise[:3] + self._position,
            np.array([cos * w - sin * z, cos * x - sin * y, cos * y + sin * x, cos * z + sin * w]),
            VELOCITY_NOISE * self._noise[3:] + self._as_seen(body.velocity),
        )

    def _as_seen(self, motion: Point) -> Point:
        x, y, z = motion
        length, drift = math.hypot(x, y, z), self._drift
        sin, cos = math.sin(self._yaw_error), math.cos(self._yaw_error)
        return (
            cos * x - sin * y + length * drift[0],
            sin * x + cos * y + length * drift[1],
            z + length * drift[2],
        )
