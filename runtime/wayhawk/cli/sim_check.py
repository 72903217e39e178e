"""`wayhawk sim-check`."""

import contextlib
import sys

import click


@click.command("sim-check")
@click.argument("address", metavar="HOST:PORT")
def command(address: str) -> None:
    """Check a simulator server's axes, images, depth, timing, flight and contacts."""
    from wayhawk.wire.client import RemoteSimulator
    from wayhawk_sim.conformance import CHECKS, run_checks

    passed = 0
    with contextlib.closing(RemoteSimulator(address)) as simulator:
        description = simulator.describe()
        click.echo(f"{description.engine} {description.version} at {address}")
        for verdict in run_checks(simulator):
            mark = click.style("pass", fg="green") if verdict.passed else click.style("FAIL", fg="red")
            click.echo(f"{mark}  {verdict.name}: {verdict.detail}")
            passed += verdict.passed
    click.echo(f"{passed} of {len(CHECKS)} checks passed")
    sys.exit(0 if passed == len(CHECKS) else 1)
