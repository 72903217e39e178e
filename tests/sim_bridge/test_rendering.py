"""The camera against ray casting, and the stereo model's statistics."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from wayhawk.wire.messages import Camera, Setpoint
from wayhawk.wire.simulator import Episode
from wayhawk_sim.core.stereo import stereo_depth
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.building import hall_scene
from wayhawk_sim.scenes.mjcf import write_mjcf
from wayhawk_sim.scenes.objects import make_object

SMALL = Camera(160, 120, 116.4, 116.4, 79.5, 59.5)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    bodies = [
        make_object("barrel", "barrel", "red").at(4, 1),
        make_object("crate", "crate", "blue").at(4, -1),
    ]
    return str(write_mjcf(hall_scene("hall", (24, 8, 3), bodies), tmp_path_factory.mktemp("hall")))


@pytest.fixture(scope="module")
def simulator():
    with closing(MujocoSimulator()) as simulator:
        yield simulator


@pytest.mark.parametrize(
    "camera", [Camera(), SMALL, Camera(211, 97, 150, 120, 80.25, 60.5, offset=(0.1, -0.05, 0.08), pitch=0.3)]
)
def test_depth_matches_ray_casting_while_tilted(simulator, scene, camera):
    simulator.reset(Episode(scene, (-7, 0.5, 1.5), 2.6, camera=camera, depth="perfect"))
    truth = simulator.step(Setpoint(np.array([2.0, 1.0, 0.0])), 0.3).truth
    assert truth.rotation[2, 2] < 0.97
    lens, axes = camera.placed(truth)
    rows, columns = np.indices((camera.height, camera.width))
    rays = (
        np.dstack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, rows * 0 + 1]) @ axes.T
    )
    expected = ((np.where(rays > 0, (12, 4, 3), (-12, -4, 0)) - lens) / rays).min(axis=2)
    assert np.percentile(np.abs(simulator.capture(False).depth - expected), 85) < 0.001


def test_colours_sides_and_masks(simulator, scene):
    simulator.reset(Episode(scene, (0, 0, 1.0), 0.0, camera=SMALL, depth="perfect"))
    frame, barrel, crate = (
        simulator.capture(True),
        simulator.body_mask("barrel"),
        simulator.body_mask("crate"),
    )
    assert np.nonzero(barrel)[1].max() < 80 < np.nonzero(crate)[1].min()
    assert np.nonzero(barrel)[0].min() >= 60
    assert (frame.color[barrel].mean(axis=0).argmax(), frame.color[crate].mean(axis=0).argmax()) == (0, 2)
    assert np.median(frame.depth[barrel]) == pytest.approx(3.75, abs=0.05)
    pixels = simulator.visible_pixels()
    assert (pixels["barrel"], sum(pixels.values())) == (barrel.sum(), 160 * 120)
    assert frame.depth[55, 80] == np.inf
    assert simulator.capture(False).color is None


@pytest.mark.parametrize(("gap", "depth"), [(0.5, 0.5), (0.3, -np.inf)])
def test_a_near_wall_is_not_clipped(simulator, scene, gap, depth):
    simulator.reset(Episode(scene, (12 - gap, 0, 1.5), 0.0, camera=SMALL, depth="perfect"))
    assert np.allclose(simulator.capture(False).depth, depth, atol=0.005)


def test_other_threads_and_other_simulators_do_not_disturb_it(simulator, scene):
    simulator.reset(Episode(scene, (0, 0, 1.0), 0.0, camera=SMALL))
    before = simulator.capture(True).color
    with closing(MujocoSimulator()) as other:
        other.reset(Episode("check:room", (0, 0, 1.5), 0.0, camera=SMALL))
        other.capture(True)
    with ThreadPoolExecutor(1) as pool:
        assert np.array_equal(pool.submit(simulator.capture, True).result().color, before)


def noisy(exact, count=20):
    return np.array(
        [stereo_depth(exact.astype(np.float32), Camera(), np.random.default_rng(n)) for n in range(count)]
    )


@pytest.mark.parametrize("distance", [1.0, 6.0])
def test_stereo_noise_is_correlated_and_grows_with_the_square_of_depth(distance):
    error = noisy(np.full((480, 640), distance)) - distance
    sigma = 0.0035 * distance**2
    assert np.nanstd(error) == pytest.approx(sigma, rel=0.05)
    assert abs(np.nanmean(error)) < 0.05 * sigma
    assert np.nanmean(error[..., 2:] * error[..., :-2]) > 0.8 * sigma**2
    assert abs(np.nanmean(error[..., 40:] * error[..., :-40])) < 0.1 * sigma**2
    assert abs(np.nanmean(error[1:] * error[:-1])) < 0.1 * sigma**2


def test_holes_take_five_percent_in_patches_and_at_edges():
    holes = np.isnan(noisy(np.tile(np.repeat([2.0, 4.0], 80), (480, 4))))
    assert holes.mean() == pytest.approx(0.05, abs=0.004)
    assert holes[..., 80::80].mean() > 0.5
    assert holes[..., 41][holes[..., 40]].mean() > 0.8


@pytest.mark.parametrize(("distance", "reported"), [(10.05, np.inf), (np.inf, np.inf), (0.3, -np.inf)])
def test_stereo_marks_what_is_out_of_range(distance, reported):
    depth = noisy(np.full((480, 640), distance), 1)
    assert set(depth[~np.isnan(depth)]) == {reported}
