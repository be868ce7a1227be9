"""The choices at the right of the PCA page."""

from collections.abc import Collection
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.core.ignored import visible_columns
from engine.core.recipe import Role
from engine.core.text import shorten, tr
from engine.present.charts.outlines import KINDS
from engine.present.pca.biplot import arrow_count, shown_components
from engine.stats.pca.solution import Solution
from gui.pages.pca.stability import keep_components, kept_components
from gui.pages.pca.views import Use
from gui.state import Aspect, ColumnChoice, State
from gui.theme import GAP
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import Spinner, check_box, described, icon_button, label
from gui.widgets.layouts import Collapsible, column, container, form, row, side_panel
from gui.widgets.preparation import divisor_choice, logarithm_choice, missing_choice, scaling_choice
from gui.workspace import Workspace

# More labels than this cannot be placed without overlap.
MOST_ARROWS = 50
LEVELS = (0.5, 0.68, 0.8, 0.9, 0.95, 0.99)


class PcaControls(QWidget):
    """The side panel: the fit, the plot and the list of variables."""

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
        self.colour = DropDown[ColumnChoice](
            tr("Colour by"),
            tr("The column that colours the points. Automatic takes the best separated group."),
            lambda choice: workspace.set_view(tr("colour"), colour_by=choice),
        )
        self._make_axes()
        self.arrows = Spinner(
            tr("Arrows"),
            tr(
                "How many variables get a labelled arrow: strong ones that point in different directions. "
                "Point at a faint one for its name."
            ),
            lambda count: workspace.set_view(tr("arrows"), arrows=count),
        )
        self._plot_form = form(self.colour, *self._axis_rows, self.arrows)
        self.marks = MarkControls(workspace)
        self.marks_fold = Collapsible(
            tr("Marks and limits"), tr("Shapes, labels, outlines and levels"), column(self.marks)
        )
        self._plot = container(
            column(row(label(tr("Plot"), "heading"), None, self.dimensions), self._plot_form)
        )
        self.logarithm = logarithm_choice(workspace)
        self.more = Collapsible(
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
            axis = DropDown[int](name, tr("The component on this axis"), partial(self._set_axis, slot))
            flip = icon_button("flip", tr("Flip: {axis}", axis=name), flipping, partial(self._flip, slot))
            flip.setCheckable(True)
            both = container(row((axis, 1), flip, gap=2))
            both.setAccessibleName(name)
            self.axes.append(axis)
            self.flips.append(flip)
            self._axis_rows.append(both)
        self.dimensions = SegmentedControl[int](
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
        self.colour.show_value(self._workspace.view.colour_by)
        arrows = arrow_count(result.model if result else None, self._workspace.view.arrows)
        self.arrows.show_value(min(arrows, MOST_ARROWS), 0, MOST_ARROWS)
        for control in (self.components, self._plot, self.marks):
            control.setEnabled(result is not None)
        self._shown = shown_components(result.model, self._workspace.view.components) if result else []
        self.dimensions.show_value(max(len(self._shown), 2))
        self.show_only(self._uses)
        if result is None:
            return
        self.components.show_value(kept_components(workspace), 1, result.model.rank)
        self.dimensions.buttons[3].setEnabled(result.model.rank >= 3)
        solution = Solution(result.model)
        for axis, flip, component in zip(self.axes, self.flips, self._shown, strict=False):
            axis.offer({index: shorten(solution.name(index)) for index in range(result.model.rank)})
            axis.show_value(component)
            flip.setChecked(component in state.recipe.flips(solution.is_rotated(component)))

    def _set_axis(self, slot: int, component: int) -> None:
        """Choosing a component that is on another axis swaps the two."""
        axes = list(self._workspace.view.three_axes)
        if component in axes:
            axes[axes.index(component)] = axes[slot]
        axes[slot] = component
        self._workspace.set_view(tr("axes"), axes=tuple(axes))

    def _flip(self, slot: int) -> None:
        result, component = self._workspace.result, self._shown[slot]
        rotated = result is not None and Solution(result.model).is_rotated(component)
        recipe = self._workspace.state.recipe.flipping(component, rotated)
        self._workspace.change(tr("flip a sign"), recipe=recipe)


def column_titles(state: State) -> dict[Any, str]:
    """Every column that is not ignored, by its id, the groups first."""
    columns = sorted(
        visible_columns(state.table, state.recipe), key=lambda entry: entry.guess.role is not Role.GROUP
    )
    return {entry.id: shorten(entry.name) for entry in columns}


class MarkControls(QWidget):
    """The folded choices of how points are marked and which limits are drawn."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.shape = self._choice(
            "shape_by", tr("Shape by"), tr("The column that gives the points their shapes")
        )
        self.label = self._choice(
            "label_by",
            tr("Label by"),
            tr(
                "The column written beside the selected points, or else beside the outermost in view. "
                "Automatic names a few points, or the extreme ones of many."
            ),
        )
        self.outline = self._choice(
            "outline", tr("Outlines"), tr("What to draw round each colour's points, in 2D")
        )
        self.outline.offer({None: tr("None")} | {kind: str(title) for kind, (title, _) in KINDS.items()})
        self.level = self._choice("level", tr("Level"), tr("The level of ellipses and of outlier limits"))
        self.level.offer({level: f"{level:.0%}" for level in LEVELS})
        self.arrow_kind = self._choice(
            "arrow_kind",
            tr("Arrows show"),
            tr(
                "Weights are the projections of the variables' axes. "
                "The angles between loadings approximate correlations."
            ),
        )
        self.arrow_kind.offer({"weights": tr("Weights"), "loadings": tr("Loadings")})
        self.t2_ellipse = self._box(
            "t2_ellipse", tr("T² ellipse"), tr("Draw Hotelling's limit for the two components on show, in 2D")
        )
        self.excluded = self._box(
            "show_excluded",
            tr("Show excluded rows"),
            tr("Place the rows that you excluded on the model fitted without them, as hollow marks"),
        )
        self.joined = self._box(
            "joined",
            tr("Join into trajectories"),
            tr("Draw a line through each subject's points, in order of time or else of the rows"),
        )
        self._form = form(self.shape, self.label, self.outline, self.level, self.arrow_kind)
        self.setLayout(column(self._form, self.joined, self.t2_ellipse, self.excluded, gap=GAP - 2))
        workspace.watch(self, Aspect.TABLE | Aspect.VIEW | Aspect.RECIPE, self._refresh)

    def _choice(self, field: str, name: str, tip: str) -> DropDown[Any]:
        return DropDown(name, tip, lambda value: self._workspace.set_view(name.lower(), **{field: value}))

    def _box(self, field: str, name: str, tip: str) -> QCheckBox:
        return check_box(name, tip, lambda ticked: self._workspace.set_view(name, **{field: ticked}))

    def show_only(self, uses: Collection[Use]) -> None:
        rows = (
            (self.shape, "marks"),
            (self.label, "marks"),
            (self.outline, "outlines"),
            (self.arrow_kind, "biplot"),
        )
        for choice, use in rows:
            self._form.setRowVisible(choice, use in uses)
        self.joined.setVisible("joined" in uses)
        self.t2_ellipse.setVisible("t2" in uses)
        self.excluded.setVisible("excluded" in uses)

    def _refresh(self, aspects: Aspect) -> None:
        state = self._workspace.state
        view = self._workspace.view
        if aspects & (Aspect.TABLE | Aspect.IGNORED):
            titles = column_titles(state)
            self.shape.offer({None: tr("The colour")} | titles)
            self.label.offer({"auto": tr("Automatic"), None: tr("Nothing"), "row": tr("Row number")} | titles)
        self.shape.show_value(view.shape_by)
        self.label.show_value(view.label_by)
        self.outline.show_value(view.outline)
        if view.outline:
            described(self.outline, self.outline.accessibleName(), str(KINDS[view.outline][1]))
        self.level.show_value(view.marks.level)
        self.arrow_kind.show_value(view.arrow_kind)
        self.t2_ellipse.setChecked(view.t2_ellipse)
        self.excluded.setChecked(view.show_excluded)
        self.excluded.setEnabled(len(state.recipe.excluded) > 0 or state.recipe.reference is not None)
        self.excluded.setText(
            tr("Show monitored rows") if state.recipe.reference else tr("Show excluded rows")
        )
        self.joined.setChecked(view.joined)
