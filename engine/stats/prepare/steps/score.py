"""The step `score`, which turns ordered words into numbers, and finding the answers that call for it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from engine.core.notices import InputError, Notice, Remedy
from engine.core.parameters import Values, WordsParameter
from engine.core.recipe import Recipe, StepSettings
from engine.core.reshaping import with_blanked, with_notices
from engine.core.table import MEASUREMENT, Table, TextColumn, number_columns
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells.answers import MOST_POINTS, is_no_answer, points_of, usual_order
from engine.stats.prepare.steps.base import COLUMNS, TableStep

ANSWERS = WordsParameter(
    "answers",
    Text("Order"),
    Text("The answers from the lowest to the highest. Without any, the usual order."),
    (),
)
# Seven points, in a few spellings, and a few ways to give no answer.
MOST_LEVELS = 30
# Words that are on no scale may be typing errors up to this share of a column, if each is as rare as this.
STRAY_SHARE, RARE_SHARE = 0.05, 0.01
# Survey programs put up to so many rows of wording under the header, however few people answered.
EXTRA_ROWS = 2
# With this many answers, a point that nobody chose was probably not on offer.
TELLING_ANSWERS = 100
# Words such as low, good and never also name groups, unless so many columns have them.
FEWEST_QUESTIONS = 3
# With only two or three different answers, it takes more.
MANY_QUESTIONS = 5
_OPINION = re.compile(r"agree|satisf|likely|importan|그렇|동의|만족|중요", re.IGNORECASE)
_YES_AND_NO = (
    ["No", "Yes"],
    ["False", "True"],
    ["N", "Y"],
    ["아니요", "예"],
    ["아니오", "예"],
    ["아니요", "네"],
)


class ScoreAnswers(TableStep):
    """Numbers the answers from 1, as Likert (1932), Archives of Psychology 140. Two answers get 0 and 1."""

    title, purpose, formula = Text("scored answers"), Text("Cells in words"), ""
    explanation = Text("Ordered words, such as never to always, or no and yes, become numbers.")
    parameters, separator = (ANSWERS, COLUMNS), "@"
    is_idempotent = True

    def bound(self, table: Table, recipe: Recipe) -> Self:
        """Fill in the order or the columns, whichever was left out. A list of columns may stand first."""
        answers, named = ANSWERS.of(self.values), COLUMNS.of(self.values)
        texts = {column.name: column for column in table.columns if isinstance(column, TextColumn)}
        if answers and not named and set(answers) <= texts.keys():
            answers, named = (), answers
        if absent := set(named) - {column.name for column in table.columns}:
            raise InputError(Text("There is no column {names}.", names=listing(sorted(absent))))
        if not answers:
            answers = (
                _order_of([texts[name] for name in named if name in texts]) if named else _first_order(table)
            )
        named = named or [name for name, column in texts.items() if _fits(column, answers)]
        if len(answers) < 2 or not named:
            raise InputError(Text("Give the answers of a text column in order, as in score=low,medium,high."))
        return replace(self, values={ANSWERS.name: list(answers), COLUMNS.name: list(named)})

    def apply(self, table: Table, recipe: Recipe) -> Table:
        answers, named = ANSWERS.of(self.values), set(COLUMNS.of(self.values))
        columns = [c for c in table.columns if isinstance(c, TextColumn) and c.name in named]
        store, strays = np.empty((len(columns), len(table))), dict[str, None]()
        for values, column in zip(store, columns, strict=True):
            points = points_of(words := column.levels.names, answers)
            values[:] = np.array([*points, None], float)[column.levels.codes] + first_score(answers)
            unknown = (word for word, point in zip(words, points, strict=True) if point is None)
            strays |= dict.fromkeys(word for word in unknown if not is_no_answer(word))
        table = with_blanked(table, number_columns([c.id for c in columns], [c.name for c in columns], store))
        if not strays:
            return table
        what = Plural("{n:,} answer is not on the scale", "{n:,} answers are not on the scale", len(strays))
        quoted = listing([f"“{shorten(word)}”" for word in strays], 5)
        why = Text("cells that say {words} count as missing.", words=quoted)
        return with_notices(table, Notice(what, why, about=tuple((column.id, None) for column in columns)))

    def notice(self, table: Table) -> Notice:
        answers, named = ANSWERS.of(self.values), COLUMNS.of(self.values)
        what = Text("The answers of {names} are scored", names=listing(named, 3))
        why = Text("{order}. The Prepare page changes the order.", order=scoring(answers))
        return Notice(what, why, Remedy(Text("Keep the words")))

    def sentence(self) -> Text:
        answers, named = ANSWERS.of(self.values), COLUMNS.of(self.values)
        if not (answers and named):
            return Text(
                "Answers in words were scored in equal steps ({order}).",
                order=listing([*answers, *named], 12),
            )
        return Text(
            "The answers of {names} were scored as {order}.", names=listing(named, 12), order=scoring(answers)
        )


def offered_order(table: Table, values: Values) -> Sequence[str]:
    """Return the order to start from where none is given: the usual one, or else the words as they sort."""
    if not (named := COLUMNS.of(values)):
        return _first_order(table)
    columns = [c for c in table.columns if isinstance(c, TextColumn) and c.name in named]
    words = (word for c in columns for word in c.levels.names[:MOST_LEVELS] if not is_no_answer(word))
    return _order_of(columns) or list(dict.fromkeys(words))[:MOST_LEVELS]


def first_score(answers: Sequence[str]) -> int:
    return 1 if len(answers) > 2 else 0


def scoring(answers: Sequence[str]) -> str:
    return ", ".join(f"{point} = {shorten(word)}" for point, word in enumerate(answers, first_score(answers)))


def usual_scales(table: Table) -> list[StepSettings]:
    """Return a step for each set of questions on one usual scale, unless their words may name groups."""
    siblings: list[list[TextColumn]] = []
    texts = (c for c in table.columns if isinstance(c, TextColumn) and 0 < len(c.levels.names) <= MOST_LEVELS)
    answers = {column: own for column in texts if usual_order(own := _answers(column))}
    pooled: list[set[str]] = []
    # The questions with the most different answers show the scales best.
    for column in sorted(answers, key=lambda column: -len(answers[column])):
        own = answers[column]
        is_whole = len(table) - column.missing >= TELLING_ANSWERS and len(usual_order(own) or ()) <= len(own)
        for questions, pool in zip(siblings, pooled, strict=True):
            # Five points beside seven are another scale, but four beside five may just lack a middle.
            order = usual_order(pool | own, None if own <= pool else MOST_POINTS)
            if order and not (is_whole and len(order) > len(own) + 1):
                questions.append(column)
                pool |= own
                break
        else:
            siblings.append([column])
            pooled.append(set(own))
    found = [
        (questions, pool)
        for questions, pool in zip(siblings, pooled, strict=True)
        if len(pool) > (2 if _is_opinion(pool) else 3) or (len(pool) > 1 and len(questions) >= MANY_QUESTIONS)
    ]
    count, measured = (
        sum(len(questions) for questions, _ in found),
        sum(c.guess is MEASUREMENT for c in table.columns),
    )
    is_survey = count >= FEWEST_QUESTIONS or count > max(measured, 1)
    return [
        StepSettings(
            "score",
            {
                ANSWERS.name: usual_order(pool),
                COLUMNS.name: [c.name for c in table.columns if c in questions],
            },
        )
        for questions, pool in found
        if is_survey or _is_opinion(pool)
    ]


def _is_opinion(answers: set[str]) -> bool:
    return any(map(_OPINION.search, answers))


def _answers(column: TextColumn) -> set[str]:
    """Return the words that are answers, without a few rare ones if only they are on no scale."""
    words = {word for word in column.levels.names[: MOST_LEVELS + 1] if not is_no_answer(word)}
    if (
        usual_order(words)
        or len(strays := {word for word in words if not usual_order([word])}) > len(words) / 2
    ):
        return words
    counts = [
        n
        for word, n in zip(column.levels.names, column.levels.counts().tolist(), strict=True)
        if word in strays
    ]
    length = len(column.levels.codes)
    are_rare = max(counts, default=0) <= max(RARE_SHARE * length, 1) and sum(counts) <= max(
        STRAY_SHARE * length, EXTRA_ROWS
    )
    return words - strays if are_rare else words


def _order_of(columns: list[TextColumn]) -> Sequence[str]:
    binary = (pair for pair in _YES_AND_NO if columns and all(_fits(column, pair) for column in columns))
    return next(binary, None) or usual_order(set[str]().union(*map(_answers, columns))) or ()


def _first_order(table: Table) -> Sequence[str]:
    texts = (c for c in table.columns if isinstance(c, TextColumn) and len(c.levels.names) <= MOST_LEVELS)
    return next(filter(None, (_order_of([column]) for column in texts)), ())


def _fits(column: TextColumn, answers: Sequence[str]) -> bool:
    words = column.levels.names
    if len(words) > max(MOST_LEVELS, 2 * len(answers)):
        return False
    points = points_of(words, answers)
    return any(point is not None for point in points) and all(
        point is not None or is_no_answer(word) for word, point in zip(words, points, strict=True)
    )
