"""Keeps a view up to date with a workspace, working off the UI thread and only while the view is visible."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.stats.pca.result import Result
from gui.state import Aspect, State
from gui.workspace import Workspace

Q = TypeVar("Q")
A = TypeVar("A")


class Same:
    """Equal only to another Same of the very same object, so that a question can hold an array."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value


class Follower(QObject, Generic[Q, A]):
    """`ask` picks out what matters in the state. When that or the result changes, `work` runs again.

    `refuse` gets the reason why there is nothing to show, which is blank while the answer is on its way.
    `essence` gives the part of a result that matters, where that is not all of it.
    """

    def __init__(
        self,
        workspace: Workspace,
        view: QWidget,
        ask: Callable[[State], Q],
        work: Callable[[Result, Recipe, Q, Progress], A],
        show: Callable[[A], object],
        refuse: Callable[[str], object],
        label: str = "",
        essence: Callable[[Result, Recipe], object] = lambda result, recipe: result,
    ) -> None:
        super().__init__(view)
        self._workspace, self._label, self._essence = workspace, label, essence
        self._ask, self._work, self._show, self._refuse = ask, work, show, refuse
        self._asked: object = None
        workspace.changed.connect(self._forget_table)
        self.destroyed.connect(lambda: workspace.runner.drop(self))
        workspace.watch(view, ~Aspect.RECIPE, self.refresh)

    def _forget_table(self, aspects: Aspect) -> None:
        """Hidden or not, a view must not hold on to a table that has gone, nor be handed its figures."""
        if Aspect.OPENED in aspects:
            self._workspace.runner.drop(self)
            self._give_up(" ")

    def refresh(self, aspects: Aspect = Aspect.VIEW) -> None:
        workspace = self._workspace
        if not workspace.is_open:
            return
        result, recipe = workspace.result, workspace.fitted_recipe
        if result is None:
            workspace.runner.drop(self)
            self._give_up(str(workspace.problem or " "))
            return
        if result.table is not workspace.state.table:
            # A refit is on its way, and the state may name a column that this result has not got.
            return
        question = self._ask(workspace.state)
        if (asked := (self._essence(result, recipe), question)) != self._asked:
            self._asked = asked
            workspace.runner.submit(
                self,
                lambda progress: self._work(result, recipe, question, progress),
                self._show,
                label=self._label,
                failed=lambda error: self._refuse(str(error)),
                cancelled=lambda: self._give_up(tr("Stopped. It starts again with your next change.")),
            )

    def _give_up(self, reason: str) -> None:
        self._asked = None
        self._refuse(reason)
