"""The edits of the table as a menu, which also gives them their keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from engine.core.text import tr
from gui.pages.data.editable_table import EditableTable
from gui.widgets.controls import add_action


def edit_menu(table: EditableTable) -> QMenu:
    menu, keys = QMenu(table), QKeySequence.StandardKey
    add_action(menu, tr("&Edit the cell"), table.edit_cell, "F2")
    add_action(menu, tr("&Copy"), table.copy, keys.Copy)
    add_action(menu, tr("&Paste"), table.paste, keys.Paste)
    add_action(menu, tr("C&lear the cells"), table.clear_cells).setShortcuts(
        [QKeySequence("Del"), QKeySequence("Backspace")]
    )
    menu.addSeparator()
    add_action(menu, tr("&Insert rows above"), table.insert_rows, "Ctrl+Return")
    add_action(menu, tr("&Delete the rows"), table.delete_rows, "Ctrl+Del")
    menu.addSeparator()
    add_action(menu, tr("I&nsert a column to the left"), table.insert_column, "Ctrl+Shift+Return")
    add_action(menu, tr("&Rename the column"), table.rename, "Shift+F2")
    add_action(menu, tr("Delete the colu&mns"), table.delete_columns, "Ctrl+Shift+Del")
    for action in menu.actions():
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        table.addAction(action)
    table.offer_menu(menu)
    return menu
