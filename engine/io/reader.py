"""file -> Table."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.core.edit_log import EditLog
from engine.core.memory import ran_out_of_memory
from engine.core.notices import InputError, Notice, Remedy
from engine.core.progress import Progress, portion, unwatched
from engine.core.table import Column, Table
from engine.core.text import Text, listing
from engine.io.codes import blank_out_codes
from engine.io.headings import with_merged_cells, with_sections
from engine.io.joining import join
from engine.io.limits import BYTES_PER_CELL, check_memory, check_size
from engine.io.options import NO_HEADER, Join, ReadOptions
from engine.io.roles import EMPTY, with_guessed_roles
from engine.io.text.body import pieces
from engine.io.text.columns import Parsed, read_columns
from engine.io.text.layout import Layout, find_layout, no_rows
from engine.io.text.source import Source, from_text, open_source
from engine.io.text.typed import straightened
from engine.io.totals import total_notices, without_summaries
from engine.io.transposing import SAMPLE, misnames_samples, transposed, transposing_notices

_DEFAULTS = ReadOptions()
PREVIEW_BYTES, _HUGE_BYTES = 1 << 20, 256 << 20


@dataclass(frozen=True)
class Reading:
    table: Table
    # The options with every guess filled in.
    options: ReadOptions
    # False for a preview that stopped before the end of the file.
    is_whole: bool
    # What the file calls the first column, where turning the table has given it another name.
    corner: str | None


def read_table(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = unwatched) -> Table:
    return read_whole(source_of(path, options), path.name, options, progress)


def read_whole(source: Source, name: str, options: ReadOptions, progress: Progress = unwatched) -> Table:
    reading = read_source(source, name, options, progress)
    table = reading.table
    for details in options.joins:
        key = table.columns[0].name if details.key and details.key == reading.corner else details.key
        table = join(table, read_details(details), key, details.details_key).table
    return table


def read_details(details: Join) -> Table:
    try:
        return read_table(details.path)
    except InputError as error:
        raise InputError(Text("{file}: {cause}", file=details.path.name, cause=error.message)) from None


def source_of(content: Path | str, options: ReadOptions) -> Source:
    """Open a file, or take text as it is."""
    with _plain_errors():
        if isinstance(content, str):
            return from_text(content)
        _refuse_early(Source(content), options)
        return open_source(content, options)


def _refuse_early(raw: Source, options: ReadOptions) -> None:
    """Finding the encoding can take a pass over the whole file, so a huge one is judged by its start."""
    if isinstance(raw.content, Path) and raw.content.is_file() and raw.size > _HUGE_BYTES:
        check_size(raw.size)
        try:
            layout = find_layout(raw, options.changed(keep_footer=True))
        except (InputError, csv.Error):
            return  # it may be packed, or in another encoding
        check_memory(layout.likely_rows * len(layout.names) * BYTES_PER_CELL)


def read_source(
    source: Source, name: str, options: ReadOptions, progress: Progress = unwatched, preview: bool = False
) -> Reading:
    """A preview is the same reading, of the first PREVIEW_BYTES of the rows."""
    with _plain_errors():
        source = straightened(source, options)
        layout = whole = find_layout(source, options)
        if preview:
            layout = _beginning(source, layout)
        settled = options.changed(
            encoding=source.encoding,
            sheet=source.sheet,
            separator=layout.separator,
            decimal=layout.decimal.mark,
            header_line=layout.header_line,
        )
        is_whole, notices = layout.end == whole.end, _sheet_notices(source, options)
        corner = None
        if options.transpose:
            source, found = transposed(source, layout, options, portion(progress, 0, 0.5))
            notices += [notice for notice in layout.notices if not notice.routine] + found
            layout = find_layout(source, replace(settled, header_line=None, transpose=False))
            # Their remedies speak of the turned text, not of the file.
            layout = replace(layout, notices=[replace(notice, remedy=None) for notice in layout.notices])
            if layout.header_line != NO_HEADER != whole.header_line and misnames_samples(layout.names):
                corner, layout = layout.names[0], replace(layout, names=[SAMPLE, *layout.names[1:]])
            progress = portion(progress, 0.5, 1)
        progress(0.02)
        if options.transpose or options.keep_footer:
            parsed = read_columns(source, layout, options, progress)
        else:
            layout, parsed = _first_table(source, layout, options, progress)
        table = _table(parsed, layout, name, options)
    return Reading(replace(table, read_notices=(*notices, *table.read_notices)), settled, is_whole, corner)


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
            Text("The rows cannot be told apart; look for a quotation mark left open.")
        ) from None


def _beginning(source: Source, layout: Layout) -> Layout:
    for piece in pieces(source, layout, PREVIEW_BYTES):
        share = (piece.end - layout.start) / (layout.end - layout.start)
        return replace(layout, end=piece.end, likely_rows=share * layout.likely_rows)
    raise no_rows()


def _first_table(
    source: Source, layout: Layout, options: ReadOptions, progress: Progress
) -> tuple[Layout, Parsed]:
    """A long text is searched all through for a second table only if a row does not fit the first."""

    def cut_short() -> Layout | None:
        found = find_layout(source, options, search_to=layout.end)
        return found if found.end < layout.end else None

    try:
        parsed = read_columns(source, layout, options, progress)
    except InputError:
        if not (shorter := cut_short()):
            raise
    else:
        if not (parsed.has_row_of_words and (shorter := cut_short())):
            return layout, parsed
        del parsed
    return shorter, read_columns(source, shorter, options, progress)


def _table(parsed: Parsed, layout: Layout, name: str, options: ReadOptions) -> Table:
    numbers, code_notices, codes = blank_out_codes(parsed.numbers, options)
    columns: list[Column] = sorted([*numbers, *parsed.texts], key=lambda column: column.id)
    written = dict(enumerate(layout.names, 1))
    guessed = with_guessed_roles(columns, written)
    # A column with no name and no values is only a trailing separator or a gap in the sheet.
    kept = tuple(column for column in guessed if column.guess is not EMPTY or written[column.id])
    if not kept:
        raise InputError(Text("The file holds no values."))
    notices = [*layout.notices, *parsed.notices, *code_notices]
    if not options.transpose:
        notices += transposing_notices(layout, kept, parsed.length)
    table = Table(name, kept, np.arange(parsed.length), tuple(notices), EditLog(parsed.length))
    table = with_sections(table, parsed.headings)
    table = table if options.keep_footer else without_summaries(table)
    table = table if options.keep_spellings else with_merged_cells(table)
    return replace(table, read_notices=(*table.read_notices, *total_notices(table)), missing_codes=codes)


def _sheet_notices(source: Source, options: ReadOptions) -> list[Notice]:
    if options.sheet is not None or len(source.sheets) < 2:
        return []
    others = listing([sheet for sheet in source.sheets if sheet != source.sheet])
    why = Text("it is the first that holds a table; the workbook also has {others}.", others=others)
    choose = Remedy(Text("Choose a sheet…"), reading={"sheet": source.sheet}, asks=True)
    return [Notice(Text("The sheet {name} was read", name=source.sheet), why, choose)]
