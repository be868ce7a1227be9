"""Shows a Sheet of any size. A click on a heading sorts, and Ctrl+C copies with every digit."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPushButton

from engine.core.arrays import Indices, Mask
from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.table import Levels, exact_text
from engine.core.text import Text, fixed, number, shorten, tr
from engine.present.export.sheets import Sheet, delimited
from engine.present.export.tables import cells_at
from engine.stats.describe import sorted_rows
from gui.runner import Runner
from gui.theme import theme
from gui.widgets.controls import button, plain_tip
from gui.widgets.data_table import MOST_COPIED_CELLS
from gui.widgets.fast_table import FastTable
from gui.widgets.table_model import ROOT, Index

Item, Align = Qt.ItemDataRole, Qt.AlignmentFlag


class SheetModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet = Sheet("", [])
        # The sheet's rows, in the order shown.
        self.rows: Indices = np.zeros(0, np.int64)
        self.highlighted: Mask | None = None
        self._whole: dict[int, bool] = {}

    def show(self, sheet: Sheet, rows: Indices) -> None:
        self.beginResetModel()
        self.sheet, self.rows, self._whole, self.highlighted = sheet, rows, {}, None
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.columns)

    def text(self, index: Index, exact: bool = False) -> str:
        cells, row = self.sheet.columns[index.column()][1], self.rows[index.row()]
        if isinstance(cells, Levels):
            return cells.names[cells.codes[row]] if cells.codes[row] >= 0 else ""
        value = float(cells[row])
        if index.column() not in self._whole:
            self._whole[index.column()] = not (np.floor(cells[:200]) < cells[:200]).any()
        if exact or value != value or (self._whole[index.column()] and value.is_integer()):
            return exact_text(value).replace("-", "−")
        return fixed(value, 4) if 1e-4 <= abs(value) < 1e5 else number(value, 3)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Align.AlignLeft if isinstance(self.sheet.columns[column][1], Levels) else Align.AlignRight
        return side | Align.AlignVCenter

    def appearance(self, index: Index) -> tuple[str, Qt.AlignmentFlag, QColor, QColor | None]:
        chosen = self.highlighted is not None and self.highlighted[self.rows[index.row()]]
        wash = QColor(theme().accent_wash) if chosen else None
        return shorten(self.text(index), 200), self._alignment(index.column()), QColor(theme().text), wash

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        if role in (Item.DisplayRole, Item.AccessibleTextRole):
            return self.text(index)
        return plain_tip(self.text(index, exact=True)[:2000]) if role == Item.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Item.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.rows[section] + 1) if role == Item.DisplayRole else None
        title = self.sheet.columns[section][0]
        if role == Item.DisplayRole:
            return shorten(title, 80)
        if role == Item.ToolTipRole:
            return plain_tip(tr("{name}\nClick, or press Space, to sort", name=title[:500]))
        return self._alignment(section) if role == Item.TextAlignmentRole else None


class SheetTable(FastTable):
    # With the rows of the sheet that the user has selected.
    rows_chosen = Signal(object)

    def __init__(self, name: str, runner: Runner) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._runner = runner
        self.cells = SheetModel(self)
        self.show_model(self.cells, self.cells.appearance)
        # A column, and whether it descends.
        self._sort: tuple[int, bool] | None = None
        self.show_numbers(False)
        header = self.horizontalHeader()
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self.sort_by)
        self.selectionModel().selectionChanged.connect(lambda: self.rows_chosen.emit(self._chosen()[0]))

    @property
    def sheet(self) -> Sheet:
        return self.cells.sheet

    def copy_button(self) -> QPushButton:
        return button(tr("Copy"), tr("Copy the table, with every digit"), self.copy, "link")

    def show_numbers(self, shown: bool) -> None:
        """Of each row, its position in the sheet."""
        self.verticalHeader().setVisible(shown)

    def highlight(self, rows: Mask) -> None:
        """Mark some rows of the sheet, until another is shown."""
        self.cells.highlighted = rows if len(rows) == len(self.cells.rows) else None
        self.viewport().update()

    def show_sheet(self, sheet: Sheet | None) -> None:
        """The sort stays while the headings do."""
        sheet = Sheet("", []) if sheet is None else sheet
        if [title for title, _ in sheet.columns] != [title for title, _ in self.sheet.columns]:
            self._sort = None
        self.cells.show(sheet, np.arange(len(sheet) if sheet.columns else 0))
        digits = self.fontMetrics().horizontalAdvance(str(len(self.cells.rows)))
        self.verticalHeader().setFixedWidth(digits + 20)
        self.fit_columns()
        self._resort()

    def sort_by(self, column: int) -> None:
        """Ascending, then descending, then as given."""
        if self._sort and self._sort[0] == column:
            self._sort = None if self._sort[1] else (column, True)
        else:
            self._sort = (column, False)
        if self._sort is None:
            self._take_order(np.arange(len(self.cells.rows)))
        self._resort()

    def _resort(self) -> None:
        header, sheet = self.horizontalHeader(), self.sheet
        header.setSortIndicatorShown(self._sort is not None)
        if self._sort is None:
            self._runner.drop((self, "sort"))
            return
        column, descending = self._sort
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(column, order)
        self._runner.submit(
            (self, "sort"),
            lambda progress: sorted_rows(sheet.columns[column][1], np.arange(len(sheet)), descending),
            self._take_order,
            label=tr("Sorting"),
        )

    def _take_order(self, rows: Indices) -> None:
        self.cells.rows = rows
        self.selectionModel().reset()
        for part in (self, self.verticalHeader()):
            part.viewport().update()

    def _chosen(self) -> tuple[Indices, list[int]]:
        rows, columns = np.zeros(len(self.cells.rows), bool), np.zeros(len(self.sheet.columns), bool)
        selection = self.selectionModel().selection()
        for block in map(selection.at, range(selection.count())):
            rows[block.top() : block.bottom() + 1] = columns[block.left() : block.right() + 1] = True
        return self.cells.rows[rows], np.flatnonzero(columns).tolist()

    def copy(self) -> None:
        """Copy the selected cells, or else the whole sheet with its headings."""
        sheet, (rows, columns) = self.sheet, self._chosen()
        if not columns:
            rows, columns = self.cells.rows, list(range(len(sheet.columns)))

        def write(progress: Progress) -> str:
            if len(rows) * len(columns) > MOST_COPIED_CELLS:
                raise InputError(Text("At most {n:,} cells can be copied at once.", n=MOST_COPIED_CELLS))
            chosen = [(sheet.columns[index][0], cells_at(sheet.columns[index][1], rows)) for index in columns]
            return "".join(delimited(Sheet("", chosen), "\t", len(columns) == len(sheet.columns), progress))

        if columns:
            self._runner.submit(
                (self, "copy"), write, QGuiApplication.clipboard().setText, label=tr("Copying")
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's type-ahead would ask the model for every row."""
