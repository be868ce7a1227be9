"""The PCA page: scores, scree plot, weights and the selected rows, all linked."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.pca.cells import Grid, make_grid
from engine.pca.plots import shown_components
from engine.text import tr
from gui.pages.pca.controls import PcaControls
from gui.plots.scores import ScorePlot
from gui.plots.scree import ScreePlot
from gui.plots.weights import WeightsPlot
from gui.session import Session
from gui.widgets.data_table import DataTable
from gui.widgets.layouts import card, row, split, titled
from gui.widgets.selection_bar import SelectionBar


class PcaPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._workspace = workspace = session.workspace
        self.scores, self.scree, self.weights = (
            ScorePlot(workspace),
            ScreePlot(workspace),
            WeightsPlot(workspace),
        )
        self.table = DataTable(workspace, self._grid, only_selected=True)
        self.selection = SelectionBar(workspace, self.table.copy)
        self.controls = PcaControls(workspace)

        scores_tip = tr("Each point is a row, placed by its scores on the components shown.")
        scree_tip = tr("Bars: each component's share of the variance. Line: the running total. Drag the cut.")
        weights_tip = tr("Unit eigenvectors: how much of each scaled variable goes into a component.")
        beside = split(
            Qt.Orientation.Vertical,
            (titled(tr("Variance explained"), scree_tip, self.scree), 1),
            (titled(tr("Weights"), weights_tip, self.weights), 1),
        )
        scores = titled(tr("Scores"), scores_tip, self.scores, self.scores.toolbar)
        plots = split(Qt.Orientation.Horizontal, (scores, 13), (beside, 7))
        views = split(Qt.Orientation.Vertical, (plots, 11), (card(self.selection, (self.table, 1), gap=0), 4))
        self.setLayout(row((views, 1), self.controls))

    def _grid(self) -> Grid:
        workspace = self._workspace
        state, result = workspace.state, workspace.result
        components = shown_components(result.model, state.view.components) if result else []
        return make_grid(state.table, workspace.fitted_recipe, result, "scores", components)
