"""The text over the picture: the current matrix, the current stage, and notes."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.core.text import shorten, tr
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box
from engine.teach.matrices.descriptions import (
    collapse_headline,
    collapse_reason,
    describe_iterates,
    probe_report,
    worked_product,
)
from engine.teach.matrices.formatting import chop, format_fraction
from engine.teach.matrices.settings import VECTOR_NAMES
from gui.pages.matrix.painter import column_hue, hue, text_scale
from gui.pages.matrix.store import MapState, format_animated
from gui.plots.paint import CENTRE, RIGHT, draw_text, pen
from gui.theme import GAP, PAD, TEXT_SIZE, TIGHT, font, theme, translucent

LINE, TEXT = TEXT_SIZE + GAP, TEXT_SIZE + 1
WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
# How near, as a share of a stage, a collapse must be for it to be explained.
NEAR_COLLAPSE = 0.04


def draw_captions(painter: QPainter, frame: Frame, state: MapState) -> list[Box]:
    """Draw the captions, and return the boxes that they cover."""
    scale = text_scale(frame.width)
    frame = replace(frame, width=frame.width / scale, height=frame.height / scale)
    painter.save()
    painter.scale(scale, scale)
    cards = [_draw_matrix(painter, state)]
    if len(state.scene.path.stages) > 1:
        cards.append(_draw_stages(painter, frame, state, cards[0]))
    bottom = frame.height - GAP
    for text, color in reversed(notes(state)):
        cards.append(_draw_note(painter, frame, text, color, bottom))
        bottom = cards[-1].top() - TIGHT
    painter.restore()
    return [Box(scale * a.x(), scale * a.y(), scale * a.width(), scale * a.height()) for a in cards]


def headroom(width: float, state: MapState) -> float:
    """Return the height to reserve for the captions, which in a narrow 3D view would cover the picture."""
    if state.scene.size == 2 or len(state.scene.path.stages) == 1 or width > 900:
        return 0.0
    return text_scale(width) * (4 * LINE + 2 * GAP)


def notes(state: MapState) -> list[tuple[str, str]]:
    """Return what to say under the picture, each with its colour."""
    scene, settings, path = state.scene, state.settings, state.scene.path
    found = [(str(scene.fallback), theme().warning)] if scene.fallback else []
    if near := min(path.collapses, key=lambda collapse: abs(collapse.time - state.time), default=None):
        close = 0 < state.time < 1 and abs(near.time - state.time) * len(path.stages) <= NEAR_COLLAPSE
        if close or near.time == state.time:
            found.append((f"{collapse_headline(near)}\n{collapse_reason(near)}", theme().warning))
    if state.time < 1:
        return found
    if state.shows("probe") and state.probe_space:
        found.append((probe_report(scene, np.array(settings.probe)), hue("eigen")))
    if state.shows("repeat"):
        found.append((describe_iterates(scene, np.array(settings.probe)), hue("repeat")))
    if state.shows("vectors") and settings.vectors:
        named = zip(VECTOR_NAMES, settings.vectors, strict=False)
        lines = (worked_product(scene, name, np.array(vector)) for name, vector in named)
        found.append(("\n".join(lines), theme().accent))
    return found


def _card(painter: QPainter, area: QRectF) -> QRectF:
    painter.setPen(pen(theme().border))
    painter.setBrush(translucent(theme().surface, 0.92))
    painter.drawRoundedRect(area, 6, 6)
    return area


def _draw_matrix(painter: QPainter, state: MapState) -> QRectF:
    ended, size, tokens = state.time >= 1, state.scene.size, theme()
    painter.setFont(font(TEXT + 1, strong=True))
    width_of = painter.fontMetrics().horizontalAdvance
    values = state.matrix if ended else chop(state.matrix)
    texts = [list(map(format_fraction if ended else format_animated, column)) for column in values.T]
    # Wide enough for any intermediate value, so that the card does not jitter.
    widest = max(width_of(text) for column in texts for text in column)
    cell = max(0 if ended else width_of("−0.00"), widest) + PAD
    name = f"{shorten(state.scene.name, 16)} =" if ended else tr("now")
    determinant = f"det = {state.determinant_text}"
    left = 2 * GAP + width_of(name) + GAP
    width = max(left + size * cell + GAP, width_of(determinant) + 2 * GAP)
    area = _card(painter, QRectF(GAP, GAP, width, (size + 1) * LINE + 2 * GAP))
    top, right, bottom = 2 * GAP, left + size * cell + GAP, 2 * GAP + size * LINE
    draw_text(painter, QRectF(2 * GAP, top, left, size * LINE), name, tokens.text if ended else tokens.muted)
    for index, column in enumerate(texts):
        for line, text in enumerate(column):
            box = QRectF(left + index * cell, top + line * LINE, cell, LINE)
            draw_text(painter, box, text, column_hue(index), RIGHT)
    painter.setPen(pen(tokens.muted, 1.4))
    for edge, tip in ((left, left + 4), (right, right - 4)):
        painter.drawPolyline(
            [QPointF(tip, top), QPointF(edge, top), QPointF(edge, bottom), QPointF(tip, bottom)]
        )
    painter.setFont(font(TEXT - 1))
    draw_text(painter, QRectF(GAP, bottom + TIGHT, width - GAP, LINE), determinant, tokens.text, RIGHT)
    return area


def _draw_stages(painter: QPainter, frame: Frame, state: MapState, beside: QRectF) -> QRectF:
    """Draw the factors in written order, with the current one highlighted."""
    path, tokens = state.scene.path, theme()
    current = path.stage_at(state.time)
    words = {"step": current + 1, "steps": len(path.stages), "title": path.stages[current].title}
    title = tr("{step} of {steps}: {title}", **words)
    symbols = [shorten(stage.symbol, 10) for stage in path.stages]
    widths = [QFontMetricsF(font(TEXT + 3, True)).horizontalAdvance(symbol) + PAD + 2 for symbol in symbols]
    painter.setFont(font(TEXT - 1))
    available = max(frame.width - beside.right() - 4 * GAP, 80)
    needed = painter.boundingRect(QRectF(0, 0, available, 999), WRAPPED, title)
    width = max(sum(widths), needed.width() + 2) + 2 * GAP
    area = _card(painter, QRectF(frame.width - GAP - width, GAP, width, LINE + needed.height() + 3 * GAP))
    painter.setPen(QColor(tokens.text))
    painter.drawText(area.adjusted(GAP, LINE + 2 * GAP, -GAP, -GAP), WRAPPED, title)
    painter.setFont(font(TEXT + 3, strong=True))
    right = area.center().x() + sum(widths) / 2
    for index, (symbol, span) in enumerate(zip(symbols, widths, strict=True)):
        chip, right = QRectF(right - span, 2 * GAP - 2, span, LINE + 6), right - span
        if index == current:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(tokens.accent_wash))
            painter.drawRoundedRect(chip, 5, 5)
        color = tokens.accent if index == current else tokens.text if index < current else tokens.muted
        draw_text(painter, chip, symbol, color, CENTRE)
    return area


def _draw_note(painter: QPainter, frame: Frame, text: str, color: str, bottom: float) -> QRectF:
    painter.setFont(font(TEXT))
    needed = painter.boundingRect(QRectF(0, 0, min(frame.width - 4 * PAD, 680), 999), WRAPPED, text)
    area = QRectF(0, 0, needed.width() + 2 * PAD + 2, needed.height() + PAD)
    area.moveCenter(QPointF(frame.width / 2, bottom - area.height() / 2))
    _card(painter, area)
    painter.setPen(QColor(color))
    painter.drawText(area.adjusted(PAD, 0, -PAD, 0), WRAPPED, text)
    return area
