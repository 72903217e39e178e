"""A small room, and a goal that flies the aircraft straight at something in it."""

import math
import random
from dataclasses import dataclass

from wayhawk.wire.messages import Floats, Point, Vehicle
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.scenes.model import Body, Light, Material, Part, Rgb, Scene

HEIGHT = 3.4
HALF_WIDTH = 3.0
BEHIND = 2.0
START_HEIGHT = 1.3
GREY, RED, BLUE = (0.6, 0.6, 0.6), (0.9, 0.0, 0.0), (0.0, 0.0, 0.9)


@dataclass(frozen=True)
class Course:
    """Laid out along `yaw` from the origin, so that the map's grid meets it at any angle."""

    obstacle: str
    """`wall`: stop just short of it. `crate`: go to it. `pillar`: pass it."""
    distance: float
    """From the start to the obstacle's face."""
    yaw: float
    goal: str
    final_gap: float
    """About how near the hull will come to the face."""

    @classmethod
    def draw(cls, rng: random.Random, vehicle: Vehicle) -> "Course":
        obstacle = rng.choice(["wall", "wall", "crate", "pillar"])
        distance = rng.uniform(2.4, 2.9) if vehicle.max_speed < 1 else rng.uniform(4.5, 6.0)
        final_gap = {"wall": rng.uniform(0.25, 0.45), "crate": 0.7, "pillar": 0.2}[obstacle]
        goals = {
            "wall": f"move forward {distance - vehicle.radius - final_gap:.2f} m",
            "crate": "go to the crate",
            "pillar": f"move forward {distance + 1.6:.2f} m",
        }
        return cls(obstacle, distance, rng.uniform(-math.pi, math.pi), goals[obstacle], final_gap)

    @property
    def start(self) -> Point:
        return 0.0, 0.0, START_HEIGHT

    def ahead(self, position: Floats) -> float:
        """How far the obstacle's face still is."""
        return float(self.distance - position[0] * math.cos(self.yaw) - position[1] * math.sin(self.yaw))

    def crossing(self, rng: random.Random, time: float) -> Walk:
        """A walk from side to side, which cuts the line to the obstacle at that time."""
        along, side = self.distance - rng.uniform(0.35, 0.9), rng.choice([-1, 1]) * (HALF_WIDTH - 0.4)
        path = self._place(along, side), self._place(along, -side)
        speed = rng.uniform(0.9, 1.5)
        return Walk("person", path, speed, time - abs(side) / speed)

    def scene(self, walk: Walk | None = None) -> Scene:
        far = self.distance + (0.0 if self.obstacle == "wall" else 3.0)
        middle, half_length, half_height = (far - BEHIND) / 2, (far + BEHIND) / 2, HEIGHT / 2
        boxes: dict[str, tuple[Point, Point]] = {
            "floor": ((middle, 0, -0.1), (half_length, HALF_WIDTH, 0.1)),
            "ceiling": ((middle, 0, HEIGHT + 0.1), (half_length, HALF_WIDTH, 0.1)),
            "wall": ((far + 0.1, 0, half_height), (0.1, HALF_WIDTH, half_height)),
            "back_wall": ((-BEHIND - 0.1, 0, half_height), (0.1, HALF_WIDTH, half_height)),
            "left_wall": ((middle, HALF_WIDTH + 0.1, half_height), (half_length, 0.1, half_height)),
            "right_wall": ((middle, -HALF_WIDTH - 0.1, half_height), (half_length, 0.1, half_height)),
        }
        if self.obstacle == "crate":
            boxes["crate"] = (self.distance + 0.4, 0, 0.8), (0.4, 0.5, 0.8)
        if self.obstacle == "pillar":
            boxes["pillar"] = (self.distance + 0.2, 0, half_height), (0.2, 0.2, half_height)
        bodies = tuple(
            Body(name, name, (_box(*box, RED if name == "crate" else GREY),), yaw=self.yaw)
            for name, box in boxes.items()
        )
        scene = Scene(
            "fault_room", (2 * far, 2 * far, HEIGHT), bodies, (Light((0.3, 0.2, -1), (0.3, 0.3, 0.3)),)
        )
        person = Body("person", "person", (_box((0, 0, 0.9), (0.15, 0.25, 0.9), BLUE),))
        return scene.with_walker(person, walk) if walk else scene

    def _place(self, along: float, left: float) -> tuple[float, float]:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return along * cos - left * sin, along * sin + left * cos


def _box(centre: Point, half_size: Point, color: Rgb) -> Part:
    return Part("box", half_size, centre, material=Material(color, gloss=0.0))
