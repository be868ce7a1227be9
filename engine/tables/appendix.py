"""Finding a section that follows the table after a blank line: an instrument's settings, or another table."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from engine.tables.cells import is_date, is_missing, to_number
from engine.tables.glimpse import Glimpse
from engine.tables.records import Record, records
from engine.tables.source import Source

SEARCHED_BYTES, _MOST_GAPS, _MOST_SETTINGS, _MOST_TITLES = 1 << 18, 40, 2000, 4
_GAP_BEFORE_WORDS = re.compile(rb'\n(?:[,;\t| "\r]*+\n)++(?=[,;\t| "]*+[^-+.\d])')


@dataclass(frozen=True)
class Appendix:
    # The byte at which it starts, and the beginning of each line that has something in it.
    start: int
    lines: list[str]
    # If it is a table, the 1-based line of its header.
    header_line: int | None = None


def find_appendix(source: Source, separator: str, glimpse: Glimpse, start: int) -> Appendix:
    """`start` is where the table's rows begin. Without an appendix, an empty one ends the text."""
    offset = max(start, source.size - SEARCHED_BYTES)
    tail = b"".join(source.chunks(offset)) if glimpse.numeric else b""
    for gap in islice(_GAP_BEFORE_WORDS.finditer(tail), _MOST_GAPS):
        if tail.count(b'"', gap.end()) % 2:
            continue  # the blank line is inside a quoted cell
        lines = tail[gap.end() :].decode(errors="replace").replace("\r", "").split("\n")
        rows = (row for row in records((line + "\n" for line in lines), separator) if row.filled)
        first = list(islice(rows, _MOST_TITLES + 3))
        header = _new_header(first, glimpse)
        if header or _starts_with_key(first, glimpse):
            section = [*first, *rows]
            if header or _are_settings(section, glimpse):
                line = source.lines_before(offset + gap.end()) + header.start + 1 if header else None
                return Appendix(offset + gap.start() + 1, [row.text for row in section], line)
    return Appendix(source.size, [])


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
    are_rows = [row.extent >= glimpse.width and bool(glimpse.line_of(row).numbers) for row in section]
    return 2 * sum(are_rows) < len(section)
