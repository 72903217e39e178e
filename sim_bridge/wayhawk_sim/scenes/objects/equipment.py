"""Safety gear, spares and the people who use them."""

from wayhawk_sim.scenes import meshing, textures
from wayhawk_sim.scenes.kit import SIDES, Kit, X
from wayhawk_sim.scenes.model import Material, Rgb
from wayhawk_sim.scenes.palette import BRASS, COLORS, IRON, RUBBER, STEEL, WHITE, paint


def traffic_cone(kit: Kit, color: Rgb) -> None:
    def radius(z: float) -> float:
        return 0.15 - 0.165 * z

    kit.box(paint(color, 0.85), (0, 0, 0.02), (0.4, 0.4, 0.04), bevel=0.012)
    kit.lathe(paint(color), (0, 0, 0), [(radius(0.04), 0.04), (radius(0.75), 0.75), (0, 0.75)])
    kit.solid = False
    for low, high in ((0.27, 0.38), (0.48, 0.61)):
        band = meshing.lathe(((radius(low) + 0.002, low), (radius(high) + 0.002, high)), 12)
        kit.mesh(WHITE, band)


def ladder(kit: Kit, color: Rgb) -> None:
    """A stepladder, standing open."""
    rail, height = paint(color, gloss=0.6), 1.9
    kit.box(RUBBER, (0, 0, height), (0.2, 0.42, 0.06), bevel=0.012)
    for end in SIDES:
        for side in SIDES:
            kit.bar(rail, (end * 0.55, side * 0.3, 0.02), (end * 0.05, side * 0.18, height), 0.075, 0.035)
        for step in range(1, 7):
            share = step / 6.8
            kit.box(
                STEEL, (end * (0.55 - 0.5 * share), 0, height * share), (0.085, 0.6 - 0.24 * share, 0.035)
            )
    kit.solid = False
    for side in SIDES:
        kit.box(IRON, (0, side * 0.26, 0.9), (0.62, 0.008, 0.025))
        for end in SIDES:
            kit.box(RUBBER, (end * 0.548, side * 0.3, 0.03), (0.1, 0.05, 0.06))


def fire_extinguisher(kit: Kit, color: Rgb) -> None:
    r = 0.1
    shell = [(0, 0), (r, 0), (r, 0.5), (0.088, 0.55), (0.055, 0.59), (0.025, 0.605), (0, 0.605)]
    kit.lathe(paint(color, gloss=0.8), (0, 0, 0), shell)
    kit.bar(RUBBER, (0, -0.02, 0.675), (0, 0.14, 0.73), 0.016, 0.03)
    kit.rod(RUBBER, 0.013, (0, -0.02, 0.645), (0, -0.09, 0.64), (0, -0.135, 0.57), (0, -0.135, 0.3))
    kit.solid = False
    kit.lathe(RUBBER, (0, -0.135, 0.16), [(0, 0), (0.03, 0), (0.014, 0.15)])
    kit.bar(RUBBER, (0, 0, 0.655), (0, 0.13, 0.635), 0.016, 0.03)
    kit.rod(BRASS, 0.021, (0, 0, 0.6), (0, 0, 0.68))
    kit.lathe(WHITE, (0.02, 0, 0.64), [(0.022, 0), (0.022, 0.015), (0, 0.015)], X)
    kit.rod(RUBBER, r + 0.004, (0, 0, 0), (0, 0, 0.045))
    label = meshing.lathe(((r + 0.002, 0.2), (r + 0.002, 0.44)), 12)
    kit.mesh(Material((1, 1, 1), textures.extinguisher_label()), label, turn=(0, 0, -90))


def wet_floor_sign(kit: Kit, color: Rgb) -> None:
    plastic = paint(color)
    kit.collider((0, 0, 0.36), (0.36, 0.36, 0.72))
    kit.solid = False
    kit.box(plastic, (0, 0, 0.7), (0.04, 0.3, 0.04), bevel=0.012)
    for end in SIDES:
        kit.bar(plastic, (end * 0.155, 0, 0.06), (end * 0.028, 0, 0.63), 0.016, 0.3)
        for side in SIDES:
            kit.bar(plastic, (end * 0.168, side * 0.155, 0.0), (end * 0.01, side * 0.12, 0.7), 0.024, 0.055)
        face = Material(color, textures.wet_floor_warning())
        kit.decal(face, (end * 0.106, 0, 0.348), 0.26, 0.55, (0, -12.56, 90 - 90 * end))


def stack_of_tyres(kit: Kit, color: Rgb) -> None:
    rubber = Material(paint(color, 1.6).color, textures.tread(), gloss=0.35)
    section = [
        (0.2, 0.03),
        (0.25, 0.0),
        (0.31, 0.015),
        (0.335, 0.055),
        (0.335, 0.155),
        (0.31, 0.195),
        (0.25, 0.21),
        (0.2, 0.18),
    ]
    for level, (x, y) in enumerate([(0.0, 0.0), (0.03, -0.02), (-0.02, 0.025), (0.025, 0.03)]):
        kit.solid = True
        kit.lathe(rubber, (x, y, 0.208 * level), section)
        kit.solid = False
        kit.lathe(paint(color, 0.3, 0), (x, y, 0.208 * level), [(0.2, 0.19), (0.21, -0.02 if level else 0.0)])


def person(kit: Kit, color: Rgb) -> None:
    """A worker in a hard hat; the colour is the vest's."""
    skin, shirt = paint((0.85, 0.63, 0.5), gloss=0.1), paint((0.3, 0.38, 0.5), gloss=0.05)
    trousers, vest, hair = (
        paint((0.15, 0.2, 0.33), gloss=0.05),
        paint(color, gloss=0.1),
        paint((0.22, 0.15, 0.1)),
    )
    kit.collider((0.02, 0, 0.74), (0.36, 0.58, 1.48))
    kit.collider((0.02, 0, 1.64), (0.28, 0.23, 0.32))
    kit.solid = False

    def trunk(material: Material, *profile: tuple[float, float]) -> None:
        kit.mesh(material, meshing.stretched(meshing.lathe(profile, 12), (0.66, 1, 1)))

    trunk(trousers, (0, 0.82), (0.16, 0.86), (0.18, 0.94), (0.165, 1.02))
    trunk(vest, (0.185, 0.98), (0.17, 1.12), (0.195, 1.32), (0.19, 1.42), (0.13, 1.485), (0.05, 1.51))
    trunk(STEEL, (0.179, 1.08), (0.174, 1.12))
    trunk(STEEL, (0.185, 1.2), (0.19, 1.24))
    kit.rod(skin, 0.048, (0, 0, 1.48), (0.01, 0, 1.58))
    kit.blob(skin, (0.02, 0, 1.645), (0.19, 0.155, 0.23))
    kit.blob(hair, (-0.012, 0, 1.67), (0.17, 0.162, 0.18))
    kit.blob(skin, (0.113, 0, 1.635), (0.035, 0.028, 0.048))
    kit.box(paint((0.55, 0.28, 0.25)), (0.098, 0, 1.59), (0.012, 0.045, 0.009))
    kit.lathe(
        paint(COLORS["white"]),
        (0.015, 0, 1.7),
        [(0, 0), (0.125, 0), (0.1, 0.015), (0.088, 0.06), (0.05, 0.092), (0, 0.1)],
    )
    for side in SIDES:
        stride = 0.05 * side
        kit.blob(hair, (0.101, side * 0.033, 1.663), (0.016, 0.026, 0.016))
        kit.limb(trousers, (0, side * 0.085, 0.88), (0.02 + stride / 2, side * 0.105, 0.5), 0.092, 0.068)
        kit.limb(
            trousers, (0.02 + stride / 2, side * 0.105, 0.5), (stride - 0.02, side * 0.12, 0.13), 0.066, 0.052
        )
        kit.box(hair, (stride + 0.025, side * 0.125, 0.045), (0.27, 0.1, 0.09), (0, 0, side * 8), bevel=0.035)
        elbow, wrist = (-0.02 - stride / 2, side * 0.245, 1.14), (0.06 - stride, side * 0.255, 0.92)
        kit.limb(shirt, (0, side * 0.195, 1.41), elbow, 0.059, 0.047)
        kit.limb(skin, elbow, wrist, 0.042, 0.029)
        kit.blob(skin, (wrist[0] + 0.015, wrist[1], 0.85), (0.08, 0.04, 0.14))
