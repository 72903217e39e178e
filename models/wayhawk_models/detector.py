"""The open-vocabulary detector: proposes a box for each patch and scores it against each query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wayhawk_models.backends import Outputs, Runner
from wayhawk_models.images import stretch
from wayhawk_models.vision import Array, Image, Proposals


@dataclass(frozen=True)
class PatchDetector:
    runner: Runner
    image_size: tuple[int, int]
    encode_text: Callable[[Sequence[str]], Array]

    def encode(self, phrases: Sequence[str]) -> Array:
        return self.encode_text(phrases)

    def detect(self, image: Image, queries: Array) -> Proposals:
        outputs = self.runner(stretch(image, self.image_size))
        centres, sizes = outputs["boxes"][:, :2], outputs["boxes"][:, 2:]
        corners = np.clip(np.hstack([centres - sizes / 2, centres + sizes / 2]), 0, 1)
        height, width = image.shape[:2]
        boxes = corners * np.array([width, height, width, height], np.float32)
        scores = 0.5 + 0.5 * np.tanh(logits(outputs, queries) / 2)  # A sigmoid that cannot overflow.
        # A box that is out of range, or not a number, must never become a place to fly to.
        sound = (np.abs(outputs["boxes"] - 0.5) <= 0.5).all(axis=1) & np.isfinite(scores).all(axis=1)
        return Proposals(boxes[sound], scores[sound].astype(np.float32))


def logits(outputs: Outputs, queries: Array) -> Array:
    # A matrix product would wake BLAS's threads, which then spin against the model's.
    cosines = np.einsum("pd,qd->pq", outputs["embeddings"], queries)
    result: Array = (cosines + outputs["shift"]) * outputs["scale"]
    return result
