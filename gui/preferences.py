"""What is remembered between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

RECENT_FILES = 8


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Eigenlab", "Eigenlab")


def recent_files() -> list[Path]:
    stored = settings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    remember_folder(path.resolve().parent)
    settings().setValue("recent", [str(path) for path in paths][:RECENT_FILES])


def last_folder() -> Path:
    """Where a file dialog starts."""
    return Path(str(settings().value("folder", "")))


def remember_folder(folder: Path) -> None:
    settings().setValue("folder", str(folder))


def forget_files() -> None:
    settings().remove("recent")
