"""A scene's name into a compiled model that has the drone in it."""

from pathlib import Path

import mujoco

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Vehicle
from wayhawk_sim.core.engine import INERTIA, MASS
from wayhawk_sim.core.walkers import Walk
from wayhawk_sim.scenes.built_in import built_in_scene
from wayhawk_sim.scenes.mjcf import WALKER_PREFIX, to_mjcf

DRONE = "wayhawk/drone"
HIDDEN_GROUP = 5
MAX_FILE_BYTES = 256 * 2**20
_EVERY_BIT = 2**31 - 1

# A model of its own, so that none of the scene's defaults reach it.
_DRONE_XML = """
<mujoco><worldbody><body name="drone">
  <freejoint name="drone"/>
  <inertial pos="0 0 0" mass="{mass}" diaginertia="{inertia[0]} {inertia[1]} {inertia[2]}"/>
  <geom name="drone" type="{shape}" size="{v.radius} {v.radius} {v.half_height}" group="{group}"
        contype="{bits}" conaffinity="{bits}" priority="1000"/>
</body></worldbody></mujoco>
"""


def scene_stamp(scene: str) -> tuple[str, int]:
    """Differs when the scene must be loaded again."""
    if built_in_scene(scene) is not None:
        return scene, 0
    path = Path(scene).expanduser()
    try:
        if not path.is_file():
            raise Refused(f"There is no scene file {scene!r}; give an MJCF file, or warehouse:SEED.")
        status = path.stat()
    except OSError as error:
        raise Refused(f"Cannot read the scene {scene}: {error.strerror}.") from error
    if status.st_size > MAX_FILE_BYTES:
        raise Refused(f"The scene {scene} is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    return str(path.absolute()), status.st_mtime_ns


def load_model(scene: str, vehicle: Vehicle) -> mujoco.MjModel:
    shape = "sphere" if vehicle.radius == vehicle.half_height else "ellipsoid"
    drone = _DRONE_XML.format(
        mass=MASS, inertia=INERTIA, shape=shape, v=vehicle, group=HIDDEN_GROUP, bits=_EVERY_BIT
    )
    try:
        spec = _read(scene)
        # Each of these would lose named bodies or their looks, or change the drone's mass.
        spec.compiler.fusestatic = spec.compiler.discardvisual = False
        spec.compiler.settotalmass = -1
        spec.attach(mujoco.MjSpec.from_string(drone), prefix="wayhawk/", frame=spec.worldbody.add_frame())
        model = spec.compile()
    except OSError as error:
        raise Refused(f"Cannot read the scene {scene}: {error.strerror}.") from error
    except (ValueError, mujoco.FatalError) as error:
        raise Refused(f"The scene {scene} is not valid MJCF: {' '.join(str(error).split())[:300]}") from error
    # Whatever the scene asks for, touching must be noticed, and nothing may push the drone off before then.
    needed = mujoco.mjtDisableBit.mjDSBL_CONTACT.value | mujoco.mjtDisableBit.mjDSBL_CONSTRAINT.value
    model.opt.disableflags &= ~needed
    model.opt.enableflags &= ~mujoco.mjtEnableBit.mjENBL_OVERRIDE.value
    model.opt.density = model.opt.viscosity = 0  # The vehicle is specified without drag.
    model.geom_margin[:] = model.geom_gap[:] = 0
    return model


def _read(scene: str) -> mujoco.MjSpec:
    built_in = built_in_scene(scene)
    if built_in is None:
        # MuJoCo picks its parser by the suffix, and knows neither .mjcf nor .XML.
        path = Path(scene).expanduser().absolute()
        alias = str(path) if path.suffix == ".xml" else f"{path}.xml"
        return mujoco.MjSpec.from_file(alias, include={alias: path.read_bytes()})
    text, files = to_mjcf(built_in)
    return mujoco.MjSpec.from_string(text, assets=files)


def read_walks(model: mujoco.MjModel) -> list[Walk]:
    walks = []
    for numeric in map(model.numeric, range(model.nnumeric)):
        if numeric.name.startswith(WALKER_PREFIX):
            walk = Walk.from_numbers(numeric.name.removeprefix(WALKER_PREFIX), numeric.data.tolist())
            body = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, walk.name)
            if body < 0 or model.body_mocapid[body] < 0:
                raise Refused(
                    f'The scene\'s {numeric.name} needs a body named {walk.name} with mocap="true".'
                )
            walks.append(walk)
    return walks
