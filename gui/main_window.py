"""The window, which only assembles its parts."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from engine.teach.matrices.request import MatrixRequest
from gui.export.actions import Exports
from gui.help.actions import Help
from gui.menus import Menus
from gui.pages import PAGES
from gui.pages.base import Page, PageStack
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
        self.pages = PageStack(self.session)
        self.project = ProjectController(self, self.session, self.pages)
        self.exports = Exports(self, self.session, lambda: self.page(self.current), lambda: self.project.path)
        self.menus = Menus(self, self.session, self.project, self.exports)
        self.help = Help(self, self.session, self.menus.help, lambda: self.current)
        self.rail = Rail({key: (str(page.title), str(page.purpose)) for key, page in PAGES.items()})
        self.header = HeaderBar(self.session, self.menus.shortcuts)
        self.alerts = AlertBar(self.session)
        self.notices = NoticeStrip(self.session)
        self._may_close = False
        # Otherwise the widest page could push the window beyond a small screen.
        self.pages.setMinimumSize(860, 480)

        content = column(self.header, self.alerts, self.notices, (self.pages, 1), gap=GAP)
        content.setContentsMargins(PAD, TIGHT + 2, PAD, PAD)
        self.setCentralWidget(holding(row(self.rail, (content, 1), gap=0)))
        # Otherwise the first button of the rail starts with a focus ring, and looks chosen.
        self.pages.setFocus()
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

    @property
    def current(self) -> str:
        return self.pages.current

    def page(self, key: str) -> Page[Any]:
        return self.pages.page(key)

    def show_page(self, key: str) -> None:
        self.session.page_was_chosen = key != "home" and self.session.runner.is_running("open")
        self.rail.show_current(key)
        self.notices.set_wanted(self.session.workspace.is_open and PAGES[key].needs_table)
        self.pages.show_page(key)

    def _retitle(self) -> None:
        # Qt takes [*] for the place of the mark of unsaved work, and [*][*] for the text itself.
        name = self.project.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – Eigenlab" if name else "Eigenlab[*]")
        self.setWindowModified(self.project.unsaved())

    def show_matrix(self, request: str | MatrixRequest) -> None:
        from gui.pages.matrix import MatrixPage

        self.show_page("matrix")
        page = self.page("matrix")
        assert isinstance(page, MatrixPage)
        page.open_matrix(request)

    def open_lesson(self, name: str) -> None:
        from engine.teach.lessons.reading import find_lesson
        from gui.pages.lessons import LessonsPage

        page = self.page("lessons")
        assert isinstance(page, LessonsPage)
        page.open_lesson(find_lesson(name))

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED not in aspects:
            return
        workspace = self.session.workspace
        stay = PAGES[self.current].needs_table or self.session.page_was_chosen
        fitted = self.current if stay and self.current != "home" else "pca"
        key = "home" if not workspace.is_open else "data" if workspace.problem else fitted
        self.pages.forget_settings()
        self.show_page(key)
        self.pages.delete_hidden()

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
        if not (self._may_close or self.project.may_close(self.close_without_asking)):
            event.ignore()
            return
        # Hide first: a parse in progress cannot be interrupted, and the user should not watch it end.
        self.hide()
        self.session.runner.shut_down()
        self.project.recovery.clear()
        super().closeEvent(event)
