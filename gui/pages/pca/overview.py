"""The first view of a PCA: the biplot, the scree plot and the weights."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.core.text import tr
from engine.present.pca.plots import weights_chart
from engine.present.pca.verdicts import meaning, suggestion
from gui.pages.pca.views import Surroundings
from gui.plots.bars import BarPlot
from gui.plots.follower import Follower
from gui.plots.scores import ScorePlot
from gui.plots.scree import ScreePlot
from gui.widgets.controls import button, described
from gui.widgets.layouts import row, split, titled


class Overview(QWidget):
    def __init__(self, around: Surroundings) -> None:
        super().__init__()
        workspace, self._judge = around.session.workspace, around.judge
        self.scores, self.scree, self.weights = (
            ScorePlot(workspace),
            ScreePlot(workspace),
            BarPlot(tr("Weights")),
        )
        Follower(
            workspace,
            self.weights,
            lambda state: state.view.components,
            lambda result, recipe, asked, progress: weights_chart(result.model, asked),
            self.weights.show_chart,
            # The score plot beside it gives the reason.
            lambda reason: self.weights.show_nothing(""),
            essence=lambda result, recipe: result.model.eigenvectors,
        )
        self.suggestion = button("", "", lambda: around.show_view("trust"), "link")

        scores_tip = tr("Each point is a row, placed by its scores on the components shown.")
        scree_tip = tr(
            "Bars: each component's share of the variance. "
            "Lines: the running total, and what noise reaches. Drag the cut."
        )
        weights_tip = tr("Unit eigenvectors: how much of each scaled variable goes into a component.")
        beside = split(
            Qt.Orientation.Vertical,
            (titled(tr("Variance explained"), scree_tip, self.scree, self.suggestion), 1),
            (titled(tr("Weights"), weights_tip, self.weights), 1),
        )
        scores = titled(tr("Scores"), scores_tip, self.scores, self.scores.toolbar)
        self.setLayout(row(split(Qt.Orientation.Horizontal, (scores, 13), (beside, 7))))
        self._judge.serve(self)
        self._judge.changed.connect(self._show_trust)
        self._show_trust()

    def _show_trust(self) -> None:
        trust = self._judge.trust
        self.scree.show_trust(trust, self._judge.verdicts)
        # It keeps its place while it is blank, so that the plot does not jump.
        self.suggestion.setText(str(suggestion(trust)) if trust else "")
        self.suggestion.setEnabled(trust is not None)
        tip = tr("By parallel analysis. Click for the other rules, and how far to trust each component.")
        described(
            self.suggestion,
            self.suggestion.text() or tr("Suggested count"),
            f"{meaning(trust)} {tip}" if trust else tip,
        )
