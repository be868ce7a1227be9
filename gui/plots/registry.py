"""Which plot draws each kind of chart, in the window and in the report alike."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QStackedWidget

from engine.present.charts.chart import Chart
from engine.present.charts.cloud import Cloud
from engine.present.charts.lines import LineChart
from engine.present.charts.variables import BarChart, BoxChart, HeatMap, Histogram, SpectraChart
from engine.present.methods.compare import ComparisonChart
from engine.present.pca.pairs import PairGrid
from gui.plots.bars import BarPlot
from gui.plots.boxes import BoxPlot
from gui.plots.canvas import Plot
from gui.plots.cloud_view import CloudView
from gui.plots.comparison import ComparisonPlot
from gui.plots.heat_map import HeatMapPlot
from gui.plots.histogram import HistogramPlot
from gui.plots.lines import LinePlot
from gui.plots.pair_grid import PairGridPlot
from gui.plots.spectra import SpectraPlot

# Makes a plot from its accessible name.
MakePlot = Callable[[str], Plot[Any]]

PLOTS: dict[type[Chart], MakePlot] = {
    Chart: Plot,
    BarChart: BarPlot,
    BoxChart: BoxPlot,
    Cloud: CloudView,
    ComparisonChart: ComparisonPlot,
    HeatMap: HeatMapPlot,
    Histogram: HistogramPlot,
    LineChart: LinePlot,
    PairGrid: PairGridPlot,
    SpectraChart: SpectraPlot,
}


class ChartView(QStackedWidget):
    """Shows a chart of any kind. `linked` has plots that a page has wired up, in place of the plain ones."""

    def __init__(self, name: str = "", linked: Mapping[type[Chart], MakePlot] | None = None) -> None:
        super().__init__()
        self._name, self._makers = name, PLOTS | dict(linked or {})
        self._plots: dict[type[Chart], Plot[Any]] = {}
        self.plot: Plot[Any]

    def show_chart(self, chart: Chart) -> None:
        self._use(type(chart)).show_chart(chart)
        self.plot.setAccessibleName(str(chart.title) or self._name)

    def show_nothing(self, message: str) -> None:
        self._use(Chart).show_nothing(message)

    def _use(self, kind: type[Chart]) -> Plot[Any]:
        if kind not in self._plots:
            self._plots[kind] = self._makers[kind](self._name)
            self.addWidget(self._plots[kind])
        self.plot = self._plots[kind]
        self.setCurrentWidget(self.plot)
        # A hidden plot must not keep a table alive.
        for plot in self._plots.values():
            if plot is not self.plot:
                plot.show_nothing("")
        return self.plot
