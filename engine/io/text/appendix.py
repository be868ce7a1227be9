"""Finding a section that follows the table after a blank line: an instrument's settings, or another table."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from engine.io.cells import is_date, is_missing, to_number
from engine.io.text.head_sample import Glimpse
from engine.io.text.records import Record, records
from engine.io.text.source import Source
from engine.io.text.units import UNIT

SEARCHED_BYTES, _MOST_GAPS, _MOST_SETTINGS, _MOST_TITLES = 1 << 18, 40, 2000, 4
_LONGEST_GAP = 1 << 14
_GAP_BEFORE_WORDS = re.compile(rb'\n(?:[,;\t| "\r]*+\n)++(?=[,;\t| "]*+[^-+.\d])')


@dataclass(frozen=True)
class Appendix:
    # The byte at which it starts, and the beginning of each line that has something in it.
    start: int
    lines: list[str]
    # If it is a table, the 1-based line of its header.
    header_line: int | None = None
    # How many more lines a long one has.
    unread: int = 0


def find_appendix(source: Source, separator: str, glimpse: Glimpse, start: int, search_to: int) -> Appendix:
    """`start` is where the table's rows begin. Without an appendix, an empty one ends the text."""
    searched = (start, search_to) if search_to else (max(start, source.size - SEARCHED_BYTES), source.size)
    for end, resumed, text in _gaps(source, *searched) if glimpse.numeric else ():
        lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", errors="replace")
        rows = (row for row in records(lines, separator) if row.filled)
        first = list(islice(rows, _MOST_TITLES + 3))
        header = _new_header(first, glimpse)
        if header or _starts_with_key(first, glimpse):
            section = [*first, *rows]
            unread = sum(chunk.count(b"\n") for chunk in source.chunks(resumed + len(text))) if header else 0
            if header or (resumed + len(text) == source.size and _are_settings(section, glimpse)):
                line = source.lines_before(resumed) + header.start + 1 if header else None
                return Appendix(end, [row.text for row in section], line, unread)
    return Appendix(source.size, [])


def _gaps(source: Source, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
    """Yield where blank lines above a word start and end, and some whole lines from there on."""
    for offset in range(start, end, SEARCHED_BYTES):
        text = b"".join(source.chunks(offset, offset + 2 * SEARCHED_BYTES))
        if offset + len(text) < source.size:
            text = text[: text.rfind(b"\n") + 1]
        for gap in islice(_GAP_BEFORE_WORDS.finditer(text, 0, SEARCHED_BYTES + _LONGEST_GAP), _MOST_GAPS):
            # An odd quotation mark below means that the blank line is inside a cell.
            if gap.start() < SEARCHED_BYTES and not text.count(b'"', gap.end()) % 2:
                yield offset + gap.start() + 1, offset + gap.end(), text[gap.end() :]


def earlier_table(skipped: list[Record]) -> Record | None:
    """Return the header of a table among the lines that were passed over: names, then rows of numbers."""
    for place, names in enumerate(skipped[:-2]):
        if names.filled > 2 and all(map(_is_name, names.cells[1 : names.extent])):
            rows = [
                row.cells[1 : row.extent]
                for row in skipped[place + 1 : place + 3]
                if row.extent == names.extent
            ]
            if sum(2 * sum(to_number(cell) is not None for cell in row) > len(row) for row in rows) == 2:
                return names
    return None


def longer_table(glimpse: Glimpse, first_row: Record) -> Record | None:
    """Return the header of a far longer table further down, to which this one is only a summary."""
    rows = [
        line.record for line in glimpse.lines if line.record.filled and line.record.start >= first_row.start
    ]
    for place in range(1, len(rows) // 4):
        is_apart = rows[place].start > rows[place - 1].end
        if is_apart and (header := _new_header(rows[place : place + _MOST_TITLES + 3], glimpse)):
            return header
    return None


def _new_header(section: list[Record], glimpse: Glimpse) -> Record | None:
    """Return the line, at the top or under titles, that gives other names to the numbers below it."""
    for place, (names, below) in enumerate(pairwise(section[: _MOST_TITLES + 2])):
        line = glimpse.line_of(names)
        if (line.is_data and not line.words) or _was_above(names, glimpse):
            return None
        # Among rows of its own width, a stray word or a line of units starts nothing new.
        if names.extent == glimpse.width > 2 and (
            len(line.words) < 2 or all(map(UNIT.fullmatch, line.words))
        ):
            return None
        cells = [names.cell(column) for column in range(not names.cell(0), max(below.extent, names.extent))]
        numbers = [sum(to_number(c) is not None for c in row.cells[1:40]) for row in section[place + 1 :][:2]]
        if (
            numbers[0]
            and sum(numbers) > 1
            and len(set(cells)) == len(cells) > 1
            and all(map(_is_name, cells))
        ):
            return None if glimpse.resembles_data(line) else names
    return None


def _is_name(cell: str) -> bool:
    return not is_missing(cell) and to_number(cell) is None and not is_date(cell)


def _was_above(names: Record, glimpse: Glimpse) -> bool:
    """The table's own header may come again, over another block of its rows."""
    first_row = next((line.record.start for line in glimpse.lines if line.is_data), 0)
    above = (line.record for line in glimpse.lines if line.record.start < first_row)
    return names.filled > 1 and any(_names_in(record)[1:] == _names_in(names)[1:] for record in above)


def _names_in(record: Record) -> list[str]:
    return [record.cell(column).casefold() for column in range(record.extent)]


def _starts_with_key(section: list[Record], glimpse: Glimpse) -> bool:
    return 0 in glimpse.numeric and all(_is_name(row.cell(0)) for row in section)


def _are_settings(section: list[Record], glimpse: Glimpse) -> bool:
    """Below rows that start with a number, "Scans,3" is no row, although it may have a row's cells."""
    if len(section) > _MOST_SETTINGS or not _starts_with_key(section, glimpse):
        return False
    are_rows = [len(glimpse.line_of(row).numbers) > (row.extent < glimpse.width) for row in section]
    return 2 * sum(are_rows) < len(section)
