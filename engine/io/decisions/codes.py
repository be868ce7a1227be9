"""Numbers that stand for "missing", and infinities.

Only a value that cannot be real is blanked: a negative one far below all else. A high one may be a ceiling,
so the user is asked.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.core.arrays import Vector
from engine.core.edit_log import MOST_CELL_REFS, cell_refs
from engine.core.notices import CellRef, Notice, Remedy, Suggestion
from engine.core.reshaping import with_blanked, with_notices, with_replaced
from engine.core.table import MEASUREMENT, MissingCodes, NumberColumn, Table, exact_text, number_columns
from engine.core.text import Plural, Text, listing
from engine.io.cells import to_number
from engine.io.options import ReadOptions

if TYPE_CHECKING:
    # Projects and new rows use this module, and must not load pandas.
    from engine.io.columns.parsing import Parsed

_NINES = frozenset({99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99})
# Well logs use -999.25, and 16-bit rasters their least number.
CONVENTIONAL = frozenset({-999.25, -32767, -32768, *(-nines for nines in _NINES)})
# Questionnaires add "refused" and "does not apply" to "do not know", so these codes may come together.
_FAMILIES = (
    (8, 9),
    (77, 88, 97, 98, 99),
    (777, 888, 997, 998, 999),
    (7777, 8888, 9997, 9998, 9999),
    (-7, -8, -9),
    (-77, -88, -97, -98, -99),
)
_FAMILY_OF: dict[float, tuple[float, ...]] = {code: family for family in _FAMILIES for code in family}
# An 8 alone is a number of cylinders.
_HIGH_CODES = _NINES | _FAMILY_OF.keys() - {8}
# Instruments and GIS programs write about 1e30 or more for no value. Stars do weigh that much, so the rest of
# the column must be smaller by the second factor.
_HUGE, _DWARFED = 1e30, 1e6
# A value's distance from the rest of its column, over the range of the rest: enough to decide, and to ask.
_FAR, _APART = 2, 0.25
# A skewed column thins out: a code lies this many times further out than the rest's top tenth reaches.
_BEYOND_TAIL = 3
# Fewer distinct values, or fewer rows, show little of a column's range.
_FEWEST_VALUES, _FEWEST_ROWS = 3, 8
# In a table wider than it is long, a small code must end more columns than one in this many.
_CHANCE_ONE_IN = 50
# One code can hide another, as -9999 does -999.
_ROUNDS = 3
# These limits keep a long or wide table quick: cells of a column, values, and columns for each value.
_SAMPLE, _MOST_CANDIDATES, _JUDGED_COLUMNS = 20_000, 60, 40

ColumnsByValue = dict[float, list[NumberColumn]]


@dataclass(frozen=True)
class _Extreme:
    """A column's least or greatest value, and how it stands to the rest."""

    value: float
    # It, and those of its family that also lie beyond the rest, with how many cells hold them.
    codes: list[float]
    cells: int
    rest: Vector

    @property
    def gap(self) -> float:
        return float(
            self.rest.min() - max(self.codes) if self.value < 0 else min(self.codes) - self.rest.max()
        )

    @property
    def is_only_negative(self) -> bool:
        return bool(self.value < 0 <= self.rest.min())

    def lies_beyond(self, ranges: float) -> bool:
        if abs(self.value) >= _HUGE:
            return bool(abs(self.rest).max() < abs(self.value) / _DWARFED)
        return bool(self.gap > ranges * np.ptp(self.rest))

    @property
    def is_judgeable(self) -> bool:
        return (
            len(self.rest) + self.cells >= _FEWEST_ROWS and len(np.unique(self.rest[:2000])) >= _FEWEST_VALUES
        )

    @property
    def is_apart(self) -> bool:
        if not len(self.rest):
            return False
        if self.value in CONVENTIONAL or self.value <= -_HUGE:
            return self.is_only_negative or self.lies_beyond(_APART)
        if self.value < 0:
            # A -1 just below 0 is the next step of the scale, and -2 or -0.3 is no usual code.
            is_usual = self.value.is_integer() and (self.value == -1 or self.value <= -7)
            return is_usual and self.is_only_negative and self.is_judgeable and self.gap > 1
        return len(self.rest) >= _FEWEST_ROWS and self.gap > 1 and self.lies_beyond(_APART)

    @property
    def is_beyond_tail(self) -> bool:
        outward = self.rest * np.sign(self.value)
        tail = outward.max() - np.quantile(outward, 0.9, method="nearest")
        if self.value < 0:
            return bool(self.value <= -9 or self.gap > tail)
        return bool(np.ptp(self.rest) and self.gap > _BEYOND_TAIL * tail)


def without_missing_codes(table: Table, parsed: "Parsed") -> Table:
    """Blank out infinities, the codes that the user named, and the numbers that cannot be real."""
    notices, options = [], parsed.options
    if infinite := [column for column in _numeric(table) if np.inf in (-column.low, column.high)]:
        finite = _blanked(infinite, [np.inf, -np.inf])
        count = _more_missing(finite, infinite)
        what = Plural("{n:,} infinite cell counts as missing", "{n:,} infinite cells count as missing", count)
        why = Text("a column with an infinite value has no variance ({names}).", names=_names(infinite))
        notices.append(Notice(what, why, about=_cells_holding(infinite, np.inf, -np.inf)))
        # The parser has listed the infinite cells, as they were spelled.
        table = with_replaced(table, finite)
    ids = {column.name: column.id for column in table.columns} if options.column_codes else {}
    if unknown := [name for name in dict(options.column_codes) if name not in ids]:
        why = Text("the table has no column called {names}.", names=listing(unknown, 3))
        notices.append(Notice(Text("Some missing codes were not used"), why, urgent=True))
    named = sorted(set(_numbers(options.missing_codes)))
    own = [
        (ids[name], value) for name, code in options.column_codes if name in ids for value in _numbers([code])
    ]
    given = MissingCodes(tuple(named), (), tuple(own))
    if named or own:
        read = ((column, read_like(column, column, given)) for column in _numeric(table))
        table = with_blanked(table, [new for old, new in read if new is not old])
    found = list[float]()
    for _ in range(_ROUNDS):
        if not (codes := _impossible(_numeric(table), options.real_values)):
            break
        for value, holders in codes.items():
            blanked = _blanked(holders, [value])
            table = with_blanked(table, blanked)
            notices.append(_code_notice(value, _more_missing(blanked, holders), holders, options))
        found += codes
    return with_notices(replace(table, missing_codes=replace(given, found=tuple(found))), *notices)


def with_code_suggestions(table: Table, parsed: "Parsed") -> Table:
    """Ask about the values that are usual as codes and stand apart, such as 9 on a scale of 1 to 5."""
    options = parsed.options
    variables = [column for column in _numeric(table) if column.guess is MEASUREMENT]
    suggestions = []
    for value, holders in _candidates(variables, options.real_values, _HIGH_CODES).items():
        # By chance, a few of many columns of counts end in a lone 9.
        if 0 < value < 1000 and max(len(table), _CHANCE_ONE_IN * len(holders)) < len(variables):
            continue
        judged = [_examine(column, value) for column in holders[:: len(holders) // _JUDGED_COLUMNS + 1]]
        suspect = [extreme for extreme in judged if extreme.is_apart and extreme.is_beyond_tail]
        is_lone = sum(extreme.cells for extreme in suspect) == 1
        if 2 * len(suspect) < len(judged) or (
            is_lone and (abs(value) < 99 or not suspect[0].lies_beyond(_FAR))
        ):
            continue
        odd = {column: extreme for column in holders if (extreme := _examine(column, value)).is_apart}
        suggestions.append(_suggestion(odd, options))
    return with_notices(table, *suggestions)


def read_like(column: NumberColumn, known: NumberColumn, codes: MissingCodes) -> NumberColumn:
    """Blank in another file's column what was blanked in a known one: a few rows cannot reveal a code."""
    apart = [code for code in codes.found if known.missing and not known.low <= code <= known.high]
    own = [code for key, code in codes.by_column if key == known.id]
    present = [code for code in (*codes.named, *own, *apart) if column.low <= code <= column.high]
    return _blanked([column], present)[0] if present else column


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


def _suggestion(odd: Mapping[NumberColumn, _Extreme], options: ReadOptions) -> Suggestion:
    columns, values = list(odd), sorted({code for extreme in odd.values() for code in extreme.codes})
    codes = listing(list(map(exact_text, values)))
    added = [(column.name, exact_text(code)) for column, extreme in odd.items() for code in extreme.codes]
    evidence = Plural(
        "{n:,} cell lies apart from the others, which run from {low} to {high}.",
        "{n:,} cells lie apart from the others, which run from {low} to {high}.",
        sum(extreme.cells for extreme in odd.values()),
        low=f"{min(extreme.rest.min() for extreme in odd.values()):g}",
        high=f"{max(extreme.rest.max() for extreme in odd.values()):g}",
    )
    return Suggestion(
        Text("Treat {codes} as missing in {names}?", codes=codes, names=_names(columns)),
        evidence,
        Remedy(Text("Treat it as missing"), reading={"column_codes": (*options.column_codes, *added)}),
        about=_cells_holding(columns, *values),
        id="missing-code",
    )


def _cells_holding(columns: list[NumberColumn], *values: float) -> tuple[CellRef, ...]:
    if len(columns) > MOST_CELL_REFS:
        return ()
    return cell_refs((column.id, np.flatnonzero(np.isin(column.values, values))) for column in columns)


def _names(columns: Iterable[NumberColumn]) -> Text:
    return listing([column.name for column in columns], 3)


def _numeric(table: Table) -> list[NumberColumn]:
    return [column for column in table.columns if isinstance(column, NumberColumn)]


def _numbers(codes: Iterable[str]) -> list[float]:
    return [value for value in map(to_number, codes) if value is not None and np.isfinite(value)]


def _blanked(columns: list[NumberColumn], codes: list[float]) -> list[NumberColumn]:
    store = np.array([column.values for column in columns])
    store[np.isin(store, codes)] = np.nan
    return number_columns([column.id for column in columns], [column.name for column in columns], store)


def _more_missing(after: list[NumberColumn], before: list[NumberColumn]) -> int:
    return sum(new.missing - old.missing for new, old in zip(after, before, strict=True))


def _impossible(columns: list[NumberColumn], real: Collection[float]) -> ColumnsByValue:
    """Return the negative values that cannot be real, each with the columns where it is a code."""
    codes = {}
    for value, holders in _candidates(columns, real).items():
        judged = [_examine(column, value) for column in holders[:: len(holders) // _JUDGED_COLUMNS + 1]]
        if _cannot_be_real(value, [extreme for extreme in judged if len(extreme.rest)]):
            # Once -200 is known for a code, less will do. But -1 may be one in a length, and real in a score.
            codes[value] = [
                column
                for column in holders
                if not len((extreme := _examine(column, value)).rest)
                or extreme.lies_beyond(_FAR if value > -9 else _APART)
                or (extreme.is_only_negative and value <= -9)
            ]
    return codes


def _cannot_be_real(value: float, judged: list[_Extreme]) -> bool:
    is_repeated = sum(extreme.cells for extreme in judged) > 1
    if value in CONVENTIONAL or value <= -_HUGE:
        is_sure = is_repeated or value <= -999
        return any((extreme.is_only_negative and is_sure) or extreme.lies_beyond(_FAR) for extreme in judged)
    # Below negative values it may be a floor, as -120 dBm is.
    far = [e.cells for e in judged if e.is_only_negative and e.is_judgeable and e.lies_beyond(_FAR)]
    return sum(far) > 1


def _candidates(
    columns: list[NumberColumn], real: Collection[float], high: Collection[float] = ()
) -> ColumnsByValue:
    """Return the extremes that are worth a look, with the columns that have them, the commonest first.

    They are the negative ones that are whole or shared; and if any `high` codes are given, those too.
    """
    ends = np.array([[column.low for column in columns], [column.high for column in columns]])
    # A code is the least value if it is negative, and otherwise the greatest.
    ends[~(ends * [[-1], [1]] > 0) | np.isin(ends, list(real))] = np.nan
    values, counts = np.unique(ends[~np.isnan(ends)], return_counts=True)
    is_usual = np.isin(values, list(CONVENTIONAL)) | (abs(values) >= _HUGE)
    is_likely = (values < 0) & (is_usual | (values == values.round()) | (counts > 1))
    if high:
        is_likely |= is_usual | np.isin(values, list(high))
    order = np.lexsort((-counts[is_likely], ~is_usual[is_likely]))
    return {
        value: [columns[slot] for slot in np.flatnonzero((ends == value).any(axis=0)).tolist()]
        for value in values[is_likely][order[:_MOST_CANDIDATES]].tolist()
    }


def _examine(column: NumberColumn, value: float) -> _Extreme:
    family = _FAMILY_OF.get(value, (value,))
    for values in (column.values[:: len(column.values) // _SAMPLE + 1], column.values):
        is_code = np.isin(values, family)
        rest, held = values[~is_code & ~np.isnan(values)], values[is_code]
        if len(rest):
            held = held[held < rest.min()] if value < 0 else held[held > rest.max()]
        extreme = _Extreme(value, np.unique(np.append(held, value)).tolist(), len(held), rest)
        # A sample can only overstate the gap, so the whole column is needed only to confirm one.
        if len(values) == len(column.values) or (
            len(rest) and not (extreme.is_only_negative or extreme.lies_beyond(_APART))
        ):
            break
    return extreme
