"""Keeps the undo history within a share of the memory: a step that moves rows holds a whole table."""

from functools import cached_property
from itertools import accumulate

from PySide6.QtGui import QUndoStack

from engine.tables.limits import usable_memory
from engine.tables.table import NumberColumn
from gui.history import Step
from gui.state import State

MOST_BYTES = 2 << 30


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
    tables = [name for name in ("table", "new_rows") if getattr(before, name) is not getattr(after, name)]
    had, has = _parts(before, tables), _parts(after, tables)
    return sum(size for key, size in had.items() if key not in has)


def _parts(state: State, tables: list[str]) -> dict[int, int]:
    """Map the identity of each large part to its bytes. Columns that were read together share a store."""
    arrays = [state.selection, state.recipe.excluded.ids]
    sizes = {}
    for table in (getattr(state, name) for name in tables):
        if table is None:
            continue
        arrays += [table.row_ids, *(written.ids for written in table.handiwork.cells.values())]
        for column in table.columns:
            sizes[id(column)] = 300
            if isinstance(column, NumberColumn):
                sizes[id(column.store)] = column.store.nbytes
            else:
                arrays.append(column.levels.codes)
                sizes[id(column.levels.names)] = 8 * len(column.levels.names)
    return sizes | {id(array): array.nbytes for array in arrays}
