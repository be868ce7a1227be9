"""The table's cells as they are shown for editing."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from engine.core.text import tr
from engine.present.pca.cells import Mark
from gui.theme import theme
from gui.widgets.table_model import ROOT, GridModel, Index, Item


class WithNewRow(GridModel):
    """Shows one row more than the table has. Typing in it adds a row."""

    def _is_new(self, row: int) -> bool:
        return row >= len(self.rows)

    def rowCount(self, parent: Index = ROOT) -> int:
        return super().rowCount() + (self.grid is not None)

    def flags(self, index: Index) -> Qt.ItemFlag:
        # Qt turns the input method on only for editable cells, and Korean cannot be typed without it.
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def cell(self, index: Index) -> tuple[str, Mark]:
        if self._is_new(index.row()):
            return "", ""
        text, mark = super().cell(index)
        return ("", "") if mark == "missing" and self._is_untouched(index) else (text, mark)

    def _is_untouched(self, index: Index) -> bool:
        """A row that is still to be typed in is blank, not full of missing cells."""
        assert self.grid is not None
        row = int(self.rows[index.row()])
        return not any(column.text(row) for column in self.grid.table.columns[:50])

    def appearance(self, index: Index) -> tuple[str, Qt.AlignmentFlag, QColor, QColor | None]:
        if self._is_new(index.row()):
            return "", Qt.AlignmentFlag.AlignLeft, QColor(theme().faint), None
        return super().appearance(index)

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        if self._is_new(index.row()):
            return (
                tr("Type here to add a row") if role in (Item.ToolTipRole, Item.AccessibleTextRole) else None
            )
        return super().data(index, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Item.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical and role == Item.DisplayRole and self._is_new(section):
            return "+"
        return super().headerData(section, orientation, role)
