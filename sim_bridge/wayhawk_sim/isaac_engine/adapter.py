"""What differs between versions of Isaac Sim."""

from collections.abc import Callable
from typing import Any, Protocol

from numpy.typing import NDArray

from wayhawk.wire.messages import Floats

Image = NDArray[Any] | None
ImageReader = Callable[[str], Image]
"""Given "rgb" or "distance_to_image_plane", the newest image: None or empty until the renderer has one."""


class Adapter(Protocol):
    def open_stage(self, path: str) -> bool:
        """Stops physics, and forgets the drone and the cameras of the stage before."""

    def is_loading(self) -> bool: ...

    def start_physics(self) -> None: ...

    def attach_camera(self, prim: Any, width: int, height: int) -> ImageReader: ...

    def render(self) -> None:
        """Draws one frame, and advances no physics."""

    def place(self, position: Floats, orientation: Floats) -> None:
        """At rest."""

    def simulate(self, force: Floats, torque: Floats, duration: float, time: float) -> None:
        """One step of physics, with a world-frame force and torque on the drone."""

    def drone_state(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Position, orientation (w, x, y, z), velocity and angular velocity, all in the world frame."""
