"""Finds the bundles and brings their models up on the best back end that this machine has."""

import os
from pathlib import Path

from wayhawk_models.backends.onnx_runtime import OnnxRunner
from wayhawk_models.bundle import MANIFEST, Bundle, image_graph
from wayhawk_models.detector import PatchDetector
from wayhawk_models.selector import CropSelector, read_vocabulary
from wayhawk_models.text import TextEncoder
from wayhawk_models.vision import Vision


def default_directory() -> Path:
    if chosen := os.environ.get("WAYHAWK_MODELS"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wayhawk" / "models"


def bundles_exist(directory: Path) -> bool:
    """Whether an export has finished there. A damaged bundle exists, and loading it says what is wrong."""
    return all((directory / role / MANIFEST).is_file() for role in ("detector", "selector"))


def load_vision(directory: Path | None = None, threads: int | None = None) -> Vision:
    directory = directory or default_directory()
    detector, selector = Bundle.open(directory, "detector"), Bundle.open(directory, "selector")
    return Vision(
        PatchDetector(
            OnnxRunner(detector.file(image_graph("int8")), threads),
            detector.image_size,
            TextEncoder(detector, threads).encode,
        ),
        CropSelector(
            OnnxRunner(selector.file(image_graph("int8")), threads),
            selector.image_size,
            TextEncoder(selector, threads).encode,
            read_vocabulary(selector),
            selector.manifest.logit_scale or 1.0,
        ),
        f"{detector.manifest.recipe.source} and {selector.manifest.recipe.source} on ONNX Runtime (CPU, INT8)",
    )
