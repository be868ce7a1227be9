"""The choices at the right of the Scaling page."""

from PySide6.QtWidgets import QWidget

from engine.core.text import tr
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.distributions import rule_of
from gui.state import Aspect
from gui.theme import GAP
from gui.widgets.controls import label
from gui.widgets.formula import Formula
from gui.widgets.layouts import column, form, side_panel
from gui.widgets.preparation import (
    divisor_choice,
    loadings_choice,
    logarithm_choice,
    missing_choice,
    scaling_choice,
    sign_choice,
)
from gui.workspace import Workspace


class ScalingControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.scaling, self.logarithm = scaling_choice(workspace), logarithm_choice(workspace)
        self.formula = Formula(tr("Formula"), 17, fitting=True, centred=True)
        self.formula.setFixedHeight(100)
        self.explanation = label(wrap=True)
        self.missing, self.divisor = missing_choice(workspace), divisor_choice(workspace)
        self.signs, self.loadings = sign_choice(workspace), loadings_choice(workspace)
        conventions = label(tr("Conventions"), "heading")
        conventions.setContentsMargins(0, 2 * GAP, 0, 0)
        panel = side_panel(
            label(tr("Scaling"), "heading"),
            self.scaling,
            form(self.logarithm),
            self.formula,
            self.explanation,
            label(tr("Whatever the scaling, PCA then centres each column."), "muted", wrap=True),
            conventions,
            form(self.divisor, self.signs, self.loadings, self.missing),
            None,
        )
        self.setLayout(column(panel))
        workspace.watch(self, Aspect.RECIPE, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        recipe = self._workspace.state.recipe
        self.formula.show_formula(rule_of(recipe))
        self.explanation.setText(str(SCALINGS[recipe.scaling].explanation))
