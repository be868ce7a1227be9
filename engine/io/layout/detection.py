"""Finding the layout of a table, from the first and last lines."""

from dataclasses import replace

from engine.core.notices import InputError, Notice, Remedy
from engine.core.text import Plural, Text, listing
from engine.io.cells.decimals import DecimalMark, guess_decimal
from engine.io.layout.footer import Footer, earlier_table, find_footer, longer_table
from engine.io.layout.head_sample import HeadSample, SampledLine
from engine.io.layout.header import HeaderLines, chosen_header, find_header, is_units
from engine.io.layout.names import column_names, loose_header, spaced_header, with_tiers
from engine.io.limits import check_width
from engine.io.options import NO_HEADER, SPACES, ReadOptions
from engine.io.source import COMMENT, Layout, RawRow, RowSource
from engine.io.text.pieces import open_quotation
from engine.io.text.records import is_prose

# Numbers this large in a header are years or wavelengths, and seldom data, as 1, 2, 3 may be.
SURE_NUMERIC_NAME = 100


def find_layout(source: RowSource, options: ReadOptions, search_to: int = 0) -> Layout:
    """A second table is sought near the end of the source, or anywhere above the position `search_to`."""
    if options.header_line is None:
        options = options.changed(header_line=source.header_line)
    beginning = source.head(options)
    rows, separator, lines, positions = (
        beginning.records,
        beginning.separator,
        beginning.lines,
        beginning.positions,
    )
    if not any(row.filled for row in rows):
        raise InputError(Text("The file is empty."))
    check_width(max(len(row.cells) for row in rows))
    codes = {*options.missing_codes, *(code for _, code in options.column_codes)}
    head = HeadSample(rows, codes, options.header_line or 0)
    header_lines = (
        find_header(head) if options.header_line is None else chosen_header(head, options.header_line)
    )
    if header_lines.first_data is None:
        raise _nothing_below(rows)

    doubtful = _may_be_rows(header_lines, head)
    first = (doubtful[0] if doubtful and options.keep_footer else header_lines.first_data).record
    header = header_lines.header.record if header_lines.header else None
    is_free = options.header_line is None and not options.keep_footer
    if is_free and header and (later := longer_table(head, first)):
        layout = find_layout(source, options.changed(header_line=later.start + 1), search_to)
        what = Text("The table on line {line:,} was read", line=later.start + 1)
        return replace(layout, notices=[Notice(what, *_other_table(header.start + 1)), *layout.notices])
    # A table to transpose is not parsed first, so nothing else would reveal a second one.
    search_to = source.size if options.transpose else search_to
    start, footer = positions[first.start], Footer(source.size, [])
    if not options.keep_footer:
        footer = find_footer(source, separator, head, start, search_to, options.transpose)
    end = footer.start
    sample = [row for row in rows if row.filled and start <= positions[row.start] < end]
    sample = [row for row in sample if not COMMENT.match(lines[row.start].encode())] or [first]
    if header and separator == SPACES:
        header = spaced_header(header, lines[header.start], sample)
    skipped = [row for row in rows if row.filled and row.start < first.start]
    if not header_lines.header and options.header_line is None and skipped and skipped[-1].end == first.start:
        header = loose_header(skipped[-1], lines[skipped[-1].start], sample)
    names, name_notices = column_names(header, sample)
    skipped = [row for row in skipped if header is None or row.start != header.start]
    annotations = [row.cells for row in skipped if header and _annotates(row, header)]
    # A transposed table makes a column of each tier.
    if header and not options.transpose:
        names = with_tiers(names, header, skipped)
    cells = [row.cells for row in sample]
    decimal, decimal_notices = (
        (DecimalMark(options.decimal, chosen=True), [])
        if options.decimal
        else guess_decimal(cells, separator)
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
        len(sample) * (end - start) / max(positions[sample[-1].end] - start, 1),
        [
            *name_notices,
            *_header_notices(header_lines, header, options),
            *_notices_above(skipped, len(doubtful), options),
            *_notices_below(footer),
            *decimal_notices,
        ],
        footer.met_reordered_header,
    )


def reading_as_rows(count: int) -> Remedy:
    return Remedy(Plural("Read it as a row", "Read them as rows", count), reading={"keep_footer": True})


def keeping_text() -> Remedy:
    return Remedy(Text("Keep it as written"), reading={"keep_spellings": True})


def no_rows() -> InputError:
    return InputError(Text("The file has a header but no rows of data."))


def _nothing_below(rows: list[RawRow]) -> InputError:
    last = rows[-1]
    return open_quotation(last.start + 1) if last.cells and last.cells[-1].endswith("\n") else no_rows()


def _titles(
    skipped: list[RawRow], header: RawRow | None, first: RawRow, spaced_width: int
) -> tuple[str | None, str | None]:
    lone = {row.end: row.text for row in skipped if row.filled == 1 or is_prose(row.cells, spaced_width)}
    return lone.get(first.start), lone.get(header.start) if header else None


def _annotates(row: RawRow, header: RawRow) -> bool:
    return row.start > header.start or (row.end == header.start and row.filled > max(header.filled / 2, 2))


def _header_notices(header_lines: HeaderLines, header: RawRow | None, options: ReadOptions) -> list[Notice]:
    if header_lines.numeric_names and header_lines.header:
        remedy = Remedy(Text("Read it as data"), reading={"header_line": NO_HEADER})
        why = Text("its numbers are unlike those below, as years or wavelengths are.")
        what = Text("Line {line:,} is the header", line=header_lines.header.record.start + 1)
        return [Notice(what, why, remedy, routine=min(header_lines.header.numbers) >= SURE_NUMERIC_NAME)]
    if options.header_line is None and header is None and header_lines.first_data:
        line = header_lines.first_data.record.start + 1
        remedy = Remedy(Text("Use it as the header"), reading={"header_line": line})
        why = Text("the first row looks like data, so the columns are numbered.")
        return [Notice(Text("No header"), why, remedy)]
    return []


def _may_be_rows(header_lines: HeaderLines, head: HeadSample) -> list[SampledLine]:
    """Return the lines between the header and the data that have a label, and are no units or names."""
    if (
        header_lines.header is None
        or header_lines.first_data is None
        or len(set(header_lines.header.words)) < len(header_lines.header.words)
    ):
        return []
    between = head.lines[
        head.lines.index(header_lines.header) + 1 : head.lines.index(header_lines.first_data)
    ]
    return [line for line in between if line.record.cell(0).strip("-–=:+_") and not is_units(line)]


def _other_table(line: int) -> tuple[Text, Remedy]:
    why = Text("another table starts on line {line:,}.", line=line)
    return why, Remedy(Text("Read that table"), reading={"header_line": line})


def _notices_above(above: list[RawRow], doubtful: int, options: ReadOptions) -> list[Notice]:
    if not above:
        return []
    what = Plural("{n:,} line above the data skipped", "{n:,} lines above the data skipped", len(above))
    if options.header_line is None and (header := earlier_table(above)):
        return [Notice(what, *_other_table(header.start + 1))]
    why = Text("titles, units and notes are not data ({text}).", text=listing([row.text for row in above], 2))
    return [Notice(what, why, reading_as_rows(doubtful) if doubtful else None, routine=not doubtful)]


def _notices_below(footer: Footer) -> list[Notice]:
    if not (count := len(footer.lines) + footer.unread):
        return []
    what = Plural("{n:,} line below the table skipped", "{n:,} lines below the table skipped", count)
    if footer.header_line:
        return [Notice(what, *_other_table(footer.header_line))]
    why = Text("notes or totals are not data ({text}).", text=listing(footer.lines, 2))
    return [Notice(what, why, reading_as_rows(count))]
