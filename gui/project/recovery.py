"""Copies of unsaved work, which outlive a crash and nothing else."""

import shutil
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile

from engine.io.project import SUFFIX
from gui import preferences

NAME = "name.txt"


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    # Only the death of its process frees a lock, however long that has been running.
    lock.setStaleLockTime(0)
    return lock


class Recovery:
    """One window's copy, in a folder of its own. A lock marks it as that of a living process."""

    def __init__(self) -> None:
        self._root = Path(preferences.settings().fileName()).with_name("recovery")
        self._copy = self._root / uuid4().hex / f"work{SUFFIX}"
        self._lock = _lock(self._copy)

    def claim(self, name: str) -> Path:
        """Return where to write the copy. It holds the user's data, so only they may read it."""
        if not self._lock.isLocked():
            self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.tryLock(0)
        self._copy.with_name(NAME).write_text(name, "utf-8", "replace")
        return self._copy

    def clear(self) -> None:
        if self._lock.isLocked():
            self._lock.unlock()
            remove(self._copy)

    def take_over(self, orphan: Path) -> None:
        """The recovered work is still unsaved, so its copy stays until this window has no need of it."""
        self.clear()
        self._copy, self._lock = orphan, _lock(orphan)
        self._lock.tryLock(0)

    def orphans(self) -> list[Path]:
        """Return the copies that crashed windows left, newest first."""
        found = []
        for folder in self._root.glob("*/"):
            copy = folder / self._copy.name
            if (lock := _lock(copy)).tryLock(0):
                lock.unlock()
                if copy.exists():
                    found.append(copy)
                else:
                    remove(copy)
        return sorted(found, key=lambda copy: -copy.stat().st_mtime)


def name_of(copy: Path) -> str:
    """What the work was about."""
    note = copy.with_name(NAME)
    return note.read_text("utf-8", "replace") if note.is_file() else ""


def remove(copy: Path) -> None:
    """With its folder goes any half-written draft."""
    shutil.rmtree(copy.parent, ignore_errors=True)
