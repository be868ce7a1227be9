"""The rows on the components chosen in a workspace."""

from dataclasses import replace

from PySide6.QtCore import Signal

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.frame import is_range
from engine.present.pca.biplot import BiplotOptions, SupplementaryChoice, biplot, shown_components
from engine.stats.pca.result import PcaResult
from gui.binding import bind_result
from gui.plots.cloud_plot import CloudPlot
from gui.state import Aspect
from gui.workspace import Workspace

# The left, right, bottom and top of what is in view.
Zoom = tuple[float, float, float, float]


def supplementary_of(workspace: Workspace) -> SupplementaryChoice:
    return SupplementaryChoice(workspace.state.new_rows, workspace.view.show_excluded)


def biplot_of(workspace: Workspace) -> BiplotOptions:
    view = workspace.view
    return BiplotOptions(
        view.components,
        view.marks,
        view.arrows,
        view.arrow_kind,
        view.t2_ellipse,
        supplementary_of(workspace),
    )


class ScorePlot(CloudPlot):
    """The biplot of the workspace. It keeps its zoom while the points stay where they are."""

    # With the Cloud that it now shows.
    shown = Signal(object)
    # Whether the last picture stays while there is no PCA.
    keeps_last = False

    def __init__(self, workspace: Workspace, arrows: bool = True) -> None:
        super().__init__(tr("Score plot"), workspace)
        self._arrows = arrows
        # What placed the points on show. While that stays, so does the user's zoom.
        self._placed: object = None
        # A zoom that waits for the picture that it belongs to.
        self._awaited: Zoom | None = None
        workspace.changed.connect(self._forget_zoom)
        self.binding = bind_result(
            workspace, self, self._ask, self._build, self._show, self._clear, depends_on=_dependencies
        )

    def _ask(self) -> BiplotOptions:
        return biplot_of(self.workspace) if self._arrows else replace(biplot_of(self.workspace), arrows=0)

    @staticmethod
    def _build(
        result: PcaResult, recipe: Recipe, asked: BiplotOptions, progress: Progress
    ) -> tuple[Cloud, object]:
        return biplot(result, recipe, asked, progress), (
            result.model.scaler,
            recipe.flipped,
            recipe.rotation and (recipe.rotation, result.model.kept, recipe.flipped_rotated),
            asked.components,
            [
                (axis.component, axis.low, axis.high)
                for axis in asked.marks.style.axes
                if (axis.low, axis.high) != (None, None)
            ],
        )

    def _clear(self, reason: str) -> None:
        if not (self.keeps_last and reason and self.chart):
            self._placed = None
            self.show_nothing(reason)

    def _show(self, built: tuple[Cloud, object]) -> None:
        cloud, placed = built
        if result := self.workspace.result:
            self.components = shown_components(result.model, self.workspace.view.components)
        self.show_chart(cloud, keep_view=placed == self._placed and not self.following)
        self._placed = placed
        self._take_zoom()
        self.shown.emit(cloud)

    @property
    def zoom(self) -> Zoom | None:
        """None while the plot shows everything."""
        if self.following or self.chart is None:
            return self._awaited
        frame = self.frame
        return float(frame.left), float(frame.right), float(frame.bottom), float(frame.top)

    def restore(self, camera: Camera, zoom: Zoom | None) -> None:
        """They may come from a file, so any that cannot be shown gives way to the default."""
        self.look_from(camera if abs(camera.azimuth) <= 360 and abs(camera.elevation) <= 90 else Camera())
        self._awaited = zoom if zoom and is_range(*zoom[:2]) and is_range(*zoom[2:]) else None
        self.show_everything()
        if self.chart is not None and not self.binding.running:
            self._take_zoom()

    def _take_zoom(self) -> None:
        if zoom := self._awaited:
            self.following, self._awaited = False, None
            self.show_range(zoom[:2], zoom[2:])

    def _forget_zoom(self, aspects: Aspect) -> None:
        if aspects & (Aspect.RECIPE | Aspect.VIEW):
            self._awaited = None


def _dependencies(result: PcaResult, recipe: Recipe) -> object:
    """Unless they are rotated or named, the count of kept components makes no difference to this plot."""
    kept = result.model.kept if recipe.rotation or recipe.names else None
    return result.model.scaler, result.table, replace(recipe, components=kept)
