"""The Data page's table, which can be typed and pasted into as a spreadsheet can."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QGuiApplication, QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QLineEdit, QMenu, QWidget

from engine.core.arrays import Indices
from engine.core.table import Column
from engine.core.text import tr
from engine.present.pca.cells import DataGrid
from gui.pages.data.edits import Edits
from gui.session import Session
from gui.state import Aspect
from gui.widgets.controls import add_action
from gui.widgets.data_table import DataTable
from gui.widgets.table_model import Index

Key = Qt.Key
# The keys that end the typing, and where each moves to: (down, across).
_MOVES: dict[int, tuple[int, int]] = {
    Key.Key_Return: (1, 0),
    Key.Key_Enter: (1, 0),
    Key.Key_Down: (1, 0),
    Key.Key_Up: (-1, 0),
    Key.Key_Tab: (0, 1),
    Key.Key_Backtab: (0, -1),
}
_SIDEWAYS: dict[int, tuple[int, int]] = {Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}
_COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier


class CellEditor(QLineEdit):
    """The editor of a cell or a column's name.

    Qt's own editors close whenever the model is reset, as it is when a refit arrives or a row is added.
    """

    closed = Signal()

    def __init__(
        self, parent: QWidget, area: QRect, text: str | None, done: Callable[[str, tuple[int, int]], object]
    ) -> None:
        """With no `text` the user is typing afresh, and the arrow keys leave, as in a spreadsheet."""
        super().__init__(parent, maxLength=1 << 20)
        self._done: Callable[[str, tuple[int, int]], object] | None = done
        self._moves = _MOVES | _SIDEWAYS if text is None else _MOVES
        self._home = parent.window().focusWidget()
        self.setStyleSheet("border-radius: 0; padding: 0 3px")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setGeometry(area)
        self.setText(text or "")
        self.selectAll()
        self.show()
        self.setFocus()

    def finish(self, move: tuple[int, int] | None) -> None:
        """None throws the text away."""
        done, self._done = self._done, None
        if done is None:
            return
        if self.hasFocus() and self._home:
            self._home.setFocus()
        self.hide()
        self.deleteLater()
        self.closed.emit()
        if move is not None:
            done(self.text(), move)

    def event(self, event: QEvent) -> bool:
        # Tab would move the focus, and Esc cancel a refit, before keyPressEvent heard of them.
        if isinstance(event, QKeyEvent) and (event.key() in self._moves or event.key() == Key.Key_Escape):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.finish(self._moves.get(event.key()))
            return True
        handled = super().event(event)
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # A command of the window, such as Save, should find what has been typed in the table.
            is_command = (
                event.modifiers() == Qt.KeyboardModifier.ControlModifier and event.key() < Key.Key_Escape
            )
            if is_command and not event.isAccepted():
                self.finish((0, 0))
        return handled

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self.finish((0, 0))


class EditableTable(DataTable):
    """Turns keys, clicks and the clipboard into `Edits`."""

    def __init__(
        self, session: Session, make_grid: Callable[[], DataGrid], show_raw: Callable[[], object]
    ) -> None:
        """Only the raw values can be edited, so every edit starts with `show_raw`."""
        super().__init__(session.workspace, make_grid, editable=True)
        self.edits, self._show_raw = Edits(session), show_raw
        self.box: CellEditor | None = None
        # The column in which a run of Tabs began, which Enter goes back to.
        self._tabbed_from: int | None = None
        self._earlier_sort = self._sort
        self.setEditTriggers(DataTable.EditTrigger.NoEditTriggers)
        self.doubleClicked.connect(lambda: self.edit_cell())
        self.pressed.connect(lambda: setattr(self, "_tabbed_from", None))
        self.horizontalHeader().sectionDoubleClicked.connect(self._rename_instead_of_sorting)

    def refresh(self, aspects: Aspect = Aspect.VIEW) -> None:
        if self.box and Aspect.TABLE in aspects:
            self.box.finish(None)
        row, column = (0, 0) if Aspect.OPENED in aspects else self._cursor()
        super().refresh(aspects)
        if not self.currentIndex().isValid():
            self._following = True
            self._put_cursor(row, column, QItemSelectionModel.SelectionFlag.NoUpdate)
            self._following = False

    def appearance(self, index: Index) -> tuple[str, QColor, QColor | None]:
        """A row that is still to be typed in is blank, not full of missing cells."""
        if self.cells.cell(index)[1] == "missing":
            row = int(self.cells.rows[index.row()])
            if not any(column.text(row) for column in self.grid.table.columns[:50]):
                return "", QColor(), None
        return super().appearance(index)

    def offer_menu(self, menu: QMenu) -> None:
        """Show it at a right-click on a cell or a header, which first moves there unless it is selected."""

        def show(view: QAbstractScrollArea, at: QPoint) -> None:
            row, column = self._cursor()
            row = row if view is self.horizontalHeader() else self.rowAt(at.y())
            column = column if view is self.verticalHeader() else self.columnAt(at.x())
            if min(row, column) >= 0 and not self.selectionModel().isSelected(self.cells.index(row, column)):
                self._put_cursor(row, column, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self.setFocus()
            menu.popup(view.viewport().mapToGlobal(at))

        for view in (self, self.horizontalHeader(), self.verticalHeader()):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(show, view))

    def edit_cell(self, afresh: bool = False) -> CellEditor:
        row, column = self._raw_cursor()
        self.scrollTo(index := self.cells.index(row, column))
        rows, entry = self.cells.rows[row : row + 1], self.grid.table.columns[column]
        before = entry.text(int(rows[0])) if len(rows) else ""

        def done(text: str, move: tuple[int, int]) -> None:
            if text != before:
                self.edits.type(rows, column, text, partial(self._move_on, row, column, move))
            else:
                self._move_on(row, column, move)

        return self._open_box(self.viewport(), self.visualRect(index), None if afresh else before, done)

    def rename(self) -> None:
        row, column = self._raw_cursor()
        self.scrollTo(self.cells.index(row, column))
        header = self.horizontalHeader()
        area = QRect(header.sectionViewportPosition(column), 0, header.sectionSize(column), header.height())

        def done(name: str, move: tuple[int, int]) -> None:
            self.edits.rename(column, name, partial(go_on, column + move[1]))

        def go_on(following: int) -> None:
            if following != column and 0 <= following < len(self.grid.columns):
                self._go_to(row, following)
                self.rename()

        self._open_box(header.viewport(), area, self.grid.title(column), done)

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            rows, columns = self._chosen()
            blocks = self.selectionModel().selection()
            top, left = (blocks.at(0).top(), blocks.at(0).left()) if blocks.count() == 1 else self._cursor()
            self.edits.paste(text, self.cells.rows[top:], left, rows, columns)

    def clear_cells(self) -> None:
        self.edits.clear(*self._chosen())

    def insert_rows(self) -> None:
        rows, column = self._chosen()[0], self._cursor()[1]
        before = int(rows.min(initial=len(self.grid.table)))
        self.edits.insert_rows(before, max(len(rows), 1), partial(self._go_to, before, column))

    def add_row(self) -> None:
        self._raw_cursor()
        self._go_to(len(self.cells.rows), 0)
        self.setFocus()
        self.edit_cell(afresh=True)

    def delete_rows(self) -> None:
        """Rows that were selected in a plot count too."""
        state, is_raw = self._workspace.state, self.grid.table is self._workspace.state.source
        # After table steps, a click on one row selects all that were merged with it.
        by_hand = is_raw and state.table is not state.source and self.selectionModel().hasSelection()
        selected = np.flatnonzero(state.selection_in(state.source))
        rows = selected if len(selected) and not by_hand else self._chosen()[0]
        if len(rows):
            self.edits.delete_rows(rows, partial(self._go_to, *self._raw_cursor()))

    def insert_column(self, at_the_end: bool = False) -> None:
        row, column = self._raw_cursor()
        before = len(self.grid.columns) if at_the_end else column

        def name_it() -> None:
            self._go_to(row, before)
            self.setFocus()
            self.rename()

        self.edits.insert_column(before, name_it)

    def delete_columns(self) -> None:
        self.edits.delete_columns(self._chosen()[1], partial(self._go_to, *self._cursor()))

    def _chosen(self) -> tuple[Indices, list[Column]]:
        """Return the rows and columns of the selected cells, or else of the cursor."""
        row, column = self._raw_cursor()
        rows, columns = self._chosen_cells()
        if not columns:
            rows, columns = self.cells.rows[row : row + 1], [column]
        return rows, [self.grid.table.columns[position] for position in columns]

    def _cursor(self) -> tuple[int, int]:
        return max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)

    def _raw_cursor(self) -> tuple[int, int]:
        if self.box:
            self.box.finish((0, 0))
        if self.grid.table is not self._workspace.state.source:
            # The selected cells are those of another table.
            self._drop_cell_selection()
        self._show_raw()
        return self._cursor()

    def _open_box(
        self, parent: QWidget, area: QRect, text: str | None, done: Callable[..., object]
    ) -> CellEditor:
        self.box = box = CellEditor(parent, area, text, done)
        box.setAccessibleName(self.grid.title(self._cursor()[1]))
        box.closed.connect(lambda: setattr(self, "box", None))
        return box

    def _move_on(self, row: int, column: int, move: tuple[int, int]) -> None:
        if move == (0, 0):
            return
        if move == (0, 1) and self._tabbed_from is None:
            self._tabbed_from = column
        elif move[0]:
            start, self._tabbed_from = self._tabbed_from, None
            column = column if start is None or move[0] < 0 else start
        if move == (0, 1) and column + 1 == len(self.grid.columns):
            self._move_on(row, column, (1, 0))
        else:
            self._go_to(row + move[0], column + move[1])

    def _go_to(self, row: int, column: int) -> None:
        """Nothing is selected, or the plot would fade all the points but the one that is being typed."""
        self._gesture = self.edits.gesture
        self._put_cursor(row, column, QItemSelectionModel.SelectionFlag.Clear)
        self._workspace.select(None, gesture=self._gesture)
        self.scrollTo(self.currentIndex())

    def _put_cursor(self, row: int, column: int, how: QItemSelectionModel.SelectionFlag) -> None:
        last_row, last_column = self.cells.rowCount() - 1, self.cells.columnCount() - 1
        index = self.cells.index(min(max(row, 0), last_row), min(max(column, 0), last_column))
        self.selectionModel().setCurrentIndex(index, how)

    def sort_by(self, column: int) -> None:
        self._earlier_sort = self._sort
        super().sort_by(column)

    def _rename_instead_of_sorting(self, column: int) -> None:
        """The first click of the two has sorted."""
        self._sort = self._earlier_sort
        self._resort()
        self._put_cursor(max(self.rowAt(0), 0), column, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.setFocus()
        self.rename()

    def moveCursor(self, action: DataTable.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """The end of the table is its last row of data, not the blank row under it."""
        index = super().moveCursor(action, modifiers)
        if action == DataTable.CursorAction.MoveEnd and modifiers & Qt.KeyboardModifier.ControlModifier:
            return index.siblingAtRow(max(len(self.cells.rows) - 1, 0))
        return index

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # AltGr, which types @ and € on many keyboards, reaches Windows programs as Ctrl and Alt together.
        is_command = event.modifiers() & _COMMANDS and not event.modifiers() & Qt.KeyboardModifier.AltModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.edit_cell()
        elif event.text().strip() and event.text().isprintable() and not is_command:
            self.edit_cell(afresh=True).setText(event.text())
        else:
            self._tabbed_from = None
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if event.commitString() or event.preeditString():
            QApplication.sendEvent(self.edit_cell(afresh=True), event)


def edit_menu(table: EditableTable) -> QMenu:
    menu, keys = QMenu(table), QKeySequence.StandardKey
    add_action(menu, tr("&Edit the cell"), table.edit_cell, "F2")
    add_action(menu, tr("&Copy"), table.copy, keys.Copy)
    add_action(menu, tr("&Paste"), table.paste, keys.Paste)
    add_action(menu, tr("C&lear the cells"), table.clear_cells).setShortcuts(
        [QKeySequence("Del"), QKeySequence("Backspace")]
    )
    menu.addSeparator()
    add_action(menu, tr("&Insert rows above"), table.insert_rows, "Ctrl+Return")
    add_action(menu, tr("&Delete the rows"), table.delete_rows, "Ctrl+Del")
    menu.addSeparator()
    add_action(menu, tr("I&nsert a column to the left"), table.insert_column, "Ctrl+Shift+Return")
    add_action(menu, tr("&Rename the column"), table.rename, "Shift+F2")
    add_action(menu, tr("Delete the colu&mns"), table.delete_columns, "Ctrl+Shift+Del")
    for action in menu.actions():
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        table.addAction(action)
    table.offer_menu(menu)
    return menu
