"""One question in the panel: what it asks, the means to answer, and what came of that."""

import html
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QPushButton, QSizePolicy, QWidget

from engine.core.text import tr
from engine.teach.help.glossary import glossary
from engine.teach.lessons.checking import entries_of
from engine.teach.lessons.questions import Hints, Posed, PosedChoice, PosedNumbers, PosedTask
from engine.teach.lessons.record import Answers
from engine.teach.lessons.wording import Phrase, chosen
from gui.theme import GAP, TIGHT
from gui.widgets.controls import button, described, label, styled
from gui.widgets.layouts import column, container, row


def prose(markup: str, look: str = "") -> QLabel:
    """`markup` is that of a Phrase, in which a lesson's own text has been escaped."""
    made = styled(QLabel(markup, textFormat=Qt.TextFormat.RichText, wordWrap=True), look)
    # A word too long for the panel must not widen it.
    made.setMinimumWidth(1)
    return made


def settled_card(question: Posed, answers: Answers) -> QFrame:
    is_task = isinstance(question, PosedTask)
    if answers.outcome == "right":
        outcome = "✓ " + (tr("Done") if is_task else question.shown)
    else:
        outcome = tr("Done for you") if is_task else tr("The answer: {answer}", answer=question.shown)
    frame, verdict = styled(QFrame(), "settled"), prose(html.escape(outcome), answers.outcome)
    frame.setLayout(column(prose(question.ask.markup, "muted"), verdict, gap=2, margin=GAP))
    return frame


def why_card(why: Phrase) -> QFrame:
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
            row(button(chosen(term.name), chosen(term.meaning), partial(show, key), "link"), None)
        )
    return container(links)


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
            lambda: check(None if is_task else self._typed()),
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
        note = label(tr("F6: to the page and back") if is_task else question.leeway, "small", wrap=True)
        actions = row(self.check, (note, 1), self.give_up)
        heading = label(role, "role")
        self.setLayout(
            column(heading, prose(question.ask.markup), *parts, self.hint, actions, gap=6, margin=GAP + 2)
        )
        for part in (self.check, note):
            part.setVisible(not self.options)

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
        return container(grid)

    def _typed(self) -> list[str]:
        """A whole vector in the first box is dealt out to all of them."""
        if len(entries := entries_of(self.boxes[0].text())) == len(self.boxes) > 1:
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
