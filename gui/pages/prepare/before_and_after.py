"""The data before and after the chosen stage, as charts or as tables."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from engine.core.text import tr
from engine.present.charts.lines import Range
from engine.present.charts.variables import BoxChart, SpectraChart
from engine.present.preparation import (
    StageData,
)
from gui.history import SettingsStore
from gui.pages.settings import PrepareSettings
from gui.plots.boxes import BoxPlot
from gui.plots.registry import ChartView
from gui.plots.spectra import SpectraPlot
from gui.theme import GAP, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import ElidedLabel, label, styled
from gui.widgets.layouts import column, row
from gui.widgets.sortable_table import ResultTableView
from gui.workspace import Workspace


class StageDataView(QFrame):
    """One side of a stage, as a chart or a table."""

    def __init__(self, workspace: Workspace, title: str, *tools: QWidget) -> None:
        super().__init__()
        styled(self, "card")
        self.caption = ElidedLabel(look="muted")
        self.spectra, self.boxes = SpectraPlot(title), BoxPlot(title)
        self.chart = ChartView(
            title, {SpectraChart: lambda name: self.spectra, BoxChart: lambda name: self.boxes}
        )
        self.table = ResultTableView(title, workspace.runner)
        self._stack = QStackedWidget()
        for part in (self.chart, self.table):
            self._stack.addWidget(part)
        # They join the chart view when it first needs them.
        for plot in (self.spectra, self.boxes):
            plot.setParent(self.chart)
            plot.hide()
        heading = row(label(title, "heading"), (self.caption, 1), *tools)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        self.caption.setMinimumHeight(24)
        self.setLayout(column(heading, (self._stack, 1), gap=2, margin=GAP))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_data(self, data: StageData | str, as_table: bool = False) -> None:
        """A string says why there is nothing."""
        self.caption.setText("" if isinstance(data, str) else data.caption)
        self.table.show_table(None)
        self._stack.setCurrentWidget(self.chart)
        if isinstance(data, str):
            self.chart.show_nothing(data)
        elif data.chart and not as_table:
            self.chart.show_chart(data.chart)
        else:
            self.table.show_table(data.table)
            if data.marked is not None:
                self.table.highlight(data.marked)
            self._stack.setCurrentWidget(self.table)


class BeforeAndAfterView(QWidget):
    """The two sides, one over the other. `keep_range` is given the ends of a drag across the spectra."""

    def __init__(
        self,
        workspace: Workspace,
        store: SettingsStore[PrepareSettings],
        keep_range: Callable[[float, float], object],
    ) -> None:
        super().__init__()
        self._store = store
        self.forms = SegmentedControl[bool](
            tr("View"),
            {
                False: (tr("Chart"), tr("Show box plots, or the spectra")),
                True: (tr("Table"), tr("Show the numbers")),
            },
            lambda as_table: store.navigate(as_table=as_table),
        )
        self.before = StageDataView(workspace, tr("Before"), self.forms)
        self.after = StageDataView(workspace, tr("After"))
        self.setLayout(column((self.before, 1), (self.after, 1)))
        for side, other in ((self.before, self.after), (self.after, self.before)):
            side.spectra.range_dragged.connect(keep_range)
            side.boxes.scrolled.connect(other.boxes.scroll_to)

    def show_sides(self, before: StageData | str, after: StageData | str) -> None:
        as_table, chart = self._store.settings.as_table, None if isinstance(before, str) else before.chart
        self.before.show_data(before, as_table)
        self.after.show_data(after, as_table)
        if isinstance(chart, SpectraChart) and not as_table:
            self.before.caption.setText(tr("{size}; drag to keep a range", size=self.before.caption.text()))
        self.forms.setVisible(chart is not None)
        self.forms.show_value(as_table)

    def show_range(self, kept: Range | None) -> None:
        self.before.spectra.show_range_kept(kept)
        self.after.spectra.show_range_kept(None)
