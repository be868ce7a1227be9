"""Parsing the pieces of a source in parallel, and joining them into one block of numbers and text."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.core.arrays import Indices, Mask, Matrix, Vector, in_pipeline
from engine.core.progress import Progress
from engine.core.table import BlankedCells, Levels, unique_names
from engine.io.cells import is_date, is_missing, pattern_of, to_number, unguarded
from engine.io.cells.convert import Cells, NonNumbers, as_numbers, blank_cells, factorised, joined, relabelled
from engine.io.cells.decimals import votes_of
from engine.io.cells.units import MULTIPLES, multiplied, without_unit
from engine.io.columns.infer_types import ColumnTypes
from engine.io.limits import BYTES_PER_CELL, check_memory
from engine.io.options import ReadOptions
from engine.io.roles import names_its_rows
from engine.io.source import Layout, Piece, RowSource

_WORD = re.compile(r"[^\W\d]{3}|[^\W\x00-\x7f]")
_NAME = re.compile(r"\D+")

# The row that each heading stands above, and its text.
Headings = list[tuple[int, str]]


@dataclass
class ParsedRows:
    """Rows that have been read: the numeric columns in order, and the text columns by position."""

    length: int
    numbers: Matrix
    texts: dict[int, Levels]
    words: NonNumbers
    short_lines: list[int]
    # The lines that only repeat the header, as where files were put end to end.
    repeated_headers: int
    comments: int
    headings: Headings
    blanked: BlankedCells
    # The position in the source at which it ends.
    end: int


@dataclass
class _PieceReader:
    types: ColumnTypes
    options: ReadOptions
    names: list[str]
    # Whether no cell has shown the decimal mark yet, so that a 1.234 needs a look at how it is written.
    doubts_points: bool
    # The spellings of "missing" that the parser is told about. Others are understood by a slower route, and
    # then added, so these are exactly the ones that the numeric columns use.
    missing_words: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        self.missing_words = self.types.missing_words | {""}

    def read(self, piece: Piece) -> ParsedRows:
        text_columns = self.types.text
        columns, short_rows = piece.parse(text_columns | self.types.marks.keys(), self.missing_words)
        unread = [c for c, cells in enumerate(columns) if cells.dtype.kind not in "fiu"]
        # pandas makes other things than text of TRUE and of very long whole numbers.
        altered = [c for c in unread if c not in text_columns and not _is_text(columns[c])]
        if self.doubts_points:
            late = [c for c, cells in enumerate(columns) if cells.dtype.kind == "f" and _has_fractions(cells)]
            unread, altered = unread + late, altered + late
        if altered:
            for position, cells in zip(altered, piece.as_written(altered), strict=True):
                columns[position] = cells
        blank, lone = _rows_without_values(piece, columns)
        headings = _headings_among(piece, lone) if lone and self.types.seeks_headings else []
        headers = _repeated_headers(piece.layout, columns)
        kept = np.arange(parsed := len(columns[0]))
        if skipped := [*blank, *headers, *(row for row, _ in headings)]:
            kept = np.delete(kept, skipped)
            columns = [cells[kept] for cells in columns]
            headings = [(int(np.searchsorted(kept, row)), text) for row, text in headings]
        titles = {text for _, text in headings}
        short_lines = [line for line, row in short_rows.items() if row.text not in titles]
        words = NonNumbers()
        for position in set(unread) - text_columns:
            columns[position] = self._numbers(columns[position], position, piece.layout, words)
        numeric = np.delete(np.arange(len(columns)), list(text_columns))
        numbers = np.array([columns[c] for c in numeric.tolist()], float).reshape(len(numeric), len(kept))
        texts = {position: factorised(columns[position]) for position in text_columns}
        # Where no word was met, a NaN was an empty cell, and there is nothing to look up.
        has_words = words.spelled or len(self.missing_words) > 1
        slots, rows = np.divmod(
            np.flatnonzero(~np.isfinite(numbers) if has_words else np.isinf(numbers)), max(len(kept), 1)
        )
        blanked = BlankedCells()
        is_plain = not (words.spelled or skipped or np.isinf(numbers[slots, rows]).any())
        if is_plain and (word := self._only_word(piece, texts, len(rows))):
            blanked = BlankedCells(numeric[slots] + 1, rows, Levels(np.zeros(len(rows), np.int32), [word]))
        elif len(rows):
            written = piece.texts_at(kept[rows], numeric[slots], parsed)
            written = relabelled(written, [unguarded(text.strip()) for text in written.names])
            blanked = BlankedCells(numeric[slots] + 1, rows, written).where(written.codes >= 0)
        return ParsedRows(
            len(kept),
            numbers,
            texts,
            words,
            short_lines,
            len(headers),
            piece.comments,
            headings,
            blanked,
            piece.end,
        )

    def _only_word(self, piece: Piece, texts: dict[int, Levels], gaps: int) -> str | None:
        """Return the word that fills every gap, as NA does in R's files. Counting it saves finding each."""
        words = self.missing_words - {""}
        if not gaps or len(words) != 1 or (letter := min(words)[0]) not in "Nn?#":
            return None
        (word,) = words
        in_labels = sum(
            np.dot(levels.counts(), [name.count(letter) for name in levels.names])
            for levels in texts.values()
            if letter in "".join(levels.names)
        )
        return word if piece.count(letter) == gaps * word.count(letter) + in_labels else None

    def _numbers(self, cells: Cells, position: int, layout: Layout, words: NonNumbers) -> Vector:
        bare, unit = cells, self.types.units.get(position)
        if unit:
            bare = np.array([without_unit(c, unit) if isinstance(c, str) else c for c in cells], object)
        marks = self.types.marks.get(position, layout.decimal.mark)
        values, found = as_numbers(bare, position, marks, self.options.codes_for(self.names[position]))
        if unit == MULTIPLES:
            values = np.array(list(map(multiplied, values.tolist(), cells)))
        words.add(found)
        self.doubts_points = self.doubts_points and not votes_of(found.spelled[position])["."]
        self.missing_words |= found.missing
        return values


def read_block(
    source: RowSource, layout: Layout, types: ColumnTypes, options: ReadOptions, progress: Progress
) -> ParsedRows:
    check_memory(layout.likely_rows * len(layout.names) * BYTES_PER_CELL)
    # Room that is never written to takes no memory.
    store = np.empty((len(layout.names) - len(types.text), int(1.05 * layout.likely_rows)))
    whole = ParsedRows(0, store, {}, NonNumbers(), [], 0, 0, [], BlankedCells(), layout.end)
    texts: dict[int, list[Levels]] = {position: [] for position in sorted(types.text)}
    blanked = []
    doubts_points = not layout.decimal.seen and source.separator is None and layout.separator in ";\t"
    reader = _PieceReader(types, options, unique_names(layout.names), doubts_points)
    for block in in_pipeline(reader.read, source.pieces(layout)):
        share = (block.end - layout.start) / (layout.end - layout.start)
        progress(share)
        start, end = whole.length, whole.length + block.length
        if end > store.shape[1]:
            check_memory(end / share * len(layout.names) * BYTES_PER_CELL)
            filled, store = store[:, :start], np.empty((len(store), int(1.1 * end / share)))
            store[:, :start] = filled
        store[:, start:end] = block.numbers
        blanked.append(replace(block.blanked, row_ids=block.blanked.row_ids + start))
        for position, levels in block.texts.items():
            texts[position].append(levels)
        whole.length = end
        whole.words.add(block.words, start)
        whole.short_lines += block.short_lines
        whole.repeated_headers += block.repeated_headers
        whole.comments += block.comments
        whole.headings += [(start + row, text) for row, text in block.headings]
    whole.numbers, whole.blanked = store[:, : whole.length], BlankedCells.union(blanked)
    whole.texts = {position: joined(parts) for position, parts in texts.items() if parts}
    return whole


def _has_fractions(values: Vector) -> bool:
    return bool((np.floor(values) < values).any())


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


def _headings_among(piece: Piece, lone: Headings) -> Headings:
    """Of the rows with only a first cell, return the headings. Monaco may just be a row without values."""
    layout = piece.layout
    labels, is_measured = _first_cells(layout), _starts_with_measurement(layout)
    starts_alone = not any(map(str.strip, layout.sample[0][layout.first_column + 1 :]))
    has_room = len(layout.names) - layout.first_column > 2
    if not is_measured and not (has_room and (layout.subtitle or layout.title or starts_alone)):
        return []
    patterns, are_dates = set(map(pattern_of, labels)), any(map(is_date, labels[:5]))
    lone = [
        (row, text)
        for row, text in lone
        if _WORD.search(text)
        and not (is_missing(text) or pattern_of(text) in patterns or (are_dates and is_date(text)))
    ]
    lines = [record for record in piece.rows() if record.cells] if lone else []
    # A row that says NA is no heading.
    alone = [record for record in lines if record.filled == 1]
    # Beside s1 and s2 a word is enough. Beside other names it must stand apart, or lack its separators.
    if not is_measured and sum(bool(_NAME.fullmatch(label)) for label in labels) > 0.3 * len(labels):
        ends = {record.end for record in lines if record.filled}
        alone = [record for record in alone if len(record.cells) == 1 or record.start not in ends]
    texts = {record.text for record in alone}
    return [(row, text) for row, text in lone if text in texts]


def confirmed_headings(headings: Headings, layout: Layout, repeats_header: bool) -> Headings:
    """Judge the headings of the whole table: in a column of labels, there must be one above every block."""
    # The first may have been skipped with the lines above the data.
    first = layout.subtitle or (layout.title if repeats_header else None)
    if first and headings and headings[0][0] > 0:
        headings = [(0, first), *headings]
    rows = [row for row, _ in headings]
    head_all = len(set(rows)) > 1 and rows[0] == 0
    return headings if head_all or _starts_with_measurement(layout) else []


def _first_cells(layout: Layout) -> list[str]:
    first = layout.first_column
    return [row[first].strip() for row in layout.sample if any(map(str.strip, row[first + 1 :]))]


def _starts_with_measurement(layout: Layout) -> bool:
    cells = _first_cells(layout)
    are_numbers = sum(to_number(cell) is not None for cell in cells) > 0.7 * len(cells)
    return are_numbers and not names_its_rows(layout.names[layout.first_column], 0)
