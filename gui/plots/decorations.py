"""What is drawn with a cloud's points: outlines, limits, rows apart, arrows and labels."""

from collections.abc import Callable, Sequence
from functools import partial
from math import hypot

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.core.arrays import Matrix
from engine.core.text import shorten
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box, Label, beside, place_labels
from engine.present.charts.picking import in_box
from gui.plots.markers import Marker, draw_markers
from gui.plots.paint import CENTRE, RIGHT, draw_arrow, draw_leader, draw_text, pen, point_at, polyline
from gui.plots.points import FEW_NAMES, MOST_MARKERS, Points, class_colour
from gui.theme import TIGHT, font, theme, translucent

# A text, what it names, the direction in which it would rather sit, and its colour.
Caption = tuple[str, QPointF, QPointF, str | QColor]
# Qt's rasteriser is slow with paths that reach further outside the picture, in pixels.
FURTHEST = 50_000
MOST_FILLED = 12
# Half the side of the square round an arrow's head.
HEAD = 4
# The height of the words on a limit or a band.
NOTE = 15
# Among more points than this, a label hides some wherever it goes.
MOST_DODGED = 2000
# The names of points keep clear of so many places along each arrow.
SHAFT_STEPS = 16
RING, MOST_RINGS = 7, 300


def limit_pen(dotted: bool = False) -> QPen:
    line = pen(theme().danger, 1.2, dashed=True)
    if dotted:
        line.setStyle(Qt.PenStyle.DotLine)
    return line


def overlay_marker(which: int, size: float) -> Marker:
    """Hollow, which no row of the fit is."""
    return Marker((3, 2)[which % 2], theme().surface, size, theme().text, rim=1.5)


def draw_outlines(painter: QPainter, frame: Frame, cloud: Cloud, under: bool) -> None:
    """The washes go under the points, and the lines over them."""
    for outline in cloud.outlines:
        colour = theme().muted if outline.group is None else class_colour(cloud, outline.group)
        washed = outline.filled and not outline.dashed and len(cloud.outlines) <= MOST_FILLED
        if under and not washed:
            continue
        path: QPolygonF = polyline(frame, outline.corners)
        if max(path.boundingRect().width(), path.boundingRect().height()) < FURTHEST:
            painter.setPen(
                Qt.PenStyle.NoPen
                if under
                else limit_pen()
                if outline.dashed
                else pen(colour, 1.4 if outline.filled else 1)
            )
            painter.setBrush(translucent(colour, 0.09) if under else Qt.BrushStyle.NoBrush)
            painter.drawPolygon(path)
    for line in () if under else cloud.thresholds:
        at = point_at(frame, line.value, line.value)
        painter.setPen(limit_pen(line.dotted))
        if line.axis == 0 and 0 <= at.x() <= frame.width:
            painter.drawLine(QLineF(at.x(), 0, at.x(), frame.height))
            draw_text(painter, QRectF(at.x() + TIGHT, 0, frame.width, NOTE), line.label, theme().muted)
        elif line.axis == 1 and 0 <= at.y() <= frame.height:
            left, right = _across(frame, *line.span)
            if left < right:
                painter.drawLine(QLineF(left, at.y(), right, at.y()))
            if line.label:
                draw_text(
                    painter,
                    QRectF(0, 0, frame.width - TIGHT, NOTE),
                    f"- - {line.label}",
                    theme().danger,
                    RIGHT,
                )


def _across(frame: Frame, left: float, right: float) -> list[float]:
    """Return the pixels of two horizontal positions, or of the edges that they lie beyond."""
    return [min(max((x - frame.left) * frame.x_scale, 0), frame.width) for x in (left, right)]


def draw_band(painter: QPainter, frame: Frame, cloud: Cloud) -> None:
    if band := cloud.band:
        left, right = _across(frame, band.left, band.right)
        painter.fillRect(QRectF(left, 0, right - left, frame.height), translucent(theme().accent, 0.09))
        if right - left > painter.fontMetrics().horizontalAdvance(band.label) + TIGHT:
            draw_text(painter, QRectF(left + TIGHT, 0, right - left, NOTE), band.label, theme().accent)


def selected_marker(size: float) -> Marker:
    return Marker(3, theme().accent, size + 2, theme().text)


def draw_overlays(painter: QPainter, frame: Frame, cloud: Cloud, camera: Camera) -> None:
    for which, overlay in enumerate(cloud.overlays):
        draw_apart(painter, frame, camera.flatten(overlay.points), partial(overlay_marker, which))


def draw_apart(painter: QPainter, frame: Frame, flat: Matrix, marker: Callable[[float], Marker]) -> None:
    """Of more points than can be told apart, evenly many are drawn; zooming in brings the rest."""
    shown = np.flatnonzero(in_box(flat, np.array([[frame.left, frame.right], [frame.bottom, frame.top]])))
    x, y = frame.to_pixels(*flat[:, shown[:: len(shown) // MOST_MARKERS + 1]])
    draw_markers(painter, x, y, np.zeros(len(x), np.int64), [marker(8 if len(x) < 300 else 5)])


def draw_ring(painter: QPainter, centre: QPointF) -> None:
    colour = pen(theme().text, 1.1)
    colour.setDashPattern([2, 2.2])
    painter.setPen(colour)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, RING, RING)


def draw_rings(painter: QPainter, frame: Frame, cloud: Cloud, camera: Camera) -> None:
    """Of too many to tell apart, those furthest from the centre are drawn; zooming in brings the rest."""
    flat = camera.flatten(cloud.points.take(cloud.ringed, axis=1))
    flat = flat[:, in_box(flat, np.array([[frame.left, frame.right], [frame.bottom, frame.top]]))]
    if flat.shape[1] > MOST_RINGS:
        flat = flat[:, np.argpartition(-np.square(flat).sum(axis=0), MOST_RINGS)[:MOST_RINGS]]
    for centre in zip(*frame.to_pixels(*flat), strict=True):
        draw_ring(painter, QPointF(*centre))


def draw_arrows(
    painter: QPainter, frame: Frame, cloud: Cloud, camera: Camera, hovered: int | None
) -> list[Caption]:
    """Return the labels that they want, the most wanted first."""
    arrows, origin, tokens = cloud.arrows, point_at(frame, 0, 0), theme()
    ends = [point_at(frame, *tip) for tip in camera.flatten(arrows.tips).T.tolist()]
    strong = range(len(ends))[: arrows.labelled]
    for end in ends[len(strong) :]:
        draw_arrow(painter, origin, end, translucent(tokens.muted, 0.4 if len(ends) < 60 else 0.2), 0.7)
    shown = [(arrows.names[index], ends[index], tokens.text) for index in strong if index != hovered]
    if side := cloud.side_arrows:
        tips = camera.flatten(side.tips).T.tolist()
        shown += [
            (name, point_at(frame, *tip), tokens.accent) for name, tip in zip(side.names, tips, strict=True)
        ]
    if hovered is not None:
        shown.insert(0, (arrows.names[hovered], ends[hovered], tokens.accent))
    for _, end, colour in reversed(shown):
        draw_arrow(painter, origin, end, translucent(colour, 0.85))
    return [(name, end, end - origin, colour) for name, end, colour in shown]


def arrow_heads(labels: Sequence[Caption]) -> list[Box]:
    """The places that no label may cover."""
    backs = [tip - along * (HEAD / (hypot(along.x(), along.y()) or 1)) for _, tip, along, _ in labels]
    return [Box(back.x() - HEAD, back.y() - HEAD, 2 * HEAD, 2 * HEAD) for back in backs]


class PointLabels:
    """The labels of a cloud's points. They keep their places while the picture does, so hovering is quick."""

    def __init__(self) -> None:
        self._points: Points | None = None
        self.placed: list[tuple[str, Box]] = []
        self._leaders: list[tuple[QPointF, QRectF]] = []

    def draw(
        self,
        painter: QPainter,
        frame: Frame,
        cloud: Cloud,
        camera: Camera,
        points: Points,
        taken: Sequence[Box],
    ) -> None:
        painter.setFont(font(11))
        if points is not self._points:
            self._points, self.placed, self._leaders = points, [], []
            if cloud.label:
                metrics = painter.fontMetrics()
                named = [index for index in points.labelled.tolist() if cloud.label(int(cloud.rows[index]))]
                texts = [shorten(cloud.label(row), 24) for row in cloud.rows[named].tolist()]
                x, y = frame.to_pixels(*camera.flatten(cloud.points[:, named]))
                wishes = [
                    Label(*at, 0, -1, metrics.horizontalAdvance(text) + 4, metrics.height() - 2)
                    for text, at in zip(texts, zip(x.tolist(), y.tolist(), strict=True), strict=True)
                ]
                area = Box(0, 0, frame.width, frame.height)
                tips = camera.flatten(cloud.arrows.tips)[:, : cloud.arrows.labelled]
                shafts = frame.to_pixels(
                    *np.multiply.outer(tips, np.linspace(0, 1, SHAFT_STEPS)).reshape(2, -1)
                )
                others = (
                    frame.to_pixels(*camera.flatten(cloud.points)) if len(cloud) <= MOST_DODGED else (x, y)
                )
                dodged = np.hstack([others, shafts])
                tries = beside(cloud.point_size or 0, or_apart=len(named) <= FEW_NAMES)
                places = place_labels(wishes, area, taken, tries, dodged)
                self._leaders = [
                    (QPointF(wish.x, wish.y), QRectF(*place))
                    for wish, place in zip(wishes, places, strict=True)
                    if place
                ]
                self.placed = [(text, place) for text, place in zip(texts, places, strict=True) if place]
        for leader in self._leaders:
            draw_leader(painter, *leader)
        for text, place in self.placed:
            draw_text(painter, QRectF(*place), text, theme().text, CENTRE)
