"""Every action of every page, and every option of `analyze`, on shapes that nothing was tuned to.

Each is held against a bare parse of the same file. EIGENLAB_EVERY_ACTION=1 lists them all, slowest first, and
EIGENLAB_SHAPES=deep,broad chooses shapes.
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from engine.methods.catalogue import METHODS
from engine.prepare.scaling import SCALINGS
from tests.benchmarks import bench_interpret, bench_pauses, bench_reading, bench_steps
from tests.benchmarks.tools import FOLDER, Figure, compare, python, seconds, table_file
from tests.benchmarks.window import LONGEST_PAUSE, launch, timed


def relabelled(name, label):
    """The medium table with other text in its last column."""
    if not (path := FOLDER / f"{name}.csv").exists():
        frame = pd.read_csv(table_file("medium"))
        frame["group"] = label(frame["group"], np.arange(len(frame)))
        frame.to_csv(path, index=False)
    return path


SHAPES = {
    "deep": ("300,000×120", partial(table_file, "deep", (300_000, 120))),
    "broad": ("60×50,000", partial(table_file, "broad", (60, 50_000))),
    "block": ("3,000×3,000", partial(table_file, "block", (3_000, 3_000))),
    "holed": ("80,000×40, 10% missing", partial(table_file, "holed", (80_000, 40), missing=0.1)),
    "groups": ("500 groups", partial(relabelled, "groups", lambda old, row: old + (row % 100).astype(str))),
    "labels": (
        "long text labels",
        partial(relabelled, "labels", lambda old, row: "A remark that goes on. " * 8 + row.astype(str)),
    ),
}


def window_actions(app, path):
    yield from bench_pauses.actions(app, path).items()
    yield from bench_interpret.actions(app)
    yield from bench_steps.actions(app).items()
    yield "Data page again", partial(app.go, "data")
    yield from bench_reading.edits(app, app.data.table).items()


def options(folder):
    yield from (["--scale", scaling] for scaling in SCALINGS)
    yield from (["--missing", "mean"], ["--components", "10", "--json"], ["--exclude", "1,2"])
    yield from (["--out", folder / "out"], ["--report", folder / "report.pdf"])
    yield ["--apply", folder / "out" / "data.csv"]
    yield from (["--method", method, "--target", "x1"] for method in METHODS)


def listed(what, figures):
    if os.environ.get("EIGENLAB_EVERY_ACTION"):
        ranked = sorted(figures.items(), key=lambda item: -item[1])
        print(what, ", ".join(f"{name} {1000 * value:,.0f}" for name, value in ranked), file=sys.stderr)
    slowest = max(figures, key=figures.get)
    return f"{what} ({slowest})", figures[slowest]


def measure():
    app = launch()
    # The first use of a view also imports it, whatever the table's size.
    for _, action in window_actions(app, table_file("small")):
        timed(app, action)
    for key in os.environ.get("EIGENLAB_SHAPES", ",".join(SHAPES)).split(","):
        title, path = SHAPES[key][0], SHAPES[key][1]()
        parse = partial(pd.read_csv, path)
        app.workspace.close_table()
        opening = partial(app.open, path, background=False)
        yield (opened := compare(f"open and draw, {title}", opening, parse, 2, repeats=2, between=app.settle))
        times = {name: timed(app, action) for name, action in window_actions(app, path)}
        waits, pauses = ({name: pair[part] for name, pair in times.items()} for part in (0, 1))
        del waits["open"]
        yield Figure(*listed(f"slowest action, against opening, {title}", waits), opened.ours, None)
        yield Figure(*listed(f"longest pause, {title}", pauses), LONGEST_PAUSE, 1)
        app.workspace.close_table()
        if os.environ.get("EIGENLAB_EVERY_ACTION") == "options":
            with TemporaryDirectory() as folder:
                run = partial(python, "main.py", "analyze", path)
                waits = {" ".join(map(str, o))[:22]: seconds(partial(run, *o)) for o in options(Path(folder))}
            yield Figure(*listed(f"slowest option, against none, {title}", waits), seconds(run), None)
