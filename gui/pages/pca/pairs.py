"""A grid of pairs of components or raw variables, and any one to three of them at size."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import shorten, tr
from engine.present.charts.cloud import Cloud
from engine.present.pca.marks import Marks
from engine.present.pca.pairs import Source, axis_names, chosen_keys, pair_cloud, pair_grid
from engine.stats.pca.result import PcaResult
from gui.binding import bind_result
from gui.pages.pca.views import ViewContext
from gui.plots.cloud_plot import CloudPlot
from gui.plots.pair_grid import PairGridPlot
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.layouts import card, row, split, titled

# The cloud, the keys on its axes, and the titles of all that could be there.
Enlarged = tuple[Cloud, list[int], dict[int | None, str]]


class PairsView(QWidget):
    """A scatterplot matrix, beside an enlarged plot of one to three of its axes."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace = workspace = context.session.workspace
        self._keys: list[int] = []
        self.source = SegmentedControl[Source](
            tr("Pairs of"),
            {
                "components": (tr("Components"), tr("Pair the first components")),
                "variables": (tr("Variables"), tr("Pair the variables, as they are in the file")),
            },
            lambda source: workspace.set_view(tr("pairs"), pairs_of=source),
        )
        self.grid, self.plot = PairGridPlot(tr("Pair grid")), CloudPlot(tr("Enlarged pair"), workspace)
        self.grid.chosen.connect(self._enlarge)
        self.axes = [
            DropDown[int | None](name, tip, partial(self._set_axis, slot))
            for slot, (name, tip) in enumerate(
                [
                    (tr("X axis"), tr("The variable or component on the X axis")),
                    (
                        tr("Y axis"),
                        tr("The variable or component on the Y axis. With none, it is a strip plot."),
                    ),
                    (tr("Z axis"), tr("A third axis, which makes the plot 3D")),
                ]
            )
        ]
        for axis in self.axes:
            axis.setMinimumWidth(60)
        tip = tr(
            "Click a cell to enlarge it. Of many variables, the grid takes the six that the kept "
            "components show best."
        )
        grid = titled(tr("Pairs of"), tip, self.grid, self.source)
        enlarged = card(row(*self.axes, self.plot.toolbar, gap=TIGHT), (self.plot, 1))
        self.setLayout(row(split(Qt.Orientation.Horizontal, (grid, 9), (enlarged, 11))))
        bind_result(
            workspace,
            self.grid,
            lambda: (workspace.view.pairs_of, Marks(workspace.view.colour_by, style=workspace.view.style)),
            lambda result, recipe, asked, progress: pair_grid(result, recipe, *asked, progress),
            self.grid.show_chart,
            self.grid.show_nothing,
        )
        bind_result(
            workspace,
            self.plot,
            lambda: (workspace.view.pairs_of, workspace.view.paired, workspace.view.marks),
            _enlarged,
            self._show,
            self.plot.show_nothing,
        )
        workspace.watch(self, Aspect.VIEW | Aspect.SELECTION, self._refresh)

    def _refresh(self, aspects: Aspect = Aspect.VIEW) -> None:
        state = self._workspace.state
        self.source.show_value(self._workspace.view.pairs_of)
        self.grid.show_choices(self._keys, state.selection)

    def _show(self, enlarged: Enlarged) -> None:
        cloud, self._keys, titles = enlarged
        before = self.plot.chart
        same_axes = before is not None and before.axis_titles == cloud.axis_titles
        same_place = same_axes and before is not None and (before.bounds == cloud.bounds).all()
        self.plot.show_chart(cloud, keep_view=bool(same_place) and not self.plot.following)
        blanks: list[dict[int | None, str]] = [{}, {None: tr("No Y axis")}, {None: tr("No Z axis")}]
        for slot, (axis, blank) in enumerate(zip(self.axes, blanks, strict=True)):
            axis.offer(blank | titles)
            axis.show_value(self._keys[slot] if slot < len(self._keys) else None)
            axis.setEnabled(slot <= len(self._keys))
        self._refresh()

    def _set_axis(self, slot: int, key: int | None) -> None:
        """Choosing what is on another axis swaps the two."""
        keys: list[int | None] = [*self._keys, None, None, None][:3]
        if key is not None and key in keys:
            keys[keys.index(key)] = keys[slot]
        keys[slot] = key
        self._enlarge([each for each in keys if each is not None])

    def _enlarge(self, keys: Sequence[int]) -> None:
        field = f"paired_{self._workspace.view.pairs_of}"
        self._workspace.set_view(tr("pair"), **{field: tuple(keys)})


def _enlarged(
    result: PcaResult, recipe: Recipe, asked: tuple[Source, tuple[int, ...], Marks], progress: Progress
) -> Enlarged:
    source, wanted, marks = asked
    keys = chosen_keys(result, source, wanted)
    titles: dict[int | None, str] = {
        key: shorten(name) for key, name in axis_names(result, recipe, source).items()
    }
    return pair_cloud(result, recipe, source, keys, marks, progress), keys, titles
