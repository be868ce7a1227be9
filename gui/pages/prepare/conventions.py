"""Why do my numbers differ? The diagnosis of pasted numbers, and the conventions of other tools."""

import html
from functools import partial

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QHeaderView, QPlainTextEdit, QPushButton, QWidget

from engine.core.text import tr
from engine.teach.conventions.candidates import CandidateCache
from engine.teach.conventions.diagnosis import Diagnosis, diagnose
from engine.teach.conventions.pasted import truncated
from engine.teach.conventions.presets import PRESETS, ReportedPart, followed_tool, reported, traits
from gui.binding import AsyncBinding, Request, bind_result
from gui.history import SettingsStore
from gui.pages.settings import PrepareSettings
from gui.state import Aspect
from gui.theme import GAP, PAD, SMALL_SIZE, TIGHT, fixed_font
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import ElidedLabel, button, described, label, set_optional_text, styled
from gui.widgets.expression_edit import TYPING_PAUSE
from gui.widgets.layouts import card, column, row
from gui.widgets.sortable_table import ResultTableView
from gui.workspace import Workspace


class PasteBox(QPlainTextEdit):
    """A text box that keeps only the first lines of a long paste, which are all that is compared."""

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        described(self, tr("Numbers from elsewhere"), tr("Of a long paste, only the first lines are taken"))
        self.setPlaceholderText(
            tr("Paste eigenvalues, weights, loadings or scores, just as the other program prints them.")
        )
        self.setFont(fixed_font(SMALL_SIZE))
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFixedHeight(132)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(truncated(source.text()))


class DiagnosisCard(QFrame):
    """Takes numbers from another program, and shows which conventions explain them."""

    def __init__(self, workspace: Workspace, store: SettingsStore[PrepareSettings]) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace, self._store = workspace, store
        self._candidates: CandidateCache | None = None
        self.found: Diagnosis | None = None
        self.box = PasteBox()
        self.clear = button(tr("Clear"), tr("Empty the box"), self.box.clear, "link")
        self.headline, self.reasons = label("", "heading", wrap=True), label(wrap=True)
        self.reasons.setTextFormat(Qt.TextFormat.RichText)
        self.reasons.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        tip = tr("Make the choices named above, so that Eigenlab gives the pasted numbers")
        self.adopt = button(tr("Use these conventions"), tip, self._adopt, "primary")
        self.table = ResultTableView(tr("The pasted numbers beside Eigenlab's"), workspace.runner)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        title = row(label(tr("Explain numbers from elsewhere"), "title"), None, self.clear)
        parts = self.box, self.headline, self.reasons, row(self.adopt, None)
        self.setLayout(column(title, *parts, (self.table, 1), gap=GAP, margin=PAD))
        workspace.changed.connect(self._forget_fits)
        self._binding = AsyncBinding(
            workspace, self, self._request, self._show, partial(self._show_text, ""), Aspect.RESULT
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
            # It would adopt the recipe of an outdated diagnosis.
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
        self._candidates = self._candidates or CandidateCache(state.table, state.recipe)
        work = partial(diagnose, text, self._candidates, self._workspace.spare_stages())
        return Request(text, work, tr("Trying conventions"))

    def _show_text(self, headline: str, *reasons: str) -> None:
        self.found = None
        set_optional_text(self.headline, headline)
        # Reasons quote the names of columns.
        paragraphs = (f'<p style="margin: 0 0 5px 0">{html.escape(reason)}</p>' for reason in reasons)
        set_optional_text(styled(self.reasons, "" if headline else "muted"), "".join(paragraphs))
        self.adopt.hide()
        self.table.show_table(None)

    def _show(self, found: Diagnosis) -> None:
        self._show_text(found.headline, *found.reasons)
        self.found = found
        self.adopt.setVisible(found.recipe is not None)
        self.table.show_table(found.sheet)

    def _adopt(self) -> None:
        if self.found and self.found.recipe:
            self._workspace.change(tr("conventions"), recipe=self.found.recipe)


class ToolsView(QWidget):
    """The conventions of other programs, and the PCA as the chosen one would report it."""

    def __init__(self, workspace: Workspace, store: SettingsStore[PrepareSettings]) -> None:
        super().__init__()
        self._workspace, self._store = workspace, store
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP)
        headings = [
            (tr("SD"), tr("What standard deviations divide by")),
            (tr("Cov."), tr("What covariances, and so eigenvalues, divide by")),
            (tr("Positive"), tr("What the sign of each component makes positive")),
            (tr("“Loadings”"), tr("What the word means there: the unit eigenvectors w, or w times √λ")),
        ]
        for place, (title, tip) in enumerate(headings, 1):
            grid.addWidget(described(ElidedLabel(title, "muted"), title, tip), 0, place)
        self.buttons: dict[str, QPushButton] = {}
        for line, (key, preset) in enumerate(PRESETS.items(), 1):
            tip = tr("Use the divisors, signs and loadings of {tool} on every page", tool=preset.title)
            self.buttons[key] = made = button(str(preset.title), tip, partial(self._adopt, key), "option")
            made.setCheckable(True)
            grid.addWidget(made, line, 0)
            for place, trait in enumerate(traits(preset), 1):
                grid.addWidget(ElidedLabel(trait), line, place)
        grid.setVerticalSpacing(3)
        self.remark = label("", "muted", wrap=True)
        self.remark.setMinimumHeight(2 * self.remark.fontMetrics().height())

        self.heading = ElidedLabel("", "heading")
        self.parts = SegmentedControl[ReportedPart](
            tr("Numbers"),
            {
                "eigenvalues": (tr("Eigenvalues"), tr("The variance along each component")),
                "loadings": (tr("Loadings"), tr("What these conventions call loadings")),
                "scores": (tr("Scores"), tr("The rows on the kept components")),
            },
            lambda part: self._binding.refresh(),
        )
        self.table = ResultTableView(tr("Reported values"), workspace.runner)
        heading = row((self.heading, 1), self.parts)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        tools = card(label(tr("Match another tool"), "title"), grid, self.remark, gap=GAP, margin=PAD)
        self.setLayout(column(tools, (card(heading, (self.table, 1)), 1)))
        self._binding = bind_result(
            workspace,
            self,
            lambda: (self.parts.value, self.followed()),
            lambda result, recipe, asked, progress: reported(result, recipe, *asked, progress),
            self.table.show_table,
            lambda message: self.table.show_table(None),
        )
        store.changed.connect(
            workspace.watch(self, Aspect.RECIPE, lambda aspects: self._refresh()).invalidate
        )

    def followed(self) -> str | None:
        """The tool whose conventions are in force: the chosen one if it is among them."""
        return followed_tool(self._workspace.state.recipe, self._store.settings.tool)

    def _adopt(self, tool: str) -> None:
        self._store.set(tr("conventions"), click := object(), tool=tool)
        # A sign flipped by hand would hide the tool's own rule.
        recipe = PRESETS[tool].applied_to(self._workspace.state.recipe).changed(flipped=())
        self._workspace.change(tr("conventions"), click, recipe=recipe)
        self._refresh()

    def _refresh(self) -> None:
        followed = self.followed()
        for key, made in self.buttons.items():
            made.setChecked(key == followed)
        if followed:
            self.heading.setText(tr("As in {tool}", tool=PRESETS[followed].title))
            self.remark.setText(str(PRESETS[followed].remark))
        else:
            self.heading.setText(tr("Under your conventions"))
            self.remark.setText(tr("The current conventions match none of these tools."))
        self._binding.refresh()
