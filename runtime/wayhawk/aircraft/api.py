"""The Python API: an aircraft that stays ready for goals, flown on a thread against the wall clock."""

import contextlib
import gc
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from wayhawk.aircraft import preflight, readiness
from wayhawk.aircraft.authority import State
from wayhawk.aircraft.cores import real_time, spare_cores
from wayhawk.aircraft.flight import FIX_TIMEOUT, Flight, Goal
from wayhawk.cameras.sources import CameraSource, open_camera
from wayhawk.config import load_config
from wayhawk.logs.recorder import FlightRecorder, new_log_path
from wayhawk.mavlink.link import Link
from wayhawk.mavlink.port import DevicePort
from wayhawk.navigator import Navigator
from wayhawk.orders import Orders
from wayhawk.policy_process import PolicyProcess
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.routes.fix import Fix
from wayhawk.routes.itinerary import Itinerary
from wayhawk.scheduling import ThreadedScheduler
from wayhawk.status import Status
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats
from wayhawk_models.loading import load_vision
from wayhawk_models.vision import Vision

MAX_BRAKING_TIME = 5.0
STOPPED_SPEED = 0.1
MAX_UNREAD_MESSAGES = 1000

_logger = logging.getLogger(__name__)


class Aircraft:
    """Made by `connect`. Any thread may call it."""

    def __init__(
        self, flight: Flight, camera: CameraSource, messages: deque[str], recorder: FlightRecorder
    ) -> None:
        self.recorder = recorder
        self._flight, self._camera, self._messages = flight, camera, messages
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="control", daemon=True)
        self._thread.start()

    def go(
        self, text: str = "", route: Itinerary | Path | str | None = None, policy: PolicyProcess | None = None
    ) -> Goal:
        """Replaces the present goal; before a handover, the goal waits for it. Raises Refused.

        A route is followed first. A policy, once loaded with `begin`, flies in Wayhawk's place.
        """
        orders = Orders(text, _itinerary(route), policy)
        orders.check()
        flight, wait = self._flight, partial(time.sleep, CONTROL_PERIOD)
        position, fix = _located(orders.route, flight.link, wait) if orders.route else (np.zeros(3), None)
        mission = orders.mission(position, flight.settings, fix)
        with self._lock:
            if self._closing.is_set():
                raise Refused("the control loop has stopped")
            return self._flight.order(time.monotonic(), mission, orders)

    def cancel(self) -> None:
        """Brakes and holds."""
        with self._lock:
            self._flight.cancel(time.monotonic())

    def resume(self) -> None:
        """Allows a new handover after a takeover or a lost link."""
        with self._lock:
            self._flight.authority.resume()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def state(self) -> State:
        return self._flight.authority.state

    @property
    def problems(self) -> list[str]:
        """Every present reason not to take command."""
        return [*self._flight.problems, *filter(None, [self._camera.problem])]

    @property
    def status(self) -> Status:
        return self._flight.navigator.status

    def messages(self) -> list[str]:
        """What the ground station has been told since the last call."""
        with self._lock:
            return [self._messages.popleft() for _ in range(len(self._messages))]

    def close(self) -> None:
        """Brakes if it is in command, then falls silent. It never changes the mode."""
        self.cancel()
        deadline = time.monotonic() + MAX_BRAKING_TIME
        while self.running and time.monotonic() < deadline:
            time.sleep(2 * CONTROL_PERIOD)
            if not self._moving():
                break
        self._closing.set()
        self._thread.join(MAX_BRAKING_TIME)

    def _moving(self) -> bool:
        autopilot = self._flight.link.autopilot
        if self.state is not State.IN_COMMAND or not (autopilot and autopilot.pose):
            return False
        velocities = autopilot.pose.velocity, self._flight.authority.sent.velocity
        return max(math.hypot(*velocity) for velocity in velocities) > STOPPED_SPEED

    @real_time()
    def _run(self) -> None:
        due = time.monotonic()
        try:
            while not self._closing.wait(max(0.0, due - time.monotonic())):
                with self._lock:
                    self._flight.tick(time.monotonic(), self._camera.capture, self._camera.odometry())
                # A late tick is not made up for with a burst of setpoints.
                due = max(due + CONTROL_PERIOD, time.monotonic() + CONTROL_PERIOD / 2)
        except Exception:
            _logger.exception("the control loop failed; the autopilot's timeout now stops the aircraft")
        finally:
            self._closing.set()
            self.cancel()


def _itinerary(route: Itinerary | Path | str | None) -> Itinerary | None:
    return Itinerary.read(route) if isinstance(route, Path | str) else route


def _located(route: Itinerary, link: Link, wait: Callable[[], object]) -> tuple[Floats, Fix | None]:
    """Waits for the autopilot to say where it is."""
    deadline = time.monotonic() + FIX_TIMEOUT
    while True:
        now, autopilot = time.monotonic(), link.autopilot
        pose, fix = (autopilot.pose, autopilot.fix(now)) if autopilot else (None, None)
        if pose and (fix or not route.needs_fix or now > deadline):
            return pose.position, fix
        if now > deadline:
            raise Refused("no pose comes from the autopilot, so the route cannot be laid out")
        wait()


@contextlib.contextmanager
def connect(
    url: str,
    camera: str,
    config: Path | str | None = None,
    *,
    takeoff: float | None = None,
    dry_run: bool = False,
    route: Itinerary | Path | str | None = None,
    mono: bool = False,
    vision_loader: Callable[[], Vision] | None = None,
    out: Path | None = None,
    live_view: str | None = None,
) -> Iterator[Aircraft]:
    """Raises Refused, having commanded nothing, unless link, parameters, camera and models are in order.

    `route` is only checked, so that no take-off is made for one that `go` would refuse.
    """
    itinerary = _itinerary(route)
    aircraft_config = load_config(None if config is None else Path(config))
    if takeoff is not None:
        preflight.check_takeoff(takeoff, aircraft_config)
    spare_cores(aircraft_config)
    with contextlib.ExitStack() as stack:
        port = stack.enter_context(contextlib.closing(DevicePort(url, aircraft_config.mavlink.baud)))
        link = Link(port, aircraft_config, takeoff is not None)
        problems = preflight.connect(link) + ([] if dry_run else readiness.unsafe_parameters(link))
        if problems:
            raise Refused(f"not flying on {url}: {'; '.join(problems)}")
        settings = aircraft_config.settings()
        if itinerary is not None:
            position, fix = _located(itinerary, link, partial(preflight.listen, link))
            itinerary.lay_out(position, settings, fix)
        source = open_camera(camera, aircraft_config.camera(), aircraft_config.calibration, not mono)
        stack.callback(source.close)
        vision = vision_loader() if vision_loader else load_vision(depth=mono)
        recorder = FlightRecorder(new_log_path(out), settings, live_view)
        stack.callback(recorder.close)
        navigator = Navigator(settings, vision, ThreadedScheduler(), listeners=[recorder])
        stack.callback(navigator.close)
        recorder.watch(navigator)
        # Otherwise each full collection walks all that has been loaded, and stops the control loop meanwhile.
        gc.freeze()
        stack.callback(gc.unfreeze)
        port.discard_backlog()
        messages: deque[str] = deque(maxlen=MAX_UNREAD_MESSAGES)
        flight = Flight(
            Link(port, aircraft_config, takeoff is not None),
            navigator,
            aircraft_config,
            lambda text, _: messages.append(text),
            takeoff=takeoff,
            dry_run=dry_run,
            journal=recorder,
        )
        yield stack.enter_context(contextlib.closing(Aircraft(flight, source, messages, recorder)))
