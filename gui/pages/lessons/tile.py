"""A lesson on the list, with the learner's progress in it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressBar, QPushButton

from engine.core.text import tr
from engine.teach.lessons.format import Lesson
from engine.teach.lessons.record import Record
from engine.teach.lessons.wording import Phrase
from gui.lessons.cards import prose
from gui.theme import PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, described, label, styled
from gui.widgets.layouts import column, row

Act = Callable[[], object]
TILES_ACROSS = 3
_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -TILES_ACROSS,
    Qt.Key.Key_Down: TILES_ACROSS,
}


class LessonTile(QPushButton):
    # With how many places further on the list an arrow key leads.
    stepped = Signal(int)

    def __init__(self, lesson: Lesson, place: str, begin: Act, restart: Act, bring_back: Act) -> None:
        super().__init__()
        title, summary = Phrase(lesson.title), Phrase(lesson.summary)
        styled(described(self, str(title), str(summary)), "tile")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: begin())
        self._total = lesson.question_count
        self._bar = QProgressBar(textVisible=False, maximum=max(self._total, 1))
        self._count, heading = label("", "small"), ElidedLabel(place, "role")
        self.bring_back = button(
            tr("Bring back answers"),
            tr("Return to the answers that you cleared. Any given since then are kept in their place."),
            bring_back,
            "link",
        )
        self.restart = button(tr("Start again"), tr("Forget your answers to this lesson"), restart, "link")
        for line in (self._count, heading):
            line.setMinimumHeight(22)
        words = prose(title.markup, "title"), prose(summary.markup)
        above, below = row((heading, 1), self.bring_back), row(self._count, None, self.restart)
        self.setLayout(column(above, *words, None, below, self._bar, gap=TIGHT, margin=PAD))
        self.setMinimumSize(200, 178)

    def show_record(self, record: Record) -> None:
        done = min(record.settled, self._total)
        self._bar.setValue(done)
        self._count.setText(tr("{done} of {total} questions", done=done, total=self._total))
        self.restart.setVisible(record.is_begun)
        self.bring_back.setVisible(bool(record.cleared))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)
