"""A stand-in for the person with the radio, for a flight that starts in the air."""

from collections.abc import Iterable
from typing import Any

from wayhawk_sim.autopilot.base import Autopilot

REACTION_TIME = 0.3


class Pilot:
    """Throws the switch a moment after the ground station says that Wayhawk is ready for it."""

    def __init__(self, autopilot: Autopilot) -> None:
        self._autopilot = autopilot
        self._switch_time: float | None = None

    def watch(self, now: float, messages: Iterable[Any]) -> None:
        if any(m.get_type() == "STATUSTEXT" and m.text.startswith("Wayhawk: ready") for m in messages):
            self._switch_time = now + REACTION_TIME
            if self._autopilot.mode == self._autopilot.COMMAND_MODE and not self._autopilot.landed:
                self._autopilot.switch(self._autopilot.PILOT_MODE)
                self._autopilot.report("HEARTBEAT")
        if self._switch_time is not None and now >= self._switch_time:
            self._switch_time = None
            if not self._autopilot.landed:
                self._autopilot.switch(self._autopilot.COMMAND_MODE)
