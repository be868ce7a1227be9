"""Weights or loadings along a spectrum."""

import numpy as np
from PySide6.QtCore import QPointF

from engine.core.text import listing, number, shorten, tr
from engine.present.charts.matrices import Curves
from engine.present.methods.charts import Line, Lines
from gui.plots.lines import LinePlot


class CurvePlot(LinePlot):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.curves: Curves | None = None

    def show_curves(self, curves: Curves) -> None:
        self.curves = curves
        partial = tr(
            "Position in the spectrum (not drawn: {names})",
            names=listing([shorten(name, 14) for name in curves.left_out], 2),
        )
        across = partial if curves.left_out else tr("Position in the spectrum, from the column names")
        named = zip(curves.traces, curves.names, strict=True)
        lines = [Line(trace[0], trace[1], name, hue) for hue, (trace, name) in enumerate(named)]
        self.show_chart(Lines("", "", across, curves.title, lines, from_zero=True))

    def tip_at(self, position: QPointF) -> str:
        if (curves := self.curves) is None:
            return ""
        at = int(np.abs(curves.positions - self.frame.to_data(position.x(), position.y())[0]).argmin())
        figures = zip(curves.names, curves.values[at].tolist(), strict=True)
        return "\n".join(
            [number(curves.positions[at], 7), *(f"{name}: {number(value)}" for name, value in figures)]
        )
