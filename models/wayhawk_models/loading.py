"""Finds the bundles and brings their models up on the best back end that this machine has."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from wayhawk_models.bundle import MANIFEST, Bundle
from wayhawk_models.choice import Machine, choose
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
    """Both models, each checked against its reference outputs. `threads` defaults to every core."""
    directory = directory or default_directory()
    detector, selector = Bundle.open(directory, "detector"), Bundle.open(directory, "selector")
    machine = Machine.survey()
    with ThreadPoolExecutor(1) as pool:  # Checksums and reference runs overlap, as neither holds the GIL.
        texts = pool.map(lambda bundle: TextEncoder(bundle, threads), (selector, detector))
        detect, embed = choose(machine, detector, threads), choose(machine, selector, threads)
        selector_text, detector_text = texts
    names = [Path(bundle.manifest.recipe.source).name for bundle in (detector, selector)]
    if detect.description == embed.description:
        description = f"{names[0]} and {names[1]} ({detect.description})"
    else:
        description = f"{names[0]} ({detect.description}) and {names[1]} ({embed.description})"
    return Vision(
        PatchDetector(detect.runner, detector.image_size, detector_text.encode),
        CropSelector(
            embed.runner,
            selector.image_size,
            selector_text.encode,
            read_vocabulary(selector),
            selector.manifest.logit_scale or 1.0,
        ),
        description,
    )
