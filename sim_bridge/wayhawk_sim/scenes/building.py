"""The hall: floor, walls, roof and partitions."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from wayhawk.wire.messages import Floats, Point
from wayhawk_sim.scenes import textures
from wayhawk_sim.scenes.floor_plan import Rect
from wayhawk_sim.scenes.kit import SIDES, Kit
from wayhawk_sim.scenes.model import Body, Light, Material, Rgb, Scene
from wayhawk_sim.scenes.palette import IRON, paint

WALL = 0.2
DOOR_HEIGHT = 2.8
_PLINTH = 2.2
_FLOOR_PIXELS = 768
_LAMP = Material((1.0, 0.99, 0.94), glow=1.0)
_MARKING = Material((0.88, 0.74, 0.16), gloss=0)
_LIGHTS = (
    Light((0.42, 0.28, -0.86), (0.42, 0.41, 0.39)),
    Light((-0.62, -0.5, -0.6), (0.22, 0.23, 0.25)),
    Light((0.35, -0.7, 0.6), (0.13, 0.13, 0.12)),
)


def hall_scene(
    name: str, hall: Point, contents: Sequence[Body] = (), lanes: Sequence[Rect] = (), seed: int = 0
) -> Scene:
    """A closed, lit hall around the contents. Lanes are outlined on the floor; the seed picks the decor."""
    random = np.random.default_rng(seed)
    width, length, height = hall
    lamps = tuple((x, y, height - 0.2) for x in _spread(width, 5.0) for y in _spread(length, 4.5))
    shell = (_floor(hall, contents, lanes, random), _walls(hall, random), _roof(hall, lamps))
    return Scene(name, hall, (*shell, *contents), _LIGHTS, (0.42, 0.42, 0.43), lamps)


def partition(
    name: str, pieces: Sequence[Rect], height: float, color: Rgb, doorway: Rect | None = None
) -> Body:
    kit, blocks = Kit(), Material(color, textures.blockwork(), gloss=0)
    for piece in pieces:
        kit.box(blocks, (*piece.centre, height / 2), (*piece.size, height))
    if doorway is not None:
        kit.box(blocks, (*doorway.centre, (height + DOOR_HEIGHT) / 2), (*doorway.size, height - DOOR_HEIGHT))
    kit.solid = False
    for piece in pieces:
        kit.box(IRON, (*piece.centre, 0.06), (*piece.grown(0.008).size, 0.12))
    return Body(name, "wall", tuple(kit.parts))


def _spread(length: float, pitch: float) -> list[float]:
    count = max(round(length / pitch), 1)
    return [((index + 0.5) / count - 0.5) * length for index in range(count)]


@cache
def _concrete() -> Floats:
    return 0.92 + textures.mottle(9, _FLOOR_PIXELS, (0.5, 0.014), (4, 0.012), (28, 0.02))


def _floor(hall: Point, contents: Sequence[Body], lanes: Sequence[Rect], random: np.random.Generator) -> Body:
    width, length, _ = hall
    side = _FLOOR_PIXELS
    # Shadows are painted on: drawing them would triple the cost of a frame.
    shade = np.zeros((side, side), np.float32)
    shade[[0, 1, -2, -1]] = shade[:, [0, 1, -2, -1]] = 0.4
    for low, high in (box for body in contents if body.kind != "person" for box in body.collider_boxes):
        if low[2] < 1.2:
            (left, right), (near, far) = np.clip(
                (np.array([low, high]).T[:2] / [[width], [length]] + 0.5) * side + (0, 1), 0, side
            ).astype(int)
            patch = shade[near:far, left:right]
            np.maximum(patch, 0.5 - 0.25 * low[2], out=patch)
    frequency = np.fft.fftfreq(side)[:, None] ** 2 + np.fft.rfftfreq(side) ** 2
    shadows = np.fft.irfft2(np.fft.rfft2(shade) * np.exp(-2 * (np.pi * 2.5) ** 2 * frequency))
    image = np.roll(_concrete(), random.integers(side, size=2), (0, 1)) * (1 - shadows)
    image[side // 10 :: side // 5] *= 0.86
    image[:, side // 8 :: side // 4] *= 0.86
    tints = ((0.68, 0.68, 0.67), (0.7, 0.68, 0.63), (0.62, 0.65, 0.68))
    kit = Kit()
    kit.collider((0, 0, -WALL / 2), (width + 2 * WALL, length + 2 * WALL, WALL))
    kit.solid = False
    concrete = Material(tints[random.integers(len(tints))], textures.texture("floor", image[::-1]), gloss=0)
    kit.box(concrete, (0, 0, -WALL / 2), (width, length, WALL))
    for lane in lanes:
        (x, y), (across, along) = lane.centre, lane.size
        for end in SIDES:
            kit.box(_MARKING, (x + end * across / 2, y, 0), (0.08, along + 0.08, 0.004))
            kit.box(_MARKING, (x, y + end * along / 2, 0), (across - 0.08, 0.08, 0.004))
    return Body("floor", "floor", tuple(kit.parts))


def _walls(hall: Point, random: np.random.Generator) -> Body:
    width, length, height = hall
    tints = ((0.9, 0.9, 0.88), (0.8, 0.85, 0.9), (0.9, 0.87, 0.78))
    upper = Material(tints[random.integers(len(tints))], textures.cladding(), gloss=0)
    lower = Material((0.84, 0.83, 0.8), textures.blockwork(), gloss=0)
    door = Material((0.62, 0.66, 0.7), textures.shutter())
    glass = Material((0.75, 0.86, 0.97), glow=0.5)
    kit, plinth, door_wall = Kit(), min(_PLINTH, height / 2), random.integers(4)
    for index, (nx, ny) in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))):
        run = length if nx else width
        x, y, turn = -nx * width / 2, -ny * length / 2, (0, 0, 90 * index)

        def place(
            along: float, out: float, z: float, x: float = x, y: float = y, nx: int = nx, ny: int = ny
        ) -> Point:
            return x + nx * out - ny * along, y + ny * out + nx * along, z

        kit.solid = True
        kit.collider(place(0, -WALL / 2, height / 2), (WALL, run + 2 * WALL, height), turn)
        kit.solid = False
        kit.decal(lower, place(0, 0, plinth / 2), run, plinth, turn)
        kit.decal(upper, place(0, 0, (height + plinth) / 2), run, height - plinth, turn)
        kit.decal(paint((0.3, 0.36, 0.45)), place(0, 0.004, plinth), run, 0.14, turn)
        if height < 5:
            continue
        for along in _spread(run, 4.5):
            kit.decal(IRON, place(along, 0.004, height - 1.1), 2.5, 0.8, turn)
            for pane in (-0.8, 0.0, 0.8):
                kit.decal(glass, place(along + pane, 0.008, height - 1.1), 0.74, 0.68, turn)
            if index == door_wall and random.random() < 0.6:
                kit.decal(IRON, place(along, 0.008, 1.65), 3.2, 3.3, turn)
                kit.decal(door, place(along, 0.012, 1.58), 2.9, 3.1, turn)
    return Body("walls", "wall", tuple(kit.parts))


def _roof(hall: Point, lamps: Sequence[Point]) -> Body:
    width, length, height = hall
    kit = Kit()
    sheeting = Material((0.85, 0.86, 0.88), textures.cladding(), gloss=0, glow=0.15)
    kit.box(sheeting, (0, 0, height + WALL / 2), (width + 2 * WALL, length + 2 * WALL, WALL))
    rows = sorted({y for _, y, _ in lamps})
    for y in np.diff(rows) / 2 + rows[:-1]:
        kit.box(paint((0.42, 0.46, 0.52)), (0, float(y), height - 0.17), (width, 0.18, 0.34))
    for x, y, z in lamps:
        kit.solid = True
        kit.box(paint((0.42, 0.46, 0.52)), (x, y, z + 0.11), (1.5, 0.34, 0.18))
        kit.solid = False
        kit.box(_LAMP, (x, y, z + 0.03), (1.42, 0.28, 0.05))
    return Body("roof", "roof", tuple(kit.parts))
