"""How long each view of the PCA page takes to appear on the large tables, and how long the window stalls."""

from functools import partial

import numpy as np
import pandas as pd

from engine.present.export.registry import TAB_TABLES
from gui.pages.pca.views import VIEWS
from tests.benchmarks.tools import LARGE, Figure, seconds, table_file
from tests.benchmarks.window import LONGEST_PAUSE, launch, timed

# The verdicts come behind the picture, so they may take their time.
VERDICT_SECONDS = 3


def actions(app):
    workspace, page = app.workspace, app.pca
    group, view = workspace.state.table.columns[-1].id, partial(workspace.set_view, "")

    def select(step):
        workspace.select(np.arange(len(workspace.state.table)) % step == 0)

    def tab(key):
        return f"{VIEWS[key].title} view", partial(page.show_view, key)

    yield "ellipses", partial(view, outline="data")
    yield "hulls", partial(view, outline="hull")
    yield "shapes and labels", partial(view, outline=None, shape_by=group, label_by="row")
    yield "flip", partial(workspace.set_recipe, "", flipped=(0,))
    yield "plain marks", partial(view, shape_by=None, label_by=None)
    yield tab("variables")
    yield "correlations", partial(view, variables_as="correlations", coefficients="loadings")
    yield "varimax", partial(workspace.set_recipe, "", rotation="varimax")
    yield tab("pairs")
    yield "pairs of variables", partial(view, pairs_of="variables")
    yield tab("trust")
    yield tab("outliers")
    yield "variables responsible", partial(select, 7)
    yield tab("groups")
    yield "explain a selection", partial(select, 3)
    yield "save a group", page.view("groups").save.click
    yield "k-means", page.view("groups").cluster.click
    yield tab("figures")
    for key in TAB_TABLES:
        yield f"table {key}", partial(view, figure=key)
    yield tab("overview")


def measure():
    app = launch()
    # The first use of a view also imports it, SciPy or scikit-learn, whatever the table's size.
    app.open(table_file("small"))
    pauses = {what: timed(app, action)[1] for what, action in actions(app)}
    yield worst("longest pause, first use", pauses, LONGEST_PAUSE)
    for name in LARGE:
        path = table_file(name)
        reading = seconds(partial(pd.read_csv, path))
        app.workspace.close_table()
        app.open(path, background=False)
        yield Figure(f"verdicts after the picture, {name}", seconds(app.settle), VERDICT_SECONDS, 1)
        times = {what: timed(app, action) for what, action in actions(app)}
        yield worst(f"slowest view against read_csv, {name}", {k: v[0] for k, v in times.items()}, reading)
        yield worst(f"longest pause, {name}", {k: v[1] for k, v in times.items()}, LONGEST_PAUSE)


def worst(what, times, baseline):
    slowest = max(times, key=times.get)
    return Figure(f"{what} ({slowest})", times[slowest], baseline, 1)
