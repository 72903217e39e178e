"""Seeded placing of the side room, the racks, and the stock and screens on the open floor."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from wayhawk_sim.scenes.building import partition
from wayhawk_sim.scenes.floor_plan import FloorPlan, Rect
from wayhawk_sim.scenes.kit import CORNERS
from wayhawk_sim.scenes.model import Body
from wayhawk_sim.scenes.storage import BAY, PALLET, POST, RACK_DEPTH, pallet_stack, rack

T = TypeVar("T")

SIDE_ROOM = "side_room"
_PARTITION = 0.16
_FLOOR_PER_BAY = 26.0
_RACK_COLORS = (
    ((0.12, 0.25, 0.55), (0.92, 0.45, 0.1)),
    ((0.5, 0.53, 0.56), (0.92, 0.45, 0.1)),
    ((0.12, 0.25, 0.55), (0.9, 0.74, 0.15)),
    ((0.16, 0.38, 0.3), (0.88, 0.5, 0.14)),
)
_WALL_COLORS = ((0.92, 0.9, 0.84), (0.8, 0.86, 0.9), (0.84, 0.88, 0.8))


def pick(random: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(random.integers(len(choices)))]


def side_room(plan: FloorPlan, height: float, random: np.random.Generator) -> Body:
    """In a corner, walled to the roof, with one doorway."""
    i, j = pick(random, CORNERS)
    corner_x, corner_y = i * plan.hall.east, j * plan.hall.north
    x, y = corner_x - i * random.uniform(5.5, 7.0), corner_y - j * random.uniform(5.5, 7.0)
    plan.room = Rect.spanning((x, y), (corner_x, corner_y))
    along_x = Rect.spanning((x, y), (corner_x, y + j * _PARTITION))
    along_y = Rect.spanning((x, y + j * _PARTITION), (x + i * _PARTITION, corner_y))
    start, width = random.uniform(1.2, 2.2), random.uniform(1.9, 2.4)
    if random.random() < 0.5:
        door = along_x._replace(west=along_x.west + start, east=along_x.west + start + width)
        pieces = [along_x._replace(east=door.west), along_x._replace(west=door.east), along_y]
        approach = door._replace(south=door.south - 2.2, north=door.north + 2.2)
    else:
        door = along_y._replace(south=along_y.south + start, north=along_y.south + start + width)
        pieces = [along_y._replace(north=door.south), along_y._replace(south=door.north), along_x]
        approach = door._replace(west=door.west - 2.2, east=door.east + 2.2)
    plan.structures += pieces
    plan.keep_clear.append(approach.grown(0.1))
    return partition(SIDE_ROOM, pieces, height, pick(random, _WALL_COLORS), door)


def racks(plan: FloorPlan, random: np.random.Generator) -> list[Body]:
    """Blocks of parallel rows that grow from the hall's corners, until there are enough bays."""
    colors, levels = pick(random, _RACK_COLORS), 3
    wanted = plan.hall.size[0] * plan.hall.size[1] / _FLOOR_PER_BAY * random.uniform(0.85, 1.1)
    bodies: list[Body] = []
    for _ in range(40):
        (i, j), crosswise, bays = pick(random, CORNERS), random.random() < 0.5, pick(random, (2, 3, 3, 4))
        half_along, half_across = (plan.hall.east, plan.hall.north)[:: 1 if crosswise else -1]
        start = half_along - pick(random, (0.1, random.uniform(2.6, 3.6), random.uniform(2.6, 3.6)))
        across = half_across - pick(random, (0.1, random.uniform(3.2, 4.2)))
        for _ in range(random.integers(2, 5)):
            ends = (i * start, j * across), (i * (start - bays * BAY - POST), j * (across - RACK_DEPTH))
            area = Rect.spanning(*ends) if crosswise else Rect.spanning(ends[0][::-1], ends[1][::-1])
            if wanted > 1 and plan.has_room_for_structure(area):
                plan.structures.append(area)
                bodies.append(rack(f"rack_{len(bodies) + 1}", area, levels, colors, random))
                wanted -= bays
            across -= RACK_DEPTH + random.uniform(2.6, 3.8)
        levels = pick(random, (2, 3, 3))
    return bodies


def screens_and_stock(plan: FloorPlan, random: np.random.Generator) -> list[Body]:
    bodies: list[Body] = []
    for index in range(1, int(random.integers(1, 3)) + 1):
        size = (random.uniform(3.0, 4.5), _PARTITION)
        if area := _claim(plan, pick(random, (size, size[::-1])), random):
            bodies.append(partition(f"partition_{index}", [area], 2.6, pick(random, _WALL_COLORS)))
    for index in range(1, 7):
        tall = index <= 3
        columns, rows = pick(random, ((2, 1), (1, 2), (1, 3), (2, 2))) if tall else (1, 1)
        if area := _claim(plan, (columns * PALLET[0], rows * PALLET[1]), random, by_wall=not tall):
            bodies.append(pallet_stack(f"stock_{index}", area, (1.6, 2.2) if tall else (0.7, 1.4), random))
    return bodies


def _claim(
    plan: FloorPlan, size: tuple[float, float], random: np.random.Generator, by_wall: bool = False
) -> Rect | None:
    reach = np.array([plan.hall.east, plan.hall.north]) - np.array(size) / 2 - 0.1
    for _ in range(80):
        shares = random.uniform(-1, 1, 2)
        if by_wall:
            shares[random.integers(2)] = pick(random, (-1, 1))
        x, y = (shares * reach).tolist()
        area = Rect(x - size[0] / 2, y - size[1] / 2, x + size[0] / 2, y + size[1] / 2)
        if plan.has_room_for_structure(area):
            plan.structures.append(area)
            return area
    return None
