"""Keeping the variables that vary most."""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Vector
from engine.core.notices import Notice, Remedy
from engine.core.recipe import Recipe
from engine.core.text import Text, tr
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.export.script import Fit
from engine.present.export.sheets import Sheet, words
from engine.present.methods.script import selection_fit
from engine.stats.methods.outcome import Outcome, Reduced, Task
from engine.stats.methods.scaled import Scaled
from engine.stats.methods.selection import as_mask, columns_of, nested_score, ranked, selection_outcome
from engine.stats.validation.folds import Fold
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import Labels

USUAL_MOST = 10


def _variances(task: Task, x: Scaled) -> Vector:
    """Those of the scaled columns or, where z-scores have made them all 1, those from before."""
    recipe = task.study.recipe
    variances = x.sizes**2 / (len(x.rows) - recipe.ddof)
    return np.asarray(variances * x.scaler.spread**2 if recipe.scaling == "zscore" else variances)


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    return columns_of(task, fold, ranked(_variances(task, fold.scaled))[: task.settings.components])


def run(task: Task) -> Outcome:
    study = task.study
    variances = _variances(task, study.lazily_scaled)
    wanted = task.settings.keep or min(USUAL_MOST, (len(variances) + 1) // 2)
    count = min(wanted, int(np.count_nonzero(variances)))
    order, notices, heading = ranked(variances), [], Text("Variance")
    if study.recipe.scaling == "zscore":
        why = Text(
            "z-scoring makes every variance 1, so a ranking after it is meaningless. "
            "This one depends on the units, and is fair only if the variables share one."
        )
        remedy = Remedy(Text("Centre only"), recipe={"scaling": "center"})
        notices, heading = (
            [Notice(Text("Ranked before scaling"), why, remedy)],
            Text("Variance before scaling"),
        )
    tip = Text("A variable that hardly varies can say little; one that varies much may still be noise.")
    bars = BarChart(
        study.features,
        order,
        [BarColumn(heading, variances)],
        as_mask(study, order[:count]),
        title=Text("Ranking"),
        tip=tip,
    )

    def outcome(score: Score | None) -> Outcome:
        return selection_outcome(
            task,
            order[:count],
            score,
            [bars],
            notices=notices,
            parameters={"keep": count},
            numbers={"variances": variances},
            sheets=[Sheet("ranking", [("variable", words(study.features)), ("variance", variances)])],
        )

    if study.target is None:
        return outcome(None)
    task.publish(lambda: outcome(None))
    return outcome(
        nested_score(task, lambda fold, *_: ranked(_variances(task, fold.scaled))[:count], task.progress)
    )


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    yield tr("Variables were ranked by their variance.")


def script(outcome: Outcome, recipe: Recipe) -> Fit:
    lines = [f"selected = ranked(scaled.var())[:{outcome.parameters['keep']}]"]
    if recipe.scaling == "zscore":
        lines = [
            "# Z-scores all have the variance 1, so the ranking is of the values before scaling.",
            lines[0].replace("scaled", "values"),
        ]
    return selection_fit("Selection by variance", outcome, recipe, lines, ranks=True)
