"""What a camera driver and MAVROS publish. Imports only in the ROS venv."""

import array

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header


def stamp(seconds):
    whole, part = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=part)


def image(seconds, pixels, encoding, frame_id="optical"):
    header = Header(stamp=stamp(seconds), frame_id=frame_id)
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    message.data = array.array("B", pixels.tobytes())
    return message


def camera_info(camera, frame_id="optical"):
    matrix = np.array([camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1], float)
    return CameraInfo(
        header=Header(frame_id=frame_id),
        width=camera.width,
        height=camera.height,
        k=matrix,
        distortion_model="plumb_bob",
    )


def odometry(seconds, pose):
    message = Odometry(header=Header(stamp=stamp(seconds), frame_id="map"), child_frame_id="base_link")
    point, turn, linear = (
        message.pose.pose.position,
        message.pose.pose.orientation,
        message.twist.twist.linear,
    )
    point.x, point.y, point.z = pose.position.tolist()
    turn.w, turn.x, turn.y, turn.z = pose.orientation.tolist()
    linear.x, linear.y, linear.z = (pose.rotation.T @ pose.velocity).tolist()
    return message


def heartbeat(mode):
    values = [KeyValue(key="Mode", value=mode)]
    status = DiagnosticStatus(name="mavros: Heartbeat", hardware_id="uas:///uas1", values=values)
    return DiagnosticArray(status=[status])
