"""The Data page: the whole table to read and edit, and each column's role and distribution."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QSizePolicy

from engine.core.table import Column
from engine.core.text import tr, trn
from engine.present.pca.cells import DataGrid, Mode, make_grid
from gui.importing.actions import ask_for_options, ask_to_join
from gui.pages.base import Page
from gui.pages.data.editable_table import EditableTable, edit_menu
from gui.pages.data.inspector import ColumnInspector
from gui.pages.settings import DataSettings
from gui.plots.scores import ScorePlot
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import button, label, search_box
from gui.widgets.layouts import card, container, row, side_panel, split
from gui.widgets.selection_bar import SelectionBar

# A table with more columns than this needs the room that the plot would take.
NARROW = 5
# On a narrower page the commands are left to the menus.
ROOM_FOR_LINKS = 1120


class DataPage(Page[DataSettings]):
    """The editable table, beside the list of its columns."""

    Settings = DataSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace, self._grid_mode = session.workspace, self.settings.mode
        self.mode = SegmentedControl[Mode](
            tr("Values shown"),
            {
                "raw": (tr("Raw"), tr("The values as read, with missing and filled cells marked")),
                "prepared": (tr("Prepared"), tr("The table after steps such as a filter or a pivot")),
                "scaled": (tr("Scaled"), tr("The variables after scaling")),
                "scores": (tr("Scores"), tr("Each row's scores on the kept components")),
            },
            lambda mode: self.store.navigate(mode=mode),
        )
        self.table = EditableTable(session, self._grid, self._show_raw)
        self.plot = ScorePlot(workspace)
        self.plot.hide()
        self.show_plot = button(
            tr("Plot"),
            tr("Show the PCA beside the table; it follows every edit"),
            lambda: self.store.navigate(plot=self.show_plot.isChecked()),
            "segment",
        )
        self.show_plot.setCheckable(True)
        self.edit = button(
            tr("Edit"),
            tr("Paste, insert, delete and rename; or right-click the table"),
            self._offer_edits,
            "link",
        )
        self._menu = edit_menu(self.table)
        actions = [
            button(tr("Add a row"), tr("Type a new row at the end"), self.table.add_row, "link"),
            button(
                tr("Add a column"),
                tr("Add a column at the right"),
                partial(self.table.insert_column, True),
                "link",
            ),
            self.edit,
            button(
                tr("Import options…"),
                tr("Change how the file is read, with a preview (Ctrl+Shift+O)"),
                partial(ask_for_options, self, session),
                "link",
            ),
            button(
                tr("Join…"),
                tr("Add details from a second file, by identifier (Ctrl+J)"),
                partial(ask_to_join, self, session),
                "link",
            ),
        ]
        self.selection = SelectionBar(workspace, self.table.copy)
        self.search = search_box(
            tr("Find in the table"), tr("Find text or a number; Enter moves to the next (Ctrl+F)")
        )
        self._links = [link for link in actions if link is not self.edit]
        commands = container(row(*actions, gap=TIGHT))
        # The links give way, so they must not keep the window from getting narrower.
        commands.setMinimumWidth(self.edit.sizeHint().width())
        self.search.setMaximumWidth(200)
        self.matches = label(look="muted")
        self.columns = ColumnList(workspace, tr("Columns"))
        # The list gives way before the panel has to scroll.
        self.columns.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.inspector = ColumnInspector(workspace, self.columns.highlighted)

        tools = row(self.mode, None, commands, None, self.matches, self.search, self.show_plot)
        views = split(Qt.Orientation.Horizontal, (self.table, 6), (self.plot, 5))
        sheet = card(tools, (views, 1), self.selection, gap=GAP - 2)
        side = side_panel((self.columns, 1), self.inspector)
        self.setLayout(row((sheet, 1), side))
        if session.outer:
            # Beside a lesson the table needs all the width.
            side.hide()

        self.search.textChanged.connect(lambda: self._find(from_the_top=True))
        self.search.returnPressed.connect(self._find)
        self.table.found.connect(self._count_matches)
        self.table.column_visited.connect(self.columns.highlight)
        self.table.column_visited.connect(self.inspector.inspect)
        self.columns.visited.connect(self._visit)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        workspace.watch(self, Aspect.RESULT | Aspect.TABLE, self._offer_modes)

    def restore(self, settings: DataSettings) -> None:
        is_narrow = len(self.workspace.state.table.columns) <= NARROW
        mode = "raw" if self.workspace.problem_with_rows else settings.mode
        super().restore(DataSettings(mode, is_narrow if settings.plot is None else settings.plot))

    def show_settings(self) -> None:
        self.show_plot.setChecked(bool(self.settings.plot))
        self.plot.setVisible(bool(self.settings.plot))
        self.mode.show_value(self.settings.mode)
        if self.workspace.is_open and self._grid_mode != self.settings.mode:
            self.table.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for link in self._links:
            link.setVisible(self.width() >= ROOM_FOR_LINKS)

    def _offer_edits(self) -> None:
        self.table.setFocus()
        self._menu.popup(self.edit.mapToGlobal(self.edit.rect().bottomLeft()))

    def _show_raw(self) -> None:
        self.store.navigate(mode="raw")

    def _grid(self) -> DataGrid:
        workspace, self._grid_mode = self.workspace, self.settings.mode
        state = workspace.state
        if self._grid_mode == "raw" and state.source is not state.table:
            return make_grid(state.source, state.recipe, None, "raw")
        return make_grid(state.table, workspace.fitted_recipe, workspace.result, self._grid_mode)

    def _offer_modes(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.search.clear()
            self.restore(self.Settings())
            self.table.setFocus()
        state, problem = self.workspace.state, self.workspace.problem_with_rows
        is_stepped = state.table is not state.source
        self.mode.buttons["prepared"].setVisible(is_stepped)
        for mode, control in self.mode.buttons.items():
            control.setEnabled(mode in ("raw", "prepared") or problem is None)
        if not is_stepped if self.settings.mode == "prepared" else problem:
            self._show_raw()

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
