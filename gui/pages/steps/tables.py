"""The matrices of a step as virtual tables, with a heat map and highlighted operands."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import ceil
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QBoxLayout, QHeaderView, QWidget

from engine.core.text import tr
from engine.teach.steps.arithmetic import Operand
from engine.teach.steps.calculation import Cell, LazyMatrix, PcaCalculation, TableAxis
from gui.plots.paint import pen
from gui.theme import GAP, PAD, SMALL_SIZE, TIGHT, enlarged, font, theme, translucent
from gui.widgets.controls import ElidedLabel, described, label
from gui.widgets.fast_table import FastTable
from gui.widgets.formula import Formula
from gui.widgets.layouts import column, container, row
from gui.widgets.table_model import CACHED_CELLS, Index
from gui.widgets.typesetting import mark_colour

SCROLL_BAR, NARROWEST, WIDEST_ROW_NAME, DEEPEST_SHADE = 12, 62, 80, 0.42
# The least padding round a number, and the most columns that a table asks to have visible.
PADDING, VISIBLE_COLUMNS = 14, 5


class _FixedHeader(QHeaderView):
    """A header whose thickness is set, not measured."""

    def sizeHint(self) -> QSize:
        return self.minimumSize()


def _end_to_cut(axis: TableAxis) -> Qt.TextElideMode:
    """Names that all begin alike, as ENSG00000141510 and ENSG00000141736 do, are told apart by their ends."""
    beginnings = {axis.name(index)[:4] for index in (0, axis.length // 2, axis.length - 1)}
    alike = axis.length > 1 and len(beginnings) == 1
    return Qt.TextElideMode.ElideLeft if alike else Qt.TextElideMode.ElideRight


def _digits(size: int, strong: bool = False) -> QFont:
    digits = font(size, strong)
    digits.setFeature(digits.Tag("tnum"), 1)
    return digits


class NumberTable(FastTable):
    """Shows one matrix of the Steps page."""

    # With a Cell: clicked or entered, and reached with the arrow keys.
    picked = Signal(object)
    reached = Signal(object)

    def __init__(self, key: str, numbers: LazyMatrix) -> None:
        super().__init__(_FixedHeader)
        self.key, self.numbers = key, numbers
        self.is_filled: Callable[[int, int], bool] | None = None
        self._operands: Sequence[Operand] = ()
        self._chosen: Cell | None = None
        # The row and the column that must be in sight.
        self._target: tuple[int, int] | None = None
        self.font_size = 0
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        # A number cut at its left would lose its minus sign.
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setCornerButtonEnabled(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda index: self.picked.emit(self._cell(index)))

    def appearance(self, index: Index) -> tuple[str, QColor, QColor | None]:
        place, numbers, tokens = (index.row(), index.column()), self.numbers, theme()
        foreground, background = tokens.text, None
        if self.is_filled and self.is_filled(*place):
            foreground = tokens.warning
        elif numbers.used is not None and place[1] >= numbers.used:
            foreground = tokens.muted
        # A heat map would drown the highlights.
        if self._operands:
            background = next((mark_colour(s.mark, 0.3) for s in self._operands if s.holds(*place)), None)
        elif numbers.heat_limit:
            heat = self._value(*place) / numbers.heat_limit
            hue = tokens.accent_fill if heat > 0 else tokens.hues[4]
            background = translucent(hue, DEEPEST_SHADE * min(abs(heat), 1))
        return self.cells.cell(index)[0], QColor(foreground), background

    def _cell(self, index: QModelIndex) -> Cell:
        return Cell(self.key, index.row(), index.column())

    def show_numbers(self, numbers: LazyMatrix) -> None:
        self.numbers, self._operands, self._value = numbers, (), lru_cache(CACHED_CELLS)(numbers.value)
        self.cells.show(numbers)
        described(self, numbers.caption, tr("Click a number, or press Enter on it, to see its arithmetic"))
        count, measure = numbers.rows.length, QFontMetrics(_digits(SMALL_SIZE)).horizontalAdvance
        rows, columns = range(min(count, 6)), range(min(numbers.columns.length, 12))
        names = (
            self.cells.headerData(i, Qt.Orientation.Vertical) for i in [*range(min(count, 30)), count - 1]
        )
        # The widest of each kind of text, at the usual size.
        self._row_name = min(max(map(measure, names)), WIDEST_ROW_NAME)
        self._number = max(measure(self.cells.cell(self.cells.index(i, j))[0]) for i in rows for j in columns)
        self._column_name = round(1.08 * max(measure(numbers.columns.name(j)) for j in columns))
        for header, axis in (
            (self.horizontalHeader(), numbers.columns),
            (self.verticalHeader(), numbers.rows),
        ):
            header.setTextElideMode(_end_to_cut(axis))
            header.viewport().update()

    def _widths(self, size: int) -> tuple[int, int]:
        """Return what the row names and any scroll bar need, and the least that a column does."""
        scale, scrolls = size / SMALL_SIZE, self.cells.rowCount() > VISIBLE_COLUMNS
        beside = ceil(scale * self._row_name) + 2 * GAP + 4 + SCROLL_BAR * scrolls
        return beside, ceil(scale * self._number) + PADDING

    def needed_width(self, size: int) -> int:
        beside, each = self._widths(size)
        # A little to spare, since the layout rounds each side's share.
        return beside + each * min(max(self.cells.columnCount(), 2), VISIBLE_COLUMNS) + 2

    def set_font_size(self, size: int) -> None:
        self.font_size, down = size, self.verticalHeader()
        # Headings are elided in the header's own font, so that must be as heavy as the style draws them.
        for part, strong in ((self, False), (self.horizontalHeader(), True), (down, False)):
            # Under a style sheet a viewport, which is what gets painted, does not inherit its view's font.
            for widget in (part, part.viewport()):
                widget.setFont(_digits(size, strong))
        down.setDefaultSectionSize(size + 10)
        down.setFixedWidth(ceil(size / SMALL_SIZE * self._row_name) + 2 * GAP + 4)
        self.horizontalHeader().setFixedHeight(size + 12)
        self._fit()

    def height_of(self, rows: int) -> int:
        return self.font_size + 12 + rows * (self.font_size + 10) + SCROLL_BAR

    def _fit(self) -> None:
        """Give every column one width: enough for the numbers, and more for the names if there is space."""
        beside, least = self._widths(self.font_size)
        wanted = min(self._column_name + 18, 130) * self.font_size // SMALL_SIZE
        available = (self.width() - beside) // self.cells.columnCount()
        # Where it has to scroll anyway, nothing is won by squeezing.
        width = (
            min(max(wanted, least + 10, 76), available) if available >= least else max(least + 4, NARROWEST)
        )
        if width != self.horizontalHeader().defaultSectionSize():
            self.horizontalHeader().setDefaultSectionSize(width)
        self._scroll_to_target()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _scroll_to_target(self) -> None:
        if self._target:
            # The scroll bars would otherwise take in a new column width only later.
            self.updateGeometries()
            self.scrollTo(self.cells.index(*self._target))

    def highlight(self, chosen: Cell | None, operands: Sequence[Operand]) -> None:
        self._operands = own = [source for source in operands if source.table == self.key]
        self._chosen = chosen if chosen and chosen.table == self.key else None
        self._target = (own[0].rows[0], own[0].columns[0]) if own else None
        if self._chosen:
            self._target = self._chosen.row, self._chosen.column
            self.setCurrentIndex(self.cells.index(*self._target))
        self._scroll_to_target()
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and before.isValid():
            self.picked.emit(self._cell(before))
        else:
            super().keyPressEvent(event)
            if self.currentIndex() != before:
                self.reached.emit(self._cell(self.currentIndex()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._chosen:
            area = QRectF(self.visualRect(self.cells.index(self._chosen.row, self._chosen.column)))
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(pen(theme().accent, 2))
                painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 3, 3)


class _TitledTable(QWidget):
    def __init__(self, key: str, numbers: LazyMatrix, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = NumberTable(key, numbers)
        symbol, self._shape = Formula(tr("Symbol"), 13), label("", "small")
        symbol.show_formula(numbers.symbol)
        symbol.setVisible(bool(numbers.symbol))
        heading = row(symbol, ElidedLabel(numbers.caption, "muted"), self._shape, None, gap=GAP - 2)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(column(heading, (self.table, 1), gap=0))

    def show_numbers(self, numbers: LazyMatrix) -> None:
        self._shape.setText(f"{numbers.rows.length:,} × {numbers.columns.length:,}")
        self.table.show_numbers(numbers)
        self.set_font_size(self.table.font_size or SMALL_SIZE)

    def set_font_size(self, size: int) -> None:
        table, rows = self.table, self.table.cells.rowCount()
        table.set_font_size(size)
        table.setMinimumHeight(table.height_of(min(rows, 2)))
        self.setMaximumHeight(table.height_of(min(rows, 200)) + enlarged(20))


class StepTables(QWidget):
    """What a step reads on the left, and what it makes on the right."""

    picked = Signal(object)
    reached = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._titled: dict[str, _TitledTable] = {}
        self.visible: dict[str, NumberTable] = {}
        self._sides = [container(column(gap=TIGHT)), container(column(gap=TIGHT))]
        for side in self._sides:
            side.setSizePolicy(side.sizePolicy().Policy.Ignored, side.sizePolicy().Policy.Preferred)
        self._row = row(*self._sides, gap=PAD)
        self._keys: list[list[str]] = []
        self.setLayout(self._row)

    def show_tables(self, calc: PcaCalculation, left: list[str], right: list[str]) -> None:
        for key in set(self.visible).difference(left, right):
            self._titled[key].hide()
        # Showing a table resizes this widget, which must not divide the width until all are there.
        self.visible, self._keys = {}, []
        for side, keys in zip(self._sides, (left, right), strict=True):
            layout = side.layout()
            assert isinstance(layout, QBoxLayout)
            while layout.takeAt(0):
                pass
            for key in keys:
                titled = self._table_for(key, calc)
                layout.addWidget(titled, 100)
                titled.show()
                self.visible[key] = titled.table
            layout.addStretch(1)
            side.setVisible(bool(keys))
        self._keys = [left, right]
        self._fit_tables()

    def _needed_widths(self, size: int) -> list[int]:
        return [max((self.visible[key].needed_width(size) for key in keys), default=0) for keys in self._keys]

    def _fit_tables(self) -> None:
        """Use the largest font at which the columns fit or, if they never do, the largest font."""
        if not (self.visible and self._keys):
            return
        sizes = range(enlarged(SMALL_SIZE), SMALL_SIZE - 2, -1)
        size = next(
            (size for size in sizes if sum(self._needed_widths(size)) + PAD <= self.width()), sizes[0]
        )
        for side, needed in zip(self._sides, self._needed_widths(size), strict=True):
            self._row.setStretchFactor(side, needed)
        for key, table in self.visible.items():
            if size != table.font_size or size != table.viewport().font().pixelSize():
                self._titled[key].set_font_size(size)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_tables()
        elif event.type() == QEvent.Type.StyleChange:
            # The new style has yet to reach the tables, and would put their old fonts back.
            QTimer.singleShot(0, self, self._fit_tables)
        return super().event(event)

    def _table_for(self, key: str, calc: PcaCalculation) -> _TitledTable:
        numbers, fresh = calc.tables[key], key not in self._titled
        if fresh:
            self._titled[key] = _TitledTable(key, numbers, self)
            self._titled[key].table.picked.connect(self.picked)
            self._titled[key].table.reached.connect(self.reached)
        titled = self._titled[key]
        if fresh or titled.table.numbers is not numbers:
            titled.table.is_filled = calc.is_filled if key == "data" and calc.model.pipeline.imputer else None
            titled.show_numbers(numbers)
        return titled

    def forget(self) -> None:
        """Let go of a table that is no longer open."""
        for titled in self._titled.values():
            titled.hide()
            titled.deleteLater()
        self._titled, self.visible = {}, {}

    def highlight(self, chosen: Cell | None, operands: Sequence[Operand]) -> None:
        for table in self.visible.values():
            table.highlight(chosen, operands)
