"""KML, and the KMZ archive that holds it."""

import io
import zipfile
import zlib

from lxml import etree
from lxml.etree import _Element as Element

from wayhawk.routes.drawing import Altitude, Drawing, Position, Reference, label, number, on_earth
from wayhawk.routes.limits import MAX_BYTES, MAX_POINTS, at_most
from wayhawk.routes.shapes import Shape
from wayhawk.wire.errors import Refused

# The other modes, the default among them, clamp the line to the ground or measure from the sea floor.
_REFERENCE_OF_MODE: dict[str, Reference] = {"absolute": "sea_level", "relativeToGround": "terrain"}
_GEOMETRIES = ("{*}Point", "{*}LineString", "{*}Track", "{*}Polygon", "{*}LinearRing")
_QGC_SURVEY_STYLE = "#SurveyPolygonStyle"


def unzip_kml(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [n for n in archive.namelist() if n.lower().endswith(".kml") and "__MACOSX" not in n]
            names = ["doc.kml"] if "doc.kml" in names else names
            if len(names) != 1:
                raise Refused(
                    f"it is a zip archive with {len(names)} KML files, and a KMZ has one or a doc.kml "
                    "(save a spreadsheet as CSV)"
                )
            # Python inflates other methods without bound.
            if archive.getinfo(names[0]).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Refused("a KMZ must be compressed with Deflate: unzip it, and use the KML file")
            with archive.open(names[0]) as file:
                content = file.read(MAX_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise Refused(f"the zip archive is damaged or encrypted: {error}") from None
    at_most(MAX_BYTES, len(content), "bytes once unzipped")
    return content


def read_kml(root: Element) -> Drawing:
    drawing = Drawing()
    for count, placemark in enumerate(root.iter("{*}Placemark"), 1):
        name = label(placemark.findtext("{*}name")) or f"placemark {count}"
        if placemark.find(".//{*}Placemark") is not None:
            raise Refused(f"line {placemark.sourceline}: a Placemark cannot hold another")
        if placemark.findtext("{*}styleUrl") == _QGC_SURVEY_STYLE:
            drawing.skipped.append(f"{name!r}, the outline of a survey")
            continue
        shape = Shape(drawing, name, _properties(placemark))
        for geometry in placemark.iter(*_GEOMETRIES):
            _add(shape, geometry, drawing.skipped)
    for link in root.iter("{*}NetworkLink"):
        drawing.skipped.append(f"line {link.sourceline}: a NetworkLink, which is never followed")
    return drawing


def _properties(placemark: Element) -> dict[str, str | None]:
    typed = {data.get("name", ""): data.text for data in placemark.iter("{*}SimpleData")}
    return typed | {data.get("name", ""): data.findtext("{*}value") for data in placemark.iter("{*}Data")}


def _add(shape: Shape, geometry: Element, skipped: list[str]) -> None:
    kind = etree.QName(geometry).localname
    if kind == "Polygon":
        outlines = geometry.findall("{*}outerBoundaryIs/{*}LinearRing")
        if len(outlines) != 1:
            raise Refused(f"the polygon {shape.name!r} needs one outerBoundaryIs")
        holes = geometry.findall("{*}innerBoundaryIs/{*}LinearRing")
        shape.add_polygon([_positions(ring, None) for ring in outlines + holes])
    elif kind == "LinearRing":
        if next(geometry.iterancestors("{*}Polygon"), None) is None:
            shape.add_polygon([_positions(geometry, None)])
    else:
        mode = label(geometry.findtext("{*}altitudeMode"))
        positions = _positions(geometry, _REFERENCE_OF_MODE.get(mode))
        if kind == "Point":
            for position in positions:
                shape.add_place(position)
            return
        shape.add_line(positions)
        if mode not in _REFERENCE_OF_MODE and any(
            position.altitude and position.altitude.metres for position in _positions(geometry, "terrain")
        ):
            skipped.append(f"the altitudes of {shape.name!r}, whose mode is {mode or 'clampToGround'}")


def _positions(geometry: Element, above: Reference | None) -> list[Position]:
    # People type spaces beside the commas, although only tuples may be parted by them.
    text = " ".join((geometry.findtext("{*}coordinates") or "").split()).replace(" ,", ",").replace(", ", ",")
    at_most(MAX_POINTS, text.count(" ") + 1, "points")
    tuples = [entry.split(",") for entry in text.split()]
    tuples += [(entry.text or "").split() for entry in geometry.iterchildren("{*}coord")]
    positions = []
    for count, values in enumerate(tuples, 1):
        where = f"line {geometry.sourceline}, point {count}"
        if len(values) not in (2, 3):
            raise Refused(
                f"{where}: {','.join(values)!r:.60} is not longitude,latitude[,altitude] with decimal points"
            )
        altitude = None
        if above and len(values) == 3:
            altitude = Altitude(number(values[2], f"{where}: the altitude"), above)
        positions.append(on_earth(values[1], values[0], where, altitude))
    return positions
