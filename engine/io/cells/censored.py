"""Cells that give a limit in place of a measurement: <0.5, >100, ND."""

import math
import re

from engine.io.cells import to_number
from engine.io.cells.units import changes_meaning, unit_of, without_unit

_NOT_DETECTED = re.compile(
    r"[<＜]?\s*(?:n\.?\s?d\.?|n/d|b\.?d\.?l?\.?|bl[dq]|bql|bloq|bmdl|l?l\.?o\.?[dqr]\.?|mdl"
    r"|(?:not|non|un)[ -]?detect(?:ed|able)?|below (?:detection(?: limit)?|lo[dq]|dl)|tr\.?|traces?"
    r"|불검출|미검출|흔적|(?:검출|정량) ?한계 ?(?:미만|이하))|[<＜]\s*(?:d\.?l\.?|l\.?[dq]\.?|[rq]l|pql|mrl)",
    re.IGNORECASE,
)
_BELOW = re.compile(r"(?:ND ?)?\(?(?:<=?|[≤＜]) ?(.+?)\)?(?: ?U)?|(.+?) ?미만")
_ABOVE = re.compile(r"(?:>=?|[≥＞]) ?(.+)|(.+?) ?초과")
_LONGEST = 30


def is_not_detected(cell: str) -> bool:
    """Tell whether a word says that a value is below a limit, which it does not give."""
    return len(cell) < _LONGEST and _NOT_DETECTED.fullmatch(cell.strip()) is not None


def lower_limit(cell: str) -> float | None:
    """Return the 0.5 of <0.5. Half of it is meaningless unless it is positive."""
    limit = _limit(_BELOW, cell)
    return limit if limit and limit > 0 else None


def upper_limit(cell: str) -> float | None:
    return _limit(_ABOVE, cell)


def is_censored(cell: str) -> bool:
    return is_not_detected(cell) or lower_limit(cell) is not None or upper_limit(cell) is not None


def _limit(pattern: re.Pattern[str], cell: str) -> float | None:
    if len(cell) >= _LONGEST or not (found := pattern.fullmatch(cell.strip())):
        return None
    amount = found[1] or found[2]
    # <50K is a class of income, and <0.5 mg/L a limit in the unit of its column.
    if (unit := unit_of(amount)) and not changes_meaning(unit):
        amount = without_unit(amount, unit)
    limit = to_number(amount)
    return limit if limit is not None and math.isfinite(limit) else None
