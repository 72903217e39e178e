"""Percentiles of each stage's time, against its budget."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from wayhawk import rates
from wayhawk.logs.format import Tick, Timing
from wayhawk.logs.reader import FlightLog
from wayhawk.wire.errors import Refused

PERCENTILES = {"p50": 50, "p95": 95, "p99": 99, "worst": 100}
BUDGETS = asdict(rates.Latencies()) | {
    "control": rates.CONTROL_PERIOD,
    "setpoint_gap": 2 * rates.CONTROL_PERIOD,
}


def stage_table(times: Mapping[str, Sequence[float]]) -> dict[str, dict[str, Any]]:
    return {
        stage: {"calls": len(seconds)}
        | {f"{name}_ms": round(1e3 * float(np.percentile(seconds, q)), 2) for name, q in PERCENTILES.items()}
        | {"budget_ms": 1e3 * BUDGETS[stage] if stage in BUDGETS else None}
        | {"overruns": sum(each > BUDGETS[stage] for each in seconds) if stage in BUDGETS else None}
        for stage, seconds in sorted(times.items())
    }


def logged_times(path: Path) -> dict[str, list[float]]:
    """Of a flight through any link."""
    times, ticks = defaultdict(list), []
    for record in FlightLog(path).records_on(Tick.topic, Timing.topic):
        if isinstance(record, Timing):
            times[record.stage].append(record.seconds)
        elif isinstance(record, Tick):
            ticks.append(record.time)
    if len(ticks) < 2:
        raise Refused(f"{path} holds no flight to time")
    return times | {"setpoint_gap": [later - earlier for earlier, later in pairwise(ticks)]}
