"""The room that `wayhawk sim-check` flies in, and exactly what a camera in it should see."""

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Camera, Floats, Point, Pose
from wayhawk_sim.scenes.model import Body, Light, Material, Part, Scene

NAME = "check:room"
EAST_WALL = 3.0
"""The x of the wall's inner face."""
GREY, RED, GREEN, BLUE = range(4)
_COLORS = {GREY: (0.6, 0.6, 0.6), RED: (0.9, 0.05, 0.05), GREEN: (0.05, 0.9, 0.05), BLUE: (0.05, 0.05, 0.9)}

# No flip, turn or swap of axes or colours maps this room onto itself.
BOXES: dict[str, tuple[Point, Point, int]] = {
    "floor": ((-4.5, -5.5, -0.5), (3.5, 4.0, 0.0), GREY),
    "ceiling": ((-4.5, -5.5, 4.0), (3.5, 4.0, 4.5), GREY),
    "east_wall": ((EAST_WALL, -5.5, 0.0), (3.5, 4.0, 4.0), GREY),
    "west_wall": ((-4.5, -5.5, 0.0), (-4.0, 4.0, 4.0), GREY),
    "north_wall": ((-4.5, 3.5, 0.0), (3.5, 4.0, 4.0), GREY),
    "south_wall": ((-4.5, -5.5, 0.0), (3.5, -5.0, 4.0), GREY),
    "red_block": ((2.5, 0.5, 2.3), (EAST_WALL, 1.4, 3.0), RED),
    "green_block": ((2.7, -1.5, 0.9), (EAST_WALL, -0.7, 1.5), GREEN),
    "blue_block": ((-0.4, 3.0, 1.2), (1.2, 3.5, 2.4), BLUE),
}


def check_room() -> Scene:
    bodies = []
    for name, (low, high, color) in BOXES.items():
        x, y, z = ((np.array(high) + low) / 2).tolist()
        half = ((high[0] - low[0]) / 2, (high[1] - low[1]) / 2, (high[2] - low[2]) / 2)
        part = Part("box", half, material=Material(_COLORS[color], gloss=0.0))
        bodies.append(Body(name, name.rpartition("_")[2], (part,), (x, y, z)))
    lights = (Light((0.6, 0.5, -0.6), (0.4, 0.4, 0.4)),)
    return Scene(NAME, (9.0, 11.0, 4.0), tuple(bodies), lights, lamps=((0.0, 0.0, 3.9), (0.0, -3.0, 3.9)))


def expected_view(camera: Camera, pose: Pose, stride: int) -> tuple[NDArray[np.intp], Floats]:
    """The colour class and depth of every `stride`th pixel, by casting rays at the boxes."""
    lens, axes = camera.placed(pose)
    rays = optical_rays(camera, stride) @ axes.T
    rays[rays == 0] = 1e-12
    corners = np.array([box[:2] for box in BOXES.values()])
    crossings = (corners - lens)[:, :, None, None] / rays
    enter, leave = crossings.min(axis=1).max(axis=-1), crossings.max(axis=1).min(axis=-1)
    depths = np.where((enter > 0) & (enter <= leave), enter, np.inf)
    return np.array([box[2] for box in BOXES.values()])[depths.argmin(axis=0)], depths.min(axis=0)


def optical_rays(camera: Camera, stride: int) -> Floats:
    rows, columns = np.mgrid[: camera.height : stride, : camera.width : stride]
    return np.dstack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones(rows.shape)])
