"""The bases of the plots: gestures and the focus ring, and showing a chart."""

from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from engine.present.charts.chart import Chart
from gui.plots.surface import Surface, clip_to
from gui.theme import theme
from gui.widgets.controls import plain_tip

C = TypeVar("C", bound=Chart)

# A press that moves less than this many pixels is a click.
DRAG_FROM = 4
# The step of each, right and down.
ARROW_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
BY_KEYBOARD = (
    Qt.FocusReason.TabFocusReason,
    Qt.FocusReason.BacktabFocusReason,
    Qt.FocusReason.ShortcutFocusReason,
)


class Canvas(Surface):
    """A surface that answers the pointer. Subclasses implement `draw`, and the gestures that they need."""

    def __init__(self, name: str, axes: bool = True) -> None:
        super().__init__(name, axes)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._pressed_at: QPointF | None = None
        self._last = QPointF()
        self._dragging = False
        self._ringed = False

    def tip_at(self, position: QPointF) -> str:
        return ""

    def hovered(self, position: QPointF | None) -> None:
        """The pointer moved with no button down, or left."""

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        """A press and release in one place."""

    def right_clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self._ask_for_menu(event.globalPosition().toPoint())

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        """`position` and `event` are those of the press."""

    def dragged(self, position: QPointF, step: QPointF) -> None:
        """The pointer moved by `step` with a button down."""

    def drag_ended(self, position: QPointF) -> None:
        """The button came up."""

    def wheeled(self, position: QPointF, notches: float) -> bool:
        """Return whether the wheel was used; if not, it scrolls whatever holds the plot."""
        return False

    def draw_figure(self, painter: QPainter, size: QSize) -> None:
        self.hovered(None)
        super().draw_figure(painter, size)

    # Qt's side.

    def paint_all(self, painter: QPainter) -> None:
        if self._ringed and not self.in_figure:
            clip_to(painter, self.whole)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme().accent), 2))
            painter.drawRoundedRect(self.whole.adjusted(1, 1, -1, -1), 4, 4)
        super().paint_all(painter)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._ringed = event.reason() in BY_KEYBOARD
        self.redraw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._ringed = False
        self.redraw()

    def _in_frame(self, position: QPointF) -> QPointF:
        return position / self.magnification - self.origin

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            tip = "" if self.message else self.tip_at(self._in_frame(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), plain_tip(tip), self)
            return True
        return bool(super().viewportEvent(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.message and self._pressed_at is None:
            self._pressed_at = self._last = self._in_frame(event.position())
            self._press = event.clone()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self._in_frame(event.position())
        if self._pressed_at is None:
            self.hovered(None if self.message else position)
            return
        if not self._dragging and (position - self._pressed_at).manhattanLength() >= DRAG_FROM:
            self._dragging = True
            self.drag_started(self._pressed_at, self._press)
        if self._dragging:
            step, self._last = position - self._last, position
            self.dragged(position, step)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, dragging = self._pressed_at, self._dragging
        self._pressed_at, self._dragging = None, False
        if dragging:
            self.drag_ended(self._in_frame(event.position()))
        elif pressed_at is not None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked(pressed_at, event)
        elif event.button() == Qt.MouseButton.RightButton:
            self.right_clicked(self._in_frame(event.position()), event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        # Some systems send this on a press that may yet become a drag, so the mouse waits for the release.
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self._ask_for_menu(self.mapToGlobal(self.rect().center()))

    def _ask_for_menu(self, place: QPoint) -> None:
        """The window has the menu, since it knows the caption that a figure needs."""
        window = self.window()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Other, window.mapFromGlobal(place), place)
        QApplication.sendEvent(window, event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / 120
        event.setAccepted(not self.message and self.wheeled(self._in_frame(event.position()), notches))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered(None)


class Plot(Canvas, Generic[C]):
    """Draws one kind of Chart. Each kind's plot is listed in gui/plots/registry.py."""

    chart: C | None = None

    def show_chart(self, chart: C) -> None:
        self.chart = chart
        self.show_message("")

    def show_nothing(self, message: str) -> None:
        self.chart = None
        self.show_message(message or " ")

    def figure_note(self) -> str:
        return self.chart.note if self.chart else ""
