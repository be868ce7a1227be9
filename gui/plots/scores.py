"""The rows on the components chosen in a workspace."""

from dataclasses import replace

from PySide6.QtCore import Signal

from engine.pca.result import Result
from engine.pca.scenes import Biplot, Company, biplot
from engine.picture.cloud import Cloud
from engine.progress import Progress
from engine.recipe import Recipe
from engine.text import tr
from gui.plots.cloud_plot import CloudPlot
from gui.plots.follower import Follower
from gui.state import State
from gui.workspace import Workspace


def company_of(state: State) -> Company:
    return Company(state.new_rows, state.view.show_excluded)


def biplot_of(state: State) -> Biplot:
    view = state.view
    return Biplot(
        view.components, view.marks, max(view.arrows, 0), view.arrow_kind, view.t2_ellipse, company_of(state)
    )


class ScorePlot(CloudPlot):
    # With the Cloud that it now shows.
    shown = Signal(object)

    def __init__(self, workspace: Workspace, arrows: bool = True) -> None:
        super().__init__(tr("Score plot"), workspace)
        self._arrows = arrows
        # What placed the points on show. While that stays, so does the user's zoom.
        self._placed: object = None
        self.follower = Follower(
            workspace, self, self._ask, self._build, self._show, self.show_nothing, essence=_essence
        )

    def _ask(self, state: State) -> Biplot:
        return biplot_of(state) if self._arrows else replace(biplot_of(state), arrows=0)

    @staticmethod
    def _build(result: Result, recipe: Recipe, asked: Biplot, progress: Progress) -> tuple[Cloud, object]:
        return biplot(result, recipe, asked, progress), (
            result.model.scaler,
            recipe.flipped,
            asked.components,
        )

    def _show(self, built: tuple[Cloud, object]) -> None:
        cloud, placed = built
        self.show_cloud(cloud, keep_view=placed == self._placed and not self.following)
        self._placed = placed
        self.shown.emit(cloud)


def _essence(result: Result, recipe: Recipe) -> object:
    """The number of kept components makes no difference to this plot, so dragging the cut costs nothing."""
    return result.model.scaler, replace(recipe, components=None)
