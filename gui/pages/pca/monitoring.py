"""Scores, T² and Q against time, the reference period, and the alarms with their causes."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Literal

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.core.arrays import Indices, Mask
from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Period, Recipe
from engine.core.table import Table
from engine.core.text import shorten, tr
from engine.present.charts.picking import Combine, combined
from engine.present.charts.variables import BarChart
from engine.present.pca.control_chart import (
    ControlChart,
    alarm_summary,
    alarm_table,
    control_chart,
    explain,
    readable,
)
from engine.present.pca.marks import Marks
from engine.present.result_table import ResultTable, write_csv
from engine.stats.pca.monitoring import Alarms, Monitoring, find_alarms, monitor
from engine.stats.pca.new_rows import place
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.time_axis import TimeAxis
from gui.binding import AsyncBinding, ByIdentity, Request, bind_result
from gui.pages.pca.views import ViewContext
from gui.plots.bars import BarPlot
from gui.plots.time_plot import TimePlot
from gui.state import Aspect
from gui.theme import GAP, TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import ElidedLabel, button, described, icon_button, label
from gui.widgets.file_dialogs import ask_to_save
from gui.widgets.layouts import Part, card, row, split
from gui.widgets.matrix_editor import CommitLineEdit
from gui.widgets.sortable_table import ResultTableView

Purpose = Literal["select", "move", "reference", "alarms"]
# The plots share the height in these proportions: the lowest has the time axis too.
PLOT_HEIGHT, TIME_AXIS_HEIGHT = 100, 40


class PeriodEdit(QWidget):
    """Two boxes for the ends of a period. Typing both in turn is one gesture."""

    def __init__(
        self,
        name: str,
        tip: str,
        act: Callable[[Period | None, object], object],
        alert: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._act, self._alert, self._gesture = act, alert, object()
        self.axis: TimeAxis | None = None
        self.start, self.end = CommitLineEdit(), CommitLineEdit()
        for box, hint in ((self.start, tr("from")), (self.end, tr("to"))):
            described(box, f"{name}: {hint}", tip).setPlaceholderText(hint)
            box.setMaximumWidth(132)
            box.entered.connect(partial(self._enter, box))
        self.clear = button(tr("Clear"), tr("Take the period away"), lambda: act(None, None), "link")
        self.setLayout(row(label(name, "heading"), self.start, self.end, self.clear, gap=TIGHT))

    def show_period(self, axis: TimeAxis, period: Period | None) -> None:
        period = period if period and period.columns == axis.ids else None
        # A refit must not wipe out the other end while it is being typed.
        for box, text in zip((self.start, self.end), axis.ends(period), strict=True):
            if not box.isModified():
                box.show_text(text)
        self.axis = axis
        self.clear.setVisible(period is not None)

    def _enter(self, box: CommitLineEdit, text: str) -> None:
        if self.axis is None:
            return
        try:
            period = self.axis.period(self.start.text(), self.end.text())
        except InputError as error:
            box.mark(True)
            # A new start may well lie after the old end, which is typed next.
            if not (box is self.start and self.end.hasFocus()):
                self._alert(str(error))
            return
        self._act(period, self._gesture)
        if box is self.end:
            self._gesture = object()


class MonitoringView(QWidget):
    """The control chart, over the list of alarms and the contributions for the chosen rows."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._session, self._workspace = context.session, (workspace := context.session.workspace)
        self._chart: ControlChart | None = None
        self._alarms: Alarms | None = None
        self._table = ResultTable()
        # The workspace selects among the table's rows. These are the selected new ones.
        self._new_selected: Mask = np.zeros(0, bool)
        # The times in view, and what they were chosen for. None is all of them.
        self._zoom: tuple[float, float] | None = None
        self._shown_for: object = None
        self.plots = [
            TimePlot(name, workspace)
            for name in (tr("Scores against time"), tr("T² against time"), tr("Q against time"))
        ]
        for plot in self.plots:
            plot.moved.connect(self._show_times)
            plot.swept.connect(self._take_period)
            plot.picked.connect(self._pick)
        self._charts = card(*self._make_controls(), *((plot, 1) for plot in self.plots), gap=2)
        self.setLayout(row(split(Qt.Orientation.Vertical, (self._charts, 13), (self._make_alarms(), 8))))
        self._use("select")

        def ask() -> _Asked:
            view = workspace.view
            return workspace.state.new_rows, view.marks, view.time_component, view.by_row

        bind_result(workspace, self, ask, _chart, self._show_chart, self._refuse, tr("Computing T² and Q"))
        workspace.watch(self, Aspect.SELECTION | Aspect.VIEW, lambda aspects: self._refresh())
        self._listing = AsyncBinding(
            workspace, self.list, self._ask_alarms, self._show_alarms, self._refuse_alarms
        )
        self._explaining = AsyncBinding(
            workspace, self, self._ask_causes, self._show_causes, self._refuse_causes
        )

    def _make_controls(self) -> list[Part]:
        workspace = self._workspace
        self.against = SegmentedControl[bool](
            tr("Horizontal axis"),
            {
                False: (tr("Time"), tr("Plot against the time column")),
                True: (tr("Row order"), tr("Plot against the rows' places in the file")),
            },
            lambda by_row: workspace.set_view(tr("axes"), by_row=by_row),
        )
        self.component = DropDown[int](
            tr("Component"),
            tr("The component whose scores are plotted"),
            lambda component: workspace.set_view(tr("axes"), time_component=component),
        )
        self.component.setFixedWidth(84)
        keys = tr("Or zoom to it with + and the arrow keys, and press Enter.")
        self.purpose = SegmentedControl[Purpose](
            tr("Drag to"),
            {
                "select": (tr("Select"), tr("Drag a box to select rows, here and in every other view")),
                "move": (
                    tr("Move"),
                    tr("Drag to move in time. The right button always does; the wheel zooms."),
                ),
                "reference": (tr("Set reference"), tr("Drag over the period to fit on. {keys}", keys=keys)),
                "alarms": (
                    tr("Limit alarms"),
                    tr("Drag over the period whose alarms to list. {keys}", keys=keys),
                ),
            },
            self._use,
        )
        whole = partial(self._show_times, -np.inf, np.inf)
        self.reset = icon_button("fit", tr("Show everything"), tr("Zoom to show every point (Home)"), whole)
        self.reference = PeriodEdit(
            tr("Reference period"),
            tr("Fit on this period, and monitor the other rows. 2004-03 is a whole month."),
            lambda period, gesture: workspace.set_recipe(tr("reference period"), gesture, reference=period),
            self._session.alert,
        )
        return [
            row(self.reference, None, self.against, gap=TIGHT),
            row(label(tr("Drag to"), "muted"), self.purpose, None, self.component, self.reset, gap=TIGHT),
        ]

    def _make_alarms(self) -> QWidget:
        self.period = PeriodEdit(
            tr("Alarms"),
            tr("Count, list and export only the alarms of this period. 2004-05 is a whole month."),
            lambda period, gesture: self._workspace.set_view(
                tr("period of alarms"), gesture, alarm_period=period
            ),
            self._session.alert,
        )
        self.export = button(
            tr("Export…"), tr("Save these alarms, with their causes, as a CSV file"), self._export, "link"
        )
        self.summary = label(look="small", wrap=True)
        self.list = ResultTableView(tr("Alarms"), self._workspace.runner)
        arrows = tr("An arrow compares a variable with the reference mean for T², and with the model for Q.")
        described(self.list, tr("Alarms"), arrows)
        self.list.rows_chosen.connect(self._pick_episodes)
        self.subject = ElidedLabel(look="heading")
        self.statistic = SegmentedControl[int](
            tr("Contributions"),
            {0: ("T²", tr("Contributions to T²")), 1: ("Q", tr("Contributions to Q"))},
            lambda which: self.causes.show_chart(self._rankings[which]),
        )
        self._rankings: list[BarChart] = []
        self.causes = BarPlot(tr("Contributions"))
        listing = card(row(self.period, None, self.export, gap=TIGHT), self.summary, (self.list, 1))
        explanation = card(row((self.subject, 1), self.statistic, gap=GAP), (self.causes, 1))
        return split(Qt.Orientation.Horizontal, (listing, 3), (explanation, 2))

    def _use(self, purpose: Purpose) -> None:
        self.purpose.show_value(purpose)
        for plot in self.plots:
            plot.sweeps = purpose in ("reference", "alarms")
            plot.tools.show_value("pan" if purpose == "move" else "rectangle")

    # The chart.

    def _show_chart(self, chart: ControlChart) -> None:
        before, self._chart, monitoring = self._chart, chart, chart.monitoring
        if before is None or len(before.monitoring.times) != len(monitoring.times):
            self._new_selected = np.zeros(len(monitoring.times) - len(monitoring.result.table), bool)
        for plot, cloud in zip_longest(self.plots, chart.clouds):
            plot.setVisible(cloud is not None)
            plot.selection = None
            if cloud is None:
                plot.show_nothing("")
                continue
            plot.show_chart(cloud, keep_view=True)
            plot.x_axis.setVisible(last := cloud is chart.clouds[-1])
            if isinstance(layout := self._charts.layout(), QBoxLayout):
                layout.setStretchFactor(plot, PLOT_HEIGHT + TIME_AXIS_HEIGHT * last)
        rank = monitoring.result.model.rank
        self.component.offer({index: shorten(monitoring.result.model.name(index)) for index in range(rank)})
        self.component.show_value(min(self._workspace.view.time_component, rank - 1))
        self.against.setVisible(bool(monitoring.axis.columns))
        self.reference.show_period(monitoring.axis, monitoring.recipe.reference)
        self._refresh()
        self._show_times(*self._zoom or (-np.inf, np.inf))
        self._listing.refresh()

    def _refuse(self, reason: str) -> None:
        self._chart = self._shown_for = None
        if not reason:
            # After a refused fit the boxes keep working, so that the period can be corrected.
            self.reference.axis = self.period.axis = None
        for plot in self.plots:
            plot.show_nothing(reason)
            plot.setVisible(plot is self.plots[0])
        self._listing.refresh()
        self._explaining.refresh()

    def _refresh(self) -> None:
        """Show the selection, and zoom to the period of the alarms when that or the axis has changed."""
        view, selection = self._workspace.view, self._workspace.state.selection
        self.against.show_value(view.by_row)
        if self._chart is None or len(selection) != len(self._chart.monitoring.result.table):
            return
        monitoring, cloud = self._chart.monitoring, self._chart.clouds[0]
        self.period.show_period(monitoring.axis, period := view.alarm_period)
        for plot in self.plots:
            plot.selection = np.append(selection, self._new_selected)
            plot.show_selection(plot.selection)
        if (shown_for := (period, cloud.axis_titles[0], len(monitoring.times))) != self._shown_for:
            self._shown_for = shown_for
            x = cloud.points[0][period.mask(monitoring.times[cloud.rows])] if period else np.zeros(0)
            self._show_times(*((x.min(), x.max()) if len(x) and np.ptp(x) else (-np.inf, np.inf)))
        self._explaining.refresh()

    def _show_times(self, left: float, right: float) -> None:
        if self._chart is None:
            return
        self._zoom = (left, right) if np.isfinite(left) else None
        if self._zoom is None:
            low, high = self._chart.clouds[0].bounds[:, 0].tolist()
            left, right = low - (margin := 0.01 * (high - low) or 1.0), high + margin
        for which in range(len(self._chart.clouds)):
            self.plots[which].show_range((left, right), self._chart.heights(which, left, right))

    def _take_period(self, left: float, right: float) -> None:
        """The period runs from the first to the last row that was dragged over."""
        if self._chart is None:
            return
        monitoring, cloud = self._chart.monitoring, self._chart.clouds[0]
        times = monitoring.times[cloud.rows[(left <= cloud.points[0]) & (cloud.points[0] <= right)]]
        if not len(times):
            self._session.alert(tr("No row lies in that period."))
            return
        period = Period(monitoring.axis.ids, float(times.min()), float(times.max()))
        if self.purpose.value == "reference":
            self._workspace.set_recipe(tr("reference period"), reference=period)
        else:
            self._workspace.set_view(tr("period of alarms"), alarm_period=period)
        self._use("select")

    def _pick(self, rows: Indices, how: Combine = "replace", gesture: object = None) -> None:
        own = len(self._workspace.state.selection)
        if self._chart and own == len(self._chart.monitoring.result.table):
            picked = np.zeros(len(self._chart.monitoring.times), bool)
            picked[rows] = True
            self._new_selected = combined(self._new_selected, picked[own:], how)
            self._workspace.select(picked[:own], how, gesture)
            self._refresh()

    # The alarms.

    def _ask_alarms(self) -> Request[tuple[Alarms, ResultTable]] | str:
        if self._chart is None:
            return ""
        asked = self._chart.monitoring, self._workspace.view.alarm_period
        return Request(asked, partial(_alarms, *asked))

    def _show_alarms(self, found: tuple[Alarms, ResultTable]) -> None:
        self._alarms, self._table = found
        self.summary.setText(alarm_summary(self._alarms))
        self.list.show_table(readable(self._table))
        self.export.setEnabled(True)

    def _refuse_alarms(self, reason: str) -> None:
        self._alarms, self._table = None, ResultTable()
        self.summary.setText(reason)
        self.list.show_table(None)
        self.export.setEnabled(False)

    def _pick_episodes(self, episodes: Indices) -> None:
        if (
            self._alarms
            and self._chart
            and self._alarms.monitoring is self._chart.monitoring
            and len(episodes)
        ):
            self._pick(self._alarms.of_episodes(episodes), gesture=self.list)

    def _export(self) -> None:
        save = partial(self._session.export_file, write=partial(write_csv, self._table))
        ask_to_save(self, tr("Export alarms"), "alarms", {".csv": "CSV"}, save)

    def _ask_causes(self) -> Request[tuple[str, list[BarChart], int]] | str:
        selection, new = self._workspace.state.selection, self._new_selected
        if self._chart is None:
            return ""
        monitoring = self._chart.monitoring
        return Request(
            (monitoring, ByIdentity(selection), ByIdentity(new)),
            lambda progress: explain(monitoring, np.flatnonzero(np.append(selection, new)), progress),
        )

    def _show_causes(self, found: tuple[str, list[BarChart], int]) -> None:
        subject, self._rankings, worse = found
        self.subject.setText(subject)
        self.statistic.setVisible(len(self._rankings) > 1)
        self.statistic.show_value(worse)
        self.causes.show_chart(self._rankings[worse])

    def _refuse_causes(self, reason: str) -> None:
        self.subject.setText(tr("Contributions"))
        self.statistic.hide()
        self.causes.show_nothing(reason)


_Asked = tuple[Table | None, Marks, int, bool]


def _chart(result: PcaResult, recipe: Recipe, asked: _Asked, progress: Progress) -> ControlChart:
    new_rows, marks, component, by_row = asked
    try:
        new = None if new_rows is None else place(result, recipe, new_rows)
    except InputError:
        # After a change of variables the file may lack some. The page then says so.
        new = None
    return control_chart(monitor(result, recipe, new, marks.level, progress), marks, component, by_row)


def _alarms(monitoring: Monitoring, period: Period | None, progress: Progress) -> tuple[Alarms, ResultTable]:
    alarms = find_alarms(monitoring, period)
    return alarms, alarm_table(alarms, progress)
