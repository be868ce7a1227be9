"""A QTableView that stays quick with a million rows or twenty thousand columns."""

from PySide6.QtCore import QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionHeader,
    QStyleOptionViewItem,
    QTableView,
)

from engine.core.arrays import Indices, Mask
from engine.core.text import shorten, tr
from engine.present.result_table import TableSource
from gui.theme import GAP, font, theme, translucent
from gui.widgets.table_model import PINNED_CHARACTERS, Index, TableModel

ROW_HEIGHT, COLUMN_WIDTH, WIDEST_COLUMN, MEASURED_COLUMNS, MEASURED_CELLS = 24, 96, 240, 32, 128
# At least that of the font, so that a number which is too long ends in an ellipsis and never loses its start.
DIGIT_WIDTH = 9


class _CellDelegate(QStyledItemDelegate):
    """Paints a cell after one call to its view. The standard delegate makes seven to the model."""

    def __init__(self, view: "FastTable") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        text, foreground, background = self._view.appearance(index)
        area, state = option.rect, option.state
        if background:
            painter.fillRect(area, background)
        if state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, translucent(theme().accent_fill, 0.14))
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme().accent))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        area = area.adjusted(GAP - 2, 0, 2 - GAP, 0)
        painter.setPen(foreground)
        if DIGIT_WIDTH * len(text) > area.width() or not text.isascii():
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, self._view.cells.alignment(index.column()), text)


class _SortHeader(QHeaderView):
    """Writes the sort's arrow before the title. The style's own hides behind a title at the right."""

    def __init__(self, orientation: Qt.Orientation, parent: QTableView) -> None:
        super().__init__(orientation, parent)
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        """The sections are all as thick. Qt would measure 200 of them at each change of layout."""
        return self.sectionSizeFromContents(0) if self.count() else QSize(0, 0)

    def initStyleOptionForIndex(self, option: QStyleOptionHeader, section: int) -> None:
        super().initStyleOptionForIndex(option, section)
        if self.isSortIndicatorShown() and section == self.sortIndicatorSection():
            arrow = "↑" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "↓"
            option.text = f"{arrow} {option.text}"
            option.sortIndicator = QStyleOptionHeader.SortIndicator.None_


class FastTable(QTableView):
    """The base of every table view."""

    def __init__(self, header: type[QHeaderView] = _SortHeader, editable: bool = False) -> None:
        super().__init__()
        self.cells = model = TableModel(self, editable)
        # Which rows of the source have the selection's background.
        self.highlighted: Mask | None = None
        # The column that names the rows. While it is scrolled out of view, the row headers show it.
        self.label_column: int | None = None
        self.setHorizontalHeader(header(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(header(Qt.Orientation.Vertical, self))
        # Once, and before there are rows: raising it later would resize them one by one.
        self.verticalHeader().setMinimumSectionSize(1)
        self.setModel(model)
        self.setItemDelegate(_CellDelegate(self))
        digits = font()
        digits.setFeature(digits.Tag("tnum"), 1)
        self.setFont(digits)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        for bar in (across, down):
            # A header that shares the selection visits every selected cell on each repaint.
            bar.setSelectionModel(QItemSelectionModel(model, bar))
            bar.setHighlightSections(False)
        across.setDefaultSectionSize(COLUMN_WIDTH)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(ROW_HEIGHT)
        down.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalScrollBar().valueChanged.connect(self._fit_row_headers)

    def appearance(self, index: Index) -> tuple[str, QColor, QColor | None]:
        """Return a cell's text, colour and background."""
        (text, mark), row, tokens = self.cells.cell(index), self.cells.source_row(index.row()), theme()
        if mark:
            text = text or tr("missing")
            return text, QColor(tokens.warning), QColor(tokens.warning_wash)
        is_used = row is not None and self.cells.source.is_used(row)
        is_selected = row is not None and self.highlighted is not None and self.highlighted[row]
        background = QColor(tokens.accent_wash) if is_selected else None
        return shorten(text, 200), QColor(tokens.text if is_used else tokens.faint), background

    def keyboardSearch(self, search: str) -> None:
        """Qt's type-ahead would ask the model for every row."""

    def show_rows(self, source: TableSource, rows: Indices | None = None) -> None:
        self.cells.pinned = None
        self.cells.show(source, rows)
        self._fit_row_headers()
        for part in (self, self.horizontalHeader()):
            part.viewport().update()

    def _fit_row_headers(self) -> None:
        column, measure = self.label_column, self.fontMetrics().horizontalAdvance
        width = measure(str(len(self.cells.source))) + 20
        if column is not None and self.columnViewportPosition(column) < -GAP:
            self.cells.pinned = column
            width += min(self.columnWidth(column), PINNED_CHARACTERS * DIGIT_WIDTH)
        else:
            self.cells.pinned = None
        self.verticalHeader().viewport().update()
        if width != self.verticalHeader().maximumWidth():
            cursor = self.currentIndex()
            was_in_view = self.viewport().rect().intersects(self.visualRect(cursor))
            self.verticalHeader().setFixedWidth(width)
            self.updateGeometries()
            if was_in_view and self.cells.pinned is not None and cursor.column() > self.columnAt(0):
                self.scrollTo(cursor)

    def fit_columns(self) -> None:
        """Size the first columns from their first cells; Qt's own way would measure every column."""
        model, measure = self.model(), self.fontMetrics().horizontalAdvance
        columns = min(model.columnCount(), MEASURED_COLUMNS)
        rows = min(model.rowCount(), MEASURED_CELLS // max(columns, 1))
        for column in range(columns):
            cells = (self.appearance(model.index(row, column))[0] for row in range(rows))
            title = 1.08 * measure(model.headerData(column, Qt.Orientation.Horizontal)) + 30
            width = max(title, measure(max(cells, key=len, default="")) + 28, 76)
            self.setColumnWidth(column, min(round(width), WIDEST_COLUMN))
