"""Odd rows: far from the centre within the kept components (T²), or far from those components (Q)."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel
from engine.core.notices import InputError
from engine.core.progress import Progress, portion, unwatched
from engine.core.recipe import Recipe, RowSet
from engine.core.reshaping import with_rows
from engine.core.text import Text
from engine.stats.pca.analysis import analyse, apply
from engine.stats.pca.held_out import FEWEST_ROWS, can_hold_out, held_out, parts_of
from engine.stats.pca.limits import Limit, cube_root_moments, fitted_limit, q_limit, score_variances, t2_limit
from engine.stats.pca.model import Model
from engine.stats.pca.result import Result
from engine.stats.prepare.filling import simulate_rows

# With this many rows for each variable, a new row lies hardly further from the model than a fitted one.
AMPLE_ROWS = 25
# Cross-validation for the limits of new rows stops at this many rows, or this many refitted cells.
FOLDS, ENOUGH_ROWS, MOST_REFITTED_CELLS = 10, 1000, 8_000_000
# Rows with gaps are compared with this many simulated rows, within this many cells, for each number of gaps.
SIMULATED_ROWS, FEWEST_SIMULATED_ROWS, SIMULATED_CELLS, GAP_CLASSES = 2000, 40, 100_000, 20

# Every view asks for the same distances, at any level.
_known = WeakKeyDictionary[Result, Matrix]()
_cross_validated = WeakKeyDictionary[Result, Matrix]()


@dataclass(frozen=True, eq=False)
class Distances:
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


def is_judged_held_out(model: Model) -> bool:
    return model.count <= len(model.features) and can_hold_out(model)


def is_textbook(result: Result) -> bool:
    """Whether the fitted rows are judged by their plain T² and Q, against the theoretical limits."""
    return not (is_judged_held_out(result.model) or _is_filled(result))


def _is_filled(result: Result) -> bool:
    return result.gaps is not None and result.model.count >= FEWEST_ROWS


def method(result: Result) -> list[Text]:
    """What a reader has to know of how the fitted rows were measured."""
    alone = Text("With so few rows for the variables, each is measured on the model of the others.")
    filled = Text("The distances of rows with filled cells are put on the scale of complete rows.")
    return [alone] * is_judged_held_out(result.model) + [filled] * _is_filled(result)


def distances(result: Result, level: float, progress: Progress = unwatched) -> Distances:
    """Judge the fitted rows. Where theory gives no limits, they are fitted to the rows' own distances."""
    model = result.model
    if is_textbook(result):
        return fitted_distances(result, level, progress)
    t2, q = _judged(result, result, progress)
    if model.kept == model.rank:
        return Distances(t2, None, fitted_limit(t2, level), None)
    return Distances(t2, q, fitted_limit(t2, level), fitted_limit(q, level))


def fitted_distances(result: Result, level: float, progress: Progress = unwatched) -> Distances:
    """Return the textbook values, on the model that these rows helped to fit."""
    model = result.model
    t2, q = _measured(model, result.inputs, progress)
    limits = t2_limit(model.count, model.kept, level), q_limit(model, level)
    return Distances(t2, q if model.kept < model.rank else None, *limits)


def new_distances(
    result: Result, recipe: Recipe, placed: Result, level: float, progress: Progress = unwatched
) -> Distances:
    """Judge rows that were not used to fit the result's model."""
    model, limits = result.model, new_limits(result, recipe, level, portion(progress, 0, 0.6))
    t2, q = _judged(result, placed, portion(progress, 0.6, 1))
    return Distances(t2, q if model.kept < model.rank else None, *limits)


def new_limits(
    result: Result, recipe: Recipe, level: float, progress: Progress = unwatched
) -> tuple[Limit | None, Limit | None]:
    """Return the limits of T² and Q for rows that were not used in the fit."""
    model = result.model
    t2, q = t2_limit(model.count, model.kept, level, new=True), q_limit(model, level)
    if model.count >= AMPLE_ROWS * len(model.features) and not _is_filled(result):
        return t2, q
    if model.count >= FEWEST_ROWS and result not in _cross_validated:
        _cross_validated[result] = _cross_validate(result, recipe, progress)
    if (found := _cross_validated.get(result)) is None or found.shape[1] < FEWEST_ROWS:
        return t2, q
    return t2 if is_textbook(result) else fitted_limit(found[0], level), q and fitted_limit(found[1], level)


def _judged(result: Result, placed: Result, progress: Progress) -> Matrix:
    """Return the T² and Q that are held against the limits: (2, n). `placed` may be the fit itself."""
    if placed not in _known:
        step, alone = portion(progress, 0, 0.5), placed is result and is_judged_held_out(result.model)
        found = held_out(result, step)[::2] if alone else _measured(placed.model, placed.inputs, step)
        _known[placed] = _as_if_complete(found, placed, result, portion(progress, 0.5, 1))
    return _known[placed]


def _cross_validate(result: Result, recipe: Recipe, progress: Progress) -> Matrix:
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
            placed = apply(analyse(table, own, step).model, with_rows(table, rows))
            if placed.model.kept == model.kept:
                found[:, fold[placed.rows]] = _measured(placed.model, placed.inputs)
    return _as_if_complete(found, result, result, portion(progress, 1, 1))[:, ~np.isnan(found[0])]


def _as_if_complete(found: Matrix, placed: Result, result: Result, progress: Progress) -> Matrix:
    """Turn the T² and Q of rows with gaps into those of equally unusual complete rows: (2, n) -> (2, n).

    Filling changes both distributions, by how much is missing: Nelson, MacGregor and Taylor (2006),
    Chemometrics and Intelligent Laboratory Systems 80. A parametric bootstrap (Efron and Tibshirani, 1993)
    measures that: simulated rows are measured complete, then with the same gaps, filled. A scaled χ² is
    fitted to each, and their quantiles are matched.
    """
    model, counts, found = placed.model, placed.gap_counts, found.copy()
    if placed.gaps is None or model.filler is None or model.count < FEWEST_ROWS:
        return found
    random = np.random.default_rng(0)
    size = int(np.clip(SIMULATED_CELLS // len(model.features), FEWEST_SIMULATED_ROWS, SIMULATED_ROWS))
    complete = simulate_rows(result.values, result.gaps, model.filler, size, random)

    mean, deviation = cube_root_moments(_measured(model, model.transform(complete)))
    # The first class is the complete rows. A narrow table has one for each number of gaps.
    classes = np.digitize(counts, np.linspace(counts[counts > 0].min(), counts.max() + 1, GAP_CLASSES + 1))
    for number in np.flatnonzero(np.bincount(classes)[1:]) + 1:
        progress(number / GAP_CLASSES)
        rows = np.flatnonzero(classes == number)
        holed = np.where(placed.gaps[random.choice(rows, size)], np.nan, complete)
        own_mean, own_deviation = cube_root_moments(
            _measured(model, model.transform(model.filler.fill(holed)))
        )
        slope = deviation / np.where(own_deviation > 0, own_deviation, np.inf)
        found[:, rows] = (mean + slope * (np.cbrt(found[:, rows]) - own_mean)).clip(0) ** 3
    return found


def _parts(model: Model, inputs: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Return the centred rows, their scores, and what the scores leave out: (n, p), (n, k), (n, p)."""
    weights = np.ascontiguousarray(model.weights_of(range(model.kept)))
    centred = model.scaler.centred(inputs)
    scores = centred @ weights
    # Subtracting squared norms instead would cancel for rows that lie close to the model.
    return centred, scores, centred - (weights @ scores.T).T


def _measured(model: Model, inputs: Matrix, progress: Progress = unwatched) -> Matrix:
    """Return the plain T² and Q of each row: (n, p) -> (2, n)."""
    found = np.empty((2, len(inputs)))
    precision = 1 / score_variances(model)[: model.kept]

    def measure(rows: slice) -> None:
        _, scores, residual = _parts(model, inputs[rows])
        found[:, rows] = np.square(scores) @ precision, np.einsum("ij,ij->i", residual, residual)

    in_parallel(measure, blocks(len(inputs), len(model.features), at_least=32), progress)
    return found


def contributions(
    result: Result, placed: Result, rows: Indices, progress: Progress = unwatched
) -> tuple[Vector, Vector]:
    """Split the mean T² and the mean Q of some of the placed rows among the variables: two of (p,)."""
    model = placed.model
    back = (model.weights_of(range(model.kept)) / score_variances(model)[: model.kept]).T

    def split(part: slice) -> Matrix:
        inputs = placed.inputs[rows[part]]
        if placed is result and is_judged_held_out(model):
            return np.array([parts.sum(axis=0) for parts in parts_of(model, inputs)])
        centred, scores, residual = _parts(model, inputs)
        return np.array([(centred * (scores @ back)).sum(axis=0), np.square(residual).sum(axis=0)])

    sums = in_parallel(split, blocks(len(rows), len(model.features), at_least=32), progress)
    parts = np.sum(sums, axis=0) / len(rows)
    if placed.gap_counts[rows].any():
        totals = parts.sum(axis=1)
        parts *= (_judged(result, placed, unwatched)[:, rows].mean(axis=1) / np.where(totals, totals, 1))[
            :, None
        ]
    return parts[0], parts[1]
