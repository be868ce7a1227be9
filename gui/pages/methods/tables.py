"""A method's results as tables. Those with a line for each row follow the selection, and can make it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtWidgets import QFrame

from engine.core.arrays import Indices
from engine.core.progress import Progress
from engine.core.table import Table
from engine.core.text import tr
from engine.present.export.registry import TABLES
from engine.present.methods.prediction import with_headings
from engine.present.methods.report import table_makers
from engine.present.methods.view import MethodView
from engine.present.result_table import ResultTable, cells_at
from gui.binding import AsyncBinding, ByIdentity, Request
from gui.state import Aspect
from gui.theme import GAP, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import styled
from gui.widgets.layouts import column, row
from gui.widgets.sortable_table import ResultTableView
from gui.workspace import Workspace

# The names of the sheets on offer, the one to show, and the table's rows in it.
Loaded = tuple[list[str], ResultTable, Indices | None]


class MethodTables(QFrame):
    """One of the tables of a result, under the choice between them."""

    def __init__(self, workspace: Workspace, choose: Callable[[str], object]) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace, self._selecting = workspace, False
        self._view: MethodView[Any] | None = None
        self._wanted = ""
        self._new: Table | None = None
        # The table's rows that are on show, where the sheet has a line for each.
        self._rows: Indices | None = None
        options = {
            name: (str(spec.title), str(spec.explanation))
            for name, spec in TABLES.items()
            if spec.group == "main"
        }
        self.sheets = SegmentedControl[str](tr("Table"), options, choose)
        self._offer([])
        self.table = ResultTableView(tr("Table"), workspace.runner)
        self.table.rows_chosen.connect(self._share_selection)
        self.setLayout(column(row(self.sheets, None), (self.table, 1), gap=TIGHT, margin=GAP))
        self._binding = AsyncBinding(
            workspace, self, self._request, self._show, self._clear, Aspect.SELECTION
        )

    def show_view(self, view: MethodView[Any] | None, name: str, new: Table | None = None) -> None:
        if (view, name, new) != (self._view, self._wanted, self._new):
            self._view, self._wanted, self._new = view, name, new
            if view is None:
                self._binding.drop()
                self._clear("")
            self._binding.refresh()

    def copy(self) -> None:
        """Copy the table on show or, while there is none, the scores."""
        if self.isVisible():
            self.table.copy()
        elif request := self._request("scores"):
            self._binding.drop()
            self._binding.refresh()
            self._workspace.runner.submit(self, request.work, self._copy)

    def _copy(self, found: Loaded) -> None:
        self._show(found)
        self.table.copy()

    def _offer(self, names: list[str]) -> None:
        for name, choice in self.sheets.buttons.items():
            choice.setVisible(name in names)

    def _request(self, name: str = "") -> Request[Loaded] | None:
        view, wanted, selection = self._view, name or self._wanted, self._workspace.state.selection
        new = self._new
        if view is None or len(selection) != len(view.data.table):
            return None
        if self._selecting:
            # Rows picked here leave the sheet as it is, but it is no longer that of the last request.
            self._binding.drop()
            return None

        def work(progress: Progress) -> Loaded:
            sheets = table_makers(view, new)
            sheet = sheets[next(name for name in (wanted, "comparison", "scores") if name in sheets)]()
            if sheet.name in ("applied", "predictions"):
                sheet = with_headings(sheet)
            if not TABLES[sheet.name].by_row:
                return list(sheets), view.readable(sheet), None
            rows = np.flatnonzero(selection) if selection.any() else np.arange(len(selection))
            columns = [(title, cells_at(cells, rows)) for title, cells in sheet.columns]
            return (
                list(sheets),
                ResultTable(sheet.name, [(tr("Row"), rows.astype(np.float64) + 1), *columns]),
                rows,
            )

        return Request((view, wanted, new, ByIdentity(selection)), work)

    def _show(self, found: Loaded) -> None:
        names, sheet, self._rows = found
        self._offer(names)
        self.sheets.show_value(sheet.name)
        self.table.show_numbers(sheet.name == "applied")
        self.table.show_table(sheet)

    def _clear(self, reason: str) -> None:
        self._rows = None
        self.table.show_table(None)

    def _share_selection(self, lines: Indices) -> None:
        if self._rows is not None:
            chosen = np.zeros_like(self._workspace.state.selection)
            chosen[self._rows[lines]] = True
            self._selecting = True
            try:
                self._workspace.select(chosen, gesture=self)
            finally:
                self._selecting = False
