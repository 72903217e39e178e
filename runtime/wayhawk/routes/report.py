"""A route as JSON and as text."""

import math
from typing import Any

from wayhawk.routes.corners import Turn
from wayhawk.routes.route import CircleFence, Fence, Points, Route

FORMAT_VERSION = 1
_MOST_TURNS_LISTED = 40
_REFERENCES = {"sea_level": "sea level", "ellipsoid": "the ellipsoid", "local_origin": "the file's origin"}


def as_json(route: Route, turns: list[Turn]) -> dict[str, Any]:
    points = _rounded(route.points)
    breached = {id(fence) for fence in route.breached_fences()}
    return {
        "format_version": FORMAT_VERSION,
        "length_m": round(route.length, 3),
        "points": points,
        "turns": [
            {
                "distance_m": round(turn.distance, 3),
                "direction": turn.direction,
                "angle_deg": round(abs(math.degrees(turn.angle)), 1),
                "point": points[turn.index],
            }
            for turn in turns
        ],
        "origin": route.origin and {"latitude": route.origin[0], "longitude": route.origin[1]},
        "altitudes": [altitude and altitude._asdict() for altitude in route.altitudes],
        "fences": [_fence_json(fence) | {"breached": id(fence) in breached} for fence in route.fences],
        "skipped": route.skipped,
    }


def as_text(route: Route, turns: list[Turn]) -> list[str]:
    start = "in local metres" if route.origin is None else "from {:.7f}, {:.7f}".format(*route.origin)
    if len(route.points):
        lines = [f"Route: {route.length:.1f} m through {len(route.points)} points, {start}"]
        lines += [f"Altitude: {_altitudes(route)}", f"Turns: {len(turns)}"]
    else:
        lines = [f"No route, only fences, {start}"]
    lines += [
        f"  at {turn.distance:.1f} m, {turn.direction} {abs(math.degrees(turn.angle)):.0f} degrees"
        for turn in turns[:_MOST_TURNS_LISTED]
    ]
    if len(turns) > _MOST_TURNS_LISTED:
        lines.append("  and more, which --json lists")
    breached = {id(fence) for fence in route.breached_fences()}
    for fence in route.fences:
        verdict = "; THE ROUTE BREACHES IT" if id(fence) in breached else ""
        side = "inside" if fence.inclusion else "outside"
        lines.append(f"Fence: stay {side} {fence.name}, {_outline(fence)}{verdict}")
    return lines + [f"Skipped: {entry}" for entry in route.skipped]


def _rounded(points: Points) -> list[list[float]]:
    # Adding zero turns -0.0 into 0.0.
    millimetres: list[list[float]] = (points.round(3) + 0.0).tolist()
    return millimetres


def _fence_json(fence: Fence) -> dict[str, Any]:
    common = {"name": fence.name, "inclusion": fence.inclusion}
    if isinstance(fence, CircleFence):
        return common | {
            "centre": [round(value, 3) + 0.0 for value in fence.centre],
            "radius_m": fence.radius,
        }
    outline, *holes = (_rounded(ring[:-1]) for ring in fence.rings)
    return common | {"polygon": outline, "holes": holes}


def _outline(fence: Fence) -> str:
    if isinstance(fence, CircleFence):
        return f"a circle of radius {fence.radius:g} m"
    return f"a polygon of {sum(len(ring) - 1 for ring in fence.rings)} vertices"


def _altitudes(route: Route) -> str:
    heights: dict[str, list[float]] = {}
    for metres, above in filter(None, route.altitudes):
        heights.setdefault(_REFERENCES.get(above, above), []).append(metres)
    parts = [
        " to ".join(f"{metres:g}" for metres in sorted({min(values), max(values)})) + f" m above {above}"
        for above, values in heights.items()
    ]
    if missing := route.altitudes.count(None):
        parts.append(f"none for {missing} of the points" if parts else "none")
    return "; ".join(parts)
