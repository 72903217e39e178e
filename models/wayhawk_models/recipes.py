"""Which models Wayhawk uses, and how. A bundle records the recipe that made it."""

from importlib import resources
from typing import Literal

from pydantic import BaseModel, ConfigDict

Role = Literal["detector", "selector"]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    role: Role
    family: Literal["owlvit", "siglip"]
    source: str
    """A name on the Hugging Face hub, or a folder."""
    image_size: tuple[int, int] | None
    """Width and height; None for the size that the model was trained at."""
    prompt: str
    """`{}` stands for a noun phrase with its article."""
    pooled_token: Literal["end-of-text", "last"]
    vocabulary: tuple[tuple[str, ...], ...] = ()
    """Concepts to embed, each as its synonyms."""


def default_recipes() -> tuple[Recipe, Recipe]:
    detector = Recipe(
        role="detector",
        family="owlvit",
        source="google/owlvit-base-patch32",
        image_size=(640, 480),
        prompt="a photo of {}",
        pooled_token="end-of-text",
    )
    selector = Recipe(
        role="selector",
        family="siglip",
        source="google/siglip2-base-patch16-224",
        image_size=None,
        prompt="this is a photo of {}.",
        pooled_token="last",
        vocabulary=_general_vocabulary(),
    )
    return detector, selector


def _general_vocabulary() -> tuple[tuple[str, ...], ...]:
    lines = resources.files("wayhawk_models").joinpath("vocabulary.txt").read_text("utf-8").splitlines()
    return tuple(
        tuple(name.strip() for name in line.split(",")) for line in lines if line and not line.startswith("#")
    )
