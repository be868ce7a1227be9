"""Partial least squares for a number, and PLS-DA for groups (Wold, Sjöström and Eriksson 2001).

It is fitted from cross-products, so that the true target and all its shuffles are fitted at once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import InputError
from engine.core.parameters import IntegerParameter, Values
from engine.core.progress import Progress, no_progress, portion
from engine.core.text import Text
from engine.stats.methods.base import (
    LIMIT,
    Embedding,
    Method,
    MethodModel,
    MethodResult,
    RunContext,
    not_in_comparison,
)
from engine.stats.pca.solver import signs
from engine.stats.validation.cross_products import JITTER, Sums, narrowed, times
from engine.stats.validation.data import ScaledRows, TrainingData
from engine.stats.validation.folds import FOLDS, Plan
from engine.stats.validation.predictor import fit_predictor
from engine.stats.validation.scoring import ONE_STANDARD_ERROR, Errors, Score, score_of
from engine.stats.validation.target import TARGET_KIND, Labels

PLS_COMPONENTS = IntegerParameter[int | None](
    "pls_components",
    Text("Components"),
    Text("How many components predict the target"),
    None,
    1,
    50,
    applies=not_in_comparison,
    spelling="--components",
)
PERMUTATIONS = IntegerParameter(
    "permutations",
    Text("Shuffles"),
    Text("How often the permutation test shuffles the target"),
    99,
    19,
    999,
    applies=not_in_comparison,
    step=20,
    advanced=True,
)
# Cross-validation tries no more components than this, unless the user sets more.
MOST_COMPONENTS = 15
# Shuffles are fitted this many at a time, which bounds the memory and the wait for a cancel.
BATCH = 100
# The cross-product of this many columns costs about as much as the passes for one component.
COLUMNS_PER_COMPONENT = 50
# A component with less than this share of the sum of squares is rounding error.
NULL_SHARE = 1e-14


@dataclass(frozen=True, eq=False)
class PlsComponents:
    """The components for b versions of the target. Scores are x @ rotationsᵀ. Null components are zero."""

    # Unit vectors, and what turns rows into scores: both (b, k, p).
    weights: Matrix
    rotations: Matrix
    # From scores back to the variables, (b, k, p), and on to the target's columns, (b, k, m).
    x_loadings: Matrix
    y_loadings: Matrix
    # The sums of squares of the scores: (b, k).
    sizes: Matrix


def components_of(
    xy: Matrix,
    times_xx: Callable[[Matrix], Matrix],
    x_total: float,
    y_totals: Vector,
    count: int,
    null_share: float = NULL_SHARE,
) -> PlsComponents:
    """Find what NIPALS converges to, as Dayal and MacGregor (1997) do.

    `xy` is (b, p, m), `times_xx` multiplies (b, p) by xᵀx, and the totals are sums of squares: all centred.
    """
    left = xy.mT.copy()
    versions, targets, width = left.shape
    weights, rotations, x_loadings = np.zeros((3, versions, count, width))
    y_loadings, sizes = np.zeros((versions, count, targets)), np.zeros((versions, count))
    for index in range(min(count, width)):
        squares, directions = np.linalg.eigh(left @ left.mT)
        real = squares[:, -1] > 1e-22 * x_total * y_totals
        lengths = np.sqrt(np.where(real, squares[:, -1], np.inf))
        weights[:, index] = weight = np.vecmat(directions[:, :, -1] / lengths[:, None], left)
        rotation = weight - np.vecmat(np.matvec(x_loadings[:, :index], weight), rotations[:, :index])
        spread = times_xx(rotation)
        size = np.vecdot(spread, rotation)
        real = size > null_share * x_total
        inverse = 1 / np.where(real, size, np.inf)[:, None]
        sizes[:, index], rotations[:, index] = size * real, rotation * real[:, None]
        x_loadings[:, index], y_loadings[:, index] = spread * inverse, np.matvec(left, rotation) * inverse
        for column in range(targets):
            left[:, column] -= y_loadings[:, index, column, None] * spread
    return PlsComponents(weights, rotations, x_loadings, y_loadings, sizes)


@dataclass(frozen=True, eq=False)
class PlsModel(MethodModel):
    """PLS components, of which the first `count` predict."""

    prefix = "PLS"

    count: int
    # Unit vectors, and what turns scaled rows into scores: both (p, k).
    weights: Matrix
    rotations: Matrix
    # From the scaled variables to the target's columns: (p, m).
    coefficients: Matrix
    # Each component's share of the variance of the variables, and of the target.
    explained: Vector
    target_explained: Vector

    def transform(self, x: ScaledRows) -> Matrix:
        return (self.rotations.T @ x.matrix.T).T

    def embed(self, x: ScaledRows, rows: Indices) -> Embedding:
        return Embedding(rows, self.transform(x), self.names(len(self.explained)), self.explained)

    @property
    def domain_components(self) -> int:
        return self.count

    @property
    def vip(self) -> Vector:
        """Variable importance in the projection. Its mean square is 1."""
        shares = self.target_explained[: self.count] / self.target_explained[: self.count].sum()
        # A constant is no variable, and must not raise the importance of the others.
        variables = np.count_nonzero(self.weights.any(axis=1))
        return np.asarray(np.sqrt(variables * np.square(self.weights[:, : self.count]) @ shares))


@dataclass(frozen=True, eq=False)
class PlsResult(MethodResult[PlsModel]):
    """A PLS model with its cross-validated error at each number of components, from 0."""

    errors: Errors | None


def fit(data: TrainingData, values: Values, progress: Progress) -> PlsModel:
    assert data.target
    x, y = data.x.matrix, data.y
    count = LIMIT.of(values) or PLS_COMPONENTS.of(values)
    if count is None:
        most = min(MOST_COMPONENTS, x.shape[1], len(x) - 1)
        count = int(_tuned(data, narrowed(x, x[:0])[0], data.labels[None], most, values, progress)[1][0])
    # A plot needs a second component even where the model does not.
    wanted, y = max(count, 2), y - y.mean(axis=0)
    xx = x.T @ x if x.shape[1] < min(len(x), COLUMNS_PER_COMPONENT * wanted) else None

    def times_xx(vectors: Matrix) -> Matrix:
        return (vectors @ x.T) @ x if xx is None else vectors @ xx

    x_total, y_total = float(np.linalg.norm(x)) ** 2, float(np.linalg.norm(y)) ** 2
    found = components_of((y.T @ x).T[None], times_xx, x_total, np.array([y_total]), wanted)
    real = found.sizes[0] > 0
    weights, rotations, x_loadings, y_loadings, sizes = (part[0, real] for part in vars(found).values())
    turns, count = signs(weights.T, data.recipe.sign_rule), min(count, len(sizes))
    loadings = y_loadings * (turns * (np.arange(len(sizes)) < count))[:, None]
    rotations = rotations.T * turns
    sums = Sums.of((rotations.T @ x.T).T, data.target, data.labels[None])
    return PlsModel(
        data.preparation,
        count,
        weights.T * turns,
        rotations,
        rotations @ loadings,
        sizes * np.square(x_loadings).sum(axis=1) / x_total,
        sizes * np.square(y_loadings).sum(axis=1) / y_total,
        predictor=fit_predictor(data.target, sums, loadings[None]),
    )


def run(context: RunContext) -> PlsResult:
    data, values, plan = context.data, context.values, context.plan
    fixed = min(PLS_COMPONENTS.of(values) or 0, _most_components(context.level_plan, values))

    def result(count: int, errors: Errors | None, score: Score | None = None) -> PlsResult:
        model = fit(data.training, {PLS_COMPONENTS.name: count}, no_progress)
        if not model.count:
            raise InputError(Text("No variable has any covariance with the target, so PLS has no component."))
        return PlsResult(data, model, model.embed(data.training.x, data.rows), errors, score=score)

    # The last curve stays on show meanwhile, since its line may be what is being dragged.
    context.publish(lambda: result(fixed or 2, data.peek("pls curve", plan.count)))
    curve, score = _cross_validate(plan, values, PERMUTATIONS.of(values), context.step(0.05, 0.95))
    if plan is not context.level_plan:
        curve = _cross_validate(context.level_plan, values, 0, context.step(0.95, 1))[0]
    data.cached("pls curve", plan.count, lambda: curve)
    chosen = 1 + int(Errors(curve.squares[:, 1:], curve.sizes).choice(ONE_STANDARD_ERROR.of(values)))
    return result(fixed or chosen, curve, score)


def _most_components(plan: Plan, values: Values) -> int:
    training = min(int(np.count_nonzero(plan.training_rows(index))) for index in range(plan.count))
    return min(max(MOST_COMPONENTS, PLS_COMPONENTS.of(values) or 0), len(plan.data.features), training - 1)


def _cross_validate(plan: Plan, values: Values, shuffles: int, progress: Progress) -> tuple[Errors, Score]:
    """Return the error with each number of components, and the score of `fit` and of its shuffles."""
    labels, most = plan.with_shuffles(shuffles), _most_components(plan, values)
    batches = [slice(start, start + BATCH) for start in range(0, len(labels), BATCH)]
    target, predicted, curves = plan.target, np.zeros_like(labels), []
    for fold, step in plan.folds(progress):
        train, test = narrowed(fold.training.x.matrix, fold.held_out.matrix)
        for done, batch in enumerate(batches):
            part = portion(step, done / len(batches), (done + 1) / len(batches))
            whole, counts = _tuned(fold.training, train, labels[batch, fold.train], most, values, part)
            fitted = _from_sums(whole, most)
            if not done:
                held = Sums.of(test, target, labels[batch, fold.test])
                curves.append(_errors(fitted, whole, held, test, target.weights)[0])
            kept = fitted.y_loadings * (np.arange(most) < counts[:, None])[:, :, None]
            predicted[batch, fold.test] = fit_predictor(target, whole, fitted.rotations.mT @ kept)(test)
    return Errors(np.array(curves), plan.cells), score_of(plan, labels, predicted)


def _tuned(
    data: TrainingData, x: Matrix, labels: Labels, most: int, values: Values, progress: Progress
) -> tuple[Sums, Indices]:
    """Return the sums of the training rows, and the number of components for each version of the labels."""
    assert data.target
    parts, errors = [], []
    for rows in data.inner:
        progress(0)
        parts.append(Sums.of(x[rows], data.target, labels[:, rows]))
    whole = sum(parts[1:], parts[0])
    if fixed := PLS_COMPONENTS.of(values):
        return whole, np.full(len(labels), fixed)
    for done, (held, rows) in enumerate(zip(parts, data.inner, strict=True)):
        progress(done / len(parts))
        rest = whole - held
        errors.append(_errors(_from_sums(rest, most), rest, held, x[rows], data.target.weights)[:, 1:])
    sizes = np.array([part.count for part in parts])
    return whole, 1 + Errors(np.array(errors), sizes).choice(ONE_STANDARD_ERROR.of(values))


def _from_sums(sums: Sums, count: int) -> PlsComponents:
    rows = sums.centred_on(sums)
    # Narrowed rows have a trace of variance in every direction, which is no component.
    null_share = JITTER if len(rows.xx) >= rows.count else NULL_SHARE
    # Where these rows are all alike, subtracting the others' sums can leave a little less than nothing.
    totals = np.trace(rows.xx).clip(0), rows.yy.sum(axis=1).clip(0)
    return components_of(rows.xy, lambda vectors: vectors @ rows.xx, *totals, count, null_share)


def _errors(fitted: PlsComponents, train: Sums, held: Sums, x: Matrix, weights: Vector) -> Matrix:
    """Return the sums of squared errors in the held-out rows `x`, with 0 to k components: (b, 1 + k)."""
    held, rotations, loadings = held.centred_on(train), fitted.rotations, fitted.y_loadings
    if len(x) < x.shape[1]:
        scores = times(rotations, (x - train.x / train.count).T)
        overlaps = scores @ scores.mT
    else:
        overlaps = times(rotations, held.xx) @ rotations.mT
    overlaps *= (loadings * weights) @ loadings.mT
    gains = ((rotations @ held.xy) * loadings * weights).sum(axis=2).cumsum(axis=1)
    sizes = overlaps.cumsum(axis=1).cumsum(axis=2).diagonal(axis1=1, axis2=2)
    total = held.yy @ weights
    return np.column_stack([total, total[:, None] - 2 * gains + sizes])


METHOD = Method(
    Text("PLS"),
    Text("Components that predict a number (PLS) or a group (PLS-DA)"),
    "extract",
    "needs",
    (
        PLS_COMPONENTS,
        TARGET_KIND,
        FOLDS,
        PERMUTATIONS,
        replace(
            ONE_STANDARD_ERROR, applies=lambda values: not (LIMIT.of(values) or PLS_COMPONENTS.of(values))
        ),
    ),
    fit,
    run,
    supervised=True,
)
