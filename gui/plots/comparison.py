"""The methods of a comparison, best first: each one's score, its folds, its shuffles and its time."""

import numpy as np
from PySide6.QtCore import QLineF, QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.core.text import tr
from engine.present.charts.frame import Frame
from engine.present.methods.compare import ComparisonChart
from engine.present.methods.view import verdict
from engine.stats.methods.compare import ComparisonEntry
from gui.plots.canvas import Plot
from gui.plots.paint import RIGHT, draw_text, pen, point_at
from gui.theme import GAP, TIGHT, font, theme, translucent

TALLEST_ROW, TEXT_HEIGHT, TIME_WIDTH, KEY_HEIGHT = 60, 16, 56, 22


def _time(seconds: float) -> str:
    if seconds < 1:
        return tr("{n:.0f} ms", n=max(1000 * seconds, 1))
    return tr("{n:,.1f} s", n=seconds)


def _mark(painter: QPainter, at: QPointF, kind: str, real: bool = True) -> None:
    tokens = theme()
    colour = tokens.accent_fill if real else tokens.muted
    if kind == "shuffle":
        painter.setPen(pen(tokens.muted, 1.1))
        painter.drawLines([QLineF(at - arm, at + arm) for arm in (QPointF(2.5, 2.5), QPointF(2.5, -2.5))])
        return
    painter.setPen(pen(tokens.surface) if kind == "score" else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour) if kind == "score" else translucent(colour, 0.5))
    painter.drawEllipse(at, *[5.5 if kind == "score" else 2.6] * 2)


class ComparisonPlot(Plot[ComparisonChart]):
    """A dot plot with a row for each method."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.entries: list[ComparisonEntry] = []
        self.y_axis.setVisible(False)
        self.set_margins(QMargins(TIGHT, KEY_HEIGHT, TIGHT, 0))

    def show_chart(self, chart: ComparisonChart) -> None:
        super().show_chart(chart)
        self.entries = list(chart.entries)
        scores = [entry.score for entry in chart.entries]
        values = np.concatenate([[score.chance, *score.by_fold, *score.shuffled] for score in scores])
        # One wild fold would squeeze all the others together; it is drawn at the edge.
        self._ends = max(float(values.min()), -1), float(values.max())
        margin = 0.04 * (self._ends[1] - self._ends[0]) or 0.05
        shares = [[(share / 100, f"{share}%") for share in range(0, 101, 20)]]
        self.x_axis.setTicks(shares if scores[0].accuracy else None)
        self.x_axis.set_title(str(scores[0].title))
        self.show_range((self._ends[0] - margin, self._ends[1] + margin), (0, 1))

    @property
    def _row_height(self) -> float:
        return min(self.frame.height / max(len(self.entries), 1), TALLEST_ROW)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        tokens, height = theme(), self._row_height
        for place, entry in enumerate(self.entries):
            score, top = entry.score, place * height
            middle = top + (TEXT_HEIGHT + height - 3) / 2

            def at(value: float, y: float = middle) -> QPointF:
                return QPointF(point_at(frame, max(value, self._ends[0]), 0).x(), y)

            painter.setPen(pen(tokens.grid))
            painter.drawLine(QLineF(0, middle, frame.width, middle))
            painter.setPen(pen(tokens.text, 1.2))
            painter.drawLine(at(score.chance, middle - 7), at(score.chance, middle + 7))
            for kind, values in (("shuffle", score.shuffled), ("fold", np.unique(score.by_fold))):
                for value in values.tolist():
                    _mark(painter, at(value), kind, score.beats_chance)
            _mark(painter, at(score.value), "score", score.beats_chance)
            line = QRectF(0, top + 1, frame.width, TEXT_HEIGHT)
            painter.setFont(font(12, strong=True))
            draw_text(painter, line, str(entry.title), tokens.text)
            painter.setFont(font(12))
            summary = f"{score.written(score.value)} ± {score.written(score.spread)}"
            summary = (
                summary if score.beats_chance or score.obstacle else tr("{score} (chance)", score=summary)
            )
            colour = tokens.text if score.beats_chance else tokens.danger
            draw_text(painter, line.adjusted(0, 0, -TIME_WIDTH, 0), summary, colour, RIGHT)
            draw_text(painter, line, _time(entry.seconds), tokens.muted, RIGHT)

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        painter.setFont(font(11))
        at = QPointF(6, -KEY_HEIGHT / 2 - 2)
        keys = {"score": tr("Score"), "fold": tr("Folds"), "shuffle": tr("Shuffled"), "guess": tr("Guessing")}
        for kind, name in keys.items():
            if kind == "guess":
                painter.setPen(pen(theme().text, 1.2))
                painter.drawLine(at - QPointF(0, 5), at + QPointF(0, 5))
            else:
                _mark(painter, at, kind)
            width = painter.fontMetrics().horizontalAdvance(name) + 2
            draw_text(painter, QRectF(at.x() + GAP, at.y() - 8, width, 16), name, theme().muted)
            at += QPointF(width + 3 * GAP, 0)

    def tip_at(self, position: QPointF) -> str:
        if not 0 <= (place := int(position.y() // self._row_height)) < len(self.entries):
            return ""
        entry = self.entries[place]
        score = entry.score
        return tr(
            "{method}: {score}\n{verdict}\nShuffled targets: {shuffled} on average\nThe folds took {time}",
            method=entry.title,
            score=score.written(score.value),
            verdict=verdict(score),
            shuffled=score.written(score.shuffled_mean),
            time=_time(entry.seconds),
        )
