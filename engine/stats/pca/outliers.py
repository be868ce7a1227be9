"""Outliers: rows far from the centre within the kept components (T²), or far from those components (Q)."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel, in_turn
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe, RowSet
from engine.core.reshaping import with_rows
from engine.stats.pca.analysis import analyse, project_rows
from engine.stats.pca.limits import Limit, cube_root_moments, fitted_limit, q_limit, score_variances, t2_limit
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.imputation import simulate_rows

# With this many rows for each variable, a new row lies hardly further from the model than a fitted one.
# Imputation fits the rows more closely, so it takes more.
AMPLE_ROWS, AMPLE_FILLED_ROWS = 25, 250
# Cross-validation for the limits of new rows stops at this many rows, or this many refitted cells.
FOLDS, ENOUGH_ROWS, MOST_REFITTED_CELLS = 10, 1000, 8_000_000
# Rows with gaps are compared with this many simulated rows, within this many cells, for each number of gaps.
SIMULATED_ROWS, FEWEST_SIMULATED_ROWS, SIMULATED_CELLS, GAP_CLASSES = 2000, 40, 100_000, 20

# Every view asks for the same distances, at any level.
_calibrated_cache = WeakKeyDictionary[PcaResult, Matrix]()
_cross_validation_cache = WeakKeyDictionary[PcaResult, Matrix]()
# With fewer rows, a limit cannot be estimated from their own distances.
FEWEST_ROWS = 6
# So many components past the kept ones are refitted one by one. The rest hardly move, and count as one.
SPARE_COMPONENTS = 15
# The rows times the cube of the components that are refitted: a few seconds' work.
MOST_WORK = 2e9


@dataclass(frozen=True, eq=False)
class Distances:
    """Each row's Hotelling's T² and Q residual, (n,), with their limits."""

    t2: Vector
    # None with all the components kept, which leaves no residual.
    q: Vector | None
    t2_limit: Limit | None
    q_limit: Limit | None

    @cached_property
    def beyond_t2(self) -> Mask:
        return _excess(self.t2, self.t2_limit) > 1

    @cached_property
    def beyond_q(self) -> Mask:
        return np.zeros(len(self.t2), bool) if self.q is None else _excess(self.q, self.q_limit) > 1

    @cached_property
    def beyond(self) -> Mask:
        return self.beyond_t2 | self.beyond_q

    def worst(self, count: int) -> Indices:
        """Return the rows that are beyond a limit by the largest factors, the worst first."""
        rows = np.flatnonzero(self.beyond)
        excess = _excess(self.t2[rows], self.t2_limit)
        if self.q is not None:
            excess = np.maximum(excess, _excess(self.q[rows], self.q_limit))
        return rows[np.argsort(-excess, kind="stable")[:count]]


def _excess(values: Vector, limit: Limit | None) -> Vector:
    return (values - limit.usual) / (limit.value - limit.usual) if limit else np.zeros(len(values))


def is_judged_held_out(model: PcaModel) -> bool:
    return model.count <= len(model.features) and can_hold_out(model)


def is_textbook(result: PcaResult) -> bool:
    """Whether the fitted rows are judged by their plain T² and Q, against the theoretical limits."""
    return not (is_judged_held_out(result.model) or is_filled(result))


def is_filled(result: PcaResult) -> bool:
    return result.gaps is not None and result.model.count >= FEWEST_ROWS


def distances(result: PcaResult, level: float, progress: Progress = no_progress) -> Distances:
    """Judge the fitted rows. Where theory gives no limits, they are fitted to the rows' own distances."""
    model = result.model
    if is_textbook(result):
        return fitted_distances(result, level, progress)
    t2, q = _calibrated(result, result, progress)
    if model.kept == model.rank:
        return Distances(t2, None, fitted_limit(t2, level), None)
    return Distances(t2, q, fitted_limit(t2, level), fitted_limit(q, level))


def fitted_distances(result: PcaResult, level: float, progress: Progress = no_progress) -> Distances:
    """Return the textbook values, on the model that these rows helped to fit."""
    model = result.model
    t2, q = _measured(model, result.inputs, progress)
    limits = t2_limit(model.count, model.kept, level), q_limit(model, level)
    return Distances(t2, q if model.kept < model.rank else None, *limits)


def new_distances(
    result: PcaResult, recipe: Recipe, placed: PcaResult, level: float, progress: Progress = no_progress
) -> Distances:
    """Judge rows that were not used to fit the result's model."""
    model, limits = result.model, new_limits(result, recipe, level, portion(progress, 0, 0.6))
    t2, q = _calibrated(result, placed, portion(progress, 0.6, 1))
    return Distances(t2, q if model.kept < model.rank else None, *limits)


def new_limits(
    result: PcaResult, recipe: Recipe, level: float, progress: Progress = no_progress
) -> tuple[Limit | None, Limit | None]:
    """Return the limits of T² and Q for rows that were not used in the fit."""
    model = result.model
    t2, q = t2_limit(model.count, model.kept, level, new=True), q_limit(model, level)
    if model.count >= AMPLE_ROWS * len(model.features) and not is_filled(result):
        return t2, q
    if model.count >= AMPLE_FILLED_ROWS * len(model.features):
        own = distances(result, level, progress)
        return own.t2_limit, own.q_limit
    if model.count >= FEWEST_ROWS and result not in _cross_validation_cache:
        _cross_validation_cache[result] = _cross_validate(result, recipe, progress)
    if (found := _cross_validation_cache.get(result)) is None or found.shape[1] < FEWEST_ROWS:
        return t2, q
    return t2 if is_textbook(result) else fitted_limit(found[0], level), q and fitted_limit(found[1], level)


def _calibrated(result: PcaResult, placed: PcaResult, progress: Progress) -> Matrix:
    """Return the T² and Q that are held against the limits: (2, n). `placed` may be the fit itself."""
    if placed not in _calibrated_cache:
        step, alone = portion(progress, 0, 0.5), placed is result and is_judged_held_out(result.model)
        found = held_out(result, step)[::2] if alone else _measured(placed.model, placed.inputs, step)
        _calibrated_cache[placed] = _as_if_complete(found, placed, result, portion(progress, 0.5, 1))
    return _calibrated_cache[placed]


def _cross_validate(result: PcaResult, recipe: Recipe, progress: Progress) -> Matrix:
    """Return the T² and Q of fitted rows, each placed as a new row on a whole analysis without it: (2, m)."""
    model, table = result.model, result.table
    folds = np.array_split(
        np.random.default_rng(recipe.seed).permutation(model.count), min(FOLDS, model.count)
    )
    folds = folds[: min(ENOUGH_ROWS // len(folds[0]), MOST_REFITTED_CELLS // result.values.size) + 1]
    # A fold must neither fill where the fit left rows out, nor the reverse.
    missing = "drop" if result.gaps is None else "mean" if recipe.missing == "mean" else "iterative"
    found = np.full((2, model.count), np.nan)
    for done, fold in enumerate(map(np.sort, folds)):
        step, rows = portion(progress, done / len(folds), (done + 1) / len(folds)), result.rows[fold]
        excluded = RowSet(np.concatenate([recipe.excluded.ids, table.row_ids[rows]]))
        # A fold can have a zero spread, or too few rows for the components, where the table has not.
        with suppress(InputError):
            own = recipe.changed(excluded=excluded, missing=missing, components=model.kept)
            placed = project_rows(
                analyse(table, own.changed(rotation=""), step).model, with_rows(table, rows)
            )
            if placed.model.kept == model.kept:
                found[:, fold[placed.rows]] = _measured(placed.model, placed.inputs)
    return _as_if_complete(found, result, result, portion(progress, 1, 1))[:, ~np.isnan(found[0])]


def _as_if_complete(found: Matrix, placed: PcaResult, result: PcaResult, progress: Progress) -> Matrix:
    """Turn the T² and Q of rows with gaps into those of equally unusual complete rows: (2, n) -> (2, n).

    Filling changes both distributions, by how much is missing: Nelson, MacGregor and Taylor (2006),
    Chemometrics and Intelligent Laboratory Systems 80. A parametric bootstrap (Efron and Tibshirani, 1993)
    measures that: simulated rows are measured complete, then with the same gaps, filled. A scaled χ² is
    fitted to each, and their quantiles are matched.
    """
    model, counts, found = placed.model, placed.gap_counts, found.copy()
    if placed.gaps is None or model.pipeline.imputer is None or model.count < FEWEST_ROWS:
        return found
    random = np.random.default_rng(0)
    size = int(np.clip(SIMULATED_CELLS // len(model.features), FEWEST_SIMULATED_ROWS, SIMULATED_ROWS))
    complete = simulate_rows(result.values, result.gaps, model.pipeline.imputer, size, random)

    mean, deviation = cube_root_moments(_measured(model, model.pipeline.transform(complete)))
    # The first class is the complete rows. A narrow table has one for each number of gaps.
    classes = np.digitize(counts, np.linspace(counts[counts > 0].min(), counts.max() + 1, GAP_CLASSES + 1))
    for number in np.flatnonzero(np.bincount(classes)[1:]) + 1:
        progress(number / GAP_CLASSES)
        rows = np.flatnonzero(classes == number)
        holed = np.where(placed.gaps[random.choice(rows, size)], np.nan, complete)
        own_mean, own_deviation = cube_root_moments(_measured(model, model.pipeline.finish(holed)))
        slope = deviation / np.where(own_deviation > 0, own_deviation, np.inf)
        found[:, rows] = (mean + slope * (np.cbrt(found[:, rows]) - own_mean)).clip(0) ** 3
    return found


def _decomposed(model: PcaModel, inputs: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Return the centred rows, their scores, and what the scores leave out: (n, p), (n, k), (n, p)."""
    weights = np.ascontiguousarray(model.weights_of(range(model.kept)))
    centred = model.scaler.centred(inputs)
    scores = centred @ weights
    # Subtracting squared norms instead would cancel for rows that lie close to the model.
    return centred, scores, centred - (weights @ scores.T).T


def _measured(model: PcaModel, inputs: Matrix, progress: Progress = no_progress) -> Matrix:
    """Return the plain T² and Q of each row: (n, p) -> (2, n)."""
    found = np.empty((2, len(inputs)))
    precision = 1 / score_variances(model)[: model.kept]

    def measure(rows: slice) -> None:
        _, scores, residual = _decomposed(model, inputs[rows])
        found[:, rows] = np.square(scores) @ precision, np.einsum("ij,ij->i", residual, residual)

    in_parallel(measure, blocks(len(inputs), len(model.features), at_least=32), progress)
    return found


def row_contributions(result: PcaResult, placed: PcaResult, rows: Indices) -> tuple[Matrix, Matrix]:
    """Return some rows' contributions to T² and Q, and the deviations behind them: two of (2, m, p)."""
    model, inputs = placed.model, placed.inputs[rows]
    centred, scores, residual = _decomposed(model, inputs)
    if placed is result and is_judged_held_out(model):
        return np.array(_held_out_contributions(model, inputs)), np.array([centred, residual])
    back = (model.weights_of(range(model.kept)) / score_variances(model)[: model.kept]).T
    return np.array([centred * (scores @ back), np.square(residual)]), np.array([centred, residual])


def contributions(
    result: PcaResult, placed: PcaResult, rows: Indices, progress: Progress = no_progress
) -> tuple[Vector, Vector]:
    """Return each variable's contribution to the mean T² and Q of some placed rows: two of (p,)."""
    model = placed.model

    def split(part: slice) -> Matrix:
        return np.asarray(row_contributions(result, placed, rows[part])[0].sum(axis=1))

    sums = in_parallel(split, blocks(len(rows), len(model.features), at_least=32), progress)
    parts = np.sum(sums, axis=0) / len(rows)
    if placed.gap_counts[rows].any():
        totals = parts.sum(axis=1)
        parts *= (
            _calibrated(result, placed, no_progress)[:, rows].mean(axis=1) / np.where(totals, totals, 1)
        )[:, None]
    return parts[0], parts[1]


def can_hold_out(model: PcaModel) -> bool:
    work = model.count * _refitted_count(model) ** 3
    return model.count >= FEWEST_ROWS and model.kept < model.rank and work <= MOST_WORK


def _refitted_count(model: PcaModel) -> int:
    return min(model.kept + SPARE_COMPONENTS, model.rank - 1)


def held_out(result: PcaResult, progress: Progress = no_progress) -> Matrix:
    """Return each fitted row's leave-one-out T², Q, and Q corrected for leverage: (3, n).

    With few rows for the variables, a row that is a little noisier than the rest gets a whole component,
    and looks like a gross outlier. Ramaker, van Sprang, Westerhuis and Smilde (2004), Chemometrics and
    Intelligent Laboratory Systems 73.
    """
    model, found = result.model, np.empty((3, len(result.rows)))
    for rows in in_turn(
        blocks(model.count, len(model.features) + _refitted_count(model) ** 2, at_least=16), progress
    ):
        fits = _LeaveOneOut(model, result.inputs[rows])
        found[:, rows] = fits.t2, fits.q, fits.q / fits.inflation
    return found


def _held_out_contributions(model: PcaModel, inputs: Matrix) -> tuple[Matrix, Matrix]:
    """Return each variable's contribution to the leave-one-out T² and Q: (m, p) -> two of (m, p)."""
    fits = _LeaveOneOut(model, inputs)
    residual = fits.away - fits.in_variables(fits.scores)
    t2 = fits.away * fits.in_variables(fits.scores / fits.variances)
    return t2, np.square(residual) / fits.inflation[:, None]


class _LeaveOneOut:
    """The model without each of m fitted rows in turn. The scaling stays as it is.

    On the model's own axes the cross-product is diagonal, and taking a row away subtracts one outer product.
    That is done in s coordinates: the leading components, then whatever the row has beyond them.
    """

    def __init__(self, model: PcaModel, inputs: Matrix) -> None:
        count, kept, refitted = model.count, model.kept, _refitted_count(model)
        # The others' mean lies this much further from the row than the mean of all.
        further = count / (count - 1)
        self.away = model.scaler.centred(inputs) * further
        self._weights = model.weights_of(range(refitted))
        leading = self.away @ self._weights
        self._beyond = self.away - leading @ self._weights.T
        length = np.linalg.norm(self._beyond, axis=1, keepdims=True)
        self._beyond /= np.where(length > 0, length, 1)
        own, rest = np.hstack([leading, length]), model.squares[refitted:]
        diagonal = np.diag([*model.squares[:refitted], np.average(rest, weights=rest / rest[0])])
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
