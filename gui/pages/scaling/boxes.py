"""A box plot of each variable, all on one axis."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QMargins, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter

from engine.arrays import Matrix
from engine.picture.frame import Frame
from engine.text import number, shorten, tr
from gui.plots.canvas import Canvas
from gui.plots.paint import RIGHT, draw_name, draw_text, draw_zero_lines, pen
from gui.theme import GAP, PAD, SMALL_SIZE, colour, font, theme

LOWEST_LINE, TALLEST_LINE, WIDEST_NAME = 14, 44, 130


class BoxPlot(Canvas):
    """It lists as many variables as fit. The wheel, or Up and Down, brings the rest."""

    # Each with the place of a variable: the one picked, and the one at the top.
    picked = Signal(int)
    scrolled = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setAccessibleDescription(tr("Click a variable, or press Up and Down, to see its histograms."))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.y_axis.hide()
        self.names: Sequence[str] = ()
        # The minimum, quartiles and maximum of each: (5, p).
        self.levels: Matrix = np.zeros((5, 0))
        self.chosen = self._first = self._name_width = 0
        self.box.sigResized.connect(lambda: self.show_chosen(self.chosen))

    def show_boxes(self, names: Sequence[str], levels: Matrix) -> None:
        self.names, self.levels = names, levels
        measure = QFontMetrics(font(SMALL_SIZE)).horizontalAdvance
        self._name_width = min(max(measure(shorten(name)) for name in names[:100]) + GAP, WIDEST_NAME)
        self.set_margins(QMargins(self._name_width + GAP, 16, PAD, 0))
        low, high = float(levels.min()), float(levels.max())
        self.show_message("")
        self.show_range((low - 0.03 * (high - low), high + 0.03 * (high - low)), (0, 1))

    def show_nothing(self, message: str) -> None:
        self.names = ()
        self.show_message(message)

    def show_chosen(self, variable: int) -> None:
        self.chosen, listed = variable, self.listed
        self.scroll_to(min(max(listed.start, variable - len(listed) + 1), variable))

    def scroll_to(self, first: int) -> None:
        self._first = first
        self.redraw()

    @property
    def listed(self) -> range:
        count = min(max(int(self.frame.height // LOWEST_LINE), 1), len(self.names))
        first = max(min(self._first, len(self.names) - count), 0)
        return range(first, first + count)

    def line_of(self, variable: int) -> QRectF:
        frame, listed = self.frame, self.listed
        height = min(frame.height / len(listed), TALLEST_LINE)
        return QRectF(0, (variable - listed.start) * height, frame.width, height)

    def _variable_at(self, position: QPointF) -> int | None:
        lines = ((variable, self.line_of(variable)) for variable in self.listed)
        return next(
            (variable for variable, line in lines if line.top() <= position.y() < line.bottom()), None
        )

    def draw(self, painter: QPainter, frame: Frame) -> None:
        tokens = theme()
        if self.chosen in self.listed and not self.in_figure:
            painter.fillRect(self.line_of(self.chosen), colour(tokens.accent, 0.1))
        draw_zero_lines(painter, frame)
        for variable in self.listed:
            line, levels = self.line_of(variable), self.levels[:, variable]
            low, lower, median, upper, high = frame.to_pixels(levels, levels)[0].tolist()
            middle, half = line.center().y(), min(0.3 * line.height(), 9)
            painter.setPen(pen(tokens.muted))
            painter.drawLine(QLineF(low, middle, high, middle))
            painter.drawLines([QLineF(end, middle - half / 2, end, middle + half / 2) for end in (low, high)])
            box = QRectF(lower, middle - half, upper - lower, 2 * half)
            painter.fillRect(box.adjusted(-1, 0, 1, 0), colour(tokens.accent_fill))
            if box.width() > 5:
                painter.fillRect(QRectF(median - 0.75, box.top(), 1.5, box.height()), colour(tokens.surface))

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        tokens, listed = theme(), self.listed
        for variable in listed:
            line = self.line_of(variable)
            area = QRectF(-self._name_width - GAP, line.top(), self._name_width, line.height())
            ink = tokens.accent if variable == self.chosen and not self.in_figure else tokens.text
            draw_name(painter, area, self.names[variable], ink, RIGHT)
        if len(listed) < len(self.names):
            painter.setFont(font(11))
            note = tr(
                "{first:,}–{last:,} of {all:,}", first=listed.start + 1, last=listed.stop, all=len(self.names)
            )
            draw_text(painter, QRectF(0, -16, frame.width, 15), note, tokens.muted, RIGHT)

    def tip_at(self, position: QPointF) -> str:
        if (variable := self._variable_at(position)) is None:
            return ""
        titles = tr("Minimum"), tr("Lower quartile"), tr("Median"), tr("Upper quartile"), tr("Maximum")
        figures = zip(titles, self.levels[:, variable].tolist(), strict=True)
        return "\n".join([self.names[variable][:300], *(f"{title}: {number(v, 6)}" for title, v in figures)])

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if (variable := self._variable_at(position)) is not None:
            self.picked.emit(variable)

    def wheeled(self, position: QPointF, notches: float) -> bool:
        self.scrolled.emit(self.listed.start - round(3 * notches))
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, page = Qt.Key, len(self.listed)
        steps = {keys.Key_Up: -1, keys.Key_Down: 1, keys.Key_PageUp: -page, keys.Key_PageDown: page}
        if event.key() in steps and self.names:
            self.picked.emit(min(max(self.chosen + steps[keys(event.key())], 0), len(self.names) - 1))
        else:
            event.ignore()
