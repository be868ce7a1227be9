"""Legends. They stand above the plot, where they cover no point."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from engine.core.text import shorten, tr
from engine.present.charts.cloud import Cloud
from gui.plots.decorations import draw_ring, limit_pen, overlay_marker
from gui.plots.paint import RIGHT, draw_arrow, draw_text, pen
from gui.plots.points import class_marker, palette_of, shape_index, shape_marker
from gui.theme import GAP, PAD, SMALL_SIZE, font, theme

LINE, SWATCH, LONG_SWATCH = 19, 15, 22
# Paints a sample round a centre.
Swatch = Callable[[QPainter, QPointF], None]


def _shape(shape: int, painter: QPainter, centre: QPointF) -> None:
    shape_marker(shape, theme().muted, 9).draw(painter, centre)


def _overlay(which: int, painter: QPainter, centre: QPointF) -> None:
    overlay_marker(which, 8).draw(painter, centre)


def _stroke(kind: str, painter: QPainter, centre: QPointF) -> None:
    half = QPointF(8, 0)
    if kind == "arrow":
        draw_arrow(painter, centre - half, centre + half, theme().accent)
    elif kind == "ring":
        draw_ring(painter, centre)
    elif kind == "outline":
        painter.setPen(pen(theme().muted, 1.3))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, 8, 4.5)
    else:
        painter.setPen(limit_pen(kind == "dotted"))
        painter.drawLine(centre - half, centre + half)


def _blank(painter: QPainter, centre: QPointF) -> None:
    """For a note, or the further lines of an entry."""


def _wrapped(text: str, width: float, measure: Callable[[str], int]) -> list[str]:
    first, *rest = text.split(" ")
    lines = [first]
    for word in rest:
        longer = f"{lines[-1]} {word}"
        lines[-1:] = [longer] if measure(longer) <= width else [lines[-1], word]
    return lines


class KeyLines:
    """The part of a legend that is not about colour: shapes, outlines, limits and supplementary rows."""

    def __init__(self, cloud: Cloud, width: float, note: str = "") -> None:
        wanted: list[tuple[Swatch | None, int, str]] = []
        if shapes := cloud.shapes:
            wanted.append((None, 0, shorten(shapes.title, 28)))
            for index in shapes.present.tolist():
                missing = index == shapes.missing_class
                name = tr("missing") if missing else shorten(shapes.names[index], 22)
                wanted.append((partial(_shape, shape_index(shapes, index)), SWATCH, name))
        wanted += [
            (partial(_overlay, which), SWATCH, each.title) for which, each in enumerate(cloud.overlays)
        ]
        wanted += [(partial(_stroke, kind), LONG_SWATCH, text) for kind, text in cloud.keys]
        wanted += [(_blank, 0, note)] if note else []
        # Each entry's sample, the room for that, its text and its place. One without a sample is a heading.
        self.entries: list[tuple[Swatch | None, int, str, QRectF]] = []
        x, line = 0.0, 0
        for swatch, room, text in wanted:
            measure = QFontMetrics(font(SMALL_SIZE, swatch is None)).horizontalAdvance
            for index, part in enumerate(_wrapped(text, width - room - 2, measure)):
                needed = room + measure(part) + 2
                if index or (x and x + needed > width):
                    x, line = 0, line + 1
                area = QRectF(x, line * LINE, min(needed, width), LINE)
                self.entries.append((_blank if index else swatch, room, part, area))
                x += needed + PAD
        self.height = (line + 1) * LINE if wanted else 0

    def draw(self, painter: QPainter, top: float) -> None:
        for swatch, room, text, place in self.entries:
            area = place.translated(0, top)
            if swatch:
                swatch(painter, QPointF(area.left() + room / 2 - 2.5, area.center().y()))
            painter.setFont(font(SMALL_SIZE, swatch is None))
            draw_text(painter, area.adjusted(room, 0, 0, 0), text, theme().text)
        painter.setFont(font(SMALL_SIZE))


def draw_line_keys(painter: QPainter, corner: QPointF, lines: Sequence[tuple[str, QPen]]) -> None:
    """One row that names the lines of a plot."""
    x, middle = corner.x(), corner.y() + LINE / 2
    for name, line_pen in lines:
        painter.setPen(line_pen)
        painter.drawLine(QPointF(x, middle), QPointF(x + 16, middle))
        area = QRectF(x + LONG_SWATCH, corner.y(), painter.fontMetrics().horizontalAdvance(name) + 2, LINE)
        draw_text(painter, area, name, theme().text)
        x = area.right() + PAD


RAMP_WIDTH = 144
HEADING_SIZE, HEADING_LINE = 14, 22
# The most lines of colours, and letters in a name. A figure has no pointer to tell the rest.
IN_WINDOW, IN_FIGURE = (2, 22), (6, 40)


class Legend:
    """A cloud's legend, laid out for one width, with its top left corner at (0, 0)."""

    def __init__(self, cloud: Cloud, width: float, in_figure: bool = False, note: str = "") -> None:
        self._cloud, colouring = cloud, cloud.colouring
        self._measure = QFontMetrics(font(SMALL_SIZE)).horizontalAdvance
        self._title = shorten(colouring.title, 28)
        self._title_area = QRectF(
            0, 0, QFontMetrics(font(SMALL_SIZE, True)).horizontalAdvance(self._title) + 2, LINE
        )
        # Each class that is listed, with its name and its place.
        self.entries: list[tuple[int, str, QRectF]] = []
        self._rest: tuple[str, QRectF] | None = None
        self._keys = KeyLines(cloud, width, note)
        self._keys_top = (
            self._lay_out(width, *(IN_FIGURE if in_figure else IN_WINDOW)) * LINE if colouring.title else 0
        )
        measure = QFontMetrics(font(HEADING_SIZE, True)).horizontalAdvance
        self._heading = _wrapped(shorten(cloud.heading, 200), width, measure) if cloud.heading else []
        # Where the colours start, under the heading.
        self._top, self._width = len(self._heading) * HEADING_LINE, width
        self.height = self._top + self._keys_top + self._keys.height

    def _lay_out(self, width: float, most_lines: int, longest: int) -> int:
        """Place the colours, and return how many lines they take."""
        cloud, colouring = self._cloud, self._cloud.colouring
        start = x = self._title_area.right() + PAD
        if colouring.limits:
            x += sum(self._measure(limit) + GAP for limit in colouring.limits) + RAMP_WIDTH + PAD
        present, line = cloud.named_classes, 0
        for listed, index in enumerate(map(int, present)):
            name = shorten(colouring.names[index], longest) if index < len(colouring.names) else tr("missing")
            needed = SWATCH + self._measure(name) + 2
            reserve = 80 if line == most_lines - 1 and listed < len(present) - 1 else 0
            if x + needed + reserve > width and (listed or x + needed > width):
                if line == most_lines - 1:
                    self._rest = tr("+{n:,} more", n=len(present) - listed), QRectF(x, line * LINE, 80, LINE)
                    break
                x, line = (start if start < width / 3 and start + needed <= width else 0), line + 1
            self.entries.append((index, name, QRectF(x, line * LINE, needed, LINE)))
            x += needed + PAD
        return line + 1

    def class_at(self, position: QPointF) -> int | None:
        position = position - QPointF(0, self._top)
        return next((index for index, _, area in self.entries if area.contains(position)), None)

    def draw(self, painter: QPainter) -> None:
        colouring, tokens = self._cloud.colouring, theme()
        painter.setFont(font(HEADING_SIZE, strong=True))
        for line in self._heading:
            draw_text(painter, QRectF(0, 0, self._width, HEADING_LINE), line, tokens.text)
            painter.translate(0, HEADING_LINE)
        painter.setFont(font(SMALL_SIZE, strong=True))
        draw_text(painter, self._title_area, self._title, tokens.text)
        painter.setFont(font(SMALL_SIZE))
        if colouring.limits and colouring.title:
            self._draw_ramp(painter, *colouring.limits)
        for index, name, area in self.entries:
            marker = class_marker(self._cloud, index, 9)
            marker.draw(painter, QPointF(area.left() + 5, area.center().y()))
            draw_text(painter, area.adjusted(SWATCH, 0, 0, 0), name, tokens.text)
        if self._rest:
            draw_text(painter, self._rest[1], self._rest[0], tokens.muted)
        self._keys.draw(painter, self._keys_top)

    def _draw_ramp(self, painter: QPainter, low: str, high: str) -> None:
        area = QRectF(self._title_area.right() + PAD, 0, self._measure(low) + 2, LINE)
        draw_text(painter, area, low, theme().muted, RIGHT)
        left, steps = round(area.right() + GAP - 2), palette_of(self._cloud.colouring)[:-1]
        for index, step in enumerate(steps):
            painter.fillRect(
                QRectF(left + index * RAMP_WIDTH / len(steps), 5, RAMP_WIDTH / len(steps) + 0.5, 9),
                QColor(step),
            )
        draw_text(
            painter,
            QRectF(left + RAMP_WIDTH + GAP - 2, 0, self._measure(high) + 2, LINE),
            high,
            theme().muted,
        )
