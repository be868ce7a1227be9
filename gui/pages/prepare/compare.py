"""The PCA under each scaling, side by side. A click adopts one."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress, portion
from engine.core.text import Text, tr
from engine.stats.pca.analysis import Stages
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.comparison import (
    COMPARED,
    FEW_VARIABLES,
    ScalingComparison,
    ScalingResult,
    units_verdict,
)
from gui.binding import AsyncBinding, Request
from gui.plots.bars import LOWEST_ROW, BarPlot
from gui.plots.cloud_view import CloudView
from gui.plots.listing import HEADING
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, described, label, styled
from gui.widgets.layouts import card, column, row
from gui.workspace import Workspace


class ClickableScorePlot(CloudView):
    """A score plot that can be chosen with a click or a key."""

    chosen = Signal()

    def __init__(self, scaling: Text) -> None:
        super().__init__(tr("Score plot"))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._scaling = scaling

    def figure_note(self) -> str:
        return tr("Scaling in this figure: {scaling}.", scaling=self._scaling)

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit()
        else:
            event.ignore()


class ScalingCard(QFrame):
    """The score plot and PC1 weights under one scaling. A click applies that scaling."""

    def __init__(self, workspace: Workspace, scaling: str) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace, self.scaling, rule = workspace, scaling, SCALINGS[scaling]
        self.title = described(ElidedLabel(str(rule.title), "title"), str(rule.title), str(rule.explanation))
        self.share = ElidedLabel("", "muted")
        self.use = button(tr("Use this"), tr("Use this scaling on every page"), self._adopt, "link")
        self.in_use = label(tr("In use"), "badge")
        self.plot = ClickableScorePlot(rule.title)
        self.ranking = BarPlot(tr("Weight in PC1 and share of the variance"))
        heading = column(row((self.title, 1), self.use, self.in_use), self.share, gap=0)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        # So that the cards are alike, whichever is in use and whatever they hold.
        for part in (self.title, self.use, self.in_use):
            part.setFixedHeight(24)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(column(heading, (self.plot, 5), (self.ranking, 2), gap=TIGHT, margin=GAP))
        self.plot.chosen.connect(self._adopt)
        self.show_result(None)

    def show_result(self, fitted: ScalingResult | InputError | None) -> None:
        """None stands for one that is on its way."""
        if isinstance(fitted, ScalingResult):
            self.share.setText(tr("PC1 explains {share:.2%}", share=fitted.model.explained[0]))
            self.plot.show_chart(fitted.cloud)
            self.ranking.show_chart(fitted.ranking)
            # A few are listed in the table's order, so the strongest may be the last.
            count = len(fitted.ranking.names)
            self.ranking.setMinimumHeight(HEADING + LOWEST_ROW * (count if count <= FEW_VARIABLES else 3))
        else:
            self.share.setText("")
            self.plot.show_nothing(str(fitted or " "))
            self.ranking.show_nothing(" ")

    def show_use(self) -> None:
        in_use = self._workspace.state.recipe.scaling == self.scaling
        styled(self, "chosen" if in_use else "card")
        self.use.setVisible(not in_use)
        self.in_use.setVisible(in_use)

    def show_selection(self) -> None:
        selection = self._workspace.state.selection
        # The cloud may still belong to a longer table.
        if (cloud := self.plot.chart) and cloud.rows[-1] < len(selection):
            self.plot.show_selection(selection)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._adopt()

    def _adopt(self) -> None:
        self._workspace.set_recipe(tr("scaling"), scaling=self.scaling)


class CompareView(QWidget):
    """A card for each scaling, under the verdict on whether units dominate."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._comparison: ScalingComparison | None = None
        self._asked: object = None
        self._waiting: list[ScalingCard] = []
        self._stages: Stages | None = None
        self.cards = [ScalingCard(workspace, scaling) for scaling in COMPARED]
        self._row = row(*((part, 1) for part in self.cards))
        self.verdict = label(wrap=True)
        hint = tr("Signs are aligned with those of z-scores. An axis named −PC is mirrored for that.")
        verdict = card(self.verdict, label(hint, "small"), gap=2, margin=PAD - 2)
        self.setLayout(column(verdict, (self._row, 1)))
        workspace.watch(self, Aspect.RECIPE | Aspect.SELECTION, self._mark_cards)
        self._binding = AsyncBinding(workspace, self, self._request, self._show, self._clear)
        self._clear("")

    def _clear(self, message: str) -> None:
        if self._binding.problem:
            self._show(self._binding.problem)
            return
        self._comparison = self._asked = self._stages = None
        for part in self.cards:
            part.show_result(None)
        styled(self.verdict, "").setText(message)

    def _mark_cards(self, aspects: Aspect) -> None:
        for part in self.cards:
            part.show_use()
            if Aspect.SELECTION in aspects:
                part.show_selection()

    def _request(self) -> Request[ScalingResult] | None:
        """One card after another, so that none waits for a slower fit and they are not all drawn at once."""
        state = self._workspace.state
        # Once the workspace has its own fit, the table is prepared for the others too.
        if self._workspace.fit_lags:
            return None
        if self._comparison is None or not self._comparison.is_of(state.table, state.recipe):
            self._comparison = ScalingComparison(state.table, state.recipe)
        comparison, in_use, colour_by = self._comparison, state.recipe.scaling, self._workspace.view.colour_by
        if (asked := (comparison, {*COMPARED, in_use}, colour_by)) != self._asked:
            self._asked, self._stages = asked, self._workspace.spare_stages()
            self._lay_cards(in_use)
            # The one in use comes first, while the stages still hold its fit.
            self._waiting = sorted(self.cards, key=lambda part: part.scaling != in_use)
        if (stages := self._stages) is None:
            return None
        scaling, count, done = self._waiting[0].scaling, len(self.cards), len(self.cards) - len(self._waiting)

        def work(progress: Progress) -> ScalingResult:
            return comparison.fitted(
                scaling, colour_by, stages, portion(progress, done / count, (done + 1) / count)
            )

        return Request((asked, scaling), work, tr("Comparing scalings"))

    def _lay_cards(self, in_use: str) -> None:
        """A scaling that is none of the usual three has a card for as long as it is in use."""
        if self.cards[-1].scaling not in (*COMPARED, in_use):
            self.cards[-1].hide()
            self.cards.pop().deleteLater()
        if in_use not in (part.scaling for part in self.cards):
            self.cards.append(ScalingCard(self._workspace, in_use))
            self._row.addWidget(self.cards[-1], 1)
            self.cards[-1].show_use()

    def _show(self, fitted: ScalingResult | InputError) -> None:
        part = self._waiting.pop(0)
        part.show_result(fitted)
        part.show_selection()
        if part.scaling == "center":
            warn, text = (
                units_verdict(fitted.model) if isinstance(fitted, ScalingResult) else (True, str(fitted))
            )
            styled(self.verdict, "caution" if warn else "").setText(text)
        if not self._waiting:
            self._stages = None
