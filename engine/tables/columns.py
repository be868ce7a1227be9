"""From the parsed rows to a table's columns."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.notices import InputError, Notice
from engine.progress import Progress
from engine.tables.body import QUICK_MISSING, blank_cells, read_as_written, read_body
from engine.tables.cells import is_missing, to_number
from engine.tables.convert import as_levels, as_numbers, mostly_numbers, relabelled
from engine.tables.layout import Layout
from engine.tables.options import ReadOptions
from engine.tables.source import Source
from engine.tables.table import NumberColumn, TextColumn, number_columns
from engine.text import Plural, Text, listing, tr


@dataclass
class Parsed:
    length: int
    numbers: list[NumberColumn] = field(default_factory=list)
    texts: list[TextColumn] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def read_columns(source: Source, layout: Layout, options: ReadOptions, progress: Progress) -> Parsed:
    text, missing_words = _survey(layout, options)
    frame, notices = read_body(source, layout, text, {*QUICK_MISSING, *missing_words}, progress)
    rows = _rows_with_content(source, layout, frame)
    if rows is not None:
        frame = frame.iloc[rows]
    if not len(frame):
        raise InputError(Text("The file has a header but no rows of data."))
    names = unique_names(layout.names)
    parsed = Parsed(len(frame), notices=notices)

    def add_numbers(positions: list[int], store: np.ndarray) -> None:
        parsed.numbers += number_columns([c + 1 for c in positions], [names[c] for c in positions], store)

    kinds = [dtype.kind for dtype in frame.dtypes]
    if numeric := [position for position, kind in enumerate(kinds) if kind in "fiu"]:
        run = slice(numeric[0], numeric[-1] + 1) if numeric[-1] - numeric[0] < len(numeric) else numeric
        add_numbers(numeric, np.ascontiguousarray(frame.iloc[:, run].to_numpy(np.float64).T))
    strays: dict[str, Counter[str]] = {}
    converted = {}
    for position in (position for position, kind in enumerate(kinds) if kind not in "fiu"):
        progress(0.95)
        column = frame.iloc[:, position]
        if text.get(position) == "category" and mostly_numbers(*_tally(column.value_counts().to_dict())):
            del text[position]  # the first rows gave the wrong idea
        fixed = options.decimal is not None
        numbers = (
            None if position in text else as_numbers(column, layout.decimal, fixed, options.missing_codes)
        )
        if numbers is None:
            if position not in text:
                column = read_as_written(source, layout, [position]).iloc[
                    slice(None) if rows is None else rows, 0
                ]
            parsed.texts.append(TextColumn(position + 1, names[position], as_levels(column)))
            continue
        converted[position] = numbers.values
        missing_words |= numbers.missing_words
        if numbers.strays:
            strays[names[position]] = numbers.strays
    if converted:
        add_numbers(list(converted), np.array(list(converted.values())))
    if strays:
        parsed.notices.append(_stray_notice(strays))
    _blank_out_missing_words(source, layout, parsed, missing_words | set(options.missing_codes))
    return parsed


def unique_names(written: list[str]) -> list[str]:
    """Number the columns that have no name, and the second of two that share one."""
    names, taken, repeats = [], set(written), Counter[str]()
    for position, name in enumerate(written, 1):
        base = name or tr("Column {n}", n=position)
        repeats[base] += 1
        if not name and base not in taken:
            name = base
        elif not name or repeats[base] > 1:
            while (name := f"{base} ({max(repeats[base], 2)})") in taken:
                repeats[base] += 1
        taken.add(name)
        names.append(name)
    return names


def _tally(counts: dict[object, int]) -> tuple[int, int]:
    """Count a column's numbers and its words, given how often each cell occurs."""
    numbers = sum(count for cell, count in counts.items() if to_number(str(cell)) is not None)
    return numbers, sum(count for cell, count in counts.items() if not is_missing(str(cell))) - numbers


def _survey(layout: Layout, options: ReadOptions) -> tuple[dict[int, str], set[str]]:
    """From the first rows: a dtype for each column of text, and how the other columns spell "missing"."""
    text, missing_words = {}, {code for code in options.missing_codes if to_number(code) is None}
    width = len(layout.names)
    rows = [row for row in layout.sample if len(row) >= width] or [
        row + [""] * width for row in layout.sample
    ]
    for position, cells in zip(range(width), zip(*rows, strict=False), strict=False):
        # Most columns are plainly numbers, which float() confirms far faster than a look at each cell.
        try:
            list(map(float, cells))
        except ValueError:
            counts = Counter(cell for cell in cells if cell.strip() not in missing_words)
            numbers, words = _tally(dict(counts.items()))
            if words > 2 * numbers:
                text[position] = "category" if len(counts) <= len(cells) / 2 else "object"
            else:
                missing_words.update(cell.strip() for cell in counts if is_missing(cell))
            continue
        # Codes such as 007 keep their zeros, and long ones the digits that a float would lose.
        if cells[0].isdigit() and all(map(str.isdigit, cells)) and len(set(map(len, cells))) == 1:
            zeros = (
                len(cells[0]) > 3 and any(cell[0] == "0" for cell in cells) and len(set(cells)) == len(cells)
            )
            if len(cells[0]) > 15 or (zeros and position == 0):
                text[position] = "object"
    return text, missing_words


def _rows_with_content(source: Source, layout: Layout, frame: pd.DataFrame) -> np.ndarray | None:
    """Return the rows that are neither blank nor the header over again, or None if that is all of them."""
    first, name = frame.iloc[:, 0], layout.names[0]
    suspects = blank_cells(first)
    unwanted = np.zeros(len(frame), bool)
    if suspects.any():
        rest = frame.iloc[suspects]
        blank = (rest.isna() | rest.select_dtypes(exclude="number").eq("").reindex(columns=rest.columns)).all(
            axis=1
        )
        unwanted[suspects] = blank.to_numpy(bool)
        if unwanted.any() and first.dtype.kind == "f":
            # A row of NA is a row, with no values; a row of nothing is not.
            unwanted &= blank_cells(read_as_written(source, layout, [0]).iloc[:, 0])
    if name and first.dtype.kind not in "fiub":
        for row in np.flatnonzero((first == name).to_numpy(bool))[:1000]:
            cells = [str(cell).strip() for cell in frame.iloc[row]]
            unwanted[row] = all(cell == name for cell, name in zip(cells, layout.names, strict=True) if name)
    return np.flatnonzero(~unwanted) if unwanted.any() else None


def _stray_notice(strays: dict[str, Counter[str]]) -> Notice:
    words = sum(strays.values(), Counter[str]())
    what = Plural(
        "{n:,} cell that is no number counts as missing",
        "{n:,} cells that are no numbers count as missing",
        words.total(),
    )
    shown = listing([f"“{word}”" for word, _ in words.most_common()], 5)
    return Notice(what, Text("{words} in {names}.", words=shown, names=listing(list(strays), 3)))


def _blank_out_missing_words(source: Source, layout: Layout, parsed: Parsed, known: set[str]) -> None:
    """In a text column, "NA" means missing only if the numeric columns use it that way."""
    with_gaps = [column.id - 1 for column in parsed.numbers if column.missing]
    in_text = {word for column in parsed.texts for word in QUICK_MISSING if word in column.levels.names}
    if with_gaps and (unsettled := in_text - known):
        written = read_as_written(source, layout, with_gaps).to_numpy().ravel()
        known = known | (unsettled & set(written))
    for slot, column in enumerate(parsed.texts):
        if any(word in column.levels.names for word in known - {""}):
            names = ["" if name in known else name for name in column.levels.names]
            parsed.texts[slot] = replace(column, levels=relabelled(column.levels, names))
