from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.teach.matrices.formatting import exact_roots, format_polynomial
from engine.teach.matrices.spectrum import spectrum_of
from tests.engine.teach.matrices.matrices import gaussian, generators, matrices, rotations

# Jordan forms, and each one's real eigenvalues with their multiplicities and dimensions.
FORMS = [
    ([[2, 1], [0, 2]], [(2, 2, 1)]),
    ([[2, 0], [0, 2]], [(2, 2, 2)]),
    ([[0, 1], [0, 0]], [(0, 2, 1)]),
    ([[2, 1, 0], [0, 2, 1], [0, 0, 2]], [(2, 3, 1)]),
    ([[2, 1, 0], [0, 2, 0], [0, 0, 2]], [(2, 3, 2)]),
    ([[2, 1, 0], [0, 2, 0], [0, 0, -1]], [(2, 2, 1), (-1, 1, 1)]),
    ([[3, 0, 0], [0, 1, 0], [0, 0, 1]], [(3, 1, 1), (1, 2, 2)]),
    ([[1, 0, 0], [0, 0, 0], [0, 0, 0]], [(1, 1, 1), (0, 2, 2)]),
]


def structure(matrix):
    spaces = spectrum_of(np.array(matrix, float)).spaces
    return [(round(space.value, 9), space.multiplicity, space.dimension) for space in spaces]


@pytest.mark.parametrize(
    ("matrix", "line"),
    [([[5, -1], [9, -1]], (1, 3)), ([[3, 1], [-1, 1]], (1, -1)), ([[2, 1], [0, 2]], (1, 0))],
)
def test_a_double_root_that_floating_point_splits_has_one_eigenline(matrix, line):
    spectrum = spectrum_of(np.array(matrix, float))
    assert structure(matrix) == [(2, 2, 1)] and spectrum.defective and spectrum.complex_pair is None
    assert_allclose(spectrum.spaces[0].basis[:, 0], line / np.linalg.norm(line))


def test_a_complex_pair_has_no_real_eigenvector():
    spectrum = spectrum_of(np.array([[1.0, 1], [-1, 1]]))
    assert spectrum.spaces == () and spectrum.complex_pair.value == 1 + 1j


def test_every_small_integer_matrix_of_the_plane_is_classified_by_its_discriminant():
    for a, b, c, d in product(range(-2, 3), repeat=4):
        discriminant = (a - d) ** 2 + 4 * b * c
        double = [(2, 2 if b == c == 0 else 1)]
        expected = [] if discriminant < 0 else [(1, 1), (1, 1)] if discriminant else double
        assert [found[1:] for found in structure([[a, b], [c, d]])] == expected


@settings(max_examples=150)
@given(st.sampled_from(FORMS), generators, st.sampled_from([1, 10]))
def test_a_jordan_form_is_recognised_in_any_whole_number_basis_and_in_tenths(form, random, divisor):
    jordan, expected = form
    lower, upper = (random.integers(-2, 3, np.shape(jordan)) for _ in range(2))
    basis = (np.tril(lower, -1) + np.eye(len(jordan))) @ (np.triu(upper, 1) + np.eye(len(jordan)))
    matrix = (basis @ jordan @ np.linalg.inv(basis)).round() / divisor
    assert structure(matrix) == [(value / divisor, *rest) for value, *rest in expected]


@settings(max_examples=150)
@given(st.sampled_from(FORMS), generators)
def test_a_jordan_form_is_recognised_after_a_rotation_has_rounded_it(form, random):
    jordan, expected = form
    rotation = np.linalg.qr(random.normal(size=np.shape(jordan)))[0]
    assert structure(rotation @ jordan @ rotation.T) == expected


def test_roots_that_are_close_but_different_are_kept_apart():
    assert len(spectrum_of(np.array([[1, 1], [0, 1.000000001]])).spaces) == 2
    assert spectrum_of(np.array([[1, 1], [-1e-20, 1]])).complex_pair.value == pytest.approx(
        1 + 1e-10j, abs=1e-20
    )
    assert spectrum_of(np.diag([1e9, 1e-9])).rank == 2


@given(gaussian)
def test_eigenvectors_are_the_columns_that_numpy_returns(matrix):
    spectrum, (values, vectors) = spectrum_of(matrix), np.linalg.eig(matrix)
    assert_allclose(np.sort_complex(spectrum.roots), np.sort_complex(values), atol=1e-10)
    for space in spectrum.spaces:
        assert abs(vectors[:, np.abs(values - space.value).argmin()] @ space.basis[:, 0]) == pytest.approx(1)


@settings(max_examples=200)
@given(matrices | rotations, st.sampled_from([1, 1e-6, 1e9]))
def test_the_facts_satisfy_their_definitions_at_any_scale(matrix, scale):
    spectrum = spectrum_of(matrix * scale)
    assert len(spectrum.roots) == len(matrix) and spectrum.rank == np.linalg.matrix_rank(matrix)
    assert_allclose(spectrum.polynomial / scale ** np.arange(len(matrix) + 1.0), np.poly(matrix), atol=1e-9)
    for value, _, basis in spectrum.spaces:
        assert_allclose(matrix @ basis, value / scale * basis, atol=1e-9)
    if spectrum.complex_pair:
        vector = spectrum.complex_pair.basis @ [1, -1j]
        assert_allclose(matrix @ vector, spectrum.complex_pair.value / scale * vector, atol=1e-9)


@given(matrices)
def test_the_graph_of_the_polynomial_is_that_of_the_determinant(matrix):
    (places, values), height = spectrum_of(matrix).polynomial_curve()
    assert_allclose(values, np.linalg.det(places[:, None, None] * np.eye(len(matrix)) - matrix), atol=1e-8)
    assert places[0] < 0 < places[-1] and height > 0


@pytest.mark.parametrize(
    ("matrix", "roots", "polynomial"),
    [
        ([[2, 1], [1, -3]], "(−1 ± √29)/2", "λ² + λ − 7"),
        ([[1, 1], [1, 0]], "(1 ± √5)/2", "λ² − λ − 1"),
        ([[1, 1], [-1, 1]], "1 ± i", "λ² − 2λ + 2"),
        ([[0, 2], [1, 0]], "±√2", "λ² − 2"),
        ([[1 / 3, 0], [0, 2]], "2, 1/3", "λ² − (7/3)λ + 2/3"),
        ([[3**0.5 / 2, -0.5], [0.5, 3**0.5 / 2]], "(√3 ± i)/2", "λ² − 1.732λ + 1"),
        ([[np.pi, 1], [1, 0]], "", "λ² − 3.142λ − 1"),
    ],
)
def test_exact_forms(matrix, roots, polynomial):
    matrix = np.array(matrix, float)
    assert (exact_roots(matrix), format_polynomial(spectrum_of(matrix).polynomial)) == (roots, polynomial)
