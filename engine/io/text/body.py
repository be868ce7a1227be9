"""Parsing the rows of a table with pandas, a piece at a time, so that no cell is dropped or shifted.

Given a whole file, pandas holds the text, its parsed chunks and their copy at once, cannot be cancelled, and
starts again on one core if a single cell is odd. Pieces cost none of that.
"""

import io
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.core.arrays import THREADS, Mask
from engine.core.notices import InputError, Notice
from engine.core.text import Plural, Text, listing
from engine.io.cells import to_number
from engine.io.limits import MAX_LINE_BYTES, check_line
from engine.io.options import SPACES
from engine.io.text.layout import COMMENT, Layout, open_quotation
from engine.io.text.records import Record, is_prose, records, usual, with_quotes_doubled
from engine.io.text.source import Source, wrong_encoding

# pandas spends some time on each column of each piece, so wide tables get larger pieces.
PIECE_BYTES, PIECE_BYTES_PER_COLUMN = 3 << 20, 6000
# Past this many columns, a list of missing words for each costs more than a Python call for each text cell.
WIDE = 100
# How far a piece is extended to close a quoted cell. A mark that stays open longer stands for inches.
_LONGEST_QUOTATION = 1 << 20
_LINE_OF_WORDS = re.compile(rb'\n([^\d\n"#]++)(?=\n)')

# One column of a piece: numbers if pandas could read them all, and otherwise objects.
Cells = NDArray[Any]
ByLine = dict[int, Record]


@dataclass(frozen=True)
class Piece:
    """Whole rows of a table's text."""

    source: Source
    layout: Layout
    offset: int
    end: int
    text: bytes
    # How many lines of comment have been blanked out of it.
    comments: int

    def parse(self, text_columns: Collection[int], missing: Collection[str]) -> tuple[list[Cells], ByLine]:
        """Return the columns, and any rows that are short of cells."""
        layout, width = self.layout, len(self.layout.names)
        options: dict[str, Any] = {"decimal": layout.decimal.mark}
        # Text columns keep "NA" for now: it may be Namibia.
        if width > WIDE:
            options |= {"na_values": list(missing), "converters": dict.fromkeys(text_columns, str)}
        else:
            options["dtype"] = dict.fromkeys(text_columns, object)
            options["na_values"] = {c: list(missing) for c in range(width) if c not in text_columns}
        # pandas would take the extra cells of a first row for an index.
        if self._first_row_length() <= width:
            try:
                columns = self._read(width, **options)
                if self._rows_are_even(columns):
                    return columns, {}
            except pd.errors.ParserError:
                pass
        rows = self.rows()
        short = self.check_rows(rows)
        return self._read(max([width, *(len(row.cells) for row in rows)]), **options)[:width], short

    def as_written(self, columns: list[int]) -> list[Cells]:
        """Parse some columns again as text, for a question that their values cannot answer."""
        # The added row keeps pandas from refusing columns that no row of this piece reaches.
        width = len(self.layout.names)
        piece = replace(self, text=self.layout.separator.join("x" * width).encode() + b"\n" + self.text)
        read = piece._read(width, usecols=columns, index_col=False, dtype=object, na_filter=False)
        return [cells[1:] for cells in read]

    def _read(self, width: int, **options: Any) -> list[Cells]:
        separator = self.layout.separator
        # Skipping padding halves the speed of pandas' tokeniser, so it is asked for only where there is some.
        padded = b" " in self.text and (separator + " ").encode() in self.text
        try:
            with pd.read_csv(
                io.BytesIO(self.text),
                sep=r"\s+" if separator == SPACES else separator,
                header=None,
                names=range(width),
                keep_default_na=False,
                skipinitialspace=padded,
                low_memory=False,
                iterator=True,
                **options,
            ) as reader:
                # The parser's own arrays: making a DataFrame takes longer than parsing a wide table.
                _, _, columns = reader._engine.read()  # type: ignore[attr-defined]
        except UnicodeError:
            raise wrong_encoding("UTF-8") from None
        return list(map(np.asarray, columns.values()))

    def _first_row_length(self) -> int:
        rows = records(self._lines(), self.layout.separator)
        return next((len(row.cells) for row in rows if len(row.cells) > 1 or row.filled), 0)

    def _rows_are_even(self, columns: list[Cells]) -> bool:
        """Tell quickly whether every row has all its cells; pandas pads short rows without a word."""
        if not blank_cells(columns[-1]).any():
            return True
        if self.layout.separator == SPACES:
            return False
        codes = np.frombuffer(self.text, np.uint8)
        separators = codes == ord(self.layout.separator)
        if b'"' in self.text:
            separators &= ~np.logical_xor.accumulate(codes == ord('"'))
        return int(np.count_nonzero(separators)) == len(columns[0]) * (len(columns) - 1)

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.text), "utf-8-sig", errors="replace")

    def rows(self) -> list[Record]:
        return list(records(self._lines(), self.layout.separator))

    def check_rows(self, rows: list[Record]) -> ByLine:
        """Return the rows that are short of cells. A row that would shift cells is refused."""
        names = self.layout.names
        # Trailing separators and notes in the margin make columns that no row needs to reach.
        reach = usual(Record(row, 0, 0).extent for row in self.layout.sample if len(row) <= len(names))
        needed = max(Record(names, 0, 0).extent, reach)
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
        return 1 + self.source.lines_before(self.offset)


def pieces(source: Source, layout: Layout, size: int | None = None) -> Iterator[Piece]:
    size = size or _even_share(layout)
    with source.open() as stream:
        stream.seek(layout.start)
        while (offset := stream.tell()) < layout.end:
            # Finding the end of the line first saves copying the piece to add the last few bytes.
            stream.seek(min(offset + size, layout.end))
            rest = len(stream.readline(min(layout.end - stream.tell(), MAX_LINE_BYTES + 1)))
            end = min(offset + size, layout.end) + rest
            stream.seek(offset)
            text = stream.read(end - offset)
            if len(text) < end - offset:
                raise InputError(Text("The file changed while it was being read; open it again."))
            check_line(len(text) - 1 - text.rfind(b"\n", 0, -1))
            if b"\\" in text:
                text = with_quotes_doubled(text.decode("latin-1"), layout.separator).encode("latin-1")
            if b'"' in text and text.count(b'"') % 2:
                text += _rest_of_quotation(stream.read(min(_LONGEST_QUOTATION, layout.end - end)))
                stream.seek(offset + len(text))
            # Fixed-width exports pad with NUL, at which pandas would cut a cell short.
            text = text.replace(b"\0", b"") if b"\0" in text else text
            text = _with_whole_headings(text, layout) if layout.separator == SPACES else text
            yield Piece(source, layout, offset, stream.tell(), *_without_comments(text, layout))


def _even_share(layout: Layout) -> int:
    """Return a size of piece that gives each thread as many, so that none is left to finish alone."""
    most, total = max(PIECE_BYTES, PIECE_BYTES_PER_COLUMN * len(layout.names)), layout.end - layout.start
    return most if total <= most else math.ceil(total / (THREADS * math.ceil(total / most / THREADS)))


def _with_whole_headings(text: bytes, layout: Layout) -> bytes:
    """Quote a line such as "Treated group", so that its spaces do not cut it into cells."""

    def quoted(line: re.Match[bytes]) -> bytes:
        is_one_cell = is_prose(line[1].decode(errors="replace").split(), len(layout.names))
        return b'\n"' + line[1].strip() + b'"' if is_one_cell else line[0]

    # Where cells are quoted, one may run over several lines.
    if b'"' in text:
        return text
    # Where rows start with two words, "Ann red" is a short row.
    has_one_label = any(to_number(row[1]) is not None for row in layout.sample[:9] if len(row) > 1)
    return _LINE_OF_WORDS.sub(quoted, b"\n" + text)[1:] if has_one_label else text


def _without_comments(text: bytes, layout: Layout) -> tuple[bytes, int]:
    """A line with as many cells as a row is a row ("# of legs,4"), and a quoted cell may hold anything."""
    if b"#" not in text or b"# " not in text:
        return text, 0
    separator, kept, start = layout.separator.encode(), [], 0
    for found in COMMENT.finditer(text):
        is_short = layout.separator == SPACES or found[0].count(separator) < len(layout.names) - 1
        if is_short and not text.count(b'"', start, found.start()) % 2:
            kept.append(text[start : found.start()])
            start = found.end()
    return b"".join([*kept, text[start:]]), len(kept)


def _rest_of_quotation(following: bytes) -> bytes:
    """A line break inside quotation marks does not end a row: return the lines up to the one that does."""
    length = quotes = 0
    for line in io.BytesIO(following):
        length, quotes = length + len(line), quotes + line.count(b'"')
        if quotes % 2 and (line.endswith(b"\n") or len(following) < _LONGEST_QUOTATION):
            return following[:length]
    return b""


def blank_cells(cells: Cells) -> Mask:
    return np.asarray(cells != cells if cells.dtype.kind in "fiub" else (cells == "") | (cells != cells))


def comments_notice(count: int) -> Notice:
    what = Plural("{n:,} comment among the rows skipped", "{n:,} comments among the rows skipped", count)
    return Notice(what, Text("a line that starts with # is not data."), routine=True)


def short_rows_notice(lines: list[int]) -> Notice:
    what = Plural("{n:,} row is short of cells", "{n:,} rows are short of cells", len(lines))
    return Notice(what, Text("the last cells are taken as missing (line {lines}).", lines=listing(lines)))
