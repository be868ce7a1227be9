"""Which table and step each stepped table came from. This is also the cache of the table steps.

An entry lasts as long as its table is in use, so every caller gets the very table that the window shows.
"""

from copy import copy
from dataclasses import dataclass
from threading import RLock
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from engine.core.arrays import Indices, Mask
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Column, Table, role_of
from engine.stats.prepare.steps.base import MergingStep, TableStep


@dataclass(frozen=True, eq=False)
class AppliedStep:
    """A table step, with the table that it was applied to."""

    step: TableStep
    input: Table
    # For each row of the source: its position after this step, or -1. None if no row has moved.
    positions: Indices | None


_made_by = WeakKeyDictionary[Table, AppliedStep]()
_results = WeakValueDictionary[object, Table]()
# Several views ask for the same table at once, and only the first should make it.
_making = RLock()


def run_step(step: TableStep, table: Table, recipe: Recipe) -> Table:
    step = step.bound(table, recipe)
    left_out = (
        RowSet(table.row_ids[recipe.excluded.mask(table.row_ids)]) if isinstance(step, MergingStep) else None
    )
    key = table, type(step), repr(step.values), left_out
    with _making:
        if (result := _results.get(key)) is None:
            # A step that changes nothing here is still one that new rows must take.
            result = copy(table) if (made := step.apply(table, recipe)) is table else made
            _made_by[result] = AppliedStep(step, table, _positions(step, table, result))
            _results[key] = result
    return result


def _positions(step: TableStep, table: Table, result: Table) -> Indices | None:
    earlier = source_positions(table)
    if result.row_ids is table.row_ids:
        return earlier
    import pandas as pd

    ids = step.merged_ids(table) if isinstance(step, MergingStep) else table.row_ids
    moved: Indices = pd.Index(result.row_ids).get_indexer(pd.Index(ids))
    return moved if earlier is None else np.where(earlier < 0, -1, moved[earlier])


def applied_steps(table: Table) -> list[AppliedStep]:
    """Return the steps that made this table, in order."""
    return [*applied_steps(last.input), last] if (last := _made_by.get(table)) else []


def source_of(table: Table) -> Table:
    """Return the table as it was before its steps."""
    return steps[0].input if (steps := applied_steps(table)) else table


def columns_ever_in(table: Table) -> dict[int, Column]:
    """Return its columns by id, followed by those that its steps used up."""
    columns = dict(table.by_id)
    for applied in reversed(applied_steps(table)):
        columns |= {key: column for key, column in applied.input.by_id.items() if key not in columns}
    return columns


def ignored_names(table: Table, recipe: Recipe) -> set[str]:
    """Return the names of the columns that the user ignores, before or after the steps."""
    columns = columns_ever_in(table) if (ids := recipe.ids_with(Role.IGNORED)) else {}
    return {columns[key].name for key in ids if key in columns}


def shareable_steps(table: Table, recipe: Recipe) -> list[AppliedStep]:
    """Return the last steps of a table, as far back as they can be redone without any ignored column."""
    if (last := _made_by.get(table)) is None or (script := last.step.script(last.input, repr)) is None:
        return []
    needed = (column for column in last.input.columns if column.name in script.needs)
    made = (column for column in table.columns if column.id not in last.input.by_id)
    if any(role_of(column, recipe) is Role.IGNORED for column in needed) or any(
        recipe.roles.get(column.id) is Role.IGNORED for column in made
    ):
        return []
    return [*shareable_steps(last.input, recipe), last]


def source_positions(table: Table) -> Indices | None:
    """Return where each row of the source is in this table, or -1. None if all are where they were."""
    return last.positions if (last := _made_by.get(table)) else None


def to_source(table: Table, rows: Mask) -> Mask:
    """Return the rows of the source that went into these."""
    return rows if (positions := source_positions(table)) is None else np.append(rows, False)[positions]


def from_source(table: Table, rows: Mask) -> Mask:
    """Return the rows that these rows of the source went into."""
    if (positions := source_positions(table)) is None:
        return rows
    reached = np.zeros(len(table) + 1, bool)
    reached[positions[rows]] = True
    return reached[:-1]
