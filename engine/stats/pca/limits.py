"""The values of T² and Q that ordinary rows stay under."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import Text
from engine.stats.pca.model import Model

# Quartiles tell as much of a normal spread as the standard deviation of this share of the rows would.
QUARTILE_EFFICIENCY = 0.37
# Rows that differ by less than this share differ by rounding error.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Limit:
    value: float
    method: Text
    # What an ordinary row has, where all of them lie far from zero.
    usual: float = 0.0


def score_variances(model: Model) -> Vector:
    """The limits' distributions assume the divisor n-1, whichever the eigenvalues use."""
    return model.squares / (model.count - 1)


def t2_limit(count: int, components: int, level: float, new: bool = False) -> Limit | None:
    """A fitted row has pulled the model towards itself, so its limit is lower than a new row's."""
    from scipy.special import betaincinv

    spare = count - components
    if new:
        return Limit(_new_t2(count, components, level), Text("F distribution"))
    if spare < 2:
        # Every row has the same T².
        return None
    value = (count - 1) ** 2 / count * betaincinv(components / 2, (spare - 1) / 2, level)
    return Limit(float(value), Text("beta distribution"))


def _new_t2(count: int, freedom: float, level: float) -> float:
    from scipy.special import fdtri

    spare = count - freedom
    return float(freedom * (count**2 - 1) / (count * spare) * fdtri(freedom, spare, level))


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


def held_out_t2_limit(parts: Matrix, level: float) -> Limit:
    """A component of noise takes up little of a row that it has not seen, so it counts for that little.

    `parts` is each row's T², component by component: (n, k).
    """
    # The first j count for j at most. Not each for 1: of like components, chance makes the first look too
    # large and the last too small, so the last takes up what the first does not.
    total = np.cumsum(parts.mean(axis=0))
    total -= np.maximum.accumulate((total - np.arange(1, len(total) + 1)).clip(0))
    taken = np.diff(total, prepend=0).clip(ROUNDING)
    scale = float(taken @ taken / taken.sum())
    return Limit(scale * _new_t2(len(parts) - 1, taken.sum() / scale, level), Text("scaled F"))


def held_out_q_limit(q: Vector, level: float) -> Limit:
    """The cube root of a sum of squares is nearly normal, and the odd rows do not move its quartiles."""
    from scipy.special import ndtri, stdtrit

    low, middle, high = np.quantile(np.cbrt(q), [0.25, 0.5, 0.75], method="normal_unbiased")
    # Some skew is left, and only the upper side matters.
    spread = max((high - low) / 2, high - middle) / ndtri(0.75) + ROUNDING * np.cbrt(q.max())
    value = (middle + stdtrit(QUARTILE_EFFICIENCY * len(q), level) * spread) ** 3
    return Limit(float(value), Text("robust fit"), float(middle**3))
