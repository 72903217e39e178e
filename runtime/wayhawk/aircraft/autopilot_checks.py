"""What `wayhawk doctor` checks of the autopilot. It commands nothing."""

import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wayhawk.aircraft import preflight, readiness
from wayhawk.aircraft.checks import Finding, judge
from wayhawk.aircraft.odometry import OdometryCheck
from wayhawk.cameras.sources import CameraSource
from wayhawk.config import AircraftConfig
from wayhawk.mavlink.link import Link
from wayhawk.mavlink.port import DevicePort
from wayhawk.rates import MAX_POSE_AGE
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Pose

WATCH_TIME = 3.0
MAX_ROUND_TRIP = 0.1
MAX_WANDER = 0.2


def check_autopilot(
    url: str | None, config: AircraftConfig, camera: CameraSource | None, takeoff: bool, timeout: float
) -> Iterator[Finding]:
    if url is None:
        yield Finding("autopilot", "skipped", "give --mavlink URL to check one")
        return
    try:
        with contextlib.closing(DevicePort(url, config.mavlink.baud)) as port:
            yield from _check_link(Link(port, config, takeoff), config, camera, timeout)
    except Refused as refusal:
        yield Finding("link", "failed", str(refusal))


def _check_link(
    link: Link, config: AircraftConfig, camera: CameraSource | None, timeout: float
) -> Iterator[Finding]:
    problems = preflight.connect(link, timeout)
    yield from (Finding("link", "failed", problem) for problem in problems)
    autopilot = link.autopilot
    if autopilot is None:
        return
    comparison = OdometryCheck(config.safety.max_odometry_disagreement)
    poses, oldest, disagreement = [], 0.0, None
    deadline = time.monotonic() + WATCH_TIME
    while (now := preflight.listen(link)) < deadline:
        if autopilot.pose:
            poses.append(autopilot.pose)
            oldest = max(oldest, now - autopilot.pose.time)
            disagreement = comparison.problem(now, autopilot.pose, camera.odometry() if camera else None)
    if not problems:
        delay, firmware = autopilot.clock.round_trip, autopilot.firmware
        fact = f"{firmware.name}, system {autopilot.system}, in {firmware.mode_name(autopilot.mode)}"
        fix = "use a wire or a faster link"
        yield judge("link", delay <= MAX_ROUND_TRIP, f"{fact}; {1000 * delay:.0f} ms there and back", fix)
    unsafe = readiness.unsafe_parameters(link)
    yield from (Finding("parameters", "failed", problem) for problem in unsafe)
    if not unsafe and not readiness.unread_parameters(link):
        yield Finding("parameters", "ok", "the pilot can take over, and the failsafes are safe")
    if poses:
        yield from (Finding("pose", "failed", problem) for problem in readiness.estimator_problems(now, link))
        fix = "raise mavlink.baud, or send less over this link"
        yield judge("pose age", oldest <= MAX_POSE_AGE, f"at most {1000 * oldest:.0f} ms", fix)
        yield check_steadiness(poses)
    if camera and camera.odometry():
        fix = "feed it to the autopilot, in the body's frame and on this computer's clock"
        yield judge("odometry", not disagreement, disagreement or "agrees with the autopilot's pose", fix)
    yield _check_battery(autopilot.battery_percent, config.safety.min_battery_percent)


def check_steadiness(poses: Sequence[Pose]) -> Finding:
    """For an aircraft that stands or hovers still."""
    wander = max(math.dist(pose.position, poses[0].position) for pose in poses)
    resets = sum(before.resets != after.resets for before, after in pairwise(poses))
    fact = f"moved {100 * wander:.0f} cm, with {resets} estimator resets"
    fix = "keep the aircraft still; if it was, give its odometry more light and texture"
    return judge("pose drift", wander <= MAX_WANDER and not resets, fact, fix)


def _check_battery(percent: int | None, least: float) -> Finding:
    if percent is None:
        return Finding(
            "battery", "failed", "its charge is not reported: set up the autopilot's battery monitor"
        )
    return judge("battery", percent >= least, f"{percent}%", f"charge it; Wayhawk holds below {least:g}%")
