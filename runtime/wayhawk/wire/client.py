"""A simulator behind a socket."""

import dataclasses
import math
import os
import socket
import threading
from pathlib import Path
from typing import TypeVar

from wayhawk.wire.access import is_loopback, proof, shared_token, split_address
from wayhawk.wire.codec import decode, encode
from wayhawk.wire.errors import Refused
from wayhawk.wire.framing import REPLY_LIMITS, Array, Channel, Header, ProtocolError
from wayhawk.wire.messages import Frame, Setpoint
from wayhawk.wire.simulator import Description, Episode, State, Survey

T = TypeVar("T")

TIMEOUT_VARIABLE = "WAYHAWK_SIM_TIMEOUT"
DEFAULT_TIMEOUT = 20.0
LOADING_FACTOR = 15
"""Loading or surveying a scene may take this many timeouts."""


class SimulatorError(ConnectionError):
    """The server is gone, too slow or broken. Not a `Refused`, which could pass for an outcome."""


class RemoteSimulator:
    """A `Simulator` served by `wayhawk sim`. The connection that resets flies; any may capture."""

    def __init__(self, address: str, token: str | None = None, timeout: float | None = None) -> None:
        self._name = f"the simulator at {address}"
        self._timeout = _configured_timeout() if timeout is None else timeout
        self._turn = threading.Lock()
        try:
            self._socket = socket.create_connection(split_address(address), self._timeout)
            self._same_machine = is_loopback(self._socket.getpeername()[0])
        except OSError as error:
            raise SimulatorError(
                f"cannot reach {self._name} ({error.strerror or error}): start it with `wayhawk sim --listen`"
            ) from error
        self._channel = Channel(self._socket, REPLY_LIMITS)
        try:
            challenge = self._call({"call": "hello"}, str)
            answer = proof(shared_token() if token is None else token, challenge)
            self._call({"call": "login", "proof": answer}, bool)
        except BaseException:
            self.close()
            raise

    def describe(self) -> Description:
        return self._call({"call": "describe"}, Description)

    def reset(self, episode: Episode) -> State:
        if self._same_machine and Path(episode.scene).is_file():
            # The server may have been started in another directory.
            episode = dataclasses.replace(episode, scene=str(Path(episode.scene).resolve()))
        return self._call({"call": "reset", "episode": encode(episode, [])}, State, LOADING_FACTOR)

    def step(self, setpoint: Setpoint, duration: float) -> State:
        request = {"call": "step", "setpoint": encode(setpoint, []), "duration": float(duration)}
        return self._call(request, State, max(1.0, duration))

    def capture(self, color: bool) -> Frame:
        return self._call({"call": "capture", "color": bool(color)}, Frame)

    def survey(self) -> Survey:
        return self._call({"call": "survey"}, Survey, LOADING_FACTOR)

    def labels(self) -> dict[str, str]:
        """What the scene says each object is, by its name in the survey. Ground truth, like the survey."""
        return self._call({"call": "labels"}, dict[str, str], LOADING_FACTOR)

    def close(self) -> None:
        self._socket.close()

    def _call(self, request: Header, kind: type[T], patience: float = 1.0) -> T:
        reply, arrays = self._exchange(request, self._timeout * patience)
        if "refused" in reply:
            raise Refused(f"{self._name} refused: {_printable(reply['refused'])}")
        if "failed" in reply:
            raise SimulatorError(f"{self._name} failed: {_printable(reply['failed'])}")
        try:
            return decode(kind, reply.get("result"), arrays, "result")
        except Refused as error:
            raise SimulatorError(f"{self._name} sent a bad reply to {request['call']}: {error}") from error

    def _exchange(self, request: Header, timeout: float) -> tuple[Header, list[Array]]:
        with self._turn:
            if self._socket.fileno() < 0:
                raise SimulatorError(f"the connection to {self._name} is closed")
            try:
                self._channel.send(request, timeout)
                return self._channel.receive(timeout)
            except BaseException as error:
                self.close()  # A late reply would be taken for the next call's.
                if isinstance(error, TimeoutError):
                    raise SimulatorError(
                        f"{self._name} did not answer {request['call']} within {timeout:g} s: "
                        f"if it is only slow, raise {TIMEOUT_VARIABLE}"
                    ) from error
                if isinstance(error, ProtocolError):
                    raise SimulatorError(f"cannot talk to {self._name}: {error}") from error
                if isinstance(error, OSError):
                    raise SimulatorError(f"lost {self._name}: {error.strerror or error}") from error
                raise


def _configured_timeout() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise Refused(f"{TIMEOUT_VARIABLE} is {text!r}: give a number of seconds, up to 3600")
    return seconds


def _printable(text: object) -> str:
    """A peer's words reach a terminal, so they carry no control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text)[:1000])
