"""Every method on the same folds, with the same predictor, beside shuffles of the target."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Mask, Matrix
from engine.core.notices import InputError, Notice
from engine.core.parameters import IntegerParameter, Values
from engine.core.progress import Progress, portion
from engine.core.text import Text
from engine.stats.methods.base import (
    DIMENSIONS,
    LIMIT,
    Embedding,
    Method,
    MethodModel,
    MethodResult,
    RunContext,
)
from engine.stats.methods.registry import all_methods
from engine.stats.methods.selection import (
    pca_of,
)
from engine.stats.validation.cross_products import narrowed
from engine.stats.validation.data import ScaledRows, TrainingData
from engine.stats.validation.folds import FOLDS, Fold, Plan
from engine.stats.validation.predictor import fit_ridge
from engine.stats.validation.scoring import Score, score_of
from engine.stats.validation.target import TARGET_KIND, Labels

CONTROLS = IntegerParameter(
    "controls",
    Text("Shuffles"),
    Text("How many shuffled targets every method is also given"),
    5,
    1,
    99,
    advanced=True,
)
# The key of the baseline that reduces nothing.
ALL_VARIABLES = "all"
# With more folds than this, a partial result is published for each fold and not for each method in it.
MOST_DETAILED_FOLDS = 20


@dataclass(frozen=True, eq=False)
class ComparisonEntry:
    """One method's score over the folds that it has done."""

    key: str
    title: Text
    score: Score
    seconds: float
    # From the fit of the first fold, and which of its rows that fit had not seen.
    embedding: Embedding | None
    held_out: Mask


@dataclass(frozen=True, eq=False)
class ComparisonResult(MethodResult[None]):
    """The entries of a comparison, best first once `done` of the `folds` are all. It has no final model."""

    entries: Sequence[ComparisonEntry]
    done: int
    folds: int


@dataclass(frozen=True, eq=False)
class _Linear(MethodModel):
    """Principal components or, without weights, the variables themselves."""

    prefix = "PC"

    weights: Matrix | None

    def transform(self, x: ScaledRows) -> Matrix:
        return x.matrix if self.weights is None else x.matrix @ self.weights


def _fit_pca(data: TrainingData, values: Values, progress: Progress) -> _Linear:
    return _Linear(data.preparation, pca_of(data.x.matrix, DIMENSIONS.of(values), data.recipe)[1])


def candidates() -> dict[str, Method]:
    """Return what is compared. PCA goes first, so that a picture comes soon."""
    pca = replace(METHOD, title=Text("PCA"), fit=_fit_pca)
    everything = replace(
        pca, title=Text("All variables"), fit=lambda data, *_: _Linear(data.preparation, None)
    )
    return {"pca": pca, ALL_VARIABLES: everything} | {
        key: each for key, each in all_methods().items() if each.fit
    }


def run(context: RunContext) -> ComparisonResult:
    plan, methods = context.plan, candidates()
    labels = plan.with_shuffles(CONTROLS.of(context.values))
    values = {**context.values, LIMIT.name: DIMENSIONS.of(context.values)}
    predictions = {key: np.zeros_like(labels) for key in methods}
    entries: dict[str, ComparisonEntry] = {}
    notices: list[Notice] = []

    def result() -> ComparisonResult:
        done = min(len(entries[key].score.by_fold) if key in entries else 0 for key in methods)
        listed = [entries[key] for key in methods if key in entries]
        if done == plan.count:
            # Scores that differ only by rounding keep their order.
            listed.sort(key=lambda entry: -round(entry.score.value, 12))
        best = max((entry.score for entry in listed), key=lambda score: (score.beats_chance, score.value))
        return ComparisonResult(
            context.data, None, None, listed, done, plan.count, score=best, notices=list(notices)
        )

    for index, (fold, step) in enumerate(plan.folds(context.progress)):
        # Several methods start from these, so they go on the clock of none.
        _ = fold.training.x.matrix, fold.held_out.matrix
        for slot, (key, method) in enumerate(list(methods.items())):
            part = portion(step, slot / len(predictions), (slot + 1) / len(predictions))
            try:
                predictions[key][:, fold.test], seconds, embedding = _fit_fold(
                    key, method, plan, fold, labels, values, part
                )
            except InputError as error:
                del methods[key]
                notices.append(Notice(Text("{method} is left out", method=method.title), error.message))
                continue
            score = replace(score_of(plan, labels, predictions[key], index + 1), tests=len(predictions))
            if index:
                entries[key] = replace(entries[key], score=score, seconds=entries[key].seconds + seconds)
            else:
                held_out = np.isin(np.union1d(fold.train, fold.test), fold.test)
                entries[key] = ComparisonEntry(key, method.title, score, seconds, embedding(), held_out)
            if plan.count <= MOST_DETAILED_FOLDS or key == list(methods)[-1]:
                context.publish(result)
    return result()


def _fit_fold(
    key: str, method: Method, plan: Plan, fold: Fold, labels: Labels, values: Values, progress: Progress
) -> tuple[Labels, float, Callable[[], Embedding | None]]:
    """Return the fold's predictions for each version of the labels; for the true one, its time and picture.

    A method that never sees the labels is fitted once; any other, again for each shuffle.
    """
    assert method.fit
    known, predicted = labels[:, fold.train], labels[:, fold.test]
    count = None if key == ALL_VARIABLES else LIMIT.of(values)
    batches = [slice(row, row + 1) for row in range(len(labels))] if method.supervised else [slice(None)]
    # The true labels come last, so that what the loop leaves behind is theirs.
    for done, batch in enumerate(reversed(batches)):
        step = portion(progress, done / len(batches), (done + 1) / len(batches))
        step(0)
        started = time.perf_counter()
        model = method.fit(replace(fold.training, labels=known[batch][0]), values, step)
        train, test = (model.transform(x)[:, :count] for x in (fold.training.x, fold.held_out))
        mean = train.mean(axis=0)
        narrow_train, narrow_test = narrowed(train - mean, test - mean)
        predicted[batch] = fit_ridge(plan.target, known[batch], narrow_train)(narrow_test)

    def embedding() -> Embedding | None:
        rows, scores = np.r_[fold.train, fold.test], np.vstack([train[:, :2], test[:, :2]])
        order, names = rows.argsort(), model.names(scores.shape[1])
        return (
            Embedding(plan.data.rows[plan.rows[rows[order]]], scores[order], names)
            if count and names
            else None
        )

    return predicted, time.perf_counter() - started, embedding


METHOD = Method(
    Text("Compare"),
    Text("Score every method on the same folds, beside a shuffled target"),
    "compare",
    "needs",
    (DIMENSIONS, TARGET_KIND, FOLDS, CONTROLS),
    None,
    run,
)
