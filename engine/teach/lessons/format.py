"""What a lesson file holds. docs/writing-lessons.md describes it for those who write one."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

FORMAT = 1

# One text for every language, or one for each.
Words = (
    Annotated[str, Meta(min_length=1, max_length=2000)]
    | Annotated[
        dict[Literal["en", "ko"], Annotated[str, Meta(min_length=1, max_length=2000)]], Meta(min_length=1)
    ]
)
# A formula of formulas.py, or the number or list that it would come to.
Formula = str | float | bool | list[Any]
# Values for the controls of controls.py, by name.
Show = dict[str, Formula]
Name = Annotated[str, Meta(pattern=r"^[\w-]{1,40}$")]


class Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Varied(Part, frozen=True):
    """A value that is drawn anew for each learner once there is a seed."""

    usual: Formula
    seeded: str


class Source(Part, frozen=True):
    """A table: a sample, a file beside the lesson, or columns worked out from formulas."""

    title: Words | None = None
    sample: str | None = None
    file: str | None = None
    columns: dict[str, Formula] = {}
    # For columns that hold 1, 2 and so on: the names of the groups that these stand for.
    groups: dict[str, list[Words]] = {}


class Mistake(Part, frozen=True):
    # A wrong answer; in a task, a condition on the state of the page.
    when: Formula
    hint: Words


class Option(Part, frozen=True):
    text: Words
    right: bool | str = False
    hint: Words | None = None


class Asking(Part, frozen=True, kw_only=True, tag_field="kind"):
    ask: Words
    # For a wrong answer that nothing more particular fits.
    hint: Words | None = None
    # What changes on the page when this question's turn comes.
    show: Show = {}


class Choice(Asking, frozen=True, tag="choice"):
    options: Annotated[list[Option], Meta(min_length=2, max_length=8)]


class Typed(Asking, frozen=True):
    answer: Formula
    tolerance: Annotated[float, Meta(ge=0)] | None = None
    accept: Literal["exact", "sign", "multiple", "any-order"] = "exact"
    mistakes: list[Mistake] = []


class Number(Typed, frozen=True, tag="number"):
    percent: bool = False


class Vector(Typed, frozen=True, tag="vector"):
    pass


class Matrix(Typed, frozen=True, tag="matrix"):
    pass


class Task(Asking, frozen=True, tag="task"):
    done: str
    solution: Show
    # For the key: what else meets the condition.
    also: Words | None = None
    mistakes: list[Mistake] = []


Question = Choice | Number | Vector | Matrix | Task


class Step(Part, frozen=True, kw_only=True):
    id: Name
    title: Words
    say: Words
    formula: str = ""
    show: Show
    questions: Annotated[list[Question], Meta(max_length=12)] = []
    why: Words | None = None
    # What changes on the page once every question is settled.
    reveal: Show = {}
    # Keys of the glossary.
    terms: list[str] = []


class Lesson(Part, frozen=True, kw_only=True):
    format: int
    id: Name
    title: Words
    summary: Words
    values: dict[str, Formula | Varied] = {}
    tables: dict[str, Source] = {}
    steps: Annotated[list[Step], Meta(min_length=1, max_length=60)]

    @property
    def question_count(self) -> int:
        return sum(len(step.questions) for step in self.steps)
