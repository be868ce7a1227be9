"""Correlations, cos² and contributions: Abdi and Williams (2010), WIREs Comp. Stat. 2."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, blocks, in_parallel
from engine.core.progress import Progress, no_progress
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solver import NULL_SHARE


def share(part: Matrix, whole: Matrix | Indices | float) -> Matrix:
    """Divide, leaving NaN where there is no whole to be a share of."""
    return np.asarray(part / np.where(np.asarray(whole) > 0, whole, np.nan))


def squares_between(codes: Indices, values: Vector) -> tuple[float, float]:
    """Return the sum of squares between the groups that `codes` gives, and the total."""
    centred = values - values.mean()
    between = np.square(np.bincount(codes, centred)) / np.maximum(np.bincount(codes), 1)
    return float(between.sum()), float(centred @ centred)


def variable_deviations(model: PcaModel) -> Vector:
    """Return each scaled variable's standard deviation, or 0 for a constant: (p,)."""
    variances = model.variances
    return np.sqrt(np.where(variances > NULL_SHARE * model.eigenvalues[0], variances, 0))


def variable_correlations(model: PcaModel, components: Sequence[int]) -> Matrix:
    """Return each variable's correlation with each component: (p, k). Its square is the cos²."""
    return share(model.loadings(components), variable_deviations(model)[:, None]).clip(-1, 1)


def variable_contributions(model: PcaModel, components: Sequence[int]) -> Matrix:
    """Return each variable's contribution, in percent, to each component: (p, k)."""
    return 100 * np.square(model.weights_of(components))


def correlation_matrix(model: PcaModel, variables: Indices) -> Matrix:
    """Return the correlations among some variables. All the components together hold them: (m, m)."""
    directions = share(
        model.weights[variables] * np.sqrt(model.eigenvalues), variable_deviations(model)[variables, None]
    )
    return np.asarray((directions @ directions.T).clip(-1, 1))


def squared_distances(result: PcaResult, progress: Progress = no_progress) -> Vector:
    """Return each row's squared distance from the centre, over all the scaled variables: (n,)."""

    def measure(rows: slice) -> Vector:
        centred = result.model.scaler.centred(result.inputs[rows])
        return np.asarray(np.einsum("ij,ij->i", centred, centred))

    return np.concatenate(
        [[], *in_parallel(measure, blocks(len(result.rows), len(result.model.features), 16), progress)]
    )


def row_cos2(result: PcaResult, distances: Vector) -> Matrix:
    """Return the share of each row's squared distance that each kept component shows: (n, k)."""
    # A row at the centre has no direction, only rounding error.
    real = np.where(distances > NULL_SHARE * result.model.eigenvalues[0], distances, 0)
    return share(np.square(result.scores()), real[:, None]).clip(0, 1)


def row_contributions(result: PcaResult) -> Matrix:
    """Return each row's contribution, in percent, to each kept component: (n, k)."""
    return share(100 * np.square(result.scores()), result.model.squares[: result.model.kept])
