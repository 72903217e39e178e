import os
import re
import socket
import subprocess
import sys

import cv2
import pytest

from tests.models.tiny import copy_bundles


def fly(*arguments, cwd, **environment):
    command = [sys.executable, "-m", "wayhawk", "fly", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def assert_refused(result, words):
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1 and words in result.stderr, result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--sim", " "], "empty"),
        (["go to the crate"], "--sim, or --mavlink"),
        (["--sim", "--takeoff", 1, "land"], "--takeoff does not go with --sim"),
        (["--mavlink", "udpin:127.0.0.1:0", "--seed", 3, "land"], "--seed needs --sim"),
    ],
)
def test_a_bad_command_is_refused(tmp_path, arguments, words):
    assert_refused(fly(*arguments, cwd=tmp_path), words)


def test_a_broken_scene_is_refused(tmp_path):
    (tmp_path / "scene.xml").write_text("<mujoco><worldbody>")
    assert_refused(fly("--sim", "land", "--scene", "scene.xml", cwd=tmp_path), "scene.xml")


@pytest.mark.slow
def test_a_truncated_bundle_is_refused(tmp_path):
    bundles = copy_bundles(tmp_path)
    graph = bundles / "detector" / "image.int8.onnx"
    graph.write_bytes(graph.read_bytes()[:-20])
    assert_refused(fly("--sim", "land", "--models", bundles, cwd=tmp_path), "wayhawk export")


@pytest.mark.slow
def test_no_network_on_first_use_is_refused(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{unanswered.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "hub"),
        }
        result = fly("--sim", "land", "--models", "bundles", cwd=tmp_path, **hub)
    assert_refused(result, "check the name and the network")


def test_a_missing_gl_driver_is_refused(tmp_path):
    result = fly("--sim", "land", cwd=tmp_path, MUJOCO_GL="egl", __EGL_VENDOR_LIBRARY_FILENAMES="none.json")
    assert_refused(result, "apt install libegl1")


@pytest.mark.models
def test_the_first_flight_finds_the_hidden_red_crate(tmp_path):
    from wayhawk_sim.scenes.warehouse import generate_warehouse

    result = fly("--sim", "fly to the red crate", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    gap, name = re.search(r"hull is ([\d.]+) m from (\w+)", result.stdout).groups()
    reached = next(body for body in generate_warehouse(0).bodies if body.name == name)
    assert (reached.kind, reached.color) == ("crate", "red") and float(gap) < 1.0
    (video,) = (tmp_path / "flights").glob("*.mp4")
    seconds = float(re.search(r"arrived after ([\d.]+) s", result.stdout)[1])
    assert cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_COUNT) == pytest.approx(10 * seconds, abs=2)
