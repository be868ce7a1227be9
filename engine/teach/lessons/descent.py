"""Gradient descent on the mean squared error of a linear regression with two features.

The loss is quadratic, so the weights after any number of steps have a closed form. Goh (2017), "Why
momentum really works", Distill, derives it.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import Column, NumberColumn, Table, as_matrix
from engine.core.text import Text
from engine.stats.prepare.moments import measure
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.transform import Transform

# The range of learning rates covers raw features in the thousands, and min-max scaled ones.
MIN_RATE, MAX_RATE, MOST_STEPS = 1e-5, 8.0, 1_000_000
# The slider's stops, ten to a decade.
RATES = [float(f"{stop}e{power}") for power in range(-5, 1) for stop in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)]
# The largest aspect ratio at which contours are drawn; in narrower ones the path could not be seen.
MAX_ASPECT = 7
# Descent has converged when the excess over the minimum has fallen to this share of its initial value.
CONVERGED = 1e-3
# A diverging path is clipped at this multiple of its initial distance, to stay finite.
MAX_GROWTH = 1e30
# Beyond this condition number the Hessian is singular to working precision.
MAX_CONDITION = 1e14
NO_MINIMUM = Text("The error has no unique minimum: these columns are constant, too short or collinear.")


@dataclass(frozen=True, eq=False)
class QuadraticLoss:
    """loss(w) = minimum + (w − minimiser)ᵀ H (w − minimiser) / 2. Descent starts from w = 0."""

    minimiser: Vector
    minimum: float
    # The eigenvalues of the Hessian H, ascending, and its eigenvectors in columns.
    curvatures: Vector
    axes: Matrix

    @property
    def condition(self) -> float:
        return float(self.curvatures[1] / self.curvatures[0])

    @property
    def max_stable_rate(self) -> float:
        """The learning rate above which descent diverges."""
        return float(2 / self.curvatures[1])

    @cached_property
    def initial_excess(self) -> float:
        """The loss at w = 0, less the minimum."""
        return float(self.curvatures @ (self.minimiser @ self.axes) ** 2 / 2)

    def contraction_factors(self, rate: float) -> Vector:
        """Return what one step multiplies the offset by, along each eigenvector."""
        return 1 - rate * self.curvatures

    def _offsets(self, rate: float, steps: Vector) -> Matrix:
        with np.errstate(over="ignore", under="ignore"):
            powers = np.clip(self.contraction_factors(rate)[:, None] ** steps, -MAX_GROWTH, MAX_GROWTH)
        return np.asarray(-(self.minimiser @ self.axes)[:, None] * powers)

    def path(self, rate: float, steps: Vector) -> Matrix:
        """Return the weights after each number of steps: (m,) -> (2, m)."""
        return np.asarray(self.minimiser[:, None] + self.axes @ self._offsets(rate, steps))

    def errors(self, rate: float, steps: Vector) -> Vector:
        return np.asarray(self.minimum + self.curvatures @ self._offsets(rate, steps) ** 2 / 2)

    def steps_needed(self, rate: float) -> int | None:
        """Return the steps to converge, or None if it diverges or needs over MOST_STEPS."""
        if rate >= self.max_stable_rate:
            return None
        goal = self.minimum + CONVERGED * self.initial_excess
        needed = bisect_left(
            range(MOST_STEPS + 1), True, key=lambda step: self.errors(rate, np.array([step]))[0] <= goal
        )
        return needed if needed <= MOST_STEPS else None

    def last_step(self, rate: float) -> int:
        """Return the step by which the offset has shrunk or grown a thousandfold."""
        growth = float(np.abs(self.contraction_factors(rate)).max())
        return int(np.clip(np.log(1000) / max(abs(np.log(max(growth, 1e-9))), 1e-9), 5, MOST_STEPS))

    def visible_path(self, rate: float, steps: Vector) -> Matrix:
        """Return the path, cut short at its first step far outside the plot."""
        far = np.sqrt((self.errors(rate, steps) - self.minimum) / self.initial_excess) / 20
        count = int(np.count_nonzero(far <= 1)) + 1
        path = self.path(rate, steps[:count])
        if count <= len(steps):
            path[:, -1] = path[:, -2] + (path[:, -1] - path[:, -2]) / far[count - 1]
        return path

    def error_range(self) -> tuple[float, float]:
        """The least and the greatest error worth showing on a logarithmic axis."""
        return 0.63 * max(self.minimum, 1e-6 * self.initial_excess), 16 * (self.minimum + self.initial_excess)

    def errors_in_range(self, rate: float, steps: Vector) -> Vector:
        """Return the error after each of these steps, kept near its range so that it can be drawn."""
        low, high = self.error_range()
        return np.clip(self.errors(rate, steps), low, 1000 * high)

    def view(self, aspect: float) -> tuple[tuple[float, float], tuple[float, float]]:
        """Return axis ranges that hold the start and the minimiser, for this aspect ratio."""
        along = self.axes**2 @ self.curvatures
        halves = 0.7 * np.abs(self.minimiser) + 0.5 * np.sqrt(self.initial_excess / along)
        narrowness = np.sqrt(along[1] / along[0])
        # How much more of the first weight than of the second one pixel stands for.
        stretch = narrowness / np.clip(narrowness, 1 / MAX_ASPECT, MAX_ASPECT)
        half = max(halves[0], halves[1] * stretch * aspect)
        (x, y), up = (self.minimiser * 0.6).tolist(), half / stretch / aspect
        return (x - half, x + half), (y - up, y + up)

    def contour(self, share: float) -> Matrix:
        """Return the ellipse on which the excess loss is this share of the initial one: (2, m)."""
        angles = np.linspace(0, 2 * np.pi, 181)
        radii = np.sqrt(2 * share * self.initial_excess / self.curvatures)
        return np.asarray(
            self.minimiser[:, None] + (self.axes * radii) @ np.array([np.cos(angles), np.sin(angles)])
        )


@dataclass(frozen=True, eq=False)
class TwoFeatureRegression:
    """A least-squares problem. Centring removes the intercept, which leaves two weights."""

    names: tuple[str, str]
    features: Matrix
    target: Vector

    def loss(self, scaling: str, ddof: int = 1) -> QuadraticLoss:
        with np.errstate(all="ignore"):
            values = Transform(rows=SCALINGS[scaling].rows, ddof=ddof)(self.features)
            x = (values - values.mean(axis=0)) / SCALINGS[scaling].spreads(measure(values), ddof)
        if not np.isfinite(x).all():
            raise InputError(NO_MINIMUM)
        y = self.target - self.target.mean()
        curvatures, axes = np.linalg.eigh(2 * x.T @ x / len(x))
        minimiser = np.linalg.lstsq(x, y)[0]
        loss = QuadraticLoss(minimiser, float(np.mean((x @ minimiser - y) ** 2)), curvatures, axes)
        if MAX_CONDITION * curvatures[0] <= curvatures[1] or loss.initial_excess <= 0:
            raise InputError(NO_MINIMUM)
        return loss


def regression_of(table: Table, recipe: Recipe, target: Column | None) -> TwoFeatureRegression:
    """Take the first two variables other than the target."""
    columns = [
        c for c in table.with_role(recipe, Role.VARIABLE) if isinstance(c, NumberColumn) and c is not target
    ]
    if len(columns) < 2 or not isinstance(target, NumberColumn):
        raise InputError(Text("Gradient descent needs two variables and a numeric target."))
    values = as_matrix([*columns[:2], target])
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) <= 3 or not np.ptp(values, axis=0).all():
        raise InputError(NO_MINIMUM)
    return TwoFeatureRegression((columns[0].name, columns[1].name), values[:, :2], values[:, 2])


def steps_up_to(last: int) -> Vector:
    """Return the steps to draw: all early ones, then ever sparser pairs, so that a zigzag shows."""
    late = np.geomspace(1, max(last, 1), 200).round() // 2 * 2
    steps = np.unique(np.concatenate([np.arange(120), late, late + 1, [last]]))
    return np.asarray(steps[steps <= last], float)
