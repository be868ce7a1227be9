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
LARGEST_DENOMINATOR = 10_000


def meant(value: float) -> Fraction | None:
    """Return the short decimal or simple fraction that a float stands for, if it stands for one."""
    if float(short := f"{value:.12g}") == value or (value.is_integer() and abs(value) < 2**53):
        return Fraction(short) if float(short) == value else Fraction(value)
    simple = Fraction(value).limit_denominator(LARGEST_DENOMINATOR)
    # Among large numbers, simple fractions lie so close together that one would fit by chance.
    return simple if abs(value) < 1e4 and abs(float(simple) - value) <= 2 * EPSILON * abs(value) else None


def rational(matrix: Matrix) -> tuple[Rational, float]:
    """Return the matrix as fractions, and how far each may be from what was meant: 0 if it is exact."""
    values = matrix.ravel().tolist()
    found = [meant(value) for value in values]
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
    """With noise, count the singular values that it cannot account for."""
    if noise:
        return int(np.linalg.matrix_rank(rounded(matrix), tol=noise))
    return next((order for order in range(len(matrix), 0, -1) if any(minors(matrix, order).flat)), 0)


def inverse(matrix: Matrix) -> Matrix | None:
    entries, noise = rational(matrix)
    return rounded(adjugate(entries) / determinant(entries)) if rank(entries, noise) == len(matrix) else None


def product(left: Matrix, right: Matrix) -> Matrix:
    first, second = rational(left), rational(right)
    result = rounded(first[0] @ second[0])
    return _cancelled(result, np.abs(left) @ np.abs(right)) if first[1] or second[1] else result


def total(left: Matrix, right: Matrix) -> Matrix:
    first, second = rational(left), rational(right)
    result = rounded(first[0] + second[0])
    return _cancelled(result, np.abs(left) + np.abs(right)) if first[1] or second[1] else result


def _cancelled(sums: Matrix, terms: Matrix) -> Matrix:
    """A sum that is only the rounding of its terms is zero, as off the diagonal of A A⁻¹."""
    return np.where(np.abs(sums) <= ROUNDING * terms, 0.0, sums)
