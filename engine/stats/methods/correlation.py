"""Keeping the variables that follow the target most closely, without those that repeat one already kept."""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.progress import Progress, portion
from engine.core.recipe import Recipe
from engine.core.text import Text, tr
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.export.script import Fit
from engine.present.export.sheets import Cells, Sheet, words
from engine.present.methods.script import selection_fit
from engine.stats.methods.outcome import Finding, Outcome, Reduced, Task
from engine.stats.methods.scaled import Scaled
from engine.stats.methods.selection import (
    as_mask,
    columns_of,
    nested_score,
    ranked,
    relevance,
    selection_outcome,
)
from engine.stats.validation.folds import Fold
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import Labels

# With a target, no more than this many are kept unless the user asks.
USUAL_MOST = 10
BLOCK = 256


def sift(x: Scaled, order: Indices, limit: float, most: int, progress: Progress) -> tuple[Indices, Vector]:
    """Go down the columns in order, keeping each whose |r| with all kept so far is within the limit.

    Return those kept, and each column's greatest |r| with one kept before it (NaN if it was not reached).
    """
    sizes = x.sizes
    order = order[sizes[order] > 0]
    kept: list[int] = []
    closest, units = np.full(len(sizes), np.nan), np.empty((min(most, len(order)), len(x.rows)))
    # Where few are wanted, the first few often supply them.
    for start, end in pairwise([0, *range(min(2 * most, BLOCK), len(order), BLOCK), len(order)]):
        progress(start / max(len(order), 1))
        block = order[start:end]
        columns = x.columns(block).T / sizes[block, None]
        nearest = np.abs(units[: len(kept)] @ columns.T).max(axis=0, initial=0)
        among = np.abs(columns @ columns.T)
        for slot, index in enumerate(block.tolist()):
            closest[index] = min(nearest[slot], 1)
            if closest[index] <= limit:
                units[len(kept)] = columns[slot]
                kept.append(index)
                nearest = np.maximum(nearest, among[slot])
                if len(kept) == most:
                    return np.array(kept), closest
    return np.array(kept, np.int64), closest


def _select(task: Task, x: Scaled, labels: Labels, most: int, progress: Progress) -> Indices:
    order = ranked(relevance(x, task.target, labels))
    return sift(x, order, task.settings.correlation_limit, most, progress)[0]


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    return columns_of(task, fold, _select(task, fold.scaled, labels, task.settings.components, task.progress))


def run(task: Task) -> Outcome:
    study, target, limit = task.study, task.study.target, task.settings.correlation_limit
    most = task.settings.keep or (USUAL_MOST if target else len(study.features))
    closeness = (
        relevance(study.lazily_scaled, target, target.labels) if target else np.zeros(len(study.features))
    )
    order = ranked(closeness)
    kept, closest = sift(
        study.lazily_scaled, order, limit, most, portion(task.progress, 0, 0.3 if target else 1)
    )
    columns: list[tuple[Text | str, Vector]] = [(Text("With one kept"), closest)]
    cells: list[tuple[str, Cells]] = [("variable", words(study.features)), ("closest_kept", closest)]
    tip = Text("The |r| of each variable with the closest one kept before it. Past the limit, it is dropped.")
    if target:
        columns.insert(0, (Text("With the target"), closeness))
        cells.append(("with_target", closeness))
        tip = Text(
            "Variables are ranked by |r| with the target (for groups, the correlation ratio). "
            "One whose |r| with a variable kept before it passes the limit is dropped."
        )
    chosen = as_mask(study, kept)
    bars = BarChart(
        study.features,
        np.r_[kept, order[~chosen[order]]],
        list(starmap(BarColumn, columns)),
        chosen,
        title=Text("Correlations"),
        tip=tip,
    )
    repeats = f"{np.count_nonzero(closest > limit):,}"
    dropped = Finding(Text("Dropped as repeats"), repeats, Text("|r| above {limit:g}", limit=limit))

    def outcome(score: Score | None) -> Outcome:
        parameters = {"correlation_limit": limit, "keep": most}
        return selection_outcome(
            task, kept, score, [bars], [dropped], parameters=parameters, sheets=[Sheet("ranking", cells)]
        )

    if target is None:
        return outcome(None)
    task.publish(lambda: outcome(None))
    return outcome(
        nested_score(
            task,
            lambda fold, labels, step: _select(task, fold.scaled, labels, most, step),
            portion(task.progress, 0.3, 1),
        )
    )


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    yield tr(
        "Variables were taken in order (of their correlation with the target, if there was one), "
        "and dropped if |r| with one already kept was above {limit:g}.",
        limit=recipe.method.correlation_limit,
    )


def script(outcome: Outcome, recipe: Recipe) -> Fit:
    known, target = outcome.parameters, outcome.study.target
    lines = ["units = scaled.loc[:, values.nunique() > 1]", "units = units / np.linalg.norm(units, axis=0)"]
    if target and target.groups:
        lines += [
            "groups = units.groupby(target)",
            "closeness = np.sqrt((groups.sum() * groups.mean()).sum())  # the correlation ratio",
        ]
    elif target:
        lines.append("closeness = units.corrwith(target.astype(float)).abs()")
    lines += [
        "selected = []",
        f"for name in {'ranked(closeness)' if target else 'units'}:",
        f"    if len(selected) == {known['keep']}:",
        "        break",
        "    correlations = (units[name] @ units[selected]).abs().clip(upper=1)",
        f"    if (correlations <= {known['correlation_limit']}).all():",
        "        selected.append(name)",
    ]
    return selection_fit("Selection by correlation", outcome, recipe, lines, ranks=target is not None)
