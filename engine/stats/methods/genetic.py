"""Selecting variables by a genetic search."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.notices import Notice
from engine.core.progress import Progress, portion
from engine.core.recipe import Recipe
from engine.core.text import Text, tr
from engine.present.charts.lines import LineChart, Scale, Series
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.export.script import Fit, assignment
from engine.present.export.sheets import Sheet, guarded, words
from engine.present.methods.script import selection_fit
from engine.stats.methods.evolution import evolve
from engine.stats.methods.outcome import Finding, Outcome, Reduced, Task, prediction_chart
from engine.stats.methods.selection import as_mask, columns_of, nested_score, selection_outcome
from engine.stats.methods.settings import MethodSettings
from engine.stats.validation.folds import Fold
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import Labels

LARGEST_SUBSET = 20
# While the search runs, its picture is drawn from this many rows.
LIVE_ROWS = 3000


def _largest(fold: Fold) -> int:
    """Least squares needs several rows for each variable."""
    return max(1, min(LARGEST_SUBSET, len(fold.train) // 4))


def _search(
    task: Task, settings: MethodSettings, fold: Fold, labels: Labels, most: int, progress: Progress
) -> Indices:
    for done, generation in enumerate(evolve(fold, task.plan.target, labels, settings, most, task.seed)):
        progress(done / settings.generations)
        best = generation.best
    return best


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    """The limit of k variables takes the place of the size penalty."""
    settings = task.settings.changed(size_penalty=0)
    return columns_of(task, fold, _search(task, settings, fold, labels, settings.components, task.progress))


def run(task: Task) -> Outcome:
    plan, settings = task.level_plan, task.settings
    first = portion(task.progress, 0, 1 / (plan.count + 1))
    whole = plan.fold(plan.count, portion(first, 0, 0))
    history: list[tuple[float, float]] = []
    picked = np.zeros(len(task.study.features))
    for generation in evolve(
        whole, plan.target, plan.labels[whole.train], settings, _largest(whole), task.seed
    ):
        first(len(history) / settings.generations)
        history.append((generation.best_fitness, generation.mean_fitness))
        picked = picked + generation.shares
        so_far = partial(_outcome, task, generation.best, list(history), picked / len(history))
        task.publish(partial(so_far, None, LIVE_ROWS))
    task.publish(lambda: so_far(None, None))

    def select(fold: Fold, labels: Labels, step: Progress) -> Indices:
        return _search(task, settings, fold, labels, _largest(fold), step)

    return so_far(nested_score(task, select, portion(task.progress, 1 / (plan.count + 1), 1)), None)


def _outcome(
    task: Task,
    best: Indices,
    history: list[tuple[float, float]],
    picked: Vector,
    score: Score | None,
    most_rows: int | None,
) -> Outcome:
    study, settings = task.study, task.settings
    generations, (top, mean) = np.arange(1.0, len(history) + 1), np.array(history).T
    progress = LineChart(
        Scale(Text("Generation"), "count"),
        Scale(Text("Fitness (not a score)")),
        [Series(generations, top, Text("Best")), Series(generations, mean, Text("Mean"), 1)],
        title=Text("Fitness"),
        tip=Text(
            "Cross-validated R² less the size penalty. The search is tuned to it, so it rises even on noise: "
            "only the held-out score says how good the subset is."
        ),
    )
    chosen = as_mask(study, best)
    order = np.lexsort((-picked, ~chosen))
    tip = Text("The share of all the subsets bred so far that hold each variable.")
    bars = BarChart(
        study.features,
        order,
        [BarColumn(Text("Picked"), picked, spec=".0%")],
        chosen,
        title=Text("How often picked"),
        tip=tip,
    )
    notices = []
    if score and not (score.beats_chance or score.obstacle):
        why = Text(
            "a search always returns a subset, but on new rows this search does no better than chance."
        )
        notices.append(Notice(Text("Do not trust this selection"), why))
    limit = Text("of at most {n}; seed {seed}", n=settings.generations, seed=task.seed)
    return selection_outcome(
        task,
        order[: len(best)],
        score,
        [progress, prediction_chart(task.target, score), bars],
        [Finding(Text("Generations"), str(len(history)), limit)],
        most_rows,
        notices=notices,
        parameters={
            "population": settings.population,
            "generations": len(history),
            "size_penalty": settings.size_penalty,
        },
        numbers={"picked": picked},
        ending={"generations": len(history)} if most_rows else {},
        sheets=[Sheet("ranking", [("variable", words(study.features)), ("picked", picked)])],
    )


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    settings = recipe.method
    yield tr(
        "Variables were selected by a genetic search (population {population}, generations "
        "{generations}) for the cross-validated R² of least squares, less {cost:g} a variable.",
        population=settings.population,
        generations=outcome.parameters["generations"],
        cost=settings.size_penalty,
    )


def script(outcome: Outcome, recipe: Recipe) -> Fit:
    assert outcome.selected is not None
    lines = [
        f"# The search is not redone here: this is the subset that Eigenlab found (seed {recipe.seed}).",
        assignment("selected", [guarded(outcome.study.features[index]) for index in outcome.selected]),
    ]
    return selection_fit("The subset from a genetic search", outcome, recipe, lines)
