"""A seeded user who does anything that the window offers, with real events, and often does not wait."""

import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from gui.plots.canvas import Canvas
from tests.gui.driver import LEFT, PLAIN

Key = Qt.Key
TEXTS = [
    "",
    "0",
    "1",
    "-3.5",
    "1/3",
    "1e300",
    "sqrt(2)",
    "A B",
    "A^-1",
    "<b>x</b>",
    "{n}",
    "2.75 0.16",
    "1, 2",
    "=",
]
KEYS = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Delete, Key.Key_Space, Key.Key_Escape]
KEYS += [Key.Key_Home, Key.Key_End, Key.Key_Plus, Key.Key_Minus, Key.Key_Tab, Key.Key_Return]
KINDS = (
    Canvas,
    QAbstractButton,
    QComboBox,
    QAbstractSpinBox,
    QAbstractSlider,
    QAbstractItemView,
    QLineEdit,
    QPlainTextEdit,
)


class Monkey:
    def __init__(self, app, seed, tables, folder):
        self.app, self.random, self.tables, self.folder = app, random.Random(seed), tables, folder
        self.log = []

    def step(self):
        chance = self.random.random()
        if popup := QApplication.activePopupWidget():
            self._answer_popup(popup)
        elif isinstance(modal := QApplication.activeModalWidget(), QFileDialog):
            self._answer_file_dialog(modal)
        elif modal and chance < 0.2:
            self._do("dismiss", modal.reject)
        elif modal or chance < 0.8:
            self._use_a_widget(modal or self.app.window)
        elif chance < 0.93:
            self._use_the_menus()
        elif chance < 0.96:
            self._do("undo", self.app.window.menus.undo.trigger)
        elif chance < 0.97:
            self._do("cancel", self.app.session.runner.cancel)
        elif chance < 0.98:
            self._do(
                "resize",
                self.app.window.resize,
                self.random.randint(1000, 1600),
                self.random.randint(620, 950),
            )
        else:
            self._do("open", self.app.session.open_file, self.random.choice(self.tables))
        QApplication.processEvents()

    def dismiss_everything(self):
        while shown := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            shown.close()

    def _do(self, name, act, *arguments):
        self.log.append(f"{self.app.window.current}: {name} {arguments or ''}")
        act(*arguments)

    def _answer_popup(self, popup):
        for key in [Key.Key_Down] * self.random.randint(1, 4) + [Key.Key_Return]:
            self._do("popup", QTest.keyClick, popup, key)
        if (still := QApplication.activePopupWidget()) is not None:
            still.close()

    def _answer_file_dialog(self, dialog):
        if self.random.random() < 0.3:
            self._do("dismiss", dialog.reject)
            return
        path = self.folder / f"made{len(self.log)}"
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            path.mkdir()
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
            path = self.random.choice([*self.tables, *sorted(self.folder.glob("*.eigenlab"))])
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        self._do("name", field.setText, str(path))
        QTest.keyClick(field, Key.Key_Return)

    def _use_the_menus(self):
        bar = self.app.window.menuBar()
        menus = [*bar.findChildren(QMenu), self.app.window.exports.menu]
        actions = [action for menu in menus for action in menu.actions() if action.menu() is None]
        # The About box would wait for an answer; the others would leave nothing to test.
        avoided = ("Quit", "About", "Full screen")
        usable = [
            a for a in actions if a.isEnabled() and a.text() and not any(w in a.iconText() for w in avoided)
        ]
        action = self.random.choice(usable)
        self._do(action.text(), action.trigger)

    def _use_a_widget(self, inside):
        widgets = [
            w
            for w in inside.findChildren(QWidget)
            if isinstance(w, KINDS) and w.isVisible() and w.isEnabled()
        ]
        # A button that opens its menu at once would wait for an answer. The menus get their own turn.
        widgets = [w for w in widgets if not _has_menu(w) and w.width() > 2 and w.height() > 2]
        if not widgets:
            return
        weights = [6 if isinstance(w, Canvas | QAbstractItemView) else 1 for w in widgets]
        widget = self.random.choices(widgets, weights)[0]
        name = f"{type(widget).__name__} {widget.accessibleName()!r}"
        if isinstance(widget, QAbstractButton):
            self._do(
                name,
                QTest.mouseClick,
                widget,
                LEFT,
                PLAIN,
                QPoint(min(8, widget.width() // 2), widget.height() // 2),
            )
        elif isinstance(widget, QComboBox):
            self._do(name, QTest.keyClick, widget, Key.Key_F4)
            if widget.count():
                widget.view().setCurrentIndex(widget.model().index(self.random.randrange(widget.count()), 0))
            QTest.keyClick(widget.view(), Key.Key_Return)
        elif isinstance(widget, QLineEdit | QPlainTextEdit):
            widget.setFocus()
            widget.selectAll()
            self._do(name, QTest.keyClicks, widget, self.random.choice(TEXTS))
            QTest.keyClick(widget, Key.Key_Return)
        elif isinstance(widget, QAbstractSpinBox | QAbstractSlider) or self.random.random() < 0.25:
            widget.setFocus()
            self._do(name, QTest.keyClick, widget, self.random.choice(KEYS))
        else:
            self._point_at(name, widget)

    def _point_at(self, name, widget):
        surface = widget.viewport()
        count = self.random.choice([1, 1, 2, 5])
        points = [
            QPoint(
                self.random.randrange(max(surface.width(), 1)),
                self.random.randrange(max(surface.height(), 1)),
            )
            for _ in range(count)
        ]
        chance = self.random.random()
        self.log.append(f"{self.app.window.current}: {name} {points} {chance:.2f}")
        if chance < 0.1:
            self.app.turn_wheel(widget, points[0], self.random.choice([-30, -2, 2, 30]))
        elif chance < 0.2:
            QTest.mouseDClick(surface, LEFT, PLAIN, points[0])
            QTest.mouseRelease(surface, LEFT, PLAIN, points[0])
        elif chance < 0.3:
            QTest.mouseMove(surface, points[0])
        else:
            QTest.mousePress(surface, LEFT, PLAIN, points[0])
            for point in points[1:]:
                QTest.mouseMove(surface, point)
                QApplication.processEvents()
                if not isValid(surface):
                    # A table that was being opened has replaced the page.
                    return
            QTest.mouseRelease(surface, LEFT, PLAIN, points[-1])


def _has_menu(widget):
    action = widget.defaultAction() if hasattr(widget, "defaultAction") else None
    return bool((action and action.menu()) or (hasattr(widget, "menu") and widget.menu()))
