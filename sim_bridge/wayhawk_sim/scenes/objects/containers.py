"""Things that hold things. Every model stands on z = 0 and faces +x."""

from wayhawk_sim.scenes import textures
from wayhawk_sim.scenes.kit import CORNERS, SIDES, Kit
from wayhawk_sim.scenes.model import Material, Rgb
from wayhawk_sim.scenes.palette import BRASS, IRON, RUBBER, STEEL, WHITE, paint


def crate(kit: Kit, color: Rgb) -> None:
    """Slatted, with a braced frame."""
    length, width, height = 0.8, 0.9, 0.72
    frame = Material(color, textures.wood())
    slats = Material(paint(color, 0.72).color, textures.wood())
    kit.collider((0, 0, height / 2), (length, width, height))
    kit.solid = False
    kit.box(paint(color, 0.15, 0), (0, 0, height / 2), (length - 0.06, width - 0.06, height - 0.012))
    for level in range(4):
        kit.box(slats, (0, 0, 0.12 + level * 0.155), (length - 0.05, width - 0.05, 0.115))
    for board in range(-2, 3):
        kit.box(frame, (board * 0.158, 0, height - 0.011), (0.122, width - 0.01, 0.022))
    x, y, top = length / 2 - 0.014, width / 2 - 0.014, height - 0.065
    for i, j in CORNERS:
        kit.box(frame, (i * (x - 0.031), j * (y - 0.031), height / 2 - 0.012), (0.09, 0.09, height - 0.024))
        for z in (0.045, top):
            kit.box(IRON, (i * (x - 0.03), j * (y - 0.03), z), (0.014, 0.094, 0.014))
            kit.box(IRON, (i * (x - 0.03), j * (y - 0.03), z), (0.094, 0.014, 0.014))
    for side in SIDES:
        for z in (0.045, top):
            kit.box(frame, (side * x, 0, z), (0.024, width - 0.1, 0.085))
            kit.box(frame, (0, side * y, z), (length - 0.1, 0.024, 0.085))
        kit.bar(
            frame, (side * x, -side * (y - 0.06), 0.07), (side * x, side * (y - 0.06), top - 0.03), 0.08, 0.02
        )
        kit.bar(
            frame, (side * (x - 0.06), side * y, 0.07), (-side * (x - 0.06), side * y, top - 0.03), 0.08, 0.02
        )


def barrel(kit: Kit, color: Rgb) -> None:
    """A 200-litre steel drum."""
    r = 0.285
    wall = [(r, 0.03)]
    for z in (0.3, 0.59):
        wall += [(r, z - 0.02), (r + 0.018, z), (r, z + 0.02)]
    kit.lathe(paint(color, gloss=0.7), (0, 0, 0), [(0, 0), (r, 0), *wall, (r, 0.865), (0, 0.865)])
    kit.solid = False
    for z in (0.018, 0.872):
        kit.hoop(paint(color, 0.65), (0, 0, z), r - 0.002, 0.036)
    for z in (0.275, 0.565):
        kit.lathe(paint(color, 0.65), (0, 0, z), [(r + 0.002, -0.012), (r + 0.005, 0.01)])
    kit.rod(STEEL, 0.036, (0.19, 0, 0.865), (0.19, 0, 0.885))
    kit.rod(STEEL, 0.02, (-0.2, 0, 0.865), (-0.2, 0, 0.88))


def wheelie_bin(kit: Kit, color: Rgb) -> None:
    body, trim = paint(color, gloss=0.3), paint(color, 0.75, 0.3)
    kit.tub(body, (0.02, 0, 0.02), (0.46, 0.42), (0.62, 0.55), 0.93)
    kit.box(trim, (0.02, 0, 0.94), (0.67, 0.59, 0.06), bevel=0.015)
    kit.tub(body, (0.02, 0, 0.98), (0.69, 0.61), (0.58, 0.5), 0.065)
    kit.rod(trim, 0.016, (-0.39, -0.24, 1.0), (-0.39, 0.24, 1.0))
    for side in SIDES:
        kit.wheel(IRON, (-0.24, side * 0.27, 0.125), 0.125, 0.06)
    kit.solid = False
    kit.box(RUBBER, (0.02, 0, 0.975), (0.64, 0.56, 0.014))
    for side in SIDES:
        kit.bar(trim, (-0.28, side * 0.2, 0.93), (-0.4, side * 0.2, 1.0), 0.06, 0.03)
        y = side * 0.14
        kit.rod(
            trim,
            0.011,
            (0.33, y - 0.05, 1.0),
            (0.35, y - 0.04, 1.04),
            (0.35, y + 0.04, 1.04),
            (0.33, y + 0.05, 1.0),
        )
    kit.decal(WHITE, (0.308, 0, 0.66), 0.14, 0.1, (0, 5, 0))


def toolbox(kit: Kit, color: Rgb) -> None:
    kit.box(paint(color), (0, 0, 0.1), (0.28, 0.6, 0.2), bevel=0.012)
    kit.slab(
        paint(color),
        [(-0.145, 0.208), (0.145, 0.208), (0.145, 0.25), (0.08, 0.3), (-0.08, 0.3), (-0.145, 0.25)],
        0.61,
    )
    kit.rod(STEEL, 0.009, (0, -0.11, 0.3), (0, -0.1, 0.36), (0, 0.1, 0.36), (0, 0.11, 0.3))
    kit.solid = False
    kit.rod(RUBBER, 0.017, (0, -0.08, 0.36), (0, 0.08, 0.36))
    kit.box(RUBBER, (0, 0, 0.204), (0.275, 0.595, 0.012))
    for i, j in CORNERS:
        kit.box(STEEL, (i * 0.146, j * 0.18, 0.195), (0.014, 0.045, 0.085))
        kit.box(RUBBER, (i * 0.125, j * 0.285, 0.02), (0.04, 0.04, 0.04))
    for z in (0.05, 0.11):
        kit.box(STEEL, (0, 0, z), (0.292, 0.44, 0.012))


def suitcase(kit: Kit, color: Rgb) -> None:
    shell = paint(color, gloss=0.6)
    kit.box(shell, (0, 0, 0.4), (0.28, 0.47, 0.66), bevel=0.055)
    kit.rod(STEEL, 0.01, (-0.09, -0.09, 0.7), (-0.09, -0.09, 1.05))
    kit.rod(STEEL, 0.01, (-0.09, 0.09, 0.7), (-0.09, 0.09, 1.05))
    kit.box(RUBBER, (-0.09, 0, 1.05), (0.035, 0.22, 0.035), bevel=0.012)
    for i, j in CORNERS:
        kit.wheel(STEEL, (i * 0.095, j * 0.18, 0.035), 0.035, 0.04)
    kit.solid = False
    kit.box(RUBBER, (0.01, 0, 0.4), (0.014, 0.478, 0.6))
    kit.box(RUBBER, (0.01, 0, 0.4), (0.014, 0.4, 0.668))
    for rib in range(-2, 3):
        kit.box(paint(color, 0.75), (0, rib * 0.075, 0.4), (0.296, 0.024, 0.53), bevel=0.01)
    kit.rod(RUBBER, 0.011, (0.04, -0.08, 0.73), (0.04, -0.05, 0.765), (0.04, 0.05, 0.765), (0.04, 0.08, 0.73))
    kit.rod(RUBBER, 0.011, (0.04, 0.235, 0.33), (0.04, 0.26, 0.36), (0.04, 0.26, 0.46), (0.04, 0.235, 0.49))


def gas_cylinder(kit: Kit, color: Rgb) -> None:
    """A tall propane bottle, with a foot ring and a collar around its valve."""
    r, shell = 0.18, paint(color, gloss=0.7)
    dome = [(r, 0.92), (0.165, 0.99), (0.125, 1.05), (0.07, 1.085), (0, 1.095)]
    kit.lathe(shell, (0, 0, 0), [(0, 0.04), (0.13, 0.06), (0.17, 0.1), (r, 0.15), *dome])
    kit.rod(paint(color, 0.65), 0.155, (0, 0, 0), (0, 0, 0.075))
    kit.hoop(shell, (0, 0, 1.25), 0.1, 0.04)
    kit.solid = False
    for x, y, yaw in ((-0.098, 0.0, 0), (0.045, 0.087, 60), (0.045, -0.087, -60)):
        kit.box(shell, (x, y, 1.15), (0.008, 0.06, 0.19), (0, 0, yaw))
    kit.rod(BRASS, 0.022, (0, 0, 1.09), (0, 0, 1.19))
    kit.rod(BRASS, 0.015, (0, 0, 1.15), (0.065, 0, 1.15))
    kit.rod(IRON, 0.042, (0, 0, 1.19), (0, 0, 1.21))
    kit.lathe(paint(color, 0.65), (0, 0, 0.52), [(r + 0.002, 0), (r + 0.002, 0.015)])
    for yaw, x in ((0, r + 0.002), (180, -r - 0.002)):
        kit.decal(WHITE, (x, 0, 0.76), 0.11, 0.11, (45, 0, yaw))
        kit.decal(paint((0.85, 0.1, 0.08)), (x * 1.01, 0, 0.76), 0.085, 0.085, (45, 0, yaw))
