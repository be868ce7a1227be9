"""One question in the panel: what it asks, the means to answer, and what came of that."""

import html
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QPushButton, QSizePolicy, QWidget

from engine.lessons.questions import Hints, Posed, PosedChoice, PosedNumbers, PosedTask
from engine.lessons.record import Answers
from engine.lessons.wording import Phrase
from engine.text import tr
from gui.theme import GAP, TIGHT
from gui.widgets.controls import button, described, label, styled
from gui.widgets.layouts import column, holding, row


def prose(markup: str, look: str = "") -> QLabel:
    """`markup` is that of a Phrase, in which a lesson's own text has been escaped."""
    made = styled(QLabel(markup, textFormat=Qt.TextFormat.RichText, wordWrap=True), look)
    # A word too long for the panel must not widen it.
    made.setMinimumWidth(1)
    return made


def let_enter_press(parent: QWidget) -> None:
    """Outside a dialog, Qt presses the button in focus only with Space."""
    for made in parent.findChildren(QPushButton):
        made.setAutoDefault(True)


def settled_card(question: Posed, answers: Answers) -> QFrame:
    if isinstance(question, PosedTask):
        outcome = tr("Done") if answers.outcome == "right" else tr("Done for you")
    else:
        outcome = (
            question.answer
            if answers.outcome == "right"
            else tr("The answer: {answer}", answer=question.answer)
        )
    verdict = prose(html.escape(f"✓ {outcome}" if answers.outcome == "right" else outcome), answers.outcome)
    frame = styled(QFrame(), "settled")
    frame.setLayout(column(prose(question.ask.markup, "muted"), verdict, gap=2, margin=GAP))
    return frame


class QuestionCard(QFrame):
    """`check` is given the position of an option, the text of the boxes, or None for a task."""

    def __init__(
        self, question: Posed, role: str, check: Callable[[object], object], give_up: Callable[[], object]
    ) -> None:
        super().__init__()
        self.setAccessibleName(str(question.ask))
        styled(self, "question")
        self.question = question
        self.options: list[QPushButton] = []
        self.boxes: list[QLineEdit] = []
        self.hint = prose("", "hint")
        self.hint.hide()
        is_task = isinstance(question, PosedTask)
        self.give_up = button(
            tr("Show me") if is_task else tr("Show the answer"),
            tr("Go on without solving it; your answer sheet will say so"),
            give_up,
            "link",
        )
        self.give_up.hide()
        self.check = button(
            tr("Check"),
            tr("Check the page, and get a hint if it is not there yet")
            if is_task
            else tr("Check your answer (Enter)"),
            lambda: check(None if is_task else [box.text() for box in self.boxes]),
            "" if is_task else "primary",
        )
        parts: list[QWidget] = []
        if isinstance(question, PosedChoice):
            self.options = [
                _option(text, partial(check, index)) for index, text in enumerate(question.options)
            ]
            parts += self.options
        elif isinstance(question, PosedNumbers):
            parts.append(self._grid(question))
        leeway = label(question.leeway if self.boxes else "", "small", wrap=True)
        actions = row(self.check, (leeway, 1), self.give_up)
        heading = label(role, "role")
        self.setLayout(
            column(heading, prose(question.ask.markup), *parts, self.hint, actions, gap=6, margin=GAP + 2)
        )
        self.check.setVisible(not self.options)
        leeway.setVisible(bool(self.boxes))

    def _grid(self, question: PosedNumbers) -> QWidget:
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
        return holding(grid)

    def _enter(self, box: QLineEdit) -> None:
        """Enter moves on to an empty box while there is one."""
        empty = next((other for other in self.boxes if not other.text().strip()), None)
        if empty is None or empty is box:
            self.check.click()
        else:
            empty.setFocus()

    def show_hints(self, hints: Hints) -> None:
        self.hint.setText(" ".join(h.markup if isinstance(h, Phrase) else html.escape(str(h)) for h in hints))
        self.hint.show()

    def take_focus(self) -> None:
        [*self.boxes, *self.options, self.check][0].setFocus()


def _option(text: Phrase, act: Callable[[], object]) -> QPushButton:
    made = button("", tr("Choose this answer"), act, "answer")
    made.setAccessibleName(str(text))
    words = prose(text.markup)
    words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    made.setLayout(column(words, margin=GAP - 2))
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    return made
