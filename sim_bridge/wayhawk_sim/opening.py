"""A simulator to fly in."""

from wayhawk.wire.client import RemoteSimulator
from wayhawk.wire.simulator import Simulator


def open_simulator(address: str | None) -> Simulator:
    """The server at HOST:PORT or, with no address, MuJoCo in this process."""
    if address:
        return RemoteSimulator(address)
    from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator

    return MujocoSimulator()
