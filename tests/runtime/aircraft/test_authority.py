import math

import numpy as np
import pytest

from tests.runtime.aircraft.rig import ONWARD, REST_HEIGHT, Rig
from wayhawk.aircraft.authority import State
from wayhawk.wire.messages import Setpoint

SET_MODE, ARM, TAKEOFF = 176, 400, 22

both = pytest.mark.parametrize("firmware", ["px4", "ardupilot"])


@both
def test_by_default_it_never_arms_changes_mode_or_moves(firmware):
    for height in (REST_HEIGHT, 1.5):
        rig = Rig(firmware, height).run(4, ONWARD)
        assert rig.state is State.WAITING
        assert rig.said[-1].startswith("ready")
        assert rig.orders() == []
        assert all((m.vx, m.vy, m.vz, m.yaw_rate) == (0, 0, 0, 0) for _, m in rig.setpoints())


@both
def test_after_the_pilots_switch_it_flies_east_and_turns_left_as_asked(firmware):
    rig = Rig(firmware).hand_over().run(3, Setpoint(np.array([0.4, 0.0, 0.1]), 0.2))
    assert rig.body.velocity == pytest.approx([0.4, 0, 0.1], abs=0.01)
    assert rig.body.yaw == pytest.approx(0.9, abs=0.02)
    assert rig.orders() == []
    assert {(m.type_mask, m.coordinate_frame) for _, m in rig.setpoints()} == {(1479, 1)}


@both
def test_a_takeover_latches_until_the_operator_resumes(firmware):
    rig = Rig(firmware).hand_over().run(1, ONWARD)
    rig.autopilot.switch(rig.autopilot.PILOT_MODE)
    since = rig.until(State.LATCHED, 0.35, ONWARD).now
    rig.run(1, ONWARD).run(1, Setpoint(land=True))
    rig.authority.stop_takeoff("cancelled")
    rig.autopilot.switch(rig.autopilot.COMMAND_MODE)
    rig.run(5, ONWARD)
    assert rig.state is State.LATCHED
    assert {m.get_type() for time, m in rig.cable.sent if time >= since} <= {
        "HEARTBEAT",
        "TIMESYNC",
        "STATUSTEXT",
    }
    rig.authority.resume()
    rig.hand_over().run(1, ONWARD)
    assert rig.body.velocity[0] > 0.3


def test_moving_the_sticks_takes_px4_back():
    rig = Rig("px4").hand_over()
    rig.autopilot.move_sticks()
    rig.until(State.LATCHED, 0.35)


def test_a_takeover_that_is_undone_within_one_tick_still_latches():
    rig = Rig("ardupilot").hand_over()
    rig.autopilot.switch("Loiter")
    rig.autopilot.switch("Guided")
    rig.until(State.LATCHED, 0.2)


def test_an_aircraft_found_in_guided_is_left_alone_until_the_operator_says_so():
    rig = Rig("ardupilot")
    rig.autopilot.mode = "Guided"
    assert rig.run(5, ONWARD).cable.commands() == []
    rig.authority.resume()
    rig.until(State.IN_COMMAND, 0.2)


@pytest.mark.parametrize(
    ("firmware", "names"),
    [
        ("px4", ["COM_RC_OVERRIDE", "COM_OF_LOSS_T", "NAV_RCL_ACT", "COM_LOW_BAT_ACT"]),
        ("ardupilot", ["GUID_TIMEOUT", "FS_THR_ENABLE", "FS_DR_ENABLE", "BATT_FS_CRT_ACT", "FENCE_ACTION"]),
    ],
)
def test_factory_parameters_refuse_the_handover_and_each_is_named(firmware, names):
    rig = Rig(firmware, prepared=False).run(2)
    rig.autopilot.switch(rig.autopilot.COMMAND_MODE)
    rig.run(8, ONWARD)
    assert [name for name in rig.autopilot.parameters if f"{name} is" in rig.said[-1]] == sorted(
        names, key=list(rig.autopilot.parameters).index
    )
    assert rig.cable.commands() == []
    # Putting them right does not make it move on the strength of that old switch.
    rig.autopilot.parameters.update(rig.autopilot.PREPARED)
    assert rig.run(8, ONWARD).state is State.WAITING
    assert rig.said[-1].startswith("ready")


@pytest.mark.parametrize(("open_sky", "news"), [(False, "not ready: NAV_RCL_ACT is 2"), (True, "ready")])
def test_return_is_a_safe_failsafe_only_under_open_sky(open_sky, news):
    rig = Rig("px4", safety={"open_sky": open_sky})
    rig.autopilot.parameters["NAV_RCL_ACT"] = 2
    assert rig.run(3).said[-1].startswith(news)


@pytest.mark.parametrize(
    ("speed", "news"), [(1.0, "ready"), (-1.0, "not ready: MAN_OVERRIDE_SPD"), (None, "not ready")]
)
def test_stick_override_is_checked_under_its_newer_name(speed, news):
    rig = Rig("px4")
    del rig.autopilot.parameters["COM_RC_OVERRIDE"]
    rig.autopilot.parameters.update({"MAN_OVERRIDE_SPD": speed} if speed else {})
    assert rig.run(3).said[-1].startswith(news)


@both
@pytest.mark.parametrize("loss", [0, 0.2])
def test_a_requested_takeoff_reaches_its_height_and_a_landing_ends_on_the_ground(firmware, loss):
    rig = Rig(firmware, REST_HEIGHT, takeoff=1.2)
    rig.cable.loss = loss
    rig.until(State.IN_COMMAND).run(1)
    assert rig.body.position == pytest.approx([2, 3, REST_HEIGHT + 1.2], abs=0.15)
    assert rig.link.autopilot.pose.position[2] == pytest.approx(rig.body.position[2], abs=0.01)
    assert list(dict.fromkeys(rig.orders())) == [SET_MODE, ARM] + [TAKEOFF] * (firmware == "ardupilot")
    since = rig.until(State.WAITING, setpoint=Setpoint(land=True)).now
    assert rig.body.state.landed
    assert rig.run(6).orders(since) == []
    assert not rig.autopilot.armed


def test_arducopter_gets_no_setpoint_until_it_has_climbed_and_then_one_that_holds():
    rig = Rig("ardupilot", REST_HEIGHT, takeoff=1.5)
    while not rig.setpoints():
        assert rig.now < 1030
        rig.tick()
    first = rig.body.position
    assert first[2] == pytest.approx(REST_HEIGHT + 1.5, abs=0.2)
    assert math.dist(rig.run(3).body.position, first) < 0.3


@both
def test_the_pilot_wins_during_a_takeoff(firmware):
    rig = Rig(firmware, REST_HEIGHT, takeoff=1.5)
    while not rig.autopilot.armed:
        assert rig.now < 1030
        rig.tick()
    rig.autopilot.switch(rig.autopilot.PILOT_MODE)
    since = rig.until(State.LATCHED, 0.35).now
    rig.authority.resume()
    assert rig.run(5).orders(since) == []


@both
@pytest.mark.parametrize("cause", ["cancel", "jump"])
def test_a_takeoff_that_is_interrupted_holds_where_it_is(firmware, cause):
    rig = Rig(firmware, REST_HEIGHT, takeoff=2.5)
    while rig.body.position[2] < 1:
        assert rig.now < 1030
        rig.tick()
    if cause == "cancel":
        rig.authority.stop_takeoff("cancelled")
    else:
        rig.autopilot.estimator.jump(np.array([0, 0, 0.8]), 0, announced=False)
    assert rig.run(4).body.position[2] == pytest.approx(1.15, abs=0.15)
    assert (rig.state, rig.authority.took_off_from) == (State.IN_COMMAND, None)


def test_a_refusal_to_arm_is_reported_in_the_autopilots_own_words():
    rig = Rig("ardupilot", REST_HEIGHT, takeoff=1.5)
    rig.autopilot._arm = lambda arm: bool(rig.autopilot.warn("PreArm: Compass not calibrated"))
    rig.until(State.LATCHED)
    assert "did not arm: PreArm: Compass not calibrated" in rig.said[-1]
    assert rig.orders() == [SET_MODE, ARM]


def test_an_unanswered_command_is_repeated_with_a_rising_confirmation():
    rig = Rig("ardupilot", REST_HEIGHT, takeoff=1.5)
    acknowledge = rig.autopilot._acknowledge
    rig.autopilot._acknowledge = lambda m, values: m.command == SET_MODE or acknowledge(m, values)
    rig.until(State.LATCHED)
    assert [m.confirmation for _, m in rig.cable.commands()][:3] == [0, 1, 2]
    assert "did not enter Guided: it never answered" in rig.said[-1]


@both
def test_a_takeoff_request_is_dropped_if_the_aircraft_is_already_flying(firmware):
    rig = Rig(firmware, takeoff=1.5).run(4)
    assert (rig.state, rig.authority.takeoff_height, rig.orders()) == (State.WAITING, None, [])


@both
def test_a_lost_link_latches_and_the_autopilot_stops_by_itself(firmware):
    rig = Rig(firmware).hand_over().run(2, ONWARD)
    start, rig.cable.loss = rig.body.position, 1
    since = rig.until(State.LATCHED, 4, ONWARD).now
    rig.cable.loss = 0
    assert rig.run(3, ONWARD).cable.commands(since) == []
    assert math.dist(rig.body.position, start) < 0.4 * 0.8


@both
def test_the_aircraft_stops_when_the_runtime_dies(firmware):
    rig = Rig(firmware).hand_over().run(2, ONWARD)
    start, rig.alive = rig.body.position, False
    assert math.dist(rig.run(5).body.position, start) < 0.4 * 0.8


@pytest.mark.parametrize(
    "setpoint", [None, Setpoint(np.array([math.nan, 0, 0])), Setpoint(yaw_rate=math.inf)]
)
def test_a_missing_or_broken_setpoint_brakes_within_the_acceleration_limit(setpoint):
    rig = Rig("px4").hand_over().run(1, ONWARD)
    since = rig.now
    speeds = [0.4] + [m.vy for _, m in rig.run(1, setpoint).setpoints(since)]
    assert speeds[-1] == 0
    assert np.abs(np.diff(speeds)).max() == pytest.approx(1.5 * 0.05)


@both
def test_a_dry_run_commands_nothing_whatever_happens(firmware):
    rig = Rig(firmware, REST_HEIGHT, takeoff=1.5, dry_run=True).run(3, ONWARD)
    rig.autopilot.mode, rig.autopilot.armed = rig.autopilot.COMMAND_MODE, True
    rig.authority.resume()
    rig.run(2, ONWARD).run(1, Setpoint(land=True))
    assert rig.link.autopilot.pose
    assert rig.cable.commands() == []


def test_a_takeoff_that_cannot_begin_promptly_never_begins():
    rig = Rig("px4", REST_HEIGHT, takeoff=1.5)
    rig.autopilot.estimator.valid = False
    assert "no position estimate" in rig.until(State.LATCHED, 16).said[-1]
    rig.autopilot.estimator.valid = True
    rig.authority.resume()
    assert rig.run(3).orders() == []


def test_a_takeoff_that_the_autopilot_ends_a_little_low_still_counts():
    rig = Rig("ardupilot", REST_HEIGHT, takeoff=1.5)
    while not rig.autopilot.armed:
        assert rig.now < 1030
        rig.tick()
    rig.autopilot.home_down += 0.2
    assert rig.until(State.IN_COMMAND).authority.took_off_from is not None
    assert rig.body.position[2] == pytest.approx(REST_HEIGHT + 1.3, abs=0.05)
