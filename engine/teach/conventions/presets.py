"""The conventions of other tools, as fields of the recipe."""

from dataclasses import dataclass
from typing import Literal

from engine.core.recipe import Recipe
from engine.core.text import Text


@dataclass(frozen=True)
class Preset:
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
    "eigenlab": Preset(Text("Eigenlab"), Text("The default. The eigenvalues of z-scores add up to p.")),
    "scikit-learn": Preset(
        Text("scikit-learn"),
        Text("StandardScaler, then PCA. Its components_ has one component in each row."),
        ddof=0,
        covariance_ddof=1,
        sign_rule="largest",
        loadings_are_weights=True,
    ),
    "prcomp": Preset(
        Text("R's prcomp"),
        Text("It prints sdev, the square roots of the eigenvalues, and scales only with scale.=TRUE."),
        sign_rule=None,
        loadings_are_weights=True,
    ),
    "factominer": Preset(
        Text("FactoMineR"), Text("Its var$coord holds the loadings, and ind$coord the scores."), ddof=0
    ),
    "spss": Preset(
        Text("SPSS style"),
        Text("The component matrix holds the loadings. Saved scores are standardised to variance 1."),
        standardises_scores=True,
    ),
}


def followed_tool(recipe: Recipe, preferred: str) -> str | None:
    """Return the key of a tool whose conventions the recipe follows: `preferred`, if it is one of them."""
    return next((key for key in (preferred, *PRESETS) if PRESETS[key].is_followed_by(recipe)), None)
