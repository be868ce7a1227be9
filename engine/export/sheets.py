"""A named table of results, and how it is written so that a spreadsheet takes text for text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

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


def field(text: str, separator: str = ",") -> str:
    """Quote text for a delimited file. An apostrophe keeps a spreadsheet from running it as a formula."""
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text):
        text = "'" + text
    if separator in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def delimited(
    sheet: Sheet, separator: str = ",", header: bool = True, progress: Progress = unwatched
) -> Iterator[str]:
    """Yield the sheet as text, a block of lines at a time, with every digit of every number."""
    if header:
        yield separator.join(field(name, separator) for name, _ in sheet.columns) + "\n"
    quoted = {
        slot: np.array([*(field(name, separator) for name in cells.names), ""], object)
        for slot, (_, cells) in enumerate(sheet.columns)
        if isinstance(cells, Levels)
    }
    for rows in in_turn(blocks(len(sheet), len(sheet.columns), at_least=16), progress):
        columns = [
            quoted[slot][cells.codes[rows]].tolist() if isinstance(cells, Levels) else _digits(cells[rows])
            for slot, (_, cells) in enumerate(sheet.columns)
        ]
        # A line with nothing on it would be skipped on reading, and the rows below would shift.
        yield "".join([(separator.join(row) or '""') + "\n" for row in zip(*columns, strict=True)])


def _digits(values: Vector) -> list[str]:
    texts = list(map(repr, values.tolist()))
    for row in np.flatnonzero(np.isnan(values) | (values == np.round(values))):
        texts[row] = "" if texts[row] == "nan" else texts[row].removesuffix(".0")
    return texts


def write_csv(sheet: Sheet, path: Path, progress: Progress = unwatched) -> None:
    texts = [
        [name for name, _ in sheet.columns],
        *(c.names for _, c in sheet.columns if isinstance(c, Levels)),
    ]
    # Excel needs the byte-order mark to read anything beyond ASCII; other programs are happier without.
    encoding = "utf-8" if all("".join(part).isascii() for part in texts) else "utf-8-sig"
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        file.writelines(delimited(sheet, progress=progress))
