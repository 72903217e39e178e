"""What `wayhawk doctor` checks of the computer, the models and the camera. Each failure names its fix."""

import contextlib
import math
import platform
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import psutil

from wayhawk.aircraft.cores import real_time
from wayhawk.cameras.calibration import read_calibration
from wayhawk.cameras.diagnosis import check_opencv
from wayhawk.cameras.sources import CameraSource, open_camera
from wayhawk.config import AircraftConfig
from wayhawk.rates import DEPTH_PERIOD, MAPPING_PERIOD, MAX_DEPTH_AGE, SLOW_DETECTION_AGE
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Frame
from wayhawk_models.errors import ModelError
from wayhawk_models.loading import load_vision

MIN_FREE_MEMORY = 1.5e9
MIN_FREE_DISK = 2e9
WATCH_TIME = 2.0
MAX_HOLE_SHARE = 0.5
FREE_AT_START = 1.0


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Literal["ok", "failed", "skipped"]
    text: str


ORDINARY_PRIORITY = Finding(
    "priority",
    "skipped",
    "real-time priority is not allowed, so ticks may run a few ms late: set `ulimit -r 1`",
)


def judge(subject: str, good: bool, fact: str, fix: str) -> Finding:
    return Finding(subject, "ok", fact) if good else Finding(subject, "failed", f"{fact}: {fix}")


def check_machine() -> Iterator[Finding]:
    release = Path("/etc/nv_tegra_release")
    jetson = f", Jetson Linux {release.read_text().split(',')[0].lstrip('# ')}" if release.is_file() else ""
    software = f"Python {platform.python_version()}, NumPy {np.__version__}"
    yield Finding("machine", "ok", f"{platform.machine()}, {psutil.cpu_count()} cores{jetson}, {software}")
    with real_time() as granted:
        priority = Finding("priority", "ok", "real-time") if granted else ORDINARY_PRIORITY
    yield priority
    memory, disk = psutil.virtual_memory().available, shutil.disk_usage(Path.cwd()).free
    yield judge(
        "memory",
        memory >= MIN_FREE_MEMORY,
        f"{memory / 1e9:.1f} GB free",
        "stop the desktop and other programs",
    )
    yield judge("disk", disk >= MIN_FREE_DISK, f"{disk / 1e9:.1f} GB free here", "delete old flight logs")


def check_models(directory: Path | None, config: AircraftConfig, mono: bool = False) -> Iterator[Finding]:
    try:
        vision = load_vision(directory, depth=mono)
        image = np.zeros((config.lens.height, config.lens.width, 3), np.uint8)
        queries = vision.detector.encode(["person"])
        vision.selector.embed(image, vision.detector.detect(image, queries).boxes[0])
        started = time.perf_counter()
        vision.detector.detect(image, queries)
        seconds = time.perf_counter() - started
        if vision.depth:
            vision.depth.estimate(image)
        depth_seconds = time.perf_counter() - started - seconds
    except ModelError as error:
        yield Finding("models", "failed", str(error))
        return
    yield Finding("models", "ok", vision.description)
    fix = "too slow to watch for people; set the highest power mode, and stop other programs"
    # A result is two detections old by the time that the next replaces it.
    yield judge("detector", 2 * seconds <= SLOW_DETECTION_AGE, f"{1000 * seconds:.0f} ms a frame", fix)
    if vision.depth:
        oldest = depth_seconds + max(depth_seconds, DEPTH_PERIOD) + MAPPING_PERIOD
        fix = "too slow to fly on; set the highest power mode, or export it with a smaller --depth-size"
        yield judge("depth model", oldest <= MAX_DEPTH_AGE, f"{1000 * depth_seconds:.0f} ms a frame", fix)


def check_calibration(config: AircraftConfig) -> Iterator[Finding]:
    if config.calibration is None:
        yield Finding("calibration", "skipped", "no file is configured, so the camera's own is used")
        return
    try:
        lens = read_calibration(config.calibration)
    except Refused as refusal:
        yield Finding("calibration", "failed", str(refusal))
    else:
        yield Finding(
            "calibration", "ok", f"{config.calibration}: {lens.width}x{lens.height}, fx {lens.fx:.0f}"
        )


@contextlib.contextmanager
def checked_camera(
    source: str | None, config: AircraftConfig, mono: bool = False
) -> Iterator[tuple[CameraSource | None, list[Finding]]]:
    """Keeps the camera open, as the autopilot's pose is compared with its odometry."""
    if source is None:
        yield None, [Finding("camera", "skipped", "give --camera SOURCE to check one")]
        return
    try:
        opencv = Finding("OpenCV", "ok", check_opencv(source))
        camera = open_camera(source, config.camera(), config.calibration, need_depth=not mono)
    except Refused as refusal:
        yield None, [Finding("camera", "failed", str(refusal))]
        return
    with contextlib.closing(camera):
        yield camera, [opencv, *_watch(camera, config)]


def check_frame(frame: Frame, config: AircraftConfig) -> Iterator[Finding]:
    if frame.depth is not None:
        holes = float(np.isnan(frame.depth).mean())
        fix = "clean the lenses, add light, and face something that is 1 to 3 m away"
        yield judge("depth", holes <= MAX_HOLE_SHARE, f"{holes:.0%} holes", fix)
    view = 2 * math.atan(frame.camera.height / 2 / frame.camera.fy)
    covered = FREE_AT_START * math.sin(view / 2 - abs(frame.camera.pitch))
    needed = config.body.half_height + config.safety.margin
    fix = (
        f"it sees {covered:.2f} m above and below its way out of the start, but vehicle.half_height and "
        f"safety.margin need {needed:.2f} m; use a wider view, less pitch, or a smaller margin"
    )
    yield judge("view", covered >= needed, f"{math.degrees(view):.0f} degrees high", fix)


def _watch(camera: CameraSource, config: AircraftConfig) -> Iterator[Finding]:
    times, oldest, frame = set(), 0.0, None
    started = time.monotonic()
    while time.monotonic() < started + WATCH_TIME:
        if frame := camera.capture(True):
            times.add(frame.time)
            oldest = max(oldest, time.monotonic() - frame.time)
        time.sleep(MAPPING_PERIOD / 10)
    if frame is None:
        yield Finding("camera", "failed", camera.problem or "no frames: check its cable")
        return
    fact = (
        f"{frame.camera.width}x{frame.camera.height}, {(len(times) - 1) / WATCH_TIME:.0f} frames a second, "
        f"at most {1000 * oldest:.0f} ms old"
    )
    yield judge(
        "camera", oldest <= MAX_DEPTH_AGE, fact, camera.problem or "use a USB 3 port, or a smaller image"
    )
    yield from check_frame(frame, config)
