"""A new kind of plot is one chart, one plot and one entry in PLOTS."""

from dataclasses import dataclass

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from engine.present.charts.chart import Chart
from engine.present.report.document import Picture
from gui.export.report import draw
from gui.plots.canvas import Plot
from gui.plots.registry import PLOTS, ChartView

RED = QColor("red")


@dataclass(frozen=True, eq=False)
class Gauge(Chart):
    share: float


class GaugePlot(Plot[Gauge]):
    def draw(self, painter, frame):
        painter.fillRect(QRectF(0, 0, self.chart.share * frame.width, frame.height), RED)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(PLOTS, Gauge, GaugePlot)


def red_share(image):
    row = image.height() // 2
    return sum(image.pixelColor(x, row) == RED for x in range(image.width())) / image.width()


def test_the_window_shows_it_and_makes_way_for_a_message(qtbot):
    qtbot.addWidget(view := ChartView())
    view.resize(600, 300)
    view.show()
    view.show_chart(Gauge(0.5, title="Fuel", note="Half full."))
    assert 0.4 < red_share(view.grab().toImage()) < 0.5
    assert (view.plot.accessibleName(), view.plot.figure_note()) == ("Fuel", "Half full.")
    view.show_nothing("Empty")
    assert red_share(view.grab().toImage()) == 0 and view.plot.message == "Empty"


def test_a_report_draws_it(qapp):
    assert 0.2 < red_share(draw(Picture(Gauge(0.25), "Fuel"))) < 0.25
