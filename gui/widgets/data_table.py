"""The table of a workspace: it sorts, finds and copies, and shares its selection with the plots."""

from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent

from engine.core.arrays import Indices
from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.table import Column
from engine.core.text import Text, tr
from engine.present.export.sheets import delimited
from engine.present.pca.cells import Grid
from engine.stats.describe import find_next, order_after_deleting, sorted_rows
from gui.state import Aspect
from gui.widgets.fast_table import FastTable, Header
from gui.widgets.table_model import GridModel
from gui.workspace import Workspace

MOST_COPIED_CELLS = 25_000_000


class _EvenHeader(Header):
    """Its sections are all as thick. Qt would ask the model about 200 of them at each change of layout."""

    def sizeHint(self) -> QSize:
        return self.sectionSizeFromContents(0) if self.count() else QSize(0, 0)


class DataTable(FastTable):
    # With the number of cells that match a search.
    found = Signal(int)
    # With the table's column that the user has moved to.
    column_visited = Signal(object)

    Model: type[GridModel] = GridModel

    def __init__(
        self, workspace: Workspace, make_grid: Callable[[], Grid], only_selected: bool = False
    ) -> None:
        """With `only_selected`, a selection made elsewhere hides the other rows."""
        super().__init__()
        self.setAccessibleName(tr("Table"))
        self._workspace, self._make_grid, self._only_selected = workspace, make_grid, only_selected
        self.cells = self.Model(self)
        self.setHorizontalHeader(_EvenHeader(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_EvenHeader(Qt.Orientation.Vertical, self))
        self.show_model(self.cells, self.cells.appearance)
        # All the rows in the order shown, and the sort: a column's title, and whether it descends.
        self._order: Indices = np.zeros(0, np.int64)
        self._sort: tuple[str, bool] | None = None
        self._titles: list[str] = []
        self._selecting = self._following = False
        self._gesture: Hashable = None
        header = self.horizontalHeader()
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self._sort_by)
        self.selectionModel().selectionChanged.connect(self._share_selection)
        self.selectionModel().currentColumnChanged.connect(lambda index: self._visit(index.column()))
        workspace.watch(self, ~Aspect.RECIPE, self.refresh)

    @property
    def grid(self) -> Grid:
        assert self.cells.grid is not None
        return self.cells.grid

    def refresh(self, aspects: Aspect = Aspect.VIEW) -> None:
        state = self._workspace.state
        self.cells.highlighted = state.selection
        if self._selecting:
            self.viewport().update()
            return
        only_selection = not aspects & ~(Aspect.SELECTION | Aspect.RECIPE)
        grid = self.grid if only_selection else self._make_grid()
        if Aspect.OPENED in aspects:
            self._order, self._sort = np.arange(len(state.table)), None
        elif len(self._order) != len(state.table):
            # Deleting rows keeps the sort. A new row has to show where it was put.
            order = order_after_deleting(self._order, self.grid.table, state.table) if self._sort else None
            self._order, self._sort = (
                (np.arange(len(state.table)), None) if order is None else (order, self._sort)
            )
        self._show(grid)
        if Aspect.SELECTION in aspects and (Aspect.TABLE not in aspects or self._only_selected):
            self._follow_selection()
        if not only_selection:
            if grid.titles != self._titles or Aspect.OPENED in aspects:
                self._titles = grid.titles
                self.fit_columns()
            self._resort()

    def _show(self, grid: Grid) -> None:
        selection = self._workspace.state.selection
        rows = self._order
        if self._only_selected and selection.any():
            rows = rows[selection[rows]] if self._sort else np.flatnonzero(selection)
        self.cells.show(grid, rows)
        digits = self.fontMetrics().horizontalAdvance(str(len(self._order)))
        self.verticalHeader().setFixedWidth(digits + 20)
        self.repaint_all()

    def _follow_selection(self) -> None:
        """Rows are marked from the mask: a QItemSelection of scattered rows takes seconds to build."""
        self._drop_cell_selection()
        chosen = self._workspace.state.selection
        if self._only_selected:
            self.scrollToTop()
        elif chosen.any():
            self.verticalScrollBar().setValue(max(int(chosen[self.cells.rows].argmax()) - 2, 0))

    def _drop_cell_selection(self) -> None:
        self._following = True
        self.selectionModel().clearSelection()
        self._following = False

    def _chosen_cells(self) -> tuple[Indices, list[int]]:
        """Return the rows and the columns that the user's own cell selection touches."""
        shown, columns = np.zeros(len(self.cells.rows), bool), np.zeros(len(self.grid.columns), bool)
        selection: QItemSelection = self.selectionModel().selection()
        for block in (selection.at(index) for index in range(selection.count())):
            shown[block.top() : block.bottom() + 1] = columns[block.left() : block.right() + 1] = True
        return self.cells.rows[shown], np.flatnonzero(columns).tolist()

    def _share_selection(self) -> None:
        if self._following:
            return
        rows = np.zeros(len(self._order), bool)
        rows[self._chosen_cells()[0]] = True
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

    def _sort_by(self, index: int) -> None:
        """Ascending, then descending, then as in the file."""
        title = self.grid.title(index)
        self._sort = {(title, False): (title, True), (title, True): None}.get(
            self._sort or ("", True), (title, False)
        )
        self._visit(index)
        self._drop_cell_selection()
        self._resort(force=True)

    def _resort(self, force: bool = False) -> None:
        header, grid, length = self.horizontalHeader(), self.grid, len(self._order)
        if self._sort and self._sort[0] not in self._titles:
            self._sort, force = None, True
        header.setSortIndicatorShown(self._sort is not None)
        if self._sort is None:
            self._workspace.runner.drop((self, "sort"))
            if force:
                self._take_order(np.arange(length))
            return
        index, descending = self._titles.index(self._sort[0]), self._sort[1]
        header.setSortIndicator(
            index, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        )
        self._workspace.runner.submit(
            (self, "sort"),
            lambda progress: sorted_rows(grid.cells(index), np.arange(length), descending),
            self._take_order,
            label=tr("Sorting"),
        )

    def _take_order(self, order: Indices) -> None:
        workspace = self._workspace
        if workspace.is_open and len(order) == len(workspace.state.table) == len(self.grid.table):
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
                self.scrollTo(index, FastTable.ScrollHint.PositionAtCenter)
            self.found.emit(answer[0])

        self._workspace.runner.submit((self, "find"), search, arrive, label=tr("Searching"))

    def copy(self) -> None:
        """Copy the cells chosen here; failing that the selected rows, or else the whole table."""
        grid, (rows, columns) = self.grid, self._chosen_cells()
        if not columns:
            chosen = self._workspace.state.selection
            rows = self.cells.rows[chosen[self.cells.rows]] if chosen.any() else self.cells.rows
            columns = list(range(len(grid.columns)))

        def write(progress: Progress) -> str:
            if len(rows) * len(columns) > MOST_COPIED_CELLS:
                raise InputError(Text("At most {n:,} cells can be copied at once.", n=MOST_COPIED_CELLS))
            return "".join(
                delimited(grid.sheet(rows, columns), "\t", len(columns) == len(grid.columns), progress)
            )

        self._workspace.runner.submit(
            (self, "copy"), write, QGuiApplication.clipboard().setText, label=tr("Copying")
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._gesture = (id(self), "keys")
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_Escape:
            self._workspace.select(None)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's type-ahead would ask the model for every row; the Find box does this job."""
