"""Who has which part of the floor. Everything here is aligned with the walls."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

AISLE = 2.3
"""The least width of an aisle, and of the clear floor in front of every object."""
FACINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Rect(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    @classmethod
    def spanning(cls, a: tuple[float, float], b: tuple[float, float]) -> "Rect":
        return cls(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))

    @classmethod
    def before(
        cls, point: tuple[float, float], facing: tuple[int, int], width: float, depth: float
    ) -> "Rect":
        """The floor in front of a point: `width` across and `depth` along the facing."""
        (x, y), (dx, dy) = point, facing
        return cls.spanning(
            (x - dy * width / 2, y - dx * width / 2),
            (x + dx * depth + dy * width / 2, y + dy * depth + dx * width / 2),
        )

    @property
    def centre(self) -> tuple[float, float]:
        return (self.west + self.east) / 2, (self.south + self.north) / 2

    @property
    def size(self) -> tuple[float, float]:
        return self.east - self.west, self.north - self.south

    def grown(self, margin: float) -> "Rect":
        return Rect(self.west - margin, self.south - margin, self.east + margin, self.north + margin)

    def holds(self, other: "Rect") -> bool:
        return (
            self.west <= other.west
            and self.south <= other.south
            and self.east >= other.east
            and self.north >= other.north
        )

    def meets(self, others: Iterable["Rect"]) -> bool:
        west, south, east, north = self
        return any(west < o.east and o.west < east and south < o.north and o.south < north for o in others)


@dataclass
class FloorPlan:
    hall: Rect
    structures: list[Rect] = field(default_factory=list)
    """Racks, partitions and stock: tall things that hide what is behind them."""
    objects: list[Rect] = field(default_factory=list)
    keep_clear: list[Rect] = field(default_factory=list)
    room: Rect | None = None

    def has_room_for_structure(self, area: Rect) -> bool:
        """It stands against a wall or an aisle away from it, and an aisle away from every other structure."""
        hall = self.hall
        gaps = (
            area.west - hall.west,
            area.south - hall.south,
            hall.east - area.east,
            hall.north - area.north,
        )
        return (
            all(0 <= gap <= 0.25 or gap >= AISLE for gap in gaps)
            and not area.grown(AISLE).meets([*self.structures, *([self.room] if self.room else [])])
            and not area.meets(self.keep_clear)
        )
