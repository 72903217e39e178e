"""`wayhawk fly`: in the simulator or on an aircraft."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

if TYPE_CHECKING:
    from wayhawk_models.vision import Vision

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
SIMULATOR_ONLY = ("seed", "scene", "start", "server", "time_limit")
AIRCRAFT_ONLY = ("mavlink", "camera", "takeoff", "dry_run")


@click.command()
@click.argument("goal", required=False)
@click.option("--sim", is_flag=True, help="Fly in the simulator.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="The warehouse, the start and the noise.")
@click.option("--scene", metavar="FILE", help="An MJCF scene in place of a generated warehouse.")
@click.option("--start", type=float, nargs=4, metavar="X Y Z YAW_DEG", help="In place of the seed's start.")
@click.option("--server", metavar="HOST:PORT", help="A `wayhawk sim` server in place of the built-in one.")
@click.option(
    "--time-limit", type=click.FloatRange(1, 86400), help="Simulated seconds. [default: 240 a step]"
)
@click.option("--mavlink", metavar="URL", help="Fly the aircraft behind this pymavlink URL.")
@click.option("--camera", metavar="SOURCE", help="realsense, oak, ros or sim://HOST:PORT.")
@click.option("--takeoff", type=float, metavar="METRES", help="Let Wayhawk arm and take off to this height.")
@click.option("--dry-run", is_flag=True, help="Do everything but command the aircraft.")
@click.option("--config", type=FILE, help="The aircraft's configuration.")
@click.option("--models", type=FOLDER, help="The model bundles, exported there if missing.")
@click.option("--out", type=FOLDER, default="flights", show_default=True, help="Where the log and video go.")
@click.option("--live-view", metavar="[HOST:]PORT", help="Serve the flight to Foxglove.")
@click.pass_context
def command(
    context: click.Context,
    goal: str | None,
    sim: bool,
    seed: int,
    scene: str | None,
    start: tuple[float, float, float, float] | None,
    server: str | None,
    time_limit: float | None,
    mavlink: str | None,
    camera: str | None,
    takeoff: float | None,
    dry_run: bool,
    config: Path | None,
    models: Path | None,
    out: Path,
    live_view: str | None,
) -> None:
    """Fly to what GOAL names, such as "go to the red crate behind the shelves"."""
    from wayhawk.wire.errors import Refused

    for name in AIRCRAFT_ONLY if sim else SIMULATOR_ONLY:
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise Refused(f"--{name.replace('_', '-')} {'does not go with' if sim else 'needs'} --sim")
    vision_loader = partial(_load_models, models)
    if sim:
        from wayhawk.cli._fly_simulator import fly_simulator

        status = fly_simulator(
            goal or "",
            seed=seed,
            scene=scene or f"warehouse:{seed}",
            start=start,
            server=server,
            time_limit=time_limit,
            config=config,
            vision_loader=vision_loader,
            out=out,
            live_view=live_view,
        )
    elif mavlink and camera:
        from wayhawk.cli._fly_aircraft import fly_aircraft

        status = fly_aircraft(
            goal,
            url=mavlink,
            camera=camera,
            config=config,
            takeoff=takeoff,
            dry_run=dry_run,
            vision_loader=vision_loader,
            out=out,
            live_view=live_view,
        )
    else:
        raise Refused("say where to fly: --sim, or --mavlink URL with --camera SOURCE")
    sys.exit(status)


def _load_models(directory: Path | None) -> Vision:
    from wayhawk_models.loading import bundles_exist, default_directory, load_vision

    directory = directory or default_directory()
    if not bundles_exist(directory):
        import subprocess

        # In a process of its own, so that torch's gigabytes do not stay for the flight.
        if status := subprocess.run(
            [sys.executable, "-m", "wayhawk", "export", "--out", directory]
        ).returncode:
            sys.exit(status)
    vision = load_vision(directory)
    click.echo(f"Models: {vision.description}")
    return vision
