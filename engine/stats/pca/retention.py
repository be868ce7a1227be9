"""The rules for how many components to keep that need only the eigenvalues."""

import numpy as np

from engine.core.arrays import Mask, Vector
from engine.stats.pca.model import PcaModel

# Shares of the variance that differ by less than this differ by rounding error.
ROUNDING = 1e-9


def leading_run(passed: Mask) -> int:
    """Count the components before the first that fails."""
    return int(np.append(passed, False).argmin())


def kaiser_share(model: PcaModel) -> float:
    """Return the mean share of the min(p, n-1) eigenvalues that can be above zero.

    Kaiser (1960), Educational and Psychological Measurement 20.
    """
    return 1 / min(len(model.features), model.count - 1 if model.count else np.inf)


def broken_stick(model: PcaModel) -> Vector:
    """Return the expected lengths of the pieces of a stick broken at random, longest first: (r,).

    Frontier (1976); see Jackson (1993), Ecology 74.
    """
    return np.cumsum(1 / np.arange(model.rank, 0, -1))[::-1] / model.rank


def count_above(model: PcaModel, shares: Vector | float) -> int:
    """Count the leading components that explain more than these shares."""
    return leading_run(model.explained > shares + ROUNDING)


def count_reaching(model: PcaModel, share: float) -> int:
    """Count the fewest components that together explain this share."""
    return min(leading_run(model.cumulative < share - ROUNDING) + 1, model.rank)
