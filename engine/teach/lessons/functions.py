"""The functions that a lesson's formulas can use. docs/writing-lessons.md lists them."""

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from hashlib import sha256
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.core.table import Column, NumberColumn, Table
from engine.core.text import Text, listing, shorten
from engine.stats.pca.analysis import analyse
from engine.stats.pca.result import Result
from engine.stats.pca.solver import signs
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.lessons.descent import MOST_STEPS, Regression
from engine.teach.lessons.distances import Spread
from engine.teach.lessons.formulas import Functions, Value, limit_cells, numbers, position, whole
from engine.teach.matrices.rotations import Rotation
from engine.teach.matrices.vectors import angle_between

ONE = np.array(1.0)
WIDEST_MATRIX = 2000


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    return wraps(function)(lambda *values: function(*map(numbers, values)))


def find_columns(table: Table, names: Sequence[object]) -> list[Column]:
    by_name: dict[object, Column] = {column.name: column for column in reversed(table.columns)}
    for name in names:
        if name not in by_name:
            known = listing([column.name for column in table.columns], 8)
            raise InputError(
                Text(
                    "There is no column “{name}”; the table has {names}.",
                    name=shorten(str(name)),
                    names=known,
                )
            )
    return [by_name[name] for name in names]


def find_column(table: Table, name: object) -> Column:
    return find_columns(table, [name])[0]


def one_of(word: object, options: Any) -> str:
    if not isinstance(word, str) or word not in options:
        raise InputError(
            Text("“{word}” is not one of: {options}.", word=shorten(str(word)), options=", ".join(options))
        )
    return word


def _column(source: Value, which: Value) -> Vector:
    if not (isinstance(source, Table) and isinstance(which, str)):
        return numbers(source)[:, position(which)]
    column = find_column(source, which)
    if not isinstance(column, NumberColumn):
        raise InputError(Text("Numbers are needed here, not words."))
    return np.asarray(column.values[~np.isnan(column.values)])


def _square(matrix: Matrix) -> Matrix:
    if matrix.ndim != 2 or not len(matrix) == matrix.shape[1] <= WIDEST_MATRIX:
        raise InputError(Text("A square matrix of up to 2,000 rows is needed here."))
    return matrix


def _eigen(matrix: Matrix) -> tuple[Vector, Matrix]:
    """Falling eigenvalues, and unit eigenvectors in columns, signed as the PCA page signs its weights."""
    values, vectors = (np.linalg.eigh if np.allclose(_square(matrix), matrix.T) else np.linalg.eig)(matrix)
    if np.iscomplexobj(values):
        raise InputError(Text("This matrix has eigenvalues that are not real."))
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[:, order] * signs(vectors[:, order], "sum")


def _covariance(rows: Matrix, ddof: Matrix = ONE) -> Matrix:
    limit_cells(rows.shape[1] ** 2)
    return np.asarray(np.cov(rows.T, ddof=whole(ddof)))


def _angle(first: Vector, second: Vector) -> float:
    """Between two lines, from 0 to 90 degrees. The zero vector lies along none."""
    if not (first.any() and second.any()):
        return 90.0
    return float(np.degrees(min(angle_between(first, second), angle_between(first, -second))))


def _rotation(degrees: Matrix, axis: Vector | None = None) -> Matrix:
    return Rotation(
        float(np.radians(degrees)), None if axis is None else axis / np.linalg.norm(axis)
    ).matrix()


def _count(value: Value) -> int:
    limit_cells(count := whole(value))
    return count


def _joined(parts: tuple[Matrix, ...], join: Callable[..., Matrix]) -> Matrix:
    limit_cells(sum(part.size for part in parts))
    return join(parts)


@lru_cache(maxsize=8)
def _analysed(table: Table, scaling: str, ddof: int) -> Result:
    return analyse(table, Recipe(scaling=scaling, ddof=ddof, covariance_ddof=1))


def _of_pca(read: Callable[[Result], Matrix]) -> Callable[..., Matrix]:
    def function(table: Value, scaling: Value = "zscore", ddof: Value = ONE) -> Matrix:
        if not isinstance(table, Table):
            raise InputError(Text("The name of a table is needed here."))
        return read(_analysed(table, one_of(scaling, SCALINGS), whole(ddof)))

    return function


def _descent_steps(features: Value, target: Value, scaling: Value, rate: Value, ddof: Value = ONE) -> int:
    regression = Regression(("", ""), numbers(features)[:, [0, 1]], numbers(target))
    bowl = regression.bowl(one_of(scaling, SCALINGS), whole(ddof))
    needed = bowl.steps_needed(float(numbers(rate)))
    return MOST_STEPS + 1 if needed is None else needed


_ON_NUMBERS: Functions = {
    "abs": lambda x: np.abs(x),
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: np.exp(x),
    "ln": lambda x: np.log(x),
    "sin": lambda degrees: np.sin(np.radians(degrees)),
    "cos": lambda degrees: np.cos(np.radians(degrees)),
    "round": lambda x, decimals=0 * ONE: np.round(x, whole(decimals)),
    "count": lambda x: len(x),
    "sum": lambda x: x.sum(axis=0),
    "min": lambda x: x.min(axis=0),
    "max": lambda x: x.max(axis=0),
    "mean": lambda x: x.mean(axis=0),
    "sd": lambda x, ddof=ONE: x.std(axis=0, ddof=whole(ddof)),
    "variance": lambda x, ddof=ONE: x.var(axis=0, ddof=whole(ddof)),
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
    "nearest": lambda dimensions, draw: Spread(whole(draw)).nearest(whole(dimensions)),
    "farthest": lambda dimensions, draw: Spread(whole(draw)).farthest(whole(dimensions)),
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


def drawing(*seed: str) -> Functions:
    """Return the random functions. RandomState's stream never changes, so a key fits on any computer."""
    random = np.random.RandomState(np.frombuffer(sha256(repr(seed).encode()).digest(), "<u4"))

    def size(count: Matrix | None) -> int | None:
        return None if count is None else _count(count)

    functions: Functions = {
        "whole": lambda low, high, count=None: random.randint(
            whole(low), whole(high) + 1, size(count), np.int64
        ),
        "uniform": lambda low, high, count=None: random.uniform(float(low), float(high), size(count)),
        "normal": lambda mean, sd, count=None: random.normal(float(mean), float(sd), size(count)),
        "pick": lambda options: options[random.randint(len(options), dtype=np.int64)],
    }
    return {name: _numeric(function) for name, function in functions.items()}
