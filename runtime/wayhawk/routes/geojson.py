"""GeoJSON (RFC 7946): longitude first, heights above the ellipsoid."""

import json
from typing import Any

from wayhawk.routes.drawing import Altitude, Drawing, Position, label, number, on_earth
from wayhawk.routes.limits import MAX_POINTS, at_most
from wayhawk.routes.shapes import Shape
from wayhawk.wire.errors import Refused

_WGS84_NAMES = ("CRS84", "4326", "4979")


def read_geojson(document: dict[str, Any]) -> Drawing:
    # The 2008 specification allowed other coordinate systems, and GIS programs still write them.
    system = json.dumps(document.get("crs"))
    if system != "null" and not any(name in system for name in _WGS84_NAMES):
        raise Refused(f"its coordinate system is {system:.120}: export it as WGS 84 (EPSG:4326)")
    drawing = Drawing()
    collection = document.get("type") == "FeatureCollection"
    features = _array(document.get("features"), "features") if collection else [document]
    for count, entry in enumerate(features, 1):
        feature = _object(entry, f"feature {count}")
        properties = _object(feature.get("properties") or {}, f"feature {count}: properties")
        name = label(properties.get("name") or properties.get("Name") or properties.get("title"))
        shape = Shape(drawing, name or f"feature {count}", properties)
        geometry = feature.get("geometry") if feature.get("type") == "Feature" else feature
        if geometry is None:
            drawing.skipped.append(f"{shape.name!r}, which has no geometry")
        else:
            _add(shape, geometry)
    return drawing


def _add(shape: Shape, entry: object) -> None:
    where = repr(shape.name)
    geometry = _object(entry, f"{where}: the geometry")
    kind = str(geometry.get("type"))
    if kind == "GeometryCollection":
        for member in _array(geometry.get("geometries"), f"{where}: geometries"):
            _add(shape, member)
        return
    single = kind.removeprefix("Multi")
    if single not in ("Point", "LineString", "Polygon"):
        raise Refused(f"{where}: {kind!r:.40} is not a GeoJSON geometry type")
    coordinates = _array(geometry.get("coordinates"), f"{where}: coordinates")
    for part in [coordinates] if single == kind else coordinates:
        if single == "Point":
            shape.add_place(_position(part, where))
        elif single == "LineString":
            shape.add_line(_positions(part, where))
        else:
            shape.add_polygon([_positions(ring, where) for ring in _array(part, f"{where}: a polygon")])


def _positions(entry: object, where: str) -> list[Position]:
    entries = _array(entry, f"{where}: a line")
    return [_position(position, f"{where}, point {count}") for count, position in enumerate(entries, 1)]


def _position(entry: object, where: str) -> Position:
    if not isinstance(entry, list) or not 2 <= len(entry) <= 4:
        raise Refused(f"{where}: {entry!r:.40} is not [longitude, latitude]")
    if len(entry) == 4 and all(isinstance(value, int) for value in entry):
        raise Refused(f"{where}: {entry!r:.40} seems to have decimal commas: use decimal points")
    height = entry[2] if len(entry) > 2 else None
    altitude = None if height is None else Altitude(number(height, f"{where}: the height"), "ellipsoid")
    return on_earth(entry[1], entry[0], where, altitude)


def _array(entry: object, what: str) -> list[Any]:
    if not isinstance(entry, list):
        raise Refused(f"{what} must be an array, not {entry!r:.40}")
    at_most(MAX_POINTS, len(entry), "points or features")
    return entry


def _object(entry: object, what: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise Refused(f"{what} must be an object, not {entry!r:.40}")
    return entry
