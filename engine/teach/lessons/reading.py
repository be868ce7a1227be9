"""Finding and reading lesson files, and saying where a faulty one goes wrong."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from engine.core.notices import InputError
from engine.core.text import Text, shorten, tr
from engine.teach.lessons.format import FORMAT, Lesson

COURSE = Path(__file__).resolve().with_name("course")
LARGEST_FILE = 1 << 20


@dataclass(frozen=True, eq=False)
class LessonFile:
    lesson: Lesson
    path: Path

    @property
    def is_own(self) -> bool:
        return self.path.parent != COURSE

    @property
    def inputs(self) -> list[Path]:
        """The lesson's file, and those of its tables."""
        tables = (source.file for source in self.lesson.tables.values())
        return [self.path, *(self.path.parent / file for file in tables if file)]

    @property
    def key(self) -> str:
        """What tells it from every other lesson, wherever its file is moved."""
        return f"own/{self.lesson.id}" if self.is_own else self.lesson.id


class FaultError(InputError):
    """A fault in a lesson, and the keys and positions, counted from 0, that lead to it."""

    def __init__(self, place: tuple[str | int, ...], cause: Text) -> None:
        super().__init__(Text("At {place}: {cause}", place=_written(place), cause=cause))
        self.place, self.cause = place, cause


@contextmanager
def at(*place: str | int) -> Iterator[None]:
    """Put this place in front of that of any fault inside. A value or a table is a place of its own."""
    try:
        yield
    except FaultError as fault:
        whole = fault.place[0] in ("values", "tables")
        raise fault if whole else FaultError((*place, *fault.place), fault.cause) from None
    except InputError as error:
        raise FaultError(place, error.message) from None


def _written(place: tuple[str | int, ...]) -> str:
    counted = {
        "steps": tr("step {n}", n="#"),
        "questions": tr("question {n}", n="#"),
        "options": tr("option {n}", n="#"),
        "mistakes": tr("mistake {n}", n="#"),
    }
    parts: list[str] = []
    for key in place:
        if isinstance(key, int):
            parts[-1] = counted.get(parts[-1], f"{parts[-1]} #").replace("#", str(key + 1))
        else:
            parts.append(shorten(key))
    return ", ".join(parts) or tr("the top of the file")


@cache
def course() -> dict[str, LessonFile]:
    """The lessons that come with Eigenlab, in order, by id."""
    return {file.lesson.id: file for file in map(read_lesson, sorted(COURSE.glob("*.toml")))}


def find_lesson(name: str) -> LessonFile:
    """`name` is the id or the number of a lesson of the course, or the path of a file."""
    numbered = {str(position): file for position, file in enumerate(course().values(), 1)}
    if found := course().get(name) or numbered.get(name):
        return found
    if not re.search(r"[./\\]", name):
        raise InputError(
            Text(
                "There is no lesson “{name}”. The course has: {ids}.",
                name=shorten(name),
                ids=", ".join(course()),
            )
        )
    return read_lesson(Path(name))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            Text("Cannot open the lesson {name}. {cause}", name=shorten(path.name, 60), cause=error.message)
        ) from None


def read_lesson(path: Path) -> LessonFile:
    with naming(path):
        document = _document(path)
        if isinstance(version := document.get("format"), int) and version > FORMAT:
            raise InputError(Text("It was written for a newer version of Eigenlab."))
        try:
            lesson = msgspec.convert(document, Lesson)
        except msgspec.ValidationError as error:
            raise _explained(str(error)) from None
        ids = [step.id for step in lesson.steps]
        for index, name in enumerate(ids):
            if name in ids[:index]:
                raise FaultError(("steps", index, "id"), Text("An earlier step has the same id."))
        file = LessonFile(lesson, path.resolve())
        # Sheets name a lesson by its id alone.
        if file.is_own and lesson.id.casefold() in course():
            raise FaultError(
                ("id",), Text("“{id}” is the id of a lesson of the course. Choose another.", id=lesson.id)
            )
        return file


def _document(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(Text("A lesson file can be 1 MB at most."))
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(Text("It cannot be read ({cause}).", cause=error.strerror or error)) from None
    except UnicodeDecodeError:
        raise InputError(Text("It is not UTF-8 text. Save it again with the encoding UTF-8.")) from None
    except (ValueError, RecursionError) as error:
        raise InputError(Text("It is not valid TOML: {cause}.", cause=shorten(str(error), 200))) from None


def _explained(message: str) -> FaultError:
    cause, _, path = message.partition(" - at ")
    place = tuple(name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path))
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", cause):
        return FaultError(place, Text("“{key}” is not a key that belongs here.", key=shorten(found[1])))
    if found := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return FaultError(place, Text("The key “{key}” is missing.", key=found[1]))
    return FaultError(place, Text("This value does not fit here ({cause}).", cause=shorten(cause, 120)))
