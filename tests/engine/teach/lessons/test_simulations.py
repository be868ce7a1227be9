import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import iqr

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.io.samples import load_sample
from engine.teach.lessons.descent import MOST_STEPS, RATES, TwoFeatureRegression, regression_of, steps_up_to
from engine.teach.lessons.distances import RandomPoints
from engine.teach.lessons.overfitting import errors_with_noise, nested_predictions, possible_targets
from tests.support import table_of, with_gaps

RANDOM = np.random.default_rng(0)
X = RANDOM.random((200, 2)) * [1, 100]
Y = X @ [4, 0.05] + RANDOM.normal(0, 0.3, 200)
REGRESSION = TwoFeatureRegression(("x1", "x2"), X, Y)


@pytest.mark.parametrize(("scaling", "rate"), [("center", 0.001), ("zscore", 0.1), ("minmax", 3)])
def test_the_closed_form_takes_the_same_steps_as_plain_gradient_descent(scaling, rate):
    spread = {"center": 1, "zscore": X.std(axis=0, ddof=1), "minmax": np.ptp(X, axis=0)}[scaling]
    x, y, path = (X - X.mean(axis=0)) / spread, Y - Y.mean(), [np.zeros(2)]
    for _ in range(25_000 if scaling == "center" else 100):
        path.append(path[-1] - rate * 2 * x.T @ (x @ path[-1] - y) / len(x))
    errors = ((np.array(path) @ x.T - y) ** 2).mean(axis=1)
    loss, steps = REGRESSION.loss(scaling), np.arange(len(path), dtype=float)
    np.testing.assert_allclose(loss.path(rate, steps).T, path, atol=1e-9)
    np.testing.assert_allclose(loss.errors(rate, steps), errors)
    assert loss.steps_needed(rate) == np.argmax(errors - loss.minimum <= 1e-3 * (errors[0] - loss.minimum))
    assert loss.condition == pytest.approx(np.linalg.cond(x) ** 2)
    on_contour = ((loss.contour(0.25).T @ x.T - y) ** 2).mean(axis=1)
    np.testing.assert_allclose(on_contour, loss.minimum + 0.25 * (errors[0] - loss.minimum))


@pytest.mark.parametrize(
    ("scaling", "ddof", "x"),
    [
        ("zscore", 0, X / X.std(axis=0)),
        ("robust", 1, X / iqr(X, axis=0)),
        ("pareto", 1, X / X.std(axis=0, ddof=1) ** 0.5),
        ("unit", 1, X / np.linalg.norm(X, axis=1, keepdims=True)),
    ],
)
def test_the_loss_is_that_of_the_scaling_in_use(scaling, ddof, x):
    np.testing.assert_allclose(
        REGRESSION.loss(scaling, ddof).curvatures, np.linalg.eigvalsh(2 * np.cov(x.T, ddof=0))
    )


@given(st.sampled_from(RATES), st.integers(0, MOST_STEPS))
def test_what_is_drawn_stays_finite_and_near_however_fast_it_diverges(rate, step):
    loss, steps = REGRESSION.loss("center"), steps_up_to(step)
    assert np.abs(loss.visible_path(rate, steps)).max() < 1000
    assert np.abs(np.log10(loss.errors_in_range(rate, steps))).max() < 10
    assert rate < loss.max_stable_rate or loss.steps_needed(rate) is None


def test_two_copies_of_one_feature_have_no_unique_minimum():
    table = table_of(np.column_stack([X[:, 0], 2 * X[:, 0], Y]))
    with pytest.raises(InputError, match="collinear"):
        regression_of(table, Recipe(), table.columns[2]).loss("center")


@pytest.mark.parametrize("dimensions", [1, 3, 20, 1000])
def test_distances_agree_with_scipy(dimensions):
    spread = RandomPoints(5)
    table = squareform(pdist(spread.points(dimensions).T))
    assert spread.farthest(dimensions) == pytest.approx(table.max(axis=1).mean())
    assert spread.nearest(dimensions) == pytest.approx(np.sort(table)[:, 1].mean())
    assert np.array_equal(spread.points(dimensions)[:1], spread.points(1))


def test_nested_predictions_are_those_of_least_squares_even_past_a_repeated_column():
    design, y = RANDOM.normal(size=(40, 8)), RANDOM.normal(size=(40, 2))
    design[:, 3] = design[:, 1]
    predicted = nested_predictions(design, y, 25)
    for count in range(1, 9):
        fit = np.linalg.lstsq(design[:25, :count], y[:25])[0]
        np.testing.assert_allclose(predicted[:, count - 1], design[:, :count] @ fit, atol=1e-9)


def test_the_errors_follow_the_theory_of_least_squares():
    x = RANDOM.normal(size=(5000, 2))
    table = table_of(np.column_stack([x, x[:, 0] + RANDOM.normal(size=5000)]))
    errors, columns = errors_with_noise(table, Recipe(), table.columns[2]), 2 + np.arange(70)
    assert errors.training[:70] == pytest.approx(0.5 * (99 - columns) / 100, rel=0.12)
    assert errors.held_out[:70] == pytest.approx(0.5 * 1.01 * 98 / (98 - columns), rel=0.12)


def test_the_errors_part_for_a_group_in_a_table_with_gaps():
    table = load_sample("penguins")
    target = possible_targets(table, Recipe())[0]
    errors = errors_with_noise(table, Recipe(), target)
    assert (target.name, errors.is_classification) == ("species", True)
    assert errors.training[-1] == 0 and errors.held_out[0] < 0.05 < 0.25 < errors.held_out[-1]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (RANDOM.random((10, 3)), "needs 20 complete rows"),
        (with_gaps(RANDOM.random((30, 20)), 0.3, RANDOM), "needs 20 complete rows"),
        (RANDOM.random((30, 1)), "no variable to predict"),
        (np.column_stack([np.ones(30), RANDOM.random(30)]), "must vary"),
    ],
)
def test_a_table_that_cannot_show_it_says_why(values, cause):
    table = table_of(values)
    with pytest.raises(InputError, match=cause):
        errors_with_noise(table, Recipe(), table.columns[0])
