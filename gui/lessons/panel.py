"""The panel beside the pages that shows a lesson's text and questions."""

import html
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from engine.core.notices import InputError
from engine.core.text import localised, tr, trn
from engine.teach.help.topics import glossary
from engine.teach.lessons.answers import AnswerRecord, Attempt
from engine.teach.lessons.questions import (
    ChoiceQuestion,
    Hints,
    NumericQuestion,
    Question,
    Response,
    TaskQuestion,
    entries_of,
)
from engine.teach.lessons.text import LessonText
from engine.teach.lessons.variant import LessonStep
from gui.lessons.stage import LessonStage
from gui.lessons.storage import ask_to_save_answers
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, described, label, plain_tip, styled
from gui.widgets.formula import DisplayFormula
from gui.widgets.layouts import clear_layout, column, container, row, scrolling

WIDTH, STEPS_ACROSS, FORMULA_SIZE = 322, 10, 16


class LessonPanel(QFrame):
    """Shows the current step, checks answers, and moves between steps."""

    closed = Signal()

    def __init__(self, stage: LessonStage) -> None:
        super().__init__()
        styled(self, "card").setFixedWidth(WIDTH)
        self._stage, self._session = stage, stage.session
        self.attempt: Attempt
        self.card: QuestionCard | None = None
        self.why: QFrame | None = None
        self.step_buttons: list[QPushButton] = []
        self.leave = button(
            tr("‹ Lessons"), tr("Back to the list; your progress is saved"), self.closed.emit, "link"
        )
        self.title = ElidedLabel(look="muted")
        self.back = button(tr("Back"), tr("The previous step (Ctrl+Page Up)"), partial(self._go_by, -1))
        self.next = button(tr("Next"), tr("The next step (Ctrl+Page Down)"), partial(self._go_by, 1))
        self.finish = button(tr("Finish"), tr("Back to the list; your progress is saved"), self.closed.emit)
        self.reset = button(
            tr("Reset the page"), tr("Undo your changes to the page"), self._start_stage, "link"
        )
        self.save = button(
            tr("Save my answers…"), tr("Save one sheet of every lesson that you have begun"), self._save_sheet
        )
        self.skipped = button(
            "", tr("Go to the first step that has an unanswered question"), self._go_to_skipped, "link"
        )
        keys = {"Ctrl+PgUp": partial(self._go_by, -1), "Ctrl+PgDown": partial(self._go_by, 1)}
        for key, act in (keys | {"F6": self._switch_sides}).items():
            QShortcut(QKeySequence(key), self).activated.connect(act)
        self._steps, self._body = QGridLayout(), column(gap=GAP)
        self._steps.setSpacing(3)
        self._body.setContentsMargins(PAD, 0, PAD, TIGHT)
        self.scroller = scrolling(self._body)
        # What has just appeared is at the end, and the range grows only once the layout has caught up.
        self._at_end = False
        self.scroller.verticalScrollBar().rangeChanged.connect(self._scroll)
        top = column(row(self.leave, (self.title, 1)), self._steps, gap=TIGHT, margin=GAP)
        moves = row(self.back, None, self.reset, None, self.next, self.finish)
        foot = column(self.skipped, self.save, moves, margin=GAP + 2)
        self.setLayout(column(top, (self.scroller, 1), foot, gap=2, margin=1))
        # Pages have no one signal for all their changes, and reading their settings costs next to nothing.
        self._watch = QTimer(self, interval=150)
        self._watch.timeout.connect(self._notice_task)

    def begin(self, attempt: Attempt) -> None:
        self.attempt, self._stage.tables = attempt, attempt.variant.tables
        self.title.setText(str(attempt.variant.title))
        self.title.setToolTip(plain_tip(str(attempt.variant.title)))
        clear_layout(self._steps)
        self.step_buttons = []
        for index, step in enumerate(attempt.variant.steps):
            made = button(str(index + 1), str(step.title), partial(self.go_to, index), "step")
            made.setCheckable(True)
            self._steps.addWidget(made, *divmod(index, STEPS_ACROSS))
            self.step_buttons.append(made)
        self.go_to(attempt.position)

    def go_to(self, position: int) -> None:
        self.attempt.go_to(position)
        self._start_stage()
        self._show_step(at_end=False)
        self._take_focus()
        self._save_progress()

    def _go_by(self, steps: int) -> None:
        if 0 <= (position := self.attempt.position + steps) < len(self.step_buttons):
            self.go_to(position)

    def _go_to_skipped(self) -> None:
        self.go_to(self.attempt.unfinished()[0])

    def _start_stage(self) -> None:
        step = self.attempt.step
        self._stage.start(step.setups[self.attempt.current_index(step)])

    def _show_step(self, at_end: bool) -> None:
        attempt, step, body = self.attempt, self.attempt.step, self._body
        turn, finished = attempt.current_index(step), attempt.is_finished(step)
        if self.isAncestorOf(QApplication.focusWidget() or self):
            # It would otherwise pass to whatever control comes next, which may be on the page.
            self.scroller.setFocus()
        clear_layout(body)
        self.card = self.why = None
        body.addWidget(prose(step.title.markup, "title"))
        body.addWidget(prose(step.text.markup))
        if step.formula:
            body.addWidget(DisplayFormula(tr("Formula"), FORMULA_SIZE, step.formula))
        for index, question in enumerate(step.questions[: turn + 1]):
            if index < turn:
                body.addWidget(answered_card(question, attempt.answers(question)))
            else:
                self.card = QuestionCard(question, _role(step, index), self._check, self._give_up)
                body.addWidget(self.card)
                self.card.give_up.setVisible(bool(attempt.answers(question).tries))
        if finished and step.why:
            self.why = why_card(step.why)
            body.addWidget(self.why)
        if finished and step.terms:
            body.addWidget(term_links(step.terms, self._session.help_wanted.emit))
        body.addStretch(1)
        self._at_end = at_end
        self._scroll()
        self._update_navigation(finished)
        self._set_tab_order()

    def _set_tab_order(self) -> None:
        """New widgets would otherwise come last for the Tab key, after the whole page."""
        controls = [
            part
            for part in self.scroller.findChildren(QWidget)
            if part.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        foot = [self.skipped, self.save, self.back, self.reset, self.next, self.finish]
        for first, second in pairwise([self.leave, *self.step_buttons, *controls, *foot]):
            QWidget.setTabOrder(first, second)

    def _take_focus(self) -> None:
        if self.card:
            # Qt would show it a turn later, and a window that is not yet active forgets a hidden focus.
            self.card.show()
            self.card.take_focus()
        else:
            next(made for made in (self.next, self.finish) if not made.isHidden()).setFocus()

    def _switch_sides(self) -> None:
        if self.isAncestorOf(QApplication.focusWidget() or self):
            task = self.card.question if self.card else None
            self._stage.take_focus(task.solution if isinstance(task, TaskQuestion) else {})
        else:
            self._take_focus()

    def _update_navigation(self, finished: bool) -> None:
        attempt, unfinished = self.attempt, self.attempt.unfinished()
        for index, (made, step) in enumerate(zip(self.step_buttons, attempt.variant.steps, strict=True)):
            made.setChecked(index == attempt.position)
            styled(made, "step-done" if step.questions and index not in unfinished else "step")
        self.back.setEnabled(attempt.position > 0)
        is_last = attempt.step is attempt.variant.steps[-1]
        styled(self.next, "primary" if finished else "").setVisible(not is_last)
        styled(self.finish, "" if unfinished else "primary").setVisible(is_last)
        self.save.setVisible(is_last)
        self.skipped.setText(trn("{n} step is not finished", "{n} steps are not finished", len(unfinished)))
        self.skipped.setAccessibleName(self.skipped.text())
        self.skipped.setVisible(is_last and finished and bool(unfinished))

    def _scroll(self) -> None:
        bar = self.scroller.verticalScrollBar()
        bar.setValue(bar.maximum() if self._at_end else 0)

    def _check(self, given: Response | None) -> None:
        if (card := self.card) is None or (given is None and not self._stage.is_ready):
            return
        self._at_end = True
        try:
            hints = self.attempt.answer(card.question, self._stage.read() if given is None else given)
        except InputError as error:
            card.show_hints([error.message])
            return
        if not hints:
            self._move_on()
            return
        card.show_hints(hints)
        card.show_wrong(given)
        self._save_progress()

    def _notice_task(self) -> None:
        """Accept a task as soon as it is done, but not in the middle of a drag."""
        task = self.card.question if self.card else None
        at_rest = self._stage.is_ready and not QApplication.mouseButtons()
        if isinstance(task, TaskQuestion) and at_rest and task.is_done(self._stage.read()):
            self._check(None)

    def _give_up(self) -> None:
        assert self.card is not None
        self.attempt.give_up(question := self.card.question)
        self._move_on(question if isinstance(question, TaskQuestion) else None)

    def _move_on(self, solved: TaskQuestion | None = None) -> None:
        step = self.attempt.step
        turn = self.attempt.current_index(step)
        changes = step.questions[turn].show if turn < len(step.questions) else step.reveal
        self._stage.change((solved.solution if solved else {}) | changes, step.setups[turn])
        self._show_step(at_end=True)
        # Someone who is working on the page stays there, until there is an answer to give.
        on_page = not changes and self._stage.isAncestorOf(QApplication.focusWidget() or self)
        if not on_page or (self.card and not isinstance(self.card.question, TaskQuestion)):
            self._take_focus()
        self._save_progress()

    def _save_progress(self) -> None:
        try:
            self.attempt.save()
        except InputError as error:
            self._session.alert(
                tr("Your progress is not being saved. {cause}", cause=error),
                (tr("Save my answers…"), self._save_sheet),
            )

    def _save_sheet(self) -> None:
        ask_to_save_answers(self, self._session, self.attempt)

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()


def _role(step: LessonStep, index: int) -> str:
    tasks = [isinstance(question, TaskQuestion) for question in step.questions]
    return tr("Do") if tasks[index] else tr("Work it out") if any(tasks[:index]) else tr("Predict")


def prose(markup: str, look: str = "") -> QLabel:
    """Make a wrapped label from LessonText.markup, in which the lesson's own text is escaped."""
    made = styled(QLabel(markup, textFormat=Qt.TextFormat.RichText, wordWrap=True), look)
    # A word too long for the panel must not widen it.
    made.setMinimumWidth(1)
    return made


def answered_card(question: Question, answers: AnswerRecord) -> QFrame:
    is_task = isinstance(question, TaskQuestion)
    if answers.outcome == "right":
        outcome = "✓ " + (tr("Done") if is_task else question.shown)
    else:
        outcome = tr("Done for you") if is_task else tr("The answer: {answer}", answer=question.shown)
    frame, verdict = styled(QFrame(), "settled"), prose(html.escape(outcome), answers.outcome)
    frame.setLayout(column(prose(question.ask.markup, "muted"), verdict, gap=2, margin=GAP))
    return frame


def why_card(why: LessonText) -> QFrame:
    frame = styled(QFrame(), "notice")
    frame.setLayout(column(label(tr("Why"), "role"), prose(why.markup), gap=TIGHT, margin=GAP + 2))
    return frame


def term_links(keys: Sequence[str], show: Callable[[str], object]) -> QWidget:
    caption = label(tr("In the glossary"), "small")
    caption.setIndent(TIGHT + 1)
    links = column(caption, gap=0)
    for key in keys:
        term = glossary()[key]
        links.addLayout(
            row(button(localised(term.name), localised(term.meaning), partial(show, key), "link"), None)
        )
    return container(links)


class QuestionCard(QFrame):
    """A question with its options or entry boxes. `check` gets the response, or None for a task."""

    def __init__(
        self,
        question: Question,
        role: str,
        check: Callable[[Response | None], object],
        give_up: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setAccessibleName(str(question.ask))
        styled(self, "question")
        self.question = question
        self.options: list[QPushButton] = []
        self.boxes: list[QLineEdit] = []
        self.hint = prose("", "hint")
        self.hint.hide()
        is_task = isinstance(question, TaskQuestion)
        self.give_up = button(
            tr("Show me") if is_task else tr("Show the answer"),
            tr("Go on without solving it; your answer sheet will say so"),
            give_up,
            "link",
        )
        self.give_up.hide()
        self.check = button(
            tr("Check"),
            tr("Check whether the task is done, and get a hint if not")
            if is_task
            else tr("Check your answer (Enter)"),
            lambda: check(None if is_task else self._typed()),
            "" if is_task else "primary",
        )
        parts: list[QWidget] = []
        if isinstance(question, ChoiceQuestion):
            self.options = [
                _option(text, partial(check, index)) for index, text in enumerate(question.options)
            ]
            parts += self.options
        elif isinstance(question, NumericQuestion):
            parts.append(self._grid(question))
        note = label(
            tr("F6: to the page and back") if is_task else question.also_accepted, "small", wrap=True
        )
        actions = row(self.check, (note, 1), self.give_up)
        heading = label(role, "role")
        self.setLayout(
            column(heading, prose(question.ask.markup), *parts, self.hint, actions, gap=6, margin=GAP + 2)
        )
        for part in (self.check, note):
            part.setVisible(not self.options)

    def _grid(self, question: NumericQuestion) -> QWidget:
        grid, shape = QGridLayout(), np.atleast_2d(question.expected).shape
        grid.setSpacing(TIGHT)
        grid.setContentsMargins(0, 0, 0, 0)
        for i, j in np.ndindex(shape):
            name = [
                tr("Answer"),
                tr("Entry {n}", n=j + 1),
                tr("Row {row}, column {column}", row=i + 1, column=j + 1),
            ][question.expected.ndim]
            box = described(
                QLineEdit(maxLength=200), name, tr("A number, or arithmetic such as 2/3 or sqrt(2)")
            )
            box.setAlignment(Qt.AlignmentFlag.AlignCenter)
            box.setMinimumWidth(40)
            box.returnPressed.connect(partial(self._enter, box))
            grid.addWidget(box, i, j)
            self.boxes.append(box)
        if question.percent:
            grid.addWidget(label("%"), 0, 1)
        return container(grid)

    def _typed(self) -> list[str]:
        """Return the text of each box, after splitting a whole vector or matrix typed into the first."""
        if len(self.boxes) > 1 and (entries := entries_of(self.boxes[0].text(), len(self.boxes))):
            for box, entry in zip(self.boxes, entries, strict=True):
                box.setText(entry)
        return [box.text() for box in self.boxes]

    def _enter(self, box: QLineEdit) -> None:
        """Enter moves on to an empty box while there is one."""
        texts = self._typed()
        empty = next((each for each, text in zip(self.boxes, texts, strict=True) if not text.strip()), box)
        if empty is box:
            self.check.click()
        else:
            empty.setFocus()

    def show_wrong(self, given: object) -> None:
        self.give_up.show()
        if isinstance(given, int):
            styled(self.options[given], "answer-wrong")
        for box in filter(QLineEdit.hasFocus, self.boxes):
            # The next try replaces this one, instead of being added to it.
            box.selectAll()

    def show_hints(self, hints: Hints) -> None:
        self.hint.setText(
            " ".join(h.markup if isinstance(h, LessonText) else html.escape(str(h)) for h in hints)
        )
        self.hint.show()

    def take_focus(self) -> None:
        [*self.boxes, *self.options, self.check][0].setFocus()


def _option(text: LessonText, act: Callable[[], object]) -> QPushButton:
    made = button("", tr("Choose this answer"), act, "answer")
    made.setAccessibleName(str(text))
    words = prose(text.markup)
    words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    made.setLayout(column(words, margin=GAP - 2))
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    return made
