"""Each autopilot's own way from the ground to a hover."""

import math
from collections.abc import Iterator

import numpy as np

from wayhawk.mavlink.command import Command, CommandFailed
from wayhawk.mavlink.link import Link
from wayhawk.mavlink.telemetry import Telemetry
from wayhawk.rates import CONTROL_PERIOD, MAX_POSE_AGE
from wayhawk.wire.messages import Floats, Pose, Setpoint, Vehicle

PX4_STREAM_LEAD = 1.2
"""PX4 enters Offboard only once setpoints are flowing."""
SPOOL_UP_ALLOWANCE = 15.0
MAX_STRAY = 0.5
MAX_LEAP = 0.3
MAX_POSE_SILENCE = 1.0
HEIGHT_TOLERANCE = 0.08
NEAR_THE_TOP = 0.35
SETTLING_TIME = 3.0
"""An autopilot that measures the climb with a rangefinder stops a little off our height."""
SETTLED_SPEED = 0.2
CLIMB_GAIN = 1.5


class Takeoff:
    def __init__(self, link: Link, autopilot: Telemetry, vehicle: Vehicle, height: float) -> None:
        self.ground: Floats | None = None
        """Where the climb began."""
        self._link, self._autopilot, self._vehicle, self._height = link, autopilot, vehicle, height
        self._now = 0.0
        self._steps = self._run()

    def advance(self, now: float) -> Setpoint | None:
        """Sends any due command, and gives PX4's setpoint; None at the top. Raises CommandFailed."""
        self._now = now
        return next(self._steps, None)

    def _run(self) -> Iterator[Setpoint]:
        autopilot, start = self._autopilot, self._now
        while autopilot.firmware.is_px4 and self._now < start + PX4_STREAM_LEAD:
            yield Setpoint()
        yield from self._obeyed(Command.set_mode(autopilot, autopilot.firmware.command_mode))
        yield from self._obeyed(Command.arm(autopilot))
        armed_time = self._now
        while self._pose.time <= armed_time:  # arming may have moved the zero of height
            if self._now > armed_time + MAX_POSE_SILENCE:
                raise CommandFailed("the pose stopped coming")
            yield Setpoint()
        self.ground = self._pose.position
        if not autopilot.firmware.is_px4:
            yield from self._obeyed(Command.take_off(autopilot, self._height))
        yield from self._climb(self.ground + np.array([0, 0, self._height]))

    def _obeyed(self, command: Command) -> Iterator[Setpoint]:
        while not command.advance(self._now, self._link, self._autopilot):
            yield Setpoint()

    def _climb(self, top: Floats) -> Iterator[Setpoint]:
        deadline = self._now + SPOOL_UP_ALLOWANCE + self._height / min(self._vehicle.max_speed, 0.25)
        speed, previous, near_since = 0.0, self._pose, math.inf
        while True:
            pose = self._pose
            left = top - pose.position
            expected = previous.position + previous.velocity * (pose.time - previous.time)
            if math.dist(pose.position, expected) > MAX_LEAP:
                raise CommandFailed("the pose jumped during the take-off")
            if math.hypot(left[0], left[1]) > MAX_STRAY or left[2] < -MAX_STRAY:
                raise CommandFailed("the aircraft strayed from the take-off column")
            near_since = min(near_since, self._now) if abs(left[2]) < NEAR_THE_TOP else math.inf
            there = abs(left[2]) < HEIGHT_TOLERANCE or self._now - near_since > SETTLING_TIME
            if there and abs(pose.velocity[2]) < SETTLED_SPEED:
                return
            if self._now > deadline or not self._autopilot.armed:
                raise CommandFailed(f"the take-off stopped {left[2]:.1f} m short")
            if self._now - pose.time > MAX_POSE_SILENCE:
                raise CommandFailed("the pose stopped coming")
            distance = max(float(np.linalg.norm(left)), 1e-6)
            fresh = self._now - pose.time <= MAX_POSE_AGE
            wanted = min(self._vehicle.max_speed, CLIMB_GAIN * distance) if fresh else 0.0
            step = self._vehicle.max_acceleration * CONTROL_PERIOD
            speed, previous = min(max(wanted, speed - step), speed + step), pose
            yield Setpoint(left * speed / distance)

    @property
    def _pose(self) -> Pose:
        assert self._autopilot.pose
        return self._autopilot.pose
