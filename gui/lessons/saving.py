"""Saving an answer sheet or a key."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.export.sheets import Sheet, write_csv
from engine.progress import Progress
from engine.text import shorten, tr
from gui.session import Session
from gui.widgets.file_dialogs import ask_to_save


def ask_to_save_sheet(
    parent: QWidget, session: Session, title: str, stem: str, make: Callable[[Progress], Sheet]
) -> None:
    def save(path: Path) -> None:
        name = shorten(path.name)
        session.runner.submit(
            ("export", path),
            lambda progress: write_csv(make(progress), path),
            lambda _: session.confirm(tr("Saved {name}", name=name)),
            label=tr("Saving {name}", name=name),
        )

    ask_to_save(parent, title, "-".join(re.findall(r"\w+", stem)), {".csv": tr("CSV files")}, save)
