"""The main window, with its navigation rail."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QButtonGroup,
    QFrame,
    QMainWindow,
    QScrollArea,
    QToolButton,
    QWidget,
)

from engine.teach.matrices.settings import MatrixRequest
from gui.export.actions import Exports
from gui.menus import HelpActions, Menus
from gui.pages import PAGES
from gui.pages.base import Page, PageStack
from gui.project.controller import ProjectController
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import icon_button, styled
from gui.widgets.header_bar import HeaderBar
from gui.widgets.layouts import column, container, row
from gui.widgets.notice_strip import AlertBar, NoticeStrip
from gui.widgets.suggestion_card import SuggestionCard


class MainWindow(QMainWindow):
    """The navigation rail, the header, the notices and the current page."""

    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.pages = PageStack(self.session)
        self.project = ProjectController(self, self.session, self.pages)
        self.exports = Exports(self, self.session, lambda: self.page(self.current), lambda: self.project.path)
        self.menus = Menus(self, self.session, self.project, self.exports)
        self.help = HelpActions(self, self.session, self.menus.help, lambda: self.current)
        self.rail = NavigationRail({key: (str(page.title), str(page.purpose)) for key, page in PAGES.items()})
        self.header = HeaderBar(self.session, self.menus.shortcuts)
        self.alerts = AlertBar(self.session)
        self.notices = NoticeStrip(self.session)
        self.suggestion = SuggestionCard(self.session, self.pages)
        self._may_close = False

        content = column(
            self.header, self.alerts, self.notices, self.suggestion, (PageArea(self.pages), 1), gap=GAP
        )
        content.setContentsMargins(PAD, TIGHT + 2, PAD, PAD)
        self.setCentralWidget(container(row(self.rail, (content, 1), gap=0)))
        # Otherwise the first button of the rail starts with a focus ring, and looks selected.
        self.pages.setFocus()
        self.setWindowTitle("Eigenlab")
        self.setAcceptDrops(True)
        EnterShortcut(self)

        self.rail.selected.connect(self.show_page)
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
        for strip in (self.notices, self.suggestion):
            strip.set_wanted(self.session.workspace.is_open and PAGES[key].needs_table)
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
        from engine.teach.lessons.lesson_file import find_lesson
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


class PageArea(QScrollArea):
    """Holds the pages. In a window too narrow for them, as beside another, they scroll sideways."""

    # Any narrower, and the pages would cut their labels short.
    PAGE_WIDTH = 860

    def __init__(self, pages: QWidget) -> None:
        super().__init__()
        self._pages = pages
        # Otherwise the widest page could push beyond a small screen.
        pages.setMinimumSize(self.PAGE_WIDTH, 1)
        self.setWidget(pages)
        pages.setAutoFillBackground(False)
        self.setMinimumSize(480, 480)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A resizable scroll area would give a page with wrapped text all the height that it would like.
        self._pages.resize(self.viewport().size())
        super().resizeEvent(event)


class NavigationRail(QFrame):
    """The column of page buttons at the left of the window."""

    selected = Signal(str)

    def __init__(self, pages: Mapping[str, tuple[str, str]]) -> None:
        """`pages` gives each page's title and purpose, by its key."""
        super().__init__()
        styled(self, "rail")
        self.buttons: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for position, (key, (title, purpose)) in enumerate(pages.items(), 1):
            made = icon_button(key, title, f"{purpose} (Ctrl+{position})", partial(self.selected.emit, key))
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


class EnterShortcut(QShortcut):
    """Lets Enter press the focused button, which outside dialogs only Space does."""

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
        # Off otherwise, so that Enter still reaches every other control.
        self.setEnabled(isinstance(focused, QAbstractButton))

    def _press(self) -> None:
        if isinstance(focused := QApplication.focusWidget(), QAbstractButton):
            focused.click()
