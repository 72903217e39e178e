"""The interface of every simulator, in process or behind a socket."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Camera, Floats, Frame, Point, Pose, Setpoint, Vehicle


@dataclass(frozen=True)
class Description:
    engine: str
    version: str


@dataclass(frozen=True)
class Episode:
    scene: str
    """A scene file's path, or a generated scene as `warehouse:SEED`."""
    start: Point
    """Already hovering here, unless it is within the hull's half height of the ground: then landed."""
    yaw: float
    noise_seed: int = 0
    vehicle: Vehicle = field(default_factory=Vehicle)
    camera: Camera = field(default_factory=Camera)
    depth: Literal["stereo", "perfect"] = "stereo"
    pose_noise: bool = True


@dataclass(frozen=True, eq=False)
class State:
    estimate: Pose
    """What the aircraft believes; the only part that may reach the runtime."""
    truth: Pose
    contact: str | None
    """The first thing touched since the reset, a gentle take-off or commanded landing aside."""
    landed: bool = False


@dataclass(frozen=True, eq=False)
class Survey:
    """Ground truth about a scene, for scorers and never for the runtime."""

    boxes: dict[str, Floats]
    """For each named body, the low and high corners (2 x 3) of the world-aligned box around its colliders."""
    occupied: NDArray[np.bool_]
    """Cells, indexed x, y, z, that any fixed collider overlaps."""
    origin: Floats
    """The low corner of cell 0, 0, 0."""
    cell: float


class Simulator(Protocol):
    def describe(self) -> Description: ...

    def reset(self, episode: Episode) -> State:
        """Loads the scene if it is not the current one, and starts at time zero."""

    def step(self, setpoint: Setpoint, duration: float) -> State: ...

    def capture(self, color: bool) -> Frame:
        """The view now. Colour is left out unless asked for, as it is the dearer half."""

    def survey(self) -> Survey: ...

    def close(self) -> None: ...
