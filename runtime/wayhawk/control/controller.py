"""One control tick: follow the plan, filter it for safety, and smooth it."""

import math

import numpy as np

from wayhawk.control.follower import Follower
from wayhawk.control.safety import SafetyFilter
from wayhawk.plan import Plan
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.messages import Floats, Pose, Setpoint, Vehicle

CRUISE_ACCELERATION_SHARE = 0.6
"""Accelerating tilts the camera, so the full limit is kept for slowing down."""
YAW_GAIN = 3.5
YAW_ACCELERATION = 8.0
BACK_OFF_SPEED = 0.2
OVERSPEED = 0.25
"""How far the measured velocity may exceed the safe one, for noise and lag, before braking outright."""


class Controller:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._last = Setpoint()
        self.settled = True
        """At the end of the path and facing as asked."""
        self.follow(Plan("idle"))

    def follow(self, plan: Plan) -> None:
        self._follower = Follower(plan, self._vehicle)

    def fly(self, pose: Pose, safety: SafetyFilter, speed_share: float) -> Setpoint:
        steering = self._follower.steer(pose, safety)
        self.settled = steering.settled
        wanted = safety.limit(steering.velocity * speed_share)
        if safety.away.any():
            away = safety.away * (BACK_OFF_SPEED / math.hypot(*safety.away))
            wanted = wanted + safety.limit(away, seen_lately=False)
        if math.dist(safety.limit(pose.velocity, seen_lately=False), pose.velocity) > OVERSPEED:
            wanted = np.zeros(3)
        # A blend of two safe velocities points between them, where there may be less room.
        blended = safety.limit(self._toward(wanted), seen_lately=False)
        return self._command(blended, YAW_GAIN * steering.turn)

    def brake(self) -> Setpoint:
        return self._command(np.zeros(3), 0.0)

    def reset(self) -> None:
        """Drops the last velocity, whose frame is no longer the estimator's."""
        self._last = Setpoint()

    def _toward(self, velocity: Floats) -> Floats:
        change = velocity - self._last.velocity
        speeding_up = change @ self._last.velocity >= 0
        most = (
            self._vehicle.max_acceleration
            * CONTROL_PERIOD
            * (CRUISE_ACCELERATION_SHARE if speeding_up else 1)
        )
        return self._last.velocity + change * min(1.0, most / max(math.hypot(*change), 1e-9))

    def _command(self, velocity: Floats, yaw_rate: float) -> Setpoint:
        fastest, step = self._vehicle.max_yaw_rate, YAW_ACCELERATION * CONTROL_PERIOD
        yaw_rate = min(
            max(yaw_rate, -fastest, self._last.yaw_rate - step), fastest, self._last.yaw_rate + step
        )
        self._last = Setpoint(self._toward(velocity), yaw_rate)
        return self._last
