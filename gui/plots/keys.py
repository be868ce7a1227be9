"""The part of a legend that is not about colour: shapes, outlines, limits and rows drawn apart."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from engine.core.text import shorten, tr
from engine.present.charts.cloud import Cloud
from gui.plots.decorations import guest_marker, limit_pen
from gui.plots.markers import SHAPES
from gui.plots.paint import draw_arrow, draw_text, pen
from gui.plots.points import shape_marker
from gui.theme import PAD, SMALL_SIZE, font, theme

LINE, SWATCH, LONG_SWATCH = 19, 15, 22
# Paints a sample round a centre.
Swatch = Callable[[QPainter, QPointF], None]


def _shape(shape: int, painter: QPainter, centre: QPointF) -> None:
    shape_marker(shape, theme().muted, 9).draw(painter, centre)


def _guest(which: int, painter: QPainter, centre: QPointF) -> None:
    guest_marker(which, 8).draw(painter, centre)


def _stroke(kind: str, painter: QPainter, centre: QPointF) -> None:
    half = QPointF(8, 0)
    if kind == "arrow":
        draw_arrow(painter, centre - half, centre + half, theme().accent)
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
    def __init__(self, cloud: Cloud, width: float, note: str = "") -> None:
        wanted: list[tuple[Swatch | None, int, str]] = []
        if shapes := cloud.shapes:
            wanted.append((None, 0, shorten(shapes.title, 28)))
            for index in shapes.present:
                missing = index == shapes.missing_class
                name = tr("missing") if missing else shorten(shapes.names[index], 22)
                wanted.append((partial(_shape, len(SHAPES) if missing else index), SWATCH, name))
        wanted += [(partial(_guest, which), SWATCH, each.title) for which, each in enumerate(cloud.guests)]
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
    for name, ink in lines:
        painter.setPen(ink)
        painter.drawLine(QPointF(x, middle), QPointF(x + 16, middle))
        area = QRectF(x + LONG_SWATCH, corner.y(), painter.fontMetrics().horizontalAdvance(name) + 2, LINE)
        draw_text(painter, area, name, theme().text)
        x = area.right() + PAD
