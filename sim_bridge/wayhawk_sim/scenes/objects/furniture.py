"""What an office or a rest corner holds."""

import math

import numpy as np

from wayhawk_sim.scenes import textures
from wayhawk_sim.scenes.kit import CORNERS, SIDES, Kit
from wayhawk_sim.scenes.model import Material, Rgb
from wayhawk_sim.scenes.palette import COLORS, IRON, RUBBER, STEEL, WHITE, paint


def office_chair(kit: Kit, color: Rgb) -> None:
    cloth = Material(color, textures.fabric(), gloss=0.15)
    kit.box(cloth, (0.02, 0, 0.49), (0.5, 0.5, 0.1), bevel=0.045)
    kit.box(cloth, (-0.26, 0, 0.87), (0.09, 0.46, 0.56), (0, -8, 0), bevel=0.044)
    kit.rod(STEEL, 0.025, (0, 0, 0.1), (0, 0, 0.45))
    kit.collider((0, 0, 0.06), (0.62, 0.62, 0.12))
    for side in SIDES:
        kit.box(RUBBER, (0, side * 0.29, 0.7), (0.3, 0.06, 0.035), bevel=0.015)
    kit.solid = False
    kit.rod(RUBBER, 0.036, (0, 0, 0.08), (0, 0, 0.26))
    kit.bar(RUBBER, (-0.27, 0, 0.42), (-0.32, 0, 0.85), 0.025, 0.08)
    kit.box(RUBBER, (-0.08, 0, 0.425), (0.4, 0.18, 0.04))
    for side in SIDES:
        kit.rod(
            RUBBER, 0.017, (-0.03, side * 0.1, 0.43), (-0.03, side * 0.29, 0.46), (-0.03, side * 0.29, 0.69)
        )
    for leg in range(5):
        x, y = 0.3 * math.cos(leg * math.tau / 5), 0.3 * math.sin(leg * math.tau / 5)
        kit.bar(RUBBER, (0, 0, 0.13), (x, y, 0.08), 0.035, 0.045)
        kit.rod(RUBBER, 0.032, (x, y - 0.025, 0.032), (x, y + 0.025, 0.032))


def desk(kit: Kit, color: Rgb) -> None:
    """With drawers at one end, and a screen above them."""
    board = Material(color, textures.wood() if color == COLORS["brown"] else None, gloss=0.25)
    kit.box(board, (0, 0, 0.73), (0.75, 1.6, 0.04))
    kit.box(paint(color, 0.8), (0, 0.56, 0.36), (0.66, 0.42, 0.7))
    for side in SIDES:
        kit.box(IRON, (side * 0.32, -0.74, 0.355), (0.05, 0.05, 0.71))
    kit.solid = False
    kit.box(IRON, (-0.32, -0.2, 0.66), (0.025, 1.1, 0.1))
    for z in (0.14, 0.365, 0.59):
        kit.box(board, (0.335, 0.56, z), (0.02, 0.39, 0.2))
        kit.box(IRON, (0.355, 0.56, z + 0.04), (0.02, 0.14, 0.018))
    kit.box(RUBBER, (0.17, 0.3, 0.758), (0.15, 0.42, 0.016))
    kit.box(WHITE, (0.2, 0.66, 0.753), (0.28, 0.2, 0.006), (0, 0, 12))
    kit.box(RUBBER, (-0.17, 0.3, 0.757), (0.16, 0.22, 0.014))
    kit.box(RUBBER, (-0.19, 0.3, 0.84), (0.025, 0.06, 0.18))
    kit.decal(Material((0.16, 0.22, 0.32), gloss=0.8), (-0.148, 0.3, 1.02), 0.48, 0.27)
    kit.solid = True
    kit.box(RUBBER, (-0.165, 0.3, 1.02), (0.03, 0.52, 0.31))


def filing_cabinet(kit: Kit, color: Rgb) -> None:
    kit.box(paint(color, 0.9), (0, 0, 0.66), (0.62, 0.47, 1.32), bevel=0.008)
    kit.solid = False
    kit.decal(RUBBER, (0.312, 0, 0.675), 0.43, 1.24)
    for drawer in range(4):
        z = 0.21 + 0.31 * drawer
        kit.box(paint(color), (0.315, 0, z), (0.016, 0.41, 0.29))
        kit.box(IRON, (0.325, 0, z - 0.015), (0.008, 0.17, 0.045))
        kit.box(STEEL, (0.335, 0, z), (0.022, 0.16, 0.02))
        kit.decal(IRON, (0.325, 0, z + 0.075), 0.11, 0.055)
        kit.decal(WHITE, (0.327, 0, z + 0.075), 0.09, 0.04)


def sofa(kit: Kit, color: Rgb) -> None:
    cloth = Material(color, textures.fabric(), gloss=0.05)
    frame = Material(paint(color, 0.8).color, textures.fabric(), gloss=0.05)
    kit.box(frame, (0, 0, 0.21), (0.84, 1.9, 0.22), bevel=0.03)
    kit.box(frame, (-0.35, 0, 0.5), (0.18, 1.86, 0.62), bevel=0.06)
    for side in SIDES:
        kit.box(cloth, (0.01, side * 0.9, 0.37), (0.88, 0.22, 0.54), bevel=0.08)
    for y in (-0.53, 0.0, 0.53):
        kit.box(cloth, (0.11, y, 0.39), (0.66, 0.525, 0.17), bevel=0.055)
        kit.box(cloth, (-0.21, y, 0.68), (0.2, 0.525, 0.46), (0, -12, 0), bevel=0.08)
    for i, j in CORNERS:
        kit.rod(paint(COLORS["brown"], 0.5), 0.028, (i * 0.35, j * 0.9, 0), (i * 0.35, j * 0.9, 0.12))


def potted_plant(kit: Kit, color: Rgb) -> None:
    pot = [(0, 0), (0.14, 0), (0.2, 0.32), (0.22, 0.32), (0.22, 0.38), (0.19, 0.38), (0.185, 0.34)]
    kit.lathe(paint((0.72, 0.36, 0.22), gloss=0.15), (0, 0, 0), pot)
    random, tips = np.random.default_rng(5), []
    for leaf in range(46):
        bearing, height = leaf * 2.4, 0.55 + 0.013 * leaf
        out, across = (
            np.array([math.cos(bearing), math.sin(bearing), 0]),
            np.array([-math.sin(bearing), math.cos(bearing), 0]),
        )
        rise = random.uniform(-0.6, 0.3) + leaf / 42
        along = (out * math.cos(rise) + (0, 0, math.sin(rise))) * random.uniform(0.26, 0.34)
        stalk = out * random.uniform(0.05, 0.17) + (0, 0, height)
        green = paint(color, (0.55, 0.75, 1.0)[leaf % 3], 0.3)
        for side in SIDES:
            edge = side * across * 0.07 + (0, 0, 0.03 + side * random.uniform(-0.03, 0.03))
            outline = [stalk, stalk + 0.25 * along + edge, stalk + 0.62 * along + 0.9 * edge, stalk + along]
            kit.sheet(green, [tuple(point) for point in outline])
            tips += outline
        kit.solid = False
        if leaf % 2:
            kit.bar(paint(color, 0.55, 0.3), (0.03 * out[0], 0.03 * out[1], 0.34), tuple(stalk), 0.009, 0.009)
    kit.lathe(paint((0.2, 0.14, 0.1), gloss=0), (0, 0, 0.345), [(0.19, 0), (0, 0.01)])
    low, high = np.min(tips, axis=0), np.max(tips, axis=0)
    kit.collider(tuple((low + high) / 2), tuple(high - low))
