"""The server's process, in Isaac Sim's own Python."""

import contextlib
import json
import logging
import os
import threading
import traceback
from pathlib import Path
from typing import Any

from wayhawk.wire.errors import Refused
from wayhawk_sim.core.simulator import EngineSimulator
from wayhawk_sim.server import Listener, Server

NO_RENDER_DELAY = ["--/app/hydraEngine/waitIdle=true", "--/app/updateOrder/checkForHydraRenderComplete=1000"]
"""The settings of NVIDIA's zero-delay app."""


def main(folder: Path) -> None:
    """Options come in a file, because `SimulationApp` hands the command line to Kit."""
    options = json.loads((folder / "options.json").read_text())
    logging.basicConfig(format="wayhawk: %(message)s")
    logging.getLogger("wayhawk_sim").setLevel(logging.INFO)
    app = None
    try:
        listener = Listener(options["address"], scenes=[Path(path) for path in options["scenes"]])
        app = _start_app(options["windowed"])
        _serve(app, listener, options, folder)
    except Refused as error:
        _report(folder, error=str(error))
    except Exception as error:
        traceback.print_exc()
        _report(folder, error=f"Isaac Sim failed with {type(error).__name__}: {error}")
    finally:
        if app is not None:
            app.close()  # Ends the process, so it comes last.


def _start_app(windowed: bool) -> Any:
    try:
        from isaacsim import SimulationApp
    except ImportError as error:
        raise Refused(
            f"that Python has no Isaac Sim ({error}): give --isaac-python Isaac's python.sh"
        ) from error
    return SimulationApp({"headless": not windowed, "extra_args": NO_RENDER_DELAY})


def _serve(app: Any, listener: Listener, options: dict[str, Any], folder: Path) -> None:
    from wayhawk_sim.isaac_engine.engine import IsaacEngine

    stop = threading.Event()

    def stop_with_parent() -> None:
        os.read(options["lifeline"], 1)
        stop.set()

    def idle() -> None:
        engine.redraw_window()
        if not app.is_running():
            stop.set()

    threading.Thread(target=stop_with_parent, daemon=True).start()
    engine = IsaacEngine(app, options["windowed"])
    with contextlib.closing(EngineSimulator(engine)) as simulator:
        engine.check_renderer()
        _report(folder, address=listener.address, local_address=listener.local_address)
        Server(listener, simulator, options["real_time"], engine.labels).serve(stop, idle)
    _report(folder, closed="normally")


def _report(folder: Path, **status: str) -> None:
    (folder / "status.part").write_text(json.dumps(status))
    (folder / "status.part").replace(folder / "status.json")
