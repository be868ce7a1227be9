"""The points of a cloud: markers while they can be told apart, a density image beyond that."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from engine.core.arrays import Indices, Mask
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import FEW_POINTS, Cloud, shuffled
from engine.present.charts.colouring import RAMP_STEPS, Colouring
from engine.present.charts.density import bin_points, count_by_colour, shade
from engine.present.charts.frame import Frame
from gui.plots.markers import SHAPES, Marker, draw_markers
from gui.plots.paint import draw_arrow, pen, ramp_colours
from gui.theme import theme, translucent

MOST_MARKERS, MOST_LABELS = 6000, 60
# Up to so many names of points may stand apart on leader lines, and come before the arrows' labels.
FEW_NAMES = 24
# More lines between points than this are a blur, and slow. Arrowheads crowd far sooner.
MOST_LINES, MOST_ARROWHEADS = 12_000, 300
# The side of a density cell, in pixels. Below so many points it is larger, since most lie alone in theirs.
CELL, SPARSE_CELL, SPARSE_BELOW = 2.0, 3.0, 50_000


def palette_of(colouring: Colouring) -> list[str]:
    """Return the colours that its `colour_of` indexes, the last being "missing"."""
    tokens = theme()
    usual = (
        [step.name() for step in ramp_colours(tokens.ramp, RAMP_STEPS)] if colouring.limits else tokens.hues
    )
    return [*(colouring.palette or usual)[: colouring.hues], *colouring.colours.values(), tokens.muted]


def class_colour(cloud: Cloud, which: int) -> str:
    return palette_of(cloud.colouring)[int(cloud.colouring.colour_of[which])]


def shape_marker(shape: int, fill: str, size: float, opacity: float = 1.0) -> Marker:
    """The shape after the last is "missing": a small dot."""
    return Marker(shape, fill, size * (0.5 if shape == len(SHAPES) else 1), theme().surface, opacity)


def shape_index(shapes: Colouring, which: int) -> int:
    return len(SHAPES) if which == shapes.missing_class else shapes.shape_of(which)


def markers_of(cloud: Cloud, shown: Indices, size: float, opacity: float) -> tuple[list[Marker], Indices]:
    """Return the markers that some points need, and which of them each takes."""
    colouring, colours = cloud.colouring, palette_of(cloud.colouring)
    shaping = cloud.shapes or colouring
    classes, places = np.unique(shaping.classes[shown], return_inverse=True)
    shapes = np.array([shape_index(shaping, which) for which in classes.tolist()], np.int64)
    used, kinds = np.unique(shapes[places] * len(colours) + cloud.colour_indices[shown], return_inverse=True)
    return [
        _missing_marker(size, opacity)
        if shape == len(SHAPES) and cloud.shapes is None
        else shape_marker(shape, colours[colour], size, opacity)
        for shape, colour in (divmod(kind, len(colours)) for kind in used.tolist())
    ], kinds


def _missing_marker(size: float, opacity: float = 1.0) -> Marker:
    return Marker(0, theme().muted, 0.8 * size, theme().surface, 0.6 * opacity)


def class_marker(cloud: Cloud, which: int, size: float) -> Marker:
    """The sample of a colour in a legend."""
    if which == cloud.colouring.missing_class:
        return _missing_marker(size)
    return shape_marker(
        0 if cloud.shapes else cloud.colouring.shape_of(which), class_colour(cloud, which), size
    )


class Points:
    """One state of a cloud, ready to be painted any number of times."""

    def __init__(self, cloud: Cloud, camera: Camera, frame: Frame, selected: Mask | None) -> None:
        self._cloud, self._camera, self._frame = cloud, camera, frame
        colour_indices, blend_weights = cloud.colour_indices, cloud.blend_weights
        colours = palette_of(cloud.colouring)
        counts = None
        if len(cloud) > MOST_MARKERS:
            if selected is not None:
                # The other rows share one faint colour, which gives way wherever a selected row lies.
                colour_indices, blend_weights = (
                    np.maximum(colour_indices, ~selected * np.uint8(len(colours))),
                    np.append(blend_weights, 1e-7 * blend_weights.min()),
                )
                colours.append(theme().faint)
            cell = SPARSE_CELL if len(cloud) < SPARSE_BELOW else CELL
            counts = count_by_colour(cloud.to_count(frame), frame, cell, camera, colour_indices, len(colours))
        self.as_density = counts is not None and int(counts.sum(dtype=np.int32)) > MOST_MARKERS
        self.labelled = self._to_label(selected) if cloud.label else np.zeros(0, np.int64)
        self._layers: list[Callable[[QPainter], None]] = []
        if cloud.following is not None and (counts is None or counts.sum(dtype=np.int32) <= MOST_LINES):
            self._add_lines(cloud.following, selected)
        if counts is not None and self.as_density:
            rgb = np.array([QColor(name).getRgb() for name in colours], float)[:, :3]
            self._layers.append(partial(self._draw_image, shade(counts, rgb, blend_weights)))
            if len(cloud.prominent):
                x, y = frame.to_pixels(*camera.flatten(cloud.points[:, cloud.prominent]))
                markers, kinds = markers_of(cloud, cloud.prominent, 5, 1 if selected is None else 0.6)
                self._layers.append(lambda painter: draw_markers(painter, x, y, kinds, markers))
            if selected is not None and np.count_nonzero(selected) <= MOST_MARKERS // 4:
                self._add_markers(selected, emphasised=True)
        elif selected is None:
            self._add_markers(None)
        else:
            self._add_markers(~selected, faded=True)
            self._add_markers(selected, emphasised=True)

    @cached_property
    def _in_view(self) -> Mask:
        return bin_points(self._cloud.points, self._frame, CELL, self._camera).in_view()

    def draw(self, painter: QPainter) -> None:
        for layer in self._layers:
            layer(painter)

    def _to_label(self, selected: Mask | None) -> Indices:
        """The selected points in view, or else all in view; of too many, those furthest from the middle."""
        extreme = self._cloud.extreme
        if extreme is not None and self.as_density:
            return extreme if selected is None else extreme[selected[extreme]]
        among = self._in_view if selected is None else self._in_view & selected
        if extreme is not None and np.count_nonzero(among) > FEW_POINTS:
            return extreme[among[extreme]]
        if not 0 < np.count_nonzero(among) <= MOST_MARKERS:
            # A density has no points to write beside.
            return np.zeros(0, np.int64)
        shown = np.flatnonzero(among)
        x, y = self._frame.to_pixels(*self._camera.flatten(self._cloud.points.take(shown, axis=1)))
        nearness = -np.square(x - x.mean()) - np.square(y - y.mean())
        outermost = np.argpartition(nearness, min(MOST_LABELS, len(shown)) - 1)[:MOST_LABELS]
        return shown[outermost[np.argsort(nearness[outermost])]]

    def _draw_image(self, pixels: np.ndarray, painter: QPainter) -> None:
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        ready = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QRectF(0, 0, self._frame.width, self._frame.height), ready)
        painter.restore()

    def _add_lines(self, following: Indices, selected: Mask | None) -> None:
        """Join the points, wherever one end is in view. A line has the colour of its start."""
        cloud, frame = self._cloud, self._frame
        starts = np.flatnonzero((following >= 0) & (self._in_view | self._in_view[following]))
        ends = np.column_stack([starts, following[starts]])
        x, y = frame.to_pixels(*self._camera.flatten(cloud.points.take(ends.ravel(), axis=1)))
        pixels, colours = np.array([x, y]).reshape(2, -1, 2), palette_of(cloud.colouring)
        kinds = cloud.colour_indices[starts]
        opacity = (0.7 if len(starts) <= MOST_ARROWHEADS else 0.45) * (1 if selected is None else 0.8)

        def draw(painter: QPainter) -> None:
            for kind in np.unique(kinds).tolist():
                own, colour = pixels[:, kinds == kind], translucent(colours[kind], opacity)
                painter.setPen(pen(colour))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawPath(pg.arrayToQPath(own[0].ravel(), own[1].ravel(), connect="pairs"))
                if cloud.directed and len(starts) <= MOST_ARROWHEADS:
                    for start, end in own.transpose(1, 2, 0):
                        if (length := np.hypot(*(end - start))) > 24:
                            middle, half = (start + end) / 2, (end - start) * (6 / length)
                            draw_arrow(painter, QPointF(*middle - half), QPointF(*middle + half), colour, 1)

        self._layers.append(draw)

    def _add_markers(self, among: Mask | None, faded: bool = False, emphasised: bool = False) -> None:
        cloud, in_view = self._cloud, self._in_view
        shown = shuffled(np.flatnonzero(in_view if among is None else in_view & among))
        crowd = len(shown) if self.as_density else int(np.count_nonzero(in_view))
        size = 10.0 if crowd <= 30 else 7.5 if crowd <= 600 else 6.0 if crowd <= 2500 else 4.5
        size = cloud.point_size or size
        # In a series the line carries the eye, and large markers would hide it.
        is_series = cloud.following is not None and not cloud.directed
        size *= 0.7 if is_series and not emphasised else 1
        faint = 0.6 if is_series else 0.22
        usual = cloud.opacity or 0.88
        markers, kinds = markers_of(
            cloud, shown, size, min(faint, usual) if faded else 1.0 if emphasised else usual
        )
        if emphasised and len(shown) <= MOST_MARKERS // 4:
            markers = [Marker(m.shape, m.fill, m.size + 1, theme().text) for m in markers]
        x, y = self._frame.to_pixels(*self._camera.flatten(cloud.points[:, shown]))
        self._layers.append(lambda painter: draw_markers(painter, x, y, kinds, markers))
