"""The numbers that stand above the plots."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from engine.core.text import tr
from engine.present.methods.view import Statistic
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import described, label, styled
from gui.widgets.layouts import column, row

PLACES = 4


class StatisticCard(QFrame):
    """One number, with its title and a remark."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.title, self.remark = label(look="muted", wrap=True), label(look="muted", wrap=True)
        self.value, self.aside = label(look="title"), label(look="muted", wrap=True)
        layout = column(self.title, self.value, self.aside, self.remark, None, gap=0)
        layout.setContentsMargins(PAD, GAP - 2, GAP, GAP - 2)
        self.setLayout(layout)

    def show_statistic(self, statistic: Statistic) -> None:
        texts = [str(part) for part in (statistic.title, statistic.value, statistic.remark)]
        for line, text in zip((self.title, self.value, self.remark), texts, strict=True):
            line.setText(text)
        self.aside.setText(str(statistic.aside))
        self.aside.setVisible(bool(self.aside.text()))
        if self.remark.property("look") != (look := "error" if statistic.warns else "muted"):
            styled(self.remark, look).style().polish(self.remark)
        described(self, " ".join(texts), str(statistic.tip) or texts[2])


class StatisticBar(QWidget):
    """The cards in a row, with the verdict and the predictions under them."""

    def __init__(self, tools: QWidget) -> None:
        super().__init__()
        self.cards = [StatisticCard() for _ in range(PLACES)]
        self.verdict = label(look="muted", wrap=True)
        self.predictions = label(wrap=True)
        self.predictions.hide()
        below = row((column(self.verdict, self.predictions, gap=TIGHT), 1), tools)
        below.setAlignment(tools, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        below.setContentsMargins(PAD, 0, 0, 0)
        self.setLayout(column(row(*((card, 1) for card in self.cards)), below, gap=TIGHT))

    def show_predictions(self, notes: Sequence[str]) -> None:
        """Show the first line of each note. The others are in the tooltip."""
        self.predictions.setText("\n".join(note.partition("\n")[0] for note in notes))
        described(self.predictions, tr("Predictions"), "\n".join(notes)).setVisible(bool(notes))

    def show_statistics(self, statistics: Sequence[Statistic], verdict: str) -> None:
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        for slot, card in enumerate(self.cards):
            card.setVisible(slot < len(statistics))
            if slot < len(statistics):
                card.show_statistic(statistics[slot])
