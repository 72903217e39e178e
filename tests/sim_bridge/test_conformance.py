"""sim-check passes on MuJoCo, and names each fault that is planted between MuJoCo and it."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from tests.sim_bridge.serving import serving
from wayhawk.cli.sim_check import command
from wayhawk.wire.client import RemoteSimulator
from wayhawk.wire.messages import Setpoint, yaw_quaternion
from wayhawk_sim.conformance import CHECKS, run_check
from wayhawk_sim.conformance_room import optical_rays
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator


def same(message):
    return message


class Tampered:
    """Changes the messages to and from a sound simulator."""

    def __init__(self, simulator, episode=same, setpoint=same, state=same, frame=same, survey=same):
        self.describe, self.close = simulator.describe, simulator.close
        self.step = lambda asked, duration: state(simulator.step(setpoint(asked), duration))
        self.survey = lambda: survey(simulator.survey())
        self.capture = lambda color: frame(replace(simulator.capture(color), camera=self.camera))
        self._reset = lambda asked: state(simulator.reset(episode(asked)))

    def reset(self, episode):
        self.camera = episode.camera
        return self._reset(episode)


def image(channel, change):
    return {"frame": lambda frame: replace(frame, **{channel: change(getattr(frame, channel))})}


def poses(change):
    return {"state": lambda state: replace(state, truth=change(state.truth), estimate=change(state.estimate))}


def velocity(change):
    return {"setpoint": lambda setpoint: replace(setpoint, velocity=change(setpoint.velocity))}


def lens(**changes):
    return {"episode": lambda episode: replace(episode, camera=replace(episode.camera, **changes))}


def late(channel):
    previous = []

    def delay(pixels):
        previous.append(pixels)
        return previous[max(len(previous) - 2, 0)]

    return image(channel, delay)


def as_range(frame):
    return replace(frame, depth=frame.depth * np.linalg.norm(optical_rays(frame.camera, 1), axis=2))


def to_ned(pose):
    return replace(pose, position=pose.position[[1, 0, 2]] * (1, 1, -1))


FAULTS = {
    "colour upside down": ("image orientation", "colour image is upside down", image("color", np.flipud)),
    "colour mirrored": ("image orientation", "colour image is mirrored", image("color", np.fliplr)),
    "depth upside down": ("image orientation", "depth image is upside down", image("depth", np.flipud)),
    "depth mirrored": ("image orientation", "depth image is mirrored", image("depth", np.fliplr)),
    "BGR": ("image orientation", "red and blue", image("color", lambda color: color[..., ::-1])),
    "black": ("image orientation", "too dark", image("color", np.zeros_like)),
    "empty": ("image orientation", "no colour", image("color", lambda _: None)),
    "millimetres": ("depth", "reads 3000", image("depth", lambda depth: np.round(depth * 1000))),
    "range": ("depth", "optical axis", {"frame": as_range}),
    "NED": ("axes", "ENU", poses(to_ned)),
    "xyzw": (
        "axes",
        "w, x, y, z",
        poses(lambda pose: replace(pose, orientation=np.roll(pose.orientation, -1))),
    ),
    "left-handed": (
        "axes",
        "view along -y",
        {"episode": lambda episode: replace(episode, yaw=-episode.yaw)}
        | poses(lambda pose: replace(pose, orientation=yaw_quaternion(-pose.yaw))),
    ),
    "pitch ignored": ("calibration", "pixels are right", lens(pitch=0.0)),
    "offset ignored": ("calibration", "pixels are right", lens(offset=(0.0, 0.0, 0.0))),
    "focal length 5% off": ("calibration", "pixels are right", lens(fx=252.0, fy=252.0)),
    "near clip": ("surface at 0.5 m", "clipping", image("depth", lambda z: np.where(z < 1, np.inf, z))),
    "deaf": ("response", "told to fly", {"setpoint": lambda _: Setpoint()}),
    "body frame": ("response", "told to fly", velocity(lambda v: np.array([-v[1], v[0], v[2]]))),
    "z down": ("response", "told to fly", velocity(lambda v: v * (1, 1, -1))),
    "clockwise": ("response", "told to turn", {"setpoint": lambda s: replace(s, yaw_rate=-s.yaw_rate)}),
    "jumps": (
        "response",
        "placed, not flown",
        poses(lambda p: replace(p, position=p.position + 0.03 * (p.time > 0))),
    ),
    "late depth": ("frame lag", "depth image is about 50 ms older", late("depth")),
    "late colour": ("frame lag", "colour image is about 50 ms older", late("color")),
    "wall clock": ("frame lag", "poses' clock", {"frame": lambda frame: replace(frame, time=1.8e9)}),
    "no contacts": ("collision", "no contact", {"state": lambda state: replace(state, contact=None)}),
    "false contacts": (
        "collision",
        "from the wall",
        {"state": lambda state: replace(state, contact="floor")},
    ),
    "shifted grid": ("ground truth", "not occupied", {"survey": lambda s: replace(s, origin=s.origin + 1)}),
}


@pytest.fixture(scope="module")
def address():
    with serving(MujocoSimulator) as address:
        yield address


def test_mujoco_passes_over_a_socket(address):
    result = CliRunner().invoke(command, [address])
    assert f"{len(CHECKS)} of {len(CHECKS)} checks passed" in result.output, result.output
    assert result.exit_code == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_named(address, fault):
    check, words, tampering = FAULTS[fault]
    with contextlib.closing(RemoteSimulator(address)) as simulator:
        verdict = run_check(Tampered(simulator, **tampering), check)
    assert not verdict.passed
    assert words in verdict.detail


def test_a_failed_check_sets_the_exit_status(address, monkeypatch):
    monkeypatch.setattr("wayhawk_sim.conformance.CHECKS", {"depth": CHECKS["depth"]})
    with serving(lambda: Tampered(RemoteSimulator(address), frame=as_range)) as faulty:
        result = CliRunner().invoke(command, [faulty])
    assert "FAIL  depth" in result.output
    assert result.exit_code == 1
