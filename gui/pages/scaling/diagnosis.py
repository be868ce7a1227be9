"""Paste numbers from elsewhere, and see which conventions explain them."""

import html
from functools import partial

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QHeaderView, QPlainTextEdit

from engine.core.text import tr
from engine.teach.conventions.candidates import Candidates
from engine.teach.conventions.diagnosis import Diagnosis, diagnose
from engine.teach.conventions.pasted import beginning
from gui.binding import AsyncBinding, Request
from gui.history import SettingsStore
from gui.pages.settings import ScalingSettings
from gui.state import Aspect
from gui.theme import GAP, PAD, SMALL_SIZE
from gui.widgets.controls import button, described, label, styled
from gui.widgets.layouts import column, row
from gui.widgets.sheet_table import SheetTable
from gui.workspace import Workspace

# Milliseconds without a key before typed numbers are looked at.
TYPING_PAUSE = 250


class PasteBox(QPlainTextEdit):
    """It takes the beginning of a long paste, which tells as much as a million lines would."""

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        described(self, tr("Numbers from elsewhere"), tr("Of a long paste, only the first lines are taken"))
        self.setPlaceholderText(
            tr("Paste eigenvalues, weights, loadings or scores, just as the other program prints them.")
        )
        face = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        face.setPixelSize(SMALL_SIZE)
        self.setFont(face)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFixedHeight(132)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(beginning(source.text()))


class DiagnosisCard(QFrame):
    def __init__(self, workspace: Workspace, store: SettingsStore[ScalingSettings]) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace, self._store = workspace, store
        self._candidates: Candidates | None = None
        self.found: Diagnosis | None = None
        self.box = PasteBox()
        self.clear = button(tr("Clear"), tr("Empty the box"), self.box.clear, "link")
        self.headline, self.reasons = label("", "heading", wrap=True), label(wrap=True)
        self.reasons.setTextFormat(Qt.TextFormat.RichText)
        self.reasons.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        tip = tr("Make the choices named above, so that Eigenlab gives the pasted numbers")
        self.adopt = button(tr("Use these conventions"), tip, self._adopt, "primary")
        self.table = SheetTable(tr("The pasted numbers beside Eigenlab's"), workspace.runner)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setLayout(
            column(
                row(label(tr("Explain numbers from elsewhere"), "title"), None, self.clear),
                self.box,
                self.headline,
                self.reasons,
                row(self.adopt, None),
                (self.table, 1),
                gap=GAP,
                margin=PAD,
            )
        )
        workspace.changed.connect(self._forget_fits)
        self._binding = AsyncBinding(
            workspace, self, self._request, self._show, partial(self._say, ""), Aspect.RESULT
        )
        self._typing = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._typing.timeout.connect(self._binding.refresh)
        self.box.document().contentsChange.connect(self._edited)
        self.box.textChanged.connect(
            lambda: store.set(tr("pasted numbers"), self, pasted=self.box.toPlainText())
        )
        store.changed.connect(self._follow_text)
        self._follow_text()

    def _follow_text(self) -> None:
        if (pasted := self._store.settings.pasted) != self.box.toPlainText():
            self.box.setPlainText(pasted)

    def _edited(self, position: int, removed: int, added: int) -> None:
        """A paste is looked at straight away, but half a typed number is not."""
        if max(removed, added) > 1:
            self._typing.stop()
            self._binding.refresh()
        else:
            self._typing.start()

    def _forget_fits(self, aspects: Aspect) -> None:
        if aspects & (Aspect.TABLE | Aspect.RECIPE):
            self._candidates = None
            self._binding.drop()
            # It would adopt the recipe of an earlier moment.
            self.adopt.hide()

    def _request(self) -> Request[Diagnosis] | str | None:
        if self._typing.isActive():
            return None
        state, text = self._workspace.state, self.box.toPlainText()
        self.clear.setVisible(bool(text))
        if not text.strip():
            return tr(
                "Eigenlab tries other scalings, divisors, signs and layouts on the open table until it "
                "finds those that give your numbers."
            )
        self._candidates = self._candidates or Candidates(state.table, state.recipe)
        work = partial(diagnose, text, self._candidates, self._workspace.spare_stages())
        return Request(text, work, tr("Trying conventions"))

    def _say(self, headline: str, *reasons: str) -> None:
        self.found = None
        self.headline.setText(headline)
        self.headline.setVisible(bool(headline))
        # Reasons quote the names of columns.
        paragraphs = (f'<p style="margin: 0 0 5px 0">{html.escape(reason)}</p>' for reason in reasons)
        styled(self.reasons, "" if headline else "muted").setText("".join(paragraphs))
        self.reasons.setVisible(bool(reasons))
        self.adopt.hide()
        self.table.show_sheet(None)

    def _show(self, found: Diagnosis) -> None:
        self._say(found.headline, *found.reasons)
        self.found = found
        self.adopt.setVisible(found.recipe is not None)
        self.table.show_sheet(found.sheet)

    def _adopt(self) -> None:
        if self.found and self.found.recipe:
            self._workspace.change(tr("conventions"), recipe=self.found.recipe)
