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
from engine.io.cells import is_missing, symbol_of, to_number
from engine.io.cells.convert import mostly_numbers, relabelled
from engine.io.cells.decimals import decimal_marks, elect_decimal, votes_of
from engine.io.cells.units import DOUBTFUL, MULTIPLES, REMARKS, on_one_scale, shared_unit, unit_of
from engine.io.columns.blocks import Headings, ParsedRows, confirmed_headings, read_block
from engine.io.columns.infer_types import ColumnTypes, count_kinds, infer_types
from engine.io.layout.detection import keeping_text, no_rows
from engine.io.options import ReadOptions
from engine.io.roles import names_its_rows
from engine.io.source import Layout, RowSource
from engine.io.text.pieces import comments_notice, short_rows_notice

# Among numbers these mean "missing", but among words they are an answer, a sign, a rating or North Dakota.
_ANSWERS = frozenset({"none", "nil", "없음", "nd", "nat", "-", "--", "---", "–", "—", "−", "*"})
# Shares written as 0.45 lie below this, and percentages beside them are at least so many times larger.
_LARGEST_SHARE, _PERCENT_FACTOR = 1.5, 3
# So many cells show what a text column holds; and more words than this are no codes for "missing".
_SAMPLED_CELLS, _MOST_CODES = 300, 20
# So many first rows stand for the pieces of a column that the parser could read.
_FIRST_ROWS = 30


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
    types, names = infer_types(layout, options), unique_names(layout.names)
    whole = read_block(source, layout, types, options, progress)
    headings = confirmed_headings(whole.headings, layout, whole.repeated_headers > 0)
    if whole.headings and not headings:
        del whole
        types = replace(types, seeks_headings=False)
        whole = read_block(source, layout, types, options, progress)
    has_row_of_words = _has_row_of_words(whole)
    late = {} if options.keep_spellings else _late_units(whole, types, layout)
    spelled = _spelled(whole, layout)
    marks, mark_notices = _column_marks(spelled, layout)
    mixed = {position: why for position, cells in spelled.items() if (why := _rival_spellings(cells))}
    misjudged = _really_text(whole, types, layout.names) - late.keys() | mixed.keys()
    misjudged |= _really_numbers(whole, types, names, options)
    if misjudged or late or marks:
        units, text = {**types.units, **late}, types.text ^ misjudged
        types = replace(types, text=text, missing_words=frozenset(), units=units, marks=marks)
        del whole
        whole = read_block(source, layout, types, options, progress)
    if not whole.length:
        raise no_rows()

    numeric = [position for position in range(len(names)) if position not in types.text]
    numbers = number_columns([c + 1 for c in numeric], [names[c] for c in numeric], whole.numbers)
    # In a text column, "NA" means missing only if the numeric columns use it that way.
    missing = {word for word in types.missing_words | whole.words.missing if word.casefold() not in _ANSWERS}
    texts = [TextColumn(c + 1, names[c], levels) for c, levels in whole.texts.items()]
    columns: list[Column] = sorted([*numbers, *texts], key=lambda column: column.id)
    table = Table(
        "", tuple(columns), np.arange(whole.length), (), EditLog(whole.length), blanked=whole.blanked
    )
    blank = ((column, missing.union(options.codes_for(column.name))) for column in texts)
    table = with_blanked(
        table, [_without(c, words) for c, words in blank if not words.isdisjoint(c.levels.names)]
    )
    texts = [column for column in table.columns if isinstance(column, TextColumn)]
    notices = [
        *layout.notices,
        *_short_row_notices(whole, layout, table.columns),
        *_row_notices(whole, layout, texts),
        *mark_notices,
        *(_rivals_notice(names[position], position, cells) for position, cells in mixed.items()),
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


def _spelled(whole: ParsedRows, layout: Layout) -> dict[int, Counter[str]]:
    """Return examples of how each column writes its numbers, unless the parser could read them all."""
    return {
        position: Counter(row[position] for row in layout.sample[:_FIRST_ROWS] if position < len(row)) + cells
        for position, cells in sorted(whole.words.spelled.items())
        if cells
    }


def _column_marks(spelled: dict[int, Counter[str]], layout: Layout) -> tuple[dict[int, str], list[Notice]]:
    """Return the decimal marks of the columns in which cells such as 1,234 were misread at first."""
    if layout.decimal.chosen:
        return {}, []
    first, decimal, notices = layout.decimal.mark, layout.decimal, list[Notice]()
    if not decimal.seen:
        decimal, notices = elect_decimal(list(spelled.values()), layout.separator)
    marks = {}
    for position, cells in spelled.items():
        own = decimal_marks(votes := votes_of(cells), decimal.mark)
        # The parser reads whole pieces with the first mark, and leaves no examples of those.
        if first not in own or any(votes["?" + mark] for mark in own if mark != first):
            marks[position] = own
    return marks, notices


def _rival_spellings(cells: Collection[str]) -> list[str]:
    """Return cells that show that a column is on no one scale: $5 and €5, or 61% and 0.45."""
    by_symbol: dict[str, list[str]] = {}
    for cell in cells:
        if not (symbol := symbol_of(cell)) or to_number(cell) is not None:
            by_symbol.setdefault(symbol, []).append(cell)
    plain = by_symbol.pop("", [])
    if len(by_symbol) > 1:
        return [written[0] for written in by_symbol.values()]
    if percentages := by_symbol.get("%"):
        shares = {cell: value for cell in plain if (value := to_number(cell))}
        is_apart = not on_one_scale(
            shares.values(), [to_number(c) or 0 for c in percentages], _PERCENT_FACTOR
        )
        if is_apart and np.median(np.abs(list(shares.values()))) <= _LARGEST_SHARE:
            return [percentages[0], next(iter(shares))]
    return []


def _rivals_notice(name: str, position: int, cells: list[str]) -> Notice:
    what = Plural("{names} is read as text", "{names} are read as text", 1, names=shorten(name))
    why = Text("cells such as {cells} are not amounts on one scale.", cells=listing(cells, 3))
    return Notice(what, why, about=((position + 1, None),))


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
    whole: ParsedRows, types: ColumnTypes, names: list[str], options: ReadOptions
) -> set[int]:
    wrong = set()
    for position in whole.texts.keys() - types.digit_codes:
        cells, codes = _some_cells(whole.texts[position]), options.codes_for(names[position])
        kinds = count_kinds({cell: count for cell, count in cells.items() if cell not in codes})
        if mostly_numbers(*kinds) and not names_its_rows(names[position], position):
            wrong.add(position)
    return wrong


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
    """A measurement with too many words in it, such as "broken", must not pass for a label unremarked."""
    mixed, words, codes = [], dict[str, None](), list(options.column_codes)
    for column in texts:
        cells = _some_cells(column.levels)
        numbers = {cell for cell in cells if to_number(cell) is not None}
        is_mixed = len(numbers) > 1 and 3 * sum(cells[cell] for cell in numbers) >= cells.total()
        own = [cell for cell in cells if cell not in numbers and not is_missing(cell)] if is_mixed else []
        if own and not names_its_rows(column.name, column.id - 1):
            mixed.append(column)
            words |= dict.fromkeys(own)
            codes += [(column.name, word) for word in own]
    if not words:
        return []
    names = listing([column.name for column in mixed], 3)
    what = Plural("{names} is read as text", "{names} are read as text", len(mixed), names=names)
    why = Text("there are too many words among the numbers ({words}).", words=listing(list(words), 3))
    remedy = Remedy(Text("Treat the words as missing"), reading={"column_codes": tuple(codes)})
    about = cell_refs(_cells_saying(column, words) for column in mixed)
    return [Notice(what, why, remedy if len(words) <= _MOST_CODES else None, about=about)]
