"""Columns and rows that measure nothing: coordinates, errors of other columns, years, codes, totals."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import Remedy, Suggestion
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import NumberColumn, Table, TextColumn
from engine.core.text import Text, listing, shorten

# Names are read only up to this width: a wider table holds genes or pixels, and LAT is a gene.
_MOST_NAMED, _LONGEST_NAME = 500, 60
# So many columns and rows show whether a row is unlike the others.
_JUDGED_COLUMNS, _JUDGED_ROWS = 40, 2000
# Printed sums are rounded, by up to this share.
_SUM_ROUNDING = 0.002
_QUALIFIER = r"(?:[\W_]+(?:dd|deg[a-z]*|dec[a-z]*|wgs\W?84|[nsewm]))*\W*"
_PLACE = r"(?:decimal|gps|site|station|geo|.*[\W_])?"
# Each pair of names, with the greatest size that its values can have.
_COORDINATES = [
    [(re.compile(f"{_PLACE}(?:{names}){_QUALIFIER}", re.IGNORECASE), limit) for names, limit in pair]
    for pair in (
        (
            ("lat|latitude|latitud|breitengrad|위도", 90),
            ("lon|long|lng|longitude|longitud|längengrad|경도", 360),
        ),
        (
            (r"easting|utm\W?_?(?:e|x|east)|x\W?_?(?:coo|coord|coordinate|utm)|coord\W?_?x|x좌표", np.inf),
            (r"northing|utm\W?_?(?:n|y|north)|y\W?_?(?:coo|coord|coordinate|utm)|coord\W?_?y|y좌표", np.inf),
        ),
    )
]
# Plain x and y are coordinates only on the scale of a national grid, in metres.
_GRID_METRES = 100_000
_ERROR_WORD = r"error|err|uncertainty|unc|[123]?\s?(?:sigma|σ)|[123]\s?s[de]?|\+/-|±|오차"
_ERROR = re.compile(
    rf"(.+?)[\s_.-]*[(\[]?(?:{_ERROR_WORD})[)\]]?(?:\s?[123]s)?|(?:err|error|e)[_ ](.+)", re.IGNORECASE
)
_UNIT = re.compile(r"[\s_]*(?:\(.*\)|\[.*\]|ppm|ppb|%|concentration|conc)$", re.IGNORECASE)
_EARLIEST_YEAR, _LATEST_YEAR = 1800, 2035


def _variables(table: Table, recipe: Recipe) -> list[NumberColumn]:
    return [c for c in table.with_role(recipe, Role.VARIABLE) if isinstance(c, NumberColumn)]


def idle_columns(table: Table, recipe: Recipe) -> Suggestion | None:
    variables = _variables(table, recipe) if len(table.columns) <= _MOST_NAMED else []
    named = [column for column in variables if len(column.name) <= _LONGEST_NAME]
    reasons, idle = [], dict[int, str]()
    for find, reason in (
        (_coordinates, Text("Coordinates say where a row was measured, not what.")),
        (_errors, Text("An error column only says how precise another column is.")),
        (_years, Text("Whole numbers in this range look like years, which say when, not what.")),
    ):
        if found := {c.id: c.name for c in find(named) if c.id not in recipe.roles}:
            idle |= found
            reasons.append(reason)
    if not idle or len(variables) - len(idle) < 2:
        return None
    why = reasons[0]
    for reason in reasons[1:]:
        why = Text("{first} {second}", first=why, second=reason)
    question = Text("Leave {names} out of the fit?", names=listing(list(idle.values())))
    remedy = Remedy(Text("Leave them out"), roles=dict.fromkeys(idle, Role.SUPPLEMENTARY))
    return Suggestion(question, why, remedy, id="columns")


def _coordinates(variables: Sequence[NumberColumn]) -> Iterator[NumberColumn]:
    """They come in pairs: latitude alone is often a measurement of climate."""
    for pair in _COORDINATES:
        sides = [
            [c for c in variables if name.fullmatch(c.name) and max(-c.low, c.high) <= limit]
            for name, limit in pair
        ]
        yield from sides[0] + sides[1] if all(sides) else ()
    grid = [c for c in variables if c.name in ("x", "y", "X", "Y") and c.low > _GRID_METRES]
    yield from grid if len(grid) == 2 else ()


def _errors(variables: Sequence[NumberColumn]) -> Iterator[NumberColumn]:
    """Yield `Fe Error` beside `Fe`, but not `radius error` beside `mean radius`, which is a feature."""
    measured = {name for c in variables for name in (c.name, _UNIT.sub("", c.name))}
    for column in variables:
        match = _ERROR.fullmatch(column.name) or _ERROR.fullmatch(_UNIT.sub("", column.name))
        if match and column.low >= 0 and (match[1] or match[2]) in measured:
            yield column


def _years(variables: Sequence[NumberColumn]) -> Iterator[NumberColumn]:
    """Several such columns are more likely measurements that happen to lie near 2,000."""
    near = [c for c in variables if c.high >= _EARLIEST_YEAR and c.low <= _LATEST_YEAR]
    years = [c for c in near if _EARLIEST_YEAR <= c.low < c.high <= _LATEST_YEAR and c.high > 1900]
    for column in years if len(years) <= 3 else ():
        if not np.any(column.values[:_JUDGED_ROWS] % 1 > 0):
            yield column


def code_row(table: Table, recipe: Recipe) -> Suggestion | None:
    """Find a first row of small whole numbers above columns that hold nothing of the kind."""
    judged = _variables(table, recipe)[:_JUDGED_COLUMNS]
    if len(judged) < 3 or len(table) < 8:
        return None
    values = np.array([column.values[:_JUDGED_ROWS] for column in judged])
    for row in range(2):
        if not _are_codes(values[:, row], values[:, 2:]):
            break
        if not recipe.excluded.mask(table.row_ids[[row]])[0]:
            why = Text(
                "It holds small whole numbers, unlike the rows below it, so it looks like a row of codes."
            )
            return _leaving_out(table, recipe, row, why)
    return None


def _are_codes(cells: Matrix, below: Matrix) -> bool:
    """(p,), (p, n). A series that starts at 0 or 1 everywhere is no row of codes."""
    known = cells[~np.isnan(cells)]
    if len(set(known)) < 2 or not np.isin(known, range(10)).all():
        return False
    low, high = np.fmin.reduce(below, axis=1), np.fmax.reduce(below, axis=1)
    # Among ratings, such a row is only somebody's answers.
    if np.isin(below[~np.isnan(below)], range(11)).all():
        return False
    with np.errstate(all="ignore"):
        is_apart = (cells < low - (high - low) / 4) | (cells > high + (high - low) / 4)
    is_fractional = (below % 1 > 0).mean(axis=1) > 0.5
    # Chance seldom gives whole numbers in so many columns of fractions.
    return bool(is_apart.mean() > 0.5 or (is_fractional.sum() >= 8 and is_apart.any()))


def total_row(table: Table, recipe: Recipe) -> Suggestion | None:
    """A first or last row may add up the others under any name, or none."""
    judged = _variables(table, recipe)[:_JUDGED_COLUMNS]
    for row in (0, len(table) - 1) if len(table) > 3 and len(judged) > 1 else ():
        highest = [column for column in judged if column.values[row] == column.high > 0]
        with np.errstate(over="ignore", invalid="ignore"):
            sums = sum(abs(np.nansum(column.values) / column.high - 2) < _SUM_ROUNDING for column in highest)
        if sums > max(len(judged) / 2, 1):
            why = Text("Its numbers are the sums of the other rows, so it looks like a total.")
            return _leaving_out(table, recipe, row, why)
    return None


def _leaving_out(table: Table, recipe: Recipe, row: int, why: Text) -> Suggestion:
    first = table.columns[0]
    is_named = isinstance(first, TextColumn) and recipe.roles.get(first.id) is not Role.IGNORED
    question = Text("Leave row {row:,} out?", row=row + 1)
    if is_named and (name := first.text(row)):
        question = Text("Leave row {row:,} ({name}) out?", row=row + 1, name=shorten(name))
    remedy = Remedy(Text("Leave it out"), recipe={"excluded": RowSet(table.row_ids[[row]])})
    return Suggestion(question, why, remedy, id="rows")
