"""The choice of method above the Methods page, and the choices at its right."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QFormLayout, QWidget

from engine.core.ignored import visible_columns
from engine.core.parameters import Parameter, RealParameter, Values
from engine.core.recipe import Role
from engine.core.text import shorten, tr
from engine.present.methods.scenes import shown_axes
from engine.stats.methods.analysis import has_effect
from engine.stats.methods.feature_selections import restored_variables
from engine.stats.methods.registry import all_methods, method_named
from engine.stats.validation.target import TARGET_KIND, likeliest_target
from gui.pages.methods.run import MethodRun
from gui.pages.settings import MethodsPageSettings
from gui.state import Aspect, ColumnChoice
from gui.theme import GAP, PAD
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import Spinner, button, check_box, label
from gui.widgets.layouts import Collapsible, add_field, column, form, row, side_panel
from gui.widgets.parameter_controls import ParameterControl, parameter_control
from gui.widgets.preparation import divisor_choice, logarithm_choice, missing_choice, scaling_choice
from gui.workspace import Workspace


def set_method(
    workspace: Workspace, step: str, values: Values, gesture: Hashable = None, **fields: Any
) -> None:
    workspace.set_recipe(
        step, gesture, method=replace(workspace.state.recipe.method.with_values(values), **fields)
    )


def set_parameter(workspace: Workspace, parameter: Parameter[Any], values: Values, gesture: Hashable) -> None:
    set_method(workspace, str(parameter.title).lower(), values, gesture)


class MethodPicker(SegmentedControl[str]):
    """A button for each method, by family."""

    def __init__(self, workspace: Workspace) -> None:
        headings = {"extract": tr("Extract"), "select": tr("Select"), "compare": ""}
        methods = sorted(all_methods().items(), key=lambda item: list(headings).index(item[1].family))
        options = {key: (str(method.title), str(method.purpose)) for key, method in methods}
        super().__init__(tr("Method"), options, self._choose)
        self._workspace = workspace
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        for key, method in methods:
            if (heading := headings.pop(method.family, None)) is not None:
                place = layout.indexOf(self.buttons[key])
                if heading:
                    layout.insertWidget(place, label(heading, "heading"))
                layout.insertSpacing(place, PAD if place else GAP)
        workspace.watch(self, Aspect.RECIPE, lambda _: self.show_value(workspace.state.recipe.method.name))

    def _choose(self, name: str) -> None:
        state = self._workspace.state
        target = state.table.by_id.get(state.recipe.method.target or 0)
        if target is None and method_named(name).target == "needs":
            target = likeliest_target(state.table, state.recipe)
        set_method(self._workspace, tr("method"), {}, name=name, target=target.id if target else None)


class MethodControls(QWidget):
    """The side panel: the target, the method's parameters, the preparation and the plot."""

    def __init__(
        self, workspace: Workspace, run: MethodRun, arrange: Callable[..., None], to_pca: Callable[[], object]
    ) -> None:
        """`arrange` is given the fields of the page's Settings that the user changes."""
        super().__init__()
        self._workspace, self._run, self._arrange = workspace, run, arrange
        self._axes: list[int] = []
        self._title, self._purpose = label(look="heading"), label(look="muted", wrap=True)
        self.target = DropDown[int | None](
            tr("Target"),
            tr("The number or the group to predict. It is never one of the variables, and is never filled."),
            lambda key: set_method(
                workspace, tr("target"), {TARGET_KIND.name: TARGET_KIND.default}, target=key
            ),
        )
        self.fields: dict[str, ParameterControl] = {}
        self._common, self._expert = form(), form()
        self._laid_out = ""
        self.stop = button(tr("Stop here"), tr("End now, and keep what has been reached"), self._stop)
        self.resume = button(tr("Continue"), tr("Finish the work that was cancelled"), run.resume, "primary")
        self.to_pca = button(
            tr("Run the PCA on these"), tr("Open the PCA of the selected variables alone"), to_pca, "primary"
        )
        self.colour = DropDown[ColumnChoice](
            tr("Colour by"),
            tr("The column that colours the points. Automatic takes the target."),
            lambda choice: workspace.set_view(tr("colour"), colour_by=choice),
        )
        self.axes = [
            DropDown[int](name, tr("The dimension on this axis"), partial(self._set_axis, slot))
            for slot, name in enumerate([tr("X axis"), tr("Y axis"), tr("Z axis")])
        ]
        self.dimensions = SegmentedControl[int](
            tr("View"),
            {2: (tr("2D"), tr("Plot two dimensions")), 3: (tr("3D"), tr("Plot three; drag to turn them"))},
            lambda count: arrange(axes=(*self._axes, -1, -1)[:count]),
        )
        self.held_out = check_box(
            tr("Held-out rows only"),
            tr("Show only the rows that the fits never saw. On noise, the groups then fall back together."),
            lambda ticked: arrange(held_out_only=ticked),
        )
        self.seed = Spinner(
            tr("Seed"),
            tr("Decides the folds, the shuffles and every other random draw"),
            lambda seed: workspace.set_recipe(tr("seed"), seed=seed),
        )
        self.scaling, self.variables = scaling_choice(workspace), ColumnList(workspace, tr("Variables"), True)
        self._plot_form = form(self.colour, *self.axes)
        rest = form(
            logarithm_choice(workspace), missing_choice(workspace), divisor_choice(workspace), self.seed
        )
        self.more = Collapsible(tr("More"), tr("Settings for experts"), column(self._expert, rest, gap=6))
        panel = side_panel(
            column(self._title, self._purpose, gap=2),
            column(form(self.target, self.scaling), self._common, gap=6),
            self.stop,
            self.resume,
            self.to_pca,
            self.more,
            row(label(tr("Plot"), "heading"), None, self.dimensions),
            self._plot_form,
            self.held_out,
            (self.variables, 1),
        )
        self.setLayout(column(panel))
        workspace.watch(self, Aspect.TABLE | Aspect.RECIPE | Aspect.VIEW, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        state = self._workspace.state
        settings = state.recipe.method
        if aspects & (Aspect.TABLE | Aspect.IGNORED):
            # What was not taken for a measurement is the likelier target, and the likelier colour.
            rank = {Role.GROUP: 0, Role.VARIABLE: 2}
            columns = sorted(
                visible_columns(state.table, state.recipe), key=lambda entry: rank.get(entry.guess.role, 1)
            )
            names: dict[Any, str] = {entry.id: shorten(entry.name) for entry in columns}
            self.target.offer({None: tr("None"), **names})
            self.colour.offer({"auto": tr("Automatic"), None: tr("Nothing"), **names})
        target = state.table.by_id.get(settings.target or 0)
        self.target.show_value(target.id if target else None)
        self.variables.show_target(settings.target)
        self.variables.show_as_variables(restored_variables(state.table, state.recipe))
        self.colour.show_value(self._workspace.view.colour_by)
        self.seed.show_value(min(state.recipe.seed, 2**31 - 1), 0, 2**31 - 1)
        if settings.name != self._laid_out:
            self._lay_out(settings.name)
        for field in self.fields.values():
            parameter = field.parameter
            field.show(settings.values)
            # An overridden parameter stays, since setting it is the way back.
            stays = isinstance(parameter, RealParameter) and bool(parameter.overridden_by)
            layout = self._expert if parameter.advanced else self._common
            layout.setRowVisible(field.widget, stays or has_effect(parameter, state.table, settings))

    def _lay_out(self, name: str) -> None:
        method, self._laid_out = method_named(name), name
        self._title.setText(str(method.title))
        self._purpose.setText(str(method.purpose))
        self.fields = {
            each.name: parameter_control(each, partial(set_parameter, self._workspace, each))
            for each in method.parameters
        }
        for layout, before, advanced in (
            (self._common, self.scaling, False),
            (self._expert, self.more.toggle, True),
        ):
            widgets = [field.widget for field in self.fields.values() if field.parameter.advanced == advanced]
            _refill(layout, widgets)
            # New widgets would otherwise come last for the Tab key.
            for first, second in pairwise([before, *widgets]):
                QWidget.setTabOrder(first, second)

    def follow(self, settings: MethodsPageSettings) -> None:
        """Show the controls that suit the run, as far as it has come."""
        run, name = self._run, self._workspace.state.recipe.method.name
        result, family = run.shown.result if run.shown else None, method_named(name).family
        self.stop.setVisible(method_named(name).stoppable and not run.stopped)
        self.stop.setEnabled(run.running and result is not None and bool(result.ending))
        self.resume.setVisible(run.stopped)
        self.to_pca.setVisible(family == "select")
        self.to_pca.setEnabled(bool(result and result.embedding and not result.ending))
        self.held_out.setVisible(family == "compare")
        self.held_out.setChecked(settings.held_out_only)
        embedding = result.embedding if result else None
        self._axes = shown_axes(embedding, settings.axes) if embedding else []
        # With two dimensions there is nothing to choose between.
        spare = embedding is not None and len(embedding.names) > 2
        self.dimensions.setVisible(spare)
        self.dimensions.show_value(max(len(self._axes), 2))
        for slot, axis in enumerate(self.axes):
            self._plot_form.setRowVisible(axis, spare and slot < len(self._axes))
            if embedding and slot < len(self._axes):
                axis.offer(dict(enumerate(embedding.names)))
                axis.show_value(self._axes[slot])

    def _stop(self) -> None:
        if self._run.shown:
            set_method(self._workspace, tr("stop"), self._run.shown.result.ending)

    def _set_axis(self, slot: int, axis: int) -> None:
        """Choosing a dimension that is on another axis swaps the two."""
        swapped = {axis: self._axes[slot], self._axes[slot]: axis}
        self._arrange(axes=tuple(swapped.get(shown, shown) for shown in self._axes))


def _refill(layout: QFormLayout, widgets: list[QWidget]) -> None:
    while layout.rowCount():
        layout.removeRow(0)
    for widget in widgets:
        add_field(layout, widget)
