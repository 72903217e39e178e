import contextlib

import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("pxr")

import mujoco
from pxr import Usd, UsdGeom, UsdPhysics, UsdShade, UsdValidation

from wayhawk.cli.usd import command
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Vehicle
from wayhawk_bench.tasks import read_tasks
from wayhawk_sim.mujoco_engine.engine import MujocoEngine
from wayhawk_sim.mujoco_engine.loading import load_model
from wayhawk_sim.scenes.usd_stage import open_for_flight
from wayhawk_sim.scenes.usd_survey import read_labels, survey_stage
from wayhawk_sim.scenes.usd_voxels import fill_triangles
from wayhawk_sim.scenes.warehouse import generate_warehouse

SEED = 3

# As other tools save them: centimetres, Y up, instances, quads, few colliders, loose bodies, old labels.
FOREIGN = """#usda 1.0
(
    metersPerUnit = 0.01
    upAxis = "Y"
)
class Xform "Crate" {
    def Mesh "shape" {
        point3f[] points = [(-50,0,-50), (50,0,-50), (50,0,50), (-50,0,50), (-50,80,-50), (50,80,-50), (50,80,50), (-50,80,50)]
        int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
        int[] faceVertexIndices = [0,1,2,3, 7,6,5,4, 0,4,5,1, 1,5,6,2, 2,6,7,3, 3,7,4,0]
    }
}
def Xform "Root" {
    def PhysicsScene "physics" {}
    def Cube "Floor" {
        token[] semantics:labels:class = ["floor"]
        double3 xformOp:translate = (0, -10, 0)
        float3 xformOp:scale = (800, 10, 800)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
    }
    def Xform "Crate_1" (instanceable = true; references = </Crate>; prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {
        string semantic:Semantics_x1:params:semanticType = "class"
        string semantic:Semantics_x1:params:semanticData = "wooden_crate"
        double3 xformOp:translate = (300, 0, -200)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Crate_2" (instanceable = true; references = </Crate>) {
        token[] semantics:labels:class = ["WoodenCrate"]
        double3 xformOp:translate = (-500, 0, 400)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Unlabelled" (references = </Crate>) {}
    def Cylinder "Drum" {
        token[] semantics:labels:class = ["barrel"]
        uniform token axis = "Y"
        double radius = 30
        double height = 90
        double3 xformOp:translate = (500, 45, 500)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Sphere "Hidden" {
        token visibility = "invisible"
    }
    def PointInstancer "Posts" {
        rel prototypes = </Root/Posts/Post>
        int[] protoIndices = [0, 0]
        point3f[] positions = [(-300, 0, -600), (300, 0, -600)]
        def Cube "Post" {
            double size = 40
            double3 xformOp:translate = (0, 20, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }
    }
}
"""  # noqa: E501


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).output


def occupied(survey, *point):
    return survey.occupied[tuple(np.floor((point - survey.origin) / survey.cell).astype(int))]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return run("write", "--seed", SEED, "--out", tmp_path_factory.mktemp("usd")).strip()


@pytest.fixture
def foreign(tmp_path):
    (tmp_path / "hall.usda").write_text(FOREIGN)
    return tmp_path / "hall.usda"


def test_a_warehouse_passes_every_validator_of_usd(warehouse):
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    errors = UsdValidation.ValidationContext(validators).Validate(Usd.Stage.Open(warehouse))
    assert len(validators) > 10
    assert [error.GetMessage() for error in errors] == []


def test_its_colliders_and_labels_are_those_of_the_mjcf(warehouse):
    stage = open_for_flight(warehouse)
    with contextlib.closing(MujocoEngine()) as engine:
        engine.load(f"warehouse:{SEED}", Vehicle())
        ours, theirs = survey_stage(stage), engine.survey()
    assert ours.boxes.keys() == theirs.boxes.keys()
    np.testing.assert_allclose(
        [ours.boxes[name] for name in theirs.boxes], list(theirs.boxes.values()), atol=1e-3
    )
    np.testing.assert_allclose(ours.origin, theirs.origin)
    assert (ours.occupied != theirs.occupied).sum() < 0.002 * theirs.occupied.sum()
    bodies = [body for body in generate_warehouse(SEED).bodies if body.box is not None]
    assert read_labels(stage) == {body.name: body.kind for body in bodies}


def test_what_is_drawn_lies_where_mujoco_draws_it_and_has_a_material(warehouse):
    model = load_model(f"warehouse:{SEED}", Vehicle())
    data, stage = mujoco.MjData(model), Usd.Stage.Open(warehouse)
    mujoco.mj_kinematics(model, data)
    drawn = np.flatnonzero(model.geom_group == 2)
    assert len(drawn) == sum(prim.GetName().startswith("visual_") for prim in stage.Traverse())
    for geom in drawn:
        mesh = model.mesh(model.geom_dataid[geom])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        theirs = data.geom_xpos[geom] + vertices @ data.geom_xmat[geom].reshape(3, 3).T
        shape = UsdGeom.Mesh.Get(stage, "/World/Bodies/" + mesh.name.replace(".visual", "/visual_"))
        matrix = np.array(shape.ComputeLocalToWorldTransform(0))
        ours = np.array(shape.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3]
        np.testing.assert_allclose([ours.min(0), ours.max(0)], [theirs.min(0), theirs.max(0)], atol=1e-3)
        assert UsdShade.MaterialBindingAPI(shape).ComputeBoundMaterial()[0]


def test_a_foreign_stage_becomes_metres_z_up_solid_and_still_and_its_file_is_untouched(foreign):
    stage = open_for_flight(str(foreign))
    survey = survey_stage(stage)
    names = {"Floor", "Crate_1", "Crate_2", "Unlabelled", "Drum", "Posts/Post"}
    assert set(survey.boxes) == {f"/Root/{name}" for name in names}
    np.testing.assert_allclose(survey.boxes["/Root/Crate_1"], [[2.5, 1.5, 0], [3.5, 2.5, 0.8]], atol=1e-6)
    np.testing.assert_allclose(survey.boxes["/Root/Drum"], [[4.7, -5.3, 0], [5.3, -4.7, 0.9]], atol=1e-6)
    assert occupied(survey, 3.0, 2.0, 0.75)
    assert occupied(survey, -3.0, 6.0, 0.25) & occupied(survey, 3.0, 6.0, 0.25)
    assert not occupied(survey, 3.0, 2.0, 1.0) | occupied(survey, 0.0, 6.0, 0.25)
    assert read_labels(stage)["/Root/Crate_1"] == "wooden_crate"
    assert not any(
        prim.HasAPI(UsdPhysics.RigidBodyAPI) or prim.IsA(UsdPhysics.Scene) for prim in stage.Traverse()
    )
    assert foreign.read_text() == FOREIGN


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<mujoco/>", "cannot open"),
        ("#usda 1.0\n", "no geometry"),
        ("#usda 1.0\n(customLayerData = {int wayhawk_format = 2})", "format 2"),
        (FOREIGN.replace("3,7,4,0", "3,7,4,99"), "damaged"),
    ],
    ids=["not USD", "empty", "newer", "damaged"],
)
def test_a_bad_stage_is_refused(foreign, text, words):
    foreign.write_text(text)
    with pytest.raises(Refused, match=words):
        survey_stage(open_for_flight(str(foreign)))


def test_no_point_of_any_triangle_is_missed_and_little_else_is_marked():
    random = np.random.default_rng(0)
    for corners in random.uniform(1, 29, (20, 3, 3)):
        cells = np.zeros((30, 30, 30), bool)
        fill_triangles(cells, corners, np.array([[0, 1, 2]]))
        assert cells[tuple((random.dirichlet([0.5] * 3, 2000) @ corners).astype(int).T)].mean() > 0.9995
        normal = np.cross(*(corners[1:] - corners[0]))
        assert np.abs((np.argwhere(cells) + 0.5 - corners[0]) @ normal).max() < 2 * np.linalg.norm(normal)


def test_tasks_name_the_labelled_prims(foreign):
    output = foreign.with_name("tasks.jsonl")
    run("tasks", foreign, "--output", output, "--count", 3)
    tasks, crates = read_tasks(output), {"/Root/Crate_1": (3, 2), "/Root/Crate_2": (-5, -4)}
    assert {task.tier for task in tasks} == {1, 3, 5}
    for task in tasks:
        if task.tier == 3:
            nearest = min(crates, key=lambda name: np.linalg.norm(task.position[:2] - crates[name]))
            assert (task.goal, task.targets) == ("Go to the nearest wooden crate", ((nearest,),))
        else:
            assert ("wooden crate" in task.goal) == (tuple(crates) in task.targets)
            assert ("barrel" in task.goal) == (("/Root/Drum",) in task.targets)
    with pytest.raises(Refused, match="already exists"):
        run("tasks", foreign, "--output", output)
