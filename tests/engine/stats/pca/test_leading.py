"""Tables with a long shorter side, whose leading components come before the rest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.core.recipe import Recipe
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.solver import LEADING
from tests.support import aligned, correlated, table_of

CENTRED = Recipe(scaling="center")


def model_of(table, recipe):
    return analyse(table, recipe).model


def with_singular_values(singular, rows, seed=0):
    random = np.random.default_rng(seed)
    left = random.normal(size=(rows, len(singular)))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    return left * singular @ np.linalg.qr(random.normal(size=(len(singular),) * 2))[0]


@pytest.mark.parametrize("shape", [(900, 420), (420, 420), (420, 900), (100, 10_000)])
def test_the_leading_components_and_then_the_rest_agree_with_an_svd(shape):
    values = correlated(*shape, rank=4, noise=1)
    model = model_of(table_of(values + 1e3), CENTRED)
    _, singular, axes = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    assert model.rank == min(shape[0] - 1, shape[1])
    assert_allclose(model.squares, singular[: model.rank] ** 2, rtol=1e-7)
    assert_allclose(model.variances, values.var(axis=0, ddof=1))
    leading = model.weights_of(range(LEADING))
    assert model.eigenvectors.ready == LEADING
    assert_allclose(leading, aligned(axes[:LEADING].T, leading), atol=1e-9)
    assert_array_equal(model.weights[:, :LEADING], leading)
    assert_allclose(model.weights, aligned(axes[: model.rank].T, model.weights), atol=1e-7)
    assert (model.weights.sum(axis=0) > 0).all()


def test_flips_and_more_kept_components_reach_past_the_leading_ones():
    table, stages = table_of(correlated(900, 420, noise=1)), Stages()
    plain = analyse(table, Recipe(), stages=stages)
    flipped = analyse(table, Recipe(flipped=(1, 40)), stages=stages)
    assert flipped.model.eigenvectors.ready == LEADING
    assert analyse(table, Recipe(flipped=(1, 40), components=60), stages=stages).model.eigenvectors.ready > 60
    assert_allclose(flipped.scores([0, 1, 40]), plain.scores([0, 1, 40]) * [1, -1, -1], atol=1e-12)


@pytest.mark.parametrize("tied", [slice(2, 4), slice(LEADING - 1, LEADING + 1), slice(1, None)])
def test_tied_eigenvalues_each_get_an_axis(tied):
    singular = np.linspace(30, 1, 420) ** 3
    singular[tied] = singular[tied][0]
    values = with_singular_values(singular, 600)
    result = analyse(table_of(values), CENTRED)
    assert_allclose(np.square(result.scores(range(LEADING))).sum(axis=0), singular[:LEADING] ** 2)
    assert_allclose(result.model.weights.T @ result.model.weights, np.eye(420), atol=1e-9)


def test_tied_axes_do_not_depend_on_how_many_components_are_kept():
    singular = np.linspace(30, 1, 500) ** 3
    singular[3] = singular[2]
    table = table_of(with_singular_values(singular, 600))
    few, many = (model_of(table, CENTRED.changed(components=count)).weights_of([2, 3]) for count in (4, 40))
    assert_allclose(few, many, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-100, 1e-77, 1e100])
def test_the_leading_components_are_the_same_in_any_unit(unit):
    values = correlated(600, 420, noise=1)
    plain, scaled = (model_of(table_of(values * size), CENTRED) for size in (1, unit))
    assert scaled.eigenvectors.ready == LEADING
    assert_allclose(scaled.weights_of(range(LEADING)), plain.weights_of(range(LEADING)), atol=1e-10)


def test_the_smallest_eigenvalue_that_is_not_measured_again_has_about_five_digits():
    singular = np.logspace(0, -5.9, 420)
    model = model_of(table_of(with_singular_values(singular, 600)), CENTRED)
    assert model.eigenvectors.ready == LEADING
    assert_allclose(model.squares, singular**2, rtol=5e-5)


def test_tiny_and_null_eigenvalues_are_as_exact_as_on_a_small_table():
    singular = np.logspace(0, -8, 420)
    assert_allclose(
        model_of(table_of(with_singular_values(singular, 600)), CENTRED).squares, singular**2, rtol=1e-6
    )
    assert model_of(table_of(correlated(600, 420, rank=30, noise=0)), Recipe()).rank == 30
