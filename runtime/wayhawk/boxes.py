"""World-aligned boxes, each a 2 x 3 array of its low and high corners."""

import numpy as np

from wayhawk.wire.messages import Floats

_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


def centre(box: Floats) -> Floats:
    return np.asarray((box[0] + box[1]) / 2)


def width(box: Floats) -> float:
    return float((box[1, :2] - box[0, :2]).max())


def size(box: Floats) -> float:
    return float((box[1] - box[0]).max())


def corners(box: Floats) -> Floats:
    return box[_CORNERS, np.arange(3)]


def distance(box: Floats, points: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points - np.clip(points, box[0], box[1]), axis=-1))


def gap(first: Floats, second: Floats) -> float:
    """The level distance between two boxes' footprints."""
    apart = np.maximum(first[0, :2] - second[1, :2], second[0, :2] - first[1, :2])
    return float(np.linalg.norm(np.maximum(apart, 0)))
