"""The interpreting figures, against R and against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.reshaping import with_column
from engine.core.table import Levels
from engine.io.reader import read_table
from engine.io.samples import load_sample
from engine.present.export.registry import PCA_TABLES
from engine.present.pca.groups import with_saved_group
from engine.present.pca.tables import ExportContext
from engine.present.pca.variables import coefficients
from engine.stats.pca import factors, quality
from engine.stats.pca.analysis import analyse
from engine.stats.pca.groups import clusters, contrast
from engine.stats.pca.supplementary import associations, excluded_rows
from engine.stats.prepare.variables import roles_for_names
from tests.support import correlated, reference, shared, table_of


def decathlon(**choices):
    table = read_table(shared("reference/decathlon.csv"))
    recipe = Recipe(roles=roles_for_names(table, reference("decathlon_psych")["variables"]), **choices)
    return ExportContext(analyse(table, recipe), recipe)


def figure(key, asked, prefix="", name="PC"):
    columns = dict(PCA_TABLES[key](asked).columns)
    return np.array([columns[f"{prefix}{name}{index + 1}"] for index in asked.kept]).T


def test_cos2_contributions_and_supplementary_columns_match_factominer():
    asked, r = decathlon(ddof=0, components=10), reference("decathlon_factominer")
    signs = np.sign((figure("loadings", asked) * r["var"]["coord"]).sum(axis=0))
    for key, prefix, expected in [
        ("variable_quality", "correlation_", r["var"]["coord"] * signs),
        ("variable_quality", "cos2_", r["var"]["cos2"]),
        ("variable_quality", "contribution_", r["var"]["contrib"]),
        ("row_quality", "cos2_", r["ind"]["cos2"]),
        ("row_quality", "contribution_", r["ind"]["contrib"]),
        ("supplementary_variables", "correlation_", r["quanti_sup"]["coord"] * signs),
        ("supplementary_variables", "cos2_", r["quanti_sup"]["cos2"]),
        ("supplementary_groups", "", r["quali_sup"]["coord"] * signs),
        ("supplementary_groups", "cos2_", r["quali_sup"]["cos2"]),
        ("supplementary_groups", "v_test_", r["quali_sup"]["v_test"] * signs),
    ]:
        assert_allclose(figure(key, asked, prefix), expected, atol=1e-10, err_msg=f"{key} {prefix}")
    assert_allclose(dict(PCA_TABLES["row_quality"](asked).columns)["distance"], r["ind"]["dist"])


def test_varimax_kmo_and_bartlett_match_psych():
    asked, r = decathlon(components=4, rotation="varimax"), reference("decathlon_psych")
    assert_allclose(
        figure("varimax_loadings", asked, name="RC"), r["varimax_converged"]["loadings"], atol=1e-7
    )
    found = factors.adequacy(asked.result, asked.recipe)
    assert_allclose([found.kmo, *found.kmo_by_variable], [r["kmo"]["overall"], *r["kmo"]["per_variable"]])
    bartlett = [r["bartlett"][key] for key in ("chisq", "df", "p_value")]
    assert_allclose([found.chi_square, found.degrees_of_freedom, found.p_value], bartlett)


def test_varimax_is_off_until_asked_for_and_its_scores_give_its_loadings():
    values = correlated(80, 7, rank=3)
    result = analyse(table_of(values), Recipe(components=3))
    with pytest.raises(InputError):
        PCA_TABLES["varimax_scores"](ExportContext(result, Recipe()))
    recipe = Recipe(components=3, rotation="varimax")
    asked = ExportContext(analyse(result.table, recipe), recipe)
    scores = figure("varimax_scores", asked, name="RC")
    assert_allclose(np.cov(scores.T), np.eye(3), atol=1e-10)
    correlations = np.corrcoef(values.T, scores.T)[:7, 7:]
    assert_allclose(correlations, figure("varimax_loadings", asked, name="RC"), atol=1e-10)


def test_kmo_names_the_cause_when_the_correlations_are_singular():
    values = correlated(30, 3)
    with pytest.raises(InputError, match="collinear"):
        factors.adequacy(analyse(table_of(np.c_[values, values.sum(axis=1)]), Recipe()), Recipe())


@given(
    st.integers(3, 25), st.integers(2, 12), st.sampled_from(["zscore", "center", "minmax"]), st.integers(0, 1)
)
def test_shares_add_up_and_correlations_are_pearsons(rows, columns, scaling, ddof):
    values = correlated(rows, columns, seed=rows) * np.arange(1, columns + 1)
    result = analyse(table_of(values), Recipe(scaling=scaling, ddof=ddof, components=99))
    model = result.model
    assert_allclose(quality.row_cos2(result, quality.squared_distances(result)).sum(axis=1), 1)
    assert_allclose(quality.row_contributions(result).sum(axis=0), 100)
    pearson = np.corrcoef(values.T, result.scores().T)
    assert_allclose(
        quality.variable_correlations(model, range(model.rank)), pearson[:columns, columns:], atol=1e-9
    )
    assert_allclose(
        quality.correlation_matrix(model, np.arange(columns)), pearson[:columns, :columns], atol=1e-9
    )


def test_associations_expose_a_batch_and_agree_with_anova_and_regression():
    random = np.random.default_rng(0)
    batch, day = np.arange(90) % 3, random.normal(size=90)
    table = table_of(random.normal(size=(90, 6)) + 2 * batch[:, None])
    table = with_column(with_column(table, "batch", Levels(batch, list("abc"))), "day", day)
    recipe = Recipe(roles={8: Role.LABEL})
    result = analyse(table, recipe)
    found, (first, second) = associations(result, recipe, 2), result.scores([0, 1]).T
    assert found.names == ["batch", "day"]
    assert found.adjusted[0, 0] > 0.9 > 0.1 > found.adjusted[1, 0]
    assert found.p_values[0, 1] == pytest.approx(
        stats.f_oneway(*(second[batch == b] for b in range(3))).pvalue
    )
    line = stats.linregress(day, first)
    assert_allclose([found.r_squared[1, 0], found.p_values[1, 0]], [line.rvalue**2, line.pvalue])


def test_excluded_rows_are_placed_as_scikit_learn_transforms_them():
    from sklearn.decomposition import PCA

    values, recipe = correlated(20, 4), Recipe(scaling="center", excluded=RowSet(np.array([3, 7])))
    placed = excluded_rows(analyse(table_of(values), recipe), recipe)
    expected = PCA(2, svd_solver="full").fit(np.delete(values, [3, 7], 0)).transform(values[[3, 7]])
    assert placed.rows.tolist() == [3, 7]
    assert_allclose(abs(placed.scores()), abs(expected))


def test_a_selection_is_explained_in_original_units_and_ranked_as_a_t_test_would():
    values, chosen = correlated(60, 5) * [1, 1e6, 1, 1e-6, 1] + 100, np.arange(60) < 15
    values[chosen, 3] -= 9e-6
    found = contrast(analyse(table_of(values), Recipe()), chosen)
    assert_allclose([found.inside, found.outside], [values[chosen].mean(0), values[~chosen].mean(0)])
    t = stats.ttest_ind(values[chosen], values[~chosen]).statistic
    assert found.ranked.tolist() == np.argsort(-abs(t)).tolist()
    assert found.ranked[0] == 3 and found.effect[3] < 0


def test_saved_selections_collect_in_one_column():
    table, rows = table_of(correlated(6, 2)), np.arange(6)
    for chosen, name in [(rows < 2, "tall"), (rows == 2, " "), (rows == 5, "tall")]:
        table, column = with_saved_group(table, chosen, name)
    assert len(table.columns) == 3
    assert table.by_id[column].texts(rows) == ["tall", "tall", "group 1", "others", "others", "tall"]
    table, column = with_saved_group(table, rows >= 0, "all")
    assert table.by_id[column].levels.names == ["all", "others"]


def test_k_means_finds_the_wines_and_skips_rows_without_scores():
    from sklearn.metrics import adjusted_rand_score

    table = load_sample("wine")
    recipe = Recipe(excluded=RowSet(table.row_ids[:1]))
    found = clusters(analyse(table, recipe), 3, seed=0)
    truth = table.with_role(recipe, Role.GROUP)[0].levels.codes
    assert found.codes[0] == -1
    assert adjusted_rand_score(truth[1:], found.codes[1:]) > 0.85
    with pytest.raises(InputError, match="too few different rows"):
        clusters(analyse(table_of([[0, 0], [1, 2]] * 5), Recipe()), 3, seed=0)


def test_a_heat_map_of_too_many_variables_gives_every_component_its_block():
    random = np.random.default_rng(0)
    values = np.repeat(random.normal(size=(30, 2)), [1500, 450], axis=1) + random.normal(size=(30, 1950)) / 9
    model = analyse(table_of(values), Recipe(components=2)).model
    heat = coefficients(model, Recipe(), loadings=False).heat()
    assert [int(name[1:]) > 1500 for name in heat.rows] == [False] * 200 + [True] * 200
