"""The rows on the components chosen in a workspace."""

from engine.pca.cells import row_details
from engine.pca.plots import score_cloud, shown_components
from engine.picture.cloud import Cloud
from engine.picture.colouring import by_column, likeliest_colour
from engine.progress import Progress
from engine.tables.table import Column
from engine.text import tr
from gui.plots.cloud_plot import CloudPlot
from gui.state import Aspect
from gui.workspace import Workspace


class ScorePlot(CloudPlot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Score plot"), workspace)
        # What the cloud on show was made from: first what places its points, then what dresses them.
        self._placed: object = None
        self._dressed: object = None
        workspace.watch(self, Aspect.RESULT | Aspect.VIEW, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self.workspace
        result, recipe, view = workspace.result, workspace.fitted_recipe, workspace.state.view
        if result is None or Aspect.OPENED in aspects:
            workspace.runner.drop(self)
            self._placed = None
            self.show_nothing(str(workspace.problem or ""))
        if result is None:
            return
        components = shown_components(result.model, view.components)
        placed = (result.model.scaler, id(result.model.weights), components)
        dressed = (recipe.roles, view)
        if (placed, dressed) == (self._placed, self._dressed):
            workspace.runner.drop(self)
            return

        def build(progress: Progress) -> tuple[Cloud, Column | None]:
            if view.colour_by == "auto":
                column = likeliest_colour(result, recipe)
            else:
                column = result.table.by_id.get(view.colour_by or 0)
            colouring = by_column(column, recipe, result.rows)
            return score_cloud(result, components, colouring, view.arrows, progress).ready(), column

        def show(built: tuple[Cloud, Column | None]) -> None:
            if workspace.is_open:
                self.describe_row = lambda row: row_details(result, recipe, row, built[1])
                self.show_cloud(built[0], keep_view=placed == self._placed and not self.following)
                self._placed, self._dressed = placed, dressed

        workspace.runner.submit(self, build, show)
