"""Scores a results file again, and refuses one that disagrees with itself."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from wayhawk.wire.errors import Refused
from wayhawk_bench.ground import Ground
from wayhawk_bench.results import Measures, Results, Trial, read_results
from wayhawk_bench.scoring import measure
from wayhawk_bench.statistics import summarise
from wayhawk_bench.suite import published
from wayhawk_bench.tasks import digest

TOLERANCE = 1e-3
MAX_SAMPLE_GAP = 0.2
OVERSHOOT = 1.5
"""Of the vehicle's top speed."""


def read_verified(path: Path) -> Results:
    results = read_results(path)
    try:
        problem = next(_problems(results), None)
    except Refused as refusal:
        problem = str(refusal)
    if problem:
        raise Refused(f"{path} is rejected. {problem}")
    return results


def _problems(results: Results) -> Iterator[str]:
    trials, suite = results.trials, results.suite
    tasks = list(dict.fromkeys(trial.task for trial in trials))
    if digest(tasks) != suite.hash:
        yield "Its tasks do not have the hash that it states: trials were removed, reordered or changed."
    flown = Counter((trial.task.id, trial.repeat) for trial in trials)
    if len(flown) != len(trials) or len(trials) != len(tasks) * (1 + max(repeat for _, repeat in flown)):
        yield "Its tasks were not each flown once in every repeat."
    if suite.published_version == published.VERSION and suite.name in published.SETS:
        known = published.load(suite.name)
        if digest(known) != suite.published_hash or not set(tasks) <= set(known):
            yield f"Its tasks are not those of the published set {suite.name!r}, version {published.VERSION}."
    scenes: dict[str, list[Trial]] = {}
    for trial in trials:
        scenes.setdefault(trial.task.scene, []).append(trial)
    for scene, members in scenes.items():
        if scene not in results.scenes:
            yield f"It has no survey of {scene}."
        ground = Ground(results.scenes[scene], results.settings.vehicle)
        for trial in members:
            ground.check(trial.task)
            yield from (f"Trial {trial.id}: {problem}." for problem in _trial_problems(trial, ground))
    stated, true = results.summary.model_dump(), summarise(trials).model_dump()
    yield from (f"The summary's {problem}." for problem in _differences(stated, true))


def _trial_problems(trial: Trial, ground: Ground) -> Iterator[str]:
    times, points = trial.path[:, 0], trial.path[:, 1:4]
    gaps = np.diff(times)
    if abs(times[0]) > TOLERANCE or np.linalg.norm(points[0] - trial.task.position) > 0.1:
        yield "its path does not begin at the task's start"
    if ((gaps <= 0) | (gaps > MAX_SAMPLE_GAP + TOLERANCE)).any():
        yield "its path is not sampled at 5 Hz or more"
    if (
        np.linalg.norm(np.diff(points, axis=0), axis=1) > OVERSHOOT * ground.vehicle.max_speed * gaps + 0.01
    ).any():
        yield "its path moves faster than the vehicle can"
    stated = trial.model_dump(include=set(Measures.model_fields))
    yield from _differences(stated, measure(trial, ground).model_dump())


def _differences(stated: Any, true: Any, name: str = "") -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(true, dict):
        for key in true | stated:
            yield from _differences(stated.get(key), true.get(key), f"{name}.{key}".removeprefix("."))
    elif stated != true and not (
        isinstance(stated, float)
        and isinstance(true, float)
        and math.isclose(stated, true, abs_tol=TOLERANCE)
    ):
        yield f"{name} is given as {stated!r:.100}, but the recorded flight gives {true!r:.100}"
