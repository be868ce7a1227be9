"""What a method did, in sentences fit for the methods section of a paper."""

from collections.abc import Iterator

from engine.core.recipe import Recipe
from engine.core.text import shorten, tr
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Outcome
from engine.stats.validation.folds import INNER_FOLDS


def procedure(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    target, settings = outcome.study.target, recipe.method
    if target:
        name = shorten(target.name, 60)
        yield (
            tr("The target was {name}, in {n} groups; it was never imputed.", name=name, n=len(target.groups))
            if target.groups
            else tr("The target was the number {name}; it was never imputed.", name=name)
        )
    yield from METHODS[settings.name].module.describe(outcome, recipe)
    if outcome.selected is not None:
        yield tr("The number of variables selected was {n:,}.", n=len(outcome.selected))
    score = outcome.entries[0].score if outcome.entries else outcome.score
    if score is None:
        return
    yield tr(
        "Scores are from {n}-fold cross-validation on {rows:,} observations, with imputation, scaling, "
        "selection and any tuning (on {inner} inner folds) repeated within each fold.",
        n=len(score.by_fold),
        rows=len(score.rows),
        inner=INNER_FOLDS,
    )
    if score.forward:
        yield tr("Each fold was a stretch of time, predicted from the observations before it.")
    elif not score.dependence.independent:
        yield tr("Replicates shared a fold, and were permuted together.")
    if score.accuracy:
        yield tr("Groups were given equal priors, and judged by balanced accuracy.")
    if len(score.shuffled):
        yield tr(
            "As a control, all of it was repeated on permutations of the target ({n}).", n=len(score.shuffled)
        )
    elif settings.name != "lasso" and METHODS[settings.name].family == "select":
        yield tr("Predictions were by ridge regression, followed for groups by a linear discriminant.")
