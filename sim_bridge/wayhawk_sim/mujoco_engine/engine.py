"""MuJoCo as an `Engine`."""

import math
from collections.abc import Sequence
from functools import cached_property

import mujoco
import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Camera, Color, Depth, Floats, Point, Vehicle, yaw_quaternion
from wayhawk.wire.simulator import Description, Survey
from wayhawk_sim.core.engine import GRAVITY, MASS, TIME_STEP, BodyState, Contact, Wrench
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.mujoco_engine.geometry import geom_owners, survey_model
from wayhawk_sim.mujoco_engine.loading import DRONE, load_model, read_walks, scene_stamp
from wayhawk_sim.mujoco_engine.renderer import GlContext, Renderer


class _World:
    """One loaded scene, with views of the drone's numbers: looking them up costs more than a step."""

    def __init__(self, context: GlContext, scene: str, vehicle: Vehicle) -> None:
        self._context = context
        self.model = model = load_model(scene, vehicle)
        self.data = data = mujoco.MjData(model)
        self.walks = read_walks(model)
        self.mocap = {walk.name: int(model.body(walk.name).mocapid[0]) for walk in self.walks}
        self.owners = geom_owners(model)
        self.hull = model.geom(DRONE).id
        self.pose, self.velocity = data.joint(DRONE).qpos, data.joint(DRONE).qvel
        self.wrench = data.body(DRONE).xfrc_applied
        # A scene with joints of its own may need its own, shorter, time step.
        self.longest_step = float(model.opt.timestep) if model.njnt > 1 else TIME_STEP
        weightless = model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_GRAVITY.value
        felt = np.zeros(3) if weightless else model.opt.gravity
        self.missing_weight: list[float] = (MASS * ((0, 0, -GRAVITY) - felt)).tolist()
        self.touched: list[Contact] = []

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self._context, self.model, self.data)

    @cached_property
    def survey(self) -> Survey:
        return survey_model(self.model, self.mocap)

    def sense(self) -> None:
        """The first half of a MuJoCo step: it places the geoms and finds the contacts."""
        mujoco.mj_step1(self.model, self.data)
        if not self.data.ncon:
            return
        contacts = self.data.contact
        for index, side in np.argwhere((contacts.geom == self.hull) & (contacts.dist <= 0)[:, None]).tolist():
            other = contacts.geom[index, 1 - side]
            upward = float(contacts.frame[index, 2])  # The normal points from the first geom to the second.
            self.touched.append(Contact(self._name(other), upward if side else -upward))

    def close(self) -> None:
        if "renderer" in self.__dict__:
            self.renderer.close()

    def _name(self, geom: int) -> str:
        if geom < 0:
            return "a flexible body"
        return self.owners[geom][0] if self.owners[geom] else self.model.geom(geom).name or "world"


class MujocoEngine:
    _world: _World

    def __init__(self) -> None:
        self._context = GlContext()
        self._loaded: tuple[tuple[str, int], float, float] | None = None

    def describe(self) -> Description:
        return Description("mujoco", mujoco.__version__)

    def load(self, scene: str, vehicle: Vehicle) -> Sequence[Walk]:
        wanted = (scene_stamp(scene), vehicle.radius, vehicle.half_height)
        if wanted != self._loaded:
            self._unload()
            self._world, self._loaded = _World(self._context, scene, vehicle), wanted
        mujoco.mj_resetData(self._world.model, self._world.data)
        return self._world.walks

    def place(self, position: Point, yaw: float) -> None:
        world = self._world
        world.pose[:], world.velocity[:] = (*position, *yaw_quaternion(yaw)), 0
        world.touched = []
        world.sense()

    def move_walker(self, name: str, x: float, y: float, yaw: float) -> None:
        world = self._world
        world.data.mocap_pos[world.mocap[name], :2] = x, y
        world.data.mocap_quat[world.mocap[name]] = yaw_quaternion(yaw)

    def advance(self, wrench: Wrench, duration: float) -> None:
        world = self._world
        force, weight = wrench.force, world.missing_weight
        world.wrench[:] = (force[0] + weight[0], force[1] + weight[1], force[2] + weight[2], *wrench.torque)
        count = max(math.ceil(duration / world.longest_step - 1e-6), 1)
        world.model.opt.timestep = duration / count
        world.touched = []
        for _ in range(count):
            # The halves in this order leave the contacts and the geoms' places current, at no extra cost.
            mujoco.mj_step2(world.model, world.data)
            world.sense()

    def body(self) -> BodyState:
        pose, velocity = tuple(self._world.pose.tolist()), tuple(self._world.velocity.tolist())
        return BodyState(pose[:3], pose[3:], velocity[:3], velocity[3:])

    def contacts(self) -> Sequence[Contact]:
        return self._world.touched

    def render(self, camera: Camera, lens: Floats, axes: Floats, color: bool) -> tuple[Color | None, Depth]:
        renderer = self._world.renderer
        return renderer.color(camera, lens, axes) if color else None, renderer.depth(camera, lens, axes)

    def segment(
        self, camera: Camera, lens: Floats, axes: Floats
    ) -> tuple[NDArray[np.int32], list[tuple[str, ...]]]:
        """A label for each pixel, and the named bodies that each label belongs to."""
        return self._world.renderer.geoms(camera, lens, axes) + 1, [(), *self._world.owners]

    def survey(self) -> Survey:
        return self._world.survey

    def close(self) -> None:
        self._unload()
        self._context.close()

    def _unload(self) -> None:
        if self._loaded is not None:
            self._loaded = None
            self._world.close()
            del self._world
