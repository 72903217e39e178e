"""Checks that a simulator means by each number what the runtime means, and names any fault."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Floats, Point, Pose, Setpoint, Vehicle, wrap_angle, yaw_quaternion
from wayhawk.wire.simulator import Episode, Simulator, State
from wayhawk_sim.conformance_room import BLUE, BOXES, EAST_WALL, GREY, NAME, RED, expected_view, optical_rays

PERIOD = 0.05
STRIDE = 4
CAMERA = Camera()
CENTRE = (0.0, 0.0, 2.0)
DEPTH_TOLERANCE = 0.02
AGREEMENT = 0.95
"""The share of pixels that must match; the rest allows for edges."""

Classes = NDArray[np.intp]


class Fault(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class _View:
    time: float
    classes: Classes
    depth: Floats


def run_checks(simulator: Simulator) -> Iterator[Verdict]:
    _start(simulator)  # A server that will not fly at all is bad set-up, not a failed check.
    for name in CHECKS:
        yield run_check(simulator, name)


def run_check(simulator: Simulator, name: str) -> Verdict:
    try:
        return Verdict(name, True, CHECKS[name](simulator))
    except (Fault, Refused) as fault:
        return Verdict(name, False, str(fault))


def _axes(simulator: Simulator) -> str:
    start = (0.5, -1.0, 1.5)
    for yaw, heading in ((0.0, "+x"), (math.pi / 2, "+y")):
        state = _start(simulator, start, yaw)
        for whose, pose in (("true", state.truth), ("estimated", state.estimate)):
            if math.dist(pose.position, start) > 0.02:
                raise Fault(f"placed at {start}, its {whose} position is {_text(pose.position)}; use ENU")
            if abs(wrap_angle(pose.yaw - yaw)) > 0.02 or pose.rotation[2, 2] < 0.99:
                raise Fault(
                    f"level and facing {heading}, its {whose} orientation is {_text(pose.orientation)}; "
                    "quaternions are w, x, y, z and yaw runs anticlockwise from +x"
                )
    depth = _look(simulator, color=False).depth
    seen = {
        heading: _match(
            depth, expected_view(CAMERA, Pose(0.0, np.array(start), yaw_quaternion(yaw)), STRIDE)[1]
        )
        for heading, yaw in (("+x", 0.0), ("+y", math.pi / 2), ("-x", math.pi), ("-y", -math.pi / 2))
    }
    if seen["+y"] < AGREEMENT:
        best = max(seen, key=seen.__getitem__)
        shown = f"the view along {best}" if seen[best] >= AGREEMENT else "something other than the north wall"
        raise Fault(f"facing +y, the camera shows {shown}")
    return "east, north, up; yaw anticlockwise from +x"


def _orientation(simulator: Simulator) -> str:
    classes, depth = expected_view(CAMERA, _start(simulator).truth, STRIDE)
    view = _look(simulator)
    flips: dict[str, tuple[int, ...]] = {
        "": (),
        "upside down": (0,),
        "mirrored": (1,),
        "turned half round": (0, 1),
    }
    near = view.depth < 0.95 * np.median(view.depth)  # Survives a fault of scale, which has its own check.
    for channel, seen, wanted in (
        ("colour", view.classes != GREY, classes != GREY),
        ("depth", near, depth < 2.9),
    ):
        overlaps = {flip: _overlap(np.flip(seen, axes), wanted) for flip, axes in flips.items()}
        flip = max(overlaps, key=overlaps.__getitem__)
        if flip and overlaps[flip] > 0.7:
            raise Fault(f"the {channel} image is {flip}; its first pixel is the top left")
        if channel == "colour" and overlaps[flip] < 0.7:
            raise Fault(
                "the red and green blocks are not where the calibration puts them, or are too dark or bright"
            )
    if np.mean(view.classes[classes == RED] == BLUE) > 0.5:
        raise Fault("red and blue are swapped; colour is RGB")
    if np.mean(view.classes == classes) < AGREEMENT:
        raise Fault("the blocks' colours are wrong; colour is RGB")
    return "upright, unmirrored, RGB"


def _depth(simulator: Simulator) -> str:
    wanted = expected_view(CAMERA, _start(simulator).truth, STRIDE)[1]
    depth = _look(simulator, color=False).depth
    if _match(depth, wanted) >= AGREEMENT:
        return f"a wall {EAST_WALL:g} m ahead reads {np.median(depth[wanted > 2.9]):.3f} m from edge to edge"
    if _match(depth, wanted * np.linalg.norm(optical_rays(CAMERA, STRIDE), axis=2)) >= AGREEMENT:
        raise Fault("depth is the distance from the lens; it must be measured along the optical axis")
    raise Fault(
        f"a wall {EAST_WALL:g} m ahead reads {np.median(depth):g}, and {_match(depth, wanted):.0%} of the "
        "pixels are right; depth is in metres"
    )


def _calibration(simulator: Simulator) -> str:
    mounted = Camera(400, 240, 240.0, 240.0, 199.5, 119.5, offset=(0.1, 0.05, -0.1), pitch=0.3)
    state = _start(simulator, (-1.0, 0.3, 2.2), 0.3, mounted)
    share = _match(
        _look(simulator, mounted, color=False).depth, expected_view(mounted, state.truth, STRIDE)[1]
    )
    if share < AGREEMENT:
        raise Fault(f"for a wider camera, offset and pitched down, only {share:.0%} of the pixels are right")
    return "another size, focal length, offset and pitch are obeyed"


def _near_surface(simulator: Simulator) -> str:
    _start(simulator, (EAST_WALL - 0.5, -3.0, 2.0))
    depth = _look(simulator, color=False).depth
    if _match(depth, np.full(depth.shape, 0.5)) < AGREEMENT:
        raise Fault(
            f"a wall 0.5 m ahead reads {np.median(depth):g}; the near clipping plane may be too far out"
        )
    return f"reads {np.median(depth):.3f} m"


def _response(simulator: Simulator) -> str:
    wanted, limit = np.array([0.8, -0.4, 0.2]), Vehicle().max_acceleration
    states = [_start(simulator, (-2.0, 0.0, 1.5), math.pi / 2)]
    states += [simulator.step(Setpoint(wanted), PERIOD) for _ in range(30)]
    first, before, last = states[1].truth, states[-5].truth, states[-1].truth
    if last.time < 30 * PERIOD - 0.01:
        raise Fault(
            f"30 steps of {PERIOD} s advanced the clock to {last.time:g}; it counts seconds from the reset"
        )
    moved = (last.position - before.position) / (last.time - before.time)
    if math.dist(moved, wanted) > 0.1:
        raise Fault(f"told to fly at {_text(wanted)} m/s in the world frame, it flew at {_text(moved)}")
    for pose in (last, states[-1].estimate):
        if math.dist(pose.velocity, moved) > 0.1 or math.dist(pose.position, last.position) > 0.05:
            raise Fault(
                f"flying at {_text(moved)} m/s, it reports {_text(pose.velocity)} at {_text(pose.position)}"
            )
    if math.dist(first.position, states[0].truth.position) > limit * first.time**2 + 0.002:
        raise Fault(f"it got under way faster than {limit:g} m/s² allows: it is being placed, not flown")
    before, last = (simulator.step(Setpoint(yaw_rate=0.6), 0.8).truth for _ in range(2))
    rate = wrap_angle(last.yaw - before.yaw) / (last.time - before.time)
    if abs(rate - 0.6) > 0.1:
        raise Fault(f"told to turn anticlockwise at 0.6 rad/s, it turned at {rate:.2f}")
    if (speed := math.hypot(*last.velocity)) > 0.1:
        raise Fault(f"told to stop, it still flew at {speed:.2f} m/s")
    return "follows a velocity and a yaw rate, and stops"


def _lag(simulator: Simulator) -> str:
    setpoint = Setpoint(np.array([1.2, 0.9, 0.0]))
    poses = [_start(simulator, (-1.5, -1.0, 2.0)).truth]
    for step in range(24):
        poses.append(simulator.step(setpoint, PERIOD).truth)
        if step >= 18:
            view = _look(simulator)  # Several in a row, as a renderer may hand back an earlier call's frame.
    if view.time < poses[-1].time - 1e-6:
        raise Fault(f"the frame taken at {poses[-1].time:g} s is stamped {view.time:g}")
    poses.append(simulator.step(setpoint, PERIOD).truth)
    if view.time > poses[-1].time:
        raise Fault(f"a frame is stamped {view.time:g} when the poses' clock reads {poses[-1].time:g}")
    lags = np.arange(9) * PERIOD / 2
    expected = [expected_view(CAMERA, _pose_at(poses, view.time - lag), STRIDE) for lag in lags]
    misfits = {
        "depth": [np.mean(np.fmin(np.abs(view.depth - depth), 0.5)) for _, depth in expected],
        "colour": [np.mean(view.classes != classes) for classes, _ in expected],
    }
    for channel, misfit in misfits.items():
        if lag := lags[np.argmin(misfit)]:
            about = "at least" if lag == lags[-1] else "about"
            raise Fault(f"the {channel} image is {about} {lag * 1000:.0f} ms older than its stamp")
    if _match(view.depth, expected[0][1]) < AGREEMENT:
        raise Fault(
            "in flight, depth misses the pose at its stamp: the camera must move and tilt with the body"
        )
    return f"under {PERIOD / 4 * 1000:g} ms"


def _collision(simulator: Simulator) -> str:
    touching = EAST_WALL - Vehicle().radius
    state = before = _start(simulator, (touching - 1.0, -3.0, 2.0))
    while not state.contact and state.truth.time < 3.0:
        before, state = state, simulator.step(Setpoint(np.array([1.0, 0.0, 0.0])), PERIOD)
        if state.truth.time <= before.truth.time:
            raise Fault("a step does not advance the clock")
    if not state.contact:
        result = "passed through" if state.truth.position[0] > EAST_WALL else "stopped"
        raise Fault(f"flown at a wall, it {result} and reported no contact")
    if (gap := touching - state.truth.position[0]) > 0.05:
        raise Fault(f"it reported touching {state.contact} with the hull {gap:.2f} m from the wall")
    if state.contact != "east_wall":
        raise Fault(f"it hit east_wall, and reported {state.contact}")
    if not simulator.step(Setpoint(np.array([-1.0, 0.0, 0.0])), 1.0).contact:
        raise Fault("the contact was forgotten before the next reset")
    if _start(simulator).contact:
        raise Fault("the contact outlived a reset")
    return "a hit on a wall is reported, by name"


def _survey(simulator: Simulator) -> str:
    _start(simulator)
    survey = simulator.survey()

    def occupied(point: Floats) -> bool:
        cell = np.floor((point - survey.origin) / survey.cell).astype(int)
        return bool(
            (cell >= 0).all() and (cell < survey.occupied.shape).all() and survey.occupied[tuple(cell)]
        )

    for name, (low, high, _) in BOXES.items():
        if name not in survey.boxes or np.abs(survey.boxes[name] - [low, high]).max() > 0.01:
            raise Fault(f"the box of {name} is missing, or is not {low} to {high}")
        if not occupied(survey.boxes[name].mean(axis=0)):
            raise Fault(f"the middle of {name} is not occupied; cells are indexed x, y, z")
    if occupied(np.array(CENTRE)):
        raise Fault("the middle of the room is occupied")
    return "boxes and occupancy match the room"


CHECKS: dict[str, Callable[[Simulator], str]] = {
    "image orientation": _orientation,
    "depth": _depth,
    "axes": _axes,
    "calibration": _calibration,
    "surface at 0.5 m": _near_surface,
    "response": _response,
    "frame lag": _lag,
    "collision": _collision,
    "ground truth": _survey,
}


def _start(simulator: Simulator, start: Point = CENTRE, yaw: float = 0.0, camera: Camera = CAMERA) -> State:
    return simulator.reset(Episode(NAME, start, yaw, camera=camera, depth="perfect", pose_noise=False))


def _look(simulator: Simulator, camera: Camera = CAMERA, color: bool = True) -> _View:
    frame = simulator.capture(color)
    if frame.camera != camera:
        raise Fault(f"the frame's calibration is {frame.camera}, not the one asked for")
    if frame.depth is None or (color and frame.color is None):
        raise Fault(f"the frame has no {'depth' if frame.depth is None else 'colour'}")
    depth = frame.depth[::STRIDE, ::STRIDE].astype(float)
    classes = np.zeros(depth.shape, np.intp)
    if frame.color is not None:
        pixels = frame.color[::STRIDE, ::STRIDE].astype(float)
        _, second, first = np.moveaxis(np.sort(pixels), 2, 0)
        classes = np.where(first > 1.4 * second + 10, RED + pixels.argmax(axis=2), GREY)
    return _View(frame.time, classes, depth)


def _pose_at(poses: list[Pose], time: float) -> Pose:
    times = [pose.time for pose in poses]
    columns = np.array([[*pose.position, *pose.orientation] for pose in poses]).T
    values = np.array([np.interp(time, times, column) for column in columns])
    return Pose(time, values[:3], values[3:])


def _match(depth: Floats, wanted: Floats) -> float:
    return float(np.mean(np.abs(depth - wanted) <= DEPTH_TOLERANCE * np.maximum(1, wanted / 3)))


def _overlap(seen: NDArray[np.bool_], wanted: NDArray[np.bool_]) -> float:
    return float((seen & wanted).sum() / (seen | wanted).sum())


def _text(vector: Floats) -> str:
    return str(tuple((np.round(vector, 2) + 0.0).tolist()))
