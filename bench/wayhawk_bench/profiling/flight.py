"""Times each stage in a flight against the wall clock, with the simulator in another process."""

import contextlib
import gc
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numba.core.event import install_recorder

from wayhawk import rates
from wayhawk.aircraft.cores import real_time
from wayhawk.cameras.sources import open_camera
from wayhawk.logs.recorder import FlightRecorder, new_log_path
from wayhawk.mission import Mission
from wayhawk.navigator import Navigator
from wayhawk.scheduling import ThreadedScheduler
from wayhawk.settings import Settings
from wayhawk.status import Commanded, Event, Mapped, Timed
from wayhawk.wire.client import RemoteSimulator
from wayhawk.wire.errors import Refused
from wayhawk.wire.simulator import Episode
from wayhawk_bench.profiling.meter import Meter, MeteredScheduler, metered_vision, thread_seconds
from wayhawk_bench.profiling.stages import stage_table
from wayhawk_models.vision import Vision
from wayhawk_sim.scenes.starts import default_start

FRAME_SPACING = 0.8


class Stopwatch:
    def __init__(self, frames_kept: int = 0) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.frames: list[Mapped] = []
        self._frames_kept = frames_kept
        self._last_setpoint: float | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Timed):
            self.seconds[event.stage].append(event.seconds)
        elif isinstance(event, Mapped) and len(self.frames) < self._frames_kept:
            if not self.frames or event.frame.time >= self.frames[-1].frame.time + FRAME_SPACING:
                self.frames.append(event)
        elif isinstance(event, Commanded):
            now = time.perf_counter()
            if self._last_setpoint is not None:
                self.seconds["setpoint_gap"].append(now - self._last_setpoint)
            self._last_setpoint = now


@contextlib.contextmanager
def simulator_process() -> Iterator[str]:
    arguments = [sys.executable, "-m", "wayhawk", "sim", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            if not (address := re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())):
                raise Refused("the simulator did not start")
            yield address[0]
        finally:
            server.terminate()


def fly(
    vision: Vision, mission: Mission, watch: Stopwatch, address: str, seed: int, seconds: float
) -> dict[str, Any]:
    """As on an aircraft: the camera has its own thread, a log is written, and the world does not wait."""
    meter = Meter()
    with contextlib.ExitStack() as stack:
        simulator = stack.enter_context(contextlib.closing(RemoteSimulator(address)))
        scene = f"warehouse:{seed}"
        episode = Episode(scene, *default_start(simulator, scene, seed), seed)
        state = simulator.reset(episode)
        simulator.capture(True)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wayhawk-latency-")))
        recorder = stack.enter_context(contextlib.closing(FlightRecorder(new_log_path(folder), Settings())))
        scheduler = MeteredScheduler(ThreadedScheduler(), meter)
        navigator = Navigator(Settings(), metered_vision(vision, meter), scheduler, [recorder, watch])
        stack.callback(navigator.close)
        recorder.watch(navigator)
        gc.freeze()  # As `wayhawk.aircraft.api.connect` does.
        stack.callback(gc.unfreeze)
        camera = open_camera(f"sim://{address}", episode.camera, None, need_depth=not navigator.mono)
        stack.callback(camera.close)
        # Numba takes this lock to compile a kernel, and to load one from its cache.
        compiling = stack.enter_context(install_recorder("numba:compiler_lock"))
        imported = set(sys.modules)
        tick, step = meter.wrap("control", navigator.tick), meter.wrap("simulator_client", simulator.step)
        first_in_line = stack.enter_context(real_time())
        began = time.monotonic()
        recorder.goal(began, mission.text)
        navigator.begin(mission)
        while not (navigator.status.outcome or state.contact or state.truth.time > seconds):
            pose = replace(state.estimate, time=began + state.estimate.time)
            setpoint = tick(time.monotonic(), pose, camera.capture)
            state = step(setpoint, max(rates.CONTROL_PERIOD, time.monotonic() - pose.time))
            time.sleep(max(0.0, began + state.truth.time - time.monotonic()))
        lasted = time.monotonic() - began
        spent = meter.seconds | {"log": thread_seconds("recorder")}
        spent["simulator_client"] += thread_seconds("camera")
        return {
            "outcome": "collision" if state.contact else navigator.status.outcome or "timeout",
            "flight_s": round(lasted, 1),
            "real_time_priority": first_in_line,
            "stages": stage_table(watch.seconds),
            "outside_models": core_shares(spent, meter.calls, lasted, navigator.mono),
            "log": {"mb": round(recorder.path.stat().st_size / 2**20, 1), "events_dropped": recorder.dropped},
            "compiled_in_flight": bool(compiling.buffer),
            "imported_in_flight": sorted(set(sys.modules) - imported),
        }


def core_shares(
    spent: Mapping[str, float], calls: Mapping[str, int], lasted: float, mono: bool
) -> dict[str, Any]:
    """Shares of one core. A loop that fell behind its rate is charged for the calls that it missed."""
    periods = {
        "control": rates.CONTROL_PERIOD,
        "map": rates.DEPTH_PERIOD if mono else rates.MAPPING_PERIOD,
        "plan": rates.PLANNING_PERIOD,
    }
    shortfall = {stage: max(1.0, lasted / period / max(calls[stage], 1)) for stage, period in periods.items()}
    shortfall["log"] = shortfall["map"]  # Its time goes on the frames.
    shares = {stage: spent.get(stage, 0.0) * factor / lasted for stage, factor in shortfall.items()}
    around_models = sum(spent.get(stage, 0.0) for stage in ("detect", "select", "encode", "depth"))
    return {
        "share_of_core": sum(shares.values()),
        "parts": shares,
        "rates_hz": {stage: calls[stage] / lasted for stage in periods},
        "apart": {
            "perception": around_models / lasted,
            "simulator_client": spent["simulator_client"] / lasted,
        },
    }
