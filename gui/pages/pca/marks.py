"""The folded choices of how points are marked and which limits are drawn."""

from collections.abc import Collection
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.core.ignored import visible_columns
from engine.core.recipe import Role
from engine.core.text import shorten, tr
from engine.present.charts.outlines import KINDS
from gui.pages.pca.views import Use
from gui.state import Aspect, State
from gui.theme import GAP
from gui.widgets.choices import Choice
from gui.widgets.controls import check_box, described
from gui.widgets.layouts import column, form
from gui.workspace import Workspace

LEVELS = (0.5, 0.68, 0.8, 0.9, 0.95, 0.99)


def column_titles(state: State) -> dict[Any, str]:
    """Every column that is not ignored, by its id, the groups first."""
    columns = sorted(
        visible_columns(state.table, state.recipe), key=lambda entry: entry.guess.role is not Role.GROUP
    )
    return {entry.id: shorten(entry.name) for entry in columns}


class MarkControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.shape = self._choice(
            "shape_by", tr("Shape by"), tr("The column that gives the points their shapes")
        )
        self.label = self._choice(
            "label_by",
            tr("Label by"),
            tr("The column written beside the selected points, or else beside the outermost in view"),
        )
        self.outline = self._choice(
            "outline", tr("Outlines"), tr("What to draw round each colour's points, in 2D")
        )
        self.outline.offer({None: tr("None")} | {kind: str(title) for kind, (title, _) in KINDS.items()})
        self.level = self._choice("level", tr("Level"), tr("The level of ellipses and of outlier limits"))
        self.level.offer({level: f"{level:.0%}" for level in LEVELS})
        self.arrow_kind = self._choice(
            "arrow_kind",
            tr("Arrows show"),
            tr(
                "Weights show where each variable's axis falls. "
                "The angles between loadings show correlations."
            ),
        )
        self.arrow_kind.offer({"weights": tr("Weights"), "loadings": tr("Loadings")})
        self.t2_ellipse = self._box(
            "t2_ellipse", tr("T² ellipse"), tr("Draw Hotelling's limit for the two components on show, in 2D")
        )
        self.excluded = self._box(
            "show_excluded",
            tr("Show excluded rows"),
            tr("Place the rows that you excluded on the model fitted without them, as hollow marks"),
        )
        self._form = form(self.shape, self.label, self.outline, self.level, self.arrow_kind)
        self.setLayout(column(self._form, self.t2_ellipse, self.excluded, gap=GAP - 2))
        workspace.watch(self, Aspect.TABLE | Aspect.VIEW | Aspect.RECIPE, self._refresh)

    def _choice(self, field: str, name: str, tip: str) -> Choice[Any]:
        return Choice(name, tip, lambda value: self._workspace.set_view(name.lower(), **{field: value}))

    def _box(self, field: str, name: str, tip: str) -> QCheckBox:
        return check_box(name, tip, lambda ticked: self._workspace.set_view(name, **{field: ticked}))

    def show_only(self, uses: Collection[Use]) -> None:
        rows = (
            (self.shape, "marks"),
            (self.label, "marks"),
            (self.outline, "outlines"),
            (self.arrow_kind, "biplot"),
        )
        for choice, use in rows:
            self._form.setRowVisible(choice, use in uses)
        self.t2_ellipse.setVisible("t2" in uses)
        self.excluded.setVisible("excluded" in uses)

    def _refresh(self, aspects: Aspect) -> None:
        state = self._workspace.state
        view = state.view
        if aspects & (Aspect.TABLE | Aspect.IGNORED):
            titles = column_titles(state)
            self.shape.offer({None: tr("The colour")} | titles)
            self.label.offer({None: tr("Nothing"), "row": tr("Row number")} | titles)
        self.shape.show_value(view.shape_by)
        self.label.show_value(view.label_by)
        self.outline.show_value(view.outline)
        if view.outline:
            described(self.outline, self.outline.accessibleName(), str(KINDS[view.outline][1]))
        self.level.show_value(view.marks.level)
        self.arrow_kind.show_value(view.arrow_kind)
        self.t2_ellipse.setChecked(view.t2_ellipse)
        self.excluded.setChecked(view.show_excluded)
        self.excluded.setEnabled(len(state.recipe.excluded) > 0)
