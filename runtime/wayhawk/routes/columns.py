"""Finding a CSV file's header, and what each of its columns holds."""

import csv
import re
from dataclasses import dataclass
from typing import NamedTuple

from wayhawk.routes.drawing import Reference
from wayhawk.routes.shapes import ROLE_KEYS
from wayhawk.wire.errors import Refused

TITLE_LINES = 100
ALTITUDES: dict[Reference, tuple[str, ...]] = {
    "home": ("rel", "relative", "above home"),
    "terrain": ("agl", "above ground", "above terrain"),
    "sea_level": ("amsl", "msl", "asl", "above sea level"),
}
_HEIGHTS = ("alt", "altitude", "height", "ele", "elev", "elevation")
_NAMES: dict[str, tuple[str, ...]] = {
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "long", "lng", "longitude"),
    "east": ("east", "easting", "e"),
    "north": ("north", "northing", "n"),
    "x": ("x",),
    "y": ("y",),
    "up": ("up", "z"),
    "radius": ("radius",),
    "height": _HEIGHTS,
    **{key: (key,) for key in ROLE_KEYS},
    **{
        str(above): tuple(
            name
            for word in words
            for height in _HEIGHTS
            for name in (word, f"{height} {word}", f"{word} {height}")
        )
        for above, words in ALTITUDES.items()
    },
}
_MEANING = {name: meaning for meaning, names in _NAMES.items() for name in names}
_UNITS = {
    **dict.fromkeys(("m", "metres", "meters", "deg", "degrees", "dd", "wgs84"), 1.0),
    **dict.fromkeys(("ft", "feet"), 0.3048),
    "km": 1000.0,
    "cm": 0.01,
    "mm": 0.001,
}
_AXES = (("longitude", "latitude"), ("east", "north"), ("x", "y"))


class Column(NamedTuple):
    place: int
    title: str
    scale: float


@dataclass(frozen=True)
class Header:
    line: int
    """Counted from 1."""
    delimiter: str
    width: int
    axes: tuple[str, str]
    columns: dict[str, Column]


def find_header(lines: list[str]) -> Header:
    for count, line in enumerate(lines[:TITLE_LINES], 1):
        for delimiter in ",;\t| ":
            bare = line.strip(" #" if delimiter == " " else " ")
            titles = next(csv.reader([bare], delimiter=delimiter, skipinitialspace=True), [])
            found = [
                (meaning, column)
                for place, title in enumerate(titles)
                for meaning, column in _read(place, title)
            ]
            # A sentence above the table may well mention "east" and "north".
            if delimiter == " " and len(found) < len(titles) - 1:
                continue
            columns = dict(found)
            for axes in _AXES:
                if all(axis in columns for axis in axes):
                    for meaning, column in found:
                        if columns[meaning] != column:
                            both = f"{column.title!r:.40} and {columns[meaning].title!r:.40}"
                            raise Refused(f"line {count}: the columns {both} mean the same: remove one")
                    return Header(count, delimiter, len(titles), axes, columns)
    raise Refused(
        "it is not a plan, waypoints, GPX, KML, KMZ or GeoJSON file, and as CSV it needs a header line that "
        "names its columns: latitude,longitude in degrees, or east,north in metres"
    )


def _read(place: int, title: str) -> list[tuple[str, Column]]:
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())
    scale = _UNITS[words.pop()] if words and words[-1] in _UNITS else 1.0
    meaning = _MEANING.get(" ".join(words))
    return [(meaning, Column(place, title.strip(), scale))] if meaning else []
