"""Drawing that several plots share. Everything is in pixels, with pens that scale when a figure does."""

from collections.abc import Sequence
from math import hypot
from textwrap import fill

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.core.arrays import Matrix
from engine.core.text import shorten
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box, Label, place_labels
from gui.theme import GAP, TIGHT, font, theme, translucent

Align = Qt.AlignmentFlag
LEFT, RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter
CENTRE = Align.AlignCenter
# The letters in a line of a label.
LABEL_LINE = 22
# Heights, in pixels.
HANDLE, FOOTNOTE = 19, 16


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def point_at(frame: Frame, x: float, y: float) -> QPointF:
    return QPointF(*frame.to_pixels(float(x), float(y)))


def polyline(frame: Frame, points: np.ndarray) -> QPolygonF:
    """Turn points in columns, (2, n), into pixels."""
    return QPolygonF(
        list(map(QPointF, *(values.tolist() for values in frame.to_pixels(points[0], points[1]))))
    )


def ramp_colours(stops: Sequence[str], steps: int) -> list[QColor]:
    channels = np.array([QColor(stop).getRgb() for stop in stops]).T
    places = np.linspace(0, len(stops) - 1, steps)
    mixed = np.array([np.interp(places, range(len(stops)), channel) for channel in channels]).T
    return [QColor(*rgba) for rgba in mixed.round().astype(int).tolist()]


def draw_text(
    painter: QPainter, area: QRectF, text: str, colour: str | QColor, alignment: Qt.AlignmentFlag = LEFT
) -> None:
    """One line, cut short if the area is too narrow."""
    painter.setPen(QColor(colour))
    line = painter.fontMetrics().elidedText(
        shorten(text, 200), Qt.TextElideMode.ElideRight, int(area.width()) + 1
    )
    painter.drawText(area, alignment | Qt.TextFlag.TextDontClip, line)


def draw_name(
    painter: QPainter, area: QRectF, name: str, colour: str | QColor, alignment: Qt.AlignmentFlag = LEFT
) -> None:
    """Wrap a name that is too long or, with no room for that, cut its middle: ids differ at their ends."""
    flags, name = alignment | Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip, shorten(name, 200)
    needed = painter.boundingRect(area, flags, name)
    # Lines have a little space above and below them, which neighbours can share.
    if needed.width() <= area.width() and needed.height() <= area.height() + TIGHT:
        painter.setPen(QColor(colour))
        painter.drawText(area, flags, name)
    else:
        cut = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(area.width()) + 1)
        draw_text(painter, area, cut, colour, alignment)


def draw_zero_lines(painter: QPainter, frame: Frame) -> None:
    origin = point_at(frame, 0, 0)
    painter.setPen(pen(theme().border))
    if 0 < origin.y() < frame.height:
        painter.drawLine(QLineF(0, origin.y(), frame.width, origin.y()))
    if 0 < origin.x() < frame.width:
        painter.drawLine(QLineF(origin.x(), 0, origin.x(), frame.height))


def draw_cut(painter: QPainter, frame: Frame, at: float, text: str, movable: bool, focused: bool) -> None:
    """An upright dashed line, under a handle that says what it marks."""
    tokens = theme()
    painter.setPen(pen(tokens.accent, 2 if movable and focused else 1.5, dashed=True))
    painter.drawLine(QLineF(at, HANDLE / 2, at, frame.height))
    text = f"◂ {text} ▸" if movable else text
    painter.setFont(font(11, strong=True))
    width = painter.fontMetrics().horizontalAdvance(text) + 2 * GAP
    handle = QRectF(max(min(at - width / 2, frame.width - width), 0), 0, width, HANDLE)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(tokens.accent_fill))
    painter.drawRoundedRect(handle, HANDLE / 2, HANDLE / 2)
    draw_text(painter, handle, text, "white", CENTRE)


def draw_footnote(painter: QPainter, frame: Frame, note: str) -> None:
    painter.setFont(font(11))
    area = QRectF(0, frame.height - FOOTNOTE, frame.width - TIGHT, FOOTNOTE)
    draw_text(painter, area, note, theme().muted, RIGHT)


def draw_arrow(
    painter: QPainter, start: QPointF, tip: QPointF, colour: str | QColor, width: float = 1.4
) -> None:
    along = tip - start
    length = hypot(along.x(), along.y())
    # Qt's rasteriser misdraws, slowly, what reaches millions of pixels outside the picture.
    if not 0.5 < length < 1e6:
        return
    head = along * (min(4.5 + 2.6 * width, length) / length)
    side = QPointF(-head.y(), head.x()) * 0.42
    painter.setPen(pen(colour, width))
    painter.drawLine(start, tip - head * 0.9)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon([tip, tip - head + side, tip - head - side])


def draw_leader(painter: QPainter, anchor: QPointF, label: QRectF) -> None:
    """Join a label to what it names, unless it stands right beside it."""
    edge = QPointF(
        min(max(anchor.x(), label.left()), label.right()), min(max(anchor.y(), label.top()), label.bottom())
    )
    if (edge - anchor).manhattanLength() > 12:
        painter.setPen(pen(theme().muted, 0.7))
        painter.drawLine(anchor, edge)


def draw_labels(
    painter: QPainter,
    frame: Frame,
    labels: Sequence[tuple[str, QPointF, QPointF, str | QColor]],
    taken: Sequence[Box] = (),
    points: Matrix | None = None,
) -> list[Box]:
    """Write each (text, anchor, direction, colour) where it covers no other; return the places used."""
    metrics = painter.fontMetrics()
    texts = [
        fill(shorten(text, 3 * LABEL_LINE), LABEL_LINE, max_lines=3, placeholder="…") for text, *_ in labels
    ]
    sizes = [metrics.size(0, text) for text in texts]
    wishes = [
        Label(at.x(), at.y(), towards.x(), towards.y(), size.width() + 6, size.height() + 1)
        for size, (_, at, towards, _) in zip(sizes, labels, strict=True)
    ]
    places = place_labels(wishes, Box(0, 0, frame.width, frame.height), taken, points=points)
    for text, (_, anchor, _, colour), place in zip(texts, labels, places, strict=True):
        if place is None:
            continue
        area = QRectF(*place)
        draw_leader(painter, anchor, area)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(theme().surface, 0.72))
        painter.drawRoundedRect(area, 3, 3)
        painter.setPen(QColor(colour))
        painter.drawText(area, CENTRE | Qt.TextFlag.TextDontClip, text)
    return [place for place in places if place]


def draw_details(painter: QPainter, frame: Frame, anchor: QPointF, lines: Sequence[tuple[str, str]]) -> None:
    """A card of names and values beside a point, on whichever side has room."""
    metrics, tokens = painter.fontMetrics(), theme()
    lines = [(shorten(name, 24), shorten(value, 36)) for name, value in lines]
    names, values = (max(map(metrics.horizontalAdvance, texts)) for texts in zip(*lines, strict=True))
    step = metrics.height() + 2
    card = QRectF(anchor.x() + 14, anchor.y() + 10, names + values + 4 * GAP, len(lines) * step + 1.5 * GAP)
    if card.right() > frame.width:
        card.moveLeft(max(anchor.x() - 14 - card.width(), 1))
    if card.bottom() > frame.height:
        card.moveTop(max(anchor.y() - 10 - card.height(), 1))
    painter.setPen(pen(tokens.faint))
    painter.setBrush(translucent(tokens.surface, 0.97))
    painter.drawRoundedRect(card, 6, 6)
    for index, (name, value) in enumerate(lines):
        line = QRectF(card.left() + GAP, card.top() + 0.75 * GAP + index * step, card.width() - 2 * GAP, step)
        draw_text(painter, line, name, tokens.muted)
        draw_text(painter, line, value, tokens.text, RIGHT)
