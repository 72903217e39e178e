"""The vehicle, its contacts and its pose estimate, flown in MuJoCo."""

import math
from contextlib import closing

import numpy as np
import pytest

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Setpoint, Vehicle, wrap_angle
from wayhawk.wire.simulator import Episode
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.mjcf import write_mjcf
from wayhawk_sim.scenes.model import Body, Part, Scene
from wayhawk_sim.scenes.objects import make_object

FIELD = Scene(
    "field",
    (400, 400, 10),
    (
        Body("floor", "floor", (Part("box", (200, 200, 0.5)),), (0, 0, -0.5)),
        Body("post", "post", (Part("cylinder", (0.01, 0.01, 2)),), (5, 20, 2)),
        Body("table", "table", (Part("box", (1, 1, 0.4)),), (-20, 0, 0.4)),
    ),
).with_walker(make_object("person", "any"), Walk("walker", ((0, -24), (0, -16)), speed=1.0, start_time=1.0))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return str(write_mjcf(FIELD, tmp_path_factory.mktemp("field")))


@pytest.fixture(scope="module")
def simulator():
    with closing(MujocoSimulator()) as simulator:
        yield simulator


def fly(simulator, seconds, velocity=(0, 0, 0), period=0.05, **options):
    setpoint = Setpoint(np.array(velocity, float), **options)
    return [simulator.step(setpoint, period) for _ in range(round(seconds / period))]


@pytest.mark.parametrize("velocity", [(0.7, 0, 0), (0, -0.7, 0), (0, 0, 0.7), (-0.4, 0.4, -0.4)])
def test_follows_a_world_velocity_quickly_without_overshoot(simulator, scene, velocity):
    simulator.reset(Episode(scene, (0, 0, 3), 2.0, pose_noise=False))
    truths = [state.truth for state in fly(simulator, 1.5, velocity)]
    shares = [truth.velocity @ velocity / np.dot(velocity, velocity) for truth in truths]
    assert shares[5] > 0.63
    assert max(shares) < 1.02
    assert truths[-1].velocity == pytest.approx(velocity, abs=0.005)
    assert (truths[-1].time, truths[-1].yaw) == pytest.approx((1.5, 2.0), abs=0.005)


def test_pitches_nose_down_to_go_forward_and_turns_anticlockwise(simulator, scene):
    simulator.reset(Episode(scene, (0, 0, 3), 0.0))
    assert fly(simulator, 0.4, (2, 0, 0))[-1].truth.rotation[2, 0] == pytest.approx(-0.29, abs=0.02)
    assert fly(simulator, 1.0, yaw_rate=0.5)[-1].truth.yaw == pytest.approx(0.46, abs=0.02)


@pytest.mark.parametrize("vehicle", [Vehicle(), Vehicle(0.4, 0.15, 1.0, 1.5, 0.8)])
def test_wild_setpoints_stay_within_the_vehicles_limits(simulator, scene, vehicle):
    random = np.random.default_rng(0)
    truths = [simulator.reset(Episode(scene, (0, 0, 50), 0.0, vehicle=vehicle)).truth]
    for _ in range(25):
        seconds, velocity, turn = random.choice([0.1, 0.3, 1.5]), random.normal(0, 5, 3), random.normal(0, 4)
        truths += [state.truth for state in fly(simulator, seconds, velocity, yaw_rate=turn)]
    velocities = np.array([truth.velocity for truth in truths])
    acceleration = np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() / 0.05
    yaw_rate = np.abs(np.diff(np.unwrap([truth.yaw for truth in truths]))).max() / 0.05
    assert np.linalg.norm(velocities, axis=1).max() == pytest.approx(vehicle.max_speed, rel=0.02)
    assert acceleration == pytest.approx(vehicle.max_acceleration, rel=0.03)
    assert yaw_rate == pytest.approx(vehicle.max_yaw_rate, rel=0.1)


@pytest.mark.parametrize(("gap", "contact"), [(-0.002, "post"), (0.002, None)])
def test_a_graze_at_full_speed_within_one_step_is_a_contact(simulator, scene, gap, contact):
    simulator.reset(Episode(scene, (0, 20.26 + gap, 1.5), 0.0, pose_noise=False))
    (state,) = fly(simulator, 5.0, (2, 0, 0), period=5.0)
    assert state.truth.position[0] > 7
    assert state.contact == contact


@pytest.mark.parametrize("vehicle", [Vehicle(), Vehicle(radius=0.4, half_height=0.15)])
def test_takes_off_and_lands_without_a_contact(simulator, scene, vehicle):
    assert simulator.reset(Episode(scene, (0, 0, 0), 1.0, vehicle=vehicle)).landed
    idle = fly(simulator, 1.0, (1, 0, 0), yaw_rate=1.0)[-1]
    assert idle.landed
    assert (*idle.truth.position, idle.truth.yaw) == pytest.approx((0, 0, vehicle.half_height, 1), abs=0.005)
    aloft = fly(simulator, 1.5, (0.3, 0, 0.8))[-1]
    assert not aloft.landed
    assert aloft.truth.position[2] > 1
    descent = fly(simulator, 5.0, land=True)
    assert min(state.truth.velocity[2] for state in descent) > -0.55
    assert descent[-1].landed
    assert np.linalg.norm(descent[-1].truth.velocity) < 0.01
    assert fly(simulator, 1.0, (0, 0, 1))[-1].contact is None


def test_only_a_commanded_landing_on_the_ground_is_excused(simulator, scene):
    simulator.reset(Episode(scene, (0, 0, 0), 0.0))
    fly(simulator, 1.0, (0, 0, 0.5))
    assert fly(simulator, 3.0, (0, 0, -0.3))[-1].contact == "floor"
    simulator.reset(Episode(scene, (-20, 0, 1.5), 0.0))
    assert fly(simulator, 2.0, land=True)[-1].contact == "table"


def test_pose_noise_and_drift_have_the_stated_sizes(simulator, scene):
    errors = []
    for seed in range(300):
        state = simulator.reset(Episode(scene, (0, 0, 3), 0.0, noise_seed=seed))
        errors.append(state.estimate.position - state.truth.position)
    assert np.std(errors) == pytest.approx(0.02, rel=0.1)
    end = fly(simulator, 30.0, (0, 0, 2), period=30.0)[-1]
    assert np.linalg.norm(end.estimate.position - end.truth.position) == pytest.approx(0.3, abs=0.07)
    assert abs(wrap_angle(end.estimate.yaw - end.truth.yaw)) == pytest.approx(math.radians(0.25), rel=0.01)
    # It flies straight up in its own frame, so it is the truth that wanders.
    assert np.linalg.norm(end.estimate.position[:2]) < 0.07 < np.linalg.norm(end.truth.position[:2])


def test_a_seed_fixes_the_flight_whatever_is_captured(simulator, scene):
    def flight(seed, extra_capture):
        camera = Camera(64, 48, 46, 46, 31.5, 23.5)
        simulator.reset(Episode(scene, (0, 0, 1), 0.0, noise_seed=seed, camera=camera))
        if extra_capture:
            simulator.capture(True)
        end = fly(simulator, 0.5, (1, 0.5, 0), yaw_rate=1.0)[-1]
        return end.estimate.position.tobytes(), simulator.capture(False).depth.tobytes()

    first = flight(1, False)
    assert not set(flight(2, False)) & set(first)
    assert flight(1, True) == first


def test_a_walker_waits_for_a_still_drone_but_can_be_hit(simulator, scene):
    def range_ahead():
        return float(simulator.capture(False).depth[24, 32])

    camera = Camera(64, 48, 46, 46, 32, 24)
    simulator.reset(
        Episode(scene, (0, -20, 1.3), -math.pi / 2, camera=camera, depth="perfect", pose_noise=False)
    )
    fly(simulator, 1.0)
    assert range_ahead() == pytest.approx(3.87, abs=0.03)
    fly(simulator, 2.0)
    assert range_ahead() == pytest.approx(1.87, abs=0.03)
    assert fly(simulator, 3.0)[-1].contact is None
    assert range_ahead() == pytest.approx(0.82, abs=0.03)
    assert fly(simulator, 1.5, (0, -1, 0))[-1].contact == "walker"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"start": (5, 20.1, 1.5)}, "inside post"),
        ({"start": (-20, 0, 0)}, "inside table"),
        ({"start": (0, 0, -5)}, "under the floor"),
        ({"start": (math.nan, 0, 1)}, "finite"),
        ({"camera": Camera(width=100_000)}, "4096"),
        ({"camera": Camera(fx=0)}, "focal"),
        ({"vehicle": Vehicle(radius=0)}, "above zero"),
        ({"depth": "mono"}, "stereo or perfect"),
        ({"noise_seed": -1}, "seed"),
    ],
)
def test_a_bad_episode_is_refused_and_cannot_be_flown(simulator, scene, changes, words):
    simulator.reset(Episode(scene, (0, 0, 1.5), 0.0))
    with pytest.raises(Refused, match=words):
        simulator.reset(Episode(**{"scene": scene, "start": (0, 0, 1.5), "yaw": 0.0, **changes}))
    with pytest.raises(Refused, match="reset it first"):
        simulator.step(Setpoint(), 0.05)


def test_a_bad_step_is_refused(simulator, scene):
    simulator.reset(Episode(scene, (0, 0, 1.5), 0.0))
    with pytest.raises(Refused, match="finite"):
        fly(simulator, 0.05, (math.nan, 0, 0))
    with pytest.raises(Refused, match="lasts"):
        simulator.step(Setpoint(), -1.0)
