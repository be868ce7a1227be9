"""From Open to a drawn, coloured PCA, against merely parsing the file."""

from functools import partial

import pandas as pd

from tests.benchmarks import tools
from tests.benchmarks.tools import LARGE, table_file
from tests.benchmarks.window import launch


def measure():
    app = launch()

    def open_and_draw(path):
        app.open(path, background=False)
        assert len(app.pca.scores.chart.colouring.names) == 5

    def rescale():
        other = "center" if app.workspace.state.recipe.scaling == "zscore" else "zscore"
        app.workspace.set_recipe("scaling", scaling=other)
        app.settle(background=False)

    # Statistics that follow the first picture finish before either side is timed.
    compare = partial(tools.compare, between=app.settle)
    for name in LARGE:
        path = table_file(name)
        sides = partial(open_and_draw, path), partial(pd.read_csv, path)
        # A virtual machine can be slow to hand over fresh memory, which doubles some of the shorter opens.
        yield compare(f"open and draw, {name}", *sides, 2, repeats=11)
    tall = partial(open_and_draw, table_file("tall"))
    tall()
    yield compare("another scaling, against the first open, tall", rescale, tall, 0.25)
    holed = partial(open_and_draw, table_file("tall", missing=0.1))
    yield compare("open, fill and draw with 10% missing, against complete, tall", holed, tall, 3)
