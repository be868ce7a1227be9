"""The learner's answer sheet and the lecturer's key, whose rows line up.

Headings and outcomes are in English in every language, so that the sheets of one class can be stacked.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from engine.core.notices import InputError
from engine.core.progress import Progress, portion, unwatched
from engine.core.text import Text, shorten
from engine.present.export.sheets import Sheet, words
from engine.teach.lessons.names import Learner, Read
from engine.teach.lessons.questions import Posed
from engine.teach.lessons.reading import LessonFile
from engine.teach.lessons.record import Attempt
from engine.teach.lessons.variant import Variant, make_variant

MOST_LEARNERS = 2000
PLACE = ("Learner", "Seed", "Lesson", "Step", "Question", "Asked")


def _rows(variant: Variant) -> Iterator[tuple[Posed, list[str]]]:
    # Written as they count for the numbers, so that sheets join however each was typed.
    (seed, name), lesson = variant.learner.key, variant.file.lesson
    for position, step in enumerate(variant.steps, 1):
        for number, question in enumerate(step.questions, 1):
            place = [str(position), str(number)]
            yield question, [name, seed, lesson.id, *place, str(question.ask)]


def _sheet(name: str, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> Sheet:
    columns = []
    for index, title in enumerate([*PLACE, *titles, "Name as typed"]):
        # A spreadsheet would take a number with a true minus sign for text.
        cells = [row[index].replace("−", "-") if title in titles else row[index] for row in rows]
        columns.append((title, words(cells)))
    return Sheet(name, columns)


def answer_sheet(attempts: Sequence[Attempt]) -> Sheet:
    rows = []
    for attempt in attempts:
        for question, start in _rows(attempt.variant):
            answers = attempt.answers(question)
            tries = answers.tries or [""]
            unsettled = "wrong" if answers.tries else "not answered"
            outcome = {"right": "right", "shown": "answer shown"}.get(answers.outcome, unsettled)
            rows.append(
                [*start, tries[0], tries[-1], str(len(answers.tries)), outcome, attempt.variant.learner.name]
            )
    return _sheet("answers", ["First answer", "Last answer", "Tries", "Outcome"], rows)


def learners_of(names: str, seed: str) -> list[Learner]:
    """Read a class list, one name a line. Without any, there is one learner who has no name."""
    lines = [line.strip() for line in re.split(r"[\r\n]+", names) if line.strip()]
    if len(lines) > MOST_LEARNERS:
        raise InputError(Text("A class list can have {n:,} names at most.", n=MOST_LEARNERS))
    if seed.strip() and not lines:
        raise InputError(Text("With a seed each learner has other numbers, so the key needs the class list."))
    learners: dict[object, Learner] = {}
    for line in lines or [""]:
        if (learner := Learner(line, seed)).key in learners:
            raise InputError(
                Text(
                    "“{name}” is on the list twice. Tell them apart, by student number say.",
                    name=shorten(line),
                )
            )
        learners[learner.key] = learner
    return list(learners.values())


def answer_key(
    files: Sequence[LessonFile], learners: Sequence[Learner], progress: Progress = unwatched
) -> Sheet:
    rows, count = [], len(learners) * len(files)
    read: Read = {}
    for index, (learner, file) in enumerate(product(learners, files)):
        try:
            variant = make_variant(file, learner, portion(progress, index / count, (index + 1) / count), read)
        except InputError as fault:
            if not learner.seed:
                raise
            name = shorten(learner.name)
            raise InputError(
                Text("With the numbers of {name}: {fault}", name=name, fault=fault.message)
            ) from None
        for question, start in _rows(variant):
            rows.append([*start, question.answer, question.leeway, learner.name])
    return _sheet("key", ["Answer", "Also accepted"], rows)
