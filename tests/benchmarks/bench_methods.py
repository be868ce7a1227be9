"""Each method against a plain scikit-learn script that makes the same fits, folds and shuffles.

Then each is timed in the window, on shapes that nothing was tuned to: a second table gives the wait for the
first plot and for the scores, and the longest pause. EIGENLAB_SHAPES=wide,block chooses tables.
"""

import os
import time
from functools import partial
from statistics import median

from PySide6.QtCore import QTimer

from engine.core.recipe import MethodSettings, Recipe
from engine.io.reader import read_table
from engine.stats.methods.analysis import run_method
from engine.stats.methods.registry import METHODS
from tests.benchmarks.bench_shapes import SHAPES
from tests.benchmarks.methods_baseline import Baseline
from tests.benchmarks.tools import Figure, table_file
from tests.benchmarks.window import LONGEST_PAUSE, launch, timed

# The aim is half of the script's time, and the limit 1.2 times it.
AIM, FIRST_PICTURE = 0.5, 3
# What takes fewer seconds than this is timed three times.
QUICK = 2
# Their last column has too many values to be a target, so it colours the points and a number is predicted.
NO_GROUPS = ("groups", "labels")


def against_script(size):
    table = read_table(table_file(size))
    for name in METHODS:
        recipe, pairs = Recipe(method=MethodSettings(name, table.columns[-1].id)), []
        while not pairs or (len(pairs) < 3 and max(pairs[0]) < QUICK):
            # As in `seconds`, which does not hand back the result.
            time.sleep(0.15)
            start = time.perf_counter()
            result = run_method(table, recipe)
            ours, baseline = time.perf_counter() - start, Baseline(result, recipe.method)
            pairs.append((ours, baseline.cost(getattr(baseline, name.replace("-", "_")))))
        what = f"{name}, {size}" + " (baseline scaled up from a part)" * bool(baseline.spared)
        yield Figure(what, *map(median, zip(*pairs, strict=True)), AIM)


def waits(app, page, choose):
    """Return the seconds until the first plot is drawn, those until the scores are, and the longest pause."""
    blank, drawn, timer = [], [], QTimer(interval=5)
    timer.timeout.connect(
        lambda: (drawn if page.statistics.isVisible() else blank).append(time.perf_counter())
    )

    def act():
        blank.append(time.perf_counter())
        timer.start()
        choose()

    scores, pause = timed(app, act)
    timer.stop()
    assert page.view
    return min([scores, *(moment - blank[0] for moment in drawn if moment > blank[-1])]), scores, pause


def in_window(app, key):
    app.open(SHAPES[key][1]())
    workspace, times = app.workspace, {}
    first, *_, last = workspace.state.table.columns
    workspace.set_recipe("target", method=MethodSettings(target=(first if key in NO_GROUPS else last).id))
    workspace.set_view("colour", colour_by=last.id)
    app.settle()
    page = app.window.page("methods")
    for name in METHODS:
        # The page opens on the first method.
        choose = partial(app.click, page.picker.buttons[name]) if times else partial(app.go, "methods")
        times[name] = waits(app, page, choose)
    app.go("pca")
    return times


def measure():
    keys = os.environ.get("EIGENLAB_SHAPES", ",".join(["medium", "wide", *SHAPES])).split(",")
    for size in (key for key in keys if key not in SHAPES):
        yield from against_script(size)
    app, times = launch(), {}
    for key in filter(SHAPES.__contains__, keys):
        title = SHAPES[key][0]
        times[title] = found = in_window(app, key)
        for what, part, most in [("wait for a plot", 0, FIRST_PICTURE), ("pause, methods", 2, LONGEST_PAUSE)]:
            worst, name = max((figures[part], name) for name, figures in found.items())
            yield Figure(f"longest {what}, {title} ({name})", worst, most, 1)
    yield f"\n| Plot / scores in s (pause in ms) | {' | '.join(times)} |\n|---|{'--:|' * len(times)}"
    for name in METHODS:
        cells = (found[name] for found in times.values())
        yield f"| {name} | {' | '.join(f'{a:.1f} / {b:.1f} ({1000 * c:.0f})' for a, b, c in cells)} |"
