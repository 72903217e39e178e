"""Finds a model's weights: in a folder, or on the Hugging Face hub."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub
from huggingface_hub.utils.tqdm import disable_progress_bars

from wayhawk_models.bundle import Checksum
from wayhawk_models.errors import ModelError
from wayhawk_models.recipes import Recipe

_FILES = ["*.json", "*.txt", "*.safetensors", "README.md"]
HUB_ANSWER_SECONDS = 10


@dataclass(frozen=True)
class Source:
    folder: Path
    revision: str

    @property
    def licence(self) -> str:
        """As the model card states it."""
        card = self.folder / "README.md"
        stated = card.is_file() and re.search(
            r"^license: *(\S+)", card.read_text("utf-8", "replace"), re.MULTILINE
        )
        return stated[1] if stated else "not stated"


def fetch(recipe: Recipe) -> Source:
    folder = Path(recipe.source)
    if folder.is_absolute():
        weights = sorted(folder.glob("*.safetensors"))
        if not weights:
            raise ModelError(f"{folder} holds no .safetensors weights: name a Hugging Face model folder")
        digests = "".join(Checksum.of(path).sha256 for path in weights)
        return Source(folder, hashlib.sha256(digests.encode()).hexdigest())
    try:
        folder = _download(recipe.source)
    except Exception as error:  # The hub's client raises its own errors and its HTTP library's.
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ModelError(
            f"cannot download {recipe.source} ({reason}): check the name and the network, give a folder with "
            f"`wayhawk export --{recipe.role} FOLDER`, or copy bundles exported on another machine"
        ) from error
    return Source(folder, folder.name)


def _download(name: str) -> Path:
    disable_progress_bars()
    try:
        # Asked first and with a deadline, because a download waits and retries for minutes without a network.
        huggingface_hub.get_hf_file_metadata(
            huggingface_hub.hf_hub_url(name, "config.json"), timeout=HUB_ANSWER_SECONDS
        )
    except Exception:
        cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
        if not isinstance(cached, str):
            raise
        return Path(cached).parent
    return Path(huggingface_hub.snapshot_download(name, allow_patterns=_FILES))
