"""A cloud against time, as one of several that share their horizontal axis."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from engine.core.arrays import Mask
from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import Frame
from engine.present.charts.picking import Combine
from gui.plots.cloud_plot import CloudPlot
from gui.theme import theme, translucent
from gui.workspace import Workspace

# The plots' vertical axes have one width, so that their times line up.
AXIS_WIDTH = 62


class TimePlot(CloudPlot):
    """One chart of a ControlChart. It pans and zooms only in time, and can select new rows too."""

    # Each with the left and right end: of what it asks to show, and of a period that was dragged over.
    moved = Signal(float, float)
    swept = Signal(float, float)
    # With the rows of the monitoring, and how they combine with the selection.
    picked = Signal(object, str)

    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__(name, workspace)
        self.toolbar.setParent(self)
        self.toolbar.hide()
        self.y_axis.setWidth(AXIS_WIDTH)
        self.setMinimumHeight(56)
        # Over the table's rows and then the new ones.
        self.selection: Mask | None = None
        self.sweeps = False
        self._sweep: list[float] = []

    def selection_for(self, cloud: Cloud | None) -> Mask | None:
        return self.selection

    def select_points(self, points: Mask, how: Combine = "replace") -> None:
        if self.chart is not None:
            self.picked.emit(self.chart.rows[points], how)

    def row_lines(self, row: int) -> list[tuple[str, str]]:
        """The time names the row, and the plot is too low for more."""
        return list(self.describe_row(row))

    def pan_by(self, step: QPointF) -> None:
        frame = self.frame
        self.moved.emit(frame.left - step.x() / frame.x_scale, frame.right - step.x() / frame.x_scale)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        frame = self.frame
        centre = frame.to_data(about.x() if about else frame.width / 2, 0.0)[0]
        left, right = (centre + (end - centre) / factor for end in (frame.left, frame.right))
        if 1e-11 * abs(centre) < right - left < 1e200:
            self.moved.emit(left, right)

    def show_everything(self) -> None:
        """The view shows all of its plots together, and only when asked: a new size changes no time."""

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        if self.sweeps and event.buttons() & Qt.MouseButton.LeftButton:
            self._sweep = [position.x()] * 2
        else:
            super().drag_started(position, event)

    def dragged(self, position: QPointF, step: QPointF) -> None:
        self._sweep[1:] = [position.x()] if self._sweep else []
        super().dragged(position, step)

    def drag_ended(self, position: QPointF) -> None:
        ends, self._sweep = sorted(self.frame.to_data(x, 0.0)[0] for x in self._sweep), []
        super().drag_ended(position)
        if ends:
            self.swept.emit(*ends)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.moved.emit(-np.inf, np.inf)
        elif self.sweeps and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.swept.emit(self.frame.left, self.frame.right)
        elif event.key() == Qt.Key.Key_Escape and self._sweep:
            self._sweep = []
            self.redraw()
        else:
            super().keyPressEvent(event)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        super().draw(painter, frame)
        if self._sweep:
            area = QRectF(min(self._sweep), 0, abs(self._sweep[1] - self._sweep[0]), frame.height)
            painter.fillRect(area, translucent(theme().accent, 0.18))

    def draw_figure(self, painter: QPainter, size: QSize) -> None:
        """On its own it needs the time axis that it shares on screen."""
        shown = self.x_axis.isVisible()
        self.x_axis.show()
        try:
            super().draw_figure(painter, size)
        finally:
            self.x_axis.setVisible(shown)
