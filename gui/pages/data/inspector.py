"""One column's role, statistics and histogram."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.core.recipe import Role
from engine.core.table import Column, role_of
from engine.core.text import tr
from engine.present.charts.variables import Histogram
from engine.present.result_table import cells_of
from engine.stats.describe import Distribution, describe
from engine.stats.prepare.variables import can_take
from gui.binding import AsyncBinding, ByIdentity, Request
from gui.plots.histogram import HistogramPlot
from gui.state import Aspect
from gui.theme import GAP
from gui.widgets.choices import DropDown
from gui.widgets.column_list import ROLE_NAMES, set_role
from gui.widgets.controls import ElidedLabel, label
from gui.widgets.layouts import column, form, row
from gui.workspace import Workspace

MOST_STATISTICS = 9


class ColumnInspector(QWidget):
    """The side panel for the column that was last visited."""

    def __init__(self, workspace: Workspace, highlighted: Callable[[], list[Column]]) -> None:
        """A change of role applies to all the `highlighted` columns, when the inspected one is among them."""
        super().__init__()
        self._workspace, self._highlighted = workspace, highlighted
        self._id = 0
        self.name = ElidedLabel(look="heading")
        tip = tr("A variable enters the fit, a group colours the points, and a label names the rows.")
        self.role = DropDown[Role](tr("Role"), tip, self._set_role)
        self._why = label(look="small", wrap=True)
        self.histogram = HistogramPlot(tr("Histogram"))
        self.histogram.setFixedHeight(112)
        # A pair of labels for each line, since a line of Korean is taller than one of digits.
        self.statistics = [(label(look="muted"), label()) for _ in range(MOST_STATISTICS)]
        for name, value in self.statistics:
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            # As high when it is empty, so that the list above holds still.
            name.setMinimumHeight(label(tr("Values")).sizeHint().height())
        statistics = column(*(row(name, None, value) for name, value in self.statistics), gap=0)
        self.setLayout(column(self.name, form(self.role), self._why, self.histogram, statistics, gap=GAP - 2))
        workspace.watch(self, Aspect.TABLE | Aspect.RECIPE, self._refresh)
        self._binding = AsyncBinding(workspace, self, self._request, self._show, self.histogram.show_nothing)

    def inspect(self, entry: Column) -> None:
        if entry.id != self._id:
            self._id = entry.id
            self._refresh(Aspect.TABLE)

    def _refresh(self, aspects: Aspect) -> None:
        state = self._workspace.state
        if Aspect.OPENED in aspects or self._id not in state.table.by_id:
            self._id = next(
                iter(state.table.with_role(state.recipe, Role.VARIABLE)), state.table.columns[0]
            ).id
        entry = state.table.by_id[self._id]
        role = role_of(entry, state.recipe)
        self.name.setText(entry.name)
        self.role.offer(
            {
                key: str(name).capitalize()
                for key, name in ROLE_NAMES.items()
                if key is role or can_take(entry, key)
            }
        )
        self.role.show_value(role)
        why = str(entry.guess.why or "") if role is entry.guess.role else ""
        self._why.setText(why[:1].upper() + why[1:])
        self._why.setVisible(bool(why))
        self._binding.refresh()

    def _request(self) -> Request[Distribution] | None:
        state = self._workspace.state
        if (entry := state.table.by_id.get(self._id)) is None:
            return None
        return Request(
            (entry, ByIdentity(state.selection), state.recipe.ddof),
            lambda progress: describe(cells_of(entry), state.selection, state.recipe.ddof),
        )

    def _show(self, distribution: Distribution) -> None:
        self.histogram.show_chart(Histogram(distribution))
        unused = [("", "")] * (MOST_STATISTICS - len(distribution.statistics))
        for (name, value), texts in zip(self.statistics, [*distribution.statistics, *unused], strict=True):
            name.setText(texts[0])
            value.setText(texts[1])

    def _set_role(self, role: Role) -> None:
        entry, several = self._workspace.state.table.by_id[self._id], self._highlighted()
        set_role(self._workspace, several if entry in several else [entry], role)
