"""The pages beside a lesson. They are the real ones, but on a session of their own, so that whatever the
learner has open stays as it is."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QStackedWidget, QWidget

from engine.core.progress import Progress
from engine.core.table import Table
from engine.core.text import tr
from engine.teach.lessons.controls import (
    USUAL,
    WITHOUT_TABLE,
    Setup,
    changed,
    column_name,
    recipe_of,
    setup_of,
)
from engine.teach.lessons.describing import LABELS, value_in_words
from engine.teach.lessons.formulas import Value, is_true, numbers
from engine.teach.matrices.settings import VECTOR_NAMES, MatrixRequest
from gui.lessons.bindings import controls_of, view_settings, with_controls
from gui.pages import PAGES
from gui.pages.base import Page
from gui.plots.canvas import Canvas
from gui.session import Session
from gui.state import State, ViewSettings
from gui.widgets.layouts import column, container
from gui.widgets.notice_strip import NoticeStrip
from gui.workspace import FittedTable, fitted

SIMULATIONS = {
    "descent": "gui.lessons.descent:DescentPage",
    "distances": "gui.lessons.distances:DistancesPage",
    "overfitting": "gui.lessons.overfitting:OverfittingPage",
}


def _page_class(key: str) -> type[Page[Any]]:
    kind: type[Page[Any]] = resolve_name(SIMULATIONS.get(key) or PAGES[key].widget)
    return kind


class _Holder(QWidget):
    def hasHeightForWidth(self) -> bool:
        """A scroll area would give a page with wrapped text all the height that it could use."""
        return False


class _Frame(QScrollArea):
    """In a small window a page scrolls, instead of pushing the panel out of sight."""

    def __init__(self, page: Page[Any], stack: QStackedWidget) -> None:
        super().__init__(widgetResizable=True)
        self.page, holder, inside = page, _Holder(), column()
        holder.setLayout(inside)
        holder.setMinimumSize(820, 540)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(container(column(holder)))
        stack.addWidget(self)
        # Last, since each change of an ancestor would restyle every widget of the page.
        inside.addWidget(page)
        # Qt would show it a turn later, too late to undo its taking the focus.
        page.show()


class LessonStage(QWidget):
    """Shows the page that a lesson's step calls for, and sets and reads its controls."""

    def __init__(self, outer: Session) -> None:
        super().__init__()
        self._outer = outer
        self.session = session = Session(self, outer=outer)
        self._workspace = session.workspace
        self.tables: Mapping[str, Table] = {}
        self._setup = dict(USUAL)
        self._frames: dict[str, _Frame] = {}
        self._stack, self._notices = QStackedWidget(), NoticeStrip(session)
        self.setLayout(column(self._notices, (self._stack, 1)))
        self._notices.set_wanted(False)
        session.page_wanted.connect(self._go_to)
        session.matrix_wanted.connect(self._show_matrix)
        session.workspace.changed.connect(self._follow_notices)
        session.summary_changed.connect(self._follow_notices)

    @property
    def is_ready(self) -> bool:
        """False while a table is on its way, when the page is still that of the step before."""
        return bool(self._frames) and not self.session.runner.is_running(self)

    @property
    def current(self) -> Page[Any]:
        return self.page(str(self._setup["page"]))

    def page(self, key: str) -> Page[Any]:
        if key not in self._frames:
            self._frames[key] = _Frame(_page_class(key)(self.session), self._stack)
        return self._frames[key].page

    @property
    def _table(self) -> Table | None:
        return self._workspace.state.table if self._workspace.is_open else None

    def read(self) -> Setup:
        """Return the controls as the learner has left them."""
        setup = self._setup | {"play": USUAL["play"]}
        if (table := self._table) is not None:
            setup |= setup_of(self._workspace.state.recipe, table)
            setup |= {"colour": column_name(table, self._workspace.view.colour_by)}
        return setup | controls_of(self.current.settings, self._workspace)

    def take_focus(self, solution: Setup) -> None:
        if self.is_ready and (part := _focus_target(solution, self.current)):
            part.setFocus(Qt.FocusReason.TabFocusReason)

    def start(self, setup: Setup) -> None:
        """Show this state, with nothing left of what the learner did."""
        runner, key, table = self.session.runner, str(setup["page"]), self.tables.get(str(setup["table"]))

        def load(progress: Progress) -> FittedTable | None:
            _page_class(key)
            if table is None:
                return None
            state = State.fresh(table, recipe_of(setup, table))
            return replace(fitted(state, progress), view=view_settings(ViewSettings(), setup, table))

        def adopt(opened: FittedTable | None) -> None:
            # The page on show would otherwise set to work on a table that is not meant for it.
            self._stack.hide()
            if self._table is not table:
                self._drop_pages(but=key)
            with self._sparing_the_focus():
                if opened:
                    self._workspace.adopt(opened)
                elif self._workspace.is_open:
                    self._workspace.close_table()
            if key in self._frames:
                self._put(setup, afresh=True)
            else:
                # Building a page and showing it each get a turn, so that the window answers in between.
                self.page(key)
                runner.submit(self, lambda progress: None, lambda _: self._put(setup, afresh=True))

        runner.submit(self, load, adopt, label="" if table is None else tr("Fitting"))

    def change(self, changes: Setup, whole: Setup) -> None:
        """Change some controls and leave the learner's others. `whole` is where that should lead."""
        if not changes:
            return
        stays = all(whole[name] == self._setup[name] for name in ("page", "table"))
        if not (self.is_ready and stays and self._table is self.tables.get(str(whole["table"]))):
            self.start(whole)
            return
        before = self.read()
        setup = changed(before, changes)
        if (table := self._table) is not None:
            workspace, label, step = self._workspace, tr("the lesson's change"), object()
            if (recipe := recipe_of(setup, table)) != recipe_of(before, table):
                workspace.change(label, step, recipe=recipe)
            workspace.set_view(label, step, **vars(view_settings(workspace.view, setup, table)))
        self._put(setup, afresh=False)

    def _drop_pages(self, but: str) -> None:
        """As in the window, a hidden page does not outlive its table, and need not cope with its going."""
        for key in self._frames.keys() - {but, *WITHOUT_TABLE}:
            self._stack.removeWidget(frame := self._frames.pop(key))
            frame.deleteLater()

    @contextmanager
    def _sparing_the_focus(self) -> Iterator[None]:
        """A page may take the focus as it appears, and an answer would then be typed into its table."""
        focused = self.window().focusWidget()
        yield
        if focused and not self.isAncestorOf(focused):
            focused.setFocus()

    def _put(self, setup: Setup, afresh: bool) -> None:
        self._setup = dict(setup)
        with self._sparing_the_focus():
            page = self.current
            self._stack.setCurrentWidget(self._frames[str(setup["page"])])
            self._stack.show()
            self._follow_notices()
            page.restore(with_controls(page.Settings() if afresh else page.settings, setup, self._workspace))
            page.show_answers(is_true(setup["facts"]))
            if is_true(setup["play"]):
                page.play()

    def _go_to(self, key: str) -> None:
        """A page's own links lead to other pages of the stage."""
        if key not in ("home", "lessons"):
            self._put(changed(self.read(), {"page": key}), afresh=True)

    def _show_matrix(self, request: MatrixRequest) -> None:
        from gui.pages.matrix import MatrixPage

        self._put(changed(self.read(), {"page": "matrix", "facts": np.array(1.0)}), afresh=True)
        page = self.current
        assert isinstance(page, MatrixPage)
        page.restore(page.Settings())
        page.open_matrix(request)

    def _follow_notices(self) -> None:
        """The stage is short of room, so routine notices stay out of sight."""
        surprises = any(not notice.routine for notice in self._notices.notices)
        self._notices.set_wanted(surprises and self._setup["page"] not in SIMULATIONS)

    def showEvent(self, event: QShowEvent) -> None:
        self._outer.show_session(self.session)

    def hideEvent(self, event: QHideEvent) -> None:
        # A window that is closing may have lost its menus already.
        if self.window().isVisible() and not event.spontaneous():
            self._outer.show_session(self._outer)


def _focus_target(solution: Setup, page: QWidget) -> QWidget | None:
    """The control that sets what the task is about, or else the largest plot."""
    shown = [part for part in page.findChildren(QWidget) if part.isVisible() and part.isEnabled()]
    reachable = [part for part in shown if part.focusPolicy() & Qt.FocusPolicy.TabFocus]
    fields = {part.accessibleName(): part for part in reachable if not isinstance(part, QAbstractButton)}
    options = {p.accessibleName(): p for p in shown if isinstance(p, QAbstractButton) and p.isCheckable()}
    for name, value in solution.items():
        if option := options.get(value_in_words(name, value) + "D" * (name == "dimensions")):
            # The choice in force, since the right one would give the task away. Arrow keys lead on from it.
            beside = (each for each in options.values() if each.parent() is option.parent())
            return next((each for each in beside if each.isChecked()), option)
        for title in filter(fields.__contains__, _field_titles(name, value)):
            return fields[title]
    plots = [part for part in reachable if isinstance(part, Canvas)]
    return max(plots, key=lambda plot: plot.width() * plot.height()) if plots else next(iter(reachable), None)


def _field_titles(name: str, value: Value) -> list[str]:
    match name:
        case "matrix" | "second":
            return [
                tr(
                    "{name}, row {row}, column {column}",
                    name="A" if name == "matrix" else "B",
                    row=1,
                    column=1,
                )
            ]
        case "vectors":
            return [tr("Vector {name}", name=VECTOR_NAMES[len(numbers(value)) - 1])]
        case "probe" if len(numbers(value)) == 2:
            # In the plane it is turned on the plot.
            return []
        case "components":
            return [tr("Components"), tr("Keep")]
        case "own_table":
            return [tr("Table")]
    return [str(LABELS.get(name, name))]
