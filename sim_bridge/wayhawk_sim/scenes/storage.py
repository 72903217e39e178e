"""Pallet racks and stock: cartons and wrapped pallets, which look like no object that a task names."""

from dataclasses import replace

import numpy as np

from wayhawk.wire.messages import Point
from wayhawk_sim.scenes import meshing, textures
from wayhawk_sim.scenes.floor_plan import Rect
from wayhawk_sim.scenes.kit import CORNERS, SIDES, Kit
from wayhawk_sim.scenes.model import Body, Material, Mesh, Part, Rgb
from wayhawk_sim.scenes.palette import paint

BAY = 2.7
RACK_DEPTH = 1.1
POST = 0.09
PALLET = (1.2, 1.0, 0.14)
_LEVEL = 1.35


def rack(name: str, area: Rect, levels: int, colors: tuple[Rgb, Rgb], random: np.random.Generator) -> Body:
    """One row, along the area's longer side."""
    posts, beams = paint(colors[0]), paint(colors[1])
    bays, height = round(max(area.size) / BAY), _LEVEL * levels - 0.3
    edge, kit = (RACK_DEPTH - POST) / 2, Kit()
    for frame in range(bays + 1):
        x = (frame - bays / 2) * BAY
        # The bracing leaves no gap that a drone fits through.
        kit.collider((x, 0, height / 2), (POST, RACK_DEPTH, height))
        kit.solid = False
        for side in SIDES:
            kit.box(posts, (x, side * edge, height / 2), (POST, POST, height))
        rungs = np.linspace(0.15, height - 0.1, 2 * levels + 1).tolist()
        for index in range(2 * levels):
            side = SIDES[index % 2]
            kit.bar(posts, (x, side * edge, rungs[index]), (x, -side * edge, rungs[index + 1]), 0.035, 0.035)
    for level in range(levels):
        z = level * _LEVEL
        if level:
            kit.collider((0, 0, z - 0.06), (bays * BAY, RACK_DEPTH, 0.12))
            kit.box(paint((0.5, 0.52, 0.54)), (0, 0, z - 0.02), (bays * BAY, RACK_DEPTH - 0.12, 0.03))
            for side in SIDES:
                kit.box(beams, (0, side * edge, z - 0.06), (bays * BAY, 0.06, 0.12))
        for slot in range(2 * bays):
            if random.random() < (0.95 if level < 2 else 0.8):
                x = (slot // 2 + 0.5 - bays / 2) * BAY + SIDES[slot % 2] * 0.64
                _load(kit, (x, 0, z), random.uniform(0.65, 1.0), random)
    yaw = 0.0 if area.size[0] > area.size[1] else np.pi / 2
    return Body(name, "rack", tuple(kit.parts), (*area.centre, 0.0), yaw)


def pallet_stack(name: str, area: Rect, heights: tuple[float, float], random: np.random.Generator) -> Body:
    """Loaded pallets that fill the area, whose sides are multiples of a pallet's."""
    kit = Kit()
    kit.solid = False
    columns, rows = round(area.size[0] / PALLET[0]), round(area.size[1] / PALLET[1])
    for column, row in np.ndindex(columns, rows):
        base = ((column - (columns - 1) / 2) * PALLET[0], (row - (rows - 1) / 2) * PALLET[1], 0.0)
        _load(kit, base, random.uniform(*heights), random)
    return Body(name, "stock", tuple(kit.parts), (*area.centre, 0.0))


def _load(kit: Kit, base: Point, height: float, random: np.random.Generator) -> None:
    x, y, z = base
    length, width, deck = PALLET[0] - 0.03, PALLET[1] - 0.03, PALLET[2]
    timber = Material((0.8, 0.68, 0.5), textures.wood())
    kit.box(timber, (x, y, z + deck - 0.015), (length, width, 0.03))
    for runner in (-1, 0, 1):
        kit.box(
            timber,
            (x + runner * (length / 2 - 0.05), y, z + deck / 2 - 0.015),
            (0.1, width - 0.01, deck - 0.03),
        )
    shade = (1.0, 0.88)[random.integers(2)]
    cartons, style = Material((shade, shade, shade), textures.carton(), gloss=0), random.random()
    layers = max(round(height / random.uniform(0.33, 0.5)), 1)
    size = (length - 0.04, width - 0.04, height)
    if style < 0.25:
        film = Material((1, 1, 1), textures.stretch_wrap(), gloss=0.5)
        kit.box(film, (x, y, z + deck + height / 2), size, bevel=0.04)
    elif style < 0.55:
        kit.mesh(
            cartons, _tiled_box(size, (int(random.integers(2, 4)), 2, layers)), (x, y, z + deck + height / 2)
        )
    else:
        top = height / max(layers, 2)
        height -= top
        kit.mesh(
            cartons,
            _tiled_box((*size[:2], height), (2, 2, max(layers - 1, 1))),
            (x, y, z + deck + height / 2),
        )
        kit.solid = True
        for corner in random.permutation(4)[: random.integers(1, 4)]:
            i, j = CORNERS[corner]
            tall = top * random.uniform(0.7, 1.0)
            centre = (x + i * 0.27, y + j * 0.22, z + deck + height + tall / 2)
            kit.box(cartons, centre, (random.uniform(0.38, 0.5), 0.38, tall), (0, 0, random.uniform(-8, 8)))
        kit.solid = False
    kit.collider((x, y, z + (deck + height) / 2), (length, width, deck + height))


def _tiled_box(size: Point, counts: tuple[int, int, int]) -> Mesh:
    """Twelve triangles that look like a whole stack of cartons."""
    box = meshing.tessellate(Part("box", (size[0] / 2, size[1] / 2, size[2] / 2)))
    repeats = np.array([counts[1:], counts[::2], counts[:2]])[np.abs(box.normals).argmax(axis=1)]
    return replace(box, uv=box.uv * repeats)
