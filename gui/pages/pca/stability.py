"""The number of components kept, its scree plot, and the background tests of their stability."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.recipe import Role
from engine.core.text import tr
from engine.present.pca.scree import scree_chart
from engine.present.pca.verdicts import Verdict, verdicts
from engine.stats.pca.stability import ComponentStability, assess
from gui.binding import AsyncBinding, ByIdentity, Request
from gui.plots.lines import LinePlot
from gui.state import Aspect
from gui.workspace import Workspace


def kept_components(workspace: Workspace) -> int:
    """The count that every control shows. It follows the recipe at once, without waiting for the refit."""
    assert workspace.result is not None
    return workspace.result.model.count_for(workspace.state.recipe.components)


def keep_components(workspace: Workspace, count: int, gesture: object = None) -> None:
    if count != kept_components(workspace):
        workspace.set_recipe(tr("number of components"), gesture, components=count)


class StabilityRunner(QObject):
    """Holds the stability of the current fit's components, which several views share."""

    changed = Signal()

    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        super().__init__(page)
        self._workspace, self._views = workspace, list[QWidget]()
        # None until the answer for the workspace's result is in.
        self.stability: ComponentStability | None = None
        self.verdicts: list[Verdict] = []
        workspace.changed.connect(self._follow)
        self._binding = AsyncBinding(
            workspace,
            page,
            self._request,
            self._take,
            lambda reason: self._take(None),
            Aspect.RESULT,
            when_idle=True,
        )

    @property
    def problem(self) -> InputError | None:
        return self._binding.problem

    def watch(self, view: QWidget, aspects: Aspect, refresh: Callable[[], object]) -> None:
        """Refresh a visible view when these aspects or the stability change. Only then is that computed."""
        self._views.append(view)
        self._workspace.watch(view, Aspect.RESULT, lambda aspects: self._binding.refresh())
        self.changed.connect(self._workspace.watch(view, aspects, lambda aspects: refresh()).invalidate)

    def _fit(self) -> object:
        """Each fit has a scaler of its own, which keeping or flipping components leaves alone."""
        if (result := self._workspace.result) is None:
            return None
        recipe = self._workspace.fitted_recipe
        design = result.table.with_role(recipe, Role.SUBJECT, Role.TIME), recipe.independent_rows
        return ByIdentity(result.model.scaler), design

    def _request(self) -> Request[ComponentStability] | None:
        # Opening a table shows the page, which can bring us here before the change itself does.
        self._follow(Aspect(0))
        if (result := self._workspace.result) and any(view.isVisible() for view in self._views):
            return Request(self._fit(), partial(assess, result, self._workspace.fitted_recipe))
        return None

    def _follow(self, aspects: Aspect) -> None:
        """Unlike a plot, a verdict must not stay on show until its successor is ready."""
        if self._binding.key not in (None, self._fit()):
            self._binding.drop()
            self._take(None)
        elif self.stability and Aspect.RESULT in aspects:
            # A row may have been renamed.
            self._take(self.stability)

    def _take(self, stability: ComponentStability | None) -> None:
        self.stability, self.verdicts = stability, []
        if stability and (result := self._workspace.result):
            self.verdicts = verdicts(result, self._workspace.fitted_recipe, stability)
        self.changed.emit()


class ScreePlot(LinePlot):
    """The scree plot of the workspace's PCA. Dragging its cut sets the number of components kept."""

    def __init__(self, workspace: Workspace, runner: StabilityRunner, with_rules: bool = False) -> None:
        super().__init__(
            tr("Scree plot"), lambda name, count, gesture: keep_components(workspace, int(count), gesture)
        )
        self._workspace, self._runner, self._with_rules = workspace, runner, with_rules
        runner.watch(self, Aspect.RESULT | Aspect.RECIPE, self._refresh)

    def _refresh(self) -> None:
        if (result := self._workspace.result) is None:
            self.show_nothing("")
            return
        runner, kept = self._runner, kept_components(self._workspace)
        self.show_chart(scree_chart(result.model, kept, runner.stability, runner.verdicts, self._with_rules))

    def drag_ended(self, position: QPointF) -> None:
        """The axes held still under the pointer, and may now need room for more bars."""
        super().drag_ended(position)
        self._refresh()
