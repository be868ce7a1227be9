"""What lessons remember between runs: who is learning, where progress goes, and the lesson files opened."""

from contextlib import suppress
from pathlib import Path

from engine.core.notices import InputError
from engine.teach.lessons.names import Learner
from engine.teach.lessons.reading import LessonFile, course, read_lesson
from gui.preferences import settings

MOST_OWN_LESSONS = 12


def learner() -> Learner:
    return Learner(*(str(settings().value(f"lessons/{field}", "")) for field in ("name", "seed")))


def remember_learner(name: str, seed: str) -> None:
    settings().setValue("lessons/name", name.strip())
    settings().setValue("lessons/seed", seed.strip())


def progress_folder() -> Path:
    return Path(settings().fileName()).with_name("lessons")


def _own_paths() -> list[str]:
    stored = settings().value("lessons/files", [], list)
    return stored if isinstance(stored, list) else []


def listed_lessons() -> list[LessonFile]:
    """A file that has gone, as one on a USB stick may, is left off the list until it is back."""
    files = list(course().values())
    for name in _own_paths():
        with suppress(InputError):
            files.append(read_lesson(Path(name)))
    return files


def remember_lesson(file: LessonFile) -> None:
    if file.is_own:
        settings().setValue(
            "lessons/files", [*dict.fromkeys([str(file.path), *_own_paths()])][:MOST_OWN_LESSONS]
        )
