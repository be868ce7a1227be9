"""Arranging what is compared."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QSizePolicy, QWidget

from engine.export.sheets import Sheet
from gui.widgets.layouts import holding, row
from gui.widgets.sheet_table import SheetTable

NARROWEST_NAME = 76


def evenly(parts: Sequence[QWidget]) -> QWidget:
    for part in parts:
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return holding(row(*((part, 1) for part in parts)))


def show_named(table: SheetTable, sheet: Sheet | None) -> None:
    """The names in the first column take what room the figures leave, so that no figure is out of sight."""
    table.show_sheet(sheet)
    if sheet is not None:
        table.horizontalHeader().setMinimumSectionSize(NARROWEST_NAME)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
