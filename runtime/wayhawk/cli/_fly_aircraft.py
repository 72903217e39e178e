"""`wayhawk fly` on a real aircraft."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wayhawk_models.vision import Vision


def fly_aircraft(
    goal: str | None,
    *,
    url: str,
    camera: str,
    config: Path | None,
    takeoff: float | None,
    dry_run: bool,
    vision_loader: Callable[[], Vision],
    out: Path,
    live_view: str | None,
) -> int:
    """Gives the exit status. On a terminal it stays up for further goals; otherwise it ends with the goal."""
    from wayhawk.aircraft.api import connect
    from wayhawk.aircraft.terminal import Terminal
    from wayhawk.language.parser import parse_goal
    from wayhawk.wire.errors import Refused

    interactive = sys.stdin is not None and sys.stdin.isatty()
    if goal is not None:
        parse_goal(goal)  # refused now, rather than after a take-off has begun
    elif not (interactive or dry_run):
        raise Refused("give a goal: with no terminal, none can be typed later")
    with connect(
        url,
        camera,
        config,
        takeoff=takeoff,
        dry_run=dry_run,
        vision_loader=vision_loader,
        out=out,
        live_view=live_view,
    ) as aircraft:
        click.echo(f"Logging to {aircraft.recorder.path}")
        if aircraft.recorder.live_url:
            click.echo(f"Live view: {aircraft.recorder.live_url}")
        if dry_run:
            click.echo("Dry run: no setpoint, mode or arming command will be sent.")
        status = Terminal(aircraft, interactive).run(goal)
    if aircraft.recorder.problem:
        click.echo(aircraft.recorder.problem, err=True)
    return status
