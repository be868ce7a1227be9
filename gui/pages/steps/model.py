"""The model that the views of the Steps page share, and the controls that choose its variables."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.recipe import Role
from engine.core.text import tr
from engine.teach.steps.calculation import PcaCalculation
from engine.teach.steps.picture import Subspace, subspace_of
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import button, label
from gui.widgets.layouts import row
from gui.workspace import Workspace


class StepsModel(QObject):
    """The PCA of one workspace as the Steps page shows it: its calculation, and the variables plotted."""

    variables_changed = Signal()

    def __init__(self, workspace: Workspace, store: SettingsStore[StepsSettings], parent: QWidget) -> None:
        super().__init__(parent)
        self.workspace, self._store = workspace, store
        self._calc: PcaCalculation | None = None
        workspace.changed.connect(self._forget)
        store.changed.connect(self._announce)

    @property
    def variables(self) -> tuple[int, ...]:
        return self._store.settings.variables

    @property
    def dimensions(self) -> int | None:
        return self._store.settings.dimensions

    def _announce(self, before: StepsSettings) -> None:
        if (before.variables, before.dimensions) != (self.variables, self.dimensions):
            self.variables_changed.emit()

    def _forget(self, aspects: Aspect) -> None:
        if Aspect.RESULT in aspects:
            self._calc = None
        if Aspect.OPENED in aspects:
            self._store.navigate(variables=(), dimensions=None)

    @property
    def calc(self) -> PcaCalculation | None:
        result = self.workspace.result_with_rows
        if self._calc is None and result is not None:
            self._calc = PcaCalculation(result, self.workspace.fitted_recipe)
        return self._calc

    def subspace(self, dimensions: int | None = None) -> Subspace | None:
        calc = self.calc
        return (
            subspace_of(calc, self.variables, dimensions or self.dimensions)
            if calc and calc.width > 1
            else None
        )

    def whole(self) -> Subspace | None:
        """Every variable of a scratch copy, in the order of its table."""
        calc = self.calc
        return subspace_of(calc, (), 3) if calc and calc.width > 1 else None

    def empty_message(self) -> str:
        if self.calc is None:
            return str(self.workspace.problem_with_rows or " ")
        return tr("A picture needs at least two variables.")

    def choose_variables(self, variables: tuple[int, ...], dimensions: int | None) -> None:
        self._store.set(tr("variables shown"), variables=variables, dimensions=dimensions)


class VariablePicker(QWidget):
    """Chooses the variable on each axis. With `flat`, it offers only two."""

    def __init__(self, model: StepsModel, flat: bool = False) -> None:
        super().__init__()
        self._model, self._flat = model, flat
        self._subspace: Subspace | None = None
        self._offered: list[object] = [None] * 3
        self.axes = [
            DropDown[int](name, tr("The variable on this axis"), partial(self._set_axis, slot))
            for slot, name in enumerate([tr("X axis"), tr("Y axis"), tr("Z axis")])
        ]
        self.dimensions = SegmentedControl[int](
            tr("View"),
            {
                2: (tr("2D"), tr("Show two variables")),
                3: (tr("3D"), tr("Show three variables; drag to rotate them")),
            },
            lambda count: model.choose_variables(self._ids(), count),
        )
        for axis in self.axes:
            # Beside a lesson, three of them would otherwise squeeze the tables.
            axis.setMinimumWidth(52)
        self.setLayout(row(*((axis, 1) for axis in self.axes), self.dimensions, gap=TIGHT))

    def show_choice(self, subspace: Subspace | None) -> None:
        self._subspace = subspace
        self.setVisible(subspace is not None)
        if subspace is None:
            return
        model, ids = subspace.calc.model, subspace.ids
        self.dimensions.setVisible(not self._flat and len(model.features) > 2)
        self.dimensions.show_value(len(ids))
        for slot, axis in enumerate(self.axes):
            axis.setVisible(slot < len(ids))
            if slot < len(ids):
                if self._offered[slot] != (model.feature_ids, model.features):
                    self._offered[slot] = model.feature_ids, model.features
                    axis.offer(dict(zip(model.feature_ids, model.features, strict=True)))
                axis.show_value(ids[slot])

    def _ids(self) -> tuple[int, ...]:
        """Those on show, then any chosen for an axis that is not."""
        return tuple(dict.fromkeys((self._subspace.ids if self._subspace else ()) + self._model.variables))[
            :3
        ]

    def _set_axis(self, slot: int, column: int) -> None:
        """Choosing a variable that is on another axis swaps the two."""
        ids = list(self._ids())
        if column in ids:
            ids[ids.index(column)] = ids[slot]
        ids[slot] = column
        self._model.choose_variables(tuple(ids), self._model.dimensions)


class SubspaceCaption(QWidget):
    """Says what the picture shows, and offers to make it exact."""

    def __init__(self, model: StepsModel, beside_tables: bool = False) -> None:
        super().__init__()
        self._workspace, self._beside_tables = model.workspace, beside_tables
        self._subspace: Subspace | None = None
        self.description = label("", "small", wrap=True)
        tip = tr("Leave the other variables out of the PCA, so that the picture and the numbers are the same")
        self.only = button(tr("Use only these"), tip, self._use_only_these, "link")
        layout = row((self.description, 1), self.only)
        layout.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(layout)

    def show_caption(self, subspace: Subspace | None) -> None:
        self._subspace = subspace
        only_some = subspace is not None and not subspace.exact
        rest = " " + tr("The tables use all.") if only_some and self._beside_tables else ""
        self.description.setText(subspace.caption() + rest if subspace else "")
        self.only.setVisible(only_some)

    def _use_only_these(self) -> None:
        if subspace := self._subspace:
            others = set(subspace.calc.model.feature_ids).difference(subspace.ids)
            recipe = self._workspace.state.recipe.with_roles(dict.fromkeys(others, Role.SUPPLEMENTARY))
            self._workspace.change(tr("variables"), recipe=recipe)
