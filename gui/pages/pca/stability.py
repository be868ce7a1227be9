"""Runs parallel analysis and the bootstrap behind everything else, for the views that show them."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.present.pca.verdicts import Verdict, verdicts
from engine.stats.validation.stability import ComponentStability, assess
from gui.binding import AsyncBinding, ByIdentity, Request
from gui.state import Aspect
from gui.workspace import Workspace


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

    def serve(self, view: QWidget) -> None:
        """Nothing is computed until one of the views served is visible."""
        self._views.append(view)
        self._workspace.watch(view, Aspect.RESULT, lambda aspects: self._binding.refresh())

    def _fit(self) -> object:
        """Each fit has a scaler of its own, which keeping or flipping components leaves alone."""
        return ByIdentity(result.model.scaler) if (result := self._workspace.result) else None

    def _request(self) -> Request[ComponentStability] | None:
        # Opening a table shows the page, which can bring us here before the change itself does.
        self._follow(Aspect(0))
        if (result := self._workspace.result) and any(view.isVisible() for view in self._views):
            return Request(self._fit(), partial(assess, result, self._workspace.fitted_recipe))
        return None

    def _follow(self, aspects: Aspect) -> None:
        """Unlike a plot, a verdict must not stay on show until its successor is ready."""
        if (request := self._binding.current) and request.key != self._fit():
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
