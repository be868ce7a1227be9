"""A virtual model over a Grid: it makes text only for the cells on screen."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from engine.core.arrays import Indices, Mask
from engine.core.recipe import GROUP_ROLES
from engine.core.table import TextColumn
from engine.core.text import shorten, tr
from engine.present.pca.cells import Grid, Mark
from gui.theme import theme
from gui.widgets.controls import plain_tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Item, Align = Qt.ItemDataRole, Qt.AlignmentFlag
_LEFT, _RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class GridModel(QAbstractTableModel):
    def __init__(self, parent: QObject, sortable: bool = True) -> None:
        super().__init__(parent)
        self._sortable = sortable
        self.grid: Grid | None = None
        # The position in the table of each row shown.
        self.rows: Indices = np.zeros(0, np.int64)
        self.highlighted: Mask | None = None
        self._shape = (0, 0)

    def show(self, grid: Grid, rows: Indices) -> None:
        reshaped = (len(rows), len(grid.columns)) != self._shape
        if reshaped:
            self.beginResetModel()
        self.grid, self.rows, self._shape = grid, rows, (len(rows), len(grid.columns))
        self._cell = lru_cache(4096)(grid.cell)
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def cell(self, index: Index) -> tuple[str, Mark]:
        assert self.grid is not None
        text, mark = self._cell(int(self.rows[index.row()]), index.column())
        if mark and not isinstance(column := self.grid.columns[index.column()], int):
            # A row without a comment lacks nothing, and an empty column may be still to be typed in.
            is_comment = isinstance(column, TextColumn) and column.guess.role not in GROUP_ROLES
            mark = "" if is_comment or column.missing == len(self.grid.table) else mark
        return text, mark

    def appearance(self, index: Index) -> tuple[str, Qt.AlignmentFlag, QColor, QColor | None]:
        """Return a cell's text, alignment, colour and background."""
        assert self.grid is not None
        row, tokens = int(self.rows[index.row()]), theme()
        text, mark = self.cell(index)
        ink = tokens.warning if mark else tokens.text if self.grid.is_used(row) else tokens.faint
        chosen = self.highlighted is not None and self.highlighted[row]
        wash = tokens.warning_wash if mark else tokens.accent_wash if chosen else None
        shown = tr("missing") if mark == "missing" else shorten(text, 200)
        return (
            shown,
            _RIGHT if self.grid.is_numeric(index.column()) else _LEFT,
            QColor(ink),
            QColor(wash) if wash else None,
        )

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        if self.grid is None or not index.isValid():
            return None
        if role in (Item.DisplayRole, Item.AccessibleTextRole):
            return self.cell(index)[0]
        if role == Item.ToolTipRole:
            text, mark = self.cell(index)
            if mark == "filled":
                return tr("Missing in the file, and filled with this estimate")
            if not self.grid.is_used(int(self.rows[index.row()])):
                return tr("This row is left out of the fit")
            return plain_tip(text[:2000]) if len(text) > 14 else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Item.DisplayRole) -> Any:
        if self.grid is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            if role == Item.DisplayRole and section < len(self.rows):
                return str(self.rows[section] + 1)
        elif role == Item.DisplayRole:
            return shorten(self.grid.title(section), 80)
        elif role == Item.ToolTipRole:
            name = self.grid.title(section)[:500]
            return plain_tip(tr("{name}\nClick to sort", name=name) if self._sortable else name)
        elif role == Item.TextAlignmentRole:
            return _RIGHT if self.grid.is_numeric(section) else _LEFT
        return None
