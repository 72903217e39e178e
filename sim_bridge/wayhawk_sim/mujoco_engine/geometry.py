"""Ground truth from a compiled model: which body owns each geom, and what collides."""

from collections.abc import Collection

import mujoco
import numpy as np

from wayhawk.wire.simulator import Survey
from wayhawk_sim.core.occupancy import Collider, survey_colliders
from wayhawk_sim.mujoco_engine.loading import DRONE

_Type = mujoco.mjtGeom


def geom_owners(model: mujoco.MjModel) -> list[tuple[str, ...]]:
    """For each geom, the named bodies that it lies in, innermost first."""
    chains: list[tuple[str, ...]] = [()]
    for body in range(1, model.nbody):
        name, above = model.body(body).name, chains[model.body_parentid[body]]
        chains.append((name, *above) if name else above)
    return [chains[body] for body in model.geom_bodyid]


def survey_model(model: mujoco.MjModel, walkers: Collection[str]) -> Survey:
    """Of the scene as its file places it."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    colliders = []
    for geom, owners in enumerate(geom_owners(model)):
        if DRONE not in owners and (model.geom_contype[geom] or model.geom_conaffinity[geom]):
            fixed = not any(owner in walkers for owner in owners)
            colliders.append(_collider(model, data, geom, owners, fixed))
    return survey_colliders(colliders)


def _collider(
    model: mujoco.MjModel, data: mujoco.MjData, geom: int, owners: tuple[str, ...], fixed: bool
) -> Collider:
    kind, size = _Type(model.geom_type[geom]), model.geom_size[geom]
    position, rotation = data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)
    if kind == _Type.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype(float)
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        return Collider(owners, "hull", size, position, rotation, vertices, faces, fixed)
    if kind == _Type.mjGEOM_PLANE:
        return Collider(owners, "plane", size * (1, 1, 0), position, rotation, fixed=fixed)
    if kind in (_Type.mjGEOM_SPHERE, _Type.mjGEOM_ELLIPSOID):
        radii = size if kind == _Type.mjGEOM_ELLIPSOID else size[[0, 0, 0]]
        return Collider(owners, "ellipsoid", radii, position, rotation, fixed=fixed)
    if kind == _Type.mjGEOM_CYLINDER:
        return Collider(owners, "cylinder", size[[0, 0, 1]], position, rotation, fixed=fixed)
    if kind == _Type.mjGEOM_CAPSULE:
        return Collider(owners, "capsule", size[[0, 0, 1]], position, rotation, fixed=fixed)
    # A box; or a height field or signed distance field, which count as their bounding boxes.
    centre, half = np.split(model.geom_aabb[geom], 2)
    return Collider(owners, "box", half, position + rotation @ centre, rotation, fixed=fixed)
