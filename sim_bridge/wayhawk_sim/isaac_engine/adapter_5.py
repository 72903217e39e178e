"""Isaac Sim 4.5 and 5.x: `isaacsim.core.api` and NumPy arrays."""

from typing import Any

import numpy as np
from isaacsim.core.api import SimulationContext
from isaacsim.core.prims import RigidPrim
from isaacsim.core.utils.stage import is_stage_loading, open_stage
from isaacsim.sensors.camera import Camera
from omni.physx import get_physx_simulation_interface

from wayhawk.wire.messages import Floats
from wayhawk_sim.core.engine import TIME_STEP
from wayhawk_sim.isaac_engine.adapter import ImageReader
from wayhawk_sim.isaac_engine.stage import DRONE, PHYSICS_SCENE


class Isaac5:
    def __init__(self) -> None:
        self._context: Any = None
        self._drone: Any = None
        self._cameras: list[Any] = []

    def open_stage(self, path: str) -> bool:
        if self._context is not None:
            self._context.stop()
            for camera in self._cameras:
                if hasattr(camera, "destroy"):  # Since 5.0.
                    camera.destroy()
            SimulationContext.clear_instance()
        self._context, self._drone, self._cameras = None, None, []
        return bool(open_stage(path))

    def is_loading(self) -> bool:
        return bool(is_stage_loading())

    def start_physics(self) -> None:
        self._context = SimulationContext(
            physics_dt=TIME_STEP, stage_units_in_meters=1.0, physics_prim_path=PHYSICS_SCENE, device="cpu"
        )
        self._drone = RigidPrim(DRONE)
        self._context.reset()
        self._drone.initialize()

    def attach_camera(self, prim: Any, width: int, height: int) -> ImageReader:
        camera = Camera(str(prim.GetPath()), resolution=(width, height))
        self._cameras.append(camera)
        camera.initialize()
        camera.add_distance_to_image_plane_to_frame()
        return lambda annotator: camera.get_rgba() if annotator == "rgb" else camera.get_depth()

    def render(self) -> None:
        self._context.render()

    def place(self, position: Floats, orientation: Floats) -> None:
        self._drone.set_world_poses(_row(position), _row(orientation))
        self._drone.set_velocities(_row(np.zeros(6)))

    def simulate(self, force: Floats, torque: Floats, duration: float, time: float) -> None:
        self._drone.apply_forces_and_torques_at_pos(forces=_row(force), torques=_row(torque), is_global=True)
        # What SimulationContext.step does, but for a step of any length.
        physics = get_physx_simulation_interface()
        physics.simulate(duration, time)
        physics.fetch_results()

    def drone_state(self) -> tuple[Floats, Floats, Floats, Floats]:
        positions, orientations = self._drone.get_world_poses()
        velocities = self._drone.get_velocities()[0]
        return positions[0], orientations[0], velocities[:3], velocities[3:]


def _row(vector: Floats) -> Any:
    return np.array([vector], np.float32)
