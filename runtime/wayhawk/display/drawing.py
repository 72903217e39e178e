"""Pictures of a flight: the camera's view with what was recognised, and the map from above."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from wayhawk.mapping.kernels import FREE, VOXEL
from wayhawk.mapping.occupancy import Grid, slices
from wayhawk.perception.grounding import project
from wayhawk.perception.knowledge import ACCEPTED
from wayhawk.status import KnownObject, Status
from wayhawk.wire.messages import Camera, Color, Floats, Pose

Rgb = tuple[int, int, int]

UNSEEN, OPEN, LOW, HIGH = (32, 35, 42), (72, 78, 90), (150, 156, 168), (228, 231, 238)
CONFIRMED, POSSIBLE, FLOWN, PLANNED, TEXT = (
    (70, 225, 110),
    (255, 200, 60),
    (80, 190, 255),
    (255, 140, 60),
    HIGH,
)
DRAWN_HEIGHTS = (0.25, 3.0)
LEAST_MAP_SIDE = 16.0


def camera_view(image: Color, camera: Camera, pose: Pose, objects: Sequence[KnownObject]) -> Color:
    picture = image.copy()
    for known in objects:
        if (projected := project(known.box, camera, pose)) is not None:
            left, top, right, bottom = projected[0].astype(int).tolist()
            cv2.rectangle(picture, (left, top), (right, bottom), _color(known), 2)
            write(picture, f"{known.label} {known.belief:.2f}", (left, max(top - 6, 14)), _color(known))
    return picture


def map_view(grid: Grid, pose: Pose, flown: Floats, status: Status, side: int) -> Color:
    """North is up, and the scale shrinks to fit what has been mapped."""
    span = grid.touched.copy()
    span[:, 2] = grid.span(np.outer(DRAWN_HEIGHTS, [0, 0, 1]))[:, 2]
    states = grid.states[slices(span)]
    occupied = states > 0
    shades = np.where((states == FREE).any(axis=2), 1, 0)
    shades[occupied.any(axis=2)] = 2
    shades[occupied[:, :, occupied.shape[2] // 2 :].any(axis=2)] = 3
    low, high = grid.origin[:2] + span[:, :2] * VOXEL
    scale = side / max(LEAST_MAP_SIDE, *(high - low))

    def pixels(points: Floats) -> np.ndarray:
        return np.asarray(
            np.round((points[..., :2] - (low + high) / 2) * (scale, -scale) + side / 2), np.int32
        )

    left, top = pixels(np.array([low[0], high[1]]))
    placement = np.array([[scale * VOXEL, 0, left], [0, scale * VOXEL, top]])
    plan = np.array([UNSEEN, OPEN, LOW, HIGH], np.uint8)[shades.T[::-1]]
    picture = np.asarray(
        cv2.warpAffine(plan, placement, (side, side), flags=cv2.INTER_NEAREST, borderValue=UNSEEN), np.uint8
    )
    for line, color in ((flown, FLOWN), (status.path, PLANNED)):
        cv2.polylines(picture, [pixels(line)], False, color, 2, cv2.LINE_AA)
    for known in status.objects:
        first, second = pixels(known.box).tolist()
        cv2.rectangle(picture, first, second, _color(known), 2)
    angles = pose.yaw + np.array([0, 0.78, 1, -0.78]) * math.pi
    arrow = pose.position[:2] + np.array([np.cos(angles), np.sin(angles)]).T * [[11], [9], [3], [9]] / scale
    cv2.fillPoly(picture, [pixels(arrow)], FLOWN, cv2.LINE_AA)
    cv2.line(picture, (12, side - 12), (12 + round(5 * scale), side - 12), TEXT, 2)
    write(picture, "5 m", (12, side - 20), TEXT)
    return picture


def write(picture: Color, text: str, at: tuple[int, int], color: Rgb) -> None:
    """On a dark strip, so that it can be read against anything."""
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
    cv2.rectangle(picture, (at[0] - 2, at[1] - height - 2), (at[0] + width + 2, at[1] + below), UNSEEN, -1)
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.5, color, 1, cv2.LINE_AA)


def _color(known: KnownObject) -> Rgb:
    return CONFIRMED if known.belief >= ACCEPTED else POSSIBLE
