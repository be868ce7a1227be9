"""The steps `diff` and `log-returns`: each variable's change from one time to the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import InputError, Remedy
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import with_rows
from engine.core.table import Column, NumberColumn, Table, number_columns, role_of
from engine.core.text import Text, listing, shorten
from engine.io.cells.dates import instants, time_ranks
from engine.io.dependent_rows import MOST_CANDIDATES, coarsest_first, level_codes, series_key
from engine.io.roles import DATES, YEARS
from engine.stats.prepare.steps.base import COLUMNS, Quote, StepScript, TableStep
from engine.stats.prepare.steps.computed import column_named


def series_columns(table: Table, recipe: Recipe, rows: Indices) -> tuple[list[Column], list[Column]]:
    """Return the columns of the time, and that of the subject, as far as these rows show them."""
    labels = table.with_role(recipe, Role.GROUP, Role.LABEL)[:MOST_CANDIDATES]
    dates = [column for column in labels if column.guess in (DATES, YEARS)]
    clock = coarsest_first(table.with_role(recipe, Role.TIME) or dates[:1])
    if subjects := table.with_role(recipe, Role.SUBJECT):
        # Of patients and their samples, each sample has a series of its own.
        return clock, [max(subjects, key=lambda column: int(level_codes(column, rows).max()))]
    others = [column for column in labels if column not in clock]
    times = _times(clock, rows)
    known = times >= 0
    key = series_key(others, rows[known], times[known]) if clock and known.any() else None
    return clock, [key] if key else []


def _times(clock: Sequence[Column], rows: Indices) -> Indices:
    """Rank the rows in time, with -1 where it is unknown. Without a clock they are in order."""
    if not clock:
        return np.arange(len(rows))
    parts = np.column_stack([instants(column, rows) for column in clock])
    return np.where(np.isnan(parts).any(axis=1), -1, time_ranks(parts))


def series_order(
    clock: Sequence[Column], subjects: Sequence[Column], rows: Indices
) -> tuple[Indices, Indices, Indices]:
    """Sort the rows that have a time by subject and time. Return them, their subjects and their times."""
    times = _times(clock, rows)
    units = level_codes(subjects[0], rows) if subjects else np.zeros(len(rows), np.int64)
    order = np.argsort(units * (len(rows) + 1) + times, kind="stable")
    order = order[times[order] >= 0]
    return rows[order], units[order], times[order]


class Difference(TableStep):
    """Subtracts from each row the one before it in time. The first row of each subject goes."""

    title, parameters = Text("changes"), (COLUMNS,)
    explanation = Text(
        "Series that trend all look correlated. Their changes show what really moves together."
    )
    purpose = Text("Series")
    formula: ClassVar[str] = "$x_t - $x_{t - 1}"
    of_logarithms: ClassVar[bool] = False

    def bound(self, table: Table, recipe: Recipe) -> Self:
        """Supplementary numbers change too where they can, so that they stay comparable."""
        columns = [column_named(table, name) for name in COLUMNS.of(self.values)] or [
            column
            for column in table.with_role(recipe, Role.VARIABLE, Role.SUPPLEMENTARY)
            if isinstance(column, NumberColumn)
            and (not self.of_logarithms or column.low > 0 or role_of(column, recipe) is Role.VARIABLE)
        ]
        if words := [column.name for column in columns if not isinstance(column, NumberColumn)]:
            raise InputError(Text("{name} holds text, so it cannot be a variable.", name=shorten(words[0])))
        clock, subjects = series_columns(table, recipe, np.arange(len(table)))
        parts = {COLUMNS.name: columns, "time": clock, "subject": subjects}
        return replace(self, values={key: [column.name for column in own] for key, own in parts.items()})

    def _series(self, table: Table) -> tuple[list[Column], list[Column]]:
        clock, subjects = (
            [column_named(table, name) for name in self.values[k]] for k in ("time", "subject")
        )
        return clock, subjects

    def apply(self, table: Table, recipe: Recipe) -> Table:
        named, (clock, subjects) = set(COLUMNS.of(self.values)), self._series(table)
        columns = [c for c in table.columns if c.name in named and isinstance(c, NumberColumn)]
        if self.of_logarithms and (bad := [column for column in columns if column.low <= 0]):
            names = listing([column.name for column in bad])
            steps = tuple(replace(s, name="diff") if s.name == "log-returns" else s for s in recipe.steps)
            raise InputError(
                Text("There is no logarithm of the zero or negative values in {names}.", names=names),
                Remedy(Text("Take plain changes"), recipe={"steps": steps}),
            )
        order, units, times = series_order(clock, subjects, np.arange(len(table)))
        follows = np.diff(units) == 0
        if len(tied := order[1:][follows & (np.diff(times) == 0)]):
            time = listing([column.text(int(tied[0])) for column in clock])
            raise InputError(
                Text("Two rows have the time {time}. Name a subject, or average them.", time=time)
            )
        before = np.full(len(table), -1)
        before[order[1:][follows]] = order[:-1][follows]
        if not len(rows := np.flatnonzero(before >= 0)):
            raise InputError(Text("No row has an earlier one to compare with."))
        store, before = np.empty((len(columns), len(rows))), before[rows]
        for column, changes in zip(columns, store, strict=True):
            values = np.log(column.values) if self.of_logarithms else column.values
            with np.errstate(over="ignore"):
                np.subtract(values[rows], values[before], out=changes)
        ids = [column.id for column in columns]
        made: dict[int, Column] = dict(
            zip(
                ids,
                number_columns(ids, [c.name for c in columns], store, [c.guess for c in columns]),
                strict=True,
            )
        )
        rest = with_rows(replace(table, columns=tuple(c for c in table.columns if c.id not in made)), rows)
        made |= rest.by_id
        return replace(rest, columns=tuple(made[key] for key in table.by_id))

    def sentence(self) -> Text:
        names = listing(COLUMNS.of(self.values), 12) if COLUMNS.of(self.values) else Text("the variables")
        if self.of_logarithms:
            return Text(
                "The values of {names} were replaced by their log returns, in order of time.", names=names
            )
        return Text("The values of {names} were replaced by their changes, in order of time.", names=names)

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        clock, subjects = self._series(table)
        if not all(map(_sorts_as_written, clock)):
            return None
        time, subject, columns = (
            f"[{', '.join(map(quote, self.values[key]))}]" for key in ("time", "subject", COLUMNS.name)
        )
        values = "np.log(series[columns])" if self.of_logarithms else "series[columns]"
        by = f"series[{quote(subjects[0].name)}]" if subjects else "np.zeros(len(series))"
        lines = [
            f"columns = {columns}",
            f"series = data.dropna(subset={time} + {subject})" + f".sort_values({time})" * bool(clock),
            f"by_subject = {values}.groupby({by})",
            "data[columns] = by_subject.diff()",
            "data = data.loc[series.index[by_subject.cumcount() > 0]].sort_index()",
        ]
        return StepScript(lines, [name for names in self.values.values() for name in names])


def _sorts_as_written(column: Column) -> bool:
    if isinstance(column, NumberColumn):
        return True
    codes, rows = np.unique(column.levels.codes, return_index=True)
    rows = rows[codes >= 0]
    return bool((np.diff(instants(column, rows)[np.argsort(column.texts(rows))]) > 0).all())


class LogReturns(Difference):
    """The changes of the logarithms, for prices and whatever else grows by a percentage."""

    title, of_logarithms = Text("log returns"), True
    formula: ClassVar[str] = r"\text{ln}($x_t) - \text{ln}($x_{t - 1})"
    explanation = Text("For prices: the change of the logarithm, which is close to the relative change.")
