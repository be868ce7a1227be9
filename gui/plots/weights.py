"""How much each variable weighs in the components on show."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from engine.arrays import Indices
from engine.pca.model import Model, component_name
from engine.pca.plots import shown_components, strongest_variables
from engine.picture.frame import Frame
from engine.text import shorten, tr
from gui.plots.canvas import Canvas
from gui.plots.paint import CENTRE, LEFT, RIGHT, draw_text, pen
from gui.state import Aspect
from gui.theme import GAP, SMALL_SIZE, TIGHT, colour, font, theme
from gui.workspace import Workspace

HEADING, FOOTNOTE, LOWEST_ROW, HIGHEST_ROW = 20, 16, 16, 28


class WeightsPlot(Canvas):
    """Bars for as many variables as fit, strongest first. The wheel brings the weaker ones."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Weights"), axes=False)
        self._workspace = workspace
        self._model: Model | None = None
        self.components: list[int] = []
        self._ranked: Indices = np.zeros(0, np.int64)
        self._first = 0
        workspace.watch(self, Aspect.RESULT | Aspect.VIEW, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        result = self._workspace.result
        self._model = model = result.model if result else None
        if model:
            self.components = shown_components(model, self._workspace.state.view.components)
            self._ranked, self._first = strongest_variables(model, self.components, len(model.features)), 0
        self.show_message("" if model else " ")

    @property
    def listed(self) -> Indices:
        """The variables in view: in the table's order if all of them fit."""
        room = self.frame.height - HEADING
        if len(self._ranked) * LOWEST_ROW <= room:
            return np.sort(self._ranked)
        return self._ranked[self._first : self._first + max(int((room - FOOTNOTE) // LOWEST_ROW), 1)]

    def _row_height(self, rows: int) -> float:
        footnote = FOOTNOTE if rows < len(self._ranked) else 0
        return min((self.frame.height - HEADING - footnote) / rows, HIGHEST_ROW)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (model := self._model) is None:
            return
        listed, tokens = self.listed, theme()
        names = [shorten(model.features[index]) for index in listed]
        height = self._row_height(len(listed))
        left = min(max(map(painter.fontMetrics().horizontalAdvance, names)) + TIGHT + GAP, 0.4 * frame.width)
        width = (frame.width - left) / len(self.components)
        longest = float(np.abs(model.weights[:, self.components]).max())
        for line, name in enumerate(names):
            draw_text(painter, QRectF(TIGHT, HEADING + line * height, left - GAP, height), name, tokens.text)
        for slot, component in enumerate(self.components):
            middle, reach = left + (slot + 0.5) * width, width / 2 - TIGHT
            painter.setFont(font(SMALL_SIZE, strong=True))
            draw_text(
                painter,
                QRectF(middle - reach, 0, 2 * reach, HEADING - 2),
                component_name(component),
                tokens.text,
                CENTRE,
            )
            painter.setPen(pen(tokens.border))
            painter.drawLine(QLineF(middle, HEADING, middle, HEADING + len(listed) * height))
            painter.setFont(font(11))
            for line, weight in enumerate(model.weights[listed, component].tolist()):
                top = HEADING + line * height
                bar = QRectF(middle, top + 0.2 * height, reach * weight / longest, 0.6 * height).normalized()
                painter.fillRect(bar, colour(tokens.accent_fill if weight >= 0 else tokens.hues[4], 0.9))
                # The figure stands on the side that the bar leaves free.
                free = QRectF(middle - reach - TIGHT if weight >= 0 else middle + TIGHT, top, reach, height)
                figure = f"{weight:z.{2 if longest > 0.2 else 3}f}".replace("-", "−")
                if painter.fontMetrics().horizontalAdvance(figure) < reach:
                    draw_text(painter, free, figure, tokens.muted, RIGHT if weight >= 0 else LEFT)
        if len(listed) < len(self._ranked):
            first, last = self._first + 1, self._first + len(listed)
            note = tr(
                "Strongest {first}–{last} of {all:,}; scroll for more",
                first=first,
                last=last,
                all=len(self._ranked),
            )
            draw_text(
                painter,
                QRectF(TIGHT, frame.height - FOOTNOTE, frame.width - GAP, FOOTNOTE),
                note,
                tokens.muted,
                RIGHT,
            )

    def tip_at(self, position: QPointF) -> str:
        listed = self.listed
        line = int((position.y() - HEADING) // self._row_height(max(len(listed), 1)))
        if self._model is None or not 0 <= line < len(listed):
            return ""
        weights = self._model.weights[listed[line]]
        figures = (f"{component_name(component)}: {weights[component]:.6f}" for component in self.components)
        return "\n".join([self._model.features[listed[line]][:300], *figures])

    def wheeled(self, position: QPointF, notches: float) -> bool:
        self._first = max(0, min(self._first - round(3 * notches), len(self._ranked) - len(self.listed)))
        self.redraw()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.wheeled(QPointF(), 1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            event.ignore()
