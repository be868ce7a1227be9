"""Groups whose name is written only once: on a line above their rows, or in a merged cell beside them."""

import re
from dataclasses import replace

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import Notice
from engine.core.reshaping import with_column, with_replaced, without_unused
from engine.core.table import MEASUREMENT, Levels, Table, TextColumn
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells import is_date, is_missing, pattern_of, to_number
from engine.io.roles import guess_text_role, names_its_rows
from engine.io.text.body import Piece
from engine.io.text.convert import relabelled
from engine.io.text.layout import Layout, keeping_text, reading_as_rows

# Not translated, so that a command that names the column works in every language.
SECTION = "section"
_WORD = re.compile(r"[^\W\d]{3}|[^\W\x00-\x7f]")
_NAME = re.compile(r"\D+")
_REMARKS = re.compile(r"note|comment|remark|event|flag|memo|bemerkung|kommentar|비고|메모", re.IGNORECASE)

# The row that each one stands above, and its text.
Headings = list[tuple[int, str]]


def headings_among(piece: Piece, lone: Headings) -> Headings:
    """Of the rows with only a first cell, return the headings. Monaco may just be a row without values."""
    layout = piece.layout
    labels, is_measured = _first_cells(layout), _starts_with_measurement(layout)
    starts_alone = not any(map(str.strip, layout.sample[0][layout.first_column + 1 :]))
    has_room = len(layout.names) - layout.first_column > 2
    if not is_measured and not (has_room and (layout.subtitle or layout.title or starts_alone)):
        return []
    patterns, are_dates = set(map(pattern_of, labels)), any(map(is_date, labels[:5]))
    lone = [
        (row, text)
        for row, text in lone
        if _WORD.search(text)
        and not (is_missing(text) or pattern_of(text) in patterns or (are_dates and is_date(text)))
    ]
    lines = [record for record in piece.rows() if record.cells] if lone else []
    # A row that says NA is no heading.
    alone = [record for record in lines if record.filled == 1]
    # Beside s1 and s2 a word is enough. Beside other names it must stand apart, or lack its separators.
    if not is_measured and sum(bool(_NAME.fullmatch(label)) for label in labels) > 0.3 * len(labels):
        ends = {record.end for record in lines if record.filled}
        alone = [record for record in alone if len(record.cells) == 1 or record.start not in ends]
    texts = {record.text for record in alone}
    return [(row, text) for row, text in lone if text in texts]


def settled(headings: Headings, layout: Layout, repeats_header: bool) -> Headings:
    """Judge the headings of the whole table: in a column of labels, there must be one above every block."""
    # The first may have been skipped with the lines above the data.
    first = layout.subtitle or (layout.title if repeats_header else None)
    if first and headings and headings[0][0] > 0:
        headings = [(0, first), *headings]
    rows = [row for row, _ in headings]
    head_all = len(set(rows)) > 1 and rows[0] == 0
    return headings if head_all or _starts_with_measurement(layout) else []


def _first_cells(layout: Layout) -> list[str]:
    first = layout.first_column
    return [row[first].strip() for row in layout.sample if any(map(str.strip, row[first + 1 :]))]


def _starts_with_measurement(layout: Layout) -> bool:
    cells = _first_cells(layout)
    are_numbers = sum(to_number(cell) is not None for cell in cells) > 0.7 * len(cells)
    return are_numbers and not names_its_rows(layout.names[layout.first_column], 0)


def with_sections(table: Table, headings: Headings) -> Table:
    """Headings make a group if every row is under one."""
    if not headings:
        return table
    names = [text.removesuffix(":") for _, text in headings]
    if headings[0][0] == 0 and len(set(names)) > 1:
        starts = np.array([row for row, _ in headings])
        levels = relabelled(Levels(_blocks(starts, len(table)), names), names)
        table = with_column(table, SECTION, without_unused(levels))
        what = Text("The headings among the rows are the group {name}", name=table.columns[-1].name)
    else:
        what = Plural(
            "{n:,} heading among the rows skipped", "{n:,} headings among the rows skipped", len(names)
        )
    why = Text("a line with only a title is not data ({text}).", text=listing(names, 3))
    return replace(table, read_notices=(*table.read_notices, Notice(what, why, reading_as_rows(len(names)))))


def with_merged_cells(table: Table) -> Table:
    """Fill down a first column that names each block of rows once."""
    first = table.columns[0]
    if not isinstance(first, TextColumn) or 2 * first.missing < len(table) or len(table.columns) < 3:
        return table
    starts = np.flatnonzero(first.levels.codes >= 0)
    if len(starts) != len(first.levels.names) or len(starts) < 2 or starts[0] or table.columns[1].missing:
        return table
    if np.median(np.diff(starts)) < 2 or len(table) - starts[-1] > 3 * np.diff(starts).max():
        return table
    # Blocks are of one size, or have a column that tells their rows apart. Remarks come at any time.
    sizes = np.diff(starts, append=len(table))
    if _REMARKS.search(first.name) or (np.ptp(sizes) and table.columns[1].guess is MEASUREMENT):
        return table
    levels = Levels(first.levels.codes[starts][_blocks(starts, len(table))], first.levels.names)
    filled = replace(first, levels=levels)
    what = Text("{name} is filled down", name=shorten(first.name))
    why = Text("each name stands once, at the top of its rows, as merged cells are saved.")
    notice = Notice(what, why, keeping_text(), about=((first.id, None),))
    table = with_replaced(table, [replace(filled, guess=guess_text_role(filled))])
    return replace(table, read_notices=(*table.read_notices, notice))


def _blocks(starts: Indices, length: int) -> Indices:
    """Return the number of the block that each row lies in."""
    return np.searchsorted(starts, np.arange(length), "right") - 1
