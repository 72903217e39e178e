"""From a box in the image to a box in the world, using the object's own depth pixels."""

from dataclasses import dataclass

import numpy as np

from wayhawk import boxes
from wayhawk.perception.colors import color_shares
from wayhawk.wire.messages import Camera, Depth, Floats, Frame, Pose

SAMPLES = 42
RING = 0.2
"""The surround, as a share of the box: a surface that carries on into it is not the object."""
HIGHEST_FLOOR = 0.6
"""The ground is at zero, give or take the drift of the pose."""
LEAST_SAMPLES = 12
THICKNESSES = np.array([0.4, 0.9])
"""Of the layers tried, as shares of the box's width."""
BEYOND_RANGE = 1.15
"""What is seen past depth range is placed this many times that range away, until it is seen from nearer."""

_GRID = np.linspace(-RING, 1 + RING, SAMPLES)
_OFF_CENTRE = np.maximum(*np.meshgrid(np.abs(2 * _GRID - 1), np.abs(2 * _GRID - 1)))
_INSIDE = _OFF_CENTRE <= 1
_WEIGHTS = np.where(_INSIDE, 1.5 - _OFF_CENTRE, 0.0)
_SURROUND = _OFF_CENTRE > 1.1


@dataclass(frozen=True, eq=False)
class Placement:
    box: Floats
    """Around the surface that was seen."""
    range: float
    error: float
    ranged: bool
    """False where only the bearing is known."""
    colors: Floats


def ground(frame: Frame, pose: Pose, pixels: Floats) -> Placement | None:
    """The object is the layer of depth that fills the box without carrying on outside it."""
    assert frame.depth is not None and frame.color is not None
    camera = frame.camera
    left, top, right, bottom = pixels
    columns, rows = np.round(left + _GRID * (right - left)), np.round(top + _GRID * (bottom - top))
    in_image = np.outer((rows >= 0) & (rows < camera.height), (columns >= 0) & (columns < camera.width))
    ahead = _sample(frame.depth, rows, columns)
    far = ahead > camera.max_depth
    valid = in_image & (ahead > 0)
    ahead = np.where(far, BEYOND_RANGE * camera.max_depth, np.where(valid, ahead, 1.0))

    eye, rotation = camera.placed(pose)
    across, down = np.meshgrid((columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy)
    rays = np.stack([across, down, np.ones_like(down)], axis=-1) @ rotation.T
    points = eye + rays * ahead[..., None]
    noise = camera.depth_noise * ahead**2

    solid = valid & (far | ~_is_floor(points[..., 2], noise * np.abs(rays[..., 2]), valid & ~far))
    if (solid & _INSIDE).sum() < LEAST_SAMPLES:
        solid = valid
    if (solid & _INSIDE).sum() < LEAST_SAMPLES:
        return None

    fronts = np.quantile(ahead[solid & _INSIDE], np.linspace(0.02, 0.9, 10))[:, None, None]
    side = np.clip(fronts * (right - left) / camera.fx, 0.35, 2.5)
    backs = fronts + 2 * camera.depth_noise * fronts**2 + side * THICKNESSES[:, None, None, None]
    layers = (solid & (ahead >= fronts) & (ahead <= backs)).reshape(-1, SAMPLES, SAMPLES)
    filling = (layers * _WEIGHTS).sum(axis=(1, 2)) / _WEIGHTS.sum()
    spilling = (layers & _SURROUND).sum(axis=(1, 2)) / max((_SURROUND & in_image).sum(), 1)
    own = layers[(filling - spilling).argmax()] & _INSIDE

    distance = float(np.median(ahead[own]))
    ranged = distance <= camera.max_depth
    error = 0.02 * distance + camera.depth_noise * distance**2 if ranged else 0.3 * distance
    box = np.quantile(points[own], [0.04, 0.96], axis=0)
    colors = color_shares(_sample(frame.color, rows, columns)[own])
    return Placement(box, float(np.linalg.norm(boxes.centre(box) - eye)), error, ranged, colors)


def project(box: Floats, camera: Camera, pose: Pose) -> tuple[Floats, Floats] | None:
    """The image box and the nearest and farthest depth of a world box whose centre is in view."""
    eye, rotation = camera.placed(pose)
    optical = (boxes.corners(box) - eye) @ rotation
    if optical[:, 2].min() < camera.min_depth:
        return None
    image = optical[:, :2] / optical[:, 2:] * (camera.fx, camera.fy) + (camera.cx, camera.cy)
    limits = np.array([camera.width - 1, camera.height - 1])
    if (np.abs(image.mean(axis=0) / limits - 0.5) > 0.45).any():
        return None
    pixels = np.clip([image.min(axis=0), image.max(axis=0)], 0, limits).ravel()
    return pixels, np.array([optical[:, 2].min(), optical[:, 2].max()])


def depths_within(depth: Depth, pixels: Floats) -> Floats:
    """A sample of the returns in an image box, holes left out."""
    left, top, right, bottom = pixels
    sampled = _sample(depth, np.linspace(top, bottom, 16), np.linspace(left, right, 16))
    return np.asarray(sampled[~np.isnan(sampled)])


def _sample(image: np.ndarray, rows: Floats, columns: Floats) -> np.ndarray:
    height, width = image.shape[:2]
    grid = np.ix_(np.clip(rows, 0, height - 1).astype(int), np.clip(columns, 0, width - 1).astype(int))
    return np.asarray(image[grid])


def _is_floor(heights: Floats, noise: Floats, valid: np.ndarray) -> np.ndarray:
    """The floor touches every standing object, so depth alone cannot separate them."""
    floor = np.quantile(heights[valid], 0.08) if valid.any() else np.inf
    return np.asarray((floor < HIGHEST_FLOOR) & (heights < floor + 0.05 + 2 * noise))
