import pytest

from tests.models.tiny import copy_bundles


@pytest.fixture
def tiny_bundles(tmp_path, monkeypatch):
    monkeypatch.delenv("WAYHAWK_BACKEND", raising=False)
    return copy_bundles(tmp_path)
