"""Flies a `DronePolicy`: one waypoint every two seconds, faced and flown with no safety filter."""

import math
import time
from collections.abc import Callable

import numpy as np
from scipy.ndimage import distance_transform_edt

from wayhawk.policy import STEP_SECONDS, STILL_DEGREES, STILL_METRES, STILL_STEPS, Action, Observation
from wayhawk.wire.messages import (
    Depth,
    Floats,
    Frame,
    Pose,
    Setpoint,
    Vehicle,
    rotation_matrix,
    yaw_quaternion,
)
from wayhawk_bench.policies.pilot import Capture, Pilot, bearing, toward

MAX_WAYPOINT = 1e5

Decide = Callable[[Pose, Capture], tuple[Action, float]]
"""The next action, and the wall-clock seconds that the policy took over it."""


class PolicyFailed(Exception):
    """Fails the trial, and no other."""


def checked(answer: object) -> Action:
    """Whatever `predict` returned, as an action with plain numbers."""
    action = answer if isinstance(answer, Action) else None
    try:
        waypoint = np.asarray(action.waypoint if action else answer, np.float64).reshape(3)
        yaw = None if action is None or action.yaw is None else float(action.yaw)
    except (TypeError, ValueError):
        raise PolicyFailed(f"predict returned {answer!r:.100}, not three numbers or an Action") from None
    if not (np.abs([*waypoint, yaw or 0.0]) <= MAX_WAYPOINT).all():
        raise PolicyFailed(f"predict returned NaN or a number out of range: {answer!r:.100}")
    if action and action.stop not in (None, "arrived", "not_found"):
        raise PolicyFailed(f"stop is {action.stop!r:.100}, not 'arrived', 'not_found' or None")
    return Action(waypoint, yaw, action.stop if action else None)


def observe(goal: str, pose: Pose, frame: Frame) -> Observation:
    assert frame.color is not None
    depth = None if frame.depth is None else _finite(frame.depth, frame)
    return Observation(frame.color, goal, depth, pose, frame.camera, frame.depth)


def _finite(depth: Depth, frame: Frame) -> Depth:
    holes = np.isnan(depth)
    if holes.any() and not holes.all():
        depth = depth[tuple(distance_transform_edt(holes, return_distances=False, return_indices=True))]
    near, far = frame.camera.min_depth, frame.camera.max_depth
    return np.nan_to_num(depth, nan=near, neginf=near, posinf=far)


def looking(goal: str, predict: Callable[[Observation], object]) -> Decide:
    def decide(pose: Pose, capture: Capture) -> tuple[Action, float]:
        observation = observe(goal, pose, capture(True))
        began = time.perf_counter()
        return checked(predict(observation)), time.perf_counter() - began

    return decide


def hovering(pose: Pose, capture: Capture) -> tuple[Action, float]:
    return Action(np.zeros(3)), 0.0


class WaypointPilot(Pilot):
    def __init__(self, decide: Decide, vehicle: Vehicle, charge_time: bool = False) -> None:
        super().__init__()
        self._decide, self._vehicle, self._charge_time = decide, vehicle, charge_time
        self._aim: tuple[Floats, float] | None = None
        self._pending: tuple[Action, Pose] | None = None
        self._due = 0.0
        self._still = 0

    def steer(self, pose: Pose, capture: Capture) -> Setpoint:
        self._aim = self._aim or (pose.position, pose.yaw)
        if self._pending is None and pose.time >= self._due - 1e-6:
            try:
                action, seconds = self._decide(pose, capture)
            except PolicyFailed as failure:
                self.outcome, self.note = "aborted", str(failure)
                return Setpoint()
            self.step_seconds.append(round(seconds, 4))
            self._pending, self._due = (action, pose), pose.time + seconds * self._charge_time
        if self._pending is not None and pose.time >= self._due - 1e-6:
            self._obey(*self._pending)
            self._pending, self._due = None, pose.time + STEP_SECONDS
        return toward(pose, *self._aim, self._vehicle)

    def _obey(self, action: Action, seen_from: Pose) -> None:
        waypoint = np.asarray(action.waypoint, np.float64)
        faces = bearing(waypoint) if np.linalg.norm(waypoint[:2]) >= STILL_METRES else 0.0
        turn = faces if action.yaw is None else action.yaw
        position = seen_from.position + rotation_matrix(yaw_quaternion(seen_from.yaw)) @ waypoint
        moves = np.linalg.norm(waypoint) >= STILL_METRES
        still = not moves and abs(turn) < math.radians(STILL_DEGREES)
        self._still = self._still + 1 if still else 0
        self._aim = position, seen_from.yaw + turn
        self.outcome = action.stop or ("arrived" if self._still >= STILL_STEPS else None)
        # Neither hovering nor a turn on the spot declares a destination.
        if moves:
            self.destination = position
