"""Moving and selecting in a million points, against one repaint of pyqtgraph's ScatterPlotItem."""

from itertools import cycle

import numpy as np
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from tests.benchmarks.tools import compare, table_file
from tests.benchmarks.window import launch
from tests.gui.driver import LEFT, PLAIN


def measure():
    app = launch()
    import pyqtgraph as pg

    app.open(table_file("tall"))
    plot = app.pca.scores
    other = pg.PlotWidget()
    other.resize(plot.size())
    other.addItem(pg.ScatterPlotItem(*plot.flat, pen=None, size=3))
    other.show()
    app.settle()
    repaint, ways = other.viewport().repaint, cycle([1, -1])

    def frame(change):
        def step():
            change(next(ways))
            plot.viewport().repaint()

        return step

    yield compare("pan 1M points", frame(lambda way: plot.pan_by(QPointF(9 * way, 0))), repaint, 20, True, 9)
    yield compare("zoom 1M points", frame(lambda way: plot.zoom_by(1.25**way)), repaint, 20, True, 9)

    angles, radii = np.linspace(0, 2 * np.pi, 120), cycle([90, 110])

    def draw_lasso():
        centre, radius = plot.rect().center(), next(radii)
        path = [centre + QPoint(round(radius * np.cos(a)), round(radius * np.sin(a))) for a in angles]
        QTest.mousePress(plot.viewport(), LEFT, PLAIN, path[0])
        for point in path:
            QTest.mouseMove(plot.viewport(), point)

    def close_lasso():
        QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, plot.rect().center())
        app.settle()
        assert app.workspace.state.selection.sum() > 100_000

    yield compare(
        "lasso on 1M points, all views updated", close_lasso, repaint, 4, True, 9, before=draw_lasso
    )
    app.workspace.select(None)
    app.click(app.pca.controls.dimensions.buttons[3])
    turn = frame(lambda way: plot.look_from(plot.camera.dragged(9, 0)))
    yield compare("rotate 1M points", turn, repaint, 20, True, 9)
