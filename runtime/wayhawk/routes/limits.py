"""How large a route file may be. The JSON and XML parsers limit nesting themselves."""

from wayhawk.wire.errors import Refused

MAX_BYTES = 32 << 20
MAX_POINTS = 200_000
MAX_FENCES = 1_000
MAX_FENCE_VERTICES = 20_000
MAX_NODES = 2_000_000
"""XML tags, or JSON arrays and objects: parsed, each takes far more memory than its text."""
MAX_RANGE = 50_000.0
"""Metres from the first point. Out there the flat map is half a metre short."""


def at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise Refused(f"it has more than {limit:,} {things}: simplify or split it")
