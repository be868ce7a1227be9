"""What can be done with a table as a whole. The dialogs load on first use, to keep the launch quick."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engine.core.progress import Progress
from engine.core.text import shorten, tr
from engine.io.atomic import replacing
from engine.io.origin import Origin, Stamp, stamp_of
from gui.session import Session
from gui.state import State
from gui.widgets.controls import add_action
from gui.widgets.file_dialogs import ask_to_open, ask_to_save

# Programs save in several writes, or by way of another file, so the disk is given time to come to rest.
SETTLING_MS = 400


class TableActions(QObject):
    """The menu commands that create, import, reload, join and save a table."""

    def __init__(self, window: QWidget, session: Session, menu: QMenu) -> None:
        """Add the actions to the end of `menu`."""
        super().__init__(window)
        self._window, self._session = window, session
        # How each file stood when this window had saved a table in it.
        self._saved: dict[Path, Stamp] = {}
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
        name = state.source.name
        # The name that is offered is never that of the file that the table came from.
        if state.origin and state.origin.path:
            name = tr("{name} edited", name=Path(name.removesuffix(".gz")).stem)
        kinds = {".csv": tr("CSV text"), ".xlsx": tr("Excel workbook")}
        ask_to_save(self._window, tr("Save the table"), name, kinds, self.save_to)

    def save_to(self, path: Path) -> None:
        """A source may hold titles, totals, units, formulas and other sheets too, so a copy is kept."""
        workspace = self._session.workspace
        table, origin = workspace.state.source, workspace.state.origin
        is_source = _is_source(path, workspace.state)
        copies: list[Path] = []

        def write(progress: Progress) -> None:
            from engine.present.result_table import table_as_read, write_csv

            if is_source and stamp_of(path) != self._saved.get(path.resolve()):
                copies.append(_keep_copy(path))
            sheet = table_as_read(table, tr("Data"))
            try:
                if path.suffix.lower() == ".csv":
                    write_csv(sheet, path, progress)
                else:
                    from engine.present.export.workbook import write_workbook

                    write_workbook([sheet], [], path, progress)
            except BaseException:
                if copies:
                    copies.pop().unlink()  # the file was not replaced
                raise

        def saved() -> None:
            self._saved[path.resolve()] = stamp = stamp_of(path)
            is_open = workspace.is_open and workspace.state.origin is origin
            if is_open and origin and origin.path and origin.path.resolve() == path.resolve():
                fresh = Origin(
                    origin.path, origin.options.for_cells_only(), table=table, stamps={origin.path: stamp}
                )
                workspace.restore(replace(workspace.state, origin=fresh))
            for copy in copies:
                message = tr(
                    "{name} holds only the table. The file as it was is kept as {copy}.",
                    name=shorten(path.name, 60),
                    copy=shorten(copy.name, 70),
                )
                self._session.alert(message)

        self._session.write_file(path, write, saved)


def _is_source(path: Path, state: State) -> bool:
    """A project knows its table's file only by name."""
    if not path.is_file():
        return False
    if state.origin is None:
        return path.name == state.source.name
    return any(file.exists() and file.samefile(path) for file in state.origin.files)


def _keep_copy(path: Path) -> Path:
    """Copy a file to a free name beside it."""
    names = (tr("{name} original", name=path.stem) + (f" {n}" if n > 1 else "") for n in count(1))
    copy = next(free for name in names if not (free := path.with_stem(name)).exists())
    with replacing(copy) as draft:
        shutil.copy2(path, draft)
    return copy


def table_patterns() -> str:
    from engine.io.formats import file_patterns

    return file_patterns()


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
            parent, title, tr("Tables"), table_patterns(), lambda p: session.options_wanted.emit(Origin(p))
        )


def ask_to_join(parent: QWidget, session: Session) -> None:
    from gui.importing.join_dialog import start_join

    title = tr("Join a file of details")
    ask_to_open(parent, title, tr("Tables"), table_patterns(), partial(start_join, parent.window(), session))


class SourceWatcher(QObject):
    """Offers to read the open table again when its files change on disk."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._origin: Origin | None = None
        # How each file stood when it was read, or when the user was last told of it.
        self._known: dict[Path, Stamp] = {}
        self._files = QFileSystemWatcher(self)
        self._timer = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._timer.timeout.connect(self._check)
        self._files.fileChanged.connect(lambda: self._timer.start())
        self._files.directoryChanged.connect(self._look_soon)
        session.workspace.changed.connect(self._follow)

    def reload(self) -> None:
        if self._origin:
            self._session.read_again(self._origin)

    def _look_soon(self) -> None:
        # Other files may keep the folder busy for ever, so this does not put the look off.
        if not self._timer.isActive():
            self._timer.start()

    def _follow(self) -> None:
        workspace = self._session.workspace
        origin = workspace.state.origin if workspace.is_open else None
        if origin is not self._origin:
            self._origin, self._known = origin, dict(origin.stamps) if origin else {}
            self._watch()
            self._timer.start()

    def _watch(self) -> None:
        """A file that is replaced drops out of the watch. Its folder tells when it is back."""
        if watched := self._files.files() + self._files.directories():
            self._files.removePaths(watched)
        paths = {
            str(place.absolute()) for path in self._known for place in (path, path.parent) if place.exists()
        }
        if paths:
            self._files.addPaths(sorted(paths))

    def _check(self) -> None:
        self._watch()
        changed = [path for path, known in self._known.items() if path.is_file() and stamp_of(path) != known]
        if changed:
            self._known |= {path: stamp_of(path) for path in changed}
            message = tr("{name} has changed on disk.", name=shorten(changed[0].name, 60))
            self._session.alert(message, (tr("Reload it"), self.reload))
