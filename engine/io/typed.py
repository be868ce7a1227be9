"""Typed columns as a source of rows: the entry for formats that know their numbers from their text."""

import datetime
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.core.arrays import Indices, Mask, blocks
from engine.core.notices import Notice
from engine.core.progress import Progress
from engine.core.table import Levels, exact_text
from engine.core.text import Text, listing
from engine.io.cells import mark_needed
from engine.io.cells.convert import Cells, blank_cells
from engine.io.options import ReadOptions
from engine.io.source import Head, Layout, Piece, RawRow, RowSource, SourceSection

# How far from the end a footer and a second table are sought: about as far as in text.
TAIL_ROWS, SEARCHED_ROWS, _MOST_SECTIONS = 500, 5000, 200
# A piece is sized as if it were text, with so many bytes for each cell.
PIECE_BYTES, BYTES_PER_CELL = 8 << 20, 8
_STARTS_WITH_WORD = re.compile(r"[^-+.\d]")


class Percentage(float):
    """A number that is written with a per cent sign: 56.4 for 56.4%."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class TypedSource(RowSource):
    """Columns of equal length: arrays of numbers or of objects (numbers, text, dates). NaN and "" are blank.

    Without `names`, the header and any footer are found among the rows, as in a sheet.
    """

    columns: Sequence[Cells]
    names: Sequence[str] = ()
    # Only a hint to the guess of the decimal mark in text cells, which a comma settles in favour of a point.
    separator: str | None = field(default=",", kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "header_line", 1 if self.names else None)

    @property
    def size(self) -> int:
        return bool(self.names) + len(self.columns[0]) if len(self.columns) else 0

    def cells(self, column: int, start: int, end: int) -> Cells:
        """Return part of a column. Its name, if it has one, is the first row."""
        cells = self.columns[column]
        if not self.names:
            return cells[start:end]
        return (
            cells[start - 1 : end - 1]
            if start
            else np.array([self.names[column], *cells[: end - 1].tolist()], object)
        )

    def records(self, start: int, end: int) -> Iterator[RawRow]:
        width = len(self.columns)
        for part in blocks(end - start, 64 * width, at_least=16):
            columns = (self.cells(c, start + part.start, start + part.stop).tolist() for c in range(width))
            for line, row in enumerate(zip(*columns, strict=True), part.start):
                cells = list(map(text_of, row))
                yield RawRow(cells if any(map(str.strip, cells)) else [], line, line + 1)

    def lines(self) -> Iterator[bytes]:
        return (",".join(record.cells).replace("\n", " ").encode() for record in self.records(0, self.size))

    def count_lines(self, start: int, end: int) -> int:
        return end - start

    def head(self, options: ReadOptions) -> Head:
        lines = [line.decode() for line in self.head_lines(options.header_line or 0)]
        return Head(list(self.records(0, len(lines))), self.separator or ",", lines, range(len(lines) + 1))

    def tail(self, separator: str, start: int, end: int) -> Iterator[tuple[int, RawRow]]:
        for row in range(end - 1, max(start, end - TAIL_ROWS), -1) if not self.names else ():
            yield row, next(self.records(row, row + 1))

    def sections(self, separator: str, start: int, search_to: int) -> Iterator[SourceSection]:
        if self.names:
            return
        start = start if search_to else max(start, self.size - SEARCHED_ROWS)
        filled = start + np.flatnonzero(~self._are_blank[start : search_to or self.size])
        steps = np.flatnonzero((np.diff(filled) > 1) | self._lack_numbers[filled[1:]])[:_MOST_SECTIONS]
        for above, below in zip(filled[steps].tolist(), filled[steps + 1].tolist(), strict=True):
            if _STARTS_WITH_WORD.match(next(self.records(below, below + 1)).text):
                end = min(below + SEARCHED_ROWS, self.size)
                yield SourceSection(above + 1, below, end, self.records(below, end))

    @cached_property
    def _are_blank(self) -> Mask:
        return self._rows_where_all(blank_cells)

    @cached_property
    def _lack_numbers(self) -> Mask:
        return self._rows_where_all(lambda cells: np.array([type(cell) is str for cell in cells], bool))

    def _rows_where_all(self, holds: Callable[[Cells], Mask]) -> Mask:
        rows = np.arange(self.size - bool(self.names))
        for cells in self.columns:
            rows = rows[holds(cells[rows])]
        return np.isin(np.arange(self.size), rows + bool(self.names))

    def pieces(self, layout: Layout, size: int | None = None) -> Iterator[Piece]:
        step = max((size or PIECE_BYTES) // (BYTES_PER_CELL * len(self.columns)), 1 if size else TAIL_ROWS)
        for start in range(layout.start, layout.end, step):
            yield _TypedPiece(layout, start, min(start + step, layout.end), 0, self)

    def transposed(
        self, layout: Layout, above: list[list[str]], skipped: list[int], progress: Progress
    ) -> tuple[RowSource, list[Notice]]:
        data = np.array([self.cells(c, layout.start, layout.end) for c in range(len(self.columns))], object).T
        rows = [*(np.array(row, object) for row in above), *data[~self._are_blank[layout.start : layout.end]]]
        return replace(self, columns=list(np.delete(rows, skipped, axis=1)), names=(), index_columns=0), []


@dataclass(frozen=True)
class _TypedPiece(Piece):
    source: TypedSource

    def parse(
        self, text_columns: Collection[int], missing: Collection[str]
    ) -> tuple[list[Cells], dict[int, RawRow]]:
        columns = enumerate(map(self._cells, range(len(self.layout.names))))
        return [_texts(cells) if c in text_columns else _numbers(cells, missing) for c, cells in columns], {}

    def as_written(self, columns: list[int]) -> list[Cells]:
        return [_texts(self._cells(column)) for column in columns]

    def texts_at(self, rows: Indices, columns: Indices, length: int) -> Levels:
        cells = {column: self._cells(column) for column in np.unique(columns).tolist()}
        codes, texts = pd.factorize(
            _texts(
                np.array([cells[c][r] for r, c in zip(rows.tolist(), columns.tolist(), strict=True)], object)
            )
        )
        return Levels(codes, texts.tolist())

    def rows(self) -> list[RawRow]:
        return list(self.source.records(self.start, self.end))

    def _cells(self, column: int) -> Cells:
        return self.source.cells(column, self.start, self.end)


def _numbers(cells: Cells, missing: Collection[str]) -> Cells:
    """Return floats, or else text, to be read as a text file's is. `missing` words are NaN in both."""
    if cells.dtype.kind in "fiu":
        return cells
    kinds = set(map(type, values := cells.tolist()))
    if str in kinds:
        values = [np.nan if type(value) is str and value in missing else value for value in values]
        kinds = set(map(type, values))
    if kinds <= {float, int, Percentage}:
        return np.array(values, float)
    return np.array([text_of(value) or np.nan for value in values], object)


def _texts(cells: Cells) -> Cells:
    return np.array(list(map(text_of, cells.tolist())), object)


def text_of(cell: object) -> str:
    if isinstance(cell, float):
        text = exact_text(float(cell))
        # Beside text cells with decimal commas, 1.234 would pass for a thousand and more. 1.2340 cannot.
        text += "0" if text[-4:-3] == "." and mark_needed(text) == "?." else ""
        return text + "%" if type(cell) is Percentage else text
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell).lstrip(" ")


def durations_notices(columns: list[str]) -> list[Notice]:
    why = Text("in column {names}, 1:30:00 is 5,400.", names=listing(columns))
    return [Notice(Text("Durations are read as seconds"), why, routine=True)] if columns else []
