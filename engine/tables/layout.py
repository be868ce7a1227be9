"""Where a table lies in its text and how it is written, judged from the first and last lines."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from engine.notices import InputError, Notice, Remedy
from engine.tables.cells import decimal_mark, decimal_votes, is_missing, to_number
from engine.tables.header import Grid, Top, find_top, first_data_below
from engine.tables.limits import check_width
from engine.tables.options import NO_HEADER, SPACES, ReadOptions
from engine.tables.records import Record, guess_separator, records, usual
from engine.tables.source import Source, not_text, wrong_encoding
from engine.text import Plural, Text, listing, shorten

HEAD_LINES, FEWEST_HEAD_LINES, HEAD_BYTES, TAIL_BYTES = 200, 14, 1 << 15, 1 << 14
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_NOTE = re.compile(
    r"[#*†©(]|(source|note|data from|copyright|end\b|출처|자료|주\))|.*(: |\.$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    # 1-based, or NO_HEADER.
    header_line: int
    # One for each column, as written: blank where there is none.
    names: list[str]
    # The lines above the data, and the bytes that the data take up.
    lines_above: int
    start: int
    end: int
    # The first rows of data.
    sample: list[list[str]]
    notices: list[Notice]


def find_layout(source: Source, options: ReadOptions) -> Layout:
    raw_lines = _head(source, HEAD_LINES + (options.header_line or 0))
    lines = _decoded(raw_lines)
    hint = _SEPARATOR_HINT.fullmatch(lines[0].rstrip("\r\n")) if lines else None
    if hint:
        lines[0] = "\n"
    separator = options.separator or source.separator or (hint and hint[1]) or guess_separator(lines)
    rows = list(records(lines, separator))
    if sum(map(len, raw_lines)) < source.size and len(rows) > 2:
        rows.pop()  # the head may end inside a quoted cell
    if not any(row.filled for row in rows):
        raise InputError(Text("The file is empty."))
    grid = Grid(rows)
    top = find_top(grid) if options.header_line is None else _chosen_top(grid, options.header_line)
    if not any(row.filled for row in rows[top.first_data :]):
        raise InputError(Text("The file has a header but no rows of data."))

    first = rows[top.first_data]
    start = sum(map(len, raw_lines[: first.start]))
    end, footer = _find_footer(source, separator, grid, start)
    body_lines = len(raw_lines) if sum(map(len, raw_lines)) <= end else source.lines_before(end)
    sample = [row for row in rows[top.first_data :] if row.filled and row.start < body_lines] or [first]
    names, notices = _names(None if top.header is None else rows[top.header], sample, separator)
    check_width(len(names))
    notices += _top_notices(rows, top, options)
    if footer:
        what = Plural(
            "{n:,} line below the table skipped", "{n:,} lines below the table skipped", len(footer)
        )
        notices.append(Notice(what, Text("notes or totals are not data ({text}).", text=listing(footer, 2))))
    cells = [row.cells for row in sample]
    decimal = options.decimal or _guess_decimal(cells, separator, notices)
    header_line = NO_HEADER if top.header is None else rows[top.header].start + 1
    return Layout(separator, decimal, header_line, names, first.start, start, end, cells, notices)


def _head(source: Source, count: int) -> list[bytes]:
    lines: list[bytes] = []
    size = long_lines = 0
    with source.open() as stream:
        if _CONTROL.search(stream.read(4096)):
            raise not_text()
        stream.seek(0)
        for line in islice(stream, count):
            lines.append(line)
            size += len(line)
            # Long lines are the table's own; a preamble of short ones must not use up the sample.
            long_lines += len(line) > HEAD_BYTES // HEAD_LINES
            if size > HEAD_BYTES and long_lines >= FEWEST_HEAD_LINES and len(lines) > count - HEAD_LINES:
                break
    return lines


def _decoded(lines: list[bytes]) -> list[str]:
    try:
        return [line.decode("utf-8-sig").replace("\r", "") for line in lines]
    except UnicodeError:
        raise wrong_encoding("UTF-8") from None


def _chosen_top(grid: Grid, header_line: int) -> Top:
    rows = grid.rows
    if header_line == NO_HEADER:
        return Top(
            None, next(index for index in range(len(rows)) if grid.is_full(index) or index == len(rows) - 1)
        )
    header = next((index for index, row in enumerate(rows) if row.start < header_line <= row.end), None)
    if header is None:
        raise InputError(Text("The file has no line {line:,} to take the header from.", line=header_line))
    first = next((index for index in range(header + 1, len(rows)) if grid.is_data(index)), header + 1)
    return Top(header, first_data_below(grid, header, first))


def _names(header: Record | None, sample: list[Record], separator: str) -> tuple[list[str], list[Notice]]:
    width = usual(len(row.cells) for row in sample)
    if header is None:
        return [""] * width, []
    names = [name.strip() for name in header.cells[: header.extent]]
    if separator == SPACES and len(names) > width and names[0] == "#":
        names = names[1:]
    notices = []
    if len(header.cells) == width - 1 == usual(row.extent for row in sample) - 1:
        first = [row.cells[0] for row in sample]
        is_row_names = len(set(first)) == len(first) and not any("." in c and to_number(c) for c in first)
        if is_row_names:
            names.insert(0, "")
            why = Text(
                "the header is one name short, as R writes it, so the names start at the second column."
            )
            notices.append(Notice(Text("The first column holds row names"), why, routine=True))
        else:
            why = Text("the header is one name short, and the first column does not look like row names.")
            notices.append(Notice(Text("The last column has no name"), why))
    elif len(header.cells) < usual(row.extent for row in sample):
        message = "The header on line {line} has {names} names for {cells} cells; check the separator."
        raise InputError(Text(message, line=header.start + 1, names=len(header.cells), cells=width))
    return names + [""] * (width - len(names)), notices


def _top_notices(rows: list[Record], top: Top, options: ReadOptions) -> list[Notice]:
    notices = []
    skipped = [row for index, row in enumerate(rows[: top.first_data]) if row.filled and index != top.header]
    if skipped:
        what = Plural("{n:,} line above the data skipped", "{n:,} lines above the data skipped", len(skipped))
        texts = [" ".join(row.cells[:8]) for row in skipped]
        why = Text("titles, units and notes are not data ({text}).", text=listing(texts, 2))
        notices.append(Notice(what, why, routine=True))
    if options.header_line is None and top.header is None:
        remedy = Remedy(Text("Use it as the header"), reading={"header_line": rows[top.first_data].start + 1})
        why = Text("the first row looks like data, so the columns are numbered.")
        notices.append(Notice(Text("No header"), why, remedy))
    if top.numeric_names:
        remedy = Remedy(Text("Read it as data"), reading={"header_line": NO_HEADER})
        why = Text("its numbers run in order and are unlike those below, as years or wavelengths are.")
        notices.append(Notice(Text("The first row is the header"), why, remedy, routine=True))
    return notices


def _find_footer(source: Source, separator: str, grid: Grid, start: int) -> tuple[int, list[str]]:
    """Return where the data end, and the text of the lines after them."""
    offset = max(start, source.size - TAIL_BYTES)
    raw_lines = b"".join(source.chunks(offset)).splitlines(keepends=True)
    end = pending_end = source.size
    footer: list[str] = []
    pending: list[str] = []
    # The first line is either data or a part of a line.
    for line in reversed(raw_lines[1:]):
        pending_end -= len(line)
        text = line.decode(errors="replace").strip("\r\n\x1a")
        row = next(records([text], separator), Record([], 0, 0))
        if not row.extent:
            # Whatever stands apart below the table is a footer, unless it is more rows.
            end, footer, pending = pending_end, pending + footer, []
            continue
        cells = [row.cells[column] for column in grid.numeric[:60] if column < len(row.cells)]
        numbers = sum(to_number(cell) is not None for cell in cells)
        words = sum(not is_missing(cell) for cell in cells) - numbers
        sparse = row.filled <= max(grid.typical_fill / 2, 1)
        if text.count('"') % 2 or not grid.numeric:
            break
        if numbers and not (sparse and len(row.cells) < grid.width and to_number(row.cells[0]) is None):
            if pending or not _is_total(row, grid):
                break
            end, footer = pending_end, [shorten(row.cells[0]), *footer]
            continue
        if not words and all(map(is_missing, row.cells)):
            break
        pending.insert(0, shorten(" ".join(row.cells)))
        short = len(row.cells) < grid.width and not (numbers and len(row.cells) > 2)
        if short or _NOTE.match(" ".join(row.cells).strip()) or (words and sparse and grid.width > 2):
            end, footer, pending = pending_end, pending + footer, []
    return end, footer


def _is_total(row: Record, grid: Grid) -> bool:
    """A last row called "Total" is the sum of the others, unless others are called that too."""
    name = row.cells[0].strip().rstrip(":").casefold()
    if name not in ("total", "totals", "grand total", "sum", "mean", "average", "합계", "총계", "평균"):
        return False
    return sum(other.cells[:1] == row.cells[:1] for other in grid.rows) <= 1


def _guess_decimal(rows: list[list[str]], separator: str, notices: list[Notice]) -> str:
    step = max(sum(map(len, rows)) // 500, 1) | 1
    cells = [cell for index, row in enumerate(rows) for cell in row[index % step :: step]]
    votes = decimal_votes(cells)
    if mark := decimal_mark(votes):
        return mark
    written = "," if votes["?,"] > votes["?."] else "."
    if not votes["?" + written] or (written == "." and separator != ";"):
        return "."
    # Counts show themselves by their neighbours: 477 beside 1,395.
    marked = Counter(c for row in rows for c, cell in enumerate(row) if decimal_votes([cell])["?" + written])
    counts = any(re.fullmatch(r"\s*[0-9]{2,3}\s*", row[c]) for row in rows for c in marked if c < len(row))
    groups_thousands = counts or (written == "," and separator == ",")
    other = "," if written == "." else "."
    decimal = other if groups_thousands else written
    example = next(cell.strip() for cell in cells if decimal_votes([cell])["?" + written])
    instead = written if groups_thousands else other
    readings = {mark: f"{to_number(example, mark):.15g}" for mark in ".,"}
    notices.append(
        Notice(
            Text("{cell} is read as {value}", cell=example, value=readings[decimal]),
            Text("no cell shows whether “{mark}” marks decimals or thousands.", mark=written),
            Remedy(Text("Read it as {value}", value=readings[instead]), reading={"decimal": instead}),
            routine=counts,
        )
    )
    return decimal
