"""Which shapes on a map are fences. GPX, KML, GeoJSON and CSV have no notion of one, so names decide."""

import re
from collections.abc import Mapping
from functools import cache

from wayhawk.routes.drawing import Area, Drawing, Line, Position, number
from wayhawk.wire.errors import Refused

HOW_TO_MARK = "begin its name with 'keep in' or 'keep out'"
ROLE_KEYS = ("fence", "type", "kind", "role")

_MARK = re.compile(
    r"(?<![a-z])(?:(?P<inside>keep[ _-]?in|inclusion)|keep[ _-]?out|exclusion|no[ _-]?fly|nfz)(?![a-z])",
    re.IGNORECASE,
)


def marked_inclusion(text: str, anywhere: bool = False) -> bool | None:
    """True for "keep in", False for "keep out", None for neither."""
    mark = _MARK.search(text) if anywhere else _MARK.match(text)
    return None if mark is None else mark["inside"] is not None


class Shape:
    """One named feature of a map, to which its geometry is added."""

    def __init__(self, drawing: Drawing, name: str, properties: Mapping[str, object]) -> None:
        self.name = name
        self._drawing = drawing
        self._properties = {key.strip().lower(): value for key, value in properties.items()}
        self._inclusion = cache(self._read_marks)

    def add_place(self, position: Position) -> None:
        radius = self._properties.get("radius")
        inclusion = self._inclusion(anywhere=radius is not None)
        if inclusion is None:
            self._drawing.places.append(position)
        else:
            metres = number(radius, f"the radius of the fence {self.name!r}")
            self._drawing.areas.append(Area(self.name, inclusion, [[position]], metres))

    def add_line(self, positions: list[Position]) -> None:
        # Only the start of the name counts here: "round the no-fly zone" is a route.
        inclusion = self._inclusion(anywhere=False)
        if not positions:
            return
        if inclusion is None:
            self._drawing.lines.append(Line(self.name, positions))
        elif positions[0][:2] == positions[-1][:2]:
            self._drawing.areas.append(Area(self.name, inclusion, [positions]))
        else:
            raise Refused(f"the line {self.name!r} is marked as a fence but does not end where it starts")

    def add_polygon(self, rings: list[list[Position]]) -> None:
        self._drawing.areas.append(Area(self.name, self._inclusion(anywhere=True), rings))

    def _read_marks(self, anywhere: bool) -> bool | None:
        marks = {marked_inclusion(self.name, anywhere)}
        marks |= {marked_inclusion(str(self._properties.get(key)).strip(), anywhere) for key in ROLE_KEYS}
        for key in ("inclusion", "exclusion"):
            flag = str(self._properties.get(key)).strip().lower()
            if flag in ("true", "yes", "1", "false", "no", "0"):
                marks.add((flag in ("true", "yes", "1")) == (key == "inclusion"))
        marks.discard(None)
        if len(marks) > 1:
            raise Refused(f"{self.name!r} is marked both as an inclusion and as an exclusion fence")
        return marks.pop() if marks else None
