"""No score has seen its own rows, no target is a predictor, and noise stays at chance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.core.notices import InputError
from engine.core.progress import no_progress
from engine.core.recipe import Recipe
from engine.stats.methods.analysis import run_method
from engine.stats.methods.registry import METHODS, method_named
from engine.stats.methods.selection import relevance
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.validation import folds
from engine.stats.validation.data import prepare_data
from tests.engine.stats.methods.cases import QUICK, noise, plan_of, planted, recipe_for, run, with_target
from tests.support import correlated, read_text, table_of

SCORED = ["pls", "variance", "correlation", "lasso", "genetic"]


def scores(view):
    entries = getattr(view.result, "entries", ())
    return {entry.key: entry.score for entry in entries} or {"only": view.score}


@pytest.mark.parametrize("name", [*SCORED, "compare"])
def test_held_out_rows_have_no_say_in_their_folds_fit(name):
    """Wrecking a fold's other rows, cells and target alike, must not move the prediction of one row in it."""
    x, y = planted(48, 12)
    x += correlated(48, 12)
    x[np.random.default_rng(1).random(x.shape) < 0.05] = np.nan
    recipe = Recipe(missing="iterative")
    before = run(with_target(x, y), name, recipe, folds=2, **QUICK)
    fold = np.flatnonzero(plan_of(before, 2).fold_of == 0)
    watched = fold[np.isnan(x[fold]).any(axis=1)][0]
    others = fold[fold != watched]
    x[others], y[others] = x[others, ::-1] * np.arange(1, 13) + 9, -3 * y[others]
    after = run(with_target(x, y), name, recipe, folds=2, **QUICK)
    for key, score in scores(before).items():
        moved = np.abs(scores(after)[key].predicted - score.predicted)
        assert moved[watched] < 1e-6 < moved.max(), key


@pytest.mark.parametrize("name", METHODS)
def test_the_target_is_no_variable_and_is_never_filled(name):
    x, y = planted(40, 12)
    y[[3, 5]] = x[7, 0] = np.nan
    view = run(with_target(x, y), name, Recipe(missing="mean"), **QUICK)
    assert "y" not in view.data.features
    if method_named(name).target != "ignores":
        assert all(set(range(40)) - set(score.rows) == {3, 5} for score in scores(view).values())
        assert "2 rows without a target left out" in str(view.data.notices[0])


@pytest.mark.parametrize(("groups", "seed"), [(0, 0), (0, 1), (2, 0), (3, 1)])
def test_on_pure_noise_no_method_beats_chance(groups, seed):
    view = run(noise(40, 200, groups, seed), "compare", rounds=10, generations=15)
    assert set(scores(view)) == {"all", "pca", *METHODS} - {"compare"}
    for key, score in scores(view).items():
        assert not score.beats_chance and score.value < score.chance + (0.2 if groups else 0.13), key
    assert str(view.statistics[2].value) == "0 of 9"


@pytest.mark.parametrize("name", SCORED)
def test_over_many_tables_of_noise_the_mean_score_is_no_better_than_guessing(name):
    found = [run(noise(30, 60, 2, seed), name, folds=3, **QUICK).score.value for seed in range(12)]
    assert np.mean(found) < 0.58


def test_the_comparison_tells_supervised_methods_from_the_rest():
    view = run(with_target(*planted(150, 30)), "compare", components=3, rounds=5, controls=2)
    found = scores(view)
    assert all(found[key].value > 0.9 for key in ("all", "pls", "correlation", "lasso", "genetic"))
    assert all(found[key].value < 0.6 for key in ("pca", "kernel-pca", "autoencoder", "variance"))
    assert all(len(score.shuffled) == 2 and score.shuffled.max() < 0.1 for score in found.values())
    assert all(entry.seconds > 0 and (entry.embedding or entry.key == "all") for entry in view.result.entries)
    assert (np.diff([score.value for score in found.values()]) < 1e-12).all()


def test_its_pca_is_a_scikit_learn_pipeline_on_the_same_folds():
    x = correlated(400, 8)
    y = x[:, 0] - x[:, 1]
    view, predicted = run(with_target(x, y), "compare", **QUICK), np.empty(400)
    for fold, _ in plan_of(view).folds(no_progress):
        pipeline = make_pipeline(StandardScaler(), PCA(2), LinearRegression()).fit(
            x[fold.train], y[fold.train]
        )
        predicted[fold.test] = pipeline.predict(x[fold.test])
    # The ridge penalty is slight with so many rows.
    assert_allclose(scores(view)["pca"].predicted, predicted, atol=0.02 * y.std())


@pytest.mark.parametrize("columns", [12, 150])
def test_its_pictures_are_those_that_the_methods_draw_of_the_first_folds_training_rows(columns):
    x, y = planted(100, columns)
    tiles = {entry.key: entry for entry in run(with_target(x, y), "compare", **QUICK).result.entries}
    seen = ~tiles["pca"].held_out
    pls = run(with_target(x[seen], y[seen]), "pls", pls_components=2, **QUICK).embedding.scores
    pca = analyse(table_of(x[seen]), Recipe(components=2)).scores()
    assert_allclose(tiles["pls"].embedding.scores[seen], pls, atol=1e-8)
    assert_allclose(tiles["pca"].embedding.scores[seen], pca, atol=1e-8)


def test_a_method_that_cannot_run_is_left_out_of_the_comparison_with_its_reason():
    view = run(noise(20, 3), "compare", gamma=1e-40, **QUICK)
    assert len(view.result.entries) == 8 and "Kernel PCA is left out" in str(view.notices[0])


def test_a_sample_of_a_long_table_is_announced_and_keeps_a_rare_group(monkeypatch):
    monkeypatch.setattr(folds, "MOST_ROWS", 100)
    x, y = planted(2000, 12, groups=2)
    y[:5] = 2
    view = run(with_target(x, y), "correlation")
    assert np.count_nonzero(view.score.observed == 2) == 5 and len(view.embedding.rows) == 2000
    assert "Cross-validated on 10" in str(view.notices[0])


def test_a_large_offset_in_the_target_costs_no_digits():
    x, y = planted(60, 12)
    for name in SCORED:
        plain, shifted = (run(with_target(x, y + offset), name, **QUICK).score.value for offset in (0, 1e9))
        assert shifted == pytest.approx(plain, abs=1e-4)


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        (["1.5"] * 12, {}, "y is constant"),
        (["a"] * 12, {}, "y is constant"),
        ([""] * 11 + ["2"], {}, "fewer than two values"),
        (list("abcdefghijkl"), {}, "12 different values, too many for groups"),
        (list("ababababab") + ["c"] * 2, {}, "“c” of y has only 2 rows, too few for the folds"),
        (list("ab") * 6, {"target_kind": "number"}, "holds text"),
        (list("ababab") + [""] * 6, {}, "at least 8 rows, not 6"),
        (list("ab") * 6, {"folds": 20}, "12 rows are too few for 20 folds"),
        (list("ab") * 6, {"target": None}, "Choose a target"),
    ],
)
def test_an_unsuitable_target_gets_a_clear_message(cells, settings, message):
    lines = [f"{a},{b},{cell}" for (a, b), cell in zip(correlated(12, 2), cells, strict=True)]
    with pytest.raises(InputError, match=message):
        run(read_text("\n".join(["p,q,y", *lines])), "pls", **settings)


def test_the_remedy_for_a_small_group_works_and_keeps_the_other_settings():
    table = with_target(correlated(13, 3), [0, 1] * 5 + [2] * 3)
    recipe = recipe_for(table, "pls", width=2)
    with pytest.raises(InputError) as refusal:
        run_method(table, recipe)
    mended = refusal.value.remedy.applied_to(recipe)
    assert len(run_method(table, mended).score.by_fold) == 3 and mended.method.values["width"] == 2


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "x",
    [
        correlated(8, 1),
        np.tile(correlated(12, 1), 4),
        np.column_stack([np.eye(12)[0], np.eye(12)[1]]),
        correlated(12, 3) * [1e-30, 1, 1e30],
    ],
    ids=["one variable", "copies", "constant in a fold", "far units"],
)
@pytest.mark.parametrize("groups", [0, 2])
def test_awkward_tables_give_finite_numbers(x, name, groups):
    y = np.arange(len(x)) % 2 if groups else np.sin(np.arange(len(x)))
    view = run(with_target(x, y), name, Recipe(scaling="center"), folds=2, components=3, **QUICK)
    assert all(np.isfinite(score.value) for score in scores(view).values() if score)
    assert view.embedding is None or np.isfinite(view.embedding.scores).all()


@pytest.mark.parametrize("count", [3, 0])
@pytest.mark.parametrize("columns", [12, 60])
@pytest.mark.parametrize("scaling", SCALINGS)
def test_a_fold_is_scaled_as_if_its_training_rows_were_the_whole_table(scaling, columns, count):
    x, y = planted(20, columns)
    # An offset, which a rule for rows would turn into a column with no digits left.
    x[:, 1] += 0 if SCALINGS[scaling].rows else 1e6
    x[4] *= 1e5
    recipe = Recipe(scaling=scaling)
    plan = plan_of(run(with_target(x, y), "variance", recipe), count)
    for fold, _ in plan.folds(no_progress):
        alone = prepare_data(table_of(x[fold.train]), recipe, False, no_progress)
        assert_allclose(fold.training.x.matrix, alone.training.x.matrix, rtol=1e-7, atol=1e-8)
        assert_allclose(fold.training.norms, np.linalg.norm(alone.training.x.matrix, axis=0), atol=1e-14)
        closeness = np.abs(np.corrcoef(y[fold.train], alone.training.x.matrix.T)[0, 1:])
        assert_allclose(relevance(fold.training), closeness, atol=1e-8)


def test_pls_copes_with_a_variable_that_is_constant_in_an_inner_fold():
    for rows in range(9, 16):
        table = with_target(np.eye(rows, 1), np.sin(np.arange(rows)))
        assert np.isfinite(run(table, "pls", Recipe(scaling="pareto"), folds=3, **QUICK).score.value)


@pytest.mark.parametrize("name", ["pls", "lasso"])
def test_a_row_that_only_a_folds_filling_makes_flat_counts_as_zeros(name):
    x, y = planted(20, 12)
    x[:, 0] = np.eye(20)[0]
    x[1] = [np.nan, *[0] * 11]
    view = run(with_target(x, y), name, Recipe(scaling="unit", missing="mean"), **QUICK)
    assert np.isfinite([view.score.value, *view.numbers["rmsep"]]).all()
