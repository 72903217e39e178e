"""Leaves processor cores to other programs."""

import os

from wayhawk.config import AircraftConfig

MIN_OWN_CORES = 2


def spare_cores(config: AircraftConfig) -> None:
    """Threads that start later, the models' among them, inherit the restriction."""
    if config.computer.spare_cores and hasattr(os, "sched_setaffinity"):  # macOS has no affinity
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[-max(len(cores) - config.computer.spare_cores, MIN_OWN_CORES) :])
