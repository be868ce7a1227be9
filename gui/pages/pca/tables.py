"""The Tables tab: the result tables that `analyze --out` writes, sortable."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from engine.core.arrays import Indices
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import tr
from engine.present.export.registry import PCA_TABLES, TAB_TABLES, TABLES
from engine.present.pca.tables import ExportContext
from engine.present.result_table import ResultTable
from engine.stats.pca.new_rows import place
from engine.stats.pca.result import PcaResult
from gui.binding import bind_result
from gui.pages.pca.views import ViewContext
from gui.state import Aspect
from gui.theme import TIGHT, WIDE
from gui.widgets.controls import described, label
from gui.widgets.layouts import card, column, row
from gui.widgets.sortable_table import ResultTableView
from gui.workspace import Workspace


class TablesView(QWidget):
    """A list of the result tables, beside the chosen one, which can be sorted and copied."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace = workspace = context.session.workspace
        # The table shown, which lags behind the chosen one while that is computed.
        self._shown: str | None = None
        self.list = described(QListWidget(), tr("Tables"), tr("Choose a table"))
        self.list.addItems([str(TABLES[key].title) for key in TAB_TABLES])
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedWidth(232)
        self.list.setSpacing(2)
        self.list.currentRowChanged.connect(self._choose)
        self.title, self.explanation = label(look="heading"), label(look="muted", wrap=True)
        self.reason = label(look="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reason.setMargin(WIDE)
        self.table = ResultTableView(tr("Numbers"), workspace.runner)
        self.table.rows_chosen.connect(self._share_selection)
        self.copy = self.table.copy_button()
        heading = column(row(self.title, None, self.copy), self.explanation, gap=0, margin=TIGHT)
        self.setLayout(row(card(self.list), (card(heading, (self.table, 1), (self.reason, 1)), 1)))
        self._refuse("")
        workspace.watch(self, Aspect.VIEW | Aspect.SELECTION, self._refresh)
        bind_result(
            workspace,
            self,
            partial(_ask, workspace),
            _make,
            self._show,
            self._refuse,
            tr("Working out the table"),
        )

    def _choose(self, index: int) -> None:
        if TAB_TABLES[index] != _key(self._workspace):
            self._workspace.set_view(tr("table"), "figure", figure=TAB_TABLES[index])

    @property
    def _by_row(self) -> bool:
        return self._shown is not None and TABLES[self._shown].by_row

    def _refresh(self, aspects: Aspect) -> None:
        key = _key(self._workspace)
        self.list.setCurrentRow(TAB_TABLES.index(key))
        self.title.setText(str(TABLES[key].title))
        self.explanation.setText(str(TABLES[key].explanation))
        if self._shown not in (key, None):
            self._shown = None
            self.table.show_table(None)
        if self._by_row:
            self.table.highlight(self._workspace.state.selection)

    def _show(self, made: tuple[str, ResultTable]) -> None:
        self._shown, sheet = made
        self.table.show_numbers(self._by_row or self._shown == "applied")
        self.table.show_table(sheet)
        self._show_table(True)
        self._refresh(Aspect.SELECTION)

    def _refuse(self, reason: str) -> None:
        self._shown = None
        self.table.show_table(None)
        self.reason.setText(reason)
        self._show_table(False)

    def _show_table(self, shown: bool) -> None:
        self.reason.setHidden(shown)
        self.table.setHidden(not shown)
        self.copy.setEnabled(shown)

    def _share_selection(self, rows: Indices) -> None:
        selection = np.zeros_like(self._workspace.state.selection)
        if self._by_row and len(self.table.shown) == len(selection):
            selection[rows] = True
            self._workspace.select(selection, gesture=self)


def _key(workspace: Workspace) -> str:
    return workspace.view.figure if workspace.view.figure in TAB_TABLES else TAB_TABLES[0]


def _ask(workspace: Workspace) -> tuple[str, float, Table | None]:
    return (
        _key(workspace),
        workspace.view.marks.level,
        workspace.state.new_rows if _key(workspace) == "applied" else None,
    )


def _make(
    result: PcaResult, recipe: Recipe, asked: tuple[str, float, Table | None], progress: Progress
) -> tuple[str, ResultTable]:
    key, level, table = asked
    new = None if table is None else place(result, recipe, table, progress)
    return key, PCA_TABLES[key](ExportContext(result, recipe, level, new, progress))
