"""`wayhawk sim`."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal

import click

Running = tuple[str, str, Callable[[], None]]
"""A server's address, where this machine reaches it, and a call that lasts as long as it does."""


@click.command("sim")
@click.option("--listen", metavar="HOST:PORT", default="127.0.0.1:5600", show_default=True)
@click.option("--engine", type=click.Choice(["mujoco", "isaac"]), default="mujoco", show_default=True)
@click.option("--scene", metavar="FILE", help="Start in this MJCF file, USD file or isaac:NAME.")
@click.option(
    "--seed", type=click.IntRange(min=0), help="Start in this generated warehouse; seeds the noise."
)
@click.option(
    "--scene-dir",
    "scene_dirs",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="Let clients on other machines name the scene files in this folder.",
)
@click.option("--config", type=click.Path(path_type=Path), help="The emulated aircraft's hull and camera.")
@click.option("--autopilot", type=click.Choice(["px4", "ardupilot"]), help="Add an emulated autopilot.")
@click.option("--mavlink", metavar="URL", help="The autopilot's link, such as udpout:127.0.0.1:14540.")
@click.option("--real-time", is_flag=True, help="Keep to the wall clock rather than wait for each step.")
@click.option(
    "--isaac-python",
    metavar="FILE",
    envvar="WAYHAWK_ISAAC_PYTHON",
    show_envvar=True,
    help="Isaac Sim's python.sh, or the Python that it is installed in.",
)
@click.option("--window", is_flag=True, help="Show Isaac Sim's window.")
def command(
    listen: str,
    engine: str,
    scene: str | None,
    seed: int | None,
    scene_dirs: tuple[Path, ...],
    config: Path | None,
    autopilot: Literal["px4", "ardupilot"] | None,
    mavlink: str | None,
    real_time: bool,
    isaac_python: str | None,
    window: bool,
) -> None:
    """Serve a simulator until interrupted. Off loopback, WAYHAWK_SIM_TOKEN must be set at both ends."""
    from wayhawk.config import load_config
    from wayhawk.wire.client import RemoteSimulator
    from wayhawk.wire.errors import Refused
    from wayhawk.wire.simulator import Episode, State
    from wayhawk_sim.scenes.starts import default_start
    from wayhawk_sim.server_scenes import BUILT_IN

    if bool(autopilot) != bool(mavlink):
        raise Refused("--autopilot and --mavlink go together")
    if autopilot and real_time:
        raise Refused("leave out --real-time: the emulated autopilot already keeps to the wall clock")
    if config and not autopilot:
        raise Refused("--config needs --autopilot: any other client brings its own hull and camera")
    if window and engine != "isaac":
        raise Refused("--window needs --engine isaac")
    aircraft, offered = load_config(config), list(scene_dirs)
    if scene is not None and not BUILT_IN.fullmatch(scene):
        if not (file := Path(scene).expanduser()).is_file():
            raise Refused(f"there is no scene file {scene}")
        scene = str(file.resolve())
        offered.append(file)
    if autopilot:
        from wayhawk_sim.autopilot.runner import run_emulator

    stop = threading.Event()

    def attend(address: str, local_address: str) -> None:
        def announce() -> None:
            link = f", with an emulated {autopilot} on {mavlink}" if autopilot else ""
            click.echo(f"listening on {address} ({engine}{link})")

        class Announcing(RemoteSimulator):
            """Ready means reset, which the emulator does only once its link is open."""

            def reset(self, episode: Episode) -> State:
                state = super().reset(episode)
                announce()
                return state

        if scene is None and seed is None and not autopilot:
            return announce()
        name, vehicle = scene or f"warehouse:{seed or 0}", aircraft.vehicle()
        with contextlib.closing(RemoteSimulator(local_address)) as simulator:
            (x, y, _), yaw = default_start(simulator, name, seed or 0)
        episode = Episode(name, (x, y, vehicle.half_height), yaw, seed or 0, vehicle, aircraft.camera())
        with contextlib.closing(Announcing(local_address)) as simulator:
            if autopilot and mavlink:
                return run_emulator(simulator, episode, autopilot, mavlink, stop)
            simulator.reset(episode)
        return None

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    server = (
        _isaac(listen, offered, real_time, stop, isaac_python or sys.executable, window)
        if engine == "isaac"
        else _mujoco(listen, offered, real_time, stop)
    )
    _run(server, attend, stop)


def _run(
    server: contextlib.AbstractContextManager[Running | None],
    attend: Callable[[str, str], None],
    stop: threading.Event,
) -> None:
    """The server keeps the main thread and `attend` gets another; a failure of either ends both."""
    failures: list[Exception] = []

    def guarded(address: str, local_address: str) -> None:
        try:
            attend(address, local_address)
        except Exception as error:
            if not stop.is_set():
                failures.append(error)
                stop.set()

    with ThreadPoolExecutor(1) as pool, server as running:
        try:
            if running:
                address, local_address, wait = running
                pool.submit(guarded, address, local_address)
                wait()
        finally:
            stop.set()
    if failures:
        raise failures[0]


@contextlib.contextmanager
def _mujoco(listen: str, scenes: list[Path], real_time: bool, stop: threading.Event) -> Iterator[Running]:
    from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
    from wayhawk_sim.server import Listener, Server

    listener = Listener(listen, scenes=scenes)
    with contextlib.closing(MujocoSimulator()) as simulator:
        yield (
            listener.address,
            listener.local_address,
            partial(Server(listener, simulator, real_time).serve, stop),
        )


@contextlib.contextmanager
def _isaac(
    listen: str, scenes: list[Path], real_time: bool, stop: threading.Event, python: str, window: bool
) -> Iterator[Running | None]:
    from wayhawk_sim.isaac_engine.process import start_isaac

    with start_isaac(python, listen, scenes, window, real_time) as process:
        addresses = process.await_address(stop)
        yield addresses and (*addresses, partial(process.await_exit, stop))
