import json

import numpy as np
import pytest

from wayhawk_models import choice
from wayhawk_models.bundle import REFERENCE, Bundle
from wayhawk_models.errors import ModelError
from wayhawk_models.loading import bundles_exist, default_directory, load_vision
from wayhawk_models.recipes import default_recipes
from wayhawk_models.text import write_prompt

READ_IN_FLIGHT = [
    "image.int8.onnx",
    "text.onnx",
    "tokenizer.json",
    "token_table.npy",
    REFERENCE,
    "vocabulary.npz",
]


@pytest.fixture(autouse=True)
def on_the_cpu(tiny_bundles, monkeypatch):
    monkeypatch.setenv("WAYHAWK_BACKEND", "cpu")


@pytest.mark.parametrize("name", [*READ_IN_FLIGHT, "manifest.json"])
@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1])])
def test_a_truncated_or_altered_file_is_named_in_one_line(tiny_bundles, name, harm):
    path = tiny_bundles / "selector" / name
    path.write_bytes(harm(path.read_bytes()))
    assert bundles_exist(tiny_bundles)
    with pytest.raises(ModelError, match=rf"^the bundle .* is damaged \({name} .*`wayhawk export --out .*`$"):
        load_vision(tiny_bundles)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda manifest: manifest.update(format_version=99, files=None), "has format 99"),
        (lambda manifest: manifest["files"].pop("text.onnx"), "damaged"),
        (lambda manifest: manifest["files"].update({"../x": {"size": 1, "sha256": ""}}), "damaged"),
        (lambda manifest: manifest["image"]["inputs"].clear(), "damaged"),
        (lambda manifest: manifest["image"]["inputs"]["image"].update(shape=[1, 32, 32, 3]), "damaged"),
        (lambda manifest: manifest.update(logit_scale=3), "damaged"),
    ],
)
def test_an_edited_manifest_is_refused(tiny_bundles, change, complaint):
    path = tiny_bundles / "selector/manifest.json"
    manifest = json.loads(path.read_text())
    change(manifest)
    path.write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=complaint):
        load_vision(tiny_bundles)


def test_a_manifest_saved_on_windows_reads_the_same(tiny_bundles):
    before = Bundle.open(tiny_bundles, "detector")
    path = tiny_bundles / "detector/manifest.json"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert Bundle.open(tiny_bundles, "detector") == before


def test_missing_bundles_name_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("WAYHAWK_MODELS", str(tmp_path / "my models"))
    assert not bundles_exist(default_directory())
    with pytest.raises(ModelError, match=r"no detector bundle.*wayhawk export --out '.*my models'"):
        load_vision()


def test_int8_that_loses_the_answers_gives_way_to_fp32(tiny_bundles, monkeypatch):
    real = choice.OnnxRunner

    def spoilt(graph, threads, provider):
        runner = real(graph, threads, provider)
        return (lambda image: runner(255 - image)) if "int8" in graph.name else runner

    monkeypatch.setattr(choice, "OnnxRunner", spoilt)
    assert "on the CPU, FP32 [ONNX Runtime on the CPU, INT8 rejected" in load_vision(tiny_bundles).description


def test_phrases_are_cached_and_bounded(tiny_bundles):
    detector = load_vision(tiny_bundles).detector
    first = detector.encode(["box", "  BOX ", "a box", "ball"])
    np.testing.assert_array_equal(first[:3], first[[0, 0, 0]])
    assert not np.allclose(first[0], first[3])
    first[:] = 0
    assert np.linalg.norm(detector.encode(["box", "box " * 200]), axis=1) == pytest.approx(1, abs=1e-4)
    assert detector.encode([]).shape == (0, 32)
    for phrase in ("", "box " * 1000):
        with pytest.raises(ModelError):
            detector.encode([phrase])


@pytest.mark.parametrize(
    ("phrase", "prompt"),
    [
        ("Red  Crate", "of a red crate."),
        ("orange cone", "of an orange cone."),
        ("something to sit on", "of something to sit on."),
        ("sign saying {0}", "of a sign saying {0}."),
    ],
)
def test_prompts(phrase, prompt):
    assert write_prompt("of {}.", phrase) == prompt


def test_no_name_belongs_to_two_concepts():
    names = [name for concept in default_recipes()[1].vocabulary for name in concept]
    assert len(names) == len(set(names)) > 500
    assert all(name and name == name.lower() for name in names)
