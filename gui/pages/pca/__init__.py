"""The PCA page: one view at a time, over the table of selected rows and beside the controls."""

from dataclasses import replace
from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.text import tr
from engine.present.pca.biplot import shown_components
from engine.present.pca.cells import DataGrid, make_grid
from engine.stats.prepare.time_axis import time_columns
from gui.binding import bind_result
from gui.pages.base import Page
from gui.pages.new_rows import pca_new_rows_bar
from gui.pages.pca.controls import PcaControls
from gui.pages.pca.overview import Overview
from gui.pages.pca.stability import StabilityRunner
from gui.pages.pca.views import VIEWS, ViewContext
from gui.pages.settings import PcaSettings
from gui.session import Session
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import button
from gui.widgets.data_table import DataTable
from gui.widgets.layouts import card, column, container, row, split
from gui.widgets.selection_bar import SelectionBar


class PcaPage(Page[PcaSettings]):
    """The tabs of VIEWS, with the selected rows and the controls that they share."""

    Settings = PcaSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace = session.workspace
        runner = StabilityRunner(workspace, self)
        runner.changed.connect(
            lambda: session.show_row_notices(runner.stability.dependence.notices if runner.stability else ())
        )
        self._context = ViewContext(session, runner, self.show_view)
        self._views: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        options = {key: (str(view.title), str(view.purpose)) for key, view in VIEWS.items()}
        self.tabs = SegmentedControl[str](tr("View"), options, self.show_view)
        self.new_rows = pca_new_rows_bar(session)
        self.table = DataTable(workspace, self._grid, only_selected=True)
        asking = tr("Rank the variables that set the selected rows apart, and save them as a group")
        self._explain = button(tr("Explain"), asking, lambda: self.show_view("groups"), "link")
        self.selection = SelectionBar(workspace, self.table.copy, container(row(self._explain)))
        self.controls = PcaControls(workspace)
        self._rows = card(self.selection, (self.table, 1), gap=0)

        views = split(Qt.Orientation.Vertical, (self._stack, 11), (self._rows, 4))
        left = column(row(self.tabs, None, self.new_rows), (views, 1), gap=TIGHT + 2)
        self.setLayout(row((left, 1), self.controls))
        bind_result(
            workspace,
            self.table,
            lambda: workspace.view.components,
            lambda result, recipe, asked, progress: result.model.weights_of(
                shown_components(result.model, asked)
            ),
            # A late component has no scores in the table until its weights are known.
            lambda weights: self.table.viewport().update(),
            lambda reason: None,
        )
        overview = self.view("overview")
        assert isinstance(overview, Overview)
        self.scores, self.scree, self.weights = overview.scores, overview.scree, overview.weights
        workspace.watch(self, Aspect.OPENED, self._choose_first_view)
        workspace.watch(self, Aspect.TABLE | Aspect.RECIPE, lambda aspects: self._offer_time())
        self.show_settings()

    def _offer_time(self) -> None:
        """The Time tab is there for a table that has times, or once it has been asked for."""
        state = self.workspace.state if self.workspace.is_open else None
        has_time = state is not None and bool(
            state.recipe.reference or time_columns(state.table, state.recipe)
        )
        self.tabs.buttons["time"].setVisible(has_time or self.store.settings.view == "time")

    def _choose_first_view(self, aspects: Aspect) -> None:
        """A correlation matrix has no scores for the overview to show."""
        if (result := self.workspace.result) and not result.placed and self.store.settings.view == "overview":
            self.show_view("variables")

    @property
    def settings(self) -> PcaSettings:
        return replace(self.store.settings, camera=self.scores.camera, zoom=self.scores.zoom)

    def restore(self, settings: PcaSettings) -> None:
        self.show_view(settings.view if settings.view in VIEWS else "overview")
        self.scores.restore(settings.camera, settings.zoom)

    def view(self, key: str) -> QWidget:
        if key not in self._views:
            self._views[key] = resolve_name(VIEWS[key].widget)(self._context)
            self._stack.addWidget(self._views[key])
        return self._views[key]

    def show_view(self, key: str) -> None:
        self.store.navigate(view=key)

    def show_settings(self) -> None:
        self.tabs.show_value(key := self.store.settings.view)
        if self._stack.currentWidget() is not self.view(key) and self._stack.isAncestorOf(self.focusWidget()):
            # Otherwise the first button of the next view starts with a focus ring.
            self._stack.setFocus()
        self._stack.setCurrentWidget(self.view(key))
        self._offer_time()
        self._explain.setHidden(key == "groups")
        self._rows.setVisible("rows" in VIEWS[key].uses)
        self.controls.show_only(VIEWS[key].uses)

    def _grid(self) -> DataGrid:
        workspace = self.workspace
        state, result = workspace.state, workspace.result
        components = shown_components(result.model, self.workspace.view.components) if result else []
        return make_grid(state.table, workspace.fitted_recipe, result, "scores", components)
