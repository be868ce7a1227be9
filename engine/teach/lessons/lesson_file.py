"""The lesson file format, and reading it. docs/writing-lessons.md describes it for authors.

The fields of these structs are the keys of the file, so renaming one changes the format.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from engine.core.notices import InputError
from engine.core.text import Text, shorten, tr

FORMAT = 1

_Prose = Annotated[str, Meta(min_length=1, max_length=2000)]
_Language = Annotated[str, Meta(pattern="^(en|ko)$")]
# One text for every language, or one for each.
Translations = _Prose | Annotated[dict[_Language, _Prose], Meta(min_length=1)]
# A formula of formulas.py, or its value as a number or a list.
Formula = str | float | bool | list[object]
# Values for the controls of controls.py, by name.
ControlSpecs = dict[str, Formula]
Identifier = Annotated[str, Meta(pattern=r"^[\w-]{1,40}$")]
COURSE = Path(__file__).resolve().with_name("course")
LARGEST_FILE = 1 << 20


class FileSection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A TOML table of a lesson file. Unknown keys are refused."""


class SeededValue(FileSection, frozen=True):
    """A value with one formula for everybody, and one that is drawn for each learner under a class seed."""

    usual: Formula
    seeded: str


class LessonTable(FileSection, frozen=True):
    """A table: a sample, a file beside the lesson, or columns computed from formulas."""

    title: Translations | None = None
    sample: str | None = None
    file: str | None = None
    columns: dict[str, Formula] = {}
    # For columns that hold 1, 2 and so on: the names of the groups that these stand for.
    groups: dict[str, list[Translations]] = {}


class MistakeSpec(FileSection, frozen=True):
    """A wrong answer that the author expects, and its hint."""

    # A wrong answer; in a task, a condition on the state of the page.
    when: Formula
    hint: Translations


class OptionSpec(FileSection, frozen=True):
    """One option of a multiple-choice question."""

    text: Translations
    right: bool | str = False
    hint: Translations | None = None


class QuestionSpec(FileSection, frozen=True, kw_only=True, tag_field="kind"):
    """The keys that every kind of question has."""

    ask: Translations
    # For a wrong answer that matches none of the listed mistakes.
    hint: Translations | None = None
    # What changes on the page when this question's turn comes.
    show: ControlSpecs = {}


class ChoiceSpec(QuestionSpec, frozen=True, tag="choice"):
    """A multiple-choice question."""

    options: Annotated[list[OptionSpec], Meta(min_length=2, max_length=8)]


class NumericSpec(QuestionSpec, frozen=True):
    """The keys of a question whose answer is typed as numbers."""

    answer: Formula
    tolerance: Annotated[float, Meta(ge=0)] | None = None
    accept: Literal["exact", "sign", "multiple", "any-order"] = "exact"
    mistakes: list[MistakeSpec] = []


class NumberSpec(NumericSpec, frozen=True, tag="number"):
    """A question whose answer is one number."""

    percent: bool = False


class VectorSpec(NumericSpec, frozen=True, tag="vector"):
    """A question whose answer is a vector."""


class MatrixSpec(NumericSpec, frozen=True, tag="matrix"):
    """A question whose answer is a matrix."""


class TaskSpec(QuestionSpec, frozen=True, tag="task"):
    """A question that is answered by setting the page's controls."""

    done: str
    solution: ControlSpecs
    # For the key: what else meets the condition.
    also: Translations | None = None
    mistakes: list[MistakeSpec] = []


AnyQuestionSpec = ChoiceSpec | NumberSpec | VectorSpec | MatrixSpec | TaskSpec


class LessonStepSpec(FileSection, frozen=True, kw_only=True):
    """One step: its text, the state of its page, its questions and their explanation."""

    id: Identifier
    title: Translations
    say: Translations
    formula: str = ""
    show: ControlSpecs
    questions: Annotated[list[AnyQuestionSpec], Meta(max_length=12)] = []
    why: Translations | None = None
    # What changes on the page once every question is answered.
    reveal: ControlSpecs = {}
    # Keys of the glossary.
    terms: list[str] = []


class Lesson(FileSection, frozen=True, kw_only=True):
    """The contents of a lesson file, with its formulas not yet evaluated."""

    format: int
    id: Identifier
    title: Translations
    summary: Translations
    values: dict[str, Formula | SeededValue] = {}
    tables: dict[str, LessonTable] = {}
    steps: Annotated[list[LessonStepSpec], Meta(min_length=1, max_length=60)]

    @property
    def question_count(self) -> int:
        return sum(len(step.questions) for step in self.steps)


@dataclass(frozen=True, eq=False)
class LessonFile:
    """A lesson and the path that it was read from."""

    lesson: Lesson
    path: Path

    @property
    def is_custom(self) -> bool:
        return self.path.parent != COURSE

    @property
    def inputs(self) -> list[Path]:
        """The lesson's file, and those of its tables."""
        tables = (source.file for source in self.lesson.tables.values())
        return [self.path, *(self.path.parent / file for file in tables if file)]

    @property
    def key(self) -> str:
        """Identifies the lesson, wherever its file is moved."""
        return f"own/{self.lesson.id}" if self.is_custom else self.lesson.id


class LessonError(InputError):
    """An error in a lesson file, with the keys and zero-based indices that lead to it."""

    def __init__(self, place: tuple[str | int, ...], cause: Text) -> None:
        super().__init__(Text("At {place}: {cause}", place=_describe_location(place), cause=cause))
        self.place, self.cause = place, cause


@contextmanager
def error_location(*place: str | int) -> Iterator[None]:
    """Prefix this location to that of any error inside, unless that is in a value or a table."""
    try:
        yield
    except LessonError as located:
        is_absolute = located.place[0] in ("values", "tables")
        raise located if is_absolute else LessonError((*place, *located.place), located.cause) from None
    except InputError as error:
        raise LessonError(place, error.message) from None


def _describe_location(place: tuple[str | int, ...]) -> str:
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
def opening_lesson(path: Path) -> Iterator[None]:
    """Add the file's name to any error inside."""
    try:
        yield
    except InputError as error:
        raise InputError(
            Text("Cannot open the lesson {name}. {cause}", name=shorten(path.name, 60), cause=error.message)
        ) from None


def read_lesson(path: Path) -> LessonFile:
    with opening_lesson(path):
        document = _document(path)
        if isinstance(version := document.get("format"), int) and version > FORMAT:
            raise InputError(Text("It was written for a newer version of Eigenlab."))
        try:
            lesson = msgspec.convert(document, Lesson)
        except msgspec.ValidationError as error:
            raise _from_validation_error(str(error)) from None
        ids = [step.id for step in lesson.steps]
        for index, name in enumerate(ids):
            if name in ids[:index]:
                raise LessonError(("steps", index, "id"), Text("An earlier step has the same id."))
        file = LessonFile(lesson, path.resolve())
        # Sheets name a lesson by its id alone.
        if file.is_custom and lesson.id.casefold() in course():
            raise LessonError(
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


def _from_validation_error(message: str) -> LessonError:
    cause, _, path = message.partition(" - at ")
    place = tuple(name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path))
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", cause):
        return LessonError(place, Text("“{key}” is not a key that belongs here.", key=shorten(found[1])))
    if found := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return LessonError(place, Text("The key “{key}” is missing.", key=found[1]))
    return LessonError(place, Text("This value does not fit here ({cause}).", cause=shorten(cause, 120)))
