"""The LASSO at one penalty after another: RSS / 2n + penalty × Σ|coefficient|, by scikit-learn's solver.

With groups, each variable has a coefficient for each 0/1 column, and the penalty is on their length: the
multi-task LASSO, which takes a variable in or out for all the groups at once.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from engine.arrays import Indices, Matrix, Vector
from engine.methods.sums import Rows
from engine.progress import Progress, unwatched

PENALTIES = 40
# The duality gap and the passes allowed: along a path, and for a fit whose coefficients are reported.
ROUGH, EXACT = (1e-4, 1000), (1e-12, 100_000)
# The solver is given only the variables in use and this many of the likeliest others, until none is missed.
CANDIDATES = 96
# The solver cannot be interrupted, so it is given this many passes at a time.
PASSES = 500


class Descent:
    """Holds the solution at the latest penalty, from which the next one is near. `rows` are centred."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.coefficients: Matrix = np.zeros((rows.x.shape[1], rows.y.shape[1]), rows.x.dtype)
        self.active: Indices = np.zeros(0, np.int64)
        # A stop short of the tolerance is recorded in `converged` instead.
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        self.converged = True
        self._pull = self._pull_on(rows.y)
        # The least penalty that keeps every variable out.
        self.highest = float(self._pull.max())

    def penalties(self) -> Vector:
        """Fall evenly on a log scale: less far for a wide table, which a small penalty would fit exactly."""
        depth = 1e-3 if self.rows.count > self.rows.x.shape[1] else 1e-2
        return max(self.highest, 1e-100) * np.geomspace(1, depth, PENALTIES)

    def residual(self, rows: Rows) -> Matrix:
        return rows.y - rows.x[:, self.active] @ self.coefficients[self.active]

    def move_to(
        self, penalty: float, effort: tuple[float, int] = ROUGH, progress: Progress = unwatched
    ) -> None:
        if penalty >= self.highest and not len(self.active):
            return
        working, everything = self.active, len(self._pull) <= CANDIDATES
        while True:
            others = self._pull.copy()
            others[working] = -1
            likeliest = (
                np.arange(len(others)) if everything else np.argpartition(-others, CANDIDATES)[:CANDIDATES]
            )
            working = np.union1d(working, likeliest)
            for _ in range(effort[1] // PASSES):
                progress(0)
                self._solve(working, penalty, effort[0])
                if self.converged:
                    break
            if everything:
                return
            self._pull = self._pull_on(self.residual(self.rows))
            if np.delete(self._pull, working).max(initial=0) <= penalty * (1 + effort[0]):
                return

    def _pull_on(self, residual: Matrix) -> Vector:
        """How hard each variable pulls towards a residual. It stays out while this is within the penalty."""
        pulls = residual.T @ self.rows.x
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", pulls, pulls)) / self.rows.count)

    def _solve(self, working: Indices, penalty: float, tolerance: float) -> None:
        rows, single = self.rows, self.rows.y.shape[1] == 1
        start = self.coefficients[working].T
        with config_context(skip_parameter_validation=True):
            _, path, _, used = lasso_path(
                np.asfortranarray(rows.x[:, working]),
                rows.y[:, 0] if single else rows.y,
                # scikit-learn divides by the rows that it is given, which may be stand-ins.
                alphas=np.array([penalty * rows.count / len(rows.x)]),
                coef_init=start[0] if single else start,
                precompute=False,
                check_input=False,
                return_n_iter=True,
                tol=tolerance,
                max_iter=PASSES,
            )
        self.coefficients[working] = path.reshape(start.shape).T
        self.active, self.converged = working[self.coefficients[working].any(axis=1)], used[0] < PASSES


class Trial:
    """A path that is wanted only for its errors in some held-out rows."""

    def __init__(self, train: Rows, held: Rows) -> None:
        rows, self._held = train.centred_on(train), held.centred_on(train)
        self._x_size, self._y_size = 1.0, 1.0
        if rows.x.shape[1] > max(rows.count, CANDIDATES):
            # Reading a wide table again at each penalty is most of the work, and single precision halves it.
            self._x_size, self._y_size = (float(np.linalg.norm(part)) or 1.0 for part in (rows.x, rows.y))
            rows, self._held = self._in_units(rows, np.float32), self._in_units(self._held, np.float64)
        self._descent = Descent(rows)

    def _in_units(self, rows: Rows, kind: type[np.floating[Any]]) -> Rows:
        x, y = np.empty_like(rows.x, kind), np.empty_like(rows.y, kind)
        return replace(
            rows, x=np.divide(rows.x, self._x_size, out=x), y=np.divide(rows.y, self._y_size, out=y)
        )

    def error_at(self, penalty: float) -> float:
        """Return the sum of squared errors. Each penalty should be a little below the last."""
        self._descent.move_to(penalty / self._x_size / self._y_size)
        return float(np.square(self._descent.residual(self._held)).sum()) * self._y_size**2
