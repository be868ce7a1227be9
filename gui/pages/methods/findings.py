"""The figures that stand above the plots."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.stats.methods.outcome import Finding
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, described, label, styled
from gui.widgets.layouts import column, row

PLACES = 3


class FindingCard(QFrame):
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

    def show_finding(self, finding: Finding) -> None:
        texts = [str(part) for part in (finding.title, finding.value, finding.remark)]
        for line, text in zip((self.title, self.value, self.remark), texts, strict=True):
            line.setText(text)
        self.aside.setText(str(finding.aside))
        if self.remark.property("look") != (look := "error" if finding.warns else "muted"):
            styled(self.remark, look).style().polish(self.remark)
        # The remark may be cut short, so the tooltip has it too.
        described(self, " ".join(texts), "\n".join(filter(None, [texts[2], str(finding.tip)])))


class Findings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cards = [FindingCard() for _ in range(PLACES)]
        self.verdict = label(look="muted", wrap=True)
        self.verdict.setContentsMargins(PAD, 0, 0, 0)
        self.setLayout(column(row(*((card, 1) for card in self.cards)), self.verdict, gap=TIGHT))

    def show_findings(self, findings: Sequence[Finding], verdict: str) -> None:
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        for slot, card in enumerate(self.cards):
            card.setVisible(slot < len(findings))
            if slot < len(findings):
                card.show_finding(findings[slot])
