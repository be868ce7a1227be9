"""The plot of a BoxChart."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QMargins, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter

from engine.core.text import number, shorten, tr
from engine.present.charts.frame import Frame
from engine.present.charts.variables import BoxChart
from gui.plots.listing import HEADING, ListPlot
from gui.plots.paint import LEFT, RIGHT, draw_text, draw_zero_lines, pen
from gui.theme import GAP, PAD, SMALL_SIZE, font, theme, translucent

LOWEST_LINE, TALLEST_LINE, WIDEST_NAME, END_WIDTH = 14, 44, 150, 56


class BoxPlot(ListPlot[BoxChart]):
    """The variables keep the table's order, and their names stand beside the axes."""

    # Each with the place of a variable: the one picked, and the one at the top.
    picked = Signal(int)
    scrolled = Signal(int)

    def __init__(self, name: str, picks: bool = False) -> None:
        """With `picks`, one variable is highlighted, and clicks and arrow keys pick another."""
        super().__init__(name, LOWEST_LINE)
        self._picks = picks
        if picks:
            self.setAccessibleDescription(
                tr("Click a variable, or press Up and Down, to see its histograms.")
            )
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.x_axis.show()
        self.names: Sequence[str] = ()
        self.chosen = self._name_width = 0
        self.box.sigResized.connect(lambda: self.show_chosen(self.chosen))

    def show_chart(self, chart: BoxChart) -> None:
        super().show_chart(chart)
        names, levels = chart.names, chart.levels
        if len(names) != len(self.names):
            self.rank(np.arange(len(names)))
        self.names = names
        measure = QFontMetrics(font(SMALL_SIZE)).horizontalAdvance
        self._name_width = min(max(measure(shorten(name)) for name in names[:100]) + 2 * GAP, WIDEST_NAME)
        # Boxes with their own axes have their least and greatest values written at their ends.
        ends = END_WIDTH * chart.own_axes
        self.set_margins(QMargins(self._name_width + ends, 0, PAD + ends, 0))
        self.x_axis.setVisible(not chart.own_axes)
        low, high = (0, 1) if chart.own_axes else (float(levels.min()), float(levels.max()))
        self.show_range((low - 0.03 * (high - low), high + 0.03 * (high - low)), (0, 1))

    def show_chosen(self, variable: int) -> None:
        self.chosen, first, self._first = variable, self._first, 0
        # From the top, as many are listed as there is room for.
        room = len(self.listed)
        self.scroll_to(min(max(first, variable - room + 1), variable, len(self.names) - room))

    def scroll_to(self, first: int) -> None:
        self._first = first
        self.redraw()

    def line_of(self, variable: int) -> QRectF:
        frame = self.frame
        height = min((frame.height - HEADING) / len(self.listed), TALLEST_LINE)
        return QRectF(0, HEADING + (variable - int(self.listed[0])) * height, frame.width, height)

    def _variable_at(self, position: QPointF) -> int | None:
        level = QPointF(0, position.y())
        return next((index for index in self.listed.tolist() if self.line_of(index).contains(level)), None)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None:
            return
        tokens = theme()
        if not chart.own_axes:
            draw_zero_lines(painter, frame)
        for variable in self.listed.tolist():
            line, levels = self.line_of(variable), chart.levels[:, variable]
            if chart.own_axes:
                levels = (levels - levels[0]) / (np.ptp(levels) or 1)
            low, lower, median, upper, high = frame.to_pixels(levels, levels)[0].tolist()
            middle, half = line.center().y(), min(0.3 * line.height(), 9)
            painter.setPen(pen(tokens.muted))
            painter.drawLine(QLineF(low, middle, high, middle))
            painter.drawLines([QLineF(end, middle - half / 2, end, middle + half / 2) for end in (low, high)])
            box = QRectF(lower, middle - half, upper - lower, 2 * half)
            painter.fillRect(box.adjusted(-1, 0, 1, 0), QColor(tokens.accent_fill))
            if box.width() > 5:
                painter.fillRect(QRectF(median - 0.75, box.top(), 1.5, box.height()), QColor(tokens.surface))

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None or not len(listed := self.listed.tolist()):
            return
        if self._picks and self.chosen in listed and not self.in_figure:
            line = self.line_of(self.chosen).adjusted(-self._name_width, 0, 0, 0)
            painter.fillRect(line, translucent(theme().accent, 0.1))
        left = self._name_width + END_WIDTH * chart.own_axes
        painter.translate(-left, 0)
        self.draw_names(painter, self.names, self.line_of(0).height(), most=self._name_width / frame.width)
        painter.translate(left, 0)
        painter.setFont(font(11))
        for variable in listed * chart.own_axes:
            line, (low, *_, high) = self.line_of(variable), chart.levels[:, variable].tolist()
            for value, x, side in ((low, -END_WIDTH, RIGHT), (high, frame.width, LEFT)):
                end = QRectF(x, line.top(), END_WIDTH, line.height())
                text = (
                    number(value, 3)
                    if abs(value) < 1e6
                    else f"{value:.2g}".replace("e+0", "e+").replace("-", "−")
                )
                draw_text(painter, end, text, theme().muted, side)
        if self.is_partial:
            note = tr(
                "{first:,}–{last:,} of {all:,}", first=listed[0] + 1, last=listed[-1] + 1, all=len(self.names)
            )
            draw_text(painter, QRectF(0, 0, frame.width, HEADING), note, theme().muted, RIGHT)

    def tip_at(self, position: QPointF) -> str:
        if (chart := self.chart) is None or (variable := self._variable_at(position)) is None:
            return ""
        titles = tr("Minimum"), tr("Lower quartile"), tr("Median"), tr("Upper quartile"), tr("Maximum")
        values = zip(titles, chart.levels[:, variable].tolist(), strict=True)
        return "\n".join([self.names[variable][:300], *(f"{title}: {number(v, 6)}" for title, v in values)])

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if (variable := self._variable_at(position)) is not None:
            self.picked.emit(variable)

    def wheeled(self, position: QPointF, notches: float) -> bool:
        super().wheeled(position, notches)
        self.scrolled.emit(self._first)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, page = Qt.Key, len(self.listed)
        steps = {keys.Key_Up: -1, keys.Key_Down: 1, keys.Key_PageUp: -page, keys.Key_PageDown: page}
        if not self._picks:
            super().keyPressEvent(event)
        elif event.key() in steps and not self.message:
            self.picked.emit(min(max(self.chosen + steps[keys(event.key())], 0), len(self.names) - 1))
        else:
            event.ignore()
