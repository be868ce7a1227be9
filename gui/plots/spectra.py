"""The plot of a SpectraChart, on which a range of the spectrum can be dragged."""

from math import ceil, log10

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from engine.present.charts.frame import Frame
from engine.present.charts.lines import LineChart, Range, Series
from engine.present.charts.variables import SpectraChart
from gui.plots.lines import LinePlot
from gui.plots.paint import draw_cut, pen, point_at, polyline
from gui.plots.points import palette_of
from gui.theme import theme, translucent

# In pixels: how near to an end of the range a drag takes hold of it, and the least that it moves by.
GRIP, LEAST_MOVE = 14, 2


class SpectraPlot(LinePlot):
    """A drag marks out a range, or moves one of its ends. The ends snap to round numbers."""

    # With the two ends, when the button comes up.
    range_dragged = Signal(float, float)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        self.kept: Range | None = None
        # The end that stays where it is during a drag.
        self._anchor: float | None = None

    def show_range_kept(self, kept: Range | None) -> None:
        if self._anchor is None:
            self.kept = kept
            self.redraw()

    @property
    def _keys(self) -> list[Series]:
        return []

    def _within(self, chart: LineChart) -> list[float]:
        return list(np.clip(self.kept, *chart.span)) if self.kept else []

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if not isinstance(chart := self.chart, SpectraChart):
            return
        tokens, colouring = theme(), chart.colouring
        palette = palette_of(colouring)
        for series, which in zip(chart.series, colouring.classes.tolist(), strict=True):
            painter.setPen(pen(translucent(palette[colouring.colour_of[which]], 0.6)))
            painter.drawPolyline(polyline(frame, series.decimated))
        for end, edge in zip(self._within(chart), (0, frame.width), strict=False):
            at = point_at(frame, end, 0).x()
            painter.fillRect(
                QRectF(at, 0, edge - at, frame.height).normalized(), translucent(tokens.surface, 0.7)
            )
        for end in self._within(chart):
            draw_cut(painter, frame, point_at(frame, end, 0).x(), f"{end:g}", not self.in_figure, False)

    def _snapped(self, position: QPointF) -> float:
        unit = 10.0 ** ceil(log10(LEAST_MOVE / self.frame.x_scale))
        return float(f"{round(self.value_at(position) / unit) * unit:.12g}")

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        if self.chart and event.buttons() & Qt.MouseButton.LeftButton:
            ends = self._within(self.chart)
            gaps = [abs(point_at(self.frame, end, 0).x() - position.x()) for end in ends]
            held = gaps and min(gaps) <= GRIP
            self._anchor = float(ends[gaps.index(max(gaps))]) if held else self._snapped(position)

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self.chart and self._anchor is not None:
            end = self._snapped(position)
            self.kept = min(self._anchor, end), max(self._anchor, end)
            self.redraw()

    def drag_ended(self, position: QPointF) -> None:
        was_dragged, self._anchor = self._anchor is not None, None
        if was_dragged and self.kept:
            self.range_dragged.emit(*self.kept)
