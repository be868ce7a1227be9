"""What a method did, in sentences fit for the methods section of a paper."""

from collections.abc import Iterator

from engine.methods.catalogue import METHODS
from engine.methods.folds import INNER_FOLDS
from engine.methods.outcome import Outcome
from engine.recipe import Recipe
from engine.text import number, shorten, tr


def procedure(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    target, settings = outcome.study.target, recipe.method
    if target:
        name = shorten(target.name, 60)
        yield (
            tr("The target was {name}, in {n} groups; it was never imputed.", name=name, n=len(target.groups))
            if target.groups
            else tr("The target was the number {name}; it was never imputed.", name=name)
        )
    yield from _fit(outcome, recipe)
    if {"pls": settings.pls_components, "lasso": settings.penalty}.get(settings.name, True) is None:
        yield (
            tr("That value was chosen by cross-validation, with the one-standard-error rule.")
            if settings.simplest
            else tr("That value was chosen by cross-validation, as the one with the least error.")
        )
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
    if len(score.shuffled):
        yield tr(
            "As a control, all of it was repeated on permutations of the target ({n}).", n=len(score.shuffled)
        )
    elif settings.name != "lasso" and METHODS[settings.name].family == "select":
        yield tr("Predictions were by ridge regression, followed for groups by a linear discriminant.")


def _fit(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    known, settings = outcome.parameters, recipe.method
    match settings.name:
        case "kernel-pca":
            formulas = {
                "rbf": "exp(−{gamma} |x − y|²)",
                "poly": "({gamma} x·y + {coef0:g})^{degree}",
                "sigmoid": "tanh({gamma} x·y + {coef0:g})",
            }
            formula = formulas[settings.kernel].format(**{**known, "gamma": number(known["gamma"])})
            yield (
                tr("Kernel PCA used the kernel {formula} on the centred variables.", formula=formula)
                if settings.centre
                else tr("Kernel PCA used the kernel {formula}, with the means left in.", formula=formula)
            )
            if known["nystrom"]:
                yield tr(
                    "It was fitted to {fitted_rows:,} observations by the Nyström approximation, "
                    "with {landmarks} landmarks.",
                    fitted_rows=known["fitted_rows"],
                    landmarks=known["landmarks"],
                )
        case "pls":
            yield tr("The number of partial least squares components was {n}.", n=known["components"])
        case "autoencoder":
            yield tr(
                "An auto-encoder with {units} units in layers of {layers} was trained by Adam for {rounds:,} "
                "rounds on {training:,} observations; {held:,} others, which also took no part in the "
                "imputation or the scaling, measured its error.",
                units=settings.units,
                layers="–".join(map(str, [known["inputs"], *known["hidden_layer_sizes"], known["inputs"]])),
                rounds=known["rounds"],
                training=known["training_rows"],
                held=known["held_out_rows"],
            )
        case "variance":
            yield tr("Variables were ranked by their variance.")
        case "correlation":
            yield tr(
                "Variables were taken in order (of their correlation with the target, if there was one), "
                "and dropped if |r| with one already kept was above {limit:g}.",
                limit=settings.correlation_limit,
            )
        case "lasso":
            yield tr(
                "Variables were selected by the LASSO, with λ = {penalty}.", penalty=number(known["penalty"])
            )
        case "genetic":
            yield tr(
                "Variables were selected by a genetic search (population {population}, generations "
                "{generations}) for the cross-validated R² of least squares, less {cost:g} a variable.",
                population=settings.population,
                generations=known["generations"],
                cost=settings.size_penalty,
            )
        case "compare":
            yield tr(
                "Each method reduced the variables to at most {n}, on the same folds.", n=settings.components
            )
