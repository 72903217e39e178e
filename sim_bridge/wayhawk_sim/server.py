"""Serves one simulator to several clients, all on the caller's thread, as GL and Isaac Sim need."""

import contextlib
import hmac
import logging
import secrets
import selectors
import socket
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from pathlib import Path

from wayhawk.wire.access import TOKEN_VARIABLE, is_loopback, join_address, proof, shared_token, split_address
from wayhawk.wire.codec import decode, encode
from wayhawk.wire.errors import Refused
from wayhawk.wire.framing import Array, Header, Pieces, ProtocolError, pack
from wayhawk.wire.limits import MAX_STEP_SECONDS
from wayhawk.wire.messages import Setpoint
from wayhawk.wire.simulator import Episode, Simulator, State
from wayhawk_sim.server_clock import RealTime
from wayhawk_sim.server_peer import Peer
from wayhawk_sim.server_scenes import SceneGate

MAX_CLIENTS = 32
MIN_TOKEN_LENGTH = 8
IDLE_PERIOD = 0.02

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
    def __init__(
        self,
        listener: Listener,
        simulator: Simulator,
        real_time: bool = False,
        labels: Callable[[], dict[str, str]] = dict,
    ) -> None:
        self._listener = listener
        self._clock = RealTime(simulator) if real_time else None
        self._simulator = self._clock or simulator
        self._labels = labels
        self._selector = selectors.DefaultSelector()
        self._peers: list[Peer] = []
        self._pilot: Peer | None = None
        """The one client that may step, and be told the truth: the one that reset."""

    def serve(self, stop: threading.Event, idle: Callable[[], object] = lambda: None) -> None:
        """Until `stop` is set. `idle` runs in the pauses between calls."""
        with self._selector, self._listener.socket as listening:
            listening.setblocking(False)
            self._selector.register(listening, selectors.EVENT_READ)
            try:
                while not stop.is_set():
                    self._take_turn(idle)
            finally:
                for peer in self._peers.copy():
                    self._drop(peer)

    def _take_turn(self, idle: Callable[[], object]) -> None:
        polled = time.monotonic()
        ready = [key.data for key, _ in self._selector.select(IDLE_PERIOD)]
        # The pilot goes first: its steps are the most urgent, and its leaving frees the controls.
        for peer in sorted(ready, key=lambda peer: peer is not self._pilot):
            if peer is None:
                self._accept()
            else:
                self._attend(peer)
        for peer in [peer for peer in self._peers if peer.deadline < polled and peer not in ready]:
            log.warning("dropped a client that was too slow to log in or to read")
            self._drop(peer)
        if not ready:
            if self._clock:
                _reply(self._clock.catch_up)
            idle()

    def _accept(self) -> None:
        try:
            peer = Peer(self._listener.socket.accept()[0], self._selector)
        except OSError:
            return
        self._peers.append(peer)
        if len(self._peers) > MAX_CLIENTS:
            self._turn_away(peer, f"it already has its limit of {MAX_CLIENTS} clients")

    def _attend(self, peer: Peer) -> None:
        try:
            for request in peer.requests():
                if peer.trusted:
                    peer.send(_reply(self._call, peer, request))
                else:
                    peer.send(pack({"result": self._log_in(peer, request)}))
        except (ProtocolError, Refused) as error:
            self._turn_away(peer, str(error))
        except OSError:
            self._drop(peer)

    def _turn_away(self, peer: Peer, reason: str) -> None:
        log.warning("turned a client away: %s", reason)
        with contextlib.suppress(OSError):
            peer.send(pack({"refused": reason}))
        self._drop(peer)

    def _drop(self, peer: Peer) -> None:
        peer.close()
        self._peers.remove(peer)
        if peer is self._pilot:
            self._pilot = None

    def _log_in(self, peer: Peer, request: Header) -> str | bool:
        if not peer.challenge:
            if request.get("call") != "hello":
                raise Refused("the first call must be hello")
            peer.challenge = secrets.token_hex(16)
            return peer.challenge
        answer, token = decode(str, request.get("proof"), [], "proof"), self._listener.token
        if token and not (answer.isascii() and hmac.compare_digest(answer, proof(token, peer.challenge))):
            raise Refused(f"wrong token: set {TOKEN_VARIABLE} to the server's")
        peer.trusted = True
        return True

    def _call(self, peer: Peer, request: Header) -> object:
        call = request.get("call")
        if call in ("step", "survey", "labels") and peer is not self._pilot:
            raise Refused(f"only the client that reset the simulator may call {call}")
        match call:
            case "capture":
                return self._simulator.capture(decode(bool, request.get("color"), [], "color"))
            case "step":
                duration = decode(float, request.get("duration"), [], "duration")
                if not 0 <= duration <= MAX_STEP_SECONDS:
                    raise Refused(f"a step lasts 0 to {MAX_STEP_SECONDS:g} s, not {duration:g}")
                return self._simulator.step(
                    decode(Setpoint, request.get("setpoint"), [], "setpoint"), duration
                )
            case "reset":
                return self._reset(peer, decode(Episode, request.get("episode"), [], "episode"))
            case "describe":
                return self._simulator.describe()
            case "survey":
                return self._simulator.survey()
            case "labels":
                return self._labels()
        raise Refused(f"there is no call {str(call)[:40]!r}")

    def _reset(self, peer: Peer, episode: Episode) -> State:
        if self._pilot not in (None, peer):
            raise Refused("another client, or its emulated autopilot, is flying it: start a second server")
        state = self._simulator.reset(self._listener.gate.admit(episode))
        self._pilot = peer
        return state


def _reply(call: Callable[..., object], *arguments: object) -> Pieces:
    try:
        arrays: list[Array] = []
        result = call(*arguments)
        return pack({"result": encode(result, arrays) if is_dataclass(result) else result}, arrays)
    except Refused as error:
        return pack({"refused": str(error)})
    except Exception as error:  # One bad scene must not end a simulator that takes minutes to start.
        log.exception("the simulator failed")
        return pack({"failed": f"{type(error).__name__}: {error}"})
