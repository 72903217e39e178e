"""The inner loops of an autopilot: a velocity and a yaw rate in, thrust and torque out.

Scalar maths throughout: this runs 100 times a simulated second, and NumPy costs ten times as much on
three numbers.
"""

import math

from wayhawk.wire.messages import Point, Vehicle
from wayhawk_sim.core.engine import GRAVITY, INERTIA, MASS, BodyState, Wrench

VELOCITY_GAIN = 4.0
ATTITUDE_GAIN = 24.0**2
SPIN_GAIN = 2 * 0.95 * 24.0
YAW_RATE_LAG = 0.08
MAX_FALL = 0.7 * GRAVITY
"""Rotors cannot pull down, and need some thrust left to steer with."""


def _limited(vector: Point, limit: float) -> Point:
    length = math.hypot(*vector)
    scale = limit / length if length > limit else 1.0
    return vector[0] * scale, vector[1] * scale, vector[2] * scale


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _unit(vector: Point) -> Point:
    length = math.hypot(*vector)
    return vector[0] / length, vector[1] / length, vector[2] / length


def _axes(body: BodyState) -> tuple[Point, Point, Point]:
    w, x, y, z = body.orientation
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )


class Controller:
    def __init__(self, vehicle: Vehicle, yaw: float) -> None:
        self._vehicle = vehicle
        self._yaw = yaw
        self._yaw_rate = 0.0

    def fly(self, body: BodyState, velocity: Point, yaw_rate: float, duration: float) -> Wrench:
        limit = self._vehicle.max_acceleration
        wanted, actual = _limited(velocity, self._vehicle.max_speed), body.velocity
        east, north, climb = _limited(
            (
                VELOCITY_GAIN * (wanted[0] - actual[0]),
                VELOCITY_GAIN * (wanted[1] - actual[1]),
                VELOCITY_GAIN * (wanted[2] - actual[2]),
            ),
            limit,
        )
        axes = _axes(body)
        up = axes[2]
        upright = max(up[2], 0.5)
        # The present tilt already spends part of the acceleration limit; only the rest may go up or down.
        lean = 1 / upright**2 - 1
        spare = math.sqrt(max(limit**2 * (1 + lean) - lean * GRAVITY**2, 0.0))
        lowest, highest = (-spare - lean * GRAVITY) / (1 + lean), (spare - lean * GRAVITY) / (1 + lean)
        lift = GRAVITY + max(min(climb, max(highest, 0.0)), lowest, -MAX_FALL)
        thrust = MASS * lift / upright
        target_up = _unit((east, north, GRAVITY + max(climb, -MAX_FALL)))
        torque = self._steer(body, axes, target_up, yaw_rate, duration)
        return Wrench((thrust * up[0], thrust * up[1], thrust * up[2]), torque)

    def rest(self, body: BodyState, duration: float) -> Wrench:
        """No thrust. The torque stands in for legs, as the round hull would roll."""
        return Wrench((0.0, 0.0, 0.0), self._steer(body, _axes(body), (0.0, 0.0, 1.0), 0.0, duration))

    def _steer(
        self, body: BodyState, axes: tuple[Point, Point, Point], up: Point, yaw_rate: float, duration: float
    ) -> Point:
        """The torque that tilts the body's z to `up` while it turns: a PD law on SO(3)."""
        fastest = self._vehicle.max_yaw_rate
        turn_acceleration = (min(max(yaw_rate, -fastest), fastest) - self._yaw_rate) / YAW_RATE_LAG
        forward = _unit(_cross((-math.sin(self._yaw), math.cos(self._yaw), 0.0), up))
        left = _cross(up, forward)
        x, y, z = axes
        errors = (
            _dot(left, z) - _dot(up, y),
            _dot(up, x) - _dot(forward, z),
            _dot(forward, y) - _dot(left, x),
        )
        roll = INERTIA[0] * (ATTITUDE_GAIN * errors[0] / 2 - SPIN_GAIN * body.spin[0])
        pitch = INERTIA[1] * (ATTITUDE_GAIN * errors[1] / 2 - SPIN_GAIN * body.spin[1])
        yaw = INERTIA[2] * (
            ATTITUDE_GAIN * errors[2] / 2 + SPIN_GAIN * (self._yaw_rate - body.spin[2]) + turn_acceleration
        )
        self._yaw_rate += turn_acceleration * duration
        self._yaw += self._yaw_rate * duration
        return (
            roll * x[0] + pitch * y[0] + yaw * z[0],
            roll * x[1] + pitch * y[1] + yaw * z[1],
            roll * x[2] + pitch * y[2] + yaw * z[2],
        )
