"""Cells, pasted matrices and expressions."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from engine.core.notices import InputError
from engine.teach.matrices.cells import cells_of, read_matrix, read_vector, values_of
from engine.teach.matrices.expressions import evaluate_matrix, evaluate_number, format_product, multiplied
from tests.engine.teach.matrices.matrices import matrices

A, B, S = np.array([[2.0, 1], [1, -3]]), np.array([[0.0, -1], [1, 0]]), np.array([[1.0, 0], [2, 0]])
NAMED = {"A": A, "B": B, "S": S}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1/3", 1 / 3),
        ("sqrt(2)", 2**0.5),
        ("√2/2", 2**0.5 / 2),
        ("cos(30°)", 3**0.5 / 2),
        ("sin(180deg)", 0),
        ("2pi", 2 * np.pi),
        ("−1e−3", -0.001),
        ("-2^2", -4),
        ("10⁻²³", 1e-23),
        ("2^3^2", 512),
        ("0.1+0.2-0.3", 0),
    ],
)
def test_a_cell_takes_an_expression(text, value):
    assert evaluate_number(text) == pytest.approx(value, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A B", A @ B),
        ("BA", B @ A),
        ("A^-1", np.linalg.inv(A)),
        ("B^T", B.T),
        ("B'A", B.T @ A),
        ("A^3", A @ A @ A),
        ("A^0", np.eye(2)),
        ("A^12", np.linalg.matrix_power(A, 12)),
        ("(AB)^-2", np.linalg.matrix_power(A @ B, -2)),
        ("A - 2I", A - 2 * np.eye(2)),
        ("(A+B)/2 S", (A + B) / 2 @ S),
        ("B^1000000", np.eye(2)),
    ],
)
def test_expressions_agree_with_numpy(text, expected):
    assert_allclose(multiplied(evaluate_matrix(text, NAMED)), expected, atol=1e-14)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9^9^9", "too large"),
        ("A^999", "too large"),
        ("A^(9^9)", "whole number"),
        ("A^0.5", "whole number"),
        ("S^-1", "S is not invertible"),
        ("A/0", "divides by zero"),
        ("sqrt(-1) A", "not a real number"),
        ("A +", "missing"),
        ("A + 1", "Multiply it by I"),
        ("Q", "“Q” is not a known name"),
        ("__import__('os')", "not a known name"),
        ("A" * 201, "too long"),
        ("(" * 90 + "A" + ")" * 90, "nested"),
        ("", "is empty"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_matrix(text, NAMED)


@pytest.mark.parametrize(
    ("text", "name"), [("A^3 B", "A³ B"), ("A^-1*B^T", "A⁻¹ Bᵀ"), ("A^12", "A¹²"), ("(A-2I)B", "(A − 2I) B")]
)
def test_an_expression_is_named_as_on_a_blackboard(text, name):
    assert format_product(evaluate_matrix(text, NAMED)) == name


WORDS = [*"AABBSI+-*/^()' 23", "^-1", "^T", "^2", "⁴", "ᵀ", "0.5", "sqrt", "°", "1e30", "1e-3"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map("".join))
def test_an_expression_is_refused_or_else_its_name_reads_back_as_the_same_matrix(text):
    try:
        factors = evaluate_matrix(text, NAMED)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        again = multiplied(evaluate_matrix(format_product(factors), NAMED))
        assert_allclose(again, multiplied(factors), rtol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "0.5 1; 1 -3",
        "[0.5, 1; 1, -3]",
        "A = [1/2 1;\n     1 -3];",
        "A =\n\n    0.5000    1.0000\n    1.0000   -3.0000\n",
        "[[0.5, 1], [1, -3]]",
        "[[ 0.5  1. ]\n [ 1.  -3. ]]",
        "m = np.array([[0.5, 1],\n              [1, -3]], dtype=np.float64)",
        "{{1/2, 1}, {1, -3}}",
        "0.5\t1\r\n1\t-3\r\n",
        "0,5\t1\n1\t−3",
        "0,500\t1,000\n1,000\t-3,000",
        "0,5;1\n1;-3",
        "0.5,1\n1,-3",
        "1 / 2 1; 1 1 - 4",
    ],
)
def test_a_matrix_is_read_as_other_programs_write_it(text):
    assert_array_equal(values_of(read_matrix(text)), [[0.5, 1], [1, -3]])


def test_thousands_marks_are_read_where_they_can_mean_nothing_else():
    assert values_of(read_matrix("1,234.5\t1,000,000\n0\t1"))[0].tolist() == [1234.5, 1e6]
    assert values_of(read_matrix("1.234,5\t1\n0\t1"))[0, 0] == 1234.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3; 4 5 6", "2×2 or 3×3"),
        ("0,5 -1; 1 -0,5", "2×2 or 3×3"),
        ("[1 2; 3 4]'", "nothing outside"),
        ("1/2 * [1 1; 1 -1]", "nothing outside"),
        ("np.array([[1, 2], [3, 4]]).T", "nothing outside"),
        ("[2*[1, 2], [3, 4]]", "nothing outside"),
        ("1,000\t2\n3\t4", "could be 1000 or 1.000"),
        ("nan 1; 1 1", "nan"),
        ("1 " * 5000, "2×2 or 3×3"),
    ],
)
def test_a_paste_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(text)


@given(matrices, st.sampled_from([1, 1 / 3, 1e-6, 1e9]))
def test_cells_keep_every_digit(matrix, scale):
    assert_allclose(values_of(cells_of(matrix * scale)), matrix * scale, rtol=5e-16)


@settings(max_examples=300)
@given(st.text("12 \t\n,;.[]-()e", max_size=14))
def test_any_text_gives_a_square_matrix_or_a_message(text):
    with suppress(InputError):
        assert values_of(read_matrix(text)).shape in ((2, 2), (3, 3))


@pytest.mark.parametrize("text", ["3, -4", "(3, -4)", "[3 -4]", "6/2; -sqrt(16)"])
def test_a_vector_is_read(text):
    assert read_vector(text, 2) == (3, -4)
