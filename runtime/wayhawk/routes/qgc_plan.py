"""QGroundControl's `.plan`."""

import math
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from wayhawk.routes.drawing import Area, Drawing, Position, label, on_earth
from wayhawk.routes.mission_items import Item, add_mission, home_circle
from wayhawk.wire.errors import Refused


class _Object(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Transects(_Object):
    items: list["_Item"] = Field(alias="Items", default=[], fail_fast=True)


class _Item(_Object):
    type: Literal["SimpleItem", "ComplexItem"] = "SimpleItem"
    command: int | None = None
    frame: int | None = None
    params: list[float | None] = Field(default=[], max_length=7)
    coordinate: list[float | None] = Field(default=[], max_length=3)
    """Older files keep the last three parameters here."""
    complex_item_type: str = ""
    transects: _Transects = Field(alias="TransectStyleComplexItem", default_factory=lambda: _Transects())


class _Mission(_Object):
    items: list[_Item] = Field(fail_fast=True)
    planned_home_position: list[float | None] = Field(default=[], max_length=3)


class _Polygon(_Object):
    inclusion: bool
    polygon: list[tuple[float, float]] = Field(fail_fast=True)


class _Disc(_Object):
    center: tuple[float | None, float | None] = (None, None)
    radius: float


class _Circle(_Object):
    version: Literal[1, 2] = 1
    inclusion: bool
    home_centered: bool = False
    circle: _Disc


class _GeoFence(_Object):
    version: Literal[1, 2] = 2
    polygons: list[_Polygon] = Field(default=[], fail_fast=True)
    circles: list[_Circle] = Field(default=[], fail_fast=True)
    polygon: list[tuple[float, float]] | None = Field(default=None)
    """Version 1 had a single inclusion polygon."""


class _RallyPoints(_Object):
    points: list[object] = []


class _Plan(_Object):
    version: Literal[1] = 1
    mission: _Mission
    geo_fence: _GeoFence | None = None
    rally_points: _RallyPoints | None = None


def read_plan(document: object) -> Drawing:
    plan = _Plan.model_validate(document)
    drawing = Drawing()
    planned = plan.mission.planned_home_position[:2]
    home = on_earth(planned[0], planned[1], "home") if len(planned) == 2 and any(planned) else None
    add_mission(drawing, _items(plan.mission, drawing.skipped), home)
    if plan.geo_fence:
        drawing.areas += _fences(plan.geo_fence, home)
    if plan.rally_points and plan.rally_points.points:
        drawing.skipped.append(f"rally points: {len(plan.rally_points.points)}")
    return drawing


def _items(mission: _Mission, skipped: list[str]) -> Iterator[Item]:
    for count, item in enumerate(mission.items, 1):
        where, pattern = f"item {count}", label(item.complex_item_type)
        if item.type == "SimpleItem":
            yield _simple(item, where)
        elif item.transects.items:
            for step, inner in enumerate(item.transects.items, 1):
                yield _simple(inner, f"{where} ({pattern}), step {step}")
        elif pattern in ("survey", "CorridorScan"):
            raise Refused(f"{where} is a {pattern} without its waypoints: save it again in QGroundControl")
        else:
            skipped.append(f"{where}: {pattern or 'a pattern'}, whose waypoints the file does not hold")


def _simple(item: _Item, where: str) -> Item:
    params = [*item.params[:4], *item.coordinate] if len(item.params) < 7 else item.params
    if item.command is None or item.frame is None or len(params) != 7:
        raise Refused(f"{where} needs a command, a frame and seven params")
    return Item(where, item.command, item.frame, [math.nan if value is None else value for value in params])


def _fences(fence: _GeoFence, home: Position | None) -> Iterator[Area]:
    only = [_Polygon(inclusion=True, polygon=fence.polygon)] if fence.polygon else []
    for count, polygon in enumerate([*fence.polygons, *only], 1):
        name = f"polygon {count}"
        yield Area(name, polygon.inclusion, [[on_earth(*vertex, name) for vertex in polygon.polygon]])
    for count, circle in enumerate(fence.circles, 1):
        name = f"circle {count}"
        if circle.home_centered != (circle.version == 2) or (circle.home_centered and not circle.inclusion):
            raise Refused(f"{name}: a homeCentered circle, and no other, has version 2, and is an inclusion")
        if circle.home_centered:
            yield home_circle(name, home, circle.circle.radius)
        else:
            yield Area(
                name, circle.inclusion, [[on_earth(*circle.circle.center, name)]], circle.circle.radius
            )
