"""Tables with other rows or columns. Each shares the unchanged columns, and keeps ids as they were."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Indices, Mask, Vector, blocks, in_parallel
from engine.core.notices import InputError, Notice
from engine.core.recipe import Role
from engine.core.table import (
    MADE_COLUMN_IDS,
    MADE_ROW_IDS,
    BlankedCells,
    Column,
    Guess,
    Levels,
    NumberColumn,
    Table,
    TextColumn,
    as_matrix,
    end_to_end,
    exact_text,
    number_columns,
    unique_names,
    without_unused,
)
from engine.core.text import Text

ADDED_GROUP = Guess(Role.GROUP, Text("a group can colour the plot, but never enters the fit."))


def with_rows(table: Table, rows: Indices) -> Table:
    """Return the rows at these positions. Roles stay as guessed, so every part has the same variables."""
    return _rearranged(table, rows, table.row_ids[rows])


def with_blank_rows(table: Table, before: int, count: int = 1) -> Table:
    """Return the table with empty rows put in at a position."""
    places, first_id = np.full(count, before), _last_row_id(table) + 1
    row_ids = np.insert(table.row_ids, places, np.arange(first_id, first_id + count))
    return _rearranged(table, np.insert(np.arange(len(table)), places, -1), row_ids)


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


def made_ids(names: Sequence[str], taken: Collection[int] = ()) -> list[int]:
    """Return the ids of the columns that a table step makes under these names."""
    ids, used = [], set(taken)
    for name in names:
        key = zlib.crc32(name.encode(errors="replace"))
        while (made := MADE_COLUMN_IDS + key % MADE_COLUMN_IDS) in used:
            key += 1
        used.add(made)
        ids.append(made)
    return ids


def without_columns(table: Table, ids: Collection[int]) -> Table:
    kept = tuple(column for column in table.columns if column.id not in ids)
    if not kept:
        raise InputError(Text("A table needs at least one column."))
    gone = [column.name for column in table.columns if column.id in ids and column.missing < len(table)]
    log = replace(table.edit_log, deleted_columns=(*table.edit_log.deleted_columns, *gone))
    return replace(with_only(table, kept), edit_log=log, spent_column_id=last_column_id(table))


def with_only(table: Table, columns: tuple[Column, ...]) -> Table:
    """Return the table with these of its columns, and no blanked cell of the others."""
    if len(columns) == len(table.columns):
        return replace(table, columns=columns)
    blanked = table.blanked.where(np.isin(table.blanked.column_ids, [column.id for column in columns]))
    return replace(table, columns=columns, blanked=blanked)


def with_replaced(table: Table, columns: Sequence[Column]) -> Table:
    """Put each column in the place of the one with its id."""
    by_id = {column.id: column for column in columns}
    return replace(table, columns=tuple(by_id.get(column.id, column) for column in table.columns))


def with_blanked(table: Table, columns: Sequence[Column]) -> Table:
    """Put these columns in, and keep the text of each cell that is missing in them but was not before."""
    parts = [table.blanked]
    for new in columns:
        old = table.by_id[new.id]
        rows = np.flatnonzero(is_missing_in(new) & ~is_missing_in(old))
        if isinstance(old, NumberColumn):
            values, codes = np.unique(old.values[rows], return_inverse=True)
            texts = Levels(codes, list(map(exact_text, values.tolist())))
        else:
            texts = Levels(old.levels.codes[rows], old.levels.names)
        parts.append(BlankedCells.in_column(new.id, table.row_ids[rows], texts))
    return replace(with_replaced(table, columns), blanked=BlankedCells.union(parts)) if columns else table


def is_missing_in(column: Column) -> Mask:
    return np.isnan(column.values) if isinstance(column, NumberColumn) else column.levels.codes < 0


def with_notices(table: Table, *notices: Notice) -> Table:
    return replace(table, read_notices=(*table.read_notices, *notices))


def levels_at(levels: Levels, rows: Indices) -> Levels:
    """Return the cells at these positions, missing at -1, without the names that none of them has."""
    return without_unused(Levels(np.append(levels.codes, -1)[rows], levels.names))


def merged_levels(parts: Sequence[Levels]) -> Levels:
    """Concatenate columns of categories, in which equal names are one category."""
    whole = end_to_end(parts)
    codes = {name: code for code, name in enumerate(dict.fromkeys(whole.names))}
    return Levels(np.array([*map(codes.get, whole.names), -1], np.int32)[whole.codes], list(codes))


def _rearranged(table: Table, rows: Indices, row_ids: Indices) -> Table:
    """Return the rows at these positions, with a blank one for each -1."""
    numeric = [column for column in table.columns if isinstance(column, NumberColumn)]
    store, blank = np.empty((len(numeric), len(rows))), np.flatnonzero(rows < 0)

    def gather(part: slice) -> None:
        as_matrix(numeric[part]).T.take(rows, axis=1, out=store[part], mode="clip")
        store[part, blank] = np.nan

    in_parallel(gather, blocks(len(numeric), max(len(rows), len(table))))
    ids, names, guesses = ([c.id for c in numeric], [c.name for c in numeric], [c.guess for c in numeric])
    made = iter(number_columns(ids, names, store, guesses))
    columns = tuple(
        replace(column, levels=levels_at(column.levels, rows))
        if isinstance(column, TextColumn)
        else next(made)
        for column in table.columns
    )
    return replace(table, columns=columns, row_ids=row_ids, spent_row_id=_last_row_id(table))


def _last_row_id(table: Table) -> int:
    return int(table.row_ids.max(initial=table.spent_row_id, where=table.row_ids < MADE_ROW_IDS))


def last_column_id(table: Table) -> int:
    return max(table.spent_column_id, max((key for key in table.by_id if key < MADE_COLUMN_IDS), default=0))
