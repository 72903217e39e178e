"""What every reader gives back: the file's contents, still in the file's own coordinates."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from wayhawk.wire.errors import Refused

Reference = Literal["home", "terrain", "sea_level", "ellipsoid", "local_origin"]


class Altitude(NamedTuple):
    metres: float
    above: Reference


class Position(NamedTuple):
    x: float
    """Longitude in degrees, or metres east."""
    y: float
    """Latitude in degrees, or metres north."""
    altitude: Altitude | None = None


@dataclass(frozen=True)
class Line:
    name: str
    positions: list[Position]


@dataclass(frozen=True)
class Area:
    name: str
    inclusion: bool | None
    """None where the file does not say."""
    rings: list[list[Position]]
    """The outline, then its holes; for a circle, only its centre."""
    radius: float | None = None


@dataclass
class Drawing:
    geographic: bool = True
    lines: list[Line] = field(default_factory=list)
    places: list[Position] = field(default_factory=list)
    """Lone points. They are the route only where there is no line."""
    areas: list[Area] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def number(value: object, what: str) -> float:
    """A finite number, from a number or its text."""
    try:
        result = float(value) if isinstance(value, str | int | float) else math.nan
    except (ValueError, OverflowError):
        result = math.nan
    if isinstance(value, bool) or not math.isfinite(result):
        if value is None:
            raise Refused(f"{what} is missing")
        hint = ": use a decimal point" if isinstance(value, str) and "," in value else ""
        raise Refused(f"{what} is {value!r:.40}, which is not a number{hint}")
    return result


def on_earth(latitude: object, longitude: object, where: str, altitude: Altitude | None = None) -> Position:
    north, east = number(latitude, f"{where}: the latitude"), number(longitude, f"{where}: the longitude")
    if abs(north) > 90 or abs(east) > 180:
        hint = "are they swapped?" if abs(east) <= 90 and abs(north) <= 180 else "use WGS 84 degrees"
        raise Refused(f"{where}: latitude {north:.10g}, longitude {east:.10g} is not on Earth: {hint}")
    return Position(east, north, altitude)


def label(name: object) -> str:
    """A name from a file, made safe to print on one line."""
    text = "" if name is None else " ".join(str(name).split())[:80]
    return "".join(filter(str.isprintable, text))
