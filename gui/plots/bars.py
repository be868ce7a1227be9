"""Variables in order, with a column of bars under each heading. Those that were not chosen are faint."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.core.text import tr
from engine.present.charts.frame import Frame
from engine.present.charts.matrices import Ranking, figure
from engine.present.methods.charts import Bars
from gui.plots.listing import HEADING, draw_bar
from gui.plots.paint import RIGHT, draw_text
from gui.plots.ranking import ROW, RankingPlot
from gui.theme import GAP, TIGHT, font, theme


class BarPlot(RankingPlot):
    """It scrolls, and gives its figures in a tooltip, as a RankingPlot does."""

    def __init__(self) -> None:
        super().__init__("")
        self.chart: Bars | None = None

    def show_chart(self, chart: Bars) -> None:
        self.chart = chart
        *figures, (title, lengths) = [(str(heading), values) for heading, values in chart.columns]
        self.show_ranking(Ranking(chart.names, title, lengths, figures, chart.order))
        if not len(chart.order):
            self.show_nothing(tr("No variable is selected: none earns its place."))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None:
            return
        listed, tokens = self.listed.tolist(), theme()
        faint = {index for index in listed if chart.chosen is not None and not chart.chosen[index]}
        left = self.draw_names(painter, chart.names, ROW, faint)
        width = (frame.width - left) / len(chart.columns)
        for slot, (heading, values) in enumerate(chart.columns):
            painter.setFont(font(11, strong=True))
            draw_text(
                painter, QRectF(left + slot * width, 0, width - TIGHT, HEADING), str(heading), tokens.text
            )
            painter.setFont(font(11))
            low, high = float(np.fmin.reduce(values, initial=0)), float(np.fmax.reduce(values, initial=0))
            figures = [
                f"{value:.0%}" if chart.as_shares and value == value else figure(value, high - low)
                for value in values[listed].tolist()
            ]
            room = max(map(painter.fontMetrics().horizontalAdvance, figures)) + TIGHT
            scale = max(width - room - GAP, 1) / (high - low or 1)
            start = left + slot * width
            for line, (index, text) in enumerate(zip(listed, figures, strict=True)):
                top, value = HEADING + line * ROW, float(np.nan_to_num(values[index]))
                draw_text(painter, QRectF(start, top, room - TIGHT, ROW), text, tokens.muted, RIGHT)
                draw_bar(painter, start + room - low * scale, top, value * scale, ROW, index in faint)
