"""Each variable before and after scaling, with the constants that take it from one to the other."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from engine.core.arrays import Indices, Mask
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import shorten, tr
from engine.present.charts.lines import LineChart
from engine.present.charts.variables import BoxChart, Histogram
from engine.stats.pca.result import PcaResult
from engine.teach.conventions.distributions import (
    FiveNumberSummary,
    ScaledVariable,
    constants_table,
    five_number_summary,
    scaled_variable,
    spectra_of,
    variable_index,
)
from gui.binding import ByIdentity, bind_result
from gui.history import SettingsStore
from gui.pages.settings import PrepareSettings
from gui.plots.boxes import BoxPlot
from gui.plots.histogram import HistogramPlot
from gui.plots.lines import LinePlot
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.controls import ElidedLabel
from gui.widgets.formula import Formula
from gui.widgets.layouts import card, column, container, evenly, split, titled
from gui.widgets.sortable_table import ResultTableView
from gui.workspace import Workspace


class DistributionsView(QWidget):
    """Box plots and histograms before and after scaling, and the fitted constants."""

    def __init__(self, workspace: Workspace, store: SettingsStore[PrepareSettings]) -> None:
        super().__init__()
        self._store = store
        self._boxes: FiveNumberSummary | None = None
        self.boxes = (
            BoxPlot(tr("Variables before scaling"), True),
            BoxPlot(tr("Variables after scaling"), True),
        )
        # They take the place of the boxes when the rows are spectra.
        self.spectra = LinePlot(tr("Spectra before scaling")), LinePlot(tr("Spectra after scaling"))
        self.histograms = HistogramPlot(tr("Histogram")), HistogramPlot(tr("Histogram"))
        self.titles = ElidedLabel("", "heading"), ElidedLabel("", "heading")
        self.summaries = ElidedLabel("", "muted"), ElidedLabel("", "muted")
        self.constants = ResultTableView(tr("Fitted constants"), workspace.runner)
        self.constants.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.formula = Formula(tr("The scaling of this variable"), 16, fitting=True, centred=True)

        tip = tr("A box runs between the quartiles, and its whiskers to the extremes. Spectra are curves.")
        sides = []
        for side, title in enumerate([tr("Before"), tr("After")]):
            heading = column(self.titles[side], self.summaries[side], gap=0)
            heading.setContentsMargins(TIGHT, 0, 0, 0)
            below = card(heading, (self.histograms[side], 1))
            sides.append((titled(title, tip, container(column(self.boxes[side], self.spectra[side]))), below))
        tip = tr("What is subtracted from each variable, and what divides it. Ctrl+C copies every digit.")
        worked = tr("The formula with its constants, and what it makes of the first row used.")
        bottom = (
            titled(tr("Fitted constants"), tip, self.constants),
            titled(tr("With the values substituted"), worked, self.formula),
        )
        lines = zip(map(evenly, [*zip(*sides, strict=True), bottom]), (7, 4, 4), strict=True)
        self.setLayout(column(split(Qt.Orientation.Vertical, *lines)))

        for plot in self.boxes:
            plot.picked.connect(self._pick)
            for other in self.boxes:
                plot.scrolled.connect(other.scroll_to)
        self._show_spectra([])
        self.constants.rows_chosen.connect(self._pick_row)
        bind_result(
            workspace,
            self,
            lambda: None,
            lambda result, recipe, _, progress: (
                five_number_summary(result, self._boxes, progress),
                recipe,
                spectra_of(result),
            ),
            self._show_boxes,
            self._show_nothing,
            depends_on=lambda result, recipe: result.model.scaler,
        )
        self._binding = bind_result(
            workspace,
            self,
            lambda: (store.settings.variable, ByIdentity(workspace.state.selection)),
            _scaled_variable,
            self._show_variable,
            self._show_no_variable,
        )
        store.changed.connect(self._binding.refresh)
        self._highlight = workspace.watch(self, Aspect(0), lambda aspects: self._highlight_variable())
        store.changed.connect(self._highlight.invalidate)

    def _highlight_variable(self) -> None:
        if self._boxes:
            place = variable_index(self._boxes.result, self._store.settings.variable)
            for plot in self.boxes:
                plot.show_chosen(place)
            self.constants.highlight(np.arange(len(self.constants.shown)) == place)
            shown_at = int(np.flatnonzero(self.constants.cells.rows == place)[0])
            self.constants.scrollTo(self.constants.cells.index(shown_at, 0))

    def _pick(self, place: int) -> None:
        if self._boxes:
            self._store.set(tr("variables shown"), self, variable=self._boxes.result.model.feature_ids[place])

    def _pick_row(self, rows: Indices) -> None:
        if len(rows) == 1:
            self._pick(int(rows[0]))

    def _show_boxes(self, found: tuple[FiveNumberSummary, Recipe, list[LineChart]]) -> None:
        self._boxes = boxes = found[0]
        self._show_spectra(found[2])
        for plot, levels in zip(self.boxes, (boxes.before, boxes.after), strict=True):
            plot.show_chart(BoxChart(boxes.result.model.features, levels))
        self.constants.show_table(constants_table(boxes.result, found[1]))
        self._highlight.invalidate()

    def _show_spectra(self, spectra: list[LineChart]) -> None:
        for side, plot in enumerate(self.spectra):
            plot.setVisible(bool(spectra))
            self.boxes[side].setVisible(not spectra)
            if spectra:
                plot.show_chart(spectra[side])

    def _show_nothing(self, message: str) -> None:
        self._boxes = None
        self._show_spectra([])
        self.boxes[0].show_nothing("")
        self.boxes[1].show_nothing(message)
        self.constants.show_table(None)

    def _show_variable(self, scaled: ScaledVariable) -> None:
        name = shorten(scaled.name)
        self.titles[0].setText(name)
        self.titles[1].setText(tr("scaled {name}", name=name))
        for side, distribution in enumerate((scaled.before, scaled.after)):
            self.histograms[side].show_chart(Histogram(distribution))
            self.summaries[side].setText(scaled.summaries[side])
        self.formula.show_formula(scaled.formula)

    def _show_no_variable(self, message: str) -> None:
        for text in (*self.titles, *self.summaries):
            text.setText("")
        for histogram in self.histograms:
            histogram.show_message(" ")
        self.formula.show_formula("")


def _scaled_variable(
    result: PcaResult, recipe: Recipe, asked: tuple[int | None, ByIdentity[Mask]], progress: Progress
) -> ScaledVariable:
    return scaled_variable(result, recipe, variable_index(result, asked[0]), asked[1].value)
