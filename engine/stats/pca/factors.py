"""Varimax and oblimin rotations, the Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.core.arrays import Mask, Matrix, Vector, blocks
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.text import Text
from engine.stats.pca.model import PcaModel
from engine.stats.pca.quality import correlation_matrix, share, variable_deviations
from engine.stats.pca.resampling import resampler_for, row_dependence
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solver import signs
from engine.stats.validation.dependence import Dependence

# A sweep rotates every pair, so its cost grows with the square of the components.
MOST_ROTATED, MOST_SWEEPS = 30, 1000
# Varimax has converged when no pair rotates by this many radians.
SETTLED_ANGLE = 1e-11
# Oblimin has converged when its projected gradient is this short; rounding stops it soon after.
SETTLED_GRADIENT, MOST_STEPS = 1e-7, 10_000
# KMO inverts the correlation matrix, which takes seconds at this many variables.
MOST_TESTED = 2000
# The permutations behind Bartlett's p-value for dependent rows, which is thus at least 0.01.
PERMUTATIONS = 99


def rotated_name(component: int) -> str:
    return f"RC{component + 1}"


def varimax(model: PcaModel, progress: Progress = no_progress) -> Matrix:
    """Return the orthogonal matrix that turns the kept loadings into their varimax rotation: (k, k).

    Kaiser (1958), Psychometrika 23.
    Rows are given unit length first (Kaiser's normalisation). Each pair of columns is turned to its own
    optimum in turn, which, unlike the usual SVD iteration, cannot stall on a symmetric table.
    """
    if model.kept > MOST_ROTATED:
        raise InputError(Text("At most {n} components can be rotated: keep fewer.", n=MOST_ROTATED))
    loadings = model.loadings(range(model.kept))
    columns, rotation_t = np.ascontiguousarray(_unit_rows(loadings).T), np.eye(model.kept)
    for sweep in range(MOST_SWEEPS):
        progress(sweep / (sweep + 10))
        largest = 0.0
        for pair in map(list, combinations(range(model.kept), 2)):
            doubled = np.square(columns[pair[0]] + 1j * columns[pair[1]])
            moment = doubled @ doubled - doubled.sum() ** 2 / len(doubled)
            # Where the criterion is flat, every angle is as good as another.
            angle = float(np.angle(moment)) / 4 if abs(moment) > 1e-12 * len(doubled) else 0.0
            givens = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            columns[pair], rotation_t[pair] = givens @ columns[pair], givens @ rotation_t[pair]
            largest = max(largest, abs(angle))
        if largest < SETTLED_ANGLE:
            break
    rotation = rotation_t.T[
        :, np.argsort(-np.square(rotation_t) @ model.eigenvalues[: model.kept], kind="stable")
    ]
    return np.asarray(rotation * signs(loadings @ rotation / np.linalg.norm(loadings, axis=1).max()))


def _unit_rows(loadings: Matrix) -> Matrix:
    """Kaiser's normalisation. A variable without loadings has no direction, and is left out."""
    lengths = np.linalg.norm(loadings, axis=1)
    shown = lengths > 1e-12 * lengths.max()
    return np.asarray(loadings[shown] / lengths[shown, None])


def oblimin(model: PcaModel, progress: Progress = no_progress) -> Matrix:
    """Return the axes of the direct oblimin rotation (delta 0, Kaiser's normalisation) as unit columns.

    Jennrich and Sampson (1966), Psychometrika 31, by the gradient projection of Jennrich (2002),
    Psychometrika 67. It starts from varimax, since the unrotated axes can be a stationary point.
    """
    axes, loadings = varimax(model, progress), model.loadings(range(model.kept))
    rows, step = _unit_rows(loadings), 1.0

    def criterion(axes: Matrix) -> tuple[float, Matrix]:
        inverse = np.linalg.inv(axes)
        pattern = rows @ inverse.T
        squares = np.square(pattern)
        others = (squares.sum(axis=1, keepdims=True) - squares) / len(rows)
        gradient = -(pattern.T @ (pattern * others) @ inverse).T
        return float((squares * others).sum()) / 4, gradient - axes * (axes * gradient).sum(axis=0)

    value, gradient = criterion(axes)
    for done in range(MOST_STEPS):
        progress(done / (done + 100))
        slope = float(np.linalg.norm(gradient))
        if slope < SETTLED_GRADIENT:
            break
        trial = axes - step * gradient
        trial /= np.linalg.norm(trial, axis=0)
        trial_value, trial_gradient = criterion(trial)
        if value - trial_value > step * slope**2 / 2:
            axes, value, gradient, step = trial, trial_value, trial_gradient, step * 2
        else:
            step /= 2
    else:
        raise InputError(Text("Oblimin did not converge: keep fewer components, or use varimax."))
    found = Rotation(loadings / np.abs(loadings).max(), axes)
    return np.asarray((axes * signs(found.pattern))[:, np.argsort(-found.variances, kind="stable")])


@dataclass(frozen=True, eq=False)
class Rotation:
    """The kept components, rotated. Standardised scores times `axes` are the rotated scores."""

    unrotated: Matrix
    axes: Matrix

    @property
    def pattern(self) -> Matrix:
        """The coefficients that give each variable from the rotated components: (p, k)."""
        return np.asarray(np.linalg.solve(self.axes, self.unrotated.T).T, float)

    @property
    def structure(self) -> Matrix:
        """The covariances of the variables with the rotated components: (p, k)."""
        return np.asarray(self.unrotated @ self.axes)

    @property
    def correlations(self) -> Matrix:
        return np.asarray(self.axes.T @ self.axes)

    @property
    def communalities(self) -> Vector:
        return np.asarray(np.square(self.unrotated).sum(axis=1))

    @property
    def variances(self) -> Vector:
        """Each component's part of the kept variance, as in R's psych. They add up, also when oblique."""
        return np.asarray((self.pattern * self.structure).sum(axis=0))


def rotate(model: PcaModel, name: str, progress: Progress = no_progress) -> Rotation:
    axes = {"varimax": varimax, "oblimin": oblimin}[name](model, progress)
    return Rotation(model.loadings(range(model.kept)), axes)


@dataclass(frozen=True, eq=False)
class Adequacy:
    """Kaiser, Meyer and Olkin's measure, and Bartlett's test that no two variables are correlated."""

    kmo: float
    kmo_by_variable: Vector
    chi_square: float
    degrees_of_freedom: int
    # By permutation for dependent rows, and NaN where no test is valid.
    p_value: float
    dependence: Dependence


def adequacy(result: PcaResult, recipe: Recipe, progress: Progress = no_progress) -> Adequacy:
    """Kaiser and Rice (1974), Educ. Psychol. Meas. 34; Bartlett (1951), Biometrika 38."""
    from scipy.special import chdtrc

    model = result.model
    size = len(model.features)
    if not 2 <= size <= MOST_TESTED:
        raise InputError(Text("KMO and Bartlett's test need from 2 to {n:,} variables.", n=MOST_TESTED))
    singular = InputError(
        Text("KMO and Bartlett's test need more rows than variables, none of them constant or collinear.")
    )
    if model.rank < size or not variable_deviations(model).all():
        raise singular
    correlations, inflation = correlation_matrix(model, np.arange(size)), 1.0
    if result.gaps is not None:
        correlations, inflation = _observed_correlations(result.inputs, result.gaps)
    values, vectors = np.linalg.eigh(correlations)
    if values[0] <= 1e-13 * values[-1]:
        raise singular
    inverse = (vectors / values) @ vectors.T
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    simple, partials = (
        np.square(each - np.diag(each.diagonal())).sum(axis=0) for each in (correlations, partial)
    )
    chi_square = max(-(model.count - 1 - (2 * size + 5) / 6) * float(np.log(values).sum()) / inflation, 0.0)
    freedom, chi_square = size * (size - 1) // 2, chi_square if model.count else np.nan
    overall = float(share(simple.sum(), simple.sum() + partials.sum()))
    dependence, p_value = row_dependence(result, recipe), float(chdtrc(freedom, chi_square))
    if not dependence.independent:
        p_value = np.nan if dependence.obstacle else _permutation_p(result, recipe, dependence, progress)
    return Adequacy(overall, share(simple, simple + partials), chi_square, freedom, p_value, dependence)


def _permutation_p(result: PcaResult, recipe: Recipe, dependence: Dependence, progress: Progress) -> float:
    """Bartlett's χ² needs independent rows, so compare its log determinant with those of permuted tables."""
    random = np.random.default_rng(recipe.seed)
    resampler = resampler_for(result, recipe.changed(scaling="zscore"), dependence, random)
    # As in the statistic itself, a gap counts as its column's mean.
    resampler = replace(resampler, filling=resampler.filling and 0)

    def log_determinant(values: Matrix) -> float:
        centred = resampler.centred(values)
        return float(np.linalg.slogdet(centred.T @ centred)[1])

    observed, as_extreme = log_determinant(resampler.values), 1
    for done in range(PERMUTATIONS):
        progress(done / PERMUTATIONS)
        as_extreme += log_determinant(resampler.permuted(random)) <= observed
    return as_extreme / (PERMUTATIONS + 1)


def _observed_correlations(inputs: Matrix, gaps: Mask) -> tuple[Matrix, float]:
    """Return correlations to which filled cells add nothing, and the factor that gaps inflate χ² by.

    An estimate from the rest of its row would be evidence of the correlation that it was made from, so each
    gap counts as its column's mean. Between independent variables, r then has the variance n_jk / (n_j n_k)
    instead of 1 / n. The mean ratio is the scaling correction of Satorra and Bentler (1994).
    """
    count, size = inputs.shape
    mean, (products, pairs) = inputs.mean(axis=0, where=~gaps), np.zeros((2, size, size))
    for rows in blocks(count, size, at_least=2048):
        seen = 1.0 - gaps[rows]
        centred = (inputs[rows] - mean) * seen
        products += centred.T @ centred
        pairs += seen.T @ seen
    lengths, counts = np.sqrt(products.diagonal()), pairs.diagonal()
    ratios = (count * pairs / np.outer(counts, counts))[np.triu_indices(size, 1)]
    return products / np.outer(lengths, lengths), float(ratios.mean()) or 1.0
