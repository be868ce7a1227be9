"""Groups whose name is written only once: on a line above their rows, or in a merged cell beside them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from engine.arrays import Indices
from engine.notices import Notice
from engine.tables.body import Piece
from engine.tables.cells import is_missing, pattern_of, to_number
from engine.tables.convert import relabelled
from engine.tables.layout import reading_as_rows
from engine.tables.reshaping import with_column, with_replaced, without_unused
from engine.tables.roles import guess_text_role
from engine.tables.table import Levels, Table, TextColumn
from engine.text import Plural, Text, listing, shorten

# Not translated, so that a command that names the column works in every language.
SECTION = "section"
_WORD = re.compile(r"[^\W\d]{3}|[^\W\x00-\x7f]")

# The row that each one stands above, and its text.
Headings = list[tuple[int, str]]


def headings_among(piece: Piece, lone: Headings) -> Headings:
    """Of the rows with only a first cell, return the headings. Monaco may just be a row without values."""
    first = piece.layout.first_column
    rows = [row[first:] for row in piece.layout.sample if any(map(str.strip, row[first + 1 :]))]
    labels = Counter("0" if to_number(row[0]) is not None else pattern_of(row[0].strip()) for row in rows)
    lone = [(row, text) for row, text in lone if _WORD.search(text) and not is_missing(text)]
    lone = [(row, text) for row, text in lone if pattern_of(text) not in labels]
    if not lone or (len(piece.layout.names) - first < 3 and labels["0"] < 0.7 * len(rows)):
        return []
    # Where rows have numbers, or no label at all, a word is enough. Among s1 and s2 it must head every block.
    heads_all = piece.layout.subtitle or (lone[0][0] == 0 and len(lone) > 1)
    unlike = sum(
        count for label, count in labels.items() if label in ("", "0") or (heads_all and "0" in label)
    )
    if unlike > 0.7 * len(rows):
        return lone
    lines = [record for record in piece.rows() if record.cells]
    filled_ends = {0, *(record.end for record in lines if record.filled)}
    bare = {record.text for record in lines if len(record.cells) == 1}
    apart = {record.text for record in lines if record.filled == 1 and record.start not in filled_ends}
    if sum(text in bare or text in apart for _, text in lone) < max(len(lone) - 1, 1):
        return []
    return [(row, text) for row, text in lone if text in bare or text in apart or row == 0]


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
    return replace(table, findings=(*table.findings, Notice(what, why, reading_as_rows(len(names)))))


def with_merged_cells(table: Table) -> Table:
    """Fill down a first column that names each block of rows once, where a second tells its rows apart."""
    first = table.columns[0]
    if not isinstance(first, TextColumn) or 2 * first.missing < len(table) or len(table.columns) < 3:
        return table
    starts = np.flatnonzero(first.levels.codes >= 0)
    if len(starts) != len(first.levels.names) or len(starts) < 2 or starts[0] or table.columns[1].missing:
        return table
    if np.median(np.diff(starts)) < 2 or len(table) - starts[-1] > 3 * np.diff(starts).max():
        return table
    levels = Levels(first.levels.codes[starts][_blocks(starts, len(table))], first.levels.names)
    filled = replace(first, levels=levels)
    what = Text("{name} is filled down", name=shorten(first.name))
    notice = Notice(what, Text("each name stands once, at the top of its rows, as merged cells are saved."))
    table = with_replaced(table, [replace(filled, guess=guess_text_role(filled))])
    return replace(table, findings=(*table.findings, replace(notice, about=((first.id, None),))))


def _blocks(starts: Indices, length: int) -> Indices:
    """Return the number of the block that each row lies in."""
    return np.searchsorted(starts, np.arange(length), "right") - 1
