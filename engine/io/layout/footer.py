"""Finding where the rows end, and notes, totals or another table begin."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice, pairwise, takewhile

from engine.io.cells import is_date, is_missing, to_number
from engine.io.cells.units import UNIT
from engine.io.layout.head_sample import HeadSample, SampledLine
from engine.io.options import SPACES
from engine.io.source import RawRow, RowSource

# An instrument lists no more settings than this, and a second table has no more titles.
_MOST_SETTINGS, _MOST_TITLES = 2000, 4
# A lone cell of more words is a sentence.
_LONGEST_LABEL = 5
# Rounding may leave a total at this share of the sum.
_ROUNDED = 0.99
_NOTE = re.compile(
    r"[#*†©※]|```|//|(?:sources?|notes?|data from|copyright|end of|exported|generated)\b"
    r"|출처|자료|주\)|[^:]+:( |$)",
    re.IGNORECASE,
)
TOTAL = re.compile(
    r"(?:grand |sub[- ]?)?totals?|sum|(?:zwischen)?summe|(?:ins)?gesamt|[합총소] *계|총 *합계?|계",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"mean|average|avg|median|min(?:imum)?|max(?:imum)?|count|s\.?d\.?|std?\.? ?(?:dev)?\.?"
    r"|standard deviation|variance|mittelwert|moyenne|평 *균|표준편차|std?\.? ?err(?:or)?|standard error"
    r"|coefficient of variation|n|s\.?e\.?m?\.?|%? ?(?:cv|rsd) ?%?|range",
    re.IGNORECASE,
)
_HTSEQ_TALLY = re.compile(r"__(?:no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)")


class _Kind(Enum):
    BLANK = auto()
    ROW = auto()
    FOOTER = auto()
    # A sparse row, or one called Mean: a footer only if a blank line or a sure footer stands above it.
    DOUBTFUL = auto()


@dataclass(frozen=True)
class Footer:
    """All that follows the data: notes, totals, an instrument's settings, or another table."""

    # Its position, and the beginning of each line that has something in it.
    start: int
    lines: list[str]
    # If it ends in a table, the 1-based line of that table's header.
    header_line: int | None = None
    # How many more lines a long one has.
    unread: int = 0
    # Whether the search for it met the table's own header in another order.
    met_reordered_header: bool = False


def find_footer(
    source: RowSource, separator: str, head: HeadSample, start: int, search_to: int, transposing: bool
) -> Footer:
    """The data begin at `start`. A second table is sought near the end, or anywhere above `search_to`."""
    if not head.numeric:
        return Footer(source.size, [])
    appendix = _find_appendix(source, separator, head, start, search_to)
    end = appendix.start
    footer: list[RawRow] = []
    doubtful: list[RawRow] = []
    for position, record in source.tail(separator, start, end):
        kind = _kind_of(head.line_of(record), head, transposing)
        if kind is _Kind.ROW:
            break
        if kind is not _Kind.BLANK:
            doubtful.insert(0, record)
        if kind is not _Kind.DOUBTFUL:
            end, footer, doubtful = position, doubtful + footer, []
    return replace(appendix, start=end, lines=[*(record.text for record in footer), *appendix.lines])


def _find_appendix(source: RowSource, separator: str, head: HeadSample, start: int, search_to: int) -> Footer:
    """Find another table, or a list of settings after a blank line."""
    is_reordered = False
    for section in source.sections(separator, start, search_to):
        filled = (row for row in section.records if row.filled)
        first, is_apart = list(islice(filled, _MOST_TITLES + 3)), section.gap < section.start
        is_reordered = is_reordered or any(_reorders_header(row, head) for row in first[:1])
        if (header := _new_header(first, head)) and (is_apart or _is_plainly_header(header, head, separator)):
            line = source.count_lines(0, section.start) + header.start + 1
            unread = source.count_lines(section.end, source.size)
            return Footer(section.gap, [row.text for row in (*first, *filled)], line, unread, is_reordered)
        is_last = is_apart and section.end == source.size
        if is_last and _starts_with_key(first, head) and _are_settings(rows := [*first, *filled], head):
            return Footer(section.gap, [row.text for row in rows], met_reordered_header=is_reordered)
    return Footer(source.size, [], met_reordered_header=is_reordered)


def _is_plainly_header(names: RawRow, head: HeadSample, separator: str) -> bool:
    """With no blank line or title above it, "Peru,lost,broken" may be a row."""
    has_corner = any(record.cell(0) == names.cell(0) for record in _above_data(head))
    if separator == SPACES:
        return has_corner  # any heading is cut into words
    return names.start > 0 or has_corner or names.extent != head.width or len(head.line_of(names).words) > 2


def names_a_summary(name: str) -> bool:
    name = name.rstrip(":").removesuffix(" (%)")
    return bool(TOTAL.fullmatch(name) or _STATISTIC.fullmatch(name))


def _kind_of(line: SampledLine, head: HeadSample, transposing: bool) -> _Kind:
    record = line.record
    if not record.filled:
        return _Kind.BLANK
    is_short, name = len(record.cells) < head.width, next(filter(str.strip, record.cells), "").strip()
    if _HTSEQ_TALLY.fullmatch(name):
        return _Kind.FOOTER
    if names_a_summary(name):
        # Where it could be a row's label, its values decide, once all the rows have been read.
        is_no_row = name in line.words or is_short
        return (
            _Kind.FOOTER if is_no_row or (transposing and _may_be_total(name, line, head)) else _Kind.DOUBTFUL
        )
    if not line.numbers and record.text.startswith("#") and not is_missing(record.cell(0)):
        return _Kind.ROW if head.resembles_data(line) else _Kind.FOOTER
    if head.resembles_data(line) or (line.numbers and not line.words and 0 in head.numeric):
        return _Kind.ROW
    if line.numbers and ((line.is_full and not is_short) or len(line.numbers) > 1):
        return _Kind.ROW
    if not line.words and any(cell.strip() and is_missing(cell) for cell in record.cells):
        return _Kind.FOOTER if is_short and "---" in record.text else _Kind.ROW
    if line.is_full and not is_short:
        return _Kind.DOUBTFUL
    is_sentence = record.filled == 1 and len(record.text.split()) > _LONGEST_LABEL
    if _NOTE.match(record.text) or is_sentence:
        return _Kind.FOOTER
    return _Kind.FOOTER if not line.numbers and (is_short or line.words) else _Kind.DOUBTFUL


def _may_be_total(name: str, line: SampledLine, head: HeadSample) -> bool:
    """A total would become a variable on transposing, so it is judged here, by the first rows."""
    others = [other for other in head.lines if other.is_data and other.record.cells != line.record.cells]
    sums = [sum(other.values[slot] or 0 for other in others) for slot in range(len(line.values))]
    reaches = [value >= _ROUNDED * least for value, least in zip(line.values, sums, strict=True) if value]
    return bool(TOTAL.fullmatch(name.rstrip(":"))) and 2 * sum(reaches) > len(reaches)


def earlier_table(skipped: list[RawRow]) -> RawRow | None:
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


def longer_table(head: HeadSample, first_row: RawRow) -> RawRow | None:
    """Return the header of a far longer table further down, to which this one is only a summary."""
    rows = [line.record for line in head.lines if line.record.filled and line.record.start >= first_row.start]
    for place in range(1, len(rows) // 4):
        is_apart = rows[place].start > rows[place - 1].end
        if is_apart and (header := _new_header(rows[place : place + _MOST_TITLES + 3], head)):
            return header
    return None


def _new_header(section: list[RawRow], head: HeadSample) -> RawRow | None:
    """Return the line, at the top or under titles, that gives other names to the numbers below it."""
    for place, (names, below) in enumerate(pairwise(section[: _MOST_TITLES + 2])):
        line = head.line_of(names)
        if (line.is_data and not line.words) or _was_above(names, head):
            return None
        # Among rows of its own width, a stray word or a line of units starts nothing new.
        if names.extent == head.width > 2 and (len(line.words) < 2 or all(map(UNIT.fullmatch, line.words))):
            return None
        cells = [names.cell(column) for column in range(not names.cell(0), max(below.extent, names.extent))]
        numbers = [sum(to_number(c) is not None for c in row.cells[1:40]) for row in section[place + 1 :][:2]]
        if (
            numbers[0]
            and sum(numbers) > 1
            and len(set(cells)) == len(cells) > 1
            and all(map(_is_name, cells))
        ):
            return None if head.resembles_data(line) else names
    return None


def _is_name(cell: str) -> bool:
    return not is_missing(cell) and to_number(cell) is None and not is_date(cell)


def _was_above(names: RawRow, head: HeadSample) -> bool:
    """The table's own header may come again, over another block of its rows."""
    is_same = any(_names_in(record)[1:] == _names_in(names)[1:] for record in _above_data(head))
    return names.filled > 1 and (is_same or _reorders_header(names, head))


def _reorders_header(names: RawRow, head: HeadSample) -> bool:
    own = _names_in(names)
    above = map(_names_in, _above_data(head))
    return len(set(own)) == len(own) and any(own != other and sorted(own) == sorted(other) for other in above)


def _above_data(head: HeadSample) -> list[RawRow]:
    return [line.record for line in takewhile(lambda line: not line.is_data, head.lines)]


def _names_in(record: RawRow) -> list[str]:
    return [record.cell(column).casefold() for column in range(record.extent)]


def _starts_with_key(section: list[RawRow], head: HeadSample) -> bool:
    return 0 in head.numeric and all(_is_name(row.cell(0)) for row in section)


def _are_settings(section: list[RawRow], head: HeadSample) -> bool:
    """Below rows that start with a number, "Scans,3" is no row, although it may have a row's cells."""
    if len(section) > _MOST_SETTINGS or not _starts_with_key(section, head):
        return False
    are_rows = [len(head.line_of(row).numbers) > (row.extent < head.width) for row in section]
    return 2 * sum(are_rows) < len(section)
