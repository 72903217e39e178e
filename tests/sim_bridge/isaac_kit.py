"""The physics and renderer behind the Isaac Sim stand-ins. They know the world only from the USD stage.

Only boxes that are aligned with the world collide or are drawn, which is all that the check room has.
"""

from types import SimpleNamespace

import numpy as np
from pxr import Gf, Usd, UsdGeom, UsdPhysics, UsdShade

EMPTY_FRAMES = 10
BLOCK = 4
"""One ray serves this many pixels a side."""


def world_matrix(prim):
    return np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(Usd.TimeCode.Default())).T


class Kit:
    def __init__(self, lag=2, near_clip=None, drone_first=True):
        self.lag, self.near_clip, self.drone_first = lag, near_clip, drone_first
        self.stage, self.playing, self.products = None, False, []
        self.loading = self.opened = self.teleports = 0
        self.report = [], []

    def open_stage(self, path):
        assert not self.playing
        self.stage, self.loading = Usd.Stage.Open(path), 3
        self.opened += 1
        return True

    def update(self):
        assert not self.playing, "an update while playing advances physics by itself"
        self.loading = max(self.loading - 1, 0)

    def play(self):
        assert not self.loading
        prims = list(self.stage.Traverse())
        (scene,) = (UsdPhysics.Scene(prim) for prim in prims if prim.IsA(UsdPhysics.Scene))
        self.gravity = np.array(scene.GetGravityDirectionAttr().Get()) * scene.GetGravityMagnitudeAttr().Get()
        bodies = [prim for prim in prims if prim.HasAPI(UsdPhysics.RigidBodyAPI)]
        (self.drone,) = (prim for prim in bodies if not prim.GetAttribute("physics:kinematicEnabled").Get())
        self.mass = self.drone.GetAttribute("physics:mass").Get()
        self.inertia = np.array(self.drone.GetAttribute("physics:diagonalInertia").Get())
        (self.hull,) = self.drone.GetChildren()
        self.cubes = [
            prim for prim in prims if prim.IsA(UsdGeom.Cube) and prim.HasAPI(UsdPhysics.CollisionAPI)
        ]
        self.walking = len(bodies) > 1
        self.boxes = self._boxes()
        self.position, self.turn = world_matrix(self.drone)[:3, 3], Gf.Quatd(1)
        self.velocity, self.spin, self.force, self.torque = np.zeros((4, 3))
        self.playing = True

    def set_pose(self, position, orientation):
        self.position, self.turn = np.array(position, float), Gf.Quatd(*map(float, orientation))
        self.teleports += 1

    def pose(self):
        return np.float32([self.position]), np.float32([[self.turn.real, *self.turn.imaginary]])

    def simulate(self, duration):
        assert self.playing
        self.boxes = self._boxes() if self.walking else self.boxes
        rotation = np.array(Gf.Matrix3d(self.turn)).T
        self.velocity = self.velocity + (self.force / self.mass + self.gravity) * duration
        self.spin = self.spin + rotation @ (self.torque @ rotation / self.inertia) * duration
        self.force, self.torque = np.zeros((2, 3))
        self.report = self._collide(duration)
        self.position = self.position + self.velocity * duration
        self.turn = (Gf.Quatd(1, *(self.spin * duration / 2)) * self.turn).GetNormalized()

    def _boxes(self):
        matrices = np.array([world_matrix(cube) for cube in self.cubes]).reshape(-1, 4, 4)
        centres, reach = matrices[:, :3, 3], np.abs(matrices[:, :3, :3]).sum(axis=2)
        return np.stack([centres - reach, centres + reach], axis=1)

    def _collide(self, duration):
        """Like PhysX, reports whatever is within the contact offset, touching or not."""
        away = self.position - np.clip(self.position, self.boxes[:, 0], self.boxes[:, 1])
        distances = np.linalg.norm(away, axis=1)
        gaps = distances - self.hull.GetAttribute("radius").Get()
        headers, points = [], []
        for index in np.flatnonzero(gaps < self.hull.GetAttribute("physxCollision:contactOffset").Get()):
            normal = away[index] / max(distances[index], 1e-9)
            push = normal * max(-(self.velocity @ normal) - max(gaps[index], 0) / duration, 0)
            self.velocity = self.velocity + push
            order = 1 if self.drone_first else -1
            first, second = (self.hull.GetPath(), self.cubes[index].GetPath())[::order]
            span = {"contact_data_offset": len(points), "num_contact_data": 1}
            headers.append(SimpleNamespace(collider0=str(first), collider1=str(second), **span))
            points.append(
                SimpleNamespace(normal=normal * order, impulse=push * self.mass, separation=gaps[index])
            )
        reporting = "PhysxContactReportAPI" in self.drone.GetMetadata("apiSchemas").GetAppliedItems()
        return (headers, points) if reporting else ([], [])

    def render(self):
        for product in self.products:
            if product.prim and product.prim.GetStage() == self.stage:
                product.poses.append(world_matrix(product.prim))

    def render_product(self, path, width, height):
        self.products.append(Product(self, self.stage.GetPrimAtPath(path), width, height))
        return self.products[-1]


class Product:
    def __init__(self, kit, prim, width, height):
        self.kit, self.prim, self.width, self.height, self.poses = kit, prim, width, height, []
        # The fault seen in the field: a near clip that is set later has no effect.
        self.near = kit.near_clip or UsdGeom.Camera(prim).GetClippingRangeAttr().Get()[0]

    def image(self, annotator):
        """RGBA or depth, or None while it warms up."""
        if len(self.poses) <= EMPTY_FRAMES:
            return None
        lens, pose = UsdGeom.Camera(self.prim), self.poses[-1 - self.kit.lag :][0]
        focal = self.width * lens.GetFocalLengthAttr().Get() / lens.GetHorizontalApertureAttr().Get()
        rows, columns = np.mgrid[: self.height : BLOCK, : self.width : BLOCK] + 0.5
        rays = (
            np.stack([columns - self.width / 2, self.height / 2 - rows, np.full(rows.shape, -focal)]) / focal
        )
        rays = np.tensordot(pose[:3, :3], rays, 1) + 1e-12
        crossings = np.float32(self.kit.boxes - pose[:3, 3])[..., None, None] / np.float32(rays)
        enter, leave = crossings.min(axis=1).max(axis=1), crossings.max(axis=1).min(axis=1)
        depths = np.where((enter > self.near) & (enter <= leave), enter, np.inf)
        if annotator == "rgb":
            image = np.uint8([[*self._color(cube), 255] for cube in self.kit.cubes])[depths.argmin(axis=0)]
        else:
            assert annotator == "distance_to_image_plane"
            image = depths.min(axis=0)
        return image.repeat(BLOCK, axis=0).repeat(BLOCK, axis=1)

    def _color(self, cube):
        material, _ = UsdShade.MaterialBindingAPI(
            cube.GetParent().GetChild("visual_0")
        ).ComputeBoundMaterial()
        return 255 * np.array(material.ComputeSurfaceSource()[0].GetInput("diffuseColor").Get()) ** (1 / 2.2)
