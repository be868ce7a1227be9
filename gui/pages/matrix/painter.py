"""The colours of the Matrix page, and drawing in the coordinates of the plane or of space."""

from itertools import starmap

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.core.arrays import Matrix, Vector
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.teach.matrices.geometry import clip_polygon, clip_segments, grid_step
from gui.plots.paint import draw_arrow, draw_labels, pen
from gui.theme import TEXT_SIZE, font, theme, translucent

# Places among the theme's hues.
COLUMN_HUES = (2, 4, 0)
_HUES = {"grid": 5, "area": 1, "flipped": 3, "eigen": 6, "image": 8, "figure": 0, "repeat": 8}
Colour = str | QColor
# Pixels drawn beyond the view, so that arrowheads and dots slide out of it.
MARGIN = 30.0
# More points than this are drawn small and square, which is far quicker.
MANY_POINTS = 700
LABEL_SIZE, LABEL_GAP = TEXT_SIZE + 1, 3


def hue(role: str) -> str:
    return theme().hues[_HUES[role]]


def grid_colour(strength: float = 1.0) -> QColor:
    role, opacity = ("grid", 0.75) if theme().name == "light" else ("figure", 0.5)
    return translucent(hue(role), opacity * strength)


def column_hue(index: int) -> str:
    return theme().hues[COLUMN_HUES[index]]


def text_scale(width: float) -> float:
    """Return the scale of text, which shrinks in a narrow view so as not to cover the picture."""
    return min(max(width / 620, 0.76), 1.0)


def step_in(frame: Frame) -> float:
    return grid_step(min(frame.right - frame.left, frame.top - frame.bottom))


class MapPainter:
    """Draws in the map's coordinates, with points in columns: (2 or 3, n).

    Shapes are clipped first, since Qt draws wrongly and slowly what reaches far outside the view.
    """

    def __init__(self, painter: QPainter, frame: Frame, camera: Camera) -> None:
        self.painter, self.frame, self._camera = painter, frame, camera
        self._box = np.full(2, -MARGIN), np.array([frame.width, frame.height]) + MARGIN
        self._labels: list[tuple[str, QPointF, QPointF, Colour]] = []
        self._minor_labels: list[tuple[str, QPointF, QPointF, Colour]] = []
        # Where labels may not go.
        self.taken: list[Box] = []
        self.step = step_in(frame)

    @property
    def radius(self) -> float:
        """Half of the shorter side of the view."""
        frame = self.frame
        return min(frame.right - frame.left, frame.top - frame.bottom) / 2

    @property
    def far(self) -> float:
        """A distance from the origin that is out of sight in every direction of the plane."""
        frame = self.frame
        return 2 * max(map(abs, (frame.left, frame.right, frame.bottom, frame.top)))

    def pixels(self, points: Matrix) -> Matrix:
        return np.array(self.frame.to_pixels(*self._camera.flatten(points)))

    def depth(self, points: Matrix) -> Vector:
        return np.asarray(self._camera.axes[2] @ points)

    def segments(
        self, starts: Matrix, ends: Matrix, color: Colour, width: float = 1, dashed: bool = False
    ) -> None:
        self._stroke(clip_segments(self.pixels(starts), self.pixels(ends), *self._box), color, width, dashed)

    def line(self, start: Vector, end: Vector, color: Colour, width: float = 1, dashed: bool = False) -> None:
        self.segments(start[:, None], end[:, None], color, width, dashed)

    def curve(self, points: Matrix, color: Colour, width: float = 1) -> None:
        self.segments(points[:, :-1], points[:, 1:], color, width)

    def outline(self, corners: Matrix, color: Colour, width: float = 1, dashed: bool = False) -> None:
        self.segments(corners, np.roll(corners, -1, axis=1), color, width, dashed)

    def fill(self, corners: Matrix, color: Colour) -> None:
        inside = clip_polygon(self.pixels(corners), *self._box)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(color))
        if inside.size:
            self.painter.drawPolygon(list(starmap(QPointF, inside.T.tolist())))

    def arrow(
        self, tip: Vector, color: Colour, width: float = 3, name: str = "", start: Vector | None = None
    ) -> None:
        ends = self.pixels(np.column_stack([0 * tip if start is None else start, tip]))
        seen = clip_segments(ends[:, :1], ends[:, 1:], *self._box)
        if not self._in_view(ends[:, 1]):
            self._stroke(seen, color, width, False)
            return
        head = QPointF(*ends[:, 1])
        for piece in seen.tolist():
            tail = max(
                QPointF(*piece[:2]), QPointF(*piece[2:]), key=lambda end: (end - head).manhattanLength()
            )
            draw_arrow(self.painter, tail, head, color, width)
        if name:
            self.label(name, tip, color, 5)

    def dot(self, point: Vector, color: Colour, radius: float = 3.5, border: Colour | None = None) -> None:
        if self._in_view(at := self.pixels(point)):
            self.painter.setPen(Qt.PenStyle.NoPen if border is None else pen(border, 1.2))
            self.painter.setBrush(QColor(color))
            self.painter.drawEllipse(QPointF(*at), radius, radius)

    def cloud(self, points: Matrix, color: Colour) -> None:
        x, y = self.pixels(points)
        seen = (x > 0) & (x < self.frame.width) & (y > 0) & (y < self.frame.height)
        stroke = pen(color, 2 if len(x) > MANY_POINTS else 5)
        self.painter.save()
        if len(x) > MANY_POINTS:
            stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.setPen(stroke)
        if seen.any():
            self.painter.drawPointsNp(x[seen], y[seen])
        self.painter.restore()

    def label(self, text: str, point: Vector, color: Colour, clear: float = 0, minor: bool = False) -> None:
        """Queue a label on the far side of a point from the origin. Minor labels are placed last."""
        at, origin = self.pixels(np.column_stack([point, 0 * point])).T
        if self._in_view(at):
            length = np.hypot(*(at - origin))
            away = QPointF(*(at - origin) / length) if length > 1 else QPointF(-0.7, 0.7)
            (self._minor_labels if minor else self._labels).append(
                (text, QPointF(*at) + away * clear, away, color)
            )

    def label_beside(self, text: str, point: Vector, color: Colour) -> None:
        """Queue a label above the line from the origin through a point."""
        at, origin = self.pixels(np.column_stack([point, 0 * point])).T
        if self._in_view(at) and (length := np.hypot(*(at - origin))) > 1:
            x, y = (at - origin) / length
            self._labels.append((text, QPointF(*at), QPointF(y, -x) * (1 if x >= 0 else -1), color))

    def keep_clear(self, point: Vector, radius: float) -> None:
        x, y = self.pixels(point)
        self.taken.append(Box(x - radius, y - radius, 2 * radius, 2 * radius))

    def edge_along(self, direction: Vector, inset: float) -> Vector | None:
        """Return the point, of a line through the origin, that is so many pixels from leaving the view."""
        frame, far = self.frame, self.far
        ends = self.pixels(np.column_stack([-far * direction, far * direction]))
        size = np.array([frame.width, frame.height])
        seen = clip_segments(ends[:, :1], ends[:, 1:], np.full(2, inset), size - inset)
        if not len(seen):
            return None
        points = np.array(frame.to_data(seen[0, ::2], seen[0, 1::2]))
        return np.asarray(points[:, (direction @ points).argmax()])

    def write_labels(self) -> None:
        taken, size, gap = list(self.taken), round(LABEL_SIZE * text_scale(self.frame.width)), LABEL_GAP
        for labels, face in ((self._labels, font(size, strong=True)), (self._minor_labels, font(size - 1))):
            self.painter.setFont(face)
            for label in labels:
                # Two labels that touch read as one.
                for left, top, width, height in draw_labels(self.painter, self.frame, [label], taken):
                    taken.append(Box(left - 2 * gap, top - gap, width + 4 * gap, height + 2 * gap))

    def _in_view(self, at: Vector) -> bool:
        return bool(-MARGIN <= at[0] <= self._box[1][0] and -MARGIN <= at[1] <= self._box[1][1])

    def _stroke(self, rows: Matrix, color: Colour, width: float, dashed: bool) -> None:
        stroke = pen(color, width, dashed)
        # Qt has a quick way to draw separate lines, but not with round ends.
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.painter.setPen(stroke)
        if len(rows):
            self.painter.drawLines(list(starmap(QLineF, rows.tolist())))
