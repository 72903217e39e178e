"""The built-in simulator."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.errors import Refused
from wayhawk_sim.core.simulator import EngineSimulator
from wayhawk_sim.mujoco_engine.engine import MujocoEngine


class MujocoSimulator(EngineSimulator):
    """A wire `Simulator` that can also say what is truly in view: for scorers, never for the runtime."""

    def __init__(self) -> None:
        self._mujoco = MujocoEngine()
        super().__init__(self._mujoco)

    def visible_pixels(self) -> dict[str, int]:
        """How many pixels each named body covers now, at any distance. Unseen bodies are left out."""
        labels, owners = self._segment()
        counts = np.bincount(labels.ravel())
        pixels: Counter[str] = Counter()
        for label in np.flatnonzero(counts):
            pixels.update(dict.fromkeys(owners[label], int(counts[label])))
        return dict(pixels)

    def body_mask(self, name: str) -> NDArray[np.bool_]:
        labels, owners = self._segment()
        belongs = np.array([name in bodies for bodies in owners])
        if not belongs.any():
            raise Refused(f"The scene has no body named {name}.")
        return np.asarray(belongs[labels])

    def _segment(self) -> tuple[NDArray[np.int32], list[tuple[str, ...]]]:
        return self._mujoco.segment(self._flight().episode.camera, *self._view())
