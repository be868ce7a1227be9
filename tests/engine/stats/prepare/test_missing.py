import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.stats.pca.analysis import analyse, apply
from tests.support import correlated, read_text, table_of

LINE = "a,b\n1,2\n2,4\n3,6\n4,8\n5,\n"


def with_holes(values, share):
    return np.where(np.random.default_rng(5).random(values.shape) < share, np.nan, values)


def test_iterative_filling_follows_an_exact_relation_and_invents_no_component():
    result = analyse(read_text(LINE), Recipe(missing="iterative"))
    assert result.values[4, 1] == pytest.approx(10, abs=1e-3)
    assert result.model.rank == 1


def test_mean_filling_invents_a_second_component():
    result = analyse(read_text(LINE), Recipe(missing="mean"))
    assert result.values[4, 1] == 5
    assert result.model.rank == 2


@pytest.mark.parametrize(("incomplete", "used"), [(20, 80), (21, 100)])
def test_by_default_rows_are_left_out_only_while_four_fifths_remain(incomplete, used):
    values = correlated(100, 4)
    values[:incomplete, 0] = np.nan
    result = analyse(table_of(values), Recipe())
    assert len(result.rows) == used
    other = analyse(result.table, result.notices[0].remedy.applied_to(Recipe()))
    assert len(other.rows) == (100 if used == 80 else 79)


@pytest.mark.parametrize("rule", ["auto", "drop", "mean", "iterative"])
def test_a_row_with_no_values_is_always_left_out(rule):
    values = with_holes(correlated(30, 4), 0.05)
    values[3] = np.nan
    assert 3 not in analyse(table_of(values), Recipe(missing=rule)).rows


@pytest.mark.parametrize("shape", [(200, 12), (40, 600), (12_000, 12)])
def test_iterative_filling_finds_the_rank_and_recovers_hidden_cells(shape):
    truth = correlated(*shape, rank=3, noise=0.2)
    holed = with_holes(truth, 0.15)
    result, hidden = analyse(table_of(holed), Recipe(components=1)), np.isnan(holed)
    assert 3 <= result.model.filler.rank <= 4
    assert (result.values - truth)[hidden].std() < truth.std() / 3
    assert (result.values[~hidden] == truth[~hidden]).all()
    assert ("sample" in str(result.notices[0])) == (shape[0] > 5000)


def test_on_noise_the_filling_stays_near_the_mean():
    holed = with_holes(np.random.default_rng(0).normal(size=(300, 8)), 0.2)
    assert analyse(table_of(holed), Recipe()).values[np.isnan(holed)].std() < 0.3


def test_new_rows_are_filled_with_the_models_own_constants():
    holed = with_holes(correlated(60, 6), 0.2)
    result = analyse(table_of(holed), Recipe())
    assert_allclose(apply(result.model, table_of(holed[:9])).scores(), result.scores()[:9])


def test_too_few_complete_rows_is_an_error_that_offers_to_fill():
    with pytest.raises(InputError, match="complete") as raised:
        analyse(table_of([[1, np.nan], [np.nan, 2], [3, 4]]), Recipe(missing="drop"))
    assert raised.value.remedy.recipe == {"missing": "iterative"}


def test_a_column_that_only_the_dropped_rows_varied_is_left_out():
    result = analyse(table_of([[1, 7, 2], [2, 7, 1], [4, 7, 5], [np.nan, 9, 3]]), Recipe(missing="drop"))
    assert result.model.features == ("x1", "x3")
    assert any("x2 is left out" in str(notice) for notice in result.notices)


def test_infinite_cells_count_as_missing():
    result = analyse(read_text("a,b\n1.5,2\n2,inf\n3,1\n4,8\n-Infinity,3\n7,1\n"), Recipe(missing="drop"))
    assert result.rows.tolist() == [0, 2, 3, 5]
    assert "2 infinite cells count as missing" in str(result.notices[1])
