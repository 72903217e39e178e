"""Reading a route file. Its content decides the format, since tools and people name files freely."""

import json
import re
from pathlib import Path

import pydantic
import pydantic_core
from lxml import etree

from wayhawk.routes.drawing import Drawing
from wayhawk.routes.geojson import read_geojson
from wayhawk.routes.gpx import read_gpx
from wayhawk.routes.kml import read_kml, unzip_kml
from wayhawk.routes.limits import MAX_BYTES, MAX_NODES, at_most
from wayhawk.routes.placing import place
from wayhawk.routes.qgc_plan import read_plan
from wayhawk.routes.route import Route
from wayhawk.routes.table import read_table
from wayhawk.routes.waypoints import read_waypoints
from wayhawk.wire.errors import Refused


def read_route(path: Path, line: str | None = None) -> Route:
    """The route and fences in a file. `line` picks one of several lines, by name or by number from 1."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        at_most(MAX_BYTES, len(data), "bytes")
        return place(_read(data), line)
    except OSError as error:
        raise Refused(f"cannot read the route {path}: {error.strerror}") from None
    except Refused as error:
        raise Refused(f"{path}: {error}") from None


def _read(data: bytes) -> Drawing:
    if data.startswith(b"PK\x03\x04"):
        return _read_xml(unzip_kml(data))
    # A legacy code page can spoil only names: a spoilt number is refused.
    text = data.decode(json.detect_encoding(data), "replace")
    start = text.lstrip()[:1]
    if not start:
        raise Refused("it is empty")
    if start == "<":
        return _read_xml(data)
    if start == "{":
        return _read_json(text)
    at_most(MAX_NODES, max(text.count("\n"), text.count("\r")), "lines")
    if re.search(r'^"?QGC\sWPL', text.lstrip()[:4096], re.MULTILINE):
        return read_waypoints(text)
    return read_table(text)


def _read_xml(data: bytes) -> Drawing:
    at_most(MAX_NODES, data.count(b"<"), "XML tags")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise Refused(f"it is not valid XML: {error.msg}") from None
    if next(root.iter(etree.Entity), None) is not None:
        raise Refused("it uses XML entities of its own, which are never expanded: write their text out")
    kind = etree.QName(root).localname
    if kind == "gpx":
        return read_gpx(root)
    if kind in ("kml", "Document", "Folder", "Placemark"):
        return read_kml(root)
    raise Refused(f"it is XML that begins <{kind:.40}>, not GPX or KML")


def _read_json(text: str) -> Drawing:
    at_most(MAX_NODES, text.count("[") + text.count("{"), "JSON arrays and objects")
    try:
        document = pydantic_core.from_json(text)
    except ValueError as error:
        raise Refused(f"it is not valid JSON: {error}") from None
    if "mission" in document:
        try:
            return read_plan(document)
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            reason = "Input should be an object" if problem["type"] == "model_type" else problem["msg"]
            raise Refused(f"{'.'.join(map(str, problem['loc']))}: {reason}") from None
    if "type" in document:
        return read_geojson(document)
    raise Refused("it is JSON, but neither a QGroundControl plan (no 'mission') nor GeoJSON (no 'type')")
