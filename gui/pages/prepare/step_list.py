"""The stages of the preparation in order, and the menu that adds a step."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QLineF, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from engine.core.text import tr
from engine.present.preparation import Stage, stage_summary, stage_title, stages_of, step_title
from engine.stats.prepare.steps import STEPS
from gui.icons import icon
from gui.pages.prepare.editing import StepEditing
from gui.plots.paint import draw_text, pen
from gui.theme import GAP, SMALL_SIZE, TIGHT, font, theme
from gui.widgets.controls import button, label, plain_tip, styled
from gui.widgets.layouts import column, row
from gui.widgets.table_model import Index
from gui.workspace import Workspace

# In pixels: the room at the left for a step's tick box, or another stage's icon.
INDENT = 28
# The lines in a column of the menu.
MENU_LINES = 12
ICONS = {"variables": "data", "missing": "missing", "scaling": "prepare"}


@dataclass(frozen=True)
class _Line:
    stage: Stage
    title: str
    summary: str
    enabled: bool
    fails: bool


class _TwoLines(QStyledItemDelegate):
    """Writes a stage's title over its settings."""

    def __init__(self, view: "StepList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(INDENT, 2 * option.fontMetrics.height() + GAP + 2)

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        line, tokens, area = self._view.lines[index.row()], theme(), QRect(option.rect)
        painter.save()
        if isinstance(line.stage, str):
            icon(ICONS[line.stage]).paint(painter, QRect(area.left() + TIGHT, area.center().y() - 8, 17, 17))
        if line.fails:
            icon("warning", "danger").paint(painter, QRect(area.right() - 22, area.center().y() - 8, 17, 17))
        words = QRectF(area).adjusted(INDENT, TIGHT + 1, -(INDENT if line.fails else TIGHT), -TIGHT - 1)
        half = words.height() / 2 if line.summary else 0
        colour = tokens.danger if line.fails else tokens.text if line.enabled else tokens.muted
        painter.setFont(font(strong=isinstance(line.stage, int) and line.enabled))
        draw_text(painter, words.adjusted(0, 0, 0, -half), line.title, colour)
        painter.setFont(font(SMALL_SIZE))
        draw_text(painter, words.adjusted(0, half, 0, 0), line.summary, tokens.muted)
        painter.restore()


class StepList(QListWidget):
    """Lists the stages. A step is switched by its tick box, and moved by a drag or the keyboard."""

    def __init__(self, workspace: Workspace, editing: StepEditing) -> None:
        super().__init__()
        self.setAccessibleName(tr("Preparation steps"))
        self._workspace, self._editing = workspace, editing
        self._hint = tr(
            "Drag a step, or press Alt+Up or Alt+Down, to move it. Space switches it; Delete deletes it."
        )
        self.setAccessibleDescription(self._hint)
        self.lines: list[_Line] = []
        # During a drag: where it began, and the step whose place the dragged one would take.
        self._pressed: QPoint | None = None
        self._target: int | None = None
        self.setItemDelegate(_TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._choose)
        self.itemChanged.connect(self._switch)

    def show_stages(self, failed: Stage | None) -> None:
        editing, table = self._editing, self._workspace.state.table
        recipe = editing.recipe.changed(steps=editing.steps)
        self.lines = [
            _Line(
                stage,
                stage_title(recipe, stage),
                stage_summary(table, recipe, stage),
                isinstance(stage, str) or recipe.steps[stage].enabled,
                stage == failed,
            )
            for stage in stages_of(recipe.steps)
        ]
        self.blockSignals(True)
        # Items are reused, since one may be in the middle of its own click.
        while self.count() > len(self.lines):
            self.takeItem(self.count() - 1)
        self.addItems([""] * (len(self.lines) - self.count()))
        for position, line in enumerate(self.lines):
            item, is_step = self.item(position), isinstance(line.stage, int)
            item.setText(f"{line.title}\n{line.summary}")
            item.setToolTip(plain_tip(f"{item.text()[:500]}\n{self._hint if is_step else ''}".strip()))
            tick = Qt.CheckState.Checked if line.enabled else Qt.CheckState.Unchecked
            item.setData(Qt.ItemDataRole.CheckStateRole, tick if is_step else None)
            if line.stage == editing.stage:
                self.setCurrentRow(position)
            item.setSelected(line.stage == editing.stage)
        self.blockSignals(False)
        self.viewport().update()

    def _choose(self) -> None:
        for item in self.selectedItems():
            self._editing.choose(self.lines[self.row(item)].stage)

    def _switch(self, item: QListWidgetItem) -> None:
        if isinstance(stage := self.lines[self.row(item)].stage, int):
            self._editing.switch(stage, item.checkState() == Qt.CheckState.Checked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        stage, key = self._editing.stage, Qt.Key(event.key())
        by = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key)
        if isinstance(stage, int) and by and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._editing.shift(stage, by)
        elif isinstance(stage, int) and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._editing.remove(stage)
        else:
            super().keyPressEvent(event)

    def _area_of(self, stage: Stage) -> QRect:
        return self.visualItemRect(self.item([line.stage for line in self.lines].index(stage)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        self._pressed = point if self.itemAt(point) and event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, stage = event.position().toPoint(), self._editing.stage
        if self._pressed is None:
            super().mouseMoveEvent(event)
        elif (
            isinstance(stage, int)
            and (point - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        ):
            peers = self._editing.neighbours(stage)
            self._target = min(peers, key=lambda peer: abs(self._area_of(peer).center().y() - point.y()))
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        target, self._target, self._pressed = self._target, None, None
        self.viewport().unsetCursor()
        if target is not None and isinstance(stage := self._editing.stage, int):
            self._editing.move(stage, target)
        else:
            super().mouseReleaseEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (
            self._target is not None
            and isinstance(stage := self._editing.stage, int)
            and self._target != stage
        ):
            area = self._area_of(self._target)
            y = area.top() + 1 if self._target < stage else area.bottom()
            with QPainter(self.viewport()) as painter:
                painter.setPen(pen(QColor(theme().accent), 2))
                painter.drawLine(QLineF(area.left(), y, area.right(), y))


class StepMenu(QFrame):
    """A pop-up with every step in STEPS under its purpose, in columns, so that all are in sight at once."""

    # With the step's name.
    chosen = Signal(str)

    def __init__(self, opener: QWidget) -> None:
        super().__init__(opener, Qt.WindowType.Popup)
        styled(self, "menu").setAccessibleName(opener.accessibleName())
        self._opener = opener
        self.buttons: dict[str, QPushButton] = {}

    def open(self) -> None:
        if not self.buttons:
            self._fill()
        self.adjustSize()
        corner, screen = (
            self._opener.mapToGlobal(self._opener.rect().bottomLeft()),
            self.screen().availableGeometry(),
        )
        self.move(corner.x(), min(corner.y() + TIGHT, screen.bottom() - self.height()))
        self.show()
        next(iter(self.buttons.values())).setFocus()

    def _fill(self) -> None:
        groups: dict[str, list[str]] = {}
        for name, step in STEPS.items():
            groups.setdefault(str(step.purpose), []).append(name)
        columns = [column(gap=0)]
        for purpose, names in groups.items():
            if columns[-1].count() and columns[-1].count() + len(names) > MENU_LINES:
                columns.append(column(gap=0))
            columns[-1].addWidget(heading := label(purpose, "role"))
            heading.setContentsMargins(GAP + 1, GAP, 0, 2)
            for name in names:
                made = button(
                    step_title(name), str(STEPS[name].explanation), partial(self._choose, name), "item"
                )
                # So that Enter presses it.
                made.setAutoDefault(True)
                columns[-1].addWidget(made)
                self.buttons[name] = made
        for each in columns:
            each.addStretch(1)
        self.setLayout(row(*columns, margin=GAP))

    def _choose(self, name: str) -> None:
        self.close()
        self.chosen.emit(name)
