"""`wayhawk score`: checks results files and reports on them."""

from pathlib import Path

import click


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--compare", type=click.Choice(["published"]), help="Also show Astral's published table.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where the report goes. Default: beside the first file, ending in .html.",
)
def command(files: tuple[Path, ...], compare: str | None, html: Path | None) -> None:
    """Score results files again; print tables and write an HTML report."""
    from rich.console import Console

    from wayhawk.wire.errors import Refused
    from wayhawk_bench.report import render
    from wayhawk_bench.results import write_whole
    from wayhawk_bench.tables import show, tables_of
    from wayhawk_bench.verify import read_verified

    html = html or files[0].with_suffix(".html")
    if html.resolve() in {file.resolve() for file in files}:
        raise Refused(f"The report would replace {html}: give another --html FILE.")
    distinct = len({file.name for file in files}) == len(files)
    results = {file.name if distinct else str(file): read_verified(file) for file in files}
    console = Console(highlight=False)
    for table in tables_of(results, published=compare is not None):
        show(console, table)
    write_whole(html, render(results, published=compare is not None))
    click.echo(f"\nReport: {html}")
