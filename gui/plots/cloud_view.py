"""The one view that draws every scatter: flat or 3D, five points or ten million."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from engine.core.arrays import Mask, Matrix
from engine.core.text import number, tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.present.charts.picking import nearest
from engine.stats.prepare.time_axis import AxisUnits
from gui.plots.canvas import Plot
from gui.plots.decorations import (
    MOST_DODGED,
    Caption,
    PointLabels,
    arrow_heads,
    draw_apart,
    draw_arrows,
    draw_band,
    draw_outlines,
    draw_overlays,
    draw_rings,
    selected_marker,
)
from gui.plots.legend import Legend
from gui.plots.paint import (
    RIGHT,
    draw_arrow,
    draw_details,
    draw_labels,
    draw_text,
    draw_zero_lines,
    pen,
    point_at,
)
from gui.plots.points import FEW_NAMES, Points
from gui.theme import GAP, TIGHT, font, theme

# How near, in pixels, the pointer must be to mean a point.
REACH = 9
# Paints over the points. The camera is None in a flat view.
Overlay = Callable[[QPainter, Frame, Camera | None], None]


class CloudView(Plot[Cloud]):
    """Shows a Cloud. For one that the user can move and select in, see CloudPlot."""

    zooms = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.camera = Camera()
        self._flat: Matrix | None = None
        self.legend: Legend | None = None
        self.overlays: list[Overlay] = []
        # Gives the names and values that identify a row of the table.
        self.describe_row: Callable[[int], Sequence[tuple[str, str]]] = lambda row: ()
        self.hovered_point: int | None = None
        self.hovered_arrow: int | None = None
        # Which of the cloud's overlays, and which of its points.
        self.hovered_overlay: tuple[int, int] | None = None
        # Whether the view still follows the cloud, as it does until the user moves it.
        self.following = True
        self._selected: Mask | None = None
        # The points of the selected rows that are monitored, and so not in the cloud.
        self._selected_apart: Matrix | None = None
        self.point_labels = PointLabels()
        self.arrow_labels: list[Box] = []
        self._points: tuple[object, Points] | None = None
        self.box.sigResized.connect(lambda: self.show_everything() if self.following else None)

    @property
    def is_3d(self) -> bool:
        return self.chart is not None and len(self.chart.points) == 3

    @property
    def flat(self) -> Matrix:
        """The points as they lie on the canvas, (2, n). Turning does not need them, only picking."""
        if self._flat is None:
            self._flat = np.zeros((2, 0)) if self.chart is None else self.camera.flatten(self.chart.points)
        return self._flat

    @property
    def points(self) -> Points:
        """Rebuilt only when the picture changes, so that hovering costs no pass over the rows."""
        assert self.chart is not None
        state = (self.frame, theme())
        if self._points is None or self._points[0] != state:
            self._points = state, Points(self.chart, self.camera, self.frame, self._selected)
        return self._points[1]

    def show_chart(self, cloud: Cloud, selection: Mask | None = None, keep_view: bool = False) -> None:
        self.chart, self.hovered_point, self.hovered_arrow, self.hovered_overlay = cloud, None, None, None
        self.describe_row = cloud.describe or self.describe_row
        self.show_message("")
        self.show_selection(selection)
        self.look_from(self.camera)
        self.show_axes(not self.is_3d)
        self.y_axis.setStyle(showValues=bool(cloud.axis_titles[1]))
        # A limit is often a round number, whose label stands half beyond the axis.
        self.x_axis.setStyle(hideOverlappingLabels=cloud.limits is None)
        self.x_axis.units, self.y_axis.units = cloud.units
        self.x_axis.set_title(cloud.axis_titles[0])
        self.y_axis.set_title(cloud.axis_titles[1])
        self.box.setAspectLocked((cloud.equal_aspect and cloud.limits is None) or self.is_3d)
        self._place_legend()
        if not keep_view:
            self.show_everything()

    def show_nothing(self, message: str) -> None:
        self.chart = self.legend = self._points = self._selected = self.hovered_point = None
        self._flat, self.describe_row = None, lambda row: ()
        self.point_labels = PointLabels()
        self.show_message(message or " ")

    def show_selection(self, selection: Mask | None) -> None:
        """`selection` is over the rows of the table."""
        self._selected = self._selected_apart = None
        if self.chart is not None and selection is not None and selection.any():
            if (apart := self.chart.monitored) and apart.rows[-1] < len(selection):
                self._selected_apart = apart.points[:, selection[apart.rows]]
            self._selected = self.chart.of_rows(selection)
        self._points = None
        self.redraw()

    def look_from(self, camera: Camera) -> None:
        self.camera, self._flat, self._points = camera, None, None
        self.redraw()

    def show_everything(self) -> None:
        if self.chart is not None:
            self.following = True
            self.show_range(*self.chart.extent(self.camera))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.chart is not None:
            self._place_legend()

    def restyle(self) -> None:
        """A figure has its own legend, even where it has the widget's size."""
        super().restyle()
        if self.chart is not None:
            self._place_legend()

    def _place_legend(self) -> None:
        assert self.chart is not None
        # A figure can be too small to have an empty corner, so its note joins the legend.
        note = self.chart.arrows.caption if self.in_figure else ""
        self.legend = Legend(self.chart, self.sceneRect().width() - 2 * GAP, self.in_figure, note)
        self.set_margins(
            QMargins(0, self.legend.height + TIGHT + 2, GAP if self.chart.limits is None else 2 * GAP, 0)
        )

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self.chart is None:
            return
        labels = self._draw_3d_axes(painter, frame) if self.is_3d else []
        if not self.is_3d:
            draw_zero_lines(painter, frame)
        points = self.points
        draw_band(painter, frame, self.chart)
        draw_outlines(painter, frame, self.chart, under=True)
        points.draw(painter)
        draw_outlines(painter, frame, self.chart, under=False)
        draw_rings(painter, frame, self.chart, self.camera)
        draw_overlays(painter, frame, self.chart, self.camera)
        if self._selected_apart is not None:
            draw_apart(painter, frame, self.camera.flatten(self._selected_apart), selected_marker)
        for overlay in self.overlays:
            painter.save()
            overlay(painter, frame, self.camera if self.is_3d else None)
            painter.restore()
        arrows, tokens = self.chart.arrows, theme()
        labels += draw_arrows(painter, frame, self.chart, self.camera, self.hovered_arrow)
        advice = tr("Shaded by density; zoom in for markers") if self.zooms else tr("Shaded by density.")
        shading = advice if points.as_density and frame.width > 240 and frame.height > 150 else ""
        caption = "" if self.in_figure else " · ".join(filter(None, [shading, arrows.caption]))
        painter.setFont(font(11))
        width = min(painter.fontMetrics().horizontalAdvance(caption) + 2, frame.width)
        # In a turning plot, words that dodged the points would never keep still.
        sparse = not self.is_3d and len(self.chart) <= MOST_DODGED
        dodged = np.array(frame.to_pixels(*self.flat)) if labels and sparse else None
        place, other = (Box(left, frame.height - 18, width, 16) for left in (frame.width - width - TIGHT, 0))
        if self.following and dodged is not None and place.hides(dodged) and not other.hides(dodged):
            place = other
        draw_text(painter, QRectF(*place), caption, tokens.muted, RIGHT)
        taken = [place, *arrow_heads(labels)]
        name_points = partial(self.point_labels.draw, painter, frame, self.chart, self.camera, points)
        # A few names come first, since an arrow's label can stand further off, on a leader line.
        if names_first := len(points.labelled) <= FEW_NAMES:
            name_points(taken)
            taken += [box for _, box in self.point_labels.placed]
        painter.setFont(font(12))
        self.arrow_labels = draw_labels(painter, frame, labels, taken, dodged)
        if not names_first:
            name_points([place, *self.arrow_labels])

    def figure_note(self) -> str:
        if self.chart is None:
            return ""
        return " ".join(
            filter(None, [self.chart.note, tr("Shaded by density.") if self.points.as_density else ""])
        )

    def arrow_at(self, position: QPointF) -> int | None:
        """Return the arrow whose tip is under the pointer."""
        if self.chart is None:
            return None
        tips = self.camera.flatten(self.chart.arrows.tips)
        return nearest(tips, self.frame, (position.x(), position.y()), REACH)

    def overlay_at(self, position: QPointF) -> tuple[int, int] | None:
        for which, overlay in enumerate(self.chart.overlays if self.chart else ()):
            index = nearest(
                self.camera.flatten(overlay.points), self.frame, (position.x(), position.y()), REACH
            )
            if index is not None:
                return which, index
        return None

    def _draw_3d_axes(self, painter: QPainter, frame: Frame) -> list[Caption]:
        assert self.chart is not None
        labels: list[Caption] = []
        for title, ends in zip(self.chart.axis_titles, self.chart.axis_lines(), strict=True):
            start, end = (point_at(frame, *point) for point in self.camera.flatten(ends).T)
            draw_arrow(painter, start, end, theme().faint, 1.2)
            labels.append((title, end, end - start, theme().muted))
        return labels

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        if self.chart is None or self.legend is None:
            return
        painter.save()
        painter.translate(self.legend_origin)
        self.legend.draw(painter)
        painter.restore()
        if self.hovered_overlay is not None:
            overlay, at = self.chart.overlays[self.hovered_overlay[0]], self.hovered_overlay[1]
            row = int(overlay.rows[at])
            self._draw_card(
                painter, overlay.points[:, at], [(overlay.title, f"{row + 1:,}"), *overlay.describe(row)]
            )
        elif (index := self.hovered_point) is not None:
            self._draw_card(painter, self.chart.points[:, index], self.row_lines(int(self.chart.rows[index])))

    def row_lines(self, row: int) -> list[tuple[str, str]]:
        """What the card of a hovered point says before its coordinates."""
        return [(tr("Row"), f"{row + 1:,}"), *self.describe_row(row)]

    def _draw_card(self, painter: QPainter, point: Matrix, lines: list[tuple[str, str]]) -> None:
        assert self.chart is not None
        centre = point_at(self.frame, *self.camera.flatten(point[:, None])[:, 0])
        painter.setPen(pen(theme().text, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, 7, 7)
        place = zip(self.chart.axis_titles, point.tolist(), [*self.chart.units, AxisUnits()], strict=False)
        coordinates = [
            (title, units.text(value) if units.dates or units.names else number(value))
            for title, value, units in place
            if title
        ]
        draw_details(painter, self.frame, centre, lines + coordinates)

    @property
    def legend_origin(self) -> QPointF:
        return QPointF(TIGHT, 0) - self.origin
