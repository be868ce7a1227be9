"""A typeset formula, which breaks into lines and then shrinks to fit its room."""

from collections.abc import Callable
from itertools import pairwise
from math import ceil

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.present.formula import Atom, Row, parse, plain
from gui.theme import enlarged
from gui.widgets.typesetting import LayoutBox, side_by_side, typeset

# In pixels: the smallest type that is still legible, and the space between lines.
SMALLEST, LEADING = 10, 6


class Formula(QWidget):
    """Shows the notation of engine/present/formula.py. With `fitting`, it wraps and shrinks to fit."""

    def __init__(self, name: str, size: int = 17, fitting: bool = False, centred: bool = False) -> None:
        super().__init__(accessibleName=name)
        self._size, self._centred = size, centred
        self._nodes: Row = ()
        self._lines: list[LayoutBox] | None = None
        self._fitting = fitting
        policy = QSizePolicy.Policy.Preferred if fitting else QSizePolicy.Policy.Fixed
        self.setSizePolicy(policy, policy)

    @property
    def text(self) -> str:
        return plain(self._nodes)

    def show_formula(self, formula: str) -> None:
        self._nodes, self._lines = parse(formula), None
        self.setAccessibleDescription(self.text)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        if self._fitting:
            return QSize(1, 1)
        box = typeset(self._nodes, enlarged(self._size))
        return QSize(ceil(box.width) + 4, ceil(box.ascent + box.descent) + 4)

    @property
    def lines(self) -> list[LayoutBox]:
        if self._lines is None:
            for size in range(enlarged(self._size), SMALLEST - 1, -1):
                lines = self._broken(size)
                if _height(lines) <= self.height() and all(line.width <= self.width() for line in lines):
                    break
            self._lines = lines
        return self._lines

    def _broken(self, size: int) -> list[LayoutBox]:
        """Keep a statement on one line if it fits; if not, break it before a relation or a plus sign."""
        lines: list[list[LayoutBox]] = [[]]

        def fits(box: LayoutBox) -> bool:
            return sum(part.width for part in lines[-1]) + box.width <= self.width()

        for statement in _cut_before(self._nodes, lambda atom: atom.kind in ("break", "space")):
            first = statement[0]
            kind = first.kind if isinstance(first, Atom) else None
            if kind == "break" or (kind == "space" and not fits(typeset(statement, size))):
                statement = statement[1:]
                lines.append([])
            for part in _cut_before(statement, lambda atom: atom.kind == "relation" or atom.text == "+"):
                box = typeset(part, size)
                if lines[-1] and not fits(box):
                    lines.append([LayoutBox(size, 0, 0, lambda *_: None)])
                lines[-1].append(box)
        return list(map(side_by_side, lines))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lines = None

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._lines = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            top = max((self.height() - _height(self.lines)) / 2, 0)
            for line in self.lines:
                line.paint(painter, (self.width() - line.width) / 2 * self._centred, round(top + line.ascent))
                top += line.ascent + line.descent + LEADING


class DisplayFormula(Formula):
    """A formula set between paragraphs: centred, and never shrunk for want of height."""

    def __init__(self, name: str, size: int, formula: str) -> None:
        super().__init__(name, size, fitting=True, centred=True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.show_formula(formula)

    def sizeHint(self) -> QSize:
        lines = _cut_before(self._nodes, lambda atom: atom.kind == "break")
        return QSize(1, ceil(_height([typeset(line, enlarged(self._size)) for line in lines])) + LEADING + 2)


def _height(lines: list[LayoutBox]) -> float:
    return sum(line.ascent + line.descent + LEADING for line in lines) - LEADING


def _cut_before(nodes: Row, starts: Callable[[Atom], bool]) -> list[Row]:
    cuts = [
        index for index, node in enumerate(nodes) if not index or (isinstance(node, Atom) and starts(node))
    ]
    return [nodes[start:end] for start, end in pairwise([*cuts, len(nodes)])]
