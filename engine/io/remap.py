"""Keeping the user's choices when the table under them is edited, or read again."""

from dataclasses import replace
from itertools import count

import numpy as np

from engine.core.arrays import Indices, Mask, Vector
from engine.core.notices import Notice
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.reshaping import last_column_id
from engine.core.table import MADE_COLUMN_IDS, MADE_ROW_IDS, NumberColumn, Table, TextColumn, can_be_variable

# So many columns tell any two different rows apart.
_COMPARED_COLUMNS = 50


def recipe_for(recipe: Recipe, table: Table) -> Recipe:
    """Return the recipe without the choices that speak of rows and columns that are gone.

    Those about what table steps make are kept, for whenever the steps make it again.
    """
    roles = {
        key: role
        for key, role in recipe.roles.items()
        if key >= MADE_COLUMN_IDS
        or (key in table.by_id and (role is not Role.VARIABLE or can_be_variable(table.by_id[key])))
    }
    target = recipe.method.target or 0
    stays = target in table.by_id or target >= MADE_COLUMN_IDS
    recipe = recipe.changed(
        roles=roles, method=recipe.method if stays else replace(recipe.method, target=None)
    )
    return excluding_only(recipe, table.row_ids[recipe.excluded.mask(table.row_ids)])


def excluding_only(recipe: Recipe, ids: Indices) -> Recipe:
    """Exclude these rows of the source and no others. Rows that steps make stay as they are."""
    made = recipe.excluded.ids[recipe.excluded.ids >= MADE_ROW_IDS]
    return recipe.changed(excluded=RowSet(np.concatenate([ids[ids < MADE_ROW_IDS], made])))


def with_ids_of(old: Table, new: Table, edited: Table) -> Table:
    """Give a new reading's columns the ids that their names had, so that every choice follows its column."""
    ids = {column.name: column.id for column in old.columns}
    spent = last_column_id(edited)
    fresh = count(spent + 1)
    columns = tuple(
        column if (key := ids.get(column.name) or next(fresh)) == column.id else replace(column, id=key)
        for column in new.columns
    )
    moved: dict[int | None, int] = {was.id: now.id for was, now in zip(new.columns, columns, strict=True)}
    read_notices = tuple(_with_moved_columns(notice, moved) for notice in new.read_notices)
    new = replace(new, percentages=frozenset(moved[key] for key in new.percentages if key in moved))
    renumbered = np.zeros(max(new.by_id) + 1, np.int32)
    renumbered[list(new.by_id)] = [column.id for column in columns]
    blanked = replace(new.blanked, column_ids=renumbered[new.blanked.column_ids])
    return replace(new, columns=columns, read_notices=read_notices, blanked=blanked, spent_column_id=spent)


def _with_moved_columns(notice: Notice, moved: dict[int | None, int]) -> Notice:
    if remedy := notice.remedy:
        remedy = replace(
            remedy, roles={moved[key]: role for key, role in remedy.roles.items() if key in moved}
        )
    return replace(notice, about=tuple((moved.get(key), row) for key, row in notice.about), remedy=remedy)


def same_rows(old: Table, rows: Mask, new: Table) -> Mask:
    """Find some of a table's rows in another reading of it: by their names, or else by their numbers."""
    if not rows.any():
        return np.zeros(len(new), bool)
    pairs = [(column, new.by_id[column.id]) for column in old.columns if column.id in new.by_id]
    for before, after in pairs:
        if isinstance(before, TextColumn) and len(before.levels.names) == len(old):
            wanted = set(before.texts(np.flatnonzero(rows)))
            return np.array([*(name in wanted for name in after.levels.names), False])[after.levels.codes]
    numeric = [(a, b) for a, b in pairs if isinstance(a, NumberColumn) and isinstance(b, NumberColumn)]
    if not numeric:
        return np.zeros(len(new), bool)
    was, now = (_fingerprints([pair[side] for pair in numeric[:_COMPARED_COLUMNS]]) for side in (0, 1))
    # A few corrections leave most rows as and where they were, and so do rows added at the end.
    common = min(len(old), len(new))
    found = np.zeros(len(new), bool)
    in_place = was[:common] == now[:common]
    if len(old) <= len(new) and in_place.mean() > 0.5 and not np.isin(was[:common][~in_place], now).any():
        found[:common] = rows[:common]
        return found
    # A row that has a twin cannot be told from it, and is better kept than its twin left out.
    return np.isin(now, np.setdiff1d(was[rows], was[~rows]))


def _fingerprints(columns: list[NumberColumn]) -> Vector:
    weights = np.random.default_rng(0).random(len(columns))
    total = np.zeros(len(columns[0].values))
    with np.errstate(all="ignore"):
        for weight, column in zip(weights, columns, strict=True):
            total += weight * np.nan_to_num(column.values, nan=np.pi)
    return total
