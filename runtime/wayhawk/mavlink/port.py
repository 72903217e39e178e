"""Bytes to and from an autopilot, over serial, UDP or TCP."""

import contextlib
import re
import time
from pathlib import Path
from typing import Any, Protocol

from pymavlink import mavutil

from wayhawk.wire.errors import Refused

MAX_READ = 65_536
"""Bytes in one control period: 1.3 MB/s, fourteen times what the fastest usual serial link carries."""
REOPEN_PERIOD = 1.0

_NETWORK_URL = re.compile(r"((udp|udpin|udpout|tcp|tcpin):)?[\w.-]+:(?P<port>\d{1,5})")


class Port(Protocol):
    def read(self) -> bytes:
        """Whatever has arrived; never waits."""

    def write(self, data: bytes) -> None: ...


class DevicePort:
    """Opens a pymavlink URL, and opens it again whenever it breaks."""

    def __init__(self, url: str, baud: int) -> None:
        self.url, self._baud = url, baud
        self._reopen_at = 0.0
        try:
            self._connection: Any = self._open()
        except (OSError, ValueError) as error:
            hint = " Join the dialout group." if "Permission denied" in str(error) else ""
            raise Refused(f"cannot open the MAVLink link {url}: {error}.{hint}") from None

    def read(self) -> bytes:
        data = bytearray()
        try:
            if self._connection is None and time.monotonic() >= self._reopen_at:
                self._connection = self._open()
            while self._connection and len(data) < MAX_READ and (chunk := self._connection.recv(4096)):
                data += chunk
        except OSError:
            self.close()
            self._reopen_at = time.monotonic() + REOPEN_PERIOD
        return bytes(data)

    def write(self, data: bytes) -> None:
        # A broken link shows at the next read.
        with contextlib.suppress(OSError):
            if self._connection:
                self._connection.write(data)

    def discard_backlog(self) -> None:
        """Messages that queued while nobody was reading would pass for news."""
        for _ in range(100):
            if not self.read():
                return

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection and (connection.port or hasattr(connection, "listen")):
            with contextlib.suppress(OSError):
                connection.close()

    def _open(self) -> Any:
        # pymavlink would also take a file's name, and replay or execute it.
        network = _NETWORK_URL.fullmatch(self.url)
        if network and int(network["port"]) < 65_536:
            return mavutil.mavlink_connection(self.url, autoreconnect=True, retries=0)
        if Path(self.url.partition(",")[0]).is_char_device():
            connection = mavutil.mavserial(self.url, baud=self._baud)
            connection.port.write_timeout = 0.01
            return connection
        raise OSError(
            "it is neither a serial device that exists, such as /dev/ttyTHS1, "
            "nor a URL such as udpin:127.0.0.1:14540 or tcp:127.0.0.1:5760"
        )
