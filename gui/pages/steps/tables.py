"""The tables of a step, and how they share its room."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QEvent,
    QTimer,
    Signal,
)
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.core.text import tr
from engine.teach.steps.arithmetic import Source
from engine.teach.steps.walk import Cell, Numbers, Walk
from gui.pages.steps.number_table import NumberTable
from gui.theme import GAP, PAD, SMALL_SIZE, TIGHT, enlarged
from gui.widgets.controls import ElidedLabel, label
from gui.widgets.formula import Formula
from gui.widgets.layouts import column, container, row


class _Titled(QWidget):
    def __init__(self, key: str, numbers: Numbers, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = NumberTable(key, numbers)
        symbol, self._shape = Formula(tr("Symbol"), 13), label("", "small")
        symbol.show_formula(numbers.symbol)
        symbol.setVisible(bool(numbers.symbol))
        heading = row(symbol, ElidedLabel(numbers.caption, "muted"), self._shape, None, gap=GAP - 2)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(column(heading, (self.table, 1), gap=0))

    def show_numbers(self, numbers: Numbers) -> None:
        self._shape.setText(f"{numbers.rows.length:,} × {numbers.columns.length:,}")
        self.table.show_numbers(numbers)
        self.set_type_size(self.table.type_size or SMALL_SIZE)

    def set_type_size(self, size: int) -> None:
        table, rows = self.table, self.table.cells.rowCount()
        table.set_type_size(size)
        table.setMinimumHeight(table.height_of(min(rows, 2)))
        self.setMaximumHeight(table.height_of(min(rows, 200)) + enlarged(20))


class StepTables(QWidget):
    """What a step reads on the left, and what it makes on the right."""

    picked = Signal(object)
    reached = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._titled: dict[str, _Titled] = {}
        self.shown: dict[str, NumberTable] = {}
        self._sides = [container(column(gap=TIGHT)), container(column(gap=TIGHT))]
        for side in self._sides:
            side.setSizePolicy(side.sizePolicy().Policy.Ignored, side.sizePolicy().Policy.Preferred)
        self._row = row(*self._sides, gap=PAD)
        self._keys: list[list[str]] = []
        self.setLayout(self._row)

    def show_tables(self, walk: Walk, left: list[str], right: list[str]) -> None:
        for key in set(self.shown).difference(left, right):
            self._titled[key].hide()
        # Showing a table resizes this widget, which must not share out the room until all are there.
        self.shown, self._keys = {}, []
        for side, keys in zip(self._sides, (left, right), strict=True):
            layout = side.layout()
            assert isinstance(layout, QBoxLayout)
            while layout.takeAt(0):
                pass
            for key in keys:
                titled = self._made(key, walk)
                layout.addWidget(titled, 100)
                titled.show()
                self.shown[key] = titled.table
            layout.addStretch(1)
            side.setVisible(bool(keys))
        self._keys = [left, right]
        self._share_room()

    def _needs(self, size: int) -> list[int]:
        return [max((self.shown[key].needed_width(size) for key in keys), default=0) for keys in self._keys]

    def _share_room(self) -> None:
        """Take the largest type in which the columns are in sight. If they never are, size comes first."""
        if not (self.shown and self._keys):
            return
        sizes = range(enlarged(SMALL_SIZE), SMALL_SIZE - 2, -1)
        size = next((size for size in sizes if sum(self._needs(size)) + PAD <= self.width()), sizes[0])
        for side, needed in zip(self._sides, self._needs(size), strict=True):
            self._row.setStretchFactor(side, needed)
        for key, table in self.shown.items():
            if size != table.type_size or size != table.viewport().font().pixelSize():
                self._titled[key].set_type_size(size)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._share_room()
        elif event.type() == QEvent.Type.StyleChange:
            # The new style has yet to reach the tables, and would put their old fonts back.
            QTimer.singleShot(0, self, self._share_room)
        return super().event(event)

    def _made(self, key: str, walk: Walk) -> _Titled:
        numbers, fresh = walk.tables[key], key not in self._titled
        if fresh:
            self._titled[key] = _Titled(key, numbers, self)
            self._titled[key].table.picked.connect(self.picked)
            self._titled[key].table.reached.connect(self.reached)
        titled = self._titled[key]
        if fresh or titled.table.numbers is not numbers:
            titled.table.is_filled = walk.is_filled if key == "data" and walk.model.pipeline.imputer else None
            titled.show_numbers(numbers)
        return titled

    def forget(self) -> None:
        """Let go of a table that is no longer open."""
        for titled in self._titled.values():
            titled.hide()
            titled.deleteLater()
        self._titled, self.shown = {}, {}

    def highlight(self, chosen: Cell | None, sources: Sequence[Source]) -> None:
        for table in self.shown.values():
            table.highlight(chosen, sources)
