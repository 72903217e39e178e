"""Runs an emulated autopilot and its simulator against the wall clock, on a real link."""

import contextlib
import re
import threading
import time
from typing import Any, Literal

from pymavlink import mavutil

from wayhawk.wire.errors import Refused
from wayhawk.wire.simulator import Episode, Simulator
from wayhawk_sim.autopilot.arducopter import ArduCopter
from wayhawk_sim.autopilot.base import Autopilot
from wayhawk_sim.autopilot.pilot import Pilot
from wayhawk_sim.autopilot.px4 import Px4

FIRMWARES: dict[str, type[Autopilot]] = {"px4": Px4, "ardupilot": ArduCopter}
PERIOD = 0.02
MAX_STEP = 0.1
"""A simulator that falls further behind than this loses the time, rather than flying on unsteered."""
MAX_READS = 200


def run_emulator(
    simulator: Simulator,
    episode: Episode,
    firmware: Literal["px4", "ardupilot"],
    url: str,
    stop: threading.Event,
) -> None:
    """Resets the simulator and flies it until `stop` is set."""
    with contextlib.closing(_connect(url)) as connection:
        state = simulator.reset(episode)
        stepped_to = time.monotonic()
        autopilot = FIRMWARES[firmware](stepped_to, state)
        pilot, touched = Pilot(autopilot), False
        while not stop.wait(max(0.0, stepped_to + PERIOD - time.monotonic())):
            data = _read(connection)
            now = time.monotonic()
            pilot.watch(now, autopilot.receive(now, data))
            state = simulator.step(autopilot.control(), min(now - stepped_to, MAX_STEP))
            stepped_to = now
            autopilot.sense(now, state)
            if state.contact and not touched:
                touched = True
                autopilot.warn(f"Crash: hit {state.contact}"[:50])
            with contextlib.suppress(OSError):
                for packet in autopilot.transmit():
                    connection.write(packet)


def _connect(url: str) -> Any:
    if not re.fullmatch(r"((udp|udpin|udpout|tcp|tcpin):)?[\w.-]+:\d{1,5}", url):
        raise Refused(f"the emulated autopilot needs a URL such as udpout:127.0.0.1:14540, not {url}")
    try:
        return mavutil.mavlink_connection(url, retries=0)
    except (OSError, OverflowError) as error:
        raise Refused(f"cannot open the MAVLink link {url}: {error}") from None


def _read(connection: Any) -> bytes:
    data = bytearray()
    with contextlib.suppress(OSError):
        for _ in range(MAX_READS):
            if not (chunk := connection.recv(4096)):
                break
            data += chunk
    return bytes(data)
