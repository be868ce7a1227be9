"""Imputation: filling missing cells with the mean, or by regularised iterative PCA.

Josse and Husson (2012), Journal de la Société Française de Statistique 153.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel, sample_of
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe
from engine.core.table import CONSTANT_SPREAD
from engine.stats.prepare.transform import Transform

# The iteration ends when no filled cell moves by this many standard deviations,
TOLERANCE = 1e-7
# or, once its `quick_rounds` are spent, by this share of the noise that the cell is uncertain by anyway.
NOISE_TOLERANCE = 1e-4
MOST_ROUNDS = 2000
# More components than this hardly improve the estimates, and each row costs their cube.
MAX_RANK = 15
# A higher rank must cut the cross-validation error to this share, or the gain may be chance.
BETTER = 0.99
# Each of the ten folds hides a tenth of the cells. A small table uses up to five, to hide this many in all.
FOLDS, MOST_FOLDS_USED, ENOUGH_HIDDEN = 10, 5, 1500
# A few hidden cells can miss a relation by chance, so the mean has to win on at least this many.
FEWEST_HIDDEN = 20
# Ranks are compared after this many rounds or at this tolerance, which is enough to order them.
TRIAL_ROUNDS, TRIAL_TOLERANCE = 4, 1e-3
# A sample gets at least this many observed values of each column, where the table has them.
FEWEST_OBSERVED = 30
# Rounds are quick while they go over this many cells in all, and this few always are.
QUICK_CELLS, FEWEST_QUICK_ROUNDS = 2e6, 12
# Subspace iteration gets this near the leading axes before the imputation refines them.
POWER_STEPS = 6
# The noise of an exact relation, which keeps each row's equations solvable.
LEAST_NOISE = 1e-12
# A larger table's imputer is learned from a sample of rows, and its rank from a part of that sample.
SAMPLE_ROWS, SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 5_000, 1_000_000, 500
TRIAL_ROWS, TRIAL_COLUMNS = 1_500, 200
# A standardised cell whose variance, given the rest of its row, is below this follows an exact relation.
EXACT_VARIANCE = 1e-8
# Where shares, marks out of ten and percentages end.
CEILINGS = (1.0, 10.0, 100.0)
# Whole numbers that span no more than this are a rating scale.
RATING_SPAN = 10


@dataclass(frozen=True, eq=False)
class Imputer:
    """A low-rank model of the standardised variables. At rank 0 it fills with the mean."""

    mean: Vector
    spread: Vector
    # Each axis times the standard deviation along it that is not noise: (p, rank).
    signal: Matrix
    # The variance of the noise, which shrinks weak axes towards the mean.
    noise: float = 1.0
    # How many rows it was learned from, and in how many rounds.
    rows: int = 0
    rounds: int = 0
    # The least and greatest possible value of each variable, in original units: (2, p).
    bounds: Matrix | None = None
    # It models the output of this transform's steps, so what it fills in is valid input for them.
    transform: Transform = field(default_factory=Transform)

    @property
    def rank(self) -> int:
        return int(self.signal.shape[1])

    def fill(self, values: Matrix, progress: Progress = no_progress) -> Matrix:
        """Return a copy with no NaN: (n, p) -> (n, p). Each row is imputed independently of the others."""
        filled = np.empty(values.shape, order="F")
        pairs = (self.signal[:, :, None] * self.signal[:, None, :]).reshape(len(self.signal), -1)

        def fill_block(rows: slice) -> None:
            block = values[rows].T.copy()
            gaps = np.isnan(block)
            # Indexing the gaps is several times quicker than np.where over the whole block.
            cells = np.flatnonzero(gaps)
            block.ravel()[cells] = self._estimate(self.transform.apply_steps(block.T).T, gaps, cells, pairs)
            filled[rows].T[...] = block

        in_parallel(fill_block, blocks(len(values), values.shape[1], at_least=64), progress)
        return filled

    def _estimate(self, block: Matrix, gaps: Mask, cells: Indices, pairs: Matrix) -> Vector:
        """Return the expected value of each gap, given the rest of its row. `block` is (p, n)."""
        variables = cells // block.shape[1]
        if not self.rank:
            return np.asarray(self.transform.invert_steps(self.mean[None]).take(variables))
        known = block - self.mean[:, None]
        known.ravel()[cells] = 0
        systems = (pairs.T @ ~gaps).reshape(self.rank, self.rank, -1)
        systems[np.diag_indices(self.rank)] += self.noise
        exact: Mask | bool = False
        if self.bounds is not None and self.noise < EXACT_VARIANCE:
            variances = self.noise * pairs @ np.linalg.inv(systems.T).reshape(len(systems.T), -1).T
            exact = variances.take(cells) < EXACT_VARIANCE
        scores = _solve_each(systems, (self.signal.T / self.spread) @ known)
        expected = (self.signal * self.spread[:, None]) @ scores
        expected += self.mean[:, None]
        with np.errstate(over="ignore"):
            estimate = self.transform.invert_steps(expected.T).T.take(cells)
        if self.bounds is None:
            return estimate
        return np.where(exact, estimate, estimate.clip(*self.bounds.take(variables, axis=1)))


def possible_range(values: Matrix) -> Matrix:
    """Return the least and the greatest value that each column seems able to hold: (n, p) -> (2, p).

    A column keeps its sign, and stays within the first of the CEILINGS that holds it. It ends at its observed
    extreme if it is a rating scale, or if values pile up there, as they do at the end of any scale.
    """
    low, high = extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    ceiling = np.array([*CEILINGS, np.inf])[np.searchsorted(CEILINGS, np.maximum(-low, high))]
    bounds = np.array([np.where(low >= 0, 0, -ceiling), np.where(high <= 0, 0, ceiling)])
    rating = high - low <= RATING_SPAN
    rating[rating] = ~(np.floor(narrow := values[:, rating]) < narrow).any(axis=0)
    piled = np.array([(values == end).sum(axis=0) > 1 for end in extremes])
    return np.where(rating | piled, extremes, bounds)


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


def fit_imputer(
    values: Matrix,
    transform: Transform,
    recipe: Recipe,
    progress: Progress = no_progress,
    rank: int | None = None,
    rounds: int = MOST_ROUNDS,
) -> Imputer:
    """Fit to rows with gaps, (n, p). For speed, a resampled table fixes `rank` and caps `rounds`."""
    random = np.random.default_rng(recipe.seed)
    if recipe.missing != "mean":
        original = _sample_rows(values, sample_size(values.shape[1]), random)
        sample = transform.apply_steps(original)
        rank = _choose_rank(sample, random, portion(progress, 0, 0.6)) if rank is None else rank
        if (rank := min(rank, len(sample) - 2, sample.shape[1] - 1)) > 0:
            start = mean_imputer(sample).fill(sample)
            axes = _leading_axes(start, rank)
            imputer = _iterate(sample, start, axes, rounds, TOLERANCE, portion(progress, 0.6, 1))
            return replace(imputer, bounds=possible_range(original), transform=transform)
    return replace(mean_imputer(transform.apply_steps(values)), transform=transform)


def mean_imputer(values: Matrix) -> Imputer:
    """Learn each column's mean from its observed cells."""
    count, width = values.shape

    def means(part: slice) -> Vector:
        columns = values.T[part]
        seen = ~np.isnan(columns)
        return np.asarray(np.where(seen, columns, 0).sum(axis=1) / np.maximum(seen.sum(axis=1), 1))

    mean = np.concatenate(in_parallel(means, blocks(width, count)))
    return Imputer(mean, np.ones(width), np.empty((width, 0)), rows=count)


def simulate_rows(
    filled: Matrix, gaps: Mask | None, imputer: Imputer, count: int, random: np.random.Generator
) -> Matrix:
    """Draw complete rows like those of a table that was filled at `gaps`: (n, p) -> (count, p).

    They come from probabilistic PCA (Tipping and Bishop, 1999), whose mean the iterative imputation is.
    """
    rows = sample_of(len(filled), sample_size(filled.shape[1]), random)
    seen = np.ones((len(rows), filled.shape[1]), bool) if gaps is None else ~gaps[rows]
    holed = np.where(seen, imputer.transform.apply_steps(filled[rows]), np.nan)
    model = imputer if imputer.rank else fit_imputer(holed, Transform(), Recipe())
    if not model.rank:
        model = replace(model, spread=_standardise(model.fill(holed))[2])
    # A filled cell has no residual, and each row spends `rank` of its observed cells on its scores.
    spare = (seen.sum(axis=1) - model.rank).clip(0).mean() / (seen.shape[1] - model.rank)
    share = (seen.mean(axis=0) * spare / seen.mean()).clip(1 / len(rows))
    noise = (1 - np.square(model.signal).sum(axis=1)).clip(0) / share
    standard = random.normal(size=(count, model.rank)) @ model.signal.T
    standard += np.sqrt(noise) * random.normal(size=standard.shape)
    return imputer.transform.invert_steps(model.mean + model.spread * standard)


def sample_size(variables: int) -> int:
    return min(SAMPLE_ROWS, max(SAMPLE_CELLS // variables, FEWEST_SAMPLE_ROWS))


def quick_rounds(cells: int) -> int:
    """Return how many rounds take no noticeable time, and so may be spent on the last digits."""
    return int(np.clip(QUICK_CELLS / cells, FEWEST_QUICK_ROUNDS, MOST_ROUNDS))


def _sample_rows(values: Matrix, limit: int, random: np.random.Generator) -> Matrix:
    if len(values) <= limit:
        return values
    rows = random.choice(len(values), limit, replace=False)
    # A column that the sample barely saw would be filled from next to nothing.
    for column in np.flatnonzero((~np.isnan(values[rows])).sum(axis=0) < FEWEST_OBSERVED):
        rows = np.union1d(rows, np.flatnonzero(~np.isnan(values[:, column]))[:FEWEST_OBSERVED])
    return np.asfortranarray(values[np.sort(rows)])


def _standardise(filled: Matrix) -> tuple[Matrix, Vector, Vector]:
    mean = filled.mean(axis=0)
    centred = filled - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(filled))
    spread[spread <= CONSTANT_SPREAD * np.abs(mean)] = np.inf
    centred /= spread
    return centred, mean, np.where(np.isinf(spread), 1.0, spread)


def _leading_axes(filled: Matrix, rank: int) -> Matrix:
    """Return a first approximation of the leading axes, which the iteration refines: (n, p) -> (p, rank)."""
    standard = _standardise(filled)[0]
    axes = np.random.default_rng(0).normal(size=(standard.shape[1], rank))
    for _ in range(POWER_STEPS):
        axes = np.linalg.qr(standard.T @ (standard @ axes))[0]
    return axes


def _iterate(
    values: Matrix, filled: Matrix, axes: Matrix, rounds: int, tolerance: float, progress: Progress
) -> Imputer:
    """Alternate between fitting the axes to the filled table and filling the table from the axes."""
    count, rank = len(values), axes.shape[1]
    discarded = min(count - 1, values.shape[1]) - rank
    quick = quick_rounds(values.size)
    for done in range(1, rounds + 1):
        progress(done / (done + 10))
        standard, mean, spread = _standardise(filled)
        # The axes move little from round to round, so one power step keeps up with them.
        axes = np.linalg.qr(standard.T @ (standard @ axes))[0]
        scores = standard @ axes
        variances, turn = np.linalg.eigh(scores.T @ scores / count)
        axes = axes @ turn
        rest = np.einsum("ij,ij->", standard, standard) / count - variances.sum()
        noise = max(float(rest) / discarded, LEAST_NOISE)
        imputer = Imputer(mean, spread, axes * np.sqrt(np.maximum(variances - noise, 0)), noise, count, done)
        previous, filled = filled, imputer.fill(values)
        settled = tolerance if done < quick else max(tolerance, NOISE_TOLERANCE * noise**0.5)
        if (np.abs(filled - previous).max(axis=0) <= settled * spread).all():
            break
    return imputer


def _choose_rank(values: Matrix, random: np.random.Generator, progress: Progress) -> int:
    """Hide some known cells, and return the rank that predicts them best: 0 if none beats the mean."""
    values = _sample_rows(values, TRIAL_ROWS, random)
    if values.shape[1] > TRIAL_COLUMNS:
        values = values[:, random.choice(values.shape[1], TRIAL_COLUMNS, replace=False)]
    highest = min(len(values) - 2, values.shape[1] - 1, MAX_RANK)
    if highest < 1:
        return 0
    truth = _standardise(mean_imputer(values).fill(values))[0]
    folds = random.integers(FOLDS, size=values.shape)
    trials = []
    for fold in range(int(np.clip(np.ceil(FOLDS * ENOUGH_HIDDEN / values.size), 1, MOST_FOLDS_USED))):
        hidden = (folds == fold) & ~np.isnan(values)
        holed = np.asfortranarray(np.where(hidden | np.isnan(values), np.nan, truth))
        trials.append((hidden, holed, mean_imputer(holed).fill(holed)))
    by_mean = sum(float(np.square(filled - truth)[hidden].sum()) for hidden, _, filled in trials)
    best, least = 1, np.inf
    for rank in range(1, highest + 1):
        error = 0.0
        for hidden, holed, filled in trials:
            step = portion(progress, (rank - 1) / highest, rank / highest)
            filled[...] = _iterate(
                holed, filled, _leading_axes(filled, rank), TRIAL_ROUNDS, TRIAL_TOLERANCE, step
            ).fill(holed)
            error += float(np.square(filled - truth)[hidden].sum())
        # The search ends after two ranks in a row that are no better.
        if error < BETTER * least:
            best, least = rank, error
        elif rank >= best + 2:
            break
    is_evidence = sum(np.count_nonzero(hidden) for hidden, _, _ in trials) >= FEWEST_HIDDEN
    return 0 if is_evidence and least >= BETTER * by_mean else best
