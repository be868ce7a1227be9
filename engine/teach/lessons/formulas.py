"""Evaluating a lesson's formulas, and the functions that they can call (see docs/writing-lessons.md)."""

import ast
import inspect
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, wraps
from hashlib import sha256
from math import prod

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.expressions import OPERATORS, parse_expression
from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import Column, NumberColumn, Table, as_matrix
from engine.core.text import Text, listing, shorten
from engine.stats.pca.analysis import analyse
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solver import signs
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.lessons.descent import MOST_STEPS, TwoFeatureRegression
from engine.teach.lessons.distances import RandomPoints
from engine.teach.lessons.lesson_file import Formula
from engine.teach.matrices.rotations import Rotation
from engine.teach.matrices.vectors import angle_between

# An array is a scalar, a vector or a matrix. True is 1 and false is 0.
Value = Matrix | str | tuple[str, ...] | Table
Lookup = Callable[[str], Value]
Functions = Mapping[str, Callable[..., object]]

# 160 MB of floats, so that a mistyped size cannot exhaust the memory.
MOST_CELLS = 20_000_000
ONE = np.array(1.0)
# The eigenvectors of a larger matrix take many seconds.
WIDEST_MATRIX = 2000


def as_array(value: Value) -> Matrix:
    """Return a value as numbers. A table gives the complete rows of its variables."""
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
    return bool(as_array(value).all())


def evaluate(formula: Formula, lookup: Lookup, functions: Functions) -> Value:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            if not isinstance(formula, str):
                return _checked(formula)
            return _interpret(parse_expression(formula), lookup, functions)
    except (ValueError, TypeError, LookupError, ArithmeticError):
        shown = shorten(str(formula), 60)
        raise InputError(
            Text("The sizes or kinds of the parts of “{formula}” do not fit.", formula=shown)
        ) from None
    except RecursionError:
        raise InputError(Text("That is nested too deeply.")) from None


def _checked(result: object) -> Value:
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
        raise InputError(Text("That comes to more than 20 million numbers."))


def _interpret(tree: ast.expr, lookup: Lookup, functions: Functions) -> Value:
    def value(node: ast.expr) -> Value:
        return _checked(compute(node))

    def compute(node: ast.expr) -> object:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name() | ast.Attribute():
                return lookup(node.id if isinstance(node, ast.Name) else ast.unparse(node))
            case ast.List(items):
                parts = [as_array(value(item)) for item in items]
                limit_cells(sum(part.size for part in parts))
                return parts
            case ast.UnaryOp(ast.Not(), operand):
                return not is_true(value(operand))
            case ast.UnaryOp(sign, operand):
                return as_array(value(operand)) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BoolOp(operator, operands):
                return (all if isinstance(operator, ast.And) else any)(map(is_true, map(value, operands)))
            case ast.BinOp(left, operator, right):
                return _apply(operator, value(left), value(right))
            case ast.Compare(left, relations, others):
                sides = [value(side) for side in (left, *others)]
                return np.prod([*map(_apply, relations, sides, sides[1:])], axis=0)
            case ast.Subscript(array, index):
                indices = [
                    as_index(value(i)) for i in (index.elts if isinstance(index, ast.Tuple) else [index])
                ]
                return as_array(value(array))[tuple(indices)]
            case ast.Call(ast.Name(name), arguments):
                return _call(functions, name, list(map(value, arguments)))
        raise TypeError

    return value(tree)


def _apply(operator: ast.AST, left: Value, right: Value) -> Matrix:
    if isinstance(operator, ast.In | ast.NotIn) and isinstance(left, str) and isinstance(right, tuple):
        return np.array((left in right) == isinstance(operator, ast.In))
    if isinstance(operator, ast.Eq | ast.NotEq) and isinstance(left, str) and isinstance(right, str):
        return np.array((left == right) == isinstance(operator, ast.Eq))
    first, second = as_array(left), as_array(right)
    if isinstance(operator, ast.MatMult):
        limit_cells(prod([*first.shape[:-1], *second.shape[1:]]))
    else:
        limit_cells(prod(np.broadcast_shapes(first.shape, second.shape)))
    if isinstance(operator, ast.Eq | ast.NotEq):
        # Equal but for rounding error.
        return np.asarray(np.isclose(first, second, rtol=1e-9, atol=1e-12) == isinstance(operator, ast.Eq))
    return np.asarray(OPERATORS[type(operator)](first, second))


def _call(functions: Functions, name: str, arguments: list[Value]) -> object:
    if name not in functions:
        raise InputError(Text("There is no function “{name}” here.", name=shorten(name)))
    try:
        inspect.signature(functions[name]).bind(*arguments)
    except TypeError:
        raise InputError(Text("“{name}” has too many or too few arguments.", name=name)) from None
    return functions[name](*arguments)


def as_int(value: Value) -> int:
    array = as_array(value)
    if array.ndim or array != np.round(array):
        raise InputError(Text("A whole number is needed here."))
    return int(array)


def as_index(value: Value) -> int:
    """Convert a position counted from 1, as the pages count, to an index."""
    if (place := as_int(value)) < 1:
        raise InputError(Text("Positions count from 1."))
    return place - 1


def _numeric(function: Callable[..., object]) -> Callable[..., object]:
    return wraps(function)(lambda *values: function(*map(as_array, values)))


def find_columns(table: Table, names: Sequence[object]) -> list[Column]:
    by_name: dict[object, Column] = {column.name: column for column in reversed(table.columns)}
    for name in names:
        if name not in by_name:
            known = listing([column.name for column in table.columns], 8)
            shown = shorten(str(name))
            raise InputError(
                Text("There is no column “{name}”; the table has {names}.", name=shown, names=known)
            )
    return [by_name[name] for name in names]


def find_column(table: Table, name: object) -> Column:
    return find_columns(table, [name])[0]


def one_of(word: object, options: Collection[str]) -> str:
    if not isinstance(word, str) or word not in options:
        raise InputError(
            Text("“{word}” is not one of: {options}.", word=shorten(str(word)), options=", ".join(options))
        )
    return word


def _column(source: Value, which: Value) -> Vector:
    if not (isinstance(source, Table) and isinstance(which, str)):
        return as_array(source)[:, as_index(which)]
    column = find_column(source, which)
    if not isinstance(column, NumberColumn):
        raise InputError(Text("Numbers are needed here, not words."))
    return np.asarray(column.values[~np.isnan(column.values)])


def _square(matrix: Matrix) -> Matrix:
    if matrix.ndim != 2 or not len(matrix) == matrix.shape[1] <= WIDEST_MATRIX:
        raise InputError(Text("A square matrix of up to 2,000 rows is needed here."))
    return matrix


def _eigen(matrix: Matrix) -> tuple[Vector, Matrix]:
    """Return descending eigenvalues, and unit eigenvectors in columns, signed as on the PCA page."""
    values, vectors = (np.linalg.eigh if np.allclose(_square(matrix), matrix.T) else np.linalg.eig)(matrix)
    if np.iscomplexobj(values):
        raise InputError(Text("This matrix has eigenvalues that are not real."))
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[:, order] * signs(vectors[:, order], "sum")


def _covariance(rows: Matrix, ddof: Matrix = ONE) -> Matrix:
    limit_cells(rows.shape[1] ** 2)
    return np.asarray(np.cov(rows.T, ddof=as_int(ddof)))


def _angle(first: Vector, second: Vector) -> float:
    """Return the angle between two lines, from 0 to 90 degrees; 90 if either vector is zero."""
    if not (first.any() and second.any()):
        return 90.0
    return float(np.degrees(min(angle_between(first, second), angle_between(first, -second))))


def _rotation(degrees: Matrix, axis: Vector | None = None) -> Matrix:
    return Rotation(
        float(np.radians(degrees)), None if axis is None else axis / np.linalg.norm(axis)
    ).matrix()


def _count(value: Value) -> int:
    limit_cells(count := as_int(value))
    return count


def _joined(parts: tuple[Matrix, ...], join: Callable[..., Matrix]) -> Matrix:
    limit_cells(sum(part.size for part in parts))
    return join(parts)


@lru_cache(maxsize=8)
def _analysed(table: Table, scaling: str, ddof: int) -> PcaResult:
    return analyse(table, Recipe(scaling=scaling, ddof=ddof, covariance_ddof=1))


def _of_pca(read: Callable[[PcaResult], Matrix]) -> Callable[..., Matrix]:
    def function(table: Value, scaling: Value = "zscore", ddof: Value = ONE) -> Matrix:
        if not isinstance(table, Table):
            raise InputError(Text("The name of a table is needed here."))
        return read(_analysed(table, one_of(scaling, SCALINGS), as_int(ddof)))

    return function


def _descent_steps(features: Value, target: Value, scaling: Value, rate: Value, ddof: Value = ONE) -> int:
    regression = TwoFeatureRegression(("", ""), as_array(features)[:, [0, 1]], as_array(target))
    loss = regression.loss(one_of(scaling, SCALINGS), as_int(ddof))
    needed = loss.steps_needed(float(as_array(rate)))
    return MOST_STEPS + 1 if needed is None else needed


_ON_NUMBERS: Functions = {
    "abs": lambda x: np.abs(x),
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: np.exp(x),
    "ln": lambda x: np.log(x),
    "sin": lambda degrees: np.sin(np.radians(degrees)),
    "cos": lambda degrees: np.cos(np.radians(degrees)),
    "round": lambda x, decimals=0 * ONE: np.round(x, as_int(decimals)),
    "count": lambda x: len(x),
    "sum": lambda x: x.sum(axis=0),
    "min": lambda x: x.min(axis=0),
    "max": lambda x: x.max(axis=0),
    "mean": lambda x: x.mean(axis=0),
    "sd": lambda x, ddof=ONE: x.std(axis=0, ddof=as_int(ddof)),
    "variance": lambda x, ddof=ONE: x.var(axis=0, ddof=as_int(ddof)),
    "covariance": _covariance,
    "correlation": lambda x, y: np.corrcoef(x.ravel(), y.ravel())[0, 1],
    "length": lambda x: np.linalg.norm(x),
    "unit": lambda x: x / np.linalg.norm(x),
    "angle": _angle,
    "heading": lambda x: np.degrees(np.arctan2(x[1], x[0])) % 180,
    "transpose": lambda x: x.T,
    "det": lambda x: np.linalg.det(_square(x)),
    "trace": lambda x: np.trace(_square(x)),
    "inverse": lambda x: np.linalg.inv(_square(x)),
    "eigenvalues": lambda x: _eigen(x)[0],
    "eigenvectors": lambda x: _eigen(x)[1],
    "rotation": _rotation,
    "columns": lambda *parts: _joined(parts, np.column_stack),
    "join": lambda *parts: _joined(parts, np.hstack),
    "sequence": lambda first, last, count: np.linspace(float(first), float(last), _count(count)),
    "nearest": lambda dimensions, draw: RandomPoints(as_int(draw)).nearest(as_int(dimensions)),
    "farthest": lambda dimensions, draw: RandomPoints(as_int(draw)).farthest(as_int(dimensions)),
}
FUNCTIONS: Functions = {
    **{name: _numeric(function) for name, function in _ON_NUMBERS.items()},
    "column": _column,
    "size": lambda words: len(words),
    "descent_steps": _descent_steps,
    "scaled": _of_pca(lambda result: result.model.scaler.scaled(result.inputs)),
    "pca_eigenvalues": _of_pca(lambda result: result.model.eigenvalues),
    "pca_shares": _of_pca(lambda result: 100 * result.model.explained),
    "pca_weights": _of_pca(lambda result: result.model.weights),
    "pca_scores": _of_pca(lambda result: result.scores(range(result.model.rank))),
}


def random_functions(*seed: str) -> Functions:
    """Return the random functions. RandomState's stream is frozen, so a key fits on any computer."""
    random = np.random.RandomState(np.frombuffer(sha256(repr(seed).encode()).digest(), "<u4"))

    def size(count: Matrix | None) -> int | None:
        return None if count is None else _count(count)

    functions: Functions = {
        "whole": lambda low, high, count=None: random.randint(
            as_int(low), as_int(high) + 1, size(count), np.int64
        ),
        "uniform": lambda low, high, count=None: random.uniform(float(low), float(high), size(count)),
        "normal": lambda mean, sd, count=None: random.normal(float(mean), float(sd), size(count)),
        "pick": lambda options: options[random.randint(len(options), dtype=np.int64)],
    }
    return {name: _numeric(function) for name, function in functions.items()}
