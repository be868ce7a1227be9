"""The scratch copy: points to drag, add and delete, with eigenvectors that follow."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.table import Table
from engine.core.text import tr, trn
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame
from engine.teach.steps.scratch import cloud_of, points_of, summary_of, with_points
from engine.teach.steps.shown import Shown
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.pages.steps.figures import draw_eigenvectors, draw_ellipse, draw_ring
from gui.pages.steps.gaussian import GaussianForm
from gui.pages.steps.subject import Subject
from gui.plots.canvas import ARROW_KEYS
from gui.plots.cloud_plot import CloudPlot
from gui.plots.paint import point_at
from gui.state import Aspect
from gui.theme import PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, label
from gui.widgets.formula import Formula
from gui.widgets.layouts import card, row, side_panel

Key = Qt.Key
NUDGE = 6


class ScratchPlot(CloudPlot):
    refused = Signal(str)

    def __init__(self, subject: Subject) -> None:
        super().__init__(tr("Scratch copy"), subject.workspace)
        self.setAccessibleDescription(
            tr(
                "Page Up and Page Down choose a point, the arrow keys move it, Insert adds one "
                "and Delete removes it."
            )
        )
        self._subject = subject
        self.shown: Shown | None = None
        self.chosen: int | None = None
        self._drag: object = None
        self.tools.hide()
        self.overlays.append(self._draw_axes)
        self.workspace.watch(self, Aspect.TABLE | Aspect.RESULT, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self.workspace
        if workspace.result or workspace.problem:
            self.shown = self._subject.whole()
        if Aspect.TABLE in aspects:
            cloud = cloud_of(workspace.state.table)
            if self.chosen is not None and (self.chosen >= len(cloud) or Aspect.OPENED in aspects):
                self.chosen = None
            edited = (
                self.chart is not None and not self.following and self.chart.axis_titles == cloud.axis_titles
            )
            self.show_chart(cloud, keep_view=edited and Aspect.OPENED not in aspects)
            self.tools.show_value("pan")
        self.redraw()

    def _draw_axes(self, painter: QPainter, frame: Frame, camera: Camera | None) -> None:
        assert self.chart is not None
        if (shown := self.shown) and len(shown.variables) == len(self.chart.points):
            centre, arrows = shown.walk.model.scaler.mean[shown.variables], shown.arrows
            draw_ellipse(painter, frame, self.camera, centre, arrows)
            draw_eigenvectors(painter, frame, self.camera, centre, arrows, shown.component_names)
        if self.chosen is not None and not self.in_figure:
            draw_ring(painter, frame, self.flat[:, self.chosen])

    def _edit(self, name: str, points: Matrix, gesture: object = None) -> bool:
        try:
            table = with_points(self.workspace.state.table, points)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        # The view holds still under the user's hand.
        self.following = False
        self.workspace.change(name, gesture, table=table, selection=np.zeros(len(table), bool))
        return True

    def _lifted(self, step: QPointF) -> Vector:
        """Turn a step in pixels into one in the data, which in 3D stays at one distance from the viewer."""
        flat = np.array([step.x() / self.frame.x_scale, -step.y() / self.frame.y_scale])
        return flat @ self.camera.axes[:2] if self.is_3d else flat

    def _shift(self, step: QPointF, gesture: object) -> None:
        points = points_of(self.workspace.state.table).copy()
        points[:, self.chosen] += self._lifted(step)
        self._edit(tr("move a point"), points, gesture)

    def _add(self, position: QPointF) -> None:
        points = points_of(self.workspace.state.table)
        centre = points.mean(axis=1)
        new = centre + self._lifted(position - point_at(self.frame, *self.camera.flatten(centre)))
        if self._edit(tr("add a point"), np.column_stack([points, new])):
            self.chosen = points.shape[1]

    def delete_chosen(self) -> None:
        if (point := self.chosen) is not None:
            self.chosen = None
            self._edit(tr("delete a point"), np.delete(points_of(self.workspace.state.table), point, axis=1))

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self.chosen = self._point_at(position)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.delete_chosen()
        elif self.chosen is None and QRectF(0, 0, self.frame.width, self.frame.height).contains(position):
            self._add(position)
        self.redraw()

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        point = self._point_at(position) if event.buttons() & Qt.MouseButton.LeftButton else None
        if point is None:
            super().drag_started(position, event)
        else:
            self.chosen, self._drag = point, object()

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self._drag is None:
            super().dragged(position, step)
        elif self.chosen is not None:
            self._shift(step, self._drag)

    def drag_ended(self, position: QPointF) -> None:
        self._drag = None
        super().drag_ended(position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, frame = event.key(), self.frame
        if key in (Key.Key_PageUp, Key.Key_PageDown):
            way = 1 if key == Key.Key_PageDown else -1
            self.chosen = 0 if self.chosen is None else (self.chosen + way) % self.flat.shape[1]
        elif key in ARROW_KEYS and self.chosen is not None:
            self._shift(QPointF(*ARROW_KEYS[key]) * NUDGE, ("keys", self.chosen))
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            self.delete_chosen()
        elif key == Key.Key_Insert:
            self._add(QPointF(frame.width, frame.height) / 2)
        elif key == Key.Key_Escape:
            self.chosen = None
        else:
            super().keyPressEvent(event)
        self.redraw()


class ScratchView(QWidget):
    copy_wanted = Signal()

    def __init__(self, subject: Subject, store: SettingsStore[StepsSettings]) -> None:
        super().__init__()
        self._subject = subject
        self.plot, self.gaussian = ScratchPlot(subject), GaussianForm(store)
        self.title, self.message = label("", "heading"), label("", "error", wrap=True)
        self.figures = Formula(tr("Eigenvalues"), 15, fitting=True)
        self.figures.setFixedHeight(150)
        hint = tr(
            "Drag a point to move it, click to add one, Ctrl+click to delete. Your table stays as it is."
        )
        self.again = button(
            tr("Copy from the table again"),
            tr("Start again from the variables in the walk's picture, centred and scaled"),
            self.copy_wanted.emit,
        )
        heading = row(self.title, (ElidedLabel(hint, "muted"), 1), self.plot.toolbar, gap=PAD)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        panel = side_panel(
            label(tr("These points"), "heading"),
            self.figures,
            self.message,
            self.again,
            self.gaussian,
            None,
            width=330,
        )
        self.setLayout(row((card(heading, (self.plot, 1), gap=2), 1), panel))
        self.plot.refused.connect(self._complain)
        self.gaussian.generated.connect(
            lambda table, gesture, dragging: self.replace_points(tr("generate"), table, gesture, dragging)
        )
        subject.workspace.watch(self, Aspect.TABLE | Aspect.RESULT, self._refresh)

    def replace_points(self, name: str, table: Table, gesture: object = None, dragging: bool = False) -> None:
        """During a drag the view holds still, so that the cloud is seen to stretch."""
        self.plot.following, self.plot.chosen = not dragging, None
        self._subject.workspace.change(name, gesture, table=table, selection=np.zeros(len(table), bool))

    def _complain(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._subject.workspace
        if Aspect.TABLE in aspects:
            self.gaussian.live = False
        self.title.setText(trn("{n:,} point", "{n:,} points", len(workspace.state.table)))
        self._complain(str(workspace.problem or ""))
        if workspace.result or workspace.problem:
            shown = self._subject.whole()
            self.figures.show_formula(summary_of(shown) if shown else "")
