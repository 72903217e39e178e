"""Shares the processor: some cores go to other programs, and the control loop goes before the models."""

import contextlib
import os
from collections.abc import Iterator

from wayhawk.config import AircraftConfig

MIN_OWN_CORES = 2


def spare_cores(config: AircraftConfig) -> None:
    """Threads that start later, the models' among them, inherit the restriction."""
    if config.computer.spare_cores and hasattr(os, "sched_setaffinity"):  # macOS has no affinity
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[-max(len(cores) - config.computer.spare_cores, MIN_OWN_CORES) :])


@contextlib.contextmanager
def real_time() -> Iterator[bool]:
    """Lets no ordinary thread interrupt this one, if the user may. Threads that it starts stay ordinary."""
    try:
        before = os.sched_getscheduler(0) | os.SCHED_RESET_ON_FORK, os.sched_getparam(0)
        os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    except (AttributeError, OSError):  # macOS has no such call
        before = None
    try:
        yield before is not None
    finally:
        if before is not None:
            os.sched_setscheduler(0, *before)
