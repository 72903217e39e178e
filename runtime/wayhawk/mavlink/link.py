"""One conversation with an autopilot. It is given bytes and the time, and never waits."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from wayhawk.config import AircraftConfig
from wayhawk.mavlink import parameters
from wayhawk.mavlink.firmware import BY_AUTOPILOT, MULTICOPTERS
from wayhawk.mavlink.frames import swap_ned_enu
from wayhawk.mavlink.port import Port
from wayhawk.mavlink.signing import read_key, sign_with
from wayhawk.mavlink.telemetry import Telemetry
from wayhawk.wire.messages import Setpoint

COMPONENT = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER
VELOCITY_AND_YAW_RATE = 1479
"""The only kind of setpoint that we send: both autopilots let it expire, and no estimator jump moves it."""

HEARTBEAT_PERIOD = 1.0
TIMESYNC_PERIOD = 0.25
MODE_POLL_PERIOD = 0.2
STREAM_CHECK_PERIOD = 2.0
MIN_STREAM_SHARE = 0.6
PARAMETER_RETRY_PERIOD = 0.25
PARAMETER_REFRESH_PERIOD = 0.5
TEXT_LENGTH = 50
MAX_QUEUED_TEXTS = 40


class Link:
    def __init__(self, port: Port, config: AircraftConfig, takeoff: bool = False) -> None:
        self.autopilot: Telemetry | None = None
        self.rules: list[parameters.Rule] = []
        self.other_aircraft: int | None = None
        self._port, self._config, self._takeoff = port, config, takeoff
        # Under the ground station's system id, our heartbeats would mask its failsafe.
        self._codec = mavlink.MAVLink(port, config.mavlink.system_id or 1, COMPONENT)
        self._codec.robust_parsing = True
        if config.mavlink.signing_key_file:
            sign_with(self._codec, read_key(config.mavlink.signing_key_file))
        self._stranger: str | None = None
        self._last: dict[str, float] = {}
        self._timesyncs: deque[int] = deque(maxlen=20)
        self._texts: deque[Any] = deque(maxlen=MAX_QUEUED_TEXTS)
        self._text_id = 0
        self._refreshed = 0

    def receive(self, now: float) -> None:
        for message in self._codec.parse_buffer(self._port.read()) or ():
            kind, source = message.get_type(), (message.get_srcSystem(), message.get_srcComponent())
            if kind == "HEARTBEAT":
                self._recognise(message)
            autopilot = self.autopilot
            if autopilot is None or source != (autopilot.system, autopilot.component):
                continue
            if kind == "TIMESYNC":
                # Its own requests go unanswered: the program that feeds it odometry owns that clock.
                if message.tc1 and message.ts1 in self._timesyncs:
                    autopilot.clock.answered(message.ts1 / 1e9, message.tc1 / 1e9, now)
            elif kind == "COMMAND_ACK":
                if message.target_system in (0, autopilot.system) and message.target_component in (
                    0,
                    COMPONENT,
                ):
                    autopilot.results[message.command] = message.result
            else:
                autopilot.receive(now, message)
        if self.autopilot:
            self.autopilot.update_pose(now)

    def keep_alive(self, now: float) -> None:
        """Sends only what no autopilot acts on."""
        if self._due("heartbeat", now, HEARTBEAT_PERIOD):
            kind, state = mavlink.MAV_TYPE_ONBOARD_CONTROLLER, mavlink.MAV_STATE_ACTIVE
            self._codec.heartbeat_send(kind, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, state)
        if self.autopilot and self._due("timesync", now, TIMESYNC_PERIOD):
            self._timesyncs.append(int(now * 1e9))
            self._codec.timesync_send(0, self._timesyncs[-1])
        if self.autopilot and self._texts:
            self._codec.send(self._texts.popleft())

    def request_telemetry(self, now: float) -> None:
        """A ground station may change the rates and the parameters at any time, so this never ends."""
        if self.autopilot:
            self._request_streams(now, self.autopilot)
            self._request_parameters(now, self.autopilot)

    def poll_mode(self, now: float) -> None:
        """PX4 refuses to send heartbeats faster than once a second, but answers a request for one."""
        if self._due("mode", now, MODE_POLL_PERIOD):
            self.send_command(mavlink.MAV_CMD_REQUEST_MESSAGE, [mavlink.MAVLINK_MSG_ID_HEARTBEAT])

    def send_command(self, command: int, values: Sequence[float], confirmation: int = 0) -> None:
        assert self.autopilot
        target = self.autopilot.system, self.autopilot.component
        self._codec.command_long_send(*target, command, confirmation, *values, *[0.0] * (7 - len(values)))

    def send_setpoint(self, now: float, setpoint: Setpoint) -> None:
        assert self.autopilot
        header = int(now * 1000) % 2**32, self.autopilot.system, self.autopilot.component
        kind = mavlink.MAV_FRAME_LOCAL_NED, VELOCITY_AND_YAW_RATE
        velocity = swap_ned_enu(*setpoint.velocity).tolist()
        self._codec.set_position_target_local_ned_send(
            *header, *kind, 0, 0, 0, *velocity, 0, 0, 0, 0, -setpoint.yaw_rate
        )

    def say(self, text: str, warning: bool = False) -> None:
        """Queues a line for the ground station."""
        data = f"Wayhawk: {text}".encode("ascii", "replace")[: 4 * TEXT_LENGTH - 1]
        severity = mavlink.MAV_SEVERITY_WARNING if warning else mavlink.MAV_SEVERITY_NOTICE
        self._text_id = self._text_id % 65_535 + 1
        text_id = self._text_id if len(data) >= TEXT_LENGTH else 0
        # A chunk that is not full, even an empty one, ends the text.
        for index, start in enumerate(range(0, len(data) + 1, TEXT_LENGTH)):
            chunk = data[start : start + TEXT_LENGTH]
            self._texts.append(self._codec.statustext_encode(severity, chunk, text_id, index))

    def silence(self) -> str:
        """The likeliest reason why no autopilot has been recognised."""
        if self._stranger:
            return self._stranger
        if not self._codec.total_bytes_received:
            return "nothing arrives from the autopilot: check its power, the wiring or address, and its port"
        if self._codec.signing.secret_key and self._codec.total_receive_errors:
            return "messages arrive without our signature: check mavlink.signing_key_file and mavlink.baud"
        if self._codec.total_receive_errors:
            return "what arrives is not MAVLink: check mavlink.baud and the protocol of the autopilot's port"
        return "messages arrive, but no autopilot's heartbeat: check the routing to it"

    def _recognise(self, heartbeat: Any) -> None:
        firmware, system = BY_AUTOPILOT.get(heartbeat.autopilot), heartbeat.get_srcSystem()
        if heartbeat.autopilot == mavlink.MAV_AUTOPILOT_INVALID:
            return
        if firmware is None or heartbeat.type not in MULTICOPTERS:
            self._stranger = f"system {system} is not a multicopter that runs PX4 or ArduCopter"
        elif self._config.mavlink.system_id not in (None, system):
            self._stranger = f"the aircraft on this link is system {system}: check mavlink.system_id"
        elif self.autopilot is None:
            component = heartbeat.get_srcComponent()
            self.autopilot = Telemetry(firmware, system, component, self._config.body.half_height)
            self.rules = parameters.rules_for(firmware, self._config, self._takeoff)
            self._codec.srcSystem = system
        elif system != self.autopilot.system:
            self.other_aircraft = system

    def _request_streams(self, now: float, autopilot: Telemetry) -> None:
        elapsed = now - self._last.get("streams", -math.inf)
        if not self._due("streams", now, STREAM_CHECK_PERIOD if autopilot.pose else PARAMETER_RETRY_PERIOD):
            return
        for message, rate in autopilot.firmware.streams.items():
            if autopilot.counts[message] / elapsed < MIN_STREAM_SHARE * rate:
                self.send_command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, [message, round(1e6 / rate)])
        autopilot.counts.clear()

    def _request_parameters(self, now: float, autopilot: Telemetry) -> None:
        missing = parameters.unanswered(self.rules, autopilot.parameters)
        hurry = any(rule.required for rule in missing)
        if not self._due("parameters", now, PARAMETER_RETRY_PERIOD if hurry else PARAMETER_REFRESH_PERIOD):
            return
        self._refreshed += 1
        for rule in missing if hurry else [self.rules[self._refreshed % len(self.rules)]]:
            known = [limit for limit in rule.limits if limit.name in autopilot.parameters]
            for limit in known or rule.limits:
                self._codec.param_request_read_send(
                    autopilot.system, autopilot.component, limit.name.encode(), -1
                )

    def _due(self, job: str, now: float, period: float) -> bool:
        # The slack keeps a job whose period is a multiple of the control period from slipping a tick.
        due = now - self._last.get(job, -math.inf) >= period - 0.01
        if due:
            self._last[job] = now
        return due
