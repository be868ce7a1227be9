"""The plot of a HeatMap."""

from math import ceil

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QFontMetrics, QImage, QMouseEvent, QPainter

from engine.core.text import number, shorten
from engine.present.charts.chart import format_among
from engine.present.charts.frame import Frame
from engine.present.charts.variables import HeatMap
from gui.plots.canvas import Plot
from gui.plots.paint import CENTRE, RIGHT, draw_name, draw_text, pen, ramp_colours
from gui.theme import GAP, SMALL_SIZE, TIGHT, font, theme

STEPS, LINE, FOOT, SCALE_WIDTH = 65, 15, 22, 96
TALLEST_CELL, WIDEST_CELL = 44, 110
LONGEST_NAME = 80
# Names shrink to this size, in pixels, before any is left out. Up to so many rows may scroll instead.
SMALLEST_NAME, MOST_NAMED = 9, 60
# The least width of a foot with a caption, and the room for the numbers at the ends of its scale.
CAPTIONED_FOOT, SCALE_ENDS = 380, 50


def _named(painter: QPainter, count: int, pitch: float) -> range:
    """Set the font for names that are `pitch` apart, and return those that have room."""
    painter.setFont(font(int(pitch) if SMALLEST_NAME <= pitch < SMALL_SIZE else SMALL_SIZE))
    return range(0, count, 1 if pitch >= SMALLEST_NAME else ceil((LINE - 2) / pitch))


class HeatMapPlot(Plot[HeatMap]):
    """Coloured cells, with their values where those fit."""

    # With the name of the cell's row, and the index of its column.
    cell_clicked = Signal(str, int)

    def __init__(self, name: str) -> None:
        super().__init__(name, axes=False)

    def show_chart(self, chart: HeatMap) -> None:
        super().show_chart(chart)
        self._steps = chart.steps(STEPS)
        measure = QFontMetrics(font(SMALL_SIZE)).horizontalAdvance
        self._name_widths = [
            max(measure(shorten(name, LONGEST_NAME)) for name in names)
            for names in (chart.rows, chart.columns)
        ]

    def show_every_row(self, chart: HeatMap) -> None:
        """For a few rows: ask for the height at which each has its name."""
        self.show_chart(chart)
        self.setMinimumHeight(max(20 + FOOT + (LINE - 1) * len(chart.rows), 80))

    def height_for_names(self) -> int:
        """The height at which every row has its name; or zero, for more rows than are worth scrolling."""
        rows = len(self.chart.rows) if self.chart else 0
        heading = max(self._name_widths[1] + GAP, 20)
        return heading + FOOT + (SMALLEST_NAME + 1) * rows if rows <= MOST_NAMED else 0

    def _grid(self, chart: HeatMap) -> tuple[QRectF, bool]:
        """Return where the cells lie, and whether the names of the columns have to stand on end."""
        frame = self.frame
        left = min(self._name_widths[0] + TIGHT + GAP, (0.5 if self.in_figure else 0.3) * frame.width)
        width = min(frame.width - left - TIGHT, WIDEST_CELL * len(chart.columns))
        on_end = min(self._name_widths[1] + GAP, 0.25 * frame.height)
        # Only if more of a name can be read that way.
        upright = on_end - TIGHT > width / len(chart.columns)
        top = on_end if upright else 20
        return QRectF(
            left, top, width, max(min(frame.height - top - FOOT, TALLEST_CELL * len(chart.rows)), 1)
        ), upright

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (chart := self.chart) is None:
            return
        tokens, (area, upright) = theme(), self._grid(chart)
        colours = [
            *ramp_colours([tokens.hues[4], tokens.raised, tokens.accent_fill], STEPS),
            QColor(tokens.surface),
        ]
        pixels = np.ascontiguousarray(np.array([colour.rgba() for colour in colours], np.uint32)[self._steps])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(
            area, QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_ARGB32)
        )
        width, height = area.width() / len(chart.columns), area.height() / len(chart.rows)
        if min(width, height) >= 9:
            painter.setPen(pen(tokens.surface))
            across = [area.top() + row * height for row in range(1, len(chart.rows))]
            down = [area.left() + column * width for column in range(1, len(chart.columns))]
            painter.drawLines(
                [QLineF(area.left(), y, area.right(), y) for y in across]
                + [QLineF(x, area.top(), x, area.bottom()) for x in down]
            )
        for row in _named(painter, len(chart.rows), height):
            line = QRectF(TIGHT, area.top() + row * height, area.left() - GAP - 2, height)
            draw_name(painter, line, chart.rows[row], tokens.text, RIGHT)
        for column in _named(painter, len(chart.columns), width):
            painter.save()
            painter.translate(area.left() + (column + 0.5) * width, area.top() - TIGHT)
            if upright:
                painter.rotate(-90)
                draw_name(
                    painter,
                    QRectF(0, -LINE / 2, area.top() - TIGHT, LINE),
                    chart.columns[column],
                    tokens.text,
                )
            else:
                line = QRectF(1 - width / 2, -LINE, width - 2, LINE)
                draw_name(painter, line, chart.columns[column], tokens.text, CENTRE)
            painter.restore()
        painter.setFont(font(11))
        if written := (width >= 33 and height >= LINE - 1):
            for (row, column), value in np.ndenumerate(chart.values):
                cell = QRectF(area.left() + column * width, area.top() + row * height, width, height)
                strong = abs(value) > 0.7 * chart.limit
                draw_text(
                    painter,
                    cell,
                    format_among(value.item(), chart.limit),
                    "white" if strong else tokens.text,
                    CENTRE,
                )
        # Numbers in the cells say all that the scale does, so it gives way to a caption that needs its room.
        room = min(frame.width, max(area.right(), CAPTIONED_FOOT)) - SCALE_WIDTH - SCALE_ENDS
        if written and painter.fontMetrics().horizontalAdvance(chart.caption) > max(room, 0):
            foot = QRectF(0, area.bottom() + TIGHT + 2, frame.width, LINE)
            draw_text(painter, foot, chart.caption, tokens.muted, CENTRE)
        else:
            self._draw_scale(painter, chart, area, colours[0 if chart.signed else STEPS // 2 : STEPS])

    def _draw_scale(self, painter: QPainter, chart: HeatMap, area: QRectF, colours: list[QColor]) -> None:
        top, colour = area.bottom() + TIGHT + 2, theme().muted
        high, low = number(chart.limit, 2), number(-chart.limit * chart.signed, 2)
        room = painter.fontMetrics().horizontalAdvance(high) + 2 * TIGHT
        left = (
            max(area.right(), min(self.frame.width, CAPTIONED_FOOT if chart.caption else 0))
            - room
            - SCALE_WIDTH
        )
        for index, step in enumerate(colours):
            painter.fillRect(
                QRectF(left + index * SCALE_WIDTH / len(colours), top + 4, SCALE_WIDTH / len(colours) + 1, 8),
                step,
            )
        draw_text(painter, QRectF(left + SCALE_WIDTH + TIGHT, top, room, LINE), high, colour)
        draw_text(painter, QRectF(0, top, left - TIGHT, LINE), low, colour, RIGHT)
        left -= painter.fontMetrics().horizontalAdvance(low) + 2 * GAP
        draw_text(painter, QRectF(0, top, left, LINE), chart.caption, colour, RIGHT)

    def _cell_at(self, chart: HeatMap, position: QPointF) -> tuple[int, int] | None:
        area = self._grid(chart)[0]
        row = int((position.y() - area.top()) / area.height() * len(chart.rows) // 1)
        column = int((position.x() - area.left()) / area.width() * len(chart.columns) // 1)
        return (row, column) if 0 <= row < len(chart.rows) and 0 <= column < len(chart.columns) else None

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if self.chart and (cell := self._cell_at(self.chart, position)):
            self.cell_clicked.emit(self.chart.rows[cell[0]], cell[1])

    def tip_at(self, position: QPointF) -> str:
        if (chart := self.chart) is None or not (cell := self._cell_at(chart, position)):
            return ""
        names, value = [chart.rows[cell[0]][:300], chart.columns[cell[1]][:300]], float(chart.values[cell])
        return "\n".join([*names, number(value, 6) if value == value else "–"])
