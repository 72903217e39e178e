"""Shapes as triangles. Few of them: a software renderer pays for each one in every frame."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wayhawk.wire.messages import Floats, Point
from wayhawk_sim.scenes.model import Body, Material, Mesh, Part

Outline = Sequence[tuple[float, float]]

CREASE = math.cos(math.radians(50))
"""A lathe's profile is shaded smoothly across bends gentler than this."""


def sides_for(radius: float) -> int:
    return 6 if radius < 0.025 else 8 if radius < 0.06 else 12 if radius < 0.16 else 18


def merge(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]).astype(
            np.int32
        ),
    )


def stretched(mesh: Mesh, scale: Point) -> Mesh:
    normals = mesh.normals / scale
    return Mesh(
        mesh.vertices * scale, normals / np.linalg.norm(normals, axis=1)[:, None], mesh.uv, mesh.faces
    )


def polygon(corners: Sequence[Point] | Floats) -> Mesh:
    """Flat and convex. A quadrilateral that starts at its bottom left shows a texture upright."""
    points = np.array(corners, float)
    (ax, ay, az), (bx, by, bz) = (points[1:3] - points[0]).tolist()
    normal = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    uv = np.resize([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]], (len(points), 2))
    fan = np.array([(0, k, k + 1) for k in range(1, len(points) - 1)], np.int32)
    return Mesh(points, np.tile(normal / np.linalg.norm(normal), (len(points), 1)), uv, fan)


def loft(bottom: Floats, top: Floats) -> Mesh:
    """A flat-shaded solid between two convex outlines, each anticlockwise as seen from beyond the top."""
    count = len(bottom)
    walls = [
        polygon([bottom[k], bottom[(k + 1) % count], top[(k + 1) % count], top[k]]) for k in range(count)
    ]
    return merge([*walls, polygon(top), polygon(bottom[::-1])])


@lru_cache(maxsize=512)
def lathe(profile: tuple[tuple[float, float], ...], sides: int) -> Mesh:
    """Spins (radius, z) points about z. The outside is on the right as the profile is followed."""
    points = np.array(profile)
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    facing = np.column_stack([steps[:, 1], -steps[:, 0]]) / lengths[:, None]
    along = np.concatenate([[0], np.cumsum(lengths)]) / lengths.sum()
    rings, bands = [(*points[0], *facing[0], 0.0)], []
    for index, normal in enumerate(facing):
        bands.append(len(rings) - 1)
        point, following = points[index + 1], facing[min(index + 1, len(facing) - 1)]
        if normal @ following > CREASE:
            rings.append(
                (*point, *(normal + following) / np.linalg.norm(normal + following), along[index + 1])
            )
        else:
            rings += [(*point, *normal, along[index + 1]), (*point, *following, along[index + 1])]
    radius, z, outward, upward, v = np.array(rings).T[:, :, None]
    u = np.linspace(0, 1, sides + 1)
    cos, sin = np.cos(u * math.tau), np.sin(u * math.tau)

    def grid(*columns: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns))

    faces = []
    for band in bands:
        low = band * (sides + 1) + np.arange(sides)
        high = low + sides + 1
        if radius[band, 0] > 1e-9:
            faces.append(np.column_stack([low, low + 1, high + 1]))
        if radius[band + 1, 0] > 1e-9:
            faces.append(np.column_stack([low, high + 1, high]))
    vertices, normals = grid(radius * cos, radius * sin, z), grid(outward * cos, outward * sin, upward)
    return Mesh(vertices, normals, grid(u, v), np.concatenate(faces).astype(np.int32))


def capsule(low_radius: float, high_radius: float, half_length: float, sides: int) -> Mesh:
    angles = np.linspace(0, math.pi / 2, max(sides // 4, 2) + 1).tolist()
    low = [(low_radius * math.sin(a), -half_length - low_radius * math.cos(a)) for a in angles]
    high = [(high_radius * math.sin(a), half_length + high_radius * math.cos(a)) for a in reversed(angles)]
    profile = low + high
    return lathe((profile[0], *(b for a, b in pairwise(profile) if math.dist(a, b) > 1e-9)), sides)


_SQUARE = np.array([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]])
_CUBE = loft(_SQUARE - (0, 0, 1), _SQUARE + np.array([0, 0, 1]))


def rounded_box(half: Point, radius: float) -> Mesh:
    """Each face keeps its own normal and the bevels blend between them, so one bevel looks round."""
    radius = min(radius, 0.98 * min(half))
    corners, normals = _CUBE.vertices, _CUBE.normals
    return Mesh(corners * (np.array(half) - radius) + radius * normals, normals, _CUBE.uv, _BEVELLED_FACES)


def _bevelled_faces() -> list[tuple[int, int, int]]:
    corners, normals = _CUBE.vertices, _CUBE.normals
    twins = [np.flatnonzero((corners == corner).all(axis=1)).tolist() for corner in corners]
    faces = [*map(tuple, _CUBE.faces.tolist()), *sorted(set(map(tuple, twins)))]
    for start in range(24):
        end = start // 4 * 4 + (start + 1) % 4
        a, b = next((a, b) for a in twins[start] for b in twins[end] if a // 4 == b // 4 != start // 4)
        if a > start:
            faces += [(start, a, b), (start, b, end)]
    points = corners + normals
    inward = [np.linalg.det(points[list(face)]) < 0 for face in faces]
    return [face[::-1] if flip else face for face, flip in zip(faces, inward, strict=True)]


_BEVELLED_FACES = np.array(_bevelled_faces(), np.int32)


def _shape_mesh(part: Part) -> Mesh:
    radius, _, half = part.size
    if part.mesh is not None:
        return part.mesh
    if part.shape == "box":
        return Mesh(_CUBE.vertices * part.size, _CUBE.normals, _CUBE.uv, _CUBE.faces)
    if part.shape == "cylinder":
        unit = lathe(((0, -1), (1, -1), (1, 1), (0, 1)), sides_for(radius))
        return Mesh(unit.vertices * part.size, unit.normals, unit.uv, unit.faces)
    return capsule(radius, radius, half if part.shape == "capsule" else 0.0, sides_for(radius))


def tessellate(part: Part) -> Mesh:
    """In the body's frame, with the texture's span applied."""
    mesh, rotation = _shape_mesh(part), part.rotation
    vertices, normals, uv = mesh.vertices @ rotation.T + part.position, mesh.normals @ rotation.T, mesh.uv
    texture = part.material.texture
    if texture is not None and texture.span is not None:
        plane = np.array([[1, 2], [0, 2], [0, 1]])[np.abs(normals).argmax(axis=1)]
        uv = np.take_along_axis(vertices, plane, axis=1) / texture.span
    return Mesh(vertices, normals, uv, mesh.faces)


def visual_meshes(body: Body) -> dict[Material, Mesh]:
    """One mesh for each material, in the body's frame: far fewer draw calls than parts."""
    groups: dict[Material, list[Mesh]] = {}
    for part in body.parts:
        if part.visual:
            groups.setdefault(part.material, []).append(tessellate(part))
    return {material: merge(meshes) for material, meshes in groups.items()}
