import numpy as np
import pytest

from tests.runtime.routes.saving import ROUTE, geodetic, item, plan_of, waypoints_of
from wayhawk.wire.errors import Refused

A, B, C, D, FAR = geodetic(ROUTE)
both = pytest.mark.parametrize("save", [plan_of, waypoints_of])


@both
def test_commands_that_are_not_waypoints_are_named_and_add_no_stray_point(read, save):
    items = [item(22), item(16, A), item(195, FAR), item(178), item(16, B, first=5), item(177), item(999)]
    route = read(save([*items, item(21, C), item(20), item(16, D)]))
    np.testing.assert_allclose(route.points, ROUTE[:3], atol=0.01)
    assert [entry.partition(": ")[2] for entry in route.skipped] == [
        "NAV_TAKEOFF (22)",
        "DO_SET_ROI_LOCATION (195)",
        "DO_CHANGE_SPEED (178)",
        "a hold of 5 s",
        "DO_JUMP (177)",
        "an unknown command (999)",
        "NAV_LAND (21), except for its position",
        "NAV_RETURN_TO_LAUNCH (20)",
        "NAV_WAYPOINT (16), which comes after NAV_RETURN_TO_LAUNCH",
    ]


@both
def test_each_altitude_keeps_its_reference_and_zero_means_here(read, save):
    route = read(save([item(16, A, 500, 0), item(16, B, 7, 10), item(16, (0, 0), 20), item(16, C, 0)]))
    assert route.altitudes == [(500, "sea_level"), (7, "terrain"), (20, "home"), None]
    np.testing.assert_allclose(route.points, [ROUTE[0], ROUTE[1], ROUTE[1], ROUTE[2]], atol=0.01)


@both
def test_a_local_frame_is_not_read_as_degrees(read, save):
    with pytest.raises(Refused, match="frame 1"):
        read(save([item(16, (1, 2), frame=1), item(16, (1.1, 2), frame=1)]))


@pytest.mark.parametrize("pattern", ["survey", "CorridorScan"])
def test_a_survey_gives_its_transects(read, pattern):
    survey = {"type": "ComplexItem", "complexItemType": pattern, "polygon": [A, B, FAR]}
    transects = {"Items": [item(16, B), item(206, frame=2), item(16, C), item(16, D)]}
    scan = {"type": "ComplexItem", "complexItemType": "StructureScan"}
    route = read(plan_of([item(16, A), survey | {"TransectStyleComplexItem": transects}, scan]))
    np.testing.assert_allclose(route.points, ROUTE[:4], atol=0.01)
    assert "DO_SET_CAM_TRIGG_DIST" in route.skipped[0]
    assert "StructureScan" in route.skipped[1]
    with pytest.raises(Refused, match="without its waypoints"):
        read(plan_of([item(16, A), item(16, B), survey]))


def test_circles_and_the_one_around_home(read):
    around_home = {
        "version": 2,
        "homeCentered": True,
        "inclusion": True,
        "circle": {"center": FAR, "radius": 90},
    }
    fixed = {"version": 1, "inclusion": False, "circle": {"center": D, "radius": 80}}
    items = [item(16, A), item(16, B)]
    for content in (
        plan_of(items, C, circles=[around_home, fixed]),
        waypoints_of([*items, item(5005, first=90), item(5004, D, first=80)], C),
    ):
        route = read(content)
        np.testing.assert_allclose([fence.centre for fence in route.fences], ROUTE[2:4], atol=0.01)
        assert [(fence.inclusion, fence.radius) for fence in route.fences] == [(True, 90), (False, 80)]
        assert route.breached_fences() == route.fences[:1]
    with pytest.raises(Refused, match="homeCentered"):
        read(plan_of(items, circles=[around_home | {"version": 1}]))


def test_adjacent_polygons_are_told_apart_by_their_counts(read):
    vertices = [item(5002, position, first=3) for position in (A, B, C, C, D, FAR)]
    route = read(waypoints_of(vertices))
    assert (len(route.points), len(route.fences)) == (0, 2)
    with pytest.raises(Refused, match="line 6: a fence of 3 vertices"):
        read(waypoints_of(vertices[:-1]))


def test_version_120_has_no_home_row(read):
    text = waypoints_of([item(16, B), item(16, C)], A)
    assert len(read(text).points) == 2
    np.testing.assert_allclose(read(text.replace("WPL 110", "WPL 120")).points, ROUTE[:3], atol=0.01)


@pytest.mark.parametrize(("plain", "grouped"), [("5004", "5,004"), ("5004", "5.004"), ("1200", "1,200")])
def test_grouped_thousands_never_lose_a_fence_or_shrink_it(read, plain, grouped):
    text = waypoints_of([item(16, A), item(16, B), item(5004, FAR, first=1200)])
    with pytest.raises(Refused, match="line 5"):
        read(text.replace(f"\t{plain}\t", f"\t{grouped}\t"))
