"""Find it yourself: rotate a line through the cloud until the variance along it is largest."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Matrix, sample_of
from engine.core.progress import Progress
from engine.core.text import tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import Frame
from engine.teach.steps.picture import Subspace, colouring_of
from engine.teach.steps.projection import LineProjection, angle_of, direction, projected
from gui.binding import AsyncBinding, Request
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.pages.steps.cloud import MOST_RESIDUALS, draw_residuals
from gui.pages.steps.model import StepsModel, SubspaceCaption, VariablePicker
from gui.plots.cloud_view import CloudView
from gui.plots.lines import LinePlot
from gui.plots.paint import pen, point_at, polyline
from gui.state import Aspect
from gui.theme import GAP, PAD, theme
from gui.widgets.controls import button, label
from gui.widgets.formula import Formula
from gui.widgets.layouts import card, column, container, row, split, titled

Key = Qt.Key
_KEY_STEPS = {int(Key.Key_Left): -1, int(Key.Key_Down): -1, int(Key.Key_Right): 1, int(Key.Key_Up): 1}


def _angle_after_key(angle: float, event: QKeyEvent) -> float:
    event.setAccepted(event.key() in _KEY_STEPS)
    step = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
    return (round(angle) + step * _KEY_STEPS[event.key()]) % 180 if event.isAccepted() else angle


class ProjectionPlot(CloudView):
    """The cloud, a line that can be rotated, and the points' projections onto it."""

    rotated = Signal(float)

    def __init__(self) -> None:
        super().__init__(tr("A line through the centred cloud"))
        self.setAccessibleDescription(tr("Drag, or press the arrow keys, to rotate the line."))
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.angle = 0.0
        # The points whose projections are drawn.
        self.sample: Matrix = np.zeros((2, 0))
        self.overlays.append(self._draw_line)

    def _draw_line(self, painter: QPainter, frame: Frame, camera: Camera | None) -> None:
        projections, tokens, origin = projected(self.sample, self.angle), theme(), point_at(frame, 0, 0)
        draw_residuals(painter, frame, self.sample, projections, ringed=False)
        across, up = direction(self.angle).tolist()
        along = QPointF(across, -up)
        painter.setPen(pen(tokens.accent, 2))
        painter.drawLine(origin - along * 5000, origin + along * 5000)
        painter.setPen(pen(tokens.surface, 0.8))
        painter.setBrush(QColor(tokens.accent))
        size = 4.5 if projections.shape[1] <= 40 else 3
        for point in polyline(frame, projections).toList():
            painter.drawEllipse(point, size, size)
        painter.setPen(pen(tokens.accent, 2))
        painter.setBrush(QColor(tokens.surface))
        for side in () if self.in_figure else (1, -1):
            painter.drawEllipse(origin + along * (side * 0.46 * min(frame.width, frame.height)), 7, 7)

    def dragged(self, position: QPointF, step: QPointF) -> None:
        self.rotated.emit(angle_of(*self.frame.to_data(position.x(), position.y())))

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self.dragged(position, QPointF())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.rotated.emit(_angle_after_key(self.angle, event))


class AnglePlot(LinePlot):
    """The variance and the error at every angle. Dragging along it rotates the line."""

    rotated = Signal(float)

    def __init__(self) -> None:
        super().__init__(tr("Variance and error against the angle"))
        self.projection: LineProjection | None = None

    def dragged(self, position: QPointF, step: QPointF) -> None:
        self.rotated.emit(min(self.value_at(position), 179.9))

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self.dragged(position, QPointF())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.rotated.emit(_angle_after_key((self.chart and self.chart.cursor) or 0.0, event))


class ProjectionView(QWidget):
    """The projection plot beside the curves of variance and error."""

    def __init__(self, model: StepsModel, store: SettingsStore[StepsSettings]) -> None:
        super().__init__()
        self._model, self._store = model, store
        self.plot, self.curves = ProjectionPlot(), AnglePlot()
        self.picker, self.caption = VariablePicker(model, flat=True), SubspaceCaption(model)
        self.verdict = label("", "heading", wrap=True)
        self.sum = Formula(tr("Variance plus error"), 16, fitting=True)
        self.sum.setFixedHeight(34)
        self.reveal = button(tr("Show me"), tr("Rotate the line onto the first component"), self._reveal)
        text = label(
            tr(
                "Drag the line round. Each point is projected onto it, and the red lines are the "
                "residuals. Variance and error add up to a constant, so maximising the variance minimises"
                " the error."
            ),
            wrap=True,
        )
        title = label(tr("Find the first component"), "title")
        instructions = card(title, text, self.sum, row((self.verdict, 1), self.reveal), gap=GAP, margin=PAD)
        tip = tr("The variance of the projected points, and the mean squared residual, at every angle.")
        right = container(column(instructions, (titled(tr("At every angle"), tip, self.curves), 1)))
        left = card(self.picker, (self.plot, 1), self.caption, gap=2)
        self.setLayout(column(split(Qt.Orientation.Horizontal, (left, 5), (right, 4))))
        for plot in (self.plot, self.curves):
            plot.rotated.connect(lambda angle: store.set(tr("rotate the line"), self, angle=angle))
        workspace, aspects = model.workspace, Aspect.RESULT | Aspect.VIEW
        binding = AsyncBinding(workspace, self, self._request, self._show, self._clear, aspects)
        model.variables_changed.connect(binding.refresh)
        store.changed.connect(workspace.watch(self, Aspect(0), lambda _: self._follow_angle()).invalidate)

    def _request(self) -> Request[tuple[Subspace, LineProjection, Cloud]] | str:
        if (subspace := self._model.subspace(2)) is None:
            return self._model.empty_message()
        self.picker.show_choice(subspace)
        self.caption.show_caption(subspace)
        calc, colour_by = subspace.calc, self._model.workspace.view.colour_by

        def work(progress: Progress) -> tuple[Subspace, LineProjection, Cloud]:
            projection = LineProjection(subspace)
            return subspace, projection, projection.cloud(colouring_of(calc.result, calc.recipe, colour_by))

        return Request((calc, subspace.ids, colour_by), work)

    def _show(self, built: tuple[Subspace, LineProjection, Cloud]) -> None:
        subspace, projection, cloud = built
        self.plot.sample = subspace.scaled(sample_of(len(cloud), MOST_RESIDUALS, subspace.calc.recipe.seed))
        self.plot.show_chart(cloud)
        self.curves.projection = projection
        self._follow_angle()

    def _clear(self, reason: str) -> None:
        self.picker.show_choice(None)
        self.caption.show_caption(None)
        self.curves.projection = None
        self.curves.show_nothing("")
        self.plot.show_nothing(reason)
        self._follow_angle()

    def _follow_angle(self) -> None:
        angle, projection = self._store.settings.angle, self.curves.projection
        self.plot.angle = angle
        self.plot.redraw()
        if projection:
            self.curves.show_chart(projection.chart(angle))
        self.reveal.setEnabled(projection is not None and projection.best is not None)
        self.verdict.setText(projection.verdict(angle) if projection else "")
        self.sum.show_formula(projection.formula(angle) if projection else "")

    def _reveal(self) -> None:
        if self.curves.projection and (best := self.curves.projection.best) is not None:
            self._store.set(tr("rotate the line"), angle=best)
