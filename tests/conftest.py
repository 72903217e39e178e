import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def exported_models():
    subprocess.run([sys.executable, "-m", "wayhawk", "export"], check=True)


@pytest.fixture(autouse=True)
def export_models_where_marked(request):
    if request.node.get_closest_marker("models"):
        request.getfixturevalue("exported_models")
