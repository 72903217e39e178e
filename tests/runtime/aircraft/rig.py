"""The link and the authority against an emulated autopilot and a point mass, in simulated time."""

import contextlib
import socket
import threading
import time

import numpy as np

from wayhawk.aircraft import readiness
from wayhawk.aircraft.authority import Authority, State
from wayhawk.config import AircraftConfig
from wayhawk.mavlink.link import Link
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire import simulator
from wayhawk.wire.messages import Pose, Setpoint, yaw_quaternion
from wayhawk_bench.faults.cable import Cable
from wayhawk_sim.autopilot.runner import FIRMWARES, run_emulator

REST_HEIGHT = 0.25
ONWARD = Setpoint(np.array([0.4, 0.0, 0.0]))


class PointMass:
    """Follows its setpoint with a lag, in an empty world with a floor."""

    def reset(self, episode):
        self.time, self.position, self.yaw = 0.0, np.array(episode.start), episode.yaw
        self.velocity = np.zeros(3)
        return self.state

    def step(self, setpoint, duration):
        wanted = np.array([0, 0, -0.7]) if setpoint.land else setpoint.velocity
        self.velocity = self.velocity + (wanted - self.velocity) * min(1, duration / 0.2)
        self.position = self.position + self.velocity * duration
        self.yaw += setpoint.yaw_rate * duration
        self.time += duration
        if self.position[2] <= REST_HEIGHT:
            self.position[2], self.velocity = REST_HEIGHT, np.zeros(3)
        return self.state

    @property
    def state(self):
        pose = Pose(self.time, self.position, yaw_quaternion(self.yaw), self.velocity)
        return simulator.State(pose, pose, None, landed=bool(self.position[2] <= REST_HEIGHT))


def config(**tables):
    return AircraftConfig.model_validate({"version": 1, **tables})


class Rig:
    def __init__(self, firmware, height=1.5, prepared=True, takeoff=None, dry_run=False, **tables):
        self.body = PointMass()
        self.now = 1000.0
        state = self.body.reset(simulator.Episode("", (2.0, 3.0, height), 0.3))
        self.autopilot = FIRMWARES[firmware](self.now, state, prepared, system=7)
        self.cable = Cable(self.autopilot)
        self.link = Link(self.cable, config(**tables), takeoff is not None)
        self.said = []
        self.authority = Authority(
            self.link, config().vehicle(), lambda text, _: self.said.append(text), takeoff, dry_run
        )
        self.alive = True

    @property
    def state(self):
        return self.authority.state

    def tick(self, setpoint=None):
        link, now = self.link, self.now
        self.cable.now = now
        if self.alive:
            link.receive(now)
            problems = readiness.link_problems(now, link) + readiness.estimator_problems(now, link)
            problems += readiness.unsafe_parameters(link) + readiness.unread_parameters(link)
            self.authority.update(now, problems + readiness.pose_problems(now, link))
            self.authority.command(now, setpoint)
        self.cable.deliver()
        self.now += CONTROL_PERIOD
        self.autopilot.sense(self.now - 0.01, self.body.step(self.autopilot.control(), CONTROL_PERIOD))
        self.cable.collect()

    def run(self, seconds, setpoint=None):
        for _ in range(round(seconds / CONTROL_PERIOD)):
            self.tick(setpoint)
        return self

    def until(self, state, seconds=30, setpoint=None):
        deadline = self.now + seconds
        while self.state is not state:
            assert self.now < deadline, self.said
            self.tick(setpoint)
        return self

    def hand_over(self):
        self.run(2)
        assert self.autopilot.switch(self.autopilot.COMMAND_MODE), self.said
        return self.until(State.IN_COMMAND, 3)

    def sent(self, kind, since=0.0):
        return [(time, m) for time, m in self.cable.sent if time >= since and m.get_type() == kind]

    def setpoints(self, since=0.0):
        return self.sent("SET_POSITION_TARGET_LOCAL_NED", since)

    def orders(self, since=0.0):
        """The numbers of the commands that arm, change mode or take off."""
        return [m.command for _, m in self.cable.commands(since) if m.get_type() == "COMMAND_LONG"]


def free_udp_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def emulated(firmware, body, episode):
    """Runs the emulator against the wall clock, and gives the UDP port on loopback that it talks to."""
    port, stop = free_udp_port(), threading.Event()
    thread = threading.Thread(
        target=run_emulator, args=(body, episode, firmware, f"udpout:127.0.0.1:{port}", stop)
    )
    thread.start()
    try:
        yield port
    finally:
        stop.set()
        thread.join()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
