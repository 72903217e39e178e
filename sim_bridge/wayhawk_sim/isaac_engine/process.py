"""Starts the server in Isaac Sim's own Python, which needs nothing installed."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import wayhawk_sim
from wayhawk.wire import messages
from wayhawk.wire.errors import Refused

SHUTDOWN_TIMEOUT = 30.0
_SCRIPT = """from pathlib import Path
from wayhawk_sim.isaac_engine.main import main
main(Path(__file__).parent)
"""


class IsaacProcess:
    def __init__(self, process: "subprocess.Popen[bytes]", folder: Path) -> None:
        self._process, self._status = process, folder / "status.json"

    def await_address(self, stop: threading.Event) -> tuple[str, str] | None:
        """Where it listens, and where to reach it from this machine; None if stopped first."""
        while not stop.wait(0.05) and (status := self._check()) is not None:
            if status:
                return status["address"], status["local_address"]
        return None

    def await_exit(self, stop: threading.Event) -> None:
        while not stop.wait(0.2) and self._check() is not None:
            pass

    def _check(self) -> dict[str, str] | None:
        """What it last reported, or None once its window has been closed."""
        exit_status = self._process.poll()
        status: dict[str, str] = json.loads(self._status.read_text()) if self._status.exists() else {}
        if "error" in status:
            raise Refused(status["error"])
        if "closed" in status:
            return None
        if exit_status is not None:
            raise Refused(f"Isaac Sim ended with status {exit_status}: its own output above says why")
        return status


@contextlib.contextmanager
def start_isaac(
    python: str, address: str, scenes: Sequence[Path], windowed: bool, real_time: bool
) -> Iterator[IsaacProcess]:
    with tempfile.TemporaryDirectory(prefix="wayhawk-isaac-") as name:
        folder = Path(name)
        _copy_packages(folder)
        # Signals would stop at python.sh. The server ends when this pipe closes, as it does if we are killed.
        lifeline, held = os.pipe()
        options = {"address": address, "scenes": [str(path.resolve()) for path in scenes]}
        flags = {"windowed": windowed, "real_time": real_time, "lifeline": lifeline}
        (folder / "options.json").write_text(json.dumps(options | flags))
        with os.fdopen(held, "wb") as holder, os.fdopen(lifeline, "rb"):
            try:
                process = subprocess.Popen(
                    [python, folder / "serve.py"], pass_fds=[lifeline], start_new_session=True
                )
            except OSError as error:
                raise Refused(
                    f"cannot run {python} ({error.strerror}): give --isaac-python Isaac's python.sh"
                ) from error
            try:
                yield IsaacProcess(process, folder)
            finally:
                holder.close()
                try:
                    process.wait(SHUTDOWN_TIMEOUT)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()


def _copy_packages(folder: Path) -> None:
    """Only ours: the directory that they are installed in may hold a NumPy built for another Python."""
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(wayhawk_sim.__file__).parent, folder / "wayhawk_sim", ignore=caches)
    shutil.copytree(Path(messages.__file__).parent, folder / "wayhawk" / "wire", ignore=caches)
    (folder / "wayhawk" / "__init__.py").touch()
    (folder / "serve.py").write_text(_SCRIPT)
