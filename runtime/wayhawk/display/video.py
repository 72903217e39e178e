"""A flight's video: the camera beside the map."""

from pathlib import Path

import cv2
import numpy as np

from wayhawk.display.drawing import TEXT, camera_view, map_view, write
from wayhawk.navigator import Navigator
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Floats, Frame, Pose

FRAME_RATE = 10


class FlightVideo:
    def __init__(self, path: Path, camera: Camera, goal: str) -> None:
        self._goal = goal
        self._flown: list[Floats] = []
        size = (camera.width + camera.height, camera.height)
        self._writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), FRAME_RATE, size)
        if not self._writer.isOpened():
            raise Refused(f"cannot write the video {path}: give another folder with --out")

    def add(self, frame: Frame, pose: Pose, navigator: Navigator) -> None:
        assert frame.color is not None
        self._flown.append(pose.position)
        status, height = navigator.status, frame.camera.height
        view = camera_view(frame.color, frame.camera, pose, status.objects)
        write(view, f'"{self._goal}"', (10, 22), TEXT)
        write(view, f"{frame.time:5.1f} s  {status.degraded or status.activity}", (10, height - 12), TEXT)
        picture = np.hstack([view, map_view(navigator.map.grid, pose, np.array(self._flown), status, height)])
        self._writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self._writer.release()
