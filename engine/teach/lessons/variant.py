"""A lesson as one learner gets it. Making one tries every formula, so a fault shows before the class does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.core.progress import Progress, portion, unwatched
from engine.core.table import Table
from engine.teach.help.glossary import glossary
from engine.teach.lessons.controls import USUAL, Setup, changed, changes_of, completed
from engine.teach.lessons.format import Step
from engine.teach.lessons.functions import one_of
from engine.teach.lessons.names import Learner, Names, Read
from engine.teach.lessons.questions import Posed, pose, say
from engine.teach.lessons.reading import LessonFile, at, naming
from engine.teach.lessons.wording import Phrase, filled_formula


@dataclass(frozen=True, eq=False)
class PosedStep:
    id: str
    title: Phrase
    say: Phrase
    formula: str
    questions: Sequence[Posed]
    why: Phrase | None
    reveal: Setup
    terms: Sequence[str]
    # The state of the page at the turn of each question, and then at the end.
    setups: Sequence[Setup]


@dataclass(frozen=True, eq=False)
class Variant:
    file: LessonFile
    learner: Learner
    steps: Sequence[PosedStep]
    tables: Mapping[str, Table]

    @property
    def title(self) -> Phrase:
        return Phrase(self.file.lesson.title)


def make_variant(
    file: LessonFile, learner: Learner, progress: Progress = unwatched, read: Read | None = None
) -> Variant:
    with naming(file.path):
        names, steps = Names(file, learner, {} if read is None else read, portion(progress, 0, 0.5)), []
        for name in (*file.lesson.values, *file.lesson.tables):
            names[name]
        say(file.lesson.title, names, "title")
        say(file.lesson.summary, names, "summary")
        for index, step in enumerate(file.lesson.steps):
            progress(0.5 + 0.5 * index / len(file.lesson.steps))
            with at("steps", index):
                steps.append(_pose_step(step, names))
        return Variant(file, learner, steps, names.tables)


def _pose_step(step: Step, names: Names) -> PosedStep:
    with at("show"):
        setup = completed(changed(USUAL, changes_of(step.show, names)), names.tables)
    questions, setups = [], []
    for index, question in enumerate(step.questions):
        with at("questions", index):
            posed, after = pose(question, f"{step.id}/{index + 1}", names, setup)
        questions.append(posed)
        setups.append(completed(changed(setup, posed.show), names.tables))
        setup = after
    with at("reveal"):
        reveal = changes_of(step.reveal, names)
        setups.append(completed(changed(setup, reveal), names.tables))
    with at("formula"):
        formula = filled_formula(step.formula, names.value)
    with at("terms"):
        terms = [one_of(term, glossary()) for term in step.terms]
    title, said = say(step.title, names, "title"), say(step.say, names, "say")
    why = say(step.why, names, "why") if step.why else None
    return PosedStep(step.id, title, said, formula, questions, why, reveal, terms, setups)
