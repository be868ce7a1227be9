"""Each fitted row as a model of the other rows would see it.

With few rows for the variables, a row bends the components towards itself, and one that is a little noisier
than the rest gets a whole component. Its T² is then as large, and its Q as small, as a wild row's.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_turn, sample_of
from engine.core.progress import Progress, unwatched
from engine.core.recipe import Recipe
from engine.stats.pca.model import Model
from engine.stats.pca.result import Result
from engine.stats.prepare.moments import measure
from engine.stats.prepare.scaling import SCALINGS

FEWEST_ROWS = 6
# So many components past the kept ones are turned one by one. The rest hardly move, and count as one.
SPARE = 15
# The rows times the cube of the components that are turned: a few seconds' work.
MOST_WORK = 2e9
RESCALED_ROWS, RESCALED_VARIABLES, RESCALED_CELLS = 15, 2000, 1_000_000
ROWS_FOR_A_LIMIT = 1500


@dataclass(frozen=True, eq=False)
class HeldOut:
    # Each row's T², component by component: (n, k).
    t2_parts: Matrix
    q: Vector
    # Q less what the row's leverage adds to it, which is what the rows are compared by.
    adjusted_q: Vector


_known = WeakKeyDictionary[Result, HeldOut]()


def can_hold_out(model: Model) -> bool:
    work = model.count * _turned(model) ** 3
    return model.count >= FEWEST_ROWS and model.kept < model.rank and work <= MOST_WORK


def _turned(model: Model) -> int:
    return min(model.kept + SPARE, model.rank - 1)


def held_out(result: Result, progress: Progress = unwatched) -> HeldOut:
    """Of every row in a wide table. In another they only set a limit, for which a sample serves."""
    if result not in _known:
        model = result.model
        sample = sample_of(model.count, max(len(model.features), ROWS_FOR_A_LIMIT))
        count = len(sample)
        t2_parts, (q, inflation) = np.empty((count, model.kept)), np.empty((2, count))
        width = len(model.features) + _turned(model) ** 2
        for rows in in_turn(blocks(count, width, at_least=16), progress):
            fits = _Refits(model, result.inputs[sample[rows]])
            t2_parts[rows], q[rows], inflation[rows] = fits.t2_parts[:, ::-1], fits.q, fits.inflation
        _known[result] = HeldOut(t2_parts, q, q / inflation)
    return _known[result]


def parts_of(model: Model, inputs: Matrix) -> tuple[Matrix, Matrix]:
    """Return each variable's part in the T² and the adjusted Q of some fitted rows: (m, p) -> two of it."""
    fits = _Refits(model, inputs)
    residual = fits.away - fits.in_variables(fits.scores)
    t2 = fits.away * fits.in_variables(fits.scores / fits.variances)
    return t2, np.square(residual) / fits.inflation[:, None]


class _Refits:
    """The model without each of m fitted rows in turn. The scaling stays as it is.

    On the model's own axes the cross-product is diagonal, and taking a row away subtracts one outer product.
    That is done in s coordinates: the leading components, then whatever the row has beyond them.
    """

    def __init__(self, model: Model, inputs: Matrix) -> None:
        count, kept, turned = model.count, model.kept, _turned(model)
        # The others' mean lies this much further from the row than the mean of all.
        further = count / (count - 1)
        self.away = model.scaler.centred(inputs) * further
        self._weights = model.weights_of(range(turned))
        leading = self.away @ self._weights
        self._beyond = self.away - leading @ self._weights.T
        length = np.linalg.norm(self._beyond, axis=1, keepdims=True)
        self._beyond /= np.where(length > 0, length, 1)
        own, rest = np.hstack([leading, length]), model.squares[turned:]
        diagonal = np.diag([*model.squares[:turned], np.average(rest, weights=rest / rest[0])])
        squares, axes = np.linalg.eigh(diagonal - own[:, :, None] * own[:, None] / further)
        along = np.einsum("ms,mst->mt", own, axes)
        # Of the kept components, the smallest first: (m, s, k), (m, k) and (m, k).
        self._axes, self.scores = axes[:, :, -kept:], along[:, -kept:]
        self.variances = np.maximum(squares[:, -kept:], np.finfo(float).eps * model.squares[0]) / (count - 2)
        self.t2_parts = np.square(self.scores) / self.variances
        self.q = np.square(along[:, :-kept]).sum(axis=1)
        # As in regression, the error of the fit grows with the distance from the centre.
        self.inflation = further + self.t2_parts.sum(axis=1) / (count - 2)

    def in_variables(self, scores: Matrix) -> Matrix:
        """(m, k) -> (m, p)."""
        own = np.einsum("msk,mk->ms", self._axes, scores)
        return np.asarray(own[:, :-1] @ self._weights.T + own[:, -1:] * self._beyond)


def rescaling_factor(result: Result, recipe: Recipe) -> float:
    """Return how much larger a typical row's Q would be had it had no say in the scaling either."""
    model, scaling = result.model, SCALINGS[recipe.scaling]
    if scaling.spread is None:
        return 1.0
    rows = sample_of(model.count, RESCALED_ROWS)
    columns = sample_of(len(model.features), min(RESCALED_VARIABLES, RESCALED_CELLS // model.count + 1))
    inputs, spread, factors = result.inputs[:, columns], model.scaler.spread[columns], []
    for row, parts in zip(rows, parts_of(model, result.inputs[rows])[1][:, columns], strict=True):
        others = measure(np.delete(inputs, row, axis=0))
        without = scaling.spreads(others, recipe.ddof)
        stretch = np.square(spread / np.where(others.constant | (without <= 0), spread, without))
        factors.append(parts @ stretch / parts.sum() if parts.any() else 1.0)
    return float(np.median(factors))
