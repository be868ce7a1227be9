"""The control for the order in which words are scored."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.core.parameters import Values
from engine.core.table import Table
from engine.core.text import shorten, tr
from engine.stats.prepare.steps.score import ANSWERS, first_score, offered_order
from gui.theme import GAP, TIGHT
from gui.widgets.controls import button, described, plain_tip
from gui.widgets.layouts import column, row

Act = Callable[[list[str]], object]


class WordList(QListWidget):
    """Words side by side, each after its score. They move by dragging, or with Alt and an arrow."""

    def __init__(self, act: Act) -> None:
        super().__init__()
        self._act = act
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setFixedHeight(2 * (self.fontMetrics().height() + GAP) + TIGHT)
        # The items must not be replaced in the middle of their drop.
        self.model().rowsMoved.connect(lambda: QTimer.singleShot(0, self, lambda: act(self.words)))

    @property
    def words(self) -> list[str]:
        return [self.item(place).data(Qt.ItemDataRole.UserRole) for place in range(self.count())]

    def show_words(self, words: Sequence[str]) -> None:
        current, metrics = self.currentRow(), self.fontMetrics()
        self.clear()
        for score, word in enumerate(words, first_score(words)):
            item = QListWidgetItem(text := f"{score} = {shorten(word)}", self)
            item.setData(Qt.ItemDataRole.UserRole, word)
            item.setToolTip(plain_tip(word) if word not in text else "")
            item.setSizeHint(QSize(metrics.horizontalAdvance(text) + 3 * GAP, metrics.height() + GAP))
        self.setCurrentRow(min(current, len(words) - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        words, place, key = self.words, self.currentRow(), Qt.Key(event.key())
        by = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key)
        if place >= 0 and by and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            if 0 <= place + by < len(words):
                words.insert(place + by, words.pop(place))
                self.setCurrentRow(place + by)
                self._act(words)
        elif place >= 0 and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and len(words) > 2:
            self._act(words[:place] + words[place + 1 :])
        else:
            super().keyPressEvent(event)


class WordOrder(QWidget):
    """Shows a step's order or, while it has none, one to start from."""

    def __init__(self, name: str, act: Act) -> None:
        super().__init__(accessibleName=name)
        self._table: Table | None = None
        self._values: Values = {}
        tip = tr("Drag a word, or press Alt+Left or Alt+Right, to move it. Delete makes it a gap.")
        self.list = described(WordList(act), name, tip)
        self.reverse = button(
            tr("Reverse"), tr("Put the last word first"), lambda: act(self.list.words[::-1]), "link"
        )
        self.adopt = button(
            tr("Use this order"),
            tr("Score the words in the order shown"),
            lambda: act(self.list.words),
            "link",
        )
        self.setFocusProxy(self.list)
        self.setLayout(row((self.list, 1), column(self.reverse, self.adopt, None, gap=0), gap=TIGHT))

    def offer(self, table: Table) -> None:
        self._table = table
        self.show_values(self._values)

    def show_values(self, values: Values) -> None:
        self._values, given = values, ANSWERS.of(values)
        words = given or (offered_order(self._table, values) if self._table else ())
        self.list.show_words(words)
        self.reverse.setEnabled(len(words) > 1)
        self.adopt.setVisible(len(words) > 1 and not given)
