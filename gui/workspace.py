"""The open table, the choices made about it, and their result. Views talk to this, never to each other."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Mask
from engine.core.notices import InputError
from engine.core.progress import Progress, unwatched
from engine.core.recipe import Recipe, RowSet
from engine.core.table import Table
from engine.core.text import tr
from engine.io.remap import recipe_for
from engine.present.charts.picking import Combine, combined
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.result import Result
from gui.history import FieldChange, History, UndoStep
from gui.runner import Runner
from gui.state import Aspect, State, bytes_released


@dataclass(frozen=True)
class Opened:
    """A table that is ready to be shown, with its result or the reason why it has none."""

    state: State
    stages: Stages
    outcome: Result | InputError
    # The states before this one, oldest first, that Undo can return to.
    past: tuple[State, ...] = ()


def fitted(state: State, progress: Progress = unwatched) -> Opened:
    stages = Stages()
    try:
        return Opened(state, stages, analyse(state.table, state.recipe, progress, stages))
    except InputError as problem:
        return Opened(state, stages, problem.with_traceback(None))


class Workspace(QObject):
    # With the Aspect that changed.
    changed = Signal(object)

    def __init__(self, runner: Runner, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.runner = runner
        self.history = History(self)
        self.result: Result | None = None
        # Why there is no result.
        self.problem: InputError | None = None
        self._state: State | None = None
        # The state that the result or the problem belongs to. It lags behind during a refit.
        self._fitted: State | None = None
        self._stages = Stages()

    @property
    def is_open(self) -> bool:
        return self._state is not None

    @property
    def state(self) -> State:
        assert self._state is not None
        return self._state

    @property
    def fitted_recipe(self) -> Recipe:
        assert self._fitted is not None
        return self._fitted.recipe

    @property
    def fit_lags(self) -> bool:
        assert self._fitted is not None
        return bool(self.state.differences(self._fitted) & (Aspect.TABLE | Aspect.RECIPE))

    def spare_stages(self) -> Stages:
        """For trying other recipes on the table without preparing it again."""
        return self._stages.branch()

    def watch(self, view: QWidget, aspects: Aspect, refresh: Callable[[Aspect], object]) -> "Watcher":
        """Call refresh(what changed) after each change while the view is visible, or else when it next is."""
        return Watcher(self, view, aspects, refresh)

    def adopt(self, opened: Opened) -> None:
        """Start afresh on another table."""
        self.runner.drop(self)
        self._state, self._stages = opened.state, opened.stages
        self.history.clear()
        for before, after in pairwise((*opened.past, opened.state)):
            # Without their names, which may be in another language.
            step = UndoStep("", [self._change(before, after)], None, bytes_released(before, after), True)
            self.history.push(step)
        self._settle(self._state, opened.outcome, Aspect.ALL)

    def handed_over(self) -> Opened:
        """The state with its result and its past, for another workspace to adopt."""
        outcome = self.result or self.problem
        changes = [change for step in self.history.steps[: self.history.index()] for change in step.changes]
        past = tuple(change.before["state"] for change in changes if change.apply == self.restore)
        if outcome is None or self.fit_lags:
            return replace(fitted(self.state), past=past)
        return Opened(self.state, self._stages, outcome, past)

    def close_table(self) -> None:
        self.runner.drop(self)
        self._state = self._fitted = self.result = self.problem = None
        self._stages = Stages()
        self.history.clear()
        self.changed.emit(Aspect.ALL)

    def change(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        """Make an undoable change to the State. Successive changes of one gesture become a single step."""
        after = replace(self.state, **fields)
        if after.differences(self.state):
            self.history.record(
                label, self._change(self.state, after), gesture, bytes_released(self.state, after)
            )

    def _change(self, before: State, after: State) -> FieldChange:
        return FieldChange(self.restore, {"state": before}, {"state": after})

    def replace_table(self, label: str, table: Table, gesture: Hashable = None, **fields: Any) -> None:
        """Put an edited table in place, keeping the choices that still apply to its rows and columns."""
        state = replace(self.state, **fields)
        if "selection" not in fields and table.row_ids is not state.table.row_ids:
            fields["selection"] = RowSet(state.table.row_ids[state.selection]).mask(table.row_ids)
        if isinstance(state.view.colour_by, int) and state.view.colour_by not in table.by_id:
            fields["view"] = replace(state.view, colour_by="auto")
        self.change(label, gesture, **{**fields, "table": table, "recipe": recipe_for(state.recipe, table)})

    def set_recipe(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        self.change(label, gesture, recipe=self.state.recipe.changed(**fields))

    def set_view(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        self.change(label, gesture, view=replace(self.state.view, **fields))

    def select(self, rows: Mask | None, how: Combine = "replace", gesture: Hashable = None) -> None:
        current = self.state.selection
        selection = combined(current, np.zeros_like(current) if rows is None else rows, how)
        if not np.array_equal(selection, current):
            self.change(tr("selection"), gesture, selection=selection)

    def exclude_selected(self) -> None:
        state = self.state
        rows = state.selection | state.recipe.excluded.mask(state.table.row_ids)
        recipe = state.recipe.changed(excluded=RowSet(state.table.row_ids[rows]))
        self.change(tr("exclude rows"), recipe=recipe, selection=np.zeros_like(rows))

    def restore(self, state: State) -> None:
        """Move to a state without recording a step. This is how steps themselves take effect."""
        aspects = state.differences(self.state)
        self._state = state
        if self.result and self.result.table.row_ids is not state.table.row_ids:
            # Its rows no longer line up with the selection.
            self.result, aspects = None, aspects | Aspect.RESULT
        if aspects & (Aspect.TABLE | Aspect.RECIPE):
            self._refit(state)
        self.changed.emit(aspects)

    def _refit(self, state: State) -> None:
        stages = self._stages
        self.runner.submit(
            self,
            lambda progress: analyse(state.table, state.recipe, progress, stages),
            lambda result: self._settle(state, result),
            label=tr("Fitting"),
            failed=lambda problem: self._settle(state, problem),
            cancelled=self._step_back,
        )

    def _settle(self, state: State, outcome: Result | InputError, aspects: Aspect = Aspect.RESULT) -> None:
        self._fitted = state
        self.result, self.problem = (outcome, None) if isinstance(outcome, Result) else (None, outcome)
        self.changed.emit(aspects)

    def _step_back(self) -> None:
        """After a cancelled refit, return to the choices that the picture still shows. Redo has the rest."""
        while self.history.canUndo() and self.fit_lags:
            self.history.undo()
        if self.result and not self.fit_lags:
            self.runner.drop(self)
        else:
            self._refit(self.state)


class Watcher(QObject):
    """A dirty flag, so that a hidden view computes and draws nothing."""

    def __init__(
        self, workspace: Workspace, view: QWidget, aspects: Aspect, refresh: Callable[[Aspect], object]
    ) -> None:
        super().__init__(view)
        self._workspace, self._view, self._aspects, self._refresh = workspace, view, aspects, refresh
        self._pending, self._invalid = Aspect.ALL, False
        view.installEventFilter(self)
        workspace.changed.connect(self._note)

    def invalidate(self) -> None:
        """Have the view refreshed for a change outside the workspace, such as one of its settings."""
        self._invalid = True
        self._note(Aspect(0))

    def _note(self, aspects: Aspect) -> None:
        self._pending |= aspects
        if self._view.isVisible():
            self._catch_up()

    def _catch_up(self) -> None:
        if (self._invalid or self._pending & self._aspects) and self._workspace.is_open:
            pending, self._pending, self._invalid = self._pending, Aspect(0), False
            self._refresh(pending)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._catch_up()
        return False
