"""How many components exceed noise, by parallel analysis, and how stable each is, by the bootstrap."""

from dataclasses import dataclass
from math import log

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_turn
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe
from engine.stats.pca.from_matrix import normal_noise, variance_power
from engine.stats.pca.library_size import library_size_correlations
from engine.stats.pca.model import PcaModel
from engine.stats.pca.quality import variable_deviations
from engine.stats.pca.resampling import (
    Correlogram,
    Resampler,
    after_normalisation,
    resampler_for,
    row_dependence,
)
from engine.stats.pca.result import PcaResult
from engine.stats.pca.retention import ROUNDING, leading_run
from engine.stats.validation.dependence import Dependence

# The customary level of parallel analysis, and that of the bootstrap angles.
LEVEL = 0.95
# Nobody interprets more components than this, and each costs time in the bootstrap.
MOST_ASSESSED = 20
# Up to this many variables, or three times as many rows, a full eigendecomposition beats subspace iteration.
SMALL_SIDE = 100
# Eigenvalues further apart than this ratio are not called tied, however few the rows.
TIED_RATIO = 2 / 3
# The 95th percentile of χ² on two degrees of freedom, for Anderson's test.
TIED_STATISTIC = 5.991
# One row dominates a component if it contributes this share, and is an outlier at this level.
DOMINANT_SHARE, GRUBBS_LEVEL = 0.25, 0.01


@dataclass(frozen=True, eq=False)
class ComponentStability:
    """The tests of a PCA's first k components. Vectors are (k,) unless they say otherwise."""

    # What is assumed of the rows, and whether it was their changes that were tested.
    dependence: Dependence
    # Each component's share of the variance in what was tested, and what noise stays under: (≥ k,).
    tested: Vector
    noise: Vector
    # The probability with which it does.
    level: float
    # How many components exceed noise before the first that does not. None where no test is valid.
    suggested: int | None
    # The degrees that a component stays within in 95% of bootstrap samples.
    bootstrap_angle: Vector
    # The degrees between a component and those of the changes that exceed noise, if changes were tested.
    angle_to_changes: Vector | None
    effective_rows: Vector
    # The table position of the row that contributes most, its share, and whether that dominates.
    top_row: Indices
    top_share: Vector
    dominated: Mask
    # |r| with the raw row totals; zeros unless the table holds counts or intensities.
    library_size: Vector
    repeats: int
    # The numbers of rows and variables tested, where that was a sample.
    sample: tuple[int, int] | None
    # Whether the noise in that sample was extrapolated to all the rows.
    extrapolated: bool
    seed: int
    # Whether the noise is that of simulated normal variables, as for a matrix, and not of permuted ones.
    simulated: bool = False


def assess(result: PcaResult, recipe: Recipe, progress: Progress = no_progress) -> ComponentStability:
    """Run every test. Where the rows allow no valid one, the shares and angles are NaN."""
    model, random = result.model, np.random.default_rng(recipe.seed)
    dependence = row_dependence(result, recipe)
    if result.placed is None:
        return _assess_matrix(model, recipe, dependence, progress)
    resampler = resampler_for(result, recipe, dependence, random)
    count = min(model.rank, MOST_ASSESSED, *resampler.values.shape)
    tested = noise = angles = np.full(count, np.nan)
    suggested, angle_to_changes = None, None
    if extrapolated := _can_extrapolate(resampler, model):
        tested = model.explained
    if dependence.obstacle is None:
        observed, noise = parallel_analysis(after_normalisation(resampler), random, portion(progress, 0, 0.4))
        if extrapolated:
            even = 1 / len(model.features)
            noise = even + (noise - even) * np.sqrt(len(resampler.values) / model.count)
        tested, noise = (tested if extrapolated else observed)[: model.rank], noise[: model.rank]
        suggested = leading_run(tested[: len(noise)] > noise + ROUNDING)
        # A few spare axes, so that the last one assessed can find its match further down.
        axes = _unit_columns(resampler.axes_of(model, min(count + 5, model.rank, *resampler.values.shape)))
        angles = _bootstrap_angles(resampler, axes, count, random, portion(progress, 0.4, 0.9))
        if dependence.on_changes:
            accepted = _leading_axes(resampler.observed, axes)[:, :suggested]
            angle_to_changes = _degrees(np.linalg.norm(accepted.T @ axes[:, :count], axis=0))
        else:
            angles = _for_all_rows(angles, resampler.dependence, dependence)
    rows, shares = _top_contributors(result, count, portion(progress, 0.9, 1))
    return ComponentStability(
        dependence,
        tested,
        noise,
        noise_level(resampler),
        suggested,
        angles,
        angle_to_changes,
        _effective_rows(result, dependence, count),
        rows,
        shares,
        _dominates(shares, model.count),
        library_size_correlations(result, count),
        resampler.repeats,
        resampler.values.shape if resampler.is_sample else None,
        extrapolated,
        recipe.seed,
    )


def _assess_matrix(
    model: PcaModel, recipe: Recipe, dependence: Dependence, progress: Progress
) -> ComponentStability:
    """Without rows there is only parallel analysis, and that only if their number is known."""
    noise, suggested, repeats, none = np.full(model.rank, np.nan), None, 0, np.zeros(0)
    if model.count:
        shares = normal_noise(model, variance_power(recipe), np.random.default_rng(recipe.seed), progress)
        noise, repeats = _quantile(list(shares), LEVEL)[: model.rank], len(shares)
        suggested = leading_run(model.explained > noise + ROUNDING)
    return ComponentStability(
        dependence=dependence,
        tested=model.explained,
        noise=noise,
        level=LEVEL,
        suggested=suggested,
        bootstrap_angle=none,
        angle_to_changes=None,
        effective_rows=none,
        top_row=none.astype(int),
        top_share=none,
        dominated=none.astype(bool),
        library_size=none,
        repeats=repeats,
        sample=None,
        extrapolated=False,
        seed=recipe.seed,
        simulated=True,
    )


def parallel_analysis(
    resampler: Resampler, random: np.random.Generator, progress: Progress = no_progress
) -> tuple[Vector, Vector]:
    """Return the components' shares of the variance, and their upper quantiles in permuted tables.

    Horn (1965), Psychometrika 30, by permutation as in Buja and Eyuboglu (1992), Multivariate Behavioral
    Research 27. Shares stand in for eigenvalues, since a row scaling or a filling changes the total variance.
    """
    shares = []
    for done in range(resampler.repeats):
        progress(done / resampler.repeats)
        shares.append(_variance_shares(resampler.centred(resampler.permuted(random))))
    return _variance_shares(resampler.observed), _quantile(shares, noise_level(resampler))


def _can_extrapolate(resampler: Resampler, model: PcaModel) -> bool:
    """Whether a sample of the rows tells what noise reaches in all of them.

    Permuted variables of equal variance tend to even shares, at least as fast as 1/√n falls.
    """
    count, width = resampler.values.shape
    if count == model.count or width < len(model.features) or not resampler.dependence.independent:
        return False
    deviations = variable_deviations(model)
    are_equal = np.ptp(deviations) <= 1e-6 * deviations.max()
    return (
        bool(are_equal)
        and resampler.filling is None
        and not (model.pipeline.steps or model.pipeline.transform.rows)
    )


def noise_level(resampler: Resampler) -> float:
    """Permutations keep dependence only roughly, so dependent rows must exceed every permuted table."""
    return LEVEL if resampler.dependence.independent else resampler.repeats / (resampler.repeats + 1)


def _quantile(draws: list[Vector], level: float) -> Vector:
    """Return the draw that a further one stays under with exactly this probability."""
    return np.asarray(np.sort(draws, axis=0)[round(level * (len(draws) + 1)) - 1])


def _variance_shares(centred: Matrix) -> Vector:
    """Return each component's share of the variance, falling: (n, p) -> (min(n, p),)."""
    tall = centred if len(centred) >= centred.shape[1] else centred.T
    squares = np.linalg.eigvalsh(tall.T @ tall)[::-1].clip(0)
    return np.asarray(squares / (squares.sum() or 1))


def _bootstrap_angles(
    resampler: Resampler, axes: Matrix, count: int, random: np.random.Generator, progress: Progress
) -> Vector:
    """Return the 95th percentile of the angles between the first axes and their bootstrap matches."""
    angles = []
    for done in range(resampler.repeats):
        progress(done / resampler.repeats)
        found = _leading_axes(resampler.centred(resampler.bootstrapped(random)), axes)
        angles.append(_degrees(matched_cosines(found, axes[:, :count])))
    return _quantile(angles, LEVEL)


def _for_all_rows(angles: Vector, sample: Dependence, whole: Dependence) -> Vector:
    """Small angles shrink as 1/√n, counted in subjects if there are any. From 45° they say nothing."""
    part = sample.count / whole.count if whole.clusters is None else len(sample.sizes) / len(whole.sizes)
    return np.where(angles < 45, angles * np.sqrt(part), angles)


def _leading_axes(centred: Matrix, guess: Matrix) -> Matrix:
    """Return as many leading eigenvectors as `guess` has columns: (n, p), (p, k) -> (p, k)."""
    count, width = guess.shape[1], centred.shape[1]
    if width <= SMALL_SIDE:
        return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    if len(centred) <= 3 * SMALL_SIDE:
        return _unit_columns(centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count])
    basis = guess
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
    return cosines


def _unit_columns(axes: Matrix) -> Matrix:
    return np.asarray(axes / np.maximum(np.linalg.norm(axes, axis=0), np.finfo(float).tiny))


def _degrees(cosines: Vector) -> Vector:
    return np.asarray(np.degrees(np.arccos(cosines.clip(0, 1))))


def _effective_rows(result: PcaResult, dependence: Dependence, count: int) -> Vector:
    if dependence.independent:
        return np.full(count, float(result.model.count))
    correlogram = Correlogram(dependence)
    each = np.array([*map(correlogram.of_numbers, result.model.project(result.inputs, range(count)).T)])
    return np.asarray(result.model.count / np.array([correlogram.design_effect(own, own) for own in each]))


def _top_contributors(result: PcaResult, count: int, progress: Progress) -> tuple[Indices, Vector]:
    rows, largest = np.zeros(count, np.int64), np.zeros(count)
    for part in in_turn(blocks(len(result.rows), count), progress):
        sizes = np.abs(result.model.project(result.inputs[part], range(count)))
        better = sizes.max(axis=0) > largest
        rows[better], largest[better] = (part.start + sizes.argmax(axis=0))[better], sizes.max(axis=0)[better]
    return result.rows[rows], np.square(largest) / result.model.squares[:count]


def _dominates(shares: Vector, rows: int) -> Mask:
    """Whether one row's share is large, and an outlier by the test of Grubbs (1969), Technometrics 11."""
    if shares.max(initial=0) < DOMINANT_SHARE or rows < 4:
        return np.zeros(len(shares), bool)
    from scipy.special import betaincinv

    critical = betaincinv(0.5, (rows - 2) / 2, 1 - GRUBBS_LEVEL / rows) * (rows - 1) / rows
    return np.asarray((shares >= DOMINANT_SHARE) & (shares > critical))


def are_tied(ratio: float, rows: float) -> bool:
    """Whether two eigenvalues, the smaller `ratio` times the larger, cannot be told apart.

    Anderson (1963), Annals of Mathematical Statistics 34.
    """
    return ratio > TIED_RATIO and (rows - 1) * log((1 + ratio) ** 2 / (4 * ratio)) < TIED_STATISTIC
