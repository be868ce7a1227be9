"""Copies of unsaved work, offered after a crash on any computer with the same home folder."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.io.project import SUFFIX
from gui import preferences

COPY, LOCK, NAME = f"work{SUFFIX}", "work.lock", "name.txt"
# Whether a process on another computer is alive shows only in its heartbeat: it touches its lock this often.
HEARTBEAT_SECONDS = 5
# Many heartbeats, because a file server can be slow to show them.
STALE_SECONDS = 60


class RecoveryFolder(QObject):
    """One window's folder for its copy, which it locks while it has one. Other windows' lie beside it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._root = Path(preferences.settings().fileName()).with_name("recovery")
        self._folder = self._root / uuid4().hex
        self._lock = _lock_of(self._folder)
        heartbeat = QTimer(self, interval=1000 * HEARTBEAT_SECONDS)
        heartbeat.timeout.connect(self.renew_lock)
        heartbeat.start()

    @property
    def has_copy(self) -> bool:
        return (self._folder / COPY).exists()

    def claim(self, name: str) -> Path:
        """Return where to write the copy. It holds the user's data, so only they may read it."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        (self._folder / NAME).write_text(name, "utf-8", "replace")
        return self._folder / COPY

    def renew_lock(self) -> None:
        if self._lock.isLocked():
            try:
                os.utime(self._folder / LOCK)
            except FileNotFoundError:
                # Another computer broke the lock while this one was asleep or cut off.
                self._lock.unlock()
                self._lock.tryLock(0)
            except OSError:
                # The server is out of reach, and the next heartbeat tries again.
                pass

    def clear(self) -> None:
        if self._lock.isLocked():
            self._lock.unlock()
            shutil.rmtree(self._folder, ignore_errors=True)

    def take_over(self, orphan: Path) -> None:
        """Make it this window's copy. It is moved, so that two windows never share a folder."""
        self.clear()
        with suppress(OSError):
            if self._is_abandoned(orphan.parent):
                orphan.replace(self.claim(name_of(orphan)))
                self.discard(orphan)

    def discard(self, orphan: Path) -> None:
        """Delete it with any half-written draft, unless its window has come back since it was offered."""
        if self._is_abandoned(orphan.parent):
            shutil.rmtree(orphan.parent, ignore_errors=True)

    def orphans(self) -> dict[Path, float]:
        """Return the copies whose windows are gone, with the time when each was written."""
        found = {}
        for folder in filter(self._is_abandoned, self._root.glob("*/")):
            try:
                found[folder / COPY] = (folder / COPY).stat().st_mtime
            except FileNotFoundError:
                shutil.rmtree(folder, ignore_errors=True)
        return found

    def _is_abandoned(self, folder: Path) -> bool:
        lock = _lock_of(folder)
        with suppress(OSError):
            # The file server's clock dates both files, so the computers' own clocks need not agree.
            os.utime(self._root)
            if self._root.stat().st_mtime - (folder / LOCK).stat().st_mtime > STALE_SECONDS:
                # This fails while the operating system knows of a process that holds the lock.
                lock.removeStaleLockFile()
        is_free = lock.tryLock(0)
        lock.unlock()
        return is_free


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / LOCK))
    # Qt frees the lock of a dead process on this computer at once. Its test of age uses the local clock.
    lock.setStaleLockTime(0)
    return lock


def name_of(copy: Path) -> str:
    """Return the name of the table or project that a copy holds."""
    note = copy.with_name(NAME)
    return note.read_text("utf-8", "replace") if note.is_file() else ""
