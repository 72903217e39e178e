"""Mission Planner's `.waypoints`, the plain-text `QGC WPL` format."""

import math
import re

from wayhawk.routes.drawing import Drawing, number
from wayhawk.routes.limits import MAX_POINTS, at_most
from wayhawk.routes.mission_items import Item, add_mission
from wayhawk.wire.errors import Refused

_COLUMNS = (
    *("the index", "the current flag", "the frame", "the command"),
    *("parameter 1", "parameter 2", "parameter 3", "parameter 4"),
    *("the latitude", "the longitude", "the altitude"),
)


def read_waypoints(text: str) -> Drawing:
    lines = [
        (f"line {count}", line)
        for count, raw in enumerate(text.splitlines(), 1)
        if (line := raw.replace('"', "").strip(" \t\xa0,;\x1a")) and not line.startswith("#")
    ]
    at_most(MAX_POINTS, len(lines) - 2, "mission items")
    header = lines[0][1].split()
    if header not in (["QGC", "WPL", "110"], ["QGC", "WPL", "120"]):
        raise Refused(f"it begins {lines[0][1]!r:.40}, but only QGC WPL 110 and 120 are known")
    rows = [_row(where, line) for where, line in lines[1:]]
    items = [item for _, item in rows]
    home = None
    # In version 110 row 0 is home, saved as a waypoint or, where it was never set, as command 0.
    if header[2] == "110" and rows and rows[0][0] == 0 and items[0].command in (0, 16):
        first = items.pop(0)
        home = first.position() if first.has_position else None
    drawing = Drawing()
    add_mission(drawing, items, home)
    return drawing


def _row(where: str, line: str) -> tuple[int, Item]:
    cells = line.replace(";", " ").split()
    if len(cells) == 1 or cells[0].endswith(","):
        cells = line.split(",")
    if len(cells) != 12:
        raise Refused(f"{where} has {len(cells)} columns, and a mission item has 12")
    # No ground station groups thousands, but a spreadsheet may: command 5001 must not be read as 5.001.
    for name, cell in zip(_COLUMNS[:4], cells, strict=False):
        if not re.fullmatch(r"[0-9]{1,6}([.,]0{1,2})?", cell.strip()):
            raise Refused(f"{where}: {name} is {cell!r:.40}, which is not a plain whole number")
    if all(mark in "".join(cells[4:11]) for mark in ".,"):
        raise Refused(f"{where} has both points and commas in its numbers: do not group thousands")
    values = [
        math.nan
        if column >= 4 and cell.strip().lower() == "nan"
        else number(cell.replace(",", "."), f"{where}: {name}")
        for column, (name, cell) in enumerate(zip(_COLUMNS, cells, strict=False))
    ]
    return int(values[0]), Item(where, command=int(values[3]), frame=int(values[2]), params=values[4:])
