import contextlib
import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.runtime.ros.stand_in import blind_vision, empty_room
from wayhawk.cli.replay import command
from wayhawk.language.parser import parse_goal
from wayhawk.logs.reader import FlightLog
from wayhawk.logs.recorder import FlightRecorder
from wayhawk.logs.replay import replay
from wayhawk.navigator import Navigator
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.scheduling import SteppedScheduler
from wayhawk.settings import Settings
from wayhawk.wire.messages import Vehicle
from wayhawk_models import loading

GOAL = "fly 2 m forward"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    engine = pytest.importorskip("wayhawk_sim.mujoco_engine.simulator")
    directory = tmp_path_factory.mktemp("replay")
    recorder = FlightRecorder(directory / "flight.mcap", Settings(), lossless=True)
    navigator = Navigator(Settings(), blind_vision(), SteppedScheduler(), listeners=[recorder])
    recorder.watch(navigator)
    with contextlib.closing(engine.MujocoSimulator()) as simulator, contextlib.closing(recorder):
        pose = simulator.reset(empty_room(directory)).estimate
        navigator.begin(parse_goal(GOAL))
        recorder.goal(pose.time, GOAL)
        while not navigator.status.outcome and pose.time < 30:
            pose = simulator.step(navigator.tick(pose.time, pose, simulator.capture), CONTROL_PERIOD).estimate
    assert recorder.dropped == 0
    return recorder.path


def test_a_replay_makes_the_flights_decisions_again(log, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "load_vision", blind_vision)
    result = CliRunner().invoke(command, [str(log), "--json", "--out", str(tmp_path / "again.mcap")])
    report = json.loads(result.stdout)
    (goal,) = report["goals"]
    assert (goal["goal"], goal["recorded"], goal["replayed"]) == (GOAL, "arrived", "arrived")
    assert goal["largest_difference"] < 0.05 and report["complete"]
    assert len(list(FlightLog(tmp_path / "again.mcap").entries())) > report["ticks"] > 20


def test_other_limits_show_as_a_difference(log):
    slow = replace(Settings(), vehicle=Vehicle(max_speed=0.2))
    assert replay(FlightLog(log), blind_vision(), slow).goals[0].largest_difference > 0.3
