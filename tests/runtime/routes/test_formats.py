import json
import math
import random
import re

import numpy as np
import pytest
from click.testing import CliRunner
from lxml import etree

from tests.runtime.routes.saving import POND, ROUTE, SITE, ZURICH, every_format, feature, geojson_of, lon_lat
from wayhawk.cli.route import command
from wayhawk.routes import report
from wayhawk.routes.corners import find_turns
from wayhawk.wire.errors import Refused

FILES = every_format()
TEXTS = {name: data.decode() for name, data in FILES.items() if name != "site.kmz"}


def run(path, content, *options):
    path.write_bytes(content)
    return CliRunner().invoke(command, [str(path), *map(str, options)], catch_exceptions=False).output


@pytest.mark.parametrize("origin", [ZURICH, (-33.86, -70.65), (78.22, 15.63), (-16.8, 179.9995)])
@pytest.mark.parametrize("name", FILES)
def test_one_route_reads_the_same_in_every_format(tmp_path, name, origin):
    printed = json.loads(run(tmp_path / name, every_format(origin)[name], "--json"))
    # Within 1 cm of the truth, so any two formats agree to well under 0.1 m.
    np.testing.assert_allclose(printed["points"], ROUTE, atol=0.01)
    assert printed["length_m"] == pytest.approx(sum(map(math.dist, ROUTE, ROUTE[1:])), abs=0.01)
    turns = [
        (turn["direction"], turn["angle_deg"], round(turn["distance_m"])) for turn in printed["turns"][1:]
    ]
    assert turns == [("right", 90, 201), ("left", 73.4, 281)]
    assert printed["turns"][0]["point"] == pytest.approx([0, 120.5], abs=0.01)
    assert [(fence["inclusion"], fence["breached"]) for fence in printed["fences"]] == [
        (True, False),
        (False, False),
    ]
    np.testing.assert_allclose([fence["polygon"] for fence in printed["fences"]], [SITE, POND], atol=0.01)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"), ("cp1252", "\r\n")]
)
def test_encodings_and_line_ends(read, name, encoding, ending):
    text = TEXTS[name].replace("UTF-8", {"utf-16": "UTF-16", "cp1252": "windows-1252"}.get(encoding, "UTF-8"))
    np.testing.assert_allclose(read(text.replace("\n", ending).encode(encoding)).points, ROUTE, atol=0.01)


@pytest.mark.parametrize("name", TEXTS)
def test_decimal_commas_give_the_same_route_or_a_refusal(read, name):
    text = TEXTS[name].replace(",", ";") if name.endswith(".csv") else TEXTS[name]
    text = re.sub(r"(?<=\d)\.(?=\d\d|5)", ",", text)
    if name.endswith((".csv", ".waypoints")):
        np.testing.assert_allclose(read(text).points, ROUTE, atol=0.01)
    else:
        with pytest.raises(Refused, match=r"decimal point|params"):
            read(text)


@pytest.mark.parametrize("name", FILES)
def test_damaged_files_are_read_or_refused_but_never_crash(read, name):
    rng = random.Random(name)
    scraps = [b"", b"null", b"-", b"1e999", b"NaN", b"[]", b"{}", b'"', b"\0", b",", b"\n", b"0", b"true"]
    refused = 0
    for _ in range(120):
        data = FILES[name]
        start, end = rng.choice([token.span() for token in re.finditer(rb"[\w.]+|\W", data)])
        try:
            route = read(data[:start] + rng.choice(scraps) + data[end:])
        except Refused:
            refused += 1
        else:
            json.dumps(report.as_json(route, find_turns(route.points)), allow_nan=False)
    assert refused > 10


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: "", "empty"),
        (lambda: b" " * (33 << 20), "more than 33,554,432 bytes"),
        (lambda: '{"type":' + "[" * 5000 + "]" * 5000 + "}", "recursion limit"),
        (lambda: "<kml>" + "<Folder>" * 5000 + "</Folder>" * 5000 + "</kml>", "depth"),
        (lambda: "<kml>" + "<a/>" * 2_000_001 + "</kml>", "XML tags"),
        (lambda: geojson_of(feature("LineString", [0] * 200_001)), "more than 200,000 points"),
        (lambda: '<!DOCTYPE kml [<!ENTITY a "8,47">]><kml><name>&a;</name></kml>', "entities"),
        (lambda: FILES["site.kmz"][:-30], "damaged"),
        (lambda: "<html/>", "not GPX or KML"),
        (lambda: '{"a": 1}', "neither"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(Refused, match=cause):
        read(content())


def test_text_names_what_was_read_and_what_was_not(tmp_path):
    assert run(tmp_path / "a.gpx", FILES["track.gpx"]).splitlines() == [
        "Route: 1503.0 m through 5 points, from 47.3977419, 8.5455940",
        "Altitude: none",
        "Turns: 3",
        "  at 120.5 m, right 90 degrees",
        "  at 200.7 m, right 90 degrees",
        "  at 281.2 m, left 73 degrees",
        "Fence: stay inside keep in, a polygon of 4 vertices",
        "Fence: stay outside keep out: étang, a polygon of 4 vertices",
        "Skipped: elevations: GPX does not say what they are measured from, or of",
    ]


def test_the_plot_has_north_up_and_keeps_names_as_text(tmp_path):
    name = "keep out <script>\x1b[2J"
    content = geojson_of(
        feature("LineString", lon_lat(ROUTE)), feature("Polygon", [lon_lat(POND)], name=name)
    )
    assert "\x1b" not in run(tmp_path / "a.json", content.encode(), "--json", "--plot", tmp_path / "a.svg")
    svg = etree.parse(tmp_path / "a.svg")
    labels = {text.text: (float(text.get("x")), float(text.get("y"))) for text in svg.iter("{*}text")}
    assert "keep out <script>[2J" in labels
    assert labels["end"][0] > labels["start"][0] + 700
    assert labels["end"][1] > labels["start"][1] + 150


def test_the_plot_may_be_a_png_but_never_replaces_the_route(tmp_path):
    cv2 = pytest.importorskip("cv2")
    path = tmp_path / "a.plan"
    run(path, FILES["site.plan"], "--plot", tmp_path / "a.png")
    assert (cv2.imread(str(tmp_path / "a.png")) == (0xBF, 0x5F, 0x1F)).all(axis=2).sum() > 700
    with pytest.raises(Refused, match=r"\.svg or \.png"):
        run(path, FILES["site.plan"], "--plot", path)
    assert path.read_bytes() == FILES["site.plan"]
