"""From Open to a drawn, coloured PCA, against merely parsing the file."""

from functools import partial

import pandas as pd

from tests.benchmarks.tools import LARGE, compare, table_file
from tests.benchmarks.window import launch


def measure():
    app = launch()

    def open_and_draw(path):
        app.open(path)
        assert len(app.pca.scores.cloud.colouring.names) == 5

    def rescale():
        other = "center" if app.workspace.state.recipe.scaling == "zscore" else "zscore"
        app.workspace.set_recipe("scaling", scaling=other)
        app.settle()

    for name in LARGE:
        path = table_file(name)
        yield compare(f"open and draw, {name}", partial(open_and_draw, path), partial(pd.read_csv, path), 2)
    tall = partial(open_and_draw, table_file("tall"))
    tall()
    yield compare("another scaling, against the first open, tall", rescale, tall, 0.25)
    holed = partial(open_and_draw, table_file("tall", missing=0.1))
    yield compare("open, fill and draw with 10% missing, against complete, tall", holed, tall, 3)
