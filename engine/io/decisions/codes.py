"""Numbers that stand for "missing", such as -999, and infinities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.core.arrays import Mask, Vector
from engine.core.edit_log import MOST_CELL_REFS, cell_refs
from engine.core.notices import CellRef, Notice, Remedy
from engine.core.reshaping import with_blanked, with_notices, with_replaced
from engine.core.table import MissingCodes, NumberColumn, Table, exact_text, number_columns
from engine.core.text import Plural, Text, listing
from engine.io.cells import to_number
from engine.io.options import ReadOptions

if TYPE_CHECKING:
    # Projects and new rows use this module, and must not load pandas.
    from engine.io.columns.parsing import Parsed

CONVENTIONAL = frozenset({-999.0, -9999.0, -99999.0, -999999.0, -999.9, -9999.9, -999.99, -999.25, -9999.99})
_FRACTIONAL_CODES = CONVENTIONAL | {
    sign * nines for sign in (1, -1) for nines in (99.9, 99.99, 999.9, 9999.9)
}
# Instruments and GIS programs write about 1e30 or more for no value.
HUGE = 1e30
# One code can hide another, as -9999 does -999; and more doubts than this would bury the other notices.
_ROUNDS, _MOST_SUSPECTS = 3, 3
# So many cells of a long column are enough to show how far its other values reach.
_SAMPLE = 20_000
# Fewer rows show little of a column's range; and examining more extremes would slow a wide table down.
_FEW_ROWS, _MOST_CANDIDATES = 15, 60
# Gaps between a value and the rest of its column, as shares of the range of the rest.
_NARROW, _WIDE = 0.05, 0.5


@dataclass(frozen=True)
class _Extreme:
    """A column's least or greatest value, and how it stands to the rest."""

    column: NumberColumn
    repeats: int
    # The gap between it and the nearest other value, over the range of the other values.
    isolation: float
    others_from: float
    varied: bool


ColumnsByValue = dict[float, list[NumberColumn]]


def without_missing_codes(table: Table, parsed: "Parsed") -> Table:
    """Blank out infinities, the codes that the user named, and those far from all other values."""
    notices, options = [], parsed.options
    columns = [column for column in table.columns if isinstance(column, NumberColumn)]
    if infinite := [column for column in columns if np.inf in (-column.low, column.high)]:
        columns, count = _blanked(columns, infinite, [np.inf, -np.inf])
        what = Plural("{n:,} infinite cell counts as missing", "{n:,} infinite cells count as missing", count)
        why = Text("a column with an infinite value has no variance ({names}).", names=_names(infinite))
        notices.append(Notice(what, why, about=_cells_holding(infinite, np.inf, -np.inf)))
    numbers = map(to_number, options.missing_codes)
    # The parser has listed the infinite cells, as they were spelled.
    table, as_read = with_replaced(table, columns) if infinite else table, columns
    named, found = {value for value in numbers if value is not None and np.isfinite(value)}, list[float]()
    for value in named:
        if holders := [column for column in columns if column.low <= value <= column.high]:
            columns, _ = _blanked(columns, holders, [value])
    for _ in range(_ROUNDS):
        codes, suspects = _find_codes(columns, options.real_values)
        for value, holders in codes.items():
            ids = {column.id for column in holders}
            columns, count = _blanked(columns, [column for column in columns if column.id in ids], [value])
            notices.append(_code_notice(value, count, holders, options))
        found += codes
        if not codes:
            break
    notices += [
        _suspect_notice(value, holders, options) for value, holders in list(suspects.items())[:_MOST_SUSPECTS]
    ]
    table = with_blanked(table, [new for new, old in zip(columns, as_read, strict=True) if new is not old])
    return with_notices(
        replace(table, missing_codes=MissingCodes(tuple(sorted(named)), tuple(found))), *notices
    )


def read_like(column: NumberColumn, known: NumberColumn, codes: MissingCodes) -> NumberColumn:
    """Blank in another file's column what was blanked in a known one: a few rows cannot reveal a code."""
    apart = [code for code in codes.found if known.missing and not known.low <= code <= known.high]
    present = [code for code in (*codes.named, *apart) if column.low <= code <= column.high]
    return _blanked([column], [column], present)[0][0] if present else column


def keeping(real_values: tuple[float, ...]) -> Remedy:
    return Remedy(Text("Keep it as a number"), reading={"real_values": real_values})


def _code_notice(value: float, count: int, holders: list[NumberColumn], options: ReadOptions) -> Notice:
    why = Plural(
        "it lies far outside the other values, in {n:,} cell of {names}.",
        "it lies far outside the other values, in {n:,} cells of {names}.",
        count,
        names=_names(holders),
    )
    keep = keeping((*options.real_values, value))
    what = Text("{code} counts as missing", code=exact_text(value))
    return Notice(what, why, keep, about=_cells_holding(holders, value))


def _suspect_notice(value: float, holders: list[NumberColumn], options: ReadOptions) -> Notice:
    code = exact_text(value)
    why = Text("it is repeated in {names}, apart from the other values, but was kept.", names=_names(holders))
    blank = Remedy(Text("Treat it as missing"), reading={"missing_codes": (*options.missing_codes, code)})
    return Notice(
        Text("The value {code} may mean “missing”", code=code),
        why,
        blank,
        about=_cells_holding(holders, value),
    )


def _cells_holding(columns: list[NumberColumn], *values: float) -> tuple[CellRef, ...]:
    if len(columns) > MOST_CELL_REFS:
        return ()
    return cell_refs((column.id, np.flatnonzero(np.isin(column.values, values))) for column in columns)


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


def _find_codes(columns: list[NumberColumn], real: Sequence[float]) -> tuple[ColumnsByValue, ColumnsByValue]:
    """Return the values that are codes and those that may be, each with the columns where it is one."""
    codes, suspects = {}, {}
    for value, holders in _candidates(columns, real).items():
        gap = _NARROW if _is_conventional(value) else _WIDE
        judged = [_examine(column, value, gap) for column in holders[:: max(len(holders) // 40, 1)]]
        if (
            _is_conventional_code(value, judged)
            if _is_conventional(value)
            else _is_shared_code(value, judged)
        ):
            # Once it is known for a code a narrow gap will do; but 99 at the end of a run of ages is an age.
            codes[value] = [
                column for column in holders if _stands_apart(_examine(column, value, _NARROW), value)
            ]
        elif odd := [extreme.column for extreme in judged if _is_suspect(extreme, value)]:
            suspects[value] = odd
    return codes, suspects


def _candidates(columns: list[NumberColumn], real: Sequence[float]) -> ColumnsByValue:
    """Return the extremes that are worth a look, with the columns that have them."""
    ends = np.array([[column.low for column in columns], [column.high for column in columns]])
    values, counts = np.unique(
        ends[np.isfinite(ends) & (ends != 0) & ~np.isin(ends, real)], return_counts=True
    )
    is_likely = (values == values.round()) | np.isin(values, list(_FRACTIONAL_CODES)) | (counts > 1)
    # A wide table of counts has thousands of whole extremes; the conventional and shared ones come first.
    priority = counts + 1000 * (np.isin(values, list(CONVENTIONAL)) | (abs(values) >= HUGE))
    chosen = values[is_likely][np.argsort(-priority[is_likely], kind="stable")[:_MOST_CANDIDATES]]
    return {
        value: [columns[slot] for slot in np.flatnonzero((ends == value).any(axis=0)).tolist()]
        for value in chosen.tolist()
    }


def _is_conventional_code(value: float, judged: list[_Extreme]) -> bool:
    isolation = max(extreme.isolation for extreme in judged)
    if abs(value) >= HUGE:
        # Stars do weigh that much, so the rest of the column must be nowhere near.
        return any(extreme.isolation > 1e6 and abs(extreme.others_from) < HUGE for extreme in judged)
    return isolation > (0.1 if sum(extreme.repeats for extreme in judged) > 1 else 3)


def _is_shared_code(value: float, judged: list[_Extreme]) -> bool:
    far = [extreme for extreme in judged if extreme.isolation > _WIDE and extreme.varied]
    telling = [extreme for extreme in far if _is_evidence(extreme, value)]
    is_repeated = sum(extreme.repeats for extreme in telling) > 2 or _nines(value)
    return len(telling) >= 2 and is_repeated and 2 * len(far) >= len(judged)


def _stands_apart(extreme: _Extreme, value: float) -> bool:
    return extreme.isolation > _NARROW or value < 0 <= extreme.others_from


def _is_suspect(extreme: _Extreme, value: float) -> bool:
    only_negative = value < 0 < extreme.others_from and (value in (-1, -9) or _nines(value))
    # Questionnaires use 7, 8 and 9; a smaller number is a count, a class or the end of a scale.
    is_far = extreme.isolation > 1 and not 0 < value < 7
    return extreme.repeats > 1 and extreme.varied and (is_far or only_negative)


def _nines(value: float) -> bool:
    digits = exact_text(abs(value)).replace(".", "")
    return len(digits) > 1 and set(digits) == {"9"}


def _is_evidence(extreme: _Extreme, value: float) -> bool:
    """Skewed counts and detection limits have lone extremes too, which columns can share by chance."""
    if len(extreme.column.values) < _FEW_ROWS:
        # A few rows show little of their range: 99 is a good mark, and (-1, -1) a point like any other.
        return extreme.isolation > 8 and (value < 0 or _nines(value))
    if value < 0 <= extreme.others_from:
        return True
    if value < 0 or _nines(value):
        return extreme.isolation > 2
    return extreme.repeats > 1 and extreme.isolation > 3


def _examine(column: NumberColumn, value: float, gap_that_matters: float) -> _Extreme:
    values: Vector = column.values[:: max(len(column.values) // _SAMPLE, 1)]
    for looked_at in (values, column.values):
        rest = looked_at[(looked_at != value) & ~np.isnan(looked_at)]
        if not len(rest):
            isolation, low = np.inf, 0.0
            continue
        low, high = float(rest.min()), float(rest.max())
        gap = low - value if value < low else value - high
        isolation = gap / (high - low) if high > low else np.inf
        # A sample can only overstate the gap, so the whole column is needed only to confirm a wide one.
        if isolation <= gap_that_matters or len(values) == len(column.values):
            break
    repeats = int(np.count_nonzero(looked_at == value))
    return _Extreme(column, repeats, isolation, low, varied=len(np.unique(rest[:2000])) >= 4)
