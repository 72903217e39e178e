"""People who walk a fixed path, and wait for a drone that stands in their way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Point, Vehicle

BODY_RADIUS = 0.4
BODY_HEIGHT = 1.9
COURTESY = 0.3
"""The gap that a walker leaves to the drone's hull."""


@dataclass(frozen=True)
class Walk:
    name: str
    path: tuple[tuple[float, float], ...]
    speed: float = 1.2
    start_time: float = 0.0
    """Until then the walker stands at the path's first point."""
    repeat: bool = False
    """Walks there and back for ever, rather than stopping at the end."""

    def __post_init__(self) -> None:
        numbers = [self.speed, self.start_time, *(value for point in self.path for value in point)]
        legs = [math.dist(start, end) for start, end in pairwise(self.path)]
        if not (all(map(math.isfinite, numbers)) and self.speed > 0 and legs and min(legs) > 0):
            raise Refused(f"Walker {self.name} needs a positive speed and two or more different points.")

    def numbers(self) -> list[float]:
        """As scene files store it: speed, start time, repeat, then x and y of each point."""
        return [self.speed, self.start_time, float(self.repeat), *(v for point in self.path for v in point)]

    @classmethod
    def from_numbers(cls, name: str, numbers: Sequence[float]) -> "Walk":
        if len(numbers) < 7 or len(numbers) % 2 == 0:
            raise Refused(f"Walker {name} needs speed, start time, repeat, then two or more x y pairs.")
        path = tuple(zip(numbers[3::2], numbers[4::2], strict=True))
        return cls(name, path, numbers[0], numbers[1], bool(numbers[2]))


class Walker:
    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        self._legs = list(pairwise(walk.path + walk.path[-2::-1] if walk.repeat else walk.path))
        self._length = sum(math.dist(*leg) for leg in self._legs)
        self._walked = 0.0
        self.pose = self._pose_after(0.0)
        """x, y and yaw."""

    def advance(self, time: float, duration: float, drone: Point, vehicle: Vehicle) -> None:
        if time < self.walk.start_time:
            return
        walked = self._walked + self.walk.speed * duration
        pose = self._pose_after(walked)
        gap = math.dist(pose[:2], drone[:2])
        in_the_way = (
            drone[2] - vehicle.half_height < BODY_HEIGHT + COURTESY
            and gap < BODY_RADIUS + vehicle.radius + COURTESY
            and gap < math.dist(self.pose[:2], drone[:2])
        )
        if not in_the_way:
            self._walked, self.pose = walked, pose

    def _pose_after(self, walked: float) -> Point:
        left = walked % self._length if self.walk.repeat else walked
        for (x, y), (end_x, end_y) in self._legs:
            length = math.hypot(end_x - x, end_y - y)
            share = min(left / length, 1.0)
            pose = (x + share * (end_x - x), y + share * (end_y - y), math.atan2(end_y - y, end_x - x))
            if left < length:
                break
            left -= length
        return pose
