"""Publishes the node's commands and what it knows, in standard messages."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped, TwistStamped, Vector3
from nav_msgs.msg import Path
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from wayhawk.status import KnownObject
from wayhawk.wire.messages import Floats, Pose, Setpoint

MAX_PATH_POINTS = 16


class RosOutputs:
    """Publishers are reliable, which subscribers of both kinds hear, and keep nothing for late joiners."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._velocity = node.create_publisher(TwistStamped, "~/cmd_vel", 1)
        self._waypoint = node.create_publisher(PoseStamped, "~/waypoint", 1)
        self._path = node.create_publisher(Path, "~/path", 1)
        self._detections = node.create_publisher(MarkerArray, "~/detections", 1)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def header(self, frame_id: str) -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame_id)

    def velocity(self, header: Header, setpoint: Setpoint) -> None:
        message = TwistStamped(header=header)
        message.twist.linear = _filled(Vector3, setpoint.velocity)
        message.twist.angular.z = float(setpoint.yaw_rate)
        self._velocity.publish(message)

    def waypoint(self, header: Header, pose: Pose, setpoint: Setpoint, lead: float) -> None:
        """Where the filtered velocity leads. The straight line to the destination may not be clear."""
        position, yaw = pose.position + setpoint.velocity * lead, pose.yaw + setpoint.yaw_rate * lead
        self._waypoint.publish(_stamped(header, position, yaw))

    def path(self, header: Header, points: Floats) -> None:
        if len(points) > MAX_PATH_POINTS:
            points = points[np.linspace(0, len(points) - 1, MAX_PATH_POINTS).round().astype(int)]
        self._path.publish(Path(header=header, poses=[_stamped(header, point, 0.0) for point in points]))

    def detections(self, header: Header, objects: Sequence[KnownObject]) -> None:
        if self._detections.get_subscription_count() == 0:
            return
        markers = [Marker(header=header, action=Marker.DELETEALL)]
        for known in objects:
            box = Marker(header=header, ns="objects", id=int(known.id), type=Marker.CUBE, text=known.label)
            box.pose.position = _filled(Point, known.box.mean(axis=0))
            box.scale = _filled(Vector3, np.maximum(known.box[1] - known.box[0], 0.05))
            box.color = ColorRGBA(r=1.0, g=0.6, b=0.1, a=float(known.belief))
            label = Marker(
                header=header, ns="labels", id=box.id, type=Marker.TEXT_VIEW_FACING, text=known.label
            )
            label.pose.position, label.scale.z = _filled(Point, known.box[1]), 0.2
            label.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
            markers += [box, label]
        self._detections.publish(MarkerArray(markers=markers))

    def diagnostics(self, level: bytes, message: str, values: Mapping[str, str]) -> None:
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_name()}: navigation",
            message=message,
            hardware_id=self._node.get_fully_qualified_name(),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        self._diagnostics.publish(DiagnosticArray(header=self.header(""), status=[status]))


def _stamped(header: Header, position: Floats, yaw: float) -> PoseStamped:
    message = PoseStamped(header=header)
    message.pose.position = _filled(Point, position)
    message.pose.orientation.w, message.pose.orientation.z = math.cos(yaw / 2), math.sin(yaw / 2)
    return message


def _filled(kind: Any, values: Floats) -> Any:
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)
