"""The conventions behind the numbers, in the words used on screen and in every export."""

from engine.pca.result import Result
from engine.prepare.scaling import SCALINGS
from engine.recipe import Recipe
from engine.text import tr, trn


def divisor(recipe: Recipe) -> str:
    return "n-1" if recipe.ddof else "n"


def headline(result: Result, recipe: Recipe) -> str:
    """For example "342 of 344 rows · 4 variables · z-score (n-1)"."""
    used, total = len(result.rows), len(result.table)
    rows = (
        trn("{n:,} row", "{n:,} rows", total)
        if used == total
        else tr("{used:,} of {n:,} rows", used=used, n=total)
    )
    variables = trn("{n:,} variable", "{n:,} variables", len(result.model.features))
    return f"{rows} · {variables} · {str(SCALINGS[recipe.scaling].title).lower()} ({divisor(recipe)})"


def conventions(recipe: Recipe) -> list[str]:
    return [
        tr("Standard deviations and covariances divide by {divisor}.", divisor=divisor(recipe)),
        tr("Weights are unit eigenvectors; loadings are weights times the square root of the eigenvalue."),
        tr("Each component's sign makes its weights sum to a positive number."),
    ]
