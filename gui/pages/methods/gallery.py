"""A comparison's embeddings side by side: extraction above, selection below."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QMargins, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import Frame
from engine.stats.methods.compare import ALL_VARIABLES, candidates
from gui.plots.cloud_plot import CloudPlot
from gui.plots.legend import LINE, Legend
from gui.plots.paint import pen
from gui.theme import GAP, TIGHT, theme
from gui.widgets.controls import ElidedLabel, plain_tip
from gui.widgets.layouts import column
from gui.workspace import Workspace

ABREAST = 4


class Tile(CloudPlot):
    """Too small for axes or a legend of its own, which it gets back in a figure."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__(name, workspace)
        self.setMinimumSize(60, 60)
        self.full_chart: Cloud | None = None

    def show_tile(self, cloud: Cloud) -> None:
        self.full_chart = cloud
        self.show_chart(replace(cloud, colouring=replace(cloud.colouring, title="")))
        self.show_axes(False)

    def set_margins(self, margins: QMargins) -> None:
        super().set_margins(margins if margins.top() > LINE else QMargins())

    def draw(self, painter: QPainter, frame: Frame) -> None:
        super().draw(painter, frame)
        if not self.in_figure:
            painter.setPen(pen(theme().border))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(0, 0, int(frame.width), int(frame.height), TIGHT, TIGHT)

    def draw_figure(self, painter: QPainter, size: QSize) -> None:
        if self.full_chart:
            self.show_chart(self.full_chart)
            super().draw_figure(painter, size)
            self.show_tile(self.full_chart)


class _SharedLegend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cloud: Cloud | None = None
        self.setFixedHeight(LINE)

    def paintEvent(self, event: object) -> None:
        if self.cloud:
            legend = Legend(self.cloud, self.width() - GAP)
            self.setFixedHeight(max(legend.height, 1))
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(TIGHT, 0)
                legend.draw(painter)


class Gallery(QWidget):
    """The embeddings of a comparison side by side, under one legend."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        titles = {key: str(method.title) for key, method in candidates().items() if key != ALL_VARIABLES}
        self.tiles = {key: Tile(title, workspace) for key, title in titles.items()}
        self._axes = {key: ElidedLabel(look="small") for key in titles}
        self._legend, grid = _SharedLegend(), QGridLayout()
        grid.setSpacing(GAP)
        for slot, (key, title) in enumerate(titles.items()):
            labels = ElidedLabel(title, "heading"), self._axes[key]
            for part in (*labels, self.tiles[key]):
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            grid.addLayout(column(*labels, (self.tiles[key], 1), gap=1), *divmod(slot, ABREAST))
            grid.setColumnStretch(slot % ABREAST, 1)
            grid.setRowStretch(slot // ABREAST, 1)
        grid.setContentsMargins(TIGHT, 0, TIGHT, TIGHT)
        self.setLayout(column(self._legend, (grid, 1), gap=TIGHT))

    def show_clouds(self, clouds: Mapping[str, Cloud], waiting: str) -> None:
        self._legend.cloud = next(iter(clouds.values()), None)
        self._legend.update()
        for key, tile in self.tiles.items():
            cloud = clouds.get(key)
            axes = " × ".join(filter(None, cloud.axis_titles)) if cloud else ""
            self._axes[key].setText(axes)
            self._axes[key].setToolTip(plain_tip(axes))
            if cloud is None:
                tile.full_chart = None
                tile.show_nothing(waiting)
            elif cloud is not tile.full_chart:
                tile.show_tile(cloud)
