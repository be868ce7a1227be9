"""The window, which only assembles its parts."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from gui.menus import Menus
from gui.pages import PAGES
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.header_bar import HeaderBar
from gui.widgets.layouts import column, holding, row
from gui.widgets.notice_strip import AlertBar, NoticeStrip
from gui.widgets.rail import Rail


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.menus = Menus(self, self.session)
        self.rail = Rail({key: (str(page.title), str(page.purpose)) for key, page in PAGES.items()})
        self.header = HeaderBar(self.session, self.menus.shortcuts)
        self.alerts = AlertBar(self.session)
        self.notices = NoticeStrip(self.session)
        self.current, self._chosen_while_opening = "home", False
        self._stack = QStackedWidget()
        self._pages: dict[str, QWidget] = {}

        content = column(self.header, self.alerts, self.notices, (self._stack, 1), gap=GAP)
        content.setContentsMargins(PAD, TIGHT + 2, PAD, PAD)
        self.setCentralWidget(holding(row(self.rail, (content, 1), gap=0)))
        # Otherwise the first button of the rail starts with a focus ring, and looks chosen.
        self._stack.setFocus()
        self.setWindowTitle("Eigenlab")
        self.setAcceptDrops(True)

        self.rail.chosen.connect(self.show_page)
        self.session.page_wanted.connect(self.show_page)
        self.session.matrix_wanted.connect(self.show_matrix)
        self.session.workspace.changed.connect(self._follow_table)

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
        self._chosen_while_opening = any(job.key == "open" for job in self.session.runner.jobs)
        is_open, needs_table = self.session.workspace.is_open, PAGES[key].needs_table
        self.rail.show_current(key)
        self.notices.set_wanted(is_open and needs_table)
        self._stack.setCurrentWidget(self.page(key if is_open or not needs_table else "home"))

    def show_matrix(self, request: object) -> None:
        self.show_page("matrix")
        page: Any = self.page("matrix")
        page.open_matrix(request)

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED not in aspects:
            return
        workspace = self.session.workspace
        self.setWindowTitle(f"{workspace.state.table.name} – Eigenlab" if workspace.is_open else "Eigenlab")
        if not workspace.is_open:
            self.show_page("home")
            # Hidden pages would otherwise hold the table in memory until they were next shown.
            for key in [key for key in self._pages if PAGES[key].needs_table]:
                self._pages.pop(key).deleteLater()
        elif workspace.problem:
            self.show_page("data")
        else:
            # The user stays on a page that they chose while the table was being read.
            stay = PAGES[self.current].needs_table or self._chosen_while_opening
            self.show_page(self.current if stay and self.current != "home" else "pca")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.session.open_file(Path(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        # Hide first: a parse in progress cannot be interrupted, and the user should not watch it end.
        self.hide()
        self.session.runner.shut_down()
        super().closeEvent(event)
