"""The longest that the window stops responding, over the actions of the Data and PCA pages."""

from functools import partial

import numpy as np

from tests.benchmarks.tools import LARGE, table_file
from tests.benchmarks.window import launch, worst_pause


def actions(app, path):
    workspace = app.workspace
    return {
        "open": partial(app.open, path),
        "scaling": lambda: app.choose(app.pca.controls.scaling, "Min-max"),
        "colour list": lambda: app.choose(app.pca.controls.colour, "x2"),
        "select": lambda: workspace.select(np.arange(len(workspace.state.table)) % 3 == 0),
        "exclude": partial(app.keys, "Ctrl+E"),
        "undo": partial(app.keys, "Ctrl+Z"),
        "3D": lambda: app.click(app.pca.controls.dimensions.buttons[3]),
        "untick all": lambda: app.click(app.pca.controls.variables.none),
        "tick all": lambda: app.click(app.pca.controls.variables.all),
        "Data page": partial(app.go, "data"),
        "sort": lambda: app.click(app.data.table.horizontalHeader()),
        "scaled values": lambda: app.click(app.data.mode.buttons["scaled"]),
        "find": lambda: app.type(app.data.search, "1.25"),
        "select all": lambda: app.keys("Ctrl+A", app.data.table),
        "PCA page": partial(app.go, "pca"),
    }


def measure():
    app = launch()
    for name in LARGE:
        yield worst_pause(app, name, actions(app, table_file(name)))
