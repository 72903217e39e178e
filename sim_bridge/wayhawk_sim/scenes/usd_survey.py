"""The truth about a stage: what each object is called, its label, and the space that its colliders fill."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from pxr import Usd, UsdGeom

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Floats
from wayhawk.wire.simulator import Survey
from wayhawk_sim.core.occupancy import Collider, survey_colliders
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.scenes.usd import NAME_ATTRIBUTE, WALK_ATTRIBUTE
from wayhawk_sim.scenes.usd_stage import collides, scene_prims
from wayhawk_sim.scenes.usd_voxels import fill_triangles

ENDLESS_FLOOR = 200.0
"""A flat mesh wider than this is surveyed as a plane, or it would stretch the grid and coarsen its cells."""
_TIME = Usd.TimeCode.EarliestTime()
_ALONG_Z = {"X": [1, 2, 0], "Y": [2, 0, 1], "Z": [0, 1, 2]}


def survey_stage(stage: Any) -> Survey:
    colliders, surfaces = [], []
    for prim, matrix in _placed_colliders(stage):
        owner = _owner(prim)
        names, fixed = (_name(owner),), not owner.HasAttribute(WALK_ATTRIBUTE)
        if prim.GetTypeName() != "Mesh":
            colliders.append(_primitive(prim, matrix, names, fixed))
            continue
        points, faces = _triangles(prim)
        if not len(faces):
            continue
        points = points @ matrix[:3, :3].T + matrix[:3, 3]
        low, high = points.min(axis=0), points.max(axis=0)
        middle, half = (low + high) / 2, (high - low) / 2
        if prim.GetAttribute("physics:approximation").Get() == "convexHull":
            colliders.append(Collider(names, "hull", half, middle, np.eye(3), points - middle, faces, fixed))
        elif half[2] < 1e-3 and half[:2].min() > ENDLESS_FLOOR / 2:
            colliders.append(Collider(names, "plane", np.zeros(3), middle, np.eye(3)))
        else:
            colliders.append(Collider(names, "box", half, middle, np.eye(3), fixed=False))
            surfaces += [(points, faces)] if fixed else []
    survey = survey_colliders(colliders)
    for points, faces in surfaces:
        fill_triangles(survey.occupied, (points - survey.origin) / survey.cell, faces)
    return survey


def object_name(prim: Any) -> str:
    """What tasks and contacts call the object that a collider belongs to."""
    return _name(_owner(prim))


def read_labels(stage: Any) -> dict[str, str]:
    owners = {_owner(prim) for prim in scene_prims(stage) if collides(prim)}
    return dict(sorted((_name(owner), label) for owner in owners if (label := _label(owner))))


def read_walkers(stage: Any) -> list[tuple[Walk, str]]:
    """Each with its prim's path."""
    return [
        (Walk.from_numbers(_name(prim), list(prim.GetAttribute(WALK_ATTRIBUTE).Get())), str(prim.GetPath()))
        for prim in scene_prims(stage)
        if prim.HasAttribute(WALK_ATTRIBUTE)
    ]


def _owner(prim: Any) -> Any:
    """The nearest labelled prim at or above the collider, else the nearest placed asset, else itself."""
    lineage = [prim.GetStage().GetPrimAtPath(path) for path in reversed(prim.GetPath().GetPrefixes())]
    for ancestor in lineage:
        if ancestor.HasAttribute(NAME_ATTRIBUTE) or _label(ancestor):
            return ancestor
    for ancestor in lineage[:-1]:
        placed = ancestor.HasAuthoredReferences() or ancestor.HasAuthoredPayloads()
        if placed or Usd.ModelAPI(ancestor).GetKind() == "component":
            return ancestor
    return prim


def _name(owner: Any) -> str:
    return str(owner.GetAttribute(NAME_ATTRIBUTE).Get() or owner.GetPath())


def _label(prim: Any) -> str | None:
    if labels := prim.GetAttribute("semantics:labels:class").Get():
        return str(labels[0])
    for attribute in prim.GetAuthoredPropertiesInNamespace("semantic"):
        if attribute.GetBaseName() == "semanticType" and attribute.Get() == "class":
            return str(prim.GetAttribute(f"{attribute.GetNamespace()}:semanticData").Get() or "") or None
    return None


def _placed_colliders(stage: Any) -> Iterator[tuple[Any, Floats]]:
    cache = UsdGeom.XformCache(_TIME)

    def world(prim: Any) -> Floats:
        return np.array(cache.GetLocalToWorldTransform(prim)).T

    instancer = None
    for prim in scene_prims(stage):
        if instancer is not None and prim.GetPath().HasPrefix(instancer.GetPath()):
            continue
        if collides(prim):
            yield prim, world(prim)
        elif prim.IsA(UsdGeom.PointInstancer):
            instancer = UsdGeom.PointInstancer(prim)
            placements = instancer.ComputeInstanceTransformsAtTime(
                _TIME, _TIME, applyMask=instancer.IgnoreMask
            )
            roots = [stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
            shown = instancer.ComputeMaskAtTime(_TIME) or [True] * len(placements)
            indices = instancer.GetProtoIndicesAttr().Get(_TIME) or ()
            for placement, index, present in zip(placements, indices, shown, strict=False):
                root = roots[index]
                for part in (
                    filter(collides, Usd.PrimRange(root, Usd.TraverseInstanceProxies())) if present else ()
                ):
                    yield (
                        part,
                        world(prim) @ np.array(placement).T @ np.linalg.solve(world(root), world(part)),
                    )


def _triangles(prim: Any) -> tuple[Floats, Any]:
    mesh = UsdGeom.Mesh(prim)
    points = np.array(mesh.GetPointsAttr().Get(_TIME) or (), float).reshape(-1, 3)
    counts = np.array(mesh.GetFaceVertexCountsAttr().Get(_TIME) or (), int)
    indices = np.array(mesh.GetFaceVertexIndicesAttr().Get(_TIME) or (), np.int32)
    in_range = ((indices >= 0) & (indices < len(points))).all() and (counts >= 0).all()
    if not (in_range and counts.sum() == len(indices) and np.isfinite(points).all()):
        raise Refused(f"the mesh {prim.GetPath()} is damaged: its faces and points do not agree")
    fans = np.maximum(counts - 2, 0)
    first = np.repeat(np.cumsum(counts) - counts, fans)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(fans) - fans, fans)
    return points, indices[np.column_stack([first, second, second + 1])]


def _primitive(prim: Any, matrix: Floats, names: tuple[str, ...], fixed: bool) -> Collider:
    def value(name: str) -> Any:
        return prim.GetAttribute(name).Get(_TIME)

    axes = matrix[:3, _ALONG_Z[value("axis") or "Z"]]
    scale = np.maximum(np.linalg.norm(axes, axis=0), 1e-12)
    shape: Literal["box", "cylinder", "capsule", "ellipsoid", "plane"]
    match prim.GetTypeName():
        case "Cube":
            shape, size = "box", scale * value("size") / 2
        case "Sphere":
            shape, size = "ellipsoid", scale * value("radius")
        case "Plane":
            shape, size = "plane", np.zeros(3)
        case kind:  # A cone counts as the cylinder around it.
            radius = scale[:2].max() * value("radius")
            shape = "capsule" if kind == "Capsule" else "cylinder"
            size = np.array([radius, radius, scale[2] * value("height") / 2])
    return Collider(names, shape, size, matrix[:3, 3], axes / scale, fixed=fixed)
