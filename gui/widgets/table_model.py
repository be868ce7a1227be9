"""The Qt model of every table view. It makes text only for the cells on screen."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from engine.core.arrays import Indices
from engine.core.text import shorten, tr
from engine.present.result_table import Mark, ResultTable, TableSource
from gui.widgets.controls import plain_tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Item, Align = Qt.ItemDataRole, Qt.AlignmentFlag
_LEFT, _RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
# More than fit on a screen.
CACHED_CELLS = 4096
# Enough for a date with its time.
PINNED_CHARACTERS = 20


class TableModel(QAbstractTableModel):
    """Shows chosen rows of a TableSource. An editable model has a blank last row, for typing a new one."""

    def __init__(self, parent: QObject, editable: bool = False) -> None:
        super().__init__(parent)
        self._editable = editable
        self.source: TableSource = ResultTable()
        # The position in the source of each row shown.
        self.rows: Indices = np.zeros(0, np.int64)
        # Turns a column's title into its tooltip.
        self.heading_tip: Callable[[str], str] = str
        # A column whose cells stand in the row headers too.
        self.pinned: int | None = None
        self._shape = (0, 0)

    def show(self, source: TableSource, rows: Indices | None = None) -> None:
        """Only a change of shape resets the model, so the cursor stays put. The view must be repainted."""
        rows = np.arange(len(source)) if rows is None else rows
        shape = len(rows) + self._editable, source.width
        if reshaped := shape != self._shape:
            self.beginResetModel()
        self.source, self.rows, self._shape = source, rows, shape
        self._cell = lru_cache(CACHED_CELLS)(source.cell)
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        # Qt turns the input method on only for editable cells, and Korean cannot be typed without it.
        return _FLAGS | Qt.ItemFlag.ItemIsEditable if self._editable else _FLAGS

    def source_row(self, row: int) -> int | None:
        return int(self.rows[row]) if 0 <= row < len(self.rows) else None

    def cell(self, index: Index) -> tuple[str, Mark]:
        row = self.source_row(index.row())
        return ("", "") if row is None else self._cell(row, index.column())

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.source.is_numeric(column) else _LEFT

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        if not index.isValid():
            return None
        if (row := self.source_row(index.row())) is None:
            is_hint = role in (Item.ToolTipRole, Item.AccessibleTextRole)
            return tr("Type here to add a row") if is_hint else None
        if role in (Item.DisplayRole, Item.AccessibleTextRole):
            return self.cell(index)[0]
        if role == Item.ToolTipRole:
            return plain_tip(self.source.tooltip(row, index.column())[:2000]) or None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Item.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if not 0 <= section < self._shape[across]:
            return None
        if role == Item.TextAlignmentRole and across:
            return self.alignment(section)
        if role not in (Item.DisplayRole, Item.ToolTipRole):
            return None
        if across:
            name = self.source.title(section)
        elif (row := self.source_row(section)) is None:
            name = "+"
        else:
            name = self.source.row_name(row)
            if self.pinned is not None:
                name = f"{shorten(self._cell(row, self.pinned)[0], PINNED_CHARACTERS)} · {name}"
        if role == Item.DisplayRole:
            return shorten(name, 80)
        return plain_tip(self.heading_tip(name[:500]) if across else name[:500])
