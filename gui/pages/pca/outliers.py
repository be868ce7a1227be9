"""T² against Q, and the variables that make the chosen rows odd."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import shorten, tr, trn
from engine.present.charts.variables import BarChart
from engine.present.pca.cells import naming_column
from engine.present.pca.readings import blame_rankings
from engine.present.pca.scenes import OutlierMap, outlier_map
from engine.stats.pca.result import Result
from gui.pages.pca.views import Surroundings
from gui.plots.bars import BarPlot
from gui.plots.cloud_plot import CloudPlot
from gui.plots.follower import Follower, Same
from gui.plots.scores import company_of
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.controls import ElidedLabel, button, described, label
from gui.widgets.layouts import card, column, holding, row, split, titled

# A row that had no say in the fit: the title of its kind, the rows placed with it, and its index among them.
Visitor = tuple[str, Result, int]


class _Map(CloudPlot):
    # With the index of the cloud's guests and that of the point, or None for a click elsewhere.
    guest_clicked = Signal(object)

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        guest = self.guest_at(position)
        if guest is None:
            super().clicked(position, event)
        self.guest_clicked.emit(guest)


class OutliersView(QWidget):
    def __init__(self, around: Surroundings) -> None:
        super().__init__()
        self._workspace = workspace = around.session.workspace
        self._found: OutlierMap | None = None
        self._visitor: Visitor | None = None
        self.plot = _Map(tr("Outlier map"), workspace)
        self.plot.guest_clicked.connect(self._choose_visitor)
        self.beyond = button("", "", self._select_beyond, "link")
        self.subject = ElidedLabel(look="heading")
        self.subject.setIndent(TIGHT)
        self.t2, self.q = BarPlot(tr("Parts of T²")), BarPlot(tr("Parts of Q"))
        tip = tr(
            "T² is how far a row lies from the centre within the kept components. "
            "Q is how far it lies from those components."
        )
        blame = card(row(self.subject, margin=TIGHT), (self.t2, 1), (self.q, 1))
        self.method = label(look="small", wrap=True)
        self.method.setIndent(TIGHT)
        body = holding(column((self.plot, 1), self.method, gap=0))
        chart = titled(tr("Outliers"), tip, body, self.beyond, self.plot.toolbar)
        self.setLayout(row(split(Qt.Orientation.Horizontal, (chart, 11), (blame, 9))))
        Follower(
            workspace,
            self.plot,
            lambda state: (state.view.marks, company_of(state)),
            lambda result, recipe, asked, progress: outlier_map(result, recipe, *asked, progress),
            self._show_map,
            self._refuse_map,
            tr("Measuring the rows"),
        )
        # Before the follower's watch, so that it never asks about a visitor of an earlier model.
        workspace.watch(self.t2, Aspect.SELECTION | Aspect.RESULT | Aspect.VIEW, self._forget_visitor)
        self._blame = Follower(
            workspace,
            self.t2,
            lambda state: (Same(state.selection), self._visitor, self._furthest()),
            _blame,
            self._show_blame,
            self._refuse_blame,
        )

    def _show_map(self, found: OutlierMap) -> None:
        same = self._found is not None and self._found.result is found.result
        self._found = found
        self.plot.show_chart(found.cloud, keep_view=same and not self.plot.following)
        count = int(np.count_nonzero(found.distances.beyond))
        select = trn("Select the {n:,} row beyond a limit", "Select the {n:,} rows beyond a limit", count)
        self.beyond.setText(select if count else tr("No row is beyond a limit"))
        self.beyond.setEnabled(count > 0)
        chance = 1 - self._workspace.state.view.marks.level
        tip = tr("Even among ordinary rows, about {share:.0%} pass each limit by chance.", share=chance)
        described(self.beyond, self.beyond.text(), tip)
        self.beyond.show()
        self.method.setText(f"{tip} {found.cloud.note}")
        self._blame.refresh()

    def _refuse_map(self, reason: str) -> None:
        self._found = self._visitor = None
        self.plot.show_nothing(reason)
        self.beyond.hide()
        self.method.clear()

    def _select_beyond(self) -> None:
        if self._found and len(self._found.result.table) == len(self._workspace.state.table):
            rows = self._found.cloud.to_rows(self._found.distances.beyond, len(self._found.result.table))
            self._workspace.select(rows)

    def _furthest(self) -> int | None:
        found = self._found
        return found.furthest if found and found.result is self._workspace.result else None

    def _forget_visitor(self, aspects: Aspect) -> None:
        self._visitor = None

    def _choose_visitor(self, guest: tuple[int, int] | None) -> None:
        self._visitor = None
        if guest and self._found and self._found.result is self._workspace.result:
            kind = self._found.visitors[guest[0]]
            self._visitor = kind.title, kind.placed, guest[1]
        self._blame.refresh()

    def _show_blame(self, blamed: tuple[str, list[BarChart]]) -> None:
        subject, rankings = blamed
        self.subject.setText(subject)
        self.t2.show_chart(rankings[0])
        self.q.show()
        if len(rankings) > 1:
            self.q.show_chart(rankings[1])
        else:
            self.q.show_nothing(tr("With every component kept, there is no Q."))

    def _refuse_blame(self, reason: str) -> None:
        self.subject.setText(tr("Variables responsible"))
        self.t2.show_nothing(reason)
        self.q.hide()


def _blame(
    result: Result, recipe: Recipe, asked: tuple[Same, Visitor | None, int | None], progress: Progress
) -> tuple[str, list[BarChart]]:
    """Explain the visitor that was clicked, or else the selection, or else the row furthest out."""
    selection, visitor, furthest = asked
    if visitor:
        kind, placed, index = visitor
        subject = tr("{kind}, row {row:,}", kind=kind, row=int(placed.rows[index]) + 1)
        return subject, blame_rankings(result, placed, np.array([index]), progress)
    selected = np.flatnonzero(selection.value[result.rows])
    rows = selected if len(selected) or furthest is None else np.array([furthest])
    rankings = blame_rankings(result, result, rows, progress)
    if len(rows) > 1:
        return tr("The mean of {n:,} rows", n=len(rows)), rankings
    position = int(result.rows[rows[0]])
    naming = naming_column(result.table, recipe)
    name = shorten(naming.text(position)) if naming else ""
    subject = " · ".join(filter(None, [tr("Row {row:,}", row=position + 1), name]))
    return subject if len(selected) else tr("Furthest out: {row}", row=subject), rankings
