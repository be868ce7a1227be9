"""The axes of a centred matrix and the sum of squares along each, by the route that suits its shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_turn
from engine.core.progress import Progress, portion, unwatched
from engine.stats.pca.leading import leading_eigenvectors
from engine.stats.pca.weights import Weights
from engine.stats.prepare.moments import SVD_CELLS
from engine.stats.prepare.scaling import Scaler

# A cross-product's eigenvalues are off by about 1e-16 of the largest, so those above this share are good
# to 1e-11. Smaller ones are measured again from the data.
TRUSTED_SHARE = 1e-5
# Below this share of the largest, an eigenvalue is rounding error by any route.
NULL_SHARE = 1e-24
SIGN_TOLERANCE = 1e-8

# From this shorter side on, the leading axes come first: all the eigenvalues cost a third of all the axes.
LONG_SIDE, LEADING = 400, 25
# They do in a wide table of this many cells too, since all its axes are as large as the table.
MANY_CELLS = 1_000_000
# On a long side, every eigenvalue must be above this share of the largest, where it has five good digits.
SMALLEST_SHARE = 1e-12
# Eigenvalues closer than this share of the largest are tied: each route would give them other axes.
TIED_SHARE = 1e-9

# Gives, each time it is called, the blocks of rows of one tall matrix.
Blocks = Callable[[Progress], Iterator[Matrix]]


@dataclass(frozen=True, eq=False)
class _Centred:
    """The centred, scaled matrix Z, (n, p), which is never held whole. A wide one is read on its side."""

    values: Matrix
    scaler: Scaler
    # The cross-product of the columns, centred but not scaled, if it is known already.
    products: Matrix | None

    @property
    def is_tall(self) -> bool:
        count, width = self.values.shape
        return bool(count > width)

    @property
    def most(self) -> int:
        return min(len(self.values) - 1, self.values.shape[1])

    def blocks(self, progress: Progress) -> Iterator[Matrix]:
        values, scaler = self.values, self.scaler
        for part in in_turn(blocks(max(values.shape), min(values.shape), at_least=2048), progress):
            yield scaler.centred(values[part]) if self.is_tall else scaler.centred(values[:, part], part).T

    def product(self, progress: Progress) -> Matrix:
        """The smaller of Z'Z and ZZ'."""
        if self.products is None:
            return _product(self.blocks(progress), min(self.values.shape))
        return self.products / np.outer(self.scaler.spread, self.scaler.spread)

    def axes(self, squares: Vector, vectors: Matrix, progress: Progress) -> Matrix:
        """Turn eigenvectors of `product` into axes: (min(n, p), k) -> (p, k)."""
        if self.is_tall:
            return vectors
        vectors, axes, start = vectors / np.sqrt(squares), np.empty((self.values.shape[1], len(squares))), 0
        for block in self.blocks(progress):
            np.matmul(block, vectors, out=axes[start : start + len(block)])
            start += len(block)
        return axes

    def decomposed(self, product: Matrix, progress: Progress) -> tuple[Vector, Matrix]:
        """The eigenvalues of `product` that are not null, and their eigenvectors."""
        return _not_null(*_cross_product_axes(product, self.blocks, self.most, progress), self.most)


def decompose(
    values: Matrix,
    scaler: Scaler,
    progress: Progress = unwatched,
    products: Matrix | None = None,
    wanted: int = 0,
) -> tuple[Vector, Weights]:
    """Return the sums of squares, falling, and their unit axes in columns: (n, p) -> (r,), (p, r).

    Axes past the first `wanted` may be left until they are asked for. No cross-product is larger than
    min(n, p) on a side. `products` is that of the columns of a tall matrix, centred but not scaled, if it is
    known already.
    """
    if values.size <= SVD_CELLS:
        _, singular, rows = np.linalg.svd(scaler.centred(values), full_matrices=False)
        squares, axes = _not_null(singular**2, rows.T, len(values) - 1)
        return squares, Weights(axes)
    centred = _Centred(values, scaler, products)
    product, rest = centred.product(portion(progress, 0, 0.6)), portion(progress, 0.6, 1)
    count = max(wanted, LEADING)
    if len(product) * LEADING >= LONG_SIDE * count and (
        found := _leading_first(centred, product, count, rest)
    ):
        return found
    squares, vectors = centred.decomposed(product, rest)
    if centred.is_tall or len(squares) <= count or values.size < MANY_CELLS:
        return squares, Weights(centred.axes(squares, vectors, rest))
    leading = centred.axes(squares[:count], vectors[:, :count], rest)
    return squares, Weights(leading, lambda: centred.axes(squares, vectors, unwatched))


def _leading_first(
    centred: _Centred, product: Matrix, count: int, progress: Progress
) -> tuple[Vector, Weights] | None:
    """Return None where small or tied eigenvalues call for the whole decomposition."""
    squares = np.linalg.eigvalsh(product)[::-1][: centred.most].astype(float)
    progress(0)
    shares = squares / squares[0]
    # The gap after the last counts too, or the later axes need not come out at right angles to it.
    is_tied = (shares[:count] - shares[1 : count + 1]).min() < TIED_SHARE
    if is_tied or shares[count - 1] < TRUSTED_SHARE or shares[-1] < SMALLEST_SHARE:
        return None
    if (vectors := leading_eigenvectors(product, squares[:count])) is None:
        return None
    axes = centred.axes(squares[:count], vectors, progress)

    def whole() -> Matrix:
        return centred.axes(*centred.decomposed(centred.product(unwatched), unwatched), unwatched)

    return squares, Weights(axes, whole)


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
