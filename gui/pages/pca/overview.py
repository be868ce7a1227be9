"""The first tab of the PCA page."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from engine.core.text import tr, trn
from engine.present.conventions import kept_rule
from engine.present.pca.biplot import shown_components
from engine.present.pca.variables import weights_chart
from engine.present.pca.verdicts import finding, meaning
from engine.stats.pca.solution import Solution
from gui.binding import bind_result
from gui.pages.pca.stability import ScreePlot, keep_components, kept_components
from gui.pages.pca.views import ViewContext
from gui.plots.registry import ChartView
from gui.plots.scores import ScorePlot
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.controls import button, described, label
from gui.widgets.layouts import column, container, row, split, titled


class Overview(QWidget):
    """The biplot, beside the scree plot and the weights."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace, self._assessment = (workspace := context.session.workspace), context.assessment
        self.scores, self.scree, self.weights = (
            ScorePlot(workspace),
            ScreePlot(workspace, context.assessment),
            ChartView(tr("Weights")),
        )
        bind_result(
            workspace,
            self.weights,
            lambda: workspace.view.components,
            lambda result, recipe, asked, progress: weights_chart(result.model, asked),
            self.weights.show_chart,
            # The score plot beside it gives the reason.
            lambda reason: self.weights.show_nothing(""),
            depends_on=lambda result, recipe: (
                result.model.eigenvectors,
                result.model.rotation,
                result.model.names,
            ),
        )
        self.suggestion = button("", "", lambda: context.show_view("trust"), "link")
        self.kept = label(look="small", wrap=True)
        self.kept.setIndent(TIGHT)
        self.adopt = button(
            "", tr("Keep as many components as parallel analysis suggests"), self._adopt, "link"
        )
        scree = container(column((self.scree, 1), row((self.kept, 1), self.adopt, gap=TIGHT), gap=0))

        scores_tip = tr("Each point is a row, placed by its scores on the components shown.")
        scree_tip = tr(
            "Bars: each component's share of the variance. "
            "Lines: the cumulative share, and what noise reaches. Drag the cut."
        )
        self._weights_card = titled("", "", self.weights)
        beside = split(
            Qt.Orientation.Vertical,
            (titled(tr("Variance explained"), scree_tip, scree, self.suggestion), 4),
            (self._weights_card, 3),
        )
        scores = titled(tr("Scores"), scores_tip, self.scores, self.scores.toolbar)
        self.setLayout(row(split(Qt.Orientation.Horizontal, (scores, 13), (beside, 7))))
        self._assessment.changed.connect(self._show_stability)
        self._assessment.watch(self, Aspect.RESULT, self._show_kept)
        self._show_stability()
        workspace.watch(self, Aspect.RESULT | Aspect.VIEW, lambda aspects: self._title_weights())

    def _title_weights(self) -> None:
        title = tr("Weights")
        tip = tr("Unit eigenvectors: how much of each scaled variable goes into a component.")
        if (result := self._workspace.result) and Solution(result.model).any_rotated(
            shown_components(result.model, self._workspace.view.components)
        ):
            title = tr("Loadings")
            tip = tr("Rotated loadings: how much of each component goes into a scaled variable.")
        heading = self._weights_card.findChildren(QLabel, options=Qt.FindChildOption.FindDirectChildrenOnly)[
            0
        ]
        described(heading, title, tip).setText(title)

    def _show_stability(self) -> None:
        stability = self._assessment.stability
        # It keeps its place while it is blank, so that the plot does not jump.
        text = str(finding(stability)) if stability else ""
        if stability and stability.suggested and stability.dependence.on_changes:
            # The whole finding would widen the card, at the cost of the score plot.
            text = trn("Changes: {n:,} beats noise", "Changes: {n:,} beat noise", stability.suggested)
        self.suggestion.setText(text)
        self.suggestion.setEnabled(stability is not None)
        tip = tr("Click for the other rules, and how far to trust each component.")
        described(
            self.suggestion,
            self.suggestion.text() or tr("Suggested count"),
            f"{meaning(stability)} {tip}" if stability else tip,
        )

    def _show_kept(self) -> None:
        """Say which rule gave the count in use, and offer that of parallel analysis where it differs."""
        result, stability = self._workspace.result, self._assessment.stability
        lines = [kept_rule(result.model, self._workspace.fitted_recipe)] if result else []
        suggested = (stability.suggested or 0) if result and stability else 0
        if suggested:
            lines.append(tr("Parallel analysis suggests {n:,}.", n=suggested))
        self.kept.setText(" ".join(lines))
        self.adopt.setText(tr("Keep {n:,}", n=suggested))
        self.adopt.setAccessibleName(self.adopt.text())
        self.adopt.setVisible(suggested > 0 and suggested != kept_components(self._workspace))

    def _adopt(self) -> None:
        if (stability := self._assessment.stability) and stability.suggested:
            keep_components(self._workspace, stability.suggested)
