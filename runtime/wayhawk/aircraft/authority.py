"""Who is in command. Every setpoint and every command that moves the aircraft passes through here."""

import enum
import math
from collections.abc import Callable, Sequence

import numpy as np

from wayhawk.aircraft.takeoff import Takeoff
from wayhawk.mavlink.command import Command, CommandFailed
from wayhawk.mavlink.link import Link
from wayhawk.mavlink.telemetry import Telemetry
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.messages import Floats, Setpoint, Vehicle

HANDOVER_WINDOW = 3.0
"""A switch thrown longer ago than this no longer says that the pilot expects the aircraft to move."""
TAKEOFF_WINDOW = 15.0
"""After this, someone may have walked up to the aircraft to see why it has not started."""
PASSING_TROUBLE = 1.0


class State(enum.Enum):
    WAITING = "waiting for the pilot"
    TAKING_OFF = "taking off"
    IN_COMMAND = "in command"
    LANDING = "landing"
    LATCHED = "latched off"
    DRY_RUN = "dry run"


Notify = Callable[[str, bool], None]
"""Takes a line for the operator, and whether it is a warning."""


class Authority:
    def __init__(
        self, link: Link, vehicle: Vehicle, notify: Notify, takeoff: float | None, dry_run: bool
    ) -> None:
        self.state = State.DRY_RUN if dry_run else State.WAITING
        self.takeoff_height = None if dry_run else takeoff
        """Forgotten once used: one request allows one take-off."""
        self.took_off_from: Floats | None = None
        """Set if the present spell in command began with our own take-off."""
        self.sent = Setpoint()
        self._link, self._vehicle, self._notify = link, vehicle, notify
        self._takeoff: Takeoff | None = None
        self._landing: Command | None = None
        self._mode_changes = 0
        self._expected_mode: int | None = None
        self._handover_time = -math.inf
        self._started = self._troubled_since = math.inf
        self._resumed = False
        self._announced = ""

    def update(self, now: float, problems: Sequence[str]) -> None:
        """Follows the autopilot's news. Command is taken, and a take-off goes on, only with no problems."""
        link, autopilot = self._link, self._link.autopilot
        if autopilot:
            changes = autopilot.mode_changes - self._mode_changes
            self._mode_changes = autopilot.mode_changes
            if self.state is State.WAITING:
                self._wait(now, autopilot, bool(changes), problems)
            elif self.state not in (State.LATCHED, State.DRY_RUN):
                self._fly(now, autopilot, changes, problems)
        self._started = min(self._started, now)
        if self.takeoff_height is not None and now - self._started > TAKEOFF_WINDOW:
            self.takeoff_height = None
            self._latch(f"not taking off ({'; '.join(problems)})")
        link.keep_alive(now)
        if self.state is not State.LATCHED:
            link.request_telemetry(now)
        if self.state in (State.TAKING_OFF, State.IN_COMMAND, State.LANDING):
            link.poll_mode(now)

    def command(self, now: float, setpoint: Setpoint | None) -> None:
        """Sends the setpoint if we are in command. None brakes and holds."""
        if self.state is not State.IN_COMMAND:
            return
        assert self._link.autopilot
        if setpoint and setpoint.land:
            land_mode = self._link.autopilot.firmware.land_mode
            self._landing, self._expected_mode = Command.set_mode(self._link.autopilot, land_mode), land_mode
            self._enter(State.LANDING, "landing")
            setpoint = None
        if setpoint and not math.isfinite(setpoint.velocity.sum() + setpoint.yaw_rate):
            setpoint = None
        self._send(now, setpoint or self._braking())

    def stop_takeoff(self, reason: str) -> None:
        self.takeoff_height = None
        if self.state is not State.TAKING_OFF:
            return
        assert self._takeoff
        if self._takeoff.ground is None:
            self._latch(f"take-off stopped: {reason}")
        else:
            # It may be leaving the ground, and only a setpoint stops ArduCopter's climb.
            self._enter(State.IN_COMMAND, f"take-off stopped: {reason}; holding", warning=True)

    def resume(self) -> None:
        """The operator's word lifts the latch, and stands for a switch that is already thrown."""
        if self.state in (State.LATCHED, State.WAITING):
            self.state, self._resumed, self._announced = State.WAITING, True, ""

    def _wait(self, now: float, autopilot: Telemetry, mode_changed: bool, problems: Sequence[str]) -> None:
        if mode_changed or self._resumed:
            self._handover_time = now if autopilot.armed and not autopilot.landed else -math.inf
            self._resumed = False
        mode = autopilot.firmware.mode_name(autopilot.firmware.command_mode)
        if autopilot.airborne:
            self.takeoff_height = None
        self._troubled_since = min(self._troubled_since, now) if problems else math.inf
        if problems:
            if now - self._troubled_since >= PASSING_TROUBLE:
                self._announce(f"not ready: {'; '.join(problems)}", warning=True)
        elif self.takeoff_height is not None and now - self._started <= TAKEOFF_WINDOW:
            self._takeoff = Takeoff(self._link, autopilot, self._vehicle, self.takeoff_height)
            self._expected_mode = None if autopilot.in_command_mode else autopilot.firmware.command_mode
            self._enter(State.TAKING_OFF, f"arming and taking off to {self.takeoff_height:g} m", warning=True)
            self.takeoff_height, self.took_off_from, self.sent = None, None, Setpoint()
        elif (
            autopilot.in_command_mode and autopilot.airborne and now - self._handover_time <= HANDOVER_WINDOW
        ):
            self.took_off_from, self._expected_mode, self.sent = None, None, Setpoint()
            self._enter(State.IN_COMMAND, "in command")
        elif autopilot.in_command_mode:
            self._announce(f"ready: in the air, leave and switch to {mode} again, or resume")
        else:
            self._announce(f"ready: in the air, switch to {mode}")
            # PX4 refuses the switch without a stream, and until then ignores the stream.
            if autopilot.firmware.is_px4:
                self._link.send_setpoint(now, Setpoint())

    def _fly(self, now: float, autopilot: Telemetry, changes: int, problems: Sequence[str]) -> None:
        if changes == 1 and autopilot.mode == self._expected_mode:
            self._expected_mode = None
        elif self.state is State.LANDING and self._expected_mode is None and not autopilot.airborne:
            pass  # PX4 leaves Land by itself once it is down
        elif changes:
            self._latch(
                f"the mode was changed from outside (now {autopilot.firmware.mode_name(autopilot.mode)})"
            )
            return
        if not autopilot.connected(now):
            self._latch("the link to the autopilot was lost")
        elif self.state is State.TAKING_OFF:
            self._take_off(now, autopilot, problems)
        elif self.state is State.LANDING:
            self._land(now, autopilot)
        elif not autopilot.armed:
            self._latch("the aircraft was disarmed")

    def _take_off(self, now: float, autopilot: Telemetry, problems: Sequence[str]) -> None:
        assert self._takeoff
        try:
            if problems:
                self.stop_takeoff(problems[0])
            elif (setpoint := self._takeoff.advance(now)) is None:
                self.took_off_from = self._takeoff.ground
                self._enter(State.IN_COMMAND, "in command")
            elif autopilot.firmware.is_px4:  # any setpoint would replace ArduCopter's own take-off
                self._send(now, setpoint)
        except CommandFailed as failure:
            self.stop_takeoff(str(failure))

    def _land(self, now: float, autopilot: Telemetry) -> None:
        assert self._landing
        try:
            if self._expected_mode is not None and not self._landing.advance(now, self._link, autopilot):
                self._send(now, self._braking())
            elif not autopilot.airborne:
                self._handover_time = -math.inf
                self._enter(State.WAITING, "landed")
        except CommandFailed as failure:
            self._expected_mode = None
            self._enter(State.IN_COMMAND, f"{failure}; holding", warning=True)

    def _send(self, now: float, setpoint: Setpoint) -> None:
        self.sent = setpoint
        self._link.send_setpoint(now, setpoint)

    def _braking(self) -> Setpoint:
        speed = float(np.linalg.norm(self.sent.velocity))
        slower = speed - self._vehicle.max_acceleration * CONTROL_PERIOD
        return Setpoint(self.sent.velocity * slower / speed) if slower > 0 else Setpoint()

    def _latch(self, reason: str) -> None:
        self._enter(State.LATCHED, f"{reason}: sending nothing until you resume", warning=True)

    def _enter(self, state: State, text: str, warning: bool = False) -> None:
        self.state, self._announced = state, ""
        self._notify(text, warning)

    def _announce(self, text: str, warning: bool = False) -> None:
        if text != self._announced:
            self._announced = text
            self._notify(text, warning)
