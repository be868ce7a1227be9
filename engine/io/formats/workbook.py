"""Excel and ODS workbooks. An .xlsx file is read as Excel shows it."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from typing import BinaryIO

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import InputError, Notice, Remedy
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells import to_number
from engine.io.cells.convert import Cells
from engine.io.formats.foreign import COMPOUND_PARTS, refusal_of_container
from engine.io.formats.xlsx import SheetDisplay, column_letters, column_number, read_display
from engine.io.limits import check_memory, check_size
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource, damaged
from engine.io.typed import Percentage, TypedSource, durations_notices, text_of

Rows = Sequence[Sequence[object]]
# calamine's own limit, and what it takes for each cell, blank or not.
_MOST_CELLS, _BYTES_PER_CELL = 100_000_000, 32
# A zip archive, and the compound file of the old .xls.
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Where so many of a column's numbers are percentages or small enough to be, the others only lack the format.
_PERCENT_SHARE = 0.9
# The highest rank of a sheet, and the corner of it that is ranked.
_A_TABLE, _RANKED_ROWS, _RANKED_CELLS = 3, 200, 40
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def _open(raw: RawFile, options: ReadOptions) -> RowSource:
    with raw.open() as stream:
        try:
            _check_container(stream)
            sheets, sheet, rows = _read_sheet(stream, options.sheet)
            display = _display_of(stream, sheet)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, LookupError, ValueError, SyntaxError):
            raise damaged("Excel") from None
    cells = np.array(rows, object).reshape(len(rows), len(rows[0]) if rows else 0)
    shown_rows, shown_columns = np.arange(len(cells)), np.arange(cells.shape[1])
    notices = _sheet_notices(sheets, sheet) if options.sheet is None else []
    if not options.keep_hidden:
        notices += _hidden_notices(cells, display)
        shown_rows = np.setdiff1d(shown_rows, display.hidden_rows)
        shown_columns = np.setdiff1d(shown_columns, display.hidden_columns)
    _apply_formats(cells, display)
    notices += _blank_uncalculated(cells, display, options.keep_hidden)
    if (len(shown_rows), len(shown_columns)) != cells.shape:
        cells = cells[np.ix_(shown_rows, shown_columns)]
    notices += _settle_odd_cells(cells, shown_rows, shown_columns)
    return TypedSource(list(cells.T), sheets=sheets, sheet=sheet, notices=tuple(notices))


FORMAT = Format(
    (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _open, lambda start: start.startswith((_ZIP, _COMPOUND))
)


def _read_sheet(stream: BinaryIO, wanted: str | None) -> tuple[tuple[str, ...], str, Rows]:
    """Return the names of the sheets, the one that was read, and its rows."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        entries = [entry for entry in book.sheets_metadata if entry.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets = tuple(entry.name for entry in entries)
        shown = [entry.name for entry in entries if entry.visible == calamine.SheetVisibleEnum.Visible]
        if wanted is not None and wanted not in sheets:
            known = listing(sheets, 8)
            raise InputError(
                Text("There is no sheet “{name}”; the sheets are {known}.", name=shorten(wanted), known=known)
            )
        # A cover or a sheet of notes often comes before the data.
        best: tuple[int, str, Rows] = (-1, "", [])
        for name in shown if wanted is None else [wanted]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            if (rank := _rank(rows)) > best[0]:
                best = rank, name, rows
            if rank == _A_TABLE:
                break
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            raise InputError(
                Text(
                    "The sheet spans over {n:,} cells; look for a stray one far from the table.",
                    n=_MOST_CELLS,
                )
            ) from None
        stream.seek(0)
        content = stream.read()
        parts = [part for part in COMPOUND_PARTS if part.encode("utf-16-le") in content]
        raise (refusal_of_container(parts) if parts else damaged("Excel")) from None
    return sheets, best[1], best[2]


def _check_container(stream: BinaryIO) -> None:
    """Refuse a zip archive that is no workbook, or that is too large once unpacked."""
    if stream.read(len(_ZIP)) == _ZIP:
        with zipfile.ZipFile(stream) as archive:
            parts = archive.namelist()
            if not any(part.lower().startswith(("xl/", "xl\\", "content.xml")) for part in parts):
                raise refusal_of_container(parts)
            size = sum(entry.file_size for entry in archive.infolist())
            check_size(size)
            check_memory(2 * size)
            # calamine ends the whole program if it is refused memory, so that much is asked for here first.
            np.empty(3 * size + _BYTES_PER_CELL * min(_widest_span(archive), _MOST_CELLS), np.uint8)
    stream.seek(0)


def _widest_span(archive: zipfile.ZipFile) -> int:
    """Return how many cells the largest sheet of an .xlsx file spans, blank ones included."""
    spans = [0]
    for name in archive.namelist():
        if name.startswith("xl/worksheets/sheet"):
            with archive.open(name) as sheet:
                for letters, rows in _DIMENSION.findall(sheet.read(4096)):
                    spans.append((column_number(letters) + 1) * int(rows))
    return max(spans)


def _rank(rows: Rows) -> int:
    """Rank a sheet: empty, words only, some numbers, or a table of them."""
    counts = [
        sum(to_number(text_of(cell)) is not None for cell in islice(filter(None, row), _RANKED_CELLS))
        for row in rows[:_RANKED_ROWS]
    ]
    if sum(count > 1 for count in counts) > 1:
        return _A_TABLE
    return any(counts) + any(map(any, rows))


def _display_of(stream: BinaryIO, sheet: str) -> SheetDisplay:
    if sheet and zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            if "xl/workbook.xml" in archive.namelist():
                return read_display(archive, sheet)
    return SheetDisplay()


def _sheet_notices(sheets: tuple[str, ...], read: str) -> list[Notice]:
    if not (others := [sheet for sheet in sheets if sheet != read]):
        return []
    why = Text("it is the first that holds a table; the workbook also has {others}.", others=listing(others))
    choose = Remedy(Text("Choose a sheet…"), reading={"sheet": read}, asks=True)
    return [Notice(Text("The sheet {name} was read", name=read), why, choose)]


def _hidden_notices(cells: Cells, display: SheetDisplay) -> list[Notice]:
    rows, columns = (
        [at for at in hidden if at < len(lines) and any(cell != "" for cell in lines[at])]
        for hidden, lines in ((display.hidden_rows, cells), (display.hidden_columns, cells.T))
    )
    remedy, notices = Remedy(Text("Read hidden cells too"), reading={"keep_hidden": True}), []
    if (rows or columns) and not any(
        cell != "" for cell in np.delete(np.delete(cells, rows, axis=0), columns, axis=1).flat
    ):
        raise InputError(Text("Every cell of the sheet is hidden."), remedy)
    if rows:
        what = Plural("{n:,} hidden row left out", "{n:,} hidden rows left out", len(rows))
        why = Text("the sheet filters or hides row {rows}.", rows=listing([row + 1 for row in rows]))
        notices.append(Notice(what, why, remedy))
    if columns:
        what = Plural("{n:,} hidden column left out", "{n:,} hidden columns left out", len(columns))
        why = Text("the sheet hides column {columns}.", columns=listing(list(map(column_letters, columns))))
        notices.append(Notice(what, why, remedy))
    return notices


def _apply_formats(cells: Cells, display: SheetDisplay) -> None:
    """Write 0.564 shown as 56.4% as 56.4, and make a time shown as 02:05.3 a duration."""
    for position, column in enumerate(cells.T):
        if rows := display.percentages.get(position):
            values = np.array([cell if type(cell) in (float, int) else np.nan for cell in column], float)
            are_numbers = ~np.isnan(values)
            scaled = are_numbers & np.isin(np.arange(len(column)), rows)
            alike = abs(values) <= abs(values[scaled]).max(initial=1)
            if scaled.any() and alike.sum() >= _PERCENT_SHARE * are_numbers.sum():
                scaled = alike
            # Rounding keeps 0.57 from becoming 56.99999999999999.
            column[scaled] = np.fromiter(map(Percentage, (100 * values[scaled]).round(12).tolist()), object)
        for row in display.stopwatch_times.get(position, ()):
            if row < len(column) and isinstance(time := column[row], datetime.time):
                column[row] = datetime.datetime.combine(datetime.date.min, time) - datetime.datetime.min


def _blank_uncalculated(cells: Cells, display: SheetDisplay, keep_hidden: bool) -> list[Notice]:
    rows, columns = ((), ()) if keep_hidden else (set(display.hidden_rows), set(display.hidden_columns))
    if not (shown := [(r, c) for r, c in display.uncalculated if r not in rows and c not in columns]):
        return []
    for row, column in shown:
        cells[row : row + 1, column : column + 1] = ""
    if _rank(cells[:_RANKED_ROWS].tolist()) < _A_TABLE:
        raise InputError(
            Text("The formulas were never calculated; open the workbook in a spreadsheet and save it again.")
        )
    what = Plural(
        "{n:,} uncalculated formula is missing", "{n:,} uncalculated formulas are missing", len(shown)
    )
    why = Text(
        "no result is saved in {cells}; open the workbook in a spreadsheet and save it again.",
        cells=listing([f"{column_letters(column)}{row + 1}" for row, column in shown], 3),
    )
    return [Notice(what, why)]


def _settle_odd_cells(cells: Cells, rows: Indices, columns: Indices) -> list[Notice]:
    """Write errors as their text and durations as seconds. The cells are from these rows and columns."""
    from python_calamine import CellError

    errors, timed = [], []
    for letters, column in zip(map(column_letters, columns.tolist()), cells.T, strict=True):
        if {CellError, datetime.timedelta}.isdisjoint(kinds := set(map(type, column.tolist()))):
            continue
        timed += [letters] if datetime.timedelta in kinds else []
        for at, cell in enumerate(column):
            if isinstance(cell, CellError):
                column[at] = cell.value
                errors.append(f"{letters}{rows[at] + 1} {cell.value}")
            elif isinstance(cell, datetime.timedelta):
                column[at] = cell.total_seconds()
    what = Plural("{n:,} cell holds an error", "{n:,} cells hold errors", len(errors))
    why = Text("a formula that fails has no value ({cells}).", cells=listing(errors, 3))
    return [*([Notice(what, why)] if errors else []), *durations_notices(timed)]
