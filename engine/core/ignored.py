"""Removing ignored columns from a table, with every trace of them, before it is exported."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import accumulate

import numpy as np

from engine.core.notices import Notice
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import last_column_id
from engine.core.table import Column, Table, TextColumn
from engine.core.text import Text, shorten

# Notices cut what they quote to about 40 characters, so a name or a cell spans fewer tokens than this.
_LONGEST_QUOTE = 40
WITHHELD = Text("the details are withheld, as they concern an ignored column.")


def visible_columns(table: Table, recipe: Recipe) -> list[Column]:
    """Return the columns that views and exports may use."""
    return table.with_role(recipe, *(role for role in Role if role is not Role.IGNORED))


def visible_notices(table: Table, recipe: Recipe) -> tuple[Notice, ...]:
    """Return the table's notices, less what they tell of the columns that the user ignores."""
    return without_trace_of(table, recipe.ids_with(Role.IGNORED)).notices


def without_trace_of(table: Table, ids: Collection[int]) -> Table:
    """Drop these columns, their edits and their blanked cells, and what notices say of them."""
    if not (dropped := {key: table.by_id[key] for key in ids if key in table.by_id}):
        return table
    edited = {key: rows for key, rows in table.edit_log.cells.items() if key not in dropped}
    blanked = table.blanked.where(~np.isin(table.blanked.column_ids, list(dropped)))
    return replace(
        table,
        columns=tuple(column for column in table.columns if column.id not in dropped),
        read_notices=tuple(_redacted(table.read_notices, dropped)),
        edit_log=replace(table.edit_log, cells=edited),
        blanked=blanked,
        spent_column_id=last_column_id(table),
    )


def _redacted(notices: Collection[Notice], dropped: dict[int, Column]) -> Iterator[Notice]:
    """A notice about these columns alone goes. One that also concerns others keeps its first words."""
    quotes = {text: set(_quotes(text)) for notice in notices for text in (notice.what, notice.why)}
    quoted = set[str]().union(*quotes.values())
    private = {name for column in dropped.values() for name in (column.name, shorten(column.name))}
    for column in dropped.values():
        if quoted and isinstance(column, TextColumn):
            private |= quoted.intersection(column.levels.names)
    for notice in notices:
        others = tuple(cell for cell in notice.about if cell[0] not in dropped)
        if (notice.about and not others) or quotes[notice.what] & private:
            continue
        is_private = others != notice.about or quotes[notice.why] & private
        yield replace(notice, why=WITHHELD, about=others) if is_private else notice


def mentions(text: Text, names: Collection[str]) -> bool:
    """Tell whether a message quotes any of these names, whole or shortened."""
    return bool(names) and not {*names, *map(shorten, names)}.isdisjoint(_quotes(text))


def _quotes(text: Text) -> Iterator[str]:
    """Yield every run of whole words and marks in the user's text within a message."""
    for value in text.values.values():
        if isinstance(value, Text):
            yield from _quotes(value)
        elif isinstance(value, str):
            tokens = re.findall(r"\w+|\W", value)
            for start in range(len(tokens)):
                yield from accumulate(tokens[start : start + _LONGEST_QUOTE])
