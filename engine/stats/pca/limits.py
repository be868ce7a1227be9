"""The values of T² and Q that ordinary rows stay under."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Vector
from engine.core.text import Text
from engine.stats.pca.model import Model

# Hampel's identifier: a value this many robust standard deviations above the median is left out of a limit.
HAMPEL_CUTOFF = 4.0
# The median absolute deviation of a normal variable, in standard deviations.
NORMAL_MAD = 0.6745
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
    """A fitted row has pulled the model towards itself, so its limit is lower than a new row's.

    Tracy, Young and Mason (1992), Journal of Quality Technology 24.
    """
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
    """Jackson and Mudholkar (1979), Technometrics 21; Box (1954), Annals of Mathematical Statistics 25."""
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


def fitted_limit(distances: Vector, level: float) -> Limit:
    """Fit a scaled χ² to some rows' T² or Q, and return its prediction limit for one more row.

    Its cube root is nearly normal (Wilson and Hilferty, 1931), so the limit is Student's on that scale:
    Krishnamoorthy, Mathew and Mukherjee (2008), Technometrics 50. Gross outliers would mask themselves by
    raising it, so Hampel's identifier sets them aside first: Davies and Gather (1993), JASA 88.
    """
    from scipy.special import stdtrit

    roots = np.cbrt(distances)
    median, rounding = np.median(roots), ROUNDING * roots.max()
    deviation = np.median(np.abs(roots - median)) / NORMAL_MAD
    # Where most rows are alike, as in a table of 0 and 1, there is no robust scale to judge the rest by.
    if deviation > rounding:
        roots = roots[roots <= median + HAMPEL_CUTOFF * deviation]
    spread = roots.std(ddof=1) * np.sqrt(1 + 1 / len(roots)) + rounding
    value = (roots.mean() + stdtrit(len(roots) - 1, level) * spread) ** 3
    return Limit(float(value), Text("scaled χ², fitted"), float(roots.mean() ** 3))
