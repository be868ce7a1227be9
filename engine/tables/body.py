"""Parsing the rows of a table with pandas, and making sure that no cell was dropped or shifted."""

import io
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Mask
from engine.notices import InputError, Notice
from engine.progress import Progress
from engine.tables.layout import Layout
from engine.tables.options import SPACES
from engine.tables.records import Record, records
from engine.tables.source import Source, wrong_encoding
from engine.text import Plural, Text, listing

# Past this, pandas spends longer on each column of each chunk than it gains by reading chunks in parallel.
WIDE = 4000
# Spellings that pandas is told about. Others are still understood, by a slower route.
QUICK_MISSING = ("", "NA", "NaN", "nan", "N/A", "?", "#N/A", "NULL", "null")


def read_body(
    source: Source, layout: Layout, text: dict[int, str], missing: Collection[str], progress: Progress
) -> tuple[pd.DataFrame, list[Notice]]:
    """Return the rows under column numbers. `text` gives the dtype of each column known to hold text."""
    width = len(layout.names)
    options: dict[str, Any] = {"decimal": layout.decimal if layout.decimal != layout.separator else "."}
    # Text columns keep "NA" for now: it may be Namibia.
    if width > WIDE:
        options |= {"na_values": list(missing), "converters": dict.fromkeys(text, str), "low_memory": False}
    else:
        options |= {"dtype": text, "na_values": {c: list(missing) for c in range(width) if c not in text}}
    try:
        frame = _parse(source, layout, **options)
    except pd.errors.ParserError:
        _, longest = _check_each_row(source, layout, progress)
        frame = _parse(source, layout, longest, **options).iloc[:, :width]
    else:
        progress(0.9)
        if _rows_are_even(source, layout, frame):
            return frame, []
    short, _ = _check_each_row(source, layout, progress)
    if not short:
        return frame, []
    what = Plural("{n:,} row is short of cells", "{n:,} rows are short of cells", len(short))
    why = Text("the last cells are taken as missing (line {lines}).", lines=listing(short))
    return frame, [Notice(what, why)]


def read_as_written(source: Source, layout: Layout, columns: list[int]) -> pd.DataFrame:
    """Parse some columns again as text, for the rare question that their numbers cannot answer."""
    return _parse(source, layout, usecols=columns, dtype=object, na_filter=False)


def _parse(source: Source, layout: Layout, width: int = 0, **options: Any) -> pd.DataFrame:
    above = b"".join(source.chunks(0, layout.start))
    one_record_a_line = all(line.count(b'"') % 2 == 0 for line in above.split(b"\n"))
    content: Path | io.BytesIO
    if isinstance(source.content, Path) and layout.end == source.size and one_record_a_line:
        content, options["skiprows"] = source.content, layout.lines_above
    else:
        content = io.BytesIO(b"".join(source.chunks(layout.start, layout.end)))
    try:
        with warnings.catch_warnings():
            # Columns of mixed types are sorted out afterwards, and so are rows of the wrong length.
            warnings.simplefilter("ignore", (pd.errors.DtypeWarning, pd.errors.ParserWarning))
            frame: pd.DataFrame = pd.read_csv(
                content,
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                header=None,
                names=range(max(width, len(layout.names))),
                index_col=False,
                keep_default_na=False,
                skipinitialspace=True,
                compression=None,
                **options,
            )
    except UnicodeError:
        raise wrong_encoding("UTF-8") from None
    return frame


def _rows_are_even(source: Source, layout: Layout, frame: pd.DataFrame) -> bool:
    """Tell quickly whether every row has all its cells; pandas pads short rows without a word."""
    if layout.separator == SPACES:
        return not blank_cells(frame.iloc[:, -1]).any()
    separators, in_quotes = 0, False
    for chunk in source.chunks(layout.start, layout.end):
        codes = np.frombuffer(chunk, np.uint8)
        found = codes == ord(layout.separator)
        if in_quotes or b'"' in chunk:
            quoted = np.logical_xor.accumulate(codes == ord('"')) ^ in_quotes
            in_quotes = bool(quoted[-1])
            found &= ~quoted
        separators += int(np.count_nonzero(found))
    return separators == len(frame) * (frame.shape[1] - 1)


def blank_cells(column: "pd.Series[Any]") -> Mask:
    blank = column.isna() if column.dtype.kind in "fiub" else column.isna() | (column == "")
    return blank.to_numpy(bool)


def _check_each_row(source: Source, layout: Layout, progress: Progress) -> tuple[list[int], int]:
    """Return the short rows' lines and the longest row's length. A row that shifts cells is refused."""
    body = b"".join(source.chunks(layout.start, layout.end))
    lines = io.TextIOWrapper(io.BytesIO(body), "utf-8-sig", errors="replace")
    named = Record(layout.names, 0, 0).extent
    width = max(
        [named, *(Record(row, 0, 0).extent for row in layout.sample if len(row) <= len(layout.names))]
    )
    short, longest, last = [], 0, None
    for last in records(lines, layout.separator):
        line, length = layout.lines_above + last.start + 1, len(last.cells)
        if last.start % 10_000 == 0:
            progress(0.9)
        longest = max(longest, length)
        if length > len(layout.names) and last.extent > len(layout.names):
            message = (
                "Line {line:,} has {cells:,} cells where the table has {width:,}; look for a stray separator."
            )
            raise InputError(Text(message, line=line, cells=last.extent, width=width))
        if length < width and last.extent:
            short.append(line)
    if last and last.end - last.start > 1 and body.count(b'"') % 2:
        raise unclosed_quote(layout.lines_above + last.start + 1)
    return short, longest


def unclosed_quote(line: int) -> InputError:
    return InputError(Text("A quotation mark on line {line:,} is never closed.", line=line))
