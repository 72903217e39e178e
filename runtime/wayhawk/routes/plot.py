"""A map of a route and its fences, north up, as SVG or PNG."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from lxml import etree

from wayhawk.routes.corners import Turn
from wayhawk.routes.route import CircleFence, Fence, Points, Route
from wayhawk.wire.errors import Refused

SIZE, MARGIN = 900, 70
_BLUE, _GREEN, _RED, _BLACK = "#1f5fbf", "#1a8a4a", "#c62828", "#222222"
_MOST_TURNS_LABELLED = 40
_UNIT_CIRCLE = np.column_stack([f(np.linspace(0, 2 * np.pi, 73)) for f in (np.cos, np.sin)])


class _Stroke(NamedTuple):
    pixels: Points
    colour: str


class _Label(NamedTuple):
    text: str
    x: float
    y: float
    colour: str


def save_plot(route: Route, turns: list[Turn], path: Path) -> None:
    encode = {".svg": _svg, ".png": _png}.get(path.suffix.lower())
    if encode is None:
        raise Refused(f"cannot plot to {path}: its name must end in .svg or .png")
    path.write_bytes(encode(*_draw(route, turns)))


def _rings(fence: Fence) -> list[Points]:
    return [fence.radius * _UNIT_CIRCLE + fence.centre] if isinstance(fence, CircleFence) else fence.rings


def _draw(route: Route, turns: list[Turn]) -> tuple[list[_Stroke], list[_Label]]:
    everything = np.vstack([route.points, *(_rings(fence)[0] for fence in route.fences)])
    low, high = everything.min(axis=0), everything.max(axis=0)
    span = max(float((high - low).max()), 1.0)
    scale = (SIZE - 2 * MARGIN) / span

    def pixels(points: Points) -> Points:
        placed: Points = (points - (low + high) / 2) * [scale, -scale] + SIZE / 2
        return placed

    bar = 10.0 ** math.floor(math.log10(span / 2))
    strokes = [_Stroke(np.array([[20, SIZE - 15], [20 + bar * scale, SIZE - 15]]), _BLACK)]
    labels = [
        _Label(f"{bar:g} m", 20, SIZE - 24, _BLACK),
        _Label(f"{route.length:.1f} m. North is up. Stay inside green, outside red.", 20, 25, _BLACK),
    ]
    for fence in route.fences:
        colour = _GREEN if fence.inclusion else _RED
        rings = [pixels(ring) for ring in _rings(fence)]
        strokes += [_Stroke(ring, colour) for ring in rings]
        left, top = rings[0].min(axis=0)
        labels.append(_Label(fence.name, left, top - 6, colour))
    if len(route.points):
        line = pixels(route.points)
        strokes.append(_Stroke(line, _BLUE))
        marks = [("start", 0, -8), ("end", -1, 18)]
        if len(turns) <= _MOST_TURNS_LABELLED:
            marks += [(f"{t.direction} {abs(math.degrees(t.angle)):.0f}", t.index, -8) for t in turns]
        for text, index, drop in marks:
            strokes.append(_Stroke(line[index] + 4 * _UNIT_CIRCLE[::6], _BLUE))
            labels.append(_Label(text, line[index, 0] + 7, line[index, 1] + drop, _BLACK))
    return strokes, labels


def _svg(strokes: list[_Stroke], labels: list[_Label]) -> bytes:
    root = etree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {SIZE} {SIZE}")
    root.set("style", "font: 14px sans-serif; stroke-width: 2; stroke-linejoin: round")
    etree.SubElement(root, "rect", width=str(SIZE), height=str(SIZE), fill="white")
    for pixels, colour in strokes:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels.tolist())
        etree.SubElement(root, "polyline", points=points, fill="none", stroke=colour)
    for text, x, y, colour in labels:
        etree.SubElement(root, "text", x=f"{x:.1f}", y=f"{y:.1f}", fill=colour).text = text
    return etree.tostring(root)


def _png(strokes: list[_Stroke], labels: list[_Label]) -> bytes:
    import cv2

    def bgr(colour: str) -> list[int]:
        return list(bytes.fromhex(colour[1:])[::-1])

    image = np.full((SIZE, SIZE, 3), 255, np.uint8)
    for pixels, colour in strokes:
        cv2.polylines(image, [pixels.round().astype(np.int32)], False, bgr(colour), 2, cv2.LINE_AA)
    for text, x, y, colour in labels:
        cv2.putText(image, text, (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, 0.5, bgr(colour), 1, cv2.LINE_AA)
    return bytes(cv2.imencode(".png", image)[1].tobytes())
