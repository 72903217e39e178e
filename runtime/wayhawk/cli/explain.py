"""`wayhawk explain`: the mission as understood."""

import click


@click.command()
@click.argument("goal", nargs=-1, required=True)
def command(goal: tuple[str, ...]) -> None:
    """Print how GOAL is understood. Nothing moves, and no model is loaded."""
    from wayhawk.language.describe import describe
    from wayhawk.language.parser import parse_goal

    mission = parse_goal(" ".join(goal))
    for number, line in enumerate(describe(mission), start=1):
        click.echo(f"{number}. {line}" if number <= len(mission.steps) else f"Throughout: {line}")
