"""The choices at the right of the PCA page."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.pca.model import component_name
from engine.pca.plots import shown_components
from engine.recipe import Role
from engine.text import shorten, tr
from gui.plots.scree import keep_components, kept_components
from gui.state import Aspect, ColumnChoice
from gui.widgets.choices import Choice, Segments
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import Spinner, label
from gui.widgets.layouts import Fold, column, form, row, side_panel
from gui.widgets.preparation import divisor_choice, missing_choice, scaling_choice
from gui.workspace import Workspace

MOST_ARROWS = 50


class PcaControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.variables = ColumnList(workspace, tr("Variables"), numeric_only=True)
        self.scaling = scaling_choice(workspace)
        self.missing, self.divisor = missing_choice(workspace), divisor_choice(workspace)
        self.components = Spinner(
            tr("Components"),
            tr("How many components to keep; the cut in the scree plot does the same"),
            partial(keep_components, workspace),
        )
        self.colour = Choice[ColumnChoice](
            tr("Colour by"),
            tr("The column that colours the points. Automatic takes the best separated group."),
            lambda choice: workspace.set_view(tr("colour"), colour_by=choice),
        )
        self.axes = [
            Choice[int](name, tr("The component on this axis"), partial(self._set_axis, slot))
            for slot, name in enumerate([tr("X axis"), tr("Y axis"), tr("Z axis")])
        ]
        self.dimensions = Segments[int](
            tr("View"),
            {
                2: (tr("2D"), tr("Plot two components")),
                3: (tr("3D"), tr("Plot three components; drag to turn them")),
            },
            lambda count: workspace.set_view(tr("2D or 3D"), dimensions=count),
        )
        self.arrows = Spinner(
            tr("Arrows"),
            tr("How many of the strongest variables get an arrow"),
            lambda count: workspace.set_view(tr("arrows"), arrows=count),
        )
        self._plot_form = form(self.colour, *self.axes, self.arrows)
        self.more = Fold(tr("More"), tr("Missing cells and the divisor"), form(self.missing, self.divisor))
        panel = side_panel(
            (self.variables, 1),
            label(tr("Fit"), "heading"),
            form(self.scaling, self.components),
            row(label(tr("Plot"), "heading"), None, self.dimensions),
            self._plot_form,
            self.more,
        )
        self.setLayout(column(panel))
        workspace.watch(self, ~Aspect.SELECTION, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._workspace
        state, result = workspace.state, workspace.result
        if Aspect.TABLE in aspects:
            columns = sorted(state.table.columns, key=lambda entry: entry.guess.role is not Role.GROUP)
            titles: dict[ColumnChoice, str] = {"auto": tr("Automatic"), None: tr("Nothing")}
            self.colour.offer(titles | {entry.id: shorten(entry.name) for entry in columns})
        self.colour.show_value(state.view.colour_by)
        self.arrows.show_value(state.view.arrows, 0, MOST_ARROWS)
        for control in (self.components, self.dimensions, self.colour, self.arrows, *self.axes):
            control.setEnabled(result is not None)
        shown = shown_components(result.model, state.view.components) if result else []
        self.dimensions.show_value(max(len(shown), 2))
        for slot, axis in enumerate(self.axes):
            self._plot_form.setRowVisible(axis, slot < (len(shown) or 2))
        if result is None:
            return
        self.components.show_value(kept_components(workspace), 1, result.model.rank)
        self.dimensions.buttons[3].setEnabled(result.model.rank >= 3)
        for axis, component in zip(self.axes, shown, strict=False):
            axis.offer({index: component_name(index) for index in range(result.model.rank)})
            axis.show_value(component)

    def _set_axis(self, slot: int, component: int) -> None:
        """Choosing a component that is on another axis swaps the two."""
        axes = list(self._workspace.state.view.axes)
        if component in axes:
            axes[axes.index(component)] = axes[slot]
        axes[slot] = component
        self._workspace.set_view(tr("axes"), axes=tuple(axes))
