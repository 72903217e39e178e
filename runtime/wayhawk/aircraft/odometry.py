"""Notices when supplied odometry and the autopilot's pose tell different stories."""

import bisect
import math
from collections import deque

from wayhawk.wire.messages import Floats, Pose, rotation_matrix, wrap_angle, yaw_quaternion

WINDOW = 5.0
MAX_SILENCE = 1.0
MAX_PAIRING_GAP = 0.1
MAX_YAW_DISAGREEMENT = math.radians(15)


class OdometryCheck:
    """Compares motion rather than position, as the two need share neither an origin nor a north."""

    def __init__(self, max_disagreement: float) -> None:
        self._max_disagreement = max_disagreement
        self._poses: deque[Pose] = deque(maxlen=40)
        self._pairs: deque[tuple[Pose, Pose]] = deque()
        self._disagreement: str | None = None
        self._supplied = False

    def problem(self, now: float, pose: Pose, odometry: Pose | None) -> str | None:
        if not self._poses or pose.time > self._poses[-1].time:
            self._poses.append(pose)
        self._supplied |= odometry is not None
        if odometry and (not self._pairs or odometry.time > self._pairs[-1][1].time):
            self._compare(odometry)
        if self._supplied and not (self._pairs and now - self._pairs[-1][1].time <= MAX_SILENCE):
            return "the supplied odometry has stopped, or is on another clock"
        return self._disagreement

    def _compare(self, odometry: Pose) -> None:
        after = bisect.bisect(self._poses, odometry.time, key=lambda pose: pose.time)
        around = (self._poses[max(after - 1, 0)], self._poses[min(after, len(self._poses) - 1)])
        pose = min(around, key=lambda pose: abs(pose.time - odometry.time))
        if abs(pose.time - odometry.time) > MAX_PAIRING_GAP:
            return
        self._pairs.append((pose, odometry))
        while self._pairs[0][1].time < odometry.time - WINDOW:
            self._pairs.popleft()
        first_pose, first_odometry = self._pairs[0]
        gap = math.dist(_travel(first_pose, pose), _travel(first_odometry, odometry))
        turn = abs(wrap_angle(pose.yaw - first_pose.yaw - odometry.yaw + first_odometry.yaw))
        agree = gap <= self._max_disagreement and turn <= MAX_YAW_DISAGREEMENT
        self._disagreement = None if agree else "the supplied odometry and the autopilot's pose disagree"


def _travel(start: Pose, end: Pose) -> Floats:
    """Forward, left and up of the start."""
    return (end.position - start.position) @ rotation_matrix(yaw_quaternion(start.yaw))
