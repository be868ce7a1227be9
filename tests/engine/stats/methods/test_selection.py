import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from engine.core.progress import no_progress
from engine.core.recipe import Recipe
from engine.stats.methods.correlation import drop_redundant
from engine.stats.methods.genetic import Fitness
from engine.stats.validation.data import prepare_data
from tests.engine.stats.methods.cases import (
    PLANTED,
    noise,
    plan_of,
    planted,
    run,
    with_target,
)
from tests.support import correlated, table_of


@pytest.mark.parametrize("groups", [0, 2])
@pytest.mark.parametrize("name", ["lasso", "genetic", "correlation"])
def test_planted_variables_are_recovered(name, groups):
    view = run(with_target(*planted(200, 150, groups)), name, keep=3)
    assert set(PLANTED) <= set(view.selected) and len(view.selected) <= (9 if name == "lasso" else 6)
    assert view.score.value > 0.85 and view.score.beats_chance


def test_the_genetic_search_finds_a_variable_that_helps_only_with_another():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(150, 25)), random.normal(size=150)
    x[:, 4] = x[:, 17] + 0.4 * y
    assert run(with_target(x, y), "genetic").selected == ["x5", "x18"]


def test_the_genetic_search_is_seeded_and_the_size_penalty_shrinks_it():
    table = noise(60, 40)
    first, again, other = (run(table, "genetic", Recipe(seed=seed), generations=8) for seed in (1, 1, 2))
    assert_allclose(first.numbers["picked"], again.numbers["picked"])
    assert not np.allclose(first.numbers["picked"], other.numbers["picked"])
    assert len(run(table, "genetic", size_penalty=0.5).selected) == 1 < len(first.selected)


def test_its_fitness_is_a_cross_validated_r2():
    x, y = planted(300, 14)
    plan = plan_of(run(with_target(x, y), "variance"))
    fold = plan.fold(plan.count, no_progress)
    x, y, subsets = fold.training.x.matrix, y[fold.train], [(2,), (0, 7, 11)]
    for subset, fitness in zip(subsets, Fitness(fold.training)(subsets), strict=True):
        predicted = [
            LinearRegression()
            .fit(np.delete(x, held, 0)[:, subset], np.delete(y, held))
            .predict(x[held, subset])
            for held in fold.training.inner
        ]
        assert fitness == pytest.approx(r2_score(y, np.concatenate(predicted)))


@pytest.mark.parametrize("seed", range(3))
def test_on_noise_the_fitness_soars_but_the_score_does_not(seed):
    view = run(noise(40, 200, seed=seed), "genetic")
    assert view.charts[0].series[0].y[-1] > 0.4 and view.score.value < 0.1
    assert "Do not trust" in str(view.notices[0])


@pytest.mark.parametrize("scaling", ["zscore", "center"])
def test_variance_is_ranked_in_the_units_and_z_scores_are_explained(scaling):
    x = correlated(50, 4) * [1, 100, 0.01, 1000]
    view = run(table_of(x), "variance", Recipe(scaling=scaling), target=None)
    assert view.selected == ["x2", "x4"]
    assert_allclose(view.numbers["variances"], x.var(axis=0, ddof=1))
    assert any("meaningless" in str(notice) for notice in view.notices) == (scaling == "zscore")


@given(st.integers(0, 99), st.sampled_from([3, 20, 300]), st.floats(0.1, 0.99))
def test_the_filter_keeps_no_repeat_and_drops_nothing_else(seed, columns, limit):
    x = correlated(15, columns, rank=3, seed=seed)
    kept, _ = drop_redundant(
        prepare_data(table_of(x), Recipe(), False, no_progress).training,
        np.arange(columns),
        limit,
        columns,
        no_progress,
    )
    close = np.abs(np.corrcoef(x.T)) > limit
    assert kept.tolist() == [i for i in range(columns) if not close[i, kept[kept < i]].any()]


def test_of_two_near_copies_the_one_closer_to_the_target_stays():
    x, y = planted(300, 14)
    x[:, 0] = x[:, 2] + 0.3 * x[:, 0]
    assert run(with_target(x, y), "correlation", keep=3).selected == PLANTED
