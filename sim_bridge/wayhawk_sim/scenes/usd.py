"""A scene as USD, for Isaac Sim: its MJCF's meshes and colliders, with materials, lights and labels."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdLux, UsdPhysics, UsdShade, Vt

from wayhawk.wire.messages import Floats, Point, yaw_quaternion
from wayhawk_sim.scenes.images import encode_png
from wayhawk_sim.scenes.meshing import visual_meshes
from wayhawk_sim.scenes.model import Body, Material, Mesh, Part, Scene, Texture

FORMAT_KEY, FORMAT_VERSION = "wayhawk_format", 1
NAME_ATTRIBUTE = "wayhawk:name"
"""On each body: what tasks call it."""
WALK_ATTRIBUTE = "wayhawk:walk"
"""On a body that walks: `Walk.numbers`."""
LAMP_RADIUS = 0.15
LAMP_DROP = 0.4
"""A light inside its own fitting would light nothing."""
FLOOR_LIGHT = 2500.0
"""What the lamps aim to put on the floor, in the units of a distant light's intensity."""

Types = Sdf.ValueTypeNames


def write_usd(scene: Scene, directory: Path) -> Path:
    """Writes scene.usd, and its textures beside it."""
    directory.mkdir(parents=True, exist_ok=True)
    stage = Usd.Stage.CreateInMemory()
    set_conventions(stage)
    stage.GetRootLayer().customLayerData = {FORMAT_KEY: FORMAT_VERSION}
    world = UsdGeom.Xform.Define(stage, "/World").GetPrim()
    stage.SetDefaultPrim(world)
    for group in ("Looks", "Lights", "Bodies"):
        UsdGeom.Scope.Define(stage, f"/World/{group}")

    files = {texture: f"{texture.name}_{index}.png" for index, texture in enumerate(scene.textures)}
    for texture, name in files.items():
        (directory / name).write_bytes(encode_png(texture.pixels))
    looks = {
        material: _add_material(stage, f"/World/Looks/material_{index}", material, files)
        for index, material in enumerate(scene.materials)
    }
    _add_lights(stage, scene)
    bodies = {body.name: _add_body(stage, body, looks) for body in scene.bodies}
    for walk in scene.walkers:
        bodies[walk.name].CreateAttribute(WALK_ATTRIBUTE, Types.DoubleArray).Set(walk.numbers())
        UsdPhysics.RigidBodyAPI.Apply(bodies[walk.name]).CreateKinematicEnabledAttr(True)
    path = directory / "scene.usd"
    if not stage.GetRootLayer().Export(str(path)):
        raise OSError(f"cannot write {path}")
    return path


def set_conventions(stage: Any) -> None:
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 1.0)


def set_pose(prim: Any, position: Point | Floats, orientation: tuple[float, ...] | Floats) -> None:
    """With the operations and precision that Isaac Sim's own classes use, so that they keep them."""
    if not prim.HasAttribute("xformOp:orient"):
        UsdGeom.Xformable(prim).AddTranslateOp()
        UsdGeom.Xformable(prim).AddOrientOp(UsdGeom.XformOp.PrecisionDouble)
    prim.GetAttribute("xformOp:translate").Set(Gf.Vec3d(*map(float, position)))
    prim.GetAttribute("xformOp:orient").Set(Gf.Quatd(*map(float, orientation)))


def define_mesh(stage: Any, path: str, mesh: Mesh) -> Any:
    shape = UsdGeom.Mesh.Define(stage, path)
    shape.CreatePointsAttr(_vectors(mesh.vertices))
    shape.CreateExtentAttr(_vectors(np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])))
    shape.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(mesh.faces), 3, np.int32)))
    shape.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(mesh.faces.astype(np.int32).ravel()))
    shape.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    return shape


def add_collider(stage: Any, path: str, part: Part) -> Any:
    radius, _, half_length = map(float, part.size)
    if part.mesh is not None:
        shape = define_mesh(stage, path, part.mesh)
        UsdPhysics.MeshCollisionAPI.Apply(shape.GetPrim()).CreateApproximationAttr(
            UsdPhysics.Tokens.convexHull
        )
    elif part.shape == "box":
        shape = UsdGeom.Cube.Define(stage, path)
    else:
        schema = {"sphere": UsdGeom.Sphere, "cylinder": UsdGeom.Cylinder, "capsule": UsdGeom.Capsule}[
            part.shape
        ]
        shape = schema.Define(stage, path)
        shape.CreateRadiusAttr(radius)
        if part.shape != "sphere":
            shape.CreateHeightAttr(2 * half_length)
        shape.CreateExtentAttr(UsdGeom.Boundable.ComputeExtentFromPlugins(shape, Usd.TimeCode.Default()))
    set_pose(shape.GetPrim(), part.position, part.orientation)
    if part.shape == "box":
        shape.AddScaleOp().Set(Gf.Vec3f(*map(float, part.size)))
    shape.CreatePurposeAttr(UsdGeom.Tokens.guide)
    UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
    return shape.GetPrim()


def _add_body(stage: Any, body: Body, looks: dict[Material, Any]) -> Any:
    path = f"/World/Bodies/{body.name if Tf.IsValidIdentifier(body.name) else '_' + body.name}"
    prim = UsdGeom.Xform.Define(stage, path).GetPrim()
    set_pose(prim, body.position, yaw_quaternion(body.yaw))
    prim.CreateAttribute(NAME_ATTRIBUTE, Types.String).Set(body.name)
    _label(prim, body.kind)
    for index, (material, mesh) in enumerate(visual_meshes(body).items()):
        shape = define_mesh(stage, f"{path}/visual_{index}", mesh)
        shape.CreateNormalsAttr(_vectors(mesh.normals))
        if material.texture:
            uv = UsdGeom.PrimvarsAPI(shape).CreatePrimvar("st", Types.TexCoord2fArray, UsdGeom.Tokens.vertex)
            uv.Set(Vt.Vec2fArray.FromNumpy(np.ascontiguousarray(mesh.uv, np.float32)))
        UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(looks[material])
    for index, part in enumerate(body.parts):
        if part.collides:
            add_collider(stage, f"{path}/solid_{index}", part)
    return prim


def _label(prim: Any, label: str) -> None:
    """In both schemas, by name: Isaac Sim 4.5 has only the older, and plain USD only the newer."""
    prim.AddAppliedSchema("SemanticsLabelsAPI:class")
    prim.CreateAttribute("semantics:labels:class", Types.TokenArray, custom=False).Set([label])
    prim.AddAppliedSchema("SemanticsAPI:Semantics")
    for parameter, value in (("semanticType", "class"), ("semanticData", label)):
        prim.CreateAttribute(f"semantic:Semantics:params:{parameter}", Types.String, custom=False).Set(value)


def _add_material(stage: Any, path: str, material: Material, files: dict[Texture, str]) -> Any:
    def shader(name: str, kind: str) -> Any:
        node = UsdShade.Shader.Define(stage, f"{path}/{name}")
        node.CreateIdAttr(kind)
        return node

    look = UsdShade.Material.Define(stage, path)
    surface = shader("surface", "UsdPreviewSurface")
    look.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Types.Token))
    color = _linear(material.color)
    diffuse = surface.CreateInput("diffuseColor", Types.Color3f)
    diffuse.Set(color)
    surface.CreateInput("emissiveColor", Types.Color3f).Set(color * material.glow)
    surface.CreateInput("roughness", Types.Float).Set(0.9 - 0.7 * material.gloss)
    if material.texture:
        reader = shader("uv", "UsdPrimvarReader_float2")
        reader.CreateInput("varname", Types.String).Set("st")
        image = shader("image", "UsdUVTexture")
        image.CreateInput("file", Types.Asset).Set(f"./{files[material.texture]}")
        image.CreateInput("st", Types.Float2).ConnectToSource(reader.CreateOutput("result", Types.Float2))
        image.CreateInput("scale", Types.Float4).Set(Gf.Vec4f(*color, 1.0))
        for name, value in (("wrapS", "repeat"), ("wrapT", "repeat"), ("sourceColorSpace", "sRGB")):
            image.CreateInput(name, Types.Token).Set(value)
        diffuse.ConnectToSource(image.CreateOutput("rgb", Types.Float3))
    return look


def _add_lights(stage: Any, scene: Scene) -> None:
    """Ray-traced light stops at the roof, so lamps light a hall; a scene without any gets sun and sky."""
    for index, (x, y, z) in enumerate(scene.lamps):
        lamp = UsdLux.SphereLight.Define(stage, f"/World/Lights/lamp_{index}")
        set_pose(lamp.GetPrim(), (x, y, z - LAMP_DROP), (1, 0, 0, 0))
        lamp.CreateRadiusAttr(LAMP_RADIUS)
        # Half of a sphere's flux of 4 pi² r² L goes downward.
        area = scene.hall[0] * scene.hall[1] / len(scene.lamps)
        lamp.CreateIntensityAttr(FLOOR_LIGHT * area / (2 * (math.pi * LAMP_RADIUS) ** 2))
    if scene.lamps:
        return
    sky = UsdLux.DomeLight.Define(stage, "/World/Lights/sky")
    sky.CreateIntensityAttr(FLOOR_LIGHT / math.pi)
    sky.CreateColorAttr(Gf.Vec3f(*scene.ambient))
    for index, light in enumerate(scene.lights):
        sun = UsdLux.DistantLight.Define(stage, f"/World/Lights/sun_{index}")
        turn = Gf.Rotation(Gf.Vec3d(0, 0, -1), Gf.Vec3d(*light.direction)).GetQuat()
        set_pose(sun.GetPrim(), (0, 0, 0), (turn.real, *turn.imaginary))
        sun.CreateIntensityAttr(FLOOR_LIGHT)
        sun.CreateColorAttr(Gf.Vec3f(*light.color))


def _linear(srgb: Point) -> Any:
    return Gf.Vec3f(*(float(v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4) for v in srgb))


def _vectors(array: Floats) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(array, np.float32))
