"""The whole flight code, with the real navigator, in a room and in simulated time."""

import math
import random

import numpy as np
import pytest

pytest.importorskip("mujoco")

from tests.runtime.aircraft.rig import config
from wayhawk.aircraft.authority import State
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Setpoint
from wayhawk.wire.simulator import Episode
from wayhawk_bench.faults import injections
from wayhawk_bench.faults.course import Course
from wayhawk_bench.faults.rig import Rig, small_camera
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.mjcf import write_mjcf

COURSE = Course("crate", 6.0, 0.0, "", 0.0)
WIDE_VIEW = {"horizontal_view_deg": 87}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    scene, simulator = str(write_mjcf(COURSE.scene(), tmp_path_factory.mktemp("room"))), MujocoSimulator()

    def start(firmware, height=1.3, fence=None, **options):
        aircraft = config(camera=WIDE_VIEW, fence=fence or {})
        episode = Episode(scene, (0, 0, height), 0.0, 0, aircraft.vehicle(), small_camera(aircraft.camera()))
        return Rig(simulator, episode, firmware, aircraft, **options)

    yield start
    simulator.close()


def speed(rig):
    return math.hypot(*rig.state.truth.velocity)


def under_way(rig, text="move forward 4 m"):
    goal = rig.go(text)
    assert rig.run(8, lambda: speed(rig) > 0.4), rig.said
    rig.pilot = None
    return goal


def stops(rig, within=0.5):
    before = rig.state.truth.position
    rig.run(2)
    return speed(rig) < 0.1 and math.dist(rig.state.truth.position, before) < within


@pytest.mark.parametrize("firmware", ["px4", "ardupilot"])
def test_after_a_takeover_no_cancel_goal_or_return_of_the_switch_brings_a_command(start, firmware):
    rig = start(firmware)
    goal = under_way(rig)
    rig.autopilot.switch(rig.autopilot.PILOT_MODE)
    rig.run(0.3)
    since = rig.now
    assert goal.outcome == "aborted"
    rig.flight.cancel(rig.now)
    rig.autopilot.switch(rig.autopilot.COMMAND_MODE)
    with pytest.raises(Refused, match="resume first"):
        rig.go("land")
    assert stops(rig)
    assert rig.cable.commands(since) == []


def test_a_new_handover_starts_from_wherever_the_pilot_has_flown_to(start):
    rig = start("ardupilot")
    hover = rig.go("hover for 1 second")
    assert rig.run(5, lambda: hover.outcome)
    rig.autopilot.switch("Loiter")
    rig.autopilot.control = lambda: Setpoint(np.array([0.0, 0.5, 0.0]))
    rig.run(3)
    del rig.autopilot.control
    rig.flight.authority.resume()
    assert rig.run(3, lambda: rig.flight.authority.state is State.IN_COMMAND)
    goal = rig.go("move forward 1.5 m")
    assert rig.run(10, lambda: goal.outcome)
    assert goal.outcome == "arrived"
    assert rig.state.truth.position == pytest.approx([1.5, 1.5, 1.3], abs=0.3)


def test_it_takes_off_flies_and_arrives_only_once_it_has_landed(start):
    rig = start("px4", height=0.25, takeoff=1.0)
    goal = rig.go("move forward 1.5 m, then land")
    assert rig.run(40, lambda: goal.outcome), rig.said
    assert (goal.outcome, rig.state.landed, rig.state.contact) == ("arrived", True, None), rig.said
    assert rig.state.truth.position[0] > 1


def test_goals_that_swing_from_side_to_side_give_setpoints_within_the_limits(start):
    rig = start("px4")
    under_way(rig)
    for goal in ("left", "right", "forward", "right", "left"):
        rig.go(f"move {goal} 20 m")
        rig.run(0.9)
    sent = np.array([(m.vx, m.vy, m.vz, m.yaw_rate) for _, m in rig.cable.commands()])
    assert 0.4 < np.linalg.norm(sent[:, :3], axis=1).max() <= 0.5 + 1e-6
    assert np.linalg.norm(np.diff(sent[:, :3], axis=0), axis=1).max() <= 1.5 * CONTROL_PERIOD + 1e-6
    assert 0.5 < np.abs(sent[:, 3]).max() <= math.radians(60) + 1e-6


@pytest.mark.parametrize(("firmware", "announced"), [("px4", True), ("ardupilot", False)])
@pytest.mark.parametrize(("shift", "turn"), [(5, 0), (0, 40)])
def test_an_estimator_jump_drops_the_goal_and_moves_the_aircraft_less_than_half_a_metre(
    start, firmware, announced, shift, turn
):
    rig = start(firmware)
    goal = under_way(rig)
    rig.autopilot.estimator.jump(np.array([shift, 0.0, 0.0]), math.radians(turn), announced)
    assert stops(rig)
    assert goal.outcome == "aborted"
    assert any("jumped" in text for text in rig.said)


def test_a_low_battery_holds_and_leaves_only_landing(start):
    rig = start("ardupilot")
    goal = under_way(rig)
    rig.autopilot.battery_percent = 24
    assert stops(rig, within=0.7)
    assert goal.outcome == "aborted"
    rig.autopilot.battery_percent = 28
    rig.run(1)
    with pytest.raises(Refused, match="battery is low"):
        rig.go("move forward 1 m")
    landing = rig.go("land")
    assert rig.run(6, lambda: landing.outcome)
    assert rig.state.landed


def crash_navigator(rig):
    rig.flight.navigator.tick = lambda *_: 1 / 0


def lose_estimate(rig):
    rig.autopilot.estimator.valid = False


def disable_the_sticks(rig):
    rig.autopilot.parameters["COM_RC_OVERRIDE"] = 1
    rig.autopilot._send_parameter("COM_RC_OVERRIDE")


def freeze_odometry(rig):
    rig.odometry = lambda last=rig.flight.link.autopilot.pose: last


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        (crash_navigator, "navigator failed"),
        (lose_estimate, "no position estimate"),
        (disable_the_sticks, "COM_RC_OVERRIDE"),
        (freeze_odometry, "odometry has stopped"),
        (lambda rig: setattr(rig.scheduler, "crashing", "mapping"), "map stage failed"),
    ],
)
def test_trouble_in_flight_ends_the_goal_holds_and_tells_the_ground_station(start, trouble, words):
    rig = start("px4")
    goal = under_way(rig)
    trouble(rig)
    assert stops(rig, within=0.9)
    assert (goal.outcome, rig.autopilot.mode) == ("aborted", "Offboard")
    assert words in "".join(m.text for _, m in rig.cable.sent if m.get_type() == "STATUSTEXT")


def test_a_frozen_camera_holds_and_the_goal_goes_on_when_it_recovers(start):
    rig = start("px4")
    goal = under_way(rig)
    strike = injections.frozen_frames(rig, random.Random(5))
    assert strike.effects > 20
    assert "holding: no recent depth" in rig.said
    assert (goal.outcome, speed(rig) > 0.3) == (None, True)


def test_a_move_beyond_the_fence_is_not_flown(start):
    rig = start("px4", fence={"radius": 2})
    goal = rig.go("move forward 3 m")
    assert rig.run(5, lambda: goal.outcome)
    assert (goal.outcome, rig.flown < 0.2) == ("aborted", True)


def test_a_dry_run_plans_without_commanding(start):
    rig = start("px4", dry_run=True)
    rig.go("move forward 3 m")
    assert rig.run(4, lambda: len(rig.flight.navigator.status.path) > 1)
    rig.run(1)
    assert rig.cable.commands() == []
