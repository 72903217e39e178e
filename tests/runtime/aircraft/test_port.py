import contextlib
import os
import socket
import time

import pytest

from wayhawk.mavlink import port as port_module
from wayhawk.mavlink.port import DevicePort
from wayhawk.wire.errors import Refused


def read_until(port, size):
    data, deadline = b"", time.monotonic() + 20
    while len(data) < size and time.monotonic() < deadline:
        data += port.read()
        time.sleep(0.002)
    return data


def test_serial_carries_every_byte_both_ways():
    far, near = os.openpty()
    with contextlib.closing(DevicePort(os.ttyname(near), 921_600)) as port:
        assert port.read() == b""
        os.write(far, bytes(range(256)))
        assert read_until(port, 256) == bytes(range(256))
        port.write(b"\xfd\n\r")
        assert os.read(far, 10) == b"\xfd\n\r"
    os.close(far)
    os.close(near)


def test_tcp_connects_again_after_the_far_end_has_been_down(monkeypatch):
    monkeypatch.setattr(port_module, "REOPEN_PERIOD", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        port = DevicePort(f"tcp:127.0.0.1:{address[1]}", 0)
        first, _ = server.accept()
    first.close()
    for _ in range(5):
        port.write(b"lost")
        assert port.read() == b""
    with socket.create_server(address) as server, contextlib.closing(port):
        server.settimeout(0.01)
        for _ in range(2000):
            port.read()
            with contextlib.suppress(TimeoutError), server.accept()[0] as second:
                second.sendall(b"back")
                break
        assert read_until(port, 4) == b"back"


@pytest.mark.parametrize(
    "url", ["", "/dev/ttyNone", "udp://127.0.0.1:14540", "udpin:127.0.0.1:99999", __file__]
)
def test_what_is_not_a_link_is_refused_with_examples(url):
    with pytest.raises(Refused, match="such as"):
        DevicePort(url, 921_600)
