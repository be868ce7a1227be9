"""How much each variable weighs in the components on show."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.arrays import Indices
from engine.pca.model import Model, component_name
from engine.pca.plots import shown_components, strongest_variables, variance_note
from engine.picture.frame import Frame
from engine.text import tr
from gui.plots.listing import FOOTNOTE, HEADING, Listing, draw_bar
from gui.plots.paint import CENTRE, LEFT, RIGHT, draw_text, pen
from gui.state import Aspect
from gui.theme import SMALL_SIZE, TIGHT, font, theme
from gui.workspace import Workspace

LOWEST_ROW, HIGHEST_ROW = 16, 28


class WeightsPlot(Listing):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Weights"), LOWEST_ROW)
        self._workspace = workspace
        self._model: Model | None = None
        self.components: list[int] = []
        workspace.watch(self, Aspect.RESULT | Aspect.VIEW, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        result = self._workspace.result
        self._model = model = result.model if result else None
        if model:
            self.components = shown_components(model, self._workspace.state.view.components)
            self.rank(strongest_variables(model, self.components, len(model.features)))
        self.show_message("" if model else " ")

    @property
    def listed(self) -> Indices:
        """They are in the table's order if all of them fit."""
        listed = super().listed
        return np.sort(listed) if len(listed) == len(self._order) else listed

    def figure_note(self) -> str:
        return variance_note(self._model, self.components) if self._model else ""

    def _row_height(self, rows: int) -> float:
        footnote = FOOTNOTE if self.is_partial else 0
        return min((self.frame.height - HEADING - footnote) / rows, HIGHEST_ROW)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (model := self._model) is None:
            return
        listed, tokens = self.listed, theme()
        height = self._row_height(len(listed))
        left = self.draw_names(painter, model.features, height)
        width = (frame.width - left) / len(self.components)
        longest = float(np.abs(model.weights[:, self.components]).max())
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
                draw_bar(painter, middle, top, reach * weight / longest, height)
                # The figure stands on the side that the bar leaves free.
                free = QRectF(middle - reach - TIGHT if weight >= 0 else middle + TIGHT, top, reach, height)
                figure = f"{weight:z.{2 if longest > 0.2 else 3}f}".replace("-", "−")
                if painter.fontMetrics().horizontalAdvance(figure) < reach:
                    draw_text(painter, free, figure, tokens.muted, RIGHT if weight >= 0 else LEFT)

    def tip_at(self, position: QPointF) -> str:
        listed = self.listed
        line = int((position.y() - HEADING) // self._row_height(max(len(listed), 1)))
        if self._model is None or not 0 <= line < len(listed):
            return ""
        weights = self._model.weights[listed[line]]
        figures = (f"{component_name(component)}: {weights[component]:.6f}" for component in self.components)
        return "\n".join([self._model.features[listed[line]][:300], *figures])
