"""What factor analysts ask of a PCA: a varimax rotation, and whether the variables correlate enough."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, unwatched
from engine.core.text import Text
from engine.stats.pca.model import Model
from engine.stats.pca.quality import correlation_matrix, share, variable_deviations
from engine.stats.pca.solver import signs

MOST_ROTATED, MOST_SWEEPS, SETTLED_ANGLE = 30, 1000, 1e-11
MOST_TESTED = 2000


def rotated_name(component: int) -> str:
    return f"RC{component + 1}"


def varimax(model: Model, progress: Progress = unwatched) -> Matrix:
    """Return the orthogonal matrix that turns the kept loadings into their varimax rotation: (k, k).

    Rows are given unit length first (Kaiser's normalisation). Each pair of columns is turned to its own
    optimum in turn, which, unlike the usual SVD iteration, cannot stall on a symmetric table.
    """
    if model.kept > MOST_ROTATED:
        raise InputError(Text("Varimax rotates at most {n} components: keep fewer.", n=MOST_ROTATED))
    loadings = model.loadings(range(model.kept))
    lengths = np.linalg.norm(loadings, axis=1)
    shown = lengths > 1e-12 * lengths.max()
    columns, turned = np.ascontiguousarray((loadings[shown] / lengths[shown, None]).T), np.eye(model.kept)
    for sweep in range(MOST_SWEEPS):
        progress(sweep / (sweep + 10))
        largest = 0.0
        for pair in map(list, combinations(range(model.kept), 2)):
            doubled = np.square(columns[pair[0]] + 1j * columns[pair[1]])
            pull = doubled @ doubled - doubled.sum() ** 2 / len(doubled)
            # With no pull every angle is as good as another.
            angle = float(np.angle(pull)) / 4 if abs(pull) > 1e-12 * len(doubled) else 0.0
            turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            columns[pair], turned[pair] = turn @ columns[pair], turn @ turned[pair]
            largest = max(largest, abs(angle))
        if largest < SETTLED_ANGLE:
            break
    rotation = turned.T[:, np.argsort(-np.square(turned) @ model.eigenvalues[: model.kept], kind="stable")]
    return np.asarray(rotation * signs(loadings @ rotation / lengths.max()))


@dataclass(frozen=True, eq=False)
class Adequacy:
    """Kaiser, Meyer and Olkin's measure, and Bartlett's test that no two variables are correlated."""

    kmo: float
    kmo_by_variable: Vector
    chi_square: float
    degrees_of_freedom: int
    p_value: float


def adequacy(model: Model) -> Adequacy:
    from scipy.special import chdtrc

    size = len(model.features)
    if not 2 <= size <= MOST_TESTED:
        raise InputError(Text("KMO and Bartlett's test need from 2 to {n:,} variables.", n=MOST_TESTED))
    singular = InputError(
        Text("KMO and Bartlett's test need more rows than variables, none constant or made up of the others.")
    )
    if model.rank < size or not variable_deviations(model).all():
        raise singular
    correlations = correlation_matrix(model, np.arange(size))
    values, vectors = np.linalg.eigh(correlations)
    if values[0] <= 1e-13 * values[-1]:
        raise singular
    inverse = (vectors / values) @ vectors.T
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    plain, net = (np.square(each - np.diag(each.diagonal())).sum(axis=0) for each in (correlations, partial))
    chi_square = max(-(model.count - 1 - (2 * size + 5) / 6) * float(np.log(values).sum()), 0.0)
    freedom = size * (size - 1) // 2
    overall = float(share(plain.sum(), plain.sum() + net.sum()))
    return Adequacy(
        overall, share(plain, plain + net), chi_square, freedom, float(chdtrc(freedom, chi_square))
    )
