"""Eigenvalues and eigenvectors, with the kind of each root decided exactly.

Rounding splits a double root into two reals or a complex pair, so numpy.linalg.eig cannot tell how many
eigenlines there are. Here the discriminant is a fraction, and its sign settles the matter.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.teach.matrices import exact
from engine.teach.matrices.exact import NEGLIGIBLE, Rational

# Enough to find the smallest eigenvalue that the allowed entries can have, beside the largest.
DIGITS = 300


class Eigenspace(NamedTuple):
    """A real eigenvalue, its algebraic multiplicity and a basis of its eigenvectors."""

    value: float
    multiplicity: int
    # Orthonormal columns: (n, 1) for a line, (n, 2) for a plane.
    basis: Matrix

    @property
    def dimension(self) -> int:
        return int(self.basis.shape[1])


class ComplexPair(NamedTuple):
    """A conjugate pair of eigenvalues. In `basis`, (n, 2), the map acts as multiplication by `value`."""

    # The one with the positive imaginary part.
    value: complex
    basis: Matrix


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The eigenvalues, eigenvectors and invariants of a 2×2 or 3×3 matrix."""

    # The real eigenvalues, from the largest down.
    spaces: tuple[Eigenspace, ...]
    complex_pair: ComplexPair | None
    # The coefficients of det(λI − A), from the highest power down.
    polynomial: tuple[float, ...]
    trace: float
    determinant: float
    rank: int
    symmetric: bool

    @property
    def defective(self) -> bool:
        return any(space.dimension < space.multiplicity for space in self.spaces)

    @property
    def roots(self) -> list[complex]:
        """Every eigenvalue, repeated by its multiplicity."""
        pair = [self.complex_pair.value, self.complex_pair.value.conjugate()] if self.complex_pair else []
        return [complex(space.value) for space in self.spaces for _ in range(space.multiplicity)] + pair

    def polynomial_curve(self) -> tuple[Matrix, float]:
        """Return points on the graph of det(λI − A) that take in 0 and every root, and a height to show."""
        roots = np.array(self.roots)
        low, high = min((roots.real - abs(roots.imag)).min(), 0), max((roots.real + abs(roots.imag)).max(), 0)
        margin = 0.25 * (high - low) or 1.0
        places = np.linspace(low - margin, high + margin, 120)
        # As a product it does not cancel near a root, as a sum of powers would.
        values = np.subtract.outer(places, roots).prod(axis=1).real
        # The arms soon dwarf the dips between the roots, which are what there is to see.
        dips = np.abs(values[1:-1][np.diff(np.sign(np.diff(values))) != 0]).max(initial=0)
        height = max(2.2 * dips, 0.2 * np.abs(values).max(), 1e-300)
        return np.array([places, values]), float(height)


def spectrum_of(matrix: Matrix) -> Spectrum:
    entries, noise = exact.rational(matrix)
    size, rank = len(matrix), exact.rank(entries, noise)
    roots, pair = _roots(entries, noise)
    nearest_zero = min((abs(root) for root, _ in roots), default=None)
    spaces = []
    for root, multiplicity in sorted(roots, reverse=True):
        value = 0.0 if rank < size and abs(root) == nearest_zero else float(root)
        spaces.append(
            Eigenspace(value, multiplicity, _null_space(_shifted(entries, root), multiplicity, noise))
        )
    trace = float(entries.trace()) if abs(entries.trace()) > noise else 0.0
    determinant = float(exact.determinant(entries)) if rank == size else 0.0
    polynomial: tuple[float, ...] = (1.0, -trace, determinant)
    if size == 3:
        middle = 0.0 if _vanishes(_minor_sum, entries, noise) else float(_minor_sum(entries))
        polynomial = (1.0, -trace, middle, -determinant)
    symmetric = bool(np.abs(matrix - matrix.T).max() <= noise)
    complex_pair = _spiral(entries, *pair, noise) if pair else None
    return Spectrum(tuple(spaces), complex_pair, polynomial, trace, determinant, rank, symmetric)


def unit_vector(direction: Vector) -> Vector:
    """Normalise a vector to length 1, with its first nonzero entry positive."""
    unit = direction / np.linalg.norm(direction)
    unit = np.where(np.abs(unit) < 1e-15, 0.0, unit)
    return np.asarray(unit * np.sign(unit[np.abs(unit) > NEGLIGIBLE][0]) + 0.0)


def _shifted(entries: Rational, by: Fraction) -> Rational:
    return np.asarray(entries - np.diag(np.array([by] * len(entries), object)))


def _minor_sum(entries: Rational) -> Fraction:
    """Return the sum of the principal 2×2 minors: the second elementary symmetric polynomial of the roots."""
    rows = entries.tolist()
    pairs = [(0, 1)] if len(rows) == 2 else [(0, 1), (0, 2), (1, 2)]
    return Fraction(sum(rows[i][i] * rows[j][j] - rows[i][j] * rows[j][i] for i, j in pairs))


def _depressed(entries: Rational) -> tuple[Fraction, Fraction]:
    """Return p and q of the depressed characteristic polynomial, x² + p or x³ + px + q."""
    centred = _shifted(entries, entries.trace() / len(entries))
    return _minor_sum(centred), -exact.determinant(centred)


def _discriminant(entries: Rational) -> Fraction:
    p, q = _depressed(entries)
    return -4 * p if len(entries) == 2 else -4 * p**3 - 27 * q**2


def _vanishes(quantity: Callable[[Rational], Fraction], entries: Rational, noise: float) -> bool:
    """Whether the quantity is zero to within a first-order bound on the rounding of the entries."""
    value = quantity(entries)
    if not value or not noise:
        return not value
    bound = Fraction(0)
    for place in np.ndindex(entries.shape):
        moved = entries.copy()
        moved[place] += Fraction(noise)
        bound += abs(quantity(moved) - value)
    return abs(value) <= bound


def _roots(
    entries: Rational, noise: float
) -> tuple[list[tuple[Fraction, int]], tuple[Fraction, Fraction] | None]:
    """Return each real root with its multiplicity, and the real and imaginary parts of any complex pair."""
    size, mean = len(entries), entries.trace() / len(entries)
    (p, q), discriminant = _depressed(entries), _discriminant(entries)
    if _vanishes(_discriminant, entries, noise):
        if size == 2 or _vanishes(lambda moved: _depressed(moved)[0], entries, 4 * noise):
            return [(mean, size)], None
        return [(mean + 3 * q / p, 1), (mean - 3 * q / (2 * p), 2)], None
    with localcontext(prec=DIGITS):
        gap, roots = _decimal(abs(discriminant)).sqrt(), []
        if size == 3:
            isolated = _isolated_root(_decimal(p), _decimal(q))
            # The discriminant is the square of the other two's gap, times that of the slope at this root.
            gap /= 3 * isolated * isolated + _decimal(p)
            roots, mean = [(mean + Fraction(isolated), 1)], mean - Fraction(isolated) / 2
    half = Fraction(gap) / 2
    if discriminant < 0:
        return roots, (mean, half)
    return [*roots, (mean + half, 1), (mean - half, 1)], None


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def _isolated_root(p: Decimal, q: Decimal) -> Decimal:
    """Return the real root of x³ + px + q that is furthest from the others, by Newton's method."""
    if not q and p > 0:
        return q
    root = Decimal(2 * max(abs(float(p)) ** (1 / 2), abs(float(q)) ** (1 / 3))).copy_sign(-q)
    for _ in range(24):
        root -= (root**3 + p * root + q) / (3 * root * root + p)
    return root


def _null_space(singular: Rational, most: int, noise: float) -> Matrix:
    size = len(singular)
    # A repeated root is known less well than the entries are.
    dimension = 1 if most == 1 else min(most, max(1, size - exact.rank(singular, 1000 * noise)))
    if dimension == size:
        return np.eye(size)
    if dimension == 1:
        # Every column of the adjugate solves the equations; the longest does so best.
        return unit_vector(_longest(exact.adjugate(singular).T))[:, None]
    normal = unit_vector(_longest(singular))
    first = unit_vector(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    return np.column_stack([first, unit_vector(np.cross(normal, first))])


def _longest(rows: Rational) -> Vector:
    sizes = np.abs(rows).max(axis=1)
    return exact.rounded(rows[sizes.argmax()] / sizes.max())


def _spiral(entries: Rational, real: Fraction, imaginary: Fraction, noise: float) -> ComplexPair:
    centred = _shifted(entries, real)
    first = np.array([Fraction(1), Fraction(0)], object)
    if len(entries) == 3:
        # Taking away the real eigenvalue leaves a map whose columns lie in the invariant plane.
        columns = _shifted(entries, entries.trace() - 2 * real).T
        first = columns[np.abs(columns).max(axis=1).argmax()]
    both = np.column_stack([first, centred @ first / imaginary])
    basis = exact.rounded(both / np.abs(both).max())
    value = complex(real if abs(real) > max(noise, 1e-100 * float(imaginary)) else 0, imaginary)
    return ComplexPair(value, basis / np.linalg.norm(basis, 2))
