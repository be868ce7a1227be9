"""The plot of a BarChart."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.core.arrays import Indices
from engine.core.text import number, tr
from engine.present.charts.frame import Frame
from engine.present.charts.variables import BarChart, BarColumn
from gui.plots.listing import HEADING, ListPlot
from gui.plots.paint import CENTRE, FOOTNOTE, LEFT, RIGHT, draw_text, pen
from gui.theme import GAP, PAD, TIGHT, font, theme, translucent

LOWEST_ROW, TALLEST_ROW = 17, 28


class BarPlot(ListPlot[BarChart]):
    """Plain columns take the width of their numbers, and columns of bars share the rest."""

    def __init__(self, name: str) -> None:
        super().__init__(name, LOWEST_ROW)

    def show_chart(self, chart: BarChart) -> None:
        super().show_chart(chart)
        self.rank(chart.order)
        if not len(chart.order):
            self.show_message(tr("No variable is selected."))

    @property
    def listed(self) -> Indices:
        listed = super().listed
        in_table_order = self.chart and self.chart.diverging and len(listed) == len(self.chart.order)
        return np.sort(listed) if in_table_order else listed

    @property
    def _row_height(self) -> float:
        room = self.frame.height - HEADING - (FOOTNOTE if self.is_partial else 0)
        return min(room / max(len(self.listed), 1), TALLEST_ROW)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None:
            return
        listed = self.listed.tolist()
        faint = {index for index in listed if chart.chosen is not None and not chart.chosen[index]}
        left = self.draw_names(painter, chart.names, self._row_height, faint, most=0.36)
        painter.setFont(font(11, strong=True))
        measure = painter.fontMetrics().horizontalAdvance
        plain = {
            column: max(map(measure, [str(column.heading), *map(column.text, listed)])) + PAD + TIGHT
            for column in chart.columns
            if not column.has_bars
        }
        shared = (frame.width - left - sum(plain.values())) / (len(chart.columns) - len(plain))
        for column in chart.columns:
            area = QRectF(left, 0, plain.get(column, shared), HEADING)
            left = area.right()
            self._draw_column(
                painter, chart, column, area.adjusted(0, 0, -GAP if column.has_bars else -PAD, 0), faint
            )

    def _draw_column(
        self, painter: QPainter, chart: BarChart, column: BarColumn, heading: QRectF, faint: set[int]
    ) -> None:
        tokens, height, listed = theme(), self._row_height, self.listed.tolist()
        painter.setFont(font(11, strong=True))
        alignment = RIGHT if not column.has_bars else CENTRE if chart.diverging else LEFT
        draw_text(painter, heading, str(column.heading), tokens.text, alignment)
        painter.setFont(font(11))
        texts = [column.text(index) for index in listed]
        widest = max(map(painter.fontMetrics().horizontalAdvance, texts))
        low, high = column.limits
        start = heading.left() + widest + TIGHT
        if chart.diverging:
            high = max(abs(end) for each in chart.columns for end in each.limits)
            low, start = -high, heading.left()
        scale = max(heading.right() - start, 1) / (high - low or 1)
        zero = start - low * scale
        if column.has_bars:
            painter.setPen(pen(tokens.border))
            painter.drawLine(QLineF(zero, HEADING, zero, HEADING + len(listed) * height))
        for line, (index, text) in enumerate(zip(listed, texts, strict=True)):
            value = float(np.nan_to_num(column.values[index]))
            cell = QRectF(heading.left(), HEADING + line * height, heading.width(), height)
            if not column.has_bars:
                draw_text(painter, cell, text, tokens.text, RIGHT)
                continue
            fill = tokens.faint if index in faint else tokens.hues[4] if value < 0 else tokens.accent_fill
            bar = QRectF(zero, cell.top() + 0.2 * height, value * scale, 0.6 * height)
            painter.fillRect(bar.normalized(), translucent(fill, 0.9))
            # In a diverging column the number stands on the side that the bar leaves free.
            on_right = chart.diverging and value < 0
            if on_right:
                cell.setLeft(zero + TIGHT)
            else:
                cell.setRight((zero if chart.diverging else start) - TIGHT)
            if widest <= cell.width() + 1:
                draw_text(painter, cell, text, tokens.muted, LEFT if on_right else RIGHT)

    def tip_at(self, position: QPointF) -> str:
        listed, line = self.listed, int((position.y() - HEADING) // self._row_height)
        if (chart := self.chart) is None or not 0 <= line < len(listed):
            return ""
        index = int(listed[line])
        values = (f"{column.heading}: {number(float(column.values[index]), 7)}" for column in chart.columns)
        return "\n".join([chart.names[index][:300], *values])
