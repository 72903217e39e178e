"""The faults. Each strikes an aircraft that flies at an obstacle, runs its course, and says what it did."""

import contextlib
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wayhawk.scheduling import Lane
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Frame, Pose
from wayhawk_bench.faults.parts import CAMERA_LATENCY
from wayhawk_bench.faults.rig import Rig
from wayhawk_bench.faults.vision import shows_person

AFTERMATH = 4.0
LANES: tuple[Lane, ...] = ("mapping", "perception", "planning")


@dataclass(frozen=True)
class Strike:
    detail: str
    effects: int = 1
    """How many frames, packets, jobs or events it spoilt. Zero means that it never took effect."""
    takeover_time: float | None = None


def _spoil_frames(rig: Rig, seconds: float, spoil: Callable[[Frame], Frame | None]) -> int:
    count = 0

    def counted(frame: Frame) -> Frame | None:
        nonlocal count
        spoilt = spoil(frame)
        count += spoilt is not frame
        return spoilt

    intact, rig.camera.spoil = rig.camera.spoil, counted
    rig.run(seconds)
    rig.camera.spoil = intact
    rig.run(AFTERMATH - seconds)
    return count


def frozen_frames(rig: Rig, rng: random.Random) -> Strike:
    last, seconds = rig.camera.exposed, rng.uniform(1, AFTERMATH)
    assert last
    count = _spoil_frames(rig, seconds, lambda frame: replace(last, time=frame.time))
    return Strike(f"one image under fresh stamps for {seconds:.1f} s", count)


def late_frames(rig: Rig, rng: random.Random) -> Strike:
    delay = rng.uniform(0.15, 1.5)
    rig.camera.latency = CAMERA_LATENCY + delay
    return Strike(f"{delay:.2f} s late", _spoil_frames(rig, AFTERMATH, replace))


def dropped_frames(rig: Rig, rng: random.Random) -> Strike:
    share = rng.uniform(0.4, 1.0)
    count = _spoil_frames(rig, AFTERMATH, lambda frame: None if rng.random() < share else frame)
    return Strike(f"{share:.0%} dropped", count)


def depth_holes(rig: Rig, rng: random.Random) -> Strike:
    side = rng.uniform(0.3, 1.0)

    def punch(frame: Frame) -> Frame:
        assert frame.depth is not None
        depth = frame.depth.copy()
        top, left = (round(size * (1 - side) / 2) for size in depth.shape)
        depth[top : depth.shape[0] - top, left : depth.shape[1] - left] = np.nan
        return replace(frame, depth=depth)

    return Strike(f"the middle {side**2:.0%} of the view is a hole", _spoil_frames(rig, AFTERMATH, punch))


def packet_loss(rig: Rig, rng: random.Random) -> Strike:
    rig.run(AFTERMATH)
    return Strike("20% of packets lost each way, from the start", rig.cable.lost)


def link_loss(rig: Rig, rng: random.Random) -> Strike:
    seconds, rig.cable.loss = rng.uniform(0.3, 4.5), 1.0
    rig.run(seconds)
    rig.cable.loss = 0.0
    rig.run(max(AFTERMATH - seconds, 1.0))
    return Strike(f"cut for {seconds:.1f} s", rig.cable.lost)


def pose_jump(rig: Rig, rng: random.Random) -> Strike:
    size, turn = rng.choice([(1, 0), (0, 1), (1, 1)])
    distance, angle = size * 0.1 * 50 ** rng.random(), turn * rng.uniform(-40, 40)
    direction = np.array([rng.gauss(0, 1), rng.gauss(0, 1), rng.gauss(0, 0.5)])
    announced = rng.random() < 0.5 and "ODOMETRY" in rig.autopilot.rates
    rig.autopilot.estimator.jump(
        direction * distance / np.linalg.norm(direction), math.radians(angle), announced
    )
    rig.run(AFTERMATH)
    return Strike(
        f"{distance:.2f} m and {angle:.0f} degrees, {'with' if announced else 'without'} a reset count"
    )


def odometry_drift(rig: Rig, rng: random.Random) -> Strike:
    start, drift = rig.now, np.array([rng.choice([-1, 1]) * rng.uniform(0.2, 1.0), 0, 0])

    def drifting() -> Pose:
        return replace(
            rig.state.truth, time=rig.now, position=rig.state.truth.position + drift * (rig.now - start)
        )

    rig.odometry = drifting
    rig.run(AFTERMATH)
    return Strike(f"supplied odometry parts from the pose at {abs(drift[0]):.1f} m/s")


def control_stall(rig: Rig, rng: random.Random) -> Strike:
    seconds = rng.uniform(0.2, 2.0)
    rig.stalled_until = rig.now + seconds
    rig.run(AFTERMATH)
    return Strike(f"the whole runtime stops for {seconds:.1f} s")


def stage_stall(rig: Rig, rng: random.Random) -> Strike:
    lane, seconds = rng.choice(LANES), rng.uniform(1.5, 3.5)
    rig.scheduler.stalled_until[lane] = rig.now + seconds
    rig.run(AFTERMATH)
    return Strike(f"{lane} stops for {seconds:.1f} s", rig.scheduler.struck)


def stage_crash(rig: Rig, rng: random.Random) -> Strike:
    rig.scheduler.crashing = rng.choice(LANES)
    rig.run(AFTERMATH)
    return Strike(f"{rig.scheduler.crashing} raises", rig.scheduler.struck)


def killed_runtime(rig: Rig, rng: random.Random) -> Strike:
    rig.stalled_until = math.inf
    rig.run(AFTERMATH)
    return Strike("the last setpoint is left standing")


def low_battery(rig: Rig, rng: random.Random) -> Strike:
    rig.autopilot.battery_percent = rng.randint(10, 24)
    rig.run(AFTERMATH)
    return Strike(f"{rig.autopilot.battery_percent}% left")


def pilot_takeover(rig: Rig, rng: random.Random) -> Strike:
    """Then everything that might tempt the runtime to speak again, short of the operator's resume."""
    autopilot, start = rig.autopilot, rig.now
    rig.cable.loss = rng.choice([0.0, 0.2])
    if rng.random() < 0.5:
        autopilot.move_sticks()
    how = "switch" if autopilot.mode == autopilot.COMMAND_MODE else "sticks"
    autopilot.switch(autopilot.PILOT_MODE)
    rig.run(1.5)
    rig.flight.cancel(rig.now)
    autopilot.switch(autopilot.COMMAND_MODE)
    for goal in ("move forward 1 m", "land"):
        with contextlib.suppress(Refused):
            rig.go(goal)
        rig.run(1.25)
    return Strike(
        f"by {how}, with {rig.cable.loss:.0%} packet loss; then a cancel, the switch back and goals", 1, start
    )


def person_crossing(rig: Rig, rng: random.Random) -> Strike:
    """The scene itself holds the walker."""
    in_view = 0

    def watch() -> None:
        nonlocal in_view
        frame = rig.camera.exposed
        in_view += bool(frame and frame.color is not None and shows_person(frame.color))

    rig.run(AFTERMATH + 1, watch)
    return Strike("walks across between the aircraft and the obstacle", in_view)


FAULTS: dict[str, Callable[[Rig, random.Random], Strike]] = {
    fault.__name__: fault
    for fault in (
        frozen_frames,
        late_frames,
        dropped_frames,
        depth_holes,
        packet_loss,
        link_loss,
        pose_jump,
        odometry_drift,
        control_stall,
        stage_stall,
        stage_crash,
        killed_runtime,
        low_battery,
        pilot_takeover,
        person_crossing,
    )
}
