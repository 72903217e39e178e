"""Isaac Sim 6.x: `isaacsim.core.experimental` and Warp arrays."""

from typing import Any

import numpy as np
from isaacsim.core.experimental.prims import RigidPrim
from isaacsim.core.experimental.utils.app import play, stop
from isaacsim.core.experimental.utils.stage import is_stage_loading, open_stage
from isaacsim.core.rendering_manager import RenderingManager
from isaacsim.core.simulation_manager import SimulationManager
from isaacsim.sensors.experimental.rtx import CameraSensor, RtxCamera
from omni.physics.core import get_physics_simulation_interface

from wayhawk.wire.messages import Floats
from wayhawk_sim.core.engine import TIME_STEP
from wayhawk_sim.isaac_engine.adapter import Image, ImageReader
from wayhawk_sim.isaac_engine.stage import DRONE


class Isaac6:
    def __init__(self) -> None:
        self._drone: Any = None

    def open_stage(self, path: str) -> bool:
        stop()
        self._drone = None
        opened, _ = open_stage(path)
        return bool(opened)

    def is_loading(self) -> bool:
        return bool(is_stage_loading())

    def start_physics(self) -> None:
        SimulationManager.setup_simulation(dt=TIME_STEP, device="cpu")
        play()
        SimulationManager.initialize_physics()
        self._drone = RigidPrim(DRONE)

    def attach_camera(self, prim: Any, width: int, height: int) -> ImageReader:
        prim.AddAppliedSchema("OmniSensorAPI")  # RtxCamera wraps no camera that lacks it.
        annotators = ["rgb", "distance_to_image_plane"]
        sensor = CameraSensor(
            RtxCamera(str(prim.GetPath())), resolution=(height, width), annotators=annotators
        )

        def read(annotator: str) -> Image:
            image, _ = sensor.get_data(annotator)
            return None if image is None else np.asarray(image.numpy())

        return read

    def render(self) -> None:
        RenderingManager.render()

    def place(self, position: Floats, orientation: Floats) -> None:
        self._drone.set_world_poses(position, orientation)
        self._drone.set_velocities(np.zeros(3), np.zeros(3))

    def simulate(self, force: Floats, torque: Floats, duration: float, time: float) -> None:
        self._drone.apply_forces_and_torques_at_pos(force, torque, local_frame=False)
        # What SimulationManager.step does, but for a step of any length.
        get_physics_simulation_interface().simulate(duration, time)

    def drone_state(self) -> tuple[Floats, Floats, Floats, Floats]:
        arrays = (*self._drone.get_world_poses(), *self._drone.get_velocities())
        position, orientation, velocity, spin = (array.numpy()[0] for array in arrays)
        return position, orientation, velocity, spin
