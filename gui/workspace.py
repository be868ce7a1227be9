"""The open table, the choices made about it, and their result. Views talk to this, never to each other."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Mask
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Table, role_of
from engine.core.text import tr
from engine.io.remap import recipe_for
from engine.present.charts.picking import Combine, combined
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.steps import apply_table_steps, following_edits, has_table_steps
from engine.stats.prepare.steps.matrix import no_rows
from gui.history import FieldChange, History, SettingsStore, UndoStep
from gui.runner import Runner
from gui.state import Aspect, State, ViewSettings, bytes_released


@dataclass(frozen=True)
class FittedTable:
    """A table ready for a workspace, with its PCA or the reason why it has none."""

    state: State
    stages: Stages
    outcome: PcaResult | InputError
    view: ViewSettings = field(default_factory=ViewSettings)


def fitted(state: State, progress: Progress = no_progress) -> FittedTable:
    stages = Stages()
    try:
        state = state.showing(apply_table_steps(state.source, state.recipe))
        return FittedTable(state, stages, analyse(state.table, state.recipe, progress, stages))
    except InputError as problem:
        return FittedTable(state, stages, problem.with_traceback(None))


class Workspace(QObject):
    """Owns a table's State, ViewSettings and undo history, and refits the PCA when they call for it."""

    # With the Aspect that changed.
    changed = Signal(object)

    def __init__(self, runner: Runner, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.runner = runner
        self.history = History(self)
        self._view = SettingsStore(ViewSettings(), self.history)
        self._view.changed.connect(self._announce_view)
        self.result: PcaResult | None = None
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
    def view(self) -> ViewSettings:
        return self._view.settings

    @property
    def result_with_rows(self) -> PcaResult | None:
        """The result, unless it is that of a correlation or covariance matrix."""
        return self.result if self.result and self.result.placed else None

    @property
    def problem_with_rows(self) -> InputError | None:
        """Why there is no such result."""
        return no_rows() if self.result and not self.result.placed else self.problem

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

    def adopt(self, opened: FittedTable) -> None:
        """Start afresh on another table."""
        self.runner.drop(self)
        self._state, self._stages, self._view.settings = opened.state, opened.stages, opened.view
        self.history.clear()
        self._settle(self._state, opened.outcome, Aspect.ALL)

    def snapshot(self) -> FittedTable:
        """Return the table with its result, for another workspace to adopt."""
        outcome = self.result or self.problem
        if outcome is None or self.fit_lags:
            return replace(fitted(self.state), view=self.view)
        return FittedTable(self.state, self._stages, outcome, self.view)

    def copy_history(self, other: "Workspace") -> None:
        """Take over the steps that led to `other`'s snapshot. Their names may be in another language."""
        own: dict[object, Callable[..., object]] = {
            other.restore: self.restore,
            other._view.navigate: self._view.navigate,
        }
        for step in other.history.steps[: other.history.index()]:
            if changes := [
                replace(each, apply=own[each.apply]) for each in step.changes if each.apply in own
            ]:
                self.history.push(UndoStep("", changes, None, step.size, applied=True))

    def close_table(self, view: ViewSettings | None = None) -> None:
        self.runner.drop(self)
        self._state = self._fitted = self.result = self.problem = None
        self._stages, self._view.settings = Stages(), view or ViewSettings()
        self.history.clear()
        self.changed.emit(Aspect.ALL)

    def change(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        """Make an undoable change to the State. Successive changes of one gesture become a single step.

        `table` is not among the fields: it follows `source` and the recipe, once its steps have run.
        """
        before, after = self.state, replace(self.state, **fields)
        if after.table is not after.source and not has_table_steps(after.recipe):
            after = after.showing(after.source)
        if not (aspects := after.differences(before)):
            return
        if aspects & (Aspect.TABLE | Aspect.IGNORED) and (reset := _lost_marks(self.view, after)):
            self.set_view(label, gesture := gesture or object(), **reset)
        change = FieldChange(self.restore, {"state": before}, {"state": after})
        self.history.record(label, change, gesture, bytes_released(before, after))

    def replace_table(self, label: str, table: Table, gesture: Hashable = None, **fields: Any) -> None:
        """Put an edited source in place, keeping the choices that still apply to its rows and columns."""
        recipe = recipe_for(fields.pop("recipe", self.state.recipe), table)
        recipe = recipe.changed(steps=following_edits(recipe.steps, self.state.source, table))
        self.change(label, gesture, source=table, recipe=recipe, **fields)

    def set_recipe(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        self.change(label, gesture, recipe=self.state.recipe.changed(**fields))

    def set_view(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        self._view.set(label, gesture, **fields)

    def _announce_view(self) -> None:
        self.changed.emit(Aspect.VIEW)

    def select(self, rows: Mask | None, how: Combine = "replace", gesture: Hashable = None) -> None:
        current = self.state.selection
        selection = combined(current, np.zeros_like(current) if rows is None else rows, how)
        if not np.array_equal(selection, current):
            self.change(tr("selection"), gesture, selection=selection)

    def invert_selection(self) -> None:
        self.select(~self.state.selection)

    def exclude_selected(self) -> None:
        self._exclude(tr("exclude rows"), self.state.selection)

    def keep_only_selected(self) -> None:
        self._exclude(tr("keep only these rows"), ~self.state.selection)

    def _exclude(self, label: str, rows: Mask) -> None:
        state = self.state
        excluded = RowSet(np.union1d(state.recipe.excluded.ids, state.table.row_ids[rows]))
        self.change(label, recipe=state.recipe.changed(excluded=excluded), selection=np.zeros_like(rows))

    def restore(self, state: State) -> None:
        """Move to a state without recording a step. This is how steps themselves take effect."""
        aspects = self._move_to(state)
        if aspects & (Aspect.TABLE | Aspect.RECIPE):
            self._refit(state)
        self.changed.emit(aspects)

    def _move_to(self, state: State) -> Aspect:
        aspects = state.differences(self.state)
        self._state, rows = state, state.table.row_ids
        if self.result and not ((old := self.result.table.row_ids) is rows or np.array_equal(old, rows)):
            # Its rows no longer line up with the selection.
            self.result, aspects = None, aspects | Aspect.RESULT
        return aspects

    def _refit(self, state: State) -> None:
        """Run the table steps, show their table, and then fit it. Where a step fails, the source shows."""
        if not has_table_steps(state.recipe):
            self._fit(state)
            return

        def fit(table: Table) -> None:
            aspects = self._move_to(self.state.showing(table))
            self._fit(self.state)
            if aspects:
                self.changed.emit(aspects)

        def fail(problem: InputError) -> None:
            aspects = self._move_to(self.state.showing(state.source))
            self._settle(self.state, problem, aspects | Aspect.RESULT)

        self.runner.submit(
            self,
            lambda progress: apply_table_steps(state.source, state.recipe),
            fit,
            label=tr("Preparing the table"),
            failed=fail,
            cancelled=self._step_back,
        )

    def _fit(self, state: State) -> None:
        stages = self._stages
        self.runner.submit(
            self,
            lambda progress: analyse(state.table, state.recipe, progress, stages),
            lambda result: self._settle(state, result),
            label=tr("Fitting"),
            failed=lambda problem: self._settle(state, problem),
            cancelled=self._step_back,
        )

    def _settle(self, state: State, outcome: PcaResult | InputError, aspects: Aspect = Aspect.RESULT) -> None:
        self._fitted = state
        self.result, self.problem = (outcome, None) if isinstance(outcome, PcaResult) else (None, outcome)
        self.changed.emit(aspects)

    def _step_back(self) -> None:
        """After a cancelled refit, return to the choices that the picture still shows. Redo has the rest."""
        while self.history.canUndo() and self.fit_lags:
            self.history.undo()
        if self.result and not self.fit_lags:
            self.runner.drop(self)
        else:
            self._refit(self.state)


def _lost_marks(view: ViewSettings, state: State) -> dict[str, object]:
    """Return the defaults of the colour, shape and label whose column has been deleted or is ignored."""

    def is_lost(choice: object) -> bool:
        if not isinstance(choice, int):
            return False
        return (
            choice not in state.table.by_id
            or role_of(state.table.by_id[choice], state.recipe) is Role.IGNORED
        )

    chosen, defaults = vars(view), vars(ViewSettings())
    return {name: defaults[name] for name in ("colour_by", "shape_by", "label_by") if is_lost(chosen[name])}


class Watcher(QObject):
    """Refreshes a view after changes, but puts that off while the view is hidden."""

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
