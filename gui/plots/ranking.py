"""Variables in order of importance, each with a bar and its figures."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from engine.arrays import Indices
from engine.picture.frame import Frame
from engine.picture.matrices import Ranking
from engine.text import number, shorten, tr
from gui.plots.canvas import Canvas
from gui.plots.paint import LEFT, RIGHT, draw_text, pen
from gui.theme import GAP, TIGHT, colour, font, theme

HEADING, FOOTNOTE, ROW, FIGURE_WIDTH, LENGTH_WIDTH = 20, 16, 20, 64, 52


class RankingPlot(Canvas):
    """It lists as many as fit. The wheel, or Up and Down, brings the rest."""

    def __init__(self, name: str) -> None:
        super().__init__(name, axes=False)
        self.ranking: Ranking | None = None
        self._first = 0

    def show_ranking(self, ranking: Ranking) -> None:
        self.ranking, self._first = ranking, 0
        self.show_message("")

    def show_nothing(self, message: str) -> None:
        self.ranking = None
        self.show_message(message)

    @property
    def listed(self) -> Indices:
        if self.ranking is None:
            return np.zeros(0, np.int64)
        order, room = self.ranking.order, self.frame.height - HEADING
        if len(order) * ROW <= room:
            return order
        return order[self._first : self._first + max(int((room - FOOTNOTE) // ROW), 1)]

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (ranking := self.ranking) is None:
            return
        listed, tokens = self.listed.tolist(), theme()
        names = [shorten(ranking.names[index]) for index in listed]
        left = min(max(map(painter.fontMetrics().horizontalAdvance, names)) + TIGHT + GAP, 0.34 * frame.width)
        start = left + len(ranking.figures) * FIGURE_WIDTH + 2 * GAP
        low, high = min(float(ranking.lengths.min()), 0), max(float(ranking.lengths.max()), 0)
        scale = max(frame.width - start - LENGTH_WIDTH - TIGHT, 1) / (high - low or 1)
        zero = start - low * scale
        painter.setPen(pen(tokens.border))
        painter.drawLine(QLineF(zero, HEADING, zero, HEADING + len(listed) * ROW))
        for line, (index, name) in enumerate(zip(listed, names, strict=True)):
            top, length = HEADING + line * ROW, float(ranking.lengths[index])
            draw_text(painter, QRectF(TIGHT, top, left - GAP, ROW), name, tokens.text)
            for slot, (_, values) in enumerate(ranking.figures):
                cell = QRectF(left + slot * FIGURE_WIDTH, top, FIGURE_WIDTH, ROW)
                draw_text(
                    painter, cell, number(float(values[index])), tokens.muted if slot else tokens.text, RIGHT
                )
            bar = QRectF(zero, top + 0.2 * ROW, length * scale, 0.6 * ROW).normalized()
            painter.fillRect(bar, colour(tokens.accent_fill if length >= 0 else tokens.hues[4], 0.9))
            figure = f"{length:z.2f}".replace("-", "−") if 0.1 < high - low < 100 else number(length, 2)
            draw_text(
                painter,
                QRectF(frame.width - LENGTH_WIDTH - TIGHT, top, LENGTH_WIDTH, ROW),
                figure,
                tokens.muted,
                RIGHT,
            )
        painter.setFont(font(11, strong=True))
        for slot, (title, _) in enumerate(ranking.figures):
            draw_text(
                painter,
                QRectF(left + slot * FIGURE_WIDTH, 0, FIGURE_WIDTH, HEADING),
                title,
                tokens.text,
                RIGHT,
            )
        draw_text(painter, QRectF(start, 0, frame.width - start, HEADING), ranking.title, tokens.text, LEFT)
        if len(listed) < len(ranking.order):
            painter.setFont(font(11))
            note = tr(
                "Strongest {first}–{last} of {all:,}; scroll for more",
                first=self._first + 1,
                last=self._first + len(listed),
                all=len(ranking.order),
            )
            draw_text(
                painter,
                QRectF(0, frame.height - FOOTNOTE, frame.width - TIGHT, FOOTNOTE),
                note,
                tokens.muted,
                RIGHT,
            )

    def tip_at(self, position: QPointF) -> str:
        listed, line = self.listed, int((position.y() - HEADING) // ROW)
        if self.ranking is None or not 0 <= line < len(listed):
            return ""
        index, figures = (
            int(listed[line]),
            [*self.ranking.figures, (self.ranking.title, self.ranking.lengths)],
        )
        lines = (f"{title}: {number(float(values[index]), 7)}" for title, values in figures)
        return "\n".join([self.ranking.names[index][:300], *lines])

    def wheeled(self, position: QPointF, notches: float) -> bool:
        if self.ranking:
            last_start = len(self.ranking.order) - len(self.listed)
            self._first = max(0, min(self._first - round(3 * notches), last_start))
            self.redraw()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.wheeled(QPointF(), 1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            event.ignore()
