"""A lesson with one learner's numbers. Making one evaluates every formula, which checks the whole file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.core.progress import Progress, no_progress, portion
from engine.core.table import Table
from engine.teach.help.topics import glossary
from engine.teach.lessons.controls import DEFAULTS, PageSetup, read_controls, validated, with_changes
from engine.teach.lessons.formulas import one_of
from engine.teach.lessons.lesson_file import LessonFile, LessonStepSpec, error_location, opening_lesson
from engine.teach.lessons.namespace import Learner, Namespace, TableCache
from engine.teach.lessons.questions import Question, make_question
from engine.teach.lessons.text import LessonText, render_formula, render_text


@dataclass(frozen=True, eq=False)
class LessonStep:
    """A step with its text rendered and its questions ready to ask."""

    id: str
    title: LessonText
    text: LessonText
    formula: str
    questions: Sequence[Question]
    why: LessonText | None
    reveal: PageSetup
    terms: Sequence[str]
    # The state of the page at the turn of each question, and then at the end.
    setups: Sequence[PageSetup]


@dataclass(frozen=True, eq=False)
class LessonVariant:
    """A lesson's steps and tables, as one learner gets them."""

    file: LessonFile
    learner: Learner
    steps: Sequence[LessonStep]
    tables: Mapping[str, Table]

    @property
    def title(self) -> LessonText:
        return LessonText(self.file.lesson.title)


def make_variant(
    file: LessonFile, learner: Learner, progress: Progress = no_progress, cache: TableCache | None = None
) -> LessonVariant:
    with opening_lesson(file.path):
        names, steps = Namespace(file, learner, {} if cache is None else cache, portion(progress, 0, 0.5)), []
        for name in (*file.lesson.values, *file.lesson.tables):
            names[name]
        render_text(file.lesson.title, names, "title")
        render_text(file.lesson.summary, names, "summary")
        for index, step in enumerate(file.lesson.steps):
            progress(0.5 + 0.5 * index / len(file.lesson.steps))
            with error_location("steps", index):
                steps.append(_make_step(step, names))
        return LessonVariant(file, learner, steps, names.tables)


def _make_step(step: LessonStepSpec, names: Namespace) -> LessonStep:
    with error_location("show"):
        setup = validated(with_changes(DEFAULTS, read_controls(step.show, names)), names.tables)
    questions, setups = [], []
    for index, question in enumerate(step.questions):
        with error_location("questions", index):
            made, after = make_question(question, f"{step.id}/{index + 1}", names, setup)
        questions.append(made)
        setups.append(validated(with_changes(setup, made.show), names.tables))
        setup = after
    with error_location("reveal"):
        reveal = read_controls(step.reveal, names)
        setups.append(validated(with_changes(setup, reveal), names.tables))
    with error_location("formula"):
        formula = render_formula(step.formula, names)
    with error_location("terms"):
        terms = [one_of(term, glossary()) for term in step.terms]
    title, text = render_text(step.title, names, "title"), render_text(step.say, names, "say")
    why = render_text(step.why, names, "why") if step.why else None
    return LessonStep(step.id, title, text, formula, questions, why, reveal, terms, setups)
