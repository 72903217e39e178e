"""PNG files from NumPy alone, so that scenes can be written wherever the simulator's core runs."""

import struct
import zlib

import numpy as np

from wayhawk.wire.messages import Color


def encode_png(pixels: Color) -> bytes:
    height, width, _ = pixels.shape
    unfiltered_rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(unfiltered_rows.tobytes(), 1),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
