"""The window, which only assembles its parts."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from gui.export.actions import Exports
from gui.help.actions import Help
from gui.menus import Menus
from gui.pages import PAGES
from gui.project.controller import ProjectController
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.enter_key import EnterPresses
from gui.widgets.header_bar import HeaderBar
from gui.widgets.layouts import column, holding, row
from gui.widgets.notice_strip import AlertBar, NoticeStrip
from gui.widgets.rail import Rail


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.project = ProjectController(self, self.session, lambda: self.current)
        self.exports = Exports(self, self.session, lambda: self.page(self.current), lambda: self.project.path)
        self.menus = Menus(self, self.session, self.project, self.exports)
        self.help = Help(self, self.session, self.menus.help, lambda: self.current)
        self.rail = Rail({key: (str(page.title), str(page.purpose)) for key, page in PAGES.items()})
        self.header = HeaderBar(self.session, self.menus.shortcuts)
        self.alerts = AlertBar(self.session)
        self.notices = NoticeStrip(self.session)
        self.current, self._may_close = "home", False
        self._stack = QStackedWidget()
        # Otherwise the widest page could push the window beyond a small screen.
        self._stack.setMinimumSize(860, 480)
        self._pages: dict[str, QWidget] = {}
        # Pages that have been shown, and not merely built ahead of time.
        self._used: set[str] = set()

        content = column(self.header, self.alerts, self.notices, (self._stack, 1), gap=GAP)
        content.setContentsMargins(PAD, TIGHT + 2, PAD, PAD)
        self.setCentralWidget(holding(row(self.rail, (content, 1), gap=0)))
        # Otherwise the first button of the rail starts with a focus ring, and looks chosen.
        self._stack.setFocus()
        self.setWindowTitle("Eigenlab")
        self.setAcceptDrops(True)
        EnterPresses(self)

        self.rail.chosen.connect(self.show_page)
        self.session.page_wanted.connect(self.show_page)
        self.session.matrix_wanted.connect(self.show_matrix)
        self.session.workspace.changed.connect(self._follow_table)
        self.project.changed.connect(self._retitle)

    def sizeHint(self) -> QSize:
        return QSize(1440, 860)

    def page(self, key: str) -> QWidget:
        if key not in self._pages:
            self._pages[key] = resolve_name(PAGES[key].widget)(self.session)
            self._stack.addWidget(self._pages[key])
        return self._pages[key]

    def show_page(self, key: str) -> None:
        """A page that needs a table shows the welcome page until there is one."""
        self.current = key
        self.session.page_was_chosen = key != "home" and self.session.runner.is_running("open")
        is_open, needs_table = self.session.workspace.is_open, PAGES[key].needs_table
        self.rail.show_current(key)
        self.notices.set_wanted(is_open and needs_table)
        shown = key if is_open or not needs_table else "home"
        if self._stack.currentWidget() is not self.page(shown):
            # Qt would pass the focus to the new page's first button, whose ring makes it look chosen.
            self._stack.setFocus()
        self._stack.setCurrentWidget(self.page(shown))
        self._used.add(shown)
        self.project.page_shown(shown, self.page(shown))

    def _retitle(self) -> None:
        # Qt takes [*] for the place of the mark of unsaved work, and [*][*] for the text itself.
        name = self.project.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – Eigenlab" if name else "Eigenlab[*]")
        self.setWindowModified(self.project.unsaved())

    def show_matrix(self, request: object) -> None:
        self.show_page("matrix")
        page: Any = self.page("matrix")
        page.open_matrix(request)

    def open_lesson(self, name: str) -> None:
        from engine.teach.lessons.reading import find_lesson

        page: Any = self.page("lessons")
        page.open_lesson(find_lesson(name))

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED not in aspects:
            return
        workspace = self.session.workspace
        if not workspace.is_open:
            self.show_page("home")
        elif workspace.problem:
            self.show_page("data")
        else:
            stay = PAGES[self.current].needs_table or self.session.page_was_chosen
            self.show_page(self.current if stay and self.current != "home" else "pca")
        # Hidden pages would otherwise hold the last table in memory until they were next shown.
        for key in [key for key in self._used if PAGES[key].needs_table and key != self.current]:
            self._used.remove(key)
            self._pages.pop(key).deleteLater()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.session.open_file(Path(paths[0]))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.exports.show_menu(self.childAt(event.pos()), event.globalPos())

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.project.unsaved() or self.project.is_saving):
            event.ignore()
            self.project.ask_first(self.close_without_asking)
            return
        # Hide first: a parse in progress cannot be interrupted, and the user should not watch it end.
        self.hide()
        self.session.runner.shut_down()
        self.project.recovery.clear()
        super().closeEvent(event)
