"""What every plot is drawn on: pyqtgraph keeps the ranges and axes, and `draw` paints the rest."""

import html
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QMargins, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPen,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from engine.core.text import tr
from engine.present.charts.frame import Frame
from engine.present.charts.ticks import ticks
from engine.stats.prepare.time_axis import AxisUnits
from gui.overrides import report_later
from gui.theme import (
    LIGHT,
    PLOT_MAGNIFICATION,
    SMALL_SIZE,
    TEXT_SIZE,
    WIDE,
    Theme,
    font,
    painting_as,
    presenting,
    theme,
)

# pyqtgraph has no types, and an untyped base would hide every mistake in a subclass from mypy.
if TYPE_CHECKING:
    from PySide6.QtWidgets import QGraphicsView as GraphicsView
else:
    from pyqtgraph import GraphicsView


def clip_to(painter: QPainter, area: QRectF) -> None:
    """Qt's SVG writer keeps a clip after QPainter.restore, which would hide whatever came next."""
    painter.setClipRect(area, Qt.ClipOperation.ReplaceClip)


class Axis(pg.AxisItem):  # type: ignore[misc]
    """A quiet axis that looks the same on screen and in a figure."""

    units = AxisUnits()

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(11), maxTickLevel=0, maxTextLevel=0, tickTextOffset=4, tickAlpha=255)
        self.setTickDensity(1.25)
        self.label.setFont(font(SMALL_SIZE))

    def tickValues(self, low: float, high: float, pixels: float) -> Any:
        if not (self.units.dates or self.units.names):
            return super().tickValues(low, high, pixels)
        self._labels = dict(ticks(self.units, low, high, max(pixels, 1), self.orientation == "left"))
        return [(1, list(self._labels))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.units.dates or self.units.names:
            return [self._labels[value] for value in values]
        return [text.replace("-", "−") for text in super().tickStrings(values, scale, spacing)]

    def paint(self, painter: QPainter, *_: Any) -> None:
        # AxisItem replays a QPicture, whose text comes out at the wrong size at any other resolution.
        painter.setFont(self.style["tickFont"])
        clip_to(painter, self.boundingRect().adjusted(-2, -2, 2, 2))
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def set_title(self, title: str) -> None:
        self.setLabel(html.escape(title), color=theme().text)
        self.showLabel(bool(title))
        # Only this centres the title, which would otherwise stay where the last one began.
        self.resizeEvent()


class _Drawing(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, surface: "Surface") -> None:
        super().__init__()
        self._surface = surface
        self.setZValue(10)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1 << 14, 1 << 14)

    def paint(self, painter: QPainter, *_: Any) -> None:
        try:
            self._surface.paint_all(painter)
        except Exception as error:
            # An exception that passed through Qt's painting would crash it, and the user's work with it.
            self._surface.message = tr("This plot could not be drawn.")
            report_later(error)


class Surface(GraphicsView):
    """A pair of axes, painted alike on screen and in a figure. Subclasses implement `draw`.

    Positions are in the pixels of the frame, so `self.frame.to_data` turns them into data.
    """

    # True while it is drawn as a figure, which has no use for hints and handles.
    in_figure = False
    # How many of the widget's pixels one pixel of the frame takes.
    magnification = 1.0

    # A default, since change and resize events come during construction.
    _styled_as: Theme | None = None

    def __init__(self, name: str, axes: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(120, 80)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        # A bare layout, because PlotItem builds a menu and a control panel that take longer than the rest.
        self._layout = pg.GraphicsLayout()
        self._layout.setSpacing(0)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self._layout.addItem(self.box, 0, 1)
        for axis, cell in ((self.x_axis, (1, 1)), (self.y_axis, (0, 0))):
            self._layout.addItem(axis, *cell)
            axis.linkToView(self.box)
        self.scene().addItem(self._layout)
        self.scene().addItem(_Drawing(self))
        self.set_margins(QMargins(0, 6, 8, 0) if axes else QMargins())
        self.show_axes(axes)
        # Shown in place of the plot while it is not empty.
        self.message = ""
        # For its caption, what it shows, where that is not the open table under the recipe in use.
        self.subject: str | None = None
        self._magnify()
        self.restyle()

    # What subclasses provide.

    def draw(self, painter: QPainter, frame: Frame) -> None:
        """Paint inside the axes."""

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        """Paint outside them: the same coordinates, but not clipped."""

    def figure_note(self) -> str:
        """A sentence for the caption of its figure, such as how much of the variance it shows."""
        return ""

    # What they can use.

    @property
    def frame(self) -> Frame:
        (left, right), (bottom, top) = self.box.viewRange()
        return Frame(left, right, bottom, top, max(self.box.width(), 1), max(self.box.height(), 1))

    @property
    def origin(self) -> QPointF:
        """The frame's top left corner, in the widget."""
        return QPointF(self.box.scenePos())

    @property
    def whole(self) -> QRectF:
        """The whole widget, in pixels of the size of the frame's."""
        return self.sceneRect()

    def show_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self.redraw()

    def pan_by(self, step: QPointF) -> None:
        frame = self.frame
        self.box.translateBy(x=-step.x() / frame.x_scale, y=step.y() / frame.y_scale)
        self.redraw()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        frame = self.frame
        span, size = frame.right - frame.left, max(abs(frame.left), abs(frame.right), abs(frame.top))
        # Stop before floats run out of digits or of range.
        if max(1e-11 * size, 1e-200) < span / factor < 1e200:
            centre = None if about is None else frame.to_data(about.x(), about.y())
            self.box.scaleBy((1 / factor, 1 / factor), centre)
            self.redraw()

    def show_axes(self, shown: bool) -> None:
        self.x_axis.setVisible(shown)
        self.y_axis.setVisible(shown)

    def set_margins(self, margins: QMargins) -> None:
        self._layout.setContentsMargins(margins.left(), margins.top(), margins.right(), margins.bottom())

    def show_message(self, message: str) -> None:
        self.message = message
        self._layout.setVisible(not message)
        self.redraw()

    def redraw(self) -> None:
        self.viewport().update()

    def restyle(self) -> None:
        tokens = self._styled_as = theme()
        self.setBackgroundBrush(QColor(tokens.surface))
        for axis in (self.x_axis, self.y_axis):
            # pyqtgraph's own pens are cosmetic: they would stay one device pixel wide in a figure.
            axis.setPen(QPen(QColor(tokens.muted if self.in_figure else tokens.border), 1))
            axis.setTextPen(tokens.muted)
            axis.set_title(html.unescape(axis.labelText))

    def draw_figure(self, painter: QPainter, size: QSize) -> None:
        """Paint the plot at another size, on white, by the same path as on screen."""
        shown, limits, ranges = self.size(), (self.minimumSize(), self.maximumSize()), self.box.targetRange()
        self.in_figure = True
        try:
            with painting_as(LIGHT):
                self.restyle()
                self.setFixedSize(size)
                self._magnify()
                # The axes find the width of their labels by being painted.
                scratch = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
                with QPainter(scratch) as trial:
                    self._render(trial, size)
                self._render(painter, size)
        finally:
            self.in_figure = False
            self.setMinimumSize(limits[0])
            self.setMaximumSize(limits[1])
            self.resize(shown)
            self._magnify()
            self.restyle()
            self._layout.layout.activate()
            self.show_range(*ranges)

    def _render(self, painter: QPainter, size: QSize) -> None:
        area = QRectF(0, 0, size.width(), size.height())
        self._layout.layout.activate()
        self.box.prepareForPaint()
        self.scene().render(painter, area, area)

    # Qt's side.

    def paint_all(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        clip_to(painter, self.whole)
        if self.message:
            painter.setFont(font(TEXT_SIZE))
            painter.setPen(QColor(theme().muted))
            area = self.whole.adjusted(WIDE, 0, -WIDE, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
            return
        frame = self.frame
        painter.setFont(font(SMALL_SIZE))
        painter.translate(self.origin)
        painter.save()
        painter.setClipRect(QRectF(0, 0, frame.width, frame.height), Qt.ClipOperation.IntersectClip)
        self.draw(painter, frame)
        painter.restore()
        clip_to(painter, self.whole.translated(-self.origin))
        self.draw_margins(painter, frame)

    def close(self) -> bool:
        """pyqtgraph's own would destroy the scene and the viewport while events are still due to them."""
        return QWidget.close(self)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._styled_as not in (None, theme()):
            self.restyle()
        if event.type() == QEvent.Type.StyleChange and (presenting() or self.magnification != 1):
            self.resizeEvent(QResizeEvent(self.size(), self.size()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._styled_as is not None:
            self._magnify()

    def _magnify(self) -> None:
        """A small plot is magnified less, so that its axes and legend leave room for the data."""
        most = PLOT_MAGNIFICATION if presenting() and not self.in_figure else 1.0
        self.magnification = factor = max(1.0, min(most, self.width() / 280, self.height() / 170))
        self.setSceneRect(0, 0, self.width() / factor, self.height() / factor)
        self._layout.setGeometry(self.sceneRect())
        self.setTransform(QTransform.fromScale(factor, factor))
