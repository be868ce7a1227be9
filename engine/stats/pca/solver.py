"""The eigendecomposition behind a PCA, by the route that suits the shape of the matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_turn
from engine.core.progress import Progress, no_progress, portion
from engine.stats.prepare.moments import SVD_CELLS
from engine.stats.prepare.scaling import Scaler

# A cross-product's eigenvalues are off by about 1e-16 of the largest, so those above this share are good
# to 1e-11. Smaller ones are measured again from the data.
TRUSTED_SHARE = 1e-5
# Below this share of the largest, an eigenvalue is rounding error by any route.
NULL_SHARE = 1e-24
# A sum of weights this close to zero has no sign that every route agrees on.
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
# Of the largest eigenvalue: about what a full decomposition leaves of Av - λv.
LANCZOS_RESIDUAL = 1e-14
# A check for convergence costs a small eigendecomposition, so it is not made at every step.
STEPS_BETWEEN_CHECKS = 24


class Weights:
    """A model's unit eigenvectors. On a large table, all but the leading ones are computed on first use."""

    def __init__(self, known: Matrix, whole: Callable[[], Matrix] | None = None) -> None:
        """`known` has the first columns, (p, k). Unless it has all, `whole` works out (p, r)."""
        self._known, self._whole, self._lock = known, whole, Lock()

    @property
    def ready(self) -> int:
        """How many cost nothing to ask for."""
        return int(self._known.shape[1])

    @property
    def is_whole(self) -> bool:
        return self._whole is None

    def of(self, components: Sequence[int]) -> Matrix:
        """(p, len(components))."""
        return (self._known if max(components, default=0) < self.ready else self.whole())[:, components]

    def whole(self) -> Matrix:
        with self._lock:
            if self._whole:
                whole = self._whole()
                # The two routes differ in their last digits, and a number once shown must not change.
                whole[:, : self.ready] = self._known
                self._known, self._whole = whole, None
        return self._known

    def times(self, signs: Callable[[Matrix], Vector]) -> "Weights":
        """Return these with each column multiplied by its entry in signs(columns)."""
        # In this order, so that another thread finishing them in between does no harm.
        partial, known = not self.is_whole, self._known

        def whole() -> Matrix:
            columns = self.whole()
            return np.asarray(columns * signs(columns))

        return Weights(known * signs(known), whole if partial else None)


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
    progress: Progress = no_progress,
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
    return squares, Weights(leading, lambda: centred.axes(squares, vectors, no_progress))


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
    if (vectors := _lanczos(product, squares[:count])) is None:
        return None
    axes = centred.axes(squares[:count], vectors, progress)

    def whole() -> Matrix:
        return centred.axes(*centred.decomposed(centred.product(no_progress), no_progress), no_progress)

    return squares, Weights(axes, whole)


def _lanczos(product: Matrix, eigenvalues: Vector) -> Matrix | None:
    """Return the eigenvectors of the known largest eigenvalues, given falling: (m, m), (k,) -> (m, k).

    Lanczos's method with full reorthogonalisation: Golub and Van Loan, Matrix Computations, chapter 10.
    Return None where a full decomposition would be needed or quicker, as when eigenvalues are tied.
    """
    size, count = len(product), len(eigenvalues)
    most = size // 2
    basis, tridiagonal = np.empty((most + 1, size)), np.zeros((most + 1, most + 1))
    start = np.random.default_rng(0).standard_normal(size)
    basis[0] = start / np.linalg.norm(start)
    # In units of the largest eigenvalue, so that no square overflows or underflows.
    unit, due = eigenvalues[0], 5 * count
    for steps in range(1, most + 1):
        known = basis[:steps]
        vector = product @ known[-1] / unit
        tridiagonal[steps - 1, steps - 1] = diagonal = vector @ known[-1]
        vector -= diagonal * known[-1]
        if steps > 1:
            vector -= tridiagonal[steps - 1, steps - 2] * known[-2]
        # In exact arithmetic this takes nothing away. Without it, found eigenvectors creep back in.
        vector -= (known @ vector) @ known
        length = np.sqrt(vector @ vector)
        if length <= LANCZOS_RESIDUAL:
            return None
        tridiagonal[steps, steps - 1], basis[steps] = length, vector / length
        if steps == due:
            found, ritz = np.linalg.eigh(tridiagonal[:steps, :steps])
            found, ritz = found[: -count - 1 : -1], ritz[:, : -count - 1 : -1]
            if length * np.abs(ritz[-1]).max() <= LANCZOS_RESIDUAL:
                # One start vector may see only one of a close pair, and then finds a smaller eigenvalue too.
                agrees = np.abs(found - eigenvalues / unit).max() <= 100 * LANCZOS_RESIDUAL
                return known.T @ ritz if agrees else None
            due += max(STEPS_BETWEEN_CHECKS, steps // 6)
    return None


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
