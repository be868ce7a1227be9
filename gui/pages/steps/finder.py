"""Find it yourself: turn a line through the cloud until the variance along it is largest."""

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
from engine.teach.steps.finder import Search, angle_of, direction, projected
from engine.teach.steps.shown import Shown, colouring_of
from gui.binding import AsyncBinding, Request
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.pages.steps.figures import MOST_RESIDUALS, draw_residuals
from gui.pages.steps.picker import Caption, VariablePicker
from gui.pages.steps.subject import Subject
from gui.plots.cloud_view import CloudView
from gui.plots.lines import LinePlot
from gui.plots.paint import pen, point_at, polyline
from gui.state import Aspect
from gui.theme import GAP, PAD, theme
from gui.widgets.controls import button, label
from gui.widgets.formula import Formula
from gui.widgets.layouts import card, column, container, row, split, titled

Key = Qt.Key
_TURNS = {int(Key.Key_Left): -1, int(Key.Key_Down): -1, int(Key.Key_Right): 1, int(Key.Key_Up): 1}


def _keyed(angle: float, event: QKeyEvent) -> float:
    event.setAccepted(event.key() in _TURNS)
    step = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
    return (round(angle) + step * _TURNS[event.key()]) % 180 if event.isAccepted() else angle


class ProjectionPlot(CloudView):
    """The cloud, a line that can be turned through it, and the points' projections onto that line."""

    turned = Signal(float)

    def __init__(self) -> None:
        super().__init__(tr("A line through the centred cloud"))
        self.setAccessibleDescription(tr("Drag, or press the arrow keys, to turn the line."))
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.angle = 0.0
        # The points whose projections are drawn.
        self.some: Matrix = np.zeros((2, 0))
        self.overlays.append(self._draw_line)

    def _draw_line(self, painter: QPainter, frame: Frame, camera: Camera | None) -> None:
        feet, tokens, origin = projected(self.some, self.angle), theme(), point_at(frame, 0, 0)
        draw_residuals(painter, frame, self.some, feet, ringed=False)
        across, up = direction(self.angle).tolist()
        along = QPointF(across, -up)
        painter.setPen(pen(tokens.accent, 2))
        painter.drawLine(origin - along * 5000, origin + along * 5000)
        painter.setPen(pen(tokens.surface, 0.8))
        painter.setBrush(QColor(tokens.accent))
        size = 4.5 if feet.shape[1] <= 40 else 3
        for foot in polyline(frame, feet).toList():
            painter.drawEllipse(foot, size, size)
        painter.setPen(pen(tokens.accent, 2))
        painter.setBrush(QColor(tokens.surface))
        for side in () if self.in_figure else (1, -1):
            painter.drawEllipse(origin + along * (side * 0.46 * min(frame.width, frame.height)), 7, 7)

    def dragged(self, position: QPointF, step: QPointF) -> None:
        self.turned.emit(angle_of(*self.frame.to_data(position.x(), position.y())))

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self.dragged(position, QPointF())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.turned.emit(_keyed(self.angle, event))


class AnglePlot(LinePlot):
    """The variance and the error at every angle. Dragging along it turns the line."""

    turned = Signal(float)

    def __init__(self) -> None:
        super().__init__(tr("Variance and error against the angle"))
        self.search: Search | None = None

    def dragged(self, position: QPointF, step: QPointF) -> None:
        self.turned.emit(min(self.value_at(position), 179.9))

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self.dragged(position, QPointF())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.turned.emit(_keyed((self.chart and self.chart.cursor) or 0.0, event))


class FinderView(QWidget):
    def __init__(self, subject: Subject, store: SettingsStore[StepsSettings]) -> None:
        super().__init__()
        self._subject, self._store = subject, store
        self.plot, self.curves = ProjectionPlot(), AnglePlot()
        self.picker, self.caption = VariablePicker(subject, flat=True), Caption(subject)
        self.verdict, self.sum = (
            label("", "heading", wrap=True),
            Formula(tr("Variance plus error"), 16, fitting=True),
        )
        self.sum.setFixedHeight(34)
        self.reveal = button(tr("Show me"), tr("Turn the line onto the first component"), self._reveal)
        words = label(
            tr(
                "Drag the line round. Each point drops onto it, and the red lines are the residuals. "
                "Variance and error always add up to the same total, so the line that keeps the most "
                "also loses the least."
            ),
            wrap=True,
        )
        story = card(
            label(tr("Find the first component"), "title"),
            words,
            self.sum,
            row((self.verdict, 1), self.reveal),
            gap=GAP,
            margin=PAD,
        )
        tip = tr("The variance of the projected points, and the mean squared residual, at every angle.")
        right = container(column(story, (titled(tr("At every angle"), tip, self.curves), 1)))
        left = card(self.picker, (self.plot, 1), self.caption, gap=2)
        self.setLayout(column(split(Qt.Orientation.Horizontal, (left, 5), (right, 4))))
        for plot in (self.plot, self.curves):
            plot.turned.connect(lambda angle: store.set(tr("turn the line"), self, angle=angle))
        workspace, aspects = subject.workspace, Aspect.RESULT | Aspect.VIEW
        binding = AsyncBinding(workspace, self, self._request, self._show, self._clear, aspects)
        subject.variables_changed.connect(binding.refresh)
        store.changed.connect(workspace.watch(self, Aspect(0), lambda _: self._follow_angle()).invalidate)

    def _request(self) -> Request[tuple[Shown, Search, Cloud]] | str:
        if (shown := self._subject.shown(2)) is None:
            return self._subject.why_nothing()
        self.picker.show_choice(shown)
        self.caption.show_caption(shown)
        walk, colour_by = shown.walk, self._subject.workspace.view.colour_by

        def work(progress: Progress) -> tuple[Shown, Search, Cloud]:
            search = Search(shown)
            return shown, search, search.cloud(colouring_of(walk.result, walk.recipe, colour_by))

        return Request((walk, shown.ids, colour_by), work)

    def _show(self, built: tuple[Shown, Search, Cloud]) -> None:
        shown, search, cloud = built
        self.plot.some = shown.scaled(sample_of(len(cloud), MOST_RESIDUALS, shown.walk.recipe.seed))
        self.plot.show_chart(cloud)
        self.curves.search = search
        self._follow_angle()

    def _clear(self, reason: str) -> None:
        self.picker.show_choice(None)
        self.caption.show_caption(None)
        self.curves.search = None
        self.curves.show_nothing("")
        self.plot.show_nothing(reason)
        self._follow_angle()

    def _follow_angle(self) -> None:
        angle, search = self._store.settings.angle, self.curves.search
        self.plot.angle = angle
        self.plot.redraw()
        if search:
            self.curves.show_chart(search.chart(angle))
        self.reveal.setEnabled(search is not None and search.best is not None)
        self.verdict.setText(search.verdict(angle) if search else "")
        self.sum.show_formula(search.formula(angle) if search else "")

    def _reveal(self) -> None:
        if self.curves.search and (best := self.curves.search.best) is not None:
            self._store.set(tr("turn the line"), angle=best)
