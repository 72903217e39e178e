import math

import numpy as np
import pytest

from tests.bench import room
from tests.bench.room import flight, task
from wayhawk_bench.ground import Ground, kind_of
from wayhawk_bench.routes import oracle_route, shortest_length
from wayhawk_bench.scoring import score
from wayhawk_bench.statistics import mean_of, paired, rate_of, summarise

GROUND = room.ground()
OVER_1, OVER_2 = (4, 0, 1.5), (4, 2, 1.5)


def scored(*arguments, **fields):
    return score(flight(*arguments, **fields), GROUND)


def test_measures_of_a_good_flight():
    trial = scored(task(["crate_1"]), OVER_1, shortest_m=2.0, first_destination=(3.0, 0.0, 1.5))
    assert (trial.success, trial.collided, trial.failure) == (True, False, None)
    assert (trial.error_m, trial.flown_m, trial.spl) == (1.0, 4.0, 0.5)
    assert trial.direction_cosine == pytest.approx(4 / math.sqrt(17), abs=1e-4)
    assert trial.step1_error_m == pytest.approx(math.sqrt(2), abs=1e-4)


def test_staying_put_has_no_direction():
    trial = scored(task(["crate_1"]), 4.0, first_destination=(0.03, 0.0, 1.5))
    assert (trial.direction_cosine, trial.error_m) == (None, pytest.approx(math.sqrt(17), abs=1e-4))


@pytest.mark.parametrize(("x", "success"), [(2.26, True), (2.24, False)])
def test_the_hull_must_be_within_a_metre(x, success):
    assert scored(task(["crate_1"]), (x, 0, 0.8)).success is success


def test_a_wrong_instance_fails_even_within_reach_of_the_right_one():
    between = (4, 1.1, 1.5)
    trial = scored(task(["crate_1"]), between, shortest_m=2.0)
    assert (trial.failure, trial.spl) == ("stopped at the wrong one: crate_2, not crate_1", 0.0)
    assert scored(task(["crate_1", "crate_2"]), between).success


def test_a_target_behind_a_screen_is_not_reached():
    assert scored(task(["desk_1"]), (-2.6, 0, 0.8)).failure == "stopped with no clear line to desk_1"


def test_legs_count_in_order_and_after_a_second():
    both = task(["crate_1"], list(room.START))
    assert scored(both, OVER_1, room.START).success
    assert scored(both, 2.0).failure == "skipped leg 1 of 2"
    assert scored(both, (2.5, 0, 1.5), room.START).failure == "skipped leg 1 of 2"
    assert scored(both, (2.5, 0, 1.5), 1.0, room.START).success
    reversed_order = scored(task(["crate_1"], ["crate_2"]), OVER_2, 2.0, OVER_1)
    assert (reversed_order.success, reversed_order.legs_reached) == (False, 1)


def test_arrival_must_be_declared_at_the_target_and_in_time():
    crate = task(["crate_1"])
    assert not scored(crate, OVER_1, 5.0, outcome="timeout").success
    assert not scored(crate, OVER_1, 5.0, outcome="not_found").success
    assert not scored(crate, OVER_1, 5.0, room.START).success
    assert not scored(crate, OVER_1, 87.0).success


def test_a_path_through_an_obstacle_collides_whatever_the_outcome_says():
    trial = scored(task(["crate_1"]), (3, 0, 1.05), (4, 0, 1.05), OVER_1)
    assert (trial.collided, trial.success) == (True, False)
    assert scored(task(["crate_1"]), (3, 0, 1.26), (4, 0, 1.26)).success


def test_a_point_allows_one_percent_of_the_distance_flown():
    point, laps = task([0, 1, 1.5]), [(0, -4, 1.5), room.START] * 2
    assert not scored(point, (0, 1.6, 1.5)).success
    assert scored(point, *laps, (0, 1.6, 1.5)).success


def test_an_absent_target_succeeds_only_as_not_found():
    outcomes = ("not_found", "arrived", "timeout", "refused")
    trials = [scored(task(), 1.0, outcome=outcome) for outcome in outcomes]
    assert [trial.success for trial in trials] == [True, False, False, False]
    assert {(trial.error_m, trial.spl) for trial in trials} == {(None, None)}


def test_a_person_is_reached_from_two_to_three_metres():
    boxes = {"person_1": GROUND.stored.boxes["crate_1"]}
    ground = Ground(GROUND.stored.model_copy(update={"boxes": boxes}))
    points = np.array([(3.5 - gap, 0, 0.8) for gap in (1.0, 2.5, 3.5)])
    assert ground.at(("person_1",), points).tolist() == [False, True, False]


def test_kinds_come_from_names():
    assert [kind_of(name) for name in ("boxes_a_12", "desk", "/World/Cone_01")] == ["boxes_a", "desk", "Cone"]


def test_shortest_lengths_match_geometry():
    assert shortest_length(GROUND, task(["crate_1"])) == pytest.approx(math.hypot(3.5, 0.5) - 1.25, abs=0.05)
    assert shortest_length(GROUND, task([0, 4, 1.5], list(room.START))) == pytest.approx(6.5, abs=0.25)
    around_the_screen = 2 * math.hypot(3.0, 2.25) + 0.2 - 0.5
    assert shortest_length(GROUND, task([-6.2, 0, 1.5])) == pytest.approx(around_the_screen, rel=0.04)
    assert shortest_length(GROUND, task(list(room.START))) == 0
    assert shortest_length(GROUND, task([4, 0, 0.4])) is None


def test_the_oracle_keeps_its_clearance():
    (leg,) = oracle_route(GROUND, task(["desk_1"]))
    assert GROUND.clear(leg, 0.35)
    assert GROUND.at(("desk_1",), leg[-1:])[0]


def test_intervals_match_the_textbook():
    rate, mean = rate_of([1.0] * 8 + [0.0] * 2), mean_of([1, 2, 3, 4, 5], 0, math.inf)
    assert (rate.low, rate.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert (mean.low, mean.high) == pytest.approx((1.0368, 4.9632), abs=1e-4)


def test_repeats_do_not_narrow_intervals_and_pairs_match_by_task():
    tasks = [task(["crate_1"], id=name) for name in "abc"]
    near = [scored(each, (x, 0, 0.5)) for each, x in zip(tasks, (1, 2, 3), strict=True)]
    far = [scored(each, (x - 1, 0, 0.5)) for each, x in zip(tasks, (1, 2, 3), strict=True)]
    assert summarise(near * 4).error_m == summarise(near).error_m
    difference = paired(near, far[:0:-1], "error_m")
    assert (difference.tasks, difference.low, difference.high) == (2, -1, -1)
