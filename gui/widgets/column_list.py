"""Searchable lists: one that sets the columns' roles, and one that chooses columns or values by name."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractListModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QMenu,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
    QWidgetAction,
)

from engine.core.recipe import Role
from engine.core.table import Column, can_be_variable, role_of
from engine.core.text import Text, listing, matching, shorten, tr
from engine.stats.prepare.variables import can_take, with_new_role
from gui.state import Aspect
from gui.theme import GAP, TIGHT, theme
from gui.widgets.choices import DropDown
from gui.widgets.controls import button, label, plain_tip, search_box
from gui.widgets.layouts import column, container, row
from gui.widgets.table_model import ROOT, Index, Item
from gui.workspace import Workspace

T = TypeVar("T")
ROLE_NAMES = {
    Role.VARIABLE: Text("variable"),
    Role.SUPPLEMENTARY: Text("supplementary"),
    Role.GROUP: Text("group"),
    Role.LABEL: Text("label"),
    Role.SUBJECT: Text("subject"),
    Role.TIME: Text("time"),
    Role.IGNORED: Text("ignored"),
}
# How many entries the list lays out at a time.
BATCH = 1000
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICKABLE = _PLAIN | Qt.ItemFlag.ItemIsUserCheckable


def set_role(workspace: Workspace, columns: Sequence[Column], role: Role | None) -> None:
    """None takes columns out of the fit, back to their guessed role where that was not "variable"."""
    workspace.change(tr("change of role"), recipe=with_new_role(workspace.state.recipe, columns, role))


class _Model(QAbstractListModel):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.columns: Sequence[Column] = ()
        self.also_used: Collection[int] = ()
        self.target: int | None = None

    def has_box(self, index: Index) -> bool:
        entry = self.columns[index.row()]
        return can_be_variable(entry) and entry.id != self.target

    def remark(self, index: Index) -> str:
        """What a column is, unless it is a variable."""
        if self.columns[index.row()].id == self.target:
            return tr("target")
        return "" if (role := self.role(index)) is Role.VARIABLE else str(ROLE_NAMES[role])

    def role(self, index: Index) -> Role:
        entry = self.columns[index.row()]
        if not self._workspace.is_open:
            # A change of theme has even a hidden list measure its entries.
            return entry.guess.role
        return Role.VARIABLE if entry.id in self.also_used else role_of(entry, self._workspace.state.recipe)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _TICKABLE if index.isValid() and self.has_box(index) else _PLAIN

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        entry = self.columns[index.row()]
        if role == Item.DisplayRole:
            return shorten(entry.name, 80)
        if role == Item.CheckStateRole and self.has_box(index):
            return Qt.CheckState.Checked if self.role(index) is Role.VARIABLE else Qt.CheckState.Unchecked
        if role == Item.ToolTipRole:
            why = entry.guess.why if self.role(index) is entry.guess.role else None
            return plain_tip(f"{entry.name[:500]}: {why}" if why else entry.name[:500])
        return None

    def setData(self, index: Index, value: Any, role: int = Item.EditRole) -> bool:
        ticked = Qt.CheckState(value) == Qt.CheckState.Checked
        set_role(self._workspace, [self.columns[index.row()]], Role.VARIABLE if ticked else None)
        return True


class _WithRole(QStyledItemDelegate):
    """Writes the role at the right of each column that is not a variable."""

    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        room = option.rect.width() - 34 - option.fontMetrics.horizontalAdvance(self._model.remark(index))
        option.text = option.fontMetrics.elidedText(option.text, Qt.TextElideMode.ElideMiddle, max(room, 40))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, remark = QRect(option.rect), self._model.remark(index)
        if not self._model.has_box(index):
            option.rect = area.adjusted(21, 0, 0, 0)
        super().paint(painter, option, index)
        if remark:
            painter.setPen(QColor(theme().muted))
            alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(area.adjusted(0, 0, -TIGHT, 0), alignment, remark)


def _pattern_box(name: str) -> QLineEdit:
    tip = tr(
        "List only the names that contain this. Use * and ? for a pattern, "
        "first..last for a run, and commas between several."
    )
    return search_box(name, tip)


class _List(QListView):
    toggled = Signal()

    def __init__(self, name: str, model: QAbstractListModel) -> None:
        super().__init__(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched, batchSize=BATCH)
        self.setAccessibleName(name)
        self.setModel(model)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def highlighted(self, columns: Sequence[T]) -> list[T]:
        selection = self.selectionModel().selection()
        blocks = (selection.at(index) for index in range(selection.count()))
        return [entry for block in blocks for entry in columns[block.top() : block.bottom() + 1]]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggled.emit()
        else:
            super().keyPressEvent(event)


class ColumnList(QWidget):
    """A searchable list of the columns, ticked where they are variables."""

    # With the column that the user has moved to.
    visited = Signal(object)

    def __init__(self, workspace: Workspace, title: str, numeric_only: bool = False) -> None:
        super().__init__()
        self._workspace, self._numeric_only = workspace, numeric_only
        self._model = _Model(workspace, self)
        self.search = _pattern_box(tr("Search columns"))
        self.search.textChanged.connect(self._filter)
        self.list = _List(title, self._model)
        self.list.setItemDelegate(_WithRole(self._model))
        self.list.setMinimumHeight(92)
        # It takes what room a side panel has left, rather than bring a second scroll bar.
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(
            lambda at: self._offer_roles(self.highlighted(), self.list.viewport().mapToGlobal(at))
        )
        self.list.toggled.connect(self._toggle_highlighted)
        self.list.selectionModel().currentChanged.connect(self._visit)
        self.all = button(
            tr("All"),
            tr("Use every measurement listed; identifiers, codes and ignored columns stay out"),
            self._tick_all,
            "link",
        )
        self.none = button(
            tr("None"), tr("Take every column listed out of the fit"), self._untick_all, "link"
        )
        self.roles = button(
            tr("Role"),
            tr("Set the role of the highlighted columns, or else of every column listed"),
            lambda: self._offer_roles(
                self.highlighted() or self._model.columns,
                self.roles.mapToGlobal(self.roles.rect().bottomLeft()),
            ),
            "link",
        )
        heading = row(label(title, "heading"), None, self.all, self.none, self.roles, gap=0)
        self.setLayout(column(heading, self.search, (self.list, 1), gap=GAP - 2))
        workspace.watch(self, Aspect.TABLE | Aspect.RECIPE, self._refresh)

    def highlighted(self) -> list[Column]:
        return self.list.highlighted(self._model.columns)

    def highlight(self, entry: Column) -> None:
        if entry in self._model.columns:
            self.list.setCurrentIndex(self._model.index(self._model.columns.index(entry)))

    def show_as_variables(self, keys: Collection[int]) -> None:
        """Tick these too: the page uses them, although the PCA does not."""
        self._model.also_used = frozenset(keys)
        self.list.viewport().update()

    def show_target(self, key: int | None) -> None:
        """The page predicts this column, so it is no variable there whatever its role."""
        self._model.target = key
        self.list.viewport().update()

    def _refresh(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.search.clear()
        if Aspect.TABLE in aspects:
            self._filter()
        if Aspect.OPENED in aspects:
            self._skip_ignored()
        self.list.viewport().update()

    def _skip_ignored(self) -> None:
        """A table of counts may begin with screens of genes that were never seen."""
        ignored = [entry.guess.role is Role.IGNORED for entry in self._model.columns[:BATCH]]
        if all(ignored[3:20]) and False in ignored[20:]:
            self.list.scrollTo(
                self._model.index(ignored.index(False, 20)), QListView.ScrollHint.PositionAtTop
            )

    def _filter(self) -> None:
        columns = self._workspace.state.table.columns
        if pattern := self.search.text():
            columns = tuple(columns[at] for at in matching([entry.name for entry in columns], pattern))
        self._model.beginResetModel()
        self._model.columns = tuple(filter(can_be_variable, columns)) if self._numeric_only else columns
        self._model.endResetModel()

    def _visit(self, index: Index) -> None:
        if index.isValid():
            self.visited.emit(self._model.columns[index.row()])

    def _tick_all(self) -> None:
        # A search names the columns wanted; without one, "all" should not sweep in identifiers.
        listed = [c for c in self._model.columns if self.search.text() or c.guess.role is Role.VARIABLE]
        ignored = self._workspace.state.recipe.ids_with(Role.IGNORED)
        set_role(self._workspace, [c for c in listed if c.id not in ignored], Role.VARIABLE)

    def _untick_all(self) -> None:
        set_role(self._workspace, self._model.columns, None)

    def _toggle_highlighted(self) -> None:
        if self.list.currentIndex().isValid():
            ticked = self._model.role(self.list.currentIndex()) is Role.VARIABLE
            columns = self.highlighted() or [self._model.columns[self.list.currentIndex().row()]]
            if columns := [entry for entry in columns if entry.id != self._model.target]:
                set_role(self._workspace, columns, None if ticked else Role.VARIABLE)

    def _offer_roles(self, columns: Sequence[Column], position: QPoint) -> None:
        if not columns:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for role, name in ROLE_NAMES.items():
            action = menu.addAction(tr("Set the role to {role}", role=name))
            action.setEnabled(any(can_take(entry, role) for entry in columns))
            action.triggered.connect(partial(set_role, self._workspace, columns, role))
        menu.popup(position)


class _ChosenModel(QAbstractListModel):
    def __init__(self, tick: Callable[[Sequence[str], bool], object], parent: QWidget) -> None:
        super().__init__(parent)
        self._tick = tick
        self.listed: Sequence[str] = ()
        self.chosen: Collection[str] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.listed)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _TICKABLE

    def data(self, index: Index, role: int = Item.DisplayRole) -> Any:
        name = self.listed[index.row()]
        if role == Item.CheckStateRole:
            return Qt.CheckState.Checked if name in self.chosen else Qt.CheckState.Unchecked
        return shorten(name, 80) if role == Item.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = Item.EditRole) -> bool:
        self._tick([self.listed[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


class NameChooser(DropDown[None]):
    """A drop-down that shows some names, and opens a list to tick them in: singly, or all that match."""

    def __init__(self, name: str, tip: str, blank: str, act: Callable[[list[str]], object]) -> None:
        """`blank` is its text while none is ticked."""
        super().__init__(name, tip, lambda key: None)
        self._act, self._blank = act, blank
        self._offered: Sequence[str] = ()
        self._model = _ChosenModel(self._tick, self)
        self.search, self.list = _pattern_box(tr("Search")), _List(name, self._model)
        self.list.setMinimumSize(280, 260)
        self.all = button(tr("All"), tr("Tick all that are listed (Enter)"), self._tick_listed, "link")
        self.none = button(
            tr("None"), tr("Untick all that are listed"), partial(self._tick_listed, False), "link"
        )
        content = QWidgetAction(self)
        top = row((self.search, 1), self.all, self.none, gap=TIGHT)
        content.setDefaultWidget(container(column(top, self.list, margin=TIGHT)))
        self.popup = QMenu(self)
        self.popup.addAction(content)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._tick_listed)
        self.list.toggled.connect(self._toggle_highlighted)

    def offer_names(self, some: Sequence[str]) -> None:
        self._offered = some

    def show_names(self, names: Sequence[str]) -> None:
        self._model.chosen = dict.fromkeys(names)
        self.offer({None: str(listing(names, 4)) if names else self._blank})
        self.list.viewport().update()

    def showPopup(self) -> None:
        self.search.clear()
        self._filter()
        self.popup.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.search.setFocus()

    def _filter(self) -> None:
        self._model.beginResetModel()
        self._model.listed = [self._offered[at] for at in matching(self._offered, self.search.text())]
        self._model.endResetModel()

    def _tick(self, some: Sequence[str], ticked: bool) -> None:
        names, chosen = dict.fromkeys(some), self._model.chosen
        self._act([*dict.fromkeys([*chosen, *names])] if ticked else [n for n in chosen if n not in names])

    def _tick_listed(self, ticked: bool = True) -> None:
        self._tick(self._model.listed, ticked)

    def _toggle_highlighted(self) -> None:
        if some := self.list.highlighted(self._model.listed):
            self._tick(some, some[0] not in self._model.chosen)
