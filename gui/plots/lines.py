"""Curves and columns, with an upright line that the user can drag to set something."""

from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from math import ceil, floor, log10

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter

from engine.core.arrays import Vector
from engine.core.text import number, shorten, tr
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.present.methods.charts import Line, Lines
from gui.plots.canvas import Canvas
from gui.plots.keys import LINE, draw_line_keys
from gui.plots.paint import HANDLE, draw_cut, draw_labels, pen, point_at, polyline
from gui.theme import GAP, TIGHT, colour, font, theme

TICK_GAP = 14
# The room for the names of lines, beside the room for the lines.
NAME_ROOM = 0.55
# In pixels. A name cut shorter than this could be any.
NARROWEST_NAME = 72
# What one press of an arrow key does on a logarithmic axis.
KEY_FACTOR = 1.2


def _ink(line: Line) -> str:
    tokens = theme()
    if isinstance(line.ink, int):
        return tokens.hues[line.ink]
    faint = tokens.muted if line.style == "dashes" else tokens.faint
    return {"accent": tokens.accent_fill, "faint": faint, "danger": tokens.danger}[line.ink]


class LinePlot(Canvas):
    def __init__(
        self, name: str = "", act: Callable[[str, float, Hashable], object] = lambda *_: None
    ) -> None:
        """`act` is given the marker's setting, its new value, and the gesture that this is part of."""
        super().__init__(name)
        self.chart: Lines | None = None
        self.names: list[Box] = []
        self._act = act
        self._gesture: object = None
        # Where the user has put the marker, until a chart comes that has it there.
        self._held: float | None = None
        self._span = self._ticked = (0.0, 1.0)
        self.box.sigResized.connect(self._place_ticks)

    def show_chart(self, chart: Lines) -> None:
        self.chart = chart
        hint = tr("Drag the line, or press Left and Right, to move it.")
        self.setAccessibleDescription(hint if self._setting else "")
        self.x_axis.set_title(str(chart.x_title))
        self.y_axis.set_title(str(chart.y_title))
        self.set_margins(QMargins(0, TIGHT + (LINE if self._keys else 2), GAP + TIGHT, 0))
        if self._gesture is None:
            # The axes hold still under the pointer.
            self._held = None
            self._fit_axes(chart)
        self.redraw()

    @property
    def _setting(self) -> str:
        return self.chart.marker.setting if self.chart and self.chart.marker else ""

    @property
    def _keys(self) -> list[Line]:
        chart = self.chart
        return [line for line in chart.lines if str(line.name)] if chart and not chart.name_ends else []

    def _across(self, x: Vector | float) -> Vector:
        return np.log10(x) if self.chart and self.chart.x_kind == "log" else np.asarray(x, float)

    def _fit_axes(self, chart: Lines) -> None:
        x = np.concatenate([*(line.x for line in chart.lines), [chart.marker.x] if chart.marker else []])
        y = np.concatenate([(line.y if line.band is None else line.band).ravel() for line in chart.lines])
        columns = [line for line in chart.lines if line.style == "bars"]
        self._span = float(x.min()), float(x.max())
        left, right = self._across(np.array(self._span)).tolist()
        y = np.append(y, 0) if columns or chart.from_zero else y
        low, high = float(y.min()), float(y.max())
        side = max([0.03 * (right - left), *(0.7 * _spacing(line) for line in columns)]) or 0.5
        margin = 0.06 * (high - low) or 0.1 * abs(high) or 1.0
        bottom = 0 if columns and low == 0 else low - margin
        self._ticked = left - side, right + side
        gutter = NAME_ROOM * (right - left) * chart.name_ends
        self.show_range(
            (left - side - gutter, right + side), (bottom, high + margin * (3.5 if chart.marker else 1))
        )
        self._place_ticks()

    def _place_ticks(self) -> None:
        """Take the finest ticks whose labels stand well apart at this width."""
        if self.chart is None or self.chart.x_kind == "number":
            self.x_axis.setTicks(None)
            return
        width_of, scale = QFontMetricsF(font(11)).horizontalAdvance, self.frame.x_scale
        for ticks in _tick_choices(self.chart.x_kind, *self._ticked):
            gaps = ((b - a) * scale - width_of(one + other) / 2 for (a, one), (b, other) in pairwise(ticks))
            if min(gaps, default=TICK_GAP) >= TICK_GAP:
                break
        self.x_axis.setTicks([ticks])

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None:
            return
        painter.setPen(pen(theme().border))
        painter.drawLine(point_at(frame, frame.left, 0), point_at(frame, frame.right, 0))
        for line in reversed(chart.lines):
            self._draw_line(painter, frame, line)
        if chart.name_ends:
            painter.setFont(font(11))
            room = max(point_at(frame, self._ticked[0], 0).x() - GAP, NARROWEST_NAME)
            cut = painter.fontMetrics().elidedText
            ends = [
                (
                    cut(shorten(str(line.name), 200), Qt.TextElideMode.ElideMiddle, int(room)),
                    point_at(frame, self._across(line.x)[-1], line.y[-1]),
                    QPointF(-1, 0),
                    _ink(line),
                )
                for line in chart.lines
                if isinstance(line.ink, int)
            ]
            # The marker's handle slides along the top.
            taken = [Box(0, 0, frame.width, HANDLE)] if chart.marker else []
            self.names = draw_labels(painter, frame, ends, taken)
        self._draw_marker(painter, frame)

    def _draw_line(self, painter: QPainter, frame: Frame, line: Line) -> None:
        x, ink = self._across(line.x), _ink(line)
        if line.style == "bars":
            half = 0.4 * _spacing(line)
            for middle, height in zip(x.tolist(), line.y.tolist(), strict=True):
                bar = QRectF(point_at(frame, middle - half, height), point_at(frame, middle + half, 0))
                painter.fillRect(bar.normalized(), QColor(ink))
            return
        if line.band is not None:
            outline = np.array([np.r_[x, x[::-1]], np.r_[line.band[0], line.band[1, ::-1]]])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(ink, 0.16))
            painter.drawPolygon(polyline(frame, outline))
        # Qt takes a far slower route for a long jagged line of more than one pixel's width.
        thin = len(x) > 300 or line.ink == "faint"
        points = polyline(frame, np.array([x, line.y]))
        painter.setPen(pen(ink, 1 if thin else 1.6, dashed=line.style == "dashes"))
        painter.drawPolyline(points)
        painter.setBrush(QColor(theme().surface))
        if (line.style == "dots" and len(x) <= 25) or len(x) == 1:
            for point in points.toList():
                painter.drawEllipse(point, 2.4, 2.4)

    def _draw_marker(self, painter: QPainter, frame: Frame) -> None:
        if self.chart is None or (marker := self.chart.marker) is None:
            return
        text = str(marker.text) if self._value == marker.x else number(self._value, 3)
        movable = bool(marker.setting) and not self.in_figure
        draw_cut(painter, frame, self._marker_pixel, text, movable, self.hasFocus())

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        keys = [(str(line.name), pen(_ink(line), 2, line.style == "dashes")) for line in self._keys]
        painter.setFont(font(12))
        draw_line_keys(painter, QPointF(TIGHT, 0) - self.origin, keys)

    @property
    def _value(self) -> float:
        assert self.chart and self.chart.marker
        return self.chart.marker.x if self._held is None else self._held

    @property
    def _marker_pixel(self) -> float:
        """A cut through columns lies after the last one kept."""
        cut = self._setting and self.chart and self.chart.lines[0].style == "bars"
        return point_at(self.frame, float(self._across(self._value)) + 0.5 * bool(cut), 0).x()

    def _along(self, position: QPointF) -> float:
        left, right = self._across(np.array(self._span)).tolist()
        x: float = min(max(self.frame.to_data(position.x(), 0.0)[0], left), right)
        return 10**x if self.chart and self.chart.x_kind == "log" else x

    def _move_to(self, value: float) -> None:
        assert self.chart is not None
        value = max(round(value), 1) if self.chart.x_kind == "count" else float(f"{value:.3g}")
        if value != self._value:
            self._held = value
            self.redraw()
            self._act(self._setting, value, self._gesture)

    def tip_at(self, position: QPointF) -> str:
        if (chart := self.chart) is None:
            return ""
        points = [
            (line, index, abs(x - position.x()) + abs(y - position.y()) * (line.style != "bars"))
            for line in chart.lines
            for index, (x, y) in enumerate(
                zip(*self.frame.to_pixels(self._across(line.x), line.y), strict=True)
            )
        ]
        line, index, _ = min(points, key=lambda point: point[2])
        figures = [(chart.x_title, line.x[index]), (chart.y_title, line.y[index])]
        lines = [tr("{what}: {why}", what=title, why=number(float(value), 5)) for title, value in figures]
        return "\n".join(filter(None, [str(line.name)[:300], *lines]))

    def hovered(self, position: QPointF | None) -> None:
        self.viewport().setCursor(
            Qt.CursorShape.SplitHCursor if self._setting else Qt.CursorShape.ArrowCursor
        )

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if self._setting and position.y() > HANDLE:
            self._move_to(self._along(position))

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        if self._setting and event.buttons() & Qt.MouseButton.LeftButton:
            self._gesture = object()
            # The handle is wide, and the line should not jump to wherever it was grasped.
            grip = position.x() - point_at(self.frame, float(self._across(self._value)), 0).x()
            self._grip = QPointF(grip if position.y() <= HANDLE else 0, 0)

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self._gesture and self._setting:
            self._move_to(self._along(position - self._grip))

    def drag_ended(self, position: QPointF) -> None:
        self._gesture = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if self.chart and self._setting and step:
            moved = self._value * KEY_FACTOR**step if self.chart.x_kind == "log" else self._value + step
            self._move_to(min(max(moved, self._span[0]), self._span[1]))
        else:
            event.ignore()


def _spacing(line: Line) -> float:
    return float(line.x[1] - line.x[0]) if len(line.x) > 1 else 1.0


def _tick_choices(kind: str, left: float, right: float) -> Iterator[list[tuple[float, str]]]:
    """Yield the places and labels of up to a dozen ticks, ever coarser."""
    unit = 0.01 if kind == "share" else 1
    if kind == "log" and right - left < 4:
        values = [digit * 10.0**power for power in range(floor(left), ceil(right)) for digit in (1, 3)]
        yield [(log10(value), number(value, 1)) for value in values if left <= log10(value) <= right]
    for step in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000):
        places = range(ceil(left / unit / step) * step, floor(right / unit) + 1, step)
        if len(places) > 12:
            continue
        if kind == "log":
            yield [(place, number(10.0**place, 1)) for place in places]
        else:
            yield [(place * unit, f"{place}%" if kind == "share" else str(place)) for place in places]
