"""A method's figures as tables. Those with a line for each row follow the selection, and can make it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QFrame

from engine.core.arrays import Indices
from engine.core.progress import Progress
from engine.core.text import tr
from engine.present.export.sheets import Sheet
from engine.present.export.tables import cells_at
from engine.present.methods.report import SHEETS, sheet_makers
from engine.stats.methods.outcome import Outcome
from gui.state import Aspect
from gui.theme import GAP, TIGHT
from gui.widgets.choices import Segments
from gui.widgets.controls import styled
from gui.widgets.layouts import column, row
from gui.widgets.sheet_table import SheetTable
from gui.workspace import Workspace

BY_ROW = ("scores", "predictions")


class Tables(QFrame):
    def __init__(self, workspace: Workspace, choose: Callable[[str], object]) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace, self._selecting = workspace, False
        self._outcome: Outcome | None = None
        self._wanted = ""
        # The table's rows that are on show, where the sheet has a line for each.
        self._rows: Indices | None = None
        options = {name: (str(title), str(tip)) for name, (title, tip) in SHEETS.items()}
        self.sheets = Segments[str](tr("Table"), options, choose)
        self._offer([])
        self.table = SheetTable(tr("Table"), workspace.runner)
        self.table.rows_chosen.connect(self._share_selection)
        self.setLayout(column(row(self.sheets, None), (self.table, 1), gap=TIGHT, margin=GAP))
        workspace.watch(self, Aspect.SELECTION, lambda aspects: None if self._selecting else self._load())

    def show_outcome(self, outcome: Outcome | None, name: str) -> None:
        if (outcome, name) != (self._outcome, self._wanted):
            self._outcome, self._wanted = outcome, name
            if self.isVisible() or outcome is None:
                self._load()

    def showEvent(self, event: object) -> None:
        self._load()

    def copy(self) -> None:
        """Copy the table on show or, while there is none, the scores."""
        if self.isVisible():
            self.table.copy()
        else:
            self._load(copying=True)

    def _offer(self, names: list[str]) -> None:
        for name, choice in self.sheets.buttons.items():
            choice.setVisible(name in names)

    def _load(self, copying: bool = False) -> None:
        outcome, wanted = self._outcome, "scores" if copying else self._wanted
        if outcome is None:
            self._workspace.runner.drop(self)
            self._rows = None
            self.table.show_sheet(None)
            return
        selection = self._workspace.state.selection

        def work(progress: Progress) -> tuple[list[str], Sheet, Indices | None]:
            sheets = sheet_makers(outcome)
            sheet = sheets[next(name for name in (wanted, "comparison", "scores") if name in sheets)]()
            if sheet.name not in BY_ROW:
                return list(sheets), sheet, None
            rows = np.flatnonzero(selection) if selection.any() else np.arange(len(selection))
            columns = [(title, cells_at(cells, rows)) for title, cells in sheet.columns]
            return list(sheets), Sheet(sheet.name, [(tr("Row"), rows.astype(np.float64) + 1), *columns]), rows

        def show(found: tuple[list[str], Sheet, Indices | None]) -> None:
            names, sheet, self._rows = found
            self._offer(names)
            self.sheets.show_value(sheet.name)
            self.table.show_sheet(sheet)
            if copying:
                self.table.copy()

        if len(selection) == len(outcome.study.table):
            self._workspace.runner.submit(self, work, show)

    def _share_selection(self, lines: Indices) -> None:
        if self._rows is not None:
            chosen = np.zeros_like(self._workspace.state.selection)
            chosen[self._rows[lines]] = True
            self._selecting = True
            try:
                self._workspace.select(chosen, gesture=self)
            finally:
                self._selecting = False
