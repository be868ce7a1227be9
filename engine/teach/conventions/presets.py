"""The conventions of other PCA programs, and a PCA's numbers as each would report them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.text import Text, tr
from engine.present.conventions import covariance_divisor, divisor
from engine.present.result_table import Cells, ResultTable, words
from engine.stats.pca.model import component_name
from engine.stats.pca.result import PcaResult

ReportedPart = Literal["eigenvalues", "loadings", "scores"]


@dataclass(frozen=True)
class ToolPreset:
    """The divisors, sign rule and meaning of "loadings" of one PCA program."""

    title: Text
    # What else to know when laying its output beside Eigenlab's.
    remark: Text
    ddof: int = 1
    covariance_ddof: int | None = None
    # None where the tool leaves the signs to chance.
    sign_rule: Literal["sum", "largest"] | None = "sum"
    loadings_are_weights: bool = False
    # Whether it divides each component's scores by their standard deviation.
    standardises_scores: bool = False

    def applied_to(self, recipe: Recipe) -> Recipe:
        return recipe.changed(
            ddof=self.ddof,
            covariance_ddof=self.covariance_ddof,
            sign_rule=self.sign_rule or "sum",
            loadings_are_weights=self.loadings_are_weights,
        )

    def is_followed_by(self, recipe: Recipe) -> bool:
        return self.applied_to(recipe) == recipe


PRESETS = {
    "eigenlab": ToolPreset(Text("Eigenlab"), Text("The default. The eigenvalues of z-scores add up to p.")),
    "scikit-learn": ToolPreset(
        Text("scikit-learn"),
        Text("StandardScaler, then PCA. Its components_ has one component in each row."),
        ddof=0,
        covariance_ddof=1,
        sign_rule="largest",
        loadings_are_weights=True,
    ),
    "prcomp": ToolPreset(
        Text("R's prcomp"),
        Text("It prints sdev, the square roots of the eigenvalues, and scales only with scale.=TRUE."),
        sign_rule=None,
        loadings_are_weights=True,
    ),
    "factominer": ToolPreset(
        Text("FactoMineR"), Text("Its var$coord holds the loadings, and ind$coord the scores."), ddof=0
    ),
    "spss": ToolPreset(
        Text("SPSS style"),
        Text("The component matrix holds the loadings. Saved scores are standardised to variance 1."),
        standardises_scores=True,
    ),
}


def followed_tool(recipe: Recipe, preferred: str) -> str | None:
    """Return the key of a tool whose conventions the recipe follows: `preferred`, if it is one of them."""
    return next((key for key in (preferred, *PRESETS) if PRESETS[key].is_followed_by(recipe)), None)


def traits(preset: ToolPreset) -> list[str]:
    """Return its two divisors, its sign rule and its meaning of "loadings", in a word or two each."""
    recipe = preset.applied_to(Recipe())
    rule = {"sum": tr("the sum"), "largest": tr("the largest"), None: tr("no rule")}[preset.sign_rule]
    return [divisor(recipe), covariance_divisor(recipe), rule, "w" if preset.loadings_are_weights else "w √λ"]


def reported(
    result: PcaResult, recipe: Recipe, part: ReportedPart, tool: str | None, progress: Progress = no_progress
) -> ResultTable:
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
        return ResultTable(part, columns)
    if part == "loadings":
        columns, values = [(tr("Variable"), words(model.features))], model.reported_loadings(kept, recipe)
    else:
        columns, values = [(tr("Row"), (result.rows + 1).astype(float))], result.scores(kept, progress)
        if tool and PRESETS[tool].standardises_scores:
            values /= deviations[: model.kept]
    return ResultTable(part, [*columns, *zip(map(component_name, kept), values.T, strict=True)])
