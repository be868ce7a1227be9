import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, scale

from engine.core.notices import InputError
from engine.core.progress import CancelledError
from engine.core.recipe import Recipe, RowSet
from engine.core.reshaping import with_column
from engine.core.table import Levels
from engine.io.reader import read_table
from engine.stats.pca.analysis import Stages, analyse, apply
from engine.stats.suggestions import find_suggestions
from tests.support import FIVE_BY_THREE, aligned, correlated, read_text, reference, shared, table_of

CENTRED = Recipe(scaling="center")
# One for each solver: a plain SVD, the cross-product of the columns, and that of the rows.
SHAPES = [(40, 6), (6000, 12), (30, 3000)]


def model_of(table, recipe):
    return analyse(table, recipe).model


def svd_eigenvalues(values):
    centred = values - values.mean(axis=0)
    singular = np.linalg.svd(centred - centred.mean(axis=0), compute_uv=False)
    return (singular**2 / (len(values) - 1))[: len(values) - 1]


def test_the_five_by_three_example():
    result = analyse(table_of(FIVE_BY_THREE), Recipe(components=3))
    assert_allclose(result.model.eigenvalues, [2.75962684, 0.1618075, 0.07856566], atol=1e-8)
    assert_allclose(result.scores()[0], [-2.15267901, -0.06153364, 0.31598878], atol=1e-8)


@pytest.mark.parametrize(("key", "scaling"), [("scaled", "zscore"), ("unscaled", "center")])
def test_matches_prcomp(key, scaling):
    expected = reference("usarrests_prcomp")[key]
    result = analyse(read_table(shared("reference/usarrests.csv")), Recipe(scaling=scaling, components=4))
    assert_allclose(np.sqrt(result.model.eigenvalues), expected["sdev"], rtol=1e-12)
    assert_allclose(aligned(expected["rotation"], result.model.weights), result.model.weights, atol=1e-12)
    assert_allclose(aligned(expected["scores"], result.scores()), result.scores(), atol=1e-10)


@pytest.mark.parametrize(("key", "scaling"), [("pca_unscaled", "center"), ("pca_min_max", "minmax")])
def test_matches_the_worked_examples(key, scaling):
    expected = reference("worked_examples")["five_by_three"][key]
    result = analyse(table_of(FIVE_BY_THREE), Recipe(scaling=scaling, components=3))
    assert_allclose(result.model.eigenvalues, expected["eigenvalues"], rtol=1e-12)
    assert_allclose(aligned(expected["scores"], result.scores()), result.scores(), atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_matches_scikit_learn(shape):
    values = correlated(*shape, rank=3)
    theirs = PCA(3, svd_solver="full").fit_transform(MinMaxScaler().fit_transform(values))
    ours = analyse(table_of(values), Recipe(scaling="minmax", components=3)).scores()
    assert_allclose(aligned(theirs, ours), ours, atol=1e-10)


def test_dividing_by_n_keeps_the_correlations_and_gives_standard_scalers_scores():
    result = analyse(table_of(FIVE_BY_THREE), Recipe(ddof=0, components=2))
    assert_allclose(result.model.eigenvalues, np.linalg.eigvalsh(np.corrcoef(FIVE_BY_THREE.T))[::-1])
    assert_allclose(aligned(PCA(2).fit_transform(scale(FIVE_BY_THREE)), result.scores()), result.scores())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("offset", [0, 1e9])
def test_eigenvalues_agree_with_an_svd_whatever_the_offset(shape, offset):
    values = correlated(*shape) + offset
    result = analyse(table_of(values), CENTRED)
    assert_allclose(result.model.eigenvalues, svd_eigenvalues(values), rtol=1e-10)
    assert_allclose(
        result.scores().var(axis=0, ddof=1), result.model.eigenvalues[: result.model.kept], rtol=1e-10
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_eigenvalues_stay_accurate_down_to_1e_16_of_the_largest(shape):
    random, rank = np.random.default_rng(1), min(shape[0] - 1, shape[1])
    left = random.normal(size=(shape[0], rank))
    left, right = (
        np.linalg.qr(left - left.mean(axis=0))[0],
        np.linalg.qr(random.normal(size=(shape[1], rank)))[0],
    )
    singular = np.logspace(0, -8, rank)
    model = model_of(table_of(left * singular @ right.T), CENTRED)
    assert_allclose(model.eigenvalues, singular**2 / (shape[0] - 1), rtol=1e-6)
    assert_allclose(model.weights.T @ model.weights, np.eye(rank), atol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("offset", [0, 1e6])
def test_null_components_are_not_reported(shape, offset):
    assert model_of(table_of(correlated(*shape, rank=3, noise=0) + offset), Recipe()).rank == 3


@pytest.mark.parametrize("unit", [1e-200, 1e-12, 1e200])
def test_z_scores_do_not_depend_on_units(unit):
    values = correlated(50, 4)
    assert_allclose(
        model_of(table_of(values * unit), Recipe()).eigenvalues,
        model_of(table_of(values), Recipe()).eigenvalues,
    )


@pytest.mark.parametrize(("unit", "recipe"), [(1e200, CENTRED), (1e-320, Recipe())])
def test_values_too_large_or_too_small_to_square_are_refused(unit, recipe):
    with pytest.raises(InputError, match="too large or too small"):
        model_of(table_of(correlated(50, 4) * unit), recipe)


@given(st.integers(2, 30), st.integers(1, 12), st.integers(0, 1000))
def test_row_order_changes_nothing_and_all_components_rebuild_the_table(rows, columns, seed):
    values = correlated(rows, columns, noise=1, seed=seed)
    order = np.random.default_rng(seed).permutation(rows)
    recipe = CENTRED.changed(components=columns)
    result, shuffled = analyse(table_of(values), recipe), analyse(table_of(values[order]), recipe)
    weights = result.model.weights
    assert result.model.rank == min(rows - 1, columns)
    assert (weights.sum(axis=0) > 0).all()
    assert_allclose(shuffled.scores(), result.scores()[order], atol=1e-8)
    assert_allclose(result.scores() @ weights.T + values.mean(axis=0), values, atol=1e-10)


def test_weights_that_sum_to_zero_start_with_a_positive_one():
    weights = model_of(table_of([[1, 5], [2, 3], [4, 2], [5, 0.5]]), Recipe()).weights
    assert_allclose(weights, np.array([[1, 1], [-1, 1]]) / np.sqrt(2))


def test_excluded_rows_leave_the_fit_but_keep_their_place():
    values = correlated(20, 3)
    result = analyse(table_of(values), Recipe(excluded=RowSet(np.array([0, 7]))))
    assert_allclose(result.model.weights, model_of(table_of(np.delete(values, [0, 7], 0)), Recipe()).weights)
    assert np.flatnonzero(np.isnan(result.aligned(result.scores()[:, 0]))).tolist() == [0, 7]


def test_apply_matches_columns_by_name_and_never_refits():
    model = model_of(table_of(FIVE_BY_THREE), Recipe(components=3))
    placed = apply(model, table_of(FIVE_BY_THREE[:1, ::-1], ["x3", "x2", "x1"]))
    assert_allclose(placed.scores(), [[-2.15267901, -0.06153364, 0.31598878]], atol=1e-8)
    with pytest.raises(InputError, match="x3"):
        apply(model, table_of(FIVE_BY_THREE[:, :2]))


def test_a_change_redoes_only_the_stages_after_it():
    table, stages = table_of(correlated(50, 4)), Stages()
    first = analyse(table, Recipe(), stages=stages)
    assert analyse(table, Recipe(components=3), stages=stages).model.weights is first.model.weights
    rescaled = analyse(table, CENTRED, stages=stages)
    assert rescaled.values is first.values
    assert_allclose(rescaled.model.eigenvalues, model_of(table, CENTRED).eigenvalues)


def test_a_scaling_tried_on_the_side_is_not_fitted_again_until_four_others_have_been():
    table, stages = table_of(correlated(50, 4)), Stages()
    first = analyse(table, Recipe(), stages=stages)
    tried = analyse(table, CENTRED, stages=stages.branch())
    assert analyse(table, CENTRED, stages=stages).model.weights is tried.model.weights
    assert analyse(table, Recipe(), stages=stages).model.weights is first.model.weights
    for scaling in ("minmax", "robust", "pareto"):
        analyse(table, Recipe(scaling=scaling), stages=stages)
    assert analyse(table, Recipe(), stages=stages).model.weights is first.model.weights
    assert analyse(table, CENTRED, stages=stages).model.weights is not tried.model.weights


def test_a_new_group_is_reported_without_fitting_again_and_a_new_variable_is_model_of():
    table, stages = table_of(correlated(50, 4)), Stages()
    first = analyse(table, Recipe(), stages=stages)
    grouped = with_column(table, "kind", Levels(np.arange(50) % 2, ["a", "b"]))
    again = analyse(grouped, Recipe(), stages=stages)
    assert again.model.weights is first.model.weights and again.table is grouped
    assert any("kind is a group" in str(notice) for notice in again.notices)
    assert (
        analyse(with_column(grouped, "more", np.arange(50.0) ** 2), Recipe(), stages=stages).model.rank == 5
    )


def test_progress_can_cancel_a_fit():
    def cancel(done):
        raise CancelledError

    with pytest.raises(CancelledError):
        analyse(table_of(correlated(6000, 12)), Recipe(), cancel)


def test_a_sample_that_misses_the_mean_costs_no_digits():
    values = np.random.default_rng(0).normal(size=(51_200, 3))
    values[::100] += 1e3 * np.array(
        [1, 0, -1]
    )  # exactly the rows that the first guess at the mean is made from
    model = model_of(table_of(values), CENTRED)
    assert_allclose(model.eigenvalues, svd_eigenvalues(values), rtol=1e-10)
    assert_allclose(model.scaler.mean, values.mean(axis=0), atol=1e-11)


def test_leaving_out_a_total_keeps_the_rows_that_were_excluded_before():
    table = read_text("name,a,b\np,1,2\nq,2,7\nr,4,3\ns,6,1\nt,3,5\nu,16,18\n")
    remedy = next(each.remedy for each in find_suggestions(table, Recipe()) if each.id == "rows")
    recipe = remedy.applied_to(Recipe(excluded=RowSet(table.row_ids[[1]])))
    result = analyse(table, recipe)
    assert result.rows.tolist() == [0, 2, 3, 4]
    restore = next(notice.remedy for notice in result.notices if "excluded" in str(notice))
    assert len(restore.applied_to(recipe).excluded) == 0
