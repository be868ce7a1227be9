"""Units of measurement: in a row of their own, or after each number, as in "170 cm"."""

import re
from collections.abc import Collection

from engine.tables.cells import is_missing, to_number

_SYMBOL = (
    r"[kcdmnµμu]?(?:[mglLs]|mol|Hz)|[kmM]?[WVJN]|[hkM]?Pa|pp[mbt]|min|sec|hr?s?|years|yrs?|days|units?|mmHg"
    r"|bpm|k?cal|m?bar|lbs?|ft|in|deg\w*|°[CF]?|℃|세|점|명|개"
)
UNIT = re.compile(rf"[(\[].*[)\]]|[%‰°$€£].*|.{{1,6}}/.{{1,6}}|.*[²³]|-+|\w+-[123]|USD|EUR|n/a|{_SYMBOL}")
_AMOUNT = re.compile(
    rf"(?P<number>[-−]?[0-9][0-9.,]*) ?(?:(?P<unit>(?:{_SYMBOL})[²³23]?(?:/\w{{1,3}})?)|±.+)"
)


def unit_of(cell: str) -> str | None:
    """Return what follows the number in "170 cm"; for "12.3 ± 0.2" that is just "±"."""
    found = _AMOUNT.fullmatch(cell.strip())
    return found and (found["unit"] or "±")


def shared_unit(cells: Collection[str]) -> str | None:
    """Return a column's one unit. A few doses, such as 10 mg and 20 mg, name groups instead."""
    present = [cell for cell in cells if not is_missing(cell)]
    written = [cell for cell in present if to_number(cell) is None]
    if not written or (len(written) == len(present) and len(set(present)) <= min(len(present) / 2, 6)):
        return None
    unit = unit_of(written[0])
    return unit if unit and all(unit_of(cell) == unit for cell in written) else None


def without_unit(cell: str, unit: str) -> str:
    """A cell in another unit is left as it is, to be reported as a stray word."""
    found = _AMOUNT.fullmatch(cell.strip())
    return found["number"] if found and (found["unit"] or "±") == unit else cell
