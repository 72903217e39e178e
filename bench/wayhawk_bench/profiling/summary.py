"""The latency report, for a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.table import Table


def show_stages(rows: dict[str, dict[str, Any]], title: str) -> None:
    table = Table("stage", *next(iter(rows.values())), title=title)
    for stage, row in rows.items():
        table.add_row(stage, *("" if value is None else f"{value:g}" for value in row.values()))
    _print(table)


def show(report: dict[str, Any]) -> None:
    show_stages(report["stages"], f"{report['models']}\n{report['machine']}")
    outside, commands = report["outside_models"], report["commands_s"]
    lines = [
        f"Flight: {report['outcome']} after {report['flight_s']} s; "
        f"{'something' if report['compiled_in_flight'] else 'nothing'} compiled in it.",
        f"The control loop had {'real-time' if report['real_time_priority'] else 'ordinary'} priority.",
        f"Outside the models: {outside['share_of_core']:.1%} of a core ({_listed(outside['parts'], '.1%')}).",
        f"Not counted in that: {_listed(outside['apart'], '.1%')}.",
        f"Start-up: {report['startup']['seconds']} s. Peak memory: {report['peak_memory_mb']} MB.",
        f"`wayhawk --help`: {commands['help']} s. `wayhawk explain`: {commands['explain']} s.",
    ]
    for role, work in report["work"].items():
        share = f", at {work['share_of_peak']:.0%} of this machine's peak" if "share_of_peak" in work else ""
        low, high = work["orin_nano_estimate"]["likely_ms"]
        operations = (work["int8_operations"] + work["float_operations"]) / 1e9
        lines.append(
            f"{role}: {operations:.1f} G operations{share}. Orin Nano, estimated: {low} to {high} ms."
        )
    if board := report["jetson"]:
        watts = {rail: each["mean"] for rail, each in board.get("watts", {}).items()}
        lines.append(
            f"Power mode: {(board['power_mode'] or {}).get('name')}. Watts: {_listed(watts, '.1f')}."
        )
    lines += [f"{name}: {ratio:.2f}x" for name, ratio in report.get("ratios", {}).items()]
    if peers := report.get("peers"):
        accuracy = peers["accuracy"]
        for score, recall in accuracy["detect"]["recall_percent"].items():
            lines.append(
                f"Recall in % of {accuracy['detect']['objects']} at {score}: {_listed(recall, '.3g')}."
            )
        lines += [
            f"Crops named rightly, in %: {_listed(accuracy['select']['right_percent'], '.1f')}.",
            f"Depth weights: {peers['depth_weights']}.",
            f"Depth error in % against {_listed(accuracy['depth']['ours_against_percent'], '.1f')}.",
            f"Voxels the same as OctoMap's, in %: {_listed(accuracy['map']['same_percent'], '.1f')}.",
        ]
    _print("\n".join(lines))


def _print(what: Table | str) -> None:
    Console(markup=False, highlight=False, width=110).print(what)


def _listed(figures: Mapping[str, float], form: str) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in figures.items())
