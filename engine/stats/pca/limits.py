"""The values of T² and Q that ordinary rows stay under."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import Text
from engine.stats.pca.model import PcaModel

# Hampel's identifier: a value this many robust standard deviations above the median is left out of a limit.
HAMPEL_CUTOFF = 5.0
# The median absolute deviation of a normal variable, in standard deviations.
NORMAL_MAD = 0.6745
# Rows that differ by less than this share differ by rounding error.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Limit:
    """The value that ordinary rows stay under, and the name of the method that gave it."""

    value: float
    method: Text
    # What an ordinary row has, where all of them lie far from zero.
    usual: float = 0.0


def score_variances(model: PcaModel) -> Vector:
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


def q_limit(model: PcaModel, level: float) -> Limit | None:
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


def cube_root_moments(distances: Matrix) -> tuple[Matrix, Matrix]:
    """Fit a scaled χ² by its moments, and return the mean and deviation of its nearly normal cube root.

    (..., n) -> two of (..., 1). Nomikos and MacGregor (1995), Technometrics 37; Wilson and Hilferty (1931),
    Proceedings of the National Academy of Sciences 17.
    """
    mean = distances.mean(axis=-1, keepdims=True)
    # 2 / (9 h), for h degrees of freedom. A sum of squares has at least one.
    variance = (distances / np.where(mean > 0, mean, 1)).var(axis=-1, ddof=1, keepdims=True).clip(0, 2) / 9
    return np.cbrt(mean) * (1 - variance), np.cbrt(mean) * np.sqrt(variance)


def fitted_limit(distances: Vector, level: float) -> Limit:
    """Return the prediction limit for one more row of a scaled χ² fitted to some rows' T² or Q.

    It is Student's, on the cube roots: Krishnamoorthy, Mathew and Mukherjee (2008), Technometrics 50. Gross
    outliers would mask themselves by raising it, so Hampel's identifier sets them aside first: Davies and
    Gather (1993), Journal of the American Statistical Association 88.
    """
    from scipy.special import stdtrit

    roots = np.cbrt(distances)
    median, rounding = np.median(roots), ROUNDING * roots.max()
    robust_deviation = np.median(np.abs(roots - median)) / NORMAL_MAD
    # Where most rows are alike, as in a table of 0 and 1, there is no robust scale to judge the rest by.
    if robust_deviation > rounding:
        distances = distances[roots <= median + HAMPEL_CUTOFF * robust_deviation]
    (mean,), (deviation,) = cube_root_moments(distances)
    margin = stdtrit(len(distances) - 1, level) * deviation * np.sqrt(1 + 1 / len(distances))
    return Limit(float((mean + margin + rounding) ** 3), Text("fitted χ²"), float(mean**3))
