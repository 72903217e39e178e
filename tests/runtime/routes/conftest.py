import pytest

from wayhawk.routes.reading import read_route


@pytest.fixture
def read(tmp_path):
    def read(content, line=None):
        path = tmp_path / "route"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_route(path, line)

    return read
