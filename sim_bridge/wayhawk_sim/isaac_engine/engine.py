"""Isaac Sim as an `Engine`. Import it only once `SimulationApp` has started."""

import logging
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import omni.timeline
import omni.usd
from isaacsim.core.version import get_version
from isaacsim.storage.native import get_assets_root_path
from omni.kit.viewport.utility import get_active_viewport
from omni.physx import get_physx_simulation_interface
from pxr import PhysicsSchemaTools

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import (
    Camera,
    Color,
    Depth,
    Floats,
    Point,
    Vehicle,
    rotation_matrix,
    yaw_quaternion,
)
from wayhawk.wire.simulator import Description, Survey
from wayhawk_sim import conformance_room
from wayhawk_sim.core.engine import GRAVITY, MASS, TIME_STEP, BodyState, Contact, Wrench
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.isaac_engine.adapter import Adapter
from wayhawk_sim.isaac_engine.cameras import Cameras
from wayhawk_sim.isaac_engine.stage import DRONE, add_drone
from wayhawk_sim.scenes.built_in import built_in_scene
from wayhawk_sim.scenes.usd import set_pose, write_usd
from wayhawk_sim.scenes.usd_stage import open_for_flight
from wayhawk_sim.scenes.usd_survey import object_name, read_labels, read_walkers, survey_stage

STOCK_PREFIX = "isaac:"
STOCK_FOLDER = "/Isaac/Environments/Simple_Warehouse"
STOCK_SCENES = ("warehouse", "full_warehouse", "warehouse_with_forklifts", "warehouse_multiple_shelves")
LOADING_TIMEOUT = 1800.0
TOUCHING = 0.001
"""PhysX also reports what is merely near; a contact counts when it pushes, or its gap is under this."""

log = logging.getLogger(__name__)


class IsaacEngine:
    def __init__(self, app: Any, windowed: bool = False) -> None:
        self._app, self._windowed = app, windowed
        self._version, _, major, *_ = get_version()
        self._adapter = _adapter_for(self._version, major)
        self._cameras = Cameras(self._adapter)
        self._workspace = tempfile.TemporaryDirectory(prefix="wayhawk-stages-")
        self._folder: Path | None = None
        self._loaded: tuple[str, int, Vehicle] | None = None
        self._stage: Any = None
        self._walkers: dict[str, tuple[Walk, str]] = {}
        self._survey: Survey | None = None
        self._contacts: list[Contact] = []
        self._time = 0.0

    def check_renderer(self) -> None:
        self.load(conformance_room.NAME, Vehicle())
        self._cameras.calibrate()
        log.info(
            "Isaac Sim %s needs %d render(s) for a frame", self._version, self._cameras.renders_per_frame
        )

    def describe(self) -> Description:
        return Description("isaac", self._version)

    def load(self, scene: str, vehicle: Vehicle) -> Sequence[Walk]:
        path = Path(scene)
        wanted = scene, path.stat().st_mtime_ns if path.is_file() else 0, vehicle
        if wanted != self._loaded or not _is_playing():
            self._open(scene, vehicle)
            self._loaded = wanted
        return [walk for walk, _ in self._walkers.values()]

    def place(self, position: Point, yaw: float) -> None:
        # Only a step finds overlaps. The first of these lets the walkers finish jumping to their starts.
        for _ in range(2):
            self._adapter.place(np.array(position), yaw_quaternion(yaw))
            self.advance(Wrench((0.0, 0.0, MASS * GRAVITY), (0.0, 0.0, 0.0)), TIME_STEP)
        self._adapter.place(np.array(position), yaw_quaternion(yaw))

    def move_walker(self, name: str, x: float, y: float, yaw: float) -> None:
        set_pose(self._stage.GetPrimAtPath(self._walkers[name][1]), (x, y, 0.0), yaw_quaternion(yaw))

    def advance(self, wrench: Wrench, duration: float) -> None:
        if not _is_playing():
            raise Refused("the timeline was stopped in Isaac Sim's window: start the flight again")
        self._adapter.simulate(np.array(wrench.force), np.array(wrench.torque), duration, self._time)
        self._time += duration
        self._contacts = self._read_contacts()

    def body(self) -> BodyState:
        position, orientation, velocity, spin = (
            np.array(part, float) for part in self._adapter.drone_state()
        )
        parts = position, orientation, velocity, spin @ rotation_matrix(orientation)
        return BodyState(*(tuple(part.tolist()) for part in parts))

    def contacts(self) -> Sequence[Contact]:
        return self._contacts

    def render(self, camera: Camera, lens: Floats, axes: Floats, color: bool) -> tuple[Color | None, Depth]:
        images = self._cameras.render(camera, lens, axes, color)
        self._show_camera()
        return images

    def survey(self) -> Survey:
        self._survey = self._survey or survey_stage(self._stage)
        return self._survey

    def labels(self) -> dict[str, str]:
        return read_labels(self._stage)

    def redraw_window(self) -> None:
        if self._windowed and self._loaded:
            self._adapter.render()

    def close(self) -> None:
        self._cameras.use_stage(None)
        self._workspace.cleanup()

    def _open(self, scene: str, vehicle: Vehicle) -> None:
        # A new folder each time, as USD and the renderer remember files by their paths.
        folder = Path(tempfile.mkdtemp(dir=self._workspace.name))
        try:
            stage = open_for_flight(_source(scene, folder))
            add_drone(stage, vehicle)
            stage.GetRootLayer().Export(str(folder / "flight.usd"))
        except BaseException:
            shutil.rmtree(folder)
            raise
        self._loaded = self._survey = self._stage = None
        self._cameras.use_stage(None)
        opened = self._adapter.open_stage(str(folder / "flight.usd"))
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder = folder
        if not opened:
            raise Refused(f"Isaac Sim could not open {scene}: see its log")
        self._await_assets(scene)
        self._stage = omni.usd.get_context().get_stage()
        self._walkers = {walk.name: (walk, path) for walk, path in read_walkers(self._stage)}
        self._adapter.start_physics()
        self._time = 0.0
        self._cameras.use_stage(self._stage)
        self._cameras.prepare(Camera())  # Now, while the client waits as patiently as it does for a reset.
        self._show_camera()

    def _await_assets(self, scene: str) -> None:
        deadline = time.monotonic() + LOADING_TIMEOUT
        self._app.update()  # Loading is not reported until the second frame.
        self._app.update()
        while self._adapter.is_loading():
            if time.monotonic() > deadline:
                raise Refused(f"Isaac Sim is still loading {scene} after {LOADING_TIMEOUT:g} s")
            self._app.update()

    def _show_camera(self) -> None:
        if (
            self._windowed
            and str((viewport := get_active_viewport()).camera_path) != self._cameras.newest_path
        ):
            viewport.camera_path = self._cameras.newest_path

    def _read_contacts(self) -> list[Contact]:
        headers, points = get_physx_simulation_interface().get_contact_report()
        contacts = []
        for header in headers:
            first, second = (
                PhysicsSchemaTools.intToSdfPath(end) for end in (header.collider0, header.collider1)
            )
            if not (first.HasPrefix(DRONE) or second.HasPrefix(DRONE)):
                continue
            # A normal points from the second collider to the first.
            other, sign = (second, 1) if first.HasPrefix(DRONE) else (first, -1)
            for index in range(
                header.contact_data_offset, header.contact_data_offset + header.num_contact_data
            ):
                point = points[index]
                if point.separation < TOUCHING or any(point.impulse[axis] for axis in range(3)):
                    prim = self._stage.GetPrimAtPath(other)
                    contacts.append(
                        Contact(object_name(prim) if prim else str(other), sign * point.normal[2])
                    )
        return contacts


def _adapter_for(version: str, major: str) -> Adapter:
    if major == "5" or version.startswith("4.5."):
        from wayhawk_sim.isaac_engine.adapter_5 import Isaac5

        return Isaac5()
    if major == "6":
        from wayhawk_sim.isaac_engine.adapter_6 import Isaac6

        return Isaac6()
    raise Refused(f"Isaac Sim {version or 'of unknown version'} is not supported: use 4.5, 5.x or 6.x")


def _is_playing() -> bool:
    return bool(omni.timeline.get_timeline_interface().is_playing())


def _source(scene: str, folder: Path) -> str:
    """The path or URL of the scene's USD."""
    if scene.startswith(STOCK_PREFIX):
        name = scene.removeprefix(STOCK_PREFIX)
        if name not in STOCK_SCENES:
            raise Refused(f"the stock scenes are {', '.join(STOCK_PREFIX + name for name in STOCK_SCENES)}")
        try:
            root = get_assets_root_path()
        except RuntimeError:
            root = None
        if not root:
            raise Refused("Isaac Sim cannot reach its assets: go online, or install its local asset pack")
        return f"{root}{STOCK_FOLDER}/{name}.usd"
    if (generated := built_in_scene(scene)) is not None:
        return str(write_usd(generated, folder))
    if not Path(scene).suffix.lower().startswith(".usd"):
        raise Refused(f"Isaac Sim flies USD files, warehouse:SEED and isaac:NAME, not {scene}")
    return scene
