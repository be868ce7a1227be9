"""The cells of a sheet of an Excel or ODS workbook, as text."""

import datetime
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

from engine.notices import InputError
from engine.tables.cells import mark_needed, to_number
from engine.tables.limits import check_memory, check_size
from engine.text import Text, listing, shorten

Rows = Sequence[Sequence[object]]


def read_sheet(stream: BinaryIO, wanted: str | None) -> tuple[tuple[str, ...], str, Iterator[list[str]]]:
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
            if (promise := _promise(rows)) > best[0]:
                best = promise, name, rows
            if promise == _A_TABLE:
                break
    except (calamine.CalamineError, zipfile.BadZipFile):
        raise InputError(
            Text("The file is not a workbook that can be read; is it damaged, locked or a zip archive?")
        ) from None
    return sheets, best[1], ([_text_of(cell) for cell in row] for row in best[2])


def _check_unpacked_size(stream: BinaryIO) -> None:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        check_size(size)
        check_memory(2 * size)
    stream.seek(0)


_A_TABLE = 3


def _promise(rows: Rows) -> int:
    """Rank a sheet: empty, words only, some numbers, or a table of them."""
    counts = [
        sum(to_number(_text_of(cell)) is not None for cell in islice(filter(None, row), 40))
        for row in rows[:200]
    ]
    if sum(count > 1 for count in counts) > 1:
        return _A_TABLE
    return any(counts) + any(map(any, rows))


def _text_of(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # Beside text cells with decimal commas, 1.234 would pass for a thousand and more. 1.2340 cannot.
        return text + "0" if text[-4:-3] == "." and mark_needed(text) == "?." else text
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell)
