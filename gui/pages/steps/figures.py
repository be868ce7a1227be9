"""What the page's plots draw over their points: the ellipse, the eigenvectors, residuals and a ring."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter

from engine.core.arrays import Matrix, Vector
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame
from engine.teach.steps.scene import rings
from gui.plots.paint import draw_arrow, draw_labels, pen, point_at, polyline
from gui.theme import SMALL_SIZE, colour, font, theme

# More lines than this would hide the cloud.
MOST_RESIDUALS = 350


def draw_ellipse(painter: QPainter, frame: Frame, camera: Camera, centre: Vector, axes: Matrix) -> None:
    """At one standard deviation, and in a flat view at two as well."""
    for size in (1, 2) if len(axes) == 2 else (1,):
        painter.setPen(pen(colour(theme().text, 0.75 if size == 1 else 0.35), 1.3, dashed=size == 2))
        painter.setBrush(colour(theme().accent, 0.07) if size == 1 else Qt.BrushStyle.NoBrush)
        for ring in rings(size * axes):
            painter.drawPolygon(polyline(frame, camera.flatten(centre[:, None] + ring)))


def draw_eigenvectors(
    painter: QPainter, frame: Frame, camera: Camera, centre: Vector, axes: Matrix, names: Sequence[str]
) -> None:
    start, tokens, labels = point_at(frame, *camera.flatten(centre)), theme(), []
    for name, tip in zip(names, camera.flatten(centre[:, None] + axes).T, strict=True):
        end = point_at(frame, *tip)
        draw_arrow(painter, start, end, tokens.text, 2.2)
        if (end - start).manhattanLength() > 1:
            labels.append((name, end, end - start, tokens.text))
    painter.setFont(font(SMALL_SIZE, strong=True))
    draw_labels(painter, frame, labels)


def draw_residuals(painter: QPainter, frame: Frame, before: Matrix, after: Matrix, ringed: bool) -> None:
    """Join flat points, (2, n), to where they dropped. `ringed` marks where they were."""
    step = -(-before.shape[1] // MOST_RESIDUALS)
    starts, ends = (polyline(frame, points[:, ::step]).toList() for points in (before, after))
    few = len(starts) <= 40
    painter.setPen(pen(colour(theme().danger, 0.85 if few else 0.4), 1.4 if few else 1))
    painter.drawLines(list(map(QLineF, starts, ends)))
    if ringed:
        painter.setPen(pen(colour(theme().muted, 0.9 if few else 0.55)))
        # Filled, they would hide the points that they have dropped onto.
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for start in starts:
            painter.drawEllipse(start, 3.5 if few else 2, 3.5 if few else 2)


def draw_ring(painter: QPainter, frame: Frame, point: Vector) -> None:
    painter.setPen(pen(theme().accent, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(point_at(frame, *point), 8, 8)
