"""Where the search looks, and when it stops, on drawn maps."""

import math
from dataclasses import replace

import numpy as np
import pytest

from wayhawk.airspace import Airspace
from wayhawk.behaviour.executive import Executive
from wayhawk.behaviour.situation import History, Situation
from wayhawk.language.parser import parse_goal
from wayhawk.mapping.depth_view import DepthView
from wayhawk.mapping.kernels import BEST_CHANCE, FREE, MOST_HITS, UNKNOWN
from wayhawk.mapping.occupancy import OccupancyMap, slices
from wayhawk.mission import COLORS
from wayhawk.perception.knowledge import Knowledge, Remembered
from wayhawk.perception.looks import Look
from wayhawk.planning.hiding import Interest, hiding_spots
from wayhawk.planning.routes import Routes
from wayhawk.planning.terrain import survey_terrain
from wayhawk.planning.viewpoints import Sight, choose_viewpoint
from wayhawk.settings import Settings
from wayhawk.wire.messages import Camera, Pose, Vehicle, yaw_quaternion

POSE = Pose(0.0, np.array([0.0, 0.0, 1.5]), yaw_quaternion(0.0), np.zeros(3))
SIGHT = Sight(10.0, 0.47)


def fill(world, low, high, state):
    span = world.grid.span(np.array([low, high], float))
    world.grid.states[slices(span)] = state
    world.grid.touch(span)


@pytest.fixture
def hall():
    """Mapped all over, and not yet searched at all."""
    world = OccupancyMap(POSE.position, 0.0)
    fill(world, (-9, -9, -0.5), (9, 9, 5), MOST_HITS)
    fill(world, (-8, -8, 0.3), (8, 8, 5), FREE)
    return world


def survey(world):
    return survey_terrain(
        world.grid, Settings(), Airspace(np.zeros(2)), np.empty((0, 3)), POSE.position, 0.5, []
    )


def choose(world, interest=None):
    terrain, settings = survey(world), Settings()
    spots = hiding_spots(terrain, 0.0, interest or Interest([]))
    routes = Routes(terrain, settings, POSE)
    return choose_viewpoint(terrain, routes, POSE, settings.vehicle, SIGHT, spots, 1.0, 1.5, None, [], False)


def faces(view, x, y):
    bearing = math.atan2(y - view.position[1], x - view.position[0])
    return abs(math.remainder(bearing - view.heading, math.tau)) < math.radians(38)


def test_space_known_to_be_empty_is_not_searched(hall):
    assert choose(hall) is None


@pytest.mark.parametrize("state", [MOST_HITS, UNKNOWN], ids=["mapped in passing", "never seen"])
def test_whatever_could_be_the_target_is_looked_at_until_it_has_been_searched(hall, state):
    fill(hall, (-6, 3, 0.3), (-4.5, 4.5, 0.8), state)
    assert faces(choose(hall), -5.2, 3.8)
    hall.grid.inspected[:] = BEST_CHANCE
    assert choose(hall) is None


@pytest.mark.parametrize("side", [-1, 1])
def test_a_hint_or_a_glimpse_decides_between_two_places(hall, side):
    for y in (-5, 5):
        fill(hall, (-0.3, y - 0.3, 0.3), (0.3, y + 0.3, 0.8), MOST_HITS)
    place = np.array([0, 5.0 * side, 0.5])
    assert faces(choose(hall, Interest([(place, 2.0, 5.0)])), *place[:2])
    assert faces(choose(hall, Interest([], glimpses=[(place, 5.0)])), *place[:2])


def test_a_floor_that_has_drifted_up_is_not_taken_for_things(hall):
    fill(hall, (-8, -8, 0.3), (8, 8, 0.4), MOST_HITS)
    inside = Interest([(POSE.position, 7.0, 1.0)], outside=0.0)
    assert len(hiding_spots(survey(hall), 0.0, inside).points) > 100
    assert len(hiding_spots(survey(hall), 0.35, inside).points) == 0


def test_one_look_leaves_doubt_and_the_edge_of_the_view_counts_for_nothing(hall):
    camera = Camera()
    view = DepthView.of(np.full((camera.height, camera.width), np.inf, np.float32), camera, POSE)

    def chance_at(*point):
        terrain = survey(hall)
        return terrain.inspected[tuple(terrain.cell(np.array(point)))]

    hall.inspect(view, 10.0)
    assert chance_at(4, 0, 0.4) == chance_at(9, 0, 0.4) == 70
    for _ in range(5):
        hall.inspect(view, 10.0)
    assert chance_at(4, 0, 0.4) == BEST_CHANCE
    assert 70 < chance_at(9, 0, 0.4) < 80
    assert chance_at(2.4, 0, 0.4) == 0


def thing(number, centre, fits, score=0.3):
    box = np.array(centre) + np.array([[-0.3], [0.3]])
    scores = {look.noun: score for look in fits}
    return Remembered(number, box, np.zeros(len(COLORS)), scores, fits, True, seen_at=0.0, placed=True)


def plans(world, goal, objects, *times, speed=2.0):
    settings = Settings(Vehicle(max_speed=speed))

    def situation(now):
        knowledge = Knowledge(tuple(replace(each, seen_at=now) for each in objects), now)
        surroundings = Camera(), world.grid, knowledge, Airspace(np.zeros(2)), np.empty((0, 3))
        return Situation(now, replace(POSE, time=now), settings, *surroundings, held=True)

    executive = Executive(parse_goal(goal), History())
    return [executive.plan(situation(now)) for now in times]


@pytest.mark.parametrize(("rack", "activity"), [(True, "going"), (False, "searching")])
def test_the_map_says_what_is_behind_shelves_that_were_seen_only_in_part(hall, rack, activity):
    fill(hall, (-7, -7, 0.3), (-4, -4, 1), UNKNOWN)
    if rack:
        fill(hall, (3, -2, 0.3), (3.5, 3, 2.5), MOST_HITS)
    objects = [
        thing(1, (4.8, 0, 0.4), {Look("crate"): 0.95}),
        thing(2, (4.8, 2.6, 2), {Look("shelves"): 0.5}),
    ]
    (plan,) = plans(hall, "go to the crate behind the shelves", objects, 0.0)
    assert plan.activity.startswith(activity)


@pytest.mark.parametrize(("colour_fit", "late"), [(0.4, "going"), (0.1, "searching")])
def test_an_unclear_colour_is_a_last_resort_and_a_wrong_one_is_none(hall, colour_fit, late):
    fill(hall, (-7, -7, 0.3), (-4, -4, 1), UNKNOWN)
    desk = thing(1, (4, 0, 0.4), {Look("desk"): 0.95, Look("desk", "white"): colour_fit}, score=0.1)
    first, last = plans(hall, "go to the white desk", [desk], 0.0, Settings().patience / 2 + 1)
    assert first.activity.startswith("searching") and last.activity.startswith(late)


@pytest.mark.parametrize(("score", "activity"), [(0.27, "checking"), (0.05, "searching")])
def test_a_poor_close_view_does_not_rule_out_what_both_models_half_believe_in(hall, score, activity):
    fill(hall, (-7, -7, 0.3), (-4, -4, 1), UNKNOWN)
    (plan,) = plans(hall, "go to the forklift", [thing(1, (6, 0, 0.8), {Look("forklift"): 0.25}, score)], 0.0)
    assert plan.activity.startswith(activity)


@pytest.mark.parametrize(("distance", "activity"), [(2.5, "searching"), (7.5, "going")])
def test_patience_with_a_rank_allows_for_the_way_to_the_best_so_far(hall, distance, activity):
    fill(hall, (-7.5, -7.5, 0.3), (-1, -1, 1), UNKNOWN)
    crate = replace(thing(1, (distance, 0, 0.4), {Look("crate"): 0.95}), height=0.6)
    *_, plan = plans(
        hall, "go to the largest crate", [crate], 0.0, Settings().patience - 6, Settings().patience - 5.5
    )
    assert plan.activity.startswith(activity)


@pytest.mark.parametrize(("speed", "activity"), [(2.0, "searched everywhere"), (0.5, "searching")])
def test_a_slow_aircraft_searches_as_thoroughly_as_a_fast_one(hall, speed, activity):
    fill(hall, (-7, -7, 0.3), (-4.5, -4.5, 1), UNKNOWN)
    *_, plan = plans(hall, "go to the crate", [], 0.0, 150.0, speed=speed)
    assert plan.activity.startswith(activity)
