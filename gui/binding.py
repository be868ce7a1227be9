"""Keeps a view up to date by work off the UI thread."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.stats.pca.result import PcaResult
from gui.state import Aspect
from gui.workspace import Workspace

Q = TypeVar("Q")
A = TypeVar("A")
# Partial results that come faster than this are skipped: nobody could follow them.
FRAME_MS = 50


@dataclass(frozen=True, eq=False)
class ByIdentity(Generic[Q]):
    """Compares its value by identity, so that the key of a request can hold an array."""

    value: Q

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value


@dataclass(frozen=True)
class Request(Generic[A]):
    """The work that a view needs. It is done again only when `key`, which is never None, changes."""

    key: object
    work: Callable[[Progress], A]
    # Work with a label shows its progress, and can be cancelled.
    label: str = ""
    # Where `work` appends its results so far, if they are to be shown.
    partials: deque[A] | None = None


class AsyncBinding(QObject, Generic[A]):
    """Calls `request` after each change while `view` is visible, runs its work, and shows the answer.

    `request` may instead return None, to leave the view as it is, or the reason why there is nothing to show.
    `clear` gets that reason, an error's message, or "" when another table opens. Stale answers are dropped.
    """

    started = Signal()

    def __init__(
        self,
        workspace: Workspace,
        view: QWidget,
        request: Callable[[], Request[A] | str | None],
        show: Callable[[A], object],
        clear: Callable[[str], object],
        aspects: Aspect = Aspect.ALL,
        when_idle: bool = False,
    ) -> None:
        super().__init__(view)
        self._runner, self._when_idle = workspace.runner, when_idle
        self._request, self._show, self._clear = request, show, clear
        # Of the latest request, or None. Its work is not kept, since that can hold large arrays.
        self.key: object = None
        self._partials: deque[A] | None = None
        # How it ended, if without an answer.
        self.problem: InputError | None = None
        self.cancelled = False
        self._frames = QTimer(self, interval=FRAME_MS)
        self._frames.timeout.connect(self._show_partial)
        workspace.changed.connect(self._forget_table)
        self.destroyed.connect(lambda: workspace.runner.drop(self))
        self._watcher = workspace.watch(view, aspects, lambda aspects: self._update())

    @property
    def running(self) -> bool:
        return self._runner.is_running(self)

    def refresh(self) -> None:
        """Call `request` for a change outside the workspace: now, or when the view next shows."""
        self._watcher.invalidate()

    def drop(self) -> None:
        """Abandon the current request, so that the next one runs whatever its key."""
        self._frames.stop()
        self._runner.drop(self)
        self.key, self._partials, self.problem, self.cancelled = None, None, None, False

    def _forget_table(self, aspects: Aspect) -> None:
        """Hidden or not, a view must neither keep the last table alive nor be given its results."""
        if Aspect.OPENED in aspects:
            self.drop()
            self._clear("")

    def _update(self) -> None:
        request = self._request()
        if isinstance(request, str):
            self.drop()
            self._clear(request)
        elif request and (self.cancelled or request.key != self.key):
            self.key, self._partials, self.problem, self.cancelled = (
                request.key,
                request.partials,
                None,
                False,
            )
            self._runner.submit(
                self,
                request.work,
                self._finish,
                label=request.label,
                failed=self._fail,
                cancelled=self._cancel,
                when_idle=self._when_idle,
            )
            if request.partials is not None:
                self._frames.start()
            self.started.emit()

    def _show_partial(self) -> None:
        if not self.running:
            # It ended in an unexpected error, which the window has reported.
            self._cancel()
            return
        if self._partials:
            self._show(self._partials.pop())
        self.refresh()

    def _finish(self, answer: A) -> None:
        self._frames.stop()
        self._show(answer)
        # `request` may have been waiting for this answer.
        self.refresh()

    def _fail(self, problem: InputError) -> None:
        self._frames.stop()
        self.problem = problem
        self._clear(str(problem))
        self.refresh()

    def _cancel(self) -> None:
        self._frames.stop()
        self.cancelled = True
        self._clear(tr("Stopped. It starts again with your next change."))


def bind_result(
    workspace: Workspace,
    view: QWidget,
    ask: Callable[[], Q],
    work: Callable[[PcaResult, Recipe, Q, Progress], A],
    show: Callable[[A], object],
    clear: Callable[[str], object],
    label: str = "",
    depends_on: Callable[[PcaResult, Recipe], object] = lambda result, recipe: result,
) -> AsyncBinding[A]:
    """Bind a view to the PCA: `work` runs again when what `ask` or `depends_on` picks out has changed."""

    def request() -> Request[A] | str | None:
        result, recipe = workspace.result, workspace.fitted_recipe
        if result is None:
            return str(workspace.problem or "")
        if result.table is not workspace.state.table:
            # A refit is on its way, and the state may name a column that this result has not got.
            return None
        asked = ask()
        return Request((depends_on(result, recipe), asked), partial(work, result, recipe, asked), label)

    return AsyncBinding(workspace, view, request, show, clear, ~Aspect.RECIPE)
