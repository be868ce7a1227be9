"""Questions with their numbers filled in and their answers worked out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import floor, log10
from typing import Any

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Text, tr
from engine.teach.lessons import format as written_as
from engine.teach.lessons.checking import (
    NOT_YET,
    agrees,
    likely_slip,
    read_number,
    usual_tolerance,
    wrong_entries,
)
from engine.teach.lessons.controls import Setup, changed, changes_of, completed
from engine.teach.lessons.describing import in_words
from engine.teach.lessons.format import Formula, Words
from engine.teach.lessons.formulas import is_true, numbers
from engine.teach.lessons.names import Names
from engine.teach.lessons.reading import at
from engine.teach.lessons.wording import Phrase, phrase, written

MOST_BOXES = 4
# The sentences that answer a wrong try. A right one has none.
Hints = list[Text | Phrase]


@dataclass(frozen=True, eq=False)
class Posed:
    # Names it in the saved progress and on sheets: the step's id and the question's number in it.
    key: str
    ask: Phrase
    hint: Phrase | None
    show: Setup

    def judge(self, given: Any) -> Hints:
        raise NotImplementedError

    def described(self, given: Any) -> str:
        """Write an answer for a sheet."""
        raise NotImplementedError

    @property
    def answer(self) -> str:
        raise NotImplementedError

    @property
    def shown(self) -> str:
        """The answer as the learner reads it, once the question is settled."""
        return self.answer

    @property
    def fingerprint(self) -> str:
        """Changes when the right answer does, but not with the language."""
        return self.answer

    @property
    def leeway(self) -> str:
        """What is accepted besides the answer itself."""
        return ""

    def _or_usual(self, first: Text = NOT_YET) -> Hints:
        return [first, self.hint] if self.hint else [first]


@dataclass(frozen=True, eq=False)
class PosedChoice(Posed):
    options: Sequence[Phrase]
    right: Sequence[int]
    hints: Sequence[Phrase | None]

    def judge(self, given: int) -> Hints:
        return [] if given in self.right else [own] if (own := self.hints[given]) else self._or_usual()

    def described(self, given: int) -> str:
        return str(self.options[given])

    @property
    def answer(self) -> str:
        return " | ".join(map(self.described, self.right))

    @property
    def fingerprint(self) -> str:
        return f"{self.right} of {len(self.options)}"


@dataclass(frozen=True, eq=False)
class PosedNumbers(Posed):
    """Its answer is given as the text of each box, row by row."""

    expected: Matrix
    tolerance: float
    accept: str
    percent: bool
    mistakes: Sequence[tuple[Matrix, Phrase]]

    def _read(self, given: Sequence[str]) -> Matrix:
        return np.reshape([read_number(text, self.percent) for text in given], self.expected.shape)

    def judge(self, given: Sequence[str]) -> Hints:
        """Raises InputError for what is not a number, which does not count as a try."""
        values, terms = self._read(given), (self.tolerance, self.accept)
        if agrees(values, self.expected, *terms):
            return []
        for wrong, hint in self.mistakes:
            if agrees(values, wrong, *terms):
                return [hint]
        if slip := likely_slip(values, self.expected, *terms, self.percent):
            return [slip]
        return self._or_usual(wrong_entries(values, self.expected, *terms))

    def described(self, given: Sequence[str]) -> str:
        return written(self._read(given)) + "%" * self.percent

    @property
    def answer(self) -> str:
        return written(self.expected) + "%" * self.percent

    @property
    def shown(self) -> str:
        """One decimal more than was asked for."""
        decimals = max(1 - floor(log10(max(self.tolerance, 1e-12))), 0)
        return written(self.expected.round(decimals)) + "%" * self.percent

    @property
    def leeway(self) -> str:
        parts = {
            "sign": [tr("either sign")],
            "multiple": [tr("any nonzero multiple")],
            "any-order": [tr("in any order")],
        }.get(self.accept, [])
        if self.accept != "multiple" and (self.tolerance > 0.01 or (self.expected.round(9) % 1).any()):
            parts.append(
                tr("within {tolerance}", tolerance=np.format_float_positional(self.tolerance, 12, trim="-"))
            )
        return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class PosedTask(Posed):
    """Its answer is the state of the page."""

    is_done: Callable[[Setup], bool]
    solution: Setup
    mistakes: Sequence[tuple[Callable[[Setup], bool], Phrase]]
    also: Phrase | None

    def judge(self, given: Setup) -> Hints:
        if self.is_done(given):
            return []
        return next(([hint] for applies, hint in self.mistakes if applies(given)), self._or_usual())

    def described(self, given: Setup) -> str:
        return in_words({name: given[name] for name in self.solution})

    @property
    def answer(self) -> str:
        return self.described(self.solution)

    @property
    def leeway(self) -> str:
        return str(self.also or "")

    @property
    def fingerprint(self) -> str:
        values = self.solution.values()
        texts = (written(value) if isinstance(value, np.ndarray) else str(value) for value in values)
        return "; ".join(map("{} = {}".format, self.solution, texts))


def say(words: Words, names: Names, key: str) -> Phrase:
    with at(key):
        return phrase(words, names.value)


def pose(question: written_as.Question, key: str, names: Names, setup: Setup) -> tuple[Posed, Setup]:
    """Return the question, and the state of the page once it has been answered."""
    with at("show"):
        show = changes_of(question.show, names)
        setup = completed(changed(setup, show), names.tables)
    hint = say(question.hint, names, "hint") if question.hint else None
    ask = say(question.ask, names, "ask")
    if isinstance(question, written_as.Choice):
        return PosedChoice(key, ask, hint, show, *_options(question, names)), setup
    if not isinstance(question, written_as.Task):
        return PosedNumbers(key, ask, hint, show, *_numbers(question, names)), setup
    with at("solution"):
        solution = changes_of(question.solution, names)
        solved = completed(changed(setup, solution), names.tables)
    with at("done"):
        if is_true(names.value(question.done, setup)):
            raise InputError(Text("The task is done before the learner has touched anything."))
        if not is_true(names.value(question.done, solved)):
            raise InputError(Text("The solution does not meet this condition."))
    mistakes = []
    for index, mistake in enumerate(question.mistakes):
        with at("mistakes", index):
            is_true(names.value(mistake.when, solved))
            mistakes.append((partial(_holds, mistake.when, names), say(mistake.hint, names, "hint")))
    also = say(question.also, names, "also") if question.also else None
    is_done = partial(_holds, question.done, names)
    return PosedTask(key, ask, hint, show, is_done, solution, mistakes, also), solved


def _holds(condition: Formula, names: Names, now: Setup) -> bool:
    """The learner may have made the matrix 3×3, say, which a condition on a 2×2 one cannot be met by."""
    try:
        return is_true(names.value(condition, now))
    except InputError:
        return False


def _options(choice: written_as.Choice, names: Names) -> tuple[list[Phrase], list[int], list[Phrase | None]]:
    texts, right, hints = [], [], []
    for index, option in enumerate(choice.options):
        with at("options", index):
            texts.append(say(option.text, names, "text"))
            hints.append(say(option.hint, names, "hint") if option.hint else None)
            right += [index] if is_true(names.value(option.right)) else []
    if not right:
        raise InputError(Text("No option is right."))
    return texts, right, hints


def _numbers(
    question: written_as.Typed, names: Names
) -> tuple[Matrix, float, str, bool, list[tuple[Matrix, Phrase]]]:
    axes = [written_as.Number, written_as.Vector, written_as.Matrix].index(type(question))
    with at("answer"):
        expected = numbers(names.value(question.answer))
        if expected.ndim != axes or max(expected.shape, default=1) > MOST_BOXES:
            raise InputError(
                Text("The answer must be of the question's kind, with at most 4 rows and columns.")
            )
        if question.accept == "multiple" and not (axes and expected.any(axis=0).all()):
            raise InputError(Text("Only a vector or column that is not zero has multiples to accept."))
    mistakes = []
    for index, mistake in enumerate(question.mistakes):
        with at("mistakes", index):
            if (wrong := numbers(names.value(mistake.when))).shape != expected.shape:
                raise InputError(Text("This must have the same size as the answer."))
            mistakes.append((wrong, say(mistake.hint, names, "hint")))
    # Multiples are compared at the length 1.
    usual = 0.01 if question.accept == "multiple" else usual_tolerance(expected)
    tolerance = usual if question.tolerance is None else question.tolerance
    percent = isinstance(question, written_as.Number) and question.percent
    return expected, tolerance, question.accept, percent, mistakes
