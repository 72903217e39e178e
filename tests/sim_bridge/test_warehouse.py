"""The generator's promises, checked against the simulator's own survey and renders."""

import math
from collections import Counter
from contextlib import closing
from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Vehicle
from wayhawk.wire.simulator import Episode
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.furnishing import choose_objects
from wayhawk_sim.scenes.meshing import visual_meshes
from wayhawk_sim.scenes.mjcf import to_mjcf
from wayhawk_sim.scenes.objects import KINDS, LOOK_ALIKES, make_object
from wayhawk_sim.scenes.starts import default_start
from wayhawk_sim.scenes.warehouse import generate_warehouse


@pytest.fixture(scope="module", params=[1])
def loaded(request):
    with closing(MujocoSimulator()) as simulator:
        scene = generate_warehouse(request.param)
        yield simulator, scene, default_start(simulator, scene.name, request.param)[0]


def test_every_choice_of_objects_can_carry_tasks():
    for seed in range(200):
        objects = choose_objects(np.random.default_rng(seed))
        kinds, crates = (
            Counter(body.kind for body in objects),
            [b.color for b in objects if b.kind == "crate"],
        )
        assert 30 <= len(objects) <= 40
        assert len({(body.kind, body.color, body.size) for body in objects}) == len(objects)
        assert crates.count("red") == 1 < len(crates)
        assert len(kinds) == len(KINDS) - 4
        assert all(kinds[a] or kinds[b] for a, b in LOOK_ALIKES)


def test_a_seed_fixes_the_scene_and_another_changes_it():
    assert to_mjcf(generate_warehouse.__wrapped__(1)) == to_mjcf(generate_warehouse(1))
    racks = [{b.position for b in generate_warehouse(seed).bodies if b.kind == "rack"} for seed in (0, 1)]
    assert racks[0] and not racks[0] & racks[1]


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_stands_on_the_floor_and_collides_where_it_is_drawn(kind):
    body = make_object(kind, "it")
    meshes = visual_meshes(body).values()
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    assert np.array([vertices.min(axis=0), vertices.max(axis=0)]) == pytest.approx(body.box, abs=0.05)
    assert body.box[0, 2] == pytest.approx(0, abs=0.015)
    for mesh in meshes:
        a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
        assert ((np.cross(b - a, c - a) * mesh.normals[mesh.faces].sum(axis=1)).sum(axis=1) >= 0).all()
    small, large = (np.diff(make_object(kind, "it", size=size).box, axis=0) for size in ("small", "large"))
    assert (large / small >= 1.5).all()


def test_names_must_be_known_and_unique():
    with pytest.raises(Refused, match="no model of a dragon"):
        make_object("dragon", "it")
    with pytest.raises(Refused, match="two bodies named crate_1"):
        generate_warehouse(0).with_bodies(make_object("crate", "crate_1"))


def test_the_survey_agrees_with_the_scene(loaded):
    simulator, scene, _ = loaded
    for body in scene.bodies:
        assert simulator.survey().boxes[body.name] == pytest.approx(body.box, abs=1e-3), body.name


def test_racks_leave_aisles_and_nothing_overlaps(loaded):
    _, scene, _ = loaded
    for a, b in combinations([body for body in scene.bodies if body.kind not in ("floor", "roof")], 2):
        first, second = a.collider_boxes[:, None], b.collider_boxes[None]
        gap = (
            np.maximum(first[..., 0, :] - second[..., 1, :], second[..., 0, :] - first[..., 1, :])
            .max(axis=2)
            .min()
        )
        assert gap > (2.2 if a.kind == b.kind == "rack" else -1e-6), (a.name, b.name)


def test_every_object_can_be_reached_at_one_height(loaded):
    simulator, scene, start = loaded
    survey = simulator.survey()
    open_floor = ndimage.distance_transform_edt(~survey.occupied[:, :, 12:24].any(axis=2)) * survey.cell > 0.7
    spaces, _ = ndimage.label(open_floor)
    x, y, _ = ((start - survey.origin) / survey.cell).astype(int)
    places = survey.origin[:2] + (np.argwhere(spaces == spaces[x, y]) + 0.5) * survey.cell
    assert spaces[x, y]
    for body in (body for body in scene.bodies if body.nameable):
        low, high = body.box[:, :2]
        assert np.linalg.norm(places - np.clip(places, low, high), axis=1).min() < 1.2, body.name


def test_the_default_start_is_clear_and_cannot_see_the_red_crate(loaded):
    simulator, scene, start = loaded
    (crate,) = (body.name for body in scene.bodies if (body.kind, body.color) == ("crate", "red"))
    seen = set()
    for heading in range(6):
        simulator.reset(Episode(scene.name, start, heading * math.pi / 3))
        seen |= set(simulator.visible_pixels())
    assert "floor" in seen
    assert crate not in seen
    assert simulator.reset(Episode(scene.name, start, 0.0, vehicle=Vehicle(1.1, 1.1))).contact is None


def test_rows_of_equal_area_are_placed_alike_on_every_python():
    crate = next(body for body in generate_warehouse(224).bodies if body.name == "crate_4")
    assert crate.position[:2] == pytest.approx((-10.13, -9.03), abs=0.01)
