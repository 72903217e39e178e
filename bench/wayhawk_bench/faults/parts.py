"""A camera and a scheduler in simulated time, which can be made to fail."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wayhawk.cameras.frames import FreezeDetector, Shot
from wayhawk.scheduling import LANE_OF_STAGE, Job, Lane, SteppedScheduler
from wayhawk.wire.messages import Frame
from wayhawk.wire.simulator import Simulator

FRAME_PERIOD = 0.1
CAMERA_LATENCY = 0.05


class FaultyCamera:
    def __init__(self, simulator: Simulator) -> None:
        self.latency = CAMERA_LATENCY
        self.spoil: Callable[[Frame], Frame | None] = lambda frame: frame
        self.exposed: Frame | None = None
        self._simulator = simulator
        self._freeze = FreezeDetector()
        self._on_the_way: deque[tuple[float, Frame]] = deque()
        self._newest: Frame | None = None

    def expose(self, now: float) -> None:
        if self.exposed is None or now - self.exposed.time >= FRAME_PERIOD - 1e-6:
            clean = self._simulator.capture(True)
            assert clean.color is not None
            # Stands for a real sensor's noise, by which a frozen stream is told from a still scene.
            self.exposed = replace(
                clean, time=now, color=clean.color ^ np.uint8(round(now / FRAME_PERIOD) % 4)
            )
            frame = self.spoil(self.exposed)
            if (
                frame
                and frame.color is not None
                and not self._freeze.repeats(Shot(now, None, frame.color, frame.depth))
            ):
                self._on_the_way.append((now + self.latency, frame))
        while self._on_the_way and self._on_the_way[0][0] <= now + 1e-6:
            _, self._newest = self._on_the_way.popleft()

    def capture(self, color: bool) -> Frame | None:
        return self._newest


class FaultyScheduler(SteppedScheduler):
    def __init__(self) -> None:
        super().__init__()
        self.stalled_until: dict[Lane, float] = {}
        self.crashing: Lane | None = None
        self.struck = 0
        self._held: list[Job] = []

    def idle(self, lane: Lane) -> bool:
        return super().idle(lane) and all(LANE_OF_STAGE[job.stage] != lane for job in self._held)

    def start(self, job: Job, now: float) -> None:
        if LANE_OF_STAGE[job.stage] == self.crashing:
            job.work, self.struck = _crash, self.struck + 1
        super().start(job, now)

    def finished(self, now: float) -> list[Job]:
        jobs = self._held + super().finished(now)
        self._held = [
            job for job in jobs if now < self.stalled_until.get(LANE_OF_STAGE[job.stage], -math.inf)
        ]
        self.struck += len(self._held)
        return [job for job in jobs if job not in self._held]


def _crash() -> None:
    raise RuntimeError("injected fault")
