"""What a learner has answered, kept in a file of its own for each lesson, seed and name."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import msgspec

from engine.io.atomic import replacing
from engine.teach.lessons.names import Learner
from engine.teach.lessons.questions import Hints, Posed
from engine.teach.lessons.reading import LessonFile
from engine.teach.lessons.variant import PosedStep, Variant

DIGITS = 16


class Answers(msgspec.Struct):
    # Of the question as it was, so that these do not count for a question that has been rewritten.
    fingerprint: str
    tries: list[str] = []
    outcome: Literal["open", "right", "shown"] = "open"


class Record(msgspec.Struct):
    step: str = ""
    answers: dict[str, Answers] = {}
    # Earlier tries at the lesson, the latest last.
    cleared: list["Record"] = []

    @property
    def settled(self) -> int:
        return sum(answers.outcome != "open" for answers in self.answers.values())

    @property
    def is_begun(self) -> bool:
        return any(answers.tries for answers in self.answers.values())

    @property
    def holds_work(self) -> bool:
        return self.is_begun or bool(self.cleared)

    @property
    def _to_keep(self) -> list["Record"]:
        return [Record(self.step, self.answers)] if self.is_begun else []

    def started_again(self) -> "Record":
        return Record(cleared=[*self.cleared, *self._to_keep])

    def brought_back(self) -> "Record":
        """Answers given since then go to the end of the queue, so that none is ever lost."""
        if not self.cleared:
            return self
        *older, latest = self.cleared
        return Record(latest.step, latest.answers, [*self._to_keep, *older])


class Records:
    """The records in a folder, as they were when each was first asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[Path, Record] = {}
        # By their digests alone, since a file system may respell the accents of a lesson's id.
        self._present: set[str] = set()
        with suppress(OSError):
            self._present = {path.stem[-DIGITS:] for path in folder.iterdir()}

    def own_path(self, file: LessonFile, learner: Learner) -> Path:
        digest = sha256(repr((file.key, *learner.key)).encode()).hexdigest()
        return self._folder / f"{file.lesson.id}-{digest[:DIGITS]}.json"

    def path_in_use(self, file: LessonFile, learner: Learner) -> Path:
        """Work that was done with no name counts as that of a learner who has none in the lesson.

        With a seed it does not, for then the name decides the numbers.
        """
        own, unnamed = self.own_path(file, learner), self.own_path(file, Learner())
        inherits = not learner.key[0] and self._at(unnamed).holds_work and not self._at(own).holds_work
        return unnamed if inherits else own

    def of(self, file: LessonFile, learner: Learner) -> Record:
        return self._at(self.path_in_use(file, learner))

    def begun(self, files: Iterable[LessonFile], learner: Learner) -> set[Path]:
        return {self.path_in_use(file, learner) for file in files if self.of(file, learner).is_begun}

    def _at(self, path: Path) -> Record:
        """A file that is absent or damaged is a fresh start."""
        if path.stem[-DIGITS:] in self._present and path not in self._read:
            with suppress(OSError, ValueError):
                self._read[path] = msgspec.json.decode(path.read_bytes(), type=Record)
        return self._read.get(path) or Record()


def claim_unnamed(folder: Path, files: Iterable[LessonFile], learner: Learner) -> None:
    """Make work that has no name the learner's for good, so that the next name does not get it too."""
    records = Records(folder)
    for file in files:
        if (path := records.path_in_use(file, learner)) != (own := records.own_path(file, learner)):
            # Where it cannot be moved, it is still found in its old place.
            with suppress(OSError):
                path.replace(own)


def save_record(record: Record, path: Path) -> None:
    # If the folder cannot be made, writing into it says so.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(record))


class Attempt:
    """A learner's way through a lesson."""

    def __init__(self, variant: Variant, folder: Path) -> None:
        records, whose = Records(folder), (variant.file, variant.learner)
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
    def step(self) -> PosedStep:
        return self.variant.steps[self.position]

    def go_to(self, position: int) -> None:
        self.record.step = self.variant.steps[position].id

    def answers(self, question: Posed) -> Answers:
        return self.record.answers.setdefault(question.key, Answers(question.fingerprint))

    def turn(self, step: PosedStep) -> int:
        """Return the position of the first open question, or the number of questions if none is open."""
        outcomes = [self.answers(question).outcome for question in step.questions]
        return [*outcomes, "open"].index("open")

    def is_finished(self, step: PosedStep) -> bool:
        return self.turn(step) == len(step.questions)

    def unfinished(self) -> list[int]:
        """Return the positions of the steps that have a question open."""
        return [index for index, step in enumerate(self.variant.steps) if not self.is_finished(step)]

    def answer(self, question: Posed, given: Any) -> Hints:
        hints, answers = question.judge(given), self.answers(question)
        # Pressing Check twice on one answer is one try.
        if answers.tries[-1:] != [described := question.described(given)]:
            answers.tries.append(described)
        answers.outcome = "open" if hints else "right"
        return hints

    def give_up(self, question: Posed) -> None:
        self.answers(question).outcome = "shown"

    def save(self) -> None:
        save_record(self.record, self._path)
