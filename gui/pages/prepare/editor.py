"""The card of the chosen stage: what it does, its formula, its controls, and why it fails if it does."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton, QSizePolicy, QWidget

from engine.core.notices import InputError, Remedy
from engine.core.table import Table
from engine.core.text import tr
from engine.present.preparation import Stage, is_incomplete, stage_explanation, stage_formula, stage_title
from engine.stats.prepare.steps import STEPS
from gui.pages.prepare.editing import StepEditing
from gui.session import Session
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.choices import DropDown
from gui.widgets.controls import ElidedLabel, button, icon_button, label, set_optional_text, styled
from gui.widgets.formula import Formula
from gui.widgets.layouts import clear_layout, column, container, row
from gui.widgets.parameter_controls import ParameterControl, parameter_control
from gui.widgets.preparation import divisor_choice, missing_choice, scaling_choice

# In pixels. Most stages fit this height, so the plots below stay still from one to the next.
LEAST_HEIGHT, FORMULA_WIDTH = 118, 230


class StageEditor(QFrame):
    """A step's controls are made from its declared parameters."""

    def __init__(self, session: Session, editing: StepEditing) -> None:
        super().__init__()
        styled(self, "card")
        self._session, self._editing, workspace = session, editing, session.workspace
        self.title, self.explanation = ElidedLabel(look="title"), label(look="muted", wrap=True)
        self.formula = Formula(tr("Formula"), 17, fitting=True, centred=True)
        self.formula.setFixedWidth(FORMULA_WIDTH)
        self.up = icon_button(
            "up", tr("Move up"), tr("Take this step earlier (Alt+Up)"), partial(self._shift, -1)
        )
        self.down = icon_button(
            "down", tr("Move down"), tr("Take this step later (Alt+Down)"), partial(self._shift, 1)
        )
        self.delete = icon_button(
            "delete", tr("Delete the step"), tr("Delete this step (Delete)"), self._remove
        )
        self.missing, self.scaling = missing_choice(workspace), scaling_choice(workspace)
        self._fixed: dict[Stage, QWidget] = {
            "missing": container(row(*_captioned(self.missing), None)),
            "scaling": container(
                row(*_captioned(self.scaling), *_captioned(divisor_choice(workspace)), None)
            ),
        }
        # By parameter name. They are made anew only for another step, so that typing keeps its focus.
        self.controls: dict[str, ParameterControl] = {}
        self._made_for: tuple[Stage, str] | None = None
        self._parameters = row()
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedies = row(gap=TIGHT)
        self.remedies: list[QPushButton] = []
        self._problem: InputError | None = None
        self._trouble = styled(QFrame(), "alert")
        self._trouble.setLayout(row((self.message, 1), self._remedies, margin=GAP - 2))
        heading = row(self.title, self.up, self.down, self.delete, None, gap=2)
        heading.insertSpacing(1, GAP)
        words = column(heading, self.explanation, None, self._parameters, *self._fixed.values(), gap=TIGHT)
        self.setLayout(column((row((words, 1), self.formula, gap=PAD), 1), self._trouble, margin=PAD - 2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_stage(self, stage: Stage, problem: InputError | None) -> None:
        editing = self._editing
        recipe = editing.recipe.changed(steps=editing.steps)
        self.title.setText(stage_title(recipe, stage))
        set_optional_text(self.explanation, stage_explanation(recipe, stage))
        self.formula.show_formula(formula := stage_formula(recipe, stage))
        self.formula.setVisible(bool(formula))
        for key, part in self._fixed.items():
            part.setVisible(key == stage)
        peers = editing.neighbours(stage) if isinstance(stage, int) else []
        for tool, end in ((self.up, peers[:1]), (self.down, peers[-1:]), (self.delete, [])):
            tool.setVisible(len(peers) > (tool is not self.delete))
            tool.setEnabled([stage] != end)
        step = recipe.steps[stage] if isinstance(stage, int) else None
        if (made_for := (stage, step.name if step else "")) != self._made_for:
            self._made_for = made_for
            self._make_controls(*made_for)
        for control in self.controls.values():
            values = (
                {k: v for k, v in step.values.items() if _is_valid(self.controls.get(k), v)} if step else {}
            )
            control.show(values)
            control.widget.setEnabled(control.parameter.applies(values))
        self._show_problem(problem, is_hint=bool(step and editing.is_new and is_incomplete(step)))

    def offer_columns(self, table: Table) -> None:
        """`table` is the one that reaches the step."""
        for control in self.controls.values():
            control.offer(table)

    def focus_controls(self) -> None:
        for control in list(self.controls.values())[:1]:
            control.widget.setFocus()

    def _make_controls(self, stage: Stage, name: str) -> None:
        # A box that loses the focus now must not write to the step that takes its place.
        self.controls = made = dict[str, ParameterControl]()
        clear_layout(self._parameters)
        if not isinstance(stage, int) or name not in STEPS:
            return
        for parameter in STEPS[name].parameters:
            control = made[parameter.name] = parameter_control(
                parameter,
                lambda *change: self._editing.edit(stage, *change) if self.controls is made else None,
            )
            caption, widget = _captioned(control.widget)
            self._parameters.addWidget(caption, alignment=Qt.AlignmentFlag.AlignTop)
            self._parameters.addWidget(widget, control.stretch, Qt.AlignmentFlag.AlignTop)
        self._parameters.addStretch(not any(control.stretch for control in made.values()))

    def _show_problem(self, problem: InputError | None, is_hint: bool) -> None:
        self._trouble.setVisible(problem is not None and not is_hint)
        if problem is self._problem:
            return
        self._problem = problem
        self.message.setText(str(problem or ""))
        clear_layout(self._remedies)
        self.remedies = []
        remedy: Remedy | None = problem.remedy if problem and problem is not self._editing.mistake else None
        while remedy:
            act = partial(self._session.apply_remedy, remedy)
            self.remedies.append(button(str(remedy.label), str(problem), act, "link"))
            self._remedies.addWidget(self.remedies[-1])
            remedy = remedy.otherwise

    def _shift(self, by: int) -> None:
        if isinstance(stage := self._editing.stage, int):
            self._editing.shift(stage, by)

    def _remove(self) -> None:
        if isinstance(stage := self._editing.stage, int):
            self._editing.remove(stage)


def _captioned(control: QWidget) -> tuple[QWidget, QWidget]:
    caption = label(control.accessibleName(), "muted")
    caption.setMinimumHeight(caption.fontMetrics().height() + GAP + 2)
    if type(control) is DropDown and control.count():
        control.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        control.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return caption, control


def _is_valid(control: ParameterControl | None, value: object) -> bool:
    """A project's steps may hold anything."""
    return control is not None and control.parameter.accepts(value)
