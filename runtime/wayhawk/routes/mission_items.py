"""MAVLink mission items, as both ground stations save them, into a line and fences."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from wayhawk.routes.drawing import Altitude, Area, Drawing, Line, Position, Reference, on_earth
from wayhawk.wire.errors import Refused

_REFERENCE_OF_FRAME: dict[int, Reference] = {
    mavlink.MAV_FRAME_GLOBAL: "sea_level",
    mavlink.MAV_FRAME_GLOBAL_INT: "sea_level",
    mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT: "home",
    mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT: "home",
    mavlink.MAV_FRAME_GLOBAL_TERRAIN_ALT: "terrain",
    mavlink.MAV_FRAME_GLOBAL_TERRAIN_ALT_INT: "terrain",
}
_LANDINGS = {"NAV_LAND", "NAV_VTOL_LAND"}
# Others hold a position too, such as a camera's region of interest, but the aircraft does not go there.
_VISITS = _LANDINGS | {
    "NAV_WAYPOINT",
    "NAV_SPLINE_WAYPOINT",
    "NAV_ARC_WAYPOINT",
    "NAV_TAKEOFF",
    "NAV_VTOL_TAKEOFF",
    "NAV_LOITER_UNLIM",
    "NAV_LOITER_TURNS",
    "NAV_LOITER_TIME",
    "NAV_LOITER_TO_ALT",
    "NAV_PAYLOAD_PLACE",
}
_ENDINGS = {"NAV_RETURN_TO_LAUNCH", "NAV_LOITER_UNLIM"}
# pymavlink does not name this one yet.
_HOME_CIRCLE = 5005


class Item(NamedTuple):
    where: str
    command: int
    frame: int
    params: list[float]
    """All seven; NaN where one is not set."""

    @property
    def name(self) -> str:
        entry = mavlink.enums["MAV_CMD"].get(self.command)
        return str(entry.name).removeprefix("MAV_CMD_") if entry else "an unknown command"

    @property
    def has_position(self) -> bool:
        """Latitude and longitude both zero or unset mean "wherever the aircraft is"."""
        return any(value != 0 and not math.isnan(value) for value in self.params[4:6])

    def position(self) -> Position:
        if self.frame not in _REFERENCE_OF_FRAME:
            raise Refused(f"{self.where}: frame {self.frame} has no latitude and longitude: use 0, 3 or 10")
        return on_earth(self.params[4], self.params[5], self.where, self.altitude())

    def altitude(self) -> Altitude | None:
        # A landing's altitude is the ground's, and ArduPilot takes zero as "stay at this height".
        metres = self.params[6]
        if self.name in _LANDINGS or metres == 0 or not math.isfinite(metres):
            return None
        above = _REFERENCE_OF_FRAME.get(self.frame)
        return Altitude(metres, above) if above else None


def add_mission(drawing: Drawing, items: Iterable[Item], home: Position | None) -> None:
    positions: list[Position] = []
    ended_by = None
    remaining = iter(items)
    for item in remaining:
        title = f"{item.where}: {item.name} ({item.command})"
        if item.name.startswith("NAV_FENCE_POLYGON"):
            drawing.areas.append(_polygon(item, remaining))
        elif item.name.startswith("NAV_FENCE_CIRCLE"):
            inclusion = item.name.endswith("INCLUSION")
            drawing.areas.append(Area(item.where, inclusion, [[item.position()]], item.params[0]))
        elif item.command == _HOME_CIRCLE:
            drawing.areas.append(home_circle(item.where, home, item.params[0]))
        elif ended_by:
            drawing.skipped.append(f"{title}, which comes after {ended_by}")
        elif item.name in _VISITS and (item.has_position or positions):
            here = item.position() if item.has_position else positions[-1]._replace(altitude=item.altitude())
            positions.append(here)
            if item.name != "NAV_WAYPOINT":
                drawing.skipped.append(f"{title}, except for its position")
            elif item.params[0] > 0:
                drawing.skipped.append(f"{item.where}: a hold of {item.params[0]:g} s")
        else:
            drawing.skipped.append(title)
        if item.name in _ENDINGS:
            ended_by = ended_by or item.name
    if positions:
        drawing.lines.append(Line("mission", positions))


def home_circle(name: str, home: Position | None, radius: float) -> Area:
    if home is None:
        raise Refused(f"{name} is a fence around home, but the file has no home position")
    return Area(f"{name}, around home", True, [[home]], radius)


def _polygon(first: Item, remaining: Iterator[Item]) -> Area:
    """Each vertex is an item, whose first parameter counts the vertices of its polygon."""
    count = first.params[0]
    vertices = [first, *islice(remaining, int(count) - 1 if 1 <= count < 2**16 else 0)]
    if len(vertices) != count or any((v.command, v.params[0]) != (first.command, count) for v in vertices):
        raise Refused(f"{first.where}: a fence of {count:g} vertices starts here, but they do not all follow")
    return Area(first.where, first.name.endswith("INCLUSION"), [[vertex.position() for vertex in vertices]])
