import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.core.progress import no_progress
from engine.core.recipe import Recipe, Role
from engine.io.reader import read_table
from engine.stats.methods.pls import components_of
from engine.stats.validation.cross_products import Sums
from engine.stats.validation.folds import LEAVE_ONE_OUT
from engine.stats.validation.target import Target
from tests.engine.stats.methods.cases import PLANTED, noise, plan_of, planted, run, with_target
from tests.support import aligned, correlated, reference, shared


def test_gasoline_matches_r():
    expected, table = reference("gasoline_pls"), read_table(shared("reference/gasoline.csv"))
    settings = {"target": 1, "pls_components": 5, "folds": LEAVE_ONE_OUT, "permutations": 19}
    view = run(table, "pls", Recipe(scaling="center"), **settings)
    numbers, scores = view.numbers, np.array(expected["scores"])
    assert_allclose(numbers["rmsep"][:6], expected["rmsep_loo"], rtol=1e-8)
    assert_allclose(numbers["coefficients"][0], np.array(expected["coefficients"])[:, 4], atol=1e-8)
    assert_allclose(numbers["intercept"], expected["intercept"][4])
    assert_allclose(100 * numbers["explained_ratio"], expected["explained_x_variance_percent"])
    assert_allclose(numbers["target_explained_ratio"].cumsum(), expected["r2_train"])
    assert_allclose(aligned(view.embedding.scores, scores), scores, atol=1e-9)
    weights = np.array(expected["loading_weights"])
    assert_allclose(aligned(numbers["weights"].T, weights), weights, atol=1e-9)


@pytest.mark.parametrize("groups", [0, 4])
def test_the_shared_solver_agrees_with_scikit_learn_for_every_shuffle(groups):
    x, y = planted(groups=groups)
    target, labels = Target("y", y, tuple("abcd"[:groups])), np.array([y, y[::-1]])
    sums = Sums.of(x, target, labels)
    sums = sums.centred_on(sums)
    fitted = components_of(
        sums.xy, lambda vectors: vectors @ sums.xx, np.trace(sums.xx), sums.yy.sum(axis=1), 4
    )
    for version, coefficients in zip(labels, fitted.rotations.mT @ fitted.y_loadings, strict=True):
        theirs = PLSRegression(4, scale=False, tol=1e-22, max_iter=9999).fit(x, target.columns(version))
        assert_allclose(coefficients, theirs.coef_.T, atol=1e-8)


def test_the_score_is_that_of_a_nested_scikit_learn_loop():
    x, y = planted(60, 14)
    x += correlated(60, 14)
    view = run(with_target(x, y), "pls", simplest=False)
    predicted = np.empty(60)
    for fold, _ in plan_of(view).folds(no_progress):
        scaler = StandardScaler().fit(x[fold.train])
        train, known, errors = scaler.transform(x[fold.train]), y[fold.train], np.zeros(14)
        for count, held in np.ndindex(14, 5):
            held = np.arange(48)[fold.training.inner[held]]
            model = PLSRegression(count + 1, scale=False).fit(
                np.delete(train, held, 0), np.delete(known, held)
            )
            errors[count] += np.square(model.predict(train[held]) - known[held]).sum()
        model = PLSRegression(errors.argmin() + 1, scale=False).fit(train, known)
        predicted[fold.test] = model.predict(scaler.transform(x[fold.test]))
    assert_allclose(view.score.predicted, predicted, atol=1e-6)
    assert view.score.value == pytest.approx(r2_score(y, predicted))


def test_groups_are_predicted_by_a_discriminant_so_that_a_middle_one_is_found():
    x, y = planted(300, 14, groups=3)
    view = run(with_target(x, y), "pls", pls_components=2)
    predicted = np.empty(300)
    for fold, _ in plan_of(view).folds(no_progress):
        pls = make_pipeline(StandardScaler(), PLSRegression(2, scale=False, tol=1e-14))
        pls.fit(x[fold.train], np.eye(3)[y[fold.train]])
        discriminant = LinearDiscriminantAnalysis().fit(pls.transform(x[fold.train]), y[fold.train])
        predicted[fold.test] = discriminant.predict(pls.transform(x[fold.test]))
    assert np.mean(view.score.predicted == predicted) > 0.98
    assert np.mean(view.score.predicted[y == 1] == 1) > 0.7


def test_vip_follows_its_formula_and_finds_the_planted_variables():
    x, y = planted()
    view = run(with_target(x, y), "pls", pls_components=3)
    model = PLSRegression(3).fit(x, y)
    explained = np.square(model.x_scores_).sum(axis=0) * model.y_loadings_[0] ** 2
    assert_allclose(view.numbers["vip"], np.sqrt(30 * model.x_weights_**2 @ explained / explained.sum()))
    assert {f"x{index + 1}" for index in view.numbers["vip"].argsort()[-3:]} == set(PLANTED)
    assert view.score.p_value == 0.01


@pytest.mark.parametrize("roles", [{}, {15: Role.VARIABLE}])
@pytest.mark.parametrize("groups", [0, 3])
def test_a_constant_column_changes_nothing(groups, roles):
    x, y = planted(60, 14, groups)
    plain = run(with_target(x, y), "pls")
    padded = run(with_target(np.column_stack([x, np.full(60, 0.1)]), y), "pls", Recipe(roles=roles))
    assert_allclose(padded.embedding.scores, plain.embedding.scores, atol=1e-8)
    assert_allclose(padded.numbers["vip"][:14], plain.numbers["vip"], atol=1e-8)
    assert padded.score.value == pytest.approx(plain.score.value)


@pytest.mark.parametrize("seed", range(3))
def test_noise_separates_in_the_plot_while_the_verdict_says_chance(seed):
    view = run(noise(20, 500, groups=2, seed=seed), "pls")
    first, labels = view.embedding.scores[:, 0], view.data.target.labels
    assert abs(np.corrcoef(first, labels)[0, 1]) > 0.95
    assert str(view.statistics[0].remark) == "No better than chance"


def test_the_permutation_test_is_calibrated_on_noise():
    tests = [run(noise(20, 40, 2, seed), "pls", permutations=19).score.p_value for seed in range(40)]
    assert np.mean(np.array(tests) <= 0.05) <= 0.125 and 0.4 < np.mean(tests) < 0.72


def test_more_components_than_the_rank_are_cut_and_explained():
    x, y = planted(40, 14)
    view = run(with_target(np.tile(x[:, [2, 7]], 3), y), "pls", pls_components=5)
    assert view.parameters["components"] == 2
    assert any("Only 2 components exist" in str(notice) for notice in view.notices)


@pytest.mark.parametrize("groups", [0, 3])
def test_copies_that_make_a_table_wide_add_no_component_to_the_score(groups):
    x, y = planted(40, 14, groups)
    tables = (with_target(np.tile(x[:, [2, 7, 11]], copies), y) for copies in (1, 30))
    tall, wide = (run(table, "pls", pls_components=20, permutations=19) for table in tables)
    assert_allclose(wide.score.predicted, tall.score.predicted, atol=1e-6)


@pytest.mark.parametrize("groups", [2, 4])
def test_the_error_for_groups_is_averaged_over_their_columns_as_in_scikit_learn(groups):
    x, labels = planted(60, 14, groups)
    table, y = with_target(x, labels), np.eye(groups)[labels]
    view = run(table, "pls", permutations=19)
    folds = PredefinedSplit(plan_of(view).fold_of)
    predicted = cross_val_predict(
        make_pipeline(StandardScaler(), PLSRegression(2, scale=False, tol=1e-20, max_iter=5000)),
        x,
        y,
        cv=folds,
    )
    assert view.numbers["rmsep"][2] == pytest.approx(mean_squared_error(y, predicted) ** 0.5)
    # With no variable in it, the LASSO is PLS with no component.
    assert run(table, "lasso").numbers["rmsep"][0] == pytest.approx(view.numbers["rmsep"][0], rel=0.03)
