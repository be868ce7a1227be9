"""The words on the canvas: the matrix of this frame, the stage that is playing, and what is going on."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.core.text import shorten, tr
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.teach.matrices import sentences
from engine.teach.matrices.settings import VECTOR_NAMES
from engine.teach.matrices.writing import tidied, written_fraction
from gui.pages.matrix.brush import lettering
from gui.pages.matrix.colours import column_hue, hue
from gui.pages.matrix.moment import Moment, passing
from gui.plots.paint import CENTRE, RIGHT, draw_text, pen
from gui.theme import GAP, PAD, TEXT_SIZE, TIGHT, colour, font, theme

LINE, TEXT = TEXT_SIZE + GAP, TEXT_SIZE + 1
WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
# How near, as a share of a stage, a collapse must be for it to be explained.
NEAR_COLLAPSE = 0.04


def draw_captions(painter: QPainter, frame: Frame, moment: Moment) -> list[Box]:
    """Return the places that they cover."""
    scale = lettering(frame.width)
    frame = replace(frame, width=frame.width / scale, height=frame.height / scale)
    painter.save()
    painter.scale(scale, scale)
    cards = [_draw_matrix(painter, moment)]
    if len(moment.scene.path.stages) > 1:
        cards.append(_draw_stages(painter, frame, moment, cards[0]))
    bottom = frame.height - GAP
    for text, ink in reversed(notes(moment)):
        cards.append(_draw_note(painter, frame, text, ink, bottom))
        bottom = cards[-1].top() - TIGHT
    painter.restore()
    return [Box(scale * a.x(), scale * a.y(), scale * a.width(), scale * a.height()) for a in cards]


def headroom(width: float, moment: Moment) -> float:
    """Return how much of the top to leave to the cards: none, unless they would span it over a solid."""
    if moment.scene.size == 2 or len(moment.scene.path.stages) == 1 or width > 900:
        return 0.0
    return lettering(width) * (4 * LINE + 2 * GAP)


def notes(moment: Moment) -> list[tuple[str, str]]:
    """Return what to say under the picture, each with its colour."""
    scene, settings, path = moment.scene, moment.settings, moment.scene.path
    found = [(str(scene.excuse), theme().warning)] if scene.excuse else []
    near = min(path.collapses, key=lambda collapse: abs(collapse.time - moment.time), default=None)
    if (
        near
        and abs(near.time - moment.time) * len(path.stages) <= NEAR_COLLAPSE
        and (near.time == moment.time or 0 < moment.time < 1)
    ):
        found.append(
            (f"{sentences.collapse_headline(near)}\n{sentences.collapse_reason(near)}", theme().warning)
        )
    if moment.time < 1:
        return found
    if moment.shows("probe") and moment.probe_space:
        found.append((sentences.probe_report(scene, np.array(settings.probe)), hue("eigen")))
    if moment.shows("repeat"):
        found.append((sentences.fate(scene, np.array(settings.probe)), hue("repeat")))
    if moment.shows("vectors") and settings.vectors:
        named = zip(VECTOR_NAMES, settings.vectors, strict=False)
        found.append(
            (
                "\n".join(sentences.worked(scene, name, np.array(vector)) for name, vector in named),
                theme().accent,
            )
        )
    return found


def _card(painter: QPainter, area: QRectF) -> QRectF:
    painter.setPen(pen(theme().border))
    painter.setBrush(colour(theme().surface, 0.92))
    painter.drawRoundedRect(area, 6, 6)
    return area


def _draw_matrix(painter: QPainter, moment: Moment) -> QRectF:
    ended, size, tokens = moment.time >= 1, moment.scene.size, theme()
    painter.setFont(font(TEXT + 1, strong=True))
    width_of = painter.fontMetrics().horizontalAdvance
    values = moment.matrix if ended else tidied(moment.matrix)
    texts = [
        [written_fraction(value) if ended else passing(value) for value in column] for column in values.T
    ]
    # Wide enough for any passing value, so that the card does not tremble.
    cell = (
        max(0 if ended else width_of("−0.00"), *(width_of(text) for column in texts for text in column)) + PAD
    )
    name = f"{shorten(moment.scene.name, 16)} =" if ended else tr("now")
    determinant = f"det = {moment.written_determinant}"
    left = 2 * GAP + width_of(name) + GAP
    width = max(left + size * cell + GAP, width_of(determinant) + 2 * GAP)
    area = _card(painter, QRectF(GAP, GAP, width, (size + 1) * LINE + 2 * GAP))
    top, right, bottom = 2 * GAP, left + size * cell + GAP, 2 * GAP + size * LINE
    draw_text(painter, QRectF(2 * GAP, top, left, size * LINE), name, tokens.text if ended else tokens.muted)
    for index, column in enumerate(texts):
        for line, text in enumerate(column):
            draw_text(
                painter,
                QRectF(left + index * cell, top + line * LINE, cell, LINE),
                text,
                column_hue(index),
                RIGHT,
            )
    painter.setPen(pen(tokens.muted, 1.4))
    for edge, tip in ((left, left + 4), (right, right - 4)):
        painter.drawPolyline(
            [QPointF(tip, top), QPointF(edge, top), QPointF(edge, bottom), QPointF(tip, bottom)]
        )
    painter.setFont(font(TEXT - 1))
    draw_text(painter, QRectF(GAP, bottom + TIGHT, width - GAP, LINE), determinant, tokens.text, RIGHT)
    return area


def _draw_stages(painter: QPainter, frame: Frame, moment: Moment, beside: QRectF) -> QRectF:
    """The factors as they are written, so that the light is seen to pass from right to left."""
    path, tokens = moment.scene.path, theme()
    current = path.stage_at(moment.time)
    words = {"step": current + 1, "steps": len(path.stages), "title": path.stages[current].title}
    title = tr("{step} of {steps}: {title}", **words)
    symbols = [shorten(stage.symbol, 10) for stage in path.stages]
    widths = [QFontMetricsF(font(TEXT + 3, True)).horizontalAdvance(symbol) + PAD + 2 for symbol in symbols]
    painter.setFont(font(TEXT - 1))
    room = max(frame.width - beside.right() - 4 * GAP, 80)
    needed = painter.boundingRect(QRectF(0, 0, room, 999), WRAPPED, title)
    width = max(sum(widths), needed.width() + 2) + 2 * GAP
    area = _card(painter, QRectF(frame.width - GAP - width, GAP, width, LINE + needed.height() + 3 * GAP))
    painter.setPen(colour(tokens.text))
    painter.drawText(area.adjusted(GAP, LINE + 2 * GAP, -GAP, -GAP), WRAPPED, title)
    painter.setFont(font(TEXT + 3, strong=True))
    right = area.center().x() + sum(widths) / 2
    for index, (symbol, span) in enumerate(zip(symbols, widths, strict=True)):
        chip, right = QRectF(right - span, 2 * GAP - 2, span, LINE + 6), right - span
        if index == current:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(tokens.accent_wash))
            painter.drawRoundedRect(chip, 5, 5)
        ink = tokens.accent if index == current else tokens.text if index < current else tokens.muted
        draw_text(painter, chip, symbol, ink, CENTRE)
    return area


def _draw_note(painter: QPainter, frame: Frame, text: str, ink: str, bottom: float) -> QRectF:
    painter.setFont(font(TEXT))
    needed = painter.boundingRect(QRectF(0, 0, min(frame.width - 4 * PAD, 680), 999), WRAPPED, text)
    area = QRectF(0, 0, needed.width() + 2 * PAD + 2, needed.height() + PAD)
    area.moveCenter(QPointF(frame.width / 2, bottom - area.height() / 2))
    _card(painter, area)
    painter.setPen(colour(ink))
    painter.drawText(area.adjusted(PAD, 0, -PAD, 0), WRAPPED, text)
    return area
