"""The numbers that stand above the plots."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.present.methods.view import Statistic
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, described, label, styled
from gui.widgets.layouts import column, row

PLACES = 3


class StatisticCard(QFrame):
    """One number, with its title and a remark."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.title, self.value, self.remark = (ElidedLabel(look=look) for look in ("muted", "title", "muted"))
        self.remark.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.aside = label(look="muted")
        layout = column(row((self.title, 1), self.aside), row(self.value, (self.remark, 1)), gap=1)
        layout.setContentsMargins(PAD, GAP - 2, GAP, GAP - 2)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_statistic(self, statistic: Statistic) -> None:
        texts = [str(part) for part in (statistic.title, statistic.value, statistic.remark)]
        for line, text in zip((self.title, self.value, self.remark), texts, strict=True):
            line.setText(text)
        self.aside.setText(str(statistic.aside))
        if self.remark.property("look") != (look := "error" if statistic.warns else "muted"):
            styled(self.remark, look).style().polish(self.remark)
        # The remark may be cut short, so the tooltip has it too.
        described(self, " ".join(texts), "\n".join(filter(None, [texts[2], str(statistic.tip)])))


class StatisticBar(QWidget):
    """The cards in a row, with the verdict under them."""

    def __init__(self) -> None:
        super().__init__()
        self.cards = [StatisticCard() for _ in range(PLACES)]
        self.verdict = label(look="muted", wrap=True)
        self.verdict.setContentsMargins(PAD, 0, 0, 0)
        self.setLayout(column(row(*((card, 1) for card in self.cards)), self.verdict, gap=TIGHT))

    def show_statistics(self, statistics: Sequence[Statistic], verdict: str) -> None:
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        for slot, card in enumerate(self.cards):
            card.setVisible(slot < len(statistics))
            if slot < len(statistics):
                card.show_statistic(statistics[slot])
