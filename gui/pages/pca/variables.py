"""What the components mean: the correlation circle, the correlations, and the weights or loadings."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.present.charts.chart import Chart
from engine.present.pca.summary import contrast_sentences
from engine.present.pca.variables import Coefficients, coefficients, correlation_circle, correlation_map
from engine.stats.pca.result import PcaResult
from gui.binding import bind_result
from gui.pages.pca.views import ViewContext
from gui.plots.cloud_plot import CloudPlot
from gui.plots.heat_map import HeatMapPlot
from gui.plots.registry import ChartView
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import label
from gui.widgets.layouts import card, row, split
from gui.widgets.sortable_table import ResultTableView

Drawn = tuple[Coefficients, Chart]
# More sentences than this would crowd out the loadings.
DESCRIBED = 5


class VariablesView(QWidget):
    """The correlation circle or matrix, beside the weights or loadings."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace = context.session.workspace
        halves = split(Qt.Orientation.Horizontal, (self._pictures(), 11), (self._coefficients(), 9))
        self.setLayout(row(halves))
        self._workspace.watch(self, Aspect.VIEW | Aspect.RECIPE, self._refresh)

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
        both = split(Qt.Orientation.Vertical, (self.drawing, 4), (self.table, 3))
        bind_result(workspace, both, lambda: workspace.view.coefficients, _draw, self._show, self._refuse)
        return card(row(self.kind, self.rotation, copy), self.meaning, (both, 1))

    def _rotate(self, name: str) -> None:
        self._workspace.set_recipe(
            tr("rotation"), click := object(), varimax=name == "varimax", oblimin=name == "oblimin"
        )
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

    def _show(self, drawn: Drawn) -> None:
        found, chart = drawn
        sentences = contrast_sentences(found.variables, found.components[:DESCRIBED], found.values)
        self.meaning.setText("\n".join([found.meaning, *sentences]))
        self.table.show_table(found.sheet())
        self.drawing.show_chart(chart)

    def _refuse(self, reason: str) -> None:
        self.meaning.clear()
        self.table.show_table(None)
        self.drawing.show_nothing(reason)


def _draw(result: PcaResult, recipe: Recipe, kind: str, progress: Progress) -> Drawn:
    found = coefficients(result.model, recipe, kind == "loadings", progress)
    return found, found.chart()
