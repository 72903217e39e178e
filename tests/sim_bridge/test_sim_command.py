"""`wayhawk sim` as a process of its own."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wayhawk.wire.client import RemoteSimulator
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Setpoint
from wayhawk.wire.simulator import Episode

pytestmark = pytest.mark.slow

SIM = [sys.executable, "-m", "wayhawk", "sim", "--listen", "127.0.0.1:0"]
HALL = """<mujoco><worldbody><light pos="0 0 3"/><geom type="plane" size="5 5 1"/></worldbody></mujoco>"""
BOOT = """
import runpy, sys
from pathlib import Path
from isaac_kit import Kit
from isaac_stand_ins import install
install("5.1.0", Kit())
sys.path.insert(0, str(Path(sys.argv[1]).parent))
runpy.run_path(sys.argv[1])
"""


@contextlib.contextmanager
def running(*arguments):
    with subprocess.Popen([*SIM, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            with contextlib.closing(RemoteSimulator(process.stdout.readline().split()[2])) as simulator:
                yield simulator
        finally:
            process.terminate()
    assert process.returncode == 0


def test_an_emulated_autopilot_flies_while_a_camera_watches(tmp_path):
    (tmp_path / "hall.xml").write_text(HALL)
    (tmp_path / "drone.toml").write_text("version = 1\n[camera]\nwidth = 160\nheight = 120\n")
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.bind(("127.0.0.1", 0))
        link.settimeout(60)
        autopilot = ["--autopilot", "px4", "--mavlink", f"udpout:127.0.0.1:{link.getsockname()[1]}"]
        with running(
            "--scene", tmp_path / "hall.xml", "--config", tmp_path / "drone.toml", *autopilot
        ) as camera:
            assert link.recv(300)[0] in (0xFD, 0xFE)
            frame = camera.capture(True)
            assert frame.time > 0
            assert frame.color.shape == (120, 160, 3)
            with pytest.raises(Refused, match="only the client that reset"):
                camera.survey()


def test_the_isaac_server_needs_only_the_standard_library_and_numpy(tmp_path):
    """Its Python is ours without site-packages, but for NumPy and the USD that Isaac Sim brings."""
    packages = Path(pytest.importorskip("pxr").__file__).parents[1]
    for path in (*packages.glob("numpy*"), *packages.glob("usd_core*"), packages / "pxr"):
        (tmp_path / path.name).symlink_to(path)
    for path in Path(__file__).parent.glob("isaac_*.py"):
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "boot.py").write_text(BOOT)
    python = tmp_path / "python.sh"
    python.write_text(f'#!/bin/sh\n"{sys.executable}" -S -E "{tmp_path}/boot.py" "$@" || exit 1\n')
    python.chmod(0o755)
    with running("--engine", "isaac", "--isaac-python", python) as simulator:
        assert simulator.describe().engine == "isaac"
        simulator.reset(Episode("check:room", (0.0, 0.0, 2.0), 0.0, depth="perfect"))
        state = simulator.step(Setpoint(np.array([1.0, 0.0, 0.0])), 1.0)
        assert state.truth.position[0] > 0.5
        assert simulator.capture(True).depth[240, 320] == pytest.approx(3 - state.truth.position[0], abs=0.03)
        assert simulator.labels()["red_block"] == "block"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--engine", "isaac", "--isaac-python", sys.executable], "has no Isaac Sim"),
        (["--scene", "warehouse:x"], "whole number"),
    ],
    ids=["no Isaac", "bad scene"],
)
def test_bad_set_up_ends_it_with_one_clear_line(arguments, words):
    result = subprocess.run([*SIM, *arguments], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
