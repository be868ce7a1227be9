"""A fitted PCA, which holds every constant needed to place a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_turn
from engine.core.notices import too_large
from engine.core.progress import Progress, no_progress
from engine.core.recipe import ComponentName, Recipe
from engine.stats.pca.rotation import FactorRotation
from engine.stats.pca.solver import Weights, decompose, signs
from engine.stats.prepare.imputation import TOLERANCE
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.prepared import Prepared
from engine.stats.prepare.scaling import Scaler, fit_scaler

# The default rule: a customary share of the variance, at least a plot's two axes, and few enough to read.
DEFAULT_SHARE, DEFAULT_FEWEST, DEFAULT_MOST = 0.8, 2, 10
# Of outlier limits and ellipses.
DEFAULT_LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class PcaModel:
    """A fitted PCA: the constants of its preparation, its eigenvalues and its eigenvectors.

    It has p variables and r components that are not null. Jolliffe (2002), Principal Component Analysis.
    """

    features: tuple[str, ...]
    feature_ids: tuple[int, ...]
    # The number of rows it was fitted to; 0 for a correlation or covariance matrix that does not say.
    count: int
    pipeline: Pipeline
    scaler: Scaler
    # Of every component that is not null, falling: (r,).
    eigenvalues: Vector
    eigenvectors: Weights
    # Of the scaled variables, which is the diagonal of W Λ Wᵀ: (p,).
    variances: Vector
    kept: int
    # The eigenvalues divide by count - ddof.
    ddof: int = 1
    rotation: FactorRotation | None = None
    # The user's names that fit this model, by component and whether it is a rotated one.
    names: Mapping[tuple[int, bool], ComponentName] = field(default_factory=dict)

    @property
    def rank(self) -> int:
        return len(self.eigenvalues)

    @cached_property
    def explained(self) -> Vector:
        return self.eigenvalues / float(self.eigenvalues.sum())

    @cached_property
    def cumulative(self) -> Vector:
        return np.minimum(np.cumsum(self.explained), 1.0)

    @cached_property
    def squares(self) -> Vector:
        """The sum of the squared scores on each component, which no divisor affects."""
        return self.eigenvalues * (self.count - self.ddof)

    @property
    def weights(self) -> Matrix:
        """Every unit eigenvector, in columns: (p, r). On a large table the first use can take seconds."""
        return self.eigenvectors.whole()

    def weights_of(self, components: Sequence[int]) -> Matrix:
        """(p, len(components)). The kept and the leading components are always at hand."""
        return self.eigenvectors.of(components)

    def reported_loadings(self, components: Sequence[int], recipe: Recipe) -> Matrix:
        """Return what the recipe means by "loadings": (p, len(components))."""
        return self.weights_of(components) if recipe.loadings_are_weights else self.loadings(components)

    def loadings(self, components: Sequence[int]) -> Matrix:
        """Return the weights times the square roots of their eigenvalues: (p, len(components))."""
        return self.weights_of(components) * np.sqrt(self.eigenvalues[list(components)])

    def project(self, inputs: Matrix, components: Sequence[int], progress: Progress = no_progress) -> Matrix:
        """Return the scores of complete rows that have been transformed: (n, p) -> (n, len(components))."""
        weights = self.weights_of(components).T / self.scaler.spread
        offset = weights @ self.scaler.mean
        spread = np.sqrt(self.eigenvalues[list(components)])
        if (np.abs(weights) @ np.abs(self.scaler.mean) < 1000 * spread).all():
            # With means this small, centring afterwards costs three digits at most and saves a pass.
            scores = weights @ inputs.T
            scores -= offset[:, None]
            return scores.T
        scores = np.empty((len(components), len(inputs)))
        for rows in in_turn(blocks(len(inputs), inputs.shape[1], at_least=256), progress):
            scores[:, rows] = weights @ (inputs[rows] - self.scaler.mean).T
        return scores.T

    def count_for(self, components: int | None) -> int:
        """Return how many components are kept when these are asked for; None asks for the default."""
        return min(default_count(self.cumulative) if components is None else components, self.rank)

    def keeping(self, components: int | None) -> "PcaModel":
        return replace(self, kept=self.count_for(components))

    def name(self, component: int, rotated: bool = False) -> str:
        """What every axis, table and sentence calls a component: "PC1", or "RC2: Warmth" once it is named."""
        code, given = component_name(component, rotated), self.names.get((component, rotated))
        return f"{code}: {given.text}" if given else code


def component_name(component: int, rotated: bool = False) -> str:
    return f"{'RC' if rotated else 'PC'}{component + 1}"


def default_count(cumulative: Vector) -> int:
    return int(np.clip(np.searchsorted(cumulative, DEFAULT_SHARE) + 1, DEFAULT_FEWEST, DEFAULT_MOST))


def fit(prepared: Prepared, recipe: Recipe, progress: Progress = no_progress) -> PcaModel:
    """Scale the prepared variables and decompose them."""
    moments = prepared.moments
    scaler = fit_scaler(moments, recipe, prepared.variables)
    if not 1e-140 < (moments.deviation / scaler.spread).max() < 1e140:
        raise too_large()
    squares, weights = decompose(prepared.inputs, scaler, progress, moments.products, recipe.components or 0)
    weights = weights.times(partial(signs, rule=recipe.sign_rule))
    eigenvalues = squares / (moments.count - recipe.eigenvalue_ddof)

    # A component is also null when it is no larger than the error in the cells themselves: their rounding
    # to floats, or what an iterative filling had left to settle.
    cell_error = np.finfo(float).eps * np.maximum(np.abs(moments.low), np.abs(moments.high))
    if prepared.pipeline.imputer and prepared.pipeline.imputer.rank:
        cell_error += 100 * TOLERANCE * moments.deviation
    # In a wide table the errors of many cells line up by chance.
    cell_variance = np.square(cell_error / scaler.spread) * max(1, len(cell_error) / moments.count)
    if eigenvalues[-1] <= cell_variance.max():
        real = eigenvalues > cell_variance @ np.square(weights.whole())
        real[0] = True
        eigenvalues, weights = eigenvalues[real], Weights(weights.whole()[:, real])

    names, ids = (tuple(map(attrgetter(part), prepared.variables)) for part in ("name", "id"))
    variances = np.square(moments.standard_deviation(recipe.eigenvalue_ddof) / scaler.spread)
    constants = moments.count, prepared.pipeline, scaler
    model = PcaModel(names, ids, *constants, eigenvalues, weights, variances, 0, recipe.eigenvalue_ddof)
    return model.keeping(recipe.components)
