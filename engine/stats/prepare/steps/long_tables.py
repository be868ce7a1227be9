"""Recognising a long table: one in which a column names the variable, and another holds its value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.table import Column, NumberColumn, Table, TextColumn, role_of
from engine.io.roles import DATES, YEARS, names_a_time
from engine.stats.prepare.steps.computed import CONDITION
from engine.stats.prepare.steps.formula_syntax import Condition, conditions_text
from engine.stats.prepare.steps.merging import (
    NAMES,
    ROWS,
    UNIT,
    VALUES,
    first_rows,
    group_codes,
    varies_within,
)


def _naming(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:.*[\W_])?(?:{words})s?(?:[\W_]?(?:name|code|id|label)|명)?", re.IGNORECASE)


_VALUE = re.compile(r"(?:obs|data|fact)?[\W_]?value|val|valeur|wert|valor|result|값|측정값", re.IGNORECASE)
_VARIABLE = _naming(
    "indicator|indic_.*|variable|series|item|element|parameter|analyte|gene|protein|metabolite|compound|"
    "measure|metric|feature|attribute|question|key|pollutant|wavelength|wavenumber|지표|항목|변수"
)
_ENTITY = _naming(
    "country|geo|location|area|region|state|city|sample|subject|subj|participant|patient|site|station|id|국가|지역|시료"
)
_TOTAL = re.compile(r"(?:.*\s[-–]\s)?total|tot|_t|all|both sexes|world|전체|전국|합계|계", re.IGNORECASE)
# Beside its values, a long table has at most a few bounds or errors, and some dozens of descriptions.
_MOST_NUMBERS, _MOST_COLUMNS, _FEWEST_ROWS = 6, 60, 3
# With fewer of its cells filled than this, a pivot would give columns that are mostly empty.
_LEAST_FILLED = 0.5
# Levels differ beyond chance if their mean square is this many times the variance of all the values.
_CLEAR_RATIO = 2
# So many rows show whether a column of numbers repeats them, as wavelengths and doses do.
_JUDGED_ROWS = 20_000


@dataclass(frozen=True)
class LongLayout:
    """How to spread a long table."""

    rows: list[str]
    names: list[str]
    value: str
    # What to keep of a table that holds totals beside their parts.
    conditions: list[Condition]
    has_replicates: bool
    # Whether it has one column of values, and the pivot would lose none of them.
    is_evident: bool

    @property
    def pivot(self) -> StepSettings:
        return StepSettings("pivot", {ROWS.name: self.rows, NAMES.name: self.names, VALUES.name: self.value})

    @property
    def steps(self) -> list[StepSettings]:
        filtering = StepSettings("filter", {CONDITION.name: conditions_text(self.conditions)})
        averaging = StepSettings("average", {ROWS.name: [*self.rows, *self.names]})
        return [*[filtering] * bool(self.conditions), *[averaging] * self.has_replicates, self.pivot]


def evident_pivot(table: Table) -> Iterator[StepSettings]:
    if (layout := long_layout(table, Recipe())) and layout.is_evident:
        yield layout.pivot


def long_layout(table: Table, recipe: Recipe) -> LongLayout | None:
    if not 3 <= len(table.columns) <= _MOST_COLUMNS or len(table) < 2 * _FEWEST_ROWS:
        return None
    # The guesses, not the roles: a wide table does not become long when its columns are unticked.
    numbers = [c for c in table.columns if isinstance(c, NumberColumn) and c.guess.role is Role.VARIABLE]
    named = [column for column in numbers if _VALUE.fullmatch(column.name)]
    if len(numbers) > (_MOST_NUMBERS if named else 2):
        return None
    steady = [column for column in numbers if column not in named and _is_axis(column)]
    measured = [column for column in numbers if column not in steady] or numbers
    if not (value := named[0] if len(named) == 1 else measured[0] if len(measured) == 1 else None):
        return None
    candidates = [c for c in table.columns if c not in measured and role_of(c, recipe) is not Role.IGNORED]
    keys, is_unique = _keys([column for column in candidates if 10 * column.missing < len(table)], len(table))
    if len(keys) < 2:
        return None
    naming = _naming_keys(keys, value)
    is_named = any(_VARIABLE.fullmatch(key.name) for key in naming)
    # The largest of the other keys lists what the rows are, and any other may break them down.
    main, *others = sorted((key for key in keys if key not in naming), key=_row_merit, reverse=True)
    totals = {key: found[0] for key in others if len(found := _totals(key)) == 1}
    rows = [key for key in keys if key not in naming and key not in totals]
    conditions = [Condition(key.name, "==", (total,)) for key, total in totals.items()]
    conditions += [Condition(main.name, "!=", (total,)) for total in _totals(main)]
    kept = np.logical_and.reduce(
        [key.levels.codes == list(key.levels.names).index(t) for key, t in totals.items()]
    )
    height, width, filled = (
        np.count_nonzero(np.bincount(group_codes(part), np.broadcast_to(kept, len(table))))
        for part in (rows, naming, keys)
    )
    is_plain = is_unique and filled >= _LEAST_FILLED * height * width
    if height < _FEWEST_ROWS or width < 2 or filled < 1.5 * height:
        return None
    # A subject's age, repeated beside each of its answers, is not what was measured.
    if not varies_within(value, first_rows(codes := group_codes(rows))[codes]):
        return None
    if not ((is_plain and len(measured) == 1) or (is_named and named)):
        return None
    is_evident = bool(is_plain and not conditions and (len(numbers) == 1 or (len(measured) == 1 and named)))
    if not (is_evident or is_named or named or len(numbers) == 1):
        return None
    return LongLayout(
        [key.name for key in rows],
        [key.name for key in naming],
        value.name,
        conditions,
        not is_unique,
        is_evident,
    )


def _is_axis(column: NumberColumn) -> bool:
    """Tell whether its values recur, and about equally often."""
    sizes = np.unique(column.values[:_JUDGED_ROWS], return_counts=True)[1]
    return bool(sizes.min() >= max(2, sizes.max() / 2)) and not column.missing


def _keys(candidates: Sequence[Column], length: int) -> tuple[list[Column], bool]:
    """Return as few of the columns as tell the same rows apart as all do, and whether that is every row."""
    sizes = {column: int(group_codes([column]).max()) + 1 for column in candidates}
    keys = [column for column in candidates if 1 < sizes[column] <= length / 1.5]
    if len(keys) < 2:
        return [], False
    distinct = group_codes(keys).max()

    def merit(column: Column) -> tuple[int, int]:
        # Of a code and its description, the description stays.
        return sizes[column], sum(map(len, column.levels.names[:50])) if isinstance(column, TextColumn) else 0

    for column in sorted(keys, key=merit):
        if (rest := [key for key in keys if key is not column]) and group_codes(rest).max() == distinct:
            keys = rest
    return keys, bool(distinct + 1 == length)


def _naming_keys(keys: list[Column], value: NumberColumn) -> list[Column]:
    """Choose by name; or else the key whose levels differ most in their values; or the shortest."""

    def merit(key: Column) -> tuple[bool, bool, float, int]:
        codes, scaled = group_codes([key]), np.nan_to_num(np.arcsinh(value.values))
        sums, sizes = np.bincount(codes, scaled - scaled.mean()), np.bincount(codes)
        between = float((sums**2 / sizes).mean())
        differ = between if between > _CLEAR_RATIO * scaled.var() else 0.0
        return not _ENTITY.fullmatch(key.name), not _is_time(key), differ, -len(sizes)

    units = [key for key in keys if UNIT.fullmatch(key.name)]
    others = [key for key in keys if key not in units]
    named = [key for key in others if _VARIABLE.fullmatch(key.name)] or sorted(others, key=merit)[-1:]
    naming = [key for key in keys if key in named or key in units]
    return naming if len(naming) < len(keys) else units[:1] or [max(named, key=merit)]


def _is_time(key: Column) -> bool:
    return key.guess in (DATES, YEARS) or key.guess.role is Role.TIME or names_a_time(key.name)


def _row_merit(key: Column) -> tuple[bool, bool, int]:
    return bool(_ENTITY.fullmatch(key.name)), not _is_time(key), len(first_rows(group_codes([key])))


def _totals(key: Column) -> list[str]:
    return list(filter(_TOTAL.fullmatch, key.levels.names)) if isinstance(key, TextColumn) else []
