"""Who is in command, as far as standard messages tell. Nothing here needs ROS itself."""

import enum
import math
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wayhawk.aircraft.authority import HANDOVER_WINDOW
from wayhawk.wire.messages import Floats

COMMAND_MODES = ("OFFBOARD", "GUIDED")
MAX_MODE_AGE = 3.5
"""MAVROS reports once a second."""
MAX_SPEED_ERROR = 0.3
STRAYING_TIME = 0.5


class State(enum.Enum):
    WAITING = "waiting for the pilot"
    IN_COMMAND = "in command"
    HOLDING = "holding"
    """The pilot may have taken over unseen. Zero velocity is then harmless, and silence may not be."""
    LATCHED = "latched off"


class Handover:
    """The mode can come two seconds late, so an aircraft that stops following counts as a takeover too."""

    def __init__(self, require_mode: bool, response_time: float) -> None:
        self.state = State.WAITING
        self.reason = ""
        self.mode: str | None = None
        self._require_mode = require_mode
        self._memory = 0.5 + 2 * response_time
        self._heard = self._offered = -math.inf
        self._sent: deque[tuple[float, Floats]] = deque()
        self._followed = math.inf

    @property
    def in_command_mode(self) -> bool:
        return self.mode in COMMAND_MODES

    def report_mode(self, now: float, mode: str) -> None:
        before, self.mode, self._heard = self.mode, mode.strip().upper(), now
        if self.state in (State.IN_COMMAND, State.HOLDING) and not self.in_command_mode:
            self._enter(State.LATCHED, f"the mode was changed from outside (now {self.mode[:40]})")
        elif before is not None and before != self.mode:
            self._offered = now

    def resume(self, now: float) -> None:
        """The operator's word lifts the latch, and stands for a switch that is already thrown."""
        if self.state is not State.IN_COMMAND:
            self._enter(State.WAITING, "")
            self._offered = now

    def suspend(self, reason: str) -> None:
        if self.state is State.IN_COMMAND:
            self._enter(State.HOLDING, reason)

    def knows_mode(self, now: float) -> bool:
        return not self._require_mode or 0 <= now - self._heard <= MAX_MODE_AGE

    def update(self, now: float, ready: bool) -> None:
        if not self.knows_mode(now):
            self.suspend("the flight mode is no longer reported")
        elif self.state is State.WAITING and ready:
            offered = self.in_command_mode and 0 <= now - self._offered <= HANDOVER_WINDOW
            if offered or (self.mode is None and not self._require_mode):
                self._enter(State.IN_COMMAND, "")

    def compare(self, now: float, commanded: Floats, measured: Floats) -> None:
        """The aircraft lags, so it follows if its velocity is near any that was sent a moment ago."""
        self._sent.append((now, commanded))
        if now - self._sent[0][0] < self._memory:
            self._followed = now
            return
        while now - self._sent[1][0] >= self._memory:
            self._sent.popleft()
        errors = np.linalg.norm([velocity - measured for _, velocity in self._sent], axis=1)
        if errors.min() <= MAX_SPEED_ERROR:
            self._followed = now
        elif now - self._followed >= STRAYING_TIME:
            self.suspend("the aircraft does not follow its commands")

    def _enter(self, state: State, reason: str) -> None:
        self.state, self.reason = state, reason
        self._sent.clear()


def mavros_modes(statuses: Iterable[Any], failed_levels: Sequence[bytes]) -> dict[str, str]:
    """Each aircraft's mode, by hardware id. With its link lost, MAVROS repeats the last as an error."""
    return {
        status.hardware_id: pair.value
        for status in statuses
        if status.name.endswith(": Heartbeat") and status.level not in failed_levels
        for pair in status.values
        if pair.key == "Mode"
    }
