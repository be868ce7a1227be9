"""Runs the method that the recipe names, off the UI thread, and passes on each picture as it comes."""

import time
from collections import deque

from PySide6.QtCore import QObject, QTimer, Signal

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.stats.methods.analysis import Studies, essentials, run_method
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Outcome
from gui.state import Aspect
from gui.workspace import Workspace

# A run younger than this many seconds may finish before the next starts. Otherwise a slider that kept
# moving would replace every run before it had anything to show.
GRACE = 0.4
FRAME_MS = 50


class Run(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        # The latest outcome, finished or not, and its recipe. It stays on show while a setting changes.
        self.shown: Outcome | None = None
        self.recipe = Recipe()
        self.problem: InputError | None = None
        self.finished = self.stopped = False
        self._asked: tuple[Table, Recipe] | None = None
        self._studies = Studies()
        self._started, self._started_with = 0.0, Recipe()
        # The worker leaves each outcome so far here; those that come faster than the eye are skipped.
        self._mailbox: deque[Outcome] = deque(maxlen=1)
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._look)
        workspace.changed.connect(self._forget_table)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def _question(self) -> tuple[Table, Recipe]:
        return self._workspace.state.table, essentials(self._workspace.state.recipe)

    def refresh(self) -> None:
        """Start a run, unless nothing that matters to the method has changed."""
        if not self._workspace.is_open or self._question() == self._asked:
            return
        table, recipe = self._workspace.state.table, self._workspace.state.recipe
        alike = recipe.method.name == self._started_with.method.name
        if self.running and alike and time.monotonic() - self._started < GRACE:
            return
        self._asked, self._started, self._started_with = self._question(), time.monotonic(), recipe
        self.finished = self.stopped = False
        self.shown, self.problem = self.shown if alike else None, None
        self._mailbox = mailbox = deque[Outcome](maxlen=1)
        studies = self._studies
        self._timer.start()
        self._workspace.runner.submit(
            self,
            lambda progress: run_method(table, recipe, progress, mailbox.append, studies),
            self._end,
            label=str(METHODS[recipe.method.name].title),
            failed=self._end,
            cancelled=self._cancelled,
        )
        self.changed.emit()

    def pause(self) -> None:
        """Give up unfinished work. The next refresh starts it again."""
        if self.running:
            self._timer.stop()
            self._workspace.runner.drop(self)
            self._asked = None

    def resume(self) -> None:
        self._asked = None
        self.refresh()

    def _look(self) -> None:
        if not self._workspace.runner.is_running(self):
            # It ended in an error that the window has reported.
            self._cancelled()
            return
        if self._mailbox:
            self.shown, self.recipe = self._mailbox.pop(), self._started_with
            self.changed.emit()
        self.refresh()

    def _end(self, answer: Outcome | InputError) -> None:
        self._timer.stop()
        self.shown, self.problem = (answer, None) if isinstance(answer, Outcome) else (None, answer)
        self.recipe, self.finished = self._started_with, self._question() == self._asked
        self.changed.emit()
        self.refresh()

    def _cancelled(self) -> None:
        self._timer.stop()
        if self.recipe is not self._started_with or self._question() != self._asked:
            # What is on show belongs to other settings than the controls say.
            self.shown = None
        self.stopped, self._asked = True, self._question()
        self.changed.emit()

    def _forget_table(self, aspects: Aspect) -> None:
        """Hidden or not, it must not hold on to a table that has gone, nor be handed its figures."""
        workspace = self._workspace
        if Aspect.TABLE in aspects and not (
            workspace.is_open and self._asked and self._asked[0] is workspace.state.table
        ):
            self.pause()
            self.shown = self.problem = self._asked = None
            self.finished, self._studies = False, Studies()
            self._mailbox.clear()
