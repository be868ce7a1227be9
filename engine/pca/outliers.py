"""Odd rows: far from the centre within the kept components (T²), or far from those components (Q)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel
from engine.pca.model import Model
from engine.pca.result import Result
from engine.progress import Progress, unwatched
from engine.text import Text


@dataclass(frozen=True)
class Limit:
    value: float
    method: Text


@dataclass(frozen=True, eq=False)
class Distances:
    t2: Vector
    # None with all the components kept, which leaves no residual.
    q: Vector | None
    t2_limit: Limit | None
    q_limit: Limit | None

    @cached_property
    def beyond_t2(self) -> Mask:
        return _excess(self.t2, self.t2_limit) > 1

    @cached_property
    def beyond_q(self) -> Mask:
        return np.zeros(len(self.t2), bool) if self.q is None else _excess(self.q, self.q_limit) > 1

    @cached_property
    def beyond(self) -> Mask:
        return self.beyond_t2 | self.beyond_q

    def worst(self, count: int) -> Indices:
        """Return the rows that are beyond a limit by the largest factors, the worst first."""
        rows = np.flatnonzero(self.beyond)
        excess = _excess(self.t2[rows], self.t2_limit)
        if self.q is not None:
            excess = np.maximum(excess, _excess(self.q[rows], self.q_limit))
        return rows[np.argsort(-excess, kind="stable")[:count]]


def _excess(values: Vector, limit: Limit | None) -> Vector:
    return values / (limit.value if limit else np.inf)


def score_variances(model: Model) -> Vector:
    """The limits' distributions assume the divisor n-1, whichever the eigenvalues use."""
    return model.squares / (model.count - 1)


def t2_limit(count: int, components: int, level: float, new: bool = False) -> Limit | None:
    """A fitted row has pulled the model towards itself, so its limit is lower than a new row's."""
    from scipy.special import betaincinv, fdtri

    spare = count - components
    if new:
        value = components * (count**2 - 1) / (count * spare) * fdtri(components, spare, level)
        return Limit(float(value), Text("F distribution"))
    if spare < 2:
        # Every row has the same T².
        return None
    value = (count - 1) ** 2 / count * betaincinv(components / 2, (spare - 1) / 2, level)
    return Limit(float(value), Text("beta distribution"))


def q_limit(model: Model, level: float) -> Limit | None:
    from scipy.special import chdtri, ndtri

    dropped = score_variances(model)[model.kept :]
    if not len(dropped):
        return None
    first, second, third = (float(((dropped / dropped[0]) ** power).sum()) for power in (1, 2, 3))
    power = 1 - 2 * first * third / (3 * second**2)
    if power < 0.01:
        # Jackson and Mudholkar's normalising power fails where a few dropped components dwarf many others.
        value = second / first * chdtri(first**2 / second, 1 - level)
        return Limit(float(value * dropped[0]), Text("Box's scaled χ²"))
    base = 1 + ndtri(level) * power * np.sqrt(2 * second) / first + second * power * (power - 1) / first**2
    return Limit(float(first * base ** (1 / power) * dropped[0]), Text("Jackson–Mudholkar"))


def cautions(model: Model) -> list[Text]:
    """Say where the limits of the fitted rows mislead, as they do with fewer rows than variables."""
    if model.count > len(model.features):
        return []
    crowded = Text(
        "With {k} components for {n:,} rows, a minor component can follow one slightly noisier row and "
        "push it past the T² limit. Keep only the components that beat noise before you judge a row.",
        k=model.kept,
        n=model.count,
    )
    loose = Text("With so few rows for the variables, the Q limit is too wide for the fitted rows.")
    return [crowded] * (4 * model.kept > model.count) + [loose] * (model.kept < model.rank)


def _parts(model: Model, inputs: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Return the centred rows, their scores, and what the scores leave out: (n, p), (n, k), (n, p)."""
    weights = np.ascontiguousarray(model.weights[:, : model.kept])
    centred = model.scaler.centred(inputs)
    scores = centred @ weights
    # Subtracting squared norms instead would cancel for rows that lie close to the model.
    return centred, scores, centred - (weights @ scores.T).T


def distances(result: Result, level: float, new: bool = False, progress: Progress = unwatched) -> Distances:
    """`new` says that the model was not fitted to these rows."""
    model = result.model
    t2, q = np.empty((2, len(result.rows)))
    precision = 1 / score_variances(model)[: model.kept]

    def measure(rows: slice) -> None:
        _, scores, residual = _parts(model, result.inputs[rows])
        t2[rows], q[rows] = np.square(scores) @ precision, np.einsum("ij,ij->i", residual, residual)

    in_parallel(measure, blocks(len(t2), len(model.features), at_least=32), progress)
    limits = t2_limit(model.count, model.kept, level, new), q_limit(model, level)
    return Distances(t2, q if model.kept < model.rank else None, *limits)


def contributions(result: Result, rows: Indices, progress: Progress = unwatched) -> tuple[Vector, Vector]:
    """Split the mean T² and the mean Q of some of a result's rows among the variables: two of (p,)."""
    model = result.model
    back = (model.weights[:, : model.kept] / score_variances(model)[: model.kept]).T

    def split(part: slice) -> Matrix:
        centred, scores, residual = _parts(model, result.inputs[rows[part]])
        return np.array([(centred * (scores @ back)).sum(axis=0), np.square(residual).sum(axis=0)])

    t2, q = np.sum(in_parallel(split, blocks(len(rows), len(back.T), at_least=32), progress), axis=0) / len(
        rows
    )
    return t2, q
