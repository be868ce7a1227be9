"""Weights or loadings along a spectrum."""

import numpy as np
from PySide6.QtCore import QMargins, QPointF
from PySide6.QtGui import QPainter

from engine.picture.frame import Frame
from engine.picture.matrices import Curves
from engine.text import listing, number, shorten, tr
from gui.plots.canvas import Canvas
from gui.plots.keys import LINE, draw_line_keys
from gui.plots.paint import draw_zero_lines, pen, polyline
from gui.theme import GAP, TIGHT, theme


class CurvePlot(Canvas):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.curves: Curves | None = None
        self.set_margins(QMargins(0, LINE + GAP, GAP, 0))

    def show_curves(self, curves: Curves) -> None:
        self.curves = curves
        partial = tr(
            "Position in the spectrum (not drawn: {names})",
            names=listing([shorten(name, 14) for name in curves.left_out], 2),
        )
        self.x_axis.set_title(
            partial if curves.left_out else tr("Position in the spectrum, from the column names")
        )
        self.y_axis.set_title(curves.title)
        low, high = min(float(curves.values.min()), 0), max(float(curves.values.max()), 0)
        margin = 0.05 * (high - low)
        self.show_range((curves.positions[0], curves.positions[-1]), (low - margin, high + margin))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        draw_zero_lines(painter, frame)
        for index, trace in reversed(list(enumerate(self.curves.traces if self.curves else ()))):
            # Qt takes a far slower route for a jagged line of more than one pixel's width.
            painter.setPen(pen(theme().hues[index], 1.5 if trace.shape[1] < 150 else 1))
            painter.drawPolyline(polyline(frame, trace))

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        if self.curves:
            lines = [(name, pen(theme().hues[index], 2)) for index, name in enumerate(self.curves.names)]
            draw_line_keys(painter, QPointF(TIGHT, 0) - self.origin, lines)

    def tip_at(self, position: QPointF) -> str:
        if (curves := self.curves) is None:
            return ""
        at = int(np.abs(curves.positions - self.frame.to_data(position.x(), position.y())[0]).argmin())
        figures = zip(curves.names, curves.values[at].tolist(), strict=True)
        return "\n".join(
            [number(curves.positions[at], 7), *(f"{name}: {number(value)}" for name, value in figures)]
        )
