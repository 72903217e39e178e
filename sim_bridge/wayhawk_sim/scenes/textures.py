"""Procedural textures. Most are pale and grey, so that a material's colour tints them."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from wayhawk.wire.messages import Floats
from wayhawk_sim.core.stereo import smooth_noise
from wayhawk_sim.scenes.model import Rgb, Texture

Stroke = Sequence[tuple[float, float]]

_INK = (0.06, 0.06, 0.06)
# Strokes on a grid 2 wide and 4 high, each point as the digits x, y from the top left.
_LETTERS = {
    "A": "041024 0323",
    "C": "211001031423",
    "E": "20000424 0212",
    "F": "200004 0212",
    "I": "1014",
    "L": "000424",
    "N": "04002420",
    "O": "10010314232110",
    "R": "0400102112021224",
    "T": "0020 1014",
    "U": "0003142320",
    "W": "0004122420",
}


def texture(name: str, image: Floats, span: float | None = None) -> Texture:
    """From grey or RGB values of 0 to 1."""
    rgb = np.broadcast_to(np.atleast_3d(image), (*image.shape[:2], 3))
    return Texture(name, np.ascontiguousarray(np.clip(rgb, 0, 1) * 255, np.uint8), span)


def mottle(seed: int, side: int, *layers: tuple[float, float]) -> Floats:
    """The sum of tiling noise layers, each a blur in pixels and a strength."""
    random = np.random.default_rng(seed)
    fields = [strength * smooth_noise(random, side, side, blur) for blur, strength in layers]
    return np.asarray(np.sum(fields, axis=0, dtype=float))


def _draw(image: Floats, stroke: Stroke, width: float, color: Rgb = _INK) -> None:
    rows, columns = np.indices(image.shape[:2])
    for (x, y), (end_x, end_y) in pairwise(stroke):
        dx, dy = end_x - x, end_y - y
        along = np.clip(((columns - x) * dx + (rows - y) * dy) / max(dx * dx + dy * dy, 1e-9), 0, 1)
        cover = np.clip(width / 2 + 0.5 - np.hypot(columns - x - along * dx, rows - y - along * dy), 0, 1)
        image += cover[..., None] * (color - image)


def _write(image: Floats, text: str, middle: float, top: float, unit: float, color: Rgb = _INK) -> None:
    left = middle - (3.2 * len(text) - 1.2) * unit / 2
    for index, letter in enumerate(text):
        for digits in _LETTERS.get(letter, "").split():
            points = zip(digits[::2], digits[1::2], strict=True)
            stroke = [(left + (3.2 * index + int(x)) * unit, top + 1.2 * int(y) * unit) for x, y in points]
            _draw(image, stroke, 0.8 * unit, color)


@cache
def wood() -> Texture:
    grain = np.repeat(mottle(1, 128, (0.6, 0.05), (2.5, 0.04))[:, :8], 16, axis=1)
    return texture("wood", 0.88 + (grain + np.roll(grain, 8, axis=1)) / 2 + mottle(2, 128, (9, 0.025)), 0.7)


@cache
def carton() -> Texture:
    image = (0.97 + mottle(3, 128, (0.7, 0.01), (14, 0.015)))[..., None] * (0.78, 0.61, 0.42)
    image[:40, 55:73] = (0.66, 0.48, 0.28)
    image[76:104, 80:116] = 0.95
    image[90:100, 84:112][:, np.random.default_rng(3).random(28) < 0.55] = 0.15
    image[80:85:3, 84:106] = 0.35
    for x in (18, 32):
        _draw(image, [(x, 110), (x, 92), (x - 4, 98), (x, 92), (x + 4, 98)], 1.6, (0.25, 0.2, 0.15))
    image[[0, 1, -1]] *= 0.55
    image[:, [0, -1]] *= 0.55
    return texture("carton", image)


@cache
def stretch_wrap() -> Texture:
    creases = np.repeat(mottle(4, 128, (0.9, 0.05), (4, 0.04))[:, :1], 128, axis=1)
    slanted = np.stack([np.roll(creases[:, x], x // 9) for x in range(128)], axis=1)
    cartons = np.tile(carton().pixels[::2, ::2] / 255, (2, 2, 1))
    film = np.clip(0.68 + 2.2 * slanted + mottle(5, 128, (8, 0.05)), 0, 1)[..., None]
    return texture("stretch_wrap", cartons * (1 - film) + film * (0.9, 0.92, 0.95))


@cache
def cladding() -> Texture:
    ribs = np.tile(np.interp(np.arange(32), [0, 18, 20, 23, 28, 31], [0.95, 0.95, 0.78, 0.9, 1.0, 0.95]), 4)
    return texture("cladding", ribs + mottle(6, 128, (12, 0.008)), 1.2)


@cache
def blockwork() -> Texture:
    image = 0.92 + mottle(7, 128, (0.6, 0.02), (9, 0.015))
    for course in range(4):
        image[32 * course : 32 * course + 2] *= 0.8
        image[32 * course : 32 * course + 32, 32 * (course % 2) :: 64] *= 0.75
    return texture("blockwork", image, 0.9)


@cache
def shutter() -> Texture:
    return texture("shutter", np.tile(np.linspace(1.0, 0.7, 16)[:, None], (4, 64)), 0.7)


@cache
def fabric() -> Texture:
    return texture("fabric", 0.92 + mottle(8, 64, (0.5, 0.04), (6, 0.015)), 0.4)


@cache
def tread() -> Texture:
    rows, columns = np.indices((64, 512))
    grooves = ((columns + abs(rows - 31.5)) % 16 < 4) | (rows % 9 == 0)
    return texture("tread", np.where(grooves & (abs(rows - 31.5) < 13), 0.25, 0.9))


@cache
def wet_floor_warning() -> Texture:
    image = np.ones((160, 80, 3))
    _write(image, "CAUTION", 40, 10, 3.2, (0.75, 0.05, 0.05))
    _draw(image, [(40, 36), (74, 102), (6, 102), (40, 36)], 3.5)
    _draw(image, [(46, 62), (46, 62)], 8)
    for limb in (
        [(44, 68), (41, 81), (31, 84), (24, 91)],
        [(41, 81), (43, 88), (36, 94)],
        [(32, 69), (44, 70), (53, 78)],
    ):
        _draw(image, limb, 3.6)
    _draw(image, [(24, 97), (58, 97)], 1.5)
    _write(image, "WET", 40, 111, 3.6)
    _write(image, "FLOOR", 40, 135, 3.6)
    return texture("wet_floor_warning", image)


@cache
def extinguisher_label() -> Texture:
    image = np.ones((48, 128, 3)) * (0.82, 0.09, 0.08)
    for middle in (32, 96):
        image[2:46, middle - 20 : middle + 20] = 0.95
        _write(image, "FIRE", middle, 6, 2.6, (0.75, 0.05, 0.05))
        image[24:31:3, middle - 16 : middle + 16] = 0.25
        for left in (-16, -4, 8):
            image[34:43, middle + left : middle + left + 8] = (0.1, 0.2, 0.55)
    return texture("extinguisher_label", image)
