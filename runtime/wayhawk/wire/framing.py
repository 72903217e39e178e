"""Messages on a socket: a fixed prefix, a JSON header, then the raw bytes of each array."""

import json
import math
import socket
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAGIC = b"WHWK"
VERSION = 1
PREFIX = struct.Struct("<4sII")
"""Magic, protocol version, length of the header."""
DTYPES = ("|u1", "<f4", "|b1")
MAX_ARRAYS = 4

Header = dict[str, Any]
Array = NDArray[Any]


class ProtocolError(ConnectionError):
    """The peer sent something that is not a message of this protocol."""


@dataclass(frozen=True)
class Limits:
    header_bytes: int
    array_bytes: int


REQUEST_LIMITS = Limits(header_bytes=16 << 10, array_bytes=0)
REPLY_LIMITS = Limits(header_bytes=16 << 20, array_bytes=512 << 20)


class Channel:
    """One end of a connection. A timeout covers a whole message, so a trickle cannot stretch it."""

    def __init__(self, connection: socket.socket, limits: Limits) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connection
        self._limits = limits

    def send(self, header: Header, arrays: Sequence[Array], timeout: float) -> None:
        deadline = time.monotonic() + timeout
        if arrays:
            header = header | {"arrays": [[array.dtype.str, array.shape] for array in arrays]}
        text = json.dumps(header, separators=(",", ":")).encode()
        self._allow_until(deadline)
        self._socket.sendall(PREFIX.pack(MAGIC, VERSION, len(text)) + text)
        for array in arrays:
            self._allow_until(deadline)
            self._socket.sendall(_bytes_of(np.ascontiguousarray(array)))

    def receive(self, timeout: float | None) -> tuple[Header, list[Array]]:
        deadline = None if timeout is None else time.monotonic() + timeout
        magic, version, length = PREFIX.unpack(self._read(PREFIX.size, deadline))
        if magic != MAGIC:
            raise ProtocolError("the peer does not speak Wayhawk's simulator protocol")
        if version != VERSION:
            raise ProtocolError(
                f"the peer speaks protocol version {version} and this end version {VERSION}: "
                "install the same Wayhawk on both"
            )
        if length > self._limits.header_bytes:
            raise ProtocolError(
                f"a header of {length} bytes is over the limit of {self._limits.header_bytes}"
            )
        try:
            header = json.loads(self._read(length, deadline))
        except (ValueError, RecursionError):
            header = None
        if not isinstance(header, dict):
            raise ProtocolError("the header is not a JSON object")
        arrays = self._allocate(header.pop("arrays", []))
        for array in arrays:
            self._fill(_bytes_of(array), deadline)
        return header, arrays

    def _allocate(self, layouts: object) -> list[Array]:
        if not isinstance(layouts, list) or len(layouts) > MAX_ARRAYS or not all(map(_is_layout, layouts)):
            raise ProtocolError("the header's list of arrays is malformed")
        size = sum(np.dtype(dtype).itemsize * math.prod(shape) for dtype, shape in layouts)
        if size > self._limits.array_bytes:
            raise ProtocolError(f"{size} bytes of arrays are over the limit of {self._limits.array_bytes}")
        return [np.empty(shape, dtype) for dtype, shape in layouts]

    def _read(self, size: int, deadline: float | None) -> bytearray:
        buffer = bytearray(size)
        self._fill(memoryview(buffer), deadline)
        return buffer

    def _fill(self, view: memoryview, deadline: float | None) -> None:
        while view:
            self._allow_until(deadline)
            count = self._socket.recv_into(view)
            if count == 0:
                raise ConnectionError("the connection was closed")
            view = view[count:]

    def _allow_until(self, deadline: float | None) -> None:
        remaining = None if deadline is None else deadline - time.monotonic()
        if remaining is not None and remaining <= 0:
            raise TimeoutError("timed out")
        self._socket.settimeout(remaining)


def _is_layout(layout: object) -> bool:
    match layout:
        case [str(dtype), list(shape)] if dtype in DTYPES and 1 <= len(shape) <= 3:
            return all(type(length) is int and 0 <= length <= 1 << 20 for length in shape)
    return False


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
