"""Things on wheels."""

import math

from wayhawk_sim.scenes.kit import SIDES, Kit, Y
from wayhawk_sim.scenes.model import Material, Rgb
from wayhawk_sim.scenes.palette import IRON, RUBBER, STEEL, paint


def forklift(kit: Kit, color: Rgb) -> None:
    body = paint(color, gloss=0.6)
    kit.box(body, (-0.4, 0, 0.48), (1.6, 0.98, 0.6), bevel=0.05)
    kit.box(body, (-1.15, 0, 0.72), (0.55, 1.08, 0.85), bevel=0.14)
    kit.box(body, (-0.6, 0, 0.88), (0.75, 0.94, 0.3), bevel=0.05)
    kit.box(IRON, (0.27, 0, 0.98), (0.2, 0.85, 0.45), bevel=0.04)
    kit.box(RUBBER, (-0.5, 0, 1.08), (0.48, 0.5, 0.12), bevel=0.05)
    kit.box(RUBBER, (-0.76, 0, 1.35), (0.12, 0.48, 0.52), (0, -10, 0), bevel=0.05)
    kit.collider((-0.38, 0, 2.08), (1.1, 1.0, 0.06))
    for side in SIDES:
        y = side * 0.47
        kit.wheel(STEEL, (0.2, side * 0.48, 0.33), 0.33, 0.24)
        kit.wheel(STEEL, (-1.0, side * 0.48, 0.26), 0.26, 0.2)
        kit.bar(RUBBER, (0.36, y, 0.78), (0.14, y, 2.08), 0.07, 0.055)
        kit.bar(RUBBER, (-0.98, y, 1.1), (-0.9, y, 2.08), 0.07, 0.055)
        kit.box(RUBBER, (0.62, side * 0.31, 1.2), (0.13, 0.09, 2.2))
        kit.box(IRON, (0.76, side * 0.27, 0.36), (0.045, 0.11, 0.6))
        kit.slab(IRON, [(0.74, 0.06), (1.85, 0.06), (1.85, 0.075), (0.74, 0.115)], 0.11, side * 0.27)
    kit.collider((0.71, 0, 0.7), (0.05, 0.95, 1.05))
    kit.solid = False
    for side in SIDES:
        kit.bar(RUBBER, (-0.93, side * 0.47, 2.08), (0.17, side * 0.47, 2.08), 0.06, 0.06)
        kit.rod(STEEL, 0.025, (0.6, side * 0.2, 0.3), (0.6, side * 0.2, 2.1))
        kit.box(Material((1, 0.97, 0.8), glow=0.7), (0.25, side * 0.53, 1.75), (0.06, 0.11, 0.09))
        kit.box(RUBBER, (-0.38, side * 0.49, 0.38), (0.42, 0.02, 0.14))
        kit.box(paint((0.8, 0.05, 0.05)), (-1.42, side * 0.34, 0.92), (0.03, 0.12, 0.07))
    for index in range(6):
        kit.box(RUBBER, (-0.9 + 0.21 * index, 0, 2.08), (0.06, 0.94, 0.035))
        kit.box(RUBBER, (0.71, -0.45 + 0.18 * index, 0.85), (0.025, 0.03, 0.7))
    for x, z, width in (
        (0.62, 2.25, 0.7),
        (0.62, 1.5, 0.7),
        (0.71, 1.2, 0.95),
        (0.71, 0.55, 0.95),
        (0.71, 0.24, 0.95),
    ):
        kit.box(RUBBER, (x, 0, z), (0.05, width, 0.09))
    kit.box(RUBBER, (-1.42, 0, 0.68), (0.02, 0.45, 0.25))
    kit.rod(RUBBER, 0.025, (0.22, 0, 1.15), (0.05, 0, 1.4))
    kit.hoop(RUBBER, (0.05, 0, 1.4), 0.15, 0.035, (-0.55, 0, 0.83))


def pallet_jack(kit: Kit, color: Rgb) -> None:
    body = paint(color, gloss=0.55)
    for side in SIDES:
        kit.slab(
            body, [(-0.35, 0.03), (0.8, 0.03), (0.8, 0.05), (0.68, 0.09), (-0.35, 0.09)], 0.16, side * 0.19
        )
        kit.wheel(STEEL, (-0.56, side * 0.09, 0.095), 0.095, 0.06)
    kit.tub(body, (-0.39, 0, 0.04), (0.16, 0.55), (0.12, 0.12), 0.4)
    kit.rod(RUBBER, 0.02, (-0.57, 0, 0.33), (-0.68, 0, 1.0))
    loop = [
        (0.0, 0.98),
        (0.17, 1.08),
        (0.19, 1.17),
        (0.13, 1.23),
        (-0.13, 1.23),
        (-0.19, 1.17),
        (-0.17, 1.08),
        (0.0, 0.98),
    ]
    kit.rod(RUBBER, 0.016, *((-0.68 - (z - 1) * 0.16, y, z) for y, z in loop))
    kit.rod(IRON, 0.045, (-0.54, 0, 0.1), (-0.54, 0, 0.33))
    kit.solid = False
    kit.rod(RUBBER, 0.012, (-0.68, 0, 1.0), (-0.717, 0, 1.23))
    kit.rod(STEEL, 0.02, (-0.5, 0, 0.3), (-0.5, 0, 0.43))
    kit.box(body, (-0.45, 0, 0.43), (0.17, 0.1, 0.04))
    kit.rod(body, 0.01, (-0.7, 0, 1.13), (-0.7, 0.11, 1.15))
    for side in SIDES:
        kit.rod(RUBBER, 0.038, (0.6, side * 0.19 - 0.05, 0.038), (0.6, side * 0.19 + 0.05, 0.038))
        kit.box(RUBBER, (0.58, side * 0.19, 0.09), (0.13, 0.08, 0.006))


def hand_truck(kit: Kit, color: Rgb) -> None:
    frame = paint(color, gloss=0.55)
    kit.box(frame, (0.13, 0, 0.012), (0.28, 0.42, 0.014))
    kit.collider((0, 0, 0.57), (0.04, 0.4, 1.14))
    for side in SIDES:
        kit.wheel(STEEL, (-0.13, side * 0.26, 0.135), 0.135, 0.08)
    arch = [
        (-0.18, 0.0, 1.05),
        (-0.15, -0.06, 1.2),
        (-0.08, -0.11, 1.27),
        (0.08, -0.11, 1.27),
        (0.15, -0.06, 1.2),
        (0.18, 0.0, 1.05),
    ]
    kit.rod(frame, 0.018, *((x, y, z) for y, x, z in arch))
    kit.solid = False
    for side in SIDES:
        y = side * 0.18
        kit.rod(frame, 0.018, (0, y, 0.01), (0, y, 1.05))
        kit.rod(frame, 0.012, (0, y, 0.04), (-0.13, y, 0.135), (0, y, 0.5))
    for z in (0.3, 0.58, 0.86):
        kit.box(frame, (-0.008, 0, z), (0.012, 0.36, 0.045))
    kit.box(frame, (-0.015, 0, 0.58), (0.01, 0.04, 0.58))
    kit.rod(STEEL, 0.01, (-0.13, -0.26, 0.135), (-0.13, 0.26, 0.135))


def wheelbarrow(kit: Kit, color: Rgb) -> None:
    tray = paint(color, gloss=0.55)
    kit.collider((0.1, 0, 0.5), (0.95, 0.66, 0.32))
    kit.wheel(paint((0.8, 0.15, 0.1)), (0.55, 0, 0.19), 0.19, 0.09)
    for side in SIDES:
        kit.rod(IRON, 0.017, (0.56, side * 0.06, 0.19), (-0.35, side * 0.23, 0.43), (-0.8, side * 0.28, 0.6))
        kit.rod(
            IRON,
            0.015,
            (0.0, side * 0.17, 0.34),
            (-0.25, side * 0.24, 0.015),
            (-0.32, side * 0.24, 0.015),
            (-0.35, side * 0.23, 0.43),
        )
    kit.solid = False
    bottom = [(-0.22, -0.17), (0.18, -0.14), (0.25, -0.08), (0.25, 0.08), (0.18, 0.14), (-0.22, 0.17)]
    brim = [(-0.36, -0.32), (0.4, -0.3), (0.56, -0.17), (0.56, 0.17), (0.4, 0.3), (-0.36, 0.32)]
    low, high = [(x, y, 0.36) for x, y in bottom], [(x, y, 0.63 + 0.04 * x) for x, y in brim]
    kit.sheet(tray, low)
    for index in range(6):
        kit.sheet(tray, [low[index - 1], low[index], high[index], high[index - 1]])
    kit.rod(tray, 0.016, *high, high[0])
    for side in SIDES:
        kit.rod(RUBBER, 0.023, (-0.69, side * 0.268, 0.559), (-0.82, side * 0.282, 0.608))


def bicycle(kit: Kit, color: Rgb) -> None:
    frame = paint(color, gloss=0.7)
    rear, front, crank = (-0.52, 0.0, 0.34), (0.54, 0.0, 0.34), (-0.08, 0.0, 0.29)
    seat, head, crown = (-0.23, 0.0, 0.8), (0.36, 0.0, 0.86), (0.4, 0.0, 0.73)
    for hub in (rear, front):
        kit.hoop(RUBBER, hub, 0.315, 0.055, Y)
    kit.rod(frame, 0.024, seat, head, crown, crank, seat)
    kit.blob(RUBBER, (-0.28, 0, 0.97), (0.28, 0.15, 0.07))
    kit.rod(RUBBER, 0.015, (0.3, -0.3, 1.03), (0.38, -0.1, 1.0), (0.38, 0.1, 1.0), (0.3, 0.3, 1.03))
    kit.solid = False
    for x, _, z in (rear, front):
        kit.hoop(STEEL, (x, 0, z), 0.283, 0.022, Y)
        for spoke in range(8):
            dx, dz = 0.28 * math.cos(spoke * math.pi / 8), 0.28 * math.sin(spoke * math.pi / 8)
            kit.bar(STEEL, (x - dx, 0, z - dz), (x + dx, 0, z + dz), 0.004, 0.004)
    kit.rod(STEEL, 0.014, seat, (-0.275, 0, 0.95))
    kit.rod(STEEL, 0.014, head, (0.33, 0, 0.97), (0.38, 0, 1.0))
    kit.rod(IRON, 0.09, (-0.08, -0.05, 0.29), (-0.08, -0.04, 0.29))
    kit.rod(
        IRON, 0.006, (-0.08, -0.045, 0.38), (-0.52, -0.045, 0.38), (-0.52, -0.045, 0.3), (-0.08, -0.045, 0.2)
    )
    kit.rod(IRON, 0.008, (-0.3, 0.04, 0.31), (-0.34, 0.2, 0.0))
    for side in SIDES:
        kit.rod(frame, 0.013, seat, (-0.52, side * 0.05, 0.34), crank)
        kit.rod(frame, 0.016, (0.4, side * 0.03, 0.74), (0.54, side * 0.05, 0.34))
        pedal = (-0.08 + side * 0.11, side * 0.11, 0.29 + side * 0.12)
        kit.rod(STEEL, 0.011, (-0.08, side * 0.06, 0.29), pedal)
        kit.box(RUBBER, pedal, (0.09, 0.09, 0.025))
