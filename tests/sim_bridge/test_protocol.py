import contextlib
import dataclasses
import json
import socket
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sim_bridge.serving import PointMass, serving
from wayhawk.wire import framing
from wayhawk.wire.access import split_address
from wayhawk.wire.client import RemoteSimulator, SimulatorError
from wayhawk.wire.codec import decode, encode
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Setpoint
from wayhawk.wire.simulator import Episode
from wayhawk_sim.server import Listener
from wayhawk_sim.server_clock import RealTime
from wayhawk_sim.server_scenes import SceneGate

EPISODE = Episode("warehouse:1", (0.1, 1 / 3, 1.5), 0.7, camera=Camera(pitch=0.2, offset=(0.1, 0.0, 0.02)))
EAST = Setpoint(np.array([1.0, 0.0, 0.0]))


@pytest.fixture
def engine():
    return PointMass()


@pytest.fixture
def address(engine):
    with serving(lambda: engine) as address:
        yield address


@pytest.fixture
def connect(address):
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(RemoteSimulator(address)))


def message(header, version=framing.VERSION):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return framing.PREFIX.pack(framing.MAGIC, version, len(text)) + text


@contextlib.contextmanager
def impostor(*replies):
    """A server that logs anyone in, then answers each request with the given bytes."""
    with socket.create_server(("127.0.0.1", 0)) as listening:

        def answer():
            with listening.accept()[0] as connection, contextlib.suppress(OSError):
                channel = framing.Channel(connection, framing.REQUEST_LIMITS)
                for reply in (message({"result": "x"}), message({"result": True}), *replies):
                    channel.receive(30)
                    connection.sendall(reply)
                channel.receive(30)

        thread = threading.Thread(target=answer, daemon=True)
        thread.start()
        with contextlib.closing(RemoteSimulator(f"127.0.0.1:{listening.getsockname()[1]}")) as client:
            yield client
        thread.join()


def test_every_message_arrives_bit_for_bit(engine, connect):
    remote, local = connect(), PointMass()
    assert remote.describe() == local.describe()
    remote.reset(EPISODE), local.reset(EPISODE)
    assert engine.episode == EPISODE
    for call in (
        lambda simulator: simulator.step(Setpoint(np.array([0.1, 1 / 7, -1e-9]), 0.3), 0.05),
        lambda simulator: simulator.capture(True),
        lambda simulator: simulator.capture(False),
        lambda simulator: simulator.survey(),
    ):
        np.testing.assert_equal(dataclasses.asdict(call(remote)), dataclasses.asdict(call(local)))


def test_a_second_client_sees_frames_and_never_the_truth(engine, connect):
    pilot, camera = connect(), connect()
    pilot.reset(EPISODE)
    pilot.step(EAST, 0.25)
    assert camera.capture(True).time == 0.25
    for call in (camera.survey, lambda: camera.step(EAST, 0.0)):
        with pytest.raises(Refused, match="only the client that reset"):
            call()
    with pytest.raises(Refused, match="another client"):
        camera.reset(EPISODE)
    assert len(engine.threads) == 1


def test_the_controls_pass_on_when_their_holder_leaves_and_a_failed_reset_earns_nothing(connect):
    first, second = connect(), connect()
    first.reset(EPISODE)
    first.close()
    with pytest.raises(SimulatorError, match="the engine broke"):
        second.reset(dataclasses.replace(EPISODE, scene="broken:1"))
    with pytest.raises(Refused, match="only the client that reset"):
        second.survey()
    assert second.reset(EPISODE).truth.time == 0


def test_bad_requests_are_refused_by_name_and_the_connection_lives(connect):
    remote = connect()
    remote.reset(EPISODE)
    for call, reason in [
        (lambda: remote.step(Setpoint(np.array([np.nan, 0, 0])), 0.05), "setpoint.velocity"),
        (lambda: remote.step(Setpoint(np.zeros(2)), 0.05), "three numbers"),
        (lambda: remote.step(EAST, 1e4), "a step lasts"),
        (lambda: remote.step(EAST, -1), "a step lasts"),
        (lambda: remote.reset(dataclasses.replace(EPISODE, camera=Camera(width=10**6))), "4096 pixels"),
        (lambda: remote.reset(dataclasses.replace(EPISODE, depth="mono")), "episode.depth"),
        (lambda: remote.reset(dataclasses.replace(EPISODE, scene="a\0.xml")), "no scene file"),
    ]:
        with pytest.raises(Refused, match=reason):
            call()
    assert remote.step(EAST, 1.0).truth.position[0] == pytest.approx(1.1)


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (b"GET / HTTP/1", "does not speak"),
        (message(b"", version=2), "version 2"),
        (framing.PREFIX.pack(framing.MAGIC, framing.VERSION, 1 << 31), "over the limit"),
        (message(b"[" * 15000), "not a JSON object"),
        (message({"call": "hello", "arrays": [["|u1", [1000]]]}), "over the limit"),
        (message({"call": "survey"}), "must be hello"),
    ],
    ids=["http", "version", "size", "nesting", "arrays", "no login"],
)
def test_the_server_turns_away_what_is_not_its_protocol(address, connect, sent, reason):
    with socket.create_connection(split_address(address)) as connection:
        connection.sendall(sent)
        assert reason in framing.Channel(connection, framing.REPLY_LIMITS).receive(30)[0]["refused"]
    assert connect().describe().engine == "point"


def test_a_client_that_stops_reading_holds_up_nobody_and_is_answered_in_order(address, connect):
    pilot, stalled = connect(), connect()
    pilot.reset(EPISODE)
    stalled._socket.sendall(message({"call": "capture", "color": True}) * 8 + message({"call": "describe"}))
    assert pilot.step(EAST, 1.0).truth.time == 1.0
    replies = [stalled._channel.receive(30) for _ in range(9)]
    assert [len(arrays) for _, arrays in replies] == [2] * 8 + [0]
    np.testing.assert_equal(replies[7][1][1], pilot.capture(False).depth)


def test_a_client_that_never_logs_in_is_dropped(address, monkeypatch):
    monkeypatch.setattr("wayhawk_sim.server_peer.LOGIN_TIMEOUT", 0.01)
    with socket.create_connection(split_address(address), timeout=30) as connection:
        assert connection.recv(1) == b""


def test_the_token_is_demanded(monkeypatch):
    with serving(PointMass, token="correct horse") as address:
        for wrong in ("", "battery staple"):
            with pytest.raises(Refused, match="WAYHAWK_SIM_TOKEN"):
                RemoteSimulator(address, wrong)
        monkeypatch.setenv("WAYHAWK_SIM_TOKEN", "correct horse\n")
        with contextlib.closing(RemoteSimulator(f"sim://{address}")) as remote:
            assert remote.describe().engine == "point"


def test_an_address_off_loopback_is_not_even_bound_without_a_token(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it was bound"))
    with pytest.raises(Refused, match="WAYHAWK_SIM_TOKEN"):
        Listener("0.0.0.0:0", token="")


@pytest.mark.parametrize(
    "text", ["", "7447", "host", "host:", ":7447", "a:70000", "a..b:1", "tcp://a:1", "a:²"]
)
def test_a_bad_address_shows_the_form(text):
    with pytest.raises(Refused, match="HOST:PORT"):
        split_address(text)


def test_a_server_off_loopback_opens_only_the_scenes_it_was_given(tmp_path):
    offered, private = tmp_path / "offered", tmp_path / "private.xml"
    offered.mkdir()
    for path in (offered / "hall.xml", offered / "notes.txt", private):
        path.touch()
    (offered / "link.xml").symlink_to(private)

    def admit(scene, anywhere=False):
        return SceneGate([offered], anywhere).admit(dataclasses.replace(EPISODE, scene=str(scene))).scene

    assert admit("hall.xml") == admit(offered / "hall.xml") == str(offered / "hall.xml")
    assert admit("warehouse:3") == "warehouse:3"
    assert admit(private, anywhere=True) == str(private)
    for scene in (private, "../private.xml", "link.xml", "notes.txt", "omniverse://host/a.usd", "x" * 5000):
        with pytest.raises(Refused, match="no scene file"):
            admit(scene)


def test_a_dead_server_is_named():
    with serving(PointMass) as address:
        remote = RemoteSimulator(address)
    with pytest.raises(SimulatorError, match=f"lost the simulator at {address}"):
        remote.describe()


def test_a_slow_server_is_named_and_its_late_reply_never_used():
    with impostor(message({"result": {"engine": "a", "version": "1"}})[:-3]) as remote:
        remote._timeout = 0.05
        with pytest.raises(SimulatorError, match="did not answer describe within"):
            remote.describe()
        with pytest.raises(SimulatorError, match="closed"):
            remote.describe()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (message({"arrays": [["|O", [1]]]}), "malformed"),
        (message({"arrays": [["<f4", [100000, 100000]]]}), "over the limit"),
        (
            message(
                {"result": {"time": 0, "camera": {}, "color": None, "depth": 0}, "arrays": [["<f4", [1, 1]]]}
            )
            + bytes(4),
            "height x width",
        ),
    ],
    ids=["objects", "size", "shape"],
)
def test_a_bad_reply_is_an_error(reply, reason):
    with impostor(reply) as remote, pytest.raises(SimulatorError, match=reason):
        remote.capture(False)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["width", "radius", "x"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([field.name for field in dataclasses.fields(Episode)]), JSON)
def test_any_value_in_any_field_is_refused_or_survives_a_round_trip(field, value):
    try:
        episode = decode(Episode, encode(EPISODE, []) | {field: value}, [], "episode")
    except Refused as error:
        assert str(error).startswith("episode")
    else:
        assert decode(Episode, json.loads(json.dumps(encode(episode, []))), [], "episode") == episode


def test_in_real_time_the_world_moves_while_the_client_thinks_and_stops_when_it_falls_silent():
    wall = [100.0]

    def sleep(seconds):
        wall[0] += seconds

    simulator = RealTime(PointMass(), lambda: wall[0], sleep)
    simulator.reset(EPISODE)
    assert simulator.step(EAST, 0.05).truth.time == pytest.approx(0.05) == wall[0] - 100
    sleep(0.02)
    assert simulator.step(EAST, 0.05).truth.time == pytest.approx(0.1) == wall[0] - 100
    sleep(0.205)
    assert simulator.capture(False).time == pytest.approx(0.3)
    for _ in range(20):
        sleep(0.1)
        simulator.catch_up()
    assert simulator.step(Setpoint(), 0.05).truth.position[0] == pytest.approx(0.1 + 0.1 + 0.5, abs=0.015)
