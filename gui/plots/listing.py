"""A plot with a line for each variable, of which there may be more than fit."""

from collections.abc import Container, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from engine.core.arrays import Indices
from engine.core.text import shorten, tr
from engine.present.charts.frame import Frame
from gui.plots.canvas import C, Plot
from gui.plots.paint import FOOTNOTE, draw_footnote, draw_name
from gui.theme import GAP, TIGHT, theme

HEADING = 20


class ListPlot(Plot[C]):
    """A plot with a row for each variable. It lists as many as fit, and scrolls to the rest."""

    def __init__(self, name: str, lowest_row: int) -> None:
        super().__init__(name, axes=False)
        self._lowest_row = lowest_row
        self.rank(np.zeros(0, np.int64))

    def rank(self, order: Indices) -> None:
        self._order, self._first = order, 0

    @property
    def listed(self) -> Indices:
        """The variables in view."""
        room = self.frame.height - HEADING
        if len(self._order) * self._lowest_row <= room:
            return self._order
        return self._order[self._first : self._first + max(int((room - FOOTNOTE) // self._lowest_row), 1)]

    @property
    def is_partial(self) -> bool:
        return len(self.listed) < len(self._order)

    def draw_names(
        self,
        painter: QPainter,
        names: Sequence[str],
        height: float,
        faint: Container[int] = (),
        most: float = 0.4,
    ) -> float:
        """Write the names of those listed, in at most a share of the width. Return where the rest begins."""
        shown, tokens = {index: shorten(names[index], 80) for index in self.listed.tolist()}, theme()
        widest = max(map(painter.fontMetrics().horizontalAdvance, shown.values()))
        left = min(widest + TIGHT + GAP, most * self.frame.width)
        for line, (index, name) in enumerate(shown.items()):
            area = QRectF(TIGHT, HEADING + line * height, left - GAP, height)
            draw_name(painter, area, name, tokens.muted if index in faint else tokens.text)
        return left

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        if not self.is_partial:
            return
        place = {"first": self._first + 1, "last": self._first + len(self.listed), "all": len(self._order)}
        if self.in_figure:
            note = tr("Strongest {first}–{last} of {all:,}", **place)
        else:
            note = tr("Strongest {first}–{last} of {all:,}; scroll for more", **place)
        draw_footnote(painter, frame, note)

    def wheeled(self, position: QPointF, notches: float) -> bool:
        self._first = max(0, min(self._first - round(3 * notches), len(self._order) - len(self.listed)))
        self.redraw()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.wheeled(QPointF(), 1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            event.ignore()
