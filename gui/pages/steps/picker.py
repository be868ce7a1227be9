"""Choosing the variables in the picture."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.core.recipe import Role
from engine.core.text import tr
from engine.teach.steps.shown import Shown
from gui.pages.steps.subject import Subject
from gui.theme import TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import button, label
from gui.widgets.layouts import row


class VariablePicker(QWidget):
    """With `flat`, it offers two variables and no third."""

    def __init__(self, subject: Subject, flat: bool = False) -> None:
        super().__init__()
        self._subject, self._flat = subject, flat
        self._shown: Shown | None = None
        self._offered: list[object] = [None] * 3
        self.axes = [
            DropDown[int](name, tr("The variable on this axis"), partial(self._set_axis, slot))
            for slot, name in enumerate([tr("X axis"), tr("Y axis"), tr("Z axis")])
        ]
        self.dimensions = SegmentedControl[int](
            tr("View"),
            {
                2: (tr("2D"), tr("Show two variables")),
                3: (tr("3D"), tr("Show three variables; drag to turn them")),
            },
            lambda count: subject.choose_variables(self._ids(), count),
        )
        for axis in self.axes:
            # Beside a lesson, three of them would otherwise take the room of the tables.
            axis.setMinimumWidth(52)
        self.setLayout(row(*((axis, 1) for axis in self.axes), self.dimensions, gap=TIGHT))

    def show_choice(self, shown: Shown | None) -> None:
        self._shown = shown
        self.setVisible(shown is not None)
        if shown is None:
            return
        model, ids = shown.walk.model, shown.ids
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
        return tuple(dict.fromkeys((self._shown.ids if self._shown else ()) + self._subject.variables))[:3]

    def _set_axis(self, slot: int, column: int) -> None:
        """Choosing a variable that is on another axis swaps the two."""
        ids = list(self._ids())
        if column in ids:
            ids[ids.index(column)] = ids[slot]
        ids[slot] = column
        self._subject.choose_variables(tuple(ids), self._subject.dimensions)


class Caption(QWidget):
    """Says what the picture shows, and offers to make it exact."""

    def __init__(self, subject: Subject, beside_tables: bool = False) -> None:
        super().__init__()
        self._workspace, self._beside_tables = subject.workspace, beside_tables
        self._shown: Shown | None = None
        self.words = label("", "small", wrap=True)
        tip = tr("Leave the other variables out of the PCA, so that the picture and the numbers are the same")
        self.only = button(tr("Use only these"), tip, self._use_only_these, "link")
        layout = row((self.words, 1), self.only)
        layout.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(layout)

    def show_caption(self, shown: Shown | None) -> None:
        self._shown = shown
        only_some = shown is not None and not shown.exact
        rest = " " + tr("The tables use all.") if only_some and self._beside_tables else ""
        self.words.setText(shown.caption() + rest if shown else "")
        self.only.setVisible(only_some)

    def _use_only_these(self) -> None:
        if shown := self._shown:
            others = set(shown.walk.model.feature_ids).difference(shown.ids)
            recipe = self._workspace.state.recipe.with_roles(dict.fromkeys(others, Role.SUPPLEMENTARY))
            self._workspace.change(tr("variables"), recipe=recipe)
