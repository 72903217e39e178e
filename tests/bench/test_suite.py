import math
from collections import Counter
from contextlib import closing
from random import Random

import numpy as np
import pytest

from wayhawk.wire.simulator import Episode
from wayhawk_bench.ground import kind_of
from wayhawk_bench.selection import Selection, select
from wayhawk_bench.suite import published
from wayhawk_bench.suite.drawing import PUBLISHED_LAYOUTS, draw, slots_of
from wayhawk_bench.suite.kinds import HELD_OUT
from wayhawk_bench.suite.wordings import WORDINGS, Speaker
from wayhawk_bench.tasks import digest, is_point
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.warehouse import generate_warehouse, warehouse_seed


def bodies_in(task):
    return {body.name: body for body in generate_warehouse(warehouse_seed(task.scene)).bodies}


def named_legs(task):
    return [leg for leg in task.targets if not is_point(leg)]


def test_the_published_sets_change_only_with_their_version():
    hashes = {name: digest(published.load(name)) for name in published.SETS}
    assert published.VERSION == 1
    assert hashes == {
        "main": "317f5371bca37836",
        "operational": "6b59166128adcd03",
        "absent": "ed5c8bc2e7773188",
    }


def test_the_published_suite_has_the_stated_shape():
    tasks = published.load("main")
    assert Counter(task.tier for task in tasks) == {1: 31, 2: 31, 3: 31, 4: 30, 5: 30}
    assert len({task.scene for task in tasks}) == 6
    hovering = []
    for task in tasks:
        bodies, last = bodies_in(task), task.targets[-1]
        centres = [last] if is_point(last) else [bodies[name].box.mean(axis=0) for name in last]
        hovering.append(min(math.dist(centre, task.position) for centre in centres))
        for leg in named_legs(task):
            assert bodies[leg[0]].kind in task.goal
            wrong = [name for name in bodies if kind_of(name) == kind_of(leg[0]) and name not in leg]
            assert bool(wrong) == (task.tier > 1)
        assert ("kind" in task.held_out) == any(kind in task.goal for kind in HELD_OUT)
    assert 9 <= np.mean(hovering) <= 10


def test_absent_targets_are_absent():
    for task in published.load("absent"):
        for body in bodies_in(task).values():
            name = f"the {body.color} {body.kind}" if task.tier == 2 else f"the {body.kind}"
            assert not (body.nameable and name in task.goal)


@pytest.mark.slow
def test_most_published_targets_cannot_be_seen_from_the_start():
    hidden = []
    with closing(MujocoSimulator()) as simulator:
        for task in sorted(published.load("main"), key=lambda task: task.scene):
            simulator.reset(Episode(task.scene, task.start[:3], task.yaw))
            seen = simulator.visible_pixels()
            hidden.append(not any(name in seen for leg in named_legs(task) for name in leg))
            assert hidden[-1] or task.tier != 4
    assert np.mean(hidden) >= 0.75


@pytest.mark.slow
def test_the_published_suite_still_fits_the_generator():
    """If this fails, the warehouses or the drawing have changed: draw the suite again as a new version."""
    tasks = published.load("main")
    slots = [slot for slot in slots_of("main", 153) if tasks[slot.index].scene == tasks[0].scene][:5]
    assert draw("main", None, slots, held_out=True) == [tasks[slot.index] for slot in slots]


def test_a_tuning_task_is_the_same_alone_and_uses_nothing_held_out():
    _, tasks = select(Selection(seed=9000, only={"t1-01", "t2-02"}))
    assert select(Selection(seed=9000, only={"t2-02"}))[1] == tasks[1:]
    assert all(warehouse_seed(task.scene) < PUBLISHED_LAYOUTS and not task.held_out for task in tasks)


@pytest.mark.parametrize("form", WORDINGS)
def test_tuning_wordings_leave_out_the_last_quarter(form):
    speaker = Speaker(Random(0), everything=False)
    said = {speaker.say(form, "{0}", "{1}", "{2}") for _ in range(200)}
    assert said == {each.format("{0}", "{1}", "{2}") for each in WORDINGS[form][: -len(WORDINGS[form]) // 4]}
    assert not speaker.used
