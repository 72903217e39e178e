"""What the simulator adds to a stage: gravity, the drone and its camera. Plain USD, for every version."""

import math
from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdGeom, UsdPhysics

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Floats, Vehicle
from wayhawk_sim.core.engine import GRAVITY, INERTIA, MASS, NEAR_CLIP
from wayhawk_sim.scenes.meshing import lathe, stretched
from wayhawk_sim.scenes.model import Part
from wayhawk_sim.scenes.usd import add_collider, set_pose
from wayhawk_sim.scenes.usd_stage import OWN_ROOT

PHYSICS_SCENE = "/PhysicsScene"
"""Where Isaac Sim 6 would make its own. There must be one only: PhysX reports the contacts of the first."""
DRONE = f"{OWN_ROOT}/Drone"
FAR_CLIP = 1000.0
APERTURE = 20.955
PARKED = (0.0, 0.0, 500.0)
"""Physics takes a few steps as it starts, before the drone has been placed."""

Types = Sdf.ValueTypeNames


def add_drone(stage: Any, vehicle: Vehicle) -> None:
    stage.SetEndTimeCode(1e9)  # The timeline must never reach its end.
    stage.OverridePrim(PHYSICS_SCENE).SetActive(True)
    scene = UsdPhysics.Scene.Define(stage, PHYSICS_SCENE)
    scene.CreateGravityDirectionAttr(Gf.Vec3f(0, 0, -1))
    scene.CreateGravityMagnitudeAttr(GRAVITY)

    UsdGeom.Scope.Define(stage, OWN_ROOT)
    drone = UsdGeom.Xform.Define(stage, DRONE).GetPrim()
    set_pose(drone, PARKED, (1, 0, 0, 0))
    UsdPhysics.RigidBodyAPI.Apply(drone)
    mass = UsdPhysics.MassAPI.Apply(drone)
    mass.CreateMassAttr(MASS)
    mass.CreateCenterOfMassAttr(Gf.Vec3f(0))
    mass.CreateDiagonalInertiaAttr(Gf.Vec3f(*INERTIA))
    mass.CreatePrincipalAxesAttr(Gf.Quatf(1))
    # A sleeping body reports no contacts, and PhysX damps rotation unless told not to.
    _apply(drone, "PhysxRigidBodyAPI", "physxRigidBody", sleepThreshold=0, linearDamping=0, angularDamping=0)
    _apply(drone, "PhysxContactReportAPI", "physxContactReport", threshold=0)
    hull = add_collider(stage, f"{DRONE}/Hull", _hull(vehicle))
    _apply(hull, "PhysxCollisionAPI", "physxCollision", contactOffset=0.05, restOffset=0)


def check_lens(camera: Camera) -> None:
    off_centre = math.hypot(camera.cx - (camera.width - 1) / 2, camera.cy - (camera.height - 1) / 2)
    if off_centre > 0.1 or not math.isclose(camera.fx, camera.fy, rel_tol=1e-4):
        raise Refused("the Isaac Sim camera needs fx equal to fy, and cx and cy at the centre of the image")


def set_lens(prim: Any, camera: Camera) -> None:
    lens = UsdGeom.Camera(prim)
    lens.CreateHorizontalApertureAttr(APERTURE)
    lens.CreateVerticalApertureAttr(APERTURE * camera.height / camera.width)
    lens.CreateFocalLengthAttr(APERTURE * camera.fx / camera.width)
    lens.CreateClippingRangeAttr(Gf.Vec2f(NEAR_CLIP, max(FAR_CLIP, 2 * camera.max_depth)))


def aim(prim: Any, lens: Floats, axes: Floats) -> None:
    """`axes` are right, down and forward; a USD camera's are right, up and back."""
    turn = Gf.Matrix3d((axes * (1, -1, -1)).T.tolist()).ExtractRotation().GetQuat()
    set_pose(prim, lens, (turn.real, *turn.imaginary))


def _hull(vehicle: Vehicle) -> Part:
    size = (vehicle.radius, vehicle.radius, vehicle.half_height)
    if vehicle.radius == vehicle.half_height:
        return Part("sphere", size)
    # PhysX has no ellipsoid. These 62 vertices are within its limit of 64 for a convex hull.
    profile = tuple((math.sin(angle), -math.cos(angle)) for angle in np.linspace(0, math.pi, 7).tolist())
    return Part("mesh", size, mesh=stretched(lathe(profile, 12), size))


def _apply(prim: Any, schema: str, namespace: str, **values: float) -> None:
    prim.AddAppliedSchema(schema)
    for name, value in values.items():
        prim.CreateAttribute(f"{namespace}:{name}", Types.Float, custom=False).Set(float(value))
