"""One side of the gradient descent: the contours of the error, the path over them, and how it ends."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Vector
from engine.core.text import number, shorten, tr
from engine.present.charts.frame import Frame
from engine.present.charts.lines import Series
from engine.teach.lessons.descent import MOST_STEPS, Bowl
from gui.lessons.parts import Figure
from gui.plots.canvas import Canvas
from gui.plots.paint import RIGHT, draw_labels, draw_text, pen, point_at, polyline
from gui.theme import TIGHT, colour, font, theme
from gui.widgets.controls import label, styled
from gui.widgets.layouts import card, column, row

CONTOURS = (4, 2.6, 1.7, 1, 0.55, 0.25, 0.08, 0.01)


class ContourPlot(Canvas):
    def __init__(self, name: str, hue: int) -> None:
        super().__init__(name)
        self.subject, self._hue = "", hue
        self.bowl: Bowl | None = None
        self.path = np.zeros((2, 1))
        self.box.sigResized.connect(self._fit)

    def show_bowl(self, bowl: Bowl, names: tuple[str, str]) -> None:
        self.bowl = bowl
        for axis, name in zip((self.x_axis, self.y_axis), names, strict=True):
            axis.set_title(tr("Weight of {name}", name=shorten(name, 24)))
        self.show_message("")
        self._fit()

    def _fit(self) -> None:
        if self.bowl:
            self.show_range(*self.bowl.view(self.frame.width / self.frame.height))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (bowl := self.bowl) is None:
            return
        tokens = theme()
        painter.setPen(pen(colour(tokens.muted, 0.45)))
        painter.setBrush(colour(tokens.muted, 0.045))
        for share in CONTOURS:
            painter.drawPolygon(polyline(frame, bowl.contour(share)))
        points = polyline(frame, self.path)
        painter.setPen(pen(tokens.hues[self._hue], 1))
        painter.drawPolyline(points)
        painter.setBrush(QColor(tokens.hues[self._hue]))
        for point in points.toList()[:40]:
            painter.drawEllipse(point, 1.8, 1.8)
        painter.setPen(pen(tokens.surface, 1.2))
        painter.drawEllipse(points.last(), 5.5, 5.5)
        best, start = point_at(frame, *bowl.best), point_at(frame, 0, 0)
        painter.setPen(pen(tokens.text, 1.6))
        for arm in (QPointF(4, 4), QPointF(4, -4)):
            painter.drawLine(best - arm, best + arm)
        away = best - start
        draw_labels(
            painter, frame, [(tr("best"), best, away, tokens.text), (tr("start"), start, -away, tokens.text)]
        )
        painter.setFont(font(11))
        note = QRectF(0, frame.height - 18, frame.width - TIGHT, 16)
        draw_text(painter, note, self.figure_note(), tokens.muted, RIGHT)

    def figure_note(self) -> str:
        stretch = max(ratio := self.frame.y_scale / self.frame.x_scale, 1 / ratio)
        return tr("Drawn {n}× wider than the valley is", n=number(stretch, 2)) if stretch > 1.05 else ""


class Valley(QWidget):
    def __init__(self, title: str, hue: int, *tools: QWidget) -> None:
        super().__init__()
        self._title, self._hue = title, hue
        self.plot = ContourPlot(title, hue)
        self.condition = Figure(
            tr("Condition number"),
            tr("The steepest curvature of the error over the flattest; 1 is a round bowl"),
        )
        self.verdict = Figure(tr("Steps to arrive"), tr("Until 99.9% of the error that can go has gone"))
        heading = label(title, "heading")
        heading.setIndent(TIGHT)
        heading.setMinimumHeight(28)
        figures = row((self.condition, 1), (self.verdict, 1))
        self.setLayout(column(card(row((heading, 1), *tools), (self.plot, 1), figures, gap=2)))

    def refuse(self, cause: str) -> None:
        self.plot.bowl = None
        self.plot.show_message(cause)
        for figure in (self.condition, self.verdict):
            styled(figure.value, "title").setText("–")

    def descend(self, rate: float, steps: Vector) -> list[Series]:
        """Show the path through these steps, and return the line of its errors if there is one."""
        if (bowl := self.plot.bowl) is None:
            return []
        self.plot.path = bowl.path_in_sight(rate, steps)
        self.plot.redraw()
        # The verdict waits for the descent, so that it does not spoil a prediction.
        needed, diverges = bowl.steps_needed(rate), rate >= bowl.fastest and steps[-1] > 0
        if diverges:
            verdict = tr("Never: it diverges")
        elif needed is not None and steps[-1] >= needed:
            verdict = f"{needed:,}"
        else:
            verdict = tr("Over a million") if steps[-1] == MOST_STEPS else "…"
        self.condition.value.setText(number(bowl.condition, 3))
        if verdict != self.verdict.value.text():
            styled(self.verdict.value, "title-error" if diverges else "title").setText(verdict)
        return [Series(steps, bowl.errors_in_range(rate, steps), self._title, self._hue)]
