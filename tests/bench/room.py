"""A room with two crates, a desk and a screen, as a scene file and as the truth about it."""

import numpy as np

from wayhawk.wire.simulator import Survey
from wayhawk_bench.ground import Ground, StoredSurvey
from wayhawk_bench.results import Flight
from wayhawk_bench.tasks import Task

BOXES = {
    "crate_1": [(3.5, -0.5, 0), (4.5, 0.5, 1)],
    "crate_2": [(3.5, 1.5, 0), (4.5, 2.5, 1)],
    "desk_1": [(-4.5, -0.5, 0), (-3.5, 0.5, 1)],
    "screen_1": [(-3.2, -2, 0), (-3.0, 2, 4)],
}
START = (0.0, 0.0, 1.5)


def scene_xml():
    bodies = ""
    for name, (low, high) in BOXES.items():
        centre, half = (" ".join(map(str, v / 2)) for v in (np.add(low, high), np.subtract(high, low)))
        bodies += f'<body name="{name}" pos="{centre}"><geom type="box" size="{half}"/></body>'
    floor = '<geom type="box" pos="0 0 -0.1" size="6 5 0.1"/>'
    return f'<mujoco><worldbody><light pos="0 0 5"/>{floor}{bodies}</worldbody></mujoco>'


def ground():
    origin, occupied = np.array([-6.0, -5.0, 0.0]), np.zeros((120, 100, 40), bool)
    for box in BOXES.values():
        low, high = np.round((np.array(box) - origin) / 0.1).astype(int)
        occupied[tuple(map(slice, low, high))] = True
    boxes = {name: np.array(box, float) for name, box in BOXES.items()}
    return Ground(StoredSurvey.of(Survey(boxes, occupied, origin, 0.1)))


def task(*targets, id="a", tier=1, goal="go", yaw=0, scene="room"):
    return Task(id=id, tier=tier, goal=goal, start=(*START, yaw), targets=targets, scene=scene)


def flight(task, *stops, outcome="arrived", **fields):
    """Flies at 1 m/s through points; a bare number waits that long."""
    times, points = [0.0], [START]
    for stop in stops:
        waits = np.isscalar(stop)
        times.append(times[-1] + (stop if waits else np.linalg.norm(np.subtract(stop, points[-1]))))
        points.append(points[-1] if waits else stop)
    at = np.append(np.arange(0, times[-1] - 1e-6, 0.1), times[-1])
    path = np.column_stack([at, *(np.interp(at, times, axis) for axis in np.transpose(points)), 0 * at])
    return Flight(id=task.id, task=task, outcome=outcome, path=path, **fields)
