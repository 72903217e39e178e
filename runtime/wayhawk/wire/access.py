"""Addresses, and the shared token that a server off loopback demands."""

import hmac
import ipaddress
import os

from wayhawk.wire.errors import Refused

TOKEN_VARIABLE = "WAYHAWK_SIM_TOKEN"


def split_address(address: str) -> tuple[str, int]:
    """`HOST:PORT`, `[IPV6]:PORT`, or either after `sim://`."""
    host, _, port = address.strip().removeprefix("sim://").removesuffix("/").rpartition(":")
    labels = host.removesuffix(".").split(".")
    named = host.isascii() and host.isprintable() and "/" not in host and all(0 < len(x) < 64 for x in labels)
    if not (named and port.isascii() and port.isdigit() and len(port) <= 5 and int(port) <= 65535):
        raise Refused(f"{address!r} is not a simulator's address: write HOST:PORT, such as 127.0.0.1:7447")
    return host.removeprefix("[").removesuffix("]"), int(port)


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(ip: str) -> bool:
    return ipaddress.ip_address(ip).is_loopback


def shared_token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def proof(token: str, challenge: str) -> str:
    """Shows knowledge of the token without sending it."""
    return hmac.new(token.encode(errors="replace"), challenge.encode(errors="replace"), "sha256").hexdigest()
