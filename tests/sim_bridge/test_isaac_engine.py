"""The Isaac Sim server's logic, against stand-ins. None of this runs Isaac Sim."""

import contextlib
import importlib
import re
import sys
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("pxr")

from tests.sim_bridge.isaac_kit import Kit
from tests.sim_bridge.isaac_stand_ins import install
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Setpoint, Vehicle
from wayhawk.wire.simulator import Episode
from wayhawk_sim.conformance import run_checks
from wayhawk_sim.conformance_room import NAME, check_room
from wayhawk_sim.core.simulator import EngineSimulator
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.isaac_engine import cameras
from wayhawk_sim.scenes.model import Body, Part
from wayhawk_sim.scenes.usd import write_usd

HOVERING = Episode(NAME, (0.0, 0.0, 2.0), 0.0, depth="perfect")
TIED_TO_A_VERSION = re.compile(
    r"isaacsim|omni|pxr.PhysicsSchemaTools|wayhawk_sim.isaac_engine.(engine|adapter_)"
)
VERSIONS = ["4.5.0", "5.1.0", "6.0.1"]


@contextlib.contextmanager
def isaac(version, kit, windowed=False):
    app = install(version, kit)()
    try:
        engine = importlib.import_module("wayhawk_sim.isaac_engine.engine").IsaacEngine(app, windowed)
        with contextlib.closing(EngineSimulator(engine)) as simulator:
            yield engine, simulator
    finally:
        for name in list(filter(TIED_TO_A_VERSION.match, sys.modules)):
            del sys.modules[name]


@pytest.mark.parametrize("version", VERSIONS)
def test_it_passes_sim_check_despite_empty_and_late_frames(version):
    with isaac(version, Kit(lag=2)) as (engine, simulator):
        engine.check_renderer()
        assert [verdict for verdict in run_checks(simulator) if not verdict.passed] == []
        assert simulator.describe().version == version


@pytest.mark.parametrize(
    ("kit", "words"), [(Kit(near_clip=1.0), "near clipping plane"), (Kit(lag=30), "does not follow")]
)
def test_start_up_fails_on_a_blind_renderer(kit, words):
    with isaac("4.5.0", kit) as (engine, _), pytest.raises(Refused, match=words):
        engine.check_renderer()


def test_a_renderer_that_never_draws_times_out(monkeypatch):
    monkeypatch.setattr(cameras, "FIRST_FRAME_TIMEOUT", 0.0)
    with isaac("6.0.1", Kit()) as (engine, _), pytest.raises(Refused, match="drew nothing"):
        engine.check_renderer()


@pytest.mark.parametrize("version", ["4.2.0", "7.0.0"])
def test_other_versions_are_refused(version):
    with pytest.raises(Refused, match=f"{version} is not supported"), isaac(version, Kit()):
        pass


@pytest.mark.parametrize("drone_first", [True, False])
def test_it_takes_off_and_lands_under_forces_alone_whichever_way_contacts_are_listed(drone_first):
    kit = Kit(drone_first=drone_first)
    with isaac("5.1.0", kit) as (_, simulator):
        assert simulator.reset(replace(HOVERING, start=(0.0, 0.0, 0.25))).landed
        teleports = kit.teleports
        assert simulator.step(Setpoint(np.array([0.0, 0.0, 0.5])), 1.0).truth.position[2] > 0.5
        state = simulator.step(Setpoint(land=True), 2.0)
        assert (state.landed, state.contact, kit.teleports) == (True, None, teleports)
        simulator.reset(replace(HOVERING, start=(2.72, -3.0, 2.0)))  # Near enough for PhysX to mention it.
        with pytest.raises(Refused, match="inside east_wall"):
            simulator.reset(replace(HOVERING, start=(2.9, -3.0, 2.0)))


@pytest.mark.parametrize("version", VERSIONS)
def test_scenes_change_and_a_bad_one_spoils_nothing(version, tmp_path):
    person = Body("person_1", "person", (Part("box", (0.2, 0.2, 0.9), (0.0, 0.0, 0.9)),))
    scene = check_room().with_walker(person, Walk("person_1", ((2.0, -2.0), (2.0, 0.0)), speed=2.0))
    (tmp_path / "Isaac/Environments/Simple_Warehouse").mkdir(parents=True)
    written = write_usd(scene, tmp_path / "Isaac/Environments/Simple_Warehouse")
    stock, kit = replace(HOVERING, scene="isaac:warehouse", start=(0.0, 0.0, 1.5)), Kit(lag=0)
    written.rename(written.with_name("warehouse.usd"))
    with isaac(version, kit, windowed=True) as (engine, simulator):
        simulator.reset(HOVERING)
        for bad, words in [
            ("isaac:warehouse", "asset pack"),
            ("isaac:x", "isaac:full_warehouse"),
            ("a.xml", "USD"),
        ]:
            with pytest.raises(Refused, match=words):
                simulator.reset(replace(HOVERING, scene=bad))
        simulator.reset(HOVERING)
        assert kit.opened == 1

        kit.assets = str(tmp_path)
        simulator.reset(stock)
        assert simulator.capture(False).depth[240, 320] == pytest.approx(3.0, abs=0.01)
        simulator.step(Setpoint(), 1.0)
        assert simulator.capture(False).depth[240, 320] == pytest.approx(1.8, abs=0.01)
        assert engine.labels()["person_1"] == "person"
        assert kit.viewport.camera_path == "/Wayhawk/Camera_640x480"

        kit.playing = False
        with pytest.raises(Refused, match="timeline was stopped"):
            simulator.step(Setpoint(), 0.05)
        simulator.reset(replace(stock, camera=Camera(cx=300.0)))
        with pytest.raises(Refused, match="centre of the image"):
            simulator.capture(False)


def test_a_flat_hull_is_a_convex_mesh_that_physx_accepts():
    from pxr import Usd

    from wayhawk_sim.isaac_engine.stage import DRONE, add_drone

    stage = Usd.Stage.CreateInMemory()
    add_drone(stage, Vehicle(radius=0.3, half_height=0.1))
    points = np.array(stage.GetPrimAtPath(f"{DRONE}/Hull").GetAttribute("points").Get())
    assert len(np.unique(points.round(5) + 0.0, axis=0)) <= 64
    np.testing.assert_allclose(np.linalg.norm(points / (0.3, 0.3, 0.1), axis=1), 1, atol=1e-5)
