"""Fitting again to shuffled and resampled rows, with the same gaps, filling and scaling as the real fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of, take
from engine.core.progress import unwatched
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, as_matrix
from engine.stats.pca.result import Result
from engine.stats.prepare.filling import learn_filler
from engine.stats.prepare.moments import measure
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.transform import Transform

# A larger table is judged on a seeded sample: at most this many rows, and about this many cells.
MOST_ROWS, MOST_CELLS, MOST_FILLED_CELLS = 5000, 800_000, 100_000
# Enough for the leading eigenvalues. The table itself is refilled in the same way, so the test is fair.
FILLING_ROUNDS = 8
# Up to this side, a cross-product is decomposed whole.
SMALL_SIDE = 100


@dataclass(frozen=True, eq=False)
class Replicator:
    # The rows and variables to work on, in original units and with their gaps.
    values: Matrix
    # Which of the model's variables they are.
    variables: Indices
    recipe: Recipe
    transform: Transform
    # The rank of the filling; 0 is the mean, and None means that there are no gaps.
    filling: int | None

    @property
    def repeats(self) -> int:
        """As many as take about a second. With 19, 39 or 99, the 95th percentile is one of them."""
        cost = self.values.size * (1 + min(self.values.shape) / 100) * (20 if self.filling else 1)
        return 99 if cost < 1e5 else 39 if cost < 4e5 else 19

    @cached_property
    def observed(self) -> Matrix:
        """The table itself, treated as its replicates are."""
        return self.centred(self.values)

    def shuffled(self, random: np.random.Generator) -> Matrix:
        """Shuffle each variable on its own. Its values and gaps stay; its relation to the others goes."""
        if self.filling is None:
            return random.permuted(self.values.T, axis=1).T
        columns = self.values.T.copy()
        for column in columns:
            seen = ~np.isnan(column)
            column[seen] = random.permutation(column[seen])
        return columns.T

    def resampled(self, random: np.random.Generator) -> Matrix:
        """Draw as many rows with replacement, each with its own gaps."""
        return take(self.values, random.integers(len(self.values), size=len(self.values)))

    def centred(self, values: Matrix) -> Matrix:
        """Fill, transform, scale and centre, learning every constant afresh: (n, p) -> (n, p)."""
        # A replicate can have a flat row or column where the table has none. It then counts as zeros.
        with np.errstate(all="ignore"):
            if self.filling is not None:
                rule = "iterative" if self.filling else "mean"
                filler = learn_filler(values, rule, self.recipe, unwatched, self.filling, FILLING_ROUNDS)
                values = filler.fill(values)
            inputs = self.transform(values)
            moments = measure(inputs)
        spread = SCALINGS[self.recipe.scaling].spreads(moments, self.recipe.ddof)
        centred = inputs - moments.mean
        centred *= 1 / np.where(moments.constant | (spread <= 0), np.inf, spread)
        return centred


def replicator_for(result: Result, recipe: Recipe, random: np.random.Generator) -> Replicator:
    model, (count, width) = result.model, result.values.shape
    filling = model.filler.rank if model.filler else None
    cells = MOST_FILLED_CELLS if filling else MOST_CELLS
    # Rows give way first, since fewer variables make other components; but not to fewer than a square.
    rows = sample_of(count, min(MOST_ROWS, max(cells // width, int(cells**0.5))), random)
    variables = sample_of(width, max(cells // len(rows), 2), random)
    columns = [result.table.by_id[model.feature_ids[index]] for index in variables]
    values = as_matrix([column for column in columns if isinstance(column, NumberColumn)], result.rows[rows])
    return Replicator(values, variables, recipe, model.transform, filling)


def variance_shares(centred: Matrix) -> Vector:
    """Return each component's share of the variance, falling: (n, p) -> (min(n, p),)."""
    tall = centred if len(centred) >= centred.shape[1] else centred.T
    squares = np.linalg.eigvalsh(tall.T @ tall)[::-1].clip(0)
    return np.asarray(squares / (squares.sum() or 1))


def leading_axes(centred: Matrix, near: Matrix) -> Matrix:
    """Return the leading axes, of which `near` is a first guess: (n, p), (p, k) -> (p, k)."""
    count, width = near.shape[1], centred.shape[1]
    if width <= SMALL_SIDE:
        return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    if len(centred) <= 3 * SMALL_SIDE:
        basis = centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count]
        return np.asarray(basis / np.maximum(np.linalg.norm(basis, axis=0), 1e-300))
    basis = near
    for _ in range(3):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    scores = centred @ basis
    return np.asarray(basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1])


def matched_cosines(axes: Matrix, reference: Matrix) -> Vector:
    """Pair each reference axis in turn with the nearest free axis, of either sign: two of (p, k) -> (k,)."""
    closeness = np.abs(reference.T @ axes)
    cosines = np.zeros(len(closeness))
    for index, row in enumerate(closeness):
        nearest = row.argmax()
        cosines[index], closeness[:, nearest] = row[nearest], 0
    return cosines.clip(0, 1)
