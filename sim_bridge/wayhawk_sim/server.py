"""Serves one simulator to several clients. Sockets get threads; the engine keeps to one, as GL needs."""

import contextlib
import hmac
import logging
import queue
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from wayhawk.wire.access import TOKEN_VARIABLE, is_loopback, join_address, proof, shared_token, split_address
from wayhawk.wire.codec import decode, encode
from wayhawk.wire.errors import Refused
from wayhawk.wire.framing import REQUEST_LIMITS, Array, Channel, Header, ProtocolError
from wayhawk.wire.limits import MAX_STEP_SECONDS
from wayhawk.wire.messages import Setpoint
from wayhawk.wire.simulator import Episode, Simulator, State
from wayhawk_sim.server_scenes import SceneGate

MAX_CLIENTS = 32
MIN_TOKEN_LENGTH = 8
LOGIN_TIMEOUT = 5.0
SEND_TIMEOUT = 30.0
HANDOVER_TIMEOUT = 1.0
"""How long a reset waits for the client that flew last to be noticed as gone."""
IDLE_PERIOD = 0.02

Reply = tuple[Header, list[Array]]
Job = Callable[[], object]

log = logging.getLogger(__name__)


class Listener:
    """A bound address and who may use it. Made first, to refuse bad set-up before an engine starts."""

    def __init__(self, address: str, token: str | None = None, scenes: Sequence[Path] = ()) -> None:
        self.token = shared_token() if token is None else token
        try:
            family, _, _, _, bound = socket.getaddrinfo(*split_address(address), type=socket.SOCK_STREAM)[0]
            private = is_loopback(str(bound[0]))
            if not private and len(self.token) < MIN_TOKEN_LENGTH:
                raise Refused(
                    f"other machines can reach {address}: set {TOKEN_VARIABLE} to the same secret of "
                    f"{MIN_TOKEN_LENGTH} or more characters at both ends, or listen on 127.0.0.1"
                )
            self.socket = socket.create_server(bound, family=family)
        except OSError as error:
            raise Refused(f"cannot listen on {address}: {error.strerror or error}") from error
        self.gate = SceneGate(scenes, anywhere=private)
        host, port = self.socket.getsockname()[:2]
        self.address = join_address(host, port)
        self.local_address = join_address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


class Server:
    def __init__(self, listener: Listener, simulator: Simulator) -> None:
        self._listener = listener
        self._simulator = simulator
        self._jobs: queue.SimpleQueue[tuple[Job, queue.SimpleQueue[Reply]]] = queue.SimpleQueue()
        self._connections: set[socket.socket] = set()
        self._controls = threading.Lock()
        self._pilot: Channel | None = None
        """The one client that may step, and be told the truth: the one that reset."""
        self._stopped = threading.Event()

    def serve(self, stop: threading.Event, idle: Callable[[], object] = lambda: None) -> None:
        """Runs every call to the simulator on this thread until `stop` is set, and `idle` in the pauses."""
        acceptor = threading.Thread(target=self._accept, name="accept", daemon=True)
        acceptor.start()
        try:
            while not stop.is_set():
                try:
                    job, replies = self._jobs.get(timeout=IDLE_PERIOD)
                except queue.Empty:
                    idle()
                else:
                    replies.put(_outcome(job))
        finally:
            self._stopped.set()
            acceptor.join()
            for connection in self._connections.copy():
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with self._listener.socket as listening:
            listening.settimeout(IDLE_PERIOD * 5)
            while not self._stopped.is_set():
                try:
                    connection, _ = listening.accept()
                except (TimeoutError, ConnectionError):
                    continue
                if len(self._connections) >= MAX_CLIENTS:
                    with connection, contextlib.suppress(OSError):
                        complaint = {"refused": f"it already has its limit of {MAX_CLIENTS} clients"}
                        Channel(connection, REQUEST_LIMITS).send(complaint, [], IDLE_PERIOD)
                    continue
                self._connections.add(connection)
                threading.Thread(target=self._attend, args=(connection,), name="client", daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        channel = None
        try:
            _notice_dead_peers(connection)
            channel = Channel(connection, REQUEST_LIMITS)
            try:
                self._log_in(channel)
                while True:
                    channel.send(*self._answer(channel, channel.receive(None)[0]), SEND_TIMEOUT)
            except (ProtocolError, Refused) as error:
                log.warning("turned a client away: %s", error)
                channel.send({"refused": str(error)}, [], LOGIN_TIMEOUT)
        except OSError as error:
            log.debug("a client left: %s", error)
        finally:
            if channel is not None:
                self._release_controls(channel)
            self._connections.discard(connection)
            connection.close()

    def _log_in(self, channel: Channel) -> None:
        if channel.receive(LOGIN_TIMEOUT)[0].get("call") != "hello":
            raise Refused("the first call must be hello")
        challenge = secrets.token_hex(16)
        channel.send({"result": challenge}, [], LOGIN_TIMEOUT)
        answer = decode(str, channel.receive(LOGIN_TIMEOUT)[0].get("proof"), [], "proof")
        token = self._listener.token
        if token and not (answer.isascii() and hmac.compare_digest(answer, proof(token, challenge))):
            raise Refused(f"wrong token: set {TOKEN_VARIABLE} to the server's")
        channel.send({"result": True}, [], LOGIN_TIMEOUT)

    def _answer(self, client: Channel, request: Header) -> Reply:
        was_pilot = self._pilot is client
        try:
            job = self._job(client, request)
        except Refused as error:
            return {"refused": str(error)}, []
        replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
        self._jobs.put((job, replies))
        while not self._stopped.is_set():
            with contextlib.suppress(queue.Empty):
                reply = replies.get(timeout=1.0)
                if "result" not in reply[0] and not was_pilot:
                    self._release_controls(
                        client
                    )  # A reset that failed earns no truth about another's flight.
                return reply
        raise ConnectionError("the server has stopped")

    def _job(self, client: Channel, request: Header) -> Job:
        call = request.get("call")
        if call in ("step", "survey") and self._pilot is not client:
            raise Refused(f"only the client that reset the simulator may {call}")
        match call:
            case "describe":
                return self._simulator.describe
            case "reset":
                episode = self._listener.gate.admit(decode(Episode, request.get("episode"), [], "episode"))
                self._take_controls(client)
                return partial(self._reset, episode)
            case "step":
                setpoint = decode(Setpoint, request.get("setpoint"), [], "setpoint")
                duration = decode(float, request.get("duration"), [], "duration")
                if not 0 <= duration <= MAX_STEP_SECONDS:
                    raise Refused(f"a step lasts 0 to {MAX_STEP_SECONDS:g} s, not {duration:g}")
                return partial(self._simulator.step, setpoint, duration)
            case "capture":
                return partial(self._simulator.capture, decode(bool, request.get("color"), [], "color"))
            case "survey":
                return self._simulator.survey
        raise Refused(f"there is no call {str(call)[:40]!r}")

    def _reset(self, episode: Episode) -> State:
        log.info("starting in %r", episode.scene)
        return self._simulator.reset(episode)

    def _take_controls(self, client: Channel) -> None:
        if self._pilot is not client:
            if not self._controls.acquire(timeout=HANDOVER_TIMEOUT):
                raise Refused(
                    "another client, or its emulated autopilot, is flying it: start a second server"
                )
            self._pilot = client

    def _release_controls(self, client: Channel) -> None:
        if self._pilot is client:
            self._pilot = None
            self._controls.release()


def _outcome(job: Job) -> Reply:
    try:
        arrays: list[Array] = []
        return {"result": encode(job(), arrays)}, arrays
    except Refused as error:
        return {"refused": str(error)}, []
    except (
        Exception
    ) as error:  # One bad scene must not cost the others a simulator that takes minutes to start.
        log.exception("the simulator failed")
        return {"failed": f"{type(error).__name__}: {error}"}, []


def _notice_dead_peers(connection: socket.socket) -> None:
    """A client that loses power never says goodbye, and would keep the controls for ever."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in (("TCP_KEEPIDLE", 10), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 4)):
        if hasattr(socket, option):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
