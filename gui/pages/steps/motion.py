"""The cloud that moves from step to step."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter

from engine.core.progress import Progress
from engine.core.text import number, tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import Colouring, plain
from engine.present.charts.frame import Frame
from engine.present.pca.cells import row_details
from engine.teach.steps.scene import Moment, Scene
from engine.teach.steps.shown import Shown, colouring_of
from gui.binding import AsyncBinding, ByIdentity, Request
from gui.pages.steps.figures import draw_eigenvectors, draw_ellipse, draw_residuals, draw_ring
from gui.plots.cloud_plot import CloudPlot
from gui.plots.paint import draw_details, point_at
from gui.state import Aspect
from gui.workspace import Workspace

STEP_TIME, LONGEST_TIME = 1300, 2800


class MovingCloud(CloudPlot):
    # With the position, in steps from the first.
    moved = Signal(float)
    # With the place of a clicked point among the rows used.
    row_picked = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("The points at this step"), workspace)
        self.position = 0.0
        self.moment: Moment | None = None
        self.ringed: int | None = None
        self.story: Scene | None = None
        self._colouring, self._sample_colouring = plain(0), plain(0)
        self.animation = QVariantAnimation(self)
        self.animation.valueChanged.connect(self._advance)
        self._wanted: Shown | None = None
        self._scene = AsyncBinding(
            workspace, self, self._request_scene, self._take_scene, self.show_nothing, Aspect(0)
        )
        # Only a sample of a large table moves. Every point is drawn once the motion has stopped.
        self._whole = AsyncBinding(
            workspace,
            self,
            self._request_whole,
            lambda built: self._show(*built),
            self.show_nothing,
            Aspect(0),
        )
        self.animation.finished.connect(self._whole.refresh)
        self.overlays.append(self._draw_figures)

    def show_variables(self, shown: Shown, position: float) -> None:
        self.animation.stop()
        self._wanted, self.position = shown, position
        self._whole.drop()
        self._scene.refresh()

    def _request_scene(self) -> Request[tuple[Scene, Colouring]] | None:
        if (shown := self._wanted) is None:
            return None
        walk, colour_by = shown.walk, self.workspace.view.colour_by
        return Request(
            ByIdentity(shown),
            lambda progress: (Scene(shown), colouring_of(walk.result, walk.recipe, colour_by)),
        )

    def _take_scene(self, built: tuple[Scene, Colouring]) -> None:
        self.story, self._colouring = built
        self._sample_colouring = replace(built[1], classes=built[1].classes[self.story.sample])
        self.describe_row = partial(row_details, self.story.shown.walk.result, self.story.shown.walk.recipe)
        self.jump_to(self.position)

    def show_nothing(self, message: str) -> None:
        self.animation.stop()
        self.story = self.moment = self._wanted = None
        self._scene.drop()
        self._whole.drop()
        super().show_nothing(message)

    def move_to(self, position: float) -> None:
        self.animation.stop()
        if self.story is None or not self.isVisible() or position == self.position:
            self.jump_to(position)
            return
        start = self.position
        self.animation.blockSignals(True)
        self.animation.setDuration(round(min(STEP_TIME * abs(position - start), LONGEST_TIME)))
        self.animation.setStartValue(float(start))
        self.animation.setEndValue(float(position))
        self.animation.blockSignals(False)
        self.animation.start()

    def jump_to(self, position: float) -> None:
        self.animation.stop()
        self._advance(position)
        self._whole.refresh()

    def _advance(self, position: float) -> None:
        self.position = position
        self._whole.drop()
        if (scene := self.story) is not None:
            # The steps of a scene that is about to be replaced may be fewer.
            moment = scene.at(min(position, len(scene.shown.walk.steps) - 1))
            rows = scene.shown.walk.result.rows[scene.sample]
            self._show(moment, moment.cloud(rows, self._sample_colouring))
        self.moved.emit(position)

    def _request_whole(self) -> Request[tuple[Moment, Cloud]] | None:
        scene, colouring = self.story, self._colouring
        if scene is None or len(scene.sample) == scene.shown.walk.count:
            return None
        position = min(self.position, len(scene.shown.walk.steps) - 1)

        def build(progress: Progress) -> tuple[Moment, Cloud]:
            moment = scene.at(position, whole=True)
            return moment, moment.cloud(scene.shown.walk.result.rows, colouring).ready()

        return Request((ByIdentity(scene), position), build)

    def _show(self, moment: Moment, cloud: Cloud) -> None:
        if not self.workspace.is_open:
            return
        self.moment = moment
        self.x_axis.setScale(float(moment.units[0]))
        self.y_axis.setScale(float(moment.units[1]))
        self.show_chart(cloud)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.animation.state() == QVariantAnimation.State.Running:
            self.jump_to(self.animation.endValue())

    def figure_note(self) -> str:
        return self.story.shown.caption() if self.story else ""

    def ring(self, row: int | None) -> None:
        """Pick out the point of one of the rows used."""
        self.ringed = row
        self.redraw()

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        point = self._point_at(position)
        if point is None or event.modifiers() != Qt.KeyboardModifier.NoModifier:
            super().clicked(position, event)
        elif self.story and self.chart:
            self.row_picked.emit(int(self.story.shown.walk.result.slots[self.chart.rows[point]]))

    def _draw_figures(self, painter: QPainter, frame: Frame, camera: Camera | None) -> None:
        moment, scene, flatten = self.moment, self.story, self.camera.flatten
        if moment is None or scene is None:
            return
        whole, origin = moment.points.shape[1] > len(scene.sample), np.zeros(len(moment.points))
        if moment.before is not None:
            some = scene.sample if whole else slice(None)
            before, after = flatten(moment.before[:, some]), flatten(moment.points[:, some])
            draw_residuals(painter, frame, before, after, ringed=True)
        if moment.axes is not None and moment.ellipse:
            draw_ellipse(painter, frame, self.camera, origin, moment.ellipse * moment.axes)
        if moment.axes is not None and moment.arrows:
            names = scene.shown.component_names
            draw_eigenvectors(painter, frame, self.camera, origin, moment.arrows * moment.axes, names)
        ringed = None if self.in_figure else self.ringed
        if ringed is not None and ringed < moment.points.shape[1] == scene.shown.walk.count:
            draw_ring(painter, frame, flatten(moment.points[:, ringed]))

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        """The cloud's own details would give the picture's coordinates, not the data's."""
        index, self.hovered_point = self.hovered_point, None
        super().draw_margins(painter, frame)
        self.hovered_point = index
        if index is not None and self.moment and self.chart:
            point, row = self.moment.points[:, index], int(self.chart.rows[index])
            figures = zip(self.moment.titles, map(number, (point * self.moment.units).tolist()), strict=True)
            lines = [(tr("Row"), f"{row + 1:,}"), *self.describe_row(row), *figures]
            draw_details(painter, frame, point_at(frame, *self.camera.flatten(point)), lines)
