import math

import numpy as np
import pytest

from wayhawk.routes.corners import find_turns
from wayhawk.routes.route import distances_along


def turns(points):
    found = find_turns(np.array(points, dtype=float))
    return [(round(turn.distance), round(math.degrees(turn.angle))) for turn in found]


def resampled(points, step):
    along = distances_along(points)
    at = np.union1d(np.arange(0, along[-1], step), along)
    return np.column_stack([np.interp(at, along, axis) for axis in points.T])


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0, 0), (50, 0), (100, 10)], []),
        ([(0, 0), (30, 0), (30, 0), (30, 30)], [(30, 90)]),
        ([(0, 0), (2, 0), (2, -2), (0, -2), (0, 0)], [(2, -90), (4, -90), (6, -90)]),
        ([(0, 0), (50, 0), (0, 0)], [(50, 180)]),
        ([(0, 0), (80, 0), (20, 0), (100, 0)], [(80, 180), (140, 180)]),
        ([(0, 0), (50, 0), (50, 3), (0, 3), (0, 6), (50, 6)], [(50, 90), (53, 90), (103, -90), (106, -90)]),
        ([(0, 0)], []),
    ],
)
def test_corners(points, expected):
    assert turns(points) == expected


@pytest.mark.parametrize("radius", [2, 5, 10, 15])
def test_a_rounded_corner_is_one_turn(radius):
    arc = [(50 + radius * math.sin(a), radius * (1 - math.cos(a))) for a in np.linspace(0, math.pi / 2, 20)]
    ((distance, angle),) = turns([(0, 0), *arc, (50 + radius, 50 + radius)])
    assert distance == pytest.approx(50 + radius * math.pi / 4, abs=1 + radius / 2)
    assert angle == pytest.approx(90, abs=12)


@pytest.mark.parametrize("seed", range(30))
def test_turns_survive_dense_points_and_wobble(seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(50, 130, 6) * rng.choice([-1, 1], 6)
    legs = rng.uniform(30, 80, 7) * np.exp(1j * np.radians(np.cumsum([rng.uniform(0, 360), *angles])))
    corners = np.cumsum([0, *legs])
    corners = np.column_stack([corners.real, corners.imag])
    for step, wobble in ((0.1, 0), (2, 0.3)):
        points = resampled(corners, step)
        points += rng.normal(0, wobble, points.shape)
        found = find_turns(points)
        assert [math.degrees(turn.angle) for turn in found] == pytest.approx(angles, abs=10)
        assert np.abs(points[[turn.index for turn in found]] - corners[1:-1]).max() < 5
