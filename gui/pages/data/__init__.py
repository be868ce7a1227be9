"""The Data page: the whole table, and each column's role and distribution."""

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from engine.pca.cells import Grid, Mode, make_grid
from engine.tables.table import Column
from engine.text import tr, trn
from gui.pages.data.inspector import ColumnInspector
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP
from gui.widgets.choices import Segments
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import label, search_box
from gui.widgets.data_table import DataTable
from gui.widgets.layouts import card, row, side_panel
from gui.widgets.selection_bar import SelectionBar


class DataPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._workspace = workspace = session.workspace
        self.mode = Segments[Mode](
            tr("Values shown"),
            {
                "raw": (tr("Raw"), tr("The values as read, with missing and filled cells marked")),
                "scaled": (tr("Scaled"), tr("The variables after scaling")),
                "scores": (tr("Scores"), tr("Each row's position on the kept components")),
            },
            lambda mode: self.table.refresh(),
        )
        self.table = DataTable(workspace, self._grid)
        self.selection = SelectionBar(workspace, self.table.copy)
        self.search = search_box(
            tr("Find in the table"), tr("Find text or a number; Enter moves to the next (Ctrl+F)")
        )
        self.search.setFixedWidth(220)
        self.matches = label(look="muted")
        self.columns = ColumnList(workspace, tr("Columns"))
        self.inspector = ColumnInspector(workspace, self.columns.highlighted)

        tools = row(self.mode, None, self.matches, self.search)
        sheet = card(tools, (self.table, 1), self.selection, gap=GAP - 2)
        self.setLayout(row((sheet, 1), side_panel((self.columns, 1), self.inspector)))

        self.search.textChanged.connect(lambda: self._find(from_the_top=True))
        self.search.returnPressed.connect(self._find)
        self.table.found.connect(self._count_matches)
        self.table.column_visited.connect(self.columns.highlight)
        self.table.column_visited.connect(self.inspector.inspect)
        self.columns.visited.connect(self._visit)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        workspace.watch(self, Aspect.RESULT, self._offer_modes)

    def _grid(self) -> Grid:
        workspace = self._workspace
        return make_grid(workspace.state.table, workspace.fitted_recipe, workspace.result, self.mode.value)

    def _offer_modes(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.search.clear()
        for mode, control in self.mode.buttons.items():
            control.setEnabled(mode == "raw" or self._workspace.problem is None)
        if self._workspace.problem:
            self.mode.show_value("raw")

    def _visit(self, column: Column) -> None:
        self.inspector.inspect(column)
        self.table.reveal(column)

    def _find(self, from_the_top: bool = False) -> None:
        self.matches.clear()
        if query := self.search.text().strip():
            self.table.find_text(query, from_the_top)

    def _count_matches(self, count: int) -> None:
        if self.search.text().strip():
            self.matches.setText(trn("{n:,} match", "{n:,} matches", count))
