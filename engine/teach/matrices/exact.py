"""Small matrices in rational arithmetic, so that 0.1 + 0.2 is 0.3 and a zero determinant is zero."""

from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Matrix

# An array of Fractions.
Rational = NDArray[Any]
EPSILON = float(np.finfo(float).eps)
# How far, as a share of the largest entry, rounding may have moved the entries of an inexact matrix.
ROUNDING = 64 * EPSILON
# Relative sizes: the rounding error of a few matrix operations, and a difference too small to be drawn.
TOLERANCE, NEGLIGIBLE = 1e-12, 1e-9
LARGEST_DENOMINATOR = 10_000
# Above this, simple fractions lie so close together that one would fit any float by chance.
LARGEST_FRACTION = 1e4


def as_fraction(value: float) -> Fraction | None:
    """Return the short decimal or simple fraction that a float represents, or None."""
    if float(short := f"{value:.12g}") == value or (value.is_integer() and abs(value) < 2**53):
        return Fraction(short) if float(short) == value else Fraction(value)
    simple = Fraction(value).limit_denominator(LARGEST_DENOMINATOR)
    close = abs(float(simple) - value) <= 2 * EPSILON * abs(value)
    return simple if close and abs(value) < LARGEST_FRACTION else None


def rational(matrix: Matrix) -> tuple[Rational, float]:
    """Return the matrix as fractions, and a bound on the rounding error of its entries: 0 if exact."""
    values = matrix.ravel().tolist()
    found = [as_fraction(value) for value in values]
    entries = [
        Fraction(value) if entry is None else entry for value, entry in zip(values, found, strict=True)
    ]
    noise = ROUNDING * max(map(abs, values)) if None in found else 0.0
    return np.array(entries, object).reshape(matrix.shape), noise


def rounded(matrix: Rational) -> Matrix:
    return np.asarray(matrix, np.float64)


def determinant(matrix: Rational) -> Fraction:
    rows = matrix.tolist()
    if len(rows) == 1:
        return Fraction(rows[0][0])
    if len(rows) == 2:
        (a, b), (c, d) = rows
        return Fraction(a * d - b * c)
    (a, b, c), (d, e, f), (g, h, i) = rows
    return Fraction(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))


def minors(matrix: Rational, order: int) -> Rational:
    """Return the determinant of each choice of `order` rows and columns."""
    choices = [list(choice) for choice in combinations(range(len(matrix)), order)]
    return np.array(
        [[determinant(matrix[rows][:, columns]) for columns in choices] for rows in choices], object
    )


def adjugate(matrix: Rational) -> Rational:
    size = len(matrix)
    signs = np.array([[(-1) ** (row + column) for column in range(size)] for row in range(size)], object)
    return np.array(signs * minors(matrix, size - 1)[::-1, ::-1].T, object)


def rank(matrix: Rational, noise: float) -> int:
    """Return the exact rank or, with noise, the number of singular values above it."""
    if noise:
        return int(np.linalg.matrix_rank(rounded(matrix), tol=noise))
    return next((order for order in range(len(matrix), 0, -1) if any(minors(matrix, order).flat)), 0)


def inverse(matrix: Matrix) -> Matrix | None:
    entries, noise = rational(matrix)
    return rounded(adjugate(entries) / determinant(entries)) if rank(entries, noise) == len(matrix) else None


def product(left: Matrix, right: Matrix) -> Matrix:
    return _combine(np.matmul, left, right)


def total(left: Matrix, right: Matrix) -> Matrix:
    return _combine(np.add, left, right)


def _combine(operation: np.ufunc, left: Matrix, right: Matrix) -> Matrix:
    """An entry that is only the rounding error of its terms becomes zero, as off the diagonal of A A⁻¹."""
    (first, first_noise), (second, second_noise) = rational(left), rational(right)
    result = rounded(operation(first, second))
    noise = ROUNDING * operation(np.abs(left), np.abs(right))
    return np.where(np.abs(result) <= noise, 0.0, result) if first_noise or second_noise else result
