"""Laying out the tree of a formula as boxes on a baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from engine.present.formula import Atom, Command, Node, Row, Scripted, cells
from gui.theme import font, theme, translucent

# In shares of the type's size: a script's size, and how far the bar of a fraction stands above the baseline.
SCRIPT, AXIS = 0.72, 0.31
_SIDE_ROOM = {"operator": 0.24, "relation": 0.32, "space": 0.7, "letter": 0.03}
# The places among the theme's hues of the colours that tie a number to its cells.
_MARK_HUES = (1, 2, 3, 6)


def mark_colour(mark: int, opacity: float = 1.0) -> QColor:
    return translucent(theme().hues[_MARK_HUES[mark]], opacity)


@dataclass(frozen=True)
class LayoutBox:
    """A piece of a formula: its extent about the baseline, and how to paint it."""

    width: float
    ascent: float
    descent: float
    # Paints with the left end of the baseline at (x, y).
    paint: Callable[[QPainter, float, float], None]


def _placed(parts: Sequence[tuple[LayoutBox, float, float]]) -> LayoutBox:
    """Join boxes, each moved right and down by so much."""

    def paint(painter: QPainter, x: float, y: float) -> None:
        for box, right, down in parts:
            box.paint(painter, x + right, y + down)

    return LayoutBox(
        max((box.width + right for box, right, _ in parts), default=0),
        max((box.ascent - down for box, _, down in parts), default=0),
        max((box.descent + down for box, _, down in parts), default=0),
        paint,
    )


def side_by_side(boxes: Sequence[LayoutBox]) -> LayoutBox:
    parts, right = [], 0.0
    for box in boxes:
        parts.append((box, right, 0.0))
        right += box.width
    return _placed(parts)


def typeset(nodes: Row, size: float, tight: bool = False) -> LayoutBox:
    return side_by_side([_node(node, size, tight) for node in nodes])


def _node(node: Node, size: float, tight: bool = False) -> LayoutBox:
    if isinstance(node, Atom):
        return _atom(node, size, tight)
    if isinstance(node, Scripted):
        return _scripted(node, size)
    if node.name == "sum":
        return _sum((), (), size)
    if node.name == "matrix":
        return _matrix([[typeset(cell, size) for cell in line] for line in cells(node.arguments[0])], size)
    body = typeset(node.arguments[-1], size, tight)
    if node.name == "frac":
        return _fraction(typeset(node.arguments[0], size, tight), body, size)
    if node.name == "mark":
        which = node.arguments[0][0]
        assert isinstance(which, Atom)
        return _marked(body, int(which.text), size)
    return _root(body, size) if node.name == "sqrt" else _accented(body, node, size)


@cache
def _face(size: int, kind: str) -> QFont:
    face = font(size, strong=kind == "matrix")
    face.setItalic(kind == "letter")
    # Hinted advances would not scale with an exported figure.
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return face


def _atom(atom: Atom, size: float, tight: bool) -> LayoutBox:
    face = _face(max(round(size), 1), atom.kind)
    side = size * min(_SIDE_ROOM.get(atom.kind, 0), 0.04 if tight else 1)
    after = 0.25 * size if atom.text == "," and not tight else side

    def paint(painter: QPainter, x: float, y: float) -> None:
        painter.setFont(face)
        painter.setPen(QColor(theme().text))
        painter.drawText(QPointF(x + side, y), atom.text)

    return LayoutBox(
        QFontMetricsF(face).horizontalAdvance(atom.text) + side + after, 0.78 * size, 0.22 * size, paint
    )


def _stroke(corners: Sequence[tuple[float, float]], size: float, weight: float = 1.0) -> LayoutBox:
    def paint(painter: QPainter, x: float, y: float) -> None:
        painter.setPen(QPen(QColor(theme().text), weight * max(size / 15, 1), j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline([QPointF(x + right, y + down) for right, down in corners])

    across, down = zip(*corners, strict=True)
    return LayoutBox(max(across), 1 - min(down), max(down), paint)


def _fraction(top: LayoutBox, bottom: LayoutBox, size: float) -> LayoutBox:
    width, gap, bar = max(top.width, bottom.width) + 0.6 * size, 0.2 * size, -AXIS * size

    def rule(painter: QPainter, x: float, y: float) -> None:
        # On the middle of a pixel, where it is sharp.
        level = round(y + bar - 0.5) + 0.5
        painter.setPen(QPen(QColor(theme().text), 1))
        painter.drawLine(QLineF(x + 0.15 * size, level, x + width - 0.15 * size, level))

    return _placed(
        [
            (top, (width - top.width) / 2, bar - gap - top.descent),
            (bottom, (width - bottom.width) / 2, bar + gap + bottom.ascent),
            (LayoutBox(width, 0, 0, rule), 0, 0),
        ]
    )


def _matrix(rows: list[list[LayoutBox]], size: float) -> LayoutBox:
    across, down = max(cell.width for line in rows for cell in line) + 0.8 * size, 1.35 * size
    width, top = across * max(map(len, rows)) + 0.4 * size, -AXIS * size - down * len(rows) / 2
    parts = [
        (cell, across * (j + 1) - cell.width - 0.1 * size, top + down * i + size)
        for i, line in enumerate(rows)
        for j, cell in enumerate(line)
    ]
    for edge, tip in ((1, 0.35 * size), (width, width - 0.3 * size)):
        foot = top + down * len(rows)
        parts.append((_stroke([(tip, top), (edge, top), (edge, foot), (tip, foot)], size), 0, 0))
    return _placed(parts)


def _root(body: LayoutBox, size: float) -> LayoutBox:
    top, foot, hook = -body.ascent - 0.14 * size, body.descent, 0.72 * size
    knee = foot - min(0.45 * (foot - top), 0.7 * size)
    corners = [(1, knee + 0.1 * size), (0.2 * size, knee), (0.4 * size, foot), (hook, top)]
    sign = _stroke([*corners, (hook + body.width + 0.25 * size, top)], size)
    return _placed([(sign, 0, 0), (body, hook + 0.1 * size, 0)])


def _accented(body: LayoutBox, node: Command, size: float) -> LayoutBox:
    tall = any(isinstance(letter, Atom) and letter.text.isupper() for letter in node.arguments[0])
    level, middle = -(0.88 if tall else 0.7) * size, body.width / 2 + (0 if tall else 0.11 * size)
    half, rise = (0.24 * size, 0.0) if node.name == "bar" else (0.18 * size, 0.16 * size)
    accent = _stroke([(middle - half, level), (middle, level - rise), (middle + half, level)], size)
    return _placed([(body, 0, 0), (accent, 0, 0)])


def _marked(body: LayoutBox, mark: int, size: float) -> LayoutBox:
    side = 0.2 * size

    def paint(painter: QPainter, x: float, y: float) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(mark_colour(mark, 0.3))
        area = QRectF(x + 1, y - body.ascent - 2, body.width + 2 * side - 2, body.ascent + body.descent + 2)
        painter.drawRoundedRect(area, 3, 3)
        body.paint(painter, x + side, y)

    return LayoutBox(body.width + 2 * side, body.ascent + 1, body.descent, paint)


def _scripted(node: Scripted, size: float) -> LayoutBox:
    if node.base == (Command("sum", ()),):
        return _sum(node.below, node.above, size)
    base = typeset(node.base, size)
    parts = [(base, 0.0, 0.0)]
    if node.below:
        parts.append(
            (typeset(node.below, SCRIPT * size, True), base.width, (0.3 if node.above else 0.22) * size)
        )
    if node.above:
        parts.append((typeset(node.above, SCRIPT * size, True), base.width + 0.05 * size, -0.42 * size))
    return _placed(parts)


def _sum(below: Row, above: Row, size: float) -> LayoutBox:
    under, over = (typeset(limit, 0.66 * size, True) for limit in (below, above))
    own, half, axis = 0.95 * size, 0.66 * size, -AXIS * size
    top, foot, serif = axis - half, axis + half, 0.16 * size
    corners = [(own, top + serif), (own - 1, top), (0, top), (0.55 * own, axis), (0, foot), (own - 1, foot)]
    width = max(own, under.width, over.width) + 0.4 * size
    return _placed(
        [
            (_stroke([*corners, (own, foot - serif)], size, 1.25), (width - own) / 2, 0),
            (under, (width - under.width) / 2, foot + under.ascent + 2),
            (over, (width - over.width) / 2, top - over.descent - 1),
            (LayoutBox(width, 0, 0, lambda *_: None), 0, 0),
        ]
    )
