"""Other people's MJCF, the survey, and what happens when something is missing."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import mujoco
import numpy as np
import pytest

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Setpoint
from wayhawk.wire.simulator import Episode
from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
from wayhawk_sim.scenes.starts import default_start

SHARED = Path(__file__).parents[3] / "shared/scenes/small_warehouse/scene.xml"
SMALL = Camera(64, 48, 46, 46, 32, 24)
WALL = """<mujoco>{}<worldbody><geom type="plane" size="0 0 1"/>
<body name="wall" pos="3 0 2"><body><geom type="box" size="0.5 4 2"/></body></body>{}</worldbody></mujoco>"""


@pytest.fixture(scope="module")
def simulator():
    with closing(MujocoSimulator()) as simulator:
        yield simulator


def save(folder, text, name="scene.xml", encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    return str(folder / name)


def check_wall_flight(simulator, scene):
    simulator.reset(Episode(scene, (0, 0, 1.5), 0.0, camera=SMALL, depth="perfect", pose_noise=False))
    assert simulator.capture(False).depth[24, 32] == pytest.approx(2.5, abs=1e-3)
    forward = Setpoint(np.array([1.0, 0, 0]))
    state = simulator.step(forward, 2.0)
    assert state.contact is None
    assert state.truth.position == pytest.approx((1.74, 0, 1.5), abs=0.03)
    assert simulator.step(forward, 1.0).contact == "wall"
    assert simulator.survey().boxes["wall"] == pytest.approx(np.array([[2.5, -4, 0], [3.5, 4, 4]]))


@pytest.mark.parametrize(
    ("settings", "more"),
    [
        ('<option gravity="0 0 0" timestep="0.05" integrator="RK4"/>', ""),
        ('<option><flag contact="disable" gravity="disable"/></option>', ""),
        ('<option viscosity="0.5" density="1000" wind="3 0 0"/>', ""),
        ('<default><geom contype="0" conaffinity="4" margin="0.3"/><joint damping="9"/></default>', ""),
        ('<default><geom contype="8" conaffinity="0"/></default>', ""),
        ('<compiler fusestatic="true" discardvisual="true" settotalmass="5" inertiafromgeom="true"/>', ""),
        ('<visual><map znear="2" zfar="3"/></visual><statistic extent="100"/>', ""),
        (
            "",
            '<geom pos="1 0 1.5" size="0.3" group="3" contype="0" conaffinity="0"/>'
            '<site pos="1 0 1.5" size="0.3"/>',
        ),
        (
            '<keyframe><key qpos="0 3 1 1 0 0 0"/></keyframe>',
            '<body name="drone" pos="0 3 1"><freejoint/><geom size="0.2"/></body>',
        ),
    ],
)
def test_a_scenes_own_settings_do_not_change_the_flight(simulator, tmp_path, settings, more):
    check_wall_flight(simulator, save(tmp_path, WALL.format(settings, more)))


@pytest.mark.parametrize(("name", "encoding"), [("my hall é.XML", "utf-8-sig"), ("hall.mjcf", "utf-8")])
def test_files_as_people_save_them(simulator, tmp_path, name, encoding):
    save(tmp_path, '<mujoco><option timestep="0.004"/></mujoco>', "options.xml")
    text = WALL.format('<include file="options.xml"/>', "").replace("\n", "\r\n")
    check_wall_flight(simulator, save(tmp_path, text, name, encoding))


@pytest.mark.parametrize(
    "text",
    ["", "<mujoco><worldbody>", "<html/>", WALL.format("", '<geom type="blob"/>'),
     WALL.format('<asset><mesh name="m" file="gone.obj"/></asset>', ""),
     WALL.format('<custom><numeric name="walker:wall" data="1 0 0 0 0 1 1"/></custom>', "")],
)  # fmt: skip
def test_a_broken_scene_is_refused_in_one_line(simulator, tmp_path, text, capfd):
    with pytest.raises(Refused, match="scene") as refusal:
        simulator.reset(Episode(save(tmp_path, text), (0, 0, 1.5), 0.0))
    assert "\n" not in str(refusal.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("scene", ["nowhere.xml", ".", "", "warehouse:x", "warehouse:-1"])
def test_a_missing_scene_is_refused(simulator, scene):
    with pytest.raises(Refused, match="warehouse:SEED"):
        simulator.reset(Episode(scene, (0, 0, 1.5), 0.0))


@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder", "capsule", "ellipsoid", "mesh"])
def test_the_survey_is_conservative_and_tight(simulator, tmp_path, shape):
    geom = 'mesh="wedge"' if shape == "mesh" else 'size="0.23 0.41 0.12"'
    text = f"""<mujoco><asset><mesh name="wedge" vertex="0 0 0  .7 0 0  0 .5 0  .1 .1 .6"/></asset>
    <worldbody>
    <body name="thing" pos="0.03 0.01 1" euler="20 35 50"><geom type="{shape}" {geom}/></body>
    <body mocap="true" pos="9 9 9">
    <geom type="box" size=".0499 .0499 .0499" contype="0" conaffinity="0"/></body>
    </worldbody></mujoco>"""
    simulator.reset(Episode(save(tmp_path, text), (5, 5, 5), 0.0))
    survey, model = simulator.survey(), mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    gaps = np.full(survey.occupied.shape, np.inf)
    for index in np.ndindex(*gaps.shape[:2], 18):
        data.mocap_pos[0] = survey.origin + (np.array(index) + 0.5) * survey.cell
        mujoco.mj_kinematics(model, data)
        gaps[index] = mujoco.mj_geomDistance(model, data, 0, 1, 1.0, None)
    assert survey.cell == 0.1
    assert (gaps < 0).sum() > 50
    assert survey.occupied[gaps < 0].all()
    assert gaps[survey.occupied].max() < 0.025


def test_the_default_start_is_indoors_even_with_the_door_open(simulator, tmp_path):
    walls = [("0 3", "3 .1"), ("0 -3", "3 .1"), ("-3 0", ".1 3"), ("3 2", ".1 1"), ("3 -2", ".1 1")]
    geoms = "".join(f'<geom type="box" pos="{at} 1.5" size="{size} 1.5"/>' for at, size in walls)
    scene = save(
        tmp_path, f'<mujoco><worldbody><geom type="plane" size="9 9 1"/>{geoms}</worldbody></mujoco>'
    )
    starts = [default_start(simulator, scene, seed)[0] for seed in range(6)]
    assert len(set(starts)) == 6
    assert np.abs(np.array(starts)[:, :2]).max() < 1.8
    with pytest.raises(Refused, match="no place to hover"):
        default_start(
            simulator,
            save(
                tmp_path,
                '<mujoco><worldbody><geom type="box" size="5 5 1"/></worldbody></mujoco>',
                "block.xml",
            ),
            0,
        )


@pytest.mark.skipif(not SHARED.exists(), reason="needs the small warehouse")
def test_a_scene_that_others_modelled(simulator):
    (x, y, _), _ = default_start(simulator, str(SHARED), 0)
    assert abs(x) < 5.9 and abs(y) < 9.4
    assert simulator.survey().boxes["pallet_jack_1"].mean(axis=0)[:2] == pytest.approx(
        (-0.28, -9.48), abs=0.3
    )
    simulator.reset(Episode(str(SHARED), (0, -5, 1.5), -1.57))
    assert simulator.visible_pixels()["pallet_jack_1"] > 500


def run_python(code, **environment):
    clean = {
        name: value for name, value in os.environ.items() if name not in ("MUJOCO_GL", "PYOPENGL_PLATFORM")
    }
    done = subprocess.run(
        [sys.executable, "-c", code], env=clean | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_core_and_the_generator_need_only_numpy():
    code = """
import sys
before = set(sys.modules)
import wayhawk_sim.core.simulator, wayhawk_sim.core.occupancy, wayhawk_sim.scenes.built_in
print(*sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
"""
    assert {name for name in run_python(code).split() if "cython" not in name} == {
        "numpy",
        "wayhawk",
        "wayhawk_sim",
    }


NO_LIBRARY = """
import ctypes
load = ctypes.CDLL.__init__
def without_egl(self, name, *args, **options):
    load(self, name and name.replace("EGL", "Absent"), *args, **options)
ctypes.CDLL.__init__ = without_egl
"""


@pytest.mark.skipif(sys.platform != "linux", reason="EGL is Linux's")
@pytest.mark.parametrize(
    ("setup", "environment"),
    [(NO_LIBRARY, {}), ("", {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none"})],
    ids=["library", "driver"],
)
def test_missing_opengl_names_the_packages(setup, environment):
    code = """
from wayhawk.wire.errors import Refused
try:
    from wayhawk_sim.mujoco_engine.simulator import MujocoSimulator
    MujocoSimulator()
except Refused as error:
    print(error)
"""
    (line,) = run_python(setup + code, **environment).splitlines()
    assert "apt install libegl1" in line
