"""Walk through: the explanation, tables, arithmetic and code of each step, beside the animated cloud."""

from functools import partial
from math import ceil
from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit, QSizePolicy, QSlider, QWidget

from engine.core.text import tr
from engine.present.result_table import write_csv
from engine.teach.steps.arithmetic import Arithmetic, explain
from engine.teach.steps.calculation import Cell, PcaCalculation
from engine.teach.steps.explanations import (
    DATA_FILE,
    STEPS,
    code_of,
    data_table,
    explanation_of,
    first_cell,
    formula_of,
    needs_file,
    script_to,
    step_making,
    tables_of,
)
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.pages.steps.cloud import MovingCloud
from gui.pages.steps.model import StepsModel, SubspaceCaption, VariablePicker
from gui.pages.steps.tables import StepTables
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, SMALL_SIZE, TIGHT, enlarged, fixed_font, presenting
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import ElidedLabel, Spinner, button, described, label, styled
from gui.widgets.file_dialogs import ask_to_save
from gui.widgets.formula import Formula
from gui.widgets.layouts import card, column, container, row, split
from gui.widgets.preparation import scaling_choice

# Places on the slider for each step.
SLIDER_STEPS = 100
STEP_PADDING = 24


class ExplanationCard(QFrame):
    """The title, explanation and general formula of a step."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.title, self.description = label("", "title", wrap=True), label(wrap=True)
        self.formula = Formula(tr("Formula"), 17, fitting=True, centred=True)
        text = column(self.title, self.description, None, gap=TIGHT)
        self.setLayout(row((text, 6), (self.formula, 5), gap=PAD, margin=PAD - 2))
        self.setMinimumHeight(112)

    def show_step(self, calc: PcaCalculation, step: str) -> None:
        self.title.setText(str(STEPS[step].title))
        self.description.setText(explanation_of(calc, step))
        self.formula.show_formula(formula_of(calc, step))


class _BottomCard(QFrame):
    """The base of the two cards at the bottom, which have the same height."""

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.StyleChange):
            self.fit_font()
        return super().event(event)

    def fit_font(self) -> None:
        self.setFixedHeight(40 + enlarged(76))


class ArithmeticCard(_BottomCard):
    """The worked formula of the selected number."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.title, self.note = ElidedLabel("", "heading"), ElidedLabel("", "muted")
        self.formula = Formula(tr("Arithmetic"), 16, fitting=True)
        self.copy = button(
            tr("Copy"),
            tr("Copy this arithmetic as text"),
            lambda: QApplication.clipboard().setText(self.formula.text),
            "link",
        )
        layout = column(row(self.title, (self.note, 1), self.copy, gap=PAD), (self.formula, 1), gap=0)
        layout.setContentsMargins(PAD, TIGHT + 2, GAP, TIGHT)
        self.setLayout(layout)

    def show_arithmetic(self, arithmetic: Arithmetic) -> None:
        self.title.setText(arithmetic.title)
        self.note.setText(arithmetic.note or tr("Click any number to see its arithmetic."))
        described(self.note, tr("Note"), self.note.text())
        self.formula.show_formula(arithmetic.formula)

    def forget(self) -> None:
        self.title.clear()
        self.note.clear()
        self.formula.show_formula("")


class CodeCard(_BottomCard):
    """The NumPy code of a step."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(self, "card")
        self._session = session
        self._current: tuple[PcaCalculation, str] | None = None
        self.code = described(QPlainTextEdit(readOnly=True), tr("NumPy"), tr("The lines that do this step"))
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setTabChangesFocus(True)
        self.code.setStyleSheet(
            "QPlainTextEdit:!focus { border-color: transparent; } QPlainTextEdit { padding: 0; }"
        )
        tip = tr("Save the rows and variables used, as the file that the first step reads")
        self.save = button(tr("Save {file}…", file=DATA_FILE), tip, self._ask_where, "link")
        self.copy = button(
            tr("Copy the script"), tr("Copy the lines of every step so far"), self._copy, "link"
        )
        heading = row(label(tr("In NumPy"), "heading"), None, self.save, self.copy)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        layout = column(heading, (self.code, 1), gap=0)
        layout.setContentsMargins(GAP, TIGHT + 2, GAP, TIGHT)
        self.setLayout(layout)

    def fit_font(self) -> None:
        super().fit_font()
        self.code.setFont(fixed_font(enlarged(SMALL_SIZE)))

    def show_step(self, calc: PcaCalculation, step: str) -> None:
        self._current = calc, step
        self.code.setPlainText(code_of(calc, step))
        self.save.setVisible(needs_file(calc))

    def forget(self) -> None:
        self._current = None
        self.code.clear()

    def _copy(self) -> None:
        if self._current:
            QApplication.clipboard().setText(script_to(*self._current))

    def _ask_where(self) -> None:
        ask_to_save(self, tr("Save the data"), Path(DATA_FILE).stem, {".csv": tr("CSV file")}, self._save)

    def _save(self, path: Path) -> None:
        if self._current:
            self._session.export_file(path, partial(write_csv, data_table(self._current[0])))


class WalkthroughView(QWidget):
    """The steps of a PCA: the explanation, tables and arithmetic of each, beside the animated cloud."""

    def __init__(self, model: StepsModel, store: SettingsStore[StepsSettings], session: Session) -> None:
        """A lesson has a Back, a Next and numbered steps of its own, so beside one the steps go by name."""
        super().__init__()
        self._in_lesson = session.outer is not None
        self._model, self._store, workspace = model, store, model.workspace
        self._calc: PcaCalculation | None = None
        self._step, self._scrubbing = "data", False
        self.cell: Cell | None = None
        # The selection follows the row and the variable last picked, or else those of the picture.
        self._row, self._picked, self._plotted = 0, list[int](), list[int]()

        self.explanation, self.tables, self.arithmetic = ExplanationCard(), StepTables(), ArithmeticCard()
        self.plot, self.code = MovingCloud(workspace), CodeCard(session)
        self.picker, self.caption = VariablePicker(model), SubspaceCaption(model, beside_tables=True)
        self.slider = described(
            QSlider(Qt.Orientation.Horizontal),
            tr("Motion"),
            tr("Drag to move the points by hand, forwards or back"),
        )
        self.slider.setSingleStep(5)
        self.slider.setPageStep(SLIDER_STEPS)
        self.steps = SegmentedControl[str](
            tr("Step"), {key: (str(step.name), str(step.title)) for key, step in STEPS.items()}, self.go_to
        )
        self.back = button(tr("Back"), tr("The step before (Alt+Left or Page Up)"), lambda: self._advance(-1))
        self.next = button(
            tr("Next"), tr("The next step (Alt+Right or Page Down)"), lambda: self._advance(1), "primary"
        )
        keys = {"Alt+Left": self.back, "Alt+Right": self.next}
        if not self._in_lesson:
            # A presenter's clicker sends these. Beside a lesson, they scroll its text.
            keys |= {"PgUp": self.back, "PgDown": self.next}
        for key, control in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(control.click)
        self.kept = Spinner(
            tr("Components"),
            tr("How many components to keep: one at first. A change applies to every page."),
            lambda count: workspace.set_recipe(tr("number of components"), components=count),
        )
        self.scaling = scaling_choice(workspace)
        self.scaling.setMinimumContentsLength(9)
        self._options = container(row(self.scaling, label(self.kept.accessibleName(), "muted"), self.kept))
        bar = row(self.back, self.next, self.steps, None, self._options)

        self.waiting = label(tr("Finding every eigenvector"), "muted")
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._left_half = container(
            column(self.explanation, (card(self.tables, self.waiting), 1), self.arithmetic)
        )
        picture = card(
            row((self.picker, 1), self.plot.toolbar), (self.plot, 1), self.slider, self.caption, gap=2
        )
        self._halves = split(
            Qt.Orientation.Horizontal, (self._left_half, 3), (container(column((picture, 1), self.code)), 2)
        )
        self._bar = card(bar, margin=TIGHT + 1)
        if self._in_lesson:
            self.back.hide()
            self.next.hide()
        self._bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self._bar, (self._halves, 1), gap=GAP))
        self._presenting = False
        self._place_divider()

        self.tables.picked.connect(self.pick)
        self.tables.reached.connect(
            lambda cell: self.pick(cell) if step_making(cell.table) == self._step else None
        )
        self.plot.moved.connect(self._follow_motion)
        self.plot.row_picked.connect(self._follow_row)
        self.slider.valueChanged.connect(self._scrub)
        store.changed.connect(workspace.watch(self, Aspect(0), lambda _: self._follow_step()).invalidate)
        model.variables_changed.connect(
            workspace.watch(self, Aspect(0), lambda _: self._follow_variables()).invalidate
        )
        workspace.changed.connect(self._forget_table)
        workspace.watch(self, Aspect.RESULT | Aspect.VIEW, self._refresh)

    def go_to(self, step: str) -> None:
        """Choosing the step on show plays its motion again."""
        if step == self._step and self._calc and (index := self._calc.steps.index(step)):
            self.plot.jump_to(index - 1)
            self.plot.move_to(index)
        self._store.navigate(step=step)

    def pick(self, cell: Cell) -> None:
        """Show a number's arithmetic, at the step that makes it."""
        if calc := self._calc:
            numbers, data = calc.tables[cell.table], calc.tables["data"]
            if numbers.rows is data.columns:
                self._picked = [cell.row]
            elif numbers.columns is data.columns:
                self._picked = [cell.column]
            self._show_cell(calc, cell)

    def _show_cell(self, calc: PcaCalculation, cell: Cell) -> None:
        self.cell = cell
        self._store.navigate(step=(step := step_making(cell.table)), cell=tuple(cell))
        if not calc.is_ready_for(step):
            return
        arithmetic = explain(calc, cell)
        of_a_row = calc.tables[cell.table].rows is calc.tables["data"].rows
        self._row = cell.row if of_a_row else self._row
        self.arithmetic.show_arithmetic(arithmetic)
        self.tables.highlight(cell, arithmetic.operands)
        self.plot.ring(cell.row if of_a_row else None)

    def _forget_table(self, aspects: Aspect) -> None:
        """Hidden or not, the view must not hold on to a table that has gone."""
        if Aspect.OPENED in aspects:
            self._forget()

    def _forget(self) -> None:
        self._row, self._picked, self._plotted = 0, [], []
        self._calc = self.cell = None
        self.tables.forget()
        self.code.forget()
        self.picker.show_choice(None)
        self.caption.show_caption(None)
        self.plot.show_nothing(" ")

    def _refresh(self, aspects: Aspect) -> None:
        if (calc := self._model.calc) is None:
            self._forget()
        self._calc = calc
        for part in (self._left_half, self.code, self.slider):
            part.setVisible(calc is not None)
        for control in (self.steps, self.back, self.next, self.kept):
            control.setEnabled(calc is not None)
        if calc:
            self.kept.show_value(calc.kept, 1, calc.model.rank)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(SLIDER_STEPS * (len(calc.steps) - 1))
            self.steps.buttons["transform"].setVisible(calc.transformed)
        self._follow_variables()
        if calc:
            self._show_step(calc, self._wanted_step(calc))

    def _follow_variables(self) -> None:
        subspace = self._model.subspace()
        self._plotted = subspace.variables if subspace else []
        self.picker.show_choice(subspace)
        self.caption.show_caption(subspace)
        if subspace is None:
            self.plot.show_nothing(self._model.empty_message())
        else:
            self.plot.show_variables(subspace, subspace.calc.steps.index(self._wanted_step(subspace.calc)))

    def _wanted_step(self, calc: PcaCalculation) -> str:
        step = self._store.settings.step
        return step if step in calc.steps else "data"

    def _wanted_cell(self, calc: PcaCalculation, step: str) -> Cell:
        cell = self._store.settings.cell
        if cell and cell[0] in STEPS[step].makes and calc.has(Cell(*cell)):
            return Cell(*cell)
        return self._first_cell(calc, step)

    def _first_cell(self, calc: PcaCalculation, step: str) -> Cell:
        return first_cell(calc, step, self._row, self._picked + self._plotted)

    def _follow_step(self) -> None:
        if (calc := self._calc) is None:
            return
        if (step := self._wanted_step(calc)) != self._step:
            self._show_step(calc, step)
            if not self._scrubbing:
                self.plot.move_to(calc.steps.index(step))
        elif (cell := self._wanted_cell(calc, step)) != self.cell:
            self._show_cell(calc, cell)

    def _show_step(self, calc: PcaCalculation, step: str) -> None:
        self._step = step
        self.steps.show_value(step)
        self._name_steps()
        self.back.setEnabled(step != calc.steps[0])
        self.next.setEnabled(step != calc.steps[-1])
        self.explanation.show_step(calc, step)
        self.tables.setVisible(ready := calc.is_ready_for(step))
        self.waiting.setVisible(not ready)
        if ready:
            self.code.show_step(calc, step)
            self.tables.show_tables(calc, *tables_of(calc, step))
            self._show_cell(calc, self._wanted_cell(calc, step))
        else:
            self.code.forget()
            self.arithmetic.forget()
            self._find_every_weight(calc)

    def _find_every_weight(self, calc: PcaCalculation) -> None:
        runner, key = self._model.workspace.runner, (self, calc)
        # It cannot be interrupted, so a second job would only hold a thread while it waited for the first.
        if not runner.is_running(key):
            runner.submit(
                key,
                lambda progress: calc.model.weights,
                lambda _: self._show_step(calc, self._wanted_step(calc)) if calc is self._calc else None,
                label=self.waiting.text(),
                cancelled=lambda: self._store.navigate(step="scale"),
            )

    def resizeEvent(self, event: object) -> None:
        self._name_steps()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._place_divider()

    def _place_divider(self) -> None:
        """Larger fonts need more of the width. Otherwise the divider stays where the user put it."""
        if self._presenting != presenting():
            self._presenting = presenting()
            self._halves.setSizes([7000, 3000] if presenting() else [6000, 4000])

    def _name_steps(self) -> None:
        """Where the bar is too narrow for every name, the other steps show only their numbers."""
        if self._in_lesson:
            return
        keys = self._calc.steps if self._calc else []
        names = {key: tr("{n}  {step}", n=n, step=STEPS[key].name) for n, key in enumerate(keys, 1)}
        needed = sum(self.fontMetrics().horizontalAdvance(name) + STEP_PADDING for name in names.values())
        others = sum(part.sizeHint().width() + GAP for part in (self.back, self.next, self._options))
        for position, (key, name) in enumerate(names.items(), 1):
            in_full = key == self._step or needed + others + 2 * GAP <= self.width()
            self.steps.buttons[key].setText(name if in_full else str(position))

    def _advance(self, by: int) -> None:
        if calc := self._calc:
            self.go_to(calc.steps[calc.steps.index(self._step) + by])

    def _follow_row(self, index: int) -> None:
        if calc := self._calc:
            self._row = index
            self._show_cell(calc, self._first_cell(calc, self._step))
            self.plot.ring(index)

    def _follow_motion(self, position: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(SLIDER_STEPS * position))

    def _scrub(self, value: int) -> None:
        if self._calc:
            self._scrubbing = True
            self._store.navigate(step=self._calc.steps[ceil(value / SLIDER_STEPS)])
            self._scrubbing = False
            self.plot.jump_to(value / SLIDER_STEPS)
