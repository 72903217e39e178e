"""Any USD file as a stage to fly in: metres, Z up, everything solid and still. The file is never changed."""

import math
from collections.abc import Iterator
from typing import Any

from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdLux, UsdPhysics

from wayhawk.wire.errors import Refused
from wayhawk_sim.scenes.usd import FLOOR_LIGHT, FORMAT_KEY, FORMAT_VERSION, NAME_ATTRIBUTE, set_conventions

SOLID_TYPES = ("Mesh", "Cube", "Sphere", "Cylinder", "Capsule", "Cone", "Plane")
OWN_ROOT = "/Wayhawk"
"""Holds what the simulator adds, and is no part of the scene."""


def open_for_flight(source: str) -> Any:
    """A stage in memory over the file or URL, whose prims keep their paths."""
    try:
        layer = Sdf.Layer.FindOrOpen(source)
    except Tf.ErrorException as error:
        raise Refused(f"cannot open {source} as USD: {error.args[0].commentary.strip()[:300]}") from None
    if not layer:
        raise Refused(f"cannot open {source} as USD: it is missing or unreadable, or not named .usd*")
    layer.Reload()
    if (version := layer.customLayerData.get(FORMAT_KEY, FORMAT_VERSION)) != FORMAT_VERSION:
        raise Refused(f"{source} has scene format {version}, not {FORMAT_VERSION}: write it again")
    original = Usd.Stage.OpenMasked(layer, Usd.StagePopulationMask())
    scale, y_up = (
        UsdGeom.GetStageMetersPerUnit(original),
        UsdGeom.GetStageUpAxis(original) == UsdGeom.Tokens.y,
    )
    if not 0 < scale < math.inf:
        raise Refused(f"{source} gives metersPerUnit as {scale}")

    stage = Usd.Stage.CreateInMemory()
    stage.GetRootLayer().subLayerPaths.append(layer.realPath or layer.identifier)
    set_conventions(stage)
    if stage.GetPrimAtPath(OWN_ROOT):
        raise Refused(f"{source} has a prim at {OWN_ROOT}, which the simulator needs: rename it")
    if y_up or scale != 1:
        _convert(
            stage, Gf.Matrix4d().SetScale(scale) * Gf.Matrix4d().SetRotate(Gf.Rotation((1, 0, 0), 90 * y_up))
        )
    for path in [prim.GetPath() for prim in _foreign_prims(stage)]:
        if prim := stage.GetPrimAtPath(path):
            _make_solid_and_still(prim)
    prims = list(scene_prims(stage))
    if not any(map(collides, prims)):
        raise Refused(
            f"{source} has no geometry; if it refers to other files, check that they can be reached"
        )
    if not any(prim.HasAPI(UsdLux.LightAPI) for prim in prims):
        UsdLux.DomeLight.Define(stage, f"{OWN_ROOT}/Sky").CreateIntensityAttr(FLOOR_LIGHT / math.pi)
    return stage


def scene_prims(stage: Any) -> Iterator[Any]:
    for root in stage.GetPseudoRoot().GetChildren():
        if root.GetPath() != Sdf.Path(OWN_ROOT):
            yield from Usd.PrimRange(root, Usd.TraverseInstanceProxies())


def collides(prim: Any) -> bool:
    if prim.GetTypeName() not in SOLID_TYPES or not prim.HasAPI(UsdPhysics.CollisionAPI):
        return False
    return bool(UsdPhysics.CollisionAPI(prim).GetCollisionEnabledAttr().Get())


def _foreign_prims(stage: Any) -> Iterator[Any]:
    """All but the bodies that Wayhawk wrote, whose colliders are already as they should be."""
    prims = iter(Usd.PrimRange.Stage(stage, Usd.TraverseInstanceProxies()))
    for prim in prims:
        if prim.HasAttribute(NAME_ATTRIBUTE):
            prims.PruneChildren()
        else:
            yield prim


def _convert(stage: Any, matrix: Any) -> None:
    prims = iter(stage.Traverse())
    for prim in prims:
        if xformable := UsdGeom.Xformable(prim):
            prims.PruneChildren()
            operations = xformable.GetOrderedXformOps()
            conversion = xformable.AddTransformOp(opSuffix="wayhawk")
            conversion.Set(matrix)
            xformable.SetXformOpOrder([conversion, *operations])


def _make_solid_and_still(prim: Any) -> None:
    """What the camera draws must stop the drone, and stay where the scorer's survey saw it."""
    if prim.IsA(UsdPhysics.Joint) or prim.IsA(UsdPhysics.Scene):
        _editable(prim).SetActive(False)
        return
    for schema in (UsdPhysics.ArticulationRootAPI, UsdPhysics.RigidBodyAPI):
        if prim.HasAPI(schema):
            prim = _editable(prim)
            prim.RemoveAPI(schema)
    if prim.GetTypeName() in SOLID_TYPES and not prim.HasAPI(UsdPhysics.CollisionAPI) and _is_drawn(prim):
        prim = _editable(prim)
        UsdPhysics.CollisionAPI.Apply(prim)
    approximation = prim.GetAttribute("physics:approximation")
    if approximation and approximation.Get() != UsdPhysics.Tokens.none:
        _editable(prim).GetAttribute("physics:approximation").Set(UsdPhysics.Tokens.none)


def _is_drawn(prim: Any) -> bool:
    image = UsdGeom.Imageable(prim)
    return image.ComputeVisibility() != "invisible" and image.ComputePurpose() in ("default", "render")


def _editable(prim: Any) -> Any:
    stage, path = prim.GetStage(), prim.GetPath()
    if prim.IsInstanceProxy():
        for ancestor in path.GetPrefixes()[:-1]:
            if stage.GetPrimAtPath(ancestor).IsInstance():
                stage.GetPrimAtPath(ancestor).SetInstanceable(False)
    return stage.GetPrimAtPath(path)
