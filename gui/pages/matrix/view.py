"""The canvas of the Matrix page, and its gestures."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from engine.core.arrays import Vector
from engine.core.text import tr
from engine.present.charts.frame import Frame
from engine.teach.matrices.cells import with_column
from engine.teach.matrices.descriptions import summary
from engine.teach.matrices.geometry import view_radius
from engine.teach.matrices.settings import VECTOR_NAMES, MatrixSettings
from engine.teach.matrices.vectors import rotated_probe, snap_to_grid, snapped_probe, unproject
from gui.pages.matrix.captions import headroom
from gui.pages.matrix.layers import HANDLE_RADIUS, paint_map
from gui.pages.matrix.painter import step_in
from gui.pages.matrix.playback import Player
from gui.pages.matrix.store import Handle, MapState, SceneStore
from gui.plots.canvas import ARROW_KEYS, Canvas

Key = Qt.Key
SNAP_PIXELS = 10
ZOOM_MILLISECONDS = 280


class MapView(Canvas):
    """The picture of the linear map, with panning, zooming, orbiting and draggable vectors."""

    def __init__(self, store: SceneStore, player: Player) -> None:
        self._store, self._player = store, player
        # What is in the middle of the view, and how far the view extends along its shorter side.
        self._centre, self._reach, self._fitted = np.zeros(2), 1.0, 1.0
        super().__init__(tr("The linear map"), axes=False)
        self.setAccessibleDescription(
            tr("Space plays. [ and ] rotate x. The arrow keys, + and − move the view.")
        )
        self.subject = ""
        self.zoom_animation = QVariantAnimation(self, duration=ZOOM_MILLISECONDS)
        self.zoom_animation.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.zoom_animation.setStartValue(0.0)
        self.zoom_animation.setEndValue(1.0)
        self.zoom_animation.valueChanged.connect(self._zoom_to)
        self._hot: Handle | None = None
        self._gesture: object = None
        self._orbiting = False
        self.fit()
        store.changed.connect(self._follow)
        player.moved.connect(self.redraw)

    @property
    def frame(self) -> Frame:
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)
        above = min(headroom(width, self.state), height / 3)
        (x, y), unit = self._centre.tolist(), self._reach / min(width, height - above)
        y += unit * above
        return Frame(x - unit * width, x + unit * width, y - unit * height, y + unit * height, width, height)

    @property
    def state(self) -> MapState:
        return MapState(self._store.scene, self._store.settings, self._player.time)

    def fit(self, animated: bool = False) -> None:
        """Fit the view. A jump in scale would look like a change of matrix, so it can be animated."""
        self.zoom_animation.stop()
        self._fitted = view_radius(self._store.scene, self._store.settings)
        self._zoom_from = self._centre, self._reach
        if animated and self.isVisible():
            self.zoom_animation.start()
        else:
            self._zoom_to(1.0)

    def _zoom_to(self, t: float) -> None:
        centre, radius = self._zoom_from
        self._reach = radius ** (1 - t) * self._fitted**t
        self._centre = centre / radius * self._reach * (1 - t)
        self.redraw()

    def _follow(self, before: MatrixSettings) -> None:
        """Refit only when the picture needs another scale. During a drag, only zoom out."""
        store = self._store
        if self._gesture is None and before.camera == store.settings.camera:
            needed = view_radius(store.scene, store.settings)
            if needed > self._fitted or (needed < self._fitted and not store.in_gesture):
                self.fit(animated=True)
        self.redraw()

    def draw(self, painter: QPainter, frame: Frame) -> None:
        paint_map(painter, frame, self.state, not self.in_figure, self._hot)

    def figure_note(self) -> str:
        return summary(self._store.scene.matrix, self._store.scene.spectrum)

    def pan_by(self, step: QPointF) -> None:
        self._set_view(self._centre - np.array([step.x(), -step.y()]) / self.frame.x_scale, self._reach)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        fixed = self._centre if about is None else np.array(self.frame.to_data(about.x(), about.y()))
        self._set_view(fixed + (self._centre - fixed) / factor, self._reach / factor)

    def _set_view(self, centre: Vector, radius: float) -> None:
        # Beyond these limits, the numbers on the grid would run out of digits.
        if 1e-30 < radius < 1e90 and np.abs(centre).max() < 1e3 * radius:
            self.zoom_animation.stop()
            self._centre, self._reach = centre, radius
            self.redraw()

    def wheeled(self, position: QPointF, notches: float) -> bool:
        self.zoom_by(1.2**notches, position if self._store.scene.size == 2 else None)
        return True

    def _handle_at(self, position: QPointF) -> Handle | None:
        frame, camera = self.frame, self._store.settings.camera
        distances = {
            handle: np.hypot(*np.subtract(frame.to_pixels(*camera.flatten(point)), position.toTuple()))
            for handle, point in self.state.handles.items()
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] <= HANDLE_RADIUS + 5 else None

    def hovered(self, position: QPointF | None) -> None:
        hot = None if position is None else self._handle_at(position)
        if hot != self._hot and self._gesture is None:
            self._hot = hot
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if hot else Qt.CursorShape.ArrowCursor)
            self.redraw()

    def tip_at(self, position: QPointF) -> str:
        handle = self._handle_at(position)
        if handle is None:
            return ""
        return {
            "basis": tr("Drag to change column {column} of the matrix.", column=handle.place + 1),
            "probe": tr("Drag x round until its image lines up with it."),
            "vectors": tr("Drag to move this vector."),
        }[handle.kind]

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        store = self._store
        settings, twice = store.settings, self._press.type() == QMouseEvent.Type.MouseButtonDblClick
        if twice and self._handle_at(position) is None and len(settings.vectors) < len(VECTOR_NAMES):
            seen = np.array(self.frame.to_data(position.x(), position.y()))
            vector = snap_to_grid(unproject(np.zeros(settings.size), seen, settings.camera), self._step())
            store.change(
                tr("add a vector"), settings.with_vector(len(settings.vectors), vector).with_layer("vectors")
            )

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._hot = self._handle_at(position) if left else None
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._orbiting = left and not shifted and self._store.scene.size == 3
        if self._hot:
            self.zoom_animation.stop()
            self._gesture = object()
            # A column is a tip's place at the end, and only there can an image line up.
            if self._hot.kind == "basis" or not self._player.playing:
                self._player.seek(1)
            self._held = self.state.handles[self._hot]

    def dragged(self, position: QPointF, step: QPointF) -> None:
        settings = self._store.settings
        if self._hot:
            seen = np.array(self.frame.to_data(position.x(), position.y()))
            self._place(self._hot, unproject(self._held, seen, settings.camera))
        elif self._orbiting:
            self._store.navigate(camera=settings.camera.dragged(step.x(), step.y()))
        else:
            self.pan_by(step)

    def drag_ended(self, position: QPointF) -> None:
        self._gesture = None
        # What was placed by hand is in view, so the drag causes no refit.
        self._fitted = view_radius(self._store.scene, self._store.settings)
        self.hovered(position)

    def _step(self, snapping: bool = True) -> float:
        shifted = bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier)
        return step_in(self.frame) / (2 if snapping and self._store.settings.snap != shifted else 100)

    def _place(self, handle: Handle, point: Vector) -> None:
        store = self._store
        settings, name = store.settings, store.scene.name
        # x does not snap to the grid, or it would jump over the eigenvectors.
        placed = snap_to_grid(point, self._step(handle.kind != "probe"))
        if handle.kind == "probe":
            radius = SNAP_PIXELS / self.frame.x_scale
            found = snapped_probe(store.scene.spectrum, point, settings.camera, radius, self._step())
            store.set(tr("move x"), self._gesture, probe=placed if found is None else tuple(found.tolist()))
        elif handle.kind == "vectors":
            store.change(tr("move a vector"), settings.with_vector(handle.place, placed), self._gesture)
        elif name in settings.names:
            cells = with_column(settings.with_editing(name).cells, handle.place, placed)
            store.change(tr("drag a column"), settings.with_cells(cells, name), self._gesture)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        store, key = self._store, Key(event.key())
        settings = store.settings
        if key in ARROW_KEYS and settings.size == 3:
            store.navigate(camera=settings.camera.dragged(*(12 * direction for direction in ARROW_KEYS[key])))
        elif key in ARROW_KEYS:
            self.pan_by(QPointF(*ARROW_KEYS[key]) * -30)
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self.zoom_by(0.8 if key == Key.Key_Minus else 1.25)
        elif key in (Key.Key_BracketLeft, Key.Key_BracketRight) and Handle("probe") in self.state.handles:
            direction = 1 if key == Key.Key_BracketLeft else -1
            probe = rotated_probe(store.scene.spectrum, np.array(settings.probe), settings.camera, direction)
            store.set(tr("move x"), "keys", probe=tuple(probe.tolist()))
        elif key == Key.Key_Home:
            self.fit(animated=True)
        else:
            event.ignore()
