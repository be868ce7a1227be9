"""From a source to a table of number and text columns, with notices of what was odd about their cells."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices
from engine.core.edit_log import EditLog, cell_refs
from engine.core.notices import Notice, Remedy
from engine.core.progress import Progress
from engine.core.reshaping import is_missing_in, with_blanked, with_notices
from engine.core.table import Column, Levels, Table, TextColumn, number_columns, unique_names
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells import is_missing, to_number
from engine.io.cells.convert import mostly_numbers, relabelled
from engine.io.cells.decimals import assumption
from engine.io.cells.units import DOUBTFUL, MULTIPLES, REMARKS, shared_unit, unit_of
from engine.io.columns.blocks import Headings, ParsedRows, confirmed_headings, read_block
from engine.io.columns.infer_types import ColumnTypes, count_kinds, infer_types
from engine.io.layout.detection import keeping_text, no_rows
from engine.io.options import ReadOptions
from engine.io.roles import names_its_rows
from engine.io.source import Layout, RowSource
from engine.io.text.pieces import comments_notice, short_rows_notice

# Among numbers these mean "missing", but among words they are an answer.
_ANSWERS = frozenset({"none", "nil", "없음"})
# So many cells show what a text column holds; and more words than this are no codes for "missing".
_SAMPLED_CELLS, _MOST_CODES = 300, 20


@dataclass(frozen=True)
class Parsed:
    """A table on which nothing has been decided yet, and what the decisions need to know of its reading."""

    table: Table
    layout: Layout
    options: ReadOptions
    headings: Headings
    # Whether a row has words in place of several numbers, as the header of another table would.
    has_row_of_words: bool


def read_columns(source: RowSource, layout: Layout, options: ReadOptions, progress: Progress) -> Parsed:
    """Read by what the first rows suggest, and again if the whole table shows a column to be otherwise."""
    types, codes = infer_types(layout, options), options.missing_codes
    whole = read_block(source, layout, types, options, progress)
    headings = confirmed_headings(whole.headings, layout, whole.repeated_headers > 0)
    if whole.headings and not headings:
        del whole
        types = replace(types, seeks_headings=False)
        whole = read_block(source, layout, types, options, progress)
    has_row_of_words = _has_row_of_words(whole)
    late = {} if options.keep_spellings else _late_units(whole, types, layout)
    misjudged = _really_text(whole, types, layout.names) - late.keys() | _really_numbers(
        whole, types, layout, codes
    )
    if misjudged or late:
        types = replace(
            types, text=types.text ^ misjudged, missing_words=frozenset(), units={**types.units, **late}
        )
        del whole
        whole = read_block(source, layout, types, options, progress)
    if not whole.length:
        raise no_rows()

    names = unique_names(layout.names)
    numeric = [position for position in range(len(names)) if position not in types.text]
    numbers = number_columns([c + 1 for c in numeric], [names[c] for c in numeric], whole.numbers)
    # In a text column, "NA" means missing only if the numeric columns use it that way.
    missing = {word for word in types.missing_words | whole.words.missing if word.casefold() not in _ANSWERS}
    missing |= set(codes)
    texts = [TextColumn(c + 1, names[c], levels) for c, levels in whole.texts.items()]
    columns: list[Column] = sorted([*numbers, *texts], key=lambda column: column.id)
    table = Table(
        "", tuple(columns), np.arange(whole.length), (), EditLog(whole.length), blanked=whole.blanked
    )
    table = with_blanked(
        table, [_without(c, missing) for c in texts if not missing.isdisjoint(c.levels.names)]
    )
    texts = [column for column in table.columns if isinstance(column, TextColumn)]
    notices = [
        *layout.notices,
        *_short_row_notices(whole, layout, table.columns),
        *_row_notices(whole, layout, texts),
        *_order_notices(whole, layout.names),
        *_stray_notices(whole, names),
        *_unit_notices(types, names),
        *_mixture_notices([column for column in texts if column.id - 1 not in types.digit_codes], options),
    ]
    return Parsed(with_notices(table, *notices), layout, options, headings, has_row_of_words)


def _without(column: TextColumn, words: set[str]) -> TextColumn:
    return replace(
        column, levels=relabelled(column.levels, ["" if n in words else n for n in column.levels.names])
    )


def _has_row_of_words(whole: ParsedRows) -> bool:
    rows = [rows for pieces in whole.words.stray_rows.values() for rows in pieces]
    return bool(rows) and bool(np.bincount(np.concatenate(rows)).max() > 1)


def _late_units(whole: ParsedRows, types: ColumnTypes, layout: Layout) -> dict[int, str]:
    """In a ranking, the first 900K may come long after the first 5.3M."""
    units = {}
    for position, strays in whole.words.strays.items():
        if not all(map(unit_of, strays)) or names_its_rows(layout.names[position], position):
            continue
        unit = shared_unit([*(row[position] for row in layout.sample if position < len(row)), *strays])
        if unit in (MULTIPLES, REMARKS) and unit != types.units.get(position):
            units[position] = unit
    return units


def _really_text(whole: ParsedRows, types: ColumnTypes, names: list[str]) -> set[int]:
    wrong = set()
    numeric = (position for position in range(len(names)) if position not in types.text)
    for position, values in zip(numeric, whole.numbers, strict=True) if whole.words.strays else ():
        if strays := whole.words.strays.get(position):
            numbers = int(np.count_nonzero(~np.isnan(values)))
            if names_its_rows(names[position], position) or not mostly_numbers(numbers, strays.total()):
                wrong.add(position)
    return wrong


def _really_numbers(
    whole: ParsedRows, types: ColumnTypes, layout: Layout, codes: tuple[str, ...]
) -> set[int]:
    return {
        position
        for position, levels in whole.texts.items()
        if position not in types.digit_codes
        and not names_its_rows(layout.names[position], position)
        and mostly_numbers(*count_kinds({c: n for c, n in _some_cells(levels).items() if c not in codes}))
    }


def _some_cells(levels: Levels) -> Counter[str]:
    codes = levels.codes[:: len(levels.codes) // _SAMPLED_CELLS + 1]
    return Counter(levels.names[code] for code in codes.tolist() if code >= 0)


def _short_row_notices(whole: ParsedRows, layout: Layout, columns: Collection[Column]) -> list[Notice]:
    if not whole.short_lines:
        return []
    last = max(columns, key=lambda column: (bool(layout.names[column.id - 1]), column.id))
    gaps = np.flatnonzero(is_missing_in(last))
    # Where the last column has other gaps too, those of the short rows cannot be told from them.
    about = cell_refs([(last.id, gaps)]) if len(gaps) == len(whole.short_lines) else ()
    return [replace(short_rows_notice(whole.short_lines), about=about)]


def _cells_saying(column: TextColumn, words: Collection[str]) -> tuple[int, Indices]:
    wanted = np.array([*(name in words for name in column.levels.names), False])
    return column.id, np.flatnonzero(wanted[column.levels.codes])


def _row_notices(whole: ParsedRows, layout: Layout, texts: list[TextColumn]) -> list[Notice]:
    notices = []
    if count := whole.repeated_headers:
        what = Plural("{n:,} repeated header skipped", "{n:,} repeated headers skipped", count)
        notices.append(Notice(what, Text("a line that gives the column names again is not data.")))
    if whole.comments:
        notices.append(comments_notice(whole.comments))
    if whole.words.doubtful:
        notices.append(assumption(whole.words.doubtful, layout.decimal.mark))
    separators = max(len(layout.names) - 1, 2)
    for column, name in ((text, name) for text in texts for name in text.levels.names if "\n" in name):
        if name.count(layout.separator) >= separators and layout.separator != " ":
            why = Text("look for a quotation mark left open before “{text}”.", text=shorten(name))
            about = cell_refs([_cells_saying(column, {name})])
            return [*notices, Notice(Text("A cell seems to hold whole rows"), why, about=about)]
    return notices


def _order_notices(whole: ParsedRows, names: list[str]) -> list[Notice]:
    """Files that were put end to end need not have their columns in one order."""
    known = set(names)
    moved = [
        names[c] for c, words in sorted(whole.words.strays.items()) if known & (words.keys() - {names[c]})
    ]
    why = Text("a line among the rows has other columns’ names under {names}.", names=listing(moved, 3))
    return (
        [Notice(Text("The order of the columns seems to change"), why, urgent=True)] if len(moved) > 1 else []
    )


def _stray_notices(whole: ParsedRows, names: list[str]) -> list[Notice]:
    if not whole.words.strays:
        return []
    words = Counter[str]()
    for strays in whole.words.strays.values():
        words.update(strays)
    what = Plural("{n:,} stray word counts as missing", "{n:,} stray words count as missing", words.total())
    why = Text(
        "{words} among the numbers of {names}.",
        words=listing([f"“{word}”" for word, _ in words.most_common()], 5),
        names=listing([names[position] for position in sorted(whole.words.strays)], 3),
    )
    cells = ((position + 1, np.concatenate(rows)) for position, rows in whole.words.stray_rows.items())
    return [Notice(what, why, about=cell_refs(cells))]


def _unit_notices(types: ColumnTypes, names: list[str]) -> list[Notice]:
    units = {names[position]: unit for position, unit in types.units.items() if position not in types.text}
    notices = []
    if found := [f"{name} ({unit})" for name, unit in units.items() if unit not in (MULTIPLES, REMARKS)]:
        why = Text("only the numbers are read in {names}.", names=listing(found))
        remedy = None if DOUBTFUL.isdisjoint(units.values()) else keeping_text()
        notices.append(Notice(Text("Units are set aside"), why, remedy, routine=remedy is None))
    if found := [name for name, unit in units.items() if unit == REMARKS]:
        why = Text("only the numbers are read in {names}.", names=listing(found))
        notices.append(Notice(Text("Remarks after numbers are set aside"), why, keeping_text()))
    if found := [name for name, unit in units.items() if unit == MULTIPLES]:
        why = Text("in {names}, 12k is 12,000 and 5.3M is 5,300,000.", names=listing(found))
        notices.append(Notice(Text("Abbreviated numbers are written out"), why, keeping_text()))
    return notices


def _mixture_notices(texts: list[TextColumn], options: ReadOptions) -> list[Notice]:
    """A measurement with too many words in it, such as "<LOD", must not pass for a label unremarked."""
    mixed, words = [], dict[str, None]()
    for column in texts:
        cells = _some_cells(column.levels)
        numbers = {cell for cell in cells if to_number(cell) is not None}
        is_mixed = len(numbers) > 1 and 3 * sum(cells[cell] for cell in numbers) >= cells.total()
        if is_mixed and not names_its_rows(column.name, column.id - 1):
            mixed.append(column)
            words |= dict.fromkeys(cell for cell in cells if cell not in numbers and not is_missing(cell))
    if not words:
        return []
    names = listing([column.name for column in mixed], 3)
    what = Plural("{names} is read as text", "{names} are read as text", len(mixed), names=names)
    why = Text("there are too many words among the numbers ({words}).", words=listing(list(words), 3))
    codes = (*options.missing_codes, *words)
    remedy = Remedy(Text("Treat the words as missing"), reading={"missing_codes": codes})
    about = cell_refs(_cells_saying(column, words) for column in mixed)
    return [Notice(what, why, remedy if len(words) <= _MOST_CODES else None, about=about)]
