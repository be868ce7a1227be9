"""Each component's share of the variance, their running total, and the cut between kept and dropped."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from engine.pca.model import Model, component_name
from engine.picture.frame import Frame
from engine.text import number, tr
from gui.plots.canvas import Canvas
from gui.plots.paint import CENTRE, draw_text, pen, point_at
from gui.state import Aspect
from gui.theme import font, theme
from gui.workspace import Workspace

FEWEST_BARS = 15


def kept_components(workspace: Workspace) -> int:
    """The count that every control shows. It follows the recipe at once, without waiting for the refit."""
    assert workspace.result is not None
    return workspace.result.model.count_for(workspace.state.recipe.components)


def keep_components(workspace: Workspace, count: int, gesture: object = None) -> None:
    assert workspace.result is not None
    count = max(1, min(count, workspace.result.model.rank))
    if count != kept_components(workspace):
        workspace.set_recipe(tr("number of components"), gesture, components=count)


class ScreePlot(Canvas):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Scree plot"))
        self.setAccessibleDescription(
            tr("Drag the cut, or press Left and Right, to keep more or fewer components.")
        )
        self._workspace = workspace
        self._model: Model | None = None
        self.kept = self._bars = 0
        self._gesture: object = None
        self.y_axis.setTicks([[(share, f"{share}%") for share in range(0, 101, 25)]])
        workspace.watch(self, Aspect.RESULT | Aspect.RECIPE, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        result = self._workspace.result
        self._model = result.model if result else None
        self.show_message("" if result else " ")
        if self._model is None:
            return
        self.kept = kept_components(self._workspace)
        # The bars hold still under the pointer while the cut is dragged.
        wanted = (
            max(self._bars, self.kept) if self._gesture else max(FEWEST_BARS, self.kept + self.kept // 4 + 2)
        )
        self._bars = min(wanted, self._model.rank)
        step = next(
            step
            for step in (1, 2, 5, 10, 20, 50, 100, 500, 10**9)
            if self._bars <= 15 * step / len(str(step))
        )
        self.x_axis.setTicks([[(count, str(count)) for count in range(step, self._bars + 1, step)]])
        partial = tr("Component (first {n} of {all:,})", n=self._bars, all=self._model.rank)
        self.x_axis.set_title(partial if self._bars < self._model.rank else tr("Component"))
        self.show_range((0.4, self._bars + 0.6 + 0.01 * self._bars), (0, 122))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        model, tokens = self._model, theme()
        if model is None:
            return
        painter.setPen(pen(tokens.grid))
        for share in range(25, 101, 25):
            painter.drawLine(point_at(frame, frame.left, share), point_at(frame, frame.right, share))
        for index, share in enumerate(model.explained[: self._bars].tolist()):
            bar = QRectF(point_at(frame, index + 0.65, 100 * share), point_at(frame, index + 1.35, 0))
            painter.fillRect(bar, QColor(tokens.accent_fill if index < self.kept else tokens.faint))
        totals = [
            point_at(frame, index, 100 * total)
            for index, total in enumerate(model.cumulative[: self._bars], 1)
        ]
        painter.setPen(pen(tokens.text, 1.3))
        painter.drawPolyline(totals)
        painter.setBrush(QColor(tokens.surface))
        for total in totals if self._bars <= 30 else ():
            painter.drawEllipse(total, 2.4, 2.4)

        cut = point_at(frame, self.kept + 0.5, 0).x()
        painter.setPen(pen(tokens.accent, 2 if self.hasFocus() else 1.5, dashed=True))
        painter.drawLine(QLineF(cut, 10, cut, frame.height))
        text = tr("◂ {n} kept: {share:.1%} ▸", n=self.kept, share=model.cumulative[self.kept - 1])
        painter.setFont(font(11, strong=True))
        width = painter.fontMetrics().horizontalAdvance(text) + 16
        handle = QRectF(max(min(cut - width / 2, frame.width - width), 0), 0, width, 19)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(tokens.accent_fill))
        painter.drawRoundedRect(handle, 9.5, 9.5)
        draw_text(painter, handle, text, "white", CENTRE)

    def _along(self, position: QPointF) -> float:
        return self.frame.to_data(position.x(), position.y())[0]

    def tip_at(self, position: QPointF) -> str:
        index = round(self._along(position)) - 1
        if self._model is None or not 0 <= index < self._bars:
            return ""
        return tr(
            "{name}: {share:.2%} of the variance\nEigenvalue {eigenvalue}\nRunning total {total:.2%}",
            name=component_name(index),
            share=self._model.explained[index],
            eigenvalue=number(float(self._model.eigenvalues[index]), 6),
            total=self._model.cumulative[index],
        )

    def hovered(self, position: QPointF | None) -> None:
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if position.y() > 20:
            keep_components(self._workspace, round(self._along(position)))

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        self._gesture = object()
        # The handle is wide, and the cut should not jump to wherever it was grasped.
        self._grip = self._along(position) - self.kept if position.y() <= 20 else 0.5

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self._model:
            keep_components(
                self._workspace, min(round(self._along(position) - self._grip), self._bars + 1), self._gesture
            )

    def drag_ended(self, position: QPointF) -> None:
        self._gesture = None
        self._refresh(Aspect.RECIPE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._model and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            keep_components(self._workspace, self.kept + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            event.ignore()
