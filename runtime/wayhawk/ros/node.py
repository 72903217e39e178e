"""The `wayhawk` ROS 2 node. Its callbacks all run on one thread; the navigator's stages have their own."""

import contextlib
import gc
import math
import signal
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from wayhawk.aircraft.api import MAX_BRAKING_TIME, STOPPED_SPEED
from wayhawk.aircraft.cores import real_time, spare_cores
from wayhawk.cameras.calibration import read_calibration
from wayhawk.config import load_config
from wayhawk.language.parser import parse_goal
from wayhawk.logs.recorder import FlightRecorder, new_log_path
from wayhawk.navigator import Navigator
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.ros.flight import RosFlight
from wayhawk.ros.handover import Handover, State, mavros_modes
from wayhawk.ros.inputs import RosInputs, Topics
from wayhawk.ros.outputs import RosOutputs
from wayhawk.ros.parameters import Parameters, declare
from wayhawk.scheduling import SteppedScheduler, ThreadedScheduler
from wayhawk.wire.errors import Refused
from wayhawk_models.loading import load_vision
from wayhawk_models.vision import Vision

REPORT_PERIOD = 0.5
TOPICS = Topics("image", "depth", "camera_info", "depth_info", "odom")


class VisionLoader(Protocol):
    def __call__(self, directory: Path | None, /, *, depth: bool, referee: str | None) -> Vision: ...


class NavigationNode:
    def __init__(self, node: Any, parameters: Parameters, vision_loader: VisionLoader) -> None:
        self._node, self._parameters = node, parameters
        self._config = config = load_config(
            Path(parameters.config).expanduser() if parameters.config else None
        )
        self._settings = config.settings()
        lens = read_calibration(config.calibration) if config.calibration else None
        spare_cores(config)
        mono = parameters.depth == "mono"
        self._vision = vision_loader(
            Path(parameters.models).expanduser() if parameters.models else None,
            depth=mono,
            referee=parameters.selector or None,
        )
        parse_goal("hover")  # Builds the grammar now, and not between two ticks.
        self._simulated = bool(node.get_parameter("use_sim_time").value)
        self._handover = Handover(parameters.require_mode, self._settings.response_time)
        self._aircraft: set[str] = set()
        self._ticked = -math.inf
        self._reported, self._refusal, self._stopping = "", "", False
        self._speed = 0.0
        self._open_flight()

        clock = None if self._simulated else time.monotonic
        self._inputs = RosInputs(node, TOPICS, config.camera(), lens, clock, with_depth=not mono)
        self._outputs = RosOutputs(node)
        # Volatile, so that a goal which a publisher has kept since before this start is never flown.
        node.create_subscription(String, "~/goal", self._on_goal, 1)
        either = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, either)
        node.create_subscription(String, "mode", self._on_mode, either)
        node.create_subscription(BatteryState, "battery", self._on_battery, qos_profile_sensor_data)
        node.create_service(Trigger, "~/cancel", self._on_cancel)
        node.create_service(Trigger, "~/resume", self._on_resume)
        # The wall clock steps when a Jetson first finds a time server, and a silent /clock must be reported.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(CONTROL_PERIOD, self._tick, clock=None if self._simulated else steady)
        node.create_timer(REPORT_PERIOD, self._report, clock=steady)

    def brake(self) -> None:
        self._stopping = True
        self._flight.cancel(self._now())

    @property
    def moving(self) -> bool:
        return self._handover.state in (State.IN_COMMAND, State.HOLDING) and self._speed > STOPPED_SPEED

    def close(self) -> None:
        self._flight.navigator.close()
        self._recorder.close()

    def _open_flight(self) -> None:
        parameters, settings = self._parameters, self._settings
        path = new_log_path(Path(parameters.log_directory).expanduser())
        self._recorder = FlightRecorder(
            path, settings, parameters.live_view or None, lossless=parameters.lockstep
        )
        scheduler = SteppedScheduler() if parameters.lockstep else ThreadedScheduler()
        navigator = Navigator(settings, self._vision, scheduler, listeners=[self._recorder])
        self._recorder.watch(navigator)
        self._flight = RosFlight(
            navigator, self._handover, settings, self._recorder, self._say, parameters.dry_run
        )
        self._say(f"logging to {path}", False)

    def _now(self) -> float:
        return self._node.get_clock().now().nanoseconds * 1e-9 if self._simulated else time.monotonic()

    def _tick(self) -> None:
        now, inputs, outputs = self._now(), self._inputs, self._outputs
        if now < self._ticked:
            self._say("the clock has run backwards: the goal and the map are dropped", True)
            self.close()
            inputs.forget()
            self._handover.suspend("the clock has run backwards")
            self._open_flight()
        self._ticked = now
        setpoint = self._flight.tick(now, inputs.pose, inputs.frame)
        header = outputs.header(inputs.frame_id)
        if setpoint and inputs.pose:
            outputs.velocity(header, setpoint)
            outputs.waypoint(header, inputs.pose, setpoint, self._settings.response_time)
            self._speed = max(math.hypot(*setpoint.velocity), math.hypot(*inputs.pose.velocity))
        outputs.path(header, self._flight.navigator.status.path)

    def _report(self) -> None:
        flight, status, state = self._flight, self._flight.navigator.status, self._handover.state
        problems = self._inputs.problems() or flight.problems
        if self._simulated and self._now() == 0:
            problems = ["use_sim_time is set, and /clock is silent", *problems]
        warning = self._handover.reason or status.degraded or self._recorder.problem
        if problems:
            level, message = DiagnosticStatus.ERROR, "; ".join(problems)
        elif warning:
            level, message = DiagnosticStatus.WARN, warning
        elif state is State.WAITING and not self._parameters.dry_run:
            advice = (
                "leave and switch to it again, or resume"
                if self._handover.in_command_mode
                else "switch to it"
            )
            level, message = DiagnosticStatus.OK, f"ready for Offboard or Guided: {advice}"
        else:
            level, message = DiagnosticStatus.OK, status.activity
        values = {
            "ready": str(not problems).lower(),
            "state": "dry run" if self._parameters.dry_run else state.value,
            "mode": self._handover.mode or "",
            "goal": flight.goal,
            "outcome": flight.outcome,
            "refusal": self._refusal,
        }
        self._outputs.diagnostics(level, message, values)
        self._outputs.detections(self._outputs.header(self._inputs.frame_id), status.objects)
        if message != self._reported:
            self._reported = message
            self._say(message, level != DiagnosticStatus.OK)

    def _on_goal(self, message: Any) -> None:
        if self._stopping:
            return
        try:
            if self._flight.order(self._now(), message.data):
                self._refusal = ""
        except Refused as refusal:
            self._refusal = str(refusal)
            self._say(f"refused: {refusal}", True)

    def _on_diagnostics(self, message: Any) -> None:
        modes = mavros_modes(message.status, (DiagnosticStatus.ERROR, DiagnosticStatus.STALE))
        for aircraft, mode in modes.items():
            if self._parameters.hardware_id not in ("", aircraft):
                continue
            self._aircraft.add(aircraft)
            if len(self._aircraft) > 1:
                self._flight.hazard = f"set hardware_id to one of {', '.join(sorted(self._aircraft))}"
            elif self._node.count_publishers(self._node.resolve_topic_name("mode")) == 0:
                # Beside the faster mode topic, a late report would look like a second switch.
                self._handover.report_mode(self._now(), mode)

    def _on_mode(self, message: Any) -> None:
        self._handover.report_mode(self._now(), message.data)

    def _on_battery(self, message: Any) -> None:
        # A share from 0 to 1. An unmeasured one is NaN, or negative from MAVROS.
        if 0 <= 100 * message.percentage < self._config.safety.min_battery_percent:
            self._flight.hazard = "the battery is low"

    def _on_cancel(self, request: Any, response: Any) -> Any:
        self._flight.cancel(self._now())
        response.success, response.message = True, "the goal is dropped"
        return response

    def _on_resume(self, request: Any, response: Any) -> Any:
        if self._flight.hazard is None:
            self._flight.resume(self._now())
        response.success = self._flight.hazard is None
        response.message = self._flight.hazard or "send a new goal"
        return response

    def _say(self, text: str, warning: bool) -> None:
        if warning:  # rclpy binds a severity to each line that logs
            self._node.get_logger().warning(text)
        else:
            self._node.get_logger().info(text)


def run(arguments: Sequence[str], defaults: Parameters, vision_loader: VisionLoader = load_vision) -> None:
    """Spins until SIGINT or SIGTERM, then brakes before it falls silent."""
    with contextlib.ExitStack() as stack:
        try:
            rclpy.init(args=["wayhawk", *arguments], signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise Refused(f"ROS does not take these arguments: {error}") from None
        stack.callback(rclpy.try_shutdown)
        node = rclpy.create_node("wayhawk")
        stack.callback(node.destroy_node)
        navigation = NavigationNode(node, declare(node, defaults), vision_loader)
        stack.callback(navigation.close)
        gc.freeze()  # A full collection would otherwise walk all that is loaded, between two ticks.
        if not node.get_parameter("use_sim_time").value:
            stack.enter_context(real_time())
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stop.is_set():
            executor.spin_once(timeout_sec=0.1)
        navigation.brake()
        deadline = time.monotonic() + MAX_BRAKING_TIME
        while navigation.moving and time.monotonic() < deadline:
            executor.spin_once(timeout_sec=0.1)
