"""Numbers in a table's cells, as people and spreadsheets write them."""

import re
from collections.abc import Iterable

from wayhawk.routes.drawing import number
from wayhawk.wire.errors import Refused

_TIDY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'", "\u2032": "'", "\u2033": '"', "º": "°"})
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(rf"([NSEW+-]?) ?{_PART} ?(?:° ?(?:{_PART} ?' ?(?:{_PART} ?(?:\"|'') ?)?)?)?([NSEW]?)")


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The decimal mark that a table's numbers agree on, which settles what "1,234" means."""
    marks = {
        found[1]
        for cell in cells
        if (found := re.search(r"([.,])\d+$", cell))
        and cell.count(found[1]) == 1
        and not _EITHER_WAY.fullmatch(cell.translate(_TIDY))
    }
    if not marks and delimiter == ",":
        return "."
    return marks.pop() if len(marks) == 1 else None


def length(cell: str, mark: str | None, what: str) -> float:
    text = cell.translate(_TIDY)
    if either := _EITHER_WAY.fullmatch(text):
        if mark is None:
            raise Refused(f"{what} is {cell!r}, which may be thousands or decimals: write it another way")
        text = text if either[1] == mark else text.replace(either[1], "")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    return number(text.replace(",", ".") if text.count(",") == 1 else text or None, what)


def degrees(cell: str, hemispheres: str, what: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds. `hemispheres` is "NS" or "EW"."""
    text = cell.translate(_TIDY)
    angle = _ANGLE.fullmatch(text.upper())
    if angle is None:
        return number(text.replace(",", ".") if text.count(",") == 1 else text or None, what)
    whole, minutes, seconds = (number((part or "0").replace(",", "."), what) for part in angle.group(2, 3, 4))
    sign = angle[1] + angle[5]
    if sign not in ("", "+", "-", *hemispheres) or max(minutes, seconds) >= 60:
        raise Refused(f"{what} is {cell!r:.40}, which is not degrees {' or '.join(hemispheres)}")
    return (whole + minutes / 60 + seconds / 3600) * (-1 if sign in ("-", "S", "W") else 1)
