"""A named table of results, and how it is written so that a spreadsheet takes text for text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.arrays import Vector, blocks, in_turn
from engine.export.atomic import replacing
from engine.progress import Progress, unwatched
from engine.tables.table import Column, Levels, NumberColumn

Cells = Vector | Levels
_NUMBER = re.compile(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Sheet:
    """Columns of equal length, each under its name. NaN and the code -1 are blank."""

    name: str
    columns: Sequence[tuple[str, Cells]]

    def __len__(self) -> int:
        cells = self.columns[0][1]
        return len(cells.codes if isinstance(cells, Levels) else cells)


def words(texts: Sequence[str]) -> Levels:
    return Levels(np.arange(len(texts)), texts)


def cells_of(column: Column) -> Cells:
    return column.values if isinstance(column, NumberColumn) else column.levels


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
    sheet: Sheet, separator: str = ",", header: bool = True, progress: Progress = unwatched
) -> Iterator[str]:
    """Yield the sheet as text, a block of lines at a time, with every digit of every number."""
    if header:
        yield separator.join(field(name, separator) for name, _ in sheet.columns) + "\n"
    # Each writes some neighbouring columns of a block of rows.
    writers: list[Callable[[slice], list[str]]] = []
    for is_text, run in groupby(
        (cells for _, cells in sheet.columns), lambda cells: isinstance(cells, Levels)
    ):
        if is_text:
            writers += [partial(_texts, cells, separator) for cells in run]
        else:
            writers.append(partial(_numbers, list(run), separator))
    for rows in in_turn(blocks(len(sheet), len(sheet.columns), at_least=8), progress):
        lines = map(separator.join, zip(*(write(rows) for write in writers), strict=True))
        # A line with nothing on it would be skipped on reading, and the rows below would shift.
        yield "\n".join([line or '""' for line in lines]) + "\n"


def _texts(levels: Any, separator: str, rows: slice) -> list[str]:
    codes = levels.codes[rows].tolist()
    quoted = {code: field(levels.names[code], separator) if code >= 0 else "" for code in set(codes)}
    return list(map(quoted.__getitem__, codes))


def _numbers(columns: Sequence[Any], separator: str, rows: slice) -> list[str]:
    """A JSON encoder finds the shortest exact digits ten times faster than repr, and writes NaN as null."""
    block = np.array([values[rows] for values in columns], float).T
    # One flat list, cut into lines afterwards: a list for each row would cost more than the digits do.
    encoded = np.frombuffer(bytearray(msgspec.json.encode(block.ravel().tolist())), np.uint8)[1:]
    encoded[-1] = ord(",")
    ends = np.flatnonzero(encoded == ord(","))
    encoded[ends] = ord(separator)
    encoded[ends[len(columns) - 1 :: len(columns)]] = ord("\n")
    if (whole := np.flatnonzero((block == np.round(block)) & (np.abs(block) < 1e16))).size:
        # Their ".0" goes.
        wanted = np.ones(len(encoded), bool)
        wanted[ends[whole] - 1] = wanted[ends[whole] - 2] = False
        encoded = encoded[wanted]
    text = str(encoded[:-1].data, "ascii")
    if not np.isfinite(block).all():
        text = text.replace("null", "")
    return text.split("\n")


def write_csv(sheet: Sheet, path: Path, progress: Progress = unwatched) -> None:
    texts = [
        [name for name, _ in sheet.columns],
        *(c.names for _, c in sheet.columns if isinstance(c, Levels)),
    ]
    # Excel needs the byte-order mark to read anything beyond ASCII; other programs are happier without.
    encoding = "utf-8" if all("".join(part).isascii() for part in texts) else "utf-8-sig"
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        file.writelines(delimited(sheet, progress=progress))
