"""Typing and pasting into a table. Each function returns a new table that shares the unchanged columns."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from engine.core.arrays import Indices, Mask
from engine.core.notices import InputError
from engine.core.recipe import RowSet
from engine.core.reshaping import (
    is_missing_in,
    new_column,
    with_blank_rows,
    with_blanked,
    with_columns,
    with_replaced,
    with_rows,
)
from engine.core.table import (
    MEASUREMENT,
    BlankedCells,
    Column,
    Levels,
    NumberColumn,
    Table,
    TextColumn,
    number_columns,
    unique_names,
    without_unused,
)
from engine.core.text import Text, shorten, tr
from engine.io import roles
from engine.io.cells import is_missing, to_number
from engine.io.cells.censored import is_censored
from engine.io.cells.convert import relabelled
from engine.io.cells.decimals import guess_decimal
from engine.io.dependent_rows import with_subject_and_time
from engine.io.text.records import guess_separator, records

# Pasted cells are Python strings, which take far more memory and time than a file's.
MOST_PASTED_CELLS = 5_000_000


class NotNumberError(InputError):
    """A word was entered in a column of numbers."""

    def __init__(self, text: str, column: Column) -> None:
        super().__init__(
            Text(
                "“{text}” is not a number, and {name} holds numbers.",
                text=shorten(text),
                name=shorten(column.name),
            )
        )
        self.column = column


def empty_table(rows: int = 5, columns: int = 3) -> Table:
    return with_new_columns(Table(tr("New table"), (), np.arange(rows)), 0, columns)


def takes_whole(table: Table, text: str) -> bool:
    """Tell whether pasted text is a table of its own, and this one has no cell or name to lose to it."""
    if not all(c.missing == len(table) and re.fullmatch(r"x\d+", c.name) for c in table.columns):
        return False
    block = block_of(text[:1_000_000])
    return len(block) > 1 and len(block[0]) > 1


def with_new_columns(table: Table, before: int, number: int = 1) -> Table:
    taken = {column.name for column in table.columns}
    names = (name for n in count(len(table.columns) + 1) if (name := f"x{n}") not in taken)
    blank = replace(new_column("", np.full(len(table), np.nan)), guess=roles.EMPTY)
    return with_columns(table, [replace(blank, name=next(names)) for _ in range(number)], before)


def without_rows(table: Table, rows: Indices) -> Table:
    log, kept = table.edit_log, np.delete(np.arange(len(table)), rows)
    gone = table.row_ids[rows]
    log = replace(
        log,
        cells={key: RowSet(written.ids[~np.isin(written.ids, gone)]) for key, written in log.cells.items()},
        deleted_rows=log.deleted_rows + int(np.count_nonzero(gone < log.rows_read)),
    )
    blanked = table.blanked.where(~np.isin(table.blanked.row_ids, gone))
    worded = [c.id for c in table.columns if isinstance(c, TextColumn) and _has_words(c.texts(rows))]
    if not len(kept):
        # A table always has a row, so a blank one is left.
        table, kept = with_blank_rows(table, 0), np.arange(1)
    table = with_rows(replace(table, edit_log=log, blanked=blanked), kept)
    return _guessed_again(with_blanked(table, [_numeric_if_it_can_be(table.by_id[key]) for key in worded]))


def renamed(table: Table, column: Column, name: str) -> Table:
    name = " ".join(name.split())
    if name == column.name:
        return table
    if not name:
        raise InputError(Text("A column needs a name."))
    if any(other.name == name for other in table.columns):
        raise InputError(Text("There is already a column called {name}.", name=shorten(name)))
    return with_replaced(table, [replace(column, name=name)])


def as_text(table: Table, column: Column) -> Table:
    """Let a column of numbers take words too."""
    return _guessed_again(
        with_replaced(table, [TextColumn(column.id, column.name, column.levels, roles.NAMES)])
    )


def with_cells(table: Table, rows: Indices, cells: dict[int, Sequence[str]], decimal: str = ".") -> Table:
    """Write into some rows of the columns with these ids. A column's single text goes in each of the rows."""
    written = [_written(table.by_id[key], rows, texts, decimal) for key, texts in cells.items()]
    blanked, ids = table.blanked, table.row_ids[rows]
    overwritten = np.isin(blanked.column_ids, list(cells))
    overwritten[overwritten] = np.isin(blanked.row_ids[overwritten], ids)
    cleared = blanked.where(overwritten).by_column(ids) if overwritten.any() else {}
    changed = [column for column in written if column is not table.by_id[column.id] or column.id in cleared]
    if not changed:
        return table
    edited, worded = dict(table.edit_log.cells), []
    parts = [blanked.where(~overwritten) if cleared else blanked]
    for column in changed:
        old, texts = table.by_id[column.id], [text.strip() for text in cells[column.id]]
        by_hand = edited.get(column.id, RowSet()).mask(table.row_ids)
        by_hand[rows] |= _differ(old, column, rows)
        by_hand[rows[cleared[column.id][0] if column.id in cleared else []]] = True
        edited[column.id] = RowSet(table.row_ids[by_hand])
        # An NA that is typed is kept as one that was read is.
        gaps = np.flatnonzero(is_missing_in(column)[rows])
        words = [texts[gap % len(texts)] for gap in gaps.tolist()]
        typed = relabelled(Levels(np.arange(len(words)), words), words)
        parts.append(BlankedCells.in_column(column.id, ids[gaps], typed))
        if isinstance(column, TextColumn) and _has_words(old.texts(rows)):
            worded.append(_numeric_if_it_can_be(column))
    table = replace(table, edit_log=replace(table.edit_log, cells=edited), blanked=BlankedCells.union(parts))
    return _guessed_again(with_blanked(with_replaced(table, changed), worded))


def _guessed_again(table: Table) -> Table:
    return with_subject_and_time(roles.guessed_again(table))


def _differ(old: Column, new: Column, rows: Indices) -> Mask:
    if isinstance(old, NumberColumn) and isinstance(new, NumberColumn):
        was, now = old.values[rows], new.values[rows]
        return np.asarray((was != now) & ~(np.isnan(was) & np.isnan(now)))
    return np.asarray(np.array(old.texts(rows), object) != np.array(new.texts(rows), object))


def with_block(table: Table, rows: Indices, left: int, block: list[list[str]]) -> Table:
    """Write rows of cells from the column at `left` on, into `rows` and then into new rows at the end."""
    width = len(block[0])
    if (beyond := left + width - len(table.columns)) > 0:
        table = with_new_columns(table, len(table.columns), beyond)
    targets = table.columns[left : left + width]
    if len(block) > 1 and block[0] == [column.name for column in targets]:
        block = block[1:]
    elif len(rows) == len(table) and _starts_with_names(block, targets, len(table)):
        others = [column.name for column in table.columns if column not in targets]
        names = unique_names([*others, *(name or c.name for name, c in zip(block[0], targets, strict=True))])
        named = zip(targets, names[len(others) :], strict=True)
        table, block = with_replaced(table, [replace(c, name=name) for c, name in named]), block[1:]
    if (more := len(block) - len(rows)) > 0:
        rows = np.concatenate([rows, np.arange(len(table), len(table) + more)])
        table = with_blank_rows(table, len(table), more)
    cells: dict[int, Sequence[str]] = dict(
        zip((c.id for c in targets), zip(*block, strict=True), strict=True)
    )
    return with_cells(table, rows[: len(block)], cells, guess_decimal(block[:200], ",")[0].mark)


def block_of(text: str) -> list[list[str]]:
    """Cut the clipboard's text into rows of equal length. A blank line keeps the rows below in place."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
    if len(lines) + text.count("\t") + text.count(",") > MOST_PASTED_CELLS:
        raise InputError(Text("At most {n:,} cells can be pasted; open a file instead.", n=MOST_PASTED_CELLS))
    lines = [line + "\n" for line in lines]
    rows = [record.cells for record in records(lines, "\t" if "\t" in text else _typed_separator(lines))]
    width = max(1, *map(len, rows))
    return [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]


def _typed_separator(lines: list[str]) -> str:
    """Spreadsheets copy with tabs. Without any, "1,5" and "Site 3" are single cells, and "1.5, 2" is two."""
    first = [line for line in lines[:200] if line.strip()]
    separator = guess_separator(first)
    rows = list(records(first[-20:], separator))
    if rows and all(to_number(line) is not None for line in first[1:] or first):
        return "\t"
    has_several = any(sum(to_number(cell) is not None for cell in row.cells) > 1 for row in rows)
    return separator if has_several else "\t"


def _starts_with_names(block: list[list[str]], targets: Sequence[Column], length: int) -> bool:
    """NonNumbers above numbers, pasted at the top of empty columns, name them."""
    if len(block) < 2 or any(column.missing < length for column in targets):
        return False
    above_numbers = [name for name, cell in zip(*block[:2], strict=True) if to_number(cell) is not None]
    return bool(above_numbers) and not any(map(_is_value, above_numbers))


def _is_value(text: str) -> bool:
    return is_missing(text) or to_number(text) is not None


def _written(column: Column, rows: Indices, texts: Sequence[str], decimal: str) -> Column:
    texts = [text.strip() for text in texts]
    if isinstance(column, TextColumn):
        return _with_words(column, rows, texts)
    if word := next((text for text in texts if not (_is_value(text) or is_censored(text))), None):
        if np.isnan(np.delete(column.values, rows)).all():
            return _with_words(TextColumn(column.id, column.name, column.levels, roles.NAMES), rows, texts)
        raise NotNumberError(word, column)
    values = column.values.copy()
    values[rows] = _numbers(texts, decimal)
    return column if np.array_equal(values, column.values, equal_nan=True) else _holding(column, values)


def _numbers(texts: Sequence[str], decimal: str) -> list[float]:
    numbers = [to_number(text, decimal) for text in texts]
    if infinite := [
        text for text, number in zip(texts, numbers, strict=True) if number and math.isinf(number)
    ]:
        raise InputError(Text("{text} is too large to compute with.", text=shorten(infinite[0])))
    return [math.nan if number is None else number for number in numbers]


def _holding(column: Column, values: np.ndarray) -> Column:
    return number_columns([column.id], [column.name], values[None], [column.guess])[0]


def _with_words(column: TextColumn, rows: Indices, texts: list[str]) -> Column:
    before = column.texts(rows)
    if before == texts or (len(texts) == 1 and set(before) == set(texts)):
        return column
    codes, names = column.levels.codes.copy(), [*column.levels.names, *texts]
    codes[rows] = np.arange(len(column.levels.names), len(names))
    levels = without_unused(relabelled(Levels(codes, names), names))
    return replace(column, levels=levels)


def _has_words(texts: Sequence[str]) -> bool:
    return not all(map(_is_value, texts))


def _numeric_if_it_can_be(column: Column) -> Column:
    """Losing its last word makes it a column of numbers. Codes such as 007 never had one to lose."""
    names = column.levels.names
    if _has_words(names):
        return column
    decimal = guess_decimal([[name] for name in names] or [[""]], "\t")[0].mark
    values = np.array([*_numbers(names, decimal), np.nan])[column.levels.codes]
    return replace(_holding(column, values), guess=MEASUREMENT)
