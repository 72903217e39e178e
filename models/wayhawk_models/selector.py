"""The vision-language selector: embeds crops and phrases in one space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wayhawk_models.backends import Runner
from wayhawk_models.bundle import VOCABULARY, Bundle
from wayhawk_models.images import square_crop, stretch
from wayhawk_models.vision import Array, Image, Vocabulary


@dataclass(frozen=True)
class CropSelector:
    runner: Runner
    image_size: tuple[int, int]
    encode_text: Callable[[Sequence[str]], Array]
    vocabulary: Vocabulary
    logit_scale: float

    def encode(self, phrases: Sequence[str]) -> Array:
        return self.encode_text(phrases)

    def embed(self, image: Image, box: Array) -> Array:
        embedding: Array = self.runner(stretch(square_crop(image, box), self.image_size))["embeddings"][0]
        return embedding


def read_vocabulary(bundle: Bundle) -> Vocabulary:
    arrays = bundle.arrays(VOCABULARY)
    return Vocabulary(
        tuple(arrays["names"].tolist()), arrays["concepts"].astype(np.int32), arrays["embeddings"]
    )
