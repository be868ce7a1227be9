"""Excel and ODS workbooks."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from typing import BinaryIO

import numpy as np

from engine.core.notices import InputError
from engine.core.text import Text, listing, shorten
from engine.io.cells import to_number
from engine.io.limits import check_memory, check_size
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource
from engine.io.typed import TypedSource, text_of

Rows = Sequence[Sequence[object]]
# calamine's own limit, and what it takes for each cell, blank or not.
_MOST_CELLS, _BYTES_PER_CELL = 100_000_000, 32
# A zip archive, and the compound file of the old .xls.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# The highest rank of a sheet, and the corner of it that is ranked.
_A_TABLE, _RANKED_ROWS, _RANKED_CELLS = 3, 200, 40
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def _open(raw: RawFile, options: ReadOptions) -> RowSource:
    with raw.open() as stream:
        sheets, sheet, rows = _read_sheet(stream, options.sheet)
    return TypedSource(list(np.array(rows, object).T), sheets=sheets, sheet=sheet)


FORMAT = Format(
    (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _open, lambda start: start.startswith(_SIGNATURES)
)


def _read_sheet(stream: BinaryIO, wanted: str | None) -> tuple[tuple[str, ...], str, Rows]:
    """Return the names of the sheets, the one that was read, and its rows."""
    import python_calamine as calamine

    try:
        _check_unpacked_size(stream)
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
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            if (rank := _rank(rows)) > best[0]:
                best = rank, name, rows
            if rank == _A_TABLE:
                break
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        if "limit exceeded" in str(error):
            raise InputError(
                Text(
                    "The sheet spans over {n:,} cells; look for a stray one far from the table.",
                    n=_MOST_CELLS,
                )
            ) from None
        raise InputError(
            Text("The file is not a workbook that can be read; is it damaged, locked or a zip archive?")
        ) from None
    return sheets, best[1], best[2]


def _check_unpacked_size(stream: BinaryIO) -> None:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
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
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
                    spans.append(columns * int(rows))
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
