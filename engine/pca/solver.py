"""The axes of a centred matrix and the sum of squares along each, by the route that suits its shape."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.arrays import Matrix, Vector, blocks, in_turn
from engine.prepare.moments import SVD_CELLS
from engine.prepare.scaling import Scaler
from engine.progress import Progress, portion, unwatched

# A cross-product's eigenvalues are off by about 1e-16 of the largest, so those above this share are good
# to 1e-11. Smaller ones are measured again from the data.
TRUSTED_SHARE = 1e-5
# Below this share of the largest, an eigenvalue is rounding error by any route.
NULL_SHARE = 1e-24
SIGN_TOLERANCE = 1e-8

# Gives, each time it is called, the blocks of rows of one tall matrix.
Blocks = Callable[[Progress], Iterator[Matrix]]


def principal_axes(
    values: Matrix, scaler: Scaler, progress: Progress = unwatched, products: Matrix | None = None
) -> tuple[Vector, Matrix]:
    """Return the sums of squares, falling, and their unit axes in columns: (n, p) -> (r,), (p, r).

    The centred matrix is never held whole, and no cross-product is larger than min(n, p) on a side.
    `products` is that of the columns, centred but not scaled, if it is known already.
    """
    count, width = values.shape

    def row_blocks(progress: Progress) -> Iterator[Matrix]:
        for rows in in_turn(blocks(count, width, at_least=2048), progress):
            yield scaler.centred(values[rows])

    def column_blocks(progress: Progress) -> Iterator[Matrix]:
        for columns in in_turn(blocks(width, count, at_least=2048), progress):
            yield scaler.centred(values[:, columns], columns).T

    if values.size <= SVD_CELLS:
        _, singular, rows = np.linalg.svd(scaler.centred(values), full_matrices=False)
        squares, axes = _not_null(singular**2, rows.T, count - 1)
    elif count > width:
        scaled = (
            _product(row_blocks(progress), width)
            if products is None
            else products / scaler.spread / scaler.spread[:, None]
        )
        squares, axes = _not_null(*_cross_product_axes(scaled, row_blocks, width, progress), count - 1)
    else:
        product = _product(column_blocks(portion(progress, 0, 0.6)), count)
        found = _cross_product_axes(product, column_blocks, count - 1, portion(progress, 0, 0.6))
        squares, row_axes = _not_null(*found, count - 1)
        row_axes = row_axes / np.sqrt(squares)
        axes = np.empty((width, len(squares)))
        start = 0
        for block in column_blocks(portion(progress, 0.6, 1)):
            np.matmul(block, row_axes, out=axes[start : start + len(block)])
            start += len(block)
    return squares, axes


def _not_null(squares: Vector, axes: Matrix, at_most: int) -> tuple[Vector, Matrix]:
    rank = min(at_most, int(np.count_nonzero(squares > NULL_SHARE * squares[0])))
    return squares[:rank], np.ascontiguousarray(axes[:, :rank])


def _cross_product_axes(
    product: Matrix, source: Blocks, rank: int, progress: Progress
) -> tuple[Vector, Matrix]:
    """Decompose Z'Z for a tall Z of at most this rank, as accurately as an SVD of Z.

    Squaring Z loses its small singular values, but not the subspace they lie in. So Z is projected onto
    that subspace, where they are the large ones, and decomposed again. A well-conditioned table takes one
    pass; each further five orders of magnitude take another, on fewer columns.
    """
    squares, axes = _eigen(product)
    start = 0
    while squares[start] > NULL_SHARE * squares[0]:
        start += int(np.count_nonzero(squares[start:] >= TRUSTED_SHARE * squares[start]))
        if start >= rank:
            break
        weak = np.ascontiguousarray(axes[:, start:])
        projected = (block @ weak for block in source(portion(progress, 1, 1)))
        squares[start:], turn = _eigen(_product(projected, weak.shape[1]))
        axes[:, start:] = weak @ turn
    return squares, axes


def _product(parts: Iterator[Matrix], size: int) -> Matrix:
    product = np.zeros((size, size))
    for block in parts:
        product += block.T @ block
    return product


def _eigen(product: Matrix) -> tuple[Vector, Matrix]:
    squares, axes = np.linalg.eigh(product)
    return squares[::-1], axes[:, ::-1]


def signs(axes: Matrix, rule: str = "sum") -> Vector:
    """Return the ±1 that makes each column's sum positive or, where that is zero, its largest entry."""
    deciders = axes.sum(axis=0) if rule == "sum" else np.zeros(axes.shape[1])
    for column in np.flatnonzero(np.abs(deciders) <= SIGN_TOLERANCE):
        sizes = np.abs(axes[:, column])
        deciders[column] = axes[np.argmax(sizes >= sizes.max() - SIGN_TOLERANCE), column]
    return np.where(deciders < 0, -1.0, 1.0)
