"""The LASSO at one penalty after another: RSS / 2n + penalty × Σ|coefficient|, by scikit-learn's solver.

With groups, each variable has a coefficient for each 0/1 column, and the penalty is on their length: the
multi-task LASSO, which takes a variable in or out for all the groups at once.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.progress import Progress, no_progress, portion
from engine.stats.validation.cross_products import CompressedRows

# How many penalties a path has.
PENALTIES = 40
# The duality gap and the passes allowed: along the path of many variables, and of few.
ROUGH, CLOSE = (1e-4, 1000), (1e-6, 1000)
# The same, for the order in which variables enter, and for coefficients that are reported.
FINE, EXACT = (1e-9, 20_000), (1e-12, 100_000)
# The solver is given only the variables in use and this many of the likeliest others, until none is missed.
CANDIDATES = 96
# The solver cannot be interrupted, so it is given this many passes at a time.
PASSES = 500


class LassoSolver:
    """Holds the solution at the latest penalty, from which the next one is near. `rows` are centred."""

    def __init__(self, rows: CompressedRows) -> None:
        self.rows = rows = rows.shortened()
        self.coefficients: Matrix = np.zeros((rows.x.shape[1], rows.y.shape[1]), rows.x.dtype)
        self.active: Indices = np.zeros(0, np.int64)
        self.converged = True
        self._random = np.random.RandomState(0)
        self._gradient = self._gradient_at(rows.y)
        # The least penalty that keeps every variable out.
        self.highest = float(self._gradient.max())
        # The latest penalty, and how fast the coefficients in use grew on the way down to it.
        self._penalty, self._growth = self.highest, self.coefficients[:0]

    def penalties(self) -> Vector:
        """Fall evenly on a log scale: less far for a wide table, which a small penalty would fit exactly."""
        depth = 1e-3 if self.rows.count > self.rows.x.shape[1] else 1e-2
        return max(self.highest, 1e-100) * np.geomspace(1, depth, PENALTIES)

    @property
    def sizes(self) -> Vector:
        """One number for each variable: its coefficient or, with groups, the length of its coefficients."""
        single = self.coefficients.shape[1] == 1
        return self.coefficients[:, 0].copy() if single else np.linalg.norm(self.coefficients, axis=1)

    def residual(self, rows: CompressedRows) -> Matrix:
        return rows.y - rows.x[:, self.active] @ self.coefficients[self.active]

    def move_to(
        self, penalty: float, effort: tuple[float, int] | None = None, progress: Progress = no_progress
    ) -> None:
        if penalty >= self.highest and not len(self.active):
            return
        start = self.coefficients.copy()
        # The path is nearly straight, so going on along it leaves the solver little to do.
        ahead = start[self.active] + self._growth * (self._penalty - penalty)
        self.coefficients[self.active] = ahead * (np.vecdot(ahead, start[self.active]) > 0)[:, None]
        usual = CLOSE if len(start) <= CANDIDATES else ROUGH
        self._settle(penalty, effort or usual, progress)
        # A step of next to nothing would show only the solver's error.
        step = max(self._penalty - penalty, 0.1 * penalty)
        self._penalty, self._growth = penalty, (self.coefficients[self.active] - start[self.active]) / step

    def _settle(self, penalty: float, effort: tuple[float, int], progress: Progress) -> None:
        working, everything = self.active, len(self._gradient) <= CANDIDATES
        while True:
            others = self._gradient.copy()
            others[working] = -1
            likeliest = (
                np.arange(len(others)) if everything else np.argpartition(-others, CANDIDATES)[:CANDIDATES]
            )
            working = np.union1d(working, likeliest)
            rows = replace(self.rows, x=self.rows.x[:, working]).shortened()
            for _ in range(effort[1] // PASSES):
                progress(0)
                self._solve(rows, working, penalty, effort[0])
                if self.converged:
                    break
            if everything:
                return
            self._gradient = self._gradient_at(self.residual(self.rows))
            if np.delete(self._gradient, working).max(initial=0) <= penalty * (1 + effort[0]):
                return

    def _gradient_at(self, residual: Matrix) -> Vector:
        """The size of each variable's gradient. It stays out while this is within the penalty."""
        products = residual.T @ self.rows.x
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", products, products)) / self.rows.count)

    def _solve(self, rows: CompressedRows, working: Indices, penalty: float, tolerance: float) -> None:
        """`rows` have only the working variables."""
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import lasso_path

        # A stop short of the tolerance is recorded in `converged` instead.
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        start, single = self.coefficients[working].T, rows.y.shape[1] == 1
        with config_context(skip_parameter_validation=True):
            _, path, _, used = lasso_path(
                np.asfortranarray(rows.x),
                rows.y[:, 0] if single else rows.y,
                # scikit-learn divides by the rows that it is given, which may be compressed.
                alphas=np.array([penalty * rows.count / len(rows.x)]),
                coef_init=start[0] if single else start,
                precompute=False,
                # Taken in turn, correlated variables need several times as many passes.
                selection="random",
                random_state=self._random,
                check_input=False,
                return_n_iter=True,
                tol=tolerance,
                max_iter=PASSES,
            )
        self.coefficients[working] = path.reshape(start.shape).T
        self.active, self.converged = working[self.coefficients[working].any(axis=1)], used[0] < PASSES


def fit_at(
    rows: CompressedRows, penalty: float, effort: tuple[float, int], progress: Progress
) -> LassoSolver:
    solver = LassoSolver(rows)
    for higher in solver.penalties()[::3]:
        progress(0)
        if higher > penalty:
            solver.move_to(higher)
    solver.move_to(penalty, effort, progress)
    return solver


@dataclass(frozen=True, eq=False)
class LassoPath:
    """The solutions at a falling sequence of penalties."""

    rows: CompressedRows
    penalties: Vector
    # The variables that ever enter, in the order in which they do, and their sizes: (penalties, e).
    entered: Indices
    sizes: Matrix


def trace_path(x: Matrix, y: Matrix, progress: Progress, enough: int | None = None) -> LassoPath:
    """Follow the path to its end, or until `enough` variables have entered."""
    rows = CompressedRows.of(x, y)
    rows = rows.centred_on(rows)
    # Copies of a variable could share its coefficient in any way, so only the first is offered.
    rows.x[:, duplicate_columns(x)] = 0
    solver = LassoSolver(rows)
    penalties, sizes, entered = solver.penalties(), [], dict[int, None]()
    for done, penalty in enumerate(penalties):
        progress(done / len(penalties))
        # Only a close fit tells which of two near copies enters first.
        solver.move_to(penalty, FINE if enough else None, portion(progress, *[done / len(penalties)] * 2))
        sizes.append(solver.sizes)
        entered |= dict.fromkeys(solver.active[np.argsort(-np.abs(sizes[-1][solver.active]))].tolist())
        if enough and len(entered) >= enough:
            break
    order = np.array(list(entered), np.int64)
    return LassoPath(rows, penalties[: len(sizes)], order, np.array(sizes)[:, order])


def duplicate_columns(x: Matrix) -> Mask:
    """Mark each column that is an earlier one again, or its negative: (n, p) -> (p,)."""
    marks = np.log(np.abs(np.random.default_rng(0).normal(size=(2, len(x))) @ x) + 1e-300).round(8)
    repeated = np.ones(x.shape[1], bool)
    repeated[np.unique(marks[0] + 1j * marks[1], return_index=True)[1]] = False
    return repeated
