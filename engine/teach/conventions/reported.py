"""A PCA's figures as a tool's conventions report them."""

from typing import Literal

import numpy as np

from engine.core.progress import Progress, unwatched
from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.present.export.conventions import covariance_divisor, divisor
from engine.present.export.sheets import Cells, Sheet, words
from engine.stats.pca.model import component_name
from engine.stats.pca.result import Result
from engine.teach.conventions.presets import PRESETS, Preset

Part = Literal["eigenvalues", "loadings", "scores"]


def traits(preset: Preset) -> list[str]:
    """Return its two divisors, its sign rule and its meaning of "loadings", in a word or two each."""
    recipe = preset.applied_to(Recipe())
    rule = {"sum": tr("the sum"), "largest": tr("the largest"), None: tr("no rule")}[preset.sign_rule]
    return [divisor(recipe), covariance_divisor(recipe), rule, "w" if preset.loadings_are_weights else "w √λ"]


def reported(
    result: Result, recipe: Recipe, part: Part, tool: str | None, progress: Progress = unwatched
) -> Sheet:
    model = result.model
    kept, deviations = range(model.kept), np.sqrt(model.eigenvalues)
    columns: list[tuple[str, Cells]]
    if part == "eigenvalues":
        columns = [
            (tr("Component"), words([*map(component_name, range(model.rank))])),
            (tr("Eigenvalue"), model.eigenvalues),
            (tr("SD"), deviations),
            (tr("% of variance"), 100 * model.explained),
        ]
        return Sheet(part, columns)
    if part == "loadings":
        columns, figures = [(tr("Variable"), words(model.features))], model.reported_loadings(kept, recipe)
    else:
        columns, figures = [(tr("Row"), (result.rows + 1).astype(float))], result.scores(kept, progress)
        if tool and PRESETS[tool].standardises_scores:
            figures /= deviations[: model.kept]
    return Sheet(part, [*columns, *zip(map(component_name, kept), figures.T, strict=True)])
