"""From the pieces of a table's text to its columns."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from engine.arrays import Indices, Matrix, in_pipeline
from engine.notices import InputError, Notice
from engine.progress import Progress
from engine.tables.body import Piece, blank_cells, pieces
from engine.tables.convert import Words, as_numbers, factorised, joined, mostly_numbers, relabelled
from engine.tables.layout import Layout
from engine.tables.options import ReadOptions
from engine.tables.source import Source
from engine.tables.survey import Survey, survey, tally
from engine.tables.table import Levels, NumberColumn, TextColumn, number_columns, unique_names
from engine.text import Plural, Text, listing

# Spellings that pandas is told about. Others are still understood, by a slower route.
QUICK_MISSING = ("NA", "NaN", "N/A", "?")


@dataclass(frozen=True)
class Parsed:
    length: int
    numbers: list[NumberColumn]
    texts: list[TextColumn]
    notices: list[Notice]


@dataclass(frozen=True)
class _Block:
    """One piece, read: its numeric columns as rows of a matrix, and its text columns by position."""

    numbers: Matrix
    texts: dict[int, Levels]
    words: Words
    short_lines: list[int]
    end: int


def read_columns(source: Source, layout: Layout, options: ReadOptions, progress: Progress) -> Parsed:
    """Read by what the first rows suggest, and again if the whole table shows a column to be otherwise."""
    plan = survey(layout, options)
    whole = _read_body(source, layout, plan, options, progress)
    if misjudged := _misjudged(whole, plan, len(layout.names)):
        plan = replace(plan, text=plan.text ^ misjudged)
        whole = _read_body(source, layout, plan, options, progress)
    if not whole.numbers.shape[1]:
        raise InputError(Text("The file has a header but no rows of data."))

    names = unique_names(layout.names)
    numeric = [position for position in range(len(names)) if position not in plan.text]
    numbers = number_columns([c + 1 for c in numeric], [names[c] for c in numeric], whole.numbers)
    missing_words = plan.missing_words | whole.words.missing | set(options.missing_codes)
    missing_words |= _also_among_numbers(source, layout, numbers, whole.texts, missing_words)
    texts = [
        TextColumn(c + 1, names[c], _without(levels, missing_words)) for c, levels in whole.texts.items()
    ]
    return Parsed(whole.numbers.shape[1], numbers, texts, _notices(whole, names))


def _read_body(
    source: Source, layout: Layout, plan: Survey, options: ReadOptions, progress: Progress
) -> _Block:
    store, length = np.empty((len(layout.names) - len(plan.text), 0)), 0
    texts: dict[int, list[Levels]] = {position: [] for position in sorted(plan.text)}
    words, short_lines = Words(), []
    for block in in_pipeline(partial(_read_piece, plan, options), pieces(source, layout)):
        share = (block.end - layout.start) / (layout.end - layout.start)
        progress(share)
        end = length + block.numbers.shape[1]
        if not length and share == 1:
            store = block.numbers
        else:
            if end > store.shape[1]:
                # Room that is never written to takes no memory.
                filled, store = store[:, :length], np.empty((len(store), int(1.1 * end / share)))
                store[:, :length] = filled
            store[:, length:end] = block.numbers
        length = end
        for position, levels in block.texts.items():
            texts[position].append(levels)
        words.add(block.words)
        short_lines += block.short_lines
    whole_texts = {position: joined(parts) for position, parts in texts.items() if parts}
    return _Block(store[:, :length], whole_texts, words, short_lines, layout.end)


def _read_piece(plan: Survey, options: ReadOptions, piece: Piece) -> _Block:
    frame, short_lines = piece.parse(plan.text, {"", *QUICK_MISSING, *plan.missing_words})
    rows = _rows_with_content(piece, frame)
    texts = {position: factorised(frame[position].to_numpy(object)[rows]) for position in plan.text}
    unread = [c for c, dtype in enumerate(frame.dtypes) if dtype.kind not in "fiu" and c not in plan.text]
    words, fixed = Words(), options.decimal is not None
    written = piece.as_written(unread).to_numpy()[rows] if unread else np.empty((0, 0))
    if len(plan.text) + len(unread) > 20:
        frame = frame.drop(columns=[*plan.text, *unread])
    else:
        for position in [*plan.text, *unread]:
            del frame[position]  # drop() would go through every column
    numbers = frame.to_numpy(np.float64).T[:, rows]
    if unread:
        numeric = np.setdiff1d(np.arange(len(piece.layout.names)), list(plan.text))
        read, numbers = numbers, np.empty((len(numeric), numbers.shape[1]))
        numbers[~np.isin(numeric, unread)] = read
        for position, cells in zip(unread, written.T, strict=True):
            values, missing, strays = as_numbers(
                factorised(cells), piece.layout.decimal, fixed, options.missing_codes
            )
            numbers[np.searchsorted(numeric, position)] = values
            words.add(Words(missing, {position: strays} if strays else {}))
    return _Block(np.ascontiguousarray(numbers), texts, words, short_lines, piece.offset + len(piece.text))


def _rows_with_content(piece: Piece, frame: pd.DataFrame) -> Indices | slice:
    """Return the rows that are neither blank nor the header over again."""
    first, names = frame.iloc[:, 0], piece.layout.names
    unwanted = blank_cells(first)
    if unwanted.any():
        unwanted &= blank_cells(frame.iloc[:, -1]) & blank_cells(frame.iloc[:, len(names) // 2])
    if unwanted.any():
        cells = frame.iloc[unwanted].to_numpy(object)
        unwanted[unwanted] = (pd.isna(cells) | (cells == "")).all(axis=1)
    if unwanted.any() and first.dtype.kind == "f":
        # A row of NA is a row with no values; a row of nothing is no row.
        unwanted &= blank_cells(piece.as_written([0])[0])
    if (
        any(names)
        and first.dtype.kind not in "fiub"
        and all(d.kind not in "fiu" for d in frame.dtypes.iloc[:2])
    ):
        for row in np.flatnonzero(first.to_numpy(object) == names[0])[:100] if names[0] else ():
            pairs = zip(frame.iloc[row], names, strict=True)
            unwanted[row] = all(str(cell).strip() == name for cell, name in pairs if name)
    return np.flatnonzero(~unwanted) if unwanted.any() else slice(None)


def _misjudged(whole: _Block, plan: Survey, width: int) -> set[int]:
    wrong = set()
    numeric = (
        [position for position in range(width) if position not in plan.text] if whole.words.strays else []
    )
    for position, strays in whole.words.strays.items():
        numbers = np.count_nonzero(~np.isnan(whole.numbers[numeric.index(position)]))
        if not mostly_numbers(int(numbers), strays.total()):
            wrong.add(position)
    for position, levels in whole.texts.items():
        codes = levels.codes[:: max(len(levels.codes) // 300, 1)]
        cells = Counter(levels.names[code] for code in codes.tolist() if code >= 0)
        if position not in plan.digit_codes and mostly_numbers(*tally(cells)) and len(levels.codes) > 200:
            wrong.add(position)
    return wrong


def _also_among_numbers(
    source: Source,
    layout: Layout,
    numbers: list[NumberColumn],
    texts: dict[int, Levels],
    known: frozenset[str],
) -> set[str]:
    """In a text column, "NA" means missing only if the numeric columns use it that way."""
    with_gaps = [column.id - 1 for column in numbers if column.missing]
    unsettled = {
        word for word in QUICK_MISSING for levels in texts.values() if with_gaps and word in levels.names
    }
    unsettled, found = unsettled - known, set[str]()
    for piece in pieces(source, layout) if unsettled else ():
        found |= unsettled.intersection(piece.as_written(with_gaps).to_numpy().ravel())
        if found == unsettled:
            break
    return found


def _without(levels: Levels, missing_words: frozenset[str]) -> Levels:
    if missing_words.isdisjoint(levels.names):
        return levels
    return relabelled(levels, ["" if name in missing_words else name for name in levels.names])


def _notices(whole: _Block, names: list[str]) -> list[Notice]:
    notices = []
    if short := whole.short_lines:
        what = Plural("{n:,} row is short of cells", "{n:,} rows are short of cells", len(short))
        notices.append(
            Notice(what, Text("the last cells are taken as missing (line {n}).", n=listing(short)))
        )
    if strays := whole.words.strays:
        words = sum(strays.values(), Counter[str]())
        what = Plural(
            "{n:,} stray word counts as missing", "{n:,} stray words count as missing", words.total()
        )
        shown, columns = [f"“{word}”" for word, _ in words.most_common()], [names[c] for c in strays]
        why = Text(
            "{words} among the numbers of {names}.", words=listing(shown, 5), names=listing(columns, 3)
        )
        notices.append(Notice(what, why))
    return notices
