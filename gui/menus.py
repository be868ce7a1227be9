"""The menu bar, and with it the keyboard's route to everything that is not on a page."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QProcess, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QWidget

from engine import VERSION
from engine.core.text import LANGUAGES, language, shorten, tr
from engine.io.project import SUFFIX
from engine.io.samples import SAMPLES
from gui import preferences
from gui.export.actions import Exports
from gui.icons import icon
from gui.importing.actions import TableActions, table_patterns
from gui.pages import PAGES
from gui.project.controller import ProjectController
from gui.session import Session
from gui.theme import apply_theme, presenting, set_presenting, theme
from gui.widgets.controls import add_action, escape_mnemonic
from gui.widgets.file_dialogs import ask_to_open

if TYPE_CHECKING:
    from gui.help import HelpWindow


Keys = QKeySequence.StandardKey


class Menus(QObject):
    """Builds the menu bar, and enables its actions as the workspace changes."""

    language_wanted = Signal(str)

    def __init__(
        self, window: QMainWindow, session: Session, project: ProjectController, exports: Exports
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._project, self._exports = window, session, project, exports
        self._need_selection: list[QAction] = []
        bar = window.menuBar()
        self._file_menu(bar.addMenu(tr("&File")))
        self._edit_menu(bar.addMenu(tr("&Edit")))
        self._view_menu(bar.addMenu(tr("&View")))
        self.help = bar.addMenu(tr("&Help"))
        add_action(self.help, tr("&About Eigenlab"), self._about)
        # The actions that also have a button in the header.
        self.shortcuts = [
            self.open,
            self.save,
            self.export.menuAction(),
            self.undo,
            self.redo,
            self.switch_theme,
        ]
        for action, name in zip(
            self.shortcuts, ["open", "save", "export", "undo", "redo", "theme"], strict=True
        ):
            action.setIcon(icon(name))
            action.setIconVisibleInMenu(False)
        session.file_wanted.connect(self._choose_file)
        session.shown_changed.connect(self._enable)
        self._enable()

    def _file_menu(self, menu: QMenu) -> None:
        session = self._session
        add_action(menu, tr("New &window"), self._new_window, "Ctrl+Shift+N")
        self.open = add_action(menu, tr("&Open…"), self._choose_file, Keys.Open)
        self.recent = menu.addMenu(tr("Open &recent"))
        self.recent.aboutToShow.connect(self._list_recent)
        samples = menu.addMenu(tr("Open a &sample"))
        for key, sample in SAMPLES.items():
            add_action(samples, str(sample.title), partial(session.open_sample, key))
        self.tables = TableActions(self._window, session, menu)
        menu.addSeparator()
        self.save = add_action(menu, tr("Sa&ve the project"), self._project.save, Keys.Save)
        add_action(menu, tr("Save the project &as…"), self._project.save_as, "Ctrl+Shift+S")
        recover = add_action(menu, tr("Recover &unsaved work"), self._project.offer_recovery)
        menu.aboutToShow.connect(lambda: recover.setVisible(bool(self._project.recovery.orphans())))
        self.export = self._exports.menu
        menu.addMenu(self.export)
        menu.addSeparator()
        self._close = add_action(menu, tr("&Close the table"), session.close_table, "Ctrl+W")
        add_action(menu, tr("&Quit"), self._window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        session, histories = self._session, self._session.histories
        self.undo = histories.createUndoAction(self, tr("&Undo"))
        self.redo = histories.createRedoAction(self, tr("&Redo"))
        self.undo.setShortcuts(Keys.Undo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([self.undo, self.redo])
        menu.addSeparator()
        self._invert = add_action(
            menu,
            tr("&Invert the selection"),
            lambda: session.shown.workspace.invert_selection(),
            "Ctrl+I",
        )
        self._need_selection += [
            add_action(
                menu, tr("C&lear the selection"), lambda: session.shown.workspace.select(None), "Ctrl+Shift+A"
            ),
            add_action(
                menu,
                tr("&Exclude the selected rows"),
                lambda: session.shown.workspace.exclude_selected(),
                "Ctrl+E",
            ),
            add_action(
                menu,
                tr("&Keep only the selected rows"),
                lambda: session.shown.workspace.keep_only_selected(),
                "Ctrl+K",
            ),
        ]

    def _view_menu(self, menu: QMenu) -> None:
        for position, (key, page) in enumerate(PAGES.items(), 1):
            add_action(
                menu, str(page.title), partial(self._session.page_wanted.emit, key), f"Ctrl+{position}"
            )
        menu.addSeparator()
        self.switch_theme = add_action(
            menu, tr("Switch between light and &dark"), _switch_theme, "Ctrl+Shift+D"
        )
        self.present = add_action(
            menu, tr("&Presentation mode"), lambda: set_presenting(not presenting()), "F5"
        )
        self.present.setCheckable(True)
        self.present.setChecked(presenting())
        add_action(menu, tr("&Full screen"), self._switch_full_screen, "F11")
        # In both languages, so that whoever cannot read the rest can still find it.
        self.languages = menu.addMenu("&Language · 언어")
        for code, name in LANGUAGES.items():
            action = add_action(self.languages, name, partial(self.language_wanted.emit, code))
            action.setCheckable(code == language())
            action.setChecked(code == language())

    def _new_window(self) -> None:
        """Each window is a process, so that long work or a crash in one leaves the others alone."""
        # In the offline bundle, the executable is Eigenlab itself.
        script = [] if getattr(sys, "frozen", False) else [str(Path(__file__).parents[1] / "main.py")]
        started, _ = QProcess.startDetached(sys.executable, [*script, "--language", language()])
        if not started:
            self._session.alert(tr("Another window could not be opened."))

    def _switch_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _enable(self) -> None:
        workspace = self._session.shown.workspace
        self._close.setEnabled(workspace.is_open and self._session.shown is self._session)
        self._invert.setEnabled(workspace.is_open)
        for action in self._need_selection:
            action.setEnabled(workspace.is_open and bool(workspace.state.selection.any()))

    def _choose_file(self) -> None:
        patterns = f"{table_patterns()} *{SUFFIX}"
        ask_to_open(self._window, tr("Open"), tr("Tables and projects"), patterns, self._session.open_file)

    def _list_recent(self) -> None:
        self.recent.clear()
        paths = preferences.recent_files()
        for path in paths:
            add_action(
                self.recent, escape_mnemonic(shorten(path.name, 60)), partial(self._session.open_file, path)
            )
        self.recent.addSeparator()
        add_action(self.recent, tr("Clear this list"), preferences.forget_files).setEnabled(bool(paths))

    def _about(self) -> None:
        credit = "\n".join(f"{sample.title}: {sample.credit}" for sample in SAMPLES.values())
        summary = tr("Open a table, see its PCA at once, then see why it looks that way.")
        QMessageBox.about(self._window, tr("About Eigenlab"), f"Eigenlab {VERSION}\n{summary}\n\n{credit}")


def _switch_theme() -> None:
    name = "light" if theme().name == "dark" else "dark"
    apply_theme(name)
    preferences.settings().setValue("theme", name)


def manual_of(page: str) -> str:
    return {"home": "window", "data": "reading"}.get(page, page) + ".md"


class HelpActions(QObject):
    """Opens the help window, which is imported on first use, from F1 or from a link."""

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
        from gui.help import HelpWindow

        self.window = self.window or HelpWindow(self._parent)
        self.window.show_topic(key)
