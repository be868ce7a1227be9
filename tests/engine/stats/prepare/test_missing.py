import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.progress import no_progress
from engine.core.recipe import Recipe
from engine.io.project.file import Project
from engine.io.reader import read_table
from engine.present.pca.biplot import score_cloud
from engine.present.script import pca_script
from engine.stats.pca.analysis import analyse, apply
from engine.stats.pca.factors import adequacy
from engine.stats.prepare.imputation import possible_range
from engine.stats.project import with_upgrade_notice
from tests.engine.stats.methods.cases import plan_of, run, with_target
from tests.support import correlated, read_text, shared, steps, table_of, with_gaps

LINE = "a,b\n1,2\n2,4\n3,6\n4,8\n5,\n"


def with_holes(values, share):
    """No row is over half empty, so all are used."""
    holes = np.random.default_rng(5).random(values.shape) < share
    return np.where(holes & (holes.mean(axis=1, keepdims=True) <= 0.5), np.nan, values)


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
    assert 3 <= result.model.pipeline.imputer.rank <= 4
    assert (result.values - truth)[hidden].std() < truth.std() / 3
    assert (result.values[~hidden] == truth[~hidden]).all()
    assert ("sample" in str(result.notices[0])) == (shape[0] > 5000)


def test_on_noise_cross_validation_chooses_the_mean():
    holed = with_holes(np.random.default_rng(0).normal(size=(300, 8)), 0.2)
    result = analyse(table_of(holed), Recipe())
    assert result.model.pipeline.imputer.rank == 0 and "predicts it no better" in str(result.notices[0])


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


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([0.2, 0.7, 0.95], [0, 1]),
        ([-0.9, 0.3, 0.5], [-1, 1]),
        ([3.5, 60, 99.1], [0, 100]),
        ([12, 900, 4e6], [0, np.inf]),
        ([-800, -3.5, -12], [-np.inf, 0]),
        ([-800, 3.5, 12], [-np.inf, np.inf]),
        ([1, 3, np.nan, 5], [1, 5]),
        ([20, 255, 130, 255], [0, 255]),
    ],
)
def test_the_possible_range_of_a_column(column, expected):
    assert possible_range(np.array(column, float)[:, None])[:, 0].tolist() == expected


def saturating():
    """A percentage, a share and a rating, missing where the columns that they follow are extreme."""
    random = np.random.default_rng(0)
    level = random.normal(size=(200, 1))
    level[:2] = [[6], [-6]]
    values = level + 0.2 * random.normal(size=(200, 6))
    values[:, :3] = [100, 1, 4] / (1 + np.exp(-2 * values[:, :3]))
    values[:, 2] = values[:, 2].round() + 1
    values[:2, :3] = np.nan
    return values


@pytest.mark.parametrize("log", [False, True])
def test_filled_cells_stay_possible_in_fitted_rows_new_rows_and_the_script(log, tmp_path, monkeypatch):
    values = saturating() + np.repeat([0, 20], 3)
    recipe = Recipe(missing="iterative", steps=steps("log") * log)
    result = analyse(table_of(values), recipe)
    for placed in result, apply(result.model, table_of(values[:2])):
        assert placed.values[0, :3].tolist() == [100, 1, 5]
        assert (placed.values[1, :3] >= [0, 0, 1]).all()
    for path, write in pca_script(result, recipe).writers(tmp_path).items():
        write(path, lambda share: None)
    monkeypatch.chdir(tmp_path)
    assert_allclose(runpy.run_path("analysis.py")["scores"], result.scores(), atol=1e-8)


def test_filled_cells_stay_possible_in_every_fold():
    values = saturating()
    view = run(
        with_target(values, np.random.default_rng(1).normal(size=200)), "pls", Recipe(missing="iterative")
    )
    filled = np.array([fold.training.x.inputs[:2, :3] for fold, _ in plan_of(view).folds(no_progress)])
    assert filled.min(axis=(0, 1)).tolist() == [0, 0, 1] and filled.max(axis=(0, 1)).tolist() == [100, 1, 5]


def test_an_exact_relation_extrapolates_beyond_the_possible_range():
    table = read_text("a,b\n1,15\n2,30\n3,45\n4,60\n5,75\n6,90\n-1,\n8,\n")
    assert_allclose(analyse(table, Recipe()).values[-2:, 1], [-15, 120], atol=1e-3)


def test_rows_over_half_empty_are_left_out_and_heavily_filled_ones_are_marked():
    values = correlated(40, 8)
    for row, gaps in enumerate([5, 4, 2, 1]):
        values[row, :gaps] = np.nan
    result = analyse(table_of(values), Recipe(missing="iterative"))
    for placed in result, apply(result.model, result.table):
        assert placed.rows[0] == 1 and "1 row over half empty left out" in " ".join(map(str, placed.notices))
    cloud = score_cloud(result, [0, 1], None)
    assert cloud.rows[cloud.ringed].tolist() == [1, 2] and cloud.keys[0][0] == "ring"


def test_no_country_is_given_an_impossible_value():
    table = read_table(shared("real/world-data-2023.csv"))
    result = analyse(table, Recipe())
    assert "Monaco" not in table.columns[0].texts(result.rows)
    lows = np.array([table.by_id[key].low for key in result.model.feature_ids])
    assert (result.values[:, lows >= 0] >= 0).all()


def test_the_filling_of_a_large_table_converges():
    holed = with_holes(500 + correlated(5000, 40, rank=8), 0.45)
    result = analyse(table_of(holed), Recipe())
    # Converged fills are a fixed point: a PCA of the filled table gives back the model that they came from.
    imputer, values = result.model.pipeline.imputer, result.values
    assert_allclose(imputer.mean, values.mean(axis=0), atol=1e-5)
    assert_allclose(imputer.spread, values.std(axis=0), rtol=1e-5)


@pytest.mark.parametrize(("share", "together"), [(0.2, False), (0.45, False), (0.45, True)])
def test_with_gaps_bartlett_and_kmo_find_signal_and_not_noise(share, together):
    found = []
    for seed in range(41):
        random = np.random.default_rng(seed)
        values = random.normal(size=(200, 8)) + (seed == 0) * random.normal(size=(200, 1))
        if together:
            values[random.random(200) < share, :4] = np.nan
        found.append(
            adequacy(
                analyse(table_of(values if together else with_gaps(values, share, random)), Recipe()),
                Recipe(),
            )
        )
    assert found[0].p_value < 1e-6 and found[0].kmo > 0.7
    assert sum(each.p_value < 0.05 for each in found[1:]) <= 5 and max(each.kmo for each in found[1:]) < 0.6


@pytest.mark.parametrize(
    ("values", "rule", "why"),
    [
        (saturating(), "iterative", "stay within"),
        (with_holes(correlated(300, 8, rank=0), 0.05), "auto", "with the mean"),
        (np.vstack([correlated(30, 3), [1, np.nan, np.nan]]), "mean", "half empty"),
        (np.vstack([correlated(30, 3), [1, np.nan, np.nan]]), "auto", None),
        (with_holes(500 + correlated(60, 8), 0.05), "iterative", None),
    ],
)
def test_an_old_project_says_why_its_numbers_change_and_only_then(values, rule, why):
    project = Project(table_of(values), Recipe(missing=rule), format=1)
    notices = with_upgrade_notice(project).table.notices
    assert why in str(notices[0]) if why else not notices
