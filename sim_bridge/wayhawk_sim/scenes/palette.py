"""Named colours, and the materials that many models share."""

from wayhawk_sim.scenes.model import Material, Rgb

COLORS: dict[str, Rgb] = {
    "red": (0.82, 0.09, 0.08),
    "orange": (1.0, 0.42, 0.05),
    "yellow": (0.98, 0.8, 0.08),
    "green": (0.12, 0.55, 0.2),
    "blue": (0.1, 0.3, 0.8),
    "brown": (0.62, 0.43, 0.25),
    "white": (0.95, 0.95, 0.94),
    "grey": (0.52, 0.53, 0.55),
    "black": (0.13, 0.13, 0.14),
}

RUBBER = Material((0.1, 0.1, 0.11), gloss=0.25)
STEEL = Material((0.74, 0.76, 0.79), gloss=0.7)
IRON = Material((0.23, 0.24, 0.26), gloss=0.4)
BRASS = Material((0.8, 0.64, 0.25), gloss=0.8)
WHITE = Material(COLORS["white"], gloss=0.3)


def paint(color: Rgb, shade: float = 1.0, gloss: float = 0.45) -> Material:
    return Material((color[0] * shade, color[1] * shade, color[2] * shade), gloss=gloss)
