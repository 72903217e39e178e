"""A small modelling kit. Sizes here are whole lengths and angles are degrees, as on a drawing."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from wayhawk.wire.messages import Point
from wayhawk_sim.scenes import meshing
from wayhawk_sim.scenes.model import Material, Mesh, Part, Quaternion, Shape
from wayhawk_sim.scenes.palette import RUBBER

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
ORIGIN = (0.0, 0.0, 0.0)
SIDES = (-1, 1)
CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


def _turned(turn: Point) -> Quaternion:
    """Roll about x, then pitch about y, then yaw about z."""
    (cr, sr), (cp, sp), (cy, sy) = (
        (math.cos(math.radians(a) / 2), math.sin(math.radians(a) / 2)) for a in turn
    )
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def _pointing(axis: Point) -> Quaternion:
    """Turns z onto the axis."""
    x, y, z = axis
    return _turned((0.0, math.degrees(math.atan2(math.hypot(x, y), z)), math.degrees(math.atan2(y, x))))


def _between(a: Point, b: Point) -> tuple[Point, Quaternion, float]:
    centre = ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2)
    return centre, _pointing((b[0] - a[0], b[1] - a[1], b[2] - a[2])), math.dist(a, b) / 2


def _times(point: Point, scale: float) -> Point:
    return point[0] * scale, point[1] * scale, point[2] * scale


def scaled(parts: Sequence[Part], scale: float) -> tuple[Part, ...]:
    return tuple(
        replace(
            part,
            size=_times(part.size, scale),
            position=_times(part.position, scale),
            mesh=part.mesh and replace(part.mesh, vertices=part.mesh.vertices * scale),
        )
        for part in parts
    )


class Kit:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.solid = True
        """Turned off for details that lie on or within what already collides: each collider slows a step."""

    def collider(self, centre: Point, size: Point, turn: Point = ORIGIN) -> None:
        self.parts.append(Part("box", _times(size, 0.5), centre, _turned(turn), visual=False))

    def box(
        self, paint: Material, centre: Point, size: Point, turn: Point = ORIGIN, bevel: float = 0.0
    ) -> None:
        half = _times(size, 0.5)
        self._add(
            paint, "box", half, centre, _turned(turn), meshing.rounded_box(half, bevel) if bevel else None
        )

    def bar(self, paint: Material, a: Point, b: Point, depth: float, width: float) -> None:
        """A plank from a to b, whose width lies level."""
        centre, orientation, half = _between(a, b)
        self._add(paint, "box", (depth / 2, width / 2, half), centre, orientation)

    def rod(self, paint: Material, radius: float, *points: Point) -> None:
        for a, b in pairwise(points):
            centre, orientation, half = _between(a, b)
            overlap = 0.4 * radius if len(points) > 2 else 0.0  # Closes the gap at a bend.
            self._add(paint, "cylinder", (radius, radius, half + overlap), centre, orientation)

    def limb(self, paint: Material, a: Point, b: Point, radius_a: float, radius_b: float) -> None:
        centre, orientation, half = _between(a, b)
        radius = max(radius_a, radius_b)
        mesh = meshing.capsule(radius_a, radius_b, half, meshing.sides_for(radius))
        self._add(paint, "capsule", (radius, radius, half), centre, orientation, mesh)

    def blob(self, paint: Material, centre: Point, size: Point, turn: Point = ORIGIN) -> None:
        sphere = meshing.capsule(0.5, 0.5, 0.0, meshing.sides_for(max(size) / 2))
        self.mesh(paint, meshing.stretched(sphere, size), centre, turn)

    def lathe(self, paint: Material, centre: Point, profile: meshing.Outline, axis: Point = Z) -> None:
        mesh = meshing.lathe(tuple(profile), meshing.sides_for(max(radius for radius, _ in profile)))
        self._add(paint, "mesh", ORIGIN, centre, _pointing(axis), mesh)

    def hoop(self, paint: Material, centre: Point, radius: float, thickness: float, axis: Point = Z) -> None:
        angles = [k * math.tau / 4 for k in range(5)]
        profile = [(radius + thickness / 2 * math.cos(a), thickness / 2 * math.sin(a)) for a in angles]
        mesh = meshing.lathe(tuple(profile), meshing.sides_for(radius))
        outer = radius + thickness / 2
        self._add(paint, "cylinder", (outer, outer, thickness / 2), centre, _pointing(axis), mesh)

    def wheel(self, hub: Material, centre: Point, radius: float, width: float) -> None:
        """Rolls along x."""
        r, h = radius, width / 2
        tyre = ((0.55 * r, -h), (0.88 * r, -h), (r, -0.55 * h), (r, 0.55 * h), (0.88 * r, h), (0.55 * r, h))
        sides = meshing.sides_for(radius)
        self._add(RUBBER, "cylinder", (r, r, h), centre, _pointing(Y), meshing.lathe(tyre, sides))
        disc = meshing.lathe(
            (
                (0, -1.05 * h),
                (0.3 * r, -0.7 * h),
                (0.57 * r, -h),
                (0.57 * r, h),
                (0.3 * r, 0.7 * h),
                (0, 1.05 * h),
            ),
            sides,
        )
        self.parts.append(Part("mesh", ORIGIN, centre, _pointing(Y), hub, collides=False, mesh=disc))

    def slab(self, paint: Material, outline: meshing.Outline, width: float, y: float = 0.0) -> None:
        """A convex side view of (x, z) points, anticlockwise with x to the right, given a width in y."""
        near, far = (np.array([(x, y + side * width / 2, z) for x, z in outline]) for side in SIDES)
        self.mesh(paint, meshing.loft(far, near))

    def tub(
        self,
        paint: Material,
        base: Point,
        bottom: tuple[float, float],
        top: tuple[float, float],
        height: float,
    ) -> None:
        """A tapering box with cut corners."""
        cut = ((-0.8, -1), (0.8, -1), (1, -0.8), (1, 0.8), (0.8, 1), (-0.8, 1), (-1, 0.8), (-1, -0.8))
        low, high = (
            np.array([(x * size[0] / 2, y * size[1] / 2, z) for x, y in cut])
            for size, z in ((bottom, 0.0), (top, height))
        )
        self.mesh(paint, meshing.loft(low, high), base)

    def decal(
        self, paint: Material, centre: Point, width: float, height: float, turn: Point = ORIGIN
    ) -> None:
        """A picture that faces +x until it is turned."""
        quad = meshing.polygon([(0.0, y * width / 2, z * height / 2) for y, z in CORNERS])
        self.parts.append(Part("mesh", ORIGIN, centre, _turned(turn), paint, collides=False, mesh=quad))

    def sheet(self, paint: Material, corners: Sequence[Point]) -> None:
        """Flat, convex and seen from both sides. It has no volume, so it never collides."""
        both = meshing.merge([meshing.polygon(corners), meshing.polygon(corners[::-1])])
        self.parts.append(Part("mesh", ORIGIN, material=paint, collides=False, mesh=both))

    def mesh(self, paint: Material, mesh: Mesh, centre: Point = ORIGIN, turn: Point = ORIGIN) -> None:
        self._add(paint, "mesh", ORIGIN, centre, _turned(turn), mesh)

    def _add(
        self,
        paint: Material,
        shape: Shape,
        size: Point,
        centre: Point,
        orientation: Quaternion,
        look: Mesh | None = None,
    ) -> None:
        if look is None or shape == "mesh":
            self.parts.append(Part(shape, size, centre, orientation, paint, collides=self.solid, mesh=look))
            return
        self.parts.append(Part("mesh", ORIGIN, centre, orientation, paint, collides=False, mesh=look))
        if self.solid:
            self.parts.append(Part(shape, size, centre, orientation, visual=False))
