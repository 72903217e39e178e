"""A real server on a thread, and a simulator with no physics for tests of the protocol alone."""

import contextlib
import threading

import numpy as np

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Frame, Pose, yaw_quaternion
from wayhawk.wire.simulator import Description, State, Survey
from wayhawk_sim.server import Listener, Server


@contextlib.contextmanager
def serving(make_simulator, token="", scenes=()):
    """Yields the address. The simulator lives on the server's thread, which owns its GL context."""
    listener, stop = Listener("127.0.0.1:0", token, scenes), threading.Event()

    def run():
        with contextlib.closing(make_simulator()) as simulator:
            Server(listener, simulator).serve(stop)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield listener.address
    finally:
        stop.set()
        thread.join()


class PointMass:
    def __init__(self):
        self.threads, self.episode = set(), None

    def describe(self):
        return Description("point", "1")

    def reset(self, episode):
        if episode.scene == "broken:1":
            raise ValueError("the engine broke")
        self.episode, self.time, self.position = episode, 0.0, np.array(episode.start)
        return self._state()

    def step(self, setpoint, duration):
        self.time += duration
        self.position = self.position + setpoint.velocity * duration
        return self._state()

    def capture(self, color):
        self.threads.add(threading.get_ident())
        if self.episode is None:
            raise Refused("reset first")
        camera, random = self.episode.camera, np.random.default_rng(0)
        depth = random.random((camera.height, camera.width), np.float32)
        depth[0, :3] = np.nan, np.inf, -np.inf
        image = random.integers(0, 256, (camera.height, camera.width, 3), np.uint8)[::-1]
        return Frame(self.time, camera, image if color else None, depth)

    def survey(self):
        occupied = np.asfortranarray(np.random.default_rng(1).random((4, 5, 6)) < 0.5)
        return Survey(
            {"crate é": np.arange(6.0).reshape(2, 3) / 7}, occupied, np.array([-1.0, 2.0, 0.0]), 0.1
        )

    def close(self):
        pass

    def _state(self):
        self.threads.add(threading.get_ident())
        truth = Pose(self.time, self.position, yaw_quaternion(self.episode.yaw))
        return State(Pose(self.time, self.position + 0.01, truth.orientation), truth, None)
