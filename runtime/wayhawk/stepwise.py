"""Wayhawk behind the waypoint interface, for harnesses that show it one frame every two seconds.

The navigator flies a stand-in aircraft that sees nothing new, for as long as its safety filter allows and
the flight stays straight. Where the stand-in ends is the waypoint.
"""

import math
from dataclasses import replace

import numpy as np

from wayhawk.language.parser import parse_goal
from wayhawk.navigator import Navigator
from wayhawk.policy import STILL_DEGREES, STILL_METRES, STILL_STEPS, Action, DronePolicy, Observation
from wayhawk.rates import CONTROL_PERIOD, Latencies
from wayhawk.scheduling import SteppedScheduler
from wayhawk.settings import Settings
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import (
    Camera,
    Floats,
    Frame,
    Pose,
    Setpoint,
    rotation_matrix,
    wrap_angle,
    yaw_quaternion,
)
from wayhawk_models.loading import load_vision
from wayhawk_models.vision import Vision

CATCH_UP_TICKS = 4
LOOK_TICKS = 12
FLY_TICKS = 30
MOST_TURN = math.radians(55)
"""Less than the camera's view, so that a look around leaves no gaps."""
MOST_BEND = 0.05
NUDGE = 1.2
"""A step this many times the largest still one keeps a harness from taking a pause for arrival."""


class WayhawkPolicy(DronePolicy):
    """With a pose in the observation it answers with an `Action`. With none it answers with a bare waypoint,
    and reckons that it began `height` above the floor and that each waypoint was faced and reached."""

    _still: int
    _reckoned: Pose

    def __init__(self, vision: Vision | None = None, height: float = 1.5) -> None:
        self._vision, self._height = vision or load_vision(), height
        self.reset()

    def reset(self) -> None:
        self._goal: str | None = None

    def predict(self, obs: Observation) -> Floats | Action:
        # Another harness's observations may have none of the optional fields.
        given: Pose | None = getattr(obs, "pose", None)
        if obs.goal != self._goal:
            self._begin(obs.goal, given or Pose(0.0, np.array([0, 0, self._height]), yaw_quaternion(0)))
        here, frame = given or self._reckoned, _frame(obs)
        assert frame.depth is not None
        blind = replace(frame, color=None, depth=np.full_like(frame.depth, np.nan))
        self._catch_up(here, blind)
        for _ in range(LOOK_TICKS):
            setpoint = self._tick(here.position, here.orientation, frame)
        # If the stand-in arrives while it flies on, the drone has that last waypoint still to fly.
        outcome = self._navigator.status.outcome
        offset, turn = self._fly_on(here, setpoint, blind)
        waypoint = rotation_matrix(yaw_quaternion(here.yaw)).T @ offset
        if outcome == "aborted":
            raise Refused(f"Wayhawk aborted: {self._navigator.status.activity}")
        still = np.linalg.norm(waypoint) < STILL_METRES and abs(turn) < math.radians(STILL_DEGREES)
        self._still = self._still + 1 if still else 0
        if self._still == STILL_STEPS - 1:
            turn, self._still = NUDGE * math.radians(STILL_DEGREES), 0
        if given:
            return Action(waypoint, turn) if outcome is None else Action(stop=outcome)
        return np.zeros(3) if outcome else self._bare(here, waypoint, turn)

    def _begin(self, goal: str, pose: Pose) -> None:
        mission = parse_goal(goal)
        # The harness stops its clock for the models, so each result comes at the next tick.
        self._navigator = Navigator(Settings(), self._vision, SteppedScheduler(Latencies(0, 0, 0, 0, 0)))
        self._navigator.begin(mission)
        self._goal, self._still = goal, 0
        self._reckoned = self._pose = replace(pose, time=0.0)

    def _tick(self, position: Floats, orientation: Floats, frame: Frame) -> Setpoint:
        now = self._pose.time + CONTROL_PERIOD
        self._pose = Pose(now, position, orientation, (position - self._pose.position) / CONTROL_PERIOD)
        return self._navigator.tick(now, self._pose, lambda color: replace(frame, time=now))

    def _catch_up(self, here: Pose, blind: Frame) -> None:
        """Slides the stand-in to where the drone really is, too gently to look like an estimator's jump."""
        before = self._pose
        offset, turn = here.position - before.position, wrap_angle(here.yaw - before.yaw)
        ticks = max(CATCH_UP_TICKS, math.ceil(10 * max(float(np.linalg.norm(offset)), abs(turn))))
        for share in np.arange(1, ticks + 1) / ticks:
            self._tick(before.position + share * offset, yaw_quaternion(before.yaw + share * turn), blind)

    def _fly_on(self, here: Pose, setpoint: Setpoint, blind: Frame) -> tuple[Floats, float]:
        offsets, turn = [np.zeros(3)], 0.0
        for _ in range(FLY_TICKS):
            offset = offsets[-1] + setpoint.velocity * CONTROL_PERIOD
            bend = np.linalg.norm(np.cross(offsets, offset), axis=1).max() / max(math.hypot(*offset), 1e-9)
            if bend > MOST_BEND or abs(turn) > MOST_TURN or self._navigator.status.outcome:
                break
            offsets.append(offset)
            turn += setpoint.yaw_rate * CONTROL_PERIOD
            setpoint = self._tick(here.position + offset, yaw_quaternion(here.yaw + turn), blind)
        return offsets[-1], turn

    def _bare(self, here: Pose, waypoint: Floats, turn: float) -> Floats:
        """A harness that faces each waypoint can only be turned by a short step in the new direction."""
        if np.linalg.norm(waypoint[:2]) < NUDGE * STILL_METRES:
            waypoint = np.array(
                [*(NUDGE * STILL_METRES * f(turn) for f in (math.cos, math.sin)), waypoint[2]]
            )
        position = here.position + rotation_matrix(yaw_quaternion(here.yaw)) @ waypoint
        self._reckoned = Pose(0.0, position, yaw_quaternion(here.yaw + math.atan2(waypoint[1], waypoint[0])))
        return waypoint


def _frame(obs: Observation) -> Frame:
    height, width = obs.image.shape[:2]
    focal = Camera().fx * width / Camera().width
    camera = getattr(obs, "intrinsics", None) or Camera(
        width, height, focal, focal, width / 2 - 0.5, height / 2 - 0.5
    )
    depth = getattr(obs, "raw_depth", None)
    if depth is None:
        if obs.depth is None:
            raise Refused("Wayhawk needs depth in its observations.")
        depth = np.where(obs.depth >= camera.max_depth, np.inf, np.where(obs.depth > 0, obs.depth, np.nan))
    return Frame(0.0, camera, obs.image, depth.astype(np.float32))
