"""Small random models of the real architectures, exported by the real exporter."""

import atexit
import functools
import json
import shutil
import tempfile
from pathlib import Path

import pytest

from wayhawk_export.exporter import export_bundles

WORDS = ["<pad>", "<unk>", "a", "an", "photo", "of", "box", "barrel", "ball", "shelf", "person", "<eos>"]
TOWER = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
TEXT = TOWER | {"vocab_size": len(WORDS), "max_position_embeddings": 12, "pad_token_id": 0}


@functools.cache
def exported():
    """A folder holding `owlvit` and `siglip` weights, and `bundles` made from them."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")

    root = Path(tempfile.mkdtemp(prefix="wayhawk-tiny-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    vision = TOWER | {"image_size": 64, "patch_size": 16}
    owlvit = transformers.OwlViTConfig(text_config=TEXT, vision_config=vision, projection_dim=32)
    siglip = transformers.SiglipConfig(text_config=TEXT, vision_config=vision)
    torch.manual_seed(0)
    models = {
        "owlvit": transformers.OwlViTForObjectDetection(owlvit),
        "siglip": transformers.SiglipModel(siglip),
    }
    for name, model in models.items():
        for key, parameter in model.named_parameters():
            # No bias is left at zero and no gain at one, so a graph that drops either is caught.
            spread = parameter[0].numel() ** -0.5 if parameter.ndim > 1 else 0.1
            parameter.data.normal_(1 if "norm" in key and key.endswith("weight") else 0, spread)
        _save(model, root / name)
    export_bundles(root / "bundles", str(root / "owlvit"), str(root / "siglip"), (160, 128))
    return root


def _save(model, folder):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    model.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A <eos>", special_tokens=[("<eos>", len(WORDS) - 1)]
    )
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<eos>").save_pretrained(
        folder
    )
    normalisation = {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.3, 0.4]}
    (folder / "preprocessor_config.json").write_text(json.dumps(normalisation))
    (folder / "README.md").write_text("---\nlicense: mit\n---\n")


def copy_bundles(destination):
    return Path(shutil.copytree(exported() / "bundles", destination / "bundles"))
