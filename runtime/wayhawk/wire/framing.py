"""Messages on a socket: a fixed prefix, a JSON header, then the raw bytes of each array."""

import json
import math
import socket
import struct
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAGIC = b"WHWK"
VERSION = 1
PREFIX = struct.Struct("<4sII")
"""Magic, protocol version, length of the header."""
ITEM_SIZES = {"|u1": 1, "<f4": 4, "|b1": 1}
MAX_ARRAYS = 4
_LONGEST_CALL = struct.pack("ll", 0, 200_000)
"""Seconds and microseconds after which a socket call returns, so that its deadline can be checked."""

Header = dict[str, Any]
Array = NDArray[Any]
Pieces = list[memoryview]


class ProtocolError(ConnectionError):
    """The peer sent something that is not a message of this protocol."""


@dataclass(frozen=True)
class Limits:
    header_bytes: int
    array_bytes: int


REQUEST_LIMITS = Limits(header_bytes=16 << 10, array_bytes=0)
REPLY_LIMITS = Limits(header_bytes=16 << 20, array_bytes=512 << 20)


def pack(header: Header, arrays: Sequence[Array] = ()) -> Pieces:
    """The message as views, so that no image is copied on its way to the socket."""
    if arrays:
        header = header | {"arrays": [[array.dtype.str, array.shape] for array in arrays]}
    text = json.dumps(header).encode()
    head = memoryview(PREFIX.pack(MAGIC, VERSION, len(text)) + text)
    return [head, *(_bytes_of(np.ascontiguousarray(array)) for array in arrays)]


def header_length(prefix: bytearray, limits: Limits) -> int:
    magic, version, length = PREFIX.unpack_from(prefix)
    if magic != MAGIC:
        raise ProtocolError("the peer does not speak Wayhawk's simulator protocol")
    if version != VERSION:
        raise ProtocolError(
            f"protocol version {version} met version {VERSION}: install the same Wayhawk at both ends"
        )
    if length > limits.header_bytes:
        raise ProtocolError(f"a header of {length} bytes is over the limit of {limits.header_bytes}")
    return int(length)


def unpack_header(text: bytearray, limits: Limits) -> tuple[Header, list[Array]]:
    """The header, and empty arrays for the bytes that follow it."""
    try:
        header = json.loads(text.decode())
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):
        raise ProtocolError("the header is not a JSON object")
    layouts = header.pop("arrays", [])
    if not isinstance(layouts, list) or len(layouts) > MAX_ARRAYS or not all(map(_is_layout, layouts)):
        raise ProtocolError("the header's list of arrays is malformed")
    size = sum(ITEM_SIZES[dtype] * math.prod(shape) for dtype, shape in layouts)
    if size > limits.array_bytes:
        raise ProtocolError(f"{size} bytes of arrays are over the limit of {limits.array_bytes}")
    return header, [np.empty(shape, dtype) for dtype, shape in layouts]


def remainder(pieces: Pieces, done: int) -> Pieces:
    left = []
    for piece in pieces:
        if done < len(piece):
            left.append(piece[done:])
        done = max(done - len(piece), 0)
    return left


class Channel:
    """A connection that blocks. A timeout covers a whole message, so a trickle cannot stretch it."""

    def __init__(self, connection: socket.socket, limits: Limits) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Python's own timeouts would add two system calls to every read.
        connection.setblocking(True)
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            connection.setsockopt(socket.SOL_SOCKET, option, _LONGEST_CALL)
        self._socket = connection
        self._limits = limits

    def send(self, header: Header, timeout: float) -> None:
        _transfer(self._socket.sendmsg, pack(header), time.monotonic() + timeout)

    def receive(self, timeout: float) -> tuple[Header, list[Array]]:
        deadline = time.monotonic() + timeout
        length = header_length(self._read(PREFIX.size, deadline), self._limits)
        header, arrays = unpack_header(self._read(length, deadline), self._limits)
        _transfer(self._fill, [_bytes_of(array) for array in arrays if array.size], deadline)
        return header, arrays

    def _read(self, size: int, deadline: float) -> bytearray:
        buffer = bytearray(size)
        _transfer(self._fill, [memoryview(buffer)] if size else [], deadline)
        return buffer

    def _fill(self, pieces: Pieces) -> int:
        return self._socket.recvmsg_into(pieces, 0, socket.MSG_WAITALL)[0]


def _transfer(move: Callable[[Pieces], int], pieces: Pieces, deadline: float) -> None:
    while pieces:
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
        try:
            count = move(pieces)
        except BlockingIOError:
            continue
        if count == 0:
            raise ConnectionError("the connection was closed")
        pieces = remainder(pieces, count)


def _is_layout(layout: object) -> bool:
    match layout:
        case [str(dtype), list(shape)] if dtype in ITEM_SIZES and 1 <= len(shape) <= 3:
            return all(type(length) is int and 0 <= length <= 1 << 20 for length in shape)
    return False


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
