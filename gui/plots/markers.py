"""Marker shapes, and drawing thousands of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPainterPath, QPixmap, QPolygonF, QTransform
from shiboken6 import wrapInstance

from engine.core.arrays import Indices, Vector
from gui.plots.paint import pen
from gui.theme import translucent


def _star(corners: int, radius: float, turn: float = 0.0, inner: float = 0.0) -> QPolygonF:
    """A regular polygon with a corner `turn` degrees from the top or, with an inner radius, a star."""
    radii = [radius, inner] * corners if inner else [radius] * corners
    points = np.multiply(radii, np.exp(1j * np.radians(turn - 90 + np.linspace(0, 360, len(radii), False))))
    return QPolygonF([QPointF(point.real, point.imag) for point in points.tolist()])


def _cross(reach: float, arm: float) -> QPolygonF:
    quarter = np.array([complex(-arm, -reach), complex(arm, -reach), complex(arm, -arm)])
    return QPolygonF(
        [QPointF(point.real, point.imag) for turns in range(4) for point in (quarter * 1j**turns).tolist()]
    )


# Each is sized to look as large as the circle, None, whose diameter is 1.
# They are named in engine/present/charts/style.py.
SHAPES = (
    None,
    _star(3, 0.68),
    _star(4, 0.62, 45),
    _star(4, 0.62),
    _star(3, 0.68, 180),
    _cross(0.6, 0.15),
    _star(5, 0.72, inner=0.3),
)


@dataclass(frozen=True)
class Marker:
    """How a point is drawn. `shape` is an index into SHAPES."""

    shape: int
    fill: str
    size: float
    outline: str
    opacity: float = 1.0
    # The width of the outline.
    rim: float = 0.7

    def path(self) -> QPainterPath:
        path = QPainterPath()
        if (corners := SHAPES[self.shape % len(SHAPES)]) is None:
            path.addEllipse(QPointF(), 0.5, 0.5)
        else:
            path.addPolygon(corners)
            path.closeSubpath()
        return QTransform.fromScale(self.size, self.size).map(path)

    def draw(self, painter: QPainter, centre: QPointF) -> None:
        painter.setPen(
            pen(translucent(self.outline, 0.9 * self.opacity), self.rim)
            if self.size > 4.5
            else Qt.PenStyle.NoPen
        )
        painter.setBrush(translucent(self.fill, self.opacity))
        painter.drawPath(self.path().translated(centre))


@lru_cache(maxsize=8)
def _sprites(markers: tuple[Marker, ...], scale: float) -> QPixmap:
    """Return the markers side by side, each in a square as high as the sheet."""
    side = ceil((1.5 * max(marker.size for marker in markers) + 3) * scale)
    sheet = QPixmap(side * len(markers), side)
    sheet.fill(Qt.GlobalColor.transparent)
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        for slot, marker in enumerate(markers):
            marker.draw(painter, QPointF(slot + 0.5, 0.5) * side / scale)
    return sheet


def draw_markers(painter: QPainter, x: Vector, y: Vector, kinds: Indices, markers: Sequence[Marker]) -> None:
    """Draw markers[kinds[i]] at each pixel position, in order."""
    if not len(kinds):
        return
    if painter.paintEngine().type() != QPaintEngine.Type.Raster:
        for kind, *centre in zip(kinds.tolist(), x.tolist(), y.tolist(), strict=True):
            markers[kind].draw(painter, QPointF(*centre))
        return
    scale = painter.deviceTransform().m11()
    sheet = _sprites(tuple(markers), scale)
    side = sheet.height()
    # Rows laid out as QPainter.PixmapFragment: centre, source rectangle, scale, rotation and opacity.
    fields = np.empty((len(kinds), 10))
    fields[:] = 0, 0, 0, 0, side, side, 1 / scale, 1 / scale, 0, 1
    fields[:, 0], fields[:, 1], fields[:, 2] = x, y, kinds.astype(np.float64) * side
    painter.save()
    # Without it Qt copies each sprite to whole pixels, which is several times faster and sharper.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawPixmapFragments(wrapInstance(fields.ctypes.data, QPainter.PixmapFragment), len(fields), sheet)  # type: ignore[arg-type]
    painter.restore()
