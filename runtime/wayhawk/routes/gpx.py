"""GPX 1.0 and 1.1."""

from collections.abc import Iterable

from lxml.etree import _Element as Element

from wayhawk.routes.drawing import Drawing, Position, label, on_earth
from wayhawk.routes.shapes import Shape


def read_gpx(root: Element) -> Drawing:
    drawing = Drawing()
    for count, line in enumerate(root.iterchildren("{*}rte", "{*}trk"), 1):
        # A track's segments are one journey, broken where the recording paused.
        points = line.iter("{*}rtept", "{*}trkpt")
        _shape(drawing, line, f"line {count}").add_line(_positions(points))
    for place in root.iterchildren("{*}wpt"):
        _shape(drawing, place, "a waypoint").add_place(*_positions([place]))
    if root.find(".//{*}ele") is not None:
        drawing.skipped.append("elevations: GPX does not say what they are measured from, or of")
    return drawing


def _shape(drawing: Drawing, element: Element, unnamed: str) -> Shape:
    name = label(element.findtext("{*}name")) or unnamed
    return Shape(drawing, name, {"type": element.findtext("{*}type")})


def _positions(points: Iterable[Element]) -> list[Position]:
    return [on_earth(point.get("lat"), point.get("lon"), f"line {point.sourceline}") for point in points]
