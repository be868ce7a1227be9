"""Work that has not reached the workspace or the disk yet: half-typed text, and running edits and exports."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from gui.runner import Job, Runner
from gui.session import Session


def commit_typing(window: QWidget, session: Session) -> bool:
    """Enter what is half typed, as leaving its box would. Return False if it is refused with a message."""
    editor = window.focusWidget()
    if not isinstance(editor, QLineEdit | QAbstractSpinBox):
        return True
    # A Korean syllable stays with the input method until the next one begins.
    QApplication.inputMethod().commit()
    was_modified, alerts = isinstance(editor, QLineEdit) and editor.isModified(), list[str]()
    connection = session.alerted.connect(lambda message, offers: alerts.append(message))
    if editor.hasFocus():
        editor.clearFocus()
    else:
        # The window is not the active one, as when it is closed from the task bar.
        QApplication.sendEvent(editor, QFocusEvent(QEvent.Type.FocusOut))
    QObject.disconnect(connection)
    if editor.isVisible():
        editor.setFocus()
    return not (alerts or (was_modified and editor.property("look") == "error"))


class JobWaiter(QObject):
    """Waits until no job of some kind is running, those that start meanwhile included."""

    # With whether they all ended well, not in an error or by being cancelled.
    finished = Signal(bool)

    def __init__(self, parent: QObject, runner: Runner, is_awaited: Callable[[Job], bool]) -> None:
        super().__init__(parent)
        self._runner, self._is_awaited = runner, is_awaited
        self._seen = set(self.running)
        # A job's callback may start its next stage, so the check waits for the event loop.
        self._check = QTimer(self, singleShot=True, interval=0)
        self._check.timeout.connect(self._finish_if_idle)
        runner.jobs_changed.connect(self._follow)

    @property
    def running(self) -> list[Job]:
        return list(filter(self._is_awaited, self._runner.jobs))

    def stop(self) -> None:
        self.blockSignals(True)
        self.deleteLater()

    def _follow(self) -> None:
        self._seen.update(self.running)
        self._check.start()

    def _finish_if_idle(self) -> None:
        if not self.running:
            self.finished.emit(all(job.succeeded for job in self._seen))
            self.stop()
