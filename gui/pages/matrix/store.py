"""The Matrix page's settings, their history, and the scene that follows from them."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from engine.core.notices import InputError
from engine.teach.matrices.scene import Scene, scene_of
from engine.teach.matrices.settings import MatrixSettings
from gui.history import UNDO_STEPS, Step


class Store(QObject):
    # With the settings as they were before.
    changed = Signal(object)
    # Sent first, when the scene is a new one.
    scene_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.settings = MatrixSettings()
        # The last good picture, and why the expression does not give a newer one.
        self.scene: Scene = scene_of(self.settings)
        self.problem: InputError | None = None
        # Whether the change being announced is part of a drag, or a run of key presses.
        self.in_gesture = False

    def change(self, label: str, settings: MatrixSettings, gesture: Hashable = None) -> None:
        """Make an undoable change. Successive changes of one gesture become a single step."""
        if settings != self.settings:
            self.in_gesture = gesture is not None
            self.history.push(Step(label, self._go, self.settings, settings, gesture))
            self.in_gesture = False

    def set(self, label: str, gesture: Hashable = None, **fields: Any) -> None:
        self.change(label, replace(self.settings, **fields), gesture)

    def adjust(self, **fields: Any) -> None:
        """Change how the scene is watched: the speed, the loop or the camera, which Undo leaves alone."""
        self.show(replace(self.settings, **fields))

    def show(self, settings: MatrixSettings) -> None:
        before, self.settings = self.settings, settings
        if _subject(before) != _subject(settings):
            self._work_out()
        self.changed.emit(before)

    def _go(self, settings: MatrixSettings) -> None:
        now = self.settings
        self.show(replace(settings, speed=now.speed, loop=now.loop, camera=now.camera))

    def _work_out(self) -> None:
        try:
            scene, self.problem = scene_of(self.settings), None
        except InputError as error:
            self.problem = error.with_traceback(None)
            if self.scene.size == self.settings.size:
                return
            scene = scene_of(replace(self.settings, expression=self.settings.editing))
        if not scene.is_like(self.scene):
            self.scene = scene
            self.scene_changed.emit()


def _subject(settings: MatrixSettings) -> object:
    return settings.matrices, settings.expression, settings.mode
