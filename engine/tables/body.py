"""Parsing the rows of a table with pandas, a piece at a time, so that no cell is dropped or shifted.

Given a whole file, pandas holds the text, its parsed chunks and their copy at once, cannot be cancelled, and
starts again on one core if a single cell is odd. Pieces cost none of that.
"""

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Mask
from engine.notices import InputError
from engine.tables.layout import Layout
from engine.tables.options import SPACES
from engine.tables.records import Record, records
from engine.tables.source import Source, wrong_encoding
from engine.text import Text

# pandas spends some time on each column of each piece, so wide tables get larger pieces.
PIECE_BYTES, PIECE_BYTES_PER_COLUMN = 6 << 20, 22_000
# Past this many columns, a list of missing words for each costs more than a Python call for each text cell.
WIDE = 300


@dataclass(frozen=True)
class Piece:
    """Whole rows of a table's text."""

    source: Source
    layout: Layout
    offset: int
    text: bytes

    def parse(
        self, text_columns: Collection[int], missing: Collection[str]
    ) -> tuple[pd.DataFrame, list[int]]:
        """Return the rows under column numbers, and the lines of any that are short of cells."""
        layout, width = self.layout, len(self.layout.names)
        options: dict[str, Any] = {"decimal": layout.decimal if layout.decimal != layout.separator else "."}
        # Text columns keep "NA" for now: it may be Namibia.
        if width > WIDE:
            options |= {"na_values": list(missing), "converters": dict.fromkeys(text_columns, str)}
        else:
            options["dtype"] = dict.fromkeys(text_columns, object)
            options["na_values"] = {c: list(missing) for c in range(width) if c not in text_columns}
        try:
            frame = self._read(width, **options)
            if isinstance(frame.index, pd.RangeIndex) and self._rows_are_even(frame):
                return frame, []
        except pd.errors.ParserError:
            pass
        short, longest = self._check_each_row()
        return self._read(max(longest, width), **options).iloc[:, :width], short

    def as_written(self, columns: list[int]) -> pd.DataFrame:
        """Parse some columns again as text, for a question that their numbers cannot answer."""
        # The added row keeps pandas from refusing columns that no row of this piece reaches.
        full_row = self.layout.separator.join(["x"] * len(self.layout.names)).encode() + b"\n"
        piece = Piece(self.source, self.layout, self.offset, full_row + self.text)
        options = {"usecols": columns, "index_col": False, "dtype": object, "na_filter": False}
        return piece._read(len(self.layout.names), **options).iloc[1:].fillna("")

    def _read(self, width: int, **options: Any) -> pd.DataFrame:
        # Skipping padding halves the speed of pandas' tokeniser, so it is asked for only where there is some.
        padded = b" " in self.text and (self.layout.separator + " ").encode() in self.text
        try:
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(self.text),
                sep=r"\s+" if self.layout.separator == SPACES else self.layout.separator,
                header=None,
                names=range(width),
                keep_default_na=False,
                skipinitialspace=padded,
                low_memory=False,
                **options,
            )
        except UnicodeError:
            raise wrong_encoding("UTF-8") from None
        return frame

    def _rows_are_even(self, frame: pd.DataFrame) -> bool:
        """Tell quickly whether every row has all its cells; pandas pads short rows without a word."""
        first = next(records(self._lines(), self.layout.separator))
        if len(first.cells) > frame.shape[1]:
            return False  # pandas takes the extra cells of a first row for an index
        if not blank_cells(frame.iloc[:, -1]).any():
            return True
        if self.layout.separator == SPACES:
            return False
        codes = np.frombuffer(self.text, np.uint8)
        separators = codes == ord(self.layout.separator)
        if b'"' in self.text:
            separators &= ~np.logical_xor.accumulate(codes == ord('"'))
        return int(np.count_nonzero(separators)) == len(frame) * (frame.shape[1] - 1)

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.text), "utf-8-sig", errors="replace")

    def _check_each_row(self) -> tuple[list[int], int]:
        """Return the short rows' lines and the longest row's length. A row that shifts cells is refused."""
        names = self.layout.names
        width = max(
            Record(row, 0, 0).extent for row in [names, *self.layout.sample] if len(row) <= len(names)
        )
        short, longest, row = [], 0, Record([], 0, 0)
        for row in records(self._lines(), self.layout.separator):
            longest = max(longest, len(row.cells))
            if len(row.cells) > len(names) and row.extent > len(names):
                message = "Line {line:,} has {cells:,} cells, not {width:,}; look for a stray separator."
                raise InputError(
                    Text(message, line=self._first_line() + row.start, cells=row.extent, width=width)
                )
            if len(row.cells) < width and row.extent:
                short.append(row.start)
        if row.cells and row.cells[-1].endswith("\n") and self.text.count(b'"') % 2:
            line = self._first_line() + row.start
            raise InputError(Text("A quotation mark on line {line:,} is never closed.", line=line))
        first_line = self._first_line() if short else 0
        return [first_line + line for line in short], longest

    def _first_line(self) -> int:
        return 1 + self.source.lines_before(self.offset)


def pieces(source: Source, layout: Layout) -> Iterator[Piece]:
    size = max(PIECE_BYTES, PIECE_BYTES_PER_COLUMN * len(layout.names))
    with source.open() as stream:
        stream.seek(layout.start)
        while (offset := stream.tell()) < layout.end:
            # Finding the end of the line first saves copying the piece to add the last few bytes.
            stream.seek(min(offset + size, layout.end))
            end = stream.tell() + len(stream.readline(layout.end - stream.tell()))
            stream.seek(offset)
            parts = [stream.read(end - offset)]
            if not parts[0]:
                raise InputError(Text("The file changed while it was being read; open it again."))
            # A line break inside quotation marks does not end a row.
            quotes = parts[0].count(b'"') if b'"' in parts[0] else 0
            while quotes % 2 and (line := stream.readline(layout.end - stream.tell())):
                parts.append(line)
                quotes += line.count(b'"')
            yield Piece(source, layout, offset, b"".join(parts))


def blank_cells(column: "pd.Series[Any]") -> Mask:
    cells = column.to_numpy()
    return np.asarray(cells != cells if cells.dtype.kind in "fiub" else pd.isna(cells) | (cells == ""))
