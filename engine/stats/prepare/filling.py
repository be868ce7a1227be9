"""Filling missing cells with the mean, or by regularised iterative PCA (Josse and Husson, 2012)."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.arrays import Mask, Matrix, Vector, blocks, in_parallel
from engine.core.progress import Progress, portion, unwatched
from engine.core.recipe import Recipe
from engine.stats.prepare.transform import Transform

# The iteration ends when no filled cell moves by this many standard deviations.
TOLERANCE = 1e-7
MAX_RANK = 15
# A larger table's filling is learned from a sample of rows, and its rank from a part of that sample.
SAMPLE_ROWS, SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 5_000, 1_000_000, 500
TRIAL_ROWS, TRIAL_COLUMNS = 1_500, 200


@dataclass(frozen=True, eq=False)
class Filler:
    """A low-rank model of the standardised variables. At rank 0 it fills with the mean."""

    mean: Vector
    spread: Vector
    # Each axis times the standard deviation along it that is not noise: (p, rank).
    signal: Matrix
    # The variance of the noise, which shrinks weak axes towards the mean.
    noise: float = 1.0
    # How many rows it was learned from.
    rows: int = 0
    # It is a model of the logarithms, if this takes any, so what it fills in has a logarithm too.
    transform: Transform = field(default_factory=Transform)

    @property
    def rank(self) -> int:
        return int(self.signal.shape[1])

    def fill(self, values: Matrix, progress: Progress = unwatched) -> Matrix:
        """Return a copy with no NaN: (n, p) -> (n, p). A row's filling depends on that row alone."""
        filled = np.empty(values.shape, order="F")
        pairs = (self.signal[:, :, None] * self.signal[:, None, :]).reshape(len(self.signal), -1)

        def fill_block(rows: slice) -> None:
            block = values[rows].T
            gaps = np.isnan(block)
            estimate = self._estimate(self.transform.logged(block), gaps, pairs)
            filled[rows].T[...] = np.where(gaps, self.transform.unlogged(estimate), block)

        in_parallel(fill_block, blocks(len(values), values.shape[1], at_least=64), progress)
        return filled

    def _estimate(self, block: Matrix, gaps: Mask, pairs: Matrix) -> Matrix:
        """Solve for the point where filling and projecting a row again changes nothing: (p, n) -> (p, n)."""
        mean, spread = self.mean[:, None], self.spread[:, None]
        if not self.rank:
            return mean
        known = np.where(gaps, 0.0, (block - mean) / spread)
        systems = (pairs.T @ ~gaps).reshape(self.rank, self.rank, -1)
        systems[np.diag_indices(self.rank)] += self.noise
        estimate: Matrix = (self.signal * spread) @ _solve_each(systems, self.signal.T @ known) + mean
        return estimate


def _solve_each(systems: Matrix, targets: Matrix) -> Matrix:
    """Solve n positive definite systems in place, side by side: (k, k, n), (k, n) -> (k, n).

    For many small systems this is several times faster than np.linalg.solve, which takes them one by one.
    """
    size = len(targets)
    for pivot in range(size - 1):
        factors = systems[pivot, pivot + 1 :] / systems[pivot, pivot]
        targets[pivot + 1 :] -= factors * targets[pivot]
        for row, factor in enumerate(factors, pivot + 1):
            systems[row, row:] -= factor * systems[pivot, row:]
    for row in reversed(range(size)):
        targets[row] /= systems[row, row]
        targets[:row] -= systems[:row, row] * targets[row]
    return targets


def learn_filler(
    values: Matrix,
    rule: str,
    recipe: Recipe,
    progress: Progress = unwatched,
    rank: int | None = None,
    rounds: int | None = None,
) -> Filler:
    """Learn the "mean" or the "iterative" filling. A replicate can fix the rank and cap the rounds."""
    transform = Transform(recipe.log, plus_one=recipe.plus_one)
    values = transform.logged(values)
    filler = (
        mean_filler(values)
        if rule == "mean"
        else iterative_filler(values, recipe.seed, progress, rank, rounds)
    )
    return replace(filler, transform=transform)


def mean_filler(values: Matrix) -> Filler:
    """Learn each column's mean from its observed cells."""
    count, width = values.shape

    def means(part: slice) -> Vector:
        columns = values.T[part]
        seen = ~np.isnan(columns)
        return np.asarray(np.where(seen, columns, 0).sum(axis=1) / np.maximum(seen.sum(axis=1), 1))

    mean = np.concatenate(in_parallel(means, blocks(width, count)))
    return Filler(mean, np.ones(width), np.empty((width, 0)), rows=count)


def iterative_filler(
    values: Matrix,
    seed: int,
    progress: Progress = unwatched,
    rank: int | None = None,
    rounds: int | None = None,
) -> Filler:
    """Choose a rank by cross-validation, then iterate at that rank until the filled cells settle."""
    random = np.random.default_rng(seed)
    sample = _sample_rows(values, sample_size(values.shape[1]), random)
    if min(len(sample) - 1, sample.shape[1]) < 2:
        return mean_filler(values)
    rank = rank or _choose_rank(sample, random, portion(progress, 0, 0.6))
    rank = min(rank, len(sample) - 2, sample.shape[1] - 1)
    rounds = rounds or most_rounds(sample.size)
    start = mean_filler(sample).fill(sample)
    return _iterate(sample, start, _leading_axes(start, rank), rounds, TOLERANCE, portion(progress, 0.6, 1))


def sample_size(variables: int) -> int:
    return min(SAMPLE_ROWS, max(SAMPLE_CELLS // variables, FEWEST_SAMPLE_ROWS))


def most_rounds(cells: int) -> int:
    """Small tables can afford the many rounds that an exact relation takes to settle."""
    return int(np.clip(2e6 / cells, 12, 2000))


def _sample_rows(values: Matrix, limit: int, random: np.random.Generator) -> Matrix:
    if len(values) <= limit:
        return values
    rows = random.choice(len(values), limit, replace=False)
    # A column that the sample barely saw would be filled from next to nothing.
    for column in np.flatnonzero((~np.isnan(values[rows])).sum(axis=0) < 30):
        rows = np.union1d(rows, np.flatnonzero(~np.isnan(values[:, column]))[:30])
    return np.asfortranarray(values[np.sort(rows)])


def _standardise(filled: Matrix) -> tuple[Matrix, Vector, Vector]:
    mean = filled.mean(axis=0)
    centred = filled - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(filled))
    spread[spread <= 1e-14 * np.abs(mean)] = np.inf
    centred /= spread
    return centred, mean, np.where(np.isinf(spread), 1.0, spread)


def _leading_axes(filled: Matrix, rank: int) -> Matrix:
    """Return a first approximation of the leading axes, which the iteration refines: (n, p) -> (p, rank)."""
    standard = _standardise(filled)[0]
    axes = np.random.default_rng(0).normal(size=(standard.shape[1], rank))
    for _ in range(6):
        axes = np.linalg.qr(standard.T @ (standard @ axes))[0]
    return axes


def _iterate(
    values: Matrix, filled: Matrix, axes: Matrix, rounds: int, tolerance: float, progress: Progress
) -> Filler:
    """Alternate between fitting the axes to the filled table and filling the table from the axes."""
    count, rank = len(values), axes.shape[1]
    discarded = min(count - 1, values.shape[1]) - rank
    for done in range(rounds):
        progress(done / rounds)
        standard, mean, spread = _standardise(filled)
        # The axes move little from round to round, so one power step keeps up with them.
        axes = np.linalg.qr(standard.T @ (standard @ axes))[0]
        scores = standard @ axes
        variances, turn = np.linalg.eigh(scores.T @ scores / count)
        axes = axes @ turn
        rest = np.einsum("ij,ij->", standard, standard) / count - variances.sum()
        noise = max(float(rest) / discarded, 1e-12)
        filler = Filler(mean, spread, axes * np.sqrt(np.maximum(variances - noise, 0)), noise, count)
        previous, filled = filled, filler.fill(values)
        if (np.abs(filled - previous).max(axis=0) <= tolerance * spread).all():
            break
    return filler


def _choose_rank(values: Matrix, random: np.random.Generator, progress: Progress) -> int:
    """Hide some known cells, and return the rank that predicts them best."""
    values = _sample_rows(values, TRIAL_ROWS, random)
    if values.shape[1] > TRIAL_COLUMNS:
        values = values[:, random.choice(values.shape[1], TRIAL_COLUMNS, replace=False)]
    highest = min(len(values) - 2, values.shape[1] - 1, MAX_RANK)
    if highest <= 1:
        return 1
    truth = _standardise(mean_filler(values).fill(values))[0]
    # Each fold hides a tenth of the cells. A small table needs several folds to hide enough of them.
    folds = random.integers(10, size=values.shape)
    trials = []
    for fold in range(int(np.clip(np.ceil(15_000 / values.size), 1, 5))):
        hidden = (folds == fold) & ~np.isnan(values)
        holed = np.asfortranarray(np.where(hidden | np.isnan(values), np.nan, truth))
        trials.append((hidden, holed, mean_filler(holed).fill(holed)))
    best, least = 1, np.inf
    for rank in range(1, highest + 1):
        error = 0.0
        for hidden, holed, filled in trials:
            step = portion(progress, (rank - 1) / highest, rank / highest)
            filled[...] = _iterate(holed, filled, _leading_axes(filled, rank), 4, 1e-3, step).fill(holed)
            error += float(np.square(filled - truth)[hidden].sum())
        # A further axis has to earn its place, and two in a row that do not end the search.
        if error < 0.99 * least:
            best, least = rank, error
        elif rank >= best + 2:
            break
    return best
