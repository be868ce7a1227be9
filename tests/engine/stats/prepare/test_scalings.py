import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale, normalize, robust_scale

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.stats.pca.analysis import analyse, apply
from engine.stats.prepare.scaling import SCALINGS
from tests.support import aligned, correlated, eigenlab, steps, table_of

ELSEWHERE = {
    "zscore": lambda x: zscore(x, ddof=1),
    "center": lambda x: x - x.mean(axis=0),
    "minmax": minmax_scale,
    "robust": robust_scale,
    "pareto": lambda x: (x - x.mean(axis=0)) / x.var(axis=0, ddof=1) ** 0.25,
    "unit": normalize,
    "snv": lambda x: zscore(x, axis=1, ddof=1),
}
POSITIVE = np.exp(correlated(40, 5) / 2) * [1, 10, 100, 3, 0.5]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("scaling", SCALINGS)
def test_each_scaling_agrees_with_scikit_learn_and_scipy(scaling, log):
    result = analyse(table_of(POSITIVE), Recipe(scaling=scaling, steps=steps("log") * log, components=3))
    scaled = ELSEWHERE[scaling](np.log(POSITIVE) if log else POSITIVE)
    other = PCA(3, svd_solver="full").fit(scaled)
    np.testing.assert_allclose(result.model.scaler.scaled(result.inputs), scaled, atol=1e-12)
    np.testing.assert_allclose(result.model.eigenvalues[:3], other.explained_variance_)
    np.testing.assert_allclose(result.scores(), aligned(other.transform(scaled), result.scores()), atol=1e-9)
    np.testing.assert_allclose(apply(result.model, table_of(POSITIVE[:2])).scores(), result.scores()[:2])
    np.testing.assert_allclose(result.model.pipeline.transform.inverse(result.inputs, POSITIVE), POSITIVE)


@given(st.sampled_from(["unit", "snv"]), st.integers(-200, 200))
def test_row_rules_forget_the_size_of_a_row(scaling, power):
    resized = POSITIVE.copy()
    resized[3] *= 10.0**power
    results = [analyse(table_of(values), Recipe(scaling=scaling)) for values in (POSITIVE, resized)]
    np.testing.assert_allclose(results[0].inputs, results[1].inputs, atol=1e-12)


@pytest.mark.parametrize(
    ("column", "recipe", "words"),
    [
        ([1, -2, 3, 4, 5], Recipe(steps=steps("log")), "logarithm.*x2"),
        ([1, 0, 3, 4, 5], Recipe(steps=steps("log")), "logarithm.*x2"),
        ([7, 7, 7, 7, 9], Recipe(scaling="robust"), "interquartile range of x2"),
        ([0, 0.3, 0.3, 0.1 + 0.2, 9], Recipe(scaling="robust"), "interquartile range of x2"),
    ],
)
def test_a_scaling_that_cannot_apply_names_the_column_and_offers_a_way_out(column, recipe, words):
    table = table_of(np.c_[[1, 2, 4, 8, 9], column, [5, 3, 4, 1, 2]])
    with pytest.raises(InputError, match=words) as refusal:
        analyse(table, recipe)
    first = refusal.value.remedy
    leave_out = first if first.roles else first.otherwise
    assert analyse(table, leave_out.applied_to(recipe)).model.features == ("x1", "x3")


@pytest.mark.parametrize(("scaling", "row"), [("unit", [0, 0, 0]), ("snv", [0.1, 0.1, 0.1])])
def test_a_row_that_cannot_be_scaled_is_named(scaling, row):
    table, recipe = table_of([[1, 2, 4], row, [5, 3, 1], [2, 9, 4]]), Recipe(scaling=scaling)
    with pytest.raises(InputError, match=r"\(row 2\)") as refusal:
        analyse(table, recipe)
    assert analyse(table, refusal.value.remedy.applied_to(recipe)).model.rank == 3


def test_cells_filled_under_the_logarithm_stay_positive():
    gappy = np.where(np.random.default_rng(0).random(POSITIVE.shape) < 0.15, np.nan, POSITIVE)
    result = analyse(table_of(gappy), Recipe(steps=steps("log"), missing="iterative"))
    assert (result.values > 0).all() and np.isfinite(result.scores()).all()


def test_the_command_line_refuses_a_logarithm_in_one_line(write):
    path = write("a,b\n1.5,2.5\n-3.5,4.1\n2.2,7.3\n")
    refused = eigenlab("analyze", path, "--log", "--scale", "pareto")
    assert refused.returncode == 2 and "negative values: a in row 2." in refused.stderr
