"""The ways into the help, which is loaded when first asked for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from engine.core.text import tr
from gui.session import Session
from gui.widgets.controls import add_action

if TYPE_CHECKING:
    from gui.help.window import HelpWindow


def manual_of(page: str) -> str:
    return {"home": "window", "data": "reading"}.get(page, page) + ".md"


class Help(QObject):
    def __init__(
        self, window: QWidget, session: Session, menu: QMenu, current_page: Callable[[], str]
    ) -> None:
        super().__init__(window)
        self._parent = window
        self.window: HelpWindow | None = None
        manual = add_action(
            menu, tr("&Manual and glossary"), lambda: self.show_topic(manual_of(current_page())), "F1"
        )
        menu.insertAction(menu.actions()[0], manual)
        session.help_wanted.connect(self.show_topic)

    def show_topic(self, key: str) -> None:
        from gui.help.window import HelpWindow

        self.window = self.window or HelpWindow(self._parent)
        self.window.show_topic(key)
