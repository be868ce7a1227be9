"""Numbers, vectors, polynomials and exact roots as text."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isqrt, lcm

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import Text, number
from engine.teach.matrices import exact
from engine.teach.matrices.expressions import superscript
from engine.teach.matrices.spectrum import unit_vector

SUBSCRIPTS = "₁₂₃"
# A root with a larger number under its sign is no clearer than the decimal.
LARGEST_RADICAND = 10**6


def degrees(angle: float) -> str:
    return f"{number(round(float(np.degrees(angle)), 9))}°"


def format_list(values: Iterable[float], digits: int = 4) -> str:
    return ", ".join(number(value, digits) for value in values)


def format_series(values: Sequence[float]) -> Text:
    return Text("{first} and {last}", first=format_list(values[:-1]), last=number(values[-1]))


def is_close(value: float, wanted: float) -> bool:
    return abs(value - wanted) <= 1e-13 * abs(wanted)


def chop(values: Matrix) -> Matrix:
    """Set to zero the entries that are only rounding error beside the largest."""
    return np.where(np.abs(values) <= exact.ROUNDING * np.abs(values).max(), 0.0, values)


def format_vector(vector: Vector, digits: int = 4) -> str:
    return f"({format_list(chop(vector), digits)})"


def format_direction(unit: Vector, digits: int = 3) -> str:
    """Format a direction in small integers if possible, and otherwise as a unit vector."""
    multiples = np.outer(np.arange(1, 21), unit / np.abs(unit).max())
    whole = multiples[np.abs(multiples - multiples.round()).max(axis=1) < 1e-11]
    return format_vector(whole[0].round()) if len(whole) else format_vector(unit, digits)


def format_normal(plane: Matrix) -> str:
    """Format the normal of the plane of the first two columns."""
    return format_direction(unit_vector(np.cross(plane[:, 0], plane[:, 1])))


def format_fraction(value: float, digits: int = 4) -> str:
    """As a fraction where that is short and the decimal is not."""
    simple = _simple(value)
    if simple is None or simple.denominator > 200 or float(f"{value:.{digits}g}") == float(simple):
        return number(value, digits)
    return str(simple).replace("-", "−")


def format_pair(value: complex, digits: int = 4) -> str:
    """Format a complex conjugate pair, as a ± bi."""
    real, size = number(value.real, digits), number(abs(value.imag), digits)
    imaginary, sign = "i" if size == "1" else f"{size}i", "±" if value.imag > 0 else "∓"
    return real if not value.imag else f"{real} {sign} {imaginary}" if value.real else sign + imaginary


def format_complex_vector(plane: Matrix) -> str:
    """Format the eigenvectors of a complex pair from its real basis, scaled so that one entry is 1."""
    vector = plane @ np.array([1, -1j])
    vector = vector / vector[np.abs(vector) > 1e-6 * np.abs(vector).max()][0]
    parts = chop(np.array([vector.real, vector.imag]))
    return f"({', '.join(_unbroken(format_pair(complex(*entry), 3)) for entry in parts.T)})"


def format_polynomial(coefficients: Sequence[float]) -> str:
    text = f"λ{superscript(len(coefficients) - 1)}"
    for power, coefficient in reversed(list(enumerate(coefficients[:0:-1]))):
        if coefficient:
            size = format_fraction(abs(coefficient))
            if power:
                size = "" if size == "1" else f"({size})" if "/" in size or "e" in size else size
            text += f" {'−' if coefficient < 0 else '+'} {size}{f'λ{superscript(power)}' if power else ''}"
    return text


def format_combination(matrix: Matrix, vector: Vector) -> str:
    """Write Av as each entry of v times a column of A."""
    terms = [
        f"{'−' if weight < 0 else '+'} {number(abs(weight))}\u00a0·\u00a0{_unbroken(format_vector(column))}"
        for weight, column in zip(vector, matrix.T, strict=True)
    ]
    return " ".join(terms).removeprefix("+ ").replace("− ", "−", int(vector[0] < 0))


def format_determinant(matrix: Matrix) -> str:
    """Write out ad − bc."""
    a, b, c, d = (
        f"({text})" if "−" in text or "/" in text else text for text in map(format_fraction, matrix.flat)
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
    if below > 999 or max(abs(centre), half) > LARGEST_RADICAND:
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
    close = abs(simple - value) <= 1e-14 * abs(value)
    return simple if close and abs(value) < exact.LARGEST_FRACTION else None


def _surd(square: Fraction) -> tuple[Fraction, int] | None:
    """Simplify a square root to (c, r), meaning c√r with r square-free."""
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
