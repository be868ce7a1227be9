"""What has been done to a table by hand, and what that leaves of the notices of reading it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import Notice, Spot
from engine.core.recipe import RowSet
from engine.core.text import Plural, Text, listing

# Nobody corrects more cells than this one by one, so a notice of more follows only their columns.
MOST_SPOTS = 1000


@dataclass(frozen=True)
class Handiwork:
    # How many rows were read. They have the ids below this; a table that was typed from nothing has none.
    rows_read: int = 0
    # By column id, the rows whose cell has been changed.
    cells: Mapping[int, RowSet] = field(default_factory=dict)
    deleted_rows: int = 0
    deleted_columns: tuple[str, ...] = ()


def spots(rows_by_column: Iterable[tuple[int, Indices]]) -> tuple[Spot, ...]:
    """Return what a notice about these cells is about."""
    found = [(column, rows) for column, rows in rows_by_column if len(rows)]
    if sum(len(rows) for _, rows in found) <= MOST_SPOTS:
        return tuple((column, row) for column, rows in found for row in rows.tolist())
    return tuple((column, None) for column, _ in found) if len(found) <= MOST_SPOTS else ()


def still_standing(
    findings: Iterable[Notice], work: Handiwork, columns: Collection[int], row_ids: Indices
) -> Iterator[Notice]:
    """Drop each notice whose cells have all been changed or deleted, and amend it if some have."""
    is_as_read = not (work.cells or work.deleted_rows or work.deleted_columns)
    for notice in findings:
        if is_as_read or not notice.about:
            yield notice
            continue
        rows = np.array([row for _, row in notice.about if row is not None], np.int64)
        present = {None, *row_ids[RowSet(rows).mask(row_ids)].tolist()}
        settled = sum(
            row not in present or (column is not None and not _is_untouched(column, row, work, columns))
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


def _is_untouched(column: int, row: int | None, work: Handiwork, columns: Collection[int]) -> bool:
    if row is None or column not in work.cells:
        return column in columns
    written = work.cells[column].ids
    return column in columns and row not in written[np.searchsorted(written, row) :][:1]


def handiwork_notices(work: Handiwork, names: Mapping[int, str]) -> Iterator[Notice]:
    """A report must not pass an edited table off as the file. `names` are those of the edited columns."""
    if not work.rows_read:
        return
    if count := sum(len(work.cells[column]) for column in names):
        what = Plural("{n:,} cell was edited by hand", "{n:,} cells were edited by hand", count)
        why = Text("the table differs from its source in {names}.", names=listing(list(names.values())))
        yield Notice(what, why, routine=True)
    if work.deleted_rows:
        what = Plural("{n:,} row was deleted by hand", "{n:,} rows were deleted by hand", work.deleted_rows)
        why = Plural("the source has {n:,} row.", "the source has {n:,} rows.", work.rows_read)
        yield Notice(what, why, routine=True)
    if gone := work.deleted_columns:
        what = Plural("{n:,} column was deleted by hand", "{n:,} columns were deleted by hand", len(gone))
        yield Notice(what, Text("the table no longer has {names}.", names=listing(gone)), routine=True)
