"""The menu bar, and with it the keyboard's route to everything that is not on a page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox

from engine.tables.samples import SAMPLES
from engine.text import shorten, tr
from gui import preferences
from gui.icons import icon
from gui.pages import PAGES
from gui.session import Session
from gui.theme import apply_theme, theme
from gui.widgets.controls import literal

Keys = QKeySequence.StandardKey
TABLE_PATTERNS = "*.csv *.tsv *.tab *.txt *.dat *.data *.gz *.xlsx *.xlsm *.xlsb *.xls *.ods"


class Menus(QObject):
    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._need_table: list[QAction] = []
        self._need_selection: list[QAction] = []
        bar = window.menuBar()
        self._file_menu(bar.addMenu(tr("&File")))
        self._edit_menu(bar.addMenu(tr("&Edit")))
        self._view_menu(bar.addMenu(tr("&View")))
        add_action(bar.addMenu(tr("&Help")), tr("&About Eigenlab"), self._about)
        # The actions that also have a button in the header.
        self.shortcuts = [self.open, self.undo, self.redo, self.switch_theme]
        for action, name in zip(self.shortcuts, ["open", "undo", "redo", "theme"], strict=True):
            action.setIcon(icon(name))
            action.setIconVisibleInMenu(False)
        session.file_wanted.connect(self._choose_file)
        session.workspace.changed.connect(self._enable)
        self._enable()

    def _file_menu(self, menu: QMenu) -> None:
        session = self._session
        self.open = add_action(menu, tr("&Open…"), self._choose_file, Keys.Open)
        self.recent = menu.addMenu(tr("Open &recent"))
        self.recent.aboutToShow.connect(self._list_recent)
        samples = menu.addMenu(tr("Open a &sample"))
        for key, sample in SAMPLES.items():
            add_action(samples, str(sample.title), partial(session.open_sample, key))
        menu.addSeparator()
        self._need_table.append(
            add_action(menu, tr("&Close the table"), session.workspace.close_table, "Ctrl+W")
        )
        add_action(menu, tr("&Quit"), self._window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        workspace, histories = self._session.workspace, self._session.histories
        self.undo = histories.createUndoAction(self, tr("&Undo"))
        self.redo = histories.createRedoAction(self, tr("&Redo"))
        self.undo.setShortcuts(Keys.Undo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([self.undo, self.redo])
        menu.addSeparator()
        invert = add_action(
            menu, tr("&Invert the selection"), lambda: workspace.select(~workspace.state.selection), "Ctrl+I"
        )
        self._need_table.append(invert)
        self._need_selection += [
            add_action(menu, tr("C&lear the selection"), lambda: workspace.select(None), "Ctrl+Shift+A"),
            add_action(menu, tr("&Exclude the selected rows"), workspace.exclude_selected, "Ctrl+E"),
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

    def _enable(self) -> None:
        workspace = self._session.workspace
        for action in self._need_table:
            action.setEnabled(workspace.is_open)
        for action in self._need_selection:
            action.setEnabled(workspace.is_open and bool(workspace.state.selection.any()))

    def _choose_file(self) -> None:
        recent = preferences.recent_files()
        patterns = f"{TABLE_PATTERNS} {TABLE_PATTERNS.upper()}"
        dialog = QFileDialog(self._window, tr("Open a table"), str(recent[0].parent) if recent else "")
        dialog.setNameFilters([f"{tr('Tables')} ({patterns})", f"{tr('All files')} (*)"])
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self._session.open_file(Path(name)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _list_recent(self) -> None:
        self.recent.clear()
        paths = preferences.recent_files()
        for path in paths:
            add_action(self.recent, literal(shorten(path.name, 60)), partial(self._session.open_file, path))
        self.recent.addSeparator()
        add_action(self.recent, tr("Clear this list"), preferences.forget_files).setEnabled(bool(paths))

    def _about(self) -> None:
        credit = "\n".join(f"{sample.title}: {sample.credit}" for sample in SAMPLES.values())
        summary = tr("Open a table, see its PCA at once, then see why it looks that way.")
        QMessageBox.about(self._window, tr("About Eigenlab"), f"{summary}\n\n{credit}")


def add_action(menu: QMenu, text: str, act: Callable[[], object], keys: Keys | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    return action


def _switch_theme() -> None:
    name = "light" if theme().name == "dark" else "dark"
    apply_theme(name)
    preferences.settings().setValue("theme", name)
