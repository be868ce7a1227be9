"""Result tables, and writing them as delimited text that no spreadsheet runs as a formula."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np
import orjson

from engine.core.arrays import Indices, Vector, blocks, in_turn
from engine.core.progress import Progress, no_progress
from engine.core.recipe import LABEL_ROLES, Recipe, Role
from engine.core.table import Column, Levels, NumberColumn, Table, exact_text
from engine.core.text import fixed, number
from engine.io.atomic import replacing
from engine.io.cells import is_missing, to_number

Cells = Vector | Levels
_NUMBER = re.compile(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?")


Mark = Literal["", "missing", "filled"]


class TableSource(ABC):
    """What a table view reads, a cell at a time. Large matrices implement it without being held in memory."""

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def title(self, column: int) -> str: ...

    @abstractmethod
    def cell(self, row: int, column: int) -> tuple[str, Mark]:
        """Return the cell as it is displayed, and whether it was missing in the file."""

    @abstractmethod
    def cells(self, column: int) -> Cells:
        """Return a whole column, with every digit."""

    @abstractmethod
    def tooltip(self, row: int, column: int) -> str: ...

    def row_name(self, row: int) -> str:
        return str(row + 1)

    def is_numeric(self, column: int) -> bool:
        return True

    def is_used(self, row: int) -> bool:
        """Whether the row took part in the fit."""
        return True

    @cached_property
    def titles(self) -> list[str]:
        return list(map(self.title, range(self.width)))

    def take(self, rows: Indices, columns: Iterable[int]) -> "ResultTable":
        return ResultTable(
            "", [(self.title(column), cells_at(self.cells(column), rows)) for column in columns]
        )


@dataclass(frozen=True)
class ResultTable(TableSource):
    """A table of results: named columns of equal length. NaN and the code -1 are blank."""

    name: str = ""
    columns: Sequence[tuple[str, Cells]] = ()
    # By the column's position, blank cells to write as these texts: their rows, in order, and the texts.
    blanked: Mapping[int, tuple[Indices, Levels]] | None = None
    # The positions of text columns that hold numbers, already rounded for a report.
    formatted: range = range(0)

    def blanked_in(self, position: int, rows: slice) -> Iterator[tuple[int, str]]:
        if self.blanked and position in self.blanked:
            places, texts = self.blanked[position]
            part = slice(*np.searchsorted(places, [rows.start, rows.stop]))
            yield from zip(
                places[part].tolist(), map(texts.names.__getitem__, texts.codes[part].tolist()), strict=True
            )

    def __len__(self) -> int:
        cells = self.cells(0) if self.columns else ()
        return len(cells.codes if isinstance(cells, Levels) else cells)

    @property
    def width(self) -> int:
        return len(self.columns)

    def title(self, column: int) -> str:
        return self.columns[column][0]

    def cells(self, column: int) -> Cells:
        return self.columns[column][1]

    def is_numeric(self, column: int) -> bool:
        return column in self.formatted or not isinstance(self.cells(column), Levels)

    def cell(self, row: int, column: int) -> tuple[str, Mark]:
        cells = self.cells(column)
        if isinstance(cells, Levels) or np.isnan(value := float(cells[row])):
            return self.tooltip(row, column), ""
        # A column of counts has no decimals; its first rows are enough to tell.
        if value.is_integer() and not (np.floor(cells[:200]) < cells[:200]).any():
            return self.tooltip(row, column), ""
        return fixed(value, 4) if 1e-4 <= abs(value) < 1e5 else number(value, 3), ""

    def tooltip(self, row: int, column: int) -> str:
        cells = self.cells(column)
        if isinstance(cells, Levels):
            return cells.names[cells.codes[row]] if cells.codes[row] >= 0 else ""
        return exact_text(float(cells[row])).replace("-", "−")


def cells_at(cells: Cells, rows: Indices) -> Cells:
    return Levels(cells.codes[rows], cells.names) if isinstance(cells, Levels) else cells[rows]


def words(texts: Sequence[str]) -> Levels:
    return Levels(np.arange(len(texts)), texts)


def from_rows(rows: Sequence[Sequence[object]], labels: int = 1) -> ResultTable:
    """Make a table of a heading and formatted rows. The columns after the first `labels` are numbers."""
    columns = [(str(title), words(list(map(str, cells)))) for title, *cells in zip(*rows, strict=True)]
    return ResultTable("", columns, formatted=range(labels, len(columns)))


def cells_of(column: Column) -> Cells:
    return column.values if isinstance(column, NumberColumn) else column.levels


def labelled(name: str, table: Table, recipe: Recipe, columns: Sequence[tuple[str, Cells]]) -> ResultTable:
    """Return one row for each row of the user's table: its labels and groups, then these columns."""
    taken = {title for title, _ in columns}
    labels = [
        (f"{column.name} (label)" if column.name in taken else column.name, cells_of(column))
        for column in table.with_role(recipe, *LABEL_ROLES, Role.GROUP)
    ]
    return ResultTable(name, [*labels, *columns])


def table_as_read(table: Table, name: str) -> ResultTable:
    """Return the whole table, with what was read in the cells that count as missing."""
    blanked = table.blanked.by_column(table.row_ids)
    return ResultTable(
        name,
        [(column.name, cells_of(column)) for column in table.columns],
        {place: blanked[column.id] for place, column in enumerate(table.columns) if column.id in blanked},
    )


def guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if risky else text


def field(text: str, separator: str = ",") -> str:
    text = guarded(text)
    if separator in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def delimited(
    table: ResultTable, separator: str = ",", header: bool = True, progress: Progress = no_progress
) -> Iterator[str]:
    """Yield the table as text, a block of lines at a time, with every digit of every number."""
    return map(bytes.decode, _lines(table, separator, header, progress))


def write_csv(table: ResultTable, path: Path, progress: Progress = no_progress) -> None:
    texts = [
        [name for name, _ in table.columns],
        *(c.names for _, c in table.columns if isinstance(c, Levels)),
        *(texts.names for _, texts in (table.blanked or {}).values()),
    ]
    with replacing(path) as draft, draft.open("wb") as file:
        # Excel needs the byte-order mark to read anything beyond ASCII; other programs are happier without.
        if not all(all(map(str.isascii, part)) for part in texts):
            file.write(codecs.BOM_UTF8)
        file.writelines(_lines(table, ",", True, progress))


def _lines(table: ResultTable, separator: str, header: bool, progress: Progress) -> Iterator[bytes]:
    if header:
        yield (separator.join(field(name, separator) for name, _ in table.columns) + "\n").encode()
    # Each writes some neighbouring columns of a block of rows.
    writers: list[Callable[[slice], list[bytes]]] = []
    columns = [cells for _, cells in table.columns]
    for has_text, run in groupby(
        range(len(columns)),
        lambda place: isinstance(columns[place], Levels) or place in (table.blanked or ()),
    ):
        if has_text:
            writers += [partial(_column, table, place, separator) for place in run]
        else:
            writers.append(partial(_numbers, [columns[place] for place in run], separator))
    for rows in in_turn(blocks(len(table), len(table.columns), at_least=8), progress):
        lines = map(separator.encode().join, zip(*(write(rows) for write in writers), strict=True))
        # A line with nothing on it would be skipped on reading, and the rows below would shift.
        yield b"\n".join([*(line or b'""' for line in lines), b""])


def _column(table: ResultTable, position: int, separator: str, rows: slice) -> list[bytes]:
    cells = table.columns[position][1]
    fields = (
        _texts(cells, separator, rows) if isinstance(cells, Levels) else _numbers([cells], separator, rows)
    )
    for row, text in table.blanked_in(position, rows):
        fields[row - rows.start] = _blanked_field(text, separator)
    return fields


@lru_cache
def _blanked_field(text: str, separator: str) -> bytes:
    """A dash or -inf can run nothing, and behind an apostrophe would no longer read as missing."""
    is_plain = (is_missing(text) or to_number(text) in (np.inf, -np.inf)) and separator not in text
    return (text if is_plain else field(text, separator)).encode()


def _texts(levels: Any, separator: str, rows: slice) -> list[bytes]:
    codes = levels.codes[rows].tolist()
    quoted = {
        code: field(levels.names[code], separator).encode() if code >= 0 else b"" for code in set(codes)
    }
    return list(map(quoted.__getitem__, codes))


def _numbers(columns: Sequence[Any], separator: str, rows: slice) -> list[bytes]:
    """A JSON encoder finds the shortest exact digits far faster than repr, and writes NaN as null."""
    block = np.array([values[rows] for values in columns], float).T.ravel()
    # One flat list, cut into lines afterwards.
    encoded = np.frombuffer(bytearray(orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY)), np.uint8)[1:]
    encoded[-1] = ord(",")
    ends = np.flatnonzero(encoded == ord(","))
    encoded[ends] = ord(separator)
    encoded[ends[len(columns) - 1 :: len(columns)]] = ord("\n")
    if (whole := np.flatnonzero((block == np.round(block)) & (np.abs(block) < 1e16))).size:
        # Their ".0" goes.
        wanted = np.ones(len(encoded), bool)
        wanted[ends[whole] - 1] = wanted[ends[whole] - 2] = False
        encoded = encoded[wanted]
    text = encoded[:-1].tobytes()
    return (text if np.isfinite(block).all() else text.replace(b"null", b"")).split(b"\n")
