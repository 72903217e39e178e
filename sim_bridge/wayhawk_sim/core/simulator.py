"""The wire's `Simulator`, written once for every engine."""

import math
from dataclasses import astuple

import numpy as np

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats, Frame, Point, Pose, Setpoint
from wayhawk.wire.simulator import Description, Episode, State, Survey
from wayhawk_sim.core.controller import Controller
from wayhawk_sim.core.engine import NEAR_CLIP, TIME_STEP, BodyState, Contact, Engine
from wayhawk_sim.core.estimator import Estimator
from wayhawk_sim.core.stereo import limit_range, stereo_depth
from wayhawk_sim.core.walkers import Walker

MAX_IMAGE_SIDE = 4096
MAX_STEP = 600.0
MAX_START = 100_000.0
LANDING_SPEED = 0.5
GENTLE_SPEED = 0.8
TAKE_OFF_SPEED = 0.05
"""A landed drone starts its rotors for a setpoint that climbs faster than this."""
GROUND_LEVEL = 0.1
"""Anything higher is an obstacle, however gently the drone settles on it."""
LIFT_OFF = 0.05


def check_episode(episode: Episode) -> None:
    camera = episode.camera
    if not all(abs(value) <= MAX_START for value in (*episode.start, episode.yaw)):
        raise Refused(f"The start {episode.start} and its yaw must be finite, and within {MAX_START:.0f} m.")
    if not all(0 < value < math.inf for value in astuple(episode.vehicle)):
        raise Refused(f"Each of the vehicle's sizes and limits must be above zero: {episode.vehicle}.")
    if not (4 <= camera.width <= MAX_IMAGE_SIDE and 4 <= camera.height <= MAX_IMAGE_SIDE):
        raise Refused(f"The camera is {camera.width}x{camera.height}; a side must be 4 to {MAX_IMAGE_SIDE}.")
    numbers = (camera.fx, camera.fy, camera.cx, camera.cy, camera.pitch, camera.max_depth, *camera.offset)
    if not (all(map(math.isfinite, numbers)) and min(camera.fx, camera.fy) > 0 and camera.depth_noise >= 0):
        raise Refused(f"The camera needs finite numbers and focal lengths above zero: {camera}.")
    if not max(camera.min_depth, NEAR_CLIP) < camera.max_depth:
        raise Refused(f"The camera's depth range, {camera.min_depth} to {camera.max_depth} m, is empty.")
    if episode.depth not in ("stereo", "perfect"):
        raise Refused(f"The simulator's depth is stereo or perfect, not {episode.depth!r}.")
    if episode.noise_seed < 0:
        raise Refused(f"The noise seed must be 0 or more, not {episode.noise_seed}.")


class _Flight:
    """Everything that a reset forgets."""

    def __init__(self, engine: Engine, episode: Episode) -> None:
        self.episode = episode
        self._engine = engine
        self._walkers = [Walker(walk) for walk in engine.load(episode.scene, episode.vehicle)]
        for walker in self._walkers:
            engine.move_walker(walker.walk.name, *walker.pose)
        x, y, z = episode.start
        half_height = episode.vehicle.half_height
        self._landed = self._leaving_ground = abs(z) <= half_height + 1e-3
        engine.place((x, y, half_height if self._landed else z), episode.yaw)
        self._body = engine.body()
        for contact in engine.contacts():
            if not (self._landed and self._is_ground(contact)):
                raise Refused(f"The start ({x:g}, {y:g}, {z:g}) is inside {contact.name}; move it clear.")
        if z < -half_height:
            raise Refused(f"The start ({x:g}, {y:g}, {z:g}) is under the floor; z points up.")
        self.time = 0.0
        self._contact: str | None = None
        self._rest_height = half_height
        self._controller = Controller(episode.vehicle, episode.yaw)
        random = np.random.default_rng([episode.noise_seed, 0]) if episode.pose_noise else None
        self._estimator = Estimator(self._body.position, random)

    def step(self, setpoint: Setpoint, duration: float) -> None:
        wanted: Point = (0.0, 0.0, -LANDING_SPEED) if setpoint.land else tuple(setpoint.velocity.tolist())
        yaw_rate = 0.0 if setpoint.land else float(setpoint.yaw_rate)
        if not all(map(math.isfinite, (*wanted, yaw_rate))):
            raise Refused(f"A setpoint must be finite, not velocity {wanted} and yaw rate {yaw_rate}.")
        if not 0 <= duration <= MAX_STEP:
            raise Refused(f"A step lasts 0 to {MAX_STEP:g} s, not {duration}.")
        velocity = self._estimator.true_velocity(wanted)
        count = math.ceil(duration / TIME_STEP - 1e-6)
        for index in range(count):
            self._tick(
                velocity, yaw_rate, setpoint.land, self.time + duration * index / count, duration / count
            )
        self.time = round(self.time + duration, 9)

    def truth(self) -> Pose:
        body = self._body
        return Pose(self.time, np.array(body.position), np.array(body.orientation), np.array(body.velocity))

    def state(self) -> State:
        return State(
            self._estimator.estimate(self._body, self.time), self.truth(), self._contact, self._landed
        )

    def _tick(self, velocity: Point, yaw_rate: float, land: bool, time: float, duration: float) -> None:
        before = self._body
        for walker in self._walkers:
            walker.advance(time, duration, before.position, self.episode.vehicle)
            self._engine.move_walker(walker.walk.name, *walker.pose)
        if self._landed and velocity[2] > TAKE_OFF_SPEED:
            self._landed = False
        if self._landed:
            wrench = self._controller.rest(before, duration)
        else:
            wrench = self._controller.fly(before, velocity, yaw_rate, duration)
        self._engine.advance(wrench, duration)
        self._body = self._engine.body()
        self._estimator.follow(self._body.position, time + duration)
        self._judge_contacts(before, land, descending=velocity[2] <= 0)

    def _judge_contacts(self, before: BodyState, land: bool, descending: bool) -> None:
        height = self._body.position[2]
        if height > self._rest_height + LIFT_OFF and not self._landed:
            self._leaving_ground = False
        for contact in self._engine.contacts():
            excused = self._leaving_ground or land
            if excused and self._is_ground(contact) and math.hypot(*before.velocity) <= GENTLE_SPEED:
                if descending:
                    self._landed = self._leaving_ground = True
                    self._rest_height = height
            elif self._contact is None:
                self._contact = contact.name

    def _is_ground(self, contact: Contact) -> bool:
        return (
            contact.upward > 0.9 and self._body.position[2] - self.episode.vehicle.half_height <= GROUND_LEVEL
        )


class EngineSimulator:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._current: _Flight | None = None

    def describe(self) -> Description:
        return self._engine.describe()

    def reset(self, episode: Episode) -> State:
        self._current = None
        check_episode(episode)
        self._current = _Flight(self._engine, episode)
        return self._current.state()

    def step(self, setpoint: Setpoint, duration: float) -> State:
        flight = self._flight()
        flight.step(setpoint, duration)
        return flight.state()

    def capture(self, color: bool) -> Frame:
        flight = self._flight()
        episode, camera = flight.episode, flight.episode.camera
        image, depth = self._engine.render(camera, *self._view(), color)
        if episode.depth == "perfect":
            return Frame(flight.time, camera, image, limit_range(depth, camera))
        # Seeded by the time, so that one more capture (for a video, say) changes no later frame.
        random = np.random.default_rng([episode.noise_seed, 1, round(flight.time * 1e6)])
        return Frame(flight.time, camera, image, stereo_depth(depth, camera, random))

    def survey(self) -> Survey:
        self._flight()
        return self._engine.survey()

    def close(self) -> None:
        self._current = None
        self._engine.close()

    def _flight(self) -> _Flight:
        if self._current is None:
            raise Refused("The simulator has no episode; reset it first.")
        return self._current

    def _view(self) -> tuple[Floats, Floats]:
        flight = self._flight()
        return flight.episode.camera.placed(flight.truth())
