"""The Methods page: other ways than PCA to cut dimensions, and how they compare."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget

from engine.core.notices import Notice
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import Text, tr
from engine.present.export.handover import Handover
from engine.present.methods import report
from engine.present.methods.scenes import Scene, scene_of
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Outcome
from engine.stats.methods.selection import only_selected
from gui.binding import AsyncBinding, Request
from gui.pages.base import Page
from gui.pages.methods.charts import Card, ChartGrid
from gui.pages.methods.controls import MethodControls, MethodPicker
from gui.pages.methods.findings import Findings
from gui.pages.methods.gallery import Gallery
from gui.pages.methods.run import MethodRun
from gui.pages.methods.tables import Tables
from gui.pages.settings import MethodsPageSettings
from gui.plots.canvas import Canvas
from gui.plots.cloud_plot import CloudPlot
from gui.session import AnalysisSummary, Session
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.layouts import card, column, row, split
from gui.widgets.selection_bar import SelectionBar


class MethodsPage(Page[MethodsPageSettings]):
    """The picture, charts and tables of the method that the recipe names."""

    Settings = MethodsPageSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace = session.workspace
        self._laid_out: object = None
        self.run = MethodRun(workspace, self)
        self.picker, self.findings = MethodPicker(workspace), Findings()
        self.views = SegmentedControl[str](
            tr("Beside the picture"),
            {
                "plots": (tr("Plots"), tr("Show the method's charts beside the picture")),
                "tables": (tr("Tables"), tr("Show the method's figures beside the picture")),
            },
            lambda view: self.store.navigate(view=view),
        )
        self.scores, self.charts = CloudPlot("", workspace), ChartGrid(workspace)
        self.gallery: Gallery | None = None
        self.tables = Tables(workspace, lambda name: self.store.set(tr("table"), sheet=name))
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
        results = column(self.findings, (self._split, 1), below)
        self.setLayout(column(above, (row((results, 1), self.controls), 1)))
        self._scene = AsyncBinding(
            workspace, self, self._request_scene, lambda built: self._draw(*built), self._show_nothing
        )
        self.run.changed.connect(self._update_if_visible)
        workspace.changed.connect(self._forget_table)
        workspace.watch(
            self, Aspect.TABLE | Aspect.RECIPE | Aspect.VIEW, lambda aspects: self.show_settings()
        )

    @property
    def outcome(self) -> Outcome | None:
        """The finished outcome of the settings in use, if there is one yet."""
        return self.run.shown if self.run.finished else None

    def handover(self) -> Handover | None:
        if self.outcome is None:
            return None
        from engine.present.methods.handover import method_handover

        view = self.workspace.view.colour_by
        return method_handover(self.outcome, self.workspace.state.recipe, view, self.settings.axes)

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
        self.views.show_value("tables" if settings.view == "tables" else "plots")
        self._beside.setCurrentWidget(self.tables if settings.view == "tables" else self.charts)
        self._set_summary()
        self._scene.refresh()

    def _request_scene(self) -> Request[tuple[Outcome, Recipe, Scene, str]] | str:
        run, settings = self.run, self.settings
        waiting = tr("Cancelled") if run.stopped else tr("Working…")
        if (outcome := run.shown) is None:
            return str(run.problem or waiting)
        recipe, choice = run.recipe, self.workspace.view.colour_by

        def build(progress: Progress) -> tuple[Outcome, Recipe, Scene, str]:
            return outcome, recipe, scene_of(outcome, choice, settings.axes, settings.held_out_only), waiting

        return Request((outcome, settings, choice, waiting), build)

    def _set_summary(self) -> None:
        run, given = self.run, self.session.summary
        if outcome := run.shown:
            conventions = [str(line) for line in outcome.conventions]
            summary = AnalysisSummary(
                report.basis(outcome, run.recipe), conventions, report.all_notices(outcome)
            )
        else:
            title = METHODS[self.workspace.state.recipe.method.name].title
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
        self.tables.show_outcome(None, self.settings.sheet)
        if self.gallery:
            self.gallery.show_clouds({}, "")
        for part in (self.findings, self._beside, self.scores.toolbar):
            part.hide()

    def _draw(self, outcome: Outcome, recipe: Recipe, scene: Scene, waiting: str) -> None:
        self.findings.show_findings(outcome.findings, "".join(report.verdict_lines(outcome)))
        self._picture.show_heading(outcome.picture.title, outcome.picture.tip)
        self.scores.setAccessibleName(str(outcome.picture.title))
        if outcome.entries:
            if self.gallery is None:
                self.gallery = Gallery(self.workspace)
                self._pictures.addWidget(self.gallery)
            self.gallery.show_clouds(scene.gallery, tr("None") if self.run.finished else waiting)
        elif scene.picture is None:
            self.scores.show_nothing(str(outcome.picture.tip))
        elif scene.picture is not self.scores.chart:
            self.scores.show_chart(scene.picture)
        self._pictures.setCurrentWidget(self.gallery if self.gallery and outcome.entries else self.scores)
        self.scores.toolbar.setVisible(scene.picture is not None)
        self.charts.show_charts(outcome.charts, scene.agreement, waiting)
        self.tables.show_outcome(outcome, self.settings.sheet)
        self.findings.show()
        self._beside.show()
        # Where the user has put the divider, it stays until the method changes.
        if (layout := (recipe.method.name, self.settings.view)) != self._laid_out:
            self._laid_out = layout
            crowded = len(outcome.charts) > 2 or self.settings.view == "tables"
            self._split.setSizes([3800, 6200] if crowded else [6200, 3800])
        subject = report.caption(outcome, recipe)
        for plot in self.findChildren(Canvas):
            plot.subject = subject

    def _open_pca(self) -> None:
        if self.run.shown:
            recipe = only_selected(self.run.shown, self.workspace.state.recipe)
            # The page goes first, so that it does not start on the new recipe.
            self.session.page_wanted.emit("pca")
            self.workspace.change(tr("use the selected variables"), recipe=recipe)


def _gist(notices: Sequence[Notice]) -> list[object]:
    return [
        (str(notice), notice.remedy and (notice.remedy.roles, notice.remedy.recipe)) for notice in notices
    ]
