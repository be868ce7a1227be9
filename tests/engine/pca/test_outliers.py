import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.export.figures import FIGURES
from engine.export.interpretation import Inquiry
from engine.pca.analysis import analyse, apply
from engine.pca.outliers import contributions, distances, q_limit, t2_limit
from engine.pca.scenes import Biplot, Company, biplot
from engine.picture.marks import Marks
from engine.recipe import Recipe
from tests.support import correlated, table_of


@pytest.mark.parametrize("ddof", [0, 1])
def test_with_every_component_t2_is_mahalanobis_and_there_is_no_q(ddof):
    values = correlated(40, 4)
    found = distances(analyse(table_of(values), Recipe(components=4, ddof=ddof)), 0.95)
    centred = values - values.mean(axis=0)
    assert_allclose(found.t2, (centred @ np.linalg.inv(np.cov(values.T)) * centred).sum(axis=1))
    assert found.q is None and found.q_limit is None


def test_q_is_the_error_of_reconstruction():
    from sklearn.decomposition import PCA

    values = correlated(40, 6)
    pca = PCA(2, svd_solver="full").fit(values)
    found = distances(analyse(table_of(values), Recipe(scaling="center", components=2)), 0.95)
    assert_allclose(found.q, np.square(values - pca.inverse_transform(pca.transform(values))).sum(axis=1))


def test_t2_limits_follow_the_beta_and_f_distributions():
    assert t2_limit(20, 3, 0.95).value == pytest.approx(19**2 / 20 * stats.beta.ppf(0.95, 1.5, 8))
    assert t2_limit(20, 3, 0.99, new=True).value == pytest.approx(3 * 399 / 340 * stats.f.ppf(0.99, 3, 17))


def test_one_ordinary_row_in_twenty_passes_each_limit_whether_fitted_or_new():
    values = correlated(12_000, 10, rank=3)
    result = analyse(table_of(values[:6000]), Recipe(components=3))
    for found in distances(result, 0.95), distances(apply(result.model, table_of(values[6000:])), 0.95, True):
        assert_allclose([found.beyond_t2.mean(), found.beyond_q.mean()], 0.05, atol=0.012)


def test_the_q_limit_holds_where_jackson_and_mudholkar_fail():
    values = np.random.default_rng(0).normal(size=(5000, 102)) * [30, 6, *[1] * 100]
    result = analyse(table_of(values), Recipe(scaling="center", components=1))
    assert "Box" in str(q_limit(result.model, 0.95).method)
    assert distances(result, 0.95).beyond_q.mean() == pytest.approx(0.05, abs=0.02)


def test_the_parts_add_up_and_name_the_variable_that_was_mistyped():
    values = correlated(200, 8, noise=0.1)
    values[17, 5] += 3 * values[:, 5].std()
    result = analyse(table_of(values), Recipe(components=2))
    found, (t2, q) = distances(result, 0.95), contributions(result, np.array([17]))
    assert_allclose([t2.sum(), q.sum()], [found.t2[17], found.q[17]])
    assert found.worst(1).tolist() == [17] and q.argmax() == 5
    causes = dict(FIGURES["outlier_causes"].make(Inquiry(result, Recipe())).columns)
    first = np.flatnonzero(causes["statistic"].codes == 1)[0]
    assert (causes["row"][first], causes["variable"].codes[first], causes["value"][first]) == (
        18,
        5,
        values[17, 5],
    )


def test_the_t2_ellipse_has_two_degrees_of_freedom_whatever_is_kept():
    recipe = Recipe(components=5)
    result = analyse(table_of(correlated(50, 6)), recipe)
    cloud = biplot(result, recipe, Biplot((2, 0), Marks(), 0, "weights", True, Company()))
    t2 = (np.square(cloud.outlines[0].corners.T) / result.model.eigenvalues[[2, 0]]).sum(axis=1)
    assert_allclose(t2, 49**2 / 50 * stats.beta.ppf(0.95, 1, 47 / 2))
