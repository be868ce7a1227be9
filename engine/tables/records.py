"""Cutting text into records, and finding the separator that does it best."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.tables.cells import is_date, is_missing, to_number
from engine.tables.options import SEPARATORS, SPACES

csv.field_size_limit(1 << 30)
_WORD = re.compile(r'"((?:[^"]|"")*)"(?=[ \t\r\n]|$)|([^ \t\r\n]+)')
# A guess needs no more of a line than this, however wide the table.
_TELLING_CHARACTERS, _TELLING_LINES = 1500, 60


@dataclass(frozen=True)
class Record:
    cells: list[str]
    # The 0-based lines that it starts on and ends before; a quoted cell may hold line breaks.
    start: int
    end: int

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells, not counting blank ones at the end."""
        length = len(self.cells)
        while length and not self.cells[length - 1].strip():
            length -= 1
        return length


def records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    if separator == SPACES:
        for index, line in enumerate(lines):
            words = [bare or quoted.replace('""', '"') for quoted, bare in _WORD.findall(line)]
            yield Record(words, index, index + 1)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for cells in reader:
        yield Record(cells, start, reader.line_num)
        start = reader.line_num


def usual(counts: Iterable[int]) -> int:
    """Return the commonest count, and the larger one on a tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def guess_separator(lines: list[str]) -> str:
    """Return the separator that cuts the lines most evenly and leaves the most cells readable as numbers."""
    lines = [line for line in lines if line.strip()]
    # Titles and notes sit at the top, so the lines below them say more.
    if len(lines) > _TELLING_LINES and not any(line.count('"') % 2 for line in lines):
        lines = lines[-_TELLING_LINES:]
    cut = any(len(line) > _TELLING_CHARACTERS for line in lines)
    if cut and not any(line.count('"') % 2 for line in lines):
        lines = [line[:_TELLING_CHARACTERS] for line in lines[-8:]]
        lines = [line.rpartition('"')[0] if line.count('"') % 2 else line for line in lines]

    def merit(separator: str) -> float:
        rows = [record.cells for record in records(lines, separator) if record.filled]
        width = usual(map(len, rows))
        if not rows or (width < 2 and separator != ";"):
            return 0
        even = 1 if cut else sum(len(row) == width for row in rows) / len(rows)
        cells = [cell for row in rows[-12:] for cell in row[:40] if not is_missing(cell)]
        sound = sum(to_number(cell) is not None or is_date(cell) for cell in cells) / max(len(cells), 1)
        if width < 2:
            # One column, perhaps with decimal commas, which its name would not have.
            return even * sound if to_number(rows[0][0]) is None and "," not in rows[0][0] else 0
        # Cutting at spaces makes numbers out of parts of labels, so it has to win clearly.
        return even * (0.3 + sound) * (0.6 if separator == SPACES else 1)

    best = max(SEPARATORS, key=merit)
    return best if merit(best) > 0 else ","
