"""Listens to the autopilot before anything else is started. It commands nothing."""

import time

from wayhawk.aircraft import readiness
from wayhawk.config import AircraftConfig
from wayhawk.mavlink.link import Link
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.errors import Refused

CONNECT_TIMEOUT = 15.0


def listen(link: Link) -> float:
    """Keeps the conversation going for one control period, and gives the time at which it last read."""
    time.sleep(CONTROL_PERIOD)
    now = time.monotonic()
    link.receive(now)
    link.keep_alive(now)
    link.request_telemetry(now)
    return now


def connect(link: Link, timeout: float = CONNECT_TIMEOUT) -> list[str]:
    """Waits for the autopilot's parameters and its pose, and gives what is still wrong with the link."""
    deadline = time.monotonic() + timeout
    while True:
        now = listen(link)
        problems = readiness.link_problems(now, link)
        problems = problems or readiness.pose_problems(now, link) + readiness.unread_parameters(link)
        if not problems or now > deadline:
            return problems


def check_takeoff(height: float, config: AircraftConfig) -> None:
    lowest = max(config.fence.floor - config.body.half_height, 0.5)
    highest = config.fence.ceiling - config.body.half_height
    if not lowest <= height <= highest:
        raise Refused(f"a take-off of {height:g} m ends outside the fence: use {lowest:g} to {highest:g} m")
