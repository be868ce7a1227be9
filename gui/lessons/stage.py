"""The pages beside a lesson, and the mapping between its controls and their settings.

They are the window's own pages on a separate session, so the learner's open table is untouched.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TypeVar, get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QStackedWidget, QWidget

from engine.core.progress import Progress
from engine.core.table import Table
from engine.core.text import tr
from engine.present.pca.cells import Mode as DataMode
from engine.teach.conventions.presets import followed_tool
from engine.teach.lessons.controls import (
    CONTROLS,
    DEFAULTS,
    VIEWS,
    WITHOUT_TABLE,
    PageSetup,
    as_value,
    column_id,
    column_name,
    describe_value,
    recipe_of,
    setup_of,
    with_changes,
)
from engine.teach.lessons.formulas import Value, as_array, as_int, find_columns, is_true
from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.settings import VECTOR_NAMES, MatrixRequest, MatrixSettings, NamedMatrix
from engine.teach.matrices.settings import Mode as MatrixMode
from gui.pages import PAGES
from gui.pages.base import Page
from gui.pages.settings import (
    DataSettings,
    DescentSettings,
    DistancesSettings,
    OverfittingSettings,
    PcaSettings,
    PrepareMode,
    PrepareSettings,
    StepsMode,
    StepsSettings,
)
from gui.plots.canvas import Canvas
from gui.session import Session
from gui.state import State, ViewSettings
from gui.widgets.layouts import column, container
from gui.widgets.notice_strip import NoticeStrip
from gui.workspace import FittedTable, Workspace, fitted

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

SIMULATIONS = {
    "descent": "gui.lessons.descent:DescentPage",
    "distances": "gui.lessons.distances:DistancesPage",
    "overfitting": "gui.lessons.overfitting:OverfittingPage",
}
# The format of lesson files names the Prepare page after its scaling views.
PAGE_KEYS = {"scaling": "prepare"}
T = TypeVar("T")


def _page_class(key: str) -> type[Page["DataclassInstance"]]:
    widget = SIMULATIONS.get(key) or PAGES[PAGE_KEYS.get(key, key)].widget
    kind: type[Page[DataclassInstance]] = resolve_name(widget)
    return kind


class _PageHolder(QWidget):
    def hasHeightForWidth(self) -> bool:
        """A scroll area would give a page with wrapped text all the height that it could use."""
        return False


class _PageScrollArea(QScrollArea):
    """In a small window a page scrolls, instead of pushing the panel out of sight."""

    def __init__(self, page: Page["DataclassInstance"], stack: QStackedWidget) -> None:
        super().__init__(widgetResizable=True)
        self.page, holder, inside = page, _PageHolder(), column()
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
        self._setup = dict(DEFAULTS)
        self._frames: dict[str, _PageScrollArea] = {}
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
    def current(self) -> Page["DataclassInstance"]:
        return self.page(str(self._setup["page"]))

    def page(self, key: str) -> Page["DataclassInstance"]:
        if key not in self._frames:
            self._frames[key] = _PageScrollArea(_page_class(key)(self.session), self._stack)
        return self._frames[key].page

    @property
    def _table(self) -> Table | None:
        return self._workspace.state.table if self._workspace.is_open else None

    def read(self) -> PageSetup:
        """Return the controls as the learner has left them."""
        setup = self._setup | {"play": DEFAULTS["play"]}
        if (table := self._table) is not None:
            setup |= setup_of(self._workspace.state.recipe, table)
            setup |= {"colour": column_name(table, self._workspace.view.colour_by)}
        return setup | controls_of(self.current.settings, self._workspace)

    def take_focus(self, solution: PageSetup) -> None:
        if self.is_ready and (part := _focus_target(solution, self.current)):
            part.setFocus(Qt.FocusReason.TabFocusReason)

    def start(self, setup: PageSetup) -> None:
        """Show this state, discarding the learner's changes."""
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
            with self._preserving_focus():
                if opened:
                    self._workspace.adopt(opened)
                elif self._workspace.is_open:
                    self._workspace.close_table()
            if key in self._frames:
                self._apply(setup, reset=True)
            else:
                # Building a page and showing it each get a turn, so that the window answers in between.
                self.page(key)
                runner.submit(self, lambda progress: None, lambda _: self._apply(setup, reset=True))

        runner.submit(self, load, adopt, label="" if table is None else tr("Fitting"))

    def change(self, changes: PageSetup, target: PageSetup) -> None:
        """Change some controls and keep the rest, or start from `target` if the page or table differs."""
        if not changes:
            return
        stays = all(target[name] == self._setup[name] for name in ("page", "table"))
        if not (self.is_ready and stays and self._table is self.tables.get(str(target["table"]))):
            self.start(target)
            return
        before = self.read()
        setup = with_changes(before, changes)
        if (table := self._table) is not None:
            workspace, label, step = self._workspace, tr("the lesson's change"), object()
            if (recipe := recipe_of(setup, table)) != recipe_of(before, table):
                workspace.change(label, step, recipe=recipe)
            workspace.set_view(label, step, **vars(view_settings(workspace.view, setup, table)))
        self._apply(setup, reset=False)

    def _drop_pages(self, but: str) -> None:
        """Delete the pages of the previous table, as the window does."""
        for key in self._frames.keys() - {but, *WITHOUT_TABLE}:
            self._stack.removeWidget(frame := self._frames.pop(key))
            frame.deleteLater()

    @contextmanager
    def _preserving_focus(self) -> Iterator[None]:
        """A page may take the focus as it appears, and an answer would then be typed into its table."""
        focused = self.window().focusWidget()
        yield
        if focused and not self.isAncestorOf(focused):
            focused.setFocus()

    def _apply(self, setup: PageSetup, reset: bool) -> None:
        self._setup = dict(setup)
        with self._preserving_focus():
            page = self.current
            self._stack.setCurrentWidget(self._frames[str(setup["page"])])
            self._stack.show()
            self._follow_notices()
            page.restore(with_controls(page.Settings() if reset else page.settings, setup, self._workspace))
            page.show_answers(is_true(setup["facts"]))
            if is_true(setup["play"]):
                page.play()

    def _go_to(self, key: str) -> None:
        """A page's own links lead to other pages of the stage."""
        if key not in ("home", "lessons"):
            name = next((name for name, own in PAGE_KEYS.items() if own == key), key)
            self._apply(with_changes(self.read(), {"page": name}), reset=True)

    def _show_matrix(self, request: MatrixRequest) -> None:
        from gui.pages.matrix import MatrixPage

        self._apply(with_changes(self.read(), {"page": "matrix", "facts": as_value(True)}), reset=True)
        page = self.current
        assert isinstance(page, MatrixPage)
        page.restore(page.Settings())
        page.open_matrix(request)

    def _follow_notices(self) -> None:
        """Show only notices that are not routine, since space is short."""
        surprises = any(not notice.routine for notice in self._notices.notices)
        self._notices.set_wanted(surprises and self._setup["page"] not in SIMULATIONS)

    def showEvent(self, event: QShowEvent) -> None:
        self._outer.show_session(self.session)

    def hideEvent(self, event: QHideEvent) -> None:
        # A window that is closing may have lost its menus already.
        if self.window().isVisible() and not event.spontaneous():
            self._outer.show_session(self._outer)


def _focus_target(solution: PageSetup, page: QWidget) -> QWidget | None:
    """The control that sets what the task is about, or else the largest plot."""
    shown = [part for part in page.findChildren(QWidget) if part.isVisible() and part.isEnabled()]
    reachable = [part for part in shown if part.focusPolicy() & Qt.FocusPolicy.TabFocus]
    fields = {part.accessibleName(): part for part in reachable if not isinstance(part, QAbstractButton)}
    options = {p.accessibleName(): p for p in shown if isinstance(p, QAbstractButton) and p.isCheckable()}
    for name, value in solution.items():
        if option := options.get(describe_value(name, value) + "D" * (name == "dimensions")):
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
            letter = "A" if name == "matrix" else "B"
            return [tr("{name}, row {row}, column {column}", name=letter, row=1, column=1)]
        case "vectors":
            return [tr("Vector {name}", name=VECTOR_NAMES[len(as_array(value)) - 1])]
        case "probe" if len(as_array(value)) == 2:
            # In the plane it is turned on the plot.
            return []
        case "components":
            return [tr("Components")]
        case "own_table":
            return [tr("Table")]
    return [str(CONTROLS[name].label or name)]


def view_settings(view: ViewSettings, setup: PageSetup, table: Table) -> ViewSettings:
    """The pair grid shows the variables themselves, and enlarges the first of them."""
    names = setup["variables"][: _dimensions(setup) or 2] if isinstance(setup["variables"], tuple) else ()
    return replace(
        view,
        dimensions=_dimensions(setup) or 2,
        colour_by=column_id(setup, "colour", table) or "auto",
        pairs_of="variables",
        paired_variables=tuple(column.id for column in find_columns(table, names)),
    )


def with_controls(
    settings: "DataclassInstance", setup: PageSetup, workspace: Workspace
) -> "DataclassInstance":
    """Return a page's settings, with the lesson's controls applied."""
    match settings:
        case DataSettings():
            return replace(settings, mode=_tab(setup, get_args(DataMode)), plot=False)
        case PrepareSettings():
            variable = column_id(setup, "variable", workspace.state.table)
            mode = _tab(setup, get_args(PrepareMode))
            return replace(settings, mode=mode, variable=variable, tool=str(setup["tool"]))
        case PcaSettings():
            return replace(settings, view=_tab(setup, VIEWS["pca"]))
        case StepsSettings():
            return replace(
                settings,
                mode=_tab(setup, get_args(StepsMode)),
                step=str(setup["step"]),
                angle=float(as_array(setup["angle"])),
                dimensions=_dimensions(setup),
            )
        case MatrixSettings():
            given = {"A": as_array(setup["matrix"]), "B": as_array(setup["second"])}
            size = len(given["A"])
            return replace(
                settings,
                matrices=tuple(NamedMatrix(name, cells_of(m)) for name, m in given.items() if len(m) == size),
                expression=str(setup["expression"]),
                mode=_tab(setup, get_args(MatrixMode)),
                layers=setup["layers"] if isinstance(setup["layers"], tuple) else (),
                probe=tuple(as_array(setup["probe"]).tolist()),
                vectors=tuple(map(tuple, as_array(setup["vectors"]).tolist())),
                loop=is_true(setup["loop"]),
            )
        case DescentSettings():
            return DescentSettings(float(as_array(setup["rate"])))
        case DistancesSettings():
            return DistancesSettings(max(as_int(setup["dimensions"]), 1), as_int(setup["draw"]))
        case OverfittingSettings():
            return OverfittingSettings(as_int(setup["noise"]), is_true(setup["own_table"]))
    return settings


def controls_of(settings: object, workspace: Workspace) -> PageSetup:
    """Return the lesson's controls that a page's settings stand for."""
    match settings:
        case DataSettings():
            return {"view": settings.mode}
        case PrepareSettings():
            return {
                "view": settings.mode,
                "variable": column_name(workspace.state.table, settings.variable),
                "tool": followed_tool(workspace.state.recipe, settings.tool) or "",
            }
        case PcaSettings():
            return {"view": settings.view, "dimensions": as_value(workspace.view.dimensions)}
        case StepsSettings():
            return {
                "view": settings.mode,
                "step": settings.step,
                "angle": as_value(settings.angle),
                "dimensions": as_value(settings.dimensions or 0),
            }
        case MatrixSettings():
            first, *others = settings.values.values()
            return {
                "matrix": first,
                "second": others[0] if others else as_value([]),
                "expression": settings.expression,
                "view": settings.mode,
                "layers": settings.layers,
                "probe": as_value(settings.probe),
                "vectors": as_value(settings.vectors),
                "loop": as_value(settings.loop),
            }
        case DescentSettings():
            return {"rate": as_value(settings.rate)}
        case DistancesSettings():
            return {"dimensions": as_value(settings.dimensions)}
        case OverfittingSettings():
            return {"noise": as_value(settings.noise), "own_table": as_value(settings.own_table)}
    return {}


def _tab(setup: PageSetup, tabs: Sequence[T]) -> T:
    wanted = str(setup["view"] or VIEWS[str(setup["page"])][0])
    return next((tab for tab in tabs if tab == wanted), tabs[0])


def _dimensions(setup: PageSetup) -> int | None:
    return count if (count := as_int(setup["dimensions"])) in (2, 3) else None
