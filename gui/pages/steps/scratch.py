"""The scratch copy: points to drag, add, delete or sample from a Gaussian, and their eigenvectors."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.table import Table, exact_text
from engine.core.text import tr, trn
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame
from engine.teach.steps.picture import Subspace
from engine.teach.steps.scratch import (
    FEWEST_POINTS,
    MOST_POINTS,
    Gaussian,
    cloud_of,
    points_of,
    read_mean,
    summary_of,
    with_points,
)
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.pages.steps.cloud import draw_eigenvectors, draw_ellipse, draw_ring
from gui.pages.steps.model import StepsModel
from gui.plots.canvas import ARROW_KEYS
from gui.plots.cloud_plot import CloudPlot
from gui.plots.paint import point_at
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import ElidedLabel, Spinner, button, described, label, set_optional_text
from gui.widgets.formula import Formula
from gui.widgets.layouts import card, column, container, form, row, side_panel
from gui.widgets.matrix_editor import MatrixEditor

Key = Qt.Key
# Pixels per key press.
NUDGE = 6


class GaussianForm(QWidget):
    """The parameters of a Gaussian cloud, and the button that samples it."""

    # With a Table, the gesture that it is part of, and whether that is a drag.
    generated = Signal(object, object, bool)

    def __init__(self, store: SettingsStore[StepsSettings]) -> None:
        super().__init__()
        self._store = store
        self._displayed: Gaussian | None = None
        # Whether the points on show came from this form, so that a change to it makes them again.
        self.live = False
        self.dimensions = SegmentedControl[int](
            tr("Dimensions"),
            {2: (tr("2D"), tr("Generate two variables")), 3: (tr("3D"), tr("Generate three variables"))},
            lambda size: self._change(**vars(store.settings.gaussian.resized(size))),
        )
        self.covariance = MatrixEditor("C")
        self.covariance.edited.connect(
            lambda matrix: self._change(
                self.covariance.gesture, covariance=tuple(map(tuple, matrix.tolist()))
            )
        )
        tip = tr("The centre of the cloud on this axis")
        self.mean = [described(QLineEdit(), tr("Mean of {axis}", axis=axis), tip) for axis in "xyz"]
        for box in self.mean:
            box.editingFinished.connect(self._mean_entered)
        means = described(container(row(*self.mean, gap=TIGHT)), tr("Mean"), tr("The centre of the cloud"))
        self.count = Spinner(tr("Points"), tr("How many points to draw"), lambda n: self._change(count=n))
        self.seed = Spinner(
            tr("Seed"), tr("The same seed gives the same points"), lambda n: self._change(seed=n)
        )
        self.message = label("", "error", wrap=True)
        self.message.hide()
        self.generate = button(
            tr("Generate"),
            tr("Replace the points with a sample of this Gaussian"),
            lambda: self._generate(True, object()),
            "primary",
        )
        layout = column(
            row(label(tr("Gaussian cloud"), "heading"), None, self.dimensions),
            self.covariance,
            form(means, self.count, self.seed),
            self.message,
            self.generate,
        )
        layout.setContentsMargins(0, GAP, 0, 0)
        self.setLayout(layout)
        store.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        gaussian = self._store.settings.gaussian
        if gaussian == self._displayed:
            return
        self._displayed = gaussian
        self.dimensions.show_value(len(gaussian.mean))
        if not np.array_equal(self.covariance.matrix, gaussian.covariance):
            self.covariance.set_matrix(np.array(gaussian.covariance))
        for axis, box in enumerate(self.mean):
            box.setVisible(axis < len(gaussian.mean))
            box.setText(exact_text(gaussian.mean[axis]) if axis < len(gaussian.mean) else "")
        self.count.show_value(gaussian.count, FEWEST_POINTS, MOST_POINTS)
        self.seed.show_value(gaussian.seed, 0, 2**31 - 1)

    def _change(self, drag: object = None, **fields: Any) -> None:
        """The form's change and the points that it makes are one undo step."""
        before, gesture = self._store.settings.gaussian, drag or object()
        self._store.set(tr("generate"), gesture, gaussian=replace(before, **fields))
        self._generate(self.live and self._store.settings.gaussian != before, gesture, drag is not None)

    def _read_mean(self) -> tuple[float, ...]:
        return read_mean([box.text() for box in self.mean[: self.dimensions.value]])

    def _mean_entered(self) -> None:
        try:
            self._change(mean=self._read_mean())
        except InputError as error:
            set_optional_text(self.message, str(error))

    def _generate(self, wanted: bool, gesture: object, dragging: bool = False) -> None:
        """Check what is typed, and if it is `wanted`, hand over its points."""
        try:
            gaussian = replace(self._store.settings.gaussian, mean=self._read_mean())
            self._store.set(tr("generate"), gesture, gaussian=gaussian)
            table = self._store.settings.gaussian.table()
        except InputError as error:
            set_optional_text(self.message, str(error))
            return
        set_optional_text(self.message, "")
        if wanted:
            self.generated.emit(table, gesture, dragging)
            self.live = True


class ScratchPlot(CloudPlot):
    """A plot whose points can be dragged, added and deleted."""

    refused = Signal(str)

    def __init__(self, model: StepsModel) -> None:
        super().__init__(tr("Scratch copy"), model.workspace)
        self.setAccessibleDescription(
            tr(
                "Page Up and Page Down choose a point, the arrow keys move it, Insert adds one "
                "and Delete removes it."
            )
        )
        self._model = model
        self.subspace: Subspace | None = None
        self.chosen: int | None = None
        self._drag: object = None
        self.tools.hide()
        self.overlays.append(self._draw_axes)
        self.workspace.watch(self, Aspect.TABLE | Aspect.RESULT, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self.workspace
        if workspace.result or workspace.problem:
            self.subspace = self._model.whole()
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
        if (subspace := self.subspace) and len(subspace.variables) == len(self.chart.points):
            centre, arrows = subspace.calc.model.scaler.mean[subspace.variables], subspace.arrows
            draw_ellipse(painter, frame, self.camera, centre, arrows)
            draw_eigenvectors(painter, frame, self.camera, centre, arrows, subspace.component_names)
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
        self.workspace.change(
            name, gesture, source=table, selection=np.zeros_like(self.workspace.state.selection)
        )
        return True

    def _to_data(self, step: QPointF) -> Vector:
        """Turn a step in pixels into one in the data, which in 3D stays at one distance from the viewer."""
        flat = np.array([step.x() / self.frame.x_scale, -step.y() / self.frame.y_scale])
        return flat @ self.camera.axes[:2] if self.is_3d else flat

    def _shift(self, step: QPointF, gesture: object) -> None:
        points = points_of(self.workspace.state.table).copy()
        points[:, self.chosen] += self._to_data(step)
        self._edit(tr("move a point"), points, gesture)

    def _add(self, position: QPointF) -> None:
        points = points_of(self.workspace.state.table)
        centre = points.mean(axis=1)
        new = centre + self._to_data(position - point_at(self.frame, *self.camera.flatten(centre)))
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
            direction = 1 if key == Key.Key_PageDown else -1
            self.chosen = 0 if self.chosen is None else (self.chosen + direction) % self.flat.shape[1]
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
    """The scratch plot, beside its covariance matrix, its eigenvalues and the Gaussian form."""

    copy_wanted = Signal()

    def __init__(self, model: StepsModel, store: SettingsStore[StepsSettings]) -> None:
        super().__init__()
        self._model = model
        self.plot, self.gaussian = ScratchPlot(model), GaussianForm(store)
        self.title, self.message = label("", "heading"), label("", "error", wrap=True)
        self.summary = Formula(tr("Eigenvalues"), 15, fitting=True)
        self.summary.setFixedHeight(150)
        hint = tr(
            "Drag a point to move it, click to add one, Ctrl+click to delete. Your table stays as it is."
        )
        self.again = button(
            tr("Copy from the table again"),
            tr("Start again from the plotted variables, centred and scaled"),
            self.copy_wanted.emit,
        )
        heading = row(self.title, (ElidedLabel(hint, "muted"), 1), self.plot.toolbar, gap=PAD)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        title = label(tr("These points"), "heading")
        panel = side_panel(title, self.summary, self.message, self.again, self.gaussian, None, width=330)
        self.setLayout(row((card(heading, (self.plot, 1), gap=2), 1), panel))
        self.plot.refused.connect(lambda message: set_optional_text(self.message, message))
        self.gaussian.generated.connect(
            lambda table, gesture, dragging: self.replace_points(tr("generate"), table, gesture, dragging)
        )
        model.workspace.watch(self, Aspect.TABLE | Aspect.RESULT, self._refresh)

    def replace_points(self, name: str, table: Table, gesture: object = None, dragging: bool = False) -> None:
        """During a drag the view holds still, so that the cloud is seen to stretch."""
        self.plot.following, self.plot.chosen = not dragging, None
        self._model.workspace.change(
            name, gesture, source=table, selection=np.zeros_like(self._model.workspace.state.selection)
        )

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._model.workspace
        if Aspect.TABLE in aspects:
            self.gaussian.live = False
        self.title.setText(trn("{n:,} point", "{n:,} points", len(workspace.state.table)))
        set_optional_text(self.message, str(workspace.problem or ""))
        if workspace.result or workspace.problem:
            subspace = self._model.whole()
            self.summary.show_formula(summary_of(subspace) if subspace else "")
