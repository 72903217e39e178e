"""The simulator's side of a closed loop, standing in for a camera driver and MAVROS. It owns /clock."""

import time

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from tests.runtime.ros import publishing
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.ros.decoding import stamp_seconds
from wayhawk.wire.messages import Setpoint

EPOCH = 10.0
PATIENCE = 180


class World:
    def __init__(self, simulator, episode, alive):
        self.mode, self.sticks = "POSCTL", Setpoint()
        self.commands, self.report, self.markers = [], {}, []
        self.state = simulator.reset(episode)
        self._simulator, self._camera, self._alive = simulator, episode.camera, alive
        self._ticks, self._ticked = 0, 0.0
        self._node = node = rclpy.create_node("world")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        kinds = {"/image": Image, "/depth": Image, "/camera_info": CameraInfo, "/odom": Odometry}
        kinds |= {"/clock": Clock, "/diagnostics": DiagnosticArray, "/wayhawk/goal": String}
        self._out = {topic: node.create_publisher(kind, topic, 5) for topic, kind in kinds.items()}
        node.create_subscription(TwistStamped, "/mavros/setpoint_velocity/cmd_vel", self.commands.append, 10)
        node.create_subscription(Path, "/wayhawk/path", self._on_path, 10)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        node.create_subscription(
            MarkerArray, "/wayhawk/detections", lambda m: self.markers.extend(m.markers), 1
        )

    @property
    def now(self):
        return EPOCH + self._ticks * CONTROL_PERIOD

    def wait(self, condition, meanwhile=lambda: None):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self._alive() and time.monotonic() < deadline, (
                f"the node is silent; it last said {self.report}"
            )
            meanwhile()
            self._executor.spin_once(timeout_sec=0.05)

    def order(self, goal):
        self.wait(self._out["/wayhawk/goal"].get_subscription_count)
        self._out["/wayhawk/goal"].publish(String(data=goal))

    def call(self, name):
        client = self._node.create_client(Trigger, f"/wayhawk/{name}")
        self.wait(client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        self.wait(answer.done)
        return answer.result()

    def fly(self, seconds, until=lambda: False):
        """Whether `until` came true within these simulated seconds."""
        for _ in range(round(seconds / CONTROL_PERIOD)):
            self.tick()
            assert self.state.contact is None
            if until():
                return True
        return False

    def rewind(self):
        """As when a simulator is reset."""
        self._ticks = 0

        def advance():
            self._ticks = (self._ticks + 1) % 10
            self._out["/clock"].publish(Clock(clock=publishing.stamp(self.now)))

        self.wait(lambda: self._ticked < EPOCH + 1, advance)
        self._ticks = 10
        self.commands.clear()

    def tick(self):
        self._ticks += 1
        self._publish_sensors()
        clock = Clock(clock=publishing.stamp(self.now))
        # The node publishes its path on every tick, and /clock is best effort.
        self.wait(lambda: self._ticked > self.now - 1e-3, lambda: self._out["/clock"].publish(clock))
        setpoint = Setpoint() if self.mode == "OFFBOARD" else self.sticks
        if self.mode == "OFFBOARD" and self.commands and stamp_seconds(self.commands[-1]) > self.now - 0.5:
            linear, angular = self.commands[-1].twist.linear, self.commands[-1].twist.angular
            setpoint = Setpoint(np.array([linear.x, linear.y, linear.z]), angular.z)
        self.state = self._simulator.step(setpoint, CONTROL_PERIOD)

    def _publish_sensors(self):
        messages = {"/odom": publishing.odometry(self.now, self.state.estimate)}
        if self._ticks % 2 == 0:
            frame = self._simulator.capture(True)
            messages["/camera_info"] = publishing.camera_info(self._camera)
            messages["/image"] = publishing.image(self.now, frame.color, "rgb8")
            messages["/depth"] = publishing.image(self.now, frame.depth, "32FC1")
        for topic, message in messages.items():
            self._out[topic].publish(message)
        if self._ticks % 20 == 0:
            self._out["/diagnostics"].publish(publishing.heartbeat(self.mode))

    def _on_path(self, path):
        self._ticked = stamp_seconds(path)

    def _on_diagnostics(self, message):
        for status in message.status:
            if status.name == "wayhawk: navigation":
                self.report = {pair.key: pair.value for pair in status.values} | {"message": status.message}
