"""Leave-one-out T² and Q: each fitted row, measured on the model of the other rows.

With few rows for the variables, a row bends the components towards itself, and one that is a little noisier
than the rest gets a whole component. Its T² is then as large, and its Q as small, as a gross outlier's.
Ramaker, van Sprang, Westerhuis and Smilde (2004), Chemometrics and Intelligent Laboratory Systems 73.
"""

import numpy as np

from engine.core.arrays import Matrix, blocks, in_turn
from engine.core.progress import Progress, unwatched
from engine.stats.pca.model import Model
from engine.stats.pca.result import Result

FEWEST_ROWS = 6
# So many components past the kept ones are turned one by one. The rest hardly move, and count as one.
SPARE = 15
# The rows times the cube of the components that are turned: a few seconds' work.
MOST_WORK = 2e9


def can_hold_out(model: Model) -> bool:
    work = model.count * _turned(model) ** 3
    return model.count >= FEWEST_ROWS and model.kept < model.rank and work <= MOST_WORK


def _turned(model: Model) -> int:
    return min(model.kept + SPARE, model.rank - 1)


def held_out(result: Result, progress: Progress = unwatched) -> Matrix:
    """Return each row's T², its Q, and its Q corrected for leverage, by which rows are compared: (3, n)."""
    model, found = result.model, np.empty((3, len(result.rows)))
    for rows in in_turn(
        blocks(model.count, len(model.features) + _turned(model) ** 2, at_least=16), progress
    ):
        fits = _Refits(model, result.inputs[rows])
        found[:, rows] = fits.t2, fits.q, fits.q / fits.inflation
    return found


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
        self.t2 = (np.square(self.scores) / self.variances).sum(axis=1)
        self.q = np.square(along[:, :-kept]).sum(axis=1)
        # As in regression, a prediction's variance is 1 + leverage times that of the noise.
        self.inflation = further + self.t2 / (count - 2)

    def in_variables(self, scores: Matrix) -> Matrix:
        """(m, k) -> (m, p)."""
        own = np.einsum("msk,mk->ms", self._axes, scores)
        return np.asarray(own[:, :-1] @ self._weights.T + own[:, -1:] * self._beyond)
