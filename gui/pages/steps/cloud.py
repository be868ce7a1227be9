"""The animated cloud, and what is drawn over it: the ellipse, the eigenvectors and the residuals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSignalBlocker, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress
from engine.core.text import number, tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import Colouring, plain
from engine.present.charts.frame import Frame
from engine.present.pca.cells import row_details
from engine.teach.steps.picture import CloudAnimation, CloudState, Subspace, colouring_of, rings
from gui.binding import AsyncBinding, ByIdentity, Request
from gui.plots.cloud_plot import CloudPlot
from gui.plots.paint import draw_arrow, draw_details, draw_labels, pen, point_at, polyline
from gui.state import Aspect
from gui.theme import SMALL_SIZE, font, theme, translucent
from gui.workspace import Workspace

# More lines than this would hide the cloud.
MOST_RESIDUALS = 350
# Milliseconds for one step, and for a jump over several.
STEP_TIME, LONGEST_TIME = 1300, 2800


def draw_ellipse(painter: QPainter, frame: Frame, camera: Camera, centre: Vector, axes: Matrix) -> None:
    """At one standard deviation, and in a flat view at two as well."""
    for size in (1, 2) if len(axes) == 2 else (1,):
        painter.setPen(pen(translucent(theme().text, 0.75 if size == 1 else 0.35), 1.3, dashed=size == 2))
        painter.setBrush(translucent(theme().accent, 0.07) if size == 1 else Qt.BrushStyle.NoBrush)
        for ring in rings(size * axes):
            painter.drawPolygon(polyline(frame, camera.flatten(centre[:, None] + ring)))


def draw_eigenvectors(
    painter: QPainter, frame: Frame, camera: Camera, centre: Vector, axes: Matrix, names: Sequence[str]
) -> None:
    start, tokens, labels = point_at(frame, *camera.flatten(centre)), theme(), []
    for name, tip in zip(names, camera.flatten(centre[:, None] + axes).T, strict=True):
        end = point_at(frame, *tip)
        draw_arrow(painter, start, end, tokens.text, 2.2)
        if (end - start).manhattanLength() > 1:
            labels.append((name, end, end - start, tokens.text))
    painter.setFont(font(SMALL_SIZE, strong=True))
    draw_labels(painter, frame, labels)


def draw_residuals(painter: QPainter, frame: Frame, before: Matrix, after: Matrix, ringed: bool) -> None:
    """Join 2D points, (2, n), to their projections. `ringed` marks the original positions."""
    step = -(-before.shape[1] // MOST_RESIDUALS)
    starts, ends = (polyline(frame, points[:, ::step]).toList() for points in (before, after))
    few = len(starts) <= 40
    painter.setPen(pen(translucent(theme().danger, 0.85 if few else 0.4), 1.4 if few else 1))
    painter.drawLines(list(map(QLineF, starts, ends)))
    if ringed:
        painter.setPen(pen(translucent(theme().muted, 0.9 if few else 0.55)))
        # Filled, they would hide the points that they are projected onto.
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for start in starts:
            painter.drawEllipse(start, 3.5 if few else 2, 3.5 if few else 2)


def draw_ring(painter: QPainter, frame: Frame, point: Vector) -> None:
    painter.setPen(pen(theme().accent, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(point_at(frame, *point), 8, 8)


class MovingCloud(CloudPlot):
    """A plot of the points that animates from step to step."""

    # With the position, in steps from the first.
    moved = Signal(float)
    # With the place of a clicked point among the rows used.
    row_picked = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("The points at this step"), workspace)
        self.position = 0.0
        self.state: CloudState | None = None
        self.ringed: int | None = None
        self.motion: CloudAnimation | None = None
        self._colouring, self._sample_colouring = plain(0), plain(0)
        self.animation = QVariantAnimation(self)
        self.animation.valueChanged.connect(self._advance)
        self._wanted: Subspace | None = None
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
        self.overlays.append(self._draw_overlays)

    def show_variables(self, subspace: Subspace, position: float) -> None:
        self.animation.stop()
        self._wanted, self.position = subspace, position
        self._whole.drop()
        self._scene.refresh()

    def _request_scene(self) -> Request[tuple[CloudAnimation, Colouring]] | None:
        if (subspace := self._wanted) is None:
            return None
        calc, colour_by = subspace.calc, self.workspace.view.colour_by
        return Request(
            ByIdentity(subspace),
            lambda progress: (CloudAnimation(subspace), colouring_of(calc.result, calc.recipe, colour_by)),
        )

    def _take_scene(self, built: tuple[CloudAnimation, Colouring]) -> None:
        self.motion, self._colouring = built
        self._sample_colouring = replace(built[1], classes=built[1].classes[self.motion.sample])
        self.describe_row = partial(
            row_details, self.motion.subspace.calc.result, self.motion.subspace.calc.recipe
        )
        self.jump_to(self.position)

    def show_nothing(self, message: str) -> None:
        self.animation.stop()
        self.motion = self.state = self._wanted = None
        self._scene.drop()
        self._whole.drop()
        super().show_nothing(message)

    def move_to(self, position: float) -> None:
        self.animation.stop()
        if self.motion is None or not self.isVisible() or position == self.position:
            self.jump_to(position)
            return
        with QSignalBlocker(self.animation):
            self.animation.setDuration(round(min(STEP_TIME * abs(position - self.position), LONGEST_TIME)))
            self.animation.setStartValue(float(self.position))
            self.animation.setEndValue(float(position))
        self.animation.start()

    def jump_to(self, position: float) -> None:
        self.animation.stop()
        self._advance(position)
        self._whole.refresh()

    def _advance(self, position: float) -> None:
        self.position = position
        self._whole.drop()
        if (scene := self.motion) is not None:
            # The steps of a scene that is about to be replaced may be fewer.
            state = scene.at(min(position, len(scene.subspace.calc.steps) - 1))
            rows = scene.subspace.calc.result.rows[scene.sample]
            self._show(state, state.cloud(rows, self._sample_colouring))
        self.moved.emit(position)

    def _request_whole(self) -> Request[tuple[CloudState, Cloud]] | None:
        scene, colouring = self.motion, self._colouring
        if scene is None or len(scene.sample) == scene.subspace.calc.count:
            return None
        position = min(self.position, len(scene.subspace.calc.steps) - 1)

        def build(progress: Progress) -> tuple[CloudState, Cloud]:
            state = scene.at(position, whole=True)
            return state, state.cloud(scene.subspace.calc.result.rows, colouring).ready()

        return Request((ByIdentity(scene), position), build)

    def _show(self, state: CloudState, cloud: Cloud) -> None:
        if not self.workspace.is_open:
            return
        self.state = state
        self.x_axis.setScale(float(state.units[0]))
        self.y_axis.setScale(float(state.units[1]))
        self.show_chart(cloud)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.animation.state() == QVariantAnimation.State.Running:
            self.jump_to(self.animation.endValue())

    def figure_note(self) -> str:
        return self.motion.subspace.caption() if self.motion else ""

    def ring(self, row: int | None) -> None:
        """Pick out the point of one of the rows used."""
        self.ringed = row
        self.redraw()

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        point = self._point_at(position)
        if point is None or event.modifiers() != Qt.KeyboardModifier.NoModifier:
            super().clicked(position, event)
        elif self.motion and self.chart:
            self.row_picked.emit(int(self.motion.subspace.calc.result.slots[self.chart.rows[point]]))

    def _draw_overlays(self, painter: QPainter, frame: Frame, camera: Camera | None) -> None:
        state, scene, flatten = self.state, self.motion, self.camera.flatten
        if state is None or scene is None:
            return
        whole, origin = state.points.shape[1] > len(scene.sample), np.zeros(len(state.points))
        if state.before is not None:
            some = scene.sample if whole else slice(None)
            before, after = flatten(state.before[:, some]), flatten(state.points[:, some])
            draw_residuals(painter, frame, before, after, ringed=True)
        if state.axes is not None and state.ellipse:
            draw_ellipse(painter, frame, self.camera, origin, state.ellipse * state.axes)
        if state.axes is not None and state.arrows:
            names = scene.subspace.component_names
            draw_eigenvectors(painter, frame, self.camera, origin, state.arrows * state.axes, names)
        ringed = None if self.in_figure else self.ringed
        if ringed is not None and ringed < state.points.shape[1] == scene.subspace.calc.count:
            draw_ring(painter, frame, flatten(state.points[:, ringed]))

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        """The cloud's own details would give the picture's coordinates, not the data's."""
        index, self.hovered_point = self.hovered_point, None
        super().draw_margins(painter, frame)
        self.hovered_point = index
        if index is not None and self.state and self.chart:
            point, row = self.state.points[:, index], int(self.chart.rows[index])
            coordinates = zip(
                self.state.titles, map(number, (point * self.state.units).tolist()), strict=True
            )
            lines = [(tr("Row"), f"{row + 1:,}"), *self.describe_row(row), *coordinates]
            draw_details(painter, frame, point_at(frame, *self.camera.flatten(point)), lines)
