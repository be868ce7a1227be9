"""Tables with other rows or columns. Each shares the unchanged columns, and keeps ids as they were."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Indices, Vector
from engine.notices import InputError
from engine.recipe import Role
from engine.tables.table import (
    Column,
    Guess,
    Levels,
    NumberColumn,
    Table,
    TextColumn,
    number_columns,
    unique_names,
)
from engine.text import Text

ADDED_GROUP = Guess(Role.GROUP, Text("a group can colour the plot, but never enters the fit."))


def with_rows(table: Table, rows: Indices) -> Table:
    """Return the rows at these positions. Roles stay as guessed, so every part has the same variables."""
    numeric = [column for column in table.columns if isinstance(column, NumberColumn)]
    store = np.empty((len(numeric), len(rows)))
    for column, target in zip(numeric, store, strict=True):
        column.values.take(rows, out=target)
    return _with_cells(table, store, rows, table.row_ids[rows])


def with_blank_rows(table: Table, before: int, count: int = 1) -> Table:
    """Return the table with empty rows put in at a position."""
    numeric = [column for column in table.columns if isinstance(column, NumberColumn)]
    store = np.empty((len(numeric), len(table) + count))
    for column, target in zip(numeric, store, strict=True):
        target[:before], target[before + count :] = column.values[:before], column.values[before:]
    store[:, before : before + count] = np.nan
    places, first_id = np.full(count, before), _last_row_id(table) + 1
    row_ids = np.insert(table.row_ids, places, np.arange(first_id, first_id + count))
    return _with_cells(table, store, np.insert(np.arange(len(table)), places, -1), row_ids)


def with_column(table: Table, name: str, cells: Levels | Vector, before: int | None = None) -> Table:
    """Add a group or a variable, by default as the last column. A name that is taken gets a number."""
    return with_columns(table, [new_column(name, cells)], before)


def new_column(name: str, cells: Levels | Vector) -> Column:
    """Return a group or a variable that belongs to no table yet."""
    if isinstance(cells, Levels):
        return TextColumn(0, name, cells, ADDED_GROUP)
    return number_columns([0], [name], np.array([cells], float))[0]


def with_columns(table: Table, columns: Sequence[Column], before: int | None = None) -> Table:
    """Add columns from elsewhere, under new ids and names of their own."""
    names = unique_names([column.name for column in (*table.columns, *columns)])[len(table.columns) :]
    first_id = last_column_id(table) + 1
    added = [replace(column, id=first_id + n, name=names[n]) for n, column in enumerate(columns)]
    place = len(table.columns) if before is None else before
    return replace(table, columns=(*table.columns[:place], *added, *table.columns[place:]))


def without_columns(table: Table, ids: Collection[int]) -> Table:
    kept = tuple(column for column in table.columns if column.id not in ids)
    if not kept:
        raise InputError(Text("A table needs at least one column."))
    gone = [column.name for column in table.columns if column.id in ids and column.missing < len(table)]
    work = replace(table.handiwork, deleted_columns=(*table.handiwork.deleted_columns, *gone))
    return replace(table, columns=kept, handiwork=work, spent_column_id=last_column_id(table))


def with_replaced(table: Table, columns: Sequence[Column]) -> Table:
    """Put each column in the place of the one with its id."""
    by_id = {column.id: column for column in columns}
    return replace(table, columns=tuple(by_id.get(column.id, column) for column in table.columns))


def levels_at(levels: Levels, rows: Indices) -> Levels:
    """Return the cells at these positions, missing at -1, without the names that none of them has."""
    return without_unused(Levels(np.append(levels.codes, -1)[rows], levels.names))


def without_unused(levels: Levels) -> Levels:
    used = levels.counts() > 0
    if used.all():
        return Levels(levels.codes.astype(np.int32, copy=False), levels.names)
    recode = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
    return Levels(recode[levels.codes], [levels.names[code] for code in np.flatnonzero(used).tolist()])


def _with_cells(table: Table, store: np.ndarray, text_rows: Indices, row_ids: Indices) -> Table:
    """Give the numeric columns the rows of `store`, and the text columns their cells at `text_rows`."""
    numeric = [column for column in table.columns if isinstance(column, NumberColumn)]
    made = iter(number_columns([c.id for c in numeric], [c.name for c in numeric], store))
    columns: list[Column] = []
    for column in table.columns:
        if isinstance(column, TextColumn):
            columns.append(replace(column, levels=levels_at(column.levels, text_rows)))
        else:
            new = next(made)
            columns.append(new if new.guess is column.guess else replace(new, guess=column.guess))
    return replace(table, columns=tuple(columns), row_ids=row_ids, spent_row_id=_last_row_id(table))


def _last_row_id(table: Table) -> int:
    return int(table.row_ids.max(initial=table.spent_row_id))


def last_column_id(table: Table) -> int:
    return max(table.spent_column_id, max(table.by_id, default=0))
