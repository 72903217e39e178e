"""Closed loops between two processes, through real rclpy. test_ros.py runs them in the ROS venv."""

import contextlib
import signal
import subprocess
import sys

import numpy as np
import pytest
import rclpy

from tests.runtime.ros.environment import HIDDEN_SCENE
from tests.runtime.ros.stand_in import empty_room
from tests.runtime.ros.world import World
from wayhawk.logs.format import Order
from wayhawk.logs.reader import FlightLog
from wayhawk.wire.messages import Setpoint
from wayhawk.wire.simulator import Episode
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator

ARGUMENTS = (
    "--ros-args -r ~/cmd_vel:=/mavros/setpoint_velocity/cmd_vel -p use_sim_time:=true -p lockstep:=true"
)


@contextlib.contextmanager
def flying(command, episode, directory):
    arguments = [sys.executable, "-m", *command, *ARGUMENTS.split(), "-p", f"log_directory:={directory}"]
    rclpy.init()
    with subprocess.Popen(arguments) as node, contextlib.closing(MujocoSimulator()) as simulator:
        try:
            yield World(simulator, episode, lambda: node.poll() is None), simulator, node
        finally:
            node.kill()
            rclpy.shutdown()


def hand_over(world):
    assert world.fly(30, until=lambda: world.commands), "PX4 would refuse Offboard without a stream"
    world.mode = "OFFBOARD"


def speed(world):
    return np.linalg.norm(world.state.truth.velocity)


def ended(world, goal):
    return lambda: world.report.get("goal") == goal and world.report["outcome"]


def test_move(tmp_path):
    with flying(["tests.runtime.ros.stand_in"], empty_room(tmp_path), tmp_path) as (world, _, node):
        world.wait(lambda: "/depth is silent (subscribed as RELIABLE" in world.report.get("message", ""))
        assert world.report["ready"] == "false" and "/clock is silent" in world.report["message"]

        world.order("fly 1 m forward")
        hand_over(world)
        assert not any(command.twist.linear.x for command in world.commands)
        assert world.fly(60, until=ended(world, "fly 1 m forward")) and world.report["outcome"] == "arrived"
        assert world.state.truth.position == pytest.approx([1, 0, 1.5], abs=0.3)

        world.order("fly 4 m forward")
        assert world.fly(30, until=lambda: speed(world) > 0.3)
        world.mode, world.sticks = "POSCTL", Setpoint(np.array([0, 0.3, 0]))
        world.fly(1.5)
        world.wait(lambda: world.report["state"] == "latched off")
        world.mode, sent = "OFFBOARD", len(world.commands)
        world.fly(2)
        assert len(world.commands) == sent and world.report["outcome"] == "aborted"

        assert world.call("resume").success
        world.fly(1.5)
        assert len(world.commands) > sent and speed(world) < 0.1

        world.order("fly 3 m forward")
        assert world.fly(30, until=lambda: speed(world) > 0.3)
        assert world.call("cancel").success
        assert world.fly(3, until=lambda: speed(world) < 0.05)

        world.order("fly 2 m forward")
        assert world.fly(30, until=lambda: speed(world) > 0.3)
        world.rewind()
        assert world.fly(3, until=lambda: speed(world) < 0.05)
        world.wait(lambda: world.report["state"] == "holding")

        node.send_signal(signal.SIGTERM)
        assert node.wait(60) == 0
    log = FlightLog(next(tmp_path.glob("0001-*.mcap")))
    goals = [entry.goal for entry in log.entries() if isinstance(entry, Order) and entry.goal]
    assert goals == [f"fly {metres} m forward" for metres in (1, 4, 3, 2)] and log.complete


def test_hidden_target(tmp_path):
    (tmp_path / "aircraft.toml").write_text("version = 1\n[vehicle]\nmax_speed = 2\nmax_acceleration = 3\n")
    command, goal = (
        ["wayhawk", "ros", "--config", tmp_path / "aircraft.toml"],
        "find the dumpster behind the boxes",
    )
    episode = Episode(str(HIDDEN_SCENE), (-2.0, -1.5, 1.5), np.pi / 2)
    with flying(command, episode, tmp_path) as (world, simulator, _):
        world.order(goal)
        hand_over(world)
        assert world.fly(120, until=ended(world, goal)) and world.report["outcome"] == "arrived", world.report
        position = world.state.truth.position
        gap = np.linalg.norm(position - np.clip(position, *simulator.survey().boxes["dumpster_1"]))
        assert gap - episode.vehicle.radius <= 1.0
        world.wait(lambda: any("dumpster" in marker.text for marker in world.markers))
