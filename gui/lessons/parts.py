"""What the simulations share: a slider over a list of values, a row of figures, and a plot of lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QMargins, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from engine.core.arrays import Matrix
from engine.core.text import number
from engine.present.charts.frame import Frame
from gui.plots.canvas import Canvas
from gui.plots.keys import LINE, draw_line_keys
from gui.plots.paint import pen, point_at, polyline
from gui.theme import GAP, PAD, TIGHT, colour, theme
from gui.widgets.controls import described, label
from gui.widgets.layouts import column


class Slider(QSlider):
    """`act` hears only of the user's moves, and is given the value at the stop."""

    def __init__(self, name: str, tip: str, stops: Sequence[float], act: Callable[[float], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        described(self, name, tip)
        self.offer(stops)
        self.valueChanged.connect(lambda index: act(self.stops[index]))

    def offer(self, stops: Sequence[float]) -> None:
        self.stops = stops
        self.blockSignals(True)
        self.setMaximum(len(stops) - 1)
        self.blockSignals(False)

    def show_value(self, value: float) -> None:
        self.blockSignals(True)
        self.setValue(int(np.abs(np.subtract(self.stops, value)).argmin()))
        self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Go to the place that was pressed, instead of a page towards it."""
        x = round(event.position().x()) - 7
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width() - 14))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)


class Figure(QWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.name, self.value = label(name, "small"), label("", "title")
        described(self, name, tip)
        self.setLayout(column(self.name, self.value, gap=0, margin=TIGHT))


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    # In columns, and in the units of the axes: logarithms where the axis is logarithmic.
    points: Matrix
    # Its place among the theme's hues. None is a dashed grey line for reference.
    hue: int | None


class LinePlot(Canvas):
    """A few lines, and a cursor that marks each of them."""

    def __init__(self, name: str, across: str, up: str) -> None:
        super().__init__(name)
        self.subject = ""
        self.lines: Sequence[Line] = ()
        self.cursor_at: float | None = None
        self.set_margins(QMargins(0, LINE + GAP, 2 * PAD, 0))
        self.x_axis.set_title(across)
        self.y_axis.set_title(up)

    def show_lines(self, lines: Sequence[Line], cursor_at: float) -> None:
        self.lines, self.cursor_at = lines, cursor_at
        self.show_message("")

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self.cursor_at is None:
            return
        x = point_at(frame, self.cursor_at, 0).x()
        painter.setPen(pen(colour(theme().text, 0.45)))
        painter.drawLine(QLineF(x, 0, x, frame.height))
        for line in self.lines:
            painter.setPen(_pen(line))
            painter.drawPolyline(polyline(frame, line.points))
            if line.hue is not None and self.cursor_at <= line.points[0, -1]:
                painter.setPen(pen(theme().surface))
                painter.setBrush(QColor(theme().hues[line.hue]))
                height = float(np.interp(self.cursor_at, line.points[0], line.points[1]))
                painter.drawEllipse(point_at(frame, self.cursor_at, height), 4.5, 4.5)

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        draw_line_keys(
            painter, QPointF(TIGHT, 0) - self.origin, [(line.name, _pen(line)) for line in self.lines]
        )


def _pen(line: Line) -> QPen:
    return pen(theme().muted, dashed=True) if line.hue is None else pen(theme().hues[line.hue], 2)


def powers_of_ten(first: int, last: int) -> list[list[tuple[float, str]]]:
    """The ticks of a logarithmic axis."""
    return [[(power, number(10.0**power)) for power in range(first, last + 1)]]
