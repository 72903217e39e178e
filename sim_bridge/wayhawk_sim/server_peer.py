"""The server's end of one connection. It never blocks, so a slow client holds up nobody else."""

import contextlib
import math
import selectors
import socket
import time
from collections.abc import Iterator

from wayhawk.wire.framing import (
    PREFIX,
    REQUEST_LIMITS,
    Header,
    Pieces,
    header_length,
    remainder,
    unpack_header,
)

LOGIN_TIMEOUT = 10.0
STALL_TIMEOUT = 30.0
KEEPALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 4, "TCP_USER_TIMEOUT": 30_000}
"""A client that loses power never says goodbye, and would keep the controls for ever."""


class Peer:
    def __init__(self, connection: socket.socket, selector: selectors.BaseSelector) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option in filter(vars(socket).__contains__, KEEPALIVE):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), KEEPALIVE[option])
        self._socket, self._selector = connection, selector
        self._awaited = selectors.EVENT_READ
        selector.register(connection, self._awaited, self)
        self._inbox = bytearray()
        self._outbox: Pieces = []
        self.challenge = ""
        self.trusted = False
        self.deadline = time.monotonic() + LOGIN_TIMEOUT

    def requests(self) -> Iterator[Header]:
        """Once the socket is ready. No request is read while a reply is still on its way."""
        if self._outbox:
            self.send(self._outbox)
        else:
            with contextlib.suppress(BlockingIOError):
                if not (data := self._socket.recv(REQUEST_LIMITS.header_bytes)):
                    raise ConnectionError("the connection was closed")
                self._inbox += data
        while not self._outbox and len(self._inbox) >= PREFIX.size:
            end = PREFIX.size + header_length(self._inbox, REQUEST_LIMITS)
            if len(self._inbox) < end:
                return
            request, _ = unpack_header(self._inbox[PREFIX.size : end], REQUEST_LIMITS)
            del self._inbox[:end]
            yield request

    def send(self, pieces: Pieces) -> None:
        try:
            self._outbox = remainder(pieces, self._socket.sendmsg(pieces))
        except BlockingIOError:
            self._outbox = pieces
        awaited = selectors.EVENT_WRITE if self._outbox else selectors.EVENT_READ
        if awaited != self._awaited:
            self._awaited = self._selector.modify(self._socket, awaited, self).events
        patience = LOGIN_TIMEOUT if not self.trusted else STALL_TIMEOUT if self._outbox else math.inf
        self.deadline = time.monotonic() + patience

    def close(self) -> None:
        self._selector.unregister(self._socket)
        self._socket.close()
