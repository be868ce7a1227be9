"""A scaling with a new kind of spread needs nothing but its two entries."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import median_abs_deviation

from engine.core.notices import InputError
from engine.core.progress import no_progress
from engine.core.recipe import Recipe
from engine.core.text import Text
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.scaling import SCALINGS, Spread
from engine.teach.steps.arithmetic import explain
from engine.teach.steps.calculation import Cell, PcaCalculation
from tests.engine.stats.methods.cases import plan_of, planted, run, with_target
from tests.support import table_of

MAD = Spread(
    Text("MAD"),
    lambda moments, ddof: median_abs_deviation(moments.values),
    Text("Each column is divided by its median absolute deviation."),
    r"\text{MAD}_j",
    ("s = np.median(np.abs(D - np.median(D, axis=0)), axis=0)",),
    "({known} - {known}.median()).abs().median()",
    when_zero=lambda names: Text("The MAD of {names} is zero.", names=names),
)


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.setitem(SCALINGS, "mad", replace(SCALINGS["robust"], spread=MAD))
    return Recipe(scaling="mad")


@pytest.mark.parametrize("folds", [3, 0])
def test_a_fold_measures_it_on_its_training_rows_alone(recipe, folds):
    x, y = planted(20, 12)
    for fold, _ in plan_of(run(with_target(x, y), "variance", recipe), folds).folds(no_progress):
        assert_allclose(fold.training.x.scaler.spread, median_abs_deviation(x[fold.train]))


def test_the_steps_give_its_own_formula(recipe):
    calc = PcaCalculation(analyse(table_of(np.c_[[1, 2, 4, 8, 9], [5, 3, 4, 1, 2]]), recipe), recipe)
    assert explain(calc, Cell("spread", 0, 0)).formula == r"s = \text{MAD}_j = 3"


def test_where_it_is_zero_the_refusal_is_its_own(recipe):
    with pytest.raises(InputError, match="The MAD of x2 is zero"):
        analyse(table_of(np.c_[[1, 2, 4, 8, 9], [1, 7, 7, 7, 9]]), recipe)
