"""Numbers that stand for "missing", such as -999, and infinities."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Mask, Vector
from engine.notices import Notice, Remedy
from engine.tables.cells import to_number
from engine.tables.options import ReadOptions
from engine.tables.table import NumberColumn, exact_text, number_columns
from engine.text import Plural, Text, listing

CONVENTIONAL = frozenset({-999.0, -9999.0, -99999.0, -999999.0, -999.9, -9999.9, -999.99, -999.25, -9999.99})
_FRACTIONAL_CODES = CONVENTIONAL | {
    sign * nines for sign in (1, -1) for nines in (99.9, 99.99, 999.9, 9999.9)
}
HUGE = 1e30
# The share of a long column that is enough to show how far its other values reach.
_SAMPLE = 20_000


@dataclass(frozen=True)
class _Extreme:
    """A column's least or greatest value, and how it stands to the rest."""

    column: NumberColumn
    repeats: int
    # The gap between it and the nearest other value, over the range of the other values.
    isolation: float
    others_from: float
    varied: bool


def blank_out_codes(
    columns: list[NumberColumn], options: ReadOptions
) -> tuple[list[NumberColumn], list[Notice]]:
    """Blank out infinities, the codes that the user named, and those that give themselves away."""
    notices = []
    if infinite := [column for column in columns if np.inf in (-column.low, column.high)]:
        columns, count = _blanked(columns, infinite, [np.inf, -np.inf])
        what = Plural("{n:,} infinite cell counts as missing", "{n:,} infinite cells count as missing", count)
        notices.append(
            Notice(what, Text("no variance can be measured with it ({names}).", names=_names(infinite)))
        )
    named = [value for code in options.missing_codes if (value := to_number(code)) is not None]
    if holders := [
        column for column in columns if any(column.low <= value <= column.high for value in named)
    ]:
        columns, _ = _blanked(columns, holders, named)
    # One code can hide another: -9999 below -999.
    for _ in range(3):
        codes, suspects = _find_codes(columns, options.real_values)
        for value, holders in codes.items():
            ids = {column.id for column in holders}
            columns, count = _blanked(columns, [column for column in columns if column.id in ids], [value])
            why: Text = Plural(
                "it lies far outside the other values, in {n:,} cell of {names}.",
                "it lies far outside the other values, in {n:,} cells of {names}.",
                count,
                names=_names(holders),
            )
            keep = Remedy(Text("Keep it as a number"), reading={"real_values": (*options.real_values, value)})
            notices.append(Notice(Text("{code} counts as missing", code=exact_text(value)), why, keep))
        if not codes:
            break
    for value, holders in list(suspects.items())[:3]:
        code = exact_text(value)
        why = Text(
            "it is repeated in {names}, far outside the other values, but was kept.", names=_names(holders)
        )
        blank = Remedy(Text("Treat it as missing"), reading={"missing_codes": (*options.missing_codes, code)})
        notices.append(Notice(Text("{code} may mean “missing”", code=code), why, blank))
    return columns, notices


def _names(columns: Iterable[NumberColumn]) -> Text:
    return listing([column.name for column in columns], 3)


def _blanked(
    columns: list[NumberColumn], holders: Sequence[NumberColumn], codes: list[float]
) -> tuple[list[NumberColumn], int]:
    store = np.array([column.values for column in holders])
    found: Mask = np.isin(store, codes)
    store[found] = np.nan
    new = number_columns([column.id for column in holders], [column.name for column in holders], store)
    by_id = {column.id: column for column in new}
    return [by_id.get(column.id, column) for column in columns], int(np.count_nonzero(found))


def _is_conventional(value: float) -> bool:
    return value in CONVENTIONAL or abs(value) >= HUGE


def _find_codes(
    columns: list[NumberColumn], real: Sequence[float]
) -> tuple[dict[float, list[NumberColumn]], dict[float, list[NumberColumn]]]:
    """Return the values that are codes and those that may be, each with the columns where it is one."""
    holders: dict[float, list[NumberColumn]] = {}
    for column in columns:
        for value in {column.low, column.high}:
            if (value.is_integer() or value in _FRACTIONAL_CODES) and value and value not in real:
                holders.setdefault(value, []).append(column)
    codes, suspects = {}, {}
    # A wide table of counts has thousands of whole extremes; the shared and conventional ones come first.
    popularity = Counter({value: len(own) + 1000 * _is_conventional(value) for value, own in holders.items()})
    for value, _ in popularity.most_common(60):
        own = holders[value]
        judged = [_examine(column, value) for column in own[:: max(len(own) // 40, 1)]]
        far = [extreme for extreme in judged if extreme.isolation > (0.1 if value in CONVENTIONAL else 0.5)]
        varied = [extreme for extreme in far if extreme.varied]
        if _is_conventional(value):
            is_code = bool(far) and (abs(value) < HUGE or any(extreme.isolation > 1e6 for extreme in far))
            is_code &= sum(extreme.repeats for extreme in judged) > 1 or any(e.isolation > 3 for e in far)
        else:
            is_code = len(varied) >= len(judged) / 2 and sum(_gives_away(e, value) for e in varied) >= 2
        if is_code:
            # For a known code a narrower gap will do; but 99 at the end of a run of ages is an age.
            sure = value in CONVENTIONAL
            codes[value] = [column for column in own if sure or _examine(column, value).isolation > 0.05]
        elif odd := [e.column for e in varied if e.repeats > 1 and e.isolation > 1]:
            suspects[value] = odd
    return codes, suspects


def _nines(value: float) -> bool:
    digits = exact_text(abs(value)).replace(".", "")
    return len(digits) > 1 and set(digits) == {"9"}


def _gives_away(extreme: _Extreme, value: float) -> bool:
    """Skewed counts and detection limits have lone extremes too, which columns can share by chance."""
    if value < 0 <= extreme.others_from:
        return True
    if value < 0 or _nines(value):
        return extreme.isolation > 2
    return extreme.repeats > 1 and extreme.isolation > 3


def _examine(column: NumberColumn, value: float) -> _Extreme:
    values: Vector = column.values[:: max(len(column.values) // _SAMPLE, 1)]
    for looked_at in (values, column.values):
        rest = looked_at[(looked_at != value) & ~np.isnan(looked_at)]
        if not len(rest):
            isolation = low = np.inf
            continue
        low, high = float(rest.min()), float(rest.max())
        gap = low - value if value < low else value - high
        isolation = gap / (high - low) if high > low else np.inf
        # A sample can only overstate the gap, so the whole column is needed only to confirm a wide one.
        if isolation <= 0.05 or len(values) == len(column.values):
            break
    repeats = int(np.count_nonzero(looked_at == value))
    return _Extreme(column, repeats, isolation, low, varied=len(np.unique(rest[:2000])) >= 4)
