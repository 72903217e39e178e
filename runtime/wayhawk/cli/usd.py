"""`wayhawk usd`."""

import contextlib
from pathlib import Path

import click


@click.group("usd")
def command() -> None:
    """Write scenes for Isaac Sim, and make tasks from a stage."""


@command.command()
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Which generated warehouse.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="A new folder.")
def write(seed: int, out: Path) -> None:
    """Write a generated warehouse as USD, with its textures."""
    from wayhawk.wire.errors import Refused
    from wayhawk_sim.scenes.usd import write_usd
    from wayhawk_sim.scenes.warehouse import generate_warehouse

    if out.exists() and any(out.iterdir()):
        raise Refused(f"{out} is not empty: give a new folder")
    click.echo(write_usd(generate_warehouse(seed), out))


@command.command()
@click.argument("scene")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A new file.")
@click.option("--sim", metavar="HOST:PORT", help="Let this server open SCENE, as isaac:NAME needs.")
@click.option("--count", type=click.IntRange(1, 10_000), default=30, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0)
def tasks(scene: str, output: Path, sim: str | None, count: int, seed: int) -> None:
    """Make benchmark tasks from the labelled objects of SCENE, a USD file or isaac:NAME."""
    from wayhawk.wire.client import RemoteSimulator
    from wayhawk.wire.errors import Refused
    from wayhawk.wire.simulator import Episode
    from wayhawk_bench.stage_tasks import labelled_tasks
    from wayhawk_bench.tasks import as_lines

    if output.exists():
        raise Refused(f"{output} already exists: give a new name")
    if sim:
        with contextlib.closing(RemoteSimulator(sim)) as simulator:
            simulator.reset(Episode(scene, (0.0, 0.0, 1000.0), 0.0))  # Clear of anything, in any scene.
            survey, labels = simulator.survey(), simulator.labels()
    elif not Path(scene).is_file():
        raise Refused(f"there is no file {scene}; a stock scene needs --sim HOST:PORT of an Isaac Sim server")
    else:
        from wayhawk_sim.scenes.usd_stage import open_for_flight
        from wayhawk_sim.scenes.usd_survey import read_labels, survey_stage

        stage = open_for_flight(scene)
        survey, labels = survey_stage(stage), read_labels(stage)
    made = labelled_tasks(survey, labels, count, seed)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(as_lines(made), encoding="utf-8")
    click.echo(f"{len(made)} tasks in {output}")
