"""The box that opens over a cell or a column's name, to type in."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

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


class CellBox(QLineEdit):
    """Qt's own editors close whenever the model is reset, as it is when a refit arrives or a row is added."""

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
