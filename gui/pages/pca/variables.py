"""What the components mean: the correlation circle, the correlations, and the weights or loadings."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import tr
from engine.present.charts.chart import Chart
from engine.present.pca.summary import contrast_sentences
from engine.present.pca.variables import (
    Coefficients,
    coefficients,
    correlation_circle,
    correlation_map,
    with_score_columns,
)
from engine.stats.pca.model import component_name
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import with_name
from gui.binding import bind_result
from gui.pages.pca.views import ViewContext
from gui.plots.cloud_plot import CloudPlot
from gui.plots.heat_map import HeatMapPlot
from gui.plots.registry import ChartView
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import button, described, label
from gui.widgets.layouts import card, column, container, row, scrolling, split
from gui.widgets.matrix_editor import CommitLineEdit
from gui.widgets.sortable_table import ResultTableView

Drawn = tuple[Coefficients, Chart]
# More sentences than this would crowd out the loadings.
DESCRIBED = 5
# A longer name would not fit on an axis.
LONGEST_NAME = 60


class VariablesView(QWidget):
    """The correlation circle or matrix, beside the weights or loadings."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace = context.session.workspace
        halves = split(Qt.Orientation.Horizontal, (self._pictures(), 11), (self._coefficients(), 9))
        self.setLayout(row(halves))
        self._workspace.watch(self, Aspect.VIEW | Aspect.RECIPE | Aspect.RESULT, self._refresh)

    def _pictures(self) -> QWidget:
        workspace = self._workspace
        self.picture = SegmentedControl[Literal["circle", "correlations"]](
            tr("Picture"),
            {
                "circle": (
                    tr("Correlation circle"),
                    tr(
                        "Each variable's correlation with the two components. "
                        "Near the rim, they explain all of its variance."
                    ),
                ),
                "correlations": (
                    tr("Correlations"),
                    tr("Pearson's r between the variables as they enter the fit"),
                ),
            },
            lambda key: workspace.set_view(tr("picture"), variables_as=key),
        )
        self.circle, self.correlations = (
            CloudPlot(tr("Correlation circle"), workspace),
            HeatMapPlot(tr("Correlations")),
        )
        # It has no rows to select.
        self.circle.tools.show_value("pan")
        self.circle.tools.hide()
        self._picture_stack = QStackedWidget()
        for plot in (self.circle, self.correlations):
            self._picture_stack.addWidget(plot)
        bind_result(
            workspace,
            self.circle,
            lambda: (workspace.view.components, workspace.view.arrows),
            lambda result, recipe, asked, progress: correlation_circle(result, recipe, *asked, progress),
            self.circle.show_chart,
            self.circle.show_nothing,
        )
        bind_result(
            workspace,
            self.correlations,
            lambda: None,
            lambda result, recipe, asked, progress: correlation_map(result),
            self.correlations.show_chart,
            self.correlations.show_nothing,
        )
        return card(row(self.picture, None, self.circle.toolbar), (self._picture_stack, 1))

    def _coefficients(self) -> QWidget:
        workspace = self._workspace
        self.kind = SegmentedControl[Literal["weights", "loadings"]](
            tr("Coefficients"),
            {
                "weights": (tr("Weights"), tr("The unit eigenvectors")),
                "loadings": (tr("Loadings"), tr("The weights times the square root of the eigenvalue")),
            },
            lambda key: workspace.set_view(tr("weights or loadings"), coefficients=key),
        )
        self.rotation = DropDown[str](
            tr("Rotation"),
            tr(
                "Rotate the kept loadings so that each variable belongs to few components. "
                "Oblimin lets the components correlate."
            ),
            self._rotate,
            {"": tr("Unrotated"), "varimax": tr("Varimax"), "oblimin": tr("Oblimin")},
        )
        self.meaning = label(look="small", wrap=True)
        self.meaning.setIndent(TIGHT)
        self.drawing = ChartView(tr("Weights or loadings"))
        self.table = ResultTableView(tr("Weights or loadings"), workspace.runner)
        copy = self.table.copy_button()
        both = split(Qt.Orientation.Vertical, (scrolling(column(self.drawing)), 5), (self.table, 2))
        bind_result(workspace, both, lambda: workspace.view.coefficients, _draw, self._show, self._refuse)
        return card(row(self.kind, self.rotation, copy), self._naming(), self.meaning, (both, 1))

    def _naming(self) -> QWidget:
        self._named = 0
        self.component = DropDown[int](tr("Component"), tr("The component to name"), self._choose_component)
        self.name = described(
            CommitLineEdit(),
            tr("Name of the component"),
            tr("The name goes on every axis and export. Enter moves on to the next component."),
        )
        self.name.setPlaceholderText(tr("Name it"))
        self.name.setMaxLength(LONGEST_NAME)
        self.name.entered.connect(self._name)
        # Queued, since Qt reports the key before the finished text.
        self.name.returnPressed.connect(self._next_component, Qt.ConnectionType.QueuedConnection)
        self.add_scores = button(
            tr("Add scores"),
            tr("Add the kept components' scores to the table, as supplementary columns"),
            self._add_scores,
        )
        return container(row(self.component, (self.name, 1), self.add_scores))

    def _choose_component(self, component: int) -> None:
        self._named = component
        self._show_name()

    def _next_component(self) -> None:
        self._choose_component(self._named + 1)
        self.name.selectAll()

    def _show_name(self) -> None:
        result = self._workspace.result
        self.name.setEnabled(result is not None)
        self.add_scores.setEnabled(self._workspace.result_with_rows is not None)
        if result is None:
            return
        model, rotated = result.model, result.model.rotation is not None
        self._named %= model.kept
        self.component.offer({index: component_name(index, rotated) for index in range(model.kept)})
        self.component.show_value(self._named)
        if not self.name.isModified():
            given = model.names.get((self._named, rotated))
            self.name.show_text(given.text if given else "")

    def _name(self, text: str) -> None:
        workspace = self._workspace
        if result := workspace.result:
            recipe = with_name(workspace.state.recipe, result.model, self._named, text)
            workspace.change(tr("name a component"), recipe=recipe)

    def _add_scores(self) -> None:
        workspace, state = self._workspace, self._workspace.state
        if (result := workspace.result_with_rows) is None:
            return

        def add(made: tuple[Table, Recipe]) -> None:
            if workspace.result is result and not workspace.fit_lags:
                workspace.replace_table(tr("add scores"), made[0], recipe=made[1])

        workspace.runner.submit(
            (self, "scores"), lambda progress: with_score_columns(result, state.recipe), add
        )

    def _rotate(self, name: str) -> None:
        self._workspace.set_recipe(tr("rotation"), click := object(), rotation=name)
        if name:
            self._workspace.set_view(tr("rotation"), click, coefficients="loadings")

    def _refresh(self, aspects: Aspect) -> None:
        state = self._workspace.state
        on_circle = self._workspace.view.variables_as == "circle"
        self.picture.show_value(self._workspace.view.variables_as)
        self._picture_stack.setCurrentWidget(self.circle if on_circle else self.correlations)
        self.circle.toolbar.setVisible(on_circle)
        self.kind.show_value(self._workspace.view.coefficients)
        self.rotation.show_value(state.recipe.rotation)
        self._show_name()

    def _show(self, drawn: Drawn) -> None:
        found, chart = drawn
        sentences = contrast_sentences(found.variables, found.components[:DESCRIBED], found.values)
        self.meaning.setText("\n".join([found.meaning, *sentences]))
        self.table.show_table(found.sheet())
        self.drawing.show_chart(chart)
        plot = self.drawing.plot
        self.drawing.setMinimumHeight(plot.height_for_names() if isinstance(plot, HeatMapPlot) else 0)

    def _refuse(self, reason: str) -> None:
        self.meaning.clear()
        self.table.show_table(None)
        self.drawing.show_nothing(reason)


def _draw(result: PcaResult, recipe: Recipe, kind: str, progress: Progress) -> Drawn:
    found = coefficients(result.model, recipe, kind == "loadings")
    return found, found.chart()
