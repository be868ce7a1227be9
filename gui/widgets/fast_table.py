"""A QTableView that stays quick with a million rows or twenty thousand columns."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionHeader,
    QStyleOptionViewItem,
    QTableView,
)

from gui.theme import GAP, colour, font, theme
from gui.widgets.table_model import Index

ROW_HEIGHT, COLUMN_WIDTH, WIDEST_COLUMN, MEASURED_COLUMNS, MEASURED_CELLS = 24, 96, 240, 32, 128
# At least that of the font, so that a number which is too long ends in an ellipsis and never loses its start.
DIGIT_WIDTH = 9

# Gives a cell's text, alignment, colour and background.
Appearance = Callable[[Index], tuple[str, Qt.AlignmentFlag, QColor, QColor | None]]


class _Cells(QStyledItemDelegate):
    """Paints a cell after one question to the model. The standard delegate asks seven."""

    def __init__(self, appearance: Appearance, parent: QTableView) -> None:
        super().__init__(parent)
        self._appearance = appearance

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        text, alignment, ink, wash = self._appearance(index)
        area, state = option.rect, option.state
        if wash:
            painter.fillRect(area, wash)
        if state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, colour(theme().accent_fill, 0.14))
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme().accent))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        area = area.adjusted(GAP - 2, 0, 2 - GAP, 0)
        painter.setPen(ink)
        if DIGIT_WIDTH * len(text) > area.width() or not text.isascii():
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, alignment, text)


class Header(QHeaderView):
    """Writes the sort's arrow before the title. The style's own hides behind a title at the right."""

    def __init__(self, orientation: Qt.Orientation, parent: QTableView) -> None:
        super().__init__(orientation, parent)
        self.setSectionsClickable(True)

    def initStyleOptionForIndex(self, option: QStyleOptionHeader, section: int) -> None:
        super().initStyleOptionForIndex(option, section)
        if self.isSortIndicatorShown() and section == self.sortIndicatorSection():
            arrow = "↑" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "↓"
            option.text = f"{arrow} {option.text}"
            option.sortIndicator = QStyleOptionHeader.SortIndicator.None_


class FastTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalHeader(Header(Qt.Orientation.Horizontal, self))

    def show_model(self, model: QAbstractItemModel, appearance: Appearance) -> None:
        self._appearance = appearance
        self.setModel(model)
        self.setItemDelegate(_Cells(appearance, self))
        digits = font()
        digits.setFeature(digits.Tag("tnum"), 1)
        self.setFont(digits)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        for header in (across, down):
            # A header that shares the selection visits every selected cell on each repaint.
            header.setSelectionModel(QItemSelectionModel(model, header))
            header.setHighlightSections(False)
        across.setDefaultSectionSize(COLUMN_WIDTH)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(ROW_HEIGHT)
        down.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def repaint_all(self) -> None:
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def fit_columns(self) -> None:
        """Size the first columns from their first cells; Qt's own way would measure every column."""
        model, measure = self.model(), self.fontMetrics().horizontalAdvance
        columns = min(model.columnCount(), MEASURED_COLUMNS)
        rows = min(model.rowCount(), MEASURED_CELLS // max(columns, 1))
        for column in range(columns):
            cells = (self._appearance(model.index(row, column))[0] for row in range(rows))
            title = 1.08 * measure(model.headerData(column, Qt.Orientation.Horizontal)) + 30
            width = max(title, measure(max(cells, key=len, default="")) + 28, 76)
            self.setColumnWidth(column, min(round(width), WIDEST_COLUMN))
