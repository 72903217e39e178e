"""Frames that show the present. Isaac Sim's first frames are empty, and later ones can trail the stage."""

import time
from typing import Any

import numpy as np
from pxr import UsdGeom

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Color, Depth, Floats, Pose, yaw_quaternion
from wayhawk_sim.conformance_room import EAST_WALL
from wayhawk_sim.isaac_engine.adapter import Adapter, ImageReader
from wayhawk_sim.isaac_engine.stage import aim, check_lens, set_lens
from wayhawk_sim.scenes.usd_stage import OWN_ROOT

DEPTH, COLOR = "distance_to_image_plane", "rgb"
WARM_UP_FRAMES = 10
MAX_LAG_FRAMES = 10
FIRST_FRAME_TIMEOUT = 600.0
"""The first run on a machine compiles shaders for minutes."""
MAX_SIZES = 4
"""Each size of image costs a render in every frame until the stage is closed."""


class Cameras:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._stage: Any = None
        self._sensors: dict[tuple[int, int], tuple[Any, ImageReader]] = {}
        self._lens: Camera | None = None
        self.newest_path = ""
        self.renders_per_frame = 1

    def use_stage(self, stage: Any) -> None:
        self._sensors.clear()
        self._stage, self._lens = stage, None

    def prepare(self, camera: Camera) -> None:
        """Waits until this camera gives images."""
        if camera == self._lens:
            return
        check_lens(camera)
        size = camera.width, camera.height
        if size not in self._sensors:
            if len(self._sensors) == MAX_SIZES:
                raise Refused(f"one scene can be seen in at most {MAX_SIZES} sizes of image")
            prim = UsdGeom.Camera.Define(self._stage, f"{OWN_ROOT}/Camera_{size[0]}x{size[1]}").GetPrim()
            aim(prim, np.zeros(3), np.eye(3))
            set_lens(prim, camera)  # Before the renderer first sees it: a later near clip may be ignored.
            self._sensors[size] = prim, self._adapter.attach_camera(prim, *size)
        prim, read = self._sensors[size]
        set_lens(prim, camera)
        self._await_images(read, (DEPTH, COLOR))
        for _ in range(WARM_UP_FRAMES):
            self._adapter.render()
        self._lens, self.newest_path = camera, str(prim.GetPath())

    def render(self, camera: Camera, lens: Floats, axes: Floats, color: bool) -> tuple[Color | None, Depth]:
        self.prepare(camera)
        prim, read = self._sensors[camera.width, camera.height]
        aim(prim, lens, axes)
        for _ in range(self.renders_per_frame):
            self._adapter.render()
        images = self._await_images(read, (DEPTH, COLOR) if color else (DEPTH,))
        for image in images:
            if image.shape[:2] != (camera.height, camera.width):
                raise Refused(
                    f"asked for {camera.width}x{camera.height}, Isaac Sim gave an array of {image.shape}"
                )
        # Copies, as Isaac Sim reuses its buffers.
        depth = np.array(images[0], np.float32).reshape(camera.height, camera.width)
        depth[~(depth > 0)] = np.inf  # Where a ray hits nothing, the annotator gives infinity or zero.
        return np.array(images[1][:, :, :3], np.uint8) if color else None, depth

    def calibrate(self) -> None:
        """In the check room: counts the renders until a move shows, and demands that a wall at 0.5 m does."""
        needed = 1
        self.renders_per_frame = 1
        for distance in (2.0, 1.5, 2.5, 0.5):
            pose = Pose(0.0, np.array([EAST_WALL - distance, -3.0, 2.0]), yaw_quaternion(0.0))
            for renders in range(1, MAX_LAG_FRAMES + 2):
                seen = self.render(Camera(), *Camera().placed(pose), color=False)[1][240, 320]
                if abs(seen - distance) < 0.02:
                    needed = max(needed, renders)
                    break
            else:
                cause = (
                    "its near clipping plane is too far out"
                    if distance < 1
                    else "depth does not follow the camera"
                )
                raise Refused(f"Isaac Sim shows a wall {distance:g} m ahead at {seen:g} m: {cause}")
        self.renders_per_frame = needed

    def _await_images(self, read: ImageReader, annotators: tuple[str, ...]) -> list[Any]:
        deadline = time.monotonic() + FIRST_FRAME_TIMEOUT
        while True:
            images = [read(annotator) for annotator in annotators]
            if all(image is not None and image.size for image in images):
                return images
            if time.monotonic() > deadline:
                raise Refused(
                    f"Isaac Sim drew nothing for {FIRST_FRAME_TIMEOUT:g} s: see its log for GPU errors"
                )
            self._adapter.render()
