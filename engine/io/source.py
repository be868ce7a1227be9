"""What a file format gives the reader: a source of rows, either delimited text or typed columns.

The rest of the reader sees only `RowSource` and `Piece`. Positions count bytes of text, or rows of columns.
"""

import io
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from engine.core.arrays import Indices
from engine.core.notices import InputError, Notice
from engine.core.progress import Progress
from engine.core.table import Levels
from engine.core.text import Text
from engine.io.cells.convert import Cells
from engine.io.cells.decimals import DecimalMark
from engine.io.options import ReadOptions

CHUNK = 1 << 17
# The head ends after this many lines with numbers, or fewer if they are long.
HEAD_ROWS, FEWEST_HEAD_ROWS, HEAD_BYTES, MOST_HEAD_LINES, LONG_LINE = 120, 12, 1 << 14, 2000, 1000
_TWO_NUMBERS = re.compile(rb'(?:^|[,;\t| ])"?[-+$]?\.?\d[\d.eE+-]*%?"?[,;\t| ]+"?[-+$]?\.?\d')
# A remark among the rows. "#12" and "# 12" are labels, and "#N/A" is a missing value.
COMMENT = re.compile(rb"^#+ +[^\d\s,;|][^\n]*", re.MULTILINE)


@dataclass(frozen=True)
class RawFile:
    """The bytes of a file: on disk, or in memory once unpacked or decoded."""

    content: Path | bytes

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    @property
    def first_bytes(self) -> bytes:
        return next(self.chunks(), b"")

    def open(self) -> BinaryIO:
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        end = self.size if end is None else end
        with self.open() as stream:
            stream.seek(start)
            while chunk := stream.read(min(CHUNK, end - start)):
                start += len(chunk)
                yield chunk


@dataclass(frozen=True)
class Format:
    """A kind of file. List it in `engine.io.formats.FORMATS`."""

    suffixes: tuple[str, ...]
    open: Callable[[RawFile, ReadOptions], "RowSource"]
    # Judges a file's first bytes, which are surer than its name. None goes by the suffixes.
    recognises: Callable[[bytes], bool] | None = None


def damaged(kind: str) -> InputError:
    return InputError(Text("This {kind} file cannot be read; it is damaged, or was cut short.", kind=kind))


@dataclass(frozen=True)
class RawRow:
    """One row of a source, as text."""

    cells: list[str]
    # The 0-based lines that it starts on and ends before; a quoted cell may hold line breaks.
    start: int
    end: int

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells, not counting blank ones at the end."""
        length = len(self.cells)
        while length and not self.cells[length - 1].strip():
            length -= 1
        return length

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def text(self) -> str:
        """The first cells, to show to the user."""
        return " ".join(islice(filter(None, self.cells), 8)).strip()


@dataclass(frozen=True)
class Layout:
    """Where the table lies in its source, and how it is written."""

    separator: str
    decimal: DecimalMark
    # 1-based, or NO_HEADER.
    header_line: int
    # One for each column, as written: blank where there is none.
    names: list[str]
    # The rows next to the header that say something about each column, such as its unit or its group.
    annotations: list[list[str]]
    # A line of one cell between the header and the data, and one just above the header.
    subtitle: str | None
    title: str | None
    # The positions in the source between which the data lie.
    start: int
    end: int
    # The first rows of data, and about how many there are in all.
    sample: list[list[str]]
    likely_rows: float
    notices: list[Notice]
    # Whether the header comes again among the rows, with its names in another order.
    is_reordered: bool = False

    @cached_property
    def first_column(self) -> int:
        """A table need not start in column A of its sheet."""
        rows = [self.names, *self.sample]
        return next((c for c in range(len(self.names)) if any(any(row[c : c + 1]) for row in rows)), 0)


@dataclass(frozen=True)
class Head:
    """The first rows of a source."""

    records: list[RawRow]
    separator: str
    # Each line as text, and the position at which it starts; the last position is where the head ends.
    lines: list[str]
    positions: Sequence[int]


@dataclass(frozen=True)
class SourceSection:
    """The first rows, from `start` to `end`, of what may be another table. Blank lines begin at `gap`."""

    gap: int
    start: int
    end: int
    records: Iterable[RawRow]


@dataclass(frozen=True)
class Piece(ABC):
    """Some whole rows of a table, up to the position `end`. Pieces are parsed in parallel."""

    layout: Layout
    start: int
    end: int
    # How many lines of comment were left out of it.
    comments: int

    @abstractmethod
    def parse(
        self, text_columns: Collection[int], missing: Collection[str]
    ) -> tuple[list[Cells], dict[int, RawRow]]:
        """Return the columns, and by line the rows that are short of cells.

        Outside `text_columns`, the `missing` words become NaN, and a column is numeric if all else in it is.
        """

    @abstractmethod
    def as_written(self, columns: list[int]) -> list[Cells]:
        """Return some columns as text, for a question that their values cannot answer."""

    @abstractmethod
    def rows(self) -> list[RawRow]: ...

    def count(self, character: str) -> int | None:
        """Return how often an ASCII character occurs in the cells, if that is quick to tell."""
        return None

    def texts_at(self, rows: Indices, columns: Indices, length: int) -> Levels:
        """Return the text of the cells (rows[i], columns[i]), where `parse` gave `length` rows."""
        wanted, slots = np.unique(columns, return_inverse=True)
        codes, texts = pd.factorize(np.array(self.as_written(wanted.tolist()))[slots, rows])
        return Levels(codes, texts.tolist())


@dataclass(frozen=True, kw_only=True, eq=False)
class RowSource(ABC):
    """The rows of a file, titles and notes included."""

    # Each is None where the format has no such thing, or leaves it to be found.
    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    # How many of the first columns the file declares to be its rows' index.
    index_columns: int = 0
    # What was decided on opening the file.
    notices: tuple[Notice, ...] = ()

    @property
    @abstractmethod
    def size(self) -> int:
        """The position after the last row."""

    @abstractmethod
    def lines(self) -> Iterator[bytes]:
        """Yield the lines from the top, in UTF-8, as the import options show them."""

    @abstractmethod
    def count_lines(self, start: int, end: int) -> int: ...

    @abstractmethod
    def head(self, options: ReadOptions) -> Head: ...

    @abstractmethod
    def tail(self, separator: str, start: int, end: int) -> Iterator[tuple[int, RawRow]]:
        """Yield the last rows above `end`, last first, with their positions; never the one at `start`."""

    @abstractmethod
    def sections(self, separator: str, start: int, search_to: int) -> Iterator[SourceSection]:
        """Yield each section that starts with a word after a blank line, or with a line that has no number.

        They are sought near the end, or everywhere up to `search_to`.
        """

    @abstractmethod
    def pieces(self, layout: Layout, size: int | None = None) -> Iterator[Piece]:
        """Cut the data into pieces of about `size` bytes; by default, of the size that parses fastest."""

    @abstractmethod
    def transposed(
        self, layout: Layout, above: list[list[str]], skipped: list[int], progress: Progress
    ) -> tuple["RowSource", list[Notice]]:
        """Return the rows `above` and the data with their columns as rows, without the `skipped` columns."""

    def head_lines(self, at_least: int) -> list[bytes]:
        """Return the first lines, reading on through however long a preamble to the rows of numbers."""
        lines: list[bytes] = []
        rows = size = 0
        for line in islice(self.lines(), at_least + MOST_HEAD_LINES):
            lines.append(line)
            if len(lines) > at_least and (len(line) > LONG_LINE or _TWO_NUMBERS.search(line)):
                rows, size = rows + 1, size + len(line)
            if rows >= (FEWEST_HEAD_ROWS if size > HEAD_BYTES else HEAD_ROWS):
                break
        return lines


def commonest(counts: Iterable[int]) -> int:
    """Return the commonest count, and the larger one on a tie."""
    counts_of = Counter(counts)
    return max(counts_of, key=lambda count: (counts_of[count], count), default=0)
