"""The column of pages at the left of the window."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QToolButton

from gui.theme import GAP, TIGHT
from gui.widgets.controls import icon_button, styled
from gui.widgets.layouts import column


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self, pages: Mapping[str, tuple[str, str]]) -> None:
        """`pages` gives each page's title and purpose, by its key."""
        super().__init__()
        styled(self, "rail")
        self.buttons: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for position, (key, (title, purpose)) in enumerate(pages.items(), 1):
            made = icon_button(key, title, f"{purpose} (Ctrl+{position})", partial(self.chosen.emit, key))
            made.setText(title)
            made.setCheckable(True)
            made.setIconSize(QSize(22, 22))
            made.setFixedWidth(60)
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            group.addButton(made)
            self.buttons[key] = styled(made, "page")
        self.setLayout(column(*self.buttons.values(), None, gap=TIGHT, margin=GAP - 2))

    def show_current(self, key: str) -> None:
        self.buttons[key].setChecked(True)
