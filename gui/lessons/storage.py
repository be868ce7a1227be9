"""What lessons save: the learner's name, the progress folder, recent lesson files, and sheets."""

import re
from collections.abc import Callable
from contextlib import suppress
from copy import copy, deepcopy
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.text import tr
from engine.present.result_table import ResultTable, write_csv
from engine.teach.lessons.answers import Attempt, ProgressStore, answer_sheet, claim_unnamed
from engine.teach.lessons.lesson_file import LessonFile, course, read_lesson
from engine.teach.lessons.namespace import Learner
from engine.teach.lessons.variant import make_variant
from gui.preferences import settings
from gui.session import Session
from gui.widgets.file_dialogs import ask_to_save

# Each file is read again whenever the list is shown.
MOST_CUSTOM_LESSONS = 12


def current_learner() -> Learner:
    return Learner(*(str(settings().value(f"lessons/{field}", "")) for field in ("name", "seed")))


def remember_learner(name: str, seed: str) -> None:
    settings().setValue("lessons/name", name.strip())
    settings().setValue("lessons/seed", seed.strip())


def progress_folder() -> Path:
    return Path(settings().fileName()).with_name("lessons")


def _custom_paths() -> list[str]:
    stored = settings().value("lessons/files", [], list)
    return stored if isinstance(stored, list) else []


def listed_lessons() -> list[LessonFile]:
    """Return the course and the recent lesson files, skipping those that cannot be read just now."""
    files = list(course().values())
    for name in _custom_paths():
        with suppress(InputError):
            files.append(read_lesson(Path(name)))
    return files


def remember_lesson(file: LessonFile) -> None:
    if file.is_custom:
        settings().setValue(
            "lessons/files", [*dict.fromkeys([str(file.path), *_custom_paths()])][:MOST_CUSTOM_LESSONS]
        )


def ask_to_save_sheet(
    parent: QWidget, session: Session, title: str, stem: str, make: Callable[[Progress], ResultTable]
) -> None:
    def save(path: Path) -> None:
        lessons = [each for file in listed_lessons() for each in file.inputs]
        session.export_file(path, lambda path, progress: write_csv(make(progress), path), *lessons)

    ask_to_save(parent, title, "-".join(re.findall(r"\w+", stem)), {".csv": tr("CSV files")}, save)


def ask_to_save_answers(parent: QWidget, session: Session, current: Attempt | None = None) -> None:
    """Save a sheet of every lesson begun. `current` may be newer than its progress file."""
    learner, folder, listed = current_learner(), progress_folder(), listed_lessons()
    claim_unnamed(folder, listed, learner)
    records = ProgressStore(folder)
    begun: dict[str, LessonFile | Attempt] = {
        file.key: file for file in listed if records.of(file, learner).is_begun
    }
    if current:
        # The sheet is made on another thread, while the lesson goes on.
        begun[current.variant.file.key] = frozen = copy(current)
        frozen.record = deepcopy(current.record)

    def make(progress: Progress) -> ResultTable:
        return answer_sheet(
            [
                each if isinstance(each, Attempt) else Attempt(make_variant(each, learner, progress), folder)
                for each in begun.values()
            ]
        )

    ask_to_save_sheet(parent, session, tr("Save my answers"), f"answers {learner.name}", make)
