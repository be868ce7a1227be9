"""Statistics of each row's observed cells, and cell-by-cell arithmetic in blocks, for the numeric steps."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_parallel

RowScaling = Literal["unit", "snv"]
# Lengths beyond this factor from 1 come from squares that may have left the range of a float.
SAFE_LENGTH = 1e140
# Fewer rows than this make too short a run of memory in each column.
FEWEST_ROWS = 16


def cellwise(function: Callable[..., Matrix], x: Matrix, *per_row: Vector) -> Matrix:
    """Return function(x, *per_row), with each (n,) as a column, in blocks that stay in the cache."""
    result, (count, width) = np.empty(x.shape, order="F"), x.shape

    def work(part: slice) -> None:
        rows, columns = (slice(None), part) if width > count else (part, slice(None))
        result[rows, columns] = function(x[rows, columns], *(each[rows, None] for each in per_row))

    in_parallel(work, blocks(max(count, width), min(count, width)))
    return result


def per_row(function: Callable[[Matrix], Matrix], x: Matrix) -> Matrix:
    """Return function(x), whose last axis runs over the rows of x, from blocks of whole rows."""
    parts = blocks(len(x), x.shape[1], FEWEST_ROWS) or [slice(0)]
    return np.concatenate(in_parallel(lambda part: function(np.ascontiguousarray(x[part])), parts), axis=-1)


def row_means(x: Matrix) -> Vector:
    """(n, p) -> (n,). A row with no values has NaN."""
    means: Vector = x.mean(axis=1)
    if (holed := np.isnan(means)).any():
        seen = ~np.isnan(part := x if holed.all() else x[holed])
        with np.errstate(invalid="ignore"):
            means[holed] = np.where(seen, part, 0).sum(axis=1) / seen.sum(axis=1)
    return means


def row_medians(x: Matrix) -> Vector:
    """(n, p) -> (n,). A vectorised sort is several times quicker than np.nanmedian, and puts gaps last."""
    ordered, counts = np.sort(x, axis=1), np.count_nonzero(~np.isnan(x), axis=1)
    middle = np.take_along_axis(ordered, np.column_stack([(counts - 1) // 2, counts // 2]), axis=1)
    return np.asarray(middle.mean(axis=1))


def column_moments(x: Matrix) -> Matrix:
    """Return each column's mean and variance, which divides by n - 1: (n, p) -> (2, p)."""

    def moments(part: slice) -> Matrix:
        means = row_means(columns := x.T[part])
        counts = np.count_nonzero(~np.isnan(columns), axis=1)
        squares = row_means(np.square(columns - means[:, None]))
        return np.array([means, squares * counts / np.maximum(counts - 1, 1)])

    return np.hstack(in_parallel(moments, blocks(*x.T.shape)))


def row_constants(x: Matrix, scaling: RowScaling | None, ddof: int) -> tuple[Vector, Vector]:
    """Return what a row scaling subtracts from each row, and what it divides by: (n, p) -> two of (n,).

    For SNV: Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43.
    """
    if not scaling:
        return np.zeros(len(x)), np.ones(len(x))
    centre = row_means(x) if scaling == "snv" else np.zeros(len(x))
    about, counts = x - centre[:, None] if scaling == "snv" else x, np.full(len(x), x.shape[1])
    size = np.sqrt(np.einsum("ij,ij->i", about, about))
    if np.isnan(size).any():
        counts -= np.isnan(about).sum(axis=1)
        size = np.linalg.norm(about := np.nan_to_num(about), axis=1)
    # hypot is safe at any size, but slow.
    extreme = (size < 1 / SAFE_LENGTH) | (size > SAFE_LENGTH)
    size[extreme] = np.hypot.reduce(about[extreme], axis=1)
    return centre, size / np.sqrt(np.maximum(counts - ddof, 1)) if scaling == "snv" else size


def standardised(x: Matrix, centre: Vector, size: Vector) -> Matrix:
    """A row of no size is refused in a table, but a fold or a permutation can make one. It is not divided."""
    result = x - centre[:, None]
    result /= np.where(size > 0, size, 1)[:, None]
    return result
