"""What a trial asks of whatever flies it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from wayhawk.wire.messages import Floats, Frame, Pose, Setpoint, Vehicle, wrap_angle
from wayhawk_bench.results import Outcome

Capture = Callable[[bool], Frame]


class Pilot(ABC):
    """Flies one trial."""

    sees_truth = False

    def __init__(self) -> None:
        self.outcome: Outcome | None = None
        self.note = ""
        self.destination: Floats | None = None
        """Where it has declared that it is going, in the frame of the poses that it is given."""
        self.step_seconds: list[float] = []

    @abstractmethod
    def steer(self, pose: Pose, capture: Capture) -> Setpoint:
        """Called every control period until `outcome` is set."""

    def close(self) -> None:  # noqa: B027
        pass


def toward(pose: Pose, position: Floats, yaw: float, vehicle: Vehicle) -> Setpoint:
    """Straight there, as fast as the vehicle can without overshooting."""
    offset = position - pose.position
    distance = float(np.linalg.norm(offset))
    speed = min(vehicle.max_speed, 1.4 * distance, math.sqrt(vehicle.max_acceleration * distance))
    yaw_rate = max(-vehicle.max_yaw_rate, min(4.0 * wrap_angle(yaw - pose.yaw), vehicle.max_yaw_rate))
    return Setpoint(offset * speed / max(distance, 1e-9), yaw_rate)


def bearing(offset: Floats) -> float:
    return math.atan2(offset[1], offset[0])
