import numpy as np
import pytest
from sklearn.preprocessing import RobustScaler

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.io.samples import load_sample
from engine.present.formula import parse, plain
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.comparison import COMPARED, ScalingComparison, dominant, units_verdict
from engine.teach.conventions.distributions import (
    LEVELS,
    constants_table,
    five_number_summary,
    scaled_variable,
    scaling_formula,
)
from engine.teach.conventions.presets import PRESETS, reported
from tests.formulas import worked_out
from tests.support import FIVE_BY_THREE, correlated, steps, table_of


def trials(table):
    comparison = ScalingComparison(table, Recipe())
    return {scaling: comparison.fitted(scaling, "auto", Stages()) for scaling in COMPARED}


def test_pc1_of_the_worked_example_under_the_three_scalings():
    shares = [f"{fitted.model.explained[0]:.2%}" for fitted in trials(table_of(FIVE_BY_THREE)).values()]
    assert shares == ["95.32%", "91.99%", "92.20%"]


def test_signs_are_aligned_and_a_mirrored_axis_says_so():
    mirrored = 0
    for seed in range(8):
        table = table_of(correlated(40, 5, seed=seed) * [1, 30, 2, 0.1, 5])
        found = trials(table)
        for scaling, fitted in found.items():
            assert ((fitted.cloud.points * found["zscore"].cloud.points).sum(axis=1) > 0).all()
            signs = [-1 if title.startswith("−") else 1 for title in fitted.cloud.axis_titles]
            np.testing.assert_allclose(
                fitted.cloud.points.T * signs, analyse(table, Recipe(scaling=scaling)).scores([0, 1])
            )
            mirrored += signs.count(-1)
    assert mirrored


@pytest.mark.parametrize(
    ("sample", "words"),
    [
        ("wine", "proline dominates"),
        ("penguins", "body_mass_g dominates"),
        ("five-by-three", "No variable"),
        ("digits", "No variable"),
    ],
)
def test_a_variable_that_dominates_through_its_units_is_named(sample, words):
    assert units_verdict(trials(load_sample(sample))["center"].model)[1].startswith(words)


def test_two_variables_can_dominate_together_but_one_alone_cannot():
    assert dominant(np.array([0.01, 0.3, 0.01, 0.67, 0.01])) == [3, 1]
    assert dominant(np.array([1.0])) == []


def test_a_scaling_that_cannot_apply_leaves_the_others_standing():
    values = np.column_stack([correlated(20, 2), np.arange(20) == 3])
    recipe = Recipe(roles=dict.fromkeys((1, 2, 3), Role.VARIABLE))
    comparison, stages = ScalingComparison(table_of(values, ["a", "b", "rare"]), recipe), Stages()
    with pytest.raises(InputError, match="rare"):
        comparison.fitted("robust", "auto", stages)
    assert comparison.fitted("zscore", "auto", stages).model.rank == 3


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("scaling", SCALINGS)
def test_boxes_and_the_worked_formula_match_the_scaled_values(scaling, log):
    values, recipe = np.exp(correlated(22, 3)) + 1, Recipe(scaling=scaling, steps=steps("log") * log)
    result = analyse(table_of(values), recipe)
    scaled, boxes = result.model.scaler.scaled(result.inputs), five_number_summary(result)
    np.testing.assert_allclose(boxes.before, np.quantile(values, LEVELS, axis=0))
    np.testing.assert_allclose(boxes.after, np.quantile(scaled, LEVELS, axis=0), atol=1e-12)
    *_, sum_, answer = plain(parse(scaled_variable(result, recipe, 1, np.zeros(22, bool)).formula)).split(
        " = "
    )
    assert worked_out(sum_) == pytest.approx(scaled[0, 1], abs=2e-3)
    assert worked_out(answer) == pytest.approx(scaled[0, 1], abs=1e-4)
    assert ("x" in plain(parse(scaling_formula(recipe))).replace("max", "").split(";")[-1]) != log


def test_scaling_a_column_leaves_the_shape_of_its_histogram():
    change = scaled_variable(analyse(load_sample("iris"), Recipe()), Recipe(), 1, np.zeros(150, bool))
    assert change.after.counts.tolist() == change.before.counts.tolist()
    assert change.after.edges[0] == pytest.approx((2 - 3.0573) / 0.4359, abs=1e-3)


def test_the_constants_are_those_of_scikit_learn():
    values, recipe = correlated(22, 3), Recipe(scaling="robust")
    columns, other = dict(constants_table(analyse(table_of(values), recipe), recipe).columns), RobustScaler()
    np.testing.assert_allclose(columns["Then centred by"], other.fit_transform(values).mean(axis=0))
    np.testing.assert_allclose(
        [columns["Median"], columns["Interquartile range"]], [other.center_, other.scale_]
    )


def test_each_tool_reports_its_own_loadings_and_scores():
    def figures(tool, part):
        recipe = PRESETS[tool].applied_to(Recipe())
        return reported(analyse(table_of(FIVE_BY_THREE), recipe), recipe, part, tool).columns[1][1]

    assert np.square(figures("prcomp", "loadings")).sum() == pytest.approx(1)
    assert np.square(figures("spss", "loadings")).sum() == pytest.approx(2.75962684)
    assert figures("spss", "scores").var(ddof=1) == pytest.approx(1)
    assert figures("eigenlab", "scores").var(ddof=1) == pytest.approx(2.75962684)
