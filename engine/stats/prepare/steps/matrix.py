"""The step `matrix`: the table is a correlation or covariance matrix, whole or a triangle, and not data."""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Mask, Matrix
from engine.core.notices import InputError, Notice, Remedy, Suggestion
from engine.core.parameters import IntegerParameter
from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.reshaping import made_ids, with_rows
from engine.core.table import (
    MADE_ROW_IDS,
    BlankedCells,
    Guess,
    Levels,
    NumberColumn,
    Table,
    TextColumn,
    number_columns,
    unique_names,
)
from engine.core.text import Plural, Text, listing, shorten
from engine.stats.prepare.steps.base import TableStep

NAME = "matrix"
OBSERVATIONS = IntegerParameter[int | None](
    "observations",
    Text("Observations"),
    Text("How many rows the matrix was computed from. Bartlett's test and parallel analysis need it."),
    None,
    3,
    1_000_000_000,
)
# Papers add a few rows or columns of means and the like. A larger matrix would take minutes to decompose.
MOST_EXTRA, MOST_VARIABLES = 6, 5000
# No table that was laid out for reading has more variables.
MOST_PRINTED = 200
# Mirrored cells, and a diagonal of ones, agree to this share unless they are different numbers.
ROUNDING = 2e-3
# Reliabilities stand on the diagonal in brackets, which are read as a minus sign. None is lower than this.
LOWEST_RELIABILITY = 0.4
_NAMES = Guess(Role.LABEL, Text("it names the rows of the matrix."))
_NUMBERED = re.compile(r"[(\[]?(\d{1,3})(?:[.)\]:]\s*|\s+|$)(.*)", re.DOTALL)
_DESCRIPTIVE = re.compile(
    r"m|means?|sd|stdev|std\w*|standarddeviations?|n|nobs|center|α|\w*alpha|cr|ave|min|max|range|평균|표준편차|왜도|첨도"
)
_MADE_UP = re.compile(r"Column \d+")
_COEFFICIENT = re.compile(r"Pearson\S* (?:Correlation|r|상관 ?(?:계수)?)|Correlation Coefficient|상관 ?계수")
_DISTANCE = re.compile(r"dist|dissim|diverg|bray|fst|거리", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class SymmetricMatrix:
    """A correlation or covariance matrix that was found in a table."""

    names: list[str]
    # Each variable's row in the table, or -1; and its column. A triangle may lack the one or the other.
    rows: list[int]
    columns: list[NumberColumn | None]
    # With both triangles and the diagonal: (p, p). Mirrored cells may still disagree.
    values: Matrix


class AsMatrix(TableStep):
    """Leaves the whole matrix, after a column of its names. engine/stats/pca/from_matrix.py decomposes it."""

    title, parameters = Text("correlation or covariance matrix"), (OBSERVATIONS,)
    is_idempotent = True
    purpose, formula = Text("Other kinds of table"), ""
    explanation = Text("Decompose the table itself, as when a paper gives the correlations but not the data.")

    def notice(self, table: Table) -> Notice:
        why = Text(
            "its rows are its columns again, so it is decomposed as it stands. "
            "There are eigenvalues, weights and loadings, but no scores."
        )
        return Notice(Text("The table is a correlation or covariance matrix"), why, as_rows(Recipe()))

    def sentence(self) -> Text:
        if count := OBSERVATIONS.of(self.values):
            return Text(
                "The table was taken as the covariances or correlations of {n:,} observations.", n=count
            )
        return Text("The table was taken as a matrix of covariances or correlations.")

    def apply(self, table: Table, recipe: Recipe) -> Table:
        if (found := find_matrix(table := _coefficients(table))) is None:
            raise InputError(Text("The table is not a correlation or covariance matrix."), as_rows(recipe))
        names, values = found.names, found.values
        if len(unequal := np.argwhere(~_is_mirrored(values))):
            first, second = (shorten(names[index]) for index in unequal[0])
            message = Text(
                "The matrix is not symmetric: it has two values for {first} and {second}.",
                first=first,
                second=second,
            )
            raise InputError(message, as_rows(recipe))
        heading = unique_names([*names, "Variable"])[-1]
        label_id, *made = made_ids([heading, *names], table.by_id)
        ids = [column.id if column else key for column, key in zip(found.columns, made, strict=True)]
        label = TextColumn(label_id, heading, Levels(np.arange(len(names), dtype=np.int32), names), _NAMES)
        taken = {*found.columns}
        others = [c.name for c in table.columns if isinstance(c, NumberColumn) and c not in taken]
        notices = [notice for notice in table.read_notices if not isinstance(notice, Suggestion)]
        if others:
            what = Plural(
                "{names} is left out", "{names} are left out", len(others), names=listing(others, 3)
            )
            notices.append(Notice(what, Text("only the matrix itself is analysed."), routine=True))
        row_ids = np.append(table.row_ids, MADE_ROW_IDS)[found.rows]
        return replace(
            table,
            columns=(label, *number_columns(ids, names, (values + values.T) / 2)),
            row_ids=table.row_ids if np.array_equal(row_ids, table.row_ids) else row_ids,
            read_notices=tuple(notices),
            blanked=BlankedCells(),
        )


def evident_matrix(table: Table) -> list[StepSettings]:
    if not (found := find_matrix(_coefficients(table))):
        return []
    # R writes the number of observations in every row, and so do some papers.
    counts = (
        int(column.low)
        for column in table.columns
        if isinstance(column, NumberColumn)
        and _key(column.name) in ("n", "nobs")
        and column not in found.columns
        if column.low == column.high
    )
    count = next(filter(OBSERVATIONS.accepts, counts), None)
    return [StepSettings(NAME, {OBSERVATIONS.name: count} if count else {})]


def matrix_step(recipe: Recipe) -> StepSettings | None:
    """Return the step that says that the table is a matrix, if it is switched on."""
    return next((step for step in recipe.steps if step.enabled and step.name == NAME), None)


def as_rows(recipe: Recipe) -> Remedy:
    steps = tuple(step for step in recipe.steps if step.name != NAME)
    return Remedy(Text("Treat it as rows of data"), recipe={"steps": steps})


def no_rows() -> InputError:
    return InputError(Text("This needs rows of data, and the table is a correlation or covariance matrix."))


def is_correlation(values: Matrix) -> bool:
    return bool(np.allclose(values.diagonal(), 1, rtol=ROUNDING, atol=0))


def _coefficients(table: Table) -> Table:
    """Leave out the rows of p and N that SPSS prints, or a header 1, 2, 3 that was read as a row."""
    if not 2 < len(table) <= 3 * min(len(table.columns), MOST_PRINTED):
        return table
    for column in table.columns[:3]:
        if isinstance(column, TextColumn) and len(column.levels.names) <= 3:
            rows = np.flatnonzero([bool(_COEFFICIENT.fullmatch(text)) for text in column.texts(slice(None))])
            if 1 < len(rows) < len(table):
                return with_rows(table, rows)
    ends = [column.text(0) for column in table.columns[-2:] if _MADE_UP.fullmatch(column.name)]
    is_header = ends == [str(len(table) - 2), str(len(table) - 1)]
    return with_rows(table, np.arange(1, len(table))) if is_header else table


def find_matrix(table: Table) -> SymmetricMatrix | None:
    """Pair rows with columns by name, or else by position, and see whether their cells make such a matrix."""
    if not 2 <= len(table) <= MOST_VARIABLES or abs(len(table.columns) - len(table)) > MOST_EXTRA:
        return None
    columns = [column for column in table.columns if isinstance(column, NumberColumn)]
    texts = (c for c in table.columns if isinstance(c, TextColumn) and 2 * len(c.levels.names) > len(table))
    labels = naming.texts(slice(None)) if (naming := next(texts, None)) else [""] * len(table)
    titles = [column.name for column in columns]
    named = _without_blank(_paired_by_name(labels, titles), columns)
    if len(pairs := named or _paired_by_position(labels, titles)) < 2 or (not named and len(pairs) < 3):
        return None
    may_be_distances = bool(_DISTANCE.search(f"{table.name} {naming.name if naming else ''}"))
    # A triangle without its diagonal needs no row for one end, and no column for the other.
    before = [(_neighbour(labels, pairs[0][0] - 1), _neighbour(titles, pairs[0][1] - 1))]
    after = [(_neighbour(labels, pairs[-1][0] + 1), _neighbour(titles, pairs[-1][1] + 1))]
    for tried in (before + pairs + after, before + pairs, pairs + after, pairs):
        rows = [row for row, _ in tried]
        own = [columns[position] if position >= 0 else None for _, position in tried]
        # The first cells rule out nearly every table of data, at no cost.
        if _completed(_cells(rows[:4], own[:4]), may_be_distances, bool(named), is_part=True) is None:
            continue
        if (values := _completed(_cells(rows, own), may_be_distances, bool(named))) is not None:
            names = [_name(labels[r] if r >= 0 else "", titles[c] if c >= 0 else "") for r, c in tried]
            return SymmetricMatrix(unique_names(names), rows, own, values)
    return None


def _cells(rows: list[int], columns: list[NumberColumn | None]) -> Matrix:
    blank = np.full(len(rows), np.nan)
    return np.array([np.append(c.values, np.nan)[rows] if c else blank for c in columns]).T


def _split(name: str) -> tuple[str, str]:
    """Split "3. Self-esteem" into its number and the rest. Either may be blank."""
    found = _NUMBERED.fullmatch(name)
    return (found[1], found[2]) if found else ("", name)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _name(label: str, title: str) -> str:
    """The column's name, unless that is only the number of a row, or the reader made it up."""
    is_worded = _split(title)[1] and not _MADE_UP.fullmatch(title)
    return title if is_worded else _split(label)[1] or title or label


def _paired_by_name(labels: list[str], titles: list[str]) -> list[tuple[int, int]]:
    """Return (row, column) for each variable that has both, if about all the rows do."""
    by_key = {like(title): at for like in (_key, str) for at, title in enumerate(titles) if like(title)}
    paired = {}
    for row, label in enumerate(labels):
        number, rest = _split(label)
        if keys := [key for key in (label, _key(label), _key(rest), number) if key in by_key]:
            paired[by_key[keys[0]]] = row
    is_most = len(paired) >= max(len(labels) - MOST_EXTRA, len(labels) / 2, 2)
    return [(row, position) for position, row in paired.items()] if is_most else []


def _without_blank(pairs: list[tuple[int, int]], columns: list[NumberColumn]) -> list[tuple[int, int]]:
    """A constant has no correlations, so programs leave its row and its column blank."""

    def is_blank(row: int, position: int) -> bool:
        own = columns[position]
        if own.missing < len(own.values) - (own.values[row] == 1):
            return False
        return all(np.isnan(other.values[row]) for other in columns if other is not own)

    return [pair for pair in pairs if not is_blank(*pair)]


def _paired_by_position(labels: list[str], titles: list[str]) -> list[tuple[int, int]]:
    rows, columns = ([at for at in range(len(own)) if _neighbour(own, at) >= 0] for own in (labels, titles))
    numbered = [position for position in columns if not _split(titles[position])[1]]
    # A spare column at the start numbers the rows.
    columns = numbered if len(numbered) >= len(rows) - 1 else columns[len(columns) == len(rows) + 1 :]
    return list(zip(rows, columns, strict=False)) if 0 <= len(rows) - len(columns) <= 1 else []


def _neighbour(names: list[str], position: int) -> int:
    """Return the position, or -1 if there is no such row or column, or it holds means or the like."""
    return (
        position if 0 <= position < len(names) and not _DESCRIPTIVE.fullmatch(_key(names[position])) else -1
    )


def _is_mirrored(values: Matrix) -> Mask:
    return np.isclose(values, values.T, rtol=ROUNDING, atol=1e-9 * values.diagonal().min())


def _completed(cells: Matrix, may_be_distances: bool, is_named: bool, is_part: bool = False) -> Matrix | None:
    """Return the whole matrix, or None unless its cells could be covariances: (p, p) -> (p, p)."""
    below, diagonal = np.tri(len(cells), k=-1, dtype=bool), cells.diagonal()
    halves = [np.isnan(cells[below]), np.isnan(cells.T[below])]
    # Programs write the unused triangle as zeros, too.
    unused = [not np.nan_to_num(half[below]).any() for half in (cells, cells.T)]
    if all(unused):
        return cells if is_part else None
    if any(gaps.any() and not is_unused for gaps, is_unused in zip(halves, unused, strict=True)):
        return None
    values = np.where(below.T if unused[0] else below, cells, cells.T) if any(unused) else cells.copy()
    has_no_diagonal = np.isnan(diagonal).all()
    has_reliabilities = any(unused) and ((diagonal >= -1) & (diagonal <= -LOWEST_RELIABILITY)).all()
    # The reader takes the lone 1 at the top of a bare triangle for a title.
    lacks_first_line = not is_named and np.isnan(diagonal[0]) and (diagonal[1:] == 1).all()
    if has_no_diagonal or has_reliabilities or lacks_first_line:
        np.fill_diagonal(values, 1)
    if not (values.diagonal() > 0).all():
        return None
    deviations = np.sqrt(values.diagonal())
    correlations = values / np.outer(deviations, deviations)
    if (np.abs(correlations) > 1 + ROUNDING).any():
        return None
    if is_part:
        return values
    is_marked = is_named and is_correlation(cells)
    # Named correlations with a slip in one cell are refused by the step, and not fitted as rows.
    if not _is_mirrored(values).all():
        return values if is_marked and _is_mirrored(values)[below].mean() > 0.5 else None
    is_padded = any(is_unused and not gaps.all() for gaps, is_unused in zip(halves, unused, strict=True))
    if is_padded and not is_correlation(cells):
        return None
    # Distances are never negative, and a triangle of them is seldom positive definite by chance.
    if (has_no_diagonal and (values >= 0).all()) or (any(unused) and not is_named):
        is_definite = np.linalg.eigvalsh(correlations)[0] > 0
        return values if is_definite and not (has_no_diagonal and may_be_distances) else None
    return values
