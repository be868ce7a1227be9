"""Parallel analysis of what the accepted components leave, which a dominant one would otherwise hide."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Mask, Matrix, Vector
from engine.stats.validation.replicates import leading_axes

REFILLING_ROUNDS = 12
# A direction with less than this share of the largest variance left holds only rounding error.
EMPTY = 1e-10
# A column that the accepted components fit almost exactly, such as one wild sample, tells little of its
# noise. This keeps the estimate from running away.
RIDGE = 0.005


@dataclass(frozen=True, eq=False)
class Remainder:
    """A table less its leading components, turned so that its longer side runs down: (long, short)."""

    # Each component's share of what is left, falling: (r,).
    shares: Vector
    # The residuals, stretched back to the size that the noise had before the fit took its part.
    noise: Matrix
    # The accepted components down the long side, (long, k), and every direction across it that is not left.
    taken: Matrix
    closed: Matrix

    def null_shares(self, random: np.random.Generator) -> Vector:
        """Give each residual a random sign, which keeps every row's and every variable's own variance."""
        flipped = self.noise * (2 * random.integers(2, size=self.noise.shape, dtype=np.int8) - 1)
        flipped -= self.taken @ (self.taken.T @ flipped)
        flipped -= flipped @ self.closed @ self.closed.T
        squares = np.linalg.eigvalsh(flipped.T @ flipped)[::-1][: len(self.shares)]
        return np.asarray(squares / (squares.sum() or 1))


def remainder(centred: Matrix, gaps: Mask, accepted: int) -> Remainder | None:
    """Return None where unequal noise variances could account for anything that is left."""
    table = _refilled(centred, gaps, accepted) if gaps.any() else centred
    table = table if len(table) >= table.shape[1] else table.T
    squares, axes = (part[..., ::-1] for part in np.linalg.eigh(table.T @ table))
    left = int(np.count_nonzero(squares > EMPTY * squares[0])) - accepted
    if left < 2 or left * (left + 1) // 2 <= len(squares):
        return None
    scores, closed = table @ axes[:, :accepted], np.delete(axes, slice(accepted, accepted + left), axis=1)
    residuals, taken = table - scores @ axes[:, :accepted].T, scores / np.sqrt(squares[:accepted])
    # The fit mixes the columns' noise. These variances, mixed in the same way, give those that are seen.
    seen = np.square(residuals).sum(axis=0)
    mixing = np.square(np.eye(len(seen)) - closed @ closed.T) + RIDGE * np.eye(len(seen))
    unmixed = np.linalg.solve(mixing, seen).clip(0)
    residuals *= np.sqrt(unmixed / np.maximum(seen, EMPTY * seen.max()))
    residuals /= np.sqrt(np.maximum(1 - np.square(taken).sum(axis=1, keepdims=True), EMPTY))
    rest = squares[accepted : accepted + left]
    return Remainder(rest / rest.sum(), residuals, taken, closed)


def _refilled(centred: Matrix, gaps: Mask, accepted: int) -> Matrix:
    """Fill the gaps from the accepted components alone, so that the filling adds nothing to the rest."""
    table, axes = centred.copy(), np.linalg.qr(centred[:accepted].T)[0]
    for _ in range(REFILLING_ROUNDS):
        axes = leading_axes(table, axes)
        np.copyto(table, table @ axes @ axes.T, where=gaps)
        table -= table.mean(axis=0)
    return table
