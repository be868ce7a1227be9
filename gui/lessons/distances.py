"""The simulation of distances between random points in more and more dimensions."""

from itertools import combinations, product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from engine.core.arrays import Matrix, Vector
from engine.core.text import tr, trn
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame
from engine.present.charts.lines import LineChart, Scale, Series
from engine.teach.lessons.distances import DIMENSIONS, MOST_DIMENSIONS, MOST_PAIRED, POINTS, RandomPoints
from gui.lessons.widgets import DiscreteSlider, Readout
from gui.pages.base import Page
from gui.pages.settings import DistancesSettings
from gui.plots.canvas import Canvas
from gui.plots.lines import LinePlot
from gui.plots.markers import Marker, draw_markers
from gui.plots.paint import CENTRE, RIGHT, draw_text, pen
from gui.session import Session
from gui.theme import GAP, PAD, WIDE, font, theme
from gui.widgets.controls import label
from gui.widgets.layouts import card, column, row, titled

Key = Qt.Key
_TURNS = {
    int(Key.Key_Left): (-10, 0),
    int(Key.Key_Right): (10, 0),
    int(Key.Key_Up): (0, -10),
    int(Key.Key_Down): (0, 10),
}


class PointsPlot(Canvas):
    """Draws points on a line, in a square, in a rotatable cube, or as a scatter-plot matrix."""

    def __init__(self) -> None:
        super().__init__(tr("Fifty random points"), axes=False)
        self.setAccessibleDescription(tr("Drag, or press the arrow keys, to turn the cube."))
        self.subject, self.camera = "", Camera()
        self.points: Matrix = np.zeros((1, POINTS))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        painter.setFont(font(11))
        draw_text(
            painter, QRectF(0, frame.height - 16, frame.width, 16), self.figure_note(), theme().muted, CENTRE
        )
        side = min(frame.width, frame.height - WIDE) - GAP
        area = QRectF((frame.width - side) / 2, (frame.height - WIDE - side) / 2, side, side)
        (self._draw_box if len(self.points) <= 3 else self._draw_pairs)(painter, area)

    def figure_note(self) -> str:
        count = len(self.points)
        if count > MOST_PAIRED:
            return tr("The first {shown} of {n:,} coordinates, two at a time", shown=MOST_PAIRED, n=count)
        notes = {1: tr("On a line of length 1"), 2: tr("In a square of side 1"), 3: tr("In a cube of side 1")}
        return notes.get(count) or tr("Each of the {n} pairs of coordinates", n=count * (count - 1) // 2)

    def _draw_box(self, painter: QPainter, area: QRectF) -> None:
        count = len(self.points)

        def pixels(points: Matrix) -> Matrix:
            flat = self.camera.flatten(
                np.vstack([points - 0.5, np.zeros((int(count == 1), points.shape[1]))])
            )
            scale = area.width() * (0.57 if count == 3 else 0.94)
            return np.array([area.center().x() + scale * flat[0], area.center().y() - scale * flat[1]])

        painter.setPen(pen(theme().faint, 1.4))
        for ends in combinations(product((0, 1), repeat=count), 2):
            if np.abs(np.subtract(*ends)).sum() == 1:
                painter.drawLine(QLineF(*pixels(np.transpose(ends)).T.ravel().tolist()))
        x, y = pixels(self.points)
        _draw_dots(painter, x, y, 9)

    def _draw_pairs(self, painter: QPainter, area: QRectF) -> None:
        points = self.points[:MOST_PAIRED]
        area = area.adjusted(18, 0, 0, -18)
        cell = area.width() / (len(points) - 1)
        inner, across, up = cell - max(cell / 14, 2), [], []
        painter.setFont(font(10))
        for first, second in combinations(range(len(points)), 2):
            box = QRectF(area.left() + first * cell, area.top() + (second - 1) * cell, inner, inner)
            painter.fillRect(box, QColor(theme().grid))
            across.append(box.left() + inner * (0.04 + 0.92 * points[first]))
            up.append(box.bottom() - inner * (0.04 + 0.92 * points[second]))
        for index in range(len(points) - 1):
            left = QRectF(area.left() - 22, area.top() + index * cell, 18, inner)
            draw_text(painter, left, str(index + 2), theme().muted, RIGHT)
            below = QRectF(area.left() + index * cell - 4, area.bottom(), inner + 8, 14)
            draw_text(painter, below, str(index + 1), theme().muted, CENTRE)
        _draw_dots(painter, np.concatenate(across), np.concatenate(up), float(np.clip(cell / 22, 1.5, 6)))

    def dragged(self, position: QPointF, step: QPointF) -> None:
        self.camera = self.camera.dragged(step.x(), step.y())
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(event.key() in _TURNS)
        self.dragged(QPointF(), QPointF(*_TURNS.get(event.key(), (0, 0))))


def _draw_dots(painter: QPainter, x: Vector, y: Vector, size: float) -> None:
    draw_markers(
        painter, x, y, np.zeros(len(x), int), [Marker(0, theme().hues[0], size, theme().surface, 0.85)]
    )


class DistancesPage(Page[DistancesSettings]):
    """Shows how the distances between random points become alike as dimensions are added."""

    Settings = DistancesSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.points, self.histogram = PointsPlot(), LinePlot(tr("Distances between the points"))
        self.ratios = LinePlot(tr("Ratio of the nearest to the farthest distance"))
        self.histogram.subject = self.ratios.subject = ""
        self.slider = DiscreteSlider(
            tr("Dimensions"),
            tr("Give the same points more coordinates"),
            DIMENSIONS,
            lambda count: self.store.set(tr("Dimensions").lower(), self, dimensions=int(count)),
        )
        self._count = label("", "heading")
        self._count.setFixedWidth(124)
        self.nearest = Readout(tr("Nearest neighbour"), tr("The distance to it, averaged over the 50 points"))
        self.farthest = Readout(tr("Farthest point"), tr("The distance to it, averaged over the 50 points"))
        self.ratio = Readout(tr("Nearest ÷ farthest"), tr("At 1, every point is as far as every other"))
        controls = row(label(tr("Dimensions"), "muted"), (self.slider, 1), self._count, gap=PAD)
        right = column(
            card(row(self.nearest, self.farthest, self.ratio)),
            (titled(self.histogram.accessibleName(), tr("All 1,225 pairs of points"), self.histogram), 1),
            (card(self.ratios), 1),
        )
        left = titled(
            self.points.accessibleName(), tr("Each coordinate is random between 0 and 1"), self.points
        )
        self.setLayout(column(card(controls, margin=GAP + 2), (row((left, 4), (right, 3)), 1)))

    def show_settings(self) -> None:
        count, sample = self.settings.dimensions, RandomPoints(self.settings.draw)
        self.slider.show_value(count)
        self._count.setText(trn("{n:,} dimension", "{n:,} dimensions", count))
        self.points.points = sample.points(count)
        self.points.redraw()
        edges, shares = sample.histogram(count)
        bars = Series(edges[1:] - edges[1] / 2, shares, colour=0, style="bars")
        up = Scale(tr("% of the pairs"), "share", (0, max(1.08 * float(shares.max()), 0.12)))
        self.histogram.show_chart(LineChart(Scale(tr("Distance ÷ mean distance")), up, [bars]))
        self.nearest.value.setText(f"{sample.nearest(count):.3f}")
        self.farthest.value.setText(f"{sample.farthest(count):.3f}")
        self.ratio.value.setText(f"{sample.ratio(count):.3f}")
        # The line grows with the slider, so that it does not give away what comes next.
        passed = [*(stop for stop in DIMENSIONS if stop < count), count]
        ratios = Series(np.array(passed), np.array([*map(sample.ratio, passed)]), tr("Nearest ÷ farthest"), 0)
        across = Scale(tr("Dimensions"), "log", (1, MOST_DIMENSIONS))
        up = Scale(tr("Ratio"), limits=(-0.03, 1.03))
        self.ratios.show_chart(LineChart(across, up, [ratios], cursor=count))
