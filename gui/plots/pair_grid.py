"""Every pair of a few components or variables: scatters, with variables' correlations above the diagonal."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from engine.core.arrays import Mask
from engine.core.text import fixed, tr
from engine.present.charts.cloud import shuffled
from engine.present.charts.frame import Frame
from engine.present.pca.pairs import PairGrid
from gui.plots.canvas import ARROW_KEYS, Plot
from gui.plots.markers import draw_markers
from gui.plots.paint import CENTRE, FOOTNOTE, draw_footnote, draw_text, pen
from gui.plots.points import markers_of
from gui.theme import TIGHT, font, theme, translucent

INSET = 5


class PairGridPlot(Plot[PairGrid]):
    """A scatter-plot matrix, with histograms on its diagonal."""

    # With the keys of the cell that was clicked: across then up, or one for a cell on the diagonal.
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(name, axes=False)
        self.setAccessibleDescription(tr("Click a cell, or use the arrow keys, to enlarge it."))
        self._enlarged: Sequence[int] = ()
        self._selection: Mask | None = None

    def show_choices(self, enlarged: Sequence[int], selection: Mask) -> None:
        self._enlarged, self._selection = enlarged, selection if selection.any() else None
        self.redraw()

    def cell(self, row: int, column: int) -> QRectF:
        assert self.chart is not None
        frame, side = self.frame, len(self.chart.keys)
        footnote = FOOTNOTE if len(self.chart.cloud) < self.chart.total else 0
        width, height = (frame.width - TIGHT) / side, (frame.height - footnote) / side
        return QRectF(TIGHT + column * width, row * height + 1, width - TIGHT, height - TIGHT)

    def _cells(self) -> list[tuple[int, int]]:
        side = range(len(self.chart.keys) if self.chart else 0)
        return list(product(side, side))

    def _keys_at(self, row: int, column: int) -> tuple[int, ...]:
        assert self.chart is not None
        return tuple(dict.fromkeys([self.chart.keys[column], self.chart.keys[row]]))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (grid := self.chart) is None:
            return
        tokens = theme()
        for row, column in self._cells():
            area, enlarged = self.cell(row, column), self._keys_at(row, column) == tuple(self._enlarged[:2])
            correlation = (
                None if grid.correlations is None or row >= column else float(grid.correlations[row, column])
            )
            tint = float(np.nan_to_num(correlation or 0))
            painter.setPen(pen(tokens.accent, 1.6) if enlarged else pen(tokens.border))
            painter.setBrush(
                translucent(tokens.accent_fill if tint > 0 else tokens.hues[4], 0.35 * min(abs(tint), 1))
            )
            painter.drawRoundedRect(area, 4, 4)
            inner = area.adjusted(INSET, INSET, -INSET, -INSET)
            if row == column:
                self._draw_histogram(painter, grid, inner, row)
            elif correlation is None:
                self._draw_points(painter, grid, inner, column, row)
            else:
                painter.setFont(font(12))
                text = "–" if np.isnan(correlation) else f"r = {fixed(correlation)}"
                draw_text(painter, area, text, tokens.muted, CENTRE)
        if len(grid.cloud) < grid.total:
            note = tr("Points: a seeded sample of {n:,} of {all:,} rows", n=len(grid.cloud), all=grid.total)
            draw_footnote(painter, frame, note)

    def _draw_points(self, painter: QPainter, grid: PairGrid, area: QRectF, across: int, up: int) -> None:
        cloud, selection = grid.cloud, self._selection
        x, y = cloud.points[across], cloud.points[up]
        layers = [(~np.isnan(x + y), 0.8)]
        if selection is not None and cloud.rows[-1] < len(selection):
            layers = [
                (layers[0][0] & ~selection[cloud.rows], 0.1),
                (layers[0][0] & selection[cloud.rows], 1.0),
            ]
        for among, opacity in layers:
            shown = shuffled(np.flatnonzero(among))
            markers, kinds = markers_of(
                cloud, shown, 4.5 if len(cloud) < 100 else 3.2 if len(cloud) < 700 else 2.2, opacity
            )
            draw_markers(
                painter,
                area.left() + x[shown] * area.width(),
                area.bottom() - y[shown] * area.height(),
                kinds,
                markers,
            )

    def _draw_histogram(self, painter: QPainter, grid: PairGrid, area: QRectF, index: int) -> None:
        counts = grid.histograms[index]
        width, tallest = area.width() / len(counts), max(area.height() - 20, 1) / max(int(counts.max()), 1)
        for place, count in enumerate(counts.tolist()):
            bar = QRectF(
                area.left() + place * width, area.bottom() - count * tallest, width - 0.5, count * tallest
            )
            painter.fillRect(bar, QColor(theme().faint))
        painter.setFont(font(11, strong=True))
        draw_text(
            painter,
            QRectF(area.left() - 2, area.top(), area.width() + 4, 14),
            grid.cloud.axis_titles[index],
            theme().text,
            CENTRE,
        )

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        return next((cell for cell in self._cells() if self.cell(*cell).contains(position)), None)

    def hovered(self, position: QPointF | None) -> None:
        inside = position is not None and self._cell_at(position)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if inside else Qt.CursorShape.ArrowCursor)

    def tip_at(self, position: QPointF) -> str:
        if self.chart is None or (cell := self._cell_at(position)) is None:
            return ""
        names = dict.fromkeys(self.chart.cloud.axis_titles[index][:200] for index in reversed(cell))
        return "\n".join([*names, tr("Click to enlarge")])

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if cell := self._cell_at(position):
            self.chosen.emit(self._keys_at(*cell))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROW_KEYS:
            event.ignore()
            return
        right, down = ARROW_KEYS[event.key()]
        row, column = next(
            (c for c in self._cells() if self._keys_at(*c) == tuple(self._enlarged[:2])), (0, 0)
        )
        if (row + down, column + right) in self._cells():
            self.chosen.emit(self._keys_at(row + down, column + right))
