"""Small controls, each with a tooltip and an accessible name, that keep users' text as text."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QToolButton,
    QWidget,
)

from gui.icons import icon

W = TypeVar("W", bound=QWidget)
# A tooltip with a longer line than this is wrapped, so that it does not span the screen.
TIP_WRAP_LETTERS = 60


def plain_tip(text: str) -> str:
    """Qt reads a tooltip as markup if it looks like markup, so all of them are escaped."""
    wrapping = "pre" if max(map(len, text.splitlines()), default=0) < TIP_WRAP_LETTERS else "pre-wrap"
    return f'<p style="white-space: {wrapping}">{html.escape(text)}</p>' if text else ""


def escape_mnemonic(text: str) -> str:
    """Buttons and menus would take an ampersand for a shortcut."""
    return text.replace("&", "&&")


def described(widget: W, name: str, tip: str) -> W:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(plain_tip(tip))
    return widget


def styled(widget: W, look: str) -> W:
    """Give a widget one of the styles in assets/style.qss."""
    widget.setProperty("look", look)
    if widget.isVisible():
        widget.style().polish(widget)
    return widget


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), look)


def set_optional_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide the label while it is empty."""
    widget.setText(text)
    widget.setVisible(bool(text))


class ElidedLabel(QLabel):
    """A one-line label that ends in an ellipsis when it is too narrow."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        styled(self, look)

    def minimumSizeHint(self) -> QSize:
        return QSize(24, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(
            self.fontMetrics().horizontalAdvance(" ".join(self.text().split())) + 3,
            self.fontMetrics().height(),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            " ".join(self.text().split()), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, tip: str, act: Callable[[], object], look: str = "") -> QPushButton:
    widget = styled(described(QPushButton(escape_mnemonic(text)), text, tip), look)
    # The focus ring is for the keyboard; a click leaves the focus where the user was working.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    # Enter presses a dialog's primary button. Qt would otherwise hand that part to its first, Cancel.
    widget.setAutoDefault(False)
    widget.setDefault(look == "primary")
    widget.clicked.connect(lambda: act())
    return widget


def icon_button(icon_name: str, name: str, tip: str, act: Callable[[], object]) -> QToolButton:
    widget = described(QToolButton(), name, tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setIcon(icon(icon_name))
    widget.setIconSize(QSize(18, 18))
    widget.clicked.connect(lambda: act())
    return widget


def add_action(
    menu: QMenu, text: str, act: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    return action


def check_box(text: str, tip: str, act: Callable[[bool], object]) -> QCheckBox:
    """`act` is called for the user's clicks, never for setChecked."""
    widget = described(QCheckBox(escape_mnemonic(text)), text, tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: act(widget.isChecked()))
    return widget


class Spinner(QSpinBox):
    """A spin box that calls `act` for the user's changes only."""

    def __init__(self, name: str, tip: str, act: Callable[[int], object]) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        described(self, name, tip)
        self.valueChanged.connect(act)

    def show_value(self, value: int, low: int, high: int) -> None:
        self.blockSignals(True)
        self.setRange(low, high)
        self.setValue(value)
        self.blockSignals(False)


def search_box(name: str, tip: str) -> QLineEdit:
    widget = described(QLineEdit(placeholderText=name, clearButtonEnabled=True), name, tip)
    widget.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    return widget
