"""A parser of arithmetic on numbers and named matrices. It knows only the names and operators listed here."""

import math
import re
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple, NoReturn

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Text, shorten
from engine.teach.matrices import exact

# Characters and nesting bound the parser's work. A longer product is animated as one matrix.
LONGEST, DEEPEST, MOST_FACTORS = 200, 20, 8
# The determinant of a 3×3 matrix of such numbers, and its inverse, still fit in a float.
LARGEST, SMALLEST = 1e40, 1e-40
TOO_LARGE = Text("That is too large: numbers can go up to 1e40.")


class Factor(NamedTuple):
    """One matrix of a product, and the text that names it."""

    label: str
    matrix: Matrix


# A matrix is kept as the product that it was written as, left to right, so that it can play that way.
Factors = tuple[Factor, ...]
Value = float | Factors


def _exact_at_halves(wave: Callable[[float], float]) -> Callable[[float], float]:
    """Make a sine or cosine exact where it is rational, which floats miss: their sin(180°) is 1e-16."""

    def value_at(angle: float) -> float:
        value = wave(angle)
        half = round(2 * value) / 2
        return half if abs(value - half) < 4 * exact.EPSILON * min(abs(angle), 100) else value

    return value_at


_sine, _cosine = _exact_at_halves(math.sin), _exact_at_halves(math.cos)
FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "√": math.sqrt,
    "sin": _sine,
    "cos": _cosine,
    "tan": lambda angle: _sine(angle) / _cosine(angle),
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    "exp": math.exp,
    "ln": math.log,
    "log": math.log,
    "abs": abs,
}
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
RESERVED = {*FUNCTIONS, *CONSTANTS, "I", "T", "deg"}
_SPELLINGS = {"×": "*", "·": "*", "@": "*", "÷": "/", "**": "^", "deg": "°"}
_BASELINE, _SUPERSCRIPT = "-0123456789T", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ"
_LOWER, _RAISE = str.maketrans(_SUPERSCRIPT, _BASELINE), str.maketrans(_BASELINE, _SUPERSCRIPT)
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


def evaluate_number(text: str) -> float:
    """Return the value of a cell, such as 1/3, sqrt(2) or cos(30°)."""
    value = _ExpressionParser(text, {}).parse()
    assert isinstance(value, float)
    return float(checked(np.array(value))) + 0.0


def evaluate_matrix(text: str, matrices: Mapping[str, Matrix]) -> Factors:
    """Return the factors of an expression such as A B or A^-1, over matrices of one size."""
    value = _ExpressionParser(text, {**matrices, "I": np.eye(len(next(iter(matrices.values()))))}).parse()
    if isinstance(value, float):
        raise InputError(Text("That is a number. Multiply it by I to make it a matrix."))
    multiplied(value)
    return value


def multiplied(factors: Factors) -> Matrix:
    return reduce(lambda done, left: checked(exact.product(left, done)), [m for _, m in reversed(factors)])


def format_product(factors: Factors) -> str:
    """Return text that reads back as the same factors."""
    if len(factors) == 1:
        return factors[0].label
    parts = []
    for label, run in groupby(factor.label for factor in factors):
        times = len(list(run))
        if label.isidentifier() and not label.endswith("ᵀ") and times > 1:
            parts.append(label + superscript(times))
        else:
            parts += [f"({label})" if re.search(r"^[^(]*[ /]|^[0-9.−+]|\) ", label) else label] * times
    return " ".join(parts)


def superscript(power: int) -> str:
    return "" if power == 1 else str(power).translate(_RAISE)


def checked(values: Matrix) -> Matrix:
    sizes = np.abs(values)
    if np.isnan(sizes).any():
        raise InputError(Text("Every entry of a matrix must be a number."))
    if (sizes > LARGEST).any():
        raise InputError(TOO_LARGE)
    if ((sizes > 0) & (sizes < SMALLEST)).any():
        raise InputError(Text("That is too small: numbers other than 0 can go down to 1e-40."))
    return values


class _ExpressionParser:
    """Recursive descent: a sum of products of signed powers of atoms."""

    def __init__(self, text: str, matrices: Mapping[str, Matrix]) -> None:
        if len(text) > LONGEST:
            raise InputError(Text("That is too long: the limit is {limit} characters.", limit=LONGEST))
        self._matrices, self._at, self._depth = matrices, 0, 0
        # Longest first, and with no need of spaces, so that AB is A B.
        words = sorted([*matrices, *RESERVED, *_SPELLINGS, *"+-*/^()°'"], key=len, reverse=True)
        self._tokens: list[str] = []
        # Before numbers are picked out, or 1e−6 would be e − 6.
        text = text.replace("−", "-")
        text = re.sub(r"⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+|ᵀ", lambda power: f"^{power[0].translate(_LOWER)} ", text)
        for known, unknown in re.findall(rf"({_NUMBER}|{'|'.join(map(re.escape, words))})|(\w+|\S)", text):
            if unknown:
                word = next(word for word in re.findall(r"\w+|\S", text) if unknown in word)
                raise InputError(Text("“{word}” is not a known name or sign.", word=shorten(word, 20)))
            self._tokens.append(_SPELLINGS.get(known, known))

    def parse(self) -> Value:
        if not self._tokens:
            raise InputError(Text("The expression is empty."))
        try:
            value = self._sum()
        except OverflowError:
            raise InputError(TOO_LARGE) from None
        except ZeroDivisionError:
            raise InputError(Text("That divides by zero.")) from None
        except ValueError:
            raise InputError(Text("That is not a real number.")) from None
        return self._syntax_error() if self._next else value

    @property
    def _next(self) -> str:
        return self._tokens[self._at] if self._at < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        token = self._next if self._next in wanted else ""
        self._at += bool(token)
        return token

    def _syntax_error(self) -> NoReturn:
        if self._next:
            raise InputError(Text("“{word}” is out of place.", word=shorten(self._next, 20)))
        raise InputError(Text("Something is missing at the end."))

    def _single(self, start: int, matrix: Matrix) -> Factors:
        """Return one factor, labelled with the tokens read since `start`."""
        pairs = pairwise(["(", *self._tokens[start : self._at]])
        label = "".join(f" {word} " if word in "+-" and last not in "(^*/" else word for last, word in pairs)
        label = re.sub(r"\^(-?[0-9]+(?![0-9.eE^])|T)", lambda power: power[1].translate(_RAISE), label)
        return (Factor(label.replace("-", "−"), checked(matrix)),)

    def _sum(self) -> Value:
        start, value = self._at, self._product()
        while sign := self._take("+", "-"):
            other, direction = self._product(), 1.0 if sign == "+" else -1.0
            if isinstance(value, float) and isinstance(other, float):
                value = float(exact.total(np.array(value), np.array(direction * other)))
            elif isinstance(value, float) or isinstance(other, float):
                raise InputError(Text("A number cannot be added to a matrix. Multiply it by I first."))
            else:
                value = self._single(start, exact.total(multiplied(value), direction * multiplied(other)))
        return value

    def _product(self) -> Value:
        start, value = self._at, self._signed()
        while self._next not in ("", "+", "-", ")"):
            sign = self._take("*", "/")
            # "1 2" is more likely two cells than a product.
            if not sign and re.match(_NUMBER, self._next):
                self._syntax_error()
            other = self._signed()
            if sign == "/" and not isinstance(other, float):
                raise InputError(
                    Text("Division by a matrix is undefined. Multiply by its inverse, as in A^-1.")
                )
            if isinstance(other, float):
                if isinstance(value, float):
                    value = _finite(value / other if sign == "/" else value * other)
                else:
                    value = self._single(start, _scaled(value, 1 / other if sign == "/" else other))
            elif isinstance(value, float):
                value = self._single(start, _scaled(other, value))
            elif len(value + other) > MOST_FACTORS:
                value = self._single(start, multiplied(value + other))
            else:
                value += other
        return value

    def _signed(self) -> Value:
        self._depth += 1
        if self._depth > DEEPEST:
            raise InputError(Text("That is nested too deeply."))
        start, sign = self._at, self._take("+", "-")
        value = self._signed() if sign else self._power()
        self._depth -= 1
        if sign != "-":
            return value
        return -value if isinstance(value, float) else self._single(start, 0.0 - multiplied(value))

    def _power(self) -> Value:
        start, value = self._at, self._atom()
        while sign := self._take("^", "'", "°"):
            if sign == "°":
                value = math.radians(_number(value))
            elif sign == "'" or self._take("T"):
                if isinstance(value, float):
                    raise InputError(Text("Only a matrix has a transpose."))
                value = self._single(start, multiplied(value).T)
            elif isinstance(value, float):
                value = math.pow(value, _number(self._signed()))
            else:
                # A^-1^T is the transpose of the inverse, so the exponent of a matrix stops at one atom.
                direction = -1 if self._take("+", "-") == "-" else 1
                value = self._matrix_power(start, value, direction * _number(self._atom()))
        return value

    def _matrix_power(self, start: int, base: Factors, power: float) -> Factors:
        if not power.is_integer() or abs(power) > 1e6:
            raise InputError(Text("The power of a matrix must be a whole number, up to a million."))
        if power < 0:
            name = format_product(base)
            if (inverse := exact.inverse(multiplied(base))) is None:
                raise InputError(Text("{name} is not invertible: its determinant is 0.", name=shorten(name)))
            base = (Factor(f"{name}⁻¹" if name in self._matrices else f"({name})⁻¹", checked(inverse)),)
        times = int(abs(power))
        if 0 < times * len(base) <= MOST_FACTORS:
            return base * times
        matrix = multiplied(base)
        result = np.eye(len(matrix))
        for bit in f"{times:b}":
            result = exact.product(result, result)
            result = checked(exact.product(result, matrix) if bit == "1" else result)
        return self._single(start, result)

    def _atom(self) -> Value:
        token = self._next
        if self._take("("):
            value = self._sum()
            return value if self._take(")") else self._syntax_error()
        if self._take(*self._matrices):
            return (Factor(token, self._matrices[token]),)
        if self._take(*CONSTANTS):
            return CONSTANTS[token]
        if self._take(*FUNCTIONS):
            return FUNCTIONS[token](_number(self._atom() if self._next == "(" else self._signed()))
        if not re.fullmatch(_NUMBER, token):
            self._syntax_error()
        self._at += 1
        return _finite(float(token))


def _finite(value: float) -> float:
    if math.isinf(value):
        raise InputError(TOO_LARGE)
    return value


def _number(value: Value) -> float:
    if not isinstance(value, float):
        raise InputError(Text("A number is needed there, not a matrix."))
    return value


def _scaled(factors: Factors, by: float) -> Matrix:
    matrix = multiplied(factors)
    return exact.product(checked(np.diag([by] * len(matrix))), matrix)
