"""Result tables as the sheets of one Excel workbook."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from engine.core.arrays import blocks, in_turn
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress, portion
from engine.core.table import Levels, exact_text
from engine.core.text import Text
from engine.io.atomic import replacing
from engine.io.cells import to_number
from engine.present.result_table import ResultTable, words

EXCEL_ROWS, EXCEL_COLUMNS = 1 << 20, 1 << 14
# Seconds of sleep after each few rows. A thread that yields the interpreter only for small writes takes it
# back before the window can wake.
PAUSE, CELLS_BETWEEN_PAUSES = 0.0002, 1000
# A column's width, in characters.
NARROWEST, WIDEST = 12, 50


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def write_workbook(
    sheets: Sequence[ResultTable], notes: Sequence[object], path: Path, progress: Progress = no_progress
) -> None:
    if notes:
        sheets = [*sheets, ResultTable("notes", [("note", words([str(note) for note in notes]))])]
    for sheet in sheets:
        if len(sheet) >= EXCEL_ROWS or len(sheet.columns) > EXCEL_COLUMNS:
            raise InputError(
                Text(
                    "Excel cannot hold “{name}”, which has {rows:,} rows and {columns:,} columns; use CSV.",
                    name=sheet.name,
                    rows=len(sheet),
                    columns=len(sheet.columns),
                )
            )
    sizes = [len(sheet) * len(sheet.columns) + 1 for sheet in sheets]
    # The rows wait in temporary files, which must not outlive a cancelled export.
    with replacing(path) as draft, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {
            "constant_memory": True,
            "tmpdir": scratch,
            "nan_inf_to_errors": True,
            "use_zip64": sum(sizes) > 2e7,
        }
        try:
            with xlsxwriter.Workbook(draft, options) as book:
                bold = book.add_format({"bold": True})
                for index, sheet in enumerate(sheets):
                    start, end = (0.85 * sum(sizes[:upto]) / sum(sizes) for upto in (index, index + 1))
                    _fill(book.add_worksheet(sheet.name[:31]), sheet, bold, portion(progress, start, end))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _fill(page: Worksheet, sheet: ResultTable, bold: object, progress: Progress) -> None:
    """Text is written as text, so a label such as =1+1 is never a formula."""
    page.freeze_panes(1, 0)
    for position, (name, cells) in enumerate(sheet.columns):
        texts = [name, *cells.names[:1000]] if isinstance(cells, Levels) else [name]
        page.set_column(position, position, min(max(NARROWEST, *map(len, texts)), WIDEST) + 2)
        page.write_string(0, position, name, bold)
    names = [cells.names if isinstance(cells, Levels) else None for _, cells in sheet.columns]
    for rows in in_turn(blocks(len(sheet), 4 * len(sheet.columns)), progress):
        columns = [(c.codes if isinstance(c, Levels) else c)[rows].tolist() for _, c in sheet.columns]
        for position in sheet.blanked or ():
            for row, text in sheet.blanked_in(position, rows):
                columns[position][row - rows.start] = text
        for row, values in enumerate(zip(*columns, strict=True), rows.start + 1):
            if row % (CELLS_BETWEEN_PAUSES // len(values) + 1) == 0:
                time.sleep(PAUSE)
            for position, value in enumerate(values):
                if isinstance(value, str):
                    code = to_number(value)
                    if code is not None and exact_text(code) == value and math.isfinite(code):
                        page.write_number(row, position, _Exact(code))
                    else:
                        page.write_string(row, position, value)
                elif (levels := names[position]) is None:
                    if value == value:
                        page.write_number(row, position, _Exact(value))
                elif value >= 0:
                    page.write_string(row, position, levels[value])
