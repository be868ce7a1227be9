"""The record of a table's edits, and its effect on the table's notices."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import CellRef, Notice
from engine.core.recipe import RowSet
from engine.core.text import Plural, Text, listing

# Nobody corrects more cells than this one by one, so a notice of more follows only their columns.
MOST_CELL_REFS = 1000


@dataclass(frozen=True)
class EditLog:
    """How a table differs from what was read."""

    # How many rows were read. They have the ids below this; a table that was typed from nothing has none.
    rows_read: int = 0
    # By column id, the rows whose cell has been changed.
    cells: Mapping[int, RowSet] = field(default_factory=dict)
    deleted_rows: int = 0
    deleted_columns: tuple[str, ...] = ()


def cell_refs(rows_by_column: Iterable[tuple[int, Indices]]) -> tuple[CellRef, ...]:
    """List these cells for `Notice.about`; where they are too many, only their columns."""
    found = [(column, rows) for column, rows in rows_by_column if len(rows)]
    if sum(len(rows) for _, rows in found) <= MOST_CELL_REFS:
        return tuple((column, row) for column, rows in found for row in rows.tolist())
    return tuple((column, None) for column, _ in found) if len(found) <= MOST_CELL_REFS else ()


def current_notices(
    read_notices: Iterable[Notice], log: EditLog, columns: Collection[int], row_ids: Indices
) -> Iterator[Notice]:
    """Drop each notice whose cells have all been changed or deleted, and amend it if some have."""
    is_as_read = not (log.cells or log.deleted_rows or log.deleted_columns)
    for notice in read_notices:
        if is_as_read or not notice.about:
            yield notice
            continue
        rows = np.array([row for _, row in notice.about if row is not None], np.int64)
        present = {None, *row_ids[RowSet(rows).mask(row_ids)].tolist()}
        settled = sum(
            row not in present or (column is not None and not _is_untouched(column, row, log, columns))
            for column, row in notice.about
        )
        if not settled or (not len(rows) and settled < len(notice.about)):
            yield notice
        elif settled < len(notice.about):
            what = Plural(
                "{what} ({n:,} cell since edited)",
                "{what} ({n:,} cells since edited)",
                settled,
                what=notice.what,
            )
            yield replace(notice, what=what)


def _is_untouched(column: int, row: int | None, log: EditLog, columns: Collection[int]) -> bool:
    if row is None or column not in log.cells:
        return column in columns
    written = log.cells[column].ids
    return column in columns and row not in written[np.searchsorted(written, row) :][:1]


def edit_notices(log: EditLog, names: Mapping[int, str]) -> Iterator[Notice]:
    """A report must not pass an edited table off as the file. `names` are those of the edited columns."""
    if not log.rows_read:
        return
    if count := sum(len(log.cells[column]) for column in names):
        what = Plural("{n:,} cell was edited by hand", "{n:,} cells were edited by hand", count)
        why = Text("the table differs from its source in {names}.", names=listing(list(names.values())))
        yield Notice(what, why, routine=True)
    if log.deleted_rows:
        what = Plural("{n:,} row was deleted by hand", "{n:,} rows were deleted by hand", log.deleted_rows)
        why = Plural("the source has {n:,} row.", "the source has {n:,} rows.", log.rows_read)
        yield Notice(what, why, routine=True)
    if gone := log.deleted_columns:
        what = Plural("{n:,} column was deleted by hand", "{n:,} columns were deleted by hand", len(gone))
        yield Notice(what, Text("the table no longer has {names}.", names=listing(gone)), routine=True)
