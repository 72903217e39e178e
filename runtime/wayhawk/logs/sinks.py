"""Where a log's messages go: an MCAP file, and a live view in Foxglove."""

import contextlib
import logging
import os
import shutil
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

import foxglove
from mcap.writer import Writer

from wayhawk.logs.format import METADATA_NAME
from wayhawk.wire.errors import Refused

DISK_RESERVE = 256 << 20
"""Left free for the rest of the system."""
BULK_SHARE = 0.9
"""The part of a log's room that images and maps may fill. The rest keeps poses and decisions for hours."""

_logger = logging.getLogger(__name__)


def encoding_of(schema: foxglove.Schema) -> str:
    return "json" if schema.encoding == "jsonschema" else schema.encoding


class LogFile:
    """Never raises once open: when it cannot write, it says so once and stops.

    The `mcap` package writes through Python's own files, which release the GIL while the disk works.
    """

    def __init__(self, path: Path, metadata: dict[str, str], max_bytes: int) -> None:
        self.problem: str | None = None
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._room = min(max_bytes, shutil.disk_usage(path.parent).free - DISK_RESERVE)
            if self._room <= 0:
                raise Refused(f"the disk that holds {path.parent} is full: delete old flight logs")
            self._file = path.open("xb")
            self._writer = cast(Any, Writer(self._file))
            self._writer.start()
            self._writer.add_metadata(METADATA_NAME, metadata)
            self._writer.flush()
        except FileExistsError as error:
            raise Refused(f"{error.filename} exists, and a flight log overwrites nothing") from None
        except OSError as error:
            raise Refused(f"cannot write the flight log {path}: {error.strerror}") from None
        self._channels: dict[str, int] = {}
        self._unflushed = 0

    def has_room_for_bulk(self) -> bool:
        if self._file.closed:
            return False
        if self._size() < BULK_SHARE * self._room:
            return True
        self._report("is nearly full: it now keeps poses and decisions, but no images")
        return False

    def write(self, topic: str, schema: foxglove.Schema, data: bytes, time: int) -> None:
        if self._file.closed:
            return
        if self._size() + len(data) > self._room:
            self._report("has reached its size limit, and ends here")
            self.close()
            return
        try:
            if topic not in self._channels:
                known = self._writer.register_schema(schema.name, schema.encoding, schema.data)
                self._channels[topic] = self._writer.register_channel(topic, encoding_of(schema), known)
            before = self._file.tell()
            self._writer.add_message(self._channels[topic], time, data, time)
            self._unflushed = self._unflushed + len(data) if self._file.tell() == before else 0
        except OSError as error:
            self._fail(error)

    def flush(self) -> None:
        """Down to the disk, as a flight often ends with the battery being pulled."""
        if self._file.closed:
            return
        try:
            self._writer.flush()
            self._unflushed = 0
            os.fsync(self._file.fileno())
        except OSError as error:
            self._fail(error)

    def close(self) -> None:
        if self._file.closed:
            return
        try:
            self._writer.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()
        except OSError as error:
            self._fail(error)

    def _size(self) -> int:
        return self._file.tell() + self._unflushed

    def _fail(self, error: OSError) -> None:
        self._report(f"ends here: {error.strerror}")
        with contextlib.suppress(OSError):
            self._file.close()

    def _report(self, what: str) -> None:
        problem = f"the flight log {self._path} {what}"
        if problem != self.problem:
            _logger.warning("%s", problem)
        self.problem = problem


class LiveView:
    """A Foxglove WebSocket server that only sends. A slow viewer loses messages and holds nothing up."""

    def __init__(self, address: str | int) -> None:
        text = str(address)
        try:
            parts = urlsplit(f"//{text}" if ":" in text else f"//:{text}")
            host, port = parts.hostname or "127.0.0.1", parts.port
        except ValueError:
            port = None
        if port is None:
            raise Refused(f"the live view's address {text!r} is not PORT or HOST:PORT")
        self._context = foxglove.Context()
        try:
            self._server = foxglove.start_server(
                name="wayhawk", host=host, port=port, context=self._context, message_backlog_size=128
            )
        except RuntimeError as error:
            raise Refused(f"the live view cannot listen on {host}:{port}: {error}") from None
        self.url = f"ws://{host}:{self._server.port}"
        self._channels: dict[str, foxglove.Channel] = {}

    def write(self, topic: str, schema: foxglove.Schema, data: bytes, time: int) -> None:
        if topic not in self._channels:
            self._channels[topic] = foxglove.Channel(
                topic, schema=schema, message_encoding=encoding_of(schema), context=self._context
            )
        self._channels[topic].log(data, log_time=time)

    def close(self) -> None:
        self._server.stop()
        for channel in self._channels.values():
            channel.close()
