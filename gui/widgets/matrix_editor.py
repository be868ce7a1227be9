"""A 2×2 or 3×3 matrix whose cells can be typed, scrubbed and pasted."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QApplication, QGridLayout, QLineEdit, QMenu, QWidget

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import tr
from engine.teach.matrices.cells import (
    Cells,
    abridged,
    cell_text,
    cells_of,
    nudge_step,
    nudged,
    read_matrix,
    values_of,
    without_commas,
)
from gui.theme import GAP, TIGHT, theme
from gui.widgets.controls import described, label, styled
from gui.widgets.layouts import column, row

Keys = QKeySequence.StandardKey
# How far a cell is dragged for each step: enough that a click's jitter changes nothing.
PIXELS_PER_STEP = 5


class CommitLineEdit(QLineEdit):
    """Emits `entered` on Enter or loss of focus. Unless it is being edited, Ctrl+Z goes to the page."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._committed = ""
        self.editingFinished.connect(self._finish)

    def show_text(self, text: str) -> None:
        self._committed = text
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        self.setModified(False)
        self.mark(False)

    def mark(self, wrong: bool) -> None:
        if wrong != (self.property("look") == "error"):
            styled(self, "error" if wrong else "")

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            history = event.matches(Keys.Undo) or event.matches(Keys.Redo) or event.key() == Qt.Key.Key_Y
            if history and event.modifiers() & Qt.KeyboardModifier.ControlModifier and not self.isModified():
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text() != self._committed:
            self.show_text(self._committed)
            self.entered.emit(self._committed)
        else:
            super().keyPressEvent(event)


class _Cell(CommitLineEdit):
    def __init__(self, editor: "MatrixEditor", place: tuple[int, int]) -> None:
        super().__init__()
        self._editor, self._place = editor, place
        self._pressed_at: QPointF | None = None
        self._scrubbing = self._was_selected = False
        self._gesture: object = None
        self._start, self._step = 0.0, 0.1
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMinimumWidth(44)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.entered.connect(lambda text: editor.enter(place, text))

    def _begin_nudging(self) -> None:
        matrix = self._editor.matrix
        self._start, self._step = float(matrix[self._place]), nudge_step(matrix)

    def _nudge(self, steps: int, gesture: object) -> None:
        self._editor.enter(self._place, cell_text(nudged(self._start, steps, self._step)), gesture)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # In the middle of typing, a drag selects text as usual.
        if event.button() == Qt.MouseButton.LeftButton and not self.isModified():
            self._pressed_at, self._gesture = event.position(), object()
            self._begin_nudging()
        self._was_selected = self.hasSelectedText()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            super().mouseMoveEvent(event)
            return
        way = event.position() - self._pressed_at
        steps = int((way.x() - way.y()) / PIXELS_PER_STEP)
        if steps or self._scrubbing:
            self._scrubbing = True
            self._nudge(steps, self._gesture)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        # The first click selects the number, ready to be typed over; a second places the cursor.
        if self._pressed_at is not None and not self._scrubbing and not self._was_selected:
            self.selectAll()
        self._pressed_at, self._scrubbing = None, False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way = {int(Qt.Key.Key_Up): 1, int(Qt.Key.Key_Down): -1}.get(event.key())
        if way:
            self._begin_nudging()
            self._nudge(
                way * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1), self._place
            )
        elif event.matches(Keys.Paste) and set(QApplication.clipboard().text().strip()) & set("[{;\t\n"):
            self._editor.paste()
        elif event.matches(Keys.Copy) and not self.hasSelectedText():
            self._editor.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Copy the matrix"), self._editor.copy)
        menu.addAction(tr("Paste a matrix"), self._editor.paste)
        menu.popup(event.globalPos())


class Brackets(QWidget):
    """Square brackets round a grid of widgets."""

    def __init__(self, grid: QGridLayout) -> None:
        super().__init__()
        self._grid = grid
        # For each column, the place among the theme's hues of the bar under it.
        self.hues: Sequence[int] = ()
        grid.setContentsMargins(GAP - 1, TIGHT + 1, GAP - 1, TIGHT + 1)
        self.setLayout(grid)

    def paintEvent(self, event: QPaintEvent) -> None:
        grid, bottom = self._grid, self.height() - 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme().muted), 1.5))
            for edge, tip in ((1, 6), (self.width() - 1, self.width() - 6)):
                corners = [(tip, 1), (edge, 1), (edge, bottom), (tip, bottom)]
                painter.drawPolyline([QPointF(*corner) for corner in corners])
            for index, hue in enumerate(self.hues):
                cell = grid.cellRect(0, index)
                if cell.width() > 0:
                    painter.fillRect(
                        cell.left() + 5, bottom - 2, cell.width() - 10, 3, QColor(theme().hues[hue])
                    )


class MatrixEditor(QWidget):
    """A grid of cells in brackets, each holding a number or an expression."""

    # With the new matrix, after an edit by the user.
    edited = Signal(object)

    def __init__(self, name: str, size: int = 2) -> None:
        super().__init__()
        # While `edited` is sent: equal for the edits of one drag, and None for an edit that stands alone.
        self.gesture: object = None
        self.boxes = {(i, j): _Cell(self, (i, j)) for i in range(3) for j in range(3)}
        self.message = label("", "error", wrap=True)
        grid = QGridLayout()
        grid.setSpacing(TIGHT)
        self._title, self._brackets = label("", "title"), Brackets(grid)
        for place, box in self.boxes.items():
            grid.addWidget(box, *place)
        self.setLayout(column(row(self._title, (self._brackets, 1), gap=GAP - 2), self.message, gap=TIGHT))
        self.set_name(name)
        self.set_matrix(np.eye(size))

    @property
    def matrix(self) -> Matrix:
        return values_of(self.cells)

    def set_matrix(self, matrix: Matrix) -> None:
        self.set_cells(cells_of(matrix))

    def set_cells(self, cells: Cells) -> None:
        self.cells = cells
        for (i, j), box in self.boxes.items():
            box.setVisible(used := max(i, j) < len(cells))
            if used:
                box.show_text(abridged(cells[i][j]))
        self.message.hide()

    def set_name(self, name: str) -> None:
        self.setAccessibleName(name)
        self._title.setText(f"{name} =")
        tip = tr("Type 2, 1/3, sqrt(2) or cos(30°), or paste a matrix. Drag, or press ↑ or ↓, to adjust.")
        for (i, j), box in self.boxes.items():
            described(box, tr("{name}, row {row}, column {column}", name=name, row=i + 1, column=j + 1), tip)

    def colour_columns(self, hues: Sequence[int]) -> None:
        """Underline the columns in these of the theme's hues."""
        self._brackets.hues = hues
        self._brackets.update()

    def enter(self, place: tuple[int, int], text: str, gesture: object = None) -> None:
        rows = [list(cells) for cells in self.cells]
        rows[place[0]][place[1]] = text.strip()
        try:
            values_of(cells := without_commas(tuple(map(tuple, rows))))
        except InputError as error:
            self.boxes[place].mark(True)
            self._show_error(error)
        else:
            self._adopt(cells, gesture)

    def copy(self) -> None:
        """Copy the values, in the form that spreadsheets paste."""
        QApplication.clipboard().setText(
            "\n".join("\t".join(f"{value:.15g}" for value in line) for line in self.matrix)
        )

    def paste(self) -> None:
        try:
            cells = read_matrix(QApplication.clipboard().text())
        except InputError as error:
            self._show_error(error)
        else:
            self._adopt(cells, None)

    def _adopt(self, cells: Cells, gesture: object) -> None:
        changed, self.gesture = cells != self.cells, gesture
        self.set_cells(cells)
        if changed:
            self.edited.emit(self.matrix)

    def _show_error(self, error: InputError) -> None:
        self.message.setText(str(error))
        self.message.show()
