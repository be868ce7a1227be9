"""Notices when the files of the open table change on disk, and offers to read them again."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from engine.core.text import shorten, tr
from engine.io.origin import Origin, Stamp, stamp_of
from gui.session import Session

# Programs save in several writes, or by way of another file, so the disk is given time to come to rest.
SETTLING_MS = 400


class SourceWatcher(QObject):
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
