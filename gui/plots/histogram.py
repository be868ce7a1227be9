"""The plot of a Histogram."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.core.text import number, tr, trn
from engine.present.charts.frame import Frame
from engine.present.charts.variables import Histogram
from engine.stats.describe import Distribution
from gui.plots.canvas import Plot
from gui.plots.paint import RIGHT, draw_text, point_at
from gui.theme import TIGHT, theme, translucent

LEVEL_HEIGHT = 19


class HistogramPlot(Plot[Histogram]):
    """Upright bins for numbers; named bars, commonest first, for text."""

    def show_chart(self, chart: Histogram) -> None:
        super().show_chart(chart)
        distribution = chart.distribution
        self.show_message("" if len(distribution.counts) else tr("No values"))
        self.show_axes(False)
        if (edges := distribution.edges) is not None:
            self.x_axis.show()
            margin = 0.04 * (edges[-1] - edges[0])
            self.show_range((edges[0] - margin, edges[-1] + margin), (0, 1.04 * distribution.counts.max()))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self.chart is None:
            return
        shown, tokens = self.chart.distribution, theme()
        if shown.edges is None:
            self._draw_levels(painter, frame, shown)
            return
        layers = [(shown.counts, tokens.faint), (shown.selected, tokens.accent_fill)]
        for counts, colour in layers if shown.selected.any() else [(shown.counts, tokens.accent_fill)]:
            for low, high, count in zip(shown.edges, shown.edges[1:], counts.tolist(), strict=False):
                bar = QRectF(point_at(frame, low, count), point_at(frame, high, 0)).adjusted(0.4, 0, -0.4, 0)
                # One row in a million still shows.
                bar.setTop(min(bar.top(), frame.height - 1.5 * bool(count)))
                painter.fillRect(bar, QColor(colour))

    def _draw_levels(self, painter: QPainter, frame: Frame, shown: Distribution) -> None:
        tokens, longest = theme(), int(shown.counts.max())
        for line, name in enumerate(shown.names[: int(frame.height // LEVEL_HEIGHT)]):
            area = QRectF(0, line * LEVEL_HEIGHT, frame.width, LEVEL_HEIGHT - 2)
            for count, opacity in ((shown.counts[line], 0.16), (shown.selected[line], 0.3)):
                bar = QRectF(0, area.top(), area.width() * count / longest, area.height())
                painter.fillRect(bar, translucent(tokens.accent, opacity))
            draw_text(painter, area.adjusted(TIGHT, 0, -56, 0), name, tokens.text)
            draw_text(painter, area.adjusted(0, 0, -TIGHT, 0), f"{shown.counts[line]:,}", tokens.muted, RIGHT)

    def tip_at(self, position: QPointF) -> str:
        shown = self.chart.distribution if self.chart else None
        if shown is None or shown.edges is None:
            return ""
        index = int(shown.edges.searchsorted(self.frame.to_data(position.x(), position.y())[0])) - 1
        if not 0 <= index < len(shown.counts):
            return ""
        low, high = map(number, shown.edges[index : index + 2].tolist())
        return trn(
            "{low} to {high}: {n:,} row",
            "{low} to {high}: {n:,} rows",
            int(shown.counts[index]),
            low=low,
            high=high,
        )
