"""The pilot wins behind the ROS node too. No ROS is needed for that logic."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from wayhawk.ros.flight import RosFlight
from wayhawk.ros.handover import Handover, State, mavros_modes
from wayhawk.settings import Settings
from wayhawk.status import Status
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Frame, Pose, Setpoint, yaw_quaternion

CRUISE = np.array([0.5, 0.0, 0.0])


class Cruiser:
    """A navigator that flies straight on for as long as it has a mission."""

    status, mission, begun = Status(), None, 0

    def begin(self, mission):
        self.mission, self.begun = mission, self.begun + 1

    def cancel(self):
        self.mission = None

    def took_off(self, ground, top):
        pass

    def tick(self, now, pose, capture):
        return Setpoint(CRUISE) if self.mission else Setpoint()


class Rig:
    def __init__(self, mode="LOITER", require_mode=True, dry_run=False):
        self.mode, self.height, self.sticks = mode, 1.5, None
        self.ticks, self.velocity = 0, np.zeros(3)
        self.navigator, self.handover = Cruiser(), Handover(require_mode, 0.5)
        self.flight = RosFlight(self.navigator, self.handover, Settings(), Mock(), Mock(), dry_run)
        self.flight.order(0, "fly 9 m forward")

    @property
    def now(self):
        return self.ticks * 0.05

    def run(self, seconds):
        """The speeds that were published."""
        sent = []
        for _ in range(round(seconds / 0.05)):
            if self.mode and self.ticks % 20 == 0:
                self.handover.report_mode(self.now, self.mode)
            pose = Pose(self.now, np.array([0, 0, self.height]), yaw_quaternion(0), self.velocity)
            setpoint = self.flight.tick(self.now, pose, Frame(self.now, Camera(), None, None))
            sent += [setpoint.velocity[0]] if setpoint else []
            wanted = (setpoint or Setpoint()).velocity if self.sticks is None else self.sticks
            self.velocity, self.ticks = self.velocity + 0.1 * (wanted - self.velocity), self.ticks + 1
        return sent


def cruising(mode="GUIDED"):
    rig = Rig()
    assert set(rig.run(2)) == {0}
    rig.mode = mode
    assert set(rig.run(4)) == {0.5}
    return rig


@pytest.mark.parametrize(("ours", "pilots"), [("GUIDED", "LOITER"), ("OFFBOARD", "POSCTL")])
def test_a_takeover_latches_and_no_goal_survives_it(ours, pilots):
    rig = cruising(ours)
    rig.mode = pilots
    assert rig.run(1) == [] and rig.flight.outcome == "aborted"
    rig.mode = ours
    rig.flight.cancel(rig.now)
    with pytest.raises(Refused, match="resume first"):
        rig.flight.order(rig.now, "go up 1 m")
    assert rig.run(5) == []
    rig.flight.resume(rig.now)
    assert set(rig.run(2)) == {0}
    rig.flight.order(rig.now, "go up 1 m")
    assert set(rig.run(1)) == {0.5}


def test_a_resume_between_the_takeover_and_the_next_tick_revives_nothing():
    rig = cruising()
    rig.handover.report_mode(rig.now, "LOITER")
    rig.flight.resume(rig.now)
    assert set(rig.run(2)) == {0}


@pytest.mark.parametrize("sticks", [np.zeros(3), np.array([0.5, 0.5, 0])])
def test_a_takeover_that_the_mode_never_shows_drops_the_goal(sticks):
    rig = cruising()
    rig.sticks = sticks
    rig.run(1.2)
    rig.sticks = None
    assert set(rig.run(5)) == {0} and rig.handover.state is State.HOLDING


@pytest.mark.parametrize("fault", ["silence", "hazard", "crash"])
def test_trouble_holds(fault):
    rig = cruising()
    if fault == "silence":
        rig.mode = None
    elif fault == "hazard":
        rig.flight.hazard = "the battery is low"
    else:
        rig.navigator.tick = Mock(side_effect=ValueError)
    rig.run(3)
    rig.mode = "GUIDED"
    assert set(rig.run(2)) == {0} and rig.flight.outcome == "aborted"


def test_nothing_is_published_without_a_mode_a_switch_or_a_take_off():
    assert Rig(mode=None).run(5) == []
    assert Rig(mode="GUIDED").run(5) == []
    landed = Rig()
    landed.height = 0.1
    assert landed.run(1) == []
    landed.mode = "GUIDED"
    assert landed.run(5) == []
    landed.height = 1.5
    assert landed.run(2) == []
    assert set(Rig(mode=None, require_mode=False).run(2)) == {0.5}


def test_a_dry_run_navigates_in_silence():
    rig = Rig(dry_run=True)
    assert rig.run(1) == []
    rig.mode = "GUIDED"
    assert rig.run(2) == [] and rig.navigator.begun == 1


def test_a_repeated_goal_begins_once_and_a_refused_one_changes_nothing():
    rig = cruising()
    for _ in range(6):
        rig.flight.order(rig.now, "fly 1 m forward")
        rig.run(1)
    with pytest.raises(Refused, match="cannot land"):
        rig.flight.order(rig.now, "go up 1 m then land")
    assert rig.navigator.begun == 2 and set(rig.run(1)) == {0.5}


def test_only_a_live_mavros_heartbeat_tells_the_mode():
    def status(name, level):
        values = [SimpleNamespace(key="Mode", value="GUIDED")]
        return SimpleNamespace(name=name, level=level, hardware_id=name, values=values)

    statuses = [status("a: Heartbeat", b"\1"), status("b: Heartbeat", b"\2"), status("c: Motors", b"\0")]
    assert mavros_modes(statuses, [b"\2"]) == {"a: Heartbeat": "GUIDED"}
