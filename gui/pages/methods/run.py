"""Runs the method that the recipe names, and passes on its partial results as they come."""

import time
from collections import deque
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.present.methods.registry import view_of
from engine.present.methods.view import MethodView
from engine.stats.methods.analysis import PreparedDataCache, essentials, run_method
from engine.stats.methods.registry import method_named
from gui.binding import AsyncBinding, Request
from gui.state import Aspect
from gui.workspace import Workspace

# A run younger than this many seconds may finish before the next starts. Otherwise a slider that kept
# moving would replace every run before it had anything to show.
GRACE = 0.4


class MethodRun(QObject):
    """The latest result of the recipe's method, finished or not. It stays on show while a setting changes."""

    changed = Signal()

    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        super().__init__(page)
        self._workspace, self._cache = workspace, PreparedDataCache()
        self._table: Table | None = None
        self.shown: MethodView[Any] | None = None
        # The recipe of the latest run, and when that began.
        self._started_with = Recipe()
        self._started = 0.0
        workspace.changed.connect(self._forget_table)
        self._binding = AsyncBinding(workspace, page, self._request, self._take, self._clear)
        self._binding.started.connect(self._begin)

    @property
    def running(self) -> bool:
        return self._binding.running

    @property
    def stopped(self) -> bool:
        return self._binding.cancelled

    @property
    def problem(self) -> InputError | None:
        return self._binding.problem

    @property
    def finished(self) -> bool:
        return self._is_current and not (self.running or self.stopped)

    @property
    def _is_current(self) -> bool:
        key = self._binding.key
        is_latest = self.shown is not None and self.shown.recipe is self._started_with
        return key is not None and is_latest and key == self._key()

    def pause(self) -> None:
        """Give up unfinished work. It starts again when the page next shows."""
        if self.running:
            self.resume()

    def resume(self) -> None:
        self._binding.drop()
        self._binding.refresh()

    def _key(self) -> object:
        return self._workspace.state.table, essentials(self._workspace.state.recipe)

    def _request(self) -> Request[MethodView[Any]] | None:
        table, recipe, cache = self._workspace.state.table, self._workspace.state.recipe, self._cache
        is_young = self.running and time.monotonic() - self._started < GRACE
        if is_young and recipe.method.name == self._started_with.method.name:
            return None
        if self._binding.key == self._key():
            # Not even a cancelled run starts again, until the user resumes it.
            return None
        partials = deque[MethodView[Any]](maxlen=1)

        def work(progress: Progress) -> MethodView[Any]:
            result = run_method(
                table, recipe, progress, lambda so_far: partials.append(view_of(so_far, recipe)), cache
            )
            return view_of(result, recipe)

        return Request(self._key(), work, str(method_named(recipe.method.name).title), partials)

    def _begin(self) -> None:
        state = self._workspace.state
        if state.recipe.method.name != self._started_with.method.name:
            self.shown = None
        self._table, self._started_with, self._started = state.table, state.recipe, time.monotonic()
        self.changed.emit()

    def _take(self, view: MethodView[Any]) -> None:
        # Otherwise the stepped table is on its way to the workspace, and its arrival starts another run.
        if np.array_equal(view.data.table.row_ids, self._workspace.state.table.row_ids):
            self.shown = view
            self.changed.emit()

    def _clear(self, reason: str) -> None:
        if not (self.stopped and self._is_current):
            self.shown = None
        self.changed.emit()

    def _forget_table(self, aspects: Aspect) -> None:
        """An edit of the table, too, outdates the result and the prepared data."""
        workspace = self._workspace
        if Aspect.TABLE in aspects and not (workspace.is_open and self._table is workspace.state.table):
            self._binding.drop()
            self.shown, self._table, self._cache = None, None, PreparedDataCache()
