import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_circles

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.io.reader import read_table
from engine.stats.methods import kernel_pca
from engine.stats.methods.kernel_pca import Kernel, fit_exact, fit_nystrom
from engine.stats.pca.analysis import analyse
from tests.engine.stats.methods.cases import run, with_target
from tests.support import aligned, correlated, reference, shared, table_of


def kpca(table, recipe=None, **settings):
    return run(table, "kernel-pca", recipe, target=None, **settings)


@pytest.mark.parametrize(("part", "scaling"), [("raw", "center"), ("zscored", "zscore")])
def test_iris_matches_kernlab(part, scaling):
    expected = reference("iris_kpca")[part]
    view = kpca(read_table(shared("reference/iris.csv")), Recipe(scaling=scaling), gamma=0.2)
    assert_allclose(view.numbers["eigenvalues"][:5] / 150, expected["eigenvalues"], rtol=1e-9)
    projections = np.array(expected["projections"]) / np.sqrt(150)
    assert_allclose(aligned(view.embedding.scores, projections), projections, atol=1e-9)


def test_a_negative_eigenvalue_is_dropped_and_reported():
    settings = {"kernel": "sigmoid", "gamma": 1, "offset": 0, "centre": False}
    view = kpca(table_of([[0], [1], [2]]), Recipe(scaling="center"), **settings)
    assert_allclose(view.numbers["eigenvalues"], [0.6215], atol=5e-5)
    assert_allclose(view.numbers["negative_eigenvalues"], [-0.0902], atol=5e-5)
    assert view.embedding.scores.shape == (3, 1)
    assert str(view.notices[0]).startswith("2 non-positive eigenvalues dropped: 1 is negative (−0.090")


@pytest.mark.parametrize("rows", [40, 600])
@pytest.mark.parametrize("name", ["rbf", "poly", "sigmoid"])
def test_the_fit_is_that_of_the_centred_matrix_and_projecting_reproduces_it(name, rows):
    x = correlated(rows, 5, noise=1)
    products, squares = x @ x.T, np.square(x).sum(axis=1)
    matrix = {
        "rbf": np.exp(-0.1 * (squares + squares[:, None] - 2 * products)),
        "poly": (0.1 * products + 1) ** 3,
        "sigmoid": np.tanh(0.1 * products + 1),
    }[name]
    centring = np.eye(rows) - 1 / rows
    values, vectors = np.linalg.eigh(centring @ matrix @ centring)
    model, scores = fit_exact(x, Kernel(name, 0.1, 3, 1), 4)
    assert_allclose(model.total, values[values > 0].sum())
    assert_allclose(aligned(vectors[:, :-5:-1] * np.sqrt(values[:-5:-1]), scores), scores, atol=1e-8)
    assert_allclose(model.project(x), scores, atol=1e-8)


def test_a_linear_kernel_gives_pca_with_its_signs():
    table = table_of(correlated(60, 5, rank=3))
    view = kpca(table, kernel="poly", degree=1, gamma=1, components=3)
    assert_allclose(view.embedding.scores, analyse(table, Recipe(components=3)).scores(), atol=1e-9)


def test_the_default_width_ignores_the_units_and_parts_two_rings():
    x, ring = make_circles(200, factor=0.3, noise=0.04, random_state=0)
    small, large = (
        run(
            with_target(x * unit, ring), "kernel-pca", Recipe(scaling="center"), components=3
        ).embedding.scores
        for unit in (1e-3, 1e6)
    )
    assert_allclose(small, large, atol=1e-7)
    assert max(abs(np.corrcoef(scores, ring)[0, 1]) for scores in small.T) > 0.95


@pytest.mark.parametrize("name", ["rbf", "poly", "sigmoid"])
def test_nystrom_is_close_to_the_exact_answer(name):
    x, kernel = correlated(900, 4), Kernel(name, 0.1, 3, 1)
    (exact, scores), (rough, approximate) = fit_exact(x, kernel, 2), fit_nystrom(x, kernel, 2, 0)
    assert_allclose(rough.eigenvalues, exact.eigenvalues, rtol=0.05)
    assert np.linalg.norm(approximate - scores) < 0.1 * np.linalg.norm(scores)
    assert_allclose(rough.project(x), approximate, atol=1e-7)


def test_a_long_table_is_approximated_says_so_and_has_no_square_kernel(monkeypatch):
    sizes, make = [], Kernel.__call__
    monkeypatch.setattr(Kernel, "__call__", lambda *given: sizes.append((k := make(*given)).size) or k)
    monkeypatch.setattr(kernel_pca, "FITTED_ROWS", 3500)
    view = kpca(table_of(correlated(9000, 3)))
    assert view.embedding.scores.shape == (9000, 2) and max(sizes) <= 2048 * 500
    assert "Nyström" in str(view.notices[0])


@pytest.mark.parametrize("rows", [30, 3100])
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "poly", "gamma": 1e60}, "overflows"),
        ({"gamma": 1e-40}, "no positive eigenvalue"),
        ({"kernel": "sigmoid", "offset": 900}, "no positive eigenvalue"),
    ],
)
def test_a_useless_kernel_is_explained(rows, settings, message):
    with pytest.raises(InputError, match=message):
        kpca(table_of(correlated(rows, 3)), **settings)


@pytest.mark.parametrize("settings", [{"width": 1 / 16}, {"width": 16}, {"gamma": 1e9}])
@pytest.mark.parametrize("shape", [(2, 1), (60, 30), (520, 30)])
def test_extreme_widths_give_finite_scores(shape, settings):
    assert np.isfinite(kpca(table_of(correlated(*shape)), **settings).embedding.scores).all()
