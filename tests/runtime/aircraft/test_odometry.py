import numpy as np
import pytest

from wayhawk.aircraft.odometry import OdometryCheck
from wayhawk.wire.messages import Pose, rotation_matrix, yaw_quaternion


def circling(time, north=0.0, origin=0.0):
    position = rotation_matrix(yaw_quaternion(north)) @ [np.cos(time / 2), np.sin(time / 2), 1.5] + origin
    return Pose(time, position, yaw_quaternion(time / 2 + north))


def problems(odometry):
    check = OdometryCheck(0.3)
    return [check.problem(time, circling(time), odometry(time - 0.07)) for time in np.arange(0, 12, 0.05)]


def test_the_same_motion_in_another_frame_agrees():
    assert not any(problems(lambda time: circling(time, north=2, origin=40))[2:])


def test_without_odometry_there_is_nothing_to_disagree_with():
    assert not any(problems(lambda time: None))


@pytest.mark.parametrize(
    ("odometry", "words"),
    [
        (lambda time: circling(time, origin=0.1 * max(time - 3, 0)), "disagree"),
        (lambda time: circling(time, origin=0.5 * (time > 3)), "disagree"),
        (lambda time: circling(time, north=0.4 * (time > 3)), "disagree"),
        (lambda time: circling(min(time, 3)), "stopped"),
    ],
    ids=["drifts", "jumps", "turns", "stops"],
)
def test_odometry_that_parts_from_the_pose_is_noticed(odometry, words):
    found = problems(odometry)
    assert not any(found[2:60])
    assert words in found[110]
