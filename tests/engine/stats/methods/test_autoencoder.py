import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from engine.core.progress import CancelledError
from engine.core.recipe import Recipe
from engine.io.samples import SAMPLES, load_sample
from engine.stats.methods.analysis import PreparedDataCache, run_method
from engine.stats.methods.autoencoder import Trainer
from tests.engine.stats.methods.cases import recipe_for, run
from tests.support import correlated, table_of


def train(values, recipe=None, **settings):
    return run(table_of(values), "autoencoder", recipe, target=None, **settings)


def test_linear_units_find_the_subspace_of_pca():
    x = correlated(400, 8)
    view = train(x, units="linear")
    codes, scores = view.embedding.scores, PCA(2).fit_transform(StandardScaler().fit_transform(x))
    assert np.degrees(subspace_angles(codes - codes.mean(axis=0), scores)).max() < 2
    numbers = view.numbers
    assert numbers["reconstruction_error"] == pytest.approx(numbers["pca_reconstruction_error"], abs=0.003)
    assert str(view.statistics[0].remark) == "About the same as PCA"


def test_by_default_it_beats_pca_on_the_swiss_roll_and_does_not_learn_the_wines_by_heart():
    for key, share in [("swiss-roll", 0.8), ("wine", 1.05)]:
        view = run(load_sample(key), "autoencoder", Recipe(scaling=SAMPLES[key].scaling), target=None)
        assert view.numbers["reconstruction_error"] < share * view.numbers["pca_reconstruction_error"]


@pytest.mark.parametrize("seed", range(1, 7))
def test_no_seed_leaves_it_at_the_level_of_pca_on_the_swiss_roll(seed):
    numbers = run(
        load_sample("swiss-roll"), "autoencoder", Recipe(scaling="center", seed=seed), target=None
    ).numbers
    assert numbers["reconstruction_error"] < 0.7 * numbers["pca_reconstruction_error"]


def test_it_beats_pca_on_a_curved_sheet():
    angle, height = np.random.default_rng(0).uniform(-2.2, 2.2, (2, 600))
    numbers = train(np.column_stack([np.sin(angle), np.cos(angle), height])).numbers
    assert numbers["reconstruction_error"] < 0.2 * numbers["pca_reconstruction_error"]


@pytest.mark.parametrize("columns", [6, 90])
def test_pcas_error_is_on_rows_that_neither_it_nor_the_scaling_saw(columns):
    x = correlated(100, columns, noise=1)
    held, rest = np.split(np.random.default_rng(0).permutation(100), [20])
    scaler = StandardScaler().fit(x[rest])
    pca, unseen = PCA(2, svd_solver="full").fit(scaler.transform(x[rest])), scaler.transform(x[held])
    lost = np.square(unseen - pca.inverse_transform(pca.transform(unseen))).sum() / np.square(unseen).sum()
    assert train(x, rounds=1).numbers["pca_reconstruction_error"] == pytest.approx(lost)


def test_it_learns_nothing_from_wide_noise():
    assert (
        train(np.random.default_rng(0).normal(size=(40, 200)), rounds=40).numbers["reconstruction_error"]
        > 0.95
    )


def test_the_picture_moves_and_stopping_then_going_on_changes_nothing():
    table, cache, pictures = table_of(correlated(80, 5)), PreparedDataCache(), []
    recipe = recipe_for(table, "autoencoder", target=None, rounds=30)

    def stop_halfway(done):
        if done > 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        run_method(table, recipe, stop_halfway, pictures.append, cache)
    assert len(pictures) > 3 and not np.allclose(pictures[0].embedding.scores, pictures[-1].embedding.scores)
    assert pictures[-1].error < pictures[0].error
    resumed = run_method(table, recipe, cache=cache)
    assert_allclose(resumed.embedding.scores, run_method(table, recipe).embedding.scores)
    other = run_method(table, recipe.changed(seed=1))
    assert not np.allclose(resumed.embedding.scores, other.embedding.scores)


def test_rounds_trained_at_once_end_where_they_would_one_by_one():
    x, settings = correlated(50, 4), {}
    at_once, singly = Trainer(x, settings, 0), Trainer(x, settings, 0)
    *_, last = (singly.train() for _ in range(7))
    assert_allclose(at_once.train(7).encode(x), last.encode(x), rtol=1e-12)


def test_a_bottleneck_that_squeezes_nothing_is_pointed_out():
    view = train(correlated(30, 1), Recipe(scaling="center"), rounds=2)
    assert "bottleneck is too wide" in str(view.notices[0])
