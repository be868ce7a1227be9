"""Table views that sort at a click on a heading, and copy with every digit."""

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPushButton

from engine.core.arrays import Indices, Mask
from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.text import Text, tr
from engine.present.result_table import ResultTable, delimited
from engine.stats.describe import sorted_rows
from gui.runner import Runner
from gui.widgets.controls import button
from gui.widgets.fast_table import FastTable
from gui.widgets.table_model import Index

MOST_COPIED_CELLS = 25_000_000


class SortableTable(FastTable):
    """Sorts and copies off the UI thread."""

    # With the rows of the source that the user has selected.
    rows_chosen = Signal(object)

    def __init__(self, name: str, runner: Runner, editable: bool = False) -> None:
        super().__init__(editable=editable)
        self.setAccessibleName(name)
        self._runner = runner
        # The sorted column, and whether it descends.
        self._sort: tuple[int, bool] | None = None
        self._titles: list[str] = []
        header = self.horizontalHeader()
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self.sort_by)
        self.selectionModel().selectionChanged.connect(lambda: self.rows_chosen.emit(self._chosen_cells()[0]))

    def _follow_titles(self) -> bool:
        """Keep the sort on its column, if that still exists. Return whether the titles have changed."""
        before, self._titles = self._titles, self.cells.source.titles
        if self._sort and before != self._titles:
            title, descending = before[self._sort[0]], self._sort[1]
            self._sort = (self._titles.index(title), descending) if title in self._titles else None
        return before != self._titles

    def sort_by(self, column: int) -> None:
        """Ascending, then descending, then in the original order."""
        ascending, descending = (column, False), (column, True)
        self._sort = (
            descending if self._sort == ascending else None if self._sort == descending else ascending
        )
        self._resort()

    def _resort(self) -> None:
        header, source = self.horizontalHeader(), self.cells.source
        was_sorted = header.isSortIndicatorShown()
        header.setSortIndicatorShown(self._sort is not None)
        if self._sort is None:
            self._runner.drop((self, "sort"))
            if was_sorted:
                self._take_order(np.arange(len(source)))
            return
        column, descending = self._sort
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(column, order)
        self._runner.submit(
            (self, "sort"),
            lambda progress: sorted_rows(source.cells(column), np.arange(len(source)), descending),
            self._take_order,
            label=tr("Sorting"),
        )

    def _take_order(self, order: Indices) -> None:
        # The cursor stays, so that Space can sort again.
        current = self.currentIndex()
        self.selectionModel().reset()
        self.selectionModel().setCurrentIndex(current, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.show_rows(self.cells.source, order)

    def _chosen_cells(self) -> tuple[Indices, list[int]]:
        """Return the rows and the columns of the source that the selected cells touch."""
        rows, columns = np.zeros(len(self.cells.rows), bool), np.zeros(self.cells.columnCount(), bool)
        selection = self.selectionModel().selection()
        for block in map(selection.at, range(selection.count())):
            rows[block.top() : block.bottom() + 1] = columns[block.left() : block.right() + 1] = True
        return self.cells.rows[rows], np.flatnonzero(columns).tolist()

    def _rows_to_copy(self) -> Indices:
        return self.cells.rows

    def copy(self) -> None:
        """Copy the selected cells, or else whole rows with the headings."""
        source, (rows, columns) = self.cells.source, self._chosen_cells()
        if not columns:
            rows, columns = self._rows_to_copy(), list(range(source.width))

        def write(progress: Progress) -> str:
            if len(rows) * len(columns) > MOST_COPIED_CELLS:
                raise InputError(Text("At most {n:,} cells can be copied at once.", n=MOST_COPIED_CELLS))
            return "".join(
                delimited(source.take(rows, columns), "\t", len(columns) == source.width, progress)
            )

        if columns:
            self._runner.submit(
                (self, "copy"), write, QGuiApplication.clipboard().setText, label=tr("Copying")
            )

    def selectionCommand(
        self, index: Index, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        """With Ctrl held, Qt moves the cursor alone, even if Shift asks to extend the selection."""
        keys = QKeySequence.StandardKey
        if isinstance(event, QKeyEvent) and any(
            map(event.matches, [keys.SelectStartOfDocument, keys.SelectEndOfDocument])
        ):
            return QItemSelectionModel.SelectionFlag.SelectCurrent
        return super().selectionCommand(index, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class ResultTableView(SortableTable):
    """Shows a table of results."""

    def __init__(self, name: str, runner: Runner) -> None:
        super().__init__(name, runner)
        self.cells.heading_tip = lambda name: tr("{name}\nClick, or press Space, to sort", name=name)
        self.shown = ResultTable()
        self.show_numbers(False)

    def copy_button(self) -> QPushButton:
        return button(tr("Copy"), tr("Copy the table, with every digit"), self.copy, "link")

    def show_numbers(self, shown: bool) -> None:
        """Show or hide the row numbers."""
        self.verticalHeader().setVisible(shown)

    def highlight(self, rows: Mask) -> None:
        """Mark some rows, until another table is shown."""
        self.highlighted = rows if len(rows) == len(self.shown) else None
        self.viewport().update()

    def show_table(self, table: ResultTable | None) -> None:
        self.shown, self.highlighted = ResultTable() if table is None else table, None
        self.selectionModel().reset()
        self.show_rows(self.shown)
        self._follow_titles()
        self.fit_columns()
        self._resort()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)
