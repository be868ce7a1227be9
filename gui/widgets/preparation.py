"""The controls for how a table is prepared, which every page that fits something can show."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from engine.export.conventions import loadings_meaning
from engine.prepare.prepared import MISSING_RULES
from engine.prepare.scaling import SCALINGS
from engine.recipe import Recipe
from engine.text import tr
from gui.state import Aspect
from gui.widgets.choices import Choice
from gui.widgets.controls import check_box, described
from gui.workspace import Workspace


class _RecipeChoice(Choice[object]):
    """Sets one field of the recipe. `options` gives each value a title and a tooltip."""

    def __init__(
        self, workspace: Workspace, name: str, field: str, options: dict[object, tuple[object, object]]
    ) -> None:
        titles = {key: str(title) for key, (title, _) in options.items()}
        super().__init__(name, "", lambda key: workspace.set_recipe(name.lower(), **{field: key}), titles)

        def refresh(aspects: Aspect) -> None:
            key = getattr(workspace.state.recipe, field)
            self.show_value(key)
            described(self, name, str(options[key][1]))

        workspace.watch(self, Aspect.RECIPE, refresh)


def scaling_choice(workspace: Workspace) -> Choice[object]:
    options = {key: (scaling.title, scaling.explanation) for key, scaling in SCALINGS.items()}
    return _RecipeChoice(workspace, tr("Scaling"), "scaling", dict(options.items()))


def missing_choice(workspace: Workspace) -> Choice[object]:
    return _RecipeChoice(workspace, tr("Missing cells"), "missing", dict(MISSING_RULES.items()))


def divisor_choice(workspace: Workspace) -> Choice[object]:
    name = tr("Divide by")
    # By the divisor of standard deviations, then that of covariances.
    options: dict[object, tuple[str, str]] = {
        (1, 1): ("n-1", tr("Standard deviations and covariances divide by n-1, as in R's prcomp.")),
        (0, 0): ("n", tr("Standard deviations and covariances divide by n, as in FactoMineR.")),
        (0, 1): (
            tr("n, then n-1"),
            tr("Standard deviations divide by n and covariances by n-1, as in scikit-learn."),
        ),
        (1, 0): (tr("n-1, then n"), tr("Standard deviations divide by n-1 and covariances by n.")),
    }

    def choose(key: Any) -> None:
        own = None if key[0] == key[1] else key[1]
        workspace.set_recipe(tr("divisor"), ddof=key[0], covariance_ddof=own)

    def refresh(aspects: Aspect) -> None:
        key = workspace.state.recipe.ddof, workspace.state.recipe.eigenvalue_ddof
        choice.show_value(key)
        described(choice, name, options[key][1])

    choice = Choice[object](name, "", choose, {key: title for key, (title, _) in options.items()})
    workspace.watch(choice, Aspect.RECIPE, refresh)
    return choice


def log_box(workspace: Workspace) -> QCheckBox:
    box = check_box(
        tr("Take logarithms first"),
        tr("Use the natural logarithm of each value, which tames long tails. Values must be above zero."),
        lambda ticked: workspace.set_recipe(tr("logarithm"), log=ticked, plus_one=False),
    )
    workspace.watch(box, Aspect.RECIPE, lambda aspects: box.setChecked(workspace.state.recipe.log))
    return box


def plus_one_box(workspace: Workspace) -> QCheckBox:
    def choose(ticked: bool) -> None:
        workspace.set_recipe(tr("logarithm"), log=ticked or workspace.state.recipe.log, plus_one=ticked)

    def refresh(aspects: Aspect) -> None:
        box.setChecked(workspace.state.recipe.log and workspace.state.recipe.plus_one)

    box = check_box(
        tr("Use log(x + 1)"), tr("Add 1 before the logarithm, for counts that include zeros."), choose
    )
    workspace.watch(box, Aspect.RECIPE, refresh)
    return box


def sign_choice(workspace: Workspace) -> Choice[object]:
    options: dict[object, tuple[object, object]] = {
        "sum": (tr("Positive sum"), tr("Each component's sign makes its weights sum to a positive number.")),
        "largest": (tr("Largest positive"), tr("Each component's sign makes its largest weight positive.")),
    }
    return _RecipeChoice(workspace, tr("Signs"), "sign_rule", options)


def loadings_choice(workspace: Workspace) -> Choice[object]:
    options: dict[object, tuple[object, object]] = {
        False: (tr("Weights × √λ"), loadings_meaning(Recipe())),
        True: (tr("Weights"), loadings_meaning(Recipe(loadings_are_weights=True))),
    }
    return _RecipeChoice(workspace, tr("Loadings"), "loadings_are_weights", options)
