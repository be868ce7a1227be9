"""Drives the real window with real events, as a user would."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit

from gui.main_window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class App:
    waits_for_background = True

    def __init__(self, window):
        self.window, self.session, self.workspace = window, window.session, window.session.workspace

    @property
    def result(self):
        return self.workspace.result

    @property
    def pca(self):
        return self.window.page("pca")

    @property
    def data(self):
        return self.window.page("data")

    @property
    def alert(self):
        return self.window.alerts.message.text() if self.window.alerts.isVisible() else ""

    def selected_rows(self):
        return np.flatnonzero(self.workspace.state.selection).tolist()

    def settle(self, seconds=120, background=None):
        """Wait until the work is done and drawn: all of it, or all but the background statistics."""
        background = self.waits_for_background if background is None else background
        deadline, quiet = time.monotonic() + seconds, 0
        runner, loop, alarm = self.session.runner, QEventLoop(), QTimer(interval=200)
        for signal in (alarm.timeout, runner.jobs_changed):
            signal.connect(loop.quit)
        alarm.start()
        while quiet < 2:
            QApplication.processEvents()
            busy = any(background or not job.background for job in runner.jobs)
            quiet = 0 if busy else quiet + 1
            if busy:
                loop.exec()
            assert time.monotonic() < deadline, f"still working on {runner.jobs}"
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def close(self):
        self.window.close_without_asking()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, path, background=None):
        self.session.open_file(path)
        self.settle(background=background)

    def open_sample(self, key):
        self.go("home")
        self.click(self.window.page("home").samples[key])

    def go(self, page):
        self.click(self.window.rail.buttons[page])
        return self.window.page(page)

    def click(self, widget, at=None, modifier=PLAIN):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(_surface(widget), LEFT, modifier, QPoint() if at is None else at)
        self.settle()

    def press(self, text):
        """Click the visible button that has this text."""
        buttons = self.window.findChildren(QAbstractButton)
        self.click(next(button for button in buttons if button.isVisible() and button.text() == text))

    def pick_file(self, path):
        """Type a name into the file dialog that is open, and confirm it."""
        dialog = next(dialog for dialog in self.window.findChildren(QFileDialog) if dialog.isVisible())
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def picture_of(self, widget):
        QApplication.sendEvent(widget, QEvent(QEvent.Type.Leave))
        self.settle()
        return widget.grab().toImage()

    def choose(self, box, text):
        """Open a drop-down list and click an entry."""
        assert box.isVisible() and box.findText(text) >= 0
        QTest.keyClick(box, Qt.Key.Key_F4)
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def keys(self, sequence, widget=None):
        if widget is not None:
            widget.setFocus()
        self.window.activateWindow()
        QApplication.processEvents()
        QTest.keySequence(widget or self.window.focusWidget() or self.window, QKeySequence(sequence))
        self.settle()

    def type(self, widget, text):
        widget.setFocus()
        QTest.keySequence(widget, QKeySequence.StandardKey.SelectAll)
        QTest.keyClicks(widget, text)
        self.settle()

    def drag(self, widget, points, modifier=PLAIN, button=LEFT):
        surface = _surface(widget)
        QTest.mousePress(surface, button, modifier, points[0])
        for point in points[1:]:
            QTest.mouseMove(surface, point)
        QTest.mouseRelease(surface, button, modifier, points[-1])
        self.settle()

    def hover(self, widget, at):
        QTest.mouseMove(_surface(widget), at)
        self.settle()

    def wheel(self, widget, at, notches):
        self.turn_wheel(widget, at, notches)
        self.settle()

    def turn_wheel(self, widget, at, notches):
        surface, turn = _surface(widget), QPoint(0, 120 * notches)
        where = QPointF(at), QPointF(surface.mapToGlobal(at))
        event = QWheelEvent(
            *where, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(surface, event)


def new_window(qtbot):
    """The real window at 1366x768. Only the tests of projects want to be asked before work is discarded."""
    window = MainWindow()
    window.session.guard = lambda discard: discard()
    window.resize(1366, 768)
    window.show_page("home")
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    return App(window)


def _surface(widget):
    return widget.viewport() if hasattr(widget, "viewport") else widget


def pixel(canvas, x, y):
    """Where a point of a plot's data lies in its widget."""
    return (
        (QPointF(*canvas.frame.to_pixels(float(x), float(y))) + canvas.origin) * canvas.magnification
    ).toPoint()


def loop_round(canvas, points, margin=6):
    """The path of a lasso round some of a plot's points, (2, n)."""
    from scipy.spatial import ConvexHull

    corners = np.array([pixel(canvas, *point).toTuple() for point in points.T])
    padded = np.vstack([corners + step for step in margin * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])])
    return [QPoint(*padded[index].tolist()) for index in ConvexHull(padded).vertices]


def cell(view, row, column=0):
    """The middle of a cell of a table or a list."""
    return view.visualRect(view.model().index(row, column)).center()
