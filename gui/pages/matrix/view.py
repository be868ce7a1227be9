"""The canvas of the Matrix page, and its gestures."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from engine.core.arrays import Vector
from engine.core.text import tr
from engine.present.charts.frame import Frame
from engine.teach.matrices.cells import with_column
from engine.teach.matrices.settings import VECTOR_NAMES, MatrixSettings
from engine.teach.matrices.shapes import needed_reach
from engine.teach.matrices.summary import summary
from engine.teach.matrices.vectors import moved_to, on_lattice, placed_probe, turned_probe
from gui.pages.matrix.captions import headroom
from gui.pages.matrix.moment import Handle, Moment
from gui.pages.matrix.picture import HANDLE_RADIUS, paint_moment, step_in
from gui.pages.matrix.player import Player
from gui.pages.matrix.store import SceneStore
from gui.plots.canvas import ARROW_KEYS, Canvas

Key = Qt.Key
SNAP_PIXELS = 10
GLIDE_MILLISECONDS = 280


class MapView(Canvas):
    def __init__(self, store: SceneStore, player: Player) -> None:
        self._store, self._player = store, player
        # What is in the middle of the view, and how far the view extends along its shorter side.
        self._centre, self._reach, self._fitted = np.zeros(2), 1.0, 1.0
        super().__init__(tr("The linear map"), axes=False)
        self.setAccessibleDescription(
            tr("Space plays. [ and ] turn the probe. The arrow keys, + and − move the view.")
        )
        self.subject = ""
        self.glide = QVariantAnimation(self, duration=GLIDE_MILLISECONDS)
        self.glide.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.glide.setStartValue(0.0)
        self.glide.setEndValue(1.0)
        self.glide.valueChanged.connect(self._glide_to)
        self._hot: Handle | None = None
        self._gesture: object = None
        self._orbiting = False
        self.fit()
        store.changed.connect(self._follow)
        player.moved.connect(self.redraw)

    @property
    def frame(self) -> Frame:
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)
        above = min(headroom(width, self.moment), height / 3)
        (x, y), unit = self._centre.tolist(), self._reach / min(width, height - above)
        y += unit * above
        return Frame(x - unit * width, x + unit * width, y - unit * height, y + unit * height, width, height)

    @property
    def moment(self) -> Moment:
        return Moment(self._store.scene, self._store.settings, self._player.time)

    def fit(self, gliding: bool = False) -> None:
        """Gliding shows that the scale has changed, where a jump would look like another matrix."""
        self.glide.stop()
        self._fitted = needed_reach(self._store.scene, self._store.settings)
        self._glide_from = self._centre, self._reach
        if gliding and self.isVisible():
            self.glide.start()
        else:
            self._glide_to(1.0)

    def _glide_to(self, share: float) -> None:
        centre, reach = self._glide_from
        self._reach = reach ** (1 - share) * self._fitted**share
        self._centre = centre / reach * self._reach * (1 - share)
        self.redraw()

    def _follow(self, before: MatrixSettings) -> None:
        """The user's own zoom lasts until the picture needs another. Scrubbing a cell only ever zooms out."""
        store = self._store
        if self._gesture is None and before.camera == store.settings.camera:
            needed = needed_reach(store.scene, store.settings)
            if needed > self._fitted or (needed < self._fitted and not store.in_gesture):
                self.fit(gliding=True)
        self.redraw()

    def draw(self, painter: QPainter, frame: Frame) -> None:
        paint_moment(painter, frame, self.moment, not self.in_figure, self._hot)

    def figure_note(self) -> str:
        return summary(self._store.scene.matrix, self._store.scene.spectrum)

    def pan_by(self, step: QPointF) -> None:
        self._look(self._centre - np.array([step.x(), -step.y()]) / self.frame.x_scale, self._reach)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        fixed = self._centre if about is None else np.array(self.frame.to_data(about.x(), about.y()))
        self._look(fixed + (self._centre - fixed) / factor, self._reach / factor)

    def _look(self, centre: Vector, reach: float) -> None:
        # Further out or off to the side, the numbers on the grid would run out of digits.
        if 1e-30 < reach < 1e90 and np.abs(centre).max() < 1e3 * reach:
            self.glide.stop()
            self._centre, self._reach = centre, reach
            self.redraw()

    def wheeled(self, position: QPointF, notches: float) -> bool:
        self.zoom_by(1.2**notches, position if self._store.scene.size == 2 else None)
        return True

    def _handle_at(self, position: QPointF) -> Handle | None:
        frame, camera = self.frame, self._store.settings.camera
        misses = {
            handle: np.hypot(*np.subtract(frame.to_pixels(*camera.flatten(point)), position.toTuple()))
            for handle, point in self.moment.handles.items()
        }
        nearest = min(misses, key=misses.__getitem__, default=None)
        return nearest if nearest and misses[nearest] <= HANDLE_RADIUS + 5 else None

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
            vector = on_lattice(moved_to(np.zeros(settings.size), seen, settings.camera), self._step())
            store.change(
                tr("add a vector"), settings.with_vector(len(settings.vectors), vector).with_layer("vectors")
            )

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._hot = self._handle_at(position) if left else None
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._orbiting = left and not shifted and self._store.scene.size == 3
        if self._hot:
            self.glide.stop()
            self._gesture = object()
            # A column is a tip's place at the end, and only there can an image line up.
            if self._hot.kind == "basis" or not self._player.playing:
                self._player.seek(1)
            self._held = self.moment.handles[self._hot]

    def dragged(self, position: QPointF, step: QPointF) -> None:
        settings = self._store.settings
        if self._hot:
            seen = np.array(self.frame.to_data(position.x(), position.y()))
            self._place(self._hot, moved_to(self._held, seen, settings.camera))
        elif self._orbiting:
            self._store.navigate(camera=settings.camera.dragged(step.x(), step.y()))
        else:
            self.pan_by(step)

    def drag_ended(self, position: QPointF) -> None:
        self._gesture = None
        # Having been placed by hand, it needs no other view than this.
        self._fitted = needed_reach(self._store.scene, self._store.settings)
        self.hovered(position)

    def _step(self, snapping: bool = True) -> float:
        shifted = bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier)
        return step_in(self.frame) / (2 if snapping and self._store.settings.snap != shifted else 100)

    def _place(self, handle: Handle, point: Vector) -> None:
        store = self._store
        settings, name = store.settings, store.scene.name
        # The probe has to sweep smoothly, or it would jump over what it is looking for.
        placed = on_lattice(point, self._step(handle.kind != "probe"))
        if handle.kind == "probe":
            reach = SNAP_PIXELS / self.frame.x_scale
            found = placed_probe(store.scene.spectrum, point, settings.camera, reach, self._step())
            store.set(
                tr("move the probe"), self._gesture, probe=placed if found is None else tuple(found.tolist())
            )
        elif handle.kind == "vectors":
            store.change(tr("move a vector"), settings.with_vector(handle.place, placed), self._gesture)
        elif name in settings.names:
            cells = with_column(settings.with_editing(name).cells, handle.place, placed)
            store.change(tr("drag a column"), settings.with_cells(cells, name), self._gesture)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        store, key = self._store, Key(event.key())
        settings = store.settings
        if key in ARROW_KEYS and settings.size == 3:
            store.navigate(camera=settings.camera.dragged(*(12 * way for way in ARROW_KEYS[key])))
        elif key in ARROW_KEYS:
            self.pan_by(QPointF(*ARROW_KEYS[key]) * -30)
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self.zoom_by(0.8 if key == Key.Key_Minus else 1.25)
        elif key in (Key.Key_BracketLeft, Key.Key_BracketRight) and Handle("probe") in self.moment.handles:
            way = 1 if key == Key.Key_BracketLeft else -1
            probe = turned_probe(store.scene.spectrum, np.array(settings.probe), settings.camera, way)
            store.set(tr("move the probe"), "keys", probe=tuple(probe.tolist()))
        elif key == Key.Key_Home:
            self.fit(gliding=True)
        else:
            event.ignore()
