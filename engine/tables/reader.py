"""file -> Table."""

import csv
import io
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from engine.notices import InputError, Notice
from engine.progress import Progress, unwatched
from engine.tables.codes import blank_out_codes
from engine.tables.columns import read_columns
from engine.tables.layout import Layout, find_layout
from engine.tables.options import SPACES, ReadOptions
from engine.tables.records import records
from engine.tables.roles import EMPTY, with_guessed_roles
from engine.tables.source import Source, as_csv, open_source
from engine.tables.table import Column, Table
from engine.text import Text, listing

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Reading:
    table: Table
    # The options with every guess filled in.
    options: ReadOptions
    sheets: tuple[str, ...]


def read_table(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = unwatched) -> Table:
    return read_file(path, options, progress).table


def read_file(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = unwatched) -> Reading:
    try:
        return read_source(open_source(path, options), path.name, options, progress)
    except FileNotFoundError:
        raise InputError(Text("There is no such file.")) from None
    except PermissionError:
        raise InputError(Text("You do not have permission to read this file.")) from None
    except OSError as error:
        raise InputError(Text("The file cannot be read ({cause}).", cause=error.strerror or error)) from None


def read_source(source: Source, name: str, options: ReadOptions, progress: Progress = unwatched) -> Reading:
    try:
        layout = find_layout(source, options)
        settled = options.changed(
            encoding=source.encoding,
            sheet=source.sheet,
            separator=layout.separator,
            decimal=layout.decimal,
            header_line=layout.header_line,
        )
        notices = _sheet_notices(source, options) + layout.notices
        if options.transpose:
            source, layout, notices = _transposed(source, layout, notices, settled)
        progress(0.02)
        parsed = read_columns(source, layout, options, progress)
    except (csv.Error, pd.errors.ParserError):
        raise InputError(
            Text("The rows cannot be told apart; look for a quotation mark left open.")
        ) from None
    numbers, code_notices = blank_out_codes(parsed.numbers, options)
    columns: list[Column] = sorted([*numbers, *parsed.texts], key=lambda column: column.id)
    written = dict(enumerate(layout.names, 1))
    guessed = with_guessed_roles(columns, written)
    # A column with no name and no values is only a trailing separator or a gap in the sheet.
    kept = tuple(column for column in guessed if column.guess is not EMPTY or written[column.id])
    table = Table(name, kept, np.arange(parsed.length), (*notices, *parsed.notices, *code_notices))
    return Reading(table, settled, source.sheets)


def _sheet_notices(source: Source, options: ReadOptions) -> list[Notice]:
    if options.sheet is not None or len(source.sheets) < 2:
        return []
    others = listing([sheet for sheet in source.sheets if sheet != source.sheet])
    why = Text("it is the first that holds numbers; the workbook also has {others}.", others=others)
    return [Notice(Text("The sheet {name} was read", name=source.sheet), why)]


def _transposed(
    source: Source, layout: Layout, notices: list[Notice], settled: ReadOptions
) -> tuple[Source, Layout, list[Notice]]:
    """Write the table out again with its columns as rows, so that annotation rows become columns."""
    header = layout.header_line
    text = b"".join(source.chunks(0, layout.end)).decode("utf-8-sig", errors="replace")
    first_line = header if header else layout.lines_above
    rows = [
        record.cells
        for record in records(io.StringIO(text, newline=None), layout.separator)
        if record.start >= first_line and record.filled
    ]
    turned = zip_longest(*([layout.names] if header else []), *rows, fillvalue="")
    separator = "\t" if layout.separator == SPACES else layout.separator
    source = replace(source, content=as_csv(turned, separator), separator=separator)
    layout = find_layout(source, ReadOptions(decimal=settled.decimal))
    return source, layout, [notice for notice in notices if not notice.routine] + layout.notices
