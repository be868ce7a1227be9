"""T² against Q, and the variables that contribute most to them."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Indices, Mask
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import shorten, tr, trn
from engine.present.charts.variables import BarChart
from engine.present.pca.cells import naming_column
from engine.present.pca.outliers import OutlierMap, contribution_charts, outlier_map
from engine.stats.pca.result import PcaResult
from gui.binding import ByIdentity, bind_result
from gui.pages.pca.views import ViewContext
from gui.plots.bars import BarPlot
from gui.plots.cloud_plot import CloudPlot
from gui.plots.scores import supplementary_of
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.controls import ElidedLabel, button, described, escape_mnemonic, label
from gui.widgets.layouts import card, column, container, row, split, titled
from gui.widgets.sortable_table import ResultTableView

# Rows outside the fit: the title of their kind, all the rows placed with them, and their indices among those.
ChosenRows = tuple[str, PcaResult, tuple[int, ...]]


class _OutlierPlot(CloudPlot):
    """A scatter plot that also reports clicks on supplementary rows."""

    # With the index of the cloud's overlays and that of the point, or None for a click elsewhere.
    overlay_clicked = Signal(object)

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        overlay = self.overlay_at(position)
        if overlay is None:
            super().clicked(position, event)
        self.overlay_clicked.emit(overlay)


class OutliersView(QWidget):
    """The outlier map, beside the contributions for the chosen rows."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace = workspace = context.session.workspace
        self._found: OutlierMap | None = None
        self._chosen: ChosenRows | None = None
        self.plot = _OutlierPlot(tr("Outlier map"), workspace)
        self.plot.overlay_clicked.connect(self._choose)
        self.beyond = button("", "", self._select_beyond, "link")
        listing = tr("These rows are not in the fit. Select some to see which variables make them outliers.")
        self.others_beyond = button("", listing, self._toggle_list, "link")
        self.others = ResultTableView(tr("Rows outside the fit that are beyond a limit"), workspace.runner)
        self.others.rows_chosen.connect(self._choose_listed)
        self._copy = self.others.copy_button()
        self._list_open = False
        self._show_list()
        self.subject = ElidedLabel(look="heading")
        self.subject.setIndent(TIGHT)
        self.t2, self.q = BarPlot(tr("Contributions to T²")), BarPlot(tr("Contributions to Q"))
        tip = tr(
            "T² is how far a row lies from the centre within the kept components. "
            "Q is how far it lies from those components."
        )
        contributions = card(row(self.subject, margin=TIGHT), (self.t2, 1), (self.q, 1))
        self.method = label(look="small", wrap=True)
        self.method.setIndent(TIGHT)
        ordering = tr("Plot the scores, T² and Q against time, or else row order, as a control chart")
        self.in_order = button(tr("Control chart"), ordering, lambda: context.show_view("time"), "link")
        links = row(self.beyond, None, self.in_order), row(self.others_beyond, None, self._copy)
        body = container(column((self.plot, 2), *links, (self.others, 1), self.method, gap=0))
        chart = titled(tr("Outliers"), tip, body, self.plot.toolbar)
        self.setLayout(row(split(Qt.Orientation.Horizontal, (chart, 11), (contributions, 10))))
        bind_result(
            workspace,
            self.plot,
            lambda: (workspace.view.marks, supplementary_of(workspace)),
            lambda result, recipe, asked, progress: outlier_map(result, recipe, *asked, progress),
            self._show_map,
            self._refuse_map,
            tr("Computing T² and Q"),
        )
        # Before the binding's watch, so that it never asks about rows of an earlier model.
        workspace.watch(self.t2, Aspect.SELECTION | Aspect.RESULT | Aspect.VIEW, self._forget_chosen)
        self._contributions = bind_result(
            workspace,
            self.t2,
            lambda: (ByIdentity(workspace.state.selection), self._chosen, self._furthest()),
            _contributions,
            self._show_contributions,
            self._refuse_contributions,
        )

    def _show_map(self, found: OutlierMap) -> None:
        same = self._found is not None and self._found.result is found.result
        self._found = found
        self.plot.show_chart(found.cloud, keep_view=same and not self.plot.following)
        count = int(np.count_nonzero(found.distances.beyond))
        select = trn("Select the {n:,} row beyond a limit", "Select the {n:,} rows beyond a limit", count)
        none = tr("No row is beyond a limit")
        if found.supplementary:
            select = trn(
                "Select the {n:,} fitted row beyond a limit",
                "Select the {n:,} fitted rows beyond a limit",
                count,
            )
            none = tr("No fitted row is beyond a limit")
        self.beyond.setText(select if count else none)
        self.others.show_table(found.listing)
        self._show_list()
        self.beyond.setEnabled(count > 0)
        chance = 1 - self._workspace.view.marks.level
        tip = tr("Even among ordinary rows, about {share:.0%} pass each limit by chance.", share=chance)
        described(self.beyond, self.beyond.text(), tip)
        self.beyond.show()
        self.method.setText(f"{tip} {found.cloud.note}")
        self._contributions.refresh()

    def _refuse_map(self, reason: str) -> None:
        self._found = self._chosen = None
        self.plot.show_nothing(reason)
        self.beyond.hide()
        self._show_list()
        self.method.clear()

    def _show_list(self) -> None:
        """Say how many new and excluded rows are beyond a limit, and list them on request."""
        found = self._found
        counts = [
            tr(
                "{kind} · {n:,} of {all:,} beyond a limit",
                kind=each.title if found and each.placed.table is found.result.table else tr("New rows"),
                n=len(rows),
                all=len(each.placed.rows),
            )
            for each, rows in (zip(found.supplementary, found.beyond, strict=True) if found else ())
        ]
        can_list = found is not None and found.listing is not None
        shown = can_list and self._list_open
        self.others_beyond.setText(escape_mnemonic("\n".join(counts) + (" ▾" if shown else " ▸") * can_list))
        self.others_beyond.setAccessibleName(" ".join(counts) or self.others.accessibleName())
        self.others_beyond.setVisible(bool(counts))
        self.others_beyond.setEnabled(can_list)
        self.others.setVisible(shown)
        self._copy.setVisible(shown)

    def _toggle_list(self) -> None:
        self._list_open = not self._list_open
        self._show_list()

    def _choose_listed(self, lines: Indices) -> None:
        """Of a selection that mixes new and excluded rows, explain the first kind."""
        for kind, rows in enumerate(self._found.beyond if self._found else ()):
            if len(picked := rows[lines[(lines >= 0) & (lines < len(rows))]]):
                self._choose((kind, *picked.tolist()))
                return
            lines = lines - len(rows)

    def _select_beyond(self) -> None:
        if self._found and len(self._found.result.table) == len(self._workspace.state.table):
            rows = self._found.cloud.to_rows(self._found.distances.beyond, len(self._found.result.table))
            self._workspace.select(rows)

    def _furthest(self) -> int | None:
        found = self._found
        return found.furthest if found and found.result is self._workspace.result else None

    def _forget_chosen(self, aspects: Aspect) -> None:
        self._chosen = None

    def _choose(self, overlay: tuple[int, ...] | None) -> None:
        self._chosen = None
        if overlay and self._found and self._found.result is self._workspace.result:
            kind = self._found.supplementary[overlay[0]]
            self._chosen = kind.title, kind.placed, overlay[1:]
        self._contributions.refresh()

    def _show_contributions(self, found: tuple[str, list[BarChart]]) -> None:
        subject, rankings = found
        self.subject.setText(subject)
        self.t2.show_chart(rankings[0])
        self.q.show()
        if len(rankings) > 1:
            self.q.show_chart(rankings[1])
        else:
            self.q.show_nothing(tr("With every component kept, there is no Q."))

    def _refuse_contributions(self, reason: str) -> None:
        self.subject.setText(tr("Contributions"))
        self.t2.show_nothing(reason)
        self.q.hide()


def _contributions(
    result: PcaResult,
    recipe: Recipe,
    asked: tuple[ByIdentity[Mask], ChosenRows | None, int | None],
    progress: Progress,
) -> tuple[str, list[BarChart]]:
    """Explain the chosen supplementary rows, or else the selection, or else the row furthest out."""
    selection, chosen, furthest = asked
    if chosen:
        kind, placed, indices = chosen
        subject = tr("{kind}, row {row:,}", kind=kind, row=int(placed.rows[indices[0]]) + 1)
        if len(indices) > 1:
            subject = tr("{kind}, the mean of {n:,} rows", kind=kind, n=len(indices))
        return subject, contribution_charts(result, placed, np.array(indices), progress)
    selected = np.flatnonzero(selection.value[result.rows])
    rows = selected if len(selected) or furthest is None else np.array([furthest])
    rankings = contribution_charts(result, result, rows, progress)
    if len(rows) > 1:
        return tr("The mean of {n:,} rows", n=len(rows)), rankings
    position = int(result.rows[rows[0]])
    naming = naming_column(result.table, recipe)
    name = shorten(naming.text(position)) if naming else ""
    subject = " · ".join(filter(None, [tr("Row {row:,}", row=position + 1), name]))
    return subject if len(selected) else tr("Furthest out: {row}", row=subject), rankings
