"""The waypoint interface of Astral's benchmark, with optional additions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

from wayhawk.wire.messages import Camera, Color, Depth, Pose

STEP_SECONDS = 2.0
STILL_METRES = 0.1
STILL_DEGREES = 5.0
STILL_STEPS = 3
"""A policy has arrived once this many steps in a row ask for less than the distance and the turn above."""


@dataclass(frozen=True, eq=False)
class Observation:
    image: Color
    """Height x width x 3, RGB."""
    goal: str
    depth: Depth | None = None
    """Height x width, metres along the optical axis, all finite: clipped to the range, with holes filled."""
    pose: Pose | None = None
    """The aircraft's own estimate, noise and drift included."""
    intrinsics: Camera | None = None
    raw_depth: Depth | None = None
    """As the sensor gave it: +inf beyond range, -inf too close, NaN a hole."""


@dataclass(frozen=True, eq=False)
class Action:
    """What `predict` may return in place of a bare waypoint."""

    waypoint: ArrayLike = (0.0, 0.0, 0.0)
    yaw: float | None = None
    """Radians to turn, positive to the left. None faces the waypoint."""
    stop: Literal["arrived", "not_found"] | None = None
    """Ends the trial where the drone is now."""


class DronePolicy(ABC):
    def reset(self) -> None:  # noqa: B027
        """Called before each trial."""

    @abstractmethod
    def predict(self, obs: Observation) -> ArrayLike | Action:
        """Where to fly for the next two seconds: metres forward, left and up from the drone, held level."""
