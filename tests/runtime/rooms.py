"""Small rooms, flown with the real navigator and simulator and with simulated detections."""

from dataclasses import dataclass, field, replace

import numpy as np

from wayhawk.language.parser import parse_goal
from wayhawk.navigator import Navigator
from wayhawk.scheduling import SteppedScheduler
from wayhawk.settings import Settings
from wayhawk.simulated_flight import fly_simulated
from wayhawk.wire.messages import Camera
from wayhawk.wire.simulator import Episode
from wayhawk_bench.faults.vision import stand_in_vision

SMALL_CAMERA = Camera(160, 120, 116.4, 116.4, 79.5, 59.5)
GREY, RED, BLUE = "0.6 0.6 0.6", "0.9 0 0", "0 0 0.9"


def block(name, centre, half_size, rgb=GREY):
    place, size = (" ".join(map(str, numbers)) for numbers in (centre, half_size))
    return f'<body name="{name}" pos="{place}"><geom type="box" size="{size}" rgba="{rgb} 1"/></body>'


def crate(x, y, name="crate_1"):
    return block(name, (x, y, 0.4), (0.4, 0.4, 0.4), RED)


def person(x, y):
    return block("person_1", (x, y, 0.9), (0.2, 0.2, 0.9), BLUE)


def room(folder, *contents, half=(5, 4)):
    x, y = half
    shell = [
        block("floor", (0, 0, -0.1), (x, y, 0.1)),
        block("ceiling", (0, 0, 3.7), (x, y, 0.1)),
        *(block(f"end{side}", (side * x, 0, 1.8), (0.1, y, 1.8)) for side in (-1, 1)),
        *(block(f"side{side}", (0, side * y, 1.8), (x, 0.1, 1.8)) for side in (-1, 1)),
    ]
    light = '<visual><headlight ambient="0.6 0.6 0.6" diffuse="0.3 0.3 0.3" specular="0 0 0"/></visual>'
    path = folder / "room.xml"
    path.write_text(f"<mujoco>{light}<worldbody>{''.join([*shell, *contents])}</worldbody></mujoco>")
    return str(path)


@dataclass
class Trip:
    simulator: object
    scene: str
    start: tuple = (-3.0, 0.0, 1.5)
    yaw: float = 0.0
    settings: Settings = field(default_factory=Settings)
    vision: object = field(default_factory=stand_in_vision)
    scheduler: object = field(default_factory=SteppedScheduler)

    def __post_init__(self):
        self.state = self.simulator.reset(Episode(self.scene, self.start, self.yaw, camera=SMALL_CAMERA))
        self.events = []
        self.navigator = Navigator(self.settings, self.vision, self.scheduler, [self.events.append])
        self.poses = [self.state.truth]

    def ticks(self, goal, seconds=40.0, capture=None):
        self.navigator.begin(parse_goal(goal))
        limit = self.state.truth.time + seconds
        for state in fly_simulated(self.navigator, self.simulator, self.state, limit, capture):
            self.state = state
            self.poses.append(state.truth)
            yield state

    def fly(self, goal, seconds=40.0):
        for _ in self.ticks(goal, seconds):
            pass
        assert self.state.contact is None
        return self.navigator.status.outcome

    def tick(self, **changes):
        pose = replace(self.state.estimate, **changes)
        return self.navigator.tick(self.state.estimate.time, pose, self.simulator.capture)

    @property
    def path(self):
        return np.array([pose.position for pose in self.poses])
