"""Parsing the rows of a table with pandas, a piece at a time, so that no cell is dropped or shifted.

Given a whole file, pandas holds the text, its parsed chunks and their copy at once, cannot be cancelled, and
starts again on one core if a single cell is odd. Pieces cost none of that.
"""

import io
from codecs import BOM_UTF8
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from engine.core.arrays import Indices, Mask
from engine.core.notices import InputError, Notice
from engine.core.table import Levels
from engine.core.text import Plural, Text, listing
from engine.io.cells.convert import Cells, blank_cells
from engine.io.options import SPACES
from engine.io.source import Piece, RawRow, commonest
from engine.io.text.records import records

# Past this many columns, pandas spends longer on making each column than on parsing its cells.
WIDE = 100
# Giving pandas types costs a Series for every column, and a converter costs a call for each of its cells.
_COLUMNS_PER_CONVERTER = 30
# Cells of up to this many bytes are told apart as 64-bit integers, with no Python object for each.
_PACKED_BYTES = 7
# Text of this size is parsed within the processor's cache. Where it has more words, so will most batches.
_BATCH_BYTES, _MOST_WORDS = 1 << 20, 2
# Numbers that no table holds. One ends each row, which saves counting its cells; one stands for a word.
_ROW_END, _WORD = b"-7e301", -8e301


@dataclass(frozen=True)
class TextPiece(Piece):
    """Whole rows of a table's text."""

    text: bytes
    # Counting reads the file again, so it is done only for a message.
    count_lines_above: Callable[[], int]

    def parse(
        self, text_columns: Collection[int], missing: Collection[str]
    ) -> tuple[list[Cells], dict[int, RawRow]]:
        width = len(self.layout.names)
        if width > WIDE and (columns := self._parse_wide(text_columns, missing)):
            return columns, {}
        options = _column_options(width, text_columns, missing)
        # pandas would take the extra cells of a first row for an index.
        if self._first_row_length() <= width:
            with suppress(pd.errors.ParserError):
                columns = self._read(width, **options)
                if self._rows_are_even(columns):
                    return columns, {}
        rows = self.rows()
        short = self.check_rows(rows)
        return self._read(max([width, *(len(row.cells) for row in rows)]), **options)[:width], short

    def _parse_wide(self, text_columns: Collection[int], missing: Collection[str]) -> list[Cells] | None:
        """Parse the cells between the labels as one long column. Return None if the rows are uneven."""
        width, separator = len(self.layout.names), self.layout.separator.encode()
        left = max((c + 1 for c in text_columns if 2 * c < width), default=0)
        right = max((width - c for c in text_columns if 2 * c >= width), default=0)
        inner = width - left - right
        if inner < 2 or (separator == b" " and (b"  " in self.text or b"\t" in self.text)):
            return None
        edges, parts, numbers = [], [], bytearray()
        try:
            for line in filter(None, (line.strip(b"\r\n ") for line in io.BytesIO(self.text))):
                *first, rest = line.split(separator, left)
                middle, *last = rest.rsplit(separator, right)
                # The added cell keeps a line of blank labels from being skipped.
                edges.append(separator.join([*first, *last, b"0\n"]))
                numbers += separator.join([middle, _ROW_END, b""])
                if len(numbers) > _BATCH_BYTES:
                    parts.append(self._read_run(numbers, missing))
                    numbers.clear()
                    if np.count_nonzero(parts[-1] == _WORD) > _MOST_WORDS:
                        return None
            parts += [self._read_run(numbers, missing)] if numbers else []
            matrix = np.concatenate(parts).reshape(len(edges), inner + 1)
            *middles, row_ends = matrix.T
            outer = {c if c < left else c - inner for c in text_columns}
            options = _column_options(left + right + 1, outer, missing)
            *sides, added = replace(self, text=b"".join(edges))._read(left + right + 1, **options)
        except ValueError:
            return None
        if len(added) != len(edges) or blank_cells(added).any() or any(row_ends != float(_ROW_END)):
            return None
        columns, rows = [*sides[:left], *middles, *sides[left:]], np.arange(len(edges))
        worded = left + np.flatnonzero((matrix == _WORD).any(axis=0))
        if len(worded):
            found = self.texts_at(np.tile(rows, len(worded)), worded.repeat(len(rows)), len(rows))
            texts = np.array([np.nan if text in missing else text for text in found.names], object)
            for position, cells in zip(
                worded.tolist(), texts[found.codes].reshape(-1, len(rows)), strict=True
            ):
                columns[position] = cells
        return columns

    def _read_run(self, numbers: bytearray, missing: Collection[str]) -> Cells:
        """Parse each cell as a row, the separator being the end of a line. A word gives _WORD."""
        run = replace(self, text=bytes(numbers))
        read = partial(run._read, 1, sep="\x1f", lineterminator=self.layout.separator, skip_blank_lines=False)
        with suppress(ValueError):
            return read(dtype=float, na_values=list(missing))[0]
        cells = read(dtype=object, na_values=list(missing))[0]
        digits = (
            cells
            if self.layout.decimal.mark == "."
            else pd.Series(cells, dtype=str).str.replace(",", ".").to_numpy()
        )
        are_words = pd.notna(cells) & np.isnan(pd.to_numeric(digits, errors="coerce"))
        return np.where(are_words, _WORD, read(dtype=float, na_values=[*missing, *set(cells[are_words])])[0])

    def as_written(self, columns: list[int]) -> list[Cells]:
        # The added row keeps pandas from refusing columns that no row of this piece reaches.
        width = len(self.layout.names)
        piece = replace(self, text=self.layout.separator.join("x" * width).encode() + b"\n" + self.text)
        read = piece._read(width, usecols=columns, index_col=False, dtype=object, na_filter=False)
        return [cells[1:] for cells in read]

    def _read(self, width: int, **options: Any) -> list[Cells]:
        separator = self.layout.separator
        # Skipping padding halves the speed of pandas' tokeniser, so it is asked for only where there is some.
        padded = b" " in self.text and (separator + " ").encode() in self.text
        options = {"sep": r"\s+" if separator == SPACES else separator, **options}
        try:
            frame = pd.read_csv(
                io.BytesIO(self.text),
                header=None,
                names=range(width),
                decimal=self.layout.decimal.mark,
                keep_default_na=False,
                skipinitialspace=padded,
                low_memory=False,
                **options,
            )
        except UnicodeError:
            raise wrong_encoding("UTF-8") from None
        return [np.asarray(column.array) for _, column in frame.items()]

    def count(self, character: str) -> int:
        return int(np.count_nonzero(np.frombuffer(self.text, np.uint8) == ord(character)))

    def texts_at(self, rows: Indices, columns: Indices, length: int) -> Levels:
        """Slice the cells out of even rows, which is many times quicker than parsing their columns again."""
        if not self._has_even_rows(length):
            return super().texts_at(rows, columns, length)
        codes, cells = np.frombuffer(self.text, np.uint8), rows * len(self.layout.names) + columns
        # A cell is taken to start where the one before it ends, and is stripped below.
        starts, ends = np.where(cells, self._cell_ends[cells - 1] + 1, 0), self._cell_ends[cells]
        sizes = ends - starts
        keys = np.where(sizes > _PACKED_BYTES, -1 - starts, 0)
        for place in range(min(_PACKED_BYTES, sizes.max())):
            is_inside = (place < sizes) & (sizes <= _PACKED_BYTES)
            keys += (codes.take(starts + place, mode="clip") * is_inside).astype(np.int64) << 8 * place
        found, distinct = pd.factorize(keys)
        examples = np.empty(len(distinct), int)
        examples[found] = np.arange(len(found))
        texts = (
            self.text[starts[cell] : ends[cell]].decode("utf-8-sig").strip() for cell in examples.tolist()
        )
        return Levels(found, [text[1:-1].replace('""', '"') if text[:1] == '"' else text for text in texts])

    @cached_property
    def _cell_ends(self) -> Indices:
        """The position of the separator or line feed after each cell."""
        codes, separator = np.frombuffer(self.text, np.uint8), self.layout.separator
        marks = codes <= ord(" ") if separator == SPACES else (codes == ord(separator)) | (codes == ord("\n"))
        marks = self._unquoted(marks)
        if separator == SPACES:
            return np.flatnonzero(np.append(marks[1:], True) & ~marks) + 1
        return np.flatnonzero(marks if self.text.endswith(b"\n") else np.append(marks, True))

    def _unquoted(self, marks: Mask) -> Mask:
        if b'"' in self.text:
            marks &= ~np.logical_xor.accumulate(np.frombuffer(self.text, np.uint8) == ord('"'))
        return marks

    def _has_even_rows(self, length: int) -> bool:
        """Tell whether the text is `length` lines, each with a cell for every column."""
        width, ends = len(self.layout.names), self._cell_ends
        line_ends = np.frombuffer(self.text, np.uint8)[ends[width - 1 : -1 : width]]
        return len(ends) == length * width and bool(np.isin(line_ends, list(b"\r\n ")).all())

    def plain_columns(self) -> list[bytes] | None:
        """Return each column as a line, if the rows are even and no cell is quoted.

        Moving the bytes is several times quicker than making a string of each cell.
        """
        text = self.text.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").strip(b"\n") + b"\n"
        piece, width = replace(self, text=text), len(self.layout.names)
        if b'"' in text or b"\r" in text or self.layout.separator == SPACES:
            return None
        if not piece._has_even_rows(text.count(b"\n")):
            return None
        # Each cell is moved with the separator that follows it.
        ends = piece._cell_ends.reshape(-1, width) + 1
        sizes = np.diff(ends.ravel(), prepend=0).reshape(-1, width)
        filled = sizes.sum(axis=1) > width
        ends, sizes = ends[filled].T.ravel(), sizes[filled].T.ravel()
        new_ends = sizes.cumsum()
        places = (ends - new_ends).repeat(sizes)
        places += np.arange(len(places))
        moved = np.frombuffer(text, np.uint8).take(places)
        moved[new_ends - 1] = ord(self.layout.separator)
        moved[new_ends.reshape(width, -1)[:, -1:] - 1] = ord("\n")
        return bytes(moved).split(b"\n")[:-1]

    def _first_row_length(self) -> int:
        rows = records(self._lines(), self.layout.separator)
        return next((len(row.cells) for row in rows if len(row.cells) > 1 or row.filled), 0)

    def _rows_are_even(self, columns: list[Cells]) -> bool:
        """Tell quickly whether every row has all its cells; pandas pads short rows without a word."""
        if not blank_cells(columns[-1]).any():
            return True
        if self.layout.separator == SPACES:
            return False
        separators = self._unquoted(np.frombuffer(self.text, np.uint8) == ord(self.layout.separator))
        return int(np.count_nonzero(separators)) == len(columns[0]) * (len(columns) - 1)

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.text), "utf-8-sig", errors="replace")

    def rows(self) -> list[RawRow]:
        return list(records(self._lines(), self.layout.separator))

    def check_rows(self, rows: list[RawRow]) -> dict[int, RawRow]:
        """Return the rows that are short of cells. A row that would shift cells is refused."""
        names = self.layout.names
        # Trailing separators and notes in the margin make columns that no row needs to reach.
        reach = commonest(RawRow(row, 0, 0).extent for row in self.layout.sample if len(row) <= len(names))
        needed = max(RawRow(names, 0, 0).extent, reach)
        if rows and rows[-1].cells and rows[-1].cells[-1].endswith("\n") and self.text.count(b'"') % 2:
            raise open_quotation(self._first_line() + rows[-1].start)
        for row in rows:
            if len(row.cells) > len(names) and row.extent > len(names):
                raise InputError(
                    Text(
                        "Line {line:,} has {cells:,} cells, not {width:,}; look for a stray separator.",
                        line=self._first_line() + row.start,
                        cells=row.extent,
                        width=needed,
                    )
                )
        short = [row for row in rows if len(row.cells) < needed and row.filled]
        first_line = self._first_line() if short else 0
        return {first_line + row.start: row for row in short}

    def _first_line(self) -> int:
        return 1 + self.count_lines_above()


def _column_options(width: int, text_columns: Collection[int], missing: Collection[str]) -> dict[str, Any]:
    """Text columns keep "NA" for now: it may be Namibia."""
    if width > min(WIDE, _COLUMNS_PER_CONVERTER * len(text_columns)):
        return {"na_values": list(missing), "converters": dict.fromkeys(text_columns, str)}
    numeric = (c for c in range(width) if c not in text_columns)
    return {"na_values": {c: list(missing) for c in numeric}, "dtype": dict.fromkeys(text_columns, object)}


def comments_notice(count: int) -> Notice:
    what = Plural("{n:,} comment among the rows skipped", "{n:,} comments among the rows skipped", count)
    return Notice(what, Text("a line that starts with # is not data."), routine=True)


def short_rows_notice(lines: list[int]) -> Notice:
    what = Plural("{n:,} row is short of cells", "{n:,} rows are short of cells", len(lines))
    return Notice(what, Text("the last cells are taken as missing (line {lines}).", lines=listing(lines)))


def open_quotation(line: int) -> InputError:
    return InputError(Text("A quotation mark on line {line:,} is never closed.", line=line))


def wrong_encoding(encoding: str) -> InputError:
    return InputError(Text("The file is not valid {name} text; choose its encoding.", name=encoding.upper()))
