"""Made-up events for the recorder, which needs no navigator."""

import numpy as np

from wayhawk.status import Commanded, Detected, Detection, KnownObject, Mapped, Status, Timed
from wayhawk.wire.messages import Camera, Frame, Pose, Setpoint, yaw_quaternion

CAMERA = Camera(64, 48, 46.0, 46.0, 31.5, 23.5, offset=(0.1, 0.0, 0.0), pitch=0.2)


def frame_at(time, color=False):
    depth = np.random.default_rng(round(time * 100)).uniform(0.5, 9, (48, 64)).astype(np.float32)
    depth[0, :3] = np.nan, np.inf, -np.inf
    return Frame(time, CAMERA, np.full((48, 64, 3), (200, 30, 30), np.uint8) if color else None, depth)


def events_at(tick):
    now = 100 + tick * 0.05
    pose = Pose(now - 0.01, np.array([tick / 7, 0, 1.5]), yaw_quaternion(0.3), np.array([0.5, 0, 0]))
    crate = KnownObject(1, "crate", 0.9, np.array([[2.0, 0, 0], [3, 1, 1]]))
    status = Status("flying", destination=np.ones(3), path=np.eye(3), objects=(crate,))
    events = [Commanded(time=now, pose=pose, setpoint=Setpoint(np.array([0.4, 0, 0]), 0.1), status=status)]
    if tick % 2 == 0:
        events += [Mapped(frame_at(now - 0.05), pose), Timed("map", 0.004)]
    if tick % 10 == 0:
        seen = Detection("crate", 0.5, np.array([1.0, 2, 30, 40]), 1)
        events.append(Detected(frame_at(now - 0.3, color=True), pose, (seen,)))
    return events


def record(recorder, ticks):
    for tick in ticks:
        for event in events_at(tick):
            recorder(event)
