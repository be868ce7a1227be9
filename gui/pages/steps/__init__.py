"""The Steps page: how the PCA of the open table comes about."""

from dataclasses import replace
from math import isfinite
from typing import get_args

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.table import Table
from engine.core.text import tr
from engine.teach.steps.explanations import STEPS
from engine.teach.steps.scratch import Gaussian, copy_of, restored, saved, scratch_recipe
from gui.history import SettingsStore
from gui.pages.base import Page
from gui.pages.settings import StepsMode, StepsSettings
from gui.pages.steps.model import StepsModel
from gui.pages.steps.projection import ProjectionView
from gui.pages.steps.scratch import ScratchView
from gui.pages.steps.walkthrough import WalkthroughView
from gui.session import Session
from gui.state import Aspect, State
from gui.theme import PAD, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import button, check_box, label
from gui.widgets.layouts import column, row
from gui.workspace import Workspace, fitted


class StepsPage(Page[StepsSettings]):
    """Works through the PCA of the open table, or of a scratch copy with an undo history of its own."""

    Settings = StepsSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The scratch copy as it was before the user changed it.
        self._unedited: Table | None = None
        self.scratch = Workspace(session.runner, self)
        session.histories.addStack(self.scratch.history)
        # Each by whether it is about the scratch copy. Views are built when first shown.
        self._models = {
            False: StepsModel(session.workspace, self.store, self),
            True: StepsModel(self.scratch, SettingsStore(StepsSettings(), self.scratch.history), self),
        }
        self._views: dict[tuple[StepsMode, bool], QWidget] = {}
        self._stack = QStackedWidget()

        self.modes = SegmentedControl[StepsMode](
            tr("Activity"),
            {
                "walk": (tr("Walk through"), tr("Follow the PCA from the raw data to the reconstruction")),
                "find": (tr("Find it yourself"), tr("Rotate a line through the cloud until it is PC1")),
                "scratch": (tr("Scratch copy"), tr("Drag, add and delete points, or generate a cloud")),
            },
            lambda mode: self.store.navigate(mode=mode),
        )
        self.on_scratch = check_box(
            tr("Use the scratch copy"),
            tr("Work on the points of the scratch copy instead of the open table"),
            lambda ticked: self.store.navigate(on_scratch=ticked),
        )
        self.send_covariance = button(
            tr("Covariance"),
            tr("Watch the covariance matrix of the shown variables move the points, on the Matrix page"),
            lambda: self._send(rotation=False),
            "link",
        )
        self.send_rotation = button(
            tr("Rotation"),
            tr("Watch the rotation onto the eigenvectors move the points, on the Matrix page"),
            lambda: self._send(rotation=True),
            "link",
        )
        sending = row(
            label(tr("Send to the Matrix page:"), "muted"),
            self.send_covariance,
            self.send_rotation,
            gap=TIGHT,
        )
        self.setLayout(
            column(
                row(self.modes, None, self.on_scratch, sending, gap=2 * PAD), (self._stack, 1), gap=TIGHT + 2
            )
        )
        session.workspace.changed.connect(self._follow_table)
        self.scratch.changed.connect(lambda aspects: self._enable_sending())

    @property
    def settings(self) -> StepsSettings:
        scratch = saved(self.scratch.state.table) if self.scratch.is_open else ()
        return replace(self.store.settings, scratch=scratch)

    @property
    def work(self) -> object:
        is_edited = self.scratch.is_open and self.scratch.state.table is not self._unedited
        return self.settings.scratch if is_edited else None

    def restore(self, settings: StepsSettings) -> None:
        """Whatever does not fit the open table takes its default."""
        if table := restored(settings.scratch):
            self._open_scratch(table)
        else:
            self.scratch.close_table()
        valid = replace(
            settings,
            mode=settings.mode if settings.mode in get_args(StepsMode) else "walk",
            step=settings.step if settings.step in STEPS else "data",
            variables=settings.variables[:3],
            dimensions=settings.dimensions if settings.dimensions in (2, 3) else None,
            angle=settings.angle % 180 if isfinite(settings.angle) else 0.0,
            gaussian=settings.gaussian if settings.gaussian.is_in_range() else Gaussian(),
            scratch=(),
        )
        super().restore(valid)

    @property
    def view(self) -> QWidget:
        """The WalkthroughView, ProjectionView or ScratchView on show."""
        return self._views[self.store.settings.mode, self._model.workspace is self.scratch]

    @property
    def _model(self) -> StepsModel:
        settings = self.store.settings
        return self._models[settings.on_scratch or settings.mode == "scratch"]

    def show_settings(self) -> None:
        if not self.workspace.is_open:
            return
        settings, model = self.store.settings, self._model
        if not model.workspace.is_open:
            self._open_scratch(self._copy())
        key = settings.mode, model.workspace is self.scratch
        if key not in self._views:
            self._views[key] = self._make_view(settings.mode, model)
            self._stack.addWidget(self._views[key])
        self._stack.setCurrentWidget(self._views[key])
        self.use_history(model.workspace.history)
        self.modes.show_value(settings.mode)
        self.on_scratch.setChecked(settings.on_scratch)
        self.on_scratch.setVisible(settings.mode != "scratch" and self.scratch.is_open)
        self._enable_sending()

    def _enable_sending(self) -> None:
        result = self._model.workspace.result_with_rows
        for control in (self.send_covariance, self.send_rotation):
            control.setEnabled(result is not None and len(result.model.features) > 1)

    def _make_view(self, mode: StepsMode, model: StepsModel) -> QWidget:
        if mode == "find":
            return ProjectionView(model, self.store)
        if mode == "walk":
            return WalkthroughView(model, self.store, self.session)
        view = ScratchView(model, self.store)
        view.copy_wanted.connect(lambda: view.replace_points(tr("copy the table"), self._copy()))
        return view

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.scratch.close_table()
            self.store.load(StepsSettings(self.store.settings.mode))
        self._enable_sending()

    def _copy(self) -> Table:
        subspace = self._models[False].subspace()
        return copy_of(subspace) if subspace else Gaussian().table()

    def _open_scratch(self, table: Table) -> None:
        self._unedited = table
        self.scratch.adopt(fitted(State.fresh(table, scratch_recipe(self.workspace.state.recipe))))

    def _send(self, rotation: bool) -> None:
        mode, model = self.store.settings.mode, self._model
        if subspace := model.whole() if mode == "scratch" else model.subspace(2 if mode == "find" else None):
            self.session.matrix_wanted.emit(subspace.request(rotation))
