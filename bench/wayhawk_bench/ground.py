"""The truth about a scene, and what it means to have reached something in it."""

import base64
import difflib
import math
import re
import zlib
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from wayhawk import boxes
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats, Point, Vehicle
from wayhawk.wire.simulator import Survey
from wayhawk_bench import grid
from wayhawk_bench.grid import Cells
from wayhawk_bench.tasks import Leg, Task, is_point

REACH = 1.0
PERSON_REACH = (2.0, 3.0)
POINT_REACH = 0.5
POINT_REACH_PER_METRE = 0.01
MAX_CELLS = 500_000_000

Count = Annotated[int, Field(ge=0)]


class StoredSurvey(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    boxes: dict[str, tuple[Point, Point]]
    origin: Point
    cell: float = Field(ge=0.005)
    shape: tuple[Count, Count, Count]
    occupied: str
    """One bit for each cell in C order, deflated, in Base64."""

    @classmethod
    def of(cls, survey: Survey) -> "StoredSurvey":
        return cls(
            boxes={name: np.round(box, 4).tolist() for name, box in survey.boxes.items()},
            origin=survey.origin.tolist(),
            cell=survey.cell,
            shape=survey.occupied.shape,
            occupied=base64.b64encode(zlib.compress(np.packbits(survey.occupied).tobytes())).decode(),
        )

    def cells(self) -> Cells:
        count = math.prod(self.shape)
        if count > MAX_CELLS:
            raise Refused(f"A scene's occupancy has more than {MAX_CELLS} cells.")
        size = (count + 7) // 8
        try:
            packed = zlib.decompressobj().decompress(base64.b64decode(self.occupied), size + 1)
        except (ValueError, zlib.error) as error:
            raise Refused(f"A scene's occupancy is damaged: {error}") from None
        if len(packed) != size:
            raise Refused("A scene's occupancy does not have the size that it states.")
        return np.unpackbits(np.frombuffer(packed, np.uint8), count=count).view(np.bool_).reshape(self.shape)


def kind_of(body: str) -> str:
    return re.sub(r"_\d+$", "", body.rpartition("/")[2])


class Ground:
    """Always made from the stored form, so that a trial scores the same in flight and offline."""

    def __init__(self, stored: StoredSurvey, vehicle: Vehicle | None = None) -> None:
        self.stored, self.vehicle = stored, vehicle or Vehicle()
        self.boxes: dict[str, Floats] = {name: np.array(box) for name, box in stored.boxes.items()}
        self.origin: Floats = np.array(stored.origin)
        self.cell = stored.cell
        self.occupied = stored.cells()

    def in_cells(self, points: Floats) -> Floats:
        return np.ascontiguousarray((points - self.origin) / self.cell)

    def check(self, task: Task) -> None:
        for name in (str(name) for leg in task.targets if not is_point(leg) for name in leg):
            if name not in self.boxes:
                like = difflib.get_close_matches(name, self.boxes, 3)
                hint = f" Did you mean {' or '.join(like)}?" if like else ""
                raise Refused(f"Task {task.id}: {task.scene} has no body {name!r} that collides.{hint}")

    def centres(self, leg: Leg) -> Floats:
        if is_point(leg):
            return np.array([leg], np.float64)
        return np.array([self.boxes[str(name)].mean(axis=0) for name in leg])

    def reach_of(self, body: str) -> tuple[float, float]:
        """The least and most distance from the drone's centre to the body's box that count as there."""
        least, most = PERSON_REACH if kind_of(body) == "person" else (0.0, REACH)
        return least, most + self.vehicle.radius

    def wrong_ones(self, leg: Leg) -> list[str]:
        kinds = {kind_of(str(name)) for name in leg}
        return [name for name in self.boxes if name not in leg and kind_of(name) in kinds]

    def clear(self, points: Floats, radius: float) -> bool:
        """Whether a sphere that follows the points is sure to touch nothing fixed."""
        return not grid.sweep_touches(self.occupied, self.in_cells(points), radius / self.cell, -0.5)

    def struck(self, points: Floats) -> bool:
        """Whether a hull that followed the points is sure to have been inside something."""
        core = min(self.vehicle.radius, self.vehicle.half_height)
        return grid.sweep_touches(self.occupied, self.in_cells(points), core / self.cell, 0.5)

    def in_sight(self, body: str, points: Floats) -> Cells:
        """Whether a clear line runs to the nearest point, the centre or the top of the body's box."""
        box = self.boxes[body]
        centre = box.mean(axis=0)
        # The hair's breadth takes in a cell that the body only just touches.
        own = np.floor(self.in_cells(box) + np.array([[-0.01], [0.01]]))
        starts, seen = self.in_cells(points), np.zeros(len(points), np.bool_)
        for end in (np.clip(points, box[0], box[1]), centre, np.array([*centre[:2], box[1, 2]])):
            ends = self.in_cells(np.broadcast_to(end, points.shape))
            seen |= grid.lines_clear(self.occupied, starts, ends, own)
        return seen

    def at(self, leg: Leg, points: Floats, flown: Floats | float = 0.0, spare: float = 0.0) -> Cells:
        """Which points lie in the leg's success region, with `spare` metres to spare."""
        if is_point(leg):
            off = np.linalg.norm(points - self.centres(leg), axis=1)
            return np.asarray(off <= POINT_REACH + POINT_REACH_PER_METRE * flown - spare)
        inside = np.zeros(len(points), np.bool_)
        wrong = self.wrong_ones(leg)
        for body in map(str, leg):
            least, most = self.reach_of(body)
            distance = boxes.distance(self.boxes[body], points)
            near = np.flatnonzero((distance <= most - spare) & (distance >= (least and least + spare)))
            for other in wrong:
                near = near[boxes.distance(self.boxes[other], points[near]) >= distance[near] + spare]
            inside[near[self.in_sight(body, points[near])]] = True
        return inside
