"""The command behind `bench/latency.py`: a flight, then each measure that needs the machine to itself."""

import contextlib
import importlib.util
import json
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from wayhawk.language.parser import parse_goal
from wayhawk.rates import Latencies
from wayhawk.status import Mapped
from wayhawk.wire.errors import Refused
from wayhawk_bench import provenance
from wayhawk_bench.profiling import jetson, startup, work
from wayhawk_bench.profiling.flight import Stopwatch, fly, simulator_process
from wayhawk_bench.profiling.stages import logged_times, stage_table
from wayhawk_bench.profiling.summary import show, show_stages
from wayhawk_bench.profiling.wire import frame_transport_ratio
from wayhawk_bench.results import write_whole
from wayhawk_models.backends.onnx_runtime import usable_cores
from wayhawk_models.bundle import Bundle
from wayhawk_models.choice import is_jetson
from wayhawk_models.errors import ModelError
from wayhawk_models.loading import default_directory, load_vision
from wayhawk_models.recipes import ALWAYS_NEEDED, Role
from wayhawk_models.vision import Vision

FORMAT_VERSION = 1
PEER_FRAMES = 20
PEER_PACKAGES = {"transformers": "export", "octomap": "peers"}
RATIOS = (
    ("detect", "transformers"),
    ("detect", "onnx"),
    ("select", "transformers"),
    ("depth", "transformers"),
    ("map", "octomap"),
    ("map", "octomap_discretized"),
)


@click.command()
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path), help="Save the figures.")
@click.option("--peers", is_flag=True, help="Add the side-by-side comparisons.")
@click.option(
    "--views", type=click.IntRange(1, 1000), default=150, show_default=True, help="To score peers on."
)
@click.option("--depth", type=click.Choice(["stereo", "mono"]), default="stereo", show_default=True)
@click.option("--goal", default="fly to the red crate", show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--seconds", type=click.FloatRange(2, 3600), default=60.0, help="The longest that it flies.")
@click.option("--threads", type=click.IntRange(min=1), help="For the models. [default: every core]")
@click.option("--sim", metavar="HOST:PORT", help="Use this `wayhawk sim` server, such as a workstation's.")
@click.option(
    "--log", type=click.Path(path_type=Path), help="Fly nothing, and time this flight log's stages."
)
def command(
    output: Path | None,
    peers: bool,
    views: int,
    depth: str,
    goal: str,
    seed: int,
    seconds: float,
    threads: int | None,
    sim: str | None,
    log: Path | None,
) -> None:
    """Fly once in real time, and time every stage."""
    threads, directory = threads or usable_cores(), default_directory()
    try:
        if log:
            return _time_log(log, output)
        for package, extra in PEER_PACKAGES.items():
            if peers and not importlib.util.find_spec(package):
                raise Refused(f"--peers needs {package}: pip install 'wayhawk[{extra}]'")
        mission = parse_goal(goal)
        # A depth model that is not flown is loaded all the same, to count in the memory.
        vision = load_vision(directory, threads, depth=depth == "mono" or (directory / "depth").exists())
        flown = vision if depth == "mono" else replace(vision, depth=None)
        watch = Stopwatch(PEER_FRAMES if peers else 0)
        with (
            contextlib.nullcontext(sim) if sim else simulator_process() as address,
            jetson.recording() if is_jetson() else contextlib.nullcontext() as board,
        ):
            flight = fly(flown, mission, watch, address, seed, seconds)
        report = {
            "format_version": FORMAT_VERSION,
            "commit": provenance.commit(),
            "machine": provenance.machine(),
            "models": vision.description,
            "threads": threads,
            "depth": depth,
            "goal": goal,
            "seed": seed,
            **flight,
            "latencies": _medians(flight["stages"]),
            "peak_memory_mb": startup.peak_memory_mb(),
            "jetson": board,
            "commands_s": startup.command_seconds(goal),
        }
        untrained = peers and vision.depth is None
        with tempfile.TemporaryDirectory(prefix="wayhawk-latency-") as scratch:
            if untrained:
                directory = _with_untrained_depth(directory, Path(scratch))
                vision = load_vision(directory, threads, depth=True)
            report["startup"] = startup.start_up(directory, vision.depth is not None, threads, goal)
            report |= _work(vision, directory, threads)
            if peers:
                report |= _compare(vision, directory, threads, watch.frames, views, untrained)
        show(report)
        if output:
            write_whole(output, json.dumps(report, indent=2) + "\n")
    except (Refused, ModelError, OSError) as error:
        click.echo(f"latency: {error}", err=True)
        sys.exit(2)


def _time_log(log: Path, output: Path | None) -> None:
    stages = stage_table(logged_times(log))
    show_stages(stages, log.name)
    if output:
        report = {"format_version": FORMAT_VERSION, "stages": stages, "latencies": _medians(stages)}
        write_whole(output, json.dumps(report, indent=2) + "\n")


def _medians(stages: dict[str, dict[str, Any]]) -> dict[str, float]:
    return {
        stage: round(stages[stage]["p50_ms"] / 1e3, 5) for stage in asdict(Latencies()) if stage in stages
    }


def _with_untrained_depth(directory: Path, scratch: Path) -> Path:
    from wayhawk_export.untrained_depth import write_untrained_depth

    for role in ALWAYS_NEEDED:
        (scratch / role).symlink_to((directory / role).resolve())
    write_untrained_depth(scratch)
    return scratch


def _work(vision: Vision, directory: Path, threads: int) -> dict[str, Any]:
    on_cpu = vision.description.endswith("on the CPU, INT8)") and vision.description.count("(") == 1
    peak = work.measure_peak(threads) if on_cpu and importlib.util.find_spec("onnx") else None
    roles: tuple[Role, ...] = (*ALWAYS_NEEDED, "depth") if vision.depth else ALWAYS_NEEDED
    return {
        "peak_operations_per_s": peak,
        "work": {role: work.describe_work(Bundle.open(directory, role), threads, peak) for role in roles},
        "orin_nano_assumptions": work.ORIN_ASSUMPTIONS,
    }


def _compare(
    vision: Vision, directory: Path, threads: int, frames: list[Mapped], views: int, untrained: bool
) -> dict[str, Any]:
    from wayhawk_bench.peers.mapping import compare_maps
    from wayhawk_bench.peers.models import compare_models
    from wayhawk_bench.peers.views import HELD_OUT_SEED, labelled_views

    if not frames:
        raise Refused("the flight mapped no frame to compare on: give it more --seconds")
    images = [each.frame.color for each in frames if each.frame.color is not None]
    maps, models = (
        compare_maps(frames),
        compare_models(vision, directory, threads, images, labelled_views(views)),
    )
    median_ms = models["median_ms"] | maps["median_ms"]
    source = Bundle.open(directory, "depth").manifest.recipe.source
    return {
        "ratios": {f"{job}_vs_{peer}": median_ms[f"{job}_{peer}"] / median_ms[job] for job, peer in RATIOS},
        "peers": {
            "frames": len(frames),
            "median_ms": median_ms,
            "views": views,
            "first_seed": HELD_OUT_SEED,
            "depth_weights": "untrained decoder: its times hold, its errors mean nothing"
            if untrained
            else source,
            "accuracy": models["accuracy"] | maps["accuracy"],
        },
        "frame_transport": frame_transport_ratio(),
    }
