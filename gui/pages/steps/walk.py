"""Walking through the PCA: the numbers on the left, and the moving cloud on the right."""

from math import ceil

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from engine.core.text import tr
from engine.teach.steps.arithmetic import explain
from engine.teach.steps.story import STEPS, first_cell, step_making, tables_of
from engine.teach.steps.walk import Cell, Walk
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.pages.steps.cards import ArithmeticCard, CodeCard, StoryCard
from gui.pages.steps.motion import MovingCloud
from gui.pages.steps.picker import Caption, VariablePicker
from gui.pages.steps.subject import Subject
from gui.pages.steps.tables import StepTables
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, TIGHT, presenting
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import Spinner, button, described, label
from gui.widgets.layouts import card, column, container, row, split
from gui.widgets.preparation import scaling_choice

# Places on the slider for each step.
NOTCHES = 100
STEP_PADDING = 24


class WalkView(QWidget):
    def __init__(self, subject: Subject, store: SettingsStore[StepsSettings], session: Session) -> None:
        """A lesson has a Back, a Next and numbered steps of its own, so beside one the steps go by name."""
        super().__init__()
        self._in_lesson = session.outer is not None
        self._subject, self._store, workspace = subject, store, subject.workspace
        self._walk: Walk | None = None
        self._step, self._scrubbing = "data", False
        self.cell: Cell | None = None
        # The walk follows the row and the variable that the user last picked, or else those of the picture.
        self._row, self._picked, self._pictured = 0, list[int](), list[int]()

        self.story, self.tables, self.arithmetic = StoryCard(), StepTables(), ArithmeticCard()
        self.plot, self.code = MovingCloud(workspace), CodeCard(session)
        self.picker, self.caption = VariablePicker(subject), Caption(subject, beside_tables=True)
        self.slider = described(
            QSlider(Qt.Orientation.Horizontal),
            tr("Motion"),
            tr("Drag to move the points by hand, forwards or back"),
        )
        self.slider.setSingleStep(5)
        self.slider.setPageStep(NOTCHES)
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
            tr("Keep"),
            tr("How many components to keep. The walk starts with one; a change holds for every page."),
            lambda count: workspace.set_recipe(tr("number of components"), components=count),
        )
        self.scaling = scaling_choice(workspace)
        self.scaling.setMinimumContentsLength(9)
        self._options = container(row(self.scaling, label(self.kept.accessibleName(), "muted"), self.kept))
        bar = row(self.back, self.next, self.steps, None, self._options)

        self.waiting = label(tr("Finding every eigenvector"), "muted")
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._words = container(column(self.story, (card(self.tables, self.waiting), 1), self.arithmetic))
        picture = card(
            row((self.picker, 1), self.plot.toolbar), (self.plot, 1), self.slider, self.caption, gap=2
        )
        self._halves = split(
            Qt.Orientation.Horizontal, (self._words, 3), (container(column((picture, 1), self.code)), 2)
        )
        self._bar = card(bar, margin=TIGHT + 1)
        if self._in_lesson:
            self.back.hide()
            self.next.hide()
        self._bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self._bar, (self._halves, 1), gap=GAP))
        self._presenting = False
        self._share_room()

        self.tables.picked.connect(self.pick)
        self.tables.reached.connect(
            lambda cell: self.pick(cell) if step_making(cell.table) == self._step else None
        )
        self.plot.moved.connect(self._follow_motion)
        self.plot.row_picked.connect(self._follow_row)
        self.slider.valueChanged.connect(self._scrub)
        store.changed.connect(workspace.watch(self, Aspect(0), lambda _: self._follow_step()).invalidate)
        subject.variables_changed.connect(
            workspace.watch(self, Aspect(0), lambda _: self._follow_variables()).invalidate
        )
        workspace.changed.connect(self._forget_table)
        workspace.watch(self, Aspect.RESULT | Aspect.VIEW, self._refresh)

    def go_to(self, step: str) -> None:
        """Choosing the step on show plays its motion again."""
        if step == self._step and self._walk and (index := self._walk.steps.index(step)):
            self.plot.jump_to(index - 1)
            self.plot.move_to(index)
        self._store.navigate(step=step)

    def pick(self, cell: Cell) -> None:
        """Show a number's arithmetic, at the step that makes it."""
        if walk := self._walk:
            numbers, data = walk.tables[cell.table], walk.tables["data"]
            if numbers.rows is data.columns:
                self._picked = [cell.row]
            elif numbers.columns is data.columns:
                self._picked = [cell.column]
            self._show_cell(walk, cell)

    def _show_cell(self, walk: Walk, cell: Cell) -> None:
        self.cell = cell
        self._store.navigate(step=(step := step_making(cell.table)), cell=tuple(cell))
        if not walk.is_ready_for(step):
            return
        arithmetic = explain(walk, cell)
        of_a_row = walk.tables[cell.table].rows is walk.tables["data"].rows
        self._row = cell.row if of_a_row else self._row
        self.arithmetic.show_arithmetic(arithmetic)
        self.tables.highlight(cell, arithmetic.sources)
        self.plot.ring(cell.row if of_a_row else None)

    def _forget_table(self, aspects: Aspect) -> None:
        """Hidden or not, the view must not hold on to a table that has gone."""
        if Aspect.OPENED in aspects:
            self._forget()

    def _forget(self) -> None:
        self._row, self._picked, self._pictured = 0, [], []
        self._walk = self.cell = None
        self.tables.forget()
        self.code.forget()
        self.picker.show_choice(None)
        self.caption.show_caption(None)
        self.plot.show_nothing(" ")

    def _refresh(self, aspects: Aspect) -> None:
        if (walk := self._subject.walk) is None:
            self._forget()
        self._walk = walk
        for part in (self._words, self.code, self.slider):
            part.setVisible(walk is not None)
        for control in (self.steps, self.back, self.next, self.kept):
            control.setEnabled(walk is not None)
        if walk:
            self.kept.show_value(walk.kept, 1, walk.model.rank)
            self.slider.blockSignals(True)
            self.slider.setMaximum(NOTCHES * (len(walk.steps) - 1))
            self.slider.blockSignals(False)
            self.steps.buttons["transform"].setVisible(walk.transformed)
        self._follow_variables()
        if walk:
            self._show_step(walk, self._wanted_step(walk))

    def _follow_variables(self) -> None:
        shown = self._subject.shown()
        self._pictured = shown.variables if shown else []
        self.picker.show_choice(shown)
        self.caption.show_caption(shown)
        if shown is None:
            self.plot.show_nothing(self._subject.why_nothing())
        else:
            self.plot.show_variables(shown, shown.walk.steps.index(self._wanted_step(shown.walk)))

    def _wanted_step(self, walk: Walk) -> str:
        step = self._store.settings.step
        return step if step in walk.steps else "data"

    def _wanted_cell(self, walk: Walk, step: str) -> Cell:
        cell = self._store.settings.cell
        if cell and cell[0] in STEPS[step].makes and walk.has(Cell(*cell)):
            return Cell(*cell)
        return self._first_cell(walk, step)

    def _first_cell(self, walk: Walk, step: str) -> Cell:
        return first_cell(walk, step, self._row, self._picked + self._pictured)

    def _follow_step(self) -> None:
        if (walk := self._walk) is None:
            return
        if (step := self._wanted_step(walk)) != self._step:
            self._show_step(walk, step)
            if not self._scrubbing:
                self.plot.move_to(walk.steps.index(step))
        elif (cell := self._wanted_cell(walk, step)) != self.cell:
            self._show_cell(walk, cell)

    def _show_step(self, walk: Walk, step: str) -> None:
        self._step = step
        self.steps.show_value(step)
        self._name_steps()
        self.back.setEnabled(step != walk.steps[0])
        self.next.setEnabled(step != walk.steps[-1])
        self.story.show_step(walk, step)
        self.tables.setVisible(ready := walk.is_ready_for(step))
        self.waiting.setVisible(not ready)
        if ready:
            self.code.show_step(walk, step)
            self.tables.show_tables(walk, *tables_of(walk, step))
            self._show_cell(walk, self._wanted_cell(walk, step))
        else:
            self.code.forget()
            self.arithmetic.forget()
            self._find_every_weight(walk)

    def _find_every_weight(self, walk: Walk) -> None:
        runner, key = self._subject.workspace.runner, (self, walk)
        # It cannot be interrupted, so a second job would only hold a thread while it waited for the first.
        if not runner.is_running(key):
            runner.submit(
                key,
                lambda progress: walk.model.weights,
                lambda _: self._show_step(walk, self._wanted_step(walk)) if walk is self._walk else None,
                label=self.waiting.text(),
                cancelled=lambda: self._store.navigate(step="scale"),
            )

    def resizeEvent(self, event: object) -> None:
        self._name_steps()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._share_room()

    def _share_room(self) -> None:
        """Larger figures need more of the width. Otherwise the divider stays where the user put it."""
        if self._presenting != presenting():
            self._presenting = presenting()
            self._halves.setSizes([7000, 3000] if presenting() else [6000, 4000])

    def _name_steps(self) -> None:
        """Where the bar has no room for every name, the other steps show only their numbers."""
        if self._in_lesson:
            return
        keys = self._walk.steps if self._walk else []
        names = {key: tr("{n}  {step}", n=n, step=STEPS[key].name) for n, key in enumerate(keys, 1)}
        needed = sum(self.fontMetrics().horizontalAdvance(name) + STEP_PADDING for name in names.values())
        others = sum(part.sizeHint().width() + GAP for part in (self.back, self.next, self._options))
        for position, (key, name) in enumerate(names.items(), 1):
            in_full = key == self._step or needed + others + 2 * GAP <= self.width()
            self.steps.buttons[key].setText(name if in_full else str(position))

    def _advance(self, by: int) -> None:
        if walk := self._walk:
            self.go_to(walk.steps[walk.steps.index(self._step) + by])

    def _follow_row(self, index: int) -> None:
        if walk := self._walk:
            self._row = index
            self._show_cell(walk, self._first_cell(walk, self._step))
            self.plot.ring(index)

    def _follow_motion(self, position: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(round(NOTCHES * position))
        self.slider.blockSignals(False)

    def _scrub(self, value: int) -> None:
        if self._walk:
            self._scrubbing = True
            self._store.navigate(step=self._walk.steps[ceil(value / NOTCHES)])
            self._scrubbing = False
            self.plot.jump_to(value / NOTCHES)
