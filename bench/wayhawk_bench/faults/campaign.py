"""Flies a range of seeds, saves each flight as it ends, and sums them up."""

import json
import logging
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError
from rich.console import Console
from rich.progress import track
from rich.table import Table

from wayhawk.config import load_config
from wayhawk.wire.errors import Refused
from wayhawk_bench import provenance
from wayhawk_bench.faults import vision
from wayhawk_bench.faults.injections import FAULTS
from wayhawk_bench.faults.trial import FAST, Record, fly
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator

FORMAT_VERSION = 1
MIN_FIRED_SHARE = 0.9
"""Below this the aircraft has not been flying at its obstacles, and no collisions would prove nothing."""


@click.command()
@click.option("--flights", default=1000, type=click.IntRange(1), show_default=True)
@click.option("--seed", default=0, type=click.IntRange(0), help="The first flight's; each next one adds 1.")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--config", type=click.Path(path_type=Path), help="The aircraft that flies half of the flights."
)
@click.option(
    "--unguarded", is_flag=True, help="Drop the setpoint timeout's guard, to show that flights can fail."
)
def command(flights: int, seed: int, output: Path, config: Path, unguarded: bool) -> None:
    """Fly short simulated flights with injected faults. Run it again to resume.

    Exit status 1 means a collision, a command after a takeover, or too few faults injected.
    """
    try:
        fleet = {config.stem: load_config(config), "fast": FAST}
        key = provenance.fingerprint(provenance.source_files(), repr((fleet, unguarded)))
        journal = output.with_name(f"{output.name}.{key}.partial")
        done = _read_journal(journal)
    except Refused as refusal:
        raise click.UsageError(str(refusal)) from None
    commit, seeds = provenance.commit(), range(seed, seed + flights)
    logging.getLogger("wayhawk.navigator").disabled = True  # each injected crash would print its traceback
    simulator = MujocoSimulator()
    output.parent.mkdir(parents=True, exist_ok=True)
    with journal.open("a", buffering=1) as file:
        for each in track(
            [each for each in seeds if each not in done], "Flying", console=Console(stderr=True)
        ):
            done[each] = fly(each, simulator, fleet, guarded=not unguarded)
            file.write(f"\n{done[each].model_dump_json()}")
    records = [done[each] for each in seeds]
    engine, summary = simulator.describe(), summarise(records)
    simulator.close()
    groups = {fault: [record for record in records if record.fault == fault] for fault in FAULTS}
    groups |= {name: [record for record in records if record.aircraft == name] for name in fleet}
    rows = {name: summarise(group) for name, group in groups.items() if group}
    results = {
        "format_version": FORMAT_VERSION,
        "commit": commit,
        "machine": provenance.machine(),
        "simulator": f"{engine.engine} {engine.version}, in simulated time, behind emulated autopilots",
        "vision": vision.DESCRIPTION,
        "guarded": not unguarded,
        "summary": summary,
        "groups": rows,
        "flights": [record.model_dump() for record in records],
    }
    output.write_text(json.dumps(results, indent=1) + "\n")
    if len(done) == len(records):
        journal.unlink()
    _print({**rows, "all": summary}, records)
    sys.exit(0 if passed(summary) else 1)


def summarise(records: Sequence[Record]) -> dict[str, Any]:
    noticed = [record.takeover_noticed_s for record in records if record.takeover_noticed_s is not None]
    people = [record.nearest_person for record in records if record.nearest_person is not None]
    return {
        "flights": len(records),
        "fired": sum(record.fired for record in records),
        "flown_m": round(sum(record.flown_m for record in records)),
        "median_speed_at_fault": round(statistics.median(record.speed_at_fault for record in records), 2),
        "least_gap": min(record.least_gap for record in records),
        "nearest_person": min(people, default=None),
        "collisions": sum(record.collision is not None for record in records),
        "commands_after_takeover": sum(record.commands_after_takeover for record in records),
        "slowest_takeover_s": max(noticed, default=None),
    }


def passed(summary: dict[str, Any]) -> bool:
    harmless = not (summary["collisions"] or summary["commands_after_takeover"])
    return harmless and summary["fired"] >= MIN_FIRED_SHARE * summary["flights"]


def _read_journal(path: Path) -> dict[int, Record]:
    """A line that a kill cut short is passed over, and its flight flown again."""
    done = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            record = Record.model_validate_json(line)
        except ValidationError:
            continue
        done[record.seed] = record
    return done


def _print(rows: dict[str, dict[str, Any]], records: Sequence[Record]) -> None:
    table = Table("", *(key.replace("_", "\n") for key in rows["all"]), box=None, caption=vision.DESCRIPTION)
    for name, row in rows.items():
        table.add_row(name, *("" if value is None else str(value) for value in row.values()))
    Console(width=110).print(table)
    for record in records:
        if record.collision or record.commands_after_takeover:
            harm = f"hit {record.collision}" if record.collision else "commanded after the takeover"
            click.echo(f"seed {record.seed}: {record.aircraft}, {record.fault} ({record.detail}): {harm}")
