import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, MultiTaskLasso
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from engine.export.interpretation import Inquiry
from engine.methods.analysis import run_method
from engine.methods.correlation import sift
from engine.methods.evolution import Fitness
from engine.methods.report import caption, key_tables
from engine.methods.selection import only_selected
from engine.methods.study import make_study
from engine.pca.analysis import analyse
from engine.progress import unwatched
from engine.recipe import Recipe, Role
from engine.report.method import method_report
from engine.report.pca import pca_report
from engine.tables.reader import read_table
from tests.engine.methods.cases import (
    PLANTED,
    noise,
    plan_of,
    planted,
    recipe_for,
    run,
    selected,
    with_target,
)
from tests.support import correlated, reference, shared, table_of


@pytest.mark.parametrize(("part", "scaling"), [("standardized", "zscore"), ("unstandardized", "center")])
def test_the_lasso_on_mtcars_matches_glmnet(part, scaling):
    expected, table = reference("mtcars_lasso")[part], read_table(shared("reference/mtcars.csv"))
    recipe = Recipe(dict.fromkeys(range(2, 13), Role.VARIABLE), scaling=scaling, ddof=0)
    for fit in expected["fits"]:
        outcome = run(table, "lasso", recipe, target=2, penalty=fit["lambda"])
        assert selected(outcome) == fit["nonzero"]
        assert_allclose(outcome.numbers["coefficients"][0], fit["coefficients"], atol=1e-6)
        assert_allclose(outcome.numbers["intercept"], fit["intercept"], atol=1e-5)
    assert outcome.numbers["penalties"][0] == pytest.approx(expected["lambda_max"])


@pytest.mark.parametrize("groups", [0, 3])
@pytest.mark.parametrize("shape", [(400, 14), (50, 300)])
def test_the_lassos_shortcuts_give_what_scikit_learn_gives_on_the_whole_table(shape, groups):
    x, y = planted(*shape, groups)
    outcome = run(with_target(x, y), "lasso", Recipe(ddof=0), penalty=0.05)
    scaler, estimator = StandardScaler().fit(x), MultiTaskLasso if groups else Lasso
    theirs = estimator(0.05, tol=1e-12, max_iter=10**5).fit(
        scaler.transform(x), np.eye(3)[y] if groups else y
    )
    assert_allclose(outcome.numbers["coefficients"], np.atleast_2d(theirs.coef_) / scaler.scale_, atol=1e-6)


def test_the_lassos_curve_and_score_match_scikit_learn_on_the_same_folds():
    x, y = planted(100, 14)
    outcome = run(with_target(x, y), "lasso", Recipe(ddof=0), penalty=0.3)
    penalties = [0.3, *outcome.numbers["penalties"][::8]]
    predicted = np.empty((len(penalties), 100))
    for fold, _ in plan_of(outcome).folds(unwatched):
        scaler = StandardScaler().fit(x[fold.train])
        for row, penalty in zip(predicted, penalties, strict=True):
            model = Lasso(penalty, tol=1e-10).fit(scaler.transform(x[fold.train]), y[fold.train])
            row[fold.test] = model.predict(scaler.transform(x[fold.test]))
    assert outcome.score.value == pytest.approx(r2_score(y, predicted[0]), abs=1e-4)
    assert_allclose(outcome.numbers["rmsep"][::8], np.sqrt(np.square(predicted[1:] - y).mean(1)), rtol=5e-3)


@pytest.mark.parametrize("groups", [0, 2])
@pytest.mark.parametrize("name", ["lasso", "genetic", "correlation"])
def test_planted_variables_are_recovered(name, groups):
    outcome = run(with_target(*planted(200, 150, groups)), name, keep=3)
    assert set(PLANTED) <= set(selected(outcome)) and len(outcome.selected) <= (9 if name == "lasso" else 6)
    assert outcome.score.value > 0.85 and outcome.score.beats_chance


def test_the_genetic_search_finds_a_variable_that_helps_only_with_another():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(150, 25)), random.normal(size=150)
    x[:, 4] = x[:, 17] + 0.4 * y
    assert selected(run(with_target(x, y), "genetic")) == ["x5", "x18"]


def test_the_genetic_search_is_seeded_and_the_size_penalty_shrinks_it():
    table = noise(60, 40)
    first, again, other = (run(table, "genetic", Recipe(seed=seed), generations=8) for seed in (1, 1, 2))
    assert_allclose(first.numbers["picked"], again.numbers["picked"])
    assert not np.allclose(first.numbers["picked"], other.numbers["picked"])
    assert len(run(table, "genetic", size_penalty=0.5).selected) == 1 < len(first.selected)


def test_its_fitness_is_a_cross_validated_r2():
    x, y = planted(300, 14)
    plan = plan_of(run(with_target(x, y), "variance"))
    fold = plan.fold(None, unwatched)
    x, y, subsets = fold.x_train, y[fold.train], [(2,), (0, 7, 11)]
    for subset, fitness in zip(subsets, Fitness(fold, plan.target, y)(subsets), strict=True):
        predicted = [
            LinearRegression()
            .fit(np.delete(x, held, 0)[:, subset], np.delete(y, held))
            .predict(x[held, subset])
            for held in fold.inner
        ]
        assert fitness == pytest.approx(r2_score(y, np.concatenate(predicted)))


@pytest.mark.parametrize("seed", range(3))
def test_on_noise_the_fitness_soars_but_the_score_does_not(seed):
    outcome = run(noise(40, 200, seed=seed), "genetic")
    assert outcome.charts[0].lines[0].y[-1] > 0.4 and outcome.score.value < 0.1
    assert "Do not trust" in str(outcome.notices[0])


@pytest.mark.parametrize("scaling", ["zscore", "center"])
def test_variance_is_ranked_in_the_units_and_z_scores_are_explained(scaling):
    x = correlated(50, 4) * [1, 100, 0.01, 1000]
    outcome = run(table_of(x), "variance", Recipe(scaling=scaling), target=None)
    assert selected(outcome) == ["x2", "x4"]
    assert_allclose(outcome.numbers["variances"], x.var(axis=0, ddof=1))
    assert any("meaningless" in str(notice) for notice in outcome.notices) == (scaling == "zscore")


@given(st.integers(0, 99), st.sampled_from([3, 20, 300]), st.floats(0.1, 0.99))
def test_the_filter_keeps_no_repeat_and_drops_nothing_else(seed, columns, limit):
    x = correlated(15, columns, rank=3, seed=seed)
    kept, _ = sift(
        make_study(table_of(x), Recipe(), False, unwatched).lazily_scaled,
        np.arange(columns),
        limit,
        columns,
        unwatched,
    )
    close = np.abs(np.corrcoef(x.T)) > limit
    assert kept.tolist() == [i for i in range(columns) if not close[i, kept[kept < i]].any()]


def test_of_two_near_copies_the_one_closer_to_the_target_stays():
    x, y = planted(300, 14)
    x[:, 0] = x[:, 2] + 0.3 * x[:, 0]
    assert selected(run(with_target(x, y), "correlation", keep=3)) == PLANTED


def test_the_pca_of_the_selection_is_the_picture_and_leaves_the_target_out():
    table = with_target(*planted())
    outcome = run(table, "lasso", penalty=0.5)
    result = analyse(table, only_selected(outcome, recipe_for(table, "lasso", Recipe(components=2))))
    assert list(result.model.features) == PLANTED
    assert_allclose(outcome.embedding.scores, result.scores(), atol=1e-9)


def test_keeping_a_selection_for_the_pca_does_not_flatter_later_scores():
    table = noise(40, 200)
    first = run(table, "genetic")
    narrowed = only_selected(first, recipe_for(table, "genetic"))
    assert len(analyse(table, narrowed).model.features) == len(first.selected)
    narrowed = narrowed.changed(method=narrowed.method.changed(name="pls"))
    honest = run_method(table, narrowed)
    assert len(honest.study.features) == 200 and not honest.score.beats_chance
    assert run_method(table, honest.notices[0].remedy.applied_to(narrowed)).score.value > 0.4


@pytest.mark.parametrize("groups", [0, 3])
def test_of_exact_copies_the_lasso_takes_only_the_first(groups):
    x, y = planted(60, 14, groups)
    plain, doubled = (run(with_target(values, y), "lasso") for values in (x, np.hstack([x, 5 - 2 * x])))
    assert selected(doubled) == selected(plain)
    assert_allclose(doubled.numbers["coefficients"][:, :14], plain.numbers["coefficients"], atol=1e-6)


def narrowed_by(table, name, recipe=None, **settings):
    recipe = recipe_for(table, name, recipe, **settings)
    return only_selected(run_method(table, recipe), recipe)


def test_whatever_follows_a_selection_for_a_target_says_so_until_the_variables_are_back():
    table = noise(24, 300, groups=2)
    recipe = narrowed_by(table, "correlation")
    result = analyse(table, recipe)
    warning = result.notices[0]
    assert str(warning.what) == "Selecting for y flatters this result"
    report = pca_report(Inquiry(result, recipe, 0.95, None, unwatched))
    assert "(Correlation) had first kept 10 of 300. It was made for y" in str(report.sections[1])

    unscored = run(table, "kernel-pca", recipe)
    assert str(unscored.notices[0]) == str(warning) and "biased" in caption(unscored, recipe)
    honest = run(table, "variance", recipe)
    assert "had first kept" not in str(
        method_report(honest, recipe_for(table, "variance", recipe)).sections[1]
    )
    insisted = run(table, "variance", honest.notices[0].remedy.applied_to(recipe))
    assert len(insisted.study.features) == 10 and str(insisted.notices[0]) == str(warning)

    restored = analyse(table, warning.remedy.applied_to(recipe))
    assert len(restored.model.features) == 300 and "flatters" not in " ".join(map(str, restored.notices))


def test_a_second_selection_replaces_the_first_only_if_it_chose_from_all_the_variables():
    table = noise(24, 300, groups=2)
    first = narrowed_by(table, "correlation")
    within = analyse(table, narrowed_by(table, "variance", first, target=None, keep=4))
    assert [str(notice.what) for notice in within.notices[:2]] == [
        "Selecting for y flatters this result",
        "6 unselected variables left out",
    ]
    afresh = analyse(table, narrowed_by(table, "variance", first, keep=4))
    assert [str(n.what) for n in afresh.notices if not n.routine] == ["296 unselected variables left out"]


def test_the_lasso_lists_only_what_it_chose():
    table = with_target(*planted())
    for penalty, names in [(0.5, [PLANTED]), (100, [])]:
        tables = key_tables(run(table, "lasso", penalty=penalty), 20)
        assert [sorted((row[0] for row in rows[1:]), key=PLANTED.index) for rows, _ in tables] == names


@pytest.mark.parametrize("unit", [1, 1e-40, 1e40])
def test_the_error_curve_of_a_wide_table_is_scikit_learns_in_any_unit(unit):
    x, y = planted(40, 300)
    outcome = run(with_target(x * unit, y * unit), "lasso", Recipe(scaling="center"))
    folds = PredefinedSplit(plan_of(outcome).fold_of)
    reference = LassoCV(
        alphas=outcome.numbers["penalties"] / unit**2, cv=folds, tol=1e-8, max_iter=10**5
    ).fit(x, y)
    assert_allclose(outcome.numbers["rmsep"] / unit, np.sqrt(reference.mse_path_.mean(axis=1)), rtol=0.02)
