"""Real time: the world moves on while the client thinks."""

import time
from collections.abc import Callable

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Frame, Setpoint
from wayhawk.wire.simulator import Description, Episode, Simulator, State, Survey

TICK = 0.01
COMMAND_LIFETIME = 0.5
"""Like an autopilot, the drone holds still this long after a step ends with no other to follow it."""
MAX_BACKLOG = 0.25
"""An engine that falls further behind the wall clock drops the difference, or it would never answer again."""


class RealTime:
    """Keeps a simulator in step with the wall clock. `catch_up` is the server's idle work."""

    def __init__(
        self,
        simulator: Simulator,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._simulator = simulator
        self._clock, self._sleep = clock, sleep
        self._state: State | None = None
        self._setpoint = Setpoint()
        self._epoch = self._expires = self._answered = 0.0

    def describe(self) -> Description:
        return self._simulator.describe()

    def reset(self, episode: Episode) -> State:
        self._state = None
        self._state = self._simulator.reset(episode)
        self._setpoint, self._epoch, self._answered = Setpoint(), self._clock(), 0.0
        return self._state

    def step(self, setpoint: Setpoint, duration: float) -> State:
        """Applies the setpoint from now; answers `duration` after the last answer, or at once if late."""
        self.catch_up()
        if self._state is None:
            raise Refused("reset the simulator before stepping it")
        due = max(self._answered + duration, self._state.truth.time)
        self._setpoint, self._expires = setpoint, due + COMMAND_LIFETIME
        while due - self._state.truth.time > TICK / 2:
            self._sleep(max(0.0, self._epoch + self._state.truth.time + TICK - self._clock()))
            self._advance(self._state)
        self._answered = self._state.truth.time
        return self._state

    def capture(self, color: bool) -> Frame:
        self.catch_up()
        return self._simulator.capture(color)

    def survey(self) -> Survey:
        return self._simulator.survey()

    def close(self) -> None:
        self._simulator.close()

    def catch_up(self) -> None:
        if self._state is None:
            return
        self._epoch = max(self._epoch, self._clock() - self._state.truth.time - MAX_BACKLOG)
        now = self._clock() - self._epoch
        while now - self._state.truth.time >= TICK:
            self._advance(self._state)

    def _advance(self, state: State) -> None:
        if state.truth.time >= self._expires and not self._setpoint.land:
            self._setpoint = Setpoint()
        self._state = None  # If the step fails, the clock stops until the next reset.
        self._state = self._simulator.step(self._setpoint, TICK)
