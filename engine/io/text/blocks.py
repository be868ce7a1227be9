"""From the pieces of a table's text to one block of numbers and text."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.core.arrays import Indices, Mask, Matrix, Vector, in_pipeline
from engine.core.progress import Progress
from engine.core.table import Levels
from engine.io.cells import to_number
from engine.io.headings import Headings, headings_among
from engine.io.limits import BYTES_PER_CELL, check_memory
from engine.io.options import ReadOptions
from engine.io.text.body import Cells, Piece, blank_cells, pieces
from engine.io.text.convert import Words, as_numbers, factorised, joined
from engine.io.text.infer_types import Survey
from engine.io.text.layout import Layout
from engine.io.text.source import Source
from engine.io.text.units import MULTIPLES, multiplied, without_unit


@dataclass
class Block:
    """Rows that have been read: the numeric columns in order, and the text columns by position."""

    length: int
    numbers: Matrix | list[Cells]
    texts: dict[int, Levels]
    words: Words
    short_lines: list[int]
    # The lines that only repeat the header, as where files were put end to end.
    repeated_headers: int
    comments: int
    headings: Headings
    # Where its text ends.
    end: int


@dataclass
class _PieceReader:
    plan: Survey
    options: ReadOptions
    # The spellings of "missing" that pandas is told about. Others are understood by a slower route, and
    # then added, so these are exactly the ones that the numeric columns use.
    missing_words: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        self.missing_words = self.plan.missing_words | {""}

    def read(self, piece: Piece) -> Block:
        text_columns = self.plan.text
        columns, short_rows = piece.parse(text_columns, self.missing_words)
        unread = [c for c, cells in enumerate(columns) if cells.dtype.kind not in "fiu"]
        # pandas makes other things than text of TRUE and of very long whole numbers.
        if altered := [c for c in unread if c not in text_columns and not _is_text(columns[c])]:
            for position, cells in zip(altered, piece.as_written(altered), strict=True):
                columns[position] = cells
        blank, lone = _rows_without_values(piece, columns)
        headings = headings_among(piece, lone) if lone and self.plan.seeks_headings else []
        headers = _repeated_headers(piece.layout, columns)
        if skipped := [*blank, *headers, *(row for row, _ in headings)]:
            kept = np.delete(np.arange(len(columns[0])), skipped)
            columns = [cells[kept] for cells in columns]
            headings = [(int(np.searchsorted(kept, row)), text) for row, text in headings]
        titles = {text for _, text in headings}
        short_lines = [line for line, row in short_rows.items() if row.text not in titles]
        words = Words()
        for position in set(unread) - text_columns:
            columns[position] = self._numbers(columns[position], position, piece.layout, words)
        numbers = [cells for position, cells in enumerate(columns) if position not in text_columns]
        texts = {position: factorised(columns[position]) for position in text_columns}
        length = len(columns[0])
        return Block(
            length, numbers, texts, words, short_lines, len(headers), piece.comments, headings, piece.end
        )

    def _numbers(self, cells: Cells, position: int, layout: Layout, words: Words) -> Vector:
        bare, unit = cells, self.plan.units.get(position)
        if unit:
            bare = np.array([without_unit(c, unit) if isinstance(c, str) else c for c in cells], object)
        values, found = as_numbers(bare, position, layout.decimal, self.options.missing_codes)
        if unit == MULTIPLES:
            values = np.array(list(map(multiplied, values.tolist(), cells)))
        words.add(found)
        self.missing_words |= found.missing
        return values


def read_block(
    source: Source, layout: Layout, plan: Survey, options: ReadOptions, progress: Progress
) -> Block:
    check_memory(layout.likely_rows * len(layout.names) * BYTES_PER_CELL)
    # Room that is never written to takes no memory.
    store = np.empty((len(layout.names) - len(plan.text), int(1.05 * layout.likely_rows)))
    whole = Block(0, store, {}, Words(), [], 0, 0, [], layout.end)
    texts: dict[int, list[Levels]] = {position: [] for position in sorted(plan.text)}
    for block in in_pipeline(_PieceReader(plan, options).read, pieces(source, layout)):
        share = (block.end - layout.start) / (layout.end - layout.start)
        progress(share)
        start, end = whole.length, whole.length + block.length
        if end > store.shape[1]:
            check_memory(end / share * len(layout.names) * BYTES_PER_CELL)
            filled, store = store[:, :start], np.empty((len(store), int(1.1 * end / share)))
            store[:, :start] = filled
        for target, cells in zip(store[:, start:end], block.numbers, strict=True):
            target[:] = cells
        for position, levels in block.texts.items():
            texts[position].append(levels)
        whole.length = end
        whole.words.add(block.words, start)
        whole.short_lines += block.short_lines
        whole.repeated_headers += block.repeated_headers
        whole.comments += block.comments
        whole.headings += [(start + row, text) for row, text in block.headings]
    whole.numbers = store[:, : whole.length]
    whole.texts = {position: joined(parts) for position, parts in texts.items() if parts}
    return whole


def _is_text(cells: Cells) -> bool:
    return pd.api.types.infer_dtype(cells, skipna=True) in ("string", "empty")


def _rows_without_values(piece: Piece, columns: list[Cells]) -> tuple[list[int], Headings]:
    """Return the rows that are blank, and those that have only a first cell, with its text."""
    first = piece.layout.first_column
    may_be_heading = columns[first].dtype.kind == "O" and len(columns) > first + 1
    others = [*columns[:first], *columns[first + 1 :]] if may_be_heading else columns
    # Numbers first, since a gap among them is much quicker to look for.
    rows: Indices = np.arange(len(columns[0]))
    for kinds in ("fiu", "O"):
        for cells in others:
            if cells.dtype.kind in kinds:
                rows = rows[_are_blank(cells if len(rows) == len(cells) else cells[rows])]
                if not len(rows):
                    return [], []
    # A row of NA is a row with no values; a row of nothing is no row.
    firsts = piece.as_written([first])[0][rows]
    blank = _are_blank(firsts)
    lone = zip(rows[~blank].tolist(), firsts[~blank], strict=True)
    return rows[blank].tolist(), [(row, text.strip()) for row, text in lone]


def _are_blank(cells: Cells) -> Mask:
    if cells.dtype.kind != "O":
        return blank_cells(cells)
    return np.array([not (isinstance(cell, str) and cell.strip()) for cell in cells], bool)


def _repeated_headers(layout: Layout, columns: list[Cells]) -> Indices:
    names, first = layout.names, layout.first_column
    named = [position for position, name in enumerate(names[:20]) if name]
    numbers = {position: to_number(names[position], layout.decimal.mark) for position in named}
    # 0, 1, 2 may be a row too, unless its label is blank. Years and wavelengths hardly are.
    has_corner = not names[first] and columns[first].dtype.kind == "O"
    is_telling = has_corner or None in numbers.values() or sum((n or 0) >= 100 for n in numbers.values()) > 3
    if (
        len(named) < 2
        or not is_telling
        or any(numbers[c] is None and columns[c].dtype.kind != "O" for c in named)
    ):
        return np.zeros(0, np.int64)
    rows = np.arange(len(columns[0]))
    for position in reversed(named):
        cells = columns[position][rows]
        if cells.dtype.kind == "O" and position != named[-1]:
            cells = np.array([str(cell).strip("\ufeff ") for cell in cells], object)
        name = names[position]
        spellings = {name, name.lower(), name.upper(), name.title()}
        rows = rows[
            pd.Series(cells, dtype=object).isin(spellings).to_numpy()
            if cells.dtype.kind == "O"
            else cells == numbers[position]
        ]
    return rows[_are_blank(columns[first][rows])] if has_corner else rows
