"""Keeps the undo history within a share of the memory: a step that moves rows holds a whole table."""

from collections.abc import Collection
from functools import cached_property
from itertools import accumulate

from PySide6.QtGui import QUndoStack

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.table import Column, NumberColumn, Table
from engine.io.limits import usable_memory
from gui.history import Step
from gui.state import State

MOST_BYTES, COLUMN_BYTES = 2 << 30, 300


class StateStep(Step[State]):
    is_made = False

    @cached_property
    def size(self) -> int:
        return _bytes_given_up(self.before, self.after)

    def made_already(self) -> "StateStep":
        """Return a copy that changes nothing when it is pushed."""
        step = StateStep(self.text(), self._go, self.before, self.after, self._gesture)
        step.is_made, step.size = True, self.size
        return step

    def redo(self) -> None:
        if not self.is_made:
            super().redo()
        self.is_made = False


def steps_of(history: QUndoStack) -> list[StateStep]:
    return [step for step in map(history.command, range(history.count())) if isinstance(step, StateStep)]


def push_within_budget(history: QUndoStack, step: StateStep) -> None:
    """Forget the oldest steps that do not fit, but never the last. Qt can only clear a whole stack."""
    history.push(step)
    steps = steps_of(history)
    budget = min(MOST_BYTES, usable_memory() / 8)
    fitting = max(1, sum(held <= budget for held in accumulate(old.size for old in reversed(steps))))
    if fitting < len(steps):
        kept = [old.made_already() for old in steps[-fitting:]]
        history.clear()
        for old in kept:
            history.push(old)


def _bytes_given_up(before: State, after: State) -> int:
    """Return the size of what `before` has and `after` lacks: only the history keeps that alive."""
    changed = [name for name in ("table", "new_rows") if getattr(before, name) is not getattr(after, name)]
    old, new = (
        [t for name in changed if (t := getattr(state, name)) is not None] for state in (before, after)
    )
    columns = [column for table in new for column in table.columns]
    # Most edits replace one column of thousands, and the others need no closer look.
    gone = {column for table in old for column in table.columns}.difference(columns)
    had, has = _parts(before, old, gone), _parts(after, new, columns if gone else [])
    return COLUMN_BYTES * len(gone) + sum(size for key, size in had.items() if key not in has)


def _parts(state: State, tables: list[Table], columns: Collection[Column]) -> dict[int, int]:
    """Map the identity of each large part to its bytes. Columns that were read together share a store."""
    arrays: list[Mask | Indices | Matrix] = [state.selection, state.recipe.excluded.ids]
    for table in tables:
        arrays += [table.row_ids, *(written.ids for written in table.edit_log.cells.values())]
        arrays += [table.blanked.column_ids, table.blanked.row_ids, table.blanked.texts.codes]
    sizes, store = {}, None
    for column in columns:
        if not isinstance(column, NumberColumn):
            arrays.append(column.levels.codes)
            sizes[id(column.levels.names)] = 8 * len(column.levels.names)
        elif column.store is not store:
            arrays.append(store := column.store)
    return sizes | {id(array): array.nbytes for array in arrays}
