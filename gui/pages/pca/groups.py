"""What sets a selection apart, making groups, and which columns the components follow."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.core.recipe import Role
from engine.core.reshaping import levels_at, with_column
from engine.core.table import Levels, Table
from engine.core.text import shorten, tr
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import by_column, plain
from engine.present.pca.groups import (
    association_map,
    clustering_method,
    selection_ranking,
    silhouette_chart,
    silhouette_summary,
    with_saved_group,
)
from engine.stats.pca.groups import MOST_CLUSTERS, Silhouettes, clusters, silhouettes
from engine.stats.pca.supplementary import MOST_GROUPS
from engine.stats.prepare.steps.lineage import source_of, source_positions
from gui.binding import ByIdentity, bind_result
from gui.importing.actions import ask_to_join
from gui.pages.pca.views import ViewContext
from gui.plots.bars import BarPlot
from gui.plots.heat_map import HeatMapPlot
from gui.plots.lines import LinePlot
from gui.plots.scores import ScorePlot
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import DropDown
from gui.widgets.controls import Spinner, button, described, label
from gui.widgets.layouts import column, container, row, split, titled

# In pixels: enough to compare seven points, and to leave the scores most of the room.
SILHOUETTE_HEIGHT = 140


class GroupsView(QWidget):
    """The scores, beside the map of batch effects and the contrast of the selected rows."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace = workspace = context.session.workspace
        self.scores = ScorePlot(workspace, arrows=False)
        self._grouping = plain(0)
        self.scores.shown.connect(self._offer_groups)
        self.ranking, self.associations = BarPlot(tr("What sets them apart")), HeatMapPlot(tr("Associations"))
        self.group = DropDown[int | None](tr("Group"), tr("Select the rows of one group"), self._select_group)
        self.group.setMinimumWidth(150)
        self.name = described(
            QLineEdit(placeholderText=tr("Name for a new group"), maxLength=200),
            tr("Name of the group"),
            tr("Selections are saved in one column. An earlier name adds to that group."),
        )
        self.name.returnPressed.connect(self._save)
        self.save = button(
            tr("Save selection"), tr("Keep the selected rows as a group, and colour by it"), self._save
        )
        self.count = Spinner(
            tr("Clusters"), tr("How many clusters k-means makes"), lambda count: self._mark()
        )
        self.count.setSuffix(tr(" clusters"))
        self.count.show_value(3, 2, MOST_CLUSTERS)
        self.cluster = button(tr("Find by k-means"), "", self._cluster)
        self._widths: Silhouettes | None = None
        self.silhouette = LinePlot(
            tr("Silhouette"), lambda _, count, gesture: self.count.setValue(int(count))
        )
        self.silhouette.setFixedHeight(SILHOUETTE_HEIGHT)
        self.advice = label(look="small", wrap=True)
        self.associations.cell_clicked.connect(self._plot_cell)
        joining = tr("Add the columns of a sample sheet, such as the batch, matched by the rows' names")
        join = button(tr("Join details…"), joining, partial(ask_to_join, self, context.session), "link")

        clustering, saving = (
            column(None, self.advice, self.count, self.cluster, gap=TIGHT),
            row((self.name, 1), self.save, gap=TIGHT),
        )
        scores_tip = tr("Draw round some points, or click a group in the legend.")
        left = titled(
            tr("Scores"),
            scores_tip,
            container(
                column((self.scores, 1), row((self.silhouette, 3), (container(clustering), 2)), gap=TIGHT)
            ),
            self.scores.toolbar,
        )
        ranking_tip = tr(
            "Means in original units, ranked by their difference in standard deviations of all the rows. "
            "The rows were chosen by looking, so no p-value would be valid."
        )
        association_tip = tr(
            "The share of each component that another column accounts for. "
            "A high one for a batch, a day or an operator is a batch effect. Click a cell to plot it."
        )
        ranking = container(column((self.ranking, 1), saving, gap=TIGHT))
        right = split(
            Qt.Orientation.Vertical,
            (titled(tr("Components against other columns"), association_tip, self.associations, join), 2),
            (titled(tr("What sets them apart"), ranking_tip, ranking, self.group), 3),
        )
        self.setLayout(row(split(Qt.Orientation.Horizontal, (left, 11), (right, 9))))
        bind_result(
            workspace,
            self.ranking,
            lambda: ByIdentity(workspace.state.selection),
            lambda result, recipe, asked, progress: selection_ranking(result, asked.value, progress),
            self.ranking.show_chart,
            self.ranking.show_nothing,
        )
        bind_result(
            workspace,
            self.associations,
            lambda: None,
            lambda result, recipe, asked, progress: association_map(result, recipe, progress),
            self.associations.show_every_row,
            self.associations.show_nothing,
        )
        bind_result(
            workspace,
            self.silhouette,
            lambda: None,
            lambda result, recipe, asked, progress: silhouettes(result, recipe.seed, progress),
            self._show_widths,
            self._clear_widths,
        )
        workspace.watch(self, Aspect.SELECTION | Aspect.RESULT, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        state, result = self._workspace.state, self._workspace.result_with_rows
        self.save.setEnabled(bool(state.selection.any()))
        self.cluster.setEnabled(result is not None)
        self.group.show_value(None)
        if result:
            described(self.cluster, self.cluster.text(), str(clustering_method(result, state.recipe.seed)))

    def _show_widths(self, widths: Silhouettes) -> None:
        self._widths = widths
        self.advice.setText(silhouette_summary(widths))
        self._mark()

    def _clear_widths(self, reason: str) -> None:
        self._widths = None
        self.advice.clear()
        self.silhouette.show_nothing(reason)

    def _mark(self) -> None:
        if self._widths:
            self.silhouette.show_chart(silhouette_chart(self._widths, self.count.value()))

    def _offer_groups(self, cloud: Cloud) -> None:
        """Offer the groups that colour the plot or, if none do, those of the first column of groups."""
        grouping, counts, result = cloud.colouring, cloud.counts, self._workspace.result
        recipe = self._workspace.fitted_recipe
        if not grouping.names and result and (columns := result.table.with_role(recipe, Role.GROUP)):
            grouping = by_column(columns[0], recipe, cloud.rows)
            counts = grouping.counts()
        self._grouping, names = grouping, grouping.names
        present = np.flatnonzero(counts[: len(names)])[:MOST_GROUPS].tolist()
        titles: dict[int | None, str] = {None: tr("Pick a group…")}
        self.group.offer(titles | {index: shorten(names[index]) for index in present})
        self.group.setEnabled(bool(present))

    def _select_group(self, index: int | None) -> None:
        if index is not None:
            self.scores.select_points(self._grouping.members(index))
            self.group.show_value(index)

    def _plot_cell(self, name: str, component: int) -> None:
        """Colour by that column, and put that component on the Y axis unless it is on show."""
        state, view = self._workspace.state, self._workspace.view
        axes = view.axes if component in view.components else (view.components[0], component)
        if found := next((each for each in state.table.columns if each.name == name), None):
            self._workspace.set_view(tr("colour"), colour_by=found.id, axes=axes)

    def _add(self, step: str, table: Table, column_id: int) -> None:
        state, click = self._workspace.state, object()
        # A selection would fade the very colours that were asked for.
        self._workspace.change(step, click, source=table, selection=np.zeros_like(state.selection))
        self._workspace.set_view(step, click, colour_by=column_id)

    def _save(self) -> None:
        state = self._workspace.state
        if state.selection.any():
            rows = state.selection_in(state.source)
            self._add(tr("save a group"), *with_saved_group(state.source, rows, self.name.text()))
            self.name.clear()
            # In the box, Ctrl+Z would undo the typing instead.
            self.scores.setFocus()

    def _cluster(self) -> None:
        workspace, count = self._workspace, self.count.value()
        if (result := workspace.result) is None:
            return
        seed = workspace.fitted_recipe.seed

        def add(found: Levels) -> None:
            if workspace.is_open and workspace.state.source.row_ids is source_of(result.table).row_ids:
                if (positions := source_positions(result.table)) is not None:
                    found = levels_at(found, positions)
                table = with_column(workspace.state.source, tr("k-means {n}", n=count), found)
                self._add(tr("add clusters"), table, table.columns[-1].id)

        workspace.runner.submit(
            (self, "clusters"),
            lambda progress: clusters(result, count, seed, progress),
            add,
            label=tr("Clustering"),
        )
