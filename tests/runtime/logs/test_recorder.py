import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

from tests.runtime.cameras.waiting import until
from tests.runtime.logs.flights import CAMERA, frame_at, record
from wayhawk.cli.replay import command
from wayhawk.logs import recorder as recording
from wayhawk.logs import sinks
from wayhawk.logs.format import Order, Tick
from wayhawk.logs.reader import FlightLog, StoredFrame
from wayhawk.logs.recorder import FlightRecorder, new_log_path
from wayhawk.settings import Fence, Settings
from wayhawk.wire.errors import Refused

SETTINGS = Settings(fence=Fence(radius=12.0))


def entries(path, kind):
    return [entry for entry in FlightLog(path).entries() if isinstance(entry, kind)]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    recorder = FlightRecorder(tmp_path_factory.mktemp("logs") / "a.mcap", SETTINGS, lossless=True)
    recorder.watch(SimpleNamespace(map=SimpleNamespace(occupied_points=lambda: np.eye(3))))
    recorder.goal(100.0, 'go to the "crate"\n')
    record(recorder, range(20))
    recorder.cancel(101.0)
    recorder.close()
    assert recorder.dropped == 0
    return recorder.path


def test_what_replay_needs_comes_back(log):
    assert FlightLog(log).settings == SETTINGS
    assert entries(log, Order) == [Order(100.0, 'go to the "crate"\n'), Order(101.0, None)]
    tick = entries(log, Tick)[3]
    assert (tick.time, tick.position, tick.command) == (100 + 3 * 0.05, (3 / 7, 0, 1.5), (0.4, 0, 0))
    frames = [stored.decode(color=True) for stored in entries(log, StoredFrame)]
    assert len(frames) == 12 and frames[1].camera == CAMERA and frames[0].color is None
    np.testing.assert_allclose(frames[1].depth, frame_at(frames[1].time).depth, atol=0.00051)
    np.testing.assert_allclose(frames[1].color[10, 10], (200, 30, 30), atol=3)


def test_the_log_is_indexed_and_has_well_known_schemas(log):
    with log.open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        summary = reader.get_summary()
        views = [channel.topic for channel in summary.channels.values() if channel.message_encoding != "json"]
        decoded = {c.topic: (s.name, m) for s, c, _, m in reader.iter_decoded_messages(topics=views)}
    kinds = ("CompressedImage", "RawImage", "CameraCalibration", "ImageAnnotations", "FrameTransform")
    assert {name for name, _ in decoded.values()} == {
        f"foxglove.{kind}" for kind in (*kinds, "PointCloud", "SceneUpdate", "Log")
    }
    assert decoded["/tf/body"][1].rotation.z == pytest.approx(np.sin(0.15))
    assert decoded["/tf/camera"][1].translation.x == 0.1
    assert np.frombuffer(decoded["/map"][1].data, "<f4").tolist() == np.eye(3).ravel().tolist()
    assert decoded["/decisions"][1].entities[0].texts[0].text == "crate 0.90"
    tick = next(json.loads(s.data) for s in summary.schemas.values() if s.name == "wayhawk.Tick")
    assert tick["properties"]["command"] == {"type": "array", "items": {"type": "number"}}


def test_any_cut_or_damage_reads_as_far_as_it_goes_or_is_refused(log, tmp_path):
    data, whole, random = log.read_bytes(), entries(log, Tick), np.random.default_rng(0)
    for at in [*range(0, 600, 37), *random.integers(len(data), size=15), len(data) - 3]:
        for damaged in (data[:at], data[:at] + b"\xff\xff" + data[at + 2 :]):
            (tmp_path / "cut.mcap").write_bytes(damaged)
            try:
                ticks = entries(tmp_path / "cut.mcap", Tick)
                assert ticks == whole[: len(ticks)]
            except Refused:
                assert at < 600


def test_other_versions_and_files_are_refused(log, tmp_path, monkeypatch):
    with pytest.raises(Refused, match="not a Wayhawk flight log"):
        FlightLog(Path(__file__))
    with pytest.raises(Refused, match="overwrites nothing"):
        FlightRecorder(log, SETTINGS)
    monkeypatch.setattr(recording, "FORMAT_VERSION", 99)
    FlightRecorder(tmp_path / "new.mcap", SETTINGS).close()
    with pytest.raises(Refused, match="version '99'"):
        FlightLog(tmp_path / "new.mcap")


@pytest.mark.slow
def test_a_killed_flight_reads_and_repairs(tmp_path):
    path, script = (
        tmp_path / "killed.mcap",
        "import sys, time; from tests.runtime.logs.test_recorder import *",
    )
    script += "; log = FlightRecorder(Path(sys.argv[1]), SETTINGS); log.goal(100, 'land')"
    script += "; record(log, range(20)); time.sleep(300)"
    with subprocess.Popen([sys.executable, "-c", script, path], cwd=Path(__file__).parents[3]) as process:
        try:
            until(lambda: path.exists() and path.stat().st_size and len(entries(path, Tick)) == 20)
        finally:
            process.send_signal(signal.SIGKILL)
    killed = FlightLog(path)
    assert len(list(killed.entries())) == 33 and not killed.complete
    assert CliRunner().invoke(command, [str(path), "--repair", str(tmp_path / "whole.mcap")]).exit_code == 0
    with (tmp_path / "whole.mcap").open("rb") as file:
        assert make_reader(file).get_summary().statistics.message_count == len(list(killed.messages()))


def test_a_disk_that_fills_ends_the_log_and_nothing_else(tmp_path):
    recorder = FlightRecorder(tmp_path / "a.mcap", SETTINGS, lossless=True)
    record(recorder, range(10))
    until(lambda: len(entries(recorder.path, Tick)) == 10)
    descriptor = next(file.fd for file in psutil.Process().open_files() if file.path == str(recorder.path))
    with Path("/dev/full").open("wb") as full:
        os.dup2(full.fileno(), descriptor)
    record(recorder, range(10, 20))
    until(lambda: recorder.problem)
    record(recorder, range(20, 100))
    recorder.close()
    assert os.strerror(errno.ENOSPC) in recorder.problem or os.strerror(errno.EINVAL) in recorder.problem
    assert len(entries(recorder.path, Tick)) == 10


def test_a_full_disk_is_refused_before_the_flight(tmp_path, monkeypatch):
    monkeypatch.setattr(sinks.shutil, "disk_usage", lambda path: SimpleNamespace(free=1 << 20))
    with pytest.raises(Refused, match="is full"):
        FlightRecorder(tmp_path / "a.mcap", SETTINGS)


def test_a_disk_that_hangs_costs_frames_but_no_goal_and_no_wait(tmp_path, monkeypatch):
    stuck, released = threading.Event(), threading.Event()
    monkeypatch.setattr(recording, "FLUSH_PERIOD", 0.01)
    monkeypatch.setattr(sinks.os, "fsync", lambda descriptor: (stuck.set(), released.wait(60)))
    recorder = FlightRecorder(tmp_path / "a.mcap", SETTINGS)
    assert stuck.wait(60)
    record(recorder, range(100))
    recorder.goal(105.0, "land")
    assert recorder.dropped == 60 - recording.MAX_WAITING_FRAMES
    released.set()
    recorder.close()
    assert len(entries(recorder.path, Tick)) == 100 and entries(recorder.path, Order) == [
        Order(105.0, "land")
    ]
    assert any(b"40 events were not logged" in m.data for _, _, m in FlightLog(recorder.path).messages())


def test_images_stop_before_decisions_and_the_size_is_bounded(tmp_path):
    recorder = FlightRecorder(tmp_path / "a.mcap", SETTINGS, max_bytes=300_000, lossless=True)
    recorder.goal(100.0, "land")
    record(recorder, range(600))
    recorder.close()
    ticks, frames = entries(recorder.path, Tick), entries(recorder.path, StoredFrame)
    assert recorder.path.stat().st_size <= 300_000 and "size limit" in recorder.problem
    assert frames[-1].header.time + 0.5 < ticks[-1].time < 100 + 599 * 0.05


def test_waiting_keeps_few_frames_but_a_goal_keeps_those_around_it(tmp_path):
    recorder = FlightRecorder(tmp_path / "a.mcap", SETTINGS, lossless=True)
    record(recorder, range(160))
    recorder.goal(108.0, "land")
    recorder.cancel(108.0)
    record(recorder, range(160, 440))
    recorder.close()
    times = [stored.header.time for stored in entries(recorder.path, StoredFrame)]
    assert np.histogram(times, [99, 105.7, 106.1, 117.9, 118.1, 123])[0][[0, 2, 4]].tolist() == pytest.approx(
        [2, 118 + 24, 0], abs=1
    )


def test_the_live_view_is_on_loopback_and_sends_ticks(tmp_path):
    client = pytest.importorskip("websockets.sync.client")
    recorder = FlightRecorder(tmp_path / "a.mcap", SETTINGS, live_view="0")
    try:
        port = int(recorder.live_url.rpartition(":")[2])
        assert {c.laddr.ip for c in psutil.Process().net_connections() if c.laddr.port == port} == {
            "127.0.0.1"
        }
        with client.connect(recorder.live_url, subprotocols=["foxglove.sdk.v1"], proxy=None) as viewer:
            record(recorder, [1])
            offered = (c for text in viewer for c in json.loads(text).get("channels", []))
            channel = next(channel for channel in offered if channel["topic"] == Tick.topic)
            viewer.send(
                json.dumps({"op": "subscribe", "subscriptions": [{"id": 1, "channelId": channel["id"]}]})
            )

            def receive():
                record(recorder, [1])
                with contextlib.suppress(TimeoutError):
                    return isinstance(message := viewer.recv(timeout=0.1), bytes) and message

            message = until(receive)
        assert json.loads(message[13:])["activity"] == "flying"
    finally:
        recorder.close()


def test_logs_are_numbered_in_order_whatever_the_clock_says(tmp_path):
    (tmp_path / "0007-20990101T000000Z.mcap").touch()
    assert new_log_path(tmp_path).name.startswith("0008-")
