"""Runs parallel analysis and the bootstrap behind everything else, for the views that show them."""

from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.present.pca.verdicts import Verdict, verdicts
from engine.stats.validation.stability import ComponentStability, assess
from gui.state import Aspect
from gui.workspace import Workspace

# Milliseconds in which the picture that other work has made gets painted.
HEAD_START = 15


class Judge(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        # None until the answer for the workspace's result is in.
        self.stability: ComponentStability | None = None
        self.verdicts: list[Verdict] = []
        self.problem: InputError | None = None
        # Each fit has a scaler of its own, which keeping or flipping components leaves alone.
        self._fit: object = None
        self._way_clear = Event()
        self._timer = QTimer(self, singleShot=True, interval=HEAD_START)
        self._timer.timeout.connect(self._way_clear.set)
        workspace.runner.jobs_changed.connect(self._give_way)
        workspace.changed.connect(self._follow)
        # Nothing would clear its way again, and it would block the lane.
        self.destroyed.connect(lambda: workspace.runner.drop(self))

    def serve(self, view: QWidget) -> None:
        """Nothing is worked out until one of the views served is visible."""
        self._workspace.watch(view, Aspect.RESULT, self._start)

    def _give_way(self) -> None:
        if all(job.background for job in self._workspace.runner.jobs):
            self._timer.start()
        else:
            self._timer.stop()
            self._way_clear.clear()

    def _follow(self, aspects: Aspect) -> None:
        result = self._workspace.result
        if self._fit is not None and (result is None or result.model.scaler is not self._fit):
            self._workspace.runner.drop(self)
            self._fit = None
            self._take(None)
        elif self.stability and Aspect.RESULT in aspects:
            # A row may have been renamed.
            self._take(self.stability)

    def _start(self, aspects: Aspect) -> None:
        # Opening a table shows the page, which can bring us here before the change itself does.
        self._follow(Aspect(0))
        result, recipe, way_clear = self._workspace.result, self._workspace.fitted_recipe, self._way_clear
        if result is None or result.model.scaler is self._fit:
            return
        self._fit = result.model.scaler
        way_clear.clear()

        def work(progress: Progress) -> ComponentStability:
            def patiently(share: float) -> None:
                progress(share)
                while not way_clear.wait(0.05):
                    progress(share)

            patiently(0)
            return assess(result, recipe, patiently)

        self._workspace.runner.submit(
            self,
            work,
            self._take,
            failed=lambda problem: self._take(None, problem),
            background=True,
        )

    def _take(self, stability: ComponentStability | None, problem: InputError | None = None) -> None:
        self.stability, self.verdicts, self.problem = stability, [], problem
        if stability and (result := self._workspace.result):
            self.verdicts = verdicts(result, self._workspace.fitted_recipe, stability)
        self.changed.emit()
