"""A cloud that the user can move, turn, hover over and select in."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Mask
from engine.core.text import tr, trn
from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import Frame
from engine.present.charts.picking import Combine, in_box, in_lasso, nearest
from gui.plots.canvas import ARROW_KEYS
from gui.plots.cloud_view import REACH, CloudView
from gui.plots.paint import pen
from gui.state import Aspect
from gui.theme import theme, translucent
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import icon_button
from gui.widgets.layouts import container, row
from gui.workspace import Workspace

Tool = Literal["lasso", "rectangle", "pan"]
Key, Modifier = Qt.Key, Qt.KeyboardModifier
ZOOM_STEP, KEY_STEP = 1.25, 30


class CloudPlot(CloudView):
    """Its selection is that of the workspace. A page shows `toolbar` beside it."""

    zooms = True
    chart_shown = Signal()
    # The components on its axes, if the user's titles and limits apply to it.
    components: Sequence[int] = ()

    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__(name)
        self.workspace = workspace
        moving = tr(
            "Drag to move, or to turn in 3D. The right button does this with any tool; the wheel zooms."
        )
        hint = tr("Shift adds to the selection and Ctrl takes from it.")
        self.tools = SegmentedControl[Tool](
            tr("Tool"),
            {
                "lasso": (tr("Lasso"), tr("Draw round points to select them. {hint}", hint=hint)),
                "rectangle": (tr("Rectangle"), tr("Drag a box to select points. {hint}", hint=hint)),
                "pan": (tr("Move"), moving),
            },
            lambda tool: self.hovered(None),
            icons=True,
        )
        self.reset = icon_button(
            "fit", tr("Show everything"), tr("Zoom to show every point (Home)"), self.show_everything
        )
        self.styling = icon_button(
            "palette",
            tr("Plot style"),
            tr("Choose colours, shapes, order, titles and limits"),
            self.edit_style,
        )
        self.toolbar: QWidget = container(row(self.tools, self.reset, self.styling, gap=2))
        self.styling.hide()
        # The drag in progress: what it does, how it combines with the selection, and its path in pixels.
        self._gesture: Tool | Literal["turn"] | None = None
        self._combine: Combine = "replace"
        self._path: list[QPointF] = []
        self._flat_tool: Tool = "lasso"
        workspace.watch(self, Aspect.SELECTION, self._follow_selection)

    def show_chart(self, cloud: Cloud, selection: Mask | None = None, keep_view: bool = False) -> None:
        """Without a selection of its own, it shows the workspace's."""
        was_3d = self.is_3d
        super().show_chart(cloud, self.selection_for(cloud) if selection is None else selection, keep_view)
        # The first thing anyone does with a 3D plot is to try to turn it.
        if self.is_3d and not was_3d:
            self._flat_tool = self.tools.value
            self.tools.show_value("pan")
        elif was_3d and not self.is_3d:
            self.tools.show_value(self._flat_tool)
        self.styling.setVisible(cloud.is_styled)
        self.chart_shown.emit()

    def edit_style(self, group: int | None = None) -> None:
        from gui.plots.style_editor import StyleDialog

        if self.chart is not None:
            dialog = StyleDialog(self)
            dialog.editor.show_group(group)
            dialog.open()

    def right_clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if (
            self.chart is not None
            and self.chart.is_styled
            and (which := self._class_at(position)) is not None
        ):
            self.edit_style(which)
        else:
            super().right_clicked(position, event)

    def selection_for(self, cloud: Cloud | None) -> Mask | None:
        """Return None while the cloud still belongs to a longer table than the workspace's."""
        selection = self.workspace.state.selection
        return selection if cloud is not None and len(cloud) and cloud.rows[-1] < len(selection) else None

    def _follow_selection(self, aspects: Aspect) -> None:
        self.show_selection(self.selection_for(self.chart))

    def select_points(self, points: Mask, how: Combine = "replace") -> None:
        if self.chart is not None and (selection := self.selection_for(self.chart)) is not None:
            self.workspace.select(self.chart.to_rows(points, len(selection)), how)

    def _point_at(self, position: QPointF) -> int | None:
        frame = self.frame
        if not QRectF(0, 0, frame.width, frame.height).contains(position):
            return None
        return nearest(self.flat, frame, (position.x(), position.y()), REACH)

    def _class_at(self, position: QPointF) -> int | None:
        return self.legend.class_at(position - self.legend_origin) if self.legend else None

    def hovered(self, position: QPointF | None) -> None:
        point = None if position is None else self._point_at(position)
        if position is not None and self._class_at(position) is not None:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            moving = self.tools.value == "pan"
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if moving else Qt.CursorShape.CrossCursor)
        arrow, overlay = (
            (None, None) if position is None else (self.arrow_at(position), self.overlay_at(position))
        )
        if (point, arrow, overlay) != (self.hovered_point, self.hovered_arrow, self.hovered_overlay):
            self.hovered_point, self.hovered_arrow, self.hovered_overlay = point, arrow, overlay
            self.redraw()

    def tip_at(self, position: QPointF) -> str:
        if self.chart is None or (which := self._class_at(position)) is None:
            return ""
        count = int(self.chart.counts[which])
        tip = trn("{n:,} row; click to select it", "{n:,} rows; click to select them", count)
        return "\n".join([tip, *[tr("Right-click for its colour, shape and order")] * self.chart.is_styled])

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if self.chart is None:
            return
        picked = np.zeros(len(self.chart), bool)
        if (which := self._class_at(position)) is not None:
            picked = self.chart.colouring.members(which)
        elif (point := self._point_at(position)) is not None:
            picked[point] = True
        self.select_points(picked, _combining(event, control="toggle"))

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        self.hovered_overlay = None
        self._gesture = self.tools.value if event.buttons() & Qt.MouseButton.LeftButton else "pan"
        self._combine, self._path, self.hovered_point = _combining(event, control="remove"), [position], None
        sliding = event.buttons() & Qt.MouseButton.MiddleButton or event.modifiers() & Modifier.ShiftModifier
        if self._gesture == "pan" and self.is_3d and not sliding:
            self._gesture = "turn"

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self._gesture in ("pan", "turn"):
            self._move(step, turn=self._gesture == "turn")
        elif self._gesture == "rectangle":
            self._path[1:] = [position]
        elif self._gesture and (position - self._path[-1]).manhattanLength() >= 3:
            self._path.append(position)
        self.redraw()

    def drag_ended(self, position: QPointF) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture in ("lasso", "rectangle"):
            pixels = np.array([(point.x(), point.y()) for point in self._path]).T
            outline = np.array(self.frame.to_data(pixels[0], pixels[1]))
            self.select_points(
                (in_lasso if gesture == "lasso" else in_box)(self.flat, outline), self._combine
            )
        self.redraw()

    def _move(self, step: QPointF, turn: bool) -> None:
        self.following = False
        if turn and self.is_3d:
            self.look_from(self.camera.dragged(step.x(), step.y()))
        else:
            self.pan_by(step)

    def wheeled(self, position: QPointF, notches: float) -> bool:
        self.following, self.hovered_point, self.hovered_overlay = False, None, None
        self.zoom_by(ZOOM_STEP**notches, position)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, frame = event.key(), self.frame
        if key in ARROW_KEYS:
            self._move(QPointF(*ARROW_KEYS[key]) * -KEY_STEP, not event.modifiers() & Modifier.ShiftModifier)
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self.wheeled(QPointF(frame.width, frame.height) / 2, -1 if key == Key.Key_Minus else 1)
        elif key == Key.Key_Home:
            self.show_everything()
        elif key == Key.Key_Escape and self._gesture:
            self._gesture = None
            self.redraw()
        elif key == Key.Key_Escape:
            self.workspace.select(None)
        elif key == Key.Key_A and event.modifiers() == Modifier.ControlModifier:
            self.select_points(
                in_box(self.flat, np.array([[frame.left, frame.right], [frame.bottom, frame.top]])), "replace"
            )
        else:
            event.ignore()

    def draw(self, painter: QPainter, frame: Frame) -> None:
        super().draw(painter, frame)
        painter.setPen(pen(theme().accent, 1.3, dashed=True))
        painter.setBrush(translucent(theme().accent, 0.08))
        if self._gesture == "lasso":
            painter.drawPolygon(self._path, Qt.FillRule.WindingFill)
        elif self._gesture == "rectangle":
            painter.drawRect(QRectF(self._path[0], self._path[-1]).normalized())


def _combining(event: QMouseEvent, control: Combine) -> Combine:
    if event.modifiers() & Modifier.ControlModifier:
        return control
    return "add" if event.modifiers() & Modifier.ShiftModifier else "replace"
