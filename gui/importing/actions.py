"""What can be done with a table as a whole. The dialogs load on first use, to keep the launch quick."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engine.core.progress import Progress
from engine.core.text import tr
from engine.io.origin import Origin, stamp_of
from gui.importing.watcher import SourceWatcher
from gui.session import Session
from gui.widgets.controls import add_action
from gui.widgets.file_dialogs import ask_to_open, ask_to_save

TABLE_PATTERNS = "*.csv *.tsv *.tab *.txt *.dat *.data *.gz *.xlsx *.xlsm *.xlsb *.xls *.ods"


class TableActions(QObject):
    def __init__(self, window: QWidget, session: Session, menu: QMenu) -> None:
        """Add the actions to the end of `menu`."""
        super().__init__(window)
        self._window, self._session = window, session
        watcher = SourceWatcher(session)
        add_action(menu, tr("&New table"), partial(new_table, session), "Ctrl+N")
        add_action(menu, tr("&Paste a table"), partial(paste_table, session), "Ctrl+Shift+V")
        menu.addSeparator()
        add_action(menu, tr("&Import options…"), partial(ask_for_options, window, session), "Ctrl+Shift+O")
        self._reload = add_action(menu, tr("Re&load the file"), watcher.reload, "Ctrl+R")
        self._need_table = [
            add_action(menu, tr("&Join details…"), partial(ask_to_join, window, session), "Ctrl+J"),
            add_action(menu, tr("Save the &table as…"), self._ask_to_save),
        ]
        session.options_wanted.connect(self._show_options)
        session.workspace.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        workspace = self._session.workspace
        self._reload.setEnabled(
            bool(workspace.is_open and workspace.state.origin and workspace.state.origin.files)
        )
        for action in self._need_table:
            action.setEnabled(workspace.is_open)

    def _show_options(self, origin: Origin) -> None:
        from gui.importing.options_dialog import OptionsDialog

        OptionsDialog(self._window, self._session, origin).open()

    def _ask_to_save(self) -> None:
        state = self._session.workspace.state
        name = state.table.name
        # The name that is offered is never that of the file that the table came from.
        if state.origin and state.origin.path:
            name = tr("{name} edited", name=Path(name.removesuffix(".gz")).stem)
        kinds = {".csv": tr("CSV text"), ".xlsx": tr("Excel workbook")}
        ask_to_save(self._window, tr("Save the table"), name, kinds, self.save_to)

    def save_to(self, path: Path) -> None:
        workspace = self._session.workspace
        table = workspace.state.table

        def write(progress: Progress) -> None:
            from engine.present.export.sheets import sheet_as_read, write_csv

            sheet = sheet_as_read(table, tr("Data"))
            if path.suffix.lower() == ".csv":
                write_csv(sheet, path, progress)
            else:
                from engine.present.export.workbook import write_workbook

                write_workbook([sheet], [], path, progress)

        def saved() -> None:
            origin = workspace.state.origin if workspace.is_open else None
            if origin and origin.path and origin.path.resolve() == path.resolve():
                # The file is clean now: its old options would turn it, or skip its first lines, once more.
                fresh = Origin(origin.path, table=table, stamps={origin.path: stamp_of(origin.path)})
                workspace.restore(replace(workspace.state, origin=fresh))

        self._session.write_file(path, write, saved)


def new_table(session: Session) -> None:
    from engine.io.editing import empty_table

    session.open_table(empty_table())


def paste_table(session: Session) -> None:
    """Open the cells on the clipboard, or the file that was copied in a file manager."""
    held = QGuiApplication.clipboard().mimeData()
    if held and (files := [url.toLocalFile() for url in held.urls() if url.isLocalFile()]):
        session.open_file(Path(files[0]))
    elif held and (text := held.text()).strip():
        session.open_origin(Origin(None, pasted=text))
    else:
        session.alert(tr("The clipboard holds no table. Copy some cells in a spreadsheet first."))


def ask_for_options(parent: QWidget, session: Session) -> None:
    """Show the options of the open file. Where there is none, ask for a file to open with options."""
    if session.workspace.is_open and (origin := session.workspace.state.origin):
        session.options_wanted.emit(origin)
    else:
        title = tr("Open with import options")
        ask_to_open(
            parent, title, tr("Tables"), TABLE_PATTERNS, lambda p: session.options_wanted.emit(Origin(p))
        )


def ask_to_join(parent: QWidget, session: Session) -> None:
    from gui.importing.join_dialog import start_join

    title = tr("Join a file of details")
    ask_to_open(parent, title, tr("Tables"), TABLE_PATTERNS, partial(start_join, parent.window(), session))
