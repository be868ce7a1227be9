"""The formulas of a lesson: arithmetic on named numbers, as in a spreadsheet.

Python's parser finds their structure, but nothing is ever run: only the forms listed here have a meaning.
"""

import ast
import inspect
import operator
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import NumberColumn, Table, as_matrix
from engine.core.text import Text, shorten
from engine.teach.lessons.format import Formula

# Numbers have no, one or two axes. True is 1 and false is 0.
Value = Matrix | str | tuple[str, ...] | Table
Lookup = Callable[[str], Value]
Functions = Mapping[str, Callable[..., Any]]

LONGEST, MOST_CELLS = 1000, 20_000_000
TOO_MANY = Text("That comes to more than 20 million numbers.")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: lambda left, right: np.isclose(left, right, rtol=1e-9, atol=1e-12),
    ast.NotEq: lambda left, right: ~np.isclose(left, right, rtol=1e-9, atol=1e-12),
}
_SPELLINGS = str.maketrans({"^": "**", "−": "-", "×": "*", "\n": " "})


def numbers(value: Value) -> Matrix:
    """A table stands for its variables, in the rows that have them all."""
    if isinstance(value, Table):
        columns = [c for c in value.with_role(Recipe(), Role.VARIABLE) if isinstance(c, NumberColumn)]
        if not columns:
            raise InputError(Text("The table {name} has no variables.", name=shorten(value.name)))
        matrix = as_matrix(columns)
        return np.asarray(matrix[~np.isnan(matrix).any(axis=1)])
    if isinstance(value, str | tuple):
        raise InputError(Text("Numbers are needed here, not words."))
    return value


def is_true(value: Value) -> bool:
    return bool(numbers(value).all())


def evaluate(formula: Formula, lookup: Lookup, functions: Functions) -> Value:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            if not isinstance(formula, str):
                return _checked(formula)
            return _Evaluation(lookup, functions).value(_parsed(formula))
    except (ValueError, TypeError, IndexError, ArithmeticError):
        shown = shorten(str(formula), 60)
        raise InputError(
            Text("The sizes or kinds of the parts of “{formula}” do not fit.", formula=shown)
        ) from None
    except RecursionError:
        raise InputError(Text("That is nested too deeply.")) from None


@lru_cache(maxsize=512)
def _parsed(formula: str) -> ast.expr:
    if len(formula) > LONGEST:
        raise InputError(Text("That is too long: the limit is {limit} characters.", limit=LONGEST))
    try:
        return ast.parse(formula.translate(_SPELLINGS).strip(), mode="eval").body
    except SyntaxError:
        raise InputError(Text("“{formula}” is not a whole formula.", formula=shorten(formula, 60))) from None


def _checked(result: Any) -> Value:
    if isinstance(result, str | tuple | Table):
        return result
    array = np.asarray(result, float)
    if array.ndim > 2 or not array.size:
        raise ValueError
    if not np.isfinite(array).all():
        raise InputError(Text("That does not come to a finite number."))
    return array


def limit_cells(count: float) -> None:
    if count > MOST_CELLS:
        raise InputError(TOO_MANY)


class _Evaluation:
    def __init__(self, lookup: Lookup, functions: Functions) -> None:
        self._lookup, self._functions = lookup, functions

    def value(self, node: ast.expr) -> Value:
        return _checked(self._raw(node))

    def _numbers(self, node: ast.expr) -> Matrix:
        return numbers(self.value(node))

    def _raw(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() | str() as constant):
                return constant
            case ast.Name(name):
                return self._lookup(name)
            case ast.Attribute(ast.Name("now"), name):
                return self._lookup(f"now.{name}")
            case ast.List(items):
                parts = list(map(self._numbers, items))
                limit_cells(sum(part.size for part in parts))
                return parts
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return self._numbers(operand) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.UnaryOp(ast.Not(), operand):
                return not is_true(self.value(operand))
            case ast.BoolOp(joint, operands):
                truths = (is_true(self.value(operand)) for operand in operands)
                return all(truths) if isinstance(joint, ast.And) else any(truths)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return self._combine(sign, self.value(left), self.value(right))
            case ast.Compare(left, relations, others):
                sides = [self.value(side) for side in (left, *others)]
                return np.prod([*map(self._combine, relations, sides, sides[1:])], axis=0)
            case ast.Subscript(whole, index):
                places = [self._numbers(i) for i in (index.elts if isinstance(index, ast.Tuple) else [index])]
                return self._numbers(whole)[tuple(map(position, places))]
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, list(map(self.value, arguments)))
        raise InputError(Text("“{part}” has no meaning in a formula.", part=shorten(ast.unparse(node))))

    def _combine(self, sign: ast.AST, left: Value, right: Value) -> Any:
        if isinstance(sign, ast.In | ast.NotIn) and isinstance(left, str) and isinstance(right, tuple):
            return (left in right) == isinstance(sign, ast.In)
        if isinstance(sign, ast.Eq | ast.NotEq) and isinstance(left, str) and isinstance(right, str):
            return (left == right) == isinstance(sign, ast.Eq)
        if type(sign) not in _OPERATORS:
            raise TypeError
        first, second = numbers(left), numbers(right)
        if isinstance(sign, ast.MatMult):
            limit_cells(prod([*first.shape[:-1], *second.shape[1:]]))
        else:
            limit_cells(prod(np.broadcast_shapes(first.shape, second.shape)))
        return _OPERATORS[type(sign)](first, second)

    def _call(self, name: str, arguments: list[Value]) -> Any:
        if name not in self._functions:
            raise InputError(Text("There is no function “{name}” here.", name=shorten(name)))
        function = self._functions[name]
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError:
            raise InputError(Text("“{name}” has too many or too few arguments.", name=name)) from None
        return function(*arguments)


def whole(value: Value) -> int:
    array = numbers(value)
    if array.ndim or array != np.round(array):
        raise InputError(Text("A whole number is needed here."))
    return int(array)


def position(value: Value) -> int:
    """Lessons count from 1, as the pages do."""
    if (place := whole(value)) < 1:
        raise InputError(Text("Positions count from 1."))
    return place - 1
