"""The policy that knows the scene and its own true pose: the floor for error and path length."""

import numpy as np

from wayhawk.wire.messages import Pose, Setpoint
from wayhawk_bench.ground import Ground
from wayhawk_bench.policies.pilot import Capture, Pilot, bearing, toward
from wayhawk_bench.routes import oracle_route
from wayhawk_bench.scoring import DWELL_SECONDS
from wayhawk_bench.tasks import Task

CLOSE = 0.05


class Oracle(Pilot):
    sees_truth = True

    def __init__(self, ground: Ground, task: Task, margin: float) -> None:
        super().__init__()
        legs = oracle_route(ground, task, margin) if task.targets else []
        # It stops at each corner, since cutting one would eat into its clearance.
        self._stops = [
            (corner, DWELL_SECONDS + 0.2 if number == len(leg) - 1 else 0.0)
            for leg in legs or []
            for number, corner in enumerate(leg)
            if number
        ]
        self._vehicle = ground.vehicle
        self._there_since: float | None = None
        if legs is None:
            self.outcome, self.note = "aborted", "no route keeps the clearance"
        elif legs:
            self.destination = legs[0][-1]
        else:
            self.outcome = "not_found"

    def steer(self, pose: Pose, capture: Capture) -> Setpoint:
        corner, pause = self._stops[0]
        offset = corner - pose.position
        if self._there_since is None and np.linalg.norm(offset) < CLOSE:
            self._there_since = pose.time
        if self._there_since is not None and pose.time - self._there_since >= pause:
            self._stops.pop(0)
            self._there_since = None
            self.outcome = None if self._stops else "arrived"
        return toward(
            pose, corner, bearing(offset) if np.linalg.norm(offset[:2]) > 0.5 else pose.yaw, self._vehicle
        )
