"""MAVLink 2 message signing."""

import hashlib
import re
import time
from pathlib import Path
from typing import Any

from wayhawk.wire.errors import Refused

MAX_KEY_FILE_BYTES = 1024
EPOCH = 1_420_070_400
"""1 January 2015, from which signatures count in ticks of 10 µs."""


def read_key(path: Path) -> bytes:
    """64 hexadecimal digits are the key itself; any other line is a passphrase, whose SHA-256 is the key."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_KEY_FILE_BYTES + 1)
        text = data.decode("utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise Refused(f"cannot read the signing key {path}: {reason}") from None
    if not text or not text.isprintable() or len(data) > MAX_KEY_FILE_BYTES:
        raise Refused(f"{path} must hold one line: 64 hexadecimal digits, or a passphrase")
    return (
        bytes.fromhex(text)
        if re.fullmatch("[0-9a-fA-F]{64}", text)
        else hashlib.sha256(text.encode()).digest()
    )


def sign_with(codec: Any, key: bytes) -> None:
    """Unsigned messages are then dropped. If our clock is unset, the first good message brings it forward."""
    codec.signing.secret_key = key
    codec.signing.sign_outgoing = True
    codec.signing.timestamp = max(0, int((time.time() - EPOCH) * 100_000))
