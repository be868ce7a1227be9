"""Every method on the same folds, with the same predictor, beside shuffles of the target."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.core.notices import InputError, Notice
from engine.core.progress import portion
from engine.core.recipe import Recipe
from engine.core.text import Plural, Text, tr
from engine.present.charts.chart import Chart
from engine.present.export.sheets import Sheet, words
from engine.present.methods.charts import ComparisonChart, Embedding, Entry
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Finding, Outcome, Reduced, Task, plain_accuracy, verdict
from engine.stats.methods.selection import pca_of
from engine.stats.pca.model import component_name
from engine.stats.validation.folds import Fold
from engine.stats.validation.predictor import ridge_predict
from engine.stats.validation.scoring import score_of
from engine.stats.validation.target import Labels

EVERYTHING = "all"


@dataclass(eq=False)
class Contestant:
    key: str
    title: Text
    reduce: Callable[[Task, Fold, Labels], Reduced]
    supervised: bool
    predicted: Labels
    # Its standing after the folds that it has done.
    entry: Entry | None = None


def _everything(task: Task, fold: Fold, labels: Labels) -> Reduced:
    return Reduced(fold.x_train, fold.x_test, ())


def _pca(task: Task, fold: Fold, labels: Labels) -> Reduced:
    train, test = fold.x_train, fold.x_test
    weights = pca_of(train, task.settings.components, task.study.recipe)[1]
    return Reduced(train @ weights, test @ weights, [*map(component_name, range(weights.shape[1]))])


def run(task: Task) -> Outcome:
    plan = task.plan
    labels = plan.with_shuffles(task.settings.controls)
    # PCA goes first, so that a picture comes soon.
    entrants = [("pca", Text("PCA"), _pca, False), (EVERYTHING, Text("All variables"), _everything, False)]
    entrants += [
        (key, method.title, method.module.reduce, method.supervised)
        for key, method in METHODS.items()
        if method.family != "compare"
    ]
    field = [Contestant(*entrant, np.zeros_like(labels)) for entrant in entrants]
    notices = list(plan.notices)
    for fold, step in plan.folds(task.progress):
        # Several methods start from these, so they go on the clock of none.
        _ = fold.x_train, fold.x_test
        for slot, contestant in enumerate(list(field)):
            part = portion(step, slot / len(entrants), (slot + 1) / len(entrants))
            try:
                _take_turn(replace(task, progress=part), contestant, fold, labels)
            except InputError as error:
                field.remove(contestant)
                notices.append(Notice(Text("{method} is left out", method=contestant.title), error.message))
            if plan.count <= 20 or contestant is field[-1]:
                task.publish(lambda: _outcome(task, field, notices))
    return _outcome(task, field, notices)


def _take_turn(task: Task, contestant: Contestant, fold: Fold, labels: Labels) -> None:
    """A method that never sees the labels is fitted once; any other, again for each shuffle."""
    plan, known, before = task.plan, labels[:, fold.train], contestant.entry
    folds, seconds = (len(before.score.by_fold), before.seconds) if before else (0, 0.0)
    embedding = before.embedding if before else None
    batches = [slice(row, row + 1) for row in range(len(labels))] if contestant.supervised else [slice(None)]
    for done, batch in enumerate(batches):
        task.progress(done / len(batches))
        started = time.perf_counter()
        step = portion(task.progress, done / len(batches), (done + 1) / len(batches))
        reduced = contestant.reduce(replace(task, progress=step), fold, known[done])
        contestant.predicted[batch, fold.test] = ridge_predict(
            plan.target, known[batch], reduced.train, reduced.test
        )
        if not done:
            seconds += time.perf_counter() - started
            if not folds and reduced.titles:
                embedding = _embedding(task, fold, reduced)
    held_out = plan.fold_of[plan.training_rows(0) | (plan.fold_of == 0)] == 0
    score = score_of(plan, labels, contestant.predicted, folds + 1)
    contestant.entry = Entry(contestant.key, contestant.title, score, seconds, embedding, held_out)


def _embedding(task: Task, fold: Fold, reduced: Reduced) -> Embedding:
    titles = reduced.titles[:2]
    scores = np.empty((len(task.plan.rows), len(titles)), order="F")
    rows = np.union1d(fold.train, fold.test)
    scores[fold.train], scores[fold.test] = reduced.train[:, :2], reduced.test[:, :2]
    return Embedding(
        task.study.rows[task.plan.rows[rows]], scores[rows], [*map(str, titles)], titles, equal_aspect=False
    )


def _outcome(task: Task, field: list[Contestant], notices: list[Notice]) -> Outcome:
    plan, count = task.plan, task.settings.components
    entries = [contestant.entry for contestant in field if contestant.entry]
    done = min(len(each.entry.score.by_fold) if each.entry else 0 for each in field)
    if done == plan.count:
        entries.sort(key=lambda entry: -entry.score.value)
    tip = Text(
        "Large dot: the score over all the folds. Small dots: each fold. "
        "Grey crosses: the same method on shuffles of the target. Upright stroke: guessing."
    )
    picture = Chart(
        title=Text("Embeddings"),
        tip=Text("Each method's first two dimensions, as it was fitted in the first fold."),
    )
    scores = [entry.score for entry in entries]
    columns = {
        "cv_score": [score.plain.value for score in scores],
        "cv_spread": [score.plain.spread for score in scores],
        "shuffled_score": [score.plain.shuffled_mean for score in scores],
        "beats_chance": [score.beats_chance for score in scores],
        "seconds": [entry.seconds for entry in entries],
    }
    if plan.target.groups:
        columns["balanced_accuracy"] = [score.value for score in scores]
    keys = [entry.key for entry in entries]
    rows = [
        dict(zip(["method", *columns], row, strict=True)) for row in zip(keys, *columns.values(), strict=True)
    ]
    cells = [(name, np.array(values, float)) for name, values in columns.items()]
    return Outcome(
        task.study,
        picture,
        None,
        _findings(entries, count)
        if done == plan.count
        else [
            Finding(
                Text("Folds done"),
                Text("{n:,} of {all:,}", n=done, all=plan.count),
                Text("The scores are provisional"),
            )
        ],
        [ComparisonChart(entries, title=scores[0].title, tip=tip)],
        list(notices),
        entries=entries,
        parameters={"components": count, "folds": plan.count, "shuffles": task.settings.controls},
        numbers={"comparison": rows},
        sheets=[Sheet("comparison", [("method", words(keys)), *cells])],
        conventions=[
            Text(
                "Every method feeds one predictor: ridge regression, then for groups a linear discriminant."
            ),
            Text("The embeddings are those of the first fold's fits."),
        ],
    )


def _findings(entries: list[Entry], count: int) -> list[Finding]:
    whole = next(entry.score for entry in entries if entry.key == EVERYTHING)
    best, *others = [entry for entry in entries if entry.key != EVERYTHING]
    winners = sum(entry.score.beats_chance for entry in entries)
    margin = best.score.spread / np.sqrt(len(best.score.by_fold))
    close = sum(entry.score.value >= best.score.value - margin for entry in others)
    remark: Text = Plural("{n} other within error", "{n} others within error", close)
    if not close:
        remark = Text("Clear of the others")
    return [
        Finding(
            Plural("Best with {n} dimension", "Best with {n} dimensions", count),
            Text("{method}: {score}", method=best.title, score=whole.written(best.score.value)),
            remark if best.score.beats_chance else verdict(best.score),
            Text(
                "Scores within one standard error of it are as good. "
                "The best of several is partly luck, so expect a little less of it on new rows."
            ),
            not best.score.beats_chance,
            plain_accuracy(best.score),
        ),
        Finding(
            Text("All variables"),
            whole.written(whole.value),
            verdict(whole),
            "",
            not whole.beats_chance,
            plain_accuracy(whole),
        ),
        Finding(
            Text("Better than chance"),
            Text("{n:,} of {all:,}", n=winners, all=len(entries)),
            Text("Guessing scores {chance}", chance=whole.written(whole.chance)),
            Text("A method must beat guessing by more than luck allows, and also its own shuffled targets."),
        ),
    ]


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    yield tr(
        "Each method reduced the variables to at most {n}, on the same folds.", n=recipe.method.components
    )
