"""The panel that leads through a lesson: predict, do, then read why."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QPushButton, QWidget

from engine.core.notices import InputError
from engine.core.text import tr, trn
from engine.teach.lessons.questions import PosedTask
from engine.teach.lessons.record import Attempt
from engine.teach.lessons.variant import PosedStep
from gui.lessons.cards import QuestionCard, prose, settled_card, term_links, why_card
from gui.lessons.saving import ask_to_save_answers
from gui.lessons.stage import LessonStage
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, plain_tip, styled
from gui.widgets.formula import DisplayFormula
from gui.widgets.layouts import clear_layout, column, row, scrolling

WIDTH, STEPS_ACROSS, FORMULA_SIZE = 322, 10, 16


class LessonPanel(QFrame):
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
            tr("‹ Lessons"), tr("Back to the list; your progress is kept"), self.closed.emit, "link"
        )
        self.title = ElidedLabel(look="muted")
        self.back = button(tr("Back"), tr("The step before (Ctrl+Page Up)"), partial(self._go_by, -1))
        self.next = button(tr("Next"), tr("The next step (Ctrl+Page Down)"), partial(self._go_by, 1))
        self.finish = button(tr("Finish"), tr("Back to the list; your progress is kept"), self.closed.emit)
        self.reset = button(
            tr("Reset the page"), tr("Put the page back as the step had it"), self._start_stage, "link"
        )
        self.save = button(
            tr("Save my answers…"),
            tr("Save one sheet of every lesson that you have begun"),
            self._save_sheet,
        )
        self.skipped = button(
            "", tr("Go to the first step that has a question open"), self._go_to_skipped, "link"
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
        self._keep()

    def _go_by(self, steps: int) -> None:
        if 0 <= (position := self.attempt.position + steps) < len(self.step_buttons):
            self.go_to(position)

    def _go_to_skipped(self) -> None:
        self.go_to(self.attempt.unfinished()[0])

    def _start_stage(self) -> None:
        step = self.attempt.step
        self._stage.start(step.setups[self.attempt.turn(step)])

    def _show_step(self, at_end: bool) -> None:
        attempt, step, body = self.attempt, self.attempt.step, self._body
        turn, finished = attempt.turn(step), attempt.is_finished(step)
        if self.isAncestorOf(QApplication.focusWidget() or self):
            # It would otherwise pass to whatever control comes next, which may be on the page.
            self.scroller.setFocus()
        clear_layout(body)
        self.card = self.why = None
        body.addWidget(prose(step.title.markup, "title"))
        body.addWidget(prose(step.say.markup))
        if step.formula:
            body.addWidget(DisplayFormula(tr("Formula"), FORMULA_SIZE, step.formula))
        for index, question in enumerate(step.questions[: turn + 1]):
            if index < turn:
                body.addWidget(settled_card(question, attempt.answers(question)))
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
        self._show_place(finished)
        self._order_keys()

    def _order_keys(self) -> None:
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
            self._stage.take_focus(task.solution if isinstance(task, PosedTask) else {})
        else:
            self._take_focus()

    def _show_place(self, finished: bool) -> None:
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

    def _check(self, given: object) -> None:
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
        self._keep()

    def _notice_task(self) -> None:
        """A task counts as soon as it is done, though not in the middle of a drag."""
        task = self.card.question if self.card else None
        at_rest = self._stage.is_ready and not QApplication.mouseButtons()
        if isinstance(task, PosedTask) and at_rest and task.is_done(self._stage.read()):
            self._check(None)

    def _give_up(self) -> None:
        assert self.card is not None
        self.attempt.give_up(question := self.card.question)
        self._move_on(question if isinstance(question, PosedTask) else None)

    def _move_on(self, solved: PosedTask | None = None) -> None:
        step = self.attempt.step
        turn = self.attempt.turn(step)
        changes = step.questions[turn].show if turn < len(step.questions) else step.reveal
        self._stage.change((solved.solution if solved else {}) | changes, step.setups[turn])
        self._show_step(at_end=True)
        # Someone who is working on the page stays there, until there is an answer to give.
        on_page = not changes and self._stage.isAncestorOf(QApplication.focusWidget() or self)
        if not on_page or (self.card and not isinstance(self.card.question, PosedTask)):
            self._take_focus()
        self._keep()

    def _keep(self) -> None:
        try:
            self.attempt.save()
        except InputError as error:
            self._session.alert(
                tr("Your progress is not being kept. {cause}", cause=error),
                (tr("Save my answers…"), self._save_sheet),
            )

    def _save_sheet(self) -> None:
        ask_to_save_answers(self, self._session, self.attempt)

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()


def _role(step: PosedStep, index: int) -> str:
    tasks = [isinstance(question, PosedTask) for question in step.questions]
    return tr("Do") if tasks[index] else tr("Work it out") if any(tasks[:index]) else tr("Predict")
