"""CSV, in latitude and longitude or in local metres."""

import csv
import io
from itertools import groupby, islice

from wayhawk.routes import cells
from wayhawk.routes.columns import ALTITUDES, TITLE_LINES, Header, find_header
from wayhawk.routes.drawing import Altitude, Area, Drawing, Line, Position, Reference, label, on_earth
from wayhawk.routes.limits import MAX_POINTS, at_most
from wayhawk.routes.shapes import ROLE_KEYS, marked_inclusion
from wayhawk.wire.errors import Refused

Row = dict[str, str]
"""Cells by their column's meaning, and under "where" the line that they are on."""


def read_table(text: str) -> Drawing:
    try:
        header = find_header([line.rstrip("\n") for line in islice(io.StringIO(text, None), TITLE_LINES)])
        rows = _rows(text, header)
    except csv.Error as error:
        raise Refused(f"it is not readable as CSV: {error}") from None
    return _Table(header, rows).drawing()


def _rows(text: str, header: Header) -> list[Row]:
    lines = islice(io.StringIO(text.rstrip("\x1a\0"), None), header.line, None)
    # Strict, or a quotation mark left open would swallow the rest of the route.
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in lines),
        delimiter=header.delimiter,
        skipinitialspace=True,
        strict=True,
    )
    rows: list[Row] = []
    for values in reader:
        where = f"line {header.line + reader.line_num}"
        row = {
            meaning: values[column.place].strip() if column.place < len(values) else ""
            for meaning, column in header.columns.items()
        }
        if not "".join(values).strip() or _is_comment(values[0], row, header, where):
            continue
        if all(row[axis] == header.columns[axis].title for axis in header.axes):
            continue
        if "".join(values[header.width :]).strip():
            raise Refused(
                f"{where} has {len(values)} cells under {header.width} column names: "
                "with decimal commas, part the cells with semicolons"
            )
        rows.append(row | {"where": where})
        at_most(MAX_POINTS, len(rows), "rows")
    return rows


def _is_comment(first: str, row: Row, header: Header, where: str) -> bool:
    if not first.startswith("#"):
        return False
    if first.startswith("# ") or not any(char.isdigit() for axis in header.axes for char in row[axis]):
        return True
    # It may be a point named "#3", a point commented out, or a spreadsheet's "#REF!".
    raise Refused(f"{where} begins {first!r:.40}: remove the '#', or put a space after it to make a comment")


class _Table:
    def __init__(self, header: Header, rows: list[Row]) -> None:
        self._header, self._rows = header, rows
        self._geographic = header.axes[0] == "longitude"
        numeric = [meaning for meaning in header.columns if meaning not in ROLE_KEYS]
        self._mark = cells.decimal_mark((row[key] for row in rows for key in numeric), header.delimiter)
        known: dict[str, Reference] = {above: above for above in ALTITUDES}
        if not self._geographic:
            known["up"] = "local_origin"
        self._height = next((pair for pair in known.items() if pair[0] in header.columns), None)

    def drawing(self) -> Drawing:
        drawing = Drawing(self._geographic)
        route: list[Position] = []
        for name, group in groupby(self._rows, _fence_name):
            if name:
                drawing.areas += self._fences(name, list(group))
            else:
                route += map(self._position, group)
        if self._header.axes == ("x", "y") and _looks_like_degrees(route):
            raise Refused("x and y look like degrees: name them longitude and latitude, or east and north")
        if route:
            drawing.lines.append(Line("table", route))
        for meaning, column in self._header.columns.items():
            if meaning in ("height", "up") and self._height is None:
                drawing.skipped.append(
                    f"the column {label(column.title)!r}, which does not say what it is measured from: "
                    "name it alt_rel, alt_agl or alt_amsl"
                )
        return drawing

    def _fences(self, name: str, rows: list[Row]) -> list[Area]:
        inclusion = marked_inclusion(name, anywhere=True)
        if inclusion is None:
            raise Refused(f"{rows[0]['where']}: the fence {name!r} must say 'keep in' or 'keep out'")
        circles = [row for row in rows if row.get("radius")]
        areas = [
            Area(name, inclusion, [[self._position(row)]], self._length(row, "radius")) for row in circles
        ]
        if outline := [self._position(row) for row in rows if not row.get("radius")]:
            areas.append(Area(name, inclusion, [outline]))
        return areas

    def _position(self, row: Row) -> Position:
        altitude = None
        if self._height and row[self._height[0]]:
            altitude = Altitude(self._length(row, self._height[0]), self._height[1])
        if not self._geographic:
            east, north = (self._length(row, axis) for axis in self._header.axes)
            return Position(east, north, altitude)
        latitude = cells.degrees(row["latitude"], "NS", f"{row['where']}: the latitude")
        longitude = cells.degrees(row["longitude"], "EW", f"{row['where']}: the longitude")
        return on_earth(latitude, longitude, row["where"], altitude)

    def _length(self, row: Row, meaning: str) -> float:
        column = self._header.columns[meaning]
        return column.scale * cells.length(row[meaning], self._mark, f"{row['where']}: {label(column.title)}")


def _fence_name(row: Row) -> str:
    marked = (row[key] for key in ROLE_KEYS if marked_inclusion(row.get(key, "")) is not None)
    return label(row.get("fence") or next(marked, ""))


def _looks_like_degrees(route: list[Position]) -> bool:
    """GIS programs call longitude and latitude X and Y. Read as metres, such a route spans a hand's width."""
    return len({position[:2] for position in route}) > 1 and all(
        max(abs(x), abs(y)) <= 180 and max(abs(x - route[0].x), abs(y - route[0].y)) < 0.5
        for x, y, _ in route
    )
