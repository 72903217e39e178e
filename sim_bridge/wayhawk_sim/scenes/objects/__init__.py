"""The kinds of object that a task can name, each modelled at its true size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from wayhawk.wire.errors import Refused
from wayhawk_sim.scenes.kit import Kit, scaled
from wayhawk_sim.scenes.model import Body, Part, Rgb, SizeClass
from wayhawk_sim.scenes.objects import containers, equipment, furniture, vehicles
from wayhawk_sim.scenes.palette import COLORS

SCALES: dict[SizeClass, float] = {"small": 0.8, "medium": 1.0, "large": 1.25}


@dataclass(frozen=True)
class Kind:
    model: Callable[[Kit, Rgb], None]
    colors: tuple[str, ...]
    material: str | None = None
    most: int = 1
    """How many one warehouse may hold."""
    sized: bool = False
    """Whether real ones come in clearly different sizes."""
    parked: bool = False
    """Whether it is left side-on to a wall."""
    one_color: bool = True
    """False where its colour is only a part's, so that nobody would name it by that."""


KINDS = {
    "crate": Kind(containers.crate, ("red", "blue", "green", "yellow", "brown"), "wooden", 4, sized=True),
    "barrel": Kind(
        containers.barrel, ("blue", "red", "green", "yellow", "black", "white"), "metal", 4, sized=True
    ),
    "wheelie bin": Kind(
        containers.wheelie_bin, ("green", "blue", "grey", "yellow", "red"), "plastic", 3, sized=True
    ),
    "toolbox": Kind(containers.toolbox, ("red", "blue", "yellow"), "metal", 2),
    "suitcase": Kind(
        containers.suitcase, ("blue", "red", "black", "yellow", "green"), "plastic", 2, sized=True
    ),
    "gas cylinder": Kind(
        containers.gas_cylinder, ("orange", "blue", "green", "white"), "metal", 3, sized=True
    ),
    "forklift": Kind(vehicles.forklift, ("yellow", "orange", "red", "green"), "metal", parked=True),
    "pallet jack": Kind(vehicles.pallet_jack, ("yellow", "red", "blue"), "metal", 2, parked=True),
    "hand truck": Kind(vehicles.hand_truck, ("red", "blue", "green"), "metal", 2),
    "wheelbarrow": Kind(vehicles.wheelbarrow, ("green", "blue", "orange"), "metal", parked=True),
    "bicycle": Kind(vehicles.bicycle, ("red", "blue", "green", "yellow"), "metal", 2, parked=True),
    "office chair": Kind(furniture.office_chair, ("black", "blue", "red", "green"), None, 3),
    "desk": Kind(furniture.desk, ("brown", "white"), "wooden", 2),
    "filing cabinet": Kind(furniture.filing_cabinet, ("grey", "blue", "white", "green"), "metal", 2),
    "sofa": Kind(furniture.sofa, ("blue", "red", "green", "grey"), None, 2),
    "potted plant": Kind(furniture.potted_plant, ("green",), None, 2, sized=True),
    "traffic cone": Kind(
        equipment.traffic_cone, ("orange", "yellow", "blue", "green"), "plastic", 3, sized=True
    ),
    "ladder": Kind(equipment.ladder, ("yellow", "blue", "red", "grey"), "metal", 2, sized=True, parked=True),
    "fire extinguisher": Kind(equipment.fire_extinguisher, ("red",), "metal"),
    "wet floor sign": Kind(equipment.wet_floor_sign, ("yellow",), "plastic"),
    "stack of tyres": Kind(equipment.stack_of_tyres, ("black",), None, 2, sized=True),
    "person": Kind(equipment.person, ("orange", "yellow"), one_color=False),
}

LOOK_ALIKES = (
    ("forklift", "pallet jack"),
    ("fire extinguisher", "gas cylinder"),
    ("wheelie bin", "barrel"),
    ("hand truck", "wheelbarrow"),
    ("sofa", "office chair"),
    ("toolbox", "suitcase"),
    ("wet floor sign", "traffic cone"),
    ("filing cabinet", "desk"),
)


def make_object(kind: str, name: str, color: str | None = None, size: SizeClass = "medium") -> Body:
    """At the origin, facing +x; `Body.at` places it."""
    if kind not in KINDS:
        raise Refused(f"There is no model of a {kind}; there are: {', '.join(KINDS)}.")
    entry = KINDS[kind]
    color = color or entry.colors[0]
    if color not in COLORS:
        raise Refused(f"There is no colour {color}; there are: {', '.join(COLORS)}.")
    named = color if entry.one_color else None
    return Body(
        name, kind, _parts(kind, color, size), color=named, size=size, material=entry.material, nameable=True
    )


@cache
def _parts(kind: str, color: str, size: SizeClass) -> tuple[Part, ...]:
    kit = Kit()
    KINDS[kind].model(kit, COLORS[color])
    return scaled(kit.parts, SCALES[size])
