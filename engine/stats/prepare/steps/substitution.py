"""The steps that give a value to cells that were read as gaps: <0.5, >100, ND, and a dash for none.

Substituting half the limit is customary, and fair while few values are below it: see Hornung and Reed (1990),
Applied Occupational and Environmental Hygiene 5.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.notices import Notice, Remedy
from engine.core.recipe import Recipe, StepSettings
from engine.core.reshaping import with_replaced
from engine.core.table import MEASUREMENT, NumberColumn, Table, number_columns
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells.censored import is_not_detected, lower_limit, upper_limit
from engine.io.roles import CONSTANT, MOSTLY_EMPTY, guessed_again
from engine.stats.prepare.steps.base import COLUMNS, TableStep

# Beyond this share of censored cells, the substitute decides more of a column than its measurements do.
MOST_CENSORED = 0.5
_DASHES = frozenset("-–—−－ㅡ")
# Subtotals belong to tables that are made to be read. So many cells show whether they add up.
_SUMMED_ROWS, _SUMMED_COLUMNS = 200, 60
# The number that a cell's text gives, or None.
Reading = Callable[[str], float | None]


@dataclass(frozen=True, eq=False)
class MarkedCells:
    """The gaps of one column whose text has a certain meaning, with the number that each text gives."""

    column: NumberColumn
    rows: Indices
    numbers: Vector
    example: str

    @property
    def share(self) -> float:
        return len(self.rows) / (len(self.rows) + len(self.column.values) - self.column.missing)

    @property
    def are_counts(self) -> bool:
        return not (self.column.low < 0 or (self.column.values[:_SUMMED_ROWS] % 1 > 0).any())

    @property
    def is_plain(self) -> bool:
        """Whether there is one limit, and enough is measured for a substitute to matter little."""
        return bool((self.numbers == self.numbers[0]).all()) and self.share <= MOST_CENSORED


def marked_cells(table: Table, read: Reading, only_gaps: bool = True) -> list[MarkedCells]:
    numbers = np.array([read(text) for text in table.blanked.texts.names], float)
    if np.isnan(numbers).all():
        return []
    is_meant = ~np.isnan(numbers)
    found = []
    for key, (rows, texts) in table.blanked.by_column(table.row_ids).items():
        if isinstance(column := table.by_id.get(key), NumberColumn):
            own = is_meant[texts.codes] & (np.isnan(column.values[rows]) | (not only_gaps))
            if len(codes := texts.codes[own]):
                found.append(MarkedCells(column, rows[own], numbers[codes], texts.names[codes[0]]))
    return found


def below_a_limit(cell: str) -> float | None:
    """Return the limit of <0.5, and infinity for a word that gives none."""
    return np.inf if is_not_detected(cell) else lower_limit(cell)


def dash(cell: str) -> float | None:
    return 0.0 if cell in _DASHES else None


class Substitution(TableStep):
    """Fills the marked cells of the named columns, or of all. Their texts stay in the table's `blanked`."""

    purpose, parameters, formula = Text("Cells in words"), (COLUMNS,), ""
    is_idempotent = True
    # What the substitute is, to end a sentence.
    reason: ClassVar[Text]

    @abstractmethod
    def substitutes(self, table: Table) -> Iterator[tuple[MarkedCells, Vector | float]]: ...

    def own(self, table: Table) -> list[tuple[MarkedCells, Vector | float]]:
        named = set(COLUMNS.of(self.values))
        return [pair for pair in self.substitutes(table) if not named or pair[0].column.name in named]

    def apply(self, table: Table, recipe: Recipe) -> Table:
        if not (found := self.own(table)):
            return table
        columns = [cells.column for cells, _ in found]
        store = np.array([column.values for column in columns])
        for values, (cells, substitute) in zip(store, found, strict=True):
            values[cells.rows] = substitute
        ids, names, guesses = ([c.id for c in columns], [c.name for c in columns], [c.guess for c in columns])
        # Without these cells, a column may have seemed constant or mostly empty.
        return guessed_again(with_replaced(table, number_columns(ids, names, store, guesses)))

    def notice(self, table: Table) -> Notice | None:
        if not (found := self.own(table)):
            return None
        first, substitute = found[0]
        what = Plural(
            "{n:,} cell such as “{cell}” is given a value",
            "{n:,} cells such as “{cell}” are given values",
            sum(len(cells.rows) for cells, _ in found),
            cell=shorten(first.example),
        )
        why = Text(
            "in {names}; that one is {value}, {reason}.",
            names=listing([cells.column.name for cells, _ in found], 3),
            value=f"{np.ravel(substitute)[0]:g}",
            reason=self.reason,
        )
        return Notice(what, why, Remedy(Text("Treat them as missing")))

    def within(self, sentence: Text) -> Text:
        if names := COLUMNS.of(self.values):
            return Text("{sentence} This applies to {names}.", sentence=sentence, names=listing(names, 12))
        return sentence


class HalfLimit(Substitution):
    """Takes <0.5 as 0.25."""

    title, reason = Text("half the limit"), Text("half of its limit")
    explanation = Text("A cell such as <0.5 is a low value, not a gap: take half of its limit.")

    def substitutes(self, table: Table) -> Iterator[tuple[MarkedCells, Vector | float]]:
        return ((cells, cells.numbers / 2) for cells in marked_cells(table, lower_limit))

    def sentence(self) -> Text:
        return self.within(Text("Values below a stated limit were replaced by half of that limit."))


class AtLimit(Substitution):
    """Takes >100 as 100: the least that it can be, which leaves it among the highest."""

    title, reason = Text("upper limit"), Text("the least that it can be")
    explanation = Text("A cell such as >100 is a high value, not a gap: take its limit.")

    def substitutes(self, table: Table) -> Iterator[tuple[MarkedCells, Vector | float]]:
        return ((cells, cells.numbers) for cells in marked_cells(table, upper_limit))

    def sentence(self) -> Text:
        return self.within(Text("Values above a stated limit were replaced by that limit."))


class NotDetected(Substitution):
    """Gives every low cell of a column one value, so that two laboratories' limits cannot part the rows."""

    title, reason = Text("not detected"), Text("half the least value or limit of its column")
    explanation = Text("Take ND, <LOD and cells below any limit as half the least value of their column.")

    def bound(self, table: Table, recipe: Recipe) -> Self:
        """New rows get the values of the fitted table, whatever their own least values are."""
        low = marked_cells(table, below_a_limit, only_gaps=False)
        limits, taken = {c.column.id: c.numbers.min() for c in low}, {c.column.id: c.rows for c in low}
        named, halves = set(COLUMNS.of(self.values)), {}
        for column in table.columns:
            if isinstance(column, NumberColumn) and (not named or column.name in named):
                # An earlier step may have put halves of a limit among the measurements.
                measured = np.delete(column.values, taken[column.id]) if column.id in taken else column.values
                least = measured.min(where=measured > 0, initial=limits.get(column.id, np.inf))
                halves[column.name] = float(least) / 2 if np.isfinite(least) else np.nan
        return replace(self, values={**self.values, "halves": halves})

    def substitutes(self, table: Table) -> Iterator[tuple[MarkedCells, Vector | float]]:
        halves = self.values["halves"]
        return (
            (cells, halves.get(cells.column.name, np.nan)) for cells in marked_cells(table, below_a_limit)
        )

    def sentence(self) -> Text:
        return self.within(
            Text(
                "Values not detected were replaced by half the least positive value or limit of their column."
            )
        )


class DashIsZero(Substitution):
    """Takes - as 0, as official statistics mean it."""

    title, reason = Text("dash is zero"), Text("since a dash means none")
    explanation = Text("Among counts, a dash often means that there were none.")

    def substitutes(self, table: Table) -> Iterator[tuple[MarkedCells, Vector | float]]:
        return ((cells, 0.0) for cells in marked_cells(table, dash))

    def sentence(self) -> Text:
        return self.within(Text("Dashes were taken as zeros."))


def is_measured(column: NumberColumn) -> bool:
    """Tell whether it is a variable, or may be one once its gaps have values."""
    return column.guess in (MEASUREMENT, CONSTANT, MOSTLY_EMPTY)


def settings_for(name: str, chosen: list[MarkedCells], found: list[MarkedCells]) -> StepSettings:
    """With no column left out, none is named, so that the step also serves the other columns of new rows."""
    names = [cells.column.name for cells in chosen]
    return StepSettings(name, {} if len(chosen) == len(found) else {COLUMNS.name: names})


def plain_limits(table: Table) -> Iterator[StepSettings]:
    """Yield the steps for the columns that have one limit, and at most half of their cells beyond it."""
    for name, read in (("half-limit", lower_limit), ("at-limit", upper_limit)):
        found = marked_cells(table, read)
        if chosen := [cells for cells in found if cells.is_plain and is_measured(cells.column)]:
            yield settings_for(name, chosen, found)


def proven_zeros(table: Table) -> list[StepSettings]:
    """In such a table a ratio or a mean may have a dash too, where there was nothing to divide by."""
    found = marked_cells(table, dash)
    counts = [cells for cells in found if cells.are_counts]
    return (
        [settings_for("dash-is-zero", counts, found)] if counts and _totals_prove_zeros(table, found) else []
    )


def _totals_prove_zeros(table: Table, found: list[MarkedCells]) -> bool:
    """Tell whether a column is the sum of those beside it in every row, once dashes among them are zeros."""
    dashes = {cells.column.id: cells.rows for cells in found}
    columns = [column for column in table.columns if isinstance(column, NumberColumn)][:_SUMMED_COLUMNS]
    values = np.array([column.values[:_SUMMED_ROWS] for column in columns])
    is_dash = np.zeros(values.shape, bool)
    for own, column in zip(is_dash, columns, strict=True):
        rows = dashes.get(column.id, np.zeros(0, int))
        own[rows[rows < len(own)]] = True
    values[is_dash] = 0
    for cells, marks in ((values, is_dash), (values[::-1], is_dash[::-1])):
        for at, total in enumerate(cells[:-2]):
            # Of the next 2, 3, ... columns: (k, n).
            sums, has_dash = (np.cumsum(each[at + 1 :], axis=0)[1:] for each in (cells, marks))
            agrees = np.isclose(sums, total, rtol=1e-9) & (total > 0)
            holds = (agrees | np.isnan(sums + total) | ((sums == 0) & (total == 0))).all(axis=1)
            if (holds & (agrees.sum(axis=1) > 2) & (agrees & (has_dash > 0)).any(axis=1)).any():
                return True
    return False
