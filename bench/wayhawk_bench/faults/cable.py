"""A MAVLink link in simulated time, which can lose and delay packets, with a witness listening in."""

import random
from collections import deque
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from wayhawk_sim.autopilot.base import Autopilot

LATENCY = 0.005

_REQUESTS = (mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAV_CMD_SET_MESSAGE_INTERVAL)
_HARMLESS = ("HEARTBEAT", "TIMESYNC", "STATUSTEXT", "PARAM_REQUEST_READ")


def is_command(message: Any) -> bool:
    """Anything that is not known to leave the aircraft alone."""
    if message.get_type() == "COMMAND_LONG":
        return message.command not in _REQUESTS
    return message.get_type() not in _HARMLESS


class Cable:
    """The runtime's `Port` at one end, and an emulated autopilot at the other."""

    def __init__(self, autopilot: Autopilot, seed: int = 0) -> None:
        self.now = autopilot.now
        self.loss = 0.0
        self.downlink_delay = LATENCY
        self.lost = 0
        self.sent: list[tuple[float, Any]] = []
        """Everything that the runtime wrote, whether or not it arrived."""
        self.modes_read: list[tuple[float, str]] = []
        """When the runtime read each heartbeat, and the mode that the autopilot was in."""
        self._autopilot = autopilot
        self._random = random.Random(seed)
        self._witness = mavlink.MAVLink(None)
        self._up: list[bytes] = []
        self._down: deque[tuple[float, bytes, str | None]] = deque()

    def write(self, data: bytes) -> None:
        self.sent += [(self.now, message) for message in self._witness.parse_buffer(data)]
        if self._survives():
            self._up.append(data)

    def read(self) -> bytes:
        data = b""
        while self._down and self._down[0][0] <= self.now:
            _, packet, mode = self._down.popleft()
            data += packet
            if mode:
                self.modes_read.append((self.now, mode))
        return data

    def deliver(self) -> list[Any]:
        """Gives the autopilot what the runtime has written, and returns it as messages."""
        data, self._up = b"".join(self._up), []
        return self._autopilot.receive(self.now + LATENCY, data)

    def collect(self) -> None:
        """Starts what the autopilot has to say on its way."""
        names = {number: name for name, number in self._autopilot.MODES.items()}
        for packet in self._autopilot.transmit():
            if self._survives():
                is_heartbeat = packet[7:10] == bytes(3)
                mode = names[int.from_bytes(packet[10:14], "little")] if is_heartbeat else None
                self.inject(packet, mode)

    def inject(self, packet: bytes, mode: str | None = None) -> None:
        self._down.append((self._autopilot.now + self.downlink_delay, packet, mode))

    def commands(self, since: float = 0.0) -> list[tuple[float, Any]]:
        return [(time, message) for time, message in self.sent if time >= since and is_command(message)]

    def _survives(self) -> bool:
        lost = self._random.random() < self.loss
        self.lost += lost
        return not lost
