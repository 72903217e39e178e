"""A SET_POSITION_TARGET_LOCAL_NED as an autopilot understands and follows it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from wayhawk.wire.messages import Floats, wrap_angle
from wayhawk_sim.autopilot.estimator import Estimate, turned

POSITION_GAIN = 1.0
HEADING_GAIN = 2.0

_IGNORE_POSITION, _IGNORE_VELOCITY, _IGNORE_ACCELERATION = 0o7, 0o70, 0o700
_FORCE, _IGNORE_YAW, _IGNORE_YAW_RATE = 512, 1024, 2048
_BODY_FRAMES = (mavlink.MAV_FRAME_BODY_NED, mavlink.MAV_FRAME_BODY_OFFSET_NED)


@dataclass(frozen=True, eq=False)
class Target:
    position: Floats | None = None
    velocity: Floats | None = None
    heading: float | None = None
    heading_rate: float = 0.0

    def steer(self, estimate: Estimate) -> tuple[Floats, float]:
        velocity = np.zeros(3) if self.velocity is None else self.velocity
        if self.position is not None:
            velocity = velocity + POSITION_GAIN * (self.position - estimate.position)
        error = 0.0 if self.heading is None else wrap_angle(self.heading - estimate.heading)
        return velocity, self.heading_rate + HEADING_GAIN * error


def read_target(message: Any, estimate: Estimate, body_position: bool) -> Target | None:
    """None for what is rejected. Without `body_position`, a position in a body frame is discarded."""
    mask, frame = message.type_mask, message.coordinate_frame
    in_body = frame in _BODY_FRAMES
    turn = estimate.heading if in_body else 0.0
    position = velocity = None
    if not mask & _IGNORE_POSITION and (body_position or not in_body):
        position = turned(np.array([message.x, message.y, message.z]), turn)
        if frame != mavlink.MAV_FRAME_LOCAL_NED:
            position = position + estimate.position
    if not mask & _IGNORE_VELOCITY:
        velocity = turned(np.array([message.vx, message.vy, message.vz]), turn)
    heading = None if mask & _IGNORE_YAW else message.yaw + turn
    heading_rate = 0.0 if mask & _IGNORE_YAW_RATE else message.yaw_rate
    given = [vector.sum() for vector in (position, velocity) if vector is not None]
    forced = mask & _FORCE and not mask & _IGNORE_ACCELERATION
    if not given or forced or not math.isfinite(sum(given) + (heading or 0.0) + heading_rate):
        return None
    return Target(position, velocity, heading, heading_rate)
