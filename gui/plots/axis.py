"""A quiet axis that looks the same on screen and in a figure."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from gui.theme import SMALL_SIZE, font, theme


def clip_to(painter: QPainter, area: QRectF) -> None:
    """Qt's SVG writer keeps a clip after QPainter.restore, which would hide whatever came next."""
    painter.setClipRect(area, Qt.ClipOperation.ReplaceClip)


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(11), maxTickLevel=0, maxTextLevel=0, tickTextOffset=4, tickAlpha=255)
        self.setTickDensity(1.25)
        self.label.setFont(font(SMALL_SIZE))

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [text.replace("-", "−") for text in super().tickStrings(values, scale, spacing)]

    def paint(self, painter: QPainter, *_: Any) -> None:
        # AxisItem replays a QPicture, whose text comes out at the wrong size at any other resolution.
        painter.setFont(self.style["tickFont"])
        clip_to(painter, self.boundingRect().adjusted(-2, -2, 2, 2))
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def set_title(self, title: str) -> None:
        self.setLabel(html.escape(title), color=theme().text)
        self.showLabel(bool(title))
        # Only this centres the title, which would otherwise stay where the last one began.
        self.resizeEvent()
