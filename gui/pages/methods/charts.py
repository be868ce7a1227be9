"""The cards beside the embedding. Each draws whichever kind of chart it is given."""

from collections.abc import Hashable, Sequence

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from engine.core.parameters import IntegerParameter, RealParameter
from engine.present.charts.chart import Chart
from engine.present.charts.cloud import Cloud
from engine.present.charts.lines import LineChart
from engine.stats.methods.registry import method_named
from gui.pages.methods.controls import set_parameter
from gui.plots.canvas import Canvas
from gui.plots.cloud_plot import CloudPlot
from gui.plots.lines import LinePlot
from gui.plots.registry import ChartView
from gui.theme import GAP, TIGHT
from gui.widgets.controls import ElidedLabel, described, styled
from gui.widgets.layouts import Part, column, row
from gui.workspace import Workspace


class Card(QFrame):
    """A card whose heading changes with the method. The heading's tooltip says how to read it."""

    def __init__(self, content: QWidget, *tools: Part) -> None:
        super().__init__()
        styled(self, "card")
        self.heading = ElidedLabel(look="heading")
        top = row((self.heading, 1), *tools)
        top.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(column(top, (content, 1), gap=2, margin=GAP))

    def show_heading(self, title: object, tip: object) -> None:
        self.heading.setText(str(title))
        described(self.heading, str(title), str(tip))


class ChartCard(Card):
    """A card that shows any chart. Dragging a reference line in it sets that parameter."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.view = ChartView(
            linked={
                Cloud: lambda name: CloudPlot(name, workspace),
                LineChart: lambda name: LinePlot(name, self._set),
            }
        )
        super().__init__(self.view)

    @property
    def plot(self) -> Canvas:
        return self.view.plot

    def show_chart(self, chart: Chart, waiting: str) -> None:
        """`waiting` is said in place of a chart that has not been worked out."""
        if type(chart) is Chart:
            self.view.show_nothing(waiting)
        else:
            self.view.show_chart(chart)
        self.plot.setAccessibleName(str(chart.title))
        self.show_heading(chart.title, f"{chart.tip}\n{self.plot.accessibleDescription()}".strip())

    def _set(self, setting: str, value: float, gesture: Hashable) -> None:
        declared = method_named(self._workspace.state.recipe.method.name).parameters
        parameter = next(each for each in declared if each.name == setting)
        assert isinstance(parameter, IntegerParameter | RealParameter)
        set_parameter(
            self._workspace, parameter, {setting: min(max(value, parameter.low), parameter.high)}, gesture
        )


class ChartGrid(QWidget):
    """One chart fills it; more go two abreast, and an odd one out takes the whole of the last row."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._made: list[ChartCard] = []
        self.cards: list[ChartCard] = []
        self._grid = QGridLayout(self)
        self._grid.setSpacing(GAP)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def show_charts(self, charts: Sequence[Chart], waiting: str) -> None:
        if len(charts) != len(self.cards):
            self._lay_out(len(charts))
        for card, chart in zip(self.cards, charts, strict=True):
            card.show_chart(chart, waiting)

    def _lay_out(self, count: int) -> None:
        self._made += [ChartCard(self._workspace) for _ in range(len(self._made), count)]
        for card in self.cards:
            self._grid.removeWidget(card)
            card.hide()
        self.cards = self._made[:count]
        for slot, card in enumerate(self.cards):
            self._grid.addWidget(card, slot // 2, slot % 2, 1, 2 if slot == count - 1 and count % 2 else 1)
            card.show()
        for index in range(2):
            self._grid.setColumnStretch(index, 1)
        for index in range(self._grid.rowCount()):
            self._grid.setRowStretch(index, int(2 * index < count))
