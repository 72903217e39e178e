"""A command that is repeated until the autopilot is seen to have obeyed it."""

import math
from collections.abc import Callable, Sequence

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from wayhawk.mavlink.link import Link
from wayhawk.mavlink.telemetry import Telemetry

RESEND_PERIOD = 0.5
TIME_LIMIT = 6.0
REFUSAL_GRACE = 1.0
"""A repeat may be refused because the first, whose answer was lost, is already being obeyed."""


class CommandFailed(Exception):
    pass


class Command:
    def __init__(
        self, purpose: str, command: int, values: Sequence[float], obeyed: Callable[[], bool]
    ) -> None:
        self._purpose, self._command, self._values, self._obeyed = purpose, command, values, obeyed
        self._deadline: float | None = None
        self._sent_time = -math.inf
        self._attempts = 0
        self._result: int | None = None

    @classmethod
    def set_mode(cls, autopilot: Telemetry, mode: int) -> "Command":
        firmware = autopilot.firmware
        values = firmware.set_mode_parameters(mode)
        purpose = f"enter {firmware.mode_name(mode)}"
        return cls(purpose, mavlink.MAV_CMD_DO_SET_MODE, values, lambda: autopilot.mode == mode)

    @classmethod
    def arm(cls, autopilot: Telemetry) -> "Command":
        return cls("arm", mavlink.MAV_CMD_COMPONENT_ARM_DISARM, [1], lambda: autopilot.armed)

    @classmethod
    def take_off(cls, autopilot: Telemetry, height: float) -> "Command":
        return cls("take off", mavlink.MAV_CMD_NAV_TAKEOFF, [*[0.0] * 6, height], lambda: autopilot.airborne)

    def advance(self, now: float, link: Link, autopilot: Telemetry) -> bool:
        """Whether it has been obeyed. Raises CommandFailed."""
        if self._obeyed():
            return True
        result = autopilot.results.pop(self._command, None)
        if self._deadline is None:
            self._deadline, autopilot.complaint = now + TIME_LIMIT, ""
        elif result is not None:
            self._result = result
            if result == mavlink.MAV_RESULT_IN_PROGRESS:
                self._deadline = now + TIME_LIMIT
            elif result not in (mavlink.MAV_RESULT_ACCEPTED, mavlink.MAV_RESULT_TEMPORARILY_REJECTED):
                self._deadline = min(self._deadline, now + REFUSAL_GRACE)
        if now > self._deadline:
            raise CommandFailed(
                f"the autopilot did not {self._purpose}: {autopilot.complaint or self._answer()}"
            )
        unanswered = self._result in (None, mavlink.MAV_RESULT_TEMPORARILY_REJECTED)
        # Only straight after a heartbeat: the pilot may have changed the mode since any older one.
        if unanswered and now - self._sent_time >= RESEND_PERIOD and autopilot.heartbeat_time == now:
            link.send_command(self._command, self._values, self._attempts % 256)
            self._sent_time, self._attempts = now, self._attempts + 1
        return False

    def _answer(self) -> str:
        if self._result is None:
            return "it never answered"
        known = mavlink.enums["MAV_RESULT"].get(self._result)
        return f"it answered {known.name if known else self._result}"
