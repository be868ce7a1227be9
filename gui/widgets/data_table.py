"""The table of a workspace: it sorts, finds and copies, and shares its selection with the plots."""

from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from engine.core.arrays import Indices
from engine.core.progress import Progress
from engine.core.recipe import LABEL_ROLES
from engine.core.table import Column
from engine.core.text import tr
from engine.present.pca.cells import DataGrid
from engine.stats.describe import find_next, order_after_deleting
from engine.stats.prepare.steps.lineage import from_source, source_of
from gui.state import Aspect
from gui.widgets.sortable_table import SortableTable
from gui.workspace import Workspace


class DataTable(SortableTable):
    """Shows the workspace's table, and shares its selection with the plots."""

    # With the number of cells that match a search.
    found = Signal(int)
    # With the table's column that the user has moved to.
    column_visited = Signal(object)

    def __init__(
        self,
        workspace: Workspace,
        make_grid: Callable[[], DataGrid],
        only_selected: bool = False,
        editable: bool = False,
    ) -> None:
        """With `only_selected`, a selection made elsewhere hides the other rows."""
        super().__init__(tr("Table"), workspace.runner, editable)
        self._workspace, self._make_grid, self._only_selected = workspace, make_grid, only_selected
        self.cells.heading_tip = lambda name: tr("{name}\nClick to sort", name=name)
        # All the rows, in the order shown.
        self._order: Indices = np.zeros(0, np.int64)
        self._selecting = self._following = False
        self._gesture: Hashable = None
        self.rows_chosen.connect(self._share_selection)
        self.selectionModel().currentColumnChanged.connect(lambda index: self._visit(index.column()))
        workspace.watch(self, ~Aspect.RECIPE, self.refresh)

    @property
    def grid(self) -> DataGrid:
        assert isinstance(self.cells.source, DataGrid)
        return self.cells.source

    def refresh(self, aspects: Aspect = Aspect.VIEW) -> None:
        if self._selecting:
            self.highlighted = self._workspace.state.selection_in(self.grid.table)
            self.viewport().update()
            return
        only_selection = not aspects & ~(Aspect.SELECTION | Aspect.RECIPE)
        grid = self.grid if only_selection else self._make_grid()
        self.highlighted = self._workspace.state.selection_in(grid.table)
        if Aspect.OPENED in aspects:
            self._order, self._sort = np.arange(len(grid.table)), None
        elif len(self._order) != len(grid.table):
            # Deleting rows keeps the sort. A new row has to show where it was put.
            order = order_after_deleting(self._order, self.grid.table, grid.table) if self._sort else None
            self._order, self._sort = (
                (np.arange(len(grid.table)), None) if order is None else (order, self._sort)
            )
        self._show(grid)
        if Aspect.SELECTION in aspects and (Aspect.TABLE not in aspects or self._only_selected):
            self._follow_selection()
        if not only_selection:
            if self._follow_titles() or Aspect.OPENED in aspects:
                self.fit_columns()
            self._resort()

    def _show(self, grid: DataGrid) -> None:
        selection = self._workspace.state.selection_in(grid.table)
        rows = self._order
        if self._only_selected and selection.any():
            rows = rows[selection[rows]] if self._sort else np.flatnonzero(selection)
        labels = grid.table.with_role(self._workspace.state.recipe, *LABEL_ROLES)
        self.label_column = next((grid.columns.index(each) for each in labels if each in grid.columns), None)
        self.show_rows(grid, rows)

    def _follow_selection(self) -> None:
        """Rows are marked from the mask: a QItemSelection of scattered rows takes seconds to build."""
        self._drop_cell_selection()
        chosen = self._workspace.state.selection_in(self.grid.table)
        if self._only_selected:
            self.scrollToTop()
        elif chosen.any():
            self.verticalScrollBar().setValue(max(int(chosen[self.cells.rows].argmax()) - 2, 0))

    def _drop_cell_selection(self) -> None:
        self._following = True
        self.selectionModel().clearSelection()
        self._following = False

    def _share_selection(self, chosen: Indices) -> None:
        if self._following:
            return
        rows = np.zeros(len(self._order), bool)
        rows[chosen] = True
        if self.grid.table is not (table := self._workspace.state.table):
            if self.grid.table.row_ids is not source_of(table).row_ids:
                return  # an edit is still on its way through the table steps
            rows = from_source(table, rows)
        self._selecting = True
        try:
            self._workspace.select(rows, gesture=self._gesture)
        finally:
            self._selecting = False

    def _visit(self, index: int) -> None:
        if 0 <= index < len(self.grid.columns) and not isinstance(column := self.grid.columns[index], int):
            self.column_visited.emit(column)

    def reveal(self, column: Column) -> None:
        if column in self.grid.columns:
            self.scrollTo(self.cells.index(max(self.rowAt(0), 0), self.grid.columns.index(column)))

    def sort_by(self, column: int) -> None:
        self._visit(column)
        self._drop_cell_selection()
        super().sort_by(column)

    def _take_order(self, order: Indices) -> None:
        workspace = self._workspace
        if workspace.is_open and len(order) == len(self.grid.table):
            self._order = order
            self._show(self.grid)

    def find_text(self, query: str, from_the_top: bool = False) -> None:
        """Move to the next cell that holds the text, or the number."""
        grid, rows, current = self.grid, self.cells.rows, self.currentIndex()
        after = (0, -1) if from_the_top or not current.isValid() else (current.row(), current.column())

        def search(progress: Progress) -> tuple[int, tuple[int, int] | None]:
            return find_next(grid.cells, len(grid.columns), rows, query, after, progress)

        def arrive(answer: tuple[int, tuple[int, int] | None]) -> None:
            if answer[1] and rows is self.cells.rows:
                self._gesture = "find"
                index = self.cells.index(*answer[1])
                self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
                self.scrollTo(index, DataTable.ScrollHint.PositionAtCenter)
            self.found.emit(answer[0])

        self._workspace.runner.submit((self, "find"), search, arrive, label=tr("Searching"))

    def _rows_to_copy(self) -> Indices:
        """The rows that are selected in the plots, if there are any."""
        selected, rows = self._workspace.state.selection_in(self.grid.table), self.cells.rows
        return rows[selected[rows]] if selected.any() else rows

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._gesture = (id(self), "keys")
        if event.key() == Qt.Key.Key_Escape:
            self._workspace.select(None)
        else:
            super().keyPressEvent(event)
