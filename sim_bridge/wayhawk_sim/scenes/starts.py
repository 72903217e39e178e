"""Where a flight begins when the user does not say."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats, Point
from wayhawk.wire.simulator import Episode, Simulator, Survey
from wayhawk_sim.scenes.layout import SIDE_ROOM
from wayhawk_sim.scenes.model import Scene
from wayhawk_sim.scenes.warehouse import generate_warehouse, warehouse_seed

HEIGHT = 1.5
CLEARANCE = 1.1
PERSON_DISTANCE = 3.5
_ABOVE_EVERYTHING = (0.0, 0.0, 10_000.0)
_MAX_TRIES = 3000
_SIGHT_MARGIN = 0.02
_INWARD = np.array([[_SIGHT_MARGIN], [-_SIGHT_MARGIN]])


def default_start(simulator: Simulator, scene: str, seed: int) -> tuple[Point, float]:
    """A hover in open space and a yaw. It resets the simulator, as only a loaded scene can be surveyed."""
    if seed < 0:
        raise Refused(f"The seed must be 0 or more, not {seed}.")
    simulator.reset(Episode(scene, _ABOVE_EVERYTHING, 0.0))
    survey = simulator.survey()
    random = np.random.default_rng(seed)
    yaw = random.uniform(-math.pi, math.pi)
    cells = random.permutation(np.argwhere(_open_floor(survey)))[:_MAX_TRIES]
    places = [(x, y, HEIGHT) for x, y in (survey.origin[:2] + (cells + 0.5) * survey.cell).round(3).tolist()]
    generated = warehouse_seed(scene)
    for place in places if generated is None else _search_starts(generate_warehouse(generated), places):
        return place, yaw
    raise Refused(
        f"The scene {scene} has no place to hover at {HEIGHT} m with {CLEARANCE} m clear all round."
    )


def _open_floor(survey: Survey) -> NDArray[np.bool_]:
    """The columns of the largest space that has room to start in; indoors, if the scene has an indoors."""
    occupied, cell = survey.occupied, survey.cell
    heights = survey.origin[2] + (np.arange(occupied.shape[2]) + 0.5) * cell
    rise = np.maximum(np.abs(heights - HEIGHT) - cell / 2, 0)
    clear = np.ones(occupied.shape[:2], bool)
    for layer in np.flatnonzero(rise <= CLEARANCE):
        if occupied[:, :, layer].any():
            across = ndimage.distance_transform_edt(~occupied[:, :, layer], sampling=cell)
            clear &= np.hypot(np.maximum(across - cell / math.sqrt(2), 0), rise[layer]) > CLEARANCE
    level = occupied[:, :, rise.argmin()]
    floored, roofed = (
        occupied[:, :, heights < HEIGHT].any(axis=2),
        occupied[:, :, heights > HEIGHT].any(axis=2),
    )
    # Walls on all four sides, rather than a sealed outline: buildings have open doors.
    walled = np.ones_like(level)
    for axis in (0, 1):
        walled &= np.logical_or.accumulate(level, axis)
        walled &= np.flip(np.logical_or.accumulate(np.flip(level, axis), axis), axis)
    spaces, _ = ndimage.label(~level)
    for wanted in (floored & walled, floored & roofed, floored, clear):
        if (candidates := clear & wanted).any():
            return np.asarray(candidates & (spaces == np.bincount(spaces[candidates]).argmax()))
    return clear


def _search_starts(scene: Scene, places: list[Point]) -> Iterator[Point]:
    """Those away from people and out of sight of the red crate, the main hall's first."""
    people = [body.position[:2] for body in scene.bodies if body.kind == "person"]
    rooms = [box for body in scene.bodies if body.name == SIDE_ROOM and (box := body.box) is not None]
    crate = next(body for body in scene.bodies if (body.kind, body.color) == ("crate", "red"))
    low, high = crate.collider_boxes[0] - _INWARD
    # A few rays turn most places down; many show that no chink is left.
    samples, opaque = [_surface(low, high, count) for count in (3, 40)], _opaque_boxes(scene)
    for place in sorted(places, key=lambda p: any(((box[0] < p) & (p < box[1])).all() for box in rooms)):
        if all(math.dist(person, place[:2]) >= PERSON_DISTANCE for person in people) and all(
            _hidden(opaque, np.array(place), points) for points in samples
        ):
            yield place


def _surface(low: Floats, high: Floats, count: int) -> Floats:
    steps = np.indices((count,) * 3).reshape(3, -1).T
    return np.asarray(
        low + (high - low) * steps[((steps == 0) | (steps == count - 1)).any(axis=1)] / (count - 1)
    )


def _hidden(opaque: Floats, eye: Floats, points: Floats) -> bool:
    """Whether a partition or a pallet's load lies before each point, with a margin."""
    sight = np.vstack([points, eye])
    between = ((opaque[:, 0] < sight.max(axis=0)) & (opaque[:, 1] > sight.min(axis=0))).all(axis=1)
    for low, high in opaque[between]:
        with np.errstate(divide="ignore", invalid="ignore"):
            first, second = (low - eye) / (points - eye), (high - eye) / (points - eye)
        enters, leaves = np.minimum(first, second).max(axis=1), np.maximum(first, second).min(axis=1)
        points = points[~((enters < leaves) & (enters > 0) & (enters < 1))]
        if not len(points):
            return True
    return False


def _opaque_boxes(scene: Scene) -> Floats:
    """Boxes that lie within large drawn blocks. Colliders will not do: one can see through a pallet."""
    boxes = [
        part.box(body.position, body.rotation)
        for body in scene.bodies
        if body.kind in ("wall", "rack", "stock") and body.name != "walls"
        for part in body.parts
        if part.visual and part.orientation[0] == 1 and (part.shape == "box" or part.material.texture)
    ]
    shrunk = np.array(boxes) + _INWARD
    # What stands on the floor hides the floor beneath it too.
    shrunk[shrunk[:, 0, 2] < 2 * _SIGHT_MARGIN, 0, 2] = -1
    return np.asarray(shrunk[np.diff(shrunk, axis=1).min(axis=(1, 2)) > 0.05])
