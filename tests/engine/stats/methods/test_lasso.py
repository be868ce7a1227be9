import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, LassoCV, MultiTaskLasso
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from engine.core.progress import no_progress
from engine.core.recipe import Recipe, Role
from engine.io.reader import read_table
from engine.present.methods.report import key_tables
from tests.engine.stats.methods.cases import (
    PLANTED,
    plan_of,
    planted,
    run,
    with_target,
)
from tests.support import reference, shared


@pytest.mark.parametrize(("part", "scaling"), [("standardized", "zscore"), ("unstandardized", "center")])
def test_the_lasso_on_mtcars_matches_glmnet(part, scaling):
    expected, table = reference("mtcars_lasso")[part], read_table(shared("reference/mtcars.csv"))
    recipe = Recipe(dict.fromkeys(range(2, 13), Role.VARIABLE), scaling=scaling, ddof=0)
    for fit in expected["fits"]:
        view = run(table, "lasso", recipe, target=2, penalty=fit["lambda"])
        assert view.selected == fit["nonzero"]
        assert_allclose(view.numbers["coefficients"][0], fit["coefficients"], atol=1e-6)
        assert_allclose(view.numbers["intercept"], fit["intercept"], atol=1e-5)
    assert view.numbers["penalties"][0] == pytest.approx(expected["lambda_max"])


@pytest.mark.parametrize("groups", [0, 3])
@pytest.mark.parametrize("shape", [(400, 14), (50, 300)])
def test_the_lassos_shortcuts_give_what_scikit_learn_gives_on_the_whole_table(shape, groups):
    x, y = planted(*shape, groups)
    view = run(with_target(x, y), "lasso", Recipe(ddof=0), penalty=0.05)
    scaler, estimator = StandardScaler().fit(x), MultiTaskLasso if groups else Lasso
    theirs = estimator(0.05, tol=1e-12, max_iter=10**5).fit(
        scaler.transform(x), np.eye(3)[y] if groups else y
    )
    assert_allclose(view.numbers["coefficients"], np.atleast_2d(theirs.coef_) / scaler.scale_, atol=1e-6)


def test_the_lassos_curve_and_score_match_scikit_learn_on_the_same_folds():
    x, y = planted(100, 14)
    view = run(with_target(x, y), "lasso", Recipe(ddof=0), penalty=0.3)
    penalties = [0.3, *view.numbers["penalties"][::8]]
    predicted = np.empty((len(penalties), 100))
    for fold, _ in plan_of(view).folds(no_progress):
        scaler = StandardScaler().fit(x[fold.train])
        for row, penalty in zip(predicted, penalties, strict=True):
            model = Lasso(penalty, tol=1e-10).fit(scaler.transform(x[fold.train]), y[fold.train])
            row[fold.test] = model.predict(scaler.transform(x[fold.test]))
    assert view.score.value == pytest.approx(r2_score(y, predicted[0]), abs=1e-4)
    assert_allclose(view.numbers["rmsep"][::8], np.sqrt(np.square(predicted[1:] - y).mean(1)), rtol=5e-3)


@pytest.mark.parametrize("groups", [0, 3])
def test_of_exact_copies_the_lasso_takes_only_the_first(groups):
    x, y = planted(60, 14, groups)
    plain, doubled = (run(with_target(values, y), "lasso") for values in (x, np.hstack([x, 5 - 2 * x])))
    assert doubled.selected == plain.selected
    assert_allclose(doubled.numbers["coefficients"][:, :14], plain.numbers["coefficients"], atol=1e-6)


def test_the_lasso_lists_only_what_it_chose():
    table = with_target(*planted())
    for penalty, names in [(0.5, [PLANTED]), (100, [])]:
        tables = key_tables(run(table, "lasso", penalty=penalty), 20)
        assert [sorted((row[0] for row in rows[1:]), key=PLANTED.index) for rows, _ in tables] == names


@pytest.mark.parametrize("unit", [1, 1e-40, 1e40])
def test_the_error_curve_of_a_wide_table_is_scikit_learns_in_any_unit(unit):
    x, y = planted(40, 300)
    view = run(with_target(x * unit, y * unit), "lasso", Recipe(scaling="center"))
    folds = PredefinedSplit(plan_of(view).fold_of)
    reference = LassoCV(alphas=view.numbers["penalties"] / unit**2, cv=folds, tol=1e-8, max_iter=10**5).fit(
        x, y
    )
    assert_allclose(view.numbers["rmsep"] / unit, np.sqrt(reference.mse_path_.mean(axis=1)), rtol=0.02)
