"""One site, saved in every format as its tools save it."""

import io
import json
import math
import zipfile

ZURICH = (47.3977419, 8.545594)
ROUTE = [(0, 0), (0, 120.5), (80.25, 120.5), (80.25, 40), (1250.75, -310)]
SITE = [(-50, -400), (1400, -400), (1400, 200), (-50, 200)]
POND = [(20, 20), (60, 20), (60, 60), (20, 60)]


def geodetic(points, origin=ZURICH):
    """Latitudes and longitudes by Bowring's formula, so that the product's geodesy does not check itself."""
    a, e2 = 6378137.0, 6.69437999014e-3
    b = a * math.sqrt(1 - e2)
    lat, lon = map(math.radians, origin)
    normal = a / math.sqrt(1 - e2 * math.sin(lat) ** 2)
    result = []
    for east, north in points:
        out = normal * math.cos(lat) - north * math.sin(lat)
        z = normal * (1 - e2) * math.sin(lat) + north * math.cos(lat)
        p = math.hypot(out, east)
        u = math.atan2(z * a, p * b)
        latitude = math.atan2(z + e2 / (1 - e2) * b * math.sin(u) ** 3, p - e2 * a * math.cos(u) ** 3)
        longitude = (math.degrees(lon + math.atan2(east, out)) + 180) % 360 - 180
        result.append((round(math.degrees(latitude), 8), round(longitude, 8)))
    return result


def item(command, position=(0, 0), altitude=12, frame=3, first=0):
    params = [first, 0, 0, None, *position, altitude]
    return {"type": "SimpleItem", "command": command, "frame": frame, "params": params, "autoContinue": True}


def plan_of(items, home=ZURICH, **fence):
    mission = {"version": 2, "items": items, "plannedHomePosition": [*home, 488]}
    fence = {"version": 2, "circles": [], "polygons": [], **fence}
    return json.dumps({"fileType": "Plan", "version": 1, "mission": mission, "geoFence": fence}, indent=1)


def waypoints_of(items, home=ZURICH):
    rows = [
        [index, int(index == 0), entry["frame"], entry["command"], *(p or 0 for p in entry["params"]), 1]
        for index, entry in enumerate([item(16, home, 488, frame=0), *items])
    ]
    return "QGC WPL 110\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows)


def kml_of(*placemarks):
    body = "\n".join(f"<Placemark><name>{name}</name>{geometry}</Placemark>" for name, geometry in placemarks)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2" '
        f'xmlns:gx="http://www.google.com/kml/ext/2.2"><Document><Folder>\n{body}\n</Folder></Document></kml>\n'
    )


def coordinates(positions):
    return "<coordinates>\n" + "\n".join(f"{lon},{lat},12" for lat, lon in positions) + "\n</coordinates>"


def feature(kind, coordinates, **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": kind, "coordinates": coordinates},
    }


def geojson_of(*features):
    return json.dumps({"type": "FeatureCollection", "features": features}, indent=1)


def lon_lat(points, origin=ZURICH):
    return [[lon, lat] for lat, lon in geodetic(points, origin)]


def zipped(text, name="doc.kml"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def every_format(origin=ZURICH):
    """File names and contents: ROUTE, inside SITE and outside POND."""
    route, site, pond, (home,) = (geodetic(points, origin) for points in (ROUTE, SITE, POND, [(-9, -7)]))
    items = [item(16, position) for position in route]
    fences = [("keep in", site), ("keep out: étang", pond)]
    polygons = [{"version": 1, "inclusion": ring is site, "polygon": ring} for ring in (site, pond)]
    vertices = [item(5001 + (ring is pond), p, 0, 0, first=4) for ring in (site, pond) for p in ring]

    def gpx(version, line, point, segment="{}"):
        def points(positions):
            return "\n".join(f'<{point} lat="{a}" lon="{b}"><ele>488.5</ele></{point}>' for a, b in positions)

        lines = [("Walk", route), *((name, [*ring, ring[0]]) for name, ring in fences)]
        body = "\n".join(f"<{line}><name>{n}</name>{segment.format(points(p))}</{line}>" for n, p in lines)
        return (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.{version}" '
            f'xmlns="http://www.topografix.com/GPX/1/{version}">\n{body}\n</gpx>\n'
        )

    def table(header, route, site, pond):
        parts = [("", route), ("keep in", site), ("keep out: étang", pond)]
        return header + "".join(f"{a},{b},{name}\n" for name, points in parts for a, b in points)

    ring = "<Polygon><outerBoundaryIs><LinearRing>{}</LinearRing></outerBoundaryIs></Polygon>"
    kml = kml_of(
        ("Walk", f"<LineString>{coordinates(route)}</LineString>"),
        *((name, ring.format(coordinates([*points, points[0]]))) for name, points in fences),
    )
    shifted = ([(east + 1000, north - 20) for east, north in points] for points in (ROUTE, SITE, POND))
    files = {
        "site.plan": plan_of(items, home, polygons=polygons),
        "site.waypoints": waypoints_of(items + vertices, home),
        "route.gpx": gpx(0, "rte", "rtept"),
        "track.gpx": gpx(1, "trk", "trkpt", "<trkseg>{}</trkseg>"),
        "site.kml": kml,
        "site.geojson": geojson_of(
            feature("LineString", lon_lat(ROUTE, origin)),
            feature("Polygon", [lon_lat([*SITE, SITE[0]], origin)], inclusion=True),
            feature("Polygon", [lon_lat([*POND, POND[0]], origin)], fence="exclusion"),
        ),
        "degrees.csv": table("latitude,longitude,fence\n", route, site, pond),
        "metres.csv": table("east,north,fence\n", *shifted),
    }
    return {name: text.encode() for name, text in files.items()} | {"site.kmz": zipped(kml)}
