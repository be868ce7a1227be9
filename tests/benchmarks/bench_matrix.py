"""A frame of the Matrix page with every layer on, against the 60 Hz frame that it has to fit in."""

import time
from dataclasses import replace
from statistics import median

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.settings import LAYERS, MatrixRequest, MatrixSettings
from tests.benchmarks.tools import FOLDER, Figure
from tests.benchmarks.window import FRAME, launch, worst_pause
from tests.gui.driver import LEFT, PLAIN, pixel

RANDOM = np.random.default_rng(0)


def everything(matrix, **fields):
    size = len(matrix)
    vectors = tuple(map(tuple, RANDOM.integers(-2, 3, (4, size)).tolist()))
    settings = MatrixSettings().with_cells(cells_of(matrix))
    return replace(settings, layers=LAYERS, vectors=vectors, **fields)


def typical(step, values):
    """The median time to make a change and draw all that follows from it."""
    times = []
    for value in values:
        start = time.perf_counter()
        step(value)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
    return median(times)


def measure():
    app = launch()
    yield worst_pause(app, "Matrix page", {"first showing": lambda: app.go("matrix")})
    page = app.window.page("matrix")

    def frame(settings):
        page.restore(settings)
        app.settle()
        return typical(page.player.seek, np.linspace(0.02, 1, 30))

    def slowest(what, cases):
        times = {name: frame(settings) for name, settings in cases.items()}
        worst = max(times, key=times.get)
        return Figure(f"{what} (slowest: {worst})", times[worst], FRAME, 1)

    for size in (2, 3):
        modes = {
            f"{mode} {number}": everything(RANDOM.normal(size=(size, size)).round(2), mode=mode)
            for mode in ("direct", "svd", "eigen")
            for number in (1, 2, 3)
        }
        yield slowest(f"a {size}D frame, random matrices", modes)
        column = np.outer(np.arange(1.0, size + 1), np.eye(size)[0])
        awkward = {"zero": 0 * column, "rank 1": column, "1e-6 I": 1e-6 * np.eye(size)}
        awkward["1e9 I"] = 1e9 * np.eye(size)
        yield slowest(f"a {size}D frame, awkward matrices", {k: everything(m) for k, m in awkward.items()})
        usual = everything(np.eye(size) + 0.4 * RANDOM.normal(size=(size, size)).round(1))
        request = MatrixRequest(usual.values["A"], points=RANDOM.normal(size=(size, 5000)))
        crowded = replace(usual.with_request(request), layers=LAYERS)
        yield Figure(f"a {size}D frame with 5,000 data points", frame(crowded), FRAME, 1)

        page.restore(replace(usual, vectors=()))
        surface, tip = page.view.viewport(), pixel(page.view, *usual.camera.flatten(usual.values["A"][:, 0]))
        page.store.set("snapping", snap=False)
        QTest.mousePress(surface, LEFT, PLAIN, tip)
        path = [tip + QPoint(3 * step, -2 * step) for step in range(2, 40)]
        dragging = typical(lambda point, surface=surface: QTest.mouseMove(surface, point), path)
        QTest.mouseRelease(surface, LEFT, PLAIN, path[-1])
        assert page.settings.cells != usual.cells
        yield Figure(f"dragging a column in {size}D, with the facts", dragging, FRAME, 1)

    yield worst_pause(app, "Matrix page", {"saving a GIF": lambda: page.save_gif(FOLDER / "matrix.gif")})
    app.window.resize(1920, 1080)
    app.click(page.picture_only)
    cases = {f"{size}D": everything(np.eye(size) + 0.4 * RANDOM.normal(size=(size, size))) for size in (2, 3)}
    yield slowest("a frame that fills 1920×1080", cases)
