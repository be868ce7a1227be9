"""Every action of the pages that show a PCA, on shapes that nothing was tuned to.

Each is held against running a script again, whose imports are free. A second table lists the actions by their
worst ratio. EIGENLAB_SHAPES=deep,broad chooses shapes.
"""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from tests.benchmarks import bench_interpret, bench_pauses, bench_reading, bench_saving, bench_steps
from tests.benchmarks.tools import FOLDER, Figure, compare, seconds, table_file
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


def script(path):
    numbers = pd.read_csv(path).select_dtypes("number").to_numpy()
    return PCA(min(10, numbers.shape[1])).fit_transform(
        np.nan_to_num(StandardScaler().fit_transform(numbers))
    )


def every_action(app, path):
    """Return the wait and the longest pause of each, in seconds."""

    def actions(folder):
        yield from bench_pauses.actions(app, path).items()
        yield from bench_interpret.actions(app)
        yield from bench_saving.handing_on(app, folder).items()
        yield from bench_steps.actions(app).items()
        yield "Data page again", partial(app.go, "data")
        yield from bench_reading.edits(app, app.data.table).items()

    with TemporaryDirectory() as folder:
        times = {name: timed(app, action) for name, action in actions(Path(folder))}
    app.workspace.close_table()
    return times


def by_ratio(times, baselines):
    """A table of the wait and the longest pause, in ms. The small table has no say in the ratio."""
    yield f"\n| Action | Worst ratio | {' | '.join(times)} |\n|---|{'--:|' * (len(times) + 1)}"
    yield f"| *the script* | | {' | '.join(f'{1000 * baselines[title]:,.0f}' for title in times)} |"
    small, *large = times
    ratios = {name: max(times[title][name][0] / baselines[title] for title in large) for name in times[small]}
    for name in sorted(ratios, key=ratios.get, reverse=True):
        cells = ("{:,.0f} ({:,.0f})".format(*1000 * np.array(column[name])) for column in times.values())
        yield f"| {name} | {ratios[name]:.2f}× | {' | '.join(cells)} |"


def measure():
    app, small = launch(), table_file("small")
    # The first use of a view also imports it, whatever the table's size.
    every_action(app, small)
    script(small)
    times, baselines = {"150×4": every_action(app, small)}, {"150×4": seconds(partial(script, small))}
    for key in os.environ.get("EIGENLAB_SHAPES", ",".join(SHAPES)).split(","):
        title, path = SHAPES[key][0], SHAPES[key][1]()
        opening, parse = partial(app.open, path, background=False), partial(pd.read_csv, path)
        yield compare(f"open and draw, {title}", opening, parse, 2, repeats=3, between=app.settle)
        baselines[title] = float(np.median([seconds(partial(script, path)) for _ in range(3)]))
        times[title] = found = every_action(app, path)
        worst = max(found, key=lambda name: found[name][1])
        yield Figure(f"longest pause, {title} ({worst})", found[worst][1], LONGEST_PAUSE, 1)
    yield from by_ratio(times, baselines)
