"""A depth frame reduced to what the map needs, and placed in the world."""

import math
from dataclasses import dataclass

import numpy as np

from wayhawk.jit import kernel
from wayhawk.wire.messages import Camera, Depth, Floats, Pose

POOLED_WIDTH = 160
MAX_NOISE = 0.2
MAX_RANGE = 10.0


def trusted_range(camera: Camera) -> float:
    """How far depth is good enough to map."""
    return min(camera.max_depth, MAX_RANGE, math.sqrt(MAX_NOISE / max(camera.depth_noise, 1e-9)))


@dataclass(frozen=True, eq=False)
class DepthView:
    nearest: Depth
    """The nearest return in each block of pixels, so that thin things survive; +inf where there is none."""
    clear: Depth
    """How far each block is known to be empty: zero where most of it is a hole."""
    lens: Floats
    """fx, fy, cx, cy of the reduced image."""
    eye: Floats
    rotation: Floats
    reach: float
    noise: float

    @classmethod
    def of(cls, depth: Depth, camera: Camera, pose: Pose) -> "DepthView":
        block = max(1, camera.width // POOLED_WIDTH)
        nearest, clear = _pool(np.require(depth, np.float32, ["C", "W"]), block, camera.min_depth)
        middle = (block - 1) / 2
        lens = np.array([camera.fx, camera.fy, camera.cx - middle, camera.cy - middle]) / block
        return cls(nearest, clear, lens, *camera.placed(pose), trusted_range(camera), camera.depth_noise)

    def bounds(self) -> Floats:
        """The low and high world corners of a box around the view."""
        fx, fy, cx, cy = self.lens
        rows, columns = self.clear.shape
        rays = np.array([[(u - cx) / fx, (v - cy) / fy, 1.0] for u in (-1, columns) for v in (-1, rows)])
        corners = np.vstack([self.eye, self.eye + self.reach * rays @ self.rotation.T])
        return np.array([corners.min(axis=0), corners.max(axis=0)])


@kernel("f4[:, ::1], i8, f8")
def _pool(depth: Depth, block: int, min_depth: float) -> tuple[Depth, Depth]:
    rows, columns = depth.shape[0] // block, depth.shape[1] // block
    nearest = np.full((rows, columns), np.inf, np.float32)
    clear = np.zeros((rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            least, holes = np.inf, 0
            for v in range(row * block, (row + 1) * block):
                for u in range(column * block, (column + 1) * block):
                    value = depth[v, u]
                    if value > 0:
                        least = min(least, value)
                    elif value == -np.inf:
                        least = min(least, min_depth)
                    else:
                        holes += 1
            nearest[row, column] = least
            if 2 * holes < block * block:
                clear[row, column] = least
    return nearest, clear
