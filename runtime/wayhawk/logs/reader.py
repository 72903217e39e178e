"""Reads a flight log from front to back, so that one cut short by a kill or a full disk still reads."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from google.protobuf.message import DecodeError
from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import Writer
from mcap_protobuf.decoder import DecoderFactory
from pydantic import ValidationError
from zstandard import ZstdError

from wayhawk.logs import format
from wayhawk.logs.format import COLOR_TOPIC, DEPTH_TOPIC, FrameHeader, Input, Tick, Timing
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Frame

MAX_CHUNK_BYTES = 64 << 20


@dataclass(eq=False)
class StoredFrame:
    """Decoded only on demand: replay looks seconds ahead, and uses few of the colour images."""

    header: FrameHeader
    images: dict[str, bytes] = field(default_factory=dict)

    def decode(self, color: bool) -> Frame:
        camera, pixels, depth = self.header.camera, None, None
        if color and self.header.has_color:
            bgr = cv2.imdecode(np.frombuffer(self.images[COLOR_TOPIC], np.uint8), cv2.IMREAD_COLOR)
            if bgr is None:
                raise Refused(f"the log's image at {self.header.time:.2f} s is damaged")
            pixels = np.ascontiguousarray(bgr[..., ::-1], dtype=np.uint8)
        if self.header.has_depth:
            depth = format.unpack_depth(self.images[DEPTH_TOPIC], camera)
        return Frame(self.header.time, camera, pixels, depth)


class FlightLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.complete = False
        """Known once it has been read to the end: whether it was closed properly, and is undamaged."""
        opening = (record for record in self._records() if not isinstance(record, records.Header))
        first = next(opening, None)
        if not isinstance(first, records.Metadata) or first.name != format.METADATA_NAME:
            raise Refused(f"{path} is not a Wayhawk flight log")
        self.metadata = first.metadata
        found = self.metadata.get("format_version")
        if found != str(format.FORMAT_VERSION):
            raise Refused(
                f"{path} has format version {found!r}, and this Wayhawk reads {format.FORMAT_VERSION}"
            )
        try:
            self.settings = format.SETTINGS.validate_json(self.metadata.get("settings", ""))
        except ValidationError as error:
            raise Refused(f"{path} has bad settings: {error.errors()[0]['msg']}") from None

    @property
    def mono(self) -> bool:
        """Whether it was flown on the depth model."""
        return next(
            (entry.header.modelled for entry in self.entries() if isinstance(entry, StoredFrame)), False
        )

    def entries(self) -> Iterator[Input | Tick | StoredFrame]:
        """In the order in which they were logged: a frame comes after its stage has finished with it."""
        decoders = DecoderFactory()
        frame: StoredFrame | None = None
        for channel, schema, message in self.messages():
            try:
                if channel.topic in (COLOR_TOPIC, DEPTH_TOPIC) and frame is not None:
                    decode = decoders.decoder_for(channel.message_encoding, schema)
                    frame.images[channel.topic] = decode(message.data).data if decode else b""
                    if len(frame.images) == frame.header.has_color + frame.header.has_depth:
                        yield frame
                        frame = None
                elif channel.topic in format.ADAPTERS and channel.topic != Timing.topic:
                    record = self._parse(channel, message)
                    if isinstance(record, FrameHeader):
                        frame = StoredFrame(record)
                    elif isinstance(record, Input | Tick):
                        yield record
            except (DecodeError, McapError):
                raise self._malformed(channel) from None

    def records_on(self, *topics: str) -> Iterator[format.Record]:
        return (
            self._parse(channel, message)
            for channel, _, message in self.messages()
            if channel.topic in topics
        )

    def _parse(self, channel: records.Channel, message: records.Message) -> format.Record:
        try:
            return format.ADAPTERS[channel.topic].validate_json(message.data)
        except ValidationError:
            raise self._malformed(channel) from None

    def _malformed(self, channel: records.Channel) -> Refused:
        return Refused(f"{self.path} has a malformed message on {channel.topic}")

    def messages(self) -> Iterator[tuple[records.Channel, records.Schema, records.Message]]:
        schemas: dict[int, records.Schema] = {}
        channels: dict[int, records.Channel] = {}
        for record in self._records():
            if isinstance(record, records.Schema):
                schemas[record.id] = record
            elif isinstance(record, records.Channel) and record.schema_id in schemas:
                channels[record.id] = record
            elif isinstance(record, records.Message) and record.channel_id in channels:
                channel = channels[record.channel_id]
                yield channel, schemas[channel.schema_id], record

    def repair(self, target: Path) -> None:
        """Copies what can be read into a file with an index, which a log that was cut short lacks."""
        if target.exists():
            raise Refused(f"{target} exists, and a flight log overwrites nothing")
        with target.open("xb") as file:
            writer: Any = Writer(file)
            writer.start()
            writer.add_metadata(format.METADATA_NAME, self.metadata)
            channels: dict[int, int] = {}
            for channel, schema, message in self.messages():
                if channel.id not in channels:
                    known = writer.register_schema(schema.name, schema.encoding, schema.data)
                    channels[channel.id] = writer.register_channel(
                        channel.topic, channel.message_encoding, known
                    )
                writer.add_message(channels[channel.id], message.log_time, message.data, message.publish_time)
            writer.finish()

    def _records(self) -> Iterator[Any]:
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise Refused(f"cannot read the log {self.path}: {error.strerror}") from None
        with file:
            try:
                for record in StreamReader(file, emit_chunks=True, record_size_limit=MAX_CHUNK_BYTES).records:
                    if not isinstance(record, records.Chunk):
                        yield record
                    elif record.uncompressed_size <= MAX_CHUNK_BYTES:
                        yield from breakup_chunk(record, validate_crc=True)
                    else:
                        return
                self.complete = True
            except (McapError, ZstdError, struct.error, ValueError, OverflowError, MemoryError):
                return  # The log ends at its first damaged record.
