from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe, StepSettings
from engine.core.text import matching
from engine.present import preparation
from engine.present.formula import parse
from engine.present.preparation import before_and_after, stage_formula, stage_summary, stages_of
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.steps import STEPS
from tests.support import correlated, steps, table_of, with_gaps

VALUES = 50 + correlated(60, 4)
LEVELS = [0, 0.25, 0.5, 0.75, 1]


def sides(values, recipe, stage):
    table = table_of(values)
    return before_and_after(table, recipe, analyse(table, recipe), stage)


def numbers(side):
    return np.array([cells for _, cells in side.table.columns]).T


def test_each_stage_starts_from_what_the_last_one_left_and_the_last_gives_the_fitted_matrix():
    values = with_gaps(VALUES, 0.1, np.random.default_rng(0))
    recipe = Recipe(steps=(*steps("sqrt"), StepSettings("cpm", enabled=False), *steps("log")), missing="mean")
    found = [sides(values, recipe, stage) for stage in (0, 2, "missing", "scaling")]
    for earlier, later in pairwise(found):
        assert_allclose(numbers(earlier.after), numbers(later.before))
    used = values[np.isnan(values).sum(axis=1) <= 2]
    assert_allclose(found[1].after.chart.levels, np.nanquantile(np.log(used) / 2, LEVELS, axis=0))
    assert_allclose(numbers(found[-1].after).std(axis=0, ddof=1), 1)
    assert sides(values, recipe, 1).after is None


def test_a_large_table_is_shown_by_some_rows_under_what_was_learned_from_all(monkeypatch):
    recipe = Recipe(steps=steps("yeo-johnson"))
    whole = numbers(sides(VALUES, recipe, 0).after)
    monkeypatch.setattr(preparation, "MOST_CELLS", 120)
    some = sides(VALUES, recipe, 0).after
    assert some.caption.startswith("30 of 60 rows")
    assert_allclose(numbers(some)[[0, -1]], whole[[0, -1]])


@pytest.mark.parametrize(
    ("texts", "scaling", "failed"),
    [
        (["log", "filter=x9 > 1"], "zscore", 1),
        (["filter=x1 > 0", "snv", "log", "sqrt"], "zscore", 2),
        (["top=1"], "snv", "scaling"),
    ],
)
def test_the_stage_that_fails_is_found_and_still_shows_what_reaches_it(texts, scaling, failed):
    recipe = Recipe(steps=steps(*texts), scaling=scaling)
    stages = stages_of(recipe.steps)
    for place, stage in enumerate(stages):
        found = before_and_after(table_of(VALUES), recipe, None, stage)
        assert found.failed == failed and (found.before is not None) == (place <= stages.index(failed))


@pytest.mark.parametrize("name", STEPS)
def test_every_step_can_be_listed_even_with_damaged_settings(name):
    damaged = {parameter.name: {"not": "valid"} for parameter in STEPS[name].parameters}
    recipe = Recipe(steps=(StepSettings(name, damaged),))
    assert stage_summary(table_of(VALUES), recipe, 0) == ""
    assert bool(parse(stage_formula(recipe, 0))) == bool(STEPS[name].formula)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("q1", [0, 2]),
        ("q?", [0, 1]),
        ("*[cm]", [3]),
        ("q2..Height [cm]", [1, 2, 3]),
        ("a, b", [4]),
        ("q2,hei", [1, 3]),
    ],
)
def test_names_are_found_by_a_pattern(pattern, found):
    assert matching(["Q1", "Q2", "Q10", "height [cm]", "a, b"], pattern) == found
