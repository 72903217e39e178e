import json

import numpy as np
import pytest

from tests.runtime.routes.saving import (
    POND,
    ROUTE,
    SITE,
    coordinates,
    feature,
    geodetic,
    geojson_of,
    kml_of,
    lon_lat,
    zipped,
)
from wayhawk.wire.errors import Refused

LINE = feature("LineString", lon_lat(ROUTE))
ACROSS = lon_lat([(-10, 50), (10, 50), (10, 60), (-10, 60)])


@pytest.mark.parametrize(
    ("mode", "altitude"),
    [
        ("", None),
        ("clampToGround", None),
        ("absolute", (12, "sea_level")),
        ("relativeToGround", (12, "terrain")),
    ],
)
def test_kml_altitudes_follow_their_mode(read, mode, altitude):
    element = f"<altitudeMode>{mode}</altitudeMode>" if mode else ""
    route = read(kml_of(("a", f"<LineString>{element}{coordinates(geodetic(ROUTE))}</LineString>")))
    assert route.altitudes == [altitude] * 5
    assert bool(route.skipped) == (altitude is None)


def test_geojson_heights_are_above_the_ellipsoid(read):
    route = read(json.dumps({"type": "LineString", "coordinates": [[*p, 530] for p in lon_lat(ROUTE)]}))
    assert set(route.altitudes) == {(530, "ellipsoid")}


def test_other_ways_to_draw_the_line(read):
    positions = geodetic(ROUTE)
    track = "".join(f"<gx:coord>{lon} {lat} 0</gx:coord>" for lat, lon in positions)
    line = f"<LineString>{coordinates(positions)}</LineString>"
    survey = f"<styleUrl>#SurveyPolygonStyle</styleUrl><LinearRing>{coordinates(positions[:3])}</LinearRing>"
    for content in (
        kml_of(("a", f"<gx:Track>{track}</gx:Track>")),
        kml_of(("a", line.replace(",", ", "))),
        kml_of(*(("a", f"<Point>{coordinates([position])}</Point>") for position in positions)),
        kml_of(("1", f"<Point>{coordinates(positions[3:4])}</Point>"), ("Flight Path", line), ("b", survey)),
        zipped(kml_of(("round the no-fly zone", line)), "files/Site.KML"),
        "<gpx>" + "".join(f'<wpt lat="{lat}" lon="{lon}"/>' for lat, lon in positions) + "</gpx>",
        geojson_of(feature("MultiLineString", [lon_lat(ROUTE[:3]), lon_lat(ROUTE[2:])])),
    ):
        route = read(content)
        np.testing.assert_allclose(route.points, ROUTE, atol=0.01)
        assert not route.fences


def test_lines_that_do_not_join_need_a_choice(read):
    content = geojson_of(LINE, feature("LineString", lon_lat(POND), name="shore"))
    with pytest.raises(Refused, match="--line: 1 'feature 1', 2 'shore'"):
        read(content)
    assert read(content, "shore").length == pytest.approx(120, abs=0.01)
    assert read(content, "1").skipped == ["the line 'shore'"]


def test_an_unmarked_polygon_takes_the_only_side_that_allows_the_route(read):
    route = read(geojson_of(LINE, feature("MultiPolygon", [[lon_lat(SITE)], [lon_lat(POND)]])))
    assert [fence.inclusion for fence in route.fences] == [True, False]


@pytest.mark.parametrize(
    ("fence", "breached"),
    [
        (feature("Polygon", [ACROSS], name="School no-fly zone"), True),
        (feature("Polygon", [lon_lat(SITE)], name="NFZ"), True),
        (feature("Polygon", [lon_lat(POND)], inclusion=True), True),
        (feature("Polygon", [lon_lat(SITE), ACROSS], inclusion=True), True),
        (feature("Polygon", [lon_lat(SITE[::-1]), lon_lat(POND)], inclusion=True), False),
        (feature("Point", lon_lat([(10, 60)])[0], name="keep out", radius=11), True),
        (feature("Point", lon_lat([(10, 60)])[0], name="keep out", radius=9), False),
    ],
)
def test_breaches_between_the_points_count(read, fence, breached):
    route = read(geojson_of(LINE, fence))
    assert len(route.fences) == 1
    assert bool(route.breached_fences()) == breached


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (feature("Polygon", [ACROSS]), "'keep in' or 'keep out'"),
        (feature("Polygon", [ACROSS], name="keep in", inclusion=False), "both"),
        (feature("Polygon", [[ACROSS[i] for i in (0, 2, 1, 3)]], name="keep out"), "Self-intersection"),
        (feature("Polygon", [ACROSS[:2]], name="keep out"), "three or more"),
        (feature("LineString", ACROSS, name="keep out"), "does not end where it starts"),
        (feature("Point", ACROSS[0], name="keep out"), "radius .* is missing"),
        (feature("Point", ACROSS[0], name="keep out", radius=-1), "radius of -1"),
        (feature("Point", [47.6, -122.1]), "swapped"),
        (feature("LineString", [lon_lat(ROUTE)[-1], [0, 0]]), "point 6 of the route .* 50 km"),
        (feature("LineString", [lon_lat(ROUTE)[-1], [-171.454406, -47.78]]), "50 km"),
    ],
)
def test_refusals(read, other, cause):
    with pytest.raises(Refused, match=cause):
        read(geojson_of(LINE, other))


def test_a_projected_geojson_is_refused(read):
    with pytest.raises(Refused, match="EPSG::2056"):
        read(
            json.dumps(LINE | {"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2056"}}})
        )


def test_a_kmz_may_not_unpack_past_the_size_limit(read):
    with pytest.raises(Refused, match="once unzipped"):
        read(zipped(b" " * (33 << 20)))
