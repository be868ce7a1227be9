"""Small tables with a known answer. The target is always the last column."""

from dataclasses import replace

import numpy as np

from engine.core.recipe import MethodSettings, Recipe
from engine.core.table import Levels, TextColumn
from engine.present.methods.registry import view_of
from engine.stats.methods.analysis import run_method
from engine.stats.validation.folds import make_plan
from tests.support import table_of

PLANTED = ["x3", "x8", "x12"]
# Settings for a test that needs a method to run, but not to do well.
QUICK = {"rounds": 5, "permutations": 19, "generations": 8, "controls": 1}


def with_target(x, y):
    """Whole numbers become the groups g0, g1 and so on, with -1 for none."""
    y = np.asarray(y)
    if y.dtype.kind == "f":
        return table_of(np.column_stack([x, y]), [*(f"x{i + 1}" for i in range(x.shape[1])), "y"])
    table, levels = table_of(x), Levels(y.astype(np.int32), [f"g{i}" for i in range(y.max() + 1)])
    return replace(table, columns=(*table.columns, TextColumn(x.shape[1] + 1, "y", levels)))


def recipe_for(table, name, recipe=None, target=True, **settings):
    chosen = table.columns[-1].id if target is True else target
    return (recipe or Recipe()).changed(method=MethodSettings(name, chosen, settings))


def run(table, name, recipe=None, **settings):
    return shown(table, recipe_for(table, name, recipe, **settings))


def shown(table, recipe):
    return view_of(run_method(table, recipe), recipe)


def planted(rows=120, columns=30, groups=0, seed=0):
    """Return noise, and a target that three of its columns make."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    y = x[:, [2, 7, 11]] @ [2, -1.5, 1.5] + 0.4 * random.normal(size=rows)
    return x, y.argsort().argsort() * groups // rows if groups else y


def noise(rows, columns, groups=0, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(rows) % groups if groups else random.normal(size=rows)
    return with_target(random.normal(size=(rows, columns)), y)


def plan_of(view, folds=5):
    return make_plan(view.data, MethodSettings(values={"folds": folds}))
