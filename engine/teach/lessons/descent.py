"""Gradient descent on the mean squared error of a linear regression with two features.

The error is a quadratic bowl, so any step is known in closed form, and a million cost no more than ten.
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

SLOWEST, FASTEST, MOST_STEPS = 1e-5, 8.0, 1_000_000
# Where the slider stops: ten to each tenfold.
RATES = [float(f"{stop}e{power}") for power in range(-5, 1) for stop in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)]
# A valley is drawn no more than this many times longer than wide, or the path in it could not be seen.
NARROWEST = 7
# Descent has arrived when this share is left of the error that it can remove.
ARRIVED = 1e-3
# A diverging path is followed until it is this many times further away than it began.
FARTHEST = 1e30
NO_BOWL = Text("These columns are constant, too short or too alike to have one best fit.")


@dataclass(frozen=True, eq=False)
class Bowl:
    """error(w) = least + (w − best)ᵀ H (w − best) / 2. Descent starts from w = 0."""

    best: Vector
    least: float
    # The eigenvalues of the Hessian H, rising, and its eigenvectors in columns.
    curvatures: Vector
    axes: Matrix

    @property
    def condition(self) -> float:
        return float(self.curvatures[1] / self.curvatures[0])

    @property
    def fastest(self) -> float:
        """The learning rate above which each step overshoots by more than it gains."""
        return float(2 / self.curvatures[1])

    @cached_property
    def removable(self) -> float:
        return float(self.curvatures @ (self.best @ self.axes) ** 2 / 2)

    def factors(self, rate: float) -> Vector:
        """What one step multiplies the distance from the best by, along each axis."""
        return 1 - rate * self.curvatures

    def _offsets(self, rate: float, steps: Vector) -> Matrix:
        with np.errstate(over="ignore", under="ignore"):
            powers = np.clip(self.factors(rate)[:, None] ** steps, -FARTHEST, FARTHEST)
        return np.asarray(-(self.best @ self.axes)[:, None] * powers)

    def path(self, rate: float, steps: Vector) -> Matrix:
        """Return the weights after each number of steps: (m,) -> (2, m)."""
        return np.asarray(self.best[:, None] + self.axes @ self._offsets(rate, steps))

    def errors(self, rate: float, steps: Vector) -> Vector:
        return np.asarray(self.least + self.curvatures @ self._offsets(rate, steps) ** 2 / 2)

    def steps_needed(self, rate: float) -> int | None:
        """None if it diverges, or has not arrived after MOST_STEPS. Short of that the error only falls."""
        if rate >= self.fastest:
            return None
        goal = self.least + ARRIVED * self.removable
        needed = bisect_left(
            range(MOST_STEPS + 1), True, key=lambda step: self.errors(rate, np.array([step]))[0] <= goal
        )
        return needed if needed <= MOST_STEPS else None

    def last_step(self, rate: float) -> int:
        """The step by which it has come to rest, or has left any picture."""
        growth = float(np.abs(self.factors(rate)).max())
        return int(np.clip(np.log(1000) / max(abs(np.log(max(growth, 1e-9))), 1e-9), 5, MOST_STEPS))

    def path_in_sight(self, rate: float, steps: Vector) -> Matrix:
        """A diverging path ends with its first step far out of the picture, which is cut short."""
        far = np.sqrt((self.errors(rate, steps) - self.least) / self.removable) / 20
        count = int(np.count_nonzero(far <= 1)) + 1
        path = self.path(rate, steps[:count])
        if count <= len(steps):
            path[:, -1] = path[:, -2] + (path[:, -1] - path[:, -2]) / far[count - 1]
        return path

    def error_range(self) -> tuple[float, float]:
        """The least and the greatest error worth showing on a logarithmic axis."""
        return 0.63 * max(self.least, 1e-6 * self.removable), 16 * (self.least + self.removable)

    def errors_in_range(self, rate: float, steps: Vector) -> Vector:
        """Return the error after each of these steps, kept near its range so that it can be drawn."""
        low, high = self.error_range()
        return np.clip(self.errors(rate, steps), low, 1000 * high)

    def view(self, aspect: float) -> tuple[tuple[float, float], tuple[float, float]]:
        """Return ranges that hold the start and the best weights, for a picture of this width over height."""
        along = self.axes**2 @ self.curvatures
        halves = 0.7 * np.abs(self.best) + 0.5 * np.sqrt(self.removable / along)
        narrowness = np.sqrt(along[1] / along[0])
        # How much more of the first weight than of the second one pixel stands for.
        stretch = narrowness / np.clip(narrowness, 1 / NARROWEST, NARROWEST)
        half = max(halves[0], halves[1] * stretch * aspect)
        (x, y), up = (self.best * 0.6).tolist(), half / stretch / aspect
        return (x - half, x + half), (y - up, y + up)

    def contour(self, share: float) -> Matrix:
        """Return the ellipse on which this share of the removable error is left: (2, m)."""
        angles = np.linspace(0, 2 * np.pi, 181)
        radii = np.sqrt(2 * share * self.removable / self.curvatures)
        return np.asarray(
            self.best[:, None] + (self.axes * radii) @ np.array([np.cos(angles), np.sin(angles)])
        )


@dataclass(frozen=True, eq=False)
class Regression:
    """The intercept is taken care of by centring, which leaves two weights to learn."""

    names: tuple[str, str]
    features: Matrix
    target: Vector

    def bowl(self, scaling: str, ddof: int = 1) -> Bowl:
        with np.errstate(all="ignore"):
            values = Transform(rows=SCALINGS[scaling].rows, ddof=ddof)(self.features)
            x = (values - values.mean(axis=0)) / SCALINGS[scaling].spreads(measure(values), ddof)
        if not np.isfinite(x).all():
            raise InputError(NO_BOWL)
        y = self.target - self.target.mean()
        curvatures, axes = np.linalg.eigh(2 * x.T @ x / len(x))
        best = np.linalg.lstsq(x, y)[0]
        bowl = Bowl(best, float(np.mean((x @ best - y) ** 2)), curvatures, axes)
        if curvatures[0] <= 1e-14 * curvatures[1] or bowl.removable <= 0:
            raise InputError(NO_BOWL)
        return bowl


def regression_of(table: Table, recipe: Recipe, target: Column | None) -> Regression:
    """Take the first two variables other than the target."""
    columns = [
        c for c in table.with_role(recipe, Role.VARIABLE) if isinstance(c, NumberColumn) and c is not target
    ]
    if len(columns) < 2 or not isinstance(target, NumberColumn):
        raise InputError(Text("Gradient descent needs two variables and a numeric target."))
    values = as_matrix([*columns[:2], target])
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) <= 3 or not np.ptp(values, axis=0).all():
        raise InputError(NO_BOWL)
    return Regression((columns[0].name, columns[1].name), values[:, :2], values[:, 2])


def steps_up_to(last: int) -> Vector:
    """Every early step, then pairs of neighbours further and further apart, so that a zigzag still shows."""
    late = np.geomspace(1, max(last, 1), 200).round() // 2 * 2
    steps = np.unique(np.concatenate([np.arange(120), late, late + 1, [last]]))
    return np.asarray(steps[steps <= last], float)
