"""The Steps page: how the PCA of the open table comes about."""

from dataclasses import replace
from math import isfinite
from typing import get_args

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.table import Table
from engine.core.text import tr
from engine.teach.steps.scratch import Gaussian, copy_of, restored, saved, scratch_recipe
from engine.teach.steps.story import STEPS
from gui.pages.chosen import Chosen
from gui.pages.steps.finder import FinderView
from gui.pages.steps.scratch import ScratchView
from gui.pages.steps.settings import Mode, StepsSettings, Subject
from gui.pages.steps.walk import WalkView
from gui.session import Session
from gui.state import Aspect, State
from gui.theme import PAD, TIGHT
from gui.widgets.choices import Segments
from gui.widgets.controls import button, check_box, label
from gui.widgets.layouts import column, row
from gui.workspace import Workspace, fitted


class StepsPage(QWidget):
    Settings = StepsSettings

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._chosen = session, Chosen(StepsSettings(), self)
        self.scratch = Workspace(session.runner, self)
        session.histories.addStack(self.scratch.history)
        # Each by whether it is about the scratch copy. Views are built when first shown.
        self._subjects = {False: Subject(session.workspace, self), True: Subject(self.scratch, self)}
        self._views: dict[tuple[Mode, bool], QWidget] = {}
        self._stack = QStackedWidget()

        self.modes = Segments[Mode](
            tr("Activity"),
            {
                "walk": (tr("Walk through"), tr("Follow the PCA from the raw data to the reconstruction")),
                "find": (tr("Find it yourself"), tr("Turn a line through the cloud until it is PC1")),
                "scratch": (tr("Scratch copy"), tr("Drag, add and delete points, or generate a cloud")),
            },
            lambda mode: self._chosen.set(mode=mode),
        )
        self.on_scratch = check_box(
            tr("Use the scratch copy"),
            tr("Work on the points of the scratch copy instead of the open table"),
            lambda ticked: self._chosen.set(on_scratch=ticked),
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
        self._chosen.changed.connect(self._follow)
        session.workspace.changed.connect(self._follow_table)
        self.scratch.changed.connect(lambda aspects: self._enable_sending())

    @property
    def settings(self) -> StepsSettings:
        subject = self._subjects[False]
        scratch = saved(self.scratch.state.table) if self.scratch.is_open else ()
        return replace(
            self._chosen.settings, variables=subject.variables, dimensions=subject.dimensions, scratch=scratch
        )

    @property
    def work(self) -> object:
        """What the user should be asked about before it is discarded: a scratch copy that they changed."""
        return self.settings.scratch if self.scratch.history.canUndo() else ()

    def restore(self, settings: StepsSettings) -> None:
        """Whatever does not fit the open table takes its default."""
        self._subjects[False].show_variables(
            settings.variables[:3], settings.dimensions if settings.dimensions in (2, 3) else None
        )
        if table := restored(settings.scratch):
            self._open_scratch(table)
        else:
            self.scratch.close_table()
        self._chosen.set(
            mode=settings.mode if settings.mode in get_args(Mode) else "walk",
            step=settings.step if settings.step in STEPS else "data",
            cell=settings.cell,
            angle=settings.angle % 180 if isfinite(settings.angle) else 0.0,
            on_scratch=settings.on_scratch,
            gaussian=settings.gaussian if settings.gaussian.fits_the_form() else Gaussian(),
        )
        self._follow()

    @property
    def view(self) -> QWidget:
        """The WalkView, FinderView or ScratchView on show."""
        return self._views[self._chosen.settings.mode, self._subject.workspace is self.scratch]

    @property
    def _subject(self) -> Subject:
        settings = self._chosen.settings
        return self._subjects[settings.on_scratch or settings.mode == "scratch"]

    def showEvent(self, event: object) -> None:
        self._follow()

    def hideEvent(self, event: object) -> None:
        if self._session.histories.activeStack() is self.scratch.history:
            self._session.histories.setActiveStack(self._session.workspace.history)

    def _follow(self) -> None:
        if not self.isVisible() or not self._session.workspace.is_open:
            return
        settings, subject = self._chosen.settings, self._subject
        if not subject.workspace.is_open:
            self._open_scratch(self._copy())
        key = settings.mode, subject.workspace is self.scratch
        if key not in self._views:
            self._views[key] = self._make_view(settings.mode, subject)
            self._stack.addWidget(self._views[key])
        self._stack.setCurrentWidget(self._views[key])
        self._session.histories.setActiveStack(subject.workspace.history)
        self.modes.show_value(settings.mode)
        self.on_scratch.setChecked(settings.on_scratch)
        self.on_scratch.setVisible(settings.mode != "scratch" and self.scratch.is_open)
        self._enable_sending()

    def _enable_sending(self) -> None:
        result = self._subject.workspace.result
        for control in (self.send_covariance, self.send_rotation):
            control.setEnabled(result is not None and len(result.model.features) > 1)

    def _make_view(self, mode: Mode, subject: Subject) -> QWidget:
        if mode == "find":
            return FinderView(subject, self._chosen)
        if mode == "walk":
            return WalkView(subject, self._chosen, self._session)
        view = ScratchView(subject, self._chosen)
        view.copy_wanted.connect(lambda: view.replace_points(tr("copy the table"), self._copy()))
        return view

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.scratch.close_table()
            self._chosen.adopt(StepsSettings(self._chosen.settings.mode))
            self._follow()
        self._enable_sending()

    def _copy(self) -> Table:
        shown = self._subjects[False].shown()
        return copy_of(shown) if shown else Gaussian().table()

    def _open_scratch(self, table: Table) -> None:
        self.scratch.adopt(fitted(State.fresh(table, scratch_recipe(self._session.workspace.state.recipe))))

    def _send(self, rotation: bool) -> None:
        mode, subject = self._chosen.settings.mode, self._subject
        if shown := subject.whole() if mode == "scratch" else subject.shown(2 if mode == "find" else None):
            self._session.matrix_wanted.emit(shown.request(rotation))
