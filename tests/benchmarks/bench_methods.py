"""Each method against a plain scikit-learn script that makes the same fits, folds and shuffles."""

import time
from functools import partial
from statistics import median

from engine.methods.analysis import run_method
from engine.methods.catalogue import METHODS
from engine.methods.settings import MethodSettings
from engine.recipe import Recipe
from engine.tables.reader import read_table
from tests.benchmarks.methods_baseline import Baseline
from tests.benchmarks.tools import Figure, seconds, table_file
from tests.benchmarks.window import launch, worst_pause

# The aim is half of the script's time, and the limit 1.2 times it.
AIM, FIRST_PICTURE = 0.5, 3
# What takes fewer seconds than this is timed three times.
QUICK = 2


def timed(table, recipe):
    """Return the outcome, and the time to its first picture and to its end."""
    pictures, start = [], time.perf_counter()
    outcome = run_method(table, recipe, watcher=lambda so_far: pictures.append(time.perf_counter()))
    end = time.perf_counter()
    return outcome, min([*pictures, end]) - start, end - start


def measure():
    for method in METHODS.values():
        _ = method.module
    for size in ("medium", "wide"):
        table, waits = read_table(table_file(size)), {}
        for name in METHODS:
            recipe = Recipe(method=MethodSettings(name, table.columns[-1].id))
            outcome, waits[name], ours = timed(table, recipe)
            baseline = Baseline(outcome, recipe.method)
            script, what = getattr(baseline, name.replace("-", "_")), f"{name}, {size}"
            pairs = [(ours, baseline.cost(script))]
            while len(pairs) < 3 and max(pairs[0]) < QUICK:
                pairs.append((seconds(partial(run_method, table, recipe)), baseline.cost(script)))
            what += " (baseline scaled up from a part)" * bool(baseline.spared)
            yield Figure(what, *map(median, zip(*pairs, strict=True)), AIM)
        slowest = max(waits, key=waits.get)
        yield Figure(f"longest wait for a picture, {size} ({slowest})", waits[slowest], FIRST_PICTURE, 1)
    app = launch()
    for size in ("medium", "wide"):
        app.open(table_file(size))
        picker = app.go("methods").picker
        actions = {
            name: partial(app.click, picker.buttons[name]) for name in ("pls", "autoencoder", "genetic")
        }
        yield worst_pause(app, f"methods, {size}", actions)
