"""The Methods page: other ways than PCA to cut dimensions, and how they compare."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget

from engine.core.notices import InputError, Notice
from engine.core.progress import Progress
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.present.charts.chart import Chart
from engine.present.charts.cloud import Cloud
from engine.present.methods import prediction, report
from engine.present.methods.scenes import embedding_cloud, gallery_clouds
from engine.present.methods.view import MethodView
from engine.stats.methods.registry import method_named
from engine.stats.methods.selection import only_selected
from engine.stats.prepare.pipeline import Pipeline
from gui.binding import AsyncBinding, Request
from gui.pages.base import Page
from gui.pages.methods.charts import Card, ChartGrid
from gui.pages.methods.controls import MethodControls, MethodPicker
from gui.pages.methods.gallery import Gallery
from gui.pages.methods.run import MethodRun
from gui.pages.methods.statistics import StatisticBar
from gui.pages.methods.tables import MethodTables
from gui.pages.new_rows import NewRowsBar
from gui.pages.settings import MethodsPageSettings
from gui.plots.canvas import Canvas
from gui.plots.cloud_plot import CloudPlot
from gui.session import AnalysisSummary, Session
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.layouts import card, column, row, split
from gui.widgets.selection_bar import SelectionBar

if TYPE_CHECKING:
    from engine.present.export.bundle import ExportBundle


@dataclass(frozen=True)
class Scene:
    """All that the page draws, worked out off the UI thread."""

    view: MethodView[Any]
    # The embedding, or the gallery of a comparison.
    picture: Cloud | None
    tiles: dict[str, Cloud]
    charts: list[Chart]
    # What to say where a chart is missing.
    waiting: str
    # The new rows: under one name if they could be placed, and under the other if not.
    new: Table | None = None
    refused: Table | None = None
    # Notes on them and on the rows without a target, and those that call for an alert.
    predictions: Sequence[str] = ()
    warnings: Sequence[str] = ()


def _with_predictions(scene: Scene, new: Table | None, axes: Sequence[int], progress: Progress) -> Scene:
    view, refused, warnings = scene.view, None, []
    placed = [blank] if (blank := view.blank_rows(progress)) else []
    lines = []
    if new is not None:
        try:
            placed.append(rows := view.new_rows(new, progress))
        except InputError as error:
            refused, lines = new, [str(error)]
        else:
            scene = replace(scene, new=new, charts=prediction.with_test_set(view, rows))
            warnings = [str(notice) for notice in rows.notices if notice.urgent]
    if scene.picture is not None:
        scene = replace(scene, picture=prediction.with_placed_rows(view, scene.picture, placed, axes))
    lines = ["\n".join(prediction.notes(view, rows)) for rows in placed] + lines + warnings
    return replace(scene, refused=refused, predictions=lines, warnings=warnings)


class MethodsPage(Page[MethodsPageSettings]):
    """The picture, charts and tables of the method that the recipe names."""

    Settings = MethodsPageSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace = session.workspace
        self._laid_out: object = None
        self._refused: Table | None = None
        self.run = MethodRun(workspace, self)
        self.new_rows = NewRowsBar(session, self._pipeline)
        self.new_rows.placed.connect(lambda: self.store.navigate(view="tables", sheet="applied"))
        self.picker, self.statistics = MethodPicker(workspace), StatisticBar(self.new_rows)
        self.views = SegmentedControl[str](
            tr("Beside the picture"),
            {
                "plots": (tr("Plots"), tr("Show the method's charts beside the picture")),
                "tables": (tr("Tables"), tr("Show the method's tables beside the picture")),
            },
            lambda view: self.store.navigate(view=view),
        )
        self.scores, self.charts = CloudPlot("", workspace), ChartGrid(workspace)
        self.gallery: Gallery | None = None
        self.tables = MethodTables(workspace, lambda name: self.store.set(tr("table"), sheet=name))
        self.selection = SelectionBar(workspace, self.tables.copy)
        self.selection.hint = tr("Draw round points in a plot, or pick rows under Tables")
        self.controls = MethodControls(workspace, self.run, self._arrange, self._open_pca)

        self._pictures, self._beside = QStackedWidget(), QStackedWidget()
        self._pictures.addWidget(self.scores)
        self._beside.addWidget(self.charts)
        self._beside.addWidget(self.tables)
        self._picture = Card(self._pictures, self.scores.toolbar)
        self._split = split(Qt.Orientation.Horizontal, (self._picture, 1), (self._beside, 1))
        above = card(row(self.picker, None, self.views), margin=TIGHT)
        below = card(self.selection, margin=TIGHT)
        results = column(self.statistics, (self._split, 1), below)
        self.setLayout(column(above, (row((results, 1), self.controls), 1)))
        self._scene = AsyncBinding(workspace, self, self._request_scene, self._draw, self._show_nothing)
        self.run.changed.connect(self._update_if_visible)
        workspace.changed.connect(self._forget_table)
        workspace.watch(
            self, Aspect.TABLE | Aspect.RECIPE | Aspect.VIEW, lambda aspects: self.show_settings()
        )

    @property
    def view(self) -> MethodView[Any] | None:
        """The finished result of the settings in use, if there is one yet."""
        return self.run.shown if self.run.finished else None

    def export_bundle(self) -> "ExportBundle | None":
        if self.view is None:
            return None
        from engine.present.export.bundle import MethodBundle

        new = None if self.workspace.state.new_rows is self._refused else self.workspace.state.new_rows
        return MethodBundle(
            self.view, self.workspace.view.colour_by, self.settings.axes, new, self.workspace.view.style
        )

    def _arrange(self, **fields: Any) -> None:
        self.store.set(tr("picture"), **fields)

    def _forget_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.restore(MethodsPageSettings())
        if Aspect.TABLE in aspects and self.run.shown is None:
            self._scene.drop()
            self._show_nothing("")

    def hideEvent(self, event: QHideEvent) -> None:
        # A minimised window may go on working.
        if not event.spontaneous():
            self.run.pause()
            self.session.set_summary(None)

    def show_settings(self) -> None:
        settings = self.settings
        if not self.workspace.is_open:
            return
        self.controls.follow(settings)
        self.new_rows.refresh()
        self.views.show_value("tables" if settings.view == "tables" else "plots")
        self._beside.setCurrentWidget(self.tables if settings.view == "tables" else self.charts)
        self._set_summary()
        self._scene.refresh()

    def _request_scene(self) -> Request[Scene] | str:
        run, settings, colour = self.run, self.settings, self.workspace.view.colour_by
        waiting = tr("Cancelled") if run.stopped else tr("Working…")
        if (view := run.shown) is None:
            return str(run.problem or waiting)

        new, predicts = self.workspace.state.new_rows, self._pipeline() is not None
        style = self.workspace.view.style

        def build(progress: Progress) -> Scene:
            picture = embedding_cloud(view.result, colour, settings.axes, style)
            tiles = gallery_clouds(view.result, colour, settings.held_out_only, style)
            scene = Scene(view, picture, tiles, view.charts, waiting)
            return _with_predictions(scene, new, settings.axes, progress) if predicts else scene

        return Request((view, settings, colour, style, waiting, new, predicts), build)

    def _pipeline(self) -> Pipeline | None:
        return self.view.pipeline if self.view and self.view.result.model else None

    def _set_summary(self) -> None:
        run, given = self.run, self.session.summary
        if view := run.shown:
            conventions = [str(line) for line in view.conventions]
            summary = AnalysisSummary(report.basis(view), conventions, view.notices)
        else:
            title = method_named(self.workspace.state.recipe.method.name).title
            problem, notices = (
                run.problem,
                list(given.notices if given else self.workspace.state.table.notices),
            )
            if problem:
                notices = [Notice(Text("No result"), problem.message, problem.remedy)]
            summary = AnalysisSummary(str(title), [], notices)
        if given and _gist(given.notices) == _gist(summary.notices):
            # Each picture of a training brings the same notices anew, which would make the strip flicker.
            summary = replace(summary, notices=given.notices)
        self.session.set_summary(summary)

    def _show_nothing(self, message: str) -> None:
        self._pictures.setCurrentWidget(self.scores)
        self._picture.show_heading("", "")
        self.scores.show_nothing(message)
        self.tables.show_view(None, self.settings.sheet)
        if self.gallery:
            self.gallery.show_clouds({}, "")
        for part in (self.statistics, self._beside, self.scores.toolbar):
            part.hide()

    def _draw(self, scene: Scene) -> None:
        view, picture, tiles, charts, waiting = (
            scene.view,
            scene.picture,
            scene.tiles,
            scene.charts,
            scene.waiting,
        )
        self.statistics.show_statistics(view.statistics, "".join(view.verdict_lines))
        self.new_rows.setVisible(view.method.family != "compare")
        if self.run.finished:
            # Meanwhile the last lines stay, so that the plots hold still under a drag.
            self.statistics.show_predictions(scene.predictions)
            self.new_rows.warn(scene.warnings)
            self._refused = scene.refused
        self._picture.show_heading(view.picture.title, view.picture.tip)
        self.scores.setAccessibleName(str(view.picture.title))
        if view.method.family == "compare":
            if self.gallery is None:
                self.gallery = Gallery(self.workspace)
                self._pictures.addWidget(self.gallery)
            self.gallery.show_clouds(tiles, tr("None") if self.run.finished else waiting)
        elif picture is None:
            self.scores.show_nothing(str(view.picture.tip))
        elif picture is not self.scores.chart:
            self.scores.show_chart(picture)
        self._pictures.setCurrentWidget(
            self.gallery if self.gallery and view.method.family == "compare" else self.scores
        )
        self.scores.toolbar.setVisible(picture is not None)
        self.charts.show_charts(charts, waiting)
        self.tables.show_view(view, self.settings.sheet, scene.new)
        self.statistics.show()
        self._beside.show()
        # Where the user has put the divider, it stays until the method changes.
        if (layout := (view.method, self.settings.view)) != self._laid_out:
            self._laid_out = layout
            crowded = len(charts) > 2 or self.settings.view == "tables"
            self._split.setSizes([3800, 6200] if crowded else [6200, 3800])
        subject = report.caption(view)
        for plot in self.findChildren(Canvas):
            plot.subject = subject

    def _open_pca(self) -> None:
        if self.run.shown:
            recipe = only_selected(self.run.shown.result, self.workspace.state.recipe)
            # The page goes first, so that it does not start on the new recipe.
            self.session.page_wanted.emit("pca")
            self.workspace.change(tr("use the selected variables"), recipe=recipe)


def _gist(notices: Sequence[Notice]) -> list[object]:
    return [
        (str(notice), notice.remedy and (notice.remedy.roles, notice.remedy.recipe)) for notice in notices
    ]
