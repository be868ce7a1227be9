"""Drawing in the coordinates of the plane or of space, however far they reach beyond the view."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.core.arrays import Matrix, Vector
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.teach.matrices.clipping import clipped_pieces, clipped_polygon
from gui.plots.paint import draw_arrow, draw_labels, pen
from gui.theme import TEXT_SIZE, font

Ink = str | QColor
MARGIN = 30.0
LABEL_SIZE, LABEL_GAP = TEXT_SIZE + 1, 3


def lettering(width: float) -> float:
    """Words shrink in a narrow view, as one magnified for a projector is, to leave room for the picture."""
    return min(max(width / 620, 0.76), 1.0)


class Brush:
    """Points are columns: (2 or 3, n)."""

    def __init__(self, painter: QPainter, frame: Frame, camera: Camera) -> None:
        self.painter, self.frame, self._axes = painter, frame, camera.axes
        self._box = np.full(2, -MARGIN), np.array([frame.width, frame.height]) + MARGIN
        self._labels: list[tuple[str, QPointF, QPointF, Ink]] = []
        self._names: list[tuple[str, QPointF, QPointF, Ink]] = []
        # Where labels may not go.
        self.taken: list[Box] = []

    @property
    def reach(self) -> float:
        """Half of the shorter side of the view."""
        frame = self.frame
        return min(frame.right - frame.left, frame.top - frame.bottom) / 2

    @property
    def far(self) -> float:
        """A distance from the origin that is out of sight in every direction of the plane."""
        frame = self.frame
        return 2 * max(map(abs, (frame.left, frame.right, frame.bottom, frame.top)))

    def pixels(self, points: Matrix) -> Matrix:
        flat = self._axes[:2] @ points if len(points) == 3 else points
        return np.array(self.frame.to_pixels(flat[0], flat[1]))

    def nearness(self, points: Matrix) -> Vector:
        return np.asarray(self._axes[2] @ points)

    def pieces(self, starts: Matrix, ends: Matrix, ink: Ink, width: float = 1, dashed: bool = False) -> None:
        self._stroke(clipped_pieces(self.pixels(starts), self.pixels(ends), *self._box), ink, width, dashed)

    def line(self, start: Vector, end: Vector, ink: Ink, width: float = 1, dashed: bool = False) -> None:
        self.pieces(start[:, None], end[:, None], ink, width, dashed)

    def curve(self, points: Matrix, ink: Ink, width: float = 1) -> None:
        self.pieces(points[:, :-1], points[:, 1:], ink, width)

    def outline(self, corners: Matrix, ink: Ink, width: float = 1, dashed: bool = False) -> None:
        self.pieces(corners, np.roll(corners, -1, axis=1), ink, width, dashed)

    def fill(self, corners: Matrix, ink: Ink) -> None:
        inside = clipped_polygon(self.pixels(corners), *self._box)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(ink))
        if inside.size:
            self.painter.drawPolygon(list(starmap(QPointF, inside.T.tolist())))

    def arrow(
        self, tip: Vector, ink: Ink, width: float = 3, name: str = "", start: Vector | None = None
    ) -> None:
        ends = self.pixels(np.column_stack([0 * tip if start is None else start, tip]))
        seen = clipped_pieces(ends[:, :1], ends[:, 1:], *self._box)
        if not self._sees(ends[:, 1]):
            self._stroke(seen, ink, width, False)
            return
        head = QPointF(*ends[:, 1])
        for piece in seen.tolist():
            tail = max(
                QPointF(*piece[:2]), QPointF(*piece[2:]), key=lambda end: (end - head).manhattanLength()
            )
            draw_arrow(self.painter, tail, head, ink, width)
        if name:
            self.label(name, tip, ink, 5)

    def dot(self, point: Vector, ink: Ink, radius: float = 3.5) -> None:
        if self._sees(at := self.pixels(point)):
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(ink))
            self.painter.drawEllipse(QPointF(*at), radius, radius)

    def ring(self, point: Vector, ink: Ink, wash: Ink, radius: float) -> None:
        if self._sees(at := self.pixels(point)):
            self.painter.setPen(pen(ink, 1.2))
            self.painter.setBrush(QColor(wash))
            self.painter.drawEllipse(QPointF(*at), radius, radius)

    def cloud(self, points: Matrix, ink: Ink, side: float) -> None:
        x, y = self.pixels(points)
        seen = (x > 0) & (x < self.frame.width) & (y > 0) & (y < self.frame.height)
        stroke = pen(ink, side)
        self.painter.save()
        if len(x) > 700:
            # So many small dots look the same with hard square edges, which are far quicker.
            stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.setPen(stroke)
        if seen.any():
            self.painter.drawPointsNp(x[seen], y[seen])
        self.painter.restore()

    def label(self, text: str, point: Vector, ink: Ink, clear: float = 0, minor: bool = False) -> None:
        """Ask for a label on the far side of a point from the origin. Minor ones give way to the rest."""
        at, origin = self.pixels(np.column_stack([point, 0 * point])).T
        if self._sees(at):
            length = np.hypot(*(at - origin))
            away = QPointF(*(at - origin) / length) if length > 1 else QPointF(-0.7, 0.7)
            (self._names if minor else self._labels).append((text, QPointF(*at) + away * clear, away, ink))

    def label_beside(self, text: str, point: Vector, ink: Ink) -> None:
        """Ask for a label above the line through a point, where the line does not run through it."""
        at, origin = self.pixels(np.column_stack([point, 0 * point])).T
        if self._sees(at) and (length := np.hypot(*(at - origin))) > 1:
            x, y = (at - origin) / length
            self._labels.append((text, QPointF(*at), QPointF(y, -x) * (1 if x >= 0 else -1), ink))

    def keep_clear(self, point: Vector, radius: float) -> None:
        x, y = self.pixels(point)
        self.taken.append(Box(x - radius, y - radius, 2 * radius, 2 * radius))

    def edge_along(self, direction: Vector, inset: float) -> Vector | None:
        """Return the point, of a line through the origin, that is so many pixels from leaving the view."""
        frame, far = self.frame, self.far
        ends = self.pixels(np.column_stack([-far * direction, far * direction]))
        size = np.array([frame.width, frame.height])
        seen = clipped_pieces(ends[:, :1], ends[:, 1:], np.full(2, inset), size - inset)
        if not len(seen):
            return None
        points = np.array(frame.to_data(seen[0, ::2], seen[0, 1::2]))
        return np.asarray(points[:, (direction @ points).argmax()])

    def write_labels(self) -> None:
        taken, size, gap = list(self.taken), round(LABEL_SIZE * lettering(self.frame.width)), LABEL_GAP
        for labels, face in ((self._labels, font(size, strong=True)), (self._names, font(size - 1))):
            self.painter.setFont(face)
            for wish in labels:
                # Two labels that touch read as one.
                for left, top, width, height in draw_labels(self.painter, self.frame, [wish], taken):
                    taken.append(Box(left - 2 * gap, top - gap, width + 4 * gap, height + 2 * gap))

    def _sees(self, at: Vector) -> bool:
        return bool(-MARGIN <= at[0] <= self._box[1][0] and -MARGIN <= at[1] <= self._box[1][1])

    def _stroke(self, rows: Matrix, ink: Ink, width: float, dashed: bool) -> None:
        stroke = pen(ink, width, dashed)
        # Qt has a quick way to draw separate lines, but not with round ends.
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.painter.setPen(stroke)
        lines: Sequence[QLineF] = list(starmap(QLineF, rows.tolist()))
        if lines:
            self.painter.drawLines(lines)
