import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.present.charts.camera import Camera
from engine.present.charts.colouring import plain
from engine.stats.pca.analysis import analyse
from engine.teach.steps.calculation import PcaCalculation
from engine.teach.steps.picture import CloudAnimation, partial_rotation, subspace_of
from engine.teach.steps.projection import LineProjection, direction, projected
from engine.teach.steps.scratch import Gaussian, points_of, restored, saved
from tests.support import FIVE_BY_THREE, correlated, table_of


def shown_of(values, dimensions=None, wanted=(), **fields):
    recipe = Recipe(**fields)
    return subspace_of(PcaCalculation(analyse(table_of(values), recipe), recipe), wanted, dimensions)


@pytest.mark.parametrize("scaling", ["zscore", "center", "unit"])
@pytest.mark.parametrize("values", [FIVE_BY_THREE, FIVE_BY_THREE[:, :2] * [1000, 1]])
def test_with_two_or_three_variables_the_picture_is_the_tables(values, scaling):
    subspace = shown_of(values, scaling=scaling, flipped=(0,))
    scene, calc = CloudAnimation(subspace), subspace.calc
    tables = {
        "data": "data",
        "centre": "centred",
        "scale": "scaled",
        "rotate": "scores",
        "reconstruct": "rebuilt",
    }
    for step, key in tables.items():
        state = scene.at(calc.steps.index(step))
        expected = [[calc.tables[key].value(i, j) for i in range(5)] for j in range(values.shape[1])]
        np.testing.assert_allclose(state.points * state.units[:, None], expected, atol=1e-9)
    eigen, kept = (scene.at(calc.steps.index(step)) for step in ("eigen", "keep"))
    np.testing.assert_allclose(np.linalg.norm(eigen.axes * eigen.units, axis=0) ** 2, calc.model.eigenvalues)
    np.testing.assert_allclose(kept.points[1:], 0, atol=1e-12)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_points_never_jump_or_leave_the_view(dimensions):
    scene, camera, last = CloudAnimation(shown_of(correlated(30, 5) + 3, dimensions)), Camera(), None
    for position in np.linspace(0, 7, 701):
        state = scene.at(position)
        low, high = np.array(state.cloud(scene.sample, plain(30)).extent(camera)).T[:, :, None]
        places = (camera.flatten(state.points) - low) / (high - low)
        assert places.min() > -0.03 and places.max() < 1.03
        assert last is None or np.abs(places - last).max() < 0.08
        last = places


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 3), st.integers(0, 1000))
def test_the_turn_is_rigid_and_ends_on_the_axes(size, seed):
    axes = ortho_group.rvs(size, random_state=seed)
    np.testing.assert_allclose(
        [partial_rotation(axes, 0), partial_rotation(axes, 1)], [np.eye(size), axes.T], atol=1e-9
    )
    np.testing.assert_allclose(
        partial_rotation(axes, 0.4) @ partial_rotation(axes, 0.4).T, np.eye(size), atol=1e-9
    )


def test_with_more_variables_the_picture_says_what_it_shows():
    values = correlated(30, 5)
    subspace = shown_of(values, 2, (4, 2))
    assert "2 of 5" in subspace.caption() and subspace.component_names == ["PC1′", "PC2′"]
    np.testing.assert_allclose(subspace.covariance, np.corrcoef(values[:, [3, 1]].T))
    request = subspace.request(rotation=True)
    np.testing.assert_allclose(
        np.cov(request.matrix @ request.points), np.diag(subspace.eigenvalues), atol=1e-12
    )


@pytest.mark.parametrize("flipped", [(), (1,)])
def test_the_matrix_page_gets_a_true_rotation_whatever_the_signs(flipped):
    assert np.linalg.det(shown_of(FIVE_BY_THREE, flipped=flipped).request(True).matrix) == pytest.approx(1)


def test_the_largest_variance_and_the_smallest_error_meet_at_pc1():
    subspace = shown_of(correlated(50, 2), scaling="center")
    projection, points, angles = (
        LineProjection(subspace),
        subspace.scaled(slice(None)),
        np.arange(0, 180, 0.01),
    )
    error = np.square(points - projected(points, 25)).sum() / 49
    assert projection.at(25) == pytest.approx(((direction(25) @ points).var(ddof=1), error))
    variances, errors = projection.curves(angles)
    assert angles[[variances.argmax(), errors.argmin()]] == pytest.approx([projection.best] * 2, abs=0.01)
    assert abs(direction(projection.best) @ subspace.calc.model.weights[:, 0]) == pytest.approx(1)


def test_a_round_cloud_has_no_best_line():
    assert "eigenvalues are equal" in LineProjection(
        shown_of(np.array([[1.5, 0], [-1.5, 0], [0, 1.5], [0, -1.5]]))
    ).verdict(10)


def test_a_gaussian_cloud_follows_its_mean_covariance_and_seed():
    gaussian = Gaussian((5.0, -2.0), ((4.0, -1.5), (-1.5, 1.0)), 2000, 3)
    points = points_of(gaussian.table())
    np.testing.assert_allclose(points.mean(axis=1), gaussian.mean, atol=0.15)
    np.testing.assert_allclose(np.cov(points), gaussian.covariance, rtol=0.1)
    np.testing.assert_array_equal(points_of(restored(saved(gaussian.table()))), points)


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        (((1, 2), (2, 1)), "negative eigenvalue −1"),
        (((1, 0.5), (0, 1)), "symmetric"),
        (((0, 0), (0, 0)), "above zero"),
    ],
)
def test_what_is_no_covariance_is_refused_with_the_reason(matrix, words):
    with pytest.raises(InputError, match=words):
        Gaussian(covariance=matrix).table()
