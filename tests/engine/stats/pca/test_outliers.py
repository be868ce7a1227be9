import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.core.recipe import Recipe
from engine.present.export.registry import PCA_TABLES
from engine.present.pca.biplot import BiplotOptions, SupplementaryChoice, biplot
from engine.present.pca.marks import Marks
from engine.present.pca.tables import ExportContext
from engine.stats.pca.analysis import analyse, apply
from engine.stats.pca.limits import fitted_limit, q_limit, t2_limit
from engine.stats.pca.outliers import contributions, distances, held_out, new_distances
from tests.support import correlated, table_of, with_gaps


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
    new = apply(result.model, table_of(values[6000:]))
    for found in distances(result, 0.95), new_distances(result, Recipe(), new, 0.95):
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
    found, (t2, q) = distances(result, 0.95), contributions(result, result, np.array([17]))
    assert_allclose([t2.sum(), q.sum()], [found.t2[17], found.q[17]])
    assert found.worst(1).tolist() == [17] and q.argmax() == 5
    causes = dict(PCA_TABLES["outlier_causes"](ExportContext(result, Recipe())).columns)
    first = np.flatnonzero(causes["statistic"].codes == 1)[0]
    assert (causes["row"][first], causes["variable"].codes[first], causes["value"][first]) == (
        18,
        5,
        values[17, 5],
    )


def test_the_t2_ellipse_has_two_degrees_of_freedom_whatever_is_kept():
    recipe = Recipe(components=5)
    result = analyse(table_of(correlated(50, 6)), recipe)
    cloud = biplot(result, recipe, BiplotOptions((2, 0), Marks(), 0, "weights", True, SupplementaryChoice()))
    t2 = (np.square(cloud.outlines[0].corners.T) / result.model.eigenvalues[[2, 0]]).sum(axis=1)
    assert_allclose(t2, 49**2 / 50 * stats.beta.ppf(0.95, 1, 47 / 2))


def uneven(rows, columns, seed):
    """Three components, and rows whose noise differs by a tenth, as real samples' does."""
    random = np.random.default_rng(seed)
    signal = 0.7 * random.normal(size=(rows, 3)) @ random.normal(size=(3, columns))
    return signal + random.normal(size=signal.shape) * random.lognormal(0, 0.1, (rows, 1))


@pytest.mark.parametrize(("rows", "tolerance"), [(12, 1e-9), (40, 0.02)])
def test_held_out_distances_are_those_of_a_fit_without_the_row(rows, tolerance):
    from sklearn.decomposition import PCA

    values = uneven(rows, 200, 0)
    found = held_out(analyse(table_of(values), Recipe(scaling="center", components=5)))
    for index, row in enumerate(values[:, None]):
        pca = PCA(5, svd_solver="full").fit(np.delete(values, index, axis=0))
        scores = pca.transform(row)
        t2, q = (
            (scores**2 / pca.explained_variance_).sum(),
            ((row - pca.inverse_transform(scores)) ** 2).sum(),
        )
        assert_allclose(found[:2, index], [t2, q], rtol=tolerance)


@pytest.mark.parametrize("shape", [(24, 600), (48, 1000), (60, 60), (100, 50)])
@pytest.mark.parametrize("scaling", ["zscore", "center"])
def test_with_few_rows_the_limits_still_hold_for_fitted_and_new_rows(shape, scaling):
    recipe, (rows, columns), shares = Recipe(scaling=scaling), shape, []
    for seed in range(20):
        values = uneven(rows + 30, columns, seed)
        result = analyse(table_of(values[:rows]), recipe)
        own = distances(result, 0.95)
        new = new_distances(result, recipe, apply(result.model, table_of(values[rows:])), 0.95)
        shares.append([each.mean() for each in (own.beyond_q, new.beyond_q, own.beyond_t2, new.beyond_t2)])
    shares = np.mean(shares, axis=0)
    assert (shares < 0.09).all() and (shares[:2] > 0.015).all()


def test_a_sample_of_a_long_table_sets_the_q_limit_of_new_rows():
    values = correlated(6000, 200, rank=4, noise=1)
    result = analyse(table_of(values[:3000]), Recipe())
    new = new_distances(result, Recipe(), apply(result.model, table_of(values[3000:])), 0.95)
    assert 0.035 < new.beyond_q.mean() < 0.065


def shares_beyond_t2(make, rows, recipe):
    """Of the fitted rows and of new ones, over many tables."""
    shares = []
    for seed in range(60):
        values = make(np.random.default_rng(seed), rows + 60)
        result = analyse(table_of(values[:rows]), recipe)
        new = new_distances(result, recipe, apply(result.model, table_of(values[rows:])), 0.95)
        shares.append([distances(result, 0.95).beyond_t2.mean(), new.beyond_t2.mean()])
    return np.mean(shares, axis=0)


def test_with_clear_components_in_a_wide_table_one_row_in_twenty_passes_the_t2_limit():
    def make(random, rows):
        return 10 * random.normal(size=(rows, 3)) @ random.normal(size=(3, 300)) + random.normal(
            size=(rows, 300)
        )

    assert_allclose(shares_beyond_t2(make, 40, Recipe(components=3)), 0.05, atol=0.015)


def test_new_rows_of_rare_counts_are_not_odd_for_having_had_no_say_in_the_scaling():
    shares = shares_beyond_t2(lambda random, rows: random.poisson(0.1, (rows, 300)), 40, Recipe(components=3))
    assert (shares < 0.09).all()


def test_in_a_wide_table_the_planted_rows_come_first_and_their_parts_add_up():
    values = uneven(40, 800, 1)
    values[7] += 1.5 * np.random.default_rng(2).normal(size=800)
    values[30, :40] += 8
    result = analyse(table_of(values), Recipe())
    found, (t2, q) = distances(result, 0.95), contributions(result, result, np.array([30]))
    assert sorted(found.worst(2)) == [7, 30]
    assert_allclose([t2.sum(), q.sum()], [found.t2[30], found.q[30]])
    assert np.argsort(-q)[:20].max() < 40


def test_the_tables_of_a_wide_fit_keep_the_textbook_figures_beside_those_that_are_judged():
    asked = ExportContext(analyse(table_of(uneven(20, 100, 0)), Recipe(components=4)), Recipe(components=4))
    rows, limits = (dict(PCA_TABLES[key](asked).columns) for key in ("outliers", "outlier_limits"))
    limit = dict(zip(limits["statistic"].names, limits["limit"], strict=True))
    assert_allclose([rows["T2"].sum(), rows["Q"].sum()], [4 * 19, asked.result.model.squares[4:].sum()])
    assert (rows["beyond_Q_limit"] == (rows["held_out_Q"] > limit["held_out_Q"])).all()
    assert limit["Q_new_rows"] > limit["Q"]


@pytest.mark.parametrize("values", [np.eye(8, 12), np.repeat(uneven(4, 30, 0), 3, axis=0)])
def test_rows_that_are_all_alike_are_not_odd(values):
    found = distances(analyse(table_of(values), Recipe(components=2)), 0.95)
    assert np.isfinite([*found.t2, *found.q]).all() and not found.beyond.any()


@pytest.mark.parametrize(
    ("rank", "rule", "share"),
    [(0, "iterative", 0.2), (3, "iterative", 0.45), (3, "mean", 0.1), (3, "mean", 0.45)],
)
def test_with_gaps_the_limits_hold_for_complete_and_filled_rows_whether_fitted_or_new(rank, rule, share):
    complete, recipe = correlated(8000, 10, rank, noise=0.5), Recipe(missing=rule)
    values = with_gaps(complete, share, np.random.default_rng(1))
    values[::4] = complete[::4]
    # Both sides of AMPLE_FILLED_ROWS.
    count = 2400 if rule == "iterative" else 4000
    result = analyse(table_of(values[:count]), recipe)
    new = apply(result.model, table_of(values[count:]))
    for placed, found in (result, distances(result, 0.95)), (new, new_distances(result, recipe, new, 0.95)):
        for rows in placed.gap_counts == 0, placed.gap_counts > 0:
            assert_allclose([found.beyond_t2[rows].mean(), found.beyond_q[rows].mean()], 0.05, atol=0.025)


def test_an_odd_row_with_gaps_is_still_found_and_its_parts_add_up():
    values = with_gaps(correlated(300, 10), 0.2, np.random.default_rng(0))
    values[0] = correlated(300, 10)[0] + [5, *[0] * 6, *[np.nan] * 3]
    result = analyse(table_of(values), Recipe(components=2))
    found, (t2, q) = distances(result, 0.95), contributions(result, result, np.array([0]))
    assert found.worst(1).tolist() == [0] and q.argmax() == 0
    assert_allclose([t2.sum(), q.sum()], [found.t2[0], found.q[0]])


def test_a_fitted_limit_is_the_quantile_of_a_scaled_chi_square_whatever_the_gross_outliers():
    sample = 3 * np.random.default_rng(0).chisquare(4, 20_000)
    sample[:400] = 1e4
    assert fitted_limit(sample, 0.95).value == pytest.approx(3 * stats.chi2.ppf(0.95, 4), rel=0.02)
