"""Saving an answer sheet or a key."""

import re
from collections.abc import Callable
from copy import copy, deepcopy
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.core.progress import Progress
from engine.core.text import tr
from engine.present.export.sheets import Sheet, write_csv
from engine.teach.lessons.reading import LessonFile
from engine.teach.lessons.record import Attempt, Records, claim_unnamed
from engine.teach.lessons.sheets import answer_sheet
from engine.teach.lessons.variant import make_variant
from gui.lessons import kept
from gui.session import Session
from gui.widgets.file_dialogs import ask_to_save


def ask_to_save_sheet(
    parent: QWidget, session: Session, title: str, stem: str, make: Callable[[Progress], Sheet]
) -> None:
    def save(path: Path) -> None:
        lessons = [each for file in kept.listed_lessons() for each in file.inputs]
        session.export_file(path, lambda path, progress: write_csv(make(progress), path), *lessons)

    ask_to_save(parent, title, "-".join(re.findall(r"\w+", stem)), {".csv": tr("CSV files")}, save)


def ask_to_save_answers(parent: QWidget, session: Session, under_way: Attempt | None = None) -> None:
    """Save every lesson that was begun. One under way is taken as it is, since the disk may be behind."""
    learner, folder, listed = kept.learner(), kept.progress_folder(), kept.listed_lessons()
    claim_unnamed(folder, listed, learner)
    records = Records(folder)
    begun: dict[str, LessonFile | Attempt] = {
        file.key: file for file in listed if records.of(file, learner).is_begun
    }
    if under_way:
        # The sheet is made on another thread, while the lesson goes on.
        begun[under_way.variant.file.key] = frozen = copy(under_way)
        frozen.record = deepcopy(under_way.record)

    def make(progress: Progress) -> Sheet:
        return answer_sheet(
            [
                each if isinstance(each, Attempt) else Attempt(make_variant(each, learner, progress), folder)
                for each in begun.values()
            ]
        )

    ask_to_save_sheet(parent, session, tr("Save my answers"), f"answers {learner.name}", make)
