"""How much each variable weighs in the components on show."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.core.arrays import Indices
from engine.core.text import fixed, tr
from engine.present.charts.frame import Frame
from engine.present.pca.plots import ShownWeights, shown_weights
from gui.plots.follower import Follower
from gui.plots.listing import HEADING, Listing, draw_bar
from gui.plots.paint import CENTRE, FOOTNOTE, LEFT, RIGHT, draw_text, pen
from gui.theme import SMALL_SIZE, TIGHT, font, theme
from gui.workspace import Workspace

LOWEST_ROW, HIGHEST_ROW = 16, 28


class WeightsPlot(Listing):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Weights"), LOWEST_ROW)
        self.shown: ShownWeights | None = None
        Follower(
            workspace,
            self,
            lambda state: state.view.components,
            lambda result, recipe, asked, progress: shown_weights(result.model, asked),
            self._show,
            self._show_nothing,
            essence=lambda result, recipe: result.model.eigenvectors,
        )

    def _show(self, shown: ShownWeights) -> None:
        self.shown = shown
        self.rank(shown.order)
        self.show_message("")

    def _show_nothing(self, reason: str) -> None:
        """The score plot beside it gives the reason."""
        self.shown = None
        self.show_message(" ")

    @property
    def listed(self) -> Indices:
        """They are in the table's order if all of them fit."""
        listed = super().listed
        return np.sort(listed) if len(listed) == len(self._order) else listed

    def figure_note(self) -> str:
        return self.shown.note if self.shown else ""

    def _row_height(self, rows: int) -> float:
        footnote = FOOTNOTE if self.is_partial else 0
        return min((self.frame.height - HEADING - footnote) / rows, HIGHEST_ROW)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (shown := self.shown) is None:
            return
        listed, tokens = self.listed, theme()
        height = self._row_height(len(listed))
        left = self.draw_names(painter, shown.variables, height)
        width = (frame.width - left) / len(shown.components)
        longest = float(np.abs(shown.values).max())
        for slot, name in enumerate(shown.components):
            middle, reach = left + (slot + 0.5) * width, width / 2 - TIGHT
            painter.setFont(font(SMALL_SIZE, strong=True))
            draw_text(painter, QRectF(middle - reach, 0, 2 * reach, HEADING - 2), name, tokens.text, CENTRE)
            painter.setPen(pen(tokens.border))
            painter.drawLine(QLineF(middle, HEADING, middle, HEADING + len(listed) * height))
            painter.setFont(font(11))
            for line, weight in enumerate(shown.values[listed, slot].tolist()):
                top = HEADING + line * height
                draw_bar(painter, middle, top, reach * weight / longest, height)
                # The figure stands on the side that the bar leaves free.
                free = QRectF(middle - reach - TIGHT if weight >= 0 else middle + TIGHT, top, reach, height)
                figure = fixed(weight, 2 if longest > 0.2 else 3)
                if painter.fontMetrics().horizontalAdvance(figure) < reach:
                    draw_text(painter, free, figure, tokens.muted, RIGHT if weight >= 0 else LEFT)

    def tip_at(self, position: QPointF) -> str:
        listed = self.listed
        line = int((position.y() - HEADING) // self._row_height(max(len(listed), 1)))
        if (shown := self.shown) is None or not 0 <= line < len(listed):
            return ""
        weights = zip(shown.components, shown.values[listed[line]], strict=True)
        figures = (f"{name}: {fixed(weight, 6)}" for name, weight in weights)
        return "\n".join([shown.variables[listed[line]][:300], *figures])
