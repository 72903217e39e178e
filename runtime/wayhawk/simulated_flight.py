"""Closes the loop between the navigator and a simulator."""

from collections.abc import Iterator

from wayhawk.navigator import Capture, Navigator
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.simulator import Simulator, State


def fly_simulated(
    navigator: Navigator,
    simulator: Simulator,
    state: State,
    time_limit: float,
    capture: Capture | None = None,
) -> Iterator[State]:
    """Yields the state after each tick, until the mission ends, something is hit or the time is up."""
    while state.contact is None and state.estimate.time < time_limit:
        setpoint = navigator.tick(state.estimate.time, state.estimate, capture or simulator.capture)
        if navigator.status.outcome and (state.landed or not setpoint.land):
            return
        state = simulator.step(setpoint, CONTROL_PERIOD)
        yield state
