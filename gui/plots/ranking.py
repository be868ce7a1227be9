"""Variables in order of importance, each with a bar and its figures."""

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.core.text import number
from engine.present.charts.frame import Frame
from engine.present.charts.matrices import Ranking, figure
from gui.plots.listing import HEADING, Listing, draw_bar
from gui.plots.paint import LEFT, RIGHT, draw_text, pen
from gui.theme import GAP, PAD, TIGHT, font, theme

ROW, LENGTH_WIDTH = 20, 52


class RankingPlot(Listing):
    def __init__(self, name: str) -> None:
        super().__init__(name, ROW)
        self.ranking: Ranking | None = None

    def show_ranking(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self.rank(ranking.order)
        self.show_message("")

    def show_nothing(self, message: str) -> None:
        self.ranking = None
        self.show_message(message)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (ranking := self.ranking) is None:
            return
        listed, tokens = self.listed.tolist(), theme()
        left = self.draw_names(painter, ranking.names, ROW, most=0.34)
        texts = [ranking.written(float(values[index])) for _, values in ranking.figures for index in listed]
        texts += [title for title, _ in ranking.figures]
        width = max(map(painter.fontMetrics().horizontalAdvance, texts), default=0) + PAD
        start = left + len(ranking.figures) * width + 2 * GAP
        low, high = min(float(ranking.lengths.min()), 0), max(float(ranking.lengths.max()), 0)
        scale = max(frame.width - start - LENGTH_WIDTH - TIGHT, 1) / (high - low or 1)
        zero = start - low * scale
        painter.setPen(pen(tokens.border))
        painter.drawLine(QLineF(zero, HEADING, zero, HEADING + len(listed) * ROW))
        for line, index in enumerate(listed):
            top, length = HEADING + line * ROW, float(ranking.lengths[index])
            for slot, (_, values) in enumerate(ranking.figures):
                cell = QRectF(left + slot * width, top, width, ROW)
                draw_text(
                    painter,
                    cell,
                    ranking.written(float(values[index])),
                    tokens.muted if slot else tokens.text,
                    RIGHT,
                )
            draw_bar(painter, zero, top, length * scale, ROW)
            end = QRectF(frame.width - LENGTH_WIDTH - TIGHT, top, LENGTH_WIDTH, ROW)
            draw_text(painter, end, figure(length, high - low), tokens.muted, RIGHT)
        painter.setFont(font(11, strong=True))
        for slot, (title, _) in enumerate(ranking.figures):
            draw_text(painter, QRectF(left + slot * width, 0, width, HEADING), title, tokens.text, RIGHT)
        draw_text(painter, QRectF(start, 0, frame.width - start, HEADING), ranking.title, tokens.text, LEFT)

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
