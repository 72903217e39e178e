import math
import random

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from scipy.spatial.transform import Rotation

from tests.runtime.aircraft.rig import ONWARD, REST_HEIGHT, Rig
from wayhawk.aircraft.authority import State
from wayhawk.mavlink.clock import Clock
from wayhawk.mavlink.frames import enu_orientation
from wayhawk.mavlink.signing import read_key, sign_with
from wayhawk.wire import simulator
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Pose, Setpoint, rotation_matrix
from wayhawk_sim.autopilot.estimator import Estimator

both = pytest.mark.parametrize("firmware", ["px4", "ardupilot"])


def heartbeat(system, component, kind, autopilot=mavlink.MAV_AUTOPILOT_INVALID, flags=0, mode=0):
    codec = mavlink.MAVLink(None, system, component)
    return codec.heartbeat_encode(kind, autopilot, flags, mode, 4).pack(codec)


BYSTANDERS = (
    heartbeat(255, 190, mavlink.MAV_TYPE_GCS)
    + heartbeat(7, 154, mavlink.MAV_TYPE_GIMBAL, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA)
    + heartbeat(7, 100, mavlink.MAV_TYPE_CAMERA)
)


def test_level_and_facing_north_is_a_quarter_turn_left_of_east():
    assert rotation_matrix(enu_orientation(1, 0, 0, 0)) == pytest.approx(
        np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    )


def test_any_attitude_survives_the_emulators_conversion_and_ours():
    for x, y, z, w in Rotation.random(100, random_state=np.random.default_rng(1)).as_quat():
        pose = Pose(0, np.zeros(3), np.array([w, x, y, z]))
        quaternion = Estimator(simulator.State(pose, pose, None)).estimate.quaternion
        assert rotation_matrix(enu_orientation(*quaternion)) == pytest.approx(pose.rotation, abs=1e-9)


def test_only_the_autopilots_heartbeat_tells_the_mode_and_keeps_the_link_up():
    rig = Rig("px4")
    rig.cable.inject(BYSTANDERS)
    rig.hand_over()
    for flags in (128, 129, 145, 157, 209):
        rig.cable.inject(BYSTANDERS + heartbeat(7, 1, 2, 12, flags, 393_216) + BYSTANDERS)
        assert rig.run(0.2).state is State.IN_COMMAND
    report = rig.autopilot.report
    rig.autopilot.report = lambda name: rig.cable.inject(BYSTANDERS) if name == "HEARTBEAT" else report(name)
    assert "link to the autopilot was lost" in rig.until(State.LATCHED, 4).said[-1]


def test_it_speaks_as_the_aircrafts_own_onboard_computer():
    _, message = Rig("ardupilot").run(3).sent("HEARTBEAT")[-1]
    assert (message.get_srcSystem(), message.get_srcComponent(), message.type, message.autopilot) == (
        7,
        191,
        18,
        8,
    )


@pytest.mark.parametrize(("system_id", "news"), [(None, "not ready: system 9 is on"), (7, "ready")])
def test_with_two_aircraft_on_the_link_it_must_be_told_which_to_fly(system_id, news):
    rig = Rig("px4", mavlink={"system_id": system_id}).run(0.5)
    rig.cable.inject(heartbeat(9, 1, 2, 12))
    assert rig.run(2).said[-1].startswith(news)


def test_an_aeroplane_is_not_flown():
    rig = Rig("ardupilot")
    rig.autopilot.rates["HEARTBEAT"] = 0
    rig.cable.inject(heartbeat(7, 1, mavlink.MAV_TYPE_FIXED_WING, 3))
    assert rig.run(1).link.autopilot is None
    assert "not a multicopter" in rig.link.silence()


@both
def test_a_rate_that_a_ground_station_turns_down_is_asked_for_again(firmware):
    rig = Rig(firmware).run(3)
    rig.autopilot.rates["LOCAL_POSITION_NED"] = 2
    assert rig.run(4.5).autopilot.rates["LOCAL_POSITION_NED"] == pytest.approx(30, abs=0.01)


@both
def test_a_pose_carries_the_time_at_which_it_was_true_however_late_it_comes(firmware):
    rig = Rig(firmware).hand_over().run(1, Setpoint(yaw_rate=0.5))
    for delay in (0.005, 1.5):
        rig.cable.downlink_delay = delay
        pose = rig.run(3, Setpoint(yaw_rate=0.5)).link.autopilot.pose
        assert rig.now - pose.time == pytest.approx(delay + 0.06, abs=0.05)
        assert pose.yaw == pytest.approx(
            math.remainder(rig.body.yaw - 0.5 * (rig.now - pose.time), math.tau), abs=0.02
        )


def test_the_clock_follows_jitter_drift_and_a_step():
    rng, clock = random.Random(1), Clock()
    for tick in range(2000):
        now = tick * 0.05
        offset = 500 + 1e-4 * now + (30 if now > 40 else 0) - (80 if now > 70 else 0)
        answered = now + 0.001 + rng.expovariate(200)
        clock.answered(now, answered - offset, answered + 0.001 + rng.expovariate(30))
        if now % 10 > 2:
            assert clock.local(now - offset) == pytest.approx(now, abs=0.006)


@pytest.mark.parametrize("stopped", ["LOCAL_POSITION_NED", "ATTITUDE_QUATERNION"])
def test_the_pose_grows_old_when_either_half_of_it_stops(stopped):
    rig = Rig("px4").run(2.5)
    report = rig.autopilot.report
    rig.autopilot.report = lambda name: name == stopped or report(name)
    assert rig.run(1).now - rig.link.autopilot.pose.time > 0.8


def test_px4s_reset_counter_reaches_the_pose():
    rig = Rig("px4").run(2)
    before = rig.link.autopilot.pose.resets
    rig.autopilot.estimator.jump(np.array([0.05, 0, 0]), 0, announced=True)
    assert rig.run(0.25).link.autopilot.pose.resets != before


def test_height_is_measured_from_the_ground_on_which_it_was_armed():
    rig = Rig("ardupilot", REST_HEIGHT).run(2)
    assert rig.link.autopilot.pose.position[2] == pytest.approx(REST_HEIGHT)
    rig.autopilot.estimator.jump(np.array([0, 0, 2.0]), 0, announced=False)
    rig.run(1).autopilot.armed = True
    assert rig.run(1.5).link.autopilot.pose.position[2] == pytest.approx(REST_HEIGHT)


def test_noise_and_impossible_numbers_never_reach_the_pose():
    rig, rng = Rig("px4").hand_over(), random.Random(2)
    for _ in range(60):
        stamp = int(rig.autopilot.estimate_uptime * 1000) + 1
        rig.autopilot.codec.local_position_ned_send(stamp, math.nan, 0, 0, 0, math.inf, 0)
        rig.autopilot.codec.attitude_quaternion_send(stamp, 0, 0, 0, 0, 0, 0, 0)
        rig.cable.inject(rng.randbytes(rng.randrange(40)))
        rig.tick(ONWARD)
        pose = rig.link.autopilot.pose
        assert np.isfinite([*pose.position, *pose.velocity, pose.yaw]).all()
    assert rig.run(1).now - rig.link.autopilot.pose.time < 0.2


def test_a_long_text_reaches_the_ground_station_in_chunks():
    rig = Rig("px4").run(2)
    since = rig.now
    rig.link.say("x" * 90 + "é")
    chunks = [message for _, message in rig.run(1).sent("STATUSTEXT", since)]
    assert "".join(chunk.text for chunk in chunks) == "Wayhawk: " + "x" * 90 + "?"
    assert [(chunk.chunk_seq, len(chunk.text)) for chunk in chunks] == [(0, 50), (1, 50), (2, 0)]
    assert {chunk.id for chunk in chunks} == {chunks[0].id} != {0}


@pytest.mark.parametrize("their_key", ["ours", "other", None])
def test_with_signing_only_the_holder_of_the_key_is_heard(tmp_path, their_key):
    path = tmp_path / "key"
    path.write_text("correct horse\r\n")
    rig = Rig("ardupilot", mavlink={"signing_key_file": path})
    if their_key:
        sign_with(rig.autopilot.codec, read_key(path) if their_key == "ours" else bytes(32))
    if their_key == "ours":
        assert rig.hand_over().run(1, ONWARD).body.velocity[0] > 0.3
    else:
        assert rig.run(2).link.autopilot is None
        assert "signing_key_file" in rig.link.silence()


def test_a_key_file_holds_the_key_or_a_passphrase(tmp_path):
    path = tmp_path / "key"
    path.write_text("Ab" * 32 + "\n", "utf-8-sig")
    assert read_key(path) == b"\xab" * 32
    path.write_text("abc")
    assert read_key(path).hex().startswith("ba7816bf")
    for bad in (b"", b"two\nlines", bytes(range(200, 232))):
        path.write_bytes(bad)
        with pytest.raises(Refused, match="key"):
            read_key(path)
