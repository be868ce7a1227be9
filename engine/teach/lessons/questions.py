"""Questions with their numbers filled in: checking a response, and diagnosing a wrong one."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import floor, log10

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Plural, Text, tr
from engine.teach.lessons.controls import PageSetup, describe_setup, read_controls, validated, with_changes
from engine.teach.lessons.formulas import as_array, is_true
from engine.teach.lessons.lesson_file import (
    AnyQuestionSpec,
    ChoiceSpec,
    Formula,
    MatrixSpec,
    NumberSpec,
    NumericSpec,
    TaskSpec,
    VectorSpec,
    error_location,
)
from engine.teach.lessons.namespace import Namespace
from engine.teach.lessons.text import LessonText, format_array, render_text
from engine.teach.matrices.expressions import evaluate_number

# More entry boxes would not fit across the panel.
MOST_BOXES = 4
# The index of an option, the text of each box, or the state of the page.
Response = int | list[str] | PageSetup
# The feedback on a wrong answer. A right one gets none.
Hints = list[Text | LessonText]
# The fields of Question.
_Common = tuple[str, LessonText, LessonText | None, PageSetup]
# Answers are asked for to two decimals. One within NEAR_MISS tolerances was probably rounded too early.
TOLERANCE, NEAR_MISS = 0.01, 5
NOT_YET = Text("Not yet.")
# Korean and Japanese keyboards can type these in place of the ASCII signs.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# A comma between digits is a decimal mark, or a thousands separator.
_SEPARATOR = re.compile(r",\s+|,(?=[-+−])|;\s*")
# As in MATLAB, "10 -9" is two entries and "10 - 9" is one.
_GAP = re.compile(r"(?<=[0-9.)%°π])\s+(?=[-+−]\S|[0-9.])")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9,])")
# A direction that whole numbers up to this can give is known exactly, so a learner need not round it.
LARGEST_WHOLE_ENTRY = 20


@dataclass(frozen=True, eq=False)
class Question:
    """A question as one learner gets it. Each kind implements `check`, `format_response` and `answer`."""

    # Names it in the saved progress and on sheets: the step's id and the question's number in it.
    key: str
    ask: LessonText
    hint: LessonText | None
    show: PageSetup

    def check(self, given: Response) -> Hints:
        """Return hints for a wrong response, and none for a right one."""
        raise NotImplementedError

    def format_response(self, given: Response) -> str:
        """Write a response for the answer sheet."""
        raise NotImplementedError

    @property
    def answer(self) -> str:
        raise NotImplementedError

    @property
    def shown(self) -> str:
        """The answer as the panel shows it afterwards."""
        return self.answer

    @property
    def fingerprint(self) -> str:
        """Changes with the right answer, but not with the wording. Progress files store it."""
        return self.answer

    @property
    def also_accepted(self) -> str:
        """What is accepted besides the answer itself."""
        return ""

    def _general_hints(self, first: Text = NOT_YET) -> Hints:
        return [first, self.hint] if self.hint else [first]


@dataclass(frozen=True, eq=False)
class ChoiceQuestion(Question):
    """A multiple-choice question. The response is the index of an option."""

    options: Sequence[LessonText]
    right: Sequence[int]
    hints: Sequence[LessonText | None]

    def check(self, given: Response) -> Hints:
        assert isinstance(given, int)
        return [] if given in self.right else [own] if (own := self.hints[given]) else self._general_hints()

    def format_response(self, given: Response) -> str:
        assert isinstance(given, int)
        return str(self.options[given])

    @property
    def answer(self) -> str:
        return " | ".join(map(self.format_response, self.right))

    @property
    def fingerprint(self) -> str:
        return f"{self.right} of {len(self.options)}"


@dataclass(frozen=True, eq=False)
class NumericQuestion(Question):
    """A question for a number, vector or matrix. The response is the text of each box, by rows."""

    expected: Matrix
    tolerance: float
    accept: str
    percent: bool
    mistakes: Sequence[tuple[Matrix, LessonText]]

    def _read(self, given: Response) -> Matrix:
        assert isinstance(given, list)
        read = partial(read_number, percent=self.percent)
        values = np.reshape([read(text) for text in given], self.expected.shape)
        # The pages print 1,345 for 1345, but to some learners it is 1.345.
        with suppress(InputError):
            decimal = np.reshape([read(text.replace(",", ".")) for text in given], self.expected.shape)
            if agrees(decimal, self.expected, self.tolerance, self.accept):
                return decimal
        return values

    def check(self, given: Response) -> Hints:
        """Raises InputError for what is not a number, which does not count as a try."""
        values, terms = self._read(given), (self.tolerance, self.accept)
        if agrees(values, self.expected, *terms):
            return []
        for wrong, hint in self.mistakes:
            if agrees(values, wrong, *terms):
                return [hint]
        if mistake := diagnose_mistake(values, self.expected, *terms, self.percent):
            return [mistake]
        return self._general_hints(wrong_entries(values, self.expected, *terms))

    def format_response(self, given: Response) -> str:
        return format_array(self._read(given)) + "%" * self.percent

    @property
    def answer(self) -> str:
        return format_array(self.expected) + "%" * self.percent

    @property
    def shown(self) -> str:
        """One decimal more than was asked for."""
        decimals = max(1 - floor(log10(max(self.tolerance, 1e-12))), 0)
        return format_array(self.expected.round(decimals)) + "%" * self.percent

    @property
    def also_accepted(self) -> str:
        parts = {
            "sign": [tr("either sign")],
            "multiple": [tr("any nonzero multiple")],
            "any-order": [tr("in any order")],
        }.get(self.accept, [])
        if self.accept != "multiple" and (self.tolerance > TOLERANCE or (self.expected.round(9) % 1).any()):
            parts.append(
                tr("within {tolerance}", tolerance=np.format_float_positional(self.tolerance, 12, trim="-"))
            )
        return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class TaskQuestion(Question):
    """A task to do on the page. The response is the state of the page."""

    is_done: Callable[[PageSetup], bool]
    solution: PageSetup
    mistakes: Sequence[tuple[Callable[[PageSetup], bool], LessonText]]
    also: LessonText | None

    def check(self, given: Response) -> Hints:
        assert isinstance(given, dict)
        if self.is_done(given):
            return []
        return next(([hint] for applies, hint in self.mistakes if applies(given)), self._general_hints())

    def format_response(self, given: Response) -> str:
        assert isinstance(given, dict)
        return describe_setup({name: given[name] for name in self.solution})

    @property
    def answer(self) -> str:
        return self.format_response(self.solution)

    @property
    def also_accepted(self) -> str:
        return str(self.also or "")

    @property
    def fingerprint(self) -> str:
        values = self.solution.values()
        texts = (format_array(value) if isinstance(value, np.ndarray) else str(value) for value in values)
        return "; ".join(map("{} = {}".format, self.solution, texts))


def make_question(
    question: AnyQuestionSpec, key: str, names: Namespace, setup: PageSetup
) -> tuple[Question, PageSetup]:
    """Return the question, and the state of the page once it has been answered."""
    with error_location("show"):
        show = read_controls(question.show, names)
        setup = validated(with_changes(setup, show), names.tables)
    hint = render_text(question.hint, names, "hint") if question.hint else None
    common = key, render_text(question.ask, names, "ask"), hint, show
    if isinstance(question, ChoiceSpec):
        return _choice_question(common, question, names), setup
    if not isinstance(question, TaskSpec):
        return _numeric_question(common, question, names), setup
    with error_location("solution"):
        solution = read_controls(question.solution, names)
        solved = validated(with_changes(setup, solution), names.tables)
    with error_location("done"):
        if is_true(names.value(question.done, setup)):
            raise InputError(Text("The task is done before the learner has touched anything."))
        if not is_true(names.value(question.done, solved)):
            raise InputError(Text("The solution does not meet this condition."))
    mistakes = []
    for index, mistake in enumerate(question.mistakes):
        with error_location("mistakes", index):
            is_true(names.value(mistake.when, solved))
            mistakes.append((partial(_holds, mistake.when, names), render_text(mistake.hint, names, "hint")))
    also = render_text(question.also, names, "also") if question.also else None
    is_done = partial(_holds, question.done, names)
    return TaskQuestion(*common, is_done, solution, mistakes, also), solved


def _holds(condition: Formula, names: Namespace, now: PageSetup) -> bool:
    """A condition that cannot be evaluated, as when the learner has resized the matrix, is not met."""
    try:
        return is_true(names.value(condition, now))
    except InputError:
        return False


def _choice_question(common: _Common, choice: ChoiceSpec, names: Namespace) -> ChoiceQuestion:
    texts, right, hints = [], [], []
    for index, option in enumerate(choice.options):
        with error_location("options", index):
            texts.append(render_text(option.text, names, "text"))
            hints.append(render_text(option.hint, names, "hint") if option.hint else None)
            right += [index] if is_true(names.value(option.right)) else []
    if not right:
        raise InputError(Text("No option is right."))
    return ChoiceQuestion(*common, texts, right, hints)


def _numeric_question(common: _Common, question: NumericSpec, names: Namespace) -> NumericQuestion:
    axes = [NumberSpec, VectorSpec, MatrixSpec].index(type(question))
    with error_location("answer"):
        expected = as_array(names.value(question.answer))
        if expected.ndim != axes or max(expected.shape, default=1) > MOST_BOXES:
            raise InputError(
                Text("The answer must be of the question's kind, with at most 4 rows and columns.")
            )
        if question.accept == "multiple" and not (axes and expected.any(axis=0).all()):
            raise InputError(Text("Only a vector or column that is not zero has multiples to accept."))
    mistakes = []
    for index, mistake in enumerate(question.mistakes):
        with error_location("mistakes", index):
            if (wrong := as_array(names.value(mistake.when))).shape != expected.shape:
                raise InputError(Text("This must have the same size as the answer."))
            mistakes.append((wrong, render_text(mistake.hint, names, "hint")))
    # The length of the answer says nothing about that of a multiple.
    default = TOLERANCE if question.accept == "multiple" else default_tolerance(expected)
    tolerance = default if question.tolerance is None else question.tolerance
    percent = isinstance(question, NumberSpec) and question.percent
    return NumericQuestion(*common, expected, tolerance, question.accept, percent, mistakes)


def entries_of(text: str, count: int) -> list[str] | None:
    """Split a vector or matrix, such as (1, −2), 1 -2 or [[1, 2], [3, 4]], if it has `count` entries."""
    text = text.translate(_FULL_WIDTH).strip()
    inner = text[1:-1] if text[:1] + text[-1:] == "()" else text
    inner = re.sub(r"[\]}]\s*[,;]?\s*[\[{]|\n", ";", inner).strip("[]{}; ")
    separators = [_SEPARATOR.pattern, _GAP.pattern]
    # On its own, 1,5 is one number.
    is_list = inner != text or re.search(r"[,.;].*,|,.*[.;]", _THOUSANDS.sub("0", text))
    for pattern in [separators, [*separators, ","]] if is_list else [separators]:
        entries = [entry.strip() for entry in re.split("|".join(pattern), inner)]
        if len(entries) == count and all(entry.count("(") == entry.count(")") for entry in entries):
            return entries
    return None


def read_number(text: str, percent: bool = False) -> float:
    """Read 0.25, 1/4, 25%, 0,25, 2/1,345 or sqrt(2). With `percent`, 25 and 25% are the same."""
    text = text.translate(_FULL_WIDTH).strip()
    if not text:
        raise InputError(Text("Type a number in every box."))
    if _SEPARATOR.search(text):
        raise InputError(Text("Type one number in each box."))
    if text.endswith("%"):
        return read_number(text.rstrip("%")) / (1 if percent else 100)
    return evaluate_number(_THOUSANDS.sub(lambda whole: whole[0].replace(",", ""), text).replace(",", "."))


def default_tolerance(expected: Matrix) -> float:
    """Return TOLERANCE, or for an answer below 0.1 one unit of its second significant digit."""
    largest = float(np.abs(expected).max())
    return TOLERANCE if largest >= 0.1 or largest < 1e-10 else 10.0 ** (floor(log10(largest)) - 1)


def agrees(given: Matrix, expected: Matrix, tolerance: float, accept: str = "exact") -> bool:
    """Compare within the tolerance. A free sign or multiple applies to each column, as for eigenvectors."""
    if accept == "any-order":
        given, expected = np.sort(given, axis=None), np.sort(expected, axis=None)
    given, expected = (array.reshape(len(array) if array.ndim else 1, -1) for array in (given, expected))
    lengths = np.ones(given.shape[1])
    if accept == "multiple":
        if not (given.any(axis=0) & expected.any(axis=0)).all():
            return False
        # At unit length, (40, 41) would pass for a rounded (1, 1).
        lengths = np.where(_has_whole_multiple(expected), np.linalg.norm(given, axis=0).clip(min=1), 1)
        given, expected = (array / np.linalg.norm(array, axis=0) for array in (given, expected))
    misses = np.abs(given - expected).max(axis=0)
    if accept in ("sign", "multiple"):
        misses = np.minimum(misses, np.abs(given + expected).max(axis=0))
    return bool((misses <= tolerance / lengths * (1 + 1e-9) + 1e-12 * np.abs(expected).max()).all())


def _has_whole_multiple(columns: Matrix) -> list[bool]:
    multiples = np.multiply.outer(
        np.arange(1, LARGEST_WHOLE_ENTRY + 1), columns / np.abs(columns).max(axis=0)
    )
    return list((np.abs(multiples - multiples.round()) < 1e-9).all(axis=1).any(axis=0))


def _common_mistakes(given: Matrix, expected: Matrix, percent: bool) -> Iterator[tuple[Matrix, Text]]:
    """Yield the response with each common mistake undone, and the hint for that mistake."""
    if given.ndim == 2 and given.shape == given.T.shape:
        yield given.T, Text("Rows and columns are swapped: this is the transpose of the answer.")
    yield -given, Text("The size is right, but the sign is not.")
    if given.ndim == 1:
        yield given[::-1], Text("These are the right numbers in the wrong order.")
    if given.ndim:
        yield np.copysign(given, expected), Text("The sizes are right. Look at the sign of each entry.")
        return
    if percent:
        yield 100 * given, Text("That is the share as a fraction. Give it as a percentage.")
    else:
        yield given / 100, Text("That looks like a percentage. Give it as a fraction, or add the % sign.")
    yield np.sqrt(np.abs(given)), Text("That is the square of the answer. Is a square root missing?")
    yield given**2, Text("That is the square root of the answer.")
    if given:
        yield 1 / given, Text("That is the reciprocal of the answer. Is a division upside down?")


def diagnose_mistake(
    given: Matrix, expected: Matrix, tolerance: float, accept: str, percent: bool
) -> Text | None:
    if accept == "multiple" and not given.any():
        return Text("The zero vector has no direction, so it does not count.")
    for corrected, hint in _common_mistakes(given, expected, percent):
        if agrees(np.asarray(corrected), expected, tolerance, accept):
            return hint
    if not np.allclose(expected, expected.round()) and agrees(given, expected, NEAR_MISS * tolerance, accept):
        return Text("Close. Keep more digits in the intermediate results.")
    if given.ndim == 1 and agrees(given, expected, TOLERANCE / 2, "multiple"):
        return Text("The direction is right, but the length is not.")
    return None


def wrong_entries(given: Matrix, expected: Matrix, tolerance: float, accept: str) -> Text:
    wrong = np.argwhere(np.abs(given - expected) > tolerance) + 1
    if accept != "exact" or len(wrong) in (0, given.size):
        return NOT_YET
    if len(wrong) > 1:
        return Plural("{n} entry is right.", "{n} entries are right.", given.size - len(wrong))
    if given.ndim == 1:
        return Text("Only entry {n} is wrong.", n=wrong[0, 0])
    return Text("Only row {row}, column {column} is wrong.", row=wrong[0, 0], column=wrong[0, 1])
