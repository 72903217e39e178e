import contextlib
import sys
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from tests.runtime.cameras.test_calibration import ROS
from tests.runtime.cameras.waiting import until
from tests.runtime.ros.stand_in import empty_room
from tests.sim_bridge.serving import serving
from wayhawk.cameras import polling
from wayhawk.cameras.diagnosis import check_opencv
from wayhawk.cameras.frames import Shot
from wayhawk.cameras.lens import Lens
from wayhawk.cameras.sources import open_camera
from wayhawk.wire.client import RemoteSimulator
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Setpoint


class Device:
    def __init__(self):
        self.state, self.connections, self.shots = "live", 0, 0

    @contextlib.contextmanager
    def connect(self):
        self.connections += 1
        yield self.shoot

    def shoot(self):
        time.sleep(0.005)
        if self.state == "unplugged":
            raise RuntimeError("no device")
        self.shots += self.state == "live"
        color = np.full((12, 16, 3), self.shots % 256, np.uint8)
        return Shot(
            time.monotonic(), Lens(16, 12, 10, 10, 8, 6), color, color[..., 0].astype(np.uint16) + 1000
        )

    def open(self):
        return polling.PolledCamera("test", polling.developed(self.connect, Camera(), None))


@pytest.mark.parametrize(("state", "cause"), [("unplugged", "no device"), ("frozen", "same image")])
def test_a_failed_camera_goes_stale_and_comes_back(monkeypatch, state, cause):
    monkeypatch.setattr(polling, "SILENCE_TIMEOUT", 0.05)
    monkeypatch.setattr(polling, "RETRY_PERIOD", 0.01)
    device = Device()
    with contextlib.closing(device.open()) as camera:
        device.state = state
        until(lambda: cause in (camera.problem or ""))
        stale, connections = camera.capture(True).time, device.connections
        until(lambda: device.connections > connections + 1)
        assert camera.capture(True).time == stale
        device.state = "live"
        until(lambda: camera.capture(True).time > stale and camera.problem is None)


def test_a_camera_that_never_opens_is_refused():
    device = Device()
    device.state = "unplugged"
    with pytest.raises(Refused, match="camera test: no device"):
        device.open()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("kinect", "not a camera"),
        ("csi:0 ! fakesink", "not a camera"),
        ("/dev/video2", "no depth"),
        ("csi", "no depth"),
    ],
)
def test_refused_sources(source, cause):
    with pytest.raises(Refused, match=cause):
        open_camera(source, Camera(), None)


def test_opencv_without_gstreamer_is_diagnosed(monkeypatch):
    fake = SimpleNamespace(__version__="4.10", __file__="/venv/cv2/__init__.py")
    monkeypatch.setitem(sys.modules, "cv2", fake)
    fake.getBuildInformation = lambda: "  Video I/O:\n    GStreamer:                   NO\n    v4l/v4l2: YES"
    with pytest.raises(Refused, match=r"/venv/cv2 has no GStreamer.*pip uninstall"):
        check_opencv("csi:1")
    assert "without GStreamer" in check_opencv("realsense")
    fake.getBuildInformation = lambda: "    GStreamer:                   YES (1.20.3)"
    assert "with GStreamer" in check_opencv("csi")


def test_usb_gives_rgb_for_a_check(monkeypatch, tmp_path):
    (tmp_path / "lens.yaml").write_text(ROS)
    asked = {}

    def read():
        time.sleep(0.02)
        return True, np.full((240, 320, 3), (255, 0, 0), np.uint8)

    video = SimpleNamespace(set=asked.__setitem__, isOpened=lambda: True, read=read, release=asked.clear)
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, api: video)
    monkeypatch.setattr(polling, "SILENCE_TIMEOUT", 20)
    with contextlib.closing(
        open_camera("usb:1", Camera(), tmp_path / "lens.yaml", need_depth=False)
    ) as camera:
        frame = camera.capture(True)
        assert asked[cv2.CAP_PROP_FRAME_WIDTH] == 640
    assert frame.depth is None and frame.camera.fx == 230.25
    assert frame.color[120, 160].tolist() == [0, 0, 255]
    assert not asked


def test_a_simulator_that_is_not_stepped_goes_stale(tmp_path):
    simulator = pytest.importorskip("wayhawk_sim.mujoco_engine.simulator")
    with serving(simulator.MujocoSimulator) as address, contextlib.closing(RemoteSimulator(address)) as pilot:
        pilot.reset(empty_room(tmp_path))
        before = time.monotonic()
        with contextlib.closing(open_camera(f"sim://{address}", Camera(max_depth=3), None)) as camera:
            first = camera.capture(True)
            time.sleep(0.3)
            assert camera.capture(True) is first and first.time > before
            assert first.camera.max_depth == 3 and not (first.depth[np.isfinite(first.depth)] > 3).any()
            pilot.step(Setpoint(), 0.05)
            until(lambda: camera.capture(True).time > first.time)
