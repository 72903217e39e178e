"""The little that a physics engine must do to become a simulator; `EngineSimulator` does the rest."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from wayhawk.wire.messages import Camera, Color, Depth, Floats, Point, Vehicle
from wayhawk.wire.simulator import Description, Survey
from wayhawk_sim.core.walkers import Walk

MASS = 1.5
INERTIA = (0.02, 0.02, 0.035)
"""About the body's x, y and z axes, in kg m²."""
GRAVITY = 9.81
TIME_STEP = 0.01
"""The controller's period, and the longest that an engine is asked to advance."""
NEAR_CLIP = 0.05


class BodyState(NamedTuple):
    position: Point
    orientation: tuple[float, float, float, float]
    """w, x, y, z."""
    velocity: Point
    """In the world frame."""
    spin: Point
    """Angular velocity in the body frame."""


class Wrench(NamedTuple):
    """Both in the world frame, at the centre of mass."""

    force: Point
    torque: Point


class Contact(NamedTuple):
    name: str
    """The body that the hull touches."""
    upward: float
    """The z of the unit normal that points at the drone: 1 on a floor, 0 at a wall."""


class Engine(Protocol):
    def describe(self) -> Description: ...

    def load(self, scene: str, vehicle: Vehicle) -> Sequence[Walk]:
        """Puts the scene in its first state, with an undrawn, undamped drone of MASS and INERTIA under
        GRAVITY. Called at every reset, so it keeps a scene that is already loaded. Raises Refused."""

    def place(self, position: Point, yaw: float) -> None:
        """Sets the drone there, level and at rest; `contacts` then says what it overlaps."""

    def move_walker(self, name: str, x: float, y: float, yaw: float) -> None: ...

    def advance(self, wrench: Wrench, duration: float) -> None:
        """Holds the wrench for the duration: TIME_STEP, or less where a step is no multiple of it."""

    def body(self) -> BodyState: ...

    def contacts(self) -> Sequence[Contact]:
        """What the hull touched in the last `advance`, or overlaps after `place`."""

    def render(self, camera: Camera, lens: Floats, axes: Floats, color: bool) -> tuple[Color | None, Depth]:
        """The view from `Camera.placed`. Depth is exact, along the optical axis, from NEAR_CLIP on; where
        nothing lies within `camera.max_depth` it is any larger number or +inf. The caller overwrites it."""

    def survey(self) -> Survey: ...

    def close(self) -> None: ...
