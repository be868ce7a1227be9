"""The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Mask, Matrix, Vector, blocks
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.text import Text
from engine.stats.pca.quality import correlation_matrix, share, variable_deviations
from engine.stats.pca.resampling import resampler_for, row_dependence
from engine.stats.pca.result import PcaResult
from engine.stats.validation.dependence import Dependence

# KMO inverts the correlation matrix, which takes seconds at this many variables.
MOST_TESTED = 2000
# The permutations behind Bartlett's p-value for dependent rows, which is thus at least 0.01.
PERMUTATIONS = 99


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
