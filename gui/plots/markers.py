"""Marker shapes, and drawing thousands of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPainterPath, QPixmap, QTransform

from engine.core.arrays import Indices, Vector
from gui.plots.paint import pen
from gui.theme import colour

# pyqtgraph's symbols, each with the size at which it looks as large as the circle.
# Seven against ten hues, so that seventy groups differ in one or the other.
SHAPES = (("o", 1.0), ("t1", 1.12), ("s", 0.88), ("d", 1.35), ("t", 1.12), ("+", 1.2), ("star", 1.45))


@dataclass(frozen=True)
class Marker:
    shape: int
    fill: str
    size: float
    outline: str
    opacity: float = 1.0
    # The width of the outline.
    rim: float = 0.7

    def path(self) -> QPainterPath:
        symbol, weight = SHAPES[self.shape % len(SHAPES)]
        return QTransform.fromScale(self.size * weight, self.size * weight).map(QPainterPath(Symbols[symbol]))

    def draw(self, painter: QPainter, centre: QPointF) -> None:
        painter.setPen(
            pen(colour(self.outline, 0.9 * self.opacity), self.rim) if self.size > 4.5 else Qt.PenStyle.NoPen
        )
        painter.setBrush(colour(self.fill, self.opacity))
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
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(kinds))
    # Centre, source rectangle, scale, rotation and opacity.
    fields = fragments.ndarray()
    fields[:] = 0, 0, 0, 0, side, side, 1 / scale, 1 / scale, 0, 1
    fields[:, 0], fields[:, 1], fields[:, 2] = x, y, kinds.astype(np.float64) * side
    painter.save()
    # Without it Qt copies each sprite to whole pixels, which is several times faster and sharper.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawPixmapFragments(*fragments.drawargs(), sheet)  # type: ignore[call-arg]
    painter.restore()
