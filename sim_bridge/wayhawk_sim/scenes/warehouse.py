"""The seeded warehouse generator."""

import re
from functools import lru_cache

import numpy as np

from wayhawk.wire.errors import Refused
from wayhawk_sim.scenes import layout
from wayhawk_sim.scenes.building import hall_scene
from wayhawk_sim.scenes.floor_plan import FloorPlan, Rect
from wayhawk_sim.scenes.furnishing import choose_objects, furnish
from wayhawk_sim.scenes.model import Scene
from wayhawk_sim.scenes.reach import all_within_reach

PREFIX = "warehouse:"


def warehouse_seed(scene: str) -> int | None:
    """The seed in `warehouse:SEED`; None for any other scene."""
    if not scene.startswith(PREFIX):
        return None
    if not re.fullmatch("[0-9]{1,30}", scene.removeprefix(PREFIX)):
        raise Refused(f"A generated scene is {PREFIX}SEED with a whole number of 0 or more, not {scene!r}.")
    return int(scene.removeprefix(PREFIX))


@lru_cache(maxsize=8)
def generate_warehouse(seed: int) -> Scene:
    if seed < 0:
        raise Refused(f"A warehouse's seed must be 0 or more, not {seed}.")
    random = np.random.default_rng(seed)
    objects = choose_objects(random)
    while True:
        width, length, height = (round(random.uniform(*span), 1) for span in ((18, 22), (22, 28), (5, 6)))
        plan = FloorPlan(Rect(-width / 2, -length / 2, width / 2, length / 2))
        rooms = [layout.side_room(plan, height, random)] if random.random() < 0.6 else []
        first_rack = len(plan.structures)
        racks = layout.racks(plan, random)
        lanes = [area.grown(0.14) for area in plan.structures[first_rack:]]
        stock = layout.screens_and_stock(plan, random)
        placed = furnish(plan, objects, random) or []
        contents = [*rooms, *racks, *stock, *sorted(placed, key=lambda body: body.name)]
        if placed and all_within_reach(plan.hall, contents):
            return hall_scene(f"{PREFIX}{seed}", (width, length, height), contents, lanes, seed)
