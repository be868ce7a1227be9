"""How many components beat noise, and how far each can be trusted."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Vector, blocks, in_turn
from engine.core.progress import Progress, portion, unwatched
from engine.core.recipe import Recipe
from engine.stats.pca.model import Model
from engine.stats.pca.quality import variable_deviations
from engine.stats.pca.result import Result
from engine.stats.validation.deflation import remainder
from engine.stats.validation.replicates import (
    MOST_ROWS,
    Replicator,
    leading_axes,
    matched_cosines,
    replicator_for,
    variance_shares,
)

# The components whose steadiness is measured.
MOST_JUDGED = 20
# The noise in a remainder is itself estimated, so a component has to exceed it by this factor.
CLEARANCE = 1.1
# From this many non-negative variables, a row's total is taken for its size, as a library's is.
FEWEST_FOR_TOTALS = 50
# Differences smaller than this share are rounding error.
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Trust:
    # The share of the variance that noise stays under, 19 times in 20, for each leading component.
    noise: Vector
    # How many components beat it before the first that does not.
    suggested: int
    # For each judged component: the degrees that it stays within in 19 of 20 resamples; the position in the
    # table of the row that adds most to it; and that row's share of it.
    swing: Vector
    heaviest_row: Indices
    heaviest_share: Vector
    # For each judged component, |r| with the rows' totals. Zeros where those are no measure of size.
    with_totals: Vector
    # Whether the cells are whole numbers.
    of_counts: bool
    repeats: int
    # The rows and variables that the replicates were made from, where that was not all of them.
    sample: tuple[int, int] | None
    # Whether the noise of that sample has been scaled to the whole table, and held against it.
    scaled_up: bool
    seed: int


def assess(result: Result, recipe: Recipe, progress: Progress = unwatched) -> Trust:
    random = np.random.default_rng(recipe.seed)
    replicator = replicator_for(result, recipe, random)
    noise, suggested = parallel_analysis(replicator, result.model.rank, random, portion(progress, 0, 0.3))
    scaled_up = _can_scale_up(replicator, result.model)
    if scaled_up:
        even = 1 / len(result.model.features)
        noise = even + (noise - even) * np.sqrt(len(replicator.values) / result.model.count)
        suggested = leading_run(result.model.explained[: len(noise)] > noise + ROUNDING)
    noise, suggested = look_further(
        replicator, result.model, noise, suggested, random, portion(progress, 0.3, 0.5)
    )
    judged = min(result.model.rank, MOST_JUDGED, *replicator.values.shape)
    swing = _swings(replicator, result.model, judged, random, portion(progress, 0.5, 0.9))
    rows, shares = _heaviest_rows(result, judged, portion(progress, 0.9, 1))
    count, width = replicator.values.shape
    sample = None if (count, width) == result.values.shape else (count, width)
    totals = _correlations_with_totals(result, judged)
    of_counts = not (replicator.values % 1 > 0).any()
    return Trust(
        noise,
        suggested,
        swing,
        rows,
        shares,
        totals,
        of_counts,
        replicator.repeats,
        sample,
        scaled_up,
        recipe.seed,
    )


def _can_scale_up(replicator: Replicator, model: Model) -> bool:
    """Whether a sample of the rows tells what noise reaches in all of them.

    Shuffled variables of equal variance tend to even shares, at least as fast as 1/√n falls.
    """
    count, width = replicator.values.shape
    if (
        count == model.count
        or width < len(model.features)
        or replicator.filling is not None
        or replicator.transform.rows
    ):
        return False
    deviations = variable_deviations(model)
    return bool(np.ptp(deviations) <= 1e-6 * deviations.max())


def _percentile_95(replicates: list[Vector]) -> Vector:
    """Of m replicates, the one that a further replicate exceeds with probability 1/20 exactly."""
    return np.asarray(np.sort(replicates, axis=0)[-((len(replicates) + 1) // 20)])


def parallel_analysis(
    replicator: Replicator, rank: int, random: np.random.Generator, progress: Progress = unwatched
) -> tuple[Vector, int]:
    """Return the shares of variance that noise reaches, and how many leading components exceed them.

    Shares, not eigenvalues, because shuffling changes the total variance under a row scaling or a filling.
    """
    shares = []
    for done in range(replicator.repeats):
        progress(done / replicator.repeats)
        shares.append(variance_shares(replicator.centred(replicator.shuffled(random)))[:rank])
    noise = _percentile_95(shares)
    observed = variance_shares(replicator.observed)[:rank]
    return noise, leading_run(observed > noise + ROUNDING)


def look_further(
    replicator: Replicator,
    model: Model,
    noise: Vector,
    accepted: int,
    random: np.random.Generator,
    progress: Progress = unwatched,
) -> tuple[Vector, int]:
    """Take out the accepted components and test what is left, until no more pass."""
    centred, gaps, noise = replicator.observed, np.isnan(replicator.values), noise.copy()
    while 0 < accepted < MOST_JUDGED and (left := remainder(centred, gaps, accepted)):
        shares = []
        for _ in range(replicator.repeats):
            progress(accepted / MOST_JUDGED)
            shares.append(left.null_shares(random))
        ratios = (CLEARANCE * _percentile_95(shares) / left.shares)[: len(noise) - accepted]
        # As a multiple of the component's own share, which for a sample is not quite the one tested.
        tested = slice(accepted, accepted + len(ratios))
        noise[tested] = ratios * model.explained[tested]
        if not (passed := leading_run(ratios < 1)):
            break
        accepted += passed
    return noise, accepted


def leading_run(passed: np.ndarray) -> int:
    return int(np.append(passed, False).argmin())


def _swings(
    replicator: Replicator, model: Model, judged: int, random: np.random.Generator, progress: Progress
) -> Vector:
    # A few spare axes, so that the last one judged can find its match further down.
    reference = model.weights_of(range(min(judged + 5, model.rank, *replicator.values.shape)))[
        replicator.variables
    ]
    reference = reference / np.maximum(np.linalg.norm(reference, axis=0), 1e-300)
    angles = []
    for done in range(replicator.repeats):
        progress(done / replicator.repeats)
        axes = leading_axes(replicator.centred(replicator.resampled(random)), reference)
        angles.append(np.degrees(np.arccos(matched_cosines(axes, reference[:, :judged]))))
    swing = _percentile_95(angles)
    # Small angles shrink with the root of the number of rows. A large one says nothing of the whole table.
    return np.where(swing < 45, swing * np.sqrt(len(replicator.values) / model.count), swing)


def _heaviest_rows(result: Result, judged: int, progress: Progress) -> tuple[Indices, Vector]:
    rows, largest = np.zeros(judged, np.int64), np.zeros(judged)
    for part in in_turn(blocks(len(result.rows), judged), progress):
        sizes = np.abs(result.model.project(result.inputs[part], range(judged)))
        better = sizes.max(axis=0) > largest
        rows[better], largest[better] = (part.start + sizes.argmax(axis=0))[better], sizes.max(axis=0)[better]
    return result.rows[rows], np.square(largest) / result.model.squares[:judged]


def _correlations_with_totals(result: Result, judged: int) -> Vector:
    model, step = result.model, max(len(result.rows) // MOST_ROWS, 1)
    values = result.values[::step]
    if model.transform.rows or values.shape[1] < FEWEST_FOR_TOTALS or len(values) < 8 or values.min() < 0:
        return np.zeros(judged)
    totals = model.transform.logged(values.sum(axis=1))
    if np.ptp(totals) <= 1e-6 * np.abs(totals).max():
        return np.zeros(judged)
    with np.errstate(all="ignore"):
        scores = model.project(result.inputs[::step], range(judged))
        return np.nan_to_num(np.abs(np.corrcoef(totals, scores.T)[0, 1:]))
