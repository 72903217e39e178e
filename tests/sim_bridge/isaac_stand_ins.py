"""The modules of Isaac Sim that the server imports, with the arguments and arrays of each version.

Each parameter list is the real one's, cut short; test_isaac_signatures.py compares them with the source.
"""

import sys
from types import ModuleType, SimpleNamespace

import numpy as np
from pxr import Sdf


def install(version, kit, modules=sys.modules):
    """As in Isaac Sim, nothing but `SimulationApp` can be imported before the app has started."""

    class SimulationApp:
        def __init__(self, launch_config=None, experience=""):
            kit.config = launch_config
            own = _modern(kit) if version >= "6" else _classic(kit, version)
            _publish(_shared(kit, version) | own, modules)

        def update(self):
            kit.update()

        def is_running(self):
            return True

        def close(self):
            kit.playing = False

    _publish({"isaacsim": {"SimulationApp": SimulationApp}}, modules)
    return SimulationApp


def _publish(contents, modules):
    for name, members in contents.items():
        parts = name.split(".")
        for depth in range(1, len(parts) + 1):
            if (path := ".".join(parts[:depth])) not in modules:
                modules[path] = ModuleType(path)
                if depth > 1 and parts[0] != "pxr":
                    setattr(modules[path.rpartition(".")[0]], parts[depth - 1], modules[path])
        vars(modules[name]).update(members)


def _shared(kit, version):
    class PhysX:
        pending = None

        def simulate(self, elapsed_time, current_time):
            self.pending = elapsed_time

        def fetch_results(self):
            kit.simulate(self.pending)

        def get_contact_report(self):
            return kit.report

    def get_version():
        return (version, "rc.1", *version.split("."), "rc", "1", "")

    def get_assets_root_path():
        if not hasattr(kit, "assets"):
            raise RuntimeError("Could not find assets root folder")
        return kit.assets

    physx, kit.viewport = PhysX(), SimpleNamespace(camera_path="/OmniverseKit_Persp")
    return {
        "isaacsim.core.version": {"get_version": get_version},
        "isaacsim.storage.native": {"get_assets_root_path": get_assets_root_path},
        "omni.physx": {"get_physx_simulation_interface": lambda: physx},
        "omni.usd": {"get_context": lambda: SimpleNamespace(get_stage=lambda: kit.stage)},
        "omni.timeline": {"get_timeline_interface": lambda: SimpleNamespace(is_playing=lambda: kit.playing)},
        "omni.kit.viewport.utility": {"get_active_viewport": lambda: kit.viewport},
        "pxr.PhysicsSchemaTools": {"intToSdfPath": Sdf.Path},
    }


def _classic(kit, version):
    class SimulationContext:
        exists = False

        def __init__(
            self,
            physics_dt=None,
            rendering_dt=None,
            stage_units_in_meters=None,
            physics_prim_path="/physicsScene",
            sim_params=None,
            set_defaults=True,
            backend="numpy",
            device=None,
        ):
            assert not SimulationContext.exists, (
                "a second one is the first again, still tied to the old stage"
            )
            assert kit.stage.GetPrimAtPath(physics_prim_path)
            SimulationContext.exists = True

        @classmethod
        def clear_instance(cls):
            cls.exists = False

        def reset(self, soft=False):
            kit.play()

        def stop(self):
            kit.playing = False

        def render(self):
            kit.render()

    class RigidPrim:
        def __init__(self, prim_paths_expr):
            self.prim = kit.stage.GetPrimAtPath(prim_paths_expr)

        def initialize(self, physics_sim_view=None):
            assert kit.playing
            assert self.prim == kit.drone

        def set_world_poses(self, positions=None, orientations=None):
            kit.set_pose(positions[0], orientations[0])

        def get_world_poses(self):
            return kit.pose()

        def set_velocities(self, velocities):
            kit.velocity, kit.spin = velocities[0, :3], velocities[0, 3:]

        def get_velocities(self):
            return np.float32([[*kit.velocity, *kit.spin]])

        def apply_forces_and_torques_at_pos(
            self, forces=None, torques=None, positions=None, indices=None, is_global=True
        ):
            assert is_global
            kit.force, kit.torque = forces[0], torques[0]

    class Camera:
        def __init__(self, prim_path, name="camera", frequency=None, dt=None, resolution=None):
            self.path, (self.width, self.height), self.has_depth = prim_path, resolution, False

        def initialize(self, physics_sim_view=None):
            self.product = kit.render_product(self.path, self.width, self.height)

        def add_distance_to_image_plane_to_frame(self):
            self.has_depth = self.product is not None

        def get_rgba(self):
            image = self.product.image("rgb")
            return np.empty(0, np.uint8) if image is None else image

        def get_depth(self):
            return self.product.image("distance_to_image_plane") if self.has_depth else None

        if version >= "5":

            def destroy(self):
                kit.products.remove(self.product)

    def open_stage(usd_path):
        return kit.open_stage(usd_path)

    def is_stage_loading():
        return kit.loading > 0

    return {
        "isaacsim.core.api": {"SimulationContext": SimulationContext},
        "isaacsim.core.prims": {"RigidPrim": RigidPrim},
        "isaacsim.core.utils.stage": {"open_stage": open_stage, "is_stage_loading": is_stage_loading},
        "isaacsim.sensors.camera": {"Camera": Camera},
    }


def _warp(array):
    return SimpleNamespace(numpy=lambda: array)


def _modern(kit):
    class SimulationManager:
        @classmethod
        def setup_simulation(cls, dt=None, device=None):
            assert not kit.playing
            assert kit.stage.GetPrimAtPath("/PhysicsScene")

        @classmethod
        def initialize_physics(cls):
            assert kit.playing

    class RenderingManager:
        @classmethod
        def render(cls):
            kit.render()

    class RigidPrim:
        def __init__(self, paths):
            assert kit.stage.GetPrimAtPath(paths) == kit.drone

        def set_world_poses(self, positions=None, orientations=None):
            kit.set_pose(positions, orientations)

        def get_world_poses(self):
            return tuple(map(_warp, kit.pose()))

        def set_velocities(self, linear_velocities=None, angular_velocities=None):
            kit.velocity, kit.spin = linear_velocities, angular_velocities

        def get_velocities(self):
            return _warp(np.float32([kit.velocity])), _warp(np.float32([kit.spin]))

        def apply_forces_and_torques_at_pos(self, forces=None, torques=None, *, local_frame=False):
            assert not local_frame
            kit.force, kit.torque = forces, torques

    class RtxCamera:
        def __init__(self, path):
            schemas = kit.stage.GetPrimAtPath(path).GetMetadata("apiSchemas")
            if not schemas or "OmniSensorAPI" not in schemas.GetAppliedItems():
                raise ValueError(f"{path} lacks OmniSensorAPI")
            self.paths = [path]

    class CameraSensor:
        def __init__(self, path, *, resolution, annotators=None):
            height, width = resolution
            self.product, self.annotators = kit.render_product(path.paths[0], width, height), annotators

        def get_data(self, annotator):
            assert annotator in self.annotators
            image = self.product.image(annotator)
            return None if image is None else _warp(np.atleast_3d(image)[:, :, :3]), {}

    def open_stage(usd_path):
        return kit.open_stage(usd_path), kit.stage

    def is_stage_loading():
        return kit.loading > 0

    def play(*, commit=True):
        kit.play()

    def stop(*, commit=True):
        kit.playing = False

    physics = SimpleNamespace(simulate=lambda elapsed_time, current_time: kit.simulate(elapsed_time))
    return {
        "isaacsim.core.experimental.prims": {"RigidPrim": RigidPrim},
        "isaacsim.core.experimental.utils.app": {"play": play, "stop": stop},
        "isaacsim.core.experimental.utils.stage": {
            "open_stage": open_stage,
            "is_stage_loading": is_stage_loading,
        },
        "isaacsim.core.rendering_manager": {"RenderingManager": RenderingManager},
        "isaacsim.core.simulation_manager": {"SimulationManager": SimulationManager},
        "isaacsim.sensors.experimental.rtx": {"CameraSensor": CameraSensor, "RtxCamera": RtxCamera},
        "omni.physics.core": {"get_physics_simulation_interface": lambda: physics},
    }
