"""Triangle meshes into occupied cells. They are surfaces, as in PhysX: a closed one is hollow."""

import itertools

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Floats

BATCH = 50_000
_TOUCH = 1e-4


def fill_triangles(occupied: NDArray[np.bool_], points: Floats, faces: NDArray[np.int32]) -> None:
    """Marks every cell that a triangle crosses, and at most its neighbours. `points` are in cells."""
    last = np.array(occupied.shape)[:, None] - 1
    pending = [points[faces[start : start + BATCH]] for start in range(0, len(faces), BATCH)]
    while pending:
        triangles = pending.pop()
        a, b, c = triangles.transpose(1, 2, 0)
        least, most = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        small = (most - least <= 1).all(axis=0)
        if small.any():
            ends = np.clip([least[:, small] + _TOUCH, most[:, small] - _TOUCH], 0, last).astype(int)
            for cells in itertools.product(*ends.transpose(1, 0, 2)):
                occupied[cells] = True
        if not small.all():
            halves = _bisect(triangles[~small])
            pending += [np.concatenate(halves)] if len(halves[0]) < BATCH else halves


def _bisect(triangles: Floats) -> tuple[Floats, Floats]:
    """Across the longest edge, which keeps a sliver from multiplying as a broad triangle would."""
    longest = ((np.roll(triangles, -1, axis=1) - triangles) ** 2).sum(axis=2).argmax(axis=1)
    rows = np.arange(len(triangles))
    a, b, c = (triangles[rows, (longest + offset) % 3] for offset in range(3))
    middle = (a + b) / 2
    return np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)
