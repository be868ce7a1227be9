"""From a file to a table: open a source, find its layout, parse its columns, then make the decisions."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from engine.core.memory import ran_out_of_memory
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress, portion
from engine.core.reshaping import with_only, with_replaced
from engine.core.table import MEASUREMENT, Table
from engine.core.text import Text
from engine.io.columns.parsing import Parsed, read_columns
from engine.io.decisions.codes import with_code_suggestions, without_missing_codes
from engine.io.decisions.groups import with_merged_cells, with_one_spelling, with_sections
from engine.io.decisions.orientation import with_responses_aside, with_transposing_suggestion
from engine.io.decisions.percentages import with_percentages
from engine.io.decisions.totals import without_summaries
from engine.io.decisions.transposing import transposed, with_sample_details
from engine.io.dependent_rows import with_subject_and_time
from engine.io.formats import open_file
from engine.io.joining import join
from engine.io.layout.detection import find_layout, no_rows
from engine.io.layout.names import in_header_order
from engine.io.limits import BYTES_PER_CELL, check_memory, check_size
from engine.io.options import Join, ReadOptions
from engine.io.programs import known_header_line
from engine.io.roles import EMPTY, IDENTIFIER, with_guessed_roles
from engine.io.source import Layout, RowSource
from engine.io.text.aligned import with_plain_rows
from engine.io.text.source import TextSource, from_text

_DEFAULTS = ReadOptions()
# A preview of this size comes at once; and a pass over a huge file takes seconds.
PREVIEW_BYTES, _HUGE_BYTES = 1 << 20, 256 << 20


def _with_roles(table: Table, parsed: Parsed) -> Table:
    written = dict(enumerate(parsed.layout.names, 1))
    guessed = with_guessed_roles(list(table.columns), written)
    # A column with no name and no values is only a trailing separator or a gap in the sheet.
    kept = tuple(column for column in guessed if column.guess is not EMPTY or written[column.id])
    if not kept:
        raise InputError(Text("The file holds no values."))
    return with_only(table, kept)


# What is decided about a parsed table, in order.
DECISIONS: tuple[Callable[[Table, Parsed], Table], ...] = (
    with_one_spelling,
    without_missing_codes,
    _with_roles,
    with_percentages,
    with_transposing_suggestion,
    with_responses_aside,
    with_sections,
    without_summaries,
    with_merged_cells,
    with_code_suggestions,
)


@dataclass(frozen=True)
class Reading:
    """A table, and how it was read."""

    table: Table
    # The options with every guess filled in.
    options: ReadOptions
    # False for a preview that stopped before the end of the file.
    is_whole: bool
    # What the file calls the first column, where transposing has given it another name.
    corner: str | None
    # The names of the columns, as the file has them.
    header: list[str]


def read_table(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = no_progress) -> Table:
    return read_whole(source_of(path, options), path.name, options, progress)


def read_whole(source: RowSource, name: str, options: ReadOptions, progress: Progress = no_progress) -> Table:
    reading = read_source(source, name, options, progress)
    table = reading.table
    for details in options.joins:
        key = table.columns[0].name if details.key and details.key == reading.corner else details.key
        table = join(table, read_details(details), key, details.details_key).table
    return with_subject_and_time(table)


def read_details(details: Join) -> Table:
    try:
        return read_table(details.path)
    except InputError as error:
        raise InputError(Text("{file}: {cause}", file=details.path.name, cause=error.message)) from None


def source_of(content: Path | str, options: ReadOptions) -> RowSource:
    """Open a file, or take text as it is."""
    with _plain_errors():
        if isinstance(content, str):
            return from_text(content)
        _refuse_early(TextSource(content), options)
        return open_file(content, options)


def _refuse_early(raw: TextSource, options: ReadOptions) -> None:
    """Finding the encoding can take a pass over the whole file, so a huge one is judged by its start."""
    if isinstance(raw.content, Path) and raw.content.is_file() and raw.size > _HUGE_BYTES:
        check_size(raw.size)
        try:
            layout = find_layout(raw, options.changed(keep_footer=True))
        except (InputError, csv.Error):
            return  # it may be packed, or in another encoding
        check_memory(layout.likely_rows * len(layout.names) * BYTES_PER_CELL)


def read_source(
    source: RowSource,
    name: str,
    options: ReadOptions,
    progress: Progress = no_progress,
    preview: bool = False,
) -> Reading:
    """A preview is the same reading, of the first PREVIEW_BYTES of the rows."""
    opened = source
    with _plain_errors():
        if isinstance(source, TextSource):
            source = with_plain_rows(source, options)
        if options.header_line is None:
            options = options.changed(header_line=known_header_line(source.head_lines(0)))
        whole = find_layout(source, options)
        layout = _beginning(source, whole) if preview else whole
        settled = options.changed(
            encoding=source.encoding,
            sheet=source.sheet,
            separator=layout.separator,
            decimal=layout.decimal.mark,
            header_line=layout.header_line,
        )
        is_whole, notices, turned = layout.end == whole.end, list(opened.notices), None
        if options.transpose:
            turned = transposed(*in_header_order(source, layout), settled, portion(progress, 0, 0.5))
            notices += [notice for notice in layout.notices if not notice.routine] + turned.notices
            source, layout = turned.source, turned.layout
            progress = portion(progress, 0.5, 1)
        progress(0.02)
        parsed = _first_table(source, layout, options, progress)
        table = replace(parsed.table, name=name, read_notices=(*notices, *parsed.table.read_notices))
        for decide in DECISIONS:
            table = decide(table, parsed)
    index = (column for column in table.columns[: source.index_columns] if column.guess is MEASUREMENT)
    table = with_replaced(table, [replace(column, guess=IDENTIFIER) for column in index])
    if turned:
        return Reading(with_sample_details(table, turned), settled, is_whole, turned.corner, whole.names)
    return Reading(table, settled, is_whole, None, whole.names)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(Text("There is no such file.")) from None
    except PermissionError:
        raise InputError(Text("You do not have permission to read this file.")) from None
    except OSError as error:
        raise InputError(Text("The file cannot be read ({cause}).", cause=error.strerror or error)) from None
    except (csv.Error, pd.errors.ParserError) as error:
        if ran_out_of_memory(error):
            raise
        raise InputError(
            Text("The text cannot be split into rows; look for a quotation mark left open.")
        ) from None


def _beginning(source: RowSource, layout: Layout) -> Layout:
    for piece in source.pieces(layout, PREVIEW_BYTES):
        share = (piece.end - layout.start) / (layout.end - layout.start)
        return replace(layout, end=piece.end, likely_rows=share * layout.likely_rows)
    raise no_rows()


def _first_table(source: RowSource, layout: Layout, options: ReadOptions, progress: Progress) -> Parsed:
    """A long text is searched all through for a second table only if a row does not fit the first."""
    if options.transpose or options.keep_footer:
        return read_columns(source, layout, options, progress)

    def cut_short() -> Layout | None:
        found = find_layout(source, options, search_to=layout.end)
        found = replace(found, end=min(found.end, layout.end))
        return found if found.end < layout.end or found.is_reordered else None

    if layout.is_reordered:
        return read_columns(*in_header_order(source, cut_short() or layout), options, progress)
    try:
        parsed = read_columns(source, layout, options, progress)
    except InputError:
        if not (shorter := cut_short()):
            raise
    else:
        if not (parsed.has_row_of_words and (shorter := cut_short())):
            return parsed
        del parsed
    return read_columns(*in_header_order(source, shorter), options, progress)
