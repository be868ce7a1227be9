"""The choices at the right of the PCA page."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.core.text import tr
from engine.present.pca.plots import arrow_count, shown_components
from engine.stats.pca.model import component_name
from gui.pages.pca.marks import MarkControls, column_titles
from gui.pages.pca.views import Use
from gui.plots.scree import keep_components, kept_components
from gui.state import Aspect, ColumnChoice
from gui.widgets.choices import Choice, Segments
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import Spinner, icon_button, label
from gui.widgets.layouts import Fold, column, form, holding, row, side_panel
from gui.widgets.preparation import divisor_choice, logarithm_choice, missing_choice, scaling_choice
from gui.workspace import Workspace

MOST_ARROWS = 50


class PcaControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._uses: Collection[Use] = ()
        self._shown: list[int] = []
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
        self._make_axes()
        self.arrows = Spinner(
            tr("Arrows"),
            tr(
                "How many of the strongest variables get a labelled arrow. Point at a faint one for its name."
            ),
            lambda count: workspace.set_view(tr("arrows"), arrows=count),
        )
        self._plot_form = form(self.colour, *self._axis_rows, self.arrows)
        self.marks = MarkControls(workspace)
        self.marks_fold = Fold(
            tr("Marks and limits"), tr("Shapes, labels, outlines and levels"), column(self.marks)
        )
        self._plot = holding(
            column(row(label(tr("Plot"), "heading"), None, self.dimensions), self._plot_form)
        )
        self.logarithm = logarithm_choice(workspace)
        self.more = Fold(
            tr("More"),
            tr("Logarithms, missing cells and the divisor"),
            form(self.logarithm, self.missing, self.divisor),
        )
        # The list takes the spare room, so it comes last: controls below it would move under the pointer.
        panel = side_panel(
            label(tr("Fit"), "heading"),
            form(self.scaling, self.components),
            self.more,
            self._plot,
            self.marks_fold,
            (self.variables, 1),
        )
        self.setLayout(column(panel))
        workspace.watch(self, ~Aspect.SELECTION, self._refresh)

    def _make_axes(self) -> None:
        self.axes, self.flips, self._axis_rows = [], [], []
        flipping = tr("Flip this component's sign, in the scores, the weights and the exports alike")
        for slot, name in enumerate([tr("X axis"), tr("Y axis"), tr("Z axis")]):
            axis = Choice[int](name, tr("The component on this axis"), partial(self._set_axis, slot))
            flip = icon_button("flip", tr("Flip: {axis}", axis=name), flipping, partial(self._flip, slot))
            flip.setCheckable(True)
            both = holding(row((axis, 1), flip, gap=2))
            both.setAccessibleName(name)
            self.axes.append(axis)
            self.flips.append(flip)
            self._axis_rows.append(both)
        self.dimensions = Segments[int](
            tr("Dimensions"),
            {
                2: (tr("2D"), tr("Plot two components")),
                3: (tr("3D"), tr("Plot three components; drag to turn them")),
            },
            lambda count: self._workspace.set_view(tr("2D or 3D"), dimensions=count),
        )

    def show_only(self, uses: Collection[Use]) -> None:
        """Hide the controls that do nothing to the view on show."""
        self._uses = uses
        self._plot.setVisible("axes" in uses or "marks" in uses)
        self.marks_fold.setVisible("level" in uses)
        self.marks.show_only(uses)
        self.dimensions.setVisible("3d" in uses)
        self._plot_form.setRowVisible(self.colour, "marks" in uses)
        self._plot_form.setRowVisible(self.arrows, "arrows" in uses)
        count = min(len(self._shown) or 2, 3 if "3d" in uses else 2 if "axes" in uses else 0)
        for slot, both in enumerate(self._axis_rows):
            self._plot_form.setRowVisible(both, slot < count)

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._workspace
        state, result = workspace.state, workspace.result
        if aspects & (Aspect.TABLE | Aspect.IGNORED):
            titles: dict[ColumnChoice, str] = {"auto": tr("Automatic"), None: tr("Nothing")}
            self.colour.offer(titles | column_titles(state))
        self.colour.show_value(state.view.colour_by)
        arrows = arrow_count(result.model if result else None, state.view.arrows)
        self.arrows.show_value(min(arrows, MOST_ARROWS), 0, MOST_ARROWS)
        for control in (self.components, self._plot, self.marks):
            control.setEnabled(result is not None)
        self._shown = shown_components(result.model, state.view.components) if result else []
        self.dimensions.show_value(max(len(self._shown), 2))
        self.show_only(self._uses)
        if result is None:
            return
        self.components.show_value(kept_components(workspace), 1, result.model.rank)
        self.dimensions.buttons[3].setEnabled(result.model.rank >= 3)
        for axis, flip, component in zip(self.axes, self.flips, self._shown, strict=False):
            axis.offer({index: component_name(index) for index in range(result.model.rank)})
            axis.show_value(component)
            flip.setChecked(component in state.recipe.flipped)

    def _set_axis(self, slot: int, component: int) -> None:
        """Choosing a component that is on another axis swaps the two."""
        axes = list(self._workspace.state.view.three_axes)
        if component in axes:
            axes[axes.index(component)] = axes[slot]
        axes[slot] = component
        self._workspace.set_view(tr("axes"), axes=tuple(axes))

    def _flip(self, slot: int) -> None:
        recipe = self._workspace.state.recipe.flipping(self._shown[slot])
        self._workspace.change(tr("flip a sign"), recipe=recipe)
