"""Numbers, vectors, polynomials and roots, written as they would be on a blackboard."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isqrt, lcm

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import Text, number
from engine.teach.matrices import exact
from engine.teach.matrices.expressions import raised
from engine.teach.matrices.spectrum import upright

SUBSCRIPTS = "₁₂₃"
# A root with a larger number under its sign is no clearer than the decimal.
LARGEST_RADICAND = 10**6


def degrees(angle: float) -> str:
    return f"{number(round(float(np.degrees(angle)), 9))}°"


def listed(values: Iterable[float], digits: int = 4) -> str:
    return ", ".join(number(value, digits) for value in values)


def enumerated(values: Sequence[float]) -> Text:
    return Text("{first} and {last}", first=listed(values[:-1]), last=number(values[-1]))


def is_about(value: float, wanted: float) -> bool:
    return abs(value - wanted) <= 1e-13 * abs(wanted)


def tidied(values: Matrix) -> Matrix:
    """Drop what is only the rounding of the larger entries."""
    return np.where(np.abs(values) <= exact.ROUNDING * np.abs(values).max(), 0.0, values)


def written_vector(vector: Vector, digits: int = 4) -> str:
    return f"({listed(tidied(vector), digits)})"


def written_direction(unit: Vector, digits: int = 3) -> str:
    """In small whole numbers if there are such, or else as the unit vector."""
    multiples = np.outer(np.arange(1, 21), unit / np.abs(unit).max())
    whole = multiples[np.abs(multiples - multiples.round()).max(axis=1) < 1e-11]
    return written_vector(whole[0].round()) if len(whole) else written_vector(unit, digits)


def written_normal(plane: Matrix) -> str:
    """Write the direction at right angles to the first two columns."""
    return written_direction(upright(np.cross(plane[:, 0], plane[:, 1])))


def written_fraction(value: float, digits: int = 4) -> str:
    """As a fraction where that is short and the decimal is not."""
    simple = _simple(value)
    if simple is None or simple.denominator > 200 or float(f"{value:.{digits}g}") == float(simple):
        return number(value, digits)
    return str(simple).replace("-", "−")


def written_pair(value: complex, digits: int = 4) -> str:
    """Write a number and its conjugate at once."""
    real, size = number(value.real, digits), number(abs(value.imag), digits)
    imaginary, sign = "i" if size == "1" else f"{size}i", "±" if value.imag > 0 else "∓"
    return real if not value.imag else f"{real} {sign} {imaginary}" if value.real else sign + imaginary


def written_complex_vector(plane: Matrix) -> str:
    """Write the complex eigenvectors that go with a Spiral's basis, scaled so that one entry is 1."""
    vector = plane @ np.array([1, -1j])
    vector = vector / vector[np.abs(vector) > 1e-6 * np.abs(vector).max()][0]
    parts = tidied(np.array([vector.real, vector.imag]))
    return f"({', '.join(_unbroken(written_pair(complex(*entry), 3)) for entry in parts.T)})"


def written_polynomial(coefficients: Sequence[float]) -> str:
    text = f"λ{raised(len(coefficients) - 1)}"
    for power, coefficient in reversed(list(enumerate(coefficients[:0:-1]))):
        if coefficient:
            size = written_fraction(abs(coefficient))
            if power:
                size = "" if size == "1" else f"({size})" if "/" in size or "e" in size else size
            text += f" {'−' if coefficient < 0 else '+'} {size}{f'λ{raised(power)}' if power else ''}"
    return text


def written_combination(matrix: Matrix, vector: Vector) -> str:
    """Write Av as each entry of v times a column of A."""
    terms = [
        f"{'−' if weight < 0 else '+'} {number(abs(weight))}\u00a0·\u00a0{_unbroken(written_vector(column))}"
        for weight, column in zip(vector, matrix.T, strict=True)
    ]
    return " ".join(terms).removeprefix("+ ").replace("− ", "−", int(vector[0] < 0))


def written_determinant(matrix: Matrix) -> str:
    """Write out ad − bc."""
    a, b, c, d = (
        f"({text})" if "−" in text or "/" in text else text for text in map(written_fraction, matrix.flat)
    )
    return f"{_unbroken(f'{a} · {d}')} − {_unbroken(f'{b} · {c}')}"


def exact_roots(matrix: Matrix) -> str:
    """Return the two eigenvalues of a 2×2 matrix in surds or fractions, or "" if they have no short form."""
    entries, noise = exact.rational(matrix)
    mean = entries.trace() / 2
    squares = [mean**2, mean**2 - exact.determinant(entries)]
    if noise:
        # Entries such as cos(30°) are not fractions, but these two squares often are.
        small = noise * np.abs(matrix).max()
        squares = [_simple(float(square)) if abs(square) > small else Fraction(0) for square in squares]
    surds = [None if square is None else _surd(abs(square)) for square in squares]
    if surds[0] is None or surds[1] is None:
        return ""
    (centre, centre_under), (half, half_under) = surds[0], surds[1]
    centre, imaginary = centre if mean >= 0 else -centre, squares[1] < 0
    below = lcm(centre.denominator, half.denominator)
    if below > 999 or max(abs(centre), half) > 1e6:
        return ""
    if centre_under == half_under == 1 and not imaginary:
        return ", ".join(map(str, dict.fromkeys([centre + half, centre - half]))).replace("-", "−")
    first = _term(centre * below, centre_under) if centre else ""
    second = _term(half * below, half_under, "i" * imaginary) if half else ""
    top = f"{first} ± {second}" if first and second else first or f"±{second}"
    return top if below == 1 else f"({top})/{below}" if first and second else f"{top}/{below}"


def _unbroken(text: str) -> str:
    return text.replace(" ", "\u00a0")


def _simple(value: float) -> Fraction | None:
    simple = Fraction(value).limit_denominator(1000)
    return simple if abs(value) < 1e4 and abs(simple - value) <= 1e-14 * abs(value) else None


def _surd(square: Fraction) -> tuple[Fraction, int] | None:
    """Write the square root as a fraction times the root of a whole number with no square in it."""
    under = square.numerator * square.denominator
    if isqrt(under) ** 2 == under:
        return Fraction(isqrt(under), square.denominator), 1
    if under > LARGEST_RADICAND:
        return None
    outside = next(factor for factor in range(isqrt(under), 0, -1) if under % factor**2 == 0)
    return Fraction(outside, square.denominator), under // outside**2


def _term(times: Fraction, under: int, unit: str = "") -> str:
    rest = unit + (f"√{under}" if under > 1 else "")
    return f"{'−' if times < 0 else ''}{'' if abs(times) == 1 and rest else abs(times)}{rest}"
