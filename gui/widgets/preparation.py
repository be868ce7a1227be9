"""The controls for how a table is prepared, which every page that fits something can show."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.present.conventions import loadings_meaning
from engine.stats.prepare.prepared import MISSING_RULES
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps.logarithm import logarithm_in, with_logarithm
from gui.state import Aspect
from gui.widgets.choices import DropDown
from gui.widgets.controls import described
from gui.workspace import Workspace

# A title and a tooltip for each value.
Options = Mapping[Any, tuple[object, object]]


class _RecipeChoice(DropDown[object]):
    """`read` finds the chosen key in a recipe, and `fields` gives the recipe's fields for a key."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        options: Options,
        read: Callable[[Recipe], object],
        fields: Callable[[Any], dict[str, Any]],
    ) -> None:
        titles = {key: str(title) for key, (title, _) in options.items()}
        super().__init__(name, "", lambda key: workspace.set_recipe(name.lower(), **fields(key)), titles)

        def refresh(aspects: Aspect) -> None:
            key = read(workspace.state.recipe)
            self.show_value(key)
            described(self, name, str(options[key][1]))

        workspace.watch(self, Aspect.RECIPE, refresh)


def _field_choice(workspace: Workspace, name: str, field: str, options: Options) -> DropDown[object]:
    return _RecipeChoice(workspace, name, options, attrgetter(field), lambda key: {field: key})


def scaling_choice(workspace: Workspace) -> DropDown[object]:
    options = {key: (scaling.title, scaling.explanation) for key, scaling in SCALINGS.items()}
    return _field_choice(workspace, tr("Scaling"), "scaling", options)


def missing_choice(workspace: Workspace) -> DropDown[object]:
    return _field_choice(workspace, tr("Missing cells"), "missing", MISSING_RULES)


def divisor_choice(workspace: Workspace) -> DropDown[object]:
    # By the divisor of standard deviations, then that of covariances.
    options = {
        (1, 1): ("n-1", tr("Standard deviations and covariances divide by n-1, as in R's prcomp.")),
        (0, 0): ("n", tr("Standard deviations and covariances divide by n, as in FactoMineR.")),
        (0, 1): (
            tr("n, then n-1"),
            tr("Standard deviations divide by n and covariances by n-1, as in scikit-learn."),
        ),
        (1, 0): (tr("n-1, then n"), tr("Standard deviations divide by n-1 and covariances by n.")),
    }
    return _RecipeChoice(
        workspace,
        tr("Divide by"),
        options,
        attrgetter("ddof", "eigenvalue_ddof"),
        lambda key: {"ddof": key[0], "covariance_ddof": None if key[0] == key[1] else key[1]},
    )


def logarithm_choice(workspace: Workspace) -> DropDown[object]:
    options = {
        None: (tr("None"), tr("Use the values as they are.")),
        "log": (
            "log x",
            tr("Use the natural logarithm of each value, which tames long tails. Values must be above zero."),
        ),
        "log1p": ("log(x + 1)", tr("Add 1 before the logarithm, for counts that include zeros.")),
    }
    return _RecipeChoice(
        workspace,
        tr("Logarithm"),
        options,
        lambda recipe: logarithm_in(recipe.steps),
        lambda key: {"steps": with_logarithm(workspace.state.recipe.steps, key)},
    )


def sign_choice(workspace: Workspace) -> DropDown[object]:
    options = {
        "sum": (tr("Positive sum"), tr("Each component's sign makes its weights sum to a positive number.")),
        "largest": (tr("Largest positive"), tr("Each component's sign makes its largest weight positive.")),
    }
    return _field_choice(workspace, tr("Signs"), "sign_rule", options)


def loadings_choice(workspace: Workspace) -> DropDown[object]:
    options = {
        False: (tr("Weights × √λ"), loadings_meaning(Recipe())),
        True: (tr("Weights"), loadings_meaning(Recipe(loadings_are_weights=True))),
    }
    return _field_choice(workspace, tr("Loadings"), "loadings_are_weights", options)
