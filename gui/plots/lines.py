"""The plot of a LineChart, whose reference line can be dragged to set a parameter."""

from collections.abc import Callable, Hashable
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPen

from engine.core.text import number, shorten, tr
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.present.charts.lines import LineChart, Series, Ticks
from gui.plots.canvas import Plot
from gui.plots.legend import LINE, draw_line_keys
from gui.plots.paint import HANDLE, draw_cut, draw_labels, pen, point_at, polyline
from gui.theme import GAP, TIGHT, font, theme, translucent

# In pixels: between the labels of two ticks, and the length under which a cut name could be any.
TICK_GAP, NARROWEST_NAME = 14, 72
# What one press of an arrow key does on a logarithmic axis.
KEY_FACTOR = 1.2
# Qt takes a far slower route for a jagged line of more points, unless it is one pixel wide.
LONGEST_THICK_LINE = 300
MOST_DOTS = 30


def _colour(series: Series) -> str:
    tokens = theme()
    if isinstance(series.colour, int):
        return tokens.hues[series.colour]
    faint = tokens.muted if series.style == "dashes" else tokens.faint
    return {"accent": tokens.accent_fill, "faint": faint, "danger": tokens.danger, "text": tokens.text}[
        series.colour
    ]


def _pen(series: Series, width: float) -> QPen:
    return pen(_colour(series), 1 if series.colour == "faint" else width, series.style == "dashes")


class LinePlot(Plot[LineChart]):
    """`act` is given the reference line's parameter, its new value, and the gesture that this is part of."""

    def __init__(self, name: str, act: Callable[[str, float, Hashable], object] = lambda *_: None) -> None:
        super().__init__(name)
        self.names: list[Box] = []
        self._act = act
        self._gesture: object = None
        # Where the user has put the reference line, until a chart comes that has it there.
        self._held: float | None = None
        # The chart that the axes were fitted to. They hold still under the pointer.
        self._fitted: LineChart | None = None
        self.box.sigResized.connect(self._place_ticks)

    def show_chart(self, chart: LineChart) -> None:
        super().show_chart(chart)
        if self._parameter:
            self.setAccessibleDescription(tr("Drag the line, or press Left and Right, to move it."))
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        fitted = self._fitted
        is_animated = (
            fitted and chart.x.limits and chart.y.limits and (fitted.x, fitted.y) == (chart.x, chart.y)
        )
        if self._gesture is None and not is_animated:
            self._held, self._fitted = None, chart
            self.x_axis.set_title(str(chart.x.title))
            self.y_axis.set_title(str(chart.y.title))
            self.set_margins(QMargins(0, TIGHT + (LINE if self._keys else 2), GAP + TIGHT, 0))
            self.show_range(*chart.extent())
            self._place_ticks()

    @property
    def _parameter(self) -> str:
        return self.chart.reference.parameter if self.chart and self.chart.reference else ""

    @property
    def _keys(self) -> list[Series]:
        chart = self.chart
        return [each for each in chart.series if str(each.name)] if chart and not chart.name_ends else []

    def _place_ticks(self) -> None:
        """Take the finest ticks whose labels stand well apart at this size."""
        if (chart := self._fitted) is None:
            return
        metrics, frame = QFontMetricsF(font(11)), self.frame

        def fit(ticks: Ticks, scale: float, size: Callable[[str], float]) -> bool:
            return all(
                (b - a) * scale - (size(one) + size(other)) / 2 >= TICK_GAP
                for (a, one), (b, other) in pairwise(ticks)
            )

        across = (
            t
            for t in chart.x.tick_choices(*chart.x_range)
            if fit(t, frame.x_scale, metrics.horizontalAdvance)
        )
        up = (
            t
            for t in chart.y.tick_choices(frame.bottom, frame.top)
            if fit(t, frame.y_scale, lambda _: metrics.height())
        )
        for axis, ticks in ((self.x_axis, next(across, None)), (self.y_axis, next(up, None))):
            axis.setTicks(None if ticks is None else [ticks])

    def _pixel(self, x: float, y: float | None = None) -> QPointF:
        assert self.chart is not None
        return point_at(
            self.frame, float(self.chart.x.position(x)), 0 if y is None else float(self.chart.y.position(y))
        )

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None:
            return
        if chart.y.kind != "log":
            painter.setPen(pen(theme().border))
            painter.drawLine(point_at(frame, frame.left, 0), point_at(frame, frame.right, 0))
        for series in reversed(chart.series):
            self._draw_series(painter, frame, chart, series)
        if chart.name_ends:
            self._draw_names(painter, frame, chart)
        if reference := chart.reference:
            text = str(reference.text) if self._value == reference.x else number(self._value, 3)
            movable = bool(reference.parameter) and not self.in_figure
            draw_cut(
                painter,
                frame,
                self._pixel(self._value + self._cut_offset).x(),
                text,
                movable,
                self.hasFocus(),
            )
        if chart.cursor is not None:
            self._draw_cursor(painter, frame, chart, chart.cursor)

    def _draw_series(self, painter: QPainter, frame: Frame, chart: LineChart, series: Series) -> None:
        if series.style == "bars":
            half = 0.4 * series.spacing
            for middle, height in zip(series.x.tolist(), series.y.tolist(), strict=True):
                bar = QRectF(point_at(frame, middle - half, height), point_at(frame, middle + half, 0))
                painter.fillRect(bar.normalized(), QColor(_colour(series)))
            return
        if series.band is not None:
            x, band = chart.x.position(series.x), chart.y.position(series.band)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(_colour(series), 0.16))
            painter.drawPolygon(polyline(frame, np.array([np.r_[x, x[::-1]], np.r_[band[0], band[1, ::-1]]])))
        x, y = series.decimated
        points = polyline(frame, np.array([chart.x.position(x), chart.y.position(y)]))
        painter.setPen(
            _pen(series, 2 if chart.cursor is not None else 1 if len(x) > LONGEST_THICK_LINE else 1.6)
        )
        painter.drawPolyline(points)
        painter.setBrush(QColor(theme().surface))
        if (series.style == "dots" and len(x) <= MOST_DOTS) or len(x) == 1:
            for point in points.toList():
                painter.drawEllipse(point, 2.4, 2.4)

    def _draw_names(self, painter: QPainter, frame: Frame, chart: LineChart) -> None:
        painter.setFont(font(11))
        room = int(max(point_at(frame, chart.x_range[0], 0).x() - GAP, NARROWEST_NAME))
        elide = painter.fontMetrics().elidedText
        ends = [
            (
                elide(shorten(str(each.name), 200), Qt.TextElideMode.ElideMiddle, room),
                self._pixel(each.x[-1], each.y[-1]),
                QPointF(-1, 0),
                _colour(each),
            )
            for each in chart.series
            if isinstance(each.colour, int)
        ]
        # The reference line's handle slides along the top.
        self.names = draw_labels(
            painter, frame, ends, [Box(0, 0, frame.width, HANDLE)] if chart.reference else []
        )

    def _draw_cursor(self, painter: QPainter, frame: Frame, chart: LineChart, cursor: float) -> None:
        x = self._pixel(cursor).x()
        painter.setPen(pen(translucent(theme().text, 0.45)))
        painter.drawLine(QLineF(x, 0, x, frame.height))
        painter.setPen(pen(theme().surface))
        for each in chart.series:
            if each.colour != "faint" and cursor <= each.x[-1]:
                painter.setBrush(QColor(_colour(each)))
                painter.drawEllipse(self._pixel(cursor, float(np.interp(cursor, each.x, each.y))), 4.5, 4.5)

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        painter.setFont(font(12))
        draw_line_keys(
            painter, QPointF(TIGHT, 0) - self.origin, [(str(each.name), _pen(each, 2)) for each in self._keys]
        )

    def tip_at(self, position: QPointF) -> str:
        if (chart := self.chart) is None or not chart.series:
            return ""

        def nearest(series: Series) -> tuple[float, int]:
            x, y = self.frame.to_pixels(chart.x.position(series.x), chart.y.position(series.y))
            distances = np.abs(x - position.x()) + np.abs(y - position.y()) * (series.style != "bars")
            return float(distances.min()), int(distances.argmin())

        series = min(chart.series, key=nearest)
        index = nearest(series)[1]
        if series.tips:
            return series.tips[index]
        values = [(chart.x.title, series.x[index]), (chart.y.title or tr("Value"), series.y[index])]
        lines = [tr("{what}: {why}", what=title, why=number(float(value), 6)) for title, value in values]
        return "\n".join(filter(None, [str(series.name)[:300], *lines]))

    # Moving the reference line.

    @property
    def _value(self) -> float:
        assert self.chart and self.chart.reference
        return self.chart.reference.x if self._held is None else self._held

    @property
    def _cut_offset(self) -> float:
        """A cut through bars lies after the last one kept."""
        series = self.chart.series if self.chart and self._parameter else ()
        return 0.5 * any(each.style == "bars" for each in series)

    def value_at(self, position: QPointF) -> float:
        """Return the x under a pixel, within the span of the data."""
        assert self.chart and self._fitted
        low, high = self._fitted.span
        return min(max(self.chart.x.value(self.frame.to_data(position.x(), 0.0)[0]), low), high)

    def _move_to(self, value: float) -> None:
        assert self.chart is not None
        value = max(round(value), 1) if self.chart.x.kind == "count" else float(f"{value:.3g}")
        if value != self._value:
            self._held = value
            self.redraw()
            self._act(self._parameter, value, self._gesture)

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if self._parameter and position.y() > HANDLE:
            self._move_to(self.value_at(position))

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        if self._parameter and event.buttons() & Qt.MouseButton.LeftButton:
            self._gesture = object()
            # The handle is wide, and the line should not jump to wherever it was grasped.
            self._grip = QPointF(
                position.x() - self._pixel(self._value).x() if position.y() <= HANDLE else 0, 0
            )

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self._gesture and self._parameter:
            self._move_to(self.value_at(position - self._grip))

    def drag_ended(self, position: QPointF) -> None:
        self._gesture = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if self.chart and self._parameter and step:
            moved = self._value * KEY_FACTOR**step if self.chart.x.kind == "log" else self._value + step
            low, high = self.chart.span
            self._move_to(min(max(moved, low), high))
        else:
            event.ignore()
