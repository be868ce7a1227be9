"""Where a table lies in its text and how it is written, judged from the first and last lines."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from engine.core.notices import InputError, Notice, Remedy
from engine.core.text import Plural, Text, listing
from engine.io.limits import MAX_LINE_BYTES, check_line, check_width
from engine.io.options import NO_HEADER, SPACES, ReadOptions
from engine.io.text.appendix import Appendix, earlier_table, find_appendix, longer_table
from engine.io.text.decimals import Decimal, guess_decimal
from engine.io.text.footer import find_footer
from engine.io.text.head_sample import Glimpse, Line
from engine.io.text.header import Top, chosen_top, find_top, is_units
from engine.io.text.names import column_names, loose_header, spaced_header, with_declared_header, with_tiers
from engine.io.text.records import Record, guess_separator, is_prose, records, titles_among
from engine.io.text.source import Source, not_text, wrong_encoding

# The head ends after this many lines that are mostly digits, or fewer if they are long.
HEAD_ROWS, FEWEST_HEAD_ROWS, HEAD_BYTES, MOST_HEAD_LINES = 120, 12, 1 << 14, 2000
_SEPARATOR_HINT = re.compile(r'"?sep=([^\w"\x80-\U0010ffff])"?\W*', re.IGNORECASE)
# A remark among the rows. "#12" and "# 12" are labels, and "#N/A" is a missing value.
COMMENT = re.compile(rb"^#+ +[^\d\s,;|][^\n]*", re.MULTILINE)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_TWO_NUMBERS = re.compile(rb'(?:^|[,;\t| ])"?[-+$]?\.?\d[\d.eE+-]*%?"?[,;\t| ]+"?[-+$]?\.?\d')


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: Decimal
    # 1-based, or NO_HEADER.
    header_line: int
    # One for each column, as written: blank where there is none.
    names: list[str]
    # The rows next to the header that say something about each column, such as its unit or its group.
    annotations: list[list[str]]
    # A line of one cell between the header and the data, and one just above the header.
    subtitle: str | None
    title: str | None
    # The bytes that the data take up.
    start: int
    end: int
    # The first rows of data, and about how many there are in all.
    sample: list[list[str]]
    likely_rows: float
    notices: list[Notice]

    @cached_property
    def first_column(self) -> int:
        """A table need not start in column A of its sheet."""
        rows = [self.names, *self.sample]
        return next((c for c in range(len(self.names)) if any(any(row[c : c + 1]) for row in rows)), 0)


def find_layout(source: Source, options: ReadOptions, search_to: int = 0) -> Layout:
    """A second table is sought near the end of the text, or anywhere above the byte `search_to`."""
    raw_lines = _head(source, options.header_line or 0)
    lines = with_declared_header(_decoded(raw_lines))
    hint = _SEPARATOR_HINT.fullmatch(lines[0].rstrip("\n")) if lines else None
    if hint:
        lines[0] = "\n"
    separator = source.separator or options.separator or (hint and hint[1]) or guess_separator(lines)
    rows = _records_of(lines, separator, is_all=sum(map(len, raw_lines)) == source.size)
    glimpse = Glimpse(rows, options.missing_codes, options.header_line or 0)
    top = find_top(glimpse) if options.header_line is None else chosen_top(glimpse, options.header_line)
    if top.first_data is None:
        raise _nothing_below(rows)

    doubtful = _may_be_rows(top, glimpse)
    first = (doubtful[0] if doubtful and options.keep_footer else top.first_data).record
    header = top.header.record if top.header else None
    is_free = options.header_line is None and not options.keep_footer
    if is_free and header and (later := longer_table(glimpse, first)):
        layout = find_layout(source, options.changed(header_line=later.start + 1), search_to)
        what = Text("The table on line {line:,} was read", line=later.start + 1)
        return replace(layout, notices=[Notice(what, *_other_table(header.start + 1)), *layout.notices])
    start = sum(map(len, raw_lines[: first.start]))
    footer = Appendix(source.size, [])
    if not options.keep_footer:
        appendix = find_appendix(source, separator, glimpse, start, search_to)
        footer = find_footer(source, separator, glimpse, start, appendix)
    end = footer.start
    body_lines = len(raw_lines) if sum(map(len, raw_lines)) <= end else source.lines_before(end)
    sample = [row for row in rows if row.filled and first.start <= row.start < body_lines]
    sample = [row for row in sample if not COMMENT.match(raw_lines[row.start])] or [first]
    if header and separator == SPACES:
        header = spaced_header(header, lines[header.start], sample)
    skipped = [row for row in rows if row.filled and row.start < first.start]
    if not top.header and options.header_line is None and skipped and skipped[-1].end == first.start:
        header = loose_header(skipped[-1], lines[skipped[-1].start], sample)
    names, name_notices = column_names(header, sample)
    skipped = [row for row in skipped if header is None or row.start != header.start]
    annotations = [row.cells for row in skipped if header and _annotates(row, header)]
    # A turned table makes a column of each tier.
    if header and not options.transpose:
        above = next((row for row in skipped if row.end == header.start), None)
        names = with_tiers(names, above, [row for row in skipped if row.start > header.start])
    cells = [row.cells for row in sample]
    decimal, decimal_notices = (
        (Decimal(options.decimal, chosen=True), []) if options.decimal else guess_decimal(cells, separator)
    )
    return Layout(
        separator,
        decimal,
        header.start + 1 if header else NO_HEADER,
        names,
        annotations,
        *_titles(skipped, header, first, len(names) if separator == SPACES else 0),
        start,
        end,
        cells,
        len(sample) * (end - start) / max(sum(map(len, raw_lines[first.start : sample[-1].end])), 1),
        [
            *name_notices,
            *_header_notices(top, header, options),
            *_notices_above(skipped, len(doubtful), options),
            *_notices_below(footer),
            *decimal_notices,
        ],
    )


def reading_as_rows(count: int) -> Remedy:
    return Remedy(Plural("Read it as a row", "Read them as rows", count), reading={"keep_footer": True})


def keeping_text() -> Remedy:
    return Remedy(Text("Keep it as written"), reading={"keep_spellings": True})


def no_rows() -> InputError:
    return InputError(Text("The file has a header but no rows of data."))


def open_quotation(line: int) -> InputError:
    return InputError(Text("A quotation mark on line {line:,} is never closed.", line=line))


def _nothing_below(rows: list[Record]) -> InputError:
    last = rows[-1]
    return open_quotation(last.start + 1) if last.cells and last.cells[-1].endswith("\n") else no_rows()


def _head(source: Source, at_least: int) -> list[bytes]:
    """Return the first lines, reading on through however long a preamble to the rows of numbers."""
    start = source.head[:4096]
    if len(_CONTROL.findall(start)) > 1 + len(start) // 50:
        raise not_text()
    lines: list[bytes] = []
    rows = size = 0
    with source.open() as stream:
        while len(lines) < at_least + MOST_HEAD_LINES and (line := stream.readline(MAX_LINE_BYTES + 1)):
            check_line(len(line))
            lines.append(line)
            if len(lines) > at_least and (len(line) > 1000 or _TWO_NUMBERS.search(line)):
                rows, size = rows + 1, size + len(line)
            if rows >= (FEWEST_HEAD_ROWS if size > HEAD_BYTES else HEAD_ROWS):
                break
    return lines


def _records_of(lines: list[str], separator: str, is_all: bool) -> list[Record]:
    rows = list(records(lines, separator))
    for place in titles_among(lines) if separator == SPACES else ():
        rows[place] = Record([lines[place].strip()], place, place + 1)
    if not is_all and len(rows) > 2:
        rows.pop()  # the head may end inside a quoted cell
    if not any(row.filled for row in rows):
        raise InputError(Text("The file is empty."))
    check_width(max(len(row.cells) for row in rows))
    return rows


def _decoded(lines: list[bytes]) -> list[str]:
    try:
        return [line.decode().lstrip("\ufeff").replace("\r", "").replace("\0", "") for line in lines]
    except UnicodeError:
        raise wrong_encoding("UTF-8") from None


def _titles(
    skipped: list[Record], header: Record | None, first: Record, spaced_width: int
) -> tuple[str | None, str | None]:
    lone = {row.end: row.text for row in skipped if row.filled == 1 or is_prose(row.cells, spaced_width)}
    return lone.get(first.start), lone.get(header.start) if header else None


def _annotates(row: Record, header: Record) -> bool:
    return row.start > header.start or (row.end == header.start and row.filled > max(header.filled / 2, 2))


def _header_notices(top: Top, header: Record | None, options: ReadOptions) -> list[Notice]:
    if top.numeric_names and top.header:
        remedy = Remedy(Text("Read it as data"), reading={"header_line": NO_HEADER})
        why = Text("its numbers are unlike those below, as years or wavelengths are.")
        what = Text("Line {line:,} is the header", line=top.header.record.start + 1)
        # Years and wavelengths are seldom anything else, but 1, 2, 3 may well be data.
        return [Notice(what, why, remedy, routine=min(top.header.numbers) >= 100)]
    if options.header_line is None and header is None and top.first_data:
        line = top.first_data.record.start + 1
        remedy = Remedy(Text("Use it as the header"), reading={"header_line": line})
        why = Text("the first row looks like data, so the columns are numbered.")
        return [Notice(Text("No header"), why, remedy)]
    return []


def _may_be_rows(top: Top, glimpse: Glimpse) -> list[Line]:
    """Return the lines between the header and the data that have a label, and are no units or names."""
    if top.header is None or top.first_data is None or len(set(top.header.words)) < len(top.header.words):
        return []
    between = glimpse.lines[glimpse.lines.index(top.header) + 1 : glimpse.lines.index(top.first_data)]
    return [line for line in between if line.record.cell(0).strip("-–=:+_") and not is_units(line)]


def _other_table(line: int) -> tuple[Text, Remedy]:
    why = Text("another table starts on line {line:,}.", line=line)
    return why, Remedy(Text("Read that table"), reading={"header_line": line})


def _notices_above(above: list[Record], doubtful: int, options: ReadOptions) -> list[Notice]:
    if not above:
        return []
    what = Plural("{n:,} line above the data skipped", "{n:,} lines above the data skipped", len(above))
    if options.header_line is None and (header := earlier_table(above)):
        return [Notice(what, *_other_table(header.start + 1))]
    why = Text("titles, units and notes are not data ({text}).", text=listing([row.text for row in above], 2))
    return [Notice(what, why, reading_as_rows(doubtful) if doubtful else None, routine=not doubtful)]


def _notices_below(footer: Appendix) -> list[Notice]:
    if not (count := len(footer.lines) + footer.unread):
        return []
    what = Plural("{n:,} line below the table skipped", "{n:,} lines below the table skipped", count)
    if footer.header_line:
        return [Notice(what, *_other_table(footer.header_line))]
    why = Text("notes or totals are not data ({text}).", text=listing(footer.lines, 2))
    return [Notice(what, why, reading_as_rows(count))]
