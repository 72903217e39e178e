import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("torch")

from tests.models.tiny import copy_bundles, exported
from wayhawk.cli.export import command
from wayhawk_export import writer
from wayhawk_export.exporter import export_bundles
from wayhawk_models.backends.onnx_runtime import OnnxRunner
from wayhawk_models.bundle import REFERENCE, Bundle, image_graph
from wayhawk_models.errors import ModelError
from wayhawk_models.text import TextEncoder
from wayhawk_models.verification import verify


@pytest.fixture
def bundles(tmp_path):
    return copy_bundles(tmp_path)


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("role", ["detector", "selector"])
def test_graphs_from_a_folder_match_transformers(bundles, role):
    bundle = Bundle.open(bundles, role)
    assert bundle.manifest.licence == "mit"
    reference = bundle.arrays(REFERENCE)
    for name, value in OnnxRunner(bundle.file(image_graph("fp32")), 1)(reference["images"][0]).items():
        np.testing.assert_allclose(value, reference[name][0], atol=1e-4)
    for precision in ("fp16", "int8"):
        verify(OnnxRunner(bundle.file(image_graph(precision)), 1), bundle, precision)
    queries = TextEncoder(bundle, 1).encode(reference["phrases"].tolist())
    np.testing.assert_allclose(queries, reference["queries"], atol=0.02)


def test_only_what_is_damaged_or_changed_is_written_again(bundles):
    assert export_bundles(bundles) == []
    graph = bundles / "detector/image.fp32.onnx"
    graph.write_bytes(bytes(graph.stat().st_size))
    assert export_bundles(bundles) == ["detector"]
    assert Bundle.open(bundles, "detector").image_size == (160, 128)
    result = CliRunner().invoke(command, ["--out", str(bundles), "--detector-size", "128 X 192"])
    assert "Exported the detector to" in result.output
    assert Bundle.open(bundles, "detector").image_size == (128, 192)


def test_naming_a_folder_whose_weights_have_changed_exports_it_again(bundles, tmp_path):
    folder = shutil.copytree(exported() / "owlvit", tmp_path / "tuned")
    assert export_bundles(bundles, str(folder)) == ["detector"]
    assert export_bundles(bundles, str(folder)) == []
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + np.float32(0.125).tobytes())
    assert export_bundles(bundles, str(folder)) == ["detector"]


def test_an_interrupted_export_leaves_the_old_bundle_whole(bundles, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = contents(bundles)
    monkeypatch.setattr(writer, "_write_text_tower", interrupt)
    with pytest.raises(KeyboardInterrupt):
        export_bundles(bundles, detector_size=(128, 128))
    assert contents(bundles) == before


def test_a_users_own_folder_is_never_replaced(tmp_path):
    (tmp_path / "detector").mkdir()
    (tmp_path / "detector/notes.txt").write_text("mine")
    with pytest.raises(ModelError, match=r"notes\.txt"):
        export_bundles(tmp_path, str(exported() / "owlvit"))
    assert (tmp_path / "detector/notes.txt").read_text() == "mine"


def test_bad_weights_and_sizes_are_refused_with_their_cause(bundles, tmp_path):
    broken = shutil.copytree(exported() / "owlvit", tmp_path / "broken")
    os.truncate(broken / "model.safetensors", 1000)
    before = contents(bundles)
    for arguments, cause in [
        ({"detector": str(exported() / "siglip")}, "it is a 'siglip' model"),
        ({"detector": str(tmp_path / "nowhere")}, "no .safetensors"),
        ({"detector": str(broken)}, "cannot read .*broken as a detector"),
        ({"detector_size": (130, 128)}, "multiples of 16"),
    ]:
        with pytest.raises(ModelError, match=cause):
            export_bundles(bundles, **arguments)
    assert contents(bundles) == before
    assert CliRunner().invoke(command, ["--detector-size", "640"]).exit_code == 2


@pytest.mark.slow
def test_no_network_on_first_use_is_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours and not listening, so it refuses.
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = {"PATH": os.environ["PATH"], "HF_ENDPOINT": hub, "HF_HOME": str(tmp_path / "hub")}
        arguments = [sys.executable, "-m", "wayhawk", "export", "--out", tmp_path / "models"]
        result = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    (line,) = result.stderr.strip().splitlines()
    assert line.startswith("wayhawk: cannot download google/owlvit-base-patch32")
    assert not any((tmp_path / "models").iterdir())
