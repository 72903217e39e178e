"""Times each stage in a flight against the wall clock, with the simulator in another process."""

import contextlib
import json
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil
from rich.console import Console
from rich.table import Table

from wayhawk.cameras.sources import open_camera
from wayhawk.language.parser import parse_goal
from wayhawk.mission import Mission
from wayhawk.navigator import Navigator
from wayhawk.rates import CONTROL_PERIOD, Latencies
from wayhawk.scheduling import ThreadedScheduler
from wayhawk.settings import Settings
from wayhawk.status import Commanded, Detected, Event, Timed
from wayhawk.wire.client import RemoteSimulator
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Color
from wayhawk.wire.simulator import Episode
from wayhawk_bench import provenance
from wayhawk_bench.results import write_whole
from wayhawk_models.errors import ModelError
from wayhawk_models.loading import load_vision
from wayhawk_models.vision import Vision
from wayhawk_sim.scenes.starts import default_start

FORMAT_VERSION = 1
PEER_FRAMES = 20
PERCENTILES = {"p50": 50, "p95": 95, "p99": 99, "worst": 100}
BUDGETS = asdict(Latencies()) | {"control": CONTROL_PERIOD, "setpoint_gap": 2 * CONTROL_PERIOD}


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.frames: list[Color] = []
        self._last_setpoint: float | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Timed):
            self.seconds[event.stage].append(event.seconds)
        elif isinstance(event, Detected) and event.frame.color is not None and len(self.frames) < PEER_FRAMES:
            self.frames.append(event.frame.color)
        elif isinstance(event, Commanded):
            now = time.perf_counter()
            if self._last_setpoint is not None:
                self.seconds["setpoint_gap"].append(now - self._last_setpoint)
            self._last_setpoint = now

    def stages(self) -> dict[str, dict[str, Any]]:
        return {
            stage: {"calls": len(seconds)}
            | {
                f"{name}_ms": round(1e3 * float(np.percentile(seconds, q)), 2)
                for name, q in PERCENTILES.items()
            }
            | {"budget_ms": 1e3 * BUDGETS[stage] if stage in BUDGETS else None}
            | {"overruns": sum(each > BUDGETS[stage] for each in seconds) if stage in BUDGETS else None}
            for stage, seconds in sorted(self.seconds.items())
        }


@click.command()
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path), help="Save the figures.")
@click.option("--peers", is_flag=True, help="Add the side-by-side comparisons.")
@click.option("--goal", default="fly to the red crate", show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--seconds", type=click.FloatRange(2, 3600), default=60.0, help="The longest that it flies.")
@click.option("--threads", type=click.IntRange(min=1), help="For the models. [default: every core]")
@click.option("--sim", metavar="HOST:PORT", help="Use this `wayhawk sim` server, such as a workstation's.")
def command(
    output: Path | None,
    peers: bool,
    goal: str,
    seed: int,
    seconds: float,
    threads: int | None,
    sim: str | None,
) -> None:
    """Fly once in real time, and time every stage."""
    try:
        mission = parse_goal(goal)
        vision = load_vision(threads=threads)
        watch = Stopwatch()
        navigator = Navigator(Settings(), vision, ThreadedScheduler(), [watch])
        startup = time.time() - psutil.Process().create_time()
        with contextlib.nullcontext(sim) if sim else _simulator_process() as address:
            outcome = _fly(navigator, mission, address, seed, seconds)
        report = _report(watch, vision, startup) | {"goal": goal, "seed": seed, "outcome": outcome}
        if peers:
            report |= _compare(vision, watch.frames, threads)
    except (Refused, ModelError, OSError) as error:
        click.echo(f"latency: {error}", err=True)
        sys.exit(2)
    _show(report)
    if output:
        write_whole(output, json.dumps(report, indent=2))


@contextlib.contextmanager
def _simulator_process() -> Iterator[str]:
    arguments = [sys.executable, "-m", "wayhawk", "sim", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            if not (address := re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())):
                raise Refused("the simulator did not start")
            yield address[0]
        finally:
            server.terminate()


def _fly(navigator: Navigator, mission: Mission, address: str, seed: int, seconds: float) -> str:
    """As on an aircraft, the camera has a thread of its own and the world does not wait for the runtime."""
    with contextlib.ExitStack() as stack:
        stack.callback(navigator.close)
        simulator = stack.enter_context(contextlib.closing(RemoteSimulator(address)))
        scene = f"warehouse:{seed}"
        start, yaw = default_start(simulator, scene, seed)
        episode = Episode(scene, start, yaw, seed)
        state = simulator.reset(episode)
        simulator.capture(True)
        camera = stack.enter_context(
            contextlib.closing(open_camera(f"sim://{address}", episode.camera, None))
        )
        navigator.begin(mission)
        began = time.monotonic()
        while not (navigator.status.outcome or state.contact or state.truth.time > seconds):
            pose = replace(state.estimate, time=began + state.estimate.time)
            setpoint = navigator.tick(time.monotonic(), pose, camera.capture)
            step = max(CONTROL_PERIOD, time.monotonic() - pose.time)
            state = simulator.step(setpoint, step)
            time.sleep(max(0.0, began + state.truth.time - time.monotonic()))
    return "collision" if state.contact else navigator.status.outcome or "timeout"


def _report(watch: Stopwatch, vision: Vision, startup: float) -> dict[str, Any]:
    stages = watch.stages()
    return {
        "format_version": FORMAT_VERSION,
        "commit": provenance.commit(),
        "machine": provenance.machine(),
        "models": vision.description,
        "startup_s": round(startup, 2),
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "stages": stages,
        "latencies": {
            stage: stages[stage]["p50_ms"] / 1e3 for stage in asdict(Latencies()) if stage in stages
        },
    }


def _compare(vision: Vision, frames: list[Color], threads: int | None) -> dict[str, Any]:
    from wayhawk_bench.peers import compare_with_peers
    from wayhawk_bench.profiling_wire import frame_transport_ratio

    peers = compare_with_peers(vision, frames, threads)
    return {"ratios": peers.pop("ratios"), "peers": peers, "frame_transport": frame_transport_ratio()}


def _show(report: dict[str, Any]) -> None:
    rows = report["stages"]
    table = Table("stage", *next(iter(rows.values())), title=f"{report['models']}\n{report['machine']}")
    for stage, row in rows.items():
        table.add_row(stage, *("" if value is None else f"{value:g}" for value in row.values()))
    console = Console(markup=False, highlight=False, width=110)
    console.print(table)
    console.print(f"Flight: {report['outcome']}")
    console.print(f"Start-up: {report['startup_s']} s. Peak memory: {report['peak_memory_mb']} MB.")
    for name, ratio in report.get("ratios", {}).items():
        console.print(f"{name}: {ratio:.2f}x")
