"""What the navigator needs to know about the aircraft that it flies."""

from dataclasses import dataclass, field

from wayhawk.wire.messages import Vehicle


@dataclass(frozen=True)
class Fence:
    """An upright cylinder around the first pose. Heights are the pose's own, whose zero is the ground."""

    radius: float = 45.0
    floor: float = 0.5
    ceiling: float = 4.0


@dataclass(frozen=True)
class Settings:
    vehicle: Vehicle = field(default_factory=Vehicle)
    fence: Fence = field(default_factory=Fence)
    margin: float = 0.2
    """Kept between the hull and the centre of any voxel that is not known to be free."""
    person_distance: float = 2.0
    response_time: float = 0.3
    """How long the aircraft takes to follow a change of velocity."""
    command_timeout: float = 0.0
    """How long the autopilot keeps flying the last setpoint if this program dies."""
    patience: float = 76.0
    """Seconds at 2 m/s in which to reach the "farthest" or "largest"; it looks for a better one meanwhile."""

    @property
    def reach(self) -> float:
        """The radius of the hull with its margin."""
        return self.vehicle.radius + self.margin

    @property
    def squash(self) -> float:
        """Stretches heights so that the hull with its margin becomes a sphere."""
        return self.reach / (self.vehicle.half_height + self.margin)
