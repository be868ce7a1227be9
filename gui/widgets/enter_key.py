"""Outside dialogs, Qt lets only Space press the button that has the focus."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget


class EnterPresses(QShortcut):
    """On only while a button has the focus, so that Enter still reaches every other control."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setKeys([QKeySequence(Qt.Key.Key_Return), QKeySequence(Qt.Key.Key_Enter)])
        self.setAutoRepeat(False)
        self._follow(None, None)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)
        self.activated.connect(self._press)

    def _follow(self, old: QWidget | None, focused: QWidget | None) -> None:
        self.setEnabled(isinstance(focused, QAbstractButton))

    def _press(self) -> None:
        if isinstance(focused := QApplication.focusWidget(), QAbstractButton):
            focused.click()
