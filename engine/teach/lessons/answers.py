"""A learner's answers: the progress files, the answer sheet and the lecturer's key.

The fields of the structs are the keys of the progress file. Sheets have English headings and outcomes in
every language, so that those of one class can be stacked.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Literal

import msgspec

from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress, portion
from engine.core.text import Text, shorten
from engine.io.atomic import replacing
from engine.present.result_table import ResultTable, words
from engine.teach.lessons.lesson_file import LessonFile
from engine.teach.lessons.namespace import Learner, TableCache
from engine.teach.lessons.questions import Hints, Question, Response
from engine.teach.lessons.variant import LessonStep, LessonVariant, make_variant

# Hexadecimal digits of the hash in a progress file's name.
DIGITS = 16
# The key evaluates every lesson for each learner, so a pasted table could take hours.
MOST_LEARNERS = 2000
KEY_COLUMNS = ("Learner", "Seed", "Lesson", "Step", "Question", "Asked")


class AnswerRecord(msgspec.Struct):
    """The responses given to one question, and its outcome."""

    # Of the question as it was, so that these do not count for a question that has been rewritten.
    fingerprint: str
    tries: list[str] = []
    outcome: Literal["open", "right", "shown"] = "open"


class LessonProgress(msgspec.Struct):
    """The contents of a progress file, of which there is one for each lesson, seed and name."""

    step: str = ""
    answers: dict[str, AnswerRecord] = {}
    # Earlier attempts at the lesson, the latest last.
    cleared: list["LessonProgress"] = []

    @property
    def answered_count(self) -> int:
        return sum(answers.outcome != "open" for answers in self.answers.values())

    @property
    def is_begun(self) -> bool:
        return any(answers.tries for answers in self.answers.values())

    @property
    def has_answers(self) -> bool:
        return self.is_begun or bool(self.cleared)

    @property
    def _as_history(self) -> list["LessonProgress"]:
        return [LessonProgress(self.step, self.answers)] if self.is_begun else []

    def restarted(self) -> "LessonProgress":
        return LessonProgress(cleared=[*self.cleared, *self._as_history])

    def restored(self) -> "LessonProgress":
        """Undo the last restart. Answers given since then join the history, so none is lost."""
        if not self.cleared:
            return self
        *older, latest = self.cleared
        return LessonProgress(latest.step, latest.answers, [*self._as_history, *older])


class ProgressStore:
    """The progress files in a folder, each read once, when first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[Path, LessonProgress] = {}
        # By their digests alone, since a file system may respell the accents of a lesson's id.
        self._present: set[str] = set()
        with suppress(OSError):
            self._present = {path.stem[-DIGITS:] for path in folder.iterdir()}

    def own_path(self, file: LessonFile, learner: Learner) -> Path:
        digest = sha256(repr((file.key, *learner.key)).encode()).hexdigest()
        return self._folder / f"{file.lesson.id}-{digest[:DIGITS]}.json"

    def path_in_use(self, file: LessonFile, learner: Learner) -> Path:
        """Return the learner's file, or the anonymous one if only that has answers.

        Under a class seed the anonymous file is never used, since the name decides the numbers.
        """
        own, unnamed = self.own_path(file, learner), self.own_path(file, Learner())
        inherits = not learner.key[0] and self._at(unnamed).has_answers and not self._at(own).has_answers
        return unnamed if inherits else own

    def of(self, file: LessonFile, learner: Learner) -> LessonProgress:
        return self._at(self.path_in_use(file, learner))

    def begun(self, files: Iterable[LessonFile], learner: Learner) -> set[Path]:
        return {self.path_in_use(file, learner) for file in files if self.of(file, learner).is_begun}

    def _at(self, path: Path) -> LessonProgress:
        """A file that is absent or damaged is a fresh start."""
        if path.stem[-DIGITS:] in self._present and path not in self._read:
            with suppress(OSError, ValueError):
                self._read[path] = msgspec.json.decode(path.read_bytes(), type=LessonProgress)
        return self._read.get(path) or LessonProgress()


def claim_unnamed(folder: Path, files: Iterable[LessonFile], learner: Learner) -> None:
    """Move anonymous progress to this learner's name, so that the next name does not inherit it too."""
    records = ProgressStore(folder)
    for file in files:
        if (path := records.path_in_use(file, learner)) != (own := records.own_path(file, learner)):
            # Where it cannot be moved, it is still found in its old place.
            with suppress(OSError):
                path.replace(own)


def save_record(record: LessonProgress, path: Path) -> None:
    # If the folder cannot be made, writing into it says so.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(record))


class Attempt:
    """A lesson in progress: the current step, and the answers so far."""

    def __init__(self, variant: LessonVariant, folder: Path) -> None:
        records, whose = ProgressStore(folder), (variant.file, variant.learner)
        self.variant, self.record, self._path = variant, records.of(*whose), records.own_path(*whose)
        prints = {question.key: question.fingerprint for step in variant.steps for question in step.questions}
        self.record.answers = {
            key: answers
            for key, answers in self.record.answers.items()
            if prints.get(key) == answers.fingerprint
        }

    @property
    def position(self) -> int:
        return next((i for i, step in enumerate(self.variant.steps) if step.id == self.record.step), 0)

    @property
    def step(self) -> LessonStep:
        return self.variant.steps[self.position]

    def go_to(self, position: int) -> None:
        self.record.step = self.variant.steps[position].id

    def answers(self, question: Question) -> AnswerRecord:
        return self.record.answers.setdefault(question.key, AnswerRecord(question.fingerprint))

    def current_index(self, step: LessonStep) -> int:
        """Return the index of the first unanswered question, or their number if there is none."""
        outcomes = [self.answers(question).outcome for question in step.questions]
        return [*outcomes, "open"].index("open")

    def is_finished(self, step: LessonStep) -> bool:
        return self.current_index(step) == len(step.questions)

    def unfinished(self) -> list[int]:
        """Return the positions of the steps that have a question open."""
        return [index for index, step in enumerate(self.variant.steps) if not self.is_finished(step)]

    def answer(self, question: Question, given: Response) -> Hints:
        hints, answers = question.check(given), self.answers(question)
        # Pressing Check twice on one answer is one try.
        if answers.tries[-1:] != [described := question.format_response(given)]:
            answers.tries.append(described)
        answers.outcome = "open" if hints else "right"
        return hints

    def give_up(self, question: Question) -> None:
        self.answers(question).outcome = "shown"

    def save(self) -> None:
        save_record(self.record, self._path)


def _rows(variant: LessonVariant) -> Iterator[tuple[Question, list[str]]]:
    # Normalised, so that sheets join however each was typed.
    (seed, name), lesson = variant.learner.key, variant.file.lesson
    for position, step in enumerate(variant.steps, 1):
        for number, question in enumerate(step.questions, 1):
            yield question, [name, seed, lesson.id, str(position), str(number), str(question.ask)]


def _sheet(name: str, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> ResultTable:
    columns = []
    for index, title in enumerate([*KEY_COLUMNS, *titles, "Name as typed"]):
        # A spreadsheet would take a number with a true minus sign for text.
        cells = [row[index].replace("−", "-") if title in titles else row[index] for row in rows]
        columns.append((title, words(cells)))
    return ResultTable(name, columns)


def answer_sheet(attempts: Sequence[Attempt]) -> ResultTable:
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
                    "“{name}” is on the list twice. Tell them apart, for example by student number.",
                    name=shorten(line),
                )
            )
        learners[learner.key] = learner
    return list(learners.values())


def answer_key(
    files: Sequence[LessonFile], learners: Sequence[Learner], progress: Progress = no_progress
) -> ResultTable:
    rows, count = [], len(learners) * len(files)
    cache: TableCache = {}
    for index, (learner, file) in enumerate(product(learners, files)):
        try:
            variant = make_variant(
                file, learner, portion(progress, index / count, (index + 1) / count), cache
            )
        except InputError as fault:
            if not learner.seed:
                raise
            name = shorten(learner.name)
            raise InputError(
                Text("With the numbers of {name}: {fault}", name=name, fault=fault.message)
            ) from None
        for question, start in _rows(variant):
            rows.append([*start, question.answer, question.also_accepted, learner.name])
    return _sheet("key", ["Answer", "Also accepted"], rows)
