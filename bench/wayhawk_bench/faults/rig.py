"""An aircraft's own flight code, joined to an emulated autopilot and a simulator in simulated time."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from wayhawk.aircraft.flight import Flight, Goal
from wayhawk.config import AircraftConfig
from wayhawk.language.parser import parse_goal
from wayhawk.mavlink.link import Link
from wayhawk.navigator import Navigator
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.settings import Settings
from wayhawk.wire.messages import Camera, Pose
from wayhawk.wire.simulator import Episode, Simulator
from wayhawk_bench.faults.cable import LATENCY, Cable
from wayhawk_bench.faults.parts import FaultyCamera, FaultyScheduler
from wayhawk_bench.faults.vision import stand_in_vision
from wayhawk_sim.autopilot.pilot import Pilot
from wayhawk_sim.autopilot.runner import FIRMWARES

IMAGE_WIDTH = 160
CLOCK_AT_START = 1000.0


def small_camera(camera: Camera) -> Camera:
    """The same view in fewer pixels."""
    scale = IMAGE_WIDTH / camera.width
    height = round(camera.height * scale)
    fx, fy, cx, cy = camera.fx * scale, camera.fy * scale, (IMAGE_WIDTH - 1) / 2, (height - 1) / 2
    return replace(camera, width=IMAGE_WIDTH, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


class Rig:
    def __init__(
        self,
        simulator: Simulator,
        episode: Episode,
        firmware: str,
        config: AircraftConfig,
        settings: Settings | None = None,
        takeoff: float | None = None,
        dry_run: bool = False,
    ) -> None:
        self.now = CLOCK_AT_START
        self.state = simulator.reset(episode)
        self.path = [self.state.truth.position]
        self.autopilot = FIRMWARES[firmware](self.now, self.state)
        self.pilot: Pilot | None = Pilot(self.autopilot)
        self.cable = Cable(self.autopilot, episode.noise_seed)
        self.camera, self.scheduler = FaultyCamera(simulator), FaultyScheduler()
        self.odometry: Callable[[], Pose | None] = lambda: None
        self.stalled_until = -math.inf
        self.said: list[str] = []
        self.flight = Flight(
            Link(self.cable, config, takeoff is not None),
            Navigator(settings or config.settings(), stand_in_vision(), self.scheduler),
            config,
            lambda text, _: self.said.append(text),
            takeoff=takeoff,
            dry_run=dry_run,
        )
        self._simulator = simulator

    @property
    def flown(self) -> float:
        return sum(math.dist(*leg) for leg in pairwise(self.path))

    def go(self, text: str) -> Goal:
        return self.flight.order(self.now, parse_goal(text))

    def tick(self) -> None:
        self.cable.now = self.now
        # The simulator's state dates from just before the tick, so that its telemetry has had time to arrive.
        self.camera.expose(self.now - 2 * LATENCY)
        if self.now >= self.stalled_until:
            self.flight.tick(self.now, self.camera.capture, self.odometry())
        heard = self.cable.deliver()
        if self.pilot:
            self.pilot.watch(self.now, heard)
        self.state = self._simulator.step(self.autopilot.control(), CONTROL_PERIOD)
        self.path.append(self.state.truth.position)
        self.now += CONTROL_PERIOD
        self.autopilot.sense(self.now - 2 * LATENCY, self.state)
        self.cable.collect()

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Whether the condition came true in that time. A collision ends the run."""
        for _ in range(round(seconds / CONTROL_PERIOD)):
            if until() or self.state.contact:
                break
            self.tick()
        return bool(until())
