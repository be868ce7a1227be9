"""Finding where the rows end, and notes or totals begin."""

import re
from dataclasses import replace
from enum import Enum, auto

from engine.io.cells import is_missing
from engine.io.text.appendix import Appendix
from engine.io.text.head_sample import Glimpse, Line
from engine.io.text.records import Record, records
from engine.io.text.source import Source

TAIL_BYTES = 1 << 14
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
    r"|coefficient of variation|__(?:no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)",
    re.IGNORECASE,
)
_NAMESAKE = re.compile(r"min|max|sd|n|s\.?e\.?m?\.?|%? ?(?:cv|rsd) ?%?|range", re.IGNORECASE)


class _Kind(Enum):
    BLANK = auto()
    ROW = auto()
    FOOTER = auto()
    # A row with few values or a note: a footer only if a blank line or a sure footer stands above it.
    DOUBTFUL = auto()
    # Max and Min are also people, and SD is a state: they are a footer only in company.
    NAMESAKE = auto()


def find_footer(source: Source, separator: str, glimpse: Glimpse, start: int, appendix: Appendix) -> Appendix:
    """Add to the appendix all else that follows the data, which begin at the byte `start`."""
    end = position = appendix.start
    raw_lines = b"".join(source.chunks(max(start, end - TAIL_BYTES), end)).splitlines(keepends=True)
    footer: list[Record] = []
    doubtful: list[Record] = []
    in_company = False
    # The first line is either data or a part of a line.
    for raw in reversed(raw_lines[1:] if glimpse.numeric else []):
        position -= len(raw)
        text = raw.decode(errors="replace").strip("\r\n\x1a")
        record = next(records([text], separator), Record([], 0, 0))
        kind = _Kind.ROW if text.count('"') % 2 else _kind_of(glimpse.line_of(record), glimpse)
        if kind is _Kind.ROW:
            break
        if kind is _Kind.NAMESAKE:
            kind = _Kind.FOOTER if in_company else _Kind.DOUBTFUL
        # Sweden and Sudan, SE and SD, are not company for each other.
        in_company = kind is _Kind.FOOTER or (kind is not _Kind.BLANK and _is_extreme(record))
        in_company = in_company and _is_summary(glimpse.line_of(record), glimpse)
        if kind is not _Kind.BLANK:
            doubtful.insert(0, record)
        if kind is not _Kind.DOUBTFUL:
            end, footer, doubtful = position, doubtful + footer, []
    return replace(appendix, start=end, lines=[*(record.text for record in footer), *appendix.lines])


def names_a_summary(name: str) -> bool:
    name = name.rstrip(":").removesuffix(" (%)")
    return any(kind.fullmatch(name) for kind in (TOTAL, _STATISTIC, _NAMESAKE))


def _is_extreme(record: Record) -> bool:
    return record.text[:3].casefold() in ("min", "max")


def _kind_of(line: Line, glimpse: Glimpse) -> _Kind:
    record = line.record
    if not record.filled:
        return _Kind.BLANK
    if _is_summary(line, glimpse):
        return _Kind.NAMESAKE if _NAMESAKE.fullmatch(record.text.split()[0]) else _Kind.FOOTER
    is_short = len(record.cells) < glimpse.width
    if not line.numbers and record.text.startswith("#") and not is_missing(record.cell(0)):
        return _Kind.ROW if glimpse.resembles_data(line) else _Kind.FOOTER
    if glimpse.resembles_data(line) or (line.numbers and not line.words and 0 in glimpse.numeric):
        return _Kind.ROW
    if line.numbers and ((line.is_full and not is_short) or len(line.numbers) > 1):
        return _Kind.ROW
    if not line.words and any(cell.strip() and is_missing(cell) for cell in record.cells):
        return _Kind.FOOTER if is_short and "---" in record.text else _Kind.ROW
    if line.is_full and not is_short:
        return _Kind.DOUBTFUL
    is_sentence = record.filled == 1 and len(record.text.split()) > 5
    if _NOTE.match(record.text) or is_sentence:
        return _Kind.FOOTER
    return _Kind.FOOTER if not line.numbers and (is_short or line.words) else _Kind.DOUBTFUL


def _is_summary(line: Line, glimpse: Glimpse) -> bool:
    """A last row called "Total" or "Mean" sums up the others, unless it is a name like any other."""
    cells = line.record.cells
    column = next(column for column, cell in enumerate(cells) if cell.strip() or column == len(cells) - 1)
    name = cells[column].strip().rstrip(":")
    if not names_a_summary(name):
        return False
    others = [other for other in glimpse.lines if other.is_data and other.record.cells != cells]
    if any(other.record.cell(column) == name for other in others):
        return False
    if TOTAL.fullmatch(name):
        return not line.numbers or any(_may_be_sum(line, others, slot) for slot in range(len(line.values)))
    extreme = {"max": max, "min": min}.get(name[:3].casefold())
    return extreme is None or all(
        value is None or value == extreme([value, *_column(others, slot)])
        for slot, value in enumerate(line.values)
    )


def _column(lines: list[Line], slot: int) -> list[float]:
    return [value for line in lines if (value := line.values[slot]) is not None]


def _may_be_sum(line: Line, others: list[Line], slot: int) -> bool:
    total, column = line.values[slot], _column(others, slot)
    return total is not None and bool(column) and (min(column) < 0 or total >= max(column))
