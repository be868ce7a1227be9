"""The controls for how a table is prepared, which every page that fits something can show."""

from engine.prepare.prepared import MISSING_RULES
from engine.prepare.scaling import SCALINGS
from engine.text import tr
from gui.state import Aspect
from gui.widgets.choices import Choice
from gui.widgets.controls import described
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
    options: dict[object, tuple[object, object]] = {
        1: ("n-1", tr("Standard deviations and covariances divide by n-1, as in R's prcomp.")),
        0: ("n", tr("Standard deviations and covariances divide by n, as in FactoMineR.")),
    }
    return _RecipeChoice(workspace, tr("Divide by"), "ddof", options)
