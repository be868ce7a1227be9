import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.engine.teach.matrices.matrices import (
    gaussian,
    generators,
    matrices,
    rotations,
    scene,
    sizes,
    small,
)

modes = st.sampled_from(["direct", "svd", "eigen"])
TIMES = np.linspace(0, 1, 61)


def frames(path, times=TIMES):
    return np.array([path.at(time) for time in times])


@settings(max_examples=200)
@given(matrices | rotations, modes)
@example(np.zeros((3, 3)), "svd")
@example(-np.eye(3), "eigen")
@example(-np.eye(2), "eigen")
def test_every_path_starts_at_the_identity_ends_at_the_matrix_and_is_continuous(matrix, mode):
    path = scene(matrix, mode=mode).path
    assert_array_equal(path.at(0), np.eye(len(matrix)))
    assert_array_equal(path.at(1), matrix)
    # The ends and the joins are where a jump could hide.
    times = np.concatenate([np.linspace(0, 1, len(path.stages) + 1), TIMES[::7]])
    assert_allclose(frames(path, times - 1e-10), frames(path, times + 1e-10), atol=1e-5)


@given(rotations, st.sampled_from([1, 0.25, 3]))
@example(np.array([[0.0, 1], [-1, 0]]), 1)
@example(-np.eye(2), 1)
@example(np.diag([-1.0, -1, 1]), 2)
def test_rotations_and_their_multiples_turn_rigidly_and_scale_evenly(rotation, scale):
    moving = frames(scene(scale * rotation).path)
    singular = np.linalg.svd(moving, compute_uv=False)
    assert_allclose(singular, np.outer(1 + TIMES * (scale - 1), np.ones(len(rotation))))
    assert (np.linalg.det(moving) > 0).all()


def assert_on_their_lines(matrix, vectors):
    images = frames(scene(matrix).path) @ vectors
    assert_allclose(images, vectors * (images * vectors).sum(axis=1, keepdims=True), atol=1e-8)


@given(gaussian)
@example(np.diag([-1.0, -2]))
def test_the_eigenvectors_of_a_symmetric_matrix_stay_on_their_lines(matrix):
    assert_on_their_lines(matrix + matrix.T, np.linalg.eigh(matrix + matrix.T)[1])


@given(gaussian, generators)
def test_eigenvectors_stay_on_their_lines_when_all_eigenvalues_are_positive(basis, random):
    basis = basis / np.linalg.norm(basis, axis=0)
    assert_on_their_lines(basis * random.uniform(0.1, 4, len(basis)) @ np.linalg.inv(basis), basis)


@settings(max_examples=200)
@given(matrices)
@example(np.array([[-1.0, 1], [0, -1]]))
@example(np.array([[-1.0, 5], [0, -2]]))
def test_a_positive_determinant_stays_positive_unless_the_matrix_is_symmetric(matrix):
    determinant = np.linalg.det(matrix)
    if determinant < 0:
        matrix = matrix[::-1]
    if abs(determinant) > 1e-9 and (matrix != matrix.T).any():
        path = scene(matrix).path
        assert (np.linalg.det(frames(path)) > 0).all() and not path.collapses


@settings(max_examples=200)
@given(matrices, modes)
def test_every_collapse_is_listed_and_every_one_listed_is_real(matrix, mode):
    shown = scene(matrix, mode=mode)
    path = shown.path
    for collapse in path.collapses:
        assert np.linalg.matrix_rank(path.at(collapse.time), tol=1e-9) == collapse.rank < len(matrix)
        assert collapse.time in shown.timeline.stops and shown.determinant_at(collapse.time) == 0
    signs = np.sign(np.linalg.det(frames(path)).round(12))
    for start, end, before, after in zip(TIMES, TIMES[1:], signs, signs[1:], strict=False):
        if before != after:
            assert any(start - 0.01 <= collapse.time <= end + 0.01 for collapse in path.collapses)
    assert any(collapse.forced for collapse in path.collapses) == (np.linalg.det(matrix) < -1e-9)


@given(matrices)
@example(np.array([[2.0, 1], [1, -3]]))
@example(-np.eye(3))
@example(np.diag([1.0, -2, 3]))
def test_the_svd_has_no_negative_singular_value_and_any_reflection_in_u(matrix):
    first, stretch, last = (stage.move.at(1) for stage in scene(matrix, mode="svd").path.stages)
    assert_allclose(last @ stretch @ first, matrix, atol=1e-12)
    assert_allclose(stretch, np.diag(np.linalg.svd(matrix, compute_uv=False)), atol=1e-12)
    for rotation in (first, last):
        assert_allclose(rotation.T @ rotation, np.eye(len(matrix)), atol=1e-12)
    assert np.linalg.det(first) > 0
    assert (np.linalg.det(last) < 0) == (np.linalg.det(matrix) < -1e-9)


@given(gaussian)
def test_the_eigendecomposition_plays_as_there_a_stretch_and_back(matrix):
    there, middle, back = (stage.move.at(1) for stage in scene(matrix, mode="eigen").path.stages)
    assert_allclose(back @ there, np.eye(len(matrix)), atol=1e-9)
    assert_allclose(back @ middle @ there, matrix, atol=1e-9)
    if np.isreal(np.linalg.eigvals(matrix)).all():
        assert_array_equal(middle, np.diag(middle.diagonal()))


def test_a_defective_matrix_says_why_it_has_no_eigendecomposition():
    shown = scene([[1, 1], [0, 1]], mode="eigen")
    assert shown.mode == "direct" and "defective" in str(shown.fallback)


def test_a_product_plays_from_right_to_left():
    shear, rotation = np.array([[1, 1], [0, 1]]), np.array([[0, -1], [1, 0]])
    shown = scene(shear, expression="A B")
    assert_allclose(shown.path.at(0.5), rotation, atol=1e-15)
    assert_array_equal(shown.matrix, shear @ rotation)
    assert shown.swapped[0] == "B A" and shown.order_matters
    assert_array_equal(shown.swapped[1], rotation @ shear)
    assert not scene(2 * np.eye(2), expression="AB").order_matters


@given(small, modes)
def test_the_timeline_only_goes_forward_and_rests_at_every_stop(matrix, mode):
    timeline = scene(matrix, mode=mode).timeline
    times = [timeline.time_at(second) for second in np.arange(0, timeline.duration, 0.05)]
    assert times == sorted(times) and set(timeline.stops) <= set(times)
    assert timeline.time_at(timeline.seconds_at(0.41)) == pytest.approx(0.41)


@given(generators, sizes, st.floats(0, 1))
def test_the_singular_axes_are_the_axes_of_the_ellipse_in_every_frame(random, size, time):
    shown = scene(random.normal(size=(size, size)))
    axes, now = shown.axes_at(time), shown.path.at(time)
    assert_allclose(axes @ axes.T, now @ now.T, atol=1e-9)
    assert_allclose(np.triu(axes.T @ axes, 1), 0, atol=1e-7)
